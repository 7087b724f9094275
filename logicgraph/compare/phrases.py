"""Aligns phrase trees by their yields (Jijkoun 3.5.3), once their words are aligned."""

from functools import cached_property

import numpy as np

from logicgraph.compare.sequences import Gain, Keyed, best_in_order
from logicgraph.graph.arrays import Ids, Mask, mask_of, nearest, scatter
from logicgraph.graph.shard import Shard

OVERLAP_STEPS = 1000


class _Trees:
    """One side. Yields are counted in aligned words, so that they compare across the sides."""

    def __init__(self, shard: Shard, graphs: Mask, aligned: Ids) -> None:
        self.shard, self.parents, order = shard, shard.parents, shard.order
        nodes = shard.nodes[shard.has_type(shard.nodes, "phrase", "empty")]
        nodes = nodes[graphs[shard.graph[nodes]]]
        counts = mask_of(aligned, shard.size)[shard.nodes] & shard.has_type(shard.nodes, "word")
        before = np.concatenate([[0], np.cumsum(counts)])
        self.start = scatter(nodes, before.take(order.rank(nodes)), shard.size)
        self.end = scatter(nodes, before.take(order.last(nodes) + 1), shard.size)
        has_words = self.end[nodes] > self.start[nodes]
        self.phrases, self.wordless = nodes[has_words], nodes[~has_words]
        self.label, self.type = shard.column("label"), shard.column("type")

    @cached_property
    def _stems(self) -> Ids:
        labels, symbols = self.label.distinct, self.shard.symbols
        stems = symbols.decode(labels).str.extract(r"^(.[^-=]*)").to_list()
        return scatter(labels, symbols.add_all(stems), len(symbols))

    def stem(self, nodes: Ids) -> Ids:
        """`NP` for `NP-SBJ`."""
        return self._stems.take(self.label[nodes])

    def form(self, nodes: Ids) -> Ids:
        """Of a phrase, that of its last leaf."""
        return self.shard.column("form")[self.shard.nodes.take(self.shard.order.last(nodes))]

    def by_yield(self) -> Keyed:
        return Keyed(self.phrases, [self.start[self.phrases], self.end[self.phrases]])

    def by_ancestor(self, shared: Ids) -> Keyed:
        """`shared` gives an aligned node the number that its partner gets too."""
        left_over = self.phrases[shared[self.phrases] == 0]
        above = nearest(self.parents, shared > 0)[left_over] if len(left_over) else left_over
        return Keyed(left_over, [self.shard.graph[left_over], shared[above]])

    def by_gap(self) -> Keyed:
        """The tops of the wordless trees."""
        tops = self.wordless[~mask_of(self.wordless, self.shard.size)[self.parents[self.wordless]]]
        return Keyed(tops, [self.shard.graph[tops], self.start[tops]])

    def by_parent(self, parents: Ids, shared: Ids) -> Keyed:
        children = self.wordless[np.isin(self.parents[self.wordless], parents)]
        return Keyed(children, [shared[self.parents[children]]])


def align_trees(left: Shard, right: Shard, graphs: Mask, right_of: Ids) -> None:
    """Add the phrases and empty nodes of some graphs to `right_of`."""
    ours, theirs = _Trees(left, graphs, np.flatnonzero(right_of)), _Trees(right, graphs, right_of)
    itself = scatter(right_of, right_of, right.size)

    def align(left_nodes: Keyed, right_nodes: Keyed, gain: Gain) -> tuple[Ids, Ids]:
        found, partners = best_in_order(left, left_nodes, right_nodes, gain)
        right_of[found] = itself[partners] = partners
        return found, partners

    def likeness(one: Ids, other: Ids) -> Ids:
        same_stem = ours.stem(one) == theirs.stem(other)
        same_label = ours.label[one] == theirs.label[other]
        return np.select([same_label, same_stem], [np.int32(5), np.int32(4)], np.int32(1))

    def overlap(one: Ids, other: Ids) -> Ids:
        starts, ends = (ours.start[one], theirs.start[other]), (ours.end[one], theirs.end[other])
        common = (np.minimum(*ends) - np.maximum(*starts)).clip(0)
        total = (np.maximum(*ends) - np.minimum(*starts)).clip(1)
        share = np.ceil(OVERLAP_STEPS * (common / total)).astype(np.int32)
        return np.where(ours.stem(one) == theirs.stem(other), share, 0)

    def wordless(one: Ids, other: Ids) -> Ids:
        same_form = ours.form(one) == theirs.form(other)
        same_parent = right_of[ours.parents[one]] == theirs.parents[other]
        gain = likeness(one, other) + np.int32(3) * same_form + np.int32(8) * same_parent
        return np.where((ours.type[one] == theirs.type[other]) & (gain > 1), gain, 0)

    align(ours.by_yield(), theirs.by_yield(), likeness)
    align(ours.by_ancestor(right_of), theirs.by_ancestor(itself), overlap)
    found, partners = align(ours.by_gap(), theirs.by_gap(), wordless)
    while len(found):
        below = ours.by_parent(found, right_of), theirs.by_parent(partners, itself)
        found, partners = align(*below, wordless)
