"""Aligns graphs that have no word order, so that they share the most triples (Cai and Knight 2013).

A *triple* is an attribute of a node, or an edge. All graphs are first aligned at once, greedily.
Only where that falls short of an upper bound is the best alignment searched for, as an integer
program.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from logicgraph.errors import JoinWarning, LimitError, warn
from logicgraph.formats.records import role_name
from logicgraph.graph.arrays import (
    Floats,
    Ids,
    Mask,
    concatenate,
    distinct_rows,
    factorize,
    find_rows,
    join_rows,
    pack,
    repeat_numbers,
    scatter,
)
from logicgraph.graph.shard import Shard
from logicgraph.rewriting.conflicts import Claims, winners

MOST_NODES = 1000
MOST_LINKS, MOST_BRANCHES = 5000, 200
"""A pair of graphs with more links is not searched, and a search ends after so many branches."""
UNPROVEN = "{}: this graph is too large to find its best alignment, so its score may be too low"
ROUNDS = 3
"""So far away, a neighbour still counts in the greedy alignment."""


class Facts(NamedTuple):
    """Rows of a node, and a key that is the same for what the two sides have in common."""

    nodes: Ids
    keys: list[Ids]


class Triples:
    """The triples of one side, each once. As in Smatch, `A -mod-> B` is `B -domain-> A`."""

    def __init__(self, shard: Shard, names: list[str]) -> None:
        self.shard, symbols = shard, shard.symbols
        edges = shard.adjacency().edges
        edges = edges[shard.has_type(shard.source[edges], "word")]
        edges = edges[shard.has_type(shard.target[edges], "word")]
        labels, ends = self._lowered("label", edges), [shard.source[edges], shard.target[edges]]
        is_mod = labels == symbols.add("mod")
        labels = np.where(is_mod, symbols.add("domain"), labels)
        sources, targets = np.where(is_mod, ends[::-1], ends)
        rows = distinct_rows([sources, targets, labels])
        loops, rows = rows[sources[rows] == targets[rows]], rows[sources[rows] != targets[rows]]
        self.sources, self.targets, self.labels = sources[rows], targets[rows], labels[rows]

        owners = [shard.words[shard.column(name)[shard.words] > 0] for name in names]
        kinds = [
            np.full(len(n), symbols.add(role_name(a))) for a, n in zip(names, owners, strict=True)
        ]
        values = [self._lowered(name, nodes) for name, nodes in zip(names, owners, strict=True)]
        columns = [
            concatenate([*owners, sources[loops]]),
            concatenate([*kinds, 0 * loops]),
            concatenate([*values, labels[loops]]),
        ]
        nodes, *keys = (column[distinct_rows(columns)] for column in columns)
        self.attributes = Facts(nodes, [shard.graph[nodes], *keys])
        """With the loops, which also need only one pair of nodes."""

    def _lowered(self, name: str, objects: Ids) -> Ids:
        distinct, places = factorize(self.shard.column(name)[objects])
        symbols = self.shard.symbols
        return symbols.composed(symbols.encode(symbols.decode(distinct).str.to_lowercase()))[places]

    @property
    def edge_keys(self) -> list[Ids]:
        return [self.shard.graph[self.sources], self.labels]

    @property
    def ends(self) -> Facts:
        """The ends of edges, by label and direction. Equal ones at one node are numbered."""
        nodes, labels = np.append(self.sources, self.targets), np.tile(self.labels, 2)
        keys = [labels, np.repeat([0, 1], len(self.labels))]
        return Facts(nodes, [self.shard.graph[nodes], *keys, repeat_numbers([nodes, *keys])])


class Candidates:
    """The *pairs* of nodes that could share a triple, and the *links*: two edges of one label.

    A link is a shared triple if the pair of its sources and that of its targets are both taken.
    """

    def __init__(self, left: Triples, right: Triples) -> None:
        self.left, self.right = left, right
        self.edges = join_rows(left.edge_keys, right.edge_keys)
        """For each link, its left and its right edge."""
        alike, ends = _sharing(left.attributes, right.attributes), _sharing(left.ends, right.ends)
        every = [np.append(*columns) for columns in zip(alike, ends, strict=True)]
        self.lefts, self.rights = (column[distinct_rows(every)] for column in every)
        self.graphs = left.shard.graph[self.lefts]
        self.gains = np.bincount(self._pairs(*alike), minlength=len(self.lefts))
        """For each pair, the attributes that it shares."""
        self.hopes = self.gains + np.bincount(self._pairs(*ends), minlength=len(self.lefts)) / 2
        """The same, with half a triple for each edge that it could share."""
        self.sources = self._pairs(left.sources[self.edges[0]], right.sources[self.edges[1]])
        self.targets = self._pairs(left.targets[self.edges[0]], right.targets[self.edges[1]])

    def _pairs(self, lefts: Ids, rights: Ids) -> Ids:
        return find_rows([lefts, rights], [self.lefts, self.rights])

    def _by_graph(self, graphs: Ids, weights: Floats | Ids | Mask) -> Floats:
        return np.bincount(graphs, weights, self.left.shard.graph_count).astype(float)

    def shared(self, is_taken: Mask) -> Floats:
        """For each pair, the triples that it shares if these are taken. An edge counts half."""
        is_shared = is_taken[self.sources] & is_taken[self.targets]
        ends = np.append(self.sources[is_shared], self.targets[is_shared])
        return np.asarray(self.gains * is_taken + np.bincount(ends, minlength=len(is_taken)) / 2)

    def greedy(self) -> Mask:
        """The pairs that are most alike, with their neighbours, and then stand nearest."""
        likeness = self.hopes + self.gains
        ways = (self.sources, self.targets), (self.targets, self.sources)
        for _ in range(ROUNDS):
            spread = np.zeros(len(likeness))
            for near, far in ways:  # each left edge adds the best of its links at a pair
                groups = factorize(pack([near, self.edges[0]]))[1]
                best, owners = np.zeros(len(groups)), np.zeros(len(groups), int)
                np.maximum.at(best, groups, likeness[far])
                owners[groups] = near
                spread += np.bincount(owners, best, len(likeness))
            likeness = self.hopes + self.gains + spread / 8
        places = [_places(self.left.shard, self.lefts), _places(self.right.shard, self.rights)]
        ranking = np.lexsort([*places, abs(places[0] - places[1]), -likeness])
        rows = np.arange(len(ranking))
        claims = [Claims(rows, self.lefts, self.rights), Claims(rows, self.rights, self.lefts)]
        return winners(claims, ranking)

    def short_graphs(self, is_taken: Mask) -> Ids:
        """The graphs that might share more: by their keys, and by the best hope of each node."""
        left, right = self.left, self.right
        of_attributes = self._common(left.attributes.keys, right.attributes.keys)
        bounds = [of_attributes + self._common(left.edge_keys, right.edge_keys)]
        for nodes, side in (self.lefts, left.shard), (self.rights, right.shard):
            best = np.zeros(side.size)
            np.maximum.at(best, nodes, self.hopes)
            bounds.append(np.floor(self._by_graph(side.graph, best)))
        return np.flatnonzero(
            self._by_graph(self.graphs, self.shared(is_taken)) < np.min(bounds, 0)
        )

    def _common(self, left: list[Ids], right: list[Ids]) -> Floats:
        """For each graph, how many rows can be paired with an equal one."""
        numbered = ([*keys, repeat_numbers(keys)] for keys in (left, right))
        return self._by_graph(left[0], find_rows(*numbered) >= 0)

    @cached_property
    def _sorted(self) -> list[tuple[Ids, Ids]]:
        """The links, and the pairs, graph by graph, with the place where each graph begins."""
        every = np.arange(self.left.shard.graph_count + 1)
        return [
            (np.argsort(graphs, kind="stable"), np.searchsorted(np.sort(graphs), every))
            for graphs in (self.graphs[self.sources], self.graphs)
        ]

    def improve(self, graph: int, is_taken: Mask) -> bool:
        """Take better pairs of one graph, if any are found. Return whether they are the best."""
        links, pairs = (order[slice(*bounds[graph : graph + 2])] for order, bounds in self._sorted)
        if len(links) > MOST_LINKS:
            return False
        ends = [np.searchsorted(pairs, end[links]) for end in (self.sources, self.targets)]
        nodes, edges = [self.lefts[pairs], self.rights[pairs]], [e[links] for e in self.edges]
        gains, before = self.gains[pairs], is_taken[pairs]
        after, is_best = _solved(gains + before / (2 * len(pairs)), nodes, edges, ends)
        old, new = (gains[t].sum() + (t[ends[0]] & t[ends[1]]).sum() for t in (before, after))
        is_taken[pairs] = after if new > old else before
        return is_best


def _sharing(left: Facts, right: Facts) -> tuple[Ids, Ids]:
    """A left and a right node for each key that they share."""
    left_rows, right_rows = join_rows(left.keys, right.keys)
    return left.nodes[left_rows], right.nodes[right_rows]


def _places(shard: Shard, nodes: Ids) -> Ids:
    return shard.order.position(nodes).astype(int)


def _solved(
    gains: Floats, nodes: list[Ids], edges: list[Ids], ends: list[Ids]
) -> tuple[Mask, bool]:
    """The best pairs that are found, and whether the search came to its end.

    The program has a variable for each pair, and after those for each link.
    """
    from scipy.optimize import Bounds, LinearConstraint, milp  # few comparisons need them
    from scipy.sparse import coo_array, vstack

    pairs, links = np.arange(len(gains)), len(gains) + np.arange(len(edges[0]))

    def sums(groups: Ids, variables: Ids) -> coo_array:
        """A row for each group, which adds up its variables."""
        shape = groups.max(initial=-1) + 1, len(pairs) + len(links)
        return coo_array((np.ones(len(groups)), (groups, variables)), shape)

    # A node is in one pair at most. An edge has one link at a pair, and none unless that is taken.
    rows = [sums(factorize(side)[1], pairs) for side in nodes]
    limits = [np.ones(row.shape[0]) for row in rows]
    for side, end in ((side, end) for side in edges for end in ends if len(links)):
        groups = factorize(pack([end, side]))[1]
        firsts = distinct_rows([groups])
        rows.append(sums(groups, links) - sums(groups[firsts], end[firsts]))
        limits.append(np.zeros(len(firsts)))
    result = milp(
        -np.append(gains, np.ones(len(links))),
        integrality=np.append(np.ones(len(pairs)), np.zeros(len(links))),
        bounds=Bounds(0, 1),
        constraints=LinearConstraint(vstack(rows), ub=np.concatenate(limits)),
        options={"node_limit": MOST_BRANCHES},
    )
    is_taken = np.zeros(len(pairs), bool) if result.x is None else result.x[pairs] > 0.5
    return is_taken, result.success


def align_by_triples(left: Shard, right: Shard, right_of: Ids) -> None:
    """Add the words to `right_of`. One that would share no triple is paired only by its place."""
    for shard in left, right:
        sizes = np.bincount(shard.graph[shard.words], minlength=1)
        if sizes.max() > MOST_NODES:
            cause = f"a graph without word order may have {MOST_NODES:,} nodes to be compared"
            raise LimitError(cause, shard.layout.place(int(sizes.argmax())))
    names = sorted(left.attributes.keys() | right.attributes.keys())
    names = [name for name in names if name != "type"]
    candidates = Candidates(Triples(left, names), Triples(right, names))
    if not len(candidates.lefts):
        return
    is_taken = candidates.greedy()
    for graph in candidates.short_graphs(is_taken).tolist():
        if not candidates.improve(graph, is_taken):
            warn(JoinWarning(UNPROVEN.format(left.layout.place(graph))))
    pairs = np.flatnonzero(candidates.shared(is_taken))
    right_of[candidates.lefts[pairs]] = candidates.rights[pairs]
    _align_by_place(left, right, right_of)


def _align_by_place(left: Shard, right: Shard, right_of: Ids) -> None:
    """Pair the two words that are left over below one aligned node, if neither has a rival."""
    sides = []
    for shard, shared in (left, right_of), (right, scatter(right_of, right_of, right.size)):
        edges = shard.adjacency(("dep",))
        is_loose = (shared[edges.sources] > 0) & (shared[edges.targets] == 0)
        sides.append(Facts(edges.targets[is_loose], [shared[edges.sources[is_loose]]]))
    pairs = _sharing(*sides)
    lefts, rights = (nodes[distinct_rows(pairs)] for nodes in pairs)
    is_sure = (np.bincount(lefts)[lefts] == 1) & (np.bincount(rights)[rights] == 1)
    right_of[lefts[is_sure]] = rights[is_sure]
