"""From a node to its edges."""

from functools import cached_property

import numpy as np

from logicgraph.graph.arrays import NO_IDS, Ids, Mask, ending_in, mask_of, on_cycles, scatter


class Incidence:
    """Edges grouped by the node at one of their ends."""

    def __init__(self, edges: Ids, ends: Ids) -> None:
        self._edges, self._ends = edges, ends
        self._degree = ending_in(np.bincount(ends.take(edges), minlength=1).astype(np.int32), 0)
        self.at_most_one = bool(self._degree.max(initial=0) <= 1)

    def degree(self, nodes: Ids) -> Ids:
        return self._degree.take(nodes, mode="clip")

    @cached_property
    def grouped(self) -> Ids:
        """The edges, those of one node together."""
        return self._edges.take(np.argsort(self._ends.take(self._edges), kind="stable"))

    def start(self, nodes: Ids) -> Ids:
        """Where the edges of each node begin in `grouped`."""
        return self._starts.take(nodes, mode="clip")

    def only_edge(self, nodes: Ids) -> Ids:
        """The edge of each node, or 0. For nodes with one edge at most."""
        return self._only.take(nodes, mode="clip")

    @cached_property
    def _starts(self) -> Ids:
        return np.cumsum(self._degree, dtype=np.int32) - self._degree

    @cached_property
    def _only(self) -> Ids:
        return scatter(self._ends.take(self._edges), self._edges, len(self._degree))


class Adjacency:
    """An index of some of a shard's edges. Each part is built when it is first asked for."""

    def __init__(self, edges: Ids, source: Ids, target: Ids) -> None:
        self.edges = edges.astype(np.int32)
        self._source, self._target = source, target

    @cached_property
    def contains(self) -> Mask:
        return mask_of(self.edges, len(self._source))

    @cached_property
    def outgoing(self) -> Incidence:
        return Incidence(self.edges, self._source)

    @cached_property
    def incoming(self) -> Incidence:
        return Incidence(self.edges, self._target)

    @cached_property
    def on_cycles(self) -> Ids:
        """The nodes on a cycle, following one incoming edge per node."""
        sources, targets = self._source.take(self.edges), self._target.take(self.edges)
        if (sources < targets).all():  # as in phrase trees that have just been read
            return NO_IDS
        size = int(max(sources.max(initial=0), targets.max(initial=0))) + 1
        return on_cycles(scatter(targets, sources, size))

    @property
    def is_forest(self) -> bool:
        return self.incoming.at_most_one and not len(self.on_cycles)
