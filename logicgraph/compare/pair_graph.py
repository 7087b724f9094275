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
    """Graph n of `shard` holds the nth graph of each side, the left one first, and unaligned."""

    def __init__(self, left: Shard, right: Shard) -> None:
        symbols = left.symbols
        parts = [Part(side, np.arange(side.graph_count)) for side in (left, right)]
        both = assemble(parts, symbols)
        ours, theirs = np.split(both.objects, [len(left.objects)])
        self._left = scatter(left.objects, ours, left.size)
        self._right = scatter(right.objects, theirs, right.size)
        graph = both.graph % left.graph_count
        sides = symbols.add_all(["left", "right"]).repeat([len(ours), len(theirs)])
        numbers = symbols.from_numbers(repeat_numbers([graph[theirs]]))
        marks = {
            SIDE: Column(column_values(both.objects, sides)),
            NUMBER: Column(column_values(theirs, numbers)),
        }
        self.shard = replace(
            both,
            graph_count=left.graph_count,
            graph=graph,
            nodes=both.nodes[np.argsort(graph[both.nodes], kind="stable")],
            attributes={**both.attributes, **marks},
            layout=Excerpt(parts[:1]),
        )

    def aligning(self, ours: Ids, theirs: Ids) -> Batch:
        """A bundle for each left object, which aligns it with its right one."""
        batch, numbers = Batch(self.shard), self.shard.column(NUMBER)[self._right[theirs]]
        batch.edits.append(Write(batch.new_bundles(len(ours)), self._left[ours], PARTNER, numbers))
        return batch
