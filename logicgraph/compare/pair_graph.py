"""Both sides of a merge in one graph, for rules to be run on."""

from dataclasses import replace

import numpy as np

from logicgraph.graph.arrays import Ids, repeat_numbers, scatter
from logicgraph.graph.column import Column, column_values
from logicgraph.graph.edits import Batch, Write
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import Excerpt, Part, assemble

SIDE, NUMBER, PARTNER = "pair.side", "pair.number", "pair.partner"
"""The attributes that `alignment/pair.lg` reads. A partner is the number of a right object."""


class PairGraphs:
    """Two shards as one, `shard`, whose nth graph holds the nth graph of each side.

    The left one comes first. Nothing is aligned until the edits of `aligning` are applied.
    """

    def __init__(self, left: Shard, right: Shard) -> None:
        symbols = left.symbols
        parts = [Part(side, np.arange(side.graph_count)) for side in (left, right)]
        both = assemble(parts, symbols)
        lefts, rights = np.split(both.objects, [len(left.objects)])
        self._left = scatter(left.objects, lefts, left.size)
        self._right = scatter(right.objects, rights, right.size)
        graph = both.graph % left.graph_count
        sides = symbols.add_all(["left", "right"]).repeat([len(lefts), len(rights)])
        numbers = symbols.from_numbers(repeat_numbers([graph[rights]]))
        marks = {
            SIDE: Column(column_values(both.objects, sides)),
            NUMBER: Column(column_values(rights, numbers)),
        }
        self.shard = replace(
            both,
            graph_count=left.graph_count,
            graph=graph,
            nodes=both.nodes[np.argsort(graph[both.nodes], kind="stable")],
            attributes={**both.attributes, **marks},
            layout=Excerpt(parts[:1]),
        )

    def aligning(self, lefts: Ids, rights: Ids) -> Batch:
        """A bundle for each left object, which aligns it with its right one."""
        batch, numbers = Batch(self.shard), self.shard.column(NUMBER)[self._right[rights]]
        batch.edits.append(
            Write(batch.new_bundles(len(lefts)), self._left[lefts], PARTNER, numbers)
        )
        return batch
