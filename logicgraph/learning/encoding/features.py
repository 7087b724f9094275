"""What a constraint sees around a node (Jijkoun 5.6.1), and between two."""

from functools import cached_property

import numpy as np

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
from logicgraph.learning.encoding.blocks import FeatureBlock, Part, kinds_of, spell
from logicgraph.learning.encoding.phrases import add_way, sisters
from logicgraph.learning.layers import in_view
from logicgraph.learning.mining.walking import visible_attributes

ROW = "#owner"
LONGEST_STRETCH = 50
DISTANCES = np.array([1, 2, 3, 4, 6, 10])
DISTANCE_NAMES = ("0", "1", "2", "3", "4-5", "6-9", "10+")


class Features:
    def __init__(self, shard: Shard, task: Declarations, sees_all: bool = True) -> None:
        self.shard, self.declared, self.solver = (
            in_view(shard, task),
            task.features,
            Columnar(shard),
        )
        self._edges, self._sees_all = self.shard.adjacency().edges, sees_all

    @cached_property
    def _attributes(self) -> dict[str, Column]:
        shard = self.shard
        own = {
            name: shard.column(name)
            for name in visible_attributes(shard)
            if name != "type" and shard.column(name)[shard.nodes].any()
        }
        return own | self._incoming_labels()

    def of_objects(self, objects: Ids, wide: bool) -> FeatureBlock:
        """An object's attributes and edges; if `wide`, also the nodes across and beside it."""
        shard, rows = self.shard, np.arange(len(objects))
        sheet = FeatureBlock(shard.symbols, len(objects))
        self._add_declared(sheet, "", [objects])
        if not self._sees_all:
            return sheet
        for name in "type", "label":
            sheet.add(rows, f"{name}=", shard.column(name)[objects])
        self._describe(sheet, rows, objects)
        row_of = scatter(objects, rows + 1, shard.size) - 1
        for arrow, near, far in (
            ("->", shard.source, shard.target),
            ("<-", shard.target, shard.source),
        ):
            edges = self._edges[row_of[near[self._edges]] >= 0]
            at, kinds = row_of[near[edges]], self._edge_kinds[edges]
            sheet.add(at, arrow, kinds)
            sheet.add(at, arrow, kinds, " ", self._sides(near[edges], far[edges]))
            first = self._first_of_parallel[edges] & wide
            self._describe(sheet, at[first], far[edges[first]], arrow, kinds[first], " ")
        for name, neighbours in self._neighbours.items() if wide else ():
            self._describe(sheet, rows, neighbours[objects], name)
            if "sister" in name:
                sheet.add(rows[neighbours[objects] == 0], f"no {name.strip()}")
        return sheet

    def of_pairs(self, first: Ids, second: Ids) -> FeatureBlock:
        """How two nodes stand to each other, and how their attributes go together."""
        shard, rows = self.shard, np.flatnonzero(first)
        sheet = FeatureBlock(shard.symbols, len(first))
        self._add_declared(sheet, "", [first, second])
        self._add_declared(sheet, "inverse ", [second, first])
        if not self._sees_all:
            return sheet
        first, second = first[rows], second[rows]
        sides = self._sides(first, second)
        apart = np.abs(shard.order.position(first) - shard.order.position(second))
        distances = shard.symbols.add_all(DISTANCE_NAMES)[
            np.searchsorted(DISTANCES, apart, "right")
        ]
        sheet.add(rows, sides)
        sheet.add(rows, sides, " by ", distances)
        for arrow, sources, targets in ("->", first, second), ("<-", second, first):
            edges = self._edges[mask_of(targets, shard.size)[shard.target[self._edges]]]
            at, found = join_rows([targets, sources], [shard.target[edges], shard.source[edges]])
            sheet.add(rows[at], arrow, self._edge_kinds[edges[found]])
        for name, column in self._attributes.items():
            ours, theirs = column[first], column[second]
            sheet.add(rows[(ours == theirs) & (ours > 0)], f"same {name}")
            sheet.add(rows, f"{name}=", ours, " and ", theirs)
        if shard.has_phrases:
            add_way(sheet, shard, rows, first, second)
            return sheet
        self._add_between(sheet, rows, first, second)
        self._add_beyond(sheet, rows, first, second, "first")
        self._add_beyond(sheet, rows, second, first, "second")
        return sheet

    def _add_between(self, sheet: FeatureBlock, rows: Ids, first: Ids, second: Ids) -> None:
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
        origins = shard.symbols.add_all(["outside", "first", "second"])
        origins = origins[np.select([heads == first[pairs], heads == second[pairs]], [1, 2])]
        sheet.add(rows[pairs], "between ", origins, " ", self._edge_kinds[edges])

    def _add_beyond(self, sheet: FeatureBlock, rows: Ids, near: Ids, far: Ids, which: str) -> None:
        """The edges from one node that reach past the other."""
        shard, rank, outgoing = self.shard, self.shard.order.rank, self.shard.adjacency().outgoing
        pairs, places = ranges(outgoing.start(near), outgoing.degree(near))
        edges, direction = outgoing.grouped[places], np.sign(rank(far) - rank(near))
        past = (rank(shard.target[edges]) - rank(far[pairs])) * direction[pairs] > 0
        sheet.add(rows[pairs[past]], f"beyond {which} ", self._edge_kinds[edges[past]])

    def _describe(self, sheet: FeatureBlock, rows: Ids, nodes: Ids, *prefix: Part) -> None:
        for name, column in self._attributes.items():
            sheet.add(rows, *prefix, f"{name}=", column[nodes])

    def _incoming_labels(self) -> dict[str, Column]:
        """A node's function in each layer counts as an attribute, so it shows one step further."""
        shard, columns = self.shard, {}
        for name in sorted(shard.strings("type", self._edges).unique().drop_nulls()):
            edges = shard.adjacency((name,)).edges[::-1]
            if (labels := shard.column("label")[edges]).any():
                columns[f"{name} label"] = Column(column_values(shard.target[edges], labels))
        return columns

    def _add_declared(self, sheet: FeatureBlock, prefix: str, owners: list[Ids]) -> None:
        rows = np.flatnonzero(owners[0])
        known = {GRAPH: self.shard.graph[owners[0][rows]], ROW: rows}
        owners = [column[rows] for column in owners]
        for feature in self.declared:
            query = feature.query
            if query.sorts.count(Sort.OBJECT) != len(owners):
                continue
            table = Bindings(len(rows), {**known})
            for name, column in zip(query.outputs, owners, strict=False):
                table = table.bind(name, column)
            values = query.outputs[len(owners) :]
            found = self.solver.solve(query.body, table, frozenset([ROW, *values]))
            parts = [part for name in values for part in ("=", found[name])]
            sheet.add(found[ROW], prefix + feature.name, *parts)

    def _sides(self, near: Ids, far: Ids) -> Ids:
        to_the_right = self.shard.order.rank(far) > self.shard.order.rank(near)
        return self.shard.symbols.add_all(["leftward", "rightward"]).take(to_the_right)

    @cached_property
    def _edge_kinds(self) -> Ids:
        """For each edge, a symbol that spells its type and label."""
        shard, symbols = self.shard, self.shard.symbols
        types, labels = (shard.column(name)[self._edges] for name in ("type", "label"))
        labels = np.where(labels > 0, labels, symbols.add(""))
        distinct, kinds = kinds_of([types, " ", labels])
        spelled = symbols.add_all(spell(distinct, symbols))
        return scatter(self._edges, spelled[kinds], shard.size)

    @cached_property
    def _first_of_parallel(self) -> Ids:
        """A layer that copies another would only say everything twice."""
        shard = self.shard
        types = shard.symbols.alphabetical(shard.column("type")[self._edges])
        edges = self._edges[np.argsort(types, kind="stable")]
        return mask_of(edges[distinct_rows([shard.target[edges], shard.source[edges]])], shard.size)

    @cached_property
    def _neighbours(self) -> dict[str, Ids]:
        """For each node, the words beside it; in a phrase tree also its ends and its sisters."""
        shard, nodes, words = self.shard, self.shard.nodes, ending_in(self.shard.words, 0)
        before = np.cumsum(np.append(0, shard.has_type(nodes, "word")))
        start, end = before[:-1], before[shard.order.last(nodes) + 1]
        found = {"previous ": words[start - 1], "next ": words[end]}
        if shard.has_phrases:
            is_long = end - start > 1
            found |= {"first ": words[start] * is_long, "last ": words[end - 1] * is_long}
        found = {
            name: scatter(nodes, beside * (shard.graph[beside] == shard.graph[nodes]), shard.size)
            for name, beside in found.items()
        }
        if shard.has_phrases:
            found |= zip(("left sister ", "right sister "), sisters(shard), strict=True)
        return found
