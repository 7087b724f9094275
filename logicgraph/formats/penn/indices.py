"""What index numbers mean.

A trace bears the number of its antecedent on its leaf, `(NP (-NONE- *T*-1))`, or on the phrase
that holds nothing else, `(NP-1 (-NONE- *T*))`. A gapped phrase bears `=1`, and its parallel `-1`
or the first `=1`. All four are read in any file but a historical one.
"""

from typing import NamedTuple

import numpy as np

from logicgraph.graph.arrays import Ids, Mask, ending_in, find_rows, pack_both, scatter


class Skeleton(NamedTuple):
    """Nodes in preorder. They are numbered from 1, and row 0 of every column is no node."""

    trees: Ids
    parents: Ids
    is_empty: Mask
    """The empty leaves whose index may stand on their phrase."""

    @classmethod
    def of(cls, trees: Ids, parents: Ids, is_empty: Mask, is_historical: Mask) -> "Skeleton":
        """In a historical tree, `(NP-1 *exp*)` is no trace: it only shares an index."""
        if is_historical.any():
            is_empty = is_empty & ~is_historical.take(trees)
        return cls(trees, parents, is_empty)

    def holders(self) -> Mask:
        """The phrases whose only child is an empty leaf, which is therefore the next node."""
        holds: Mask = np.bincount(self.parents, minlength=len(self.parents)) == 1
        holds[0] = False
        return holds & np.roll(self.is_empty, -1)


class Indices(NamedTuple):
    """The numbers that each node bears, or 0."""

    label: Ids
    gap: Ids
    leaf: Ids


class Links(NamedTuple):
    """The node that each node points to, or 0."""

    antecedent: Ids
    gapping: Ids


def resolve(skeleton: Skeleton, indices: Indices) -> Links:
    """The node that each trace and each gapped phrase points to, by the numbers that they bear."""
    trees, size = skeleton.trees, len(skeleton.trees)
    bearers = np.flatnonzero(indices.label)
    is_trace = skeleton.holders()[bearers] & (indices.leaf.take(bearers + 1, mode="clip") == 0)

    def first(nodes: Ids, numbers: Ids, among: Ids, borne: Ids) -> Ids:
        """For each node and number, the first node `among` these that bears it in its tree."""
        rows = find_rows([trees[nodes], numbers], [trees[among], borne[among]])
        return ending_in(among, 0)[rows]

    def antecedents(nodes: Ids, numbers: Ids) -> Ids:
        """The last full phrase before with that number, else the first, else the first empty."""
        full = bearers[~is_trace]
        found = first(nodes, numbers, np.concatenate([full, bearers[is_trace]]), indices.label)
        wanted, keys = pack_both(
            [trees[nodes], numbers, nodes], [trees[full], indices.label[full], full]
        )
        last = ending_in(full[np.argsort(keys)], 0)[np.searchsorted(np.sort(keys), wanted) - 1]
        return np.where(
            (trees[last] == trees[nodes]) & (indices.label[last] == numbers), last, found
        )

    leaves, holders = np.flatnonzero(indices.leaf), bearers[is_trace]
    antecedent = scatter(leaves, antecedents(leaves, indices.leaf[leaves]), size)
    found = antecedents(holders, indices.label[holders])
    antecedent[holders + 1] = found * (found != holders)

    gapped = np.flatnonzero(indices.gap)
    found = antecedents(gapped, indices.gap[gapped])
    found = np.where(found, found, first(gapped, indices.gap[gapped], gapped, indices.gap))
    return Links(antecedent, scatter(gapped, found * (found != gapped), size))


def strays(indices: Indices, links: Links) -> Indices:
    """The numbers that link nothing."""
    label, gap, leaf = (column.copy() for column in indices)
    traces, gapped = np.flatnonzero(links.antecedent), np.flatnonzero(links.gapping)
    parallels = links.gapping[gapped]
    gap[gapped] = gap[parallels[indices.gap[parallels] == indices.gap[gapped]]] = 0
    label[parallels[indices.label[parallels] == indices.gap[gapped]]] = 0
    label[links.antecedent[traces]] = label[traces[indices.leaf[traces] == 0] - 1] = 0
    leaf[traces] = 0
    return Indices(label, gap, leaf)
