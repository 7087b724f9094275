"""What a constraint sees around a node (Jijkoun 5.6.1), and between two."""

from functools import cached_property

import numpy as np

from logicgraph.compare.phrases import sisters
from logicgraph.engine.answers import GRAPH
from logicgraph.engine.columnar.bindings import Bindings
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.graph.arrays import (
    Ids,
    distinct_rows,
    ending_in,
    join_rows,
    mask_of,
    ranges,
    scatter,
)
from logicgraph.graph.column import Column, column_values
from logicgraph.graph.shard import Shard
from logicgraph.language.core import Sort
from logicgraph.language.rules import Declarations
from logicgraph.learning.encoding import names
from logicgraph.learning.encoding.blocks import FeatureBlock, NamePart, format_names, kinds_of
from logicgraph.learning.encoding.declared import add_categories, add_values, value_names
from logicgraph.learning.encoding.names import FeatureKind
from logicgraph.learning.encoding.phrases import add_path
from logicgraph.learning.layers import in_view
from logicgraph.learning.mining.walking import visible_attributes

ROW = "#owner"
LONGEST_STRETCH = 50
PAIRS_AT_ONCE = 50_000
"""Bounds the memory for the edges between and beyond pairs, of which each has many."""
DISTANCES = np.array([1, 2, 3, 4, 6, 10])
DISTANCE_NAMES = ("0", "1", "2", "3", "4-5", "6-9", "10+")


class Features:
    """Describes objects of a shard, and pairs of its nodes.

    Unless `sees_all`, only the features that the task declares are given. Those see every layer.
    Unless `measures`, their values are all categories, even fractions.
    """

    def __init__(
        self, shard: Shard, task: Declarations, sees_all: bool = True, measures: bool = True
    ) -> None:
        self.measures = measures
        self.shard = in_view(shard, task)
        self.declared, self.solver = task.features, Columnar(shard)
        self._edges, self._sees_all = self.shard.adjacency().edges, sees_all

    @cached_property
    def _attributes(self) -> dict[str, Column]:
        shard = self.shard
        of_nodes = {
            name: shard.column(name)
            for name in visible_attributes(shard)
            if name != "type" and shard.column(name)[shard.nodes].any()
        }
        return of_nodes | self._incoming_labels()

    def forget(self) -> None:
        """Free what was computed on the way to the features. It is computed again if needed."""
        self.shard.forget()
        self.solver = Columnar(self.solver.shard)
        for name, member in vars(Features).items():
            if isinstance(member, cached_property):
                vars(self).pop(name, None)

    def of_objects(self, objects: Ids, wide: bool) -> FeatureBlock:
        """An object's attributes and edges; if `wide`, also the nodes across and beside it."""
        shard, rows = self.shard, np.arange(len(objects))
        block = FeatureBlock(shard.symbols, len(objects))
        self._add_declared(block, [objects])
        if not self._sees_all:
            return block
        for name in "type", "label":
            block.add(rows, names.HAS.parts(attribute=name, value=shard.column(name)[objects]))
        self._describe(block, rows, objects, names.HAS)
        row_of = scatter(objects, rows + 1, shard.size) - 1
        for near, far, plain, with_direction, across in (
            (shard.source, shard.target, names.OUTGOING, names.OUTGOING_TOWARDS, names.TARGET_HAS),
            (shard.target, shard.source, names.INCOMING, names.INCOMING_FROM, names.SOURCE_HAS),
        ):
            edges = self._edges[row_of[near[self._edges]] >= 0]
            at, kinds = row_of[near[edges]], self._edge_kinds[edges]
            directions = self._directions(near[edges], far[edges])
            block.add(at, plain.parts(edge=kinds))
            block.add(at, with_direction.parts(edge=kinds, direction=directions))
            first = self._first_of_parallel[edges] & wide
            self._describe(block, at[first], far[edges[first]], across, edge=kinds[first])
        if wide:
            self._add_neighbours(block, rows, objects)
        return block

    def of_pairs(self, first: Ids, second: Ids) -> FeatureBlock:
        """How two nodes stand to each other, and how their attributes go together."""
        shard, rows = self.shard, np.flatnonzero(first)
        block = FeatureBlock(shard.symbols, len(first))
        self._add_declared(block, [first, second])
        self._add_declared(block, [second, first], inverse=True)
        if not self._sees_all:
            return block
        first, second = first[rows], second[rows]
        directions = self._directions(first, second)
        apart = np.abs(shard.order.written_position(first) - shard.order.written_position(second))
        classes = np.searchsorted(DISTANCES, apart, "right")
        distances = shard.symbols.add_all(DISTANCE_NAMES)[classes]
        block.add(rows, names.ORDER.parts(direction=directions))
        block.add(rows, names.DISTANCE.parts(direction=directions, value=distances))
        for kind, sources, targets in (
            (names.EDGE_TO, first, second),
            (names.EDGE_FROM, second, first),
        ):
            edges = self._edges[mask_of(targets, shard.size)[shard.target[self._edges]]]
            at, found = join_rows([targets, sources], [shard.target[edges], shard.source[edges]])
            block.add(rows[at], kind.parts(edge=self._edge_kinds[edges[found]]))
        for name, column in self._attributes.items():
            values, others = column[first], column[second]
            block.add(rows[(values == others) & (values > 0)], names.SAME.parts(attribute=name))
            block.add(rows, names.BOTH_HAVE.parts(attribute=name, value=values, other=others))
        if shard.has_phrases:
            add_path(block, shard, rows, first, second)
            return block
        for start in range(0, len(rows), PAIRS_AT_ONCE):
            at, one, other = (ids[start : start + PAIRS_AT_ONCE] for ids in (rows, first, second))
            self._add_between(block, at, one, other)
            self._add_beyond(block, at, one, other, names.BEYOND_FROM_FIRST)
            self._add_beyond(block, at, other, one, names.BEYOND_FROM_SECOND)
        return block

    def _add_neighbours(self, block: FeatureBlock, rows: Ids, objects: Ids) -> None:
        """The words beside a node; in a phrase tree also its outermost words and its sisters."""
        words = self._nearby_words
        self._describe(block, rows, words["previous"][objects], names.PREVIOUS_HAS)
        self._describe(block, rows, words["next"][objects], names.NEXT_HAS)
        if not self.shard.has_phrases:
            return
        for end in "first", "last":
            self._describe(block, rows, words[end][objects], names.END_HAS, end=end)
        for side, sister_of in zip(("left", "right"), self._sisters, strict=True):
            self._describe(block, rows, sister_of[objects], names.SISTER_HAS, side=side)
            block.add(rows[sister_of[objects] == 0], names.NO_SISTER.parts(side=side))

    def _add_between(self, block: FeatureBlock, rows: Ids, first: Ids, second: Ids) -> None:
        """The edges into the stretch between two nodes: from one of them, or from outside it."""
        shard, rank = self.shard, self.shard.order.rank
        low, high = np.minimum(rank(first), rank(second)), np.maximum(rank(first), rank(second))
        pairs, ranks = ranges(low + 1, np.clip(high - low - 1, 0, LONGEST_STRETCH))
        incoming, nodes = shard.adjacency().incoming, shard.nodes[ranks]
        owners, places = ranges(incoming.start(nodes), incoming.degree(nodes))
        pairs, edges = pairs[owners], incoming.grouped[places]
        heads = shard.source[edges]
        enters = (rank(heads) <= low[pairs]) | (rank(heads) >= high[pairs])
        pairs, edges, heads = pairs[enters], edges[enters], heads[enters]
        from_first = heads == first[pairs]
        from_second = (heads == second[pairs]) & ~from_first
        for kind, chosen in (
            (names.BETWEEN_FROM_FIRST, from_first),
            (names.BETWEEN_FROM_SECOND, from_second),
            (names.BETWEEN_FROM_OUTSIDE, ~from_first & ~from_second),
        ):
            block.add(rows[pairs[chosen]], kind.parts(edge=self._edge_kinds[edges[chosen]]))

    def _add_beyond(
        self, block: FeatureBlock, rows: Ids, near: Ids, far: Ids, kind: FeatureKind
    ) -> None:
        """The edges from one node that reach past the other."""
        shard, rank, outgoing = self.shard, self.shard.order.rank, self.shard.adjacency().outgoing
        pairs, places = ranges(outgoing.start(near), outgoing.degree(near))
        edges, direction = outgoing.grouped[places], np.sign(rank(far) - rank(near))
        past = (rank(shard.target[edges]) - rank(far[pairs])) * direction[pairs] > 0
        block.add(rows[pairs[past]], kind.parts(edge=self._edge_kinds[edges[past]]))

    def _describe(
        self, block: FeatureBlock, rows: Ids, nodes: Ids, kind: FeatureKind, **fields: NamePart
    ) -> None:
        """Give each row a feature of that kind for every attribute of its node."""
        for name, column in self._attributes.items():
            block.add(rows, kind.parts(attribute=name, value=column[nodes], **fields))

    def _incoming_labels(self) -> dict[str, Column]:
        """A node's function in each layer counts as an attribute, so it shows one step further."""
        shard, columns = self.shard, {}
        for name in sorted(shard.strings("type", self._edges).unique().drop_nulls()):
            edges = shard.adjacency((name,)).edges[::-1]
            if (labels := shard.column("label")[edges]).any():
                columns[f"{name} label"] = Column(column_values(shard.target[edges], labels))
        return columns

    def _add_declared(self, block: FeatureBlock, owners: list[Ids], inverse: bool = False) -> None:
        """The task's features that take as many objects as there are columns of owners."""
        if not len(rows := np.flatnonzero(owners[0])):
            return
        known = {GRAPH: self.shard.graph[owners[0][rows]], ROW: rows}
        owners = [column[rows] for column in owners]
        for feature in self.declared:
            query = feature.query
            if query.sorts.count(Sort.OBJECT) != len(owners):
                continue
            table = Bindings(len(rows), {**known})
            for name, column in zip(query.outputs, owners, strict=False):
                table = table.bind(name, column)
            values = value_names(feature)
            found = self.solver.solve(query.body, table, frozenset([ROW, *values]))
            add = add_values if self.measures else add_categories
            add(block, found[ROW], feature, found, inverse)

    def _directions(self, near: Ids, far: Ids) -> Ids:
        to_the_right = self.shard.order.rank(far) > self.shard.order.rank(near)
        return self.shard.symbols.add_all(["leftward", "rightward"]).take(to_the_right)

    @cached_property
    def _edge_kinds(self) -> Ids:
        """For each edge, one symbol for its type and label."""
        shard, symbols = self.shard, self.shard.symbols
        types, labels = (shard.column(name)[self._edges] for name in ("type", "label"))
        labels = np.where(labels > 0, labels, symbols.add(""))
        distinct, kinds = kinds_of([types, " ", labels])
        joined = symbols.add_all(format_names(distinct, symbols))
        return scatter(self._edges, joined[kinds], shard.size)

    @cached_property
    def _first_of_parallel(self) -> Ids:
        """Marks one edge between any two nodes: a layer that copies another says nothing new."""
        shard = self.shard
        types = shard.symbols.alphabetical(shard.column("type")[self._edges])
        edges = self._edges[np.argsort(types, kind="stable")]
        return mask_of(edges[distinct_rows([shard.target[edges], shard.source[edges]])], shard.size)

    @cached_property
    def _nearby_words(self) -> dict[str, Ids]:
        """For each node, the `previous` and `next` word of its sentence, or 0. For a phrase of
        several words, also its `first` and `last`."""
        shard, nodes, words = self.shard, self.shard.nodes, ending_in(self.shard.words, 0)
        words_before = np.cumsum(np.append([0], shard.has_type(nodes, "word")))
        start, end = words_before[:-1], words_before[shard.order.last(nodes) + 1]
        found = {"previous": words[start - 1], "next": words[end]}
        if shard.has_phrases:
            is_long = end - start > 1
            found |= {"first": words[start] * is_long, "last": words[end - 1] * is_long}
        return {
            name: scatter(nodes, nearby * (shard.graph[nearby] == shard.graph[nodes]), shard.size)
            for name, nearby in found.items()
        }

    @cached_property
    def _sisters(self) -> tuple[Ids, Ids]:
        return sisters(self.shard)
