"""Where words stand before and after a rewrite, for all that counts them or points at them."""

import numpy as np

from logicgraph.formats.faults import having
from logicgraph.graph.arrays import Ids, Mask, find_rows, mask_of, ranges, run_starts, scatter
from logicgraph.graph.sentences import origins
from logicgraph.graph.shard import GONE, Shard


class Line:
    """The nodes of some types in one row through all graphs. A *place* is an index into it."""

    def __init__(self, shard: Shard, types: tuple[str, ...] = ("word", "empty")) -> None:
        self.nodes = shard.nodes[shard.has_type(shard.nodes, *types)]
        self.graphs = shard.graph[self.nodes]
        self.bounds = np.searchsorted(self.graphs, np.arange(shard.graph_count + 1))
        """The nodes of graph g have the places from `bounds[g]` up to `bounds[g + 1]`."""
        self._places = scatter(self.nodes, np.arange(1, len(self.nodes) + 1), shard.size + 1) - 1

    def places(self, nodes: Ids) -> Ids:
        """Where each node stands, or -1 if it is not in the line."""
        return self._places.take(nodes, mode="clip")

    def within(self, graphs: Mask) -> Ids:
        """The nodes of these graphs."""
        return self.nodes[graphs[self.graphs]]

    def between(self, graphs: Ids, starts: Ids, ends: Ids) -> tuple[Ids, Ids]:
        """The row and the node of each member of some stretches, which count from 0 in a graph."""
        firsts, counts = self.bounds[graphs], np.diff(self.bounds)[graphs]
        rows, places = ranges(firsts + starts, (np.minimum(ends, counts) - starts).clip(0))
        return rows, self.nodes[places]

    def runs(self, owners: Ids, nodes: Ids) -> tuple[Ids, Ids, Ids]:
        """The owner, the first place and the last of each run of neighbours among ordered nodes."""
        places = self.places(nodes)
        begins = run_starts(owners) | run_starts(places - np.arange(len(places)))
        begins |= run_starts(self.graphs[places])
        return owners[begins], places[begins], places[np.roll(begins, -1)]

    def in_order(self, owners: Ids, nodes: Ids) -> tuple[Ids, Ids]:
        """The distinct pairs whose node is in the line, by owner and then by place."""
        places, width = self.places(nodes), len(self.nodes) + 1
        keys = np.unique((owners.astype(np.int64) * width + places)[places >= 0])
        return keys // width, self.nodes[keys % width]

    def closed(self, owners: Ids, nodes: Ids, may_join: Mask) -> tuple[Ids, Ids]:
        """The ordered pairs, and those that close a gap in which every place `may_join`."""
        run_owners, firsts, lasts = self.runs(owners, nodes)
        starts, stops = lasts[:-1] + 1, firsts[1:]
        barriers = np.append([0], np.cumsum(~may_join))
        is_open = (run_owners[:-1] == run_owners[1:]) & (barriers[starts] == barriers[stops])
        rows, places = ranges(starts, (stops - starts) * is_open)
        return self.in_order(
            np.append(owners, run_owners[rows]), np.append(nodes, self.nodes[places])
        )


def keeps_nodes(before: Shard, after: Shard) -> bool:
    """Whether it is plain at once that every node is where and what it was."""
    return after.nodes is before.nodes and (
        np.array_equal(after.graph[: before.size], before.graph)
        and np.array_equal(after.column("type")[after.nodes], before.column("type")[after.nodes])
    )


def renumbered_graphs(before: Shard, after: Shard) -> Mask:
    """The graphs of `before` in which a word or an empty node came, went, or has another ID."""
    if keeps_nodes(before, after):
        return np.zeros(before.graph_count, bool)
    ids = np.full((2, 3, after.size), -1, np.int32)
    for rows, shard in zip(ids, (before, after), strict=True):
        line = Line(shard)
        offsets = np.arange(len(line.nodes)) - line.bounds[line.graphs]
        rows[:, line.nodes] = line.graphs, offsets, shard.has_type(line.nodes, "word")
    differing = np.flatnonzero((ids[0] != ids[1]).any(axis=0))
    return mask_of(homes(before, after)[differing], before.graph_count)


def homes(before: Shard, after: Shard) -> Ids:
    """For each object, the graph of `before` that it was in, or has been added to."""
    return np.append(before.graph, origins(after)[after.graph[before.size :]])


def gone_with_words(before: Shard, after: Shard, name: str) -> Ids:
    """The deleted nodes whose value of an attribute has passed to no other of their sentence."""
    gone = having(before, name, before.nodes[after.kind[before.nodes] == GONE])
    old, new = before.column(name), after.column(name)
    heirs = after.nodes[new[after.nodes] != old[after.nodes]]
    passed = [origins(after)[after.graph[heirs]], new[heirs]]
    return gone.compress(find_rows([before.graph[gone], old[gone]], passed) < 0)
