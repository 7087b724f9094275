"""Indexes that lead from a node to its edges."""

from functools import cached_property

import numpy as np

from logicgraph.graph.arrays import NO_IDS, Ids, Mask, mask_of, on_cycles, ranges, scatter


class Incidence:
    """Edges grouped by the node at one of their ends.

    Here the edges 4 and 6 end at node 2, and edge 5 at node 1:

    >>> incidence = Incidence(edges=np.array([4, 5, 6]), nodes=np.array([2, 1, 2]))
    >>> incidence.degree(np.array([1, 2, 3])).tolist()
    [1, 2, 0]
    >>> incidence.follow(np.array([2, 3, 1]))
    (array([0, 0, 2]), array([4, 6, 5]))
    """

    def __init__(self, edges: Ids, nodes: Ids) -> None:
        self._edges, self._nodes = edges, nodes
        # One entry more than the nodes need. It is empty, and `clip` finds it for any later node.
        self._size = int(nodes.max(initial=0)) + 2

    @cached_property
    def at_most_one(self) -> bool:
        """Whether no node has two edges, as none has two heads in a tree."""
        return int(np.count_nonzero(mask_of(self._nodes, self._size))) == len(self._nodes)

    def degree(self, nodes: Ids) -> Ids:
        return self._degree.take(nodes, mode="clip")

    @cached_property
    def grouped(self) -> Ids:
        """The edges, those of one node together."""
        return self._edges.take(np.argsort(self._nodes, kind="stable"))

    def start(self, nodes: Ids) -> Ids:
        """Where the edges of each node begin in `grouped`."""
        return self._starts.take(nodes, mode="clip")

    def only_edge(self, nodes: Ids) -> Ids:
        """The edge of each node, or 0. For nodes with one edge at most."""
        return self._only.take(nodes, mode="clip")

    def follow(self, nodes: Ids) -> tuple[Ids, Ids]:
        """Every edge at every node: the place of its node, and the edge itself."""
        if self.at_most_one:
            edges = self.only_edge(nodes)
            owners = (edges > 0).nonzero()[0]
            return owners, edges.take(owners)
        owners, places = ranges(self.start(nodes), self.degree(nodes))
        return owners, self.grouped.take(places)

    @cached_property
    def _degree(self) -> Ids:
        degree = np.zeros(self._size, np.int32)
        np.add.at(degree, self._nodes, np.int32(1))
        return degree

    @cached_property
    def _starts(self) -> Ids:
        return np.cumsum(self._degree, dtype=np.int32) - self._degree

    @cached_property
    def _only(self) -> Ids:
        return scatter(self._nodes, self._edges, self._size)


class Adjacency:
    """An index of some of a shard's edges. Each part is built when it is first asked for."""

    def __init__(self, edges: Ids, source: Ids, target: Ids) -> None:
        self.edges = edges.astype(np.int32)
        self._source, self._target = source, target

    @cached_property
    def contains(self) -> Mask:
        """For each object, whether it is one of the edges."""
        return mask_of(self.edges, len(self._source))

    @cached_property
    def sources(self) -> Ids:
        return self._source.take(self.edges)

    @cached_property
    def targets(self) -> Ids:
        return self._target.take(self.edges)

    @cached_property
    def outgoing(self) -> Incidence:
        return Incidence(self.edges, self.sources)

    @cached_property
    def incoming(self) -> Incidence:
        return Incidence(self.edges, self.targets)

    @cached_property
    def on_cycles(self) -> Ids:
        """The nodes on a cycle, following one incoming edge per node."""
        sources, targets = self.sources, self.targets
        if (sources < targets).all():  # as in phrase trees that have just been read
            return NO_IDS
        size = int(max(sources.max(initial=0), targets.max(initial=0))) + 1
        return on_cycles(scatter(targets, sources, size))

    @property
    def is_forest(self) -> bool:
        return self.incoming.at_most_one and not len(self.on_cycles)
