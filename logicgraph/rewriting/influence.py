"""Tells which rules an edit may give a match, or take one from, without matching them again.

An edit *feeds* a rule if it may give it a new match, and *bleeds* it if it may take one away. To
give an edge the label `obj` feeds the rules that ask for such an edge, and bleeds those that ask
that there be none. So a rule is summed up as its *interests*: the tests on each of its variables.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from logicgraph.engine.derived import column_of
from logicgraph.engine.selections import Tests, selection
from logicgraph.graph.applying import Applied
from logicgraph.graph.arrays import Floats, Ids, Mask, factorize, pack, scatter
from logicgraph.graph.changes import Changes
from logicgraph.graph.parts import LABEL_PARTS
from logicgraph.graph.shard import EDGE, GONE, NODE, Shard
from logicgraph.graph.symbols import compose
from logicgraph.language import core, rules
from logicgraph.language.builtins import READING_TEXT
from logicgraph.language.core import Body, Constant, Get, ValueTest, Variable
from logicgraph.language.rules import Rule
from logicgraph.language.strata import choices, dependencies

ENDS = "#ends"
"""Stands for the source and the target of an edge, among the names of attributes."""
ORDERING_EDGES = ("child", "member", "mention", "trigger")
"""The edges that say how far a phrase, a token, an entity or an event reaches."""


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
    """What edits do to some rules, in the versions of one shard.

    Objects that had and have the same values are alike to every rule. So the effects of each such
    *kind* of change are worked out once, when it is first seen.
    """

    def __init__(self, block: tuple[Rule, ...]) -> None:
        self._interests = _interests_of(block)
        self._known: dict[bytes, Mask] = {}

    def of(self, before: Shard, after: Shard, objects: Ids) -> tuple[Effects, Ids]:
        """The effects of each kind of change among the objects, and the kind of each object.

        The edit must have been `is_local`.
        """
        columns = [_kinds(before, objects), _kinds(after, objects), _moved(before, after, objects)]
        for shard in before, after:
            columns += (column_of(shard, name)[objects] for name in self._interests.stored_names)
        distinct, kinds = factorize(pack(list(filter(np.count_nonzero, columns))))
        examples = scatter(kinds, np.arange(len(objects)), len(distinct))
        keys = [row.tobytes() for row in np.array(columns, np.int32).T.take(examples, axis=0)]
        if new := [kind for kind, key in enumerate(keys) if key not in self._known]:
            found = self._interests.effects(before, after, objects[examples[new]])
            self._known.update(zip([keys[kind] for kind in new], np.stack(found, 1), strict=True))
        return Effects(*np.array([self._known[key] for key in keys]).swapaxes(0, 1)), kinds


class _Interests:
    """The interests of some rules, as tables that are asked about many objects at once."""

    def __init__(self, block: Sequence[Rule]) -> None:
        of_rules = [set(interests(rule)) for rule in block]
        every = list(set().union(*of_rules))
        self._tests = list({test for one in every for test in (*one.tests, *one.context)})
        self._reads = list({name for one in every for name in one.reads} - {ENDS})
        self.stored_names = {stored_name(name) for name in (*dict(self._tests), *self._reads)}
        self._test_table = _table(self._tests, [one.tests for one in every])
        self._context_table = _table(self._tests, [one.context for one in every])
        self._read_table = _table([ENDS, *self._reads], [one.reads for one in every])
        self._rule_table = _table(every, of_rules)
        self._signs = np.array([one.sign for one in every], int)
        self._is_arrow = np.array([ENDS in one.reads for one in every], bool)
        self._is_output = np.array([one.is_output for one in every], bool)
        self._is_opaque = np.array([_is_opaque(rule) for rule in block], bool)

    def effects(self, before: Shard, after: Shard, objects: Ids) -> Effects:
        """Until the last line, each array has a row for each object and a column per interest."""
        passed, was_relevant = self._passing(before, objects)
        passes, is_relevant = self._passing(after, objects)
        differ = [_moved(before, after, objects)]
        for name in self._reads:
            differ.append(column_of(before, name)[objects] != column_of(after, name)[objects])
        is_altered = passed & passes & _any(np.array(differ).T, self._read_table)
        either_way = is_altered | ((passes != passed) & (self._signs == Sign.EITHER))
        gain, matters = (passes.astype(int) - passed) * self._signs, was_relevant & is_relevant
        feeds, bleeds = matters & (either_way | (gain > 0)), matters & (either_way | (gain < 0))
        effects = feeds, bleeds, bleeds & ~self._is_output
        return Effects(*(_any(effect, self._rule_table) | self._is_opaque for effect in effects))

    def _passing(self, shard: Shard, objects: Ids) -> tuple[Mask, Mask]:
        """For each object and interest, whether it passes the tests, and those of the context."""
        fails = np.empty((len(objects), len(self._tests)), bool)
        for place, test in enumerate(self._tests):
            fails[:, place] = ~selection(shard, *test).holds(objects)
        kinds = _kinds(shard, objects)[:, None]
        is_there = np.where(self._is_arrow, kinds == EDGE, kinds != GONE)
        return is_there & ~_any(fails, self._test_table), ~_any(fails, self._context_table)


_interests_of = lru_cache(maxsize=256)(_Interests)


def _kinds(shard: Shard, objects: Ids) -> Ids:
    """Whether each object is a node or an edge. One that is yet to be added counts as gone."""
    return np.where(objects < shard.size, shard.kind.take(objects, mode="clip"), GONE)


def _moved(before: Shard, after: Shard, objects: Ids) -> Mask:
    """For each object, whether it has another source or target. Of a new one it says nothing."""
    old = objects * (objects < before.size)
    moved: Mask = before.source.take(old) != after.source.take(old)
    moved |= before.target.take(old) != after.target.take(old)
    return moved


def is_local(before: Shard, applied: Applied) -> bool:
    """Whether an edit has changed only values and edges, and nothing that bears on word order."""
    before, after = before.sentences or before, applied.shard.sentences or applied.shard
    objects = applied.changed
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
    """The attributes that are read. `text(X)` and its offsets count as the spacing of the text."""
    parts = [part for expression in expressions for part in core.subexpressions(expression)]
    quotes = (
        part for part in parts if isinstance(part, core.Apply) and part.function in READING_TEXT
    )
    spacing = [Get(owner, core.TEXT_AFTER) for owner in core.variables_in(*quotes)]
    return [part for part in parts if isinstance(part, Get)] + spacing


def _is_opaque(rule: Rule) -> bool:
    """Whether any edit may matter to a rule, as it reads attributes without naming each."""
    body = rule.pattern.body
    bodies = [body, *(clause.body for called in dependencies(body) for clause in called.clauses)]
    atoms = (atom for body in bodies for atom in core.atoms(body))
    names = (name for one in interests(rule) for name in (*dict(one.tests), *one.reads))
    return (
        bool(choices(body))
        or any(isinstance(atom, core.Attr) and isinstance(atom.name, Variable) for atom in atoms)
        or any(name in (*core.FIELDS, core.TEXT_AFTER) for name in names)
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
