"""Aligns the nodes of other layers, such as predicates and entities, by what they are linked to.

A *bond* is the set of nodes at the far ends of a node's edges of one type, label and direction.
Outgoing edges without a label are *anchors*: they say which node it is, as a predicate's target
and an entity's words do. Edges with a label say something about it, and may well differ.
"""

import numpy as np
import polars as pl

from logicgraph.compare.sequences import KeyedObjects, pair_up
from logicgraph.graph.arrays import Ids, Mask, mask_of, scatter
from logicgraph.graph.shard import TREE_NODES, Shard
from logicgraph.rewriting.conflicts import Claims, winners

SYNTAX = (*TREE_NODES, "root")
KIND = ["node type", "type", "label", "outgoing"]
IS_ANCHOR = pl.col("outgoing") & (pl.col("label") == 0)


class _LayerNodes:
    """The nodes of one side that are no part of the syntax.

    `shared` gives an aligned node the number that its partner gets too, and any other node 0.
    """

    def __init__(self, shard: Shard, shared: Ids) -> None:
        self.shard, self.shared = shard, shared
        self.nodes = shard.nodes[~shard.has_type(shard.nodes, *SYNTAX)]

    def bonds(self) -> pl.DataFrame:
        """A row for each bond of each node that has no partner yet: `node`, `KIND` and `ends`.

        `ends` is a hash of the set of far ends. It is null until all of them have a partner.
        """
        shard, types, links = self.shard, self.shard.column("type"), []
        is_unaligned = mask_of(self.nodes[self.shared[self.nodes] == 0], shard.size)
        for near, far in (shard.source, shard.target), (shard.target, shard.source):
            edges = np.flatnonzero(is_unaligned.take(near) & (shard.kind > 0) & (near != far))
            kind = types[near[edges]], types[edges], shard.column("label")[edges]
            ends = {"node": near[edges], "end": self.shared[far[edges]]}
            columns = dict(
                zip(KIND, (*kind, np.full(len(edges), near is shard.source)), strict=True)
            )
            links.append(pl.DataFrame(columns | ends))
        known = pl.when(pl.col("end").min() > 0).then(pl.col("end").hash().sum())
        return pl.concat(links).group_by("node", *KIND).agg(ends=known)

    def by_offsets(self) -> KeyedObjects:
        """The nodes that have offsets, which hold however the text is cut into words."""
        shard, names = self.shard, ("type", "offsets", "form", "label")
        nodes = self.nodes[shard.column("offsets")[self.nodes] > 0]
        return KeyedObjects(nodes, [shard.graph[nodes], *(shard.column(n)[nodes] for n in names)])

    def unanchored(self, names: list[str]) -> KeyedObjects:
        """The nodes without a partner or an anchor, by their attributes."""
        nodes = self.nodes[self.shared[self.nodes] == 0]
        nodes = nodes[~np.isin(nodes, self.bonds().filter(IS_ANCHOR)["node"])]
        return KeyedObjects(
            nodes, [self.shard.graph[nodes], *(self.shard.column(n)[nodes] for n in names)]
        )


def align_layers(left: Shard, right: Shard, right_of: Ids) -> None:
    """Add the nodes of other layers to `right_of`: by offsets, else bonds, else attributes."""
    lefts, rights = (
        _LayerNodes(left, right_of),
        _LayerNodes(right, scatter(right_of, right_of, right.size)),
    )
    if not len(lefts.nodes) or not len(rights.nodes):
        return
    placed = lefts.by_offsets()
    partners = pair_up(placed, rights.by_offsets())
    right_of[placed.objects] = rights.shared[partners] = partners
    names = sorted({*left.attributes, *right.attributes})
    while not (right_of[lefts.nodes].all() or rights.shared[rights.nodes].all()):
        found, partners = _by_bonds(lefts, rights, names)
        if not len(found):
            unanchored = lefts.unanchored(names)
            found, partners = unanchored.objects, pair_up(unanchored, rights.unanchored(names))
        if not partners.any():
            return
        right_of[found] = rights.shared[partners] = partners


def _by_bonds(left: _LayerNodes, right: _LayerNodes, names: list[str]) -> tuple[Ids, Ids]:
    """The surest pairs of nodes that share a bond. Aligning them tells more about the others."""
    left_bonds, right_bonds = left.bonds(), right.bonds()
    pairs = (
        left_bonds.join(right_bonds, on=[*KIND, "ends"])
        .group_by("node", "node_right")
        .agg(anchors=IS_ANCHOR.sum(), bonds=pl.len())
    )
    lefts, rights, anchors, shared = (column.to_numpy().astype(int) for column in pairs)

    def either_has(bond: pl.Expr) -> Mask:
        on_left = np.isin(lefts, left_bonds.filter(bond)["node"])
        return on_left | np.isin(rights, right_bonds.filter(bond)["node"])

    # A node that has anchors is paired only with one that shares an anchor.
    kept = (anchors > 0) | ~either_has(IS_ANCHOR)
    complete = ~either_has(pl.col("outgoing") & pl.col("ends").is_null())
    lefts, rights, complete = lefts[kept], rights[kept], complete[kept]
    anchors, shared = anchors[kept], shared[kept]
    sure = (np.bincount(lefts)[lefts] == 1) & (np.bincount(rights)[rights] == 1)
    if not sure.any() and len(lefts):
        # Every pair has a rival. The best share the most anchors, then differ in the fewest
        # attributes, then in the fewest bonds, and then stand first.
        differing = np.sum(
            [left.shard.column(name)[lefts] != right.shard.column(name)[rights] for name in names],
            axis=0,
        )
        sizes = np.bincount(left_bonds["node"])[lefts] + np.bincount(right_bonds["node"])[rights]
        places = right.shard.order.rank(rights), left.shard.order.rank(lefts)
        ranking = np.lexsort([*places, sizes - 2 * shared, differing, -anchors])
        rows = np.arange(len(lefts))
        sure = winners([Claims(rows, lefts, rights), Claims(rows, rights, lefts)], ranking)
        if (sure & complete).any():
            sure &= complete
    return lefts[sure], rights[sure]
