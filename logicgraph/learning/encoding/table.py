"""The occurrences of competing rules, a row each, with their features and contexts.

A feature belongs to a *role*: a variable of the pattern, or a pair of them. It gets a weight in
each *context* of its row: one for all rules of the scorer, one for the same shape with its nodes in
the same order, and one for the rule with the labels that it matched. So rare patterns learn from
frequent ones.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from logicgraph.engine.answers import GRAPH
from logicgraph.graph.arrays import Ids, concatenate, factorize, scatter
from logicgraph.graph.shard import EDGE
from logicgraph.graph.symbols import Symbols
from logicgraph.language import core, rules
from logicgraph.language.rules import Rule
from logicgraph.learning.encoding.blocks import FeatureBlock, Part, kinds_of, spell
from logicgraph.learning.encoding.features import Features
from logicgraph.rewriting.choose import Occurrences


class Slot(NamedTuple):
    sheet: FeatureBlock
    rows: Ids
    """For each occurrence, the row of the sheet that describes it in this role."""


class Sites(NamedTuple):
    """Where some rows stand in the graph, for a scorer that looks at more than their features."""

    table: "Table"
    rows: Ids

    def objects(self, name: str) -> Ids:
        return self.table.objects[name][self.rows]


class Table:
    def __init__(self, occurrences: Sequence[Occurrences], features: Features, share: bool) -> None:
        self._occurrences, self.features, self.shard = occurrences, features, features.shard
        self.bounds = np.cumsum([0, *map(len, occurrences)])
        self.count = int(self.bounds[-1])
        self.graphs = concatenate([some.matches[GRAPH] for some in occurrences])
        self.objects = objects = self._objects()
        self.roles = {
            "rule": self._of_rules(),
        }
        # Most of a row is neighbourhood, which tells little away from where a rule edits.
        edited = {name for some in occurrences for name in _edited(some.rule)}
        for wide in True, False:
            chosen = {r: ids for r, ids in objects.items() if (r in edited or not share) == wide}
            self.roles |= self._of_objects(chosen, wide)
        self.roles = dict(sorted(self.roles.items()))
        self.roles |= self._of_pairs(objects) if share else {}
        self.context_names = Symbols()
        views = zip(*(self._contexts(some, share) for some in occurrences), strict=True)
        self.contexts = [concatenate(view) for view in views]

    def _spans(self) -> Iterator[tuple[Occurrences, Ids]]:
        for some, start in zip(self._occurrences, self.bounds, strict=False):
            yield some, start + np.arange(len(some))

    def _objects(self) -> dict[str, Ids]:
        """Per role, the object of each row, or 0."""
        objects: dict[str, Ids] = {}
        for some, rows in self._spans():
            # An edge is known by its ends, since it often has no name.
            roles = {edge.edge: f"{edge.source}->{edge.target}" for edge in _edges(some.rule)}
            for name in some.rule.pattern.objects:
                column = objects.setdefault(roles.get(name, name), np.zeros(self.count, np.int32))
                column[rows] = some.matches[name]
        return dict(sorted(objects.items()))

    def _of_rules(self) -> Slot:
        """A constant, and the values that the rule would write."""
        sheet, everything = FeatureBlock(self.shard.symbols, self.count), np.arange(self.count)
        sheet.add(everything, "always")
        for some, rows in self._spans():
            blanks = some.rule.blanks
            for value in (v for action in some.rule.actions for v in rules.expressions(action)):
                if not isinstance(value, core.Constant) and not rules.reads(value, *blanks):
                    sheet.add(rows, "writes ", some.matches.values.of(value))
        return Slot(sheet, everything)

    def _of_objects(self, objects: Mapping[str, Ids], wide: bool) -> dict[str, Slot]:
        distinct, rows = _shared(objects, self.count)
        sheet = self.features.of_objects(distinct, wide)
        return {role: Slot(sheet, at) for role, at in rows.items()}

    def _of_pairs(self, objects: Mapping[str, Ids]) -> dict[str, Slot]:
        size = self.shard.size
        nodes = {r: ids for r, ids in objects.items() if not (self.shard.kind[ids] == EDGE).any()}
        pairs = {}
        for (first, ours), (second, theirs) in combinations(nodes.items(), 2):
            if (both := np.logical_and(ours, theirs)).any():
                pairs[f"{first} and {second}"] = (ours.astype(np.int64) * size + theirs) * both
        distinct, rows = _shared(pairs, self.count)
        sheet = self.features.of_pairs(*np.divmod(distinct, size))
        return {role: Slot(sheet, at) for role, at in rows.items()}

    def _context(self, parts: Sequence[Part]) -> Ids:
        distinct, kinds = kinds_of(parts)
        return self.context_names.add_all(spell(distinct, self.shard.symbols))[kinds]

    def _contexts(self, some: Occurrences, share: bool) -> Iterator[Ids]:
        symbols, edges = self.shard.symbols, _edges(some.rule)

        def named(name: str, labelled: Sequence[core.Edge] = ()) -> Ids:
            parts: list[Part] = [np.full(len(some), symbols.add(name))]
            for edge in labelled:
                labels = self.shard.column("label")[some.matches[edge.edge]]
                parts += [" ", np.where(labels > 0, labels, symbols.add("_"))]
            if not labelled:
                return np.full(len(some), self.context_names.add(name))
            return self._context(parts)

        yield named("all")
        if share:
            shape = "shape " + " ".join(f"{edge.source}->{edge.target}" for edge in edges)
            named_ends = {name for edge in edges for name in (edge.source, edge.target)}
            ends = sorted(named_ends.intersection(some.rule.pattern.outputs))
            ranks = [self.shard.order.rank(some.matches[name]) for name in ends]
            signs = symbols.add_all("<>")
            order = [signs.take(ours > theirs) for ours, theirs in combinations(ranks, 2)]
            yield self._context([shape, " ", *order]) if order else named(shape)
            yield named(f"rule {some.rule.name}", edges)


def _edges(rule: Rule) -> list[core.Edge]:
    return [atom for atom in rule.pattern.body if isinstance(atom, core.Edge)]


def _edited(rule: Rule) -> set[str]:
    """The objects that the actions work on, and the ends of those that are edges."""
    names = {name for action in rule.actions for name in rules.objects(action)}
    return names.union(*((edge.source, edge.target) for edge in _edges(rule) if edge.edge in names))


def _shared(keys: Mapping[str, Ids], count: int) -> tuple[Ids, dict[str, Ids]]:
    """The distinct keys of all roles, 0 first, and per role the place of each row's key."""
    used = {role: np.flatnonzero(column) for role, column in keys.items()}
    distinct, _ = factorize(
        concatenate([np.zeros(1, int), *(keys[r][at] for r, at in used.items())])
    )
    return distinct, {
        role: scatter(at, np.searchsorted(distinct, keys[role][at]), count)
        for role, at in used.items()
    }
