"""Which values of a query are numbers or vectors.

The rules decide, and not the corpus, so every shard has one schema. Only the kind of a caller's
function shows when it is called.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import TypeAlias

from logicgraph.graph.symbols import format_number
from logicgraph.language import core
from logicgraph.language.builtins import functions_of
from logicgraph.language.core import Apply, Body, Constant, Expression, Predicate, Query, Variable
from logicgraph.language.externals import Callee, callees_in
from logicgraph.language.relations import ValueKind
from logicgraph.language.strata import called, dependencies

__all__ = ["ValueKind", "kind_in", "kind_within"]

NUMERAL = re.compile(r"-?[0-9]+(\.[0-9]+)?")
WHOLE_FUNCTIONS = {"length", "floor", "char_start", "char_end", *functions_of("node")}
REAL_FUNCTIONS = {"/", "log", "exp", "sqrt"}
ARITHMETIC = set(functions_of("number"))


Kinds: TypeAlias = Mapping[Variable, ValueKind]
Signatures: TypeAlias = Mapping[Predicate, list[ValueKind]]


def kind_in(query: Query, expression: Expression) -> ValueKind:
    """The kind of an expression over the outputs of a query."""
    has_values = core.Sort.VALUE in query.sorts
    return _of_expression(expression, _of_variables(query.body) if has_values else {})


def kind_within(bodies: Iterable[Body], expression: Expression) -> ValueKind:
    """The kind of an expression that stands at any depth in some bodies, or after them."""
    known: dict[Variable, ValueKind] = {}
    for body in bodies if core.variables_in(expression) else ():
        signatures, waiting = _signatures(body), [(body, _of_variables(body))]
        for inner, kinds in waiting:
            known |= {name: max(kind, known.get(name, kind)) for name, kind in kinds.items()}
            nested = (part for a in inner if isinstance(a, core.Nested) for part in a.bodies)
            waiting += [(part, _of_body(part, kinds, signatures)) for part in nested]
            tables = (a.predicate.gathering for a in inner if isinstance(a, core.Call))
            gathered = (table.matches.body for table in tables if table)
            waiting += [(part, _of_variables(part)) for part in gathered]
    return _of_expression(expression, known)


def _of_variables(body: Body) -> Kinds:
    return _once_called(body, tuple(callee.kind for callee in _callees(body)))


@lru_cache(maxsize=256)
def _once_called(body: Body, _results: tuple[ValueKind, ...]) -> Kinds:
    return _of_body(body, {}, _signatures(body))


@lru_cache(maxsize=256)
def _callees(body: Body) -> list[Callee]:
    """The calls of the caller's functions on which a body depends."""
    clauses = (clause.body for predicate in dependencies(body) for clause in predicate.clauses)
    return [callee for part in (body, *clauses) for callee in callees_in(part)]


def _widest(*kinds: ValueKind) -> ValueKind:
    """The kind that includes them all. Only text holds both numbers and vectors."""
    has_numbers = ValueKind.WHOLE in kinds or ValueKind.NUMBER in kinds
    return ValueKind.TEXT if has_numbers and ValueKind.VECTOR in kinds else max(kinds)


def _of_text(text: str) -> ValueKind:
    """`007` and `1.50` are text, since as numbers they would be written otherwise."""
    if not (numeral := NUMERAL.fullmatch(text)) or format_number(float(text)) != text:
        return ValueKind.TEXT
    return ValueKind.NUMBER if numeral[1] else ValueKind.WHOLE


def _of_expression(expression: Expression, known: Kinds) -> ValueKind:
    match expression:
        case Constant(text):
            return _of_text(text)
        case Variable():
            return known.get(expression, ValueKind.TEXT)
        case core.Get(name="sentence"):
            return ValueKind.WHOLE
        case Apply(Callee() as callee):
            return callee.kind
        case Apply("default", arguments):
            return _widest(*(_of_expression(part, known) for part in arguments))
        case Apply(function) if function in WHOLE_FUNCTIONS:
            return ValueKind.WHOLE
        case Apply(function) if function in REAL_FUNCTIONS:
            return ValueKind.NUMBER
        case Apply(function, arguments) if function in ARITHMETIC:
            return min(ValueKind.NUMBER, max(_of_expression(part, known) for part in arguments))
    return ValueKind.TEXT


def _of_body(body: Body, outer: Kinds, signatures: Signatures) -> Kinds:
    """The kind of each variable. An `or` or `optional` decides only for those that it binds."""
    known, waiting, unsure = dict(outer), list(body), set[Variable]()
    while ready := [atom for atom in waiting if core.is_ready(atom, frozenset(known))]:
        sure = [atom for atom in ready if not isinstance(atom, core.Or | core.Optional)]
        for atom in sure or ready[:1]:
            waiting.remove(atom)
            for name, kind in dict(_bound_by(atom, known, signatures)).items():
                if sure:
                    known[name] = min(kind, known.get(name, ValueKind.TEXT))
                elif name in unsure or name not in known:
                    known[name] = _widest(kind, known.get(name, ValueKind.NOTHING))
                    unsure.add(name)
            known = dict.fromkeys(core.variables(atom), ValueKind.TEXT) | known
    return known


def _bound_by(
    atom: core.Atom, known: Kinds, signatures: Signatures
) -> Iterator[tuple[Variable, ValueKind]]:
    """What an atom says of the kinds of its variables."""
    match atom:
        case core.Compare("=", left, right):
            for side, other in (left, right), (right, left):
                if isinstance(side, Variable):
                    yield side, _of_expression(other, known)
        case core.Call(predicate, arguments):
            for argument, kind in zip(arguments, signatures[predicate], strict=True):
                if isinstance(argument, Variable):
                    yield argument, kind
        case core.Aggregate(gives=gives, function="concat"):
            yield from ((name, ValueKind.TEXT) for name in gives)
        case core.Aggregate(bodies, _, gives, _, value):
            kind = _of_expression(value, _of_body(bodies[0], known, signatures))
            yield from ((name, min(kind, ValueKind.NUMBER)) for name in gives)
        case core.Or(bodies, needs, gives) | core.Optional(bodies, needs, gives):
            outer = {
                n: kind if n in needs or n not in gives else ValueKind.TEXT
                for n, kind in known.items()
            }
            branches = [_of_body(body, outer, signatures) for body in bodies]
            for name in gives:
                yield name, _widest(*(branch.get(name, ValueKind.NOTHING) for branch in branches))


def _signatures(body: Body) -> Signatures:
    """The kinds of the arguments of each predicate that a body depends on, as a least fixpoint."""
    signatures, waiting = dict[Predicate, list[ValueKind]](), list(called(body))
    while waiting:
        if (predicate := waiting.pop()) not in signatures:
            signatures[predicate] = [_of_facts(predicate, n) for n in range(len(predicate.sorts))]
            waiting += (other for clause in predicate.clauses for other in called(clause.body))
    has_grown = True
    while has_grown:
        has_grown = False
        for predicate, kinds in reversed(signatures.items()):
            for clause in predicate.clauses:
                known = _of_body(clause.body, {}, signatures)
                for place, name in enumerate(clause.outputs):
                    kind = known.get(name, ValueKind.TEXT)
                    if predicate.optimum and predicate.optimum.place == place:
                        kind = min(kind, ValueKind.NUMBER)
                    if (kind := _widest(kind, kinds[place])) > kinds[place]:
                        kinds[place], has_grown = kind, True
    return signatures


def _of_facts(predicate: Predicate, place: int) -> ValueKind:
    widest = ValueKind.NOTHING if predicate.table is None else predicate.table.kinds[place]
    for fact in predicate.facts:
        if (widest := max(widest, _of_text(fact[place]))) == ValueKind.TEXT:
            break
    return widest
