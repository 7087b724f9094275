"""Grounds and solves one program, within bounds that do not depend on the clock."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from clingo import Control, Number, Symbol, SymbolType
from polars.exceptions import PolarsError

from logicgraph.engine.flat.numbering import NumberedGraphs, Row
from logicgraph.engine.flat.scalars import Scalars, evaluate
from logicgraph.engine.limits import too_large_for
from logicgraph.errors import LimitError, LogicGraphError, RuleError
from logicgraph.language.core import Apply, Constant, Expression, Predicate
from logicgraph.language.externals import Callee
from logicgraph.language.slips import WEIGHT_PLACES

MOST_RULES = 1_000_000
MOST_CONFLICTS = 100_000
WEIGHT_SCALE = 10**WEIGHT_PLACES
"""clingo's weights are integers, so a weight is multiplied by this and rounded."""
MOST_WEIGHT = 1_000_000
MOST_SUM = 2**31 // WEIGHT_SCALE
"""clingo adds up the weights that hang on one choice, in 32 bits."""


class Functions(ABC):
    """What a program may call with `@`. A subclass says how values are written."""

    def __init__(self) -> None:
        self.by_name: dict[str, Callable[..., Symbol | list[Symbol]]] = {
            "value": cache(self._value),
            "holds": cache(self._holds),
            "weight": cache(self._weight),
        }

    @abstractmethod
    def text(self, symbol: Symbol) -> str | None:
        """The value that a clingo symbol stands for."""

    @abstractmethod
    def symbol(self, text: str, recursion: int | None) -> Symbol:
        """The clingo symbol for a computed value. `recursion` says which predicate made it."""

    def _expression(self, term: Symbol) -> Expression | None:
        """The expression that a term such as `("+",X,Y)` stands for; None if a part is absent."""
        if term.type != SymbolType.Function or not (parts := term.arguments):
            text = self.text(term)
            return None if text is None else Constant(text)
        if (function := Callee.tagged(parts[0].string)) == "integer":
            return Constant(str(parts[1].number))
        arguments = tuple(filter(None, map(self._expression, parts[1:])))
        return Apply(function, arguments) if len(arguments) == len(parts) - 1 else None

    def _evaluate(self, term: Symbol) -> str | None:
        try:
            expression = self._expression(term)
            return None if expression is None else evaluate(expression)
        except (RuntimeError, TypeError, ValueError, IndexError, PolarsError):
            raise RuleError(f"@value cannot compute {term}") from None

    def _value(self, term: Symbol, recursion: Symbol | None = None) -> list[Symbol]:
        text = self._evaluate(term)
        number = None if recursion is None else recursion.number
        return [] if text is None else [self.symbol(text, number)]

    def _holds(self, term: Symbol) -> Symbol:
        return Number(int(self._evaluate(term) is not None))

    def _weight(self, term: Symbol) -> list[Symbol]:
        return list(map(Number, weights(self._evaluate(term))))


def gave_up() -> str:
    """The message for a search that has reached its limit."""
    return f"the search for the best model was given up after {MOST_CONFLICTS:,} conflicts"


def weights(text: str | None) -> list[int]:
    """A value as a weight, or nothing if it is no number."""
    number = text and evaluate(Apply("exact", (Constant(text),)))
    if number and abs(float(number)) > MOST_WEIGHT:
        raise LimitError(f"the weight {text} is not between -{MOST_WEIGHT:,} and {MOST_WEIGHT:,}")
    return [round(float(number) * WEIGHT_SCALE)] if number else []


class _NumberedFunctions(Functions):
    """The `@` functions for a flat program, in which values are the numbers of `Scalars`."""

    def __init__(self, scalars: Scalars, recursions: Sequence[Predicate]) -> None:
        super().__init__()
        self._scalars, self._recursions = scalars, recursions

    def text(self, symbol: Symbol) -> str | None:
        return self._scalars.text(symbol.number)

    def symbol(self, text: str, recursion: int | None) -> Symbol:
        maker = None if recursion is None else self._recursions[recursion]
        return Number(self._scalars.number(text, maker))


class _Context:
    """The `@` functions for clingo, which looks them up as attributes. It finds no others."""

    def __init__(self, functions: Functions) -> None:
        self.known = functions.by_name

    def __getattribute__(self, name: str) -> object:
        known = object.__getattribute__(self, "known")
        if name not in known:
            raise RuleError(f"unknown function @{name}", hint="a program cannot run code")
        return known[name]


class _Budget:
    """Counts the ground rules, as an observer. Only an error raised in one stops the grounder."""

    def __init__(self) -> None:
        self._left = MOST_RULES

    def rule(self, *_: object) -> None:
        self._left -= 1
        if self._left < 0:
            raise too_large_for("clingo", MOST_RULES, "ground rules")

    weight_rule = output_term = external = rule


@dataclass(frozen=True)
class Outcome:
    """What clingo has found for one program."""

    model: Sequence[Symbol] | None
    """The shown atoms of the best model that was found."""
    certain: bool
    """Whether that is the best of all, or there is none."""

    def rows(self, name: str) -> list[Row]:
        """The arguments of the atoms of one name, which are all integers."""
        atoms = (str(symbol)[:-1].partition("(") for symbol in self.model or ())
        return [
            tuple(map(int, terms.split(","))) for predicate, _, terms in atoms if predicate == name
        ]


def solve(
    load: Callable[[Control], None],
    functions: Functions,
    conflicts: int,
    logger: Callable[[Any, str], None] | None = None,
) -> Outcome:
    """Ground the program that `load` adds, and search for its best model."""
    options = ["--opt-strategy=usc,oll,stratify", f"--solve-limit={conflicts}"]
    control = Control(options if logger else [*options, "--warn=none"], logger)
    control.register_observer(_Budget())  # type: ignore[arg-type]
    load(control)

    try:
        control.ground([("base", [])], _Context(functions))
    except LogicGraphError as wrapper:  # clingo wraps an error in a new one of its class
        raise wrapper.args[0] from None
    model, optimises = None, False
    try:
        with control.solve(yield_=True) as handle:
            for found in handle:
                model, optimises = found.symbols(shown=True), bool(found.cost)
            exhausted = handle.get().exhausted
    except RuntimeError as error:
        if not re.search("weight|overflow|too large", str(error), re.IGNORECASE):
            raise
        cause = f"the weights that depend on one choice add up to more than {MOST_SUM:,}"
        raise LimitError(cause, hint="divide all weights by the same number") from None
    return Outcome(model, exhausted or (model is not None and not optimises))


def run(
    program: str, batch: NumberedGraphs, recursions: Sequence[Predicate], conflicts: int
) -> Outcome:
    """Solve the text of a flat program on the facts of a few graphs."""
    text = _facts(batch.facts) + program
    functions = _NumberedFunctions(batch.scalars, recursions)
    return solve(lambda control: control.add(text), functions, conflicts)


def _facts(facts: Mapping[str, Iterable[Row]]) -> str:
    return "".join(
        f"{name}({','.join(map(str, row))})." for name, rows in facts.items() for row in rows
    )
