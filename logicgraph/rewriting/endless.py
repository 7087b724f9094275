"""Tells a `repeat` that cannot end from one that is still at work."""

import numpy as np

from logicgraph.graph.arrays import Ids, distinct_rows
from logicgraph.graph.shard import Shard

SPARE_PASSES = 1000
SPARE_NODES = 200
GROWTH = 10


class Watch:
    """Is shown the shard after each pass that changed something."""

    def __init__(self, shard: Shard) -> None:
        nodes = _sizes(shard, shard.nodes)
        self._most_passes = SPARE_PASSES + GROWTH * nodes
        self._most_nodes = SPARE_NODES + GROWTH * nodes
        self._most_objects = _sizes(shard, shard.objects) + self._most_nodes + GROWTH * nodes**2
        self._states: set[bytes] = set()

    def verdict(self, shard: Shard, passes: int, changing: Ids) -> tuple[int, str] | None:
        """A graph that will not settle, and how that shows."""
        if shard.graph_count == 1:
            if (state := _state(shard)) in self._states:
                return 0, "it comes back to where it was"
            self._states.add(state)
        grown = _sizes(shard, shard.nodes) > self._most_nodes
        grown |= _sizes(shard, shard.objects) > self._most_objects
        if grown.any():
            return int(grown.argmax()), "the graph keeps growing"
        overdue = changing[self._most_passes[changing] < passes]
        return (
            (int(overdue[0]), f"it is still changing after {passes} passes")
            if len(overdue)
            else None
        )


def _sizes(shard: Shard, objects: Ids) -> Ids:
    return np.bincount(shard.graph[objects], minlength=shard.graph_count)


def _state(shard: Shard) -> bytes:
    """The facts, without the numbers of the objects."""
    columns = [shard.column(name) for name in sorted(shard.attributes)]
    edges = shard.adjacency().edges
    ends = [shard.order.rank(end[edges]) for end in (shard.source, shard.target)]
    edge_facts = [*ends, *(column[edges] for column in columns)]
    order = distinct_rows(edge_facts)
    facts = [*(column[shard.nodes] for column in columns), *(part[order] for part in edge_facts)]
    return np.concatenate(facts).tobytes()
