"""The occurrences of competing rules, a row each, with their features and contexts.

A feature belongs to a *slot*: a variable of the pattern, or a pair of them. It gets a weight in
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
from logicgraph.learning.encoding import names
from logicgraph.learning.encoding.blocks import FeatureBlock, NamePart, format_names, kinds_of
from logicgraph.learning.encoding.features import Features
from logicgraph.rewriting.choose import Occurrences

ALL_RULES, SHAPE, RULE = CONTEXT_KINDS = "all", "shape", "rule"
"""The first word of a context's name."""
ORDER_SIGNS = "<>"
"""In the context of a shape, whether one node stands before another or after it."""


class ContextFamily(NamedTuple):
    """The contexts of one kind in which a rule can occur. A model stores them by name."""

    kind: str
    subject: str = ""
    """The edges of a shape, or the name of a rule."""

    @property
    def name(self) -> str:
        """How the name of each context begins. The order of nodes, or the labels, may follow."""
        return self.kind if self.kind == ALL_RULES else f"{self.kind} {self.subject}"

    def includes(self, context: str) -> bool:
        """Whether the context of this name is one of the family.

        >>> shape = ContextFamily(SHAPE, "H->D")
        >>> shape.includes("shape H->D <"), shape.includes("shape H->D D->C <<>")
        (True, False)
        """
        if self.kind == SHAPE:
            return context.rstrip(ORDER_SIGNS).rstrip() == self.name.rstrip()
        return context == self.name or context.startswith(f"{self.name} ")


class Slot(NamedTuple):
    """The features of one variable, or of one pair of them. Slots may share their block."""

    block: FeatureBlock
    rows: Ids
    """For each occurrence, the row of the block that describes it in this slot."""


class Sites(NamedTuple):
    """Where found rows stand in the graph, for a scorer that looks at more than their features."""

    table: "OccurrenceTable"
    rows: Ids

    def objects(self, name: str) -> Ids:
        """The node or edge that each row has for a variable of its rule."""
        return self.table.objects[name][self.rows]

    def take(self, places: Ids) -> "Sites":
        return Sites(self.table, self.rows[places])


class OccurrenceTable:
    """A row for each occurrence. Those of rule n run from `bounds[n]` up to `bounds[n + 1]`.

    With `share`, rows have the features of pairs, and all three kinds of context.
    """

    def __init__(self, occurrences: Sequence[Occurrences], features: Features, share: bool) -> None:
        self._occurrences, self.features, self.shard = occurrences, features, features.shard
        self.bounds = np.cumsum([0, *map(len, occurrences)])
        self.count = int(self.bounds[-1])
        self.graphs = concatenate([found.matches[GRAPH] for found in occurrences])
        self.objects = objects = self._objects()
        self.slots = {names.RULE_SLOT: self._of_rules()}
        # Most of a row is neighbourhood, which tells little away from where a rule edits.
        edited = {name for found in occurrences for name in _edited(found.rule)}
        for wide in True, False:
            chosen = {r: ids for r, ids in objects.items() if (r in edited or not share) == wide}
            self.slots |= self._of_objects(chosen, wide)
        self.slots = dict(sorted(self.slots.items()))
        self.slots |= self._of_pairs(objects) if share else {}
        self.context_names = Symbols()
        views = zip(*(self._contexts(found, share) for found in occurrences), strict=True)
        self.contexts = [concatenate(view).astype(np.int32) for view in views]

    def _spans(self) -> Iterator[tuple[Occurrences, Ids]]:
        for found, start in zip(self._occurrences, self.bounds, strict=False):
            yield found, start + np.arange(len(found))

    def _objects(self) -> dict[str, Ids]:
        """Per slot, the object of each row, or 0."""
        objects: dict[str, Ids] = {}
        for found, rows in self._spans():
            # An edge is known by its ends, since it often has no name.
            slots = {edge.edge: _ends(edge) for edge in _edges(found.rule)}
            for name in found.rule.pattern.objects:
                column = objects.setdefault(slots.get(name, name), np.zeros(self.count, np.int32))
                column[rows] = found.matches[name]
        return dict(sorted(objects.items()))

    def _of_rules(self) -> Slot:
        """A constant, and the values that the rule would write."""
        block, everything = FeatureBlock(self.shard.symbols, self.count), np.arange(self.count)
        block.add(everything, [names.ALWAYS])
        for found, rows in self._spans():
            blanks = found.rule.blanks
            for value in (v for action in found.rule.actions for v in rules.expressions(action)):
                if not isinstance(value, core.Constant) and not rules.reads(value, *blanks):
                    block.add(rows, names.WRITES.parts(value=found.matches.values.of(value)))
        return Slot(block, everything)

    def _of_objects(self, objects: Mapping[str, Ids], wide: bool) -> dict[str, Slot]:
        distinct, rows = _shared(objects, self.count)
        block = self.features.of_objects(distinct, wide)
        return {slot: Slot(block, at) for slot, at in rows.items()}

    def _of_pairs(self, objects: Mapping[str, Ids]) -> dict[str, Slot]:
        size = self.shard.size
        nodes = {r: ids for r, ids in objects.items() if not (self.shard.kind[ids] == EDGE).any()}
        pairs = {}
        for (first, firsts), (second, seconds) in combinations(nodes.items(), 2):
            if (both := np.logical_and(firsts, seconds)).any():
                packed = firsts.astype(np.int64) * size + seconds
                pairs[first + names.AND + second] = packed * both
        distinct, rows = _shared(pairs, self.count)
        block = self.features.of_pairs(*np.divmod(distinct, size))
        return {slot: Slot(block, at) for slot, at in rows.items()}

    def _context(self, parts: Sequence[NamePart]) -> Ids:
        distinct, kinds = kinds_of(parts)
        return self.context_names.add_all(format_names(distinct, self.shard.symbols))[kinds]

    def _contexts(self, found: Occurrences, share: bool) -> Iterator[Ids]:
        """For each kind of context, that of every occurrence of a rule."""
        symbols, edges = self.shard.symbols, _edges(found.rule)

        def named(name: str, labelled: Sequence[core.Edge] = ()) -> Ids:
            parts: list[NamePart] = [np.full(len(found), symbols.add(name))]
            for edge in labelled:
                labels = self.shard.column("label")[found.matches[edge.edge]]
                parts += [" ", np.where(labels > 0, labels, symbols.add("_"))]
            if not labelled:
                return np.full(len(found), self.context_names.add(name))
            return self._context(parts)

        all_rules, shape, this_rule = _families(found.rule)
        yield named(all_rules.name)
        if share:
            named_ends = {name for edge in edges for name in (edge.source, edge.target)}
            ends = sorted(named_ends.intersection(found.rule.pattern.outputs))
            ranks = [self.shard.order.rank(found.matches[name]) for name in ends]
            signs = symbols.add_all(ORDER_SIGNS)
            order = [signs.take(first > second) for first, second in combinations(ranks, 2)]
            yield self._context([shape.name, " ", *order]) if order else named(shape.name)
            yield named(this_rule.name, edges)


def kind_of_context(context: str, rule: Rule) -> str | None:
    """Which of `CONTEXT_KINDS` a stored context is, or None if the rule cannot occur in it."""
    return next((family.kind for family in _families(rule) if family.includes(context)), None)


def _families(rule: Rule) -> tuple[ContextFamily, ContextFamily, ContextFamily]:
    """The contexts in which a rule can occur, in the order of `CONTEXT_KINDS`."""
    shape = " ".join(map(_ends, _edges(rule)))
    return ContextFamily(ALL_RULES), ContextFamily(SHAPE, shape), ContextFamily(RULE, rule.name)


def _ends(edge: core.Edge) -> str:
    return f"{edge.source}->{edge.target}"


def _edges(rule: Rule) -> list[core.Edge]:
    return [atom for atom in rule.pattern.body if isinstance(atom, core.Edge)]


def _edited(rule: Rule) -> set[str]:
    """The objects that the actions work on, and the ends of those that are edges."""
    edited = {name for action in rule.actions for name in rules.objects(action)}
    edges = [edge for edge in _edges(rule) if edge.edge in edited]
    return edited | {end for edge in edges for end in (edge.source, edge.target)}


def _shared(keys: Mapping[str, Ids], count: int) -> tuple[Ids, dict[str, Ids]]:
    """The distinct keys of all slots, 0 first, and per slot the place of each row's key.

    >>> distinct, places = _shared({"H": np.array([7, 9]), "D": np.array([9, 0])}, count=2)
    >>> distinct.tolist(), places["H"].tolist(), places["D"].tolist()
    ([0, 7, 9], [1, 2], [2, 0])
    """
    used = {slot: np.flatnonzero(column) for slot, column in keys.items()}
    distinct, _ = factorize(
        concatenate([np.zeros(1, int), *(keys[r][at] for r, at in used.items())])
    )
    return distinct, {
        slot: scatter(at, np.searchsorted(distinct, keys[slot][at]), count)
        for slot, at in used.items()
    }
