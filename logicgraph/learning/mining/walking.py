"""One side of a merge, for looking around a single mismatch."""

from collections.abc import Iterable

import numpy as np

from logicgraph.graph.arrays import Ids
from logicgraph.graph.shard import TREE_TYPES, Shard

LONGEST_PATH = 5
MOST_TAGS, LEAST_USES = 200, 8
"""An attribute is a tag if it has no more values than this, each used so often on average."""


def visible_attributes(*shards: Shard) -> list[str]:
    """The attributes that a learner may see.

    Those with a dot, like `misc.Name`, are remarks that often give answers away.
    """
    return sorted({name for shard in shards for name in shard.attributes if "." not in name})


class Walker:
    """Reads single cells, for the few objects around a sampled mismatch."""

    def __init__(self, shard: Shard) -> None:
        self.shard = shard
        # A memoryview gives a cell as a plain int, and faster than an array does.
        self.source, self.target = shard.source.data, shard.target.data
        self._columns = {name: shard.column(name).values.data for name in visible_attributes(shard)}
        self._attributes: dict[int, dict[str, str]] = {}
        self._types: dict[int, str] = {}
        self._edges: dict[int, list[int]] = {}
        self._value_counts: dict[tuple[str, str], Ids] = {}
        # In each direction: the edges grouped by node, and where each node's group starts.
        adjacency, nodes = shard.adjacency(), np.arange(shard.size + 1)
        sides = adjacency.outgoing, adjacency.incoming
        self._sides = [(side.grouped.data, side.start(nodes).data) for side in sides]

    def is_edge(self, item: int) -> bool:
        return bool(self.source[item])

    def value(self, item: int, name: str) -> str | None:
        values = self._columns.get(name) or self.shard.column(name).values.data
        return self.shard.symbols[values[item]] if item < len(values) else None

    def label(self, item: int) -> str | None:
        return self.attributes(item).get("label")

    def type(self, item: int) -> str:
        if item not in self._types:
            self._types[item] = self.value(item, "type") or ""
        return self._types[item]

    def attributes(self, item: int) -> dict[str, str]:
        """The visible attributes of an object, but for its type."""
        if item not in self._attributes:
            self._attributes[item] = {
                name: self.shard.symbols[values[item]] or ""
                for name, values in self._columns.items()
                if item < len(values) and values[item] and name != "type"
            }
        return self._attributes[item]

    def value_counts(self, item: int, name: str) -> Ids:
        """How often each value of an attribute occurs at the nodes of this object's type."""
        shard, key = self.shard, (self.type(item), name)
        if key not in self._value_counts:
            nodes = shard.nodes[shard.has_type(shard.nodes, self.type(item))]
            values = shard.column(name)[nodes]
            self._value_counts[key] = np.unique(values[values > 0], return_counts=True)[1]
        return self._value_counts[key]

    def is_tag(self, item: int, name: str) -> bool:
        """Whether nodes of this object's type take the attribute from a small, closed set."""
        counts = self.value_counts(item, name)
        return bool(1 < len(counts) <= min(MOST_TAGS, counts.sum() / LEAST_USES))

    def edges_at(self, node: int) -> list[int]:
        if node not in self._edges:
            runs = (edges[starts[node] : starts[node + 1]] for edges, starts in self._sides)
            self._edges[node] = sorted(set().union(*runs))
        return self._edges[node]

    def across(self, edge: int, node: int) -> int:
        """The other end of an edge."""
        return self.source[edge] + self.target[edge] - node

    def parent(self, node: int) -> int:
        """The phrase above a node, or 0."""
        return int(self.shard.parents[node]) if self.shard.has_phrases else 0

    def children(self, phrase: int) -> list[int]:
        across = {self.across(edge, phrase) for edge in self.edges_at(phrase)}
        below = np.array([node for node in across if self.parent(node) == phrase], int)
        return list(below[np.argsort(self.shard.order.rank(below))].tolist())

    def has_words(self, node: int) -> bool:
        return bool(self.shard.order.start(np.array(node)) < self.shard.order.end(np.array(node)))

    def line_of(self, node: int) -> list[int]:
        """The node and all above it in the tree, from the bottom up."""
        line = {node: None}
        while (node := self.source[self.tree_edge(node)]) and node not in line:
            line[node] = None
        return list(line)

    def tree_edge(self, node: int) -> int:
        """The edge that holds a node in the tree, or 0."""
        incoming = (edge for edge in self.edges_at(node) if self.target[edge] == node)
        return next((edge for edge in incoming if self.type(edge) in TREE_TYPES), 0)

    def path(self, starts: Iterable[int], goal: int, preferred: str | None) -> list[int] | None:
        """The edges of a shortest path, in either direction, of the preferred type on a tie."""
        paths: dict[int, list[int]] = {start: [] for start in starts}
        frontier = list(paths)
        for _ in range(LONGEST_PATH):
            if goal in paths:
                break
            steps = [(node, edge) for node in frontier for edge in self.edges_at(node)]
            steps.sort(key=lambda step: self.type(step[1]) != preferred)
            frontier = []
            for node, edge in steps:
                if (reached := self.across(edge, node)) not in paths:
                    paths[reached] = [*paths[node], edge]
                    frontier.append(reached)
        return paths.get(goal)
