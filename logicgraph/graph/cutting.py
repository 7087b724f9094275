"""Cuts in sentences: the part that each node goes to, and the cuts that cannot be made."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from logicgraph.graph.arrays import (
    Ids,
    Mask,
    distinct_rows,
    mask_of,
    nearest,
    over_subtrees,
    scatter,
)
from logicgraph.graph.shard import NODE, Fault, Shard

LEAVES = ("word", "empty", "metadata", "root")
"""The nodes that stand at a place of their own. Any other is where its edges lead."""
WRAPPERS = ("ROOT", "TOP", "S1")
"""The labels of a top phrase that only holds a tree together, as one without a label does."""
INDIVISIBLE = {
    "a multiword token": ("member",),
    "a phrase": ("child",),
    "a predicate and its roles": ("target", "cotarget", "role", "part", "trace", "link"),
}
"""What no cut may part, by the types of its edges."""


class Cuts:
    """Cuts before some nodes of a shard. One with no word on either side is none.

    The *parts* of all graphs are numbered as one series: the graphs' first parts by their graphs,
    and then the part after each cut.
    """

    def __init__(self, shard: Shard, nodes: Ids) -> None:
        self.shard, order = shard, shard.order
        nodes = nodes[shard.kind.take(nodes) == NODE]
        nodes = nodes[~shard.has_type(nodes, "root")]
        if not shard.has_type(nodes, *LEAVES).all():
            ranks = scatter(shard.nodes, np.arange(len(shard.nodes)), shard.size)
            nodes = shard.nodes.take(_lowest(shard, ranks).take(nodes))
        nodes = nodes.take(np.argsort(order.rank(nodes)))
        graphs, offsets = shard.graph.take(nodes), order.start(nodes)
        lengths = np.bincount(shard.graph.take(shard.words), minlength=shard.graph_count)
        rows = distinct_rows([graphs, offsets])
        self.nodes: Ids = nodes[rows[(offsets[rows] > 0) & (offsets[rows] < lengths[graphs[rows]])]]
        """The first node after each cut, in order."""
        self.graphs: Ids = shard.graph.take(self.nodes)

    @cached_property
    def parts(self) -> Ids:
        """For each node, its part."""
        shard, nodes = self.shard, self.shard.nodes
        graphs = shard.graph.take(nodes)
        last_cut = np.searchsorted(shard.order.rank(self.nodes), np.arange(len(nodes)), "right") - 1
        is_cut_off = (last_cut >= 0) & (self.graphs.take(last_cut) == graphs)
        parts = np.where(is_cut_off, shard.graph_count + last_cut, graphs)
        parts = scatter(nodes, parts, shard.size)
        empties = nodes[shard.has_type(nodes, "empty")]
        following = np.searchsorted(shard.order.rank(shard.words), shard.order.rank(empties))
        following = shard.words.take(following, mode="clip")
        # An empty node right before a cut may belong with the word after it.
        moves = shard.graph.take(following) == shard.graph.take(empties)
        moves &= (parts.take(following) > parts.take(empties)) & self._lean_forward(parts)[empties]
        parts[empties[moves]] = parts.take(following[moves])
        return _lowest(shard, parts)

    def _lean_forward(self, parts: Ids) -> Mask:
        """The nodes that are tied to a later part rather than to their own."""
        shard = self.shard
        if shard.has_phrases:  # a leaf goes with the highest phrase above it that is no wrapper
            parents = np.where(self.tops.take(shard.parents), 0, shard.parents)
            latest = over_subtrees(parents, parts, np.maximum)
            return latest.take(nearest(parents, parents == 0)) > parts
        # Dependents count double, since the head of an elided predicate is in the clause before.
        edges, votes = shard.adjacency(), np.zeros(shard.size, int)
        ends = (edges.sources, edges.targets, 2), (edges.targets, edges.sources, 1)
        for own, others, weight in ends:
            is_later = parts.take(others) > parts.take(own)
            np.add.at(
                votes, own, np.where(is_later, weight, -weight) * shard.has_type(others, "word")
            )
        return votes > 0

    @cached_property
    def tops(self) -> Mask:
        return tops_of(self.shard)

    def refusals(self) -> Iterator[Fault]:
        """The cuts through what is indivisible, by the node after each."""
        shard, parts = self.shard, self.parts
        for noun, types in INDIVISIBLE.items():
            edges = shard.adjacency(types)
            sources, targets = parts.take(edges.sources), parts.take(edges.targets)
            crosses = (sources != targets) & ~self.tops.take(edges.sources)
            crosses &= shard.graph.take(edges.sources) == shard.graph.take(edges.targets)
            cuts = np.unique(np.maximum(sources, targets)[crosses]) - shard.graph_count
            cause = f"a split would divide {noun}"
            yield Fault(cause, self.graphs.take(cuts), (self.nodes.take(cuts),))


def tops_of(shard: Shard) -> Mask:
    """The nodes that each sentence needs one of: a root node, or a wrapper around a tree."""
    nodes = shard.nodes
    labels = shard.column("label")[nodes]
    is_wrapper = (labels == 0) | np.isin(labels, shard.symbols.find_all(WRAPPERS))
    is_wrapper &= shard.has_type(nodes, "phrase") & (shard.heads.take(nodes) == 0)
    return mask_of(nodes[is_wrapper | shard.has_type(nodes, "root")], shard.size)


def _lowest(shard: Shard, values: Ids) -> Ids:
    """The values of the nodes, in which one that is no leaf has the lowest that it leads to."""
    highest, nodes = np.iinfo(values.dtype).max, shard.nodes
    if shard.has_phrases:
        is_phrase = mask_of(nodes[shard.has_type(nodes, "phrase")], shard.size)
        of_leaves = over_subtrees(shard.parents, np.where(is_phrase, highest, values), np.minimum)
        values = np.where(is_phrase & (of_leaves < highest), of_leaves, values)
    edges = shard.adjacency()
    is_inner = ~shard.has_type(edges.sources, *LEAVES, "phrase")
    is_inner &= shard.has_type(edges.targets, *LEAVES, "phrase")
    is_inner &= shard.graph.take(edges.sources) == shard.graph.take(edges.targets)
    sources, targets = edges.sources[is_inner], edges.targets[is_inner]
    lowest = values.copy()
    lowest[sources] = highest
    np.minimum.at(lowest, sources, values.take(targets))
    return lowest
