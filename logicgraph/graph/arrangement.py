"""Where nodes stand while a batch is applied: their order, and their parents in phrase trees."""

from dataclasses import replace
from enum import IntEnum

import numpy as np

from logicgraph.graph.arrays import (
    Ids,
    Mask,
    depths,
    distinct_rows,
    mask_of,
    nearest,
    over_subtrees,
    pack,
    ranges,
    scatter,
)
from logicgraph.graph.shard import TREE_NODES, Fault, Shard
from logicgraph.graph.spans import SPANS


class Side(IntEnum):
    """Where a node goes, relative to its anchor. Nodes that meet in one gap stand in this order."""

    FIRST = 0
    """As the anchor's first child."""
    AFTER = 1
    LAST = 2
    """As the anchor's last child."""
    END = 3
    """At the end of the anchor's graph."""
    BEFORE = 4


class Arrangement:
    """The order and the parents of a shard's nodes, as they are added, wrapped and moved.

    Each step sees what those before it have done. The result is in `nodes` and `parents`.
    """

    def __init__(self, shard: Shard, parents: Ids, given: Ids) -> None:
        """`shard` has the new nodes, but not yet in `nodes`. `given` has the parents that the
        batch's edges name. One of them counts from the step in which both nodes have a place.
        """
        self.nodes, self.parents = shard.nodes, np.pad(parents, (0, shard.size - len(parents)))
        self.adopted = np.zeros(shard.size, bool)
        """The nodes whose edges from their parents are yet to follow."""
        self.impossible: list[Fault] = []
        """The wraps and moves that could not be done as they were asked for."""
        self.spanned: list[tuple[str, tuple[Ids, Ids]]] = []
        """The type and the ends of the edges that new tokens and entities are yet to get."""
        self._shard, self._given = shard, given
        self._waiting = np.flatnonzero(given)
        self._placed = mask_of(shard.nodes, shard.size)
        self._settle()

    def add(self, nodes: Ids, anchors: Ids, sides: Ids, turns: Ids) -> None:
        """Put new nodes at their anchors. A node waits for an anchor that is new too.

        Of two nodes added at one place, that of the later turn is put there later.
        """
        while len(nodes):
            given = self._given.take(nodes)
            # A node that goes after its own parent, or has a parent but no anchor, goes last in it.
            inside = (sides == Side.AFTER) & (given == anchors)
            inside |= (sides == Side.END) & self._placed.take(given)
            anchors, sides = np.where(inside, given, anchors), np.where(inside, Side.LAST, sides)
            ready = self._placed.take(anchors)
            ready &= (sides != Side.END) | (given == 0) | (given >= nodes)
            rows = nodes, anchors, sides, turns
            self._insert(nodes[ready], np.arange(ready.sum()), *(row[ready] for row in rows))
            nodes, anchors, sides, turns = (row[~ready] for row in rows)

    def wrap(self, phrases: Ids, firsts: Ids, lasts: Ids) -> None:
        """Put each new phrase above the sisters from its first node to its last."""
        rank = self._ranks()
        apart = self.parents[firsts] != self.parents[lasts]
        self._note_impossible(firsts[apart], "wrap nodes that are not sisters")
        rows, members = sisters_between(self.nodes, rank, self.parents, firsts, lasts)
        firsts = np.where(rank[firsts] < rank[lasts], firsts, lasts)
        self.add(phrases, firsts, np.full(len(phrases), Side.BEFORE), np.zeros_like(phrases))
        self._adopt(members, phrases[rows])

    def span(self, spans: Ids, firsts: Ids, lasts: Ids, kind: str) -> None:
        """Put each new token or entity before its first word, and note the words that it spans."""
        rank = self._ranks()
        last = over_subtrees(self.parents, rank, np.maximum)
        starts = np.minimum(rank[firsts], rank[lasts])
        rows, ranks = ranges(starts, np.maximum(last[firsts], last[lasts]) - starts + 1)
        edge_type, member_types = SPANS[kind]
        members = self.nodes[ranks]
        is_member = self._shard.has_type(members, *member_types)
        self.spanned.append((edge_type, (spans[rows[is_member]], members[is_member])))
        self.add(spans, self.nodes[starts], np.full(len(spans), Side.BEFORE), np.zeros_like(spans))

    def move(self, tops: Ids, anchors: Ids, sides: Ids) -> None:
        """Move subtrees. One waits for an anchor that moves too, and none moves into itself."""
        rows = np.sort(distinct_rows([tops]))
        rows = rows[~self._shard.has_type(tops[rows], "root")]
        self._note_moves_inside(tops[rows], anchors[rows], sides[rows])
        while len(rows):
            rank = self._ranks()
            last = over_subtrees(self.parents, rank, np.maximum)
            top, anchor = tops[rows], anchors[rows]
            rows = rows[(rank[anchor] < rank[top]) | (rank[anchor] > last[top])]
            ready = self._moving_with(tops[rows])[anchors[rows]] == 0
            # Where all wait for each other, the first goes ahead.
            graphs = self._shard.graph[tops[rows]]
            stuck = np.flatnonzero(~np.isin(graphs, graphs[ready]))
            ready[stuck[distinct_rows([graphs[stuck]])]] = True
            now, rows = rows[ready], rows[~ready]
            owners = self._moving_with(tops[now])[self.nodes]
            row_of = scatter(tops[now], np.arange(len(now)), len(rank))
            moving, owners = self.nodes[owners > 0], row_of[owners[owners > 0]]
            self._insert(moving, owners, tops[now], anchors[now], sides[now], np.zeros_like(now))

    def _note_moves_inside(self, tops: Ids, anchors: Ids, sides: Ids) -> None:
        rank = self._ranks()
        last = over_subtrees(self.parents, rank, np.maximum)
        is_below = (rank[tops] < rank[anchors]) & (rank[anchors] <= last[tops])
        is_in_itself = (tops == anchors) & np.isin(sides, (Side.FIRST, Side.LAST))
        self._note_impossible(tops[is_below | is_in_itself], "move a node to a place inside itself")

    def _note_impossible(self, nodes: Ids, action: str) -> None:
        if len(nodes):
            self.impossible.append(Fault(action, self._shard.graph[nodes], (nodes,)))

    def _moving_with(self, tops: Ids) -> Ids:
        """For each object, the top with whose subtree it moves, or 0."""
        return nearest(self.parents, mask_of(tops, len(self.parents)))

    def _ranks(self) -> Ids:
        return scatter(self.nodes, np.arange(len(self.nodes)), len(self.parents))

    def _insert(
        self, nodes: Ids, rows: Ids, tops: Ids, anchors: Ids, sides: Ids, turns: Ids
    ) -> None:
        """Put the nodes at the places of their rows. A row's top gets the parent of the place."""
        rank = self._ranks()
        sides = np.where(self._shard.has_type(anchors, "root"), _beside_root(sides), sides)
        inside = (sides == Side.FIRST) | (sides == Side.LAST)
        homes = np.where(inside, anchors, self.parents.take(anchors) * (sides != Side.END))
        given = self._given.take(tops)
        hosts = rank.take(np.where(self._placed.take(given) & ~self._placed[tops], given, homes))

        # In one gap, what closes a low phrase comes first, and what opens a low phrase last.
        closing = (sides == Side.AFTER) | (sides == Side.LAST)
        keys = [self._gaps(rank, anchors, sides, closing), np.where(closing, Side.AFTER, sides)]
        keys += [np.where(closing, len(rank) - hosts, hosts), sides]
        away = sides > Side.AFTER
        keys += [np.where(away, turns, turns.max(initial=0) - turns), np.arange(len(tops))]
        order = np.argsort(pack(keys).take(rows), kind="stable")
        gaps = keys[0].take(rows.take(order))

        staying = np.insert(~mask_of(nodes, len(rank)).take(self.nodes), gaps, True)
        self.nodes = np.insert(self.nodes, gaps, nodes.take(order))[staying]
        self._placed[nodes] = True
        self._adopt(tops, homes)
        self._settle()

    def _gaps(self, rank: Ids, anchors: Ids, sides: Ids, closing: Mask) -> Ids:
        """The rank of the node before which each place lies."""
        gaps: Ids = rank.take(anchors) + (sides != Side.BEFORE)
        if mask_of(self.parents, len(rank)).take(anchors[closing]).any():
            gaps[closing] = over_subtrees(self.parents, rank, np.maximum)[anchors[closing]] + 1
        graph, at_end = self._shard.graph, sides == Side.END
        if at_end.any():
            gaps[at_end] = np.searchsorted(graph[self.nodes], graph[anchors[at_end]], "right")
        return gaps

    def _adopt(self, children: Ids, parents: Ids) -> None:
        """Give nodes of phrase trees new parents, and note that their edges must follow."""
        changed = self._shard.has_type(children, *TREE_NODES) & (self.parents[children] != parents)
        self.parents[children[changed]] = parents[changed]
        self.adopted[children[changed]] = True

    def _settle(self) -> None:
        """Give nodes the parents that the batch's edges name, where both have a place by now."""
        due = self._placed.take(self._waiting) & self._placed.take(self._given.take(self._waiting))
        children, self._waiting = self._waiting[due], self._waiting[~due]
        self.parents[children], self.adopted[children] = self._given[children], False


def _beside_root(sides: Ids) -> Ids:
    """The sides for an anchor that is the root, before which nothing may stand."""
    return np.where(sides == Side.BEFORE, Side.AFTER, sides)


def sisters_between(nodes: Ids, rank: Ids, parents: Ids, ones: Ids, others: Ids) -> tuple[Ids, Ids]:
    """The runs of sisters that reach from one node to another: their rows, and their members.

    In `(S (NP dogs) bark)` with the nodes numbered from 1, the run from `NP` to `bark` is:

    >>> nodes, rank = np.array([1, 2, 3, 4]), np.array([0, 0, 1, 2, 3])
    >>> parents = np.array([0, 0, 1, 2, 1])
    >>> sisters_between(nodes, rank, parents, np.array([2]), np.array([4]))
    (array([0, 0]), array([2, 4]))
    """
    ends = rank.take(ones), rank.take(others)
    rows, ranks = ranges(np.minimum(*ends), np.abs(ends[0] - ends[1]) + 1)
    is_sister = parents.take(nodes.take(ranks)) == parents.take(ones).take(rows)
    return rows[is_sister], nodes.take(ranks[is_sister])


def in_preorder(shard: Shard) -> Shard:
    """The shard with each phrase directly before its first leaf, outer phrases first."""
    parents, nodes = shard.parents, shard.nodes
    rank = scatter(nodes, np.arange(len(nodes)), shard.size)
    children, beyond = np.flatnonzero(parents), np.int32(len(nodes))
    first = np.full(shard.size, beyond)
    np.minimum.at(first, parents.take(children), rank.take(children))
    inner = first < beyond
    # Nothing has to move if each phrase stands directly before its first child.
    if (first[inner] == rank[inner] + 1).all():
        return shard
    leaves = over_subtrees(parents, np.where(inner, beyond, rank), np.minimum)
    leaves = np.where(leaves == beyond, rank, leaves)  # a cycle has no leaf
    keys = pack([leaves.take(nodes), depths(parents).take(nodes)])
    return replace(shard, nodes=nodes.take(np.argsort(keys, kind="stable")))
