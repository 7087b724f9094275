"""Aligns the nodes of other layers, such as predicates and entities, by what they are linked to.

A *bond* is the set of nodes at the far ends of a node's edges of one type, label and direction.
Outgoing edges without a label are *anchors*: they say which node it is, as a predicate's target
and an entity's words do. Edges with a label say something about it, and may well differ.
"""

import numpy as np
import polars as pl

from logicgraph.compare.sequences import Keyed, pair_up
from logicgraph.graph.arrays import Ids, Mask, mask_of, scatter
from logicgraph.graph.shard import TREE_NODES, Shard
from logicgraph.rewriting.conflicts import Claims, winners

SYNTAX = (*TREE_NODES, "root")
KIND = ["node type", "type", "label", "outgoing"]
IS_ANCHOR = pl.col("outgoing") & (pl.col("label") == 0)


class _Layers:
    """One side. `shared` gives an aligned node the number that its partner gets too."""

    def __init__(self, shard: Shard, shared: Ids) -> None:
        self.shard, self.shared = shard, shared
        self.nodes = shard.nodes[~shard.has_type(shard.nodes, *SYNTAX)]

    def bonds(self) -> pl.DataFrame:
        """Of the nodes that have no partner yet. `ends` is null until all the far ends have one."""
        shard, types, links = self.shard, self.shard.column("type"), []
        open_ = mask_of(self.nodes[self.shared[self.nodes] == 0], shard.size)
        for near, far in (shard.source, shard.target), (shard.target, shard.source):
            edges = np.flatnonzero(open_.take(near) & (shard.kind > 0) & (near != far))
            kind = types[near[edges]], types[edges], shard.column("label")[edges]
            ends = {"node": near[edges], "end": self.shared[far[edges]]}
            columns = dict(
                zip(KIND, (*kind, np.full(len(edges), near is shard.source)), strict=True)
            )
            links.append(pl.DataFrame(columns | ends))
        known = pl.when(pl.col("end").min() > 0).then(pl.col("end").hash().sum())
        return pl.concat(links).group_by("node", *KIND).agg(ends=known)

    def in_text(self) -> Keyed:
        """The nodes that have offsets, which hold however the text is cut into words."""
        shard, names = self.shard, ("type", "offsets", "form", "label")
        nodes = self.nodes[shard.column("offsets")[self.nodes] > 0]
        return Keyed(nodes, [shard.graph[nodes], *(shard.column(n)[nodes] for n in names)])

    def adrift(self, names: list[str]) -> Keyed:
        """The nodes without a partner or an anchor, by their attributes."""
        nodes = self.nodes[self.shared[self.nodes] == 0]
        nodes = nodes[~np.isin(nodes, self.bonds().filter(IS_ANCHOR)["node"])]
        return Keyed(
            nodes, [self.shard.graph[nodes], *(self.shard.column(n)[nodes] for n in names)]
        )


def align_layers(left: Shard, right: Shard, right_of: Ids) -> None:
    ours, theirs = _Layers(left, right_of), _Layers(right, scatter(right_of, right_of, right.size))
    if not len(ours.nodes) or not len(theirs.nodes):
        return
    placed = ours.in_text()
    partners = pair_up(placed, theirs.in_text())
    right_of[placed.objects] = theirs.shared[partners] = partners
    names = sorted({*left.attributes, *right.attributes})
    while not (right_of[ours.nodes].all() or theirs.shared[theirs.nodes].all()):
        found, partners = _by_bonds(ours, theirs, names)
        if not len(found):
            adrift = ours.adrift(names)
            found, partners = adrift.objects, pair_up(adrift, theirs.adrift(names))
        if not partners.any():
            return
        right_of[found] = theirs.shared[partners] = partners


def _by_bonds(ours: _Layers, theirs: _Layers, names: list[str]) -> tuple[Ids, Ids]:
    """The pairs that are surest. Once they are aligned, more is known about the others."""
    bonds, others = ours.bonds(), theirs.bonds()
    pairs = (
        bonds.join(others, on=[*KIND, "ends"])
        .group_by("node", "node_right")
        .agg(anchors=IS_ANCHOR.sum(), bonds=pl.len())
    )
    one, other, anchors, shared = (column.to_numpy().astype(int) for column in pairs)

    def having(condition: pl.Expr) -> tuple[Mask, Mask]:
        return (
            np.isin(one, bonds.filter(condition)["node"]),
            np.isin(other, others.filter(condition)["node"]),
        )

    kept = (anchors > 0) | ~np.logical_or(*having(IS_ANCHOR))
    complete = ~np.logical_or(*having(pl.col("outgoing") & pl.col("ends").is_null()))
    one, other, anchors, shared, complete = (
        column[kept] for column in (one, other, anchors, shared, complete)
    )
    sure = (np.bincount(one)[one] == 1) & (np.bincount(other)[other] == 1)
    if not sure.any() and len(one):
        left, right = ours.shard, theirs.shard
        differing = np.sum([left.column(n)[one] != right.column(n)[other] for n in names], axis=0)
        sizes = np.bincount(bonds["node"])[one] + np.bincount(others["node"])[other]
        places = right.order.rank(other), left.order.rank(one)
        ranking = np.lexsort([*places, sizes - 2 * shared, differing, -anchors])
        rows = np.arange(len(one))
        sure = winners([Claims(rows, one, other), Claims(rows, other, one)], ranking)
        if (sure & complete).any():
            sure &= complete
    return one[sure], other[sure]
