"""One side of a merge, for looking around a single mismatch."""

from collections.abc import Iterable
from functools import cache, cached_property

import numpy as np

from logicgraph.graph.arrays import Ids
from logicgraph.graph.shard import Shard

LONGEST_PATH = 5


def visible_attributes(*shards: Shard) -> list[str]:
    """Names with a dot, like `misc.Name`, are remarks that often give answers away."""
    return sorted({name for shard in shards for name in shard.attributes if "." not in name})


class Walker:
    """Plain lists, which are faster than columns for the few objects around a sampled mismatch."""

    def __init__(self, shard: Shard) -> None:
        self.shard = shard
        self.source: list[int] = shard.source.tolist()
        self.target: list[int] = shard.target.tolist()
        adjacency, everything = shard.adjacency(), np.arange(shard.size + 1)
        self._sides = [
            (side.grouped.tolist(), side.start(everything).tolist())
            for side in (adjacency.outgoing, adjacency.incoming)
        ]
        self.value = cache(self._value)
        self.edges_at = cache(self._edges_at)
        self.attributes = cache(self._attributes)
        self.spellings = cache(self._spellings)
        self._names = [name for name in visible_attributes(shard) if name != "type"]

    def is_edge(self, item: int) -> bool:
        return self.source[item] != 0

    def _value(self, item: int, name: str) -> str | None:
        values = self.shard.column(name).values
        return self.shard.symbols[values[item]] if item < len(values) else None

    def _attributes(self, item: int) -> dict[str, str]:
        """Those that can be seen, but for the type."""
        symbols = self.shard.symbols
        row = zip(self._names, self._table[item].tolist(), strict=True)
        return {name: symbols[symbol] or "" for name, symbol in row if symbol}

    def _spellings(self, item: int) -> set[str]:
        """The values of its attributes, as they are and lowered."""
        values = self.attributes(item).values()
        return {*values, *map(str.lower, values)}

    @cached_property
    def _table(self) -> Ids:
        everything = np.arange(self.shard.size)
        return np.array([self.shard.column(name)[everything] for name in self._names]).T

    def _edges_at(self, node: int) -> list[int]:
        return sorted(
            {
                edge
                for edges, starts in self._sides
                for edge in edges[starts[node] : starts[node + 1]]
            }
        )

    def across(self, edge: int, node: int) -> int:
        return self.source[edge] + self.target[edge] - node

    def path(self, starts: Iterable[int], goal: int, preferred: str | None) -> list[int] | None:
        """The edges of a shortest path, in either direction, of the preferred type on a tie."""
        paths: dict[int, list[int]] = {start: [] for start in starts}
        frontier = list(paths)
        for _ in range(LONGEST_PATH):
            if goal in paths:
                break
            steps = [(node, edge) for node in frontier for edge in self.edges_at(node)]
            steps.sort(key=lambda step: self.value(step[1], "type") != preferred)
            frontier = []
            for node, edge in steps:
                if (reached := self.across(edge, node)) not in paths:
                    paths[reached] = [*paths[node], edge]
                    frontier.append(reached)
        return paths.get(goal)
