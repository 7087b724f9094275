"""Aligns phrase trees by their yields (Jijkoun 3.5.3), once their words are aligned."""

from functools import cached_property

import numpy as np

from logicgraph.compare.sequences import Gain, KeyedObjects, best_in_order
from logicgraph.graph.arrays import Ids, Mask, mask_of, nearest, scatter
from logicgraph.graph.shard import Shard

OVERLAP_STEPS = 1000
"""Gains are integers, so an overlap is counted in so many parts of the whole."""
SAME_LABEL, SAME_STEM, UNLIKE = np.int32(5), np.int32(4), np.int32(1)
"""The gain of a pair by its labels. Phrases with one yield are a pair even if those are unlike."""
SAME_FORM, SAME_PARENT = np.int32(3), np.int32(8)
"""Further gains of nodes without words. Aligned parents outweigh label and form together."""


class Trees:
    """The phrases and empty nodes of one side, with the keys by which they are aligned.

    Yields are counted in aligned words, so that they compare across the sides.
    """

    def __init__(self, shard: Shard, aligned: Ids, graphs: Mask | None = None) -> None:
        self.shard, self.parents, order = shard, shard.parents, shard.order
        nodes = shard.nodes if graphs is None else shard.nodes[graphs[shard.graph[shard.nodes]]]
        counts = mask_of(aligned, shard.size)[shard.nodes] & shard.has_type(shard.nodes, "word")
        before = np.concatenate([[0], np.cumsum(counts)])
        self.start = scatter(nodes, before.take(order.rank(nodes)), shard.size)
        self.end = scatter(nodes, before.take(order.last(nodes) + 1), shard.size)
        nodes = nodes[shard.has_type(nodes, "phrase", "empty")]
        has_words = self.end[nodes] > self.start[nodes]
        self.phrases, self.wordless = nodes[has_words], nodes[~has_words]
        self.label, self.type = shard.column("label"), shard.column("type")

    @cached_property
    def _stems(self) -> Ids:
        labels, symbols = self.label.distinct, self.shard.symbols
        stems = symbols.decode(labels).str.extract(r"^(.[^-=]*)").to_list()
        return scatter(labels, symbols.add_all(stems), len(symbols))

    def stem(self, nodes: Ids) -> Ids:
        """The label without function tags and indexes: `NP` for `NP-SBJ`."""
        return self._stems.take(self.label[nodes])

    def form(self, nodes: Ids) -> Ids:
        """The form of a leaf, and for a phrase that of its last leaf."""
        return self.shard.column("form")[self.shard.nodes.take(self.shard.order.last(nodes))]

    def by_yield(self) -> KeyedObjects:
        """The phrases that have words, keyed by where those start and end."""
        return KeyedObjects(self.phrases, [self.start[self.phrases], self.end[self.phrases]])

    def by_ancestor(self, shared: Ids) -> KeyedObjects:
        """The phrases that are still unaligned, keyed by the lowest aligned phrase above them.

        `shared` gives an aligned node the number that its partner gets too.
        """
        left_over = self.phrases[shared[self.phrases] == 0]
        above = nearest(self.parents, shared > 0)[left_over] if len(left_over) else left_over
        return KeyedObjects(left_over, [self.shard.graph[left_over], shared[above]])

    def by_gap(self) -> KeyedObjects:
        """The tops of the wordless trees, keyed by the gap between words in which they stand."""
        tops = self.wordless[~mask_of(self.wordless, self.shard.size)[self.parents[self.wordless]]]
        return KeyedObjects(tops, [self.shard.graph[tops], self.start[tops]])

    def by_parent(self, parents: Ids, shared: Ids) -> KeyedObjects:
        """The wordless children of some aligned nodes, keyed by their parents."""
        children = self.wordless[np.isin(self.parents[self.wordless], parents)]
        return KeyedObjects(children, [shared[self.parents[children]]])


def sisters(shard: Shard) -> tuple[Ids, Ids]:
    """For each node, the sister before it and the one after it, or 0."""
    parents = shard.parents
    children = shard.nodes[parents[shard.nodes] > 0]
    children = children[np.argsort(parents[children], kind="stable")]
    related = parents[children[:-1]] == parents[children[1:]]
    earlier, later = children[:-1][related], children[1:][related]
    return scatter(later, earlier, shard.size), scatter(earlier, later, shard.size)


def align_trees(left: Shard, right: Shard, graphs: Mask, right_of: Ids) -> None:
    """Add the phrases and empty nodes of some graphs to `right_of`.

    Phrases with equal yields come first, then those whose yields overlap, and then the trees
    without words, from the top down.
    """
    left_trees, right_trees = (
        Trees(left, np.flatnonzero(right_of), graphs),
        Trees(right, right_of, graphs),
    )
    right_shared = scatter(right_of, right_of, right.size)

    def align(left_nodes: KeyedObjects, right_nodes: KeyedObjects, gain: Gain) -> tuple[Ids, Ids]:
        """Align the nodes of each key for the most gain, and return the new pairs."""
        found, partners = best_in_order(left, left_nodes, right_nodes, gain)
        right_of[found] = right_shared[partners] = partners
        return found, partners

    def likeness(lefts: Ids, rights: Ids) -> Ids:
        """The gain of each pair by how alike its labels are."""
        same_stem = left_trees.stem(lefts) == right_trees.stem(rights)
        same_label = left_trees.label[lefts] == right_trees.label[rights]
        return np.select([same_label, same_stem], [SAME_LABEL, SAME_STEM], UNLIKE)

    def overlap(lefts: Ids, rights: Ids) -> Ids:
        """The words that two phrases share, as a part of all that they span. Stems must agree."""
        starts = left_trees.start[lefts], right_trees.start[rights]
        ends = left_trees.end[lefts], right_trees.end[rights]
        common = (np.minimum(*ends) - np.maximum(*starts)).clip(0)
        total = (np.maximum(*ends) - np.minimum(*starts)).clip(1)
        share = np.ceil(OVERLAP_STEPS * (common / total)).astype(np.int32)
        return np.where(left_trees.stem(lefts) == right_trees.stem(rights), share, 0)

    def wordless(lefts: Ids, rights: Ids) -> Ids:
        """The gain of nodes of one type without words. They must share a stem, form or parent."""
        same_form = left_trees.form(lefts) == right_trees.form(rights)
        same_parent = right_of[left_trees.parents[lefts]] == right_trees.parents[rights]
        gain = likeness(lefts, rights) + SAME_FORM * same_form + SAME_PARENT * same_parent
        same_type = left_trees.type[lefts] == right_trees.type[rights]
        return np.where(same_type & (gain > UNLIKE), gain, 0)

    align(left_trees.by_yield(), right_trees.by_yield(), likeness)
    align(left_trees.by_ancestor(right_of), right_trees.by_ancestor(right_shared), overlap)
    found, partners = align(left_trees.by_gap(), right_trees.by_gap(), wordless)
    while len(found):
        below = left_trees.by_parent(found, right_of), right_trees.by_parent(partners, right_shared)
        found, partners = align(*below, wordless)
