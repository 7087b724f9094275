"""Tells a `repeat` that cannot end from one that is still at work."""

import numpy as np

from logicgraph.graph.arrays import Ids, distinct_rows
from logicgraph.graph.shard import Shard

SPARE_PASSES = 1000
SPARE_NODES = 200
SPARE_LENGTHENINGS = 100
GROWTH = 10


class RepeatWatch:
    """Looks at the shard after each pass of a `repeat`, for signs that it will not end."""

    def __init__(self, shard: Shard) -> None:
        nodes = _sizes(shard, shard.nodes)
        self._most_passes = SPARE_PASSES + GROWTH * nodes
        self._most_nodes = SPARE_NODES + GROWTH * nodes
        self._most_objects = _sizes(shard, shard.objects) + self._most_nodes + GROWTH * nodes**2
        self._most_lengthenings = SPARE_LENGTHENINGS + nodes
        self._states: set[bytes] = set()
        self._longest = self._lengthenings = np.zeros(0, int)

    def verdict(self, shard: Shard, passes: int, changing: Ids) -> tuple[int, str] | None:
        """A graph that will not settle, and how that shows."""
        if shard.graph_count == 1:
            if (state := _state(shard)) in self._states:
                return 0, "it comes back to where it was"
            self._states.add(state)
            if self._lengthened(shard) > self._most_lengthenings[0]:
                return 0, "a value keeps growing"
        grown = _sizes(shard, shard.nodes) > self._most_nodes
        grown |= _sizes(shard, shard.objects) > self._most_objects
        if grown.any():
            return int(grown.argmax()), "the graph keeps growing"
        overdue = changing[self._most_passes[changing] < passes]
        if len(overdue):
            return int(overdue[0]), f"it is still changing after {passes} passes"
        return None

    def _lengthened(self, shard: Shard) -> int:
        """The most passes in which the values of one object have become longer than ever.

        A loop that gathers text from the graph lengthens a value about once per node. A counter
        hardly ever does, and one that strips letters never.
        """
        objects = np.arange(shard.size)
        symbols = np.concatenate([column[objects] for column in shard.attributes.values()])
        lengths = shard.symbols.decode(symbols).str.len_bytes().fill_null(0).to_numpy()
        lengths = lengths.reshape(-1, shard.size).sum(axis=0, dtype=int)
        added = (0, shard.size - len(self._longest))
        longest = np.pad(self._longest, added)
        self._lengthenings = np.pad(self._lengthenings, added) + (lengths > longest)
        self._longest = np.maximum(longest, lengths)
        return int(self._lengthenings.max())


def _sizes(shard: Shard, objects: Ids) -> Ids:
    return np.bincount(shard.graph[objects], minlength=shard.graph_count)


def _state(shard: Shard) -> bytes:
    """The facts of a graph as bytes, which do not depend on the numbers of its objects."""
    columns = [shard.column(name) for name in sorted(shard.attributes)]
    edges = shard.adjacency().edges
    ends = [shard.order.rank(end[edges]) for end in (shard.source, shard.target)]
    edge_facts = [*ends, *(column[edges] for column in columns)]
    order = distinct_rows(edge_facts)
    facts = [*(column[shard.nodes] for column in columns), *(part[order] for part in edge_facts)]
    return np.concatenate(facts).tobytes()
