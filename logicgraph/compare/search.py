"""The best alignment that a schema allows, found by clingo.

Each pair of objects that could be aligned is a bundle of edits, scored by its gain. So this is the
search that `choose` makes for the best legal set of bundles.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from logicgraph.compare.alignment import node_gain
from logicgraph.compare.merge import Merge
from logicgraph.compare.pair_graph import PairGraphs
from logicgraph.engine.answers import GRAPH, Answers, Solver
from logicgraph.engine.asp.running import WEIGHT_SCALE
from logicgraph.graph.applying import Applied
from logicgraph.graph.arrays import NO_IDS, Ids, concatenate, mask_of, ranges
from logicgraph.graph.shard import NODE, Shard
from logicgraph.language.core import Query
from logicgraph.language.rules import Declarations, Named
from logicgraph.rewriting.conflicts import Claims
from logicgraph.rewriting.repair import Repair

MOST_NODES = 1000
"""A pair of graphs is not searched if one of them has more nodes."""


def realign(
    merge: Merge, pairs: PairGraphs, graphs: Ids, forbids: Sequence[Named]
) -> tuple[Merge, int]:
    """The merge with some graphs aligned anew, and the number of those left unaligned."""
    left, right = merge.left, merge.right
    right_of = np.where(mask_of(graphs, left.graph_count)[left.graph], 0, merge.right_of)
    sizes = np.maximum(np.diff(left.order.bounds), np.diff(right.order.bounds))
    small = graphs[sizes[graphs] <= MOST_NODES]
    failed = NO_IDS
    if len(small):
        found = [candidates(left, right, graph) for graph in small.tolist()]
        lefts, rights, gains = map(concatenate, zip(*found, strict=True))
        # Yields and links say more than labels do, and the proposal has gone by them.
        by_context = (left.kind[lefts] == NODE) & ~left.has_type(lefts, "word", "empty", "root")
        gains = gains * np.where(by_context & (merge.right_of[lefts] == rights), 3, 1)
        bundles = np.arange(len(lefts))
        one_to_one = Claims(bundles, lefts, rights), Claims(bundles, rights, lefts)
        batch = pairs.aligning(lefts, rights)
        repair = Repair(batch, Applied.nothing(pairs.shard), one_to_one, left.graph[lefts])
        task = Declarations(forbids=list(forbids))
        taken, failed = repair.best(gains / WEIGHT_SCALE, task, _Faultless(pairs.shard))
        right_of[lefts[taken]] = rights[taken]
    return replace(merge, right_of=right_of), len(failed) + len(graphs) - len(small)


def candidates(left: Shard, right: Shard, graph: int) -> tuple[Ids, Ids, Ids]:
    """The pairs of objects that could be aligned in one graph: left objects, right ones, gains.

    The gains of nodes are scaled so that all the edges together only break their ties.
    """
    lefts, rights = _nodes(left, graph), _nodes(right, graph)
    gains = node_gain(left, lefts, right, rights)(lefts[:, None], rights)
    left_edges, *left_ends = _edges(left, graph)
    right_edges, *right_ends = _edges(right, graph)

    def same(name: str) -> Ids:
        return np.equal.outer(left.column(name)[left_edges], right.column(name)[right_edges])

    edge_gains = same("type") * (1 + same("label"))
    # Two edges can be aligned only if their sources can, and their targets.
    for ends in zip(left_ends, right_ends, strict=True):
        edge_gains *= gains[np.ix_(*ends)] > 0
    nodes, edges = np.nonzero(gains), np.nonzero(edge_gains)
    return (
        np.concatenate([lefts[nodes[0]], left_edges[edges[0]]]),
        np.concatenate([rights[nodes[1]], right_edges[edges[1]]]),
        np.concatenate([gains[nodes] * (2 * len(left_edges) + 1), edge_gains[edges]]),
    )


def _nodes(shard: Shard, graph: int) -> Ids:
    return shard.nodes[shard.order.bounds[graph] : shard.order.bounds[graph + 1]]


def _edges(shard: Shard, graph: int) -> tuple[Ids, Ids, Ids]:
    """The edges of a graph, and the places of their sources and targets among its nodes."""
    incoming, nodes = shard.adjacency().incoming, _nodes(shard, graph)
    targets, places = ranges(incoming.start(nodes), incoming.degree(nodes))
    edges = incoming.grouped[places]
    return edges, shard.order.rank(shard.source[edges]) - shard.order.bounds[graph], targets


@dataclass(frozen=True)
class _Faultless(Solver):
    """A solver that finds no match of any forbid.

    A repair tolerates the faults that were there before it, but a schema tolerates none.
    """

    shard: Shard

    def answers(self, query: Query) -> Answers:
        return Answers(self.shard, query, dict.fromkeys((GRAPH, *query.outputs), NO_IDS), 0)
