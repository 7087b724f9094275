"""Tells which rules an edit may give a match, or take one from, without matching them again.

An edit *feeds* a rule if it may give it a new match, and *bleeds* it if it may take one away. To
give an edge the label `obj` feeds the rules that ask for such an edge, and bleeds those that ask
that there be none. So a rule is summed up as its *interests*: the tests on each of its variables.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from logicgraph.engine.derived import column_of
from logicgraph.engine.selections import Tests, selection
from logicgraph.graph.arrays import Floats, Ids, Mask, factorize, pack, scatter
from logicgraph.graph.changes import Changes
from logicgraph.graph.edits import Applied
from logicgraph.graph.parts import LABEL_PARTS
from logicgraph.graph.shard import EDGE, GONE, NODE, Shard
from logicgraph.graph.symbols import compose
from logicgraph.language import core, rules
from logicgraph.language.core import Body, Constant, Get, ValueTest, Variable
from logicgraph.language.rules import Rule
from logicgraph.language.strata import choices, dependencies

ENDS = "#ends"
"""Stands for the source and the target of an edge, among the names of attributes."""
ORDERING_EDGES = ("child", "member")
"""The edges that say how far a phrase or a token reaches."""


class Sign(IntEnum):
    """What a rule gains by one more object that passes some tests."""

    POSITIVE = 1
    NEGATIVE = -1
    """They stand in a `not`."""
    EITHER = 0
    """They stand in an aggregate, an `optional` or a predicate."""


class Interest(NamedTuple):
    """What one body of a rule asks of one variable."""

    sign: Sign
    tests: Tests
    reads: frozenset[str]
    """The attributes whose values are compared or used; `ENDS` if the variable is an arrow's."""
    context: Tests
    """What the bodies around this one ask of the variable. No other object matters."""
    is_output: bool
    """Whether a match shows which object it was."""


class Effects(NamedTuple):
    """What the changes of some objects do to some rules: a row for each object."""

    feeds: Mask
    bleeds: Mask
    bleeds_unseen: Mask
    """Whether the matches that go may be others than those that show the object."""


class Influence:
    """The interests of some rules, as tables that are asked about all changed objects at once."""

    def __init__(self, block: Sequence[Rule]) -> None:
        of_rules = [set(interests(rule)) for rule in block]
        every = list(set().union(*of_rules))
        self._tests = list({test for one in every for test in (*one.tests, *one.context)})
        self._reads = list({name for one in every for name in one.reads} - {ENDS})
        self._stored = {stored_name(name) for name in (*dict(self._tests), *self._reads)}
        self._test_table = _table(self._tests, [one.tests for one in every])
        self._context_table = _table(self._tests, [one.context for one in every])
        self._read_table = _table([ENDS, *self._reads], [one.reads for one in every])
        self._rule_table = _table(every, of_rules)
        self._signs = np.array([one.sign for one in every], int)
        self._is_arrow = np.array([ENDS in one.reads for one in every], bool)
        self._is_output = np.array([one.is_output for one in every], bool)
        self._is_opaque = np.array([_is_opaque(rule) for rule in block], bool)

    def of(self, before: Shard, after: Shard, objects: Ids) -> tuple[Effects, Ids]:
        """The effects of each kind of change among the objects, and the kind of each object.

        The edit must have been `is_local`.
        """
        old_kinds = before.kind.take(objects, mode="clip") * (objects < before.size)
        kinds = old_kinds, after.kind.take(objects)
        has_moved = np.zeros(len(objects), bool)
        for old, new in (before.source, after.source), (before.target, after.target):
            has_moved |= old.take(objects, mode="clip") != new.take(objects)
        # Objects that had and have the same values are alike to every rule, so one stands for all.
        columns = (
            column_of(shard, name)[objects] for shard in (before, after) for name in self._stored
        )
        distinct, alike = factorize(pack([*kinds, has_moved, *filter(np.count_nonzero, columns)]))
        rows = scatter(alike, np.arange(len(objects)), len(distinct))
        objects = objects.take(rows)

        passed, was_relevant = self._passing(before, objects, kinds[0].take(rows))
        passes, is_relevant = self._passing(after, objects, kinds[1].take(rows))
        differ = [
            column_of(before, name)[objects] != column_of(after, name)[objects]
            for name in self._reads
        ]
        altered = (
            passed & passes & _any(np.array([has_moved.take(rows), *differ]).T, self._read_table)
        )
        gain = (passes.astype(int) - passed) * self._signs
        either = altered | (passes != passed) & (self._signs == Sign.EITHER)
        feeds, bleeds = (
            was_relevant & is_relevant & (either | way) for way in (gain > 0, gain < 0)
        )
        of_interests = feeds, bleeds, bleeds & ~self._is_output
        return Effects(
            *(_any(of, self._rule_table) | self._is_opaque for of in of_interests)
        ), alike

    def _passing(self, shard: Shard, objects: Ids, kinds: Ids) -> tuple[Mask, Mask]:
        """For each object and interest, whether it passes the tests, and those of the context."""
        fails = np.empty((len(objects), len(self._tests)), bool)
        for place, test in enumerate(self._tests):
            fails[:, place] = ~selection(shard, *test).holds(objects)
        is_there = np.where(self._is_arrow, (kinds == EDGE)[:, None], (kinds != GONE)[:, None])
        return is_there & ~_any(fails, self._test_table), ~_any(fails, self._context_table)


def is_local(before: Shard, applied: Applied) -> bool:
    """Whether an edit has changed only values and edges, and nothing that bears on word order."""
    after, objects = applied.shard, applied.changed
    if after.comments is not before.comments or after.refusals is not before.refusals:
        return False
    if after.nodes is not before.nodes and not np.array_equal(after.nodes, before.nodes):
        return False
    if Changes(before, after).values_differ("type", objects[objects < before.size]).any():
        return False
    edges = objects[after.kind.take(objects) != NODE]
    return not after.has_type(edges, *ORDERING_EDGES).any()


def stored_name(name: str) -> str:
    """The attribute that holds the value of this name."""
    return "label" if name in LABEL_PARTS else compose(name)


def interests(rule: Rule) -> Iterator[Interest]:
    """The interests of a rule's pattern, of the predicates that it calls, and of its actions."""
    pattern = rule.pattern
    used = [v for action in rule.actions for v in (*rules.expressions(action), *action.only_with)]
    yield from _interests(pattern.body, Sign.POSITIVE, {}, pattern.outputs, _gets(used))
    for predicate in dependencies(pattern.body):
        for clause in predicate.clauses:
            yield from _interests(clause.body, Sign.EITHER, {}, ())


def _interests(
    body: Body,
    sign: Sign,
    context: Mapping[Variable, Tests],
    outputs: Sequence[Variable],
    used: Iterable[Get] = (),
) -> Iterator[Interest]:
    tests: dict[Variable, Tests] = defaultdict(tuple)
    gets = list(used)
    for atom in body:
        match atom:
            case core.Has(owner, name, test):
                tests[owner] += ((name, test),)
            case core.Edge(edge, types=types):
                tests[edge] += _of_types(types)
                gets.append(Get(edge, ENDS))
            case core.Attr(owner, Constant(name)):
                gets.append(Get(owner, name))
            case core.Compare(_, left, right):
                gets += _gets([left, right])
            case core.Reach(_, _, types, on_edges, absent):
                on_edges += _of_types(types)
                yield Interest(sign, on_edges, frozenset([ENDS, *absent]), (), is_output=False)
    for name in {*tests, *(get.object for get in gets)}:
        reads = frozenset(get.name for get in gets if get.object == name)
        yield Interest(sign, tests[name], reads, context.get(name, ()), name in outputs)
    inner = {name: context.get(name, ()) + tests[name] for name in {*context, *tests}}
    for atom in body:
        if isinstance(atom, core.Nested):
            within = Sign(sign * {core.Not: -1, core.Or: 1}.get(type(atom), 0))
            summed = _gets([atom.value]) if isinstance(atom, core.Aggregate) else []
            for nested in atom.bodies:
                yield from _interests(nested, within, inner, outputs, summed)


def _of_types(types: tuple[str, ...]) -> Tests:
    return (("type", ValueTest(types)),) if types else ()


def _gets(expressions: Iterable[core.Expression]) -> list[Get]:
    parts = (part for expression in expressions for part in core.subexpressions(expression))
    return [part for part in parts if isinstance(part, Get)]


def _is_opaque(rule: Rule) -> bool:
    """Whether any edit may matter to a rule, as it reads attributes without naming each."""
    body = rule.pattern.body
    bodies = [body, *(clause.body for called in dependencies(body) for clause in called.clauses)]
    atoms = (atom for body in bodies for atom in core.atoms(body))
    names = (name for one in interests(rule) for name in (*dict(one.tests), *one.reads))
    return (
        bool(choices(body))
        or any(isinstance(atom, core.Attr) and isinstance(atom.name, Variable) for atom in atoms)
        or any(name in core.FIELDS for name in names)
    )


def _table(items: Sequence[object], groups: Sequence[Iterable[object]]) -> Floats:
    """A row for each item and a column for each group, with a 1 where the one is in the other."""
    rows = {item: row for row, item in enumerate(items)}
    table = np.zeros((len(items), len(groups)), np.float32)
    for column, group in enumerate(groups):
        table[[rows[item] for item in group], column] = 1
    return table


def _any(holds: Mask, table: Floats) -> Mask:
    """For each row of `holds` and each group of a `_table`, whether it holds of a member."""
    return holds.astype(np.float32) @ table > 0
