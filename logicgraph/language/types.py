"""The types of nodes and edges that a query or a rule asks for by name."""

from collections.abc import Iterable, Iterator

from logicgraph.language import core
from logicgraph.language.core import Constant, Get, Query, ValueTest
from logicgraph.language.rules import (
    AddEdge,
    AddNode,
    Declarations,
    Rule,
    Set,
    edge_filter,
    rules_in,
)
from logicgraph.language.strata import dependencies


def types_asked(queries: Iterable[Query]) -> frozenset[str]:
    """The types that the queries name, or the predicates that they call.

    >>> from logicgraph.language.program import Program
    >>> "token" in types_asked([Program().query("T[type=token] -[type=member]-> W")])
    True
    """
    body = tuple(atom for query in queries for atom in query.body)
    bodies = [body, *(clause.body for called in dependencies(body) for clause in called.clauses)]
    return frozenset(
        name for body in bodies for atom in core.atoms(body) for name in _of_atom(atom)
    )


def types_used(program: Declarations) -> frozenset[str]:
    """The types that the steps and the forbids of a program name."""
    rules = rules_in(program.steps)
    queries = [*(rule.pattern for rule in rules), *(forbid.query for forbid in program.forbids)]
    return types_asked(queries).union(*map(types_written, rules))


def _of_atom(atom: core.Atom) -> Iterator[str]:
    match atom:
        case core.Edge(types=types):
            yield from types
        case core.Reach(types=types, tests=tests):
            yield from (*types, *_of_tests(tests))
        case core.Has(_, name, test):
            yield from _of_tests([(name, test)])
        case (
            core.Attr(_, Constant("type"), Constant(text))
            | core.Compare("=", Get(_, "type"), Constant(text))
            | core.Compare("=", Constant(text), Get(_, "type"))
        ):
            yield text


def _of_tests(tests: Iterable[tuple[str, ValueTest]]) -> Iterator[str]:
    for name, test in tests:
        if name == "type" and not test.negated:
            yield from test.values


def types_written(rule: Rule) -> Iterator[str]:
    """The types that the actions of a rule name."""
    for action in rule.actions:
        match action:
            case (
                AddNode(attributes={"type": Constant(text)})
                | AddEdge(attributes={"type": Constant(text)})
                | Set(_, "type", Constant(text))
            ):
                yield text
            case _ if edges := edge_filter(action):
                yield from _of_tests(edges.tests)
