"""The facts and the functions that a caller gives to rules. No file can bring either."""

from __future__ import annotations

import pickle
import re
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, field, replace
from threading import RLock
from typing import Any, ClassVar, Self, TypeAlias, cast
from weakref import WeakValueDictionary

import logicgraph.lazy_polars as pl
from logicgraph.encoder import PretrainedEncoder
from logicgraph.errors import RuleError
from logicgraph.language.builtins import WORD_VECTOR
from logicgraph.language.core import (
    Aggregate,
    Apply,
    Body,
    Call,
    Compare,
    Constant,
    Expression,
    Predicate,
    Query,
    Sort,
    Term,
    Variable,
    atoms,
    subexpressions,
)
from logicgraph.language.relations import PredicateTable, ValueKind
from logicgraph.language.sorts import Signature, signature
from logicgraph.language.syntax import Source, Syntax, parse

Facts: TypeAlias = Mapping[str, Any]
Functions: TypeAlias = Mapping[str, Callable[..., Any]]

NAME = re.compile(r"(?![A-Z_0-9]|not$)\w+")
MOST_ARGUMENTS = 12
"""An empty list does not show its number of columns, and so stands for any up to this."""


class Function:
    """A function of the caller's. It runs in one thread at a time, as it may hold a model."""

    def __init__(self, name: str, compute: Callable[..., Any]) -> None:
        self.name, self.compute, self.lock = name, compute, RLock()

    def call(self, syntax: Syntax, arguments: tuple[Expression, ...], around: list[Body]) -> Apply:
        """The expression for one place at which rules call the function."""
        callee = Callee(self.name)
        callee.function, callee.syntax = self, syntax
        callee.arguments, callee.around = arguments, around
        return Apply(callee, arguments)

    def test(self, syntax: Syntax, terms: tuple[Term, ...], around: list[Body]) -> Compare:
        """The atom for a call that stands as a condition."""
        call = self.call(syntax, terms, around)
        cast(Callee, call.function).is_condition = True
        return Compare("=", call, Constant("true"))

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle

        try:
            return _unpickled, (self.name, cloudpickle.dumps(self.compute))
        except Exception as error:
            cause = f"the function {self.name} cannot be sent to another process: {error}"
            raise RuleError(cause, hint="read the corpus without stream=True") from error


def _unpickled(name: str, compute: bytes) -> Function:
    return Function(name, pickle.loads(compute))


class Callee(str):
    """The name in one call of a `Function`, as `Apply.function` has it.

    It is equal only to itself, and so never taken for a built-in, or for another caller's function.
    """

    _tagged: ClassVar[WeakValueDictionary[str, Callee]] = WeakValueDictionary()

    function: Function
    syntax: Syntax
    arguments: tuple[Expression, ...]
    around: list[Body]
    """The body that binds the variables of the call, once that has been lowered."""
    is_condition = False
    """Whether the call stands alone, as that of a predicate does, and so must give booleans."""
    kind = ValueKind.UNKNOWN
    """The widest kind that the results have had so far."""

    def __eq__(self, other: object) -> bool:
        return self is other

    def __ne__(self, other: object) -> bool:
        return self is not other

    __hash__ = object.__hash__

    @classmethod
    def tag(cls, function: str) -> str:
        """What stands for any function in the text of an ASP program. `tagged` reads it back."""
        if not isinstance(function, Callee):
            return function
        cls._tagged[tag := f"given'{id(function)}"] = function
        return tag

    @classmethod
    def tagged(cls, tag: str) -> str:
        return cls._tagged.get(tag, tag)


def functions_in(body: Body) -> list[str]:
    """The function or operator of each call in a body, at any depth."""
    values: list[Expression] = []
    for atom in atoms(body):
        values += [atom.left, atom.right] if isinstance(atom, Compare) else []
        values += [atom.value] if isinstance(atom, Aggregate) else []
    parts = (part for value in values for part in subexpressions(value))
    return [part.function for part in parts if isinstance(part, Apply)]


def callees_in(body: Body) -> list[Callee]:
    """The calls of the caller's functions in a body, at any depth."""
    return [function for function in functions_in(body) if isinstance(function, Callee)]


class FramePredicate(Predicate):
    """A predicate whose rows are those of a frame. A null matches only `_`."""

    frame: pl.DataFrame
    columns_hint: str
    """What to tell a caller who expected another number of columns."""
    _views: dict[frozenset[int], Predicate]

    @classmethod
    def of(
        cls,
        name: str,
        frame: pl.DataFrame,
        columns_hint: str = "",
        nullable: Set[int] = frozenset(),
    ) -> Self:
        """The predicate of the rows that have nulls at none but the `nullable` places."""
        head = parse(Source("<facts>", f"{name}({', '.join('_' * frame.width)})."), "file").parts[0]
        rows = frame.drop_nulls(
            [c for place, c in enumerate(frame.columns) if place not in nullable]
        )
        predicate = cls(
            name, (Sort.VALUE,) * frame.width, head, in_graph=False, table=PredicateTable(rows)
        )
        predicate.stratum, predicate.frame, predicate._views = (predicate,), frame, {}
        predicate.columns_hint = columns_hint
        return predicate

    def for_call(self, terms: tuple[Term, ...], anonymous: Set[Variable]) -> Predicate:
        """The predicate with those rows too whose nulls the call does not ask about."""
        unasked = (place for place, term in enumerate(terms) if term in anonymous)
        places = frozenset(p for p in unasked if self.frame.to_series(p).has_nulls())
        if places and places not in self._views:
            self._views[places] = self.of(self.name, self.frame, nullable=places)
        return self._views.get(places, self)

    def as_clause(self) -> Query:
        """A clause that gives its rows to the predicate of the same name that a file defines."""
        names = tuple(f"_{place}" for place in range(len(self.sorts)))
        return Query((Call(self, names),), names, self.sorts, self.syntax)


@dataclass(frozen=True)
class Externals:
    """All that the caller has passed."""

    predicates: Mapping[Signature, FramePredicate] = field(default_factory=dict)
    functions: Mapping[str, Function] = field(default_factory=dict)
    encoder: PretrainedEncoder = field(default_factory=PretrainedEncoder, compare=False)
    """The one that the caller's environment names. It is opened only if rules call it."""

    @classmethod
    def of(cls, facts: Facts | None, functions: Functions | None) -> Externals:
        """What `facts=` and `functions=` hold. Anything unusable is a `RuleError`."""
        predicates = [p for item in _items(facts, "facts") for p in _predicates(*item)]
        for name, compute in _items(functions, "functions"):
            if not callable(compute):
                cause = f"functions: {name} is a {type(compute).__name__}, and cannot be called"
                raise RuleError(cause, hint="a table or a dict belongs in facts=")
        return cls(
            {(predicate.name, len(predicate.sorts)): predicate for predicate in predicates},
            {name: Function(name, compute) for name, compute in (functions or {}).items()},
        )

    def __bool__(self) -> bool:
        return bool(self.predicates or self.functions)

    def __or__(self, other: Externals) -> Externals:
        predicates = {**self.predicates, **other.predicates}
        return Externals(predicates, {**self.functions, **other.functions}, self.encoder)

    def for_library(self) -> Externals:
        """The part that a shipped file can call."""
        functions = {name: f for name, f in self.functions.items() if name == WORD_VECTOR}
        return Externals({}, functions, self.encoder)

    def missing_from(self, predicates: Mapping[Signature, Predicate]) -> dict[Signature, Predicate]:
        """The predicates that a file with these imported ones lacks. They hide the library's."""
        return {
            key: predicate
            for key, predicate in self.predicates.items()
            if key not in predicates or predicates[key].syntax.source.shipped
        }

    def used_in(self, sources: Iterable[Source]) -> Externals:
        """The part that some rule files call."""
        keys = {
            (name, arity)
            for source in (sources if self else ())
            for name, arity in calls_in(source)
            if name == WORD_VECTOR or not source.shipped
        }
        return replace(
            self,
            predicates={key: p for key, p in self.predicates.items() if key in keys},
            functions={name: f for name, f in self.functions.items() if name in dict(keys)},
        )


def calls_in(source: Source) -> set[Signature]:
    """The functions and predicates that a rule file calls."""
    return {signature(part) for part in parse(source, "file").walk() if part.kind == "call"}


def _items(named: Mapping[str, Any] | None, keyword: str) -> list[tuple[str, Any]]:
    if named is None:
        return []
    if not isinstance(named, Mapping):
        cause = f"{keyword} are given by name, and not as a {type(named).__name__}"
        raise RuleError(cause, hint=f'write {keyword}={{"name": …}}')
    for name in named:
        if not (isinstance(name, str) and NAME.fullmatch(name)):
            hint = "a name has letters, digits and _, and begins with a small letter"
            raise RuleError(f"{keyword}: rules cannot call anything named {name!r}", hint=hint)
    return list(named.items())


def _predicates(name: str, data: Any) -> list[FramePredicate]:
    from logicgraph.language.frames import frame_of, how_read  # rules without facts start sooner

    try:
        frames = [frame_of(data)]
    except ValueError as error:
        raise RuleError(f"facts: {name}: {error}", hint=how_read(data)) from None
    if not frames[0].width:
        widths = range(1, MOST_ARGUMENTS + 1)
        frames = [pl.DataFrame(schema=dict.fromkeys(map(str, range(n)), pl.String)) for n in widths]
    return [FramePredicate.of(name, frame, how_read(data)) for frame in frames]
