"""Tells, from the rules alone, whether an edit may change the table of an `all`."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from logicgraph.formats.conllu.fields import RESERVED
from logicgraph.language import core, rules
from logicgraph.language.builtins import FUNCTIONS, READING_TEXT
from logicgraph.language.core import Apply, Constant, Get, Predicate
from logicgraph.language.rules import If, Once, Repeat, Rule, Step, rules_in
from logicgraph.language.strata import choices, dependencies
from logicgraph.rewriting.influence import stored_name

EDGES, ANYTHING = "#edges", "#anything"
"""These stand among the names of attributes."""
ON_EDGES = (rules.AddEdge, rules.Attach, rules.Reverse, rules.Move)


class Turn(NamedTuple):
    """A rule of a step, and those of that step that may have run before it."""

    rule: Rule
    after: list[Rule]


def turns(steps: Sequence[Step], before: Sequence[Rule] = ()) -> Iterator[Turn]:
    """Each time that a rule stands in some steps. In a loop it comes after all, itself too."""
    earlier = list(before)
    for step in steps:
        match step:
            case Repeat(inner):
                yield from turns(inner, [*earlier, *rules_in(inner)])
            case Once(inner):
                yield from turns(inner, earlier)
            case If(test, then, otherwise):
                yield from turns(test, earlier)
                yield from turns([*then, *otherwise], earlier)
            case _:
                yield from (Turn(rule, earlier) for rule in rules_in([step]))
        earlier = [*earlier, *rules_in([step])]


def disturbing(editors: Iterable[Rule], table: Predicate) -> Rule | None:
    """The first of some rules that may change what the `all` finds."""
    read = set(_reads(table))
    return next(
        (rule for rule in editors if any(_may_change(a, rule, read) for a in rule.actions)), None
    )


def _may_change(action: rules.Action, rule: Rule, read: set[str]) -> bool:
    if ANYTHING in read:
        return True
    if isinstance(action, rules.CopyItems) or getattr(action, "name", "") in core.FIELDS:
        return bool(read - {*RESERVED, EDGES, core.META})
    if isinstance(action, rules.Set):
        # An edge that gets the label of its like becomes one with it.
        return _stored(action.name) in read or (_stored(action.name) == "label" and EDGES in read)
    edges = {atom.edge for atom in rule.pattern.body if isinstance(atom, core.Edge)}
    if isinstance(action, rules.Remove) and action.object in edges:
        return EDGES in read
    return EDGES in read or not isinstance(action, ON_EDGES)


def _reads(table: Predicate) -> Iterator[str]:
    """The attributes on which a table depends, and whether it does on `EDGES` or `ANYTHING`."""
    body = table.clauses[0].body
    yield from [ANYTHING] if choices(body) else ["type"]
    bodies = [body, *(clause.body for called in dependencies(body) for clause in called.clauses)]
    for atom in (atom for body in bodies for atom in core.atoms(body)):
        match atom:
            case core.Has(_, name):
                yield _read(name)
            case core.Attr(_, name):
                yield from (EDGES, _read(name.text) if isinstance(name, Constant) else ANYTHING)
            case core.Meta():
                yield core.META
            case core.Edge() | core.Precedes():
                yield EDGES
            case core.Reach(tests=tests, absent=absent):
                yield from (EDGES, *map(_read, [*dict(tests), *absent]))
            case core.Compare(_, left, right):
                yield from (*_in_expression(left), *_in_expression(right))
            case core.Aggregate(value=value):
                yield from _in_expression(value)


def _in_expression(expression: core.Expression) -> Iterator[str]:
    for part in core.subexpressions(expression):
        match part:
            case Get(_, name):
                yield _read(name)
            case Apply(function) if function in READING_TEXT:
                yield ANYTHING
            case Apply(function) if function in FUNCTIONS:
                yield from [EDGES] if "node" in FUNCTIONS[function].parameters else []


def _read(name: str) -> str:
    return ANYTHING if name in (*core.FIELDS, core.TEXT_AFTER) else _stored(name)


def _stored(name: str) -> str:
    """What holds an attribute's value. All comments count as one."""
    return core.META if name.startswith(core.META) else stored_name(name)
