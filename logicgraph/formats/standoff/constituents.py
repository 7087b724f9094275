"""The node of a parse that stands for an entity (Liu 5.2)."""

import numpy as np

from logicgraph.graph.applying import apply
from logicgraph.graph.arrangement import Side
from logicgraph.graph.arrays import Ids, Mask, ending_in, mask_of, ranges, scatter
from logicgraph.graph.edits import AddEdges, AddNodes, Batch, Delete, Prune, Write
from logicgraph.graph.shard import Shard

ADDED_PHRASE = "NP"


def constituents(shard: Shard, starts: Ids, ends: Ids) -> tuple[Shard, Ids]:
    """The node for each span of `shard.words`, in a shard that has a phrase for each.

    Without phrases, it is the last word of the span whose head lies outside it.
    """
    if not shard.has_phrases:
        return shard, head_words(shard, starts, ends)
    pending = np.argsort(starts - ends, kind="stable")  # the longest first
    while len(pending := pending[~_Spans(shard).matched(starts[pending], ends[pending])]):
        # Spans that overlap take turns.
        turns, words = ranges(starts[pending], (ends - starts)[pending])
        first = np.full(len(shard.words), len(pending))
        np.minimum.at(first, words, turns)
        waits = mask_of(turns[first[words] != turns], len(pending))
        shard = _pruned(_bracketed(shard, starts[pending[~waits]], ends[pending[~waits]]))
        pending = pending[waits]
    return shard, lowest_nodes(shard, starts, ends)


def lowest_nodes(shard: Shard, starts: Ids, ends: Ids) -> Ids:
    """The lowest node above each span. A phrase of one word stands for that word."""
    spans = _Spans(shard)
    nodes = spans.covering(starts, ends)
    nodes = np.where(nodes > 0, nodes, shard.words[ends - 1])
    above = shard.parents[nodes]
    alone = (nodes == shard.words[starts]) & (spans.ends - spans.starts == 1)[above]
    return np.where(alone, above, nodes)


def head_words(shard: Shard, starts: Ids, ends: Ids) -> Ids:
    """For each span, its last word whose head is outside it."""
    words, edges = shard.words, shard.adjacency(("dep",)).edges
    number = scatter(words, np.arange(len(words)) + 1, shard.size) - 1
    head = number[scatter(shard.target[edges], shard.source[edges], shard.size)[words]]
    spans, members = ranges(starts, ends - starts)
    leaves = (head[members] < starts[spans]) | (head[members] >= ends[spans])
    chosen = starts.copy()
    np.maximum.at(chosen, spans[leaves], members[leaves])
    return words[chosen]


class _Spans:
    """Where each node starts and ends in `shard.words`."""

    def __init__(self, shard: Shard) -> None:
        nodes, self._shard = shard.nodes, shard
        before = np.searchsorted(shard.graph[shard.words], shard.graph[nodes])
        self.starts = scatter(nodes, before + shard.order.start(nodes), shard.size)
        self.ends = scatter(nodes, before + shard.order.end(nodes), shard.size)

    def covering(self, starts: Ids, ends: Ids) -> Ids:
        """The lowest node above all the words of each span, or 0."""
        nodes, parents = self._shard.words[starts], self._shard.parents
        while (short := (nodes > 0) & (self.ends[nodes] < ends)).any():
            nodes = np.where(short, parents[nodes], nodes)
        return nodes

    def matched(self, starts: Ids, ends: Ids) -> Mask:
        nodes = self.covering(starts, ends)
        return np.asarray((self.starts[nodes] == starts) & (self.ends[nodes] == ends))


def _bracketed(shard: Shard, starts: Ids, ends: Ids) -> Shard:
    """Moves the largest nodes within each span to a new phrase. The spans do not overlap."""
    spans, nodes = _Spans(shard), shard.nodes
    owners, words = ranges(starts, ends - starts)
    owner = (scatter(words, owners + 1, len(shard.words) + 1) - 1)[spans.starts]
    start, end = ending_in(starts, 0)[owner], ending_in(ends, 0)[owner]
    within = (spans.ends <= end) & (spans.ends > start) & (spans.starts < end)
    moved = nodes[within[nodes] & ~within[shard.parents[nodes]]]
    firsts = moved[np.unique(owner[moved], return_index=True)[1]]

    batch, symbols, edges = Batch(shard), shard.symbols, shard.adjacency(("child",)).edges
    phrases, above = batch.new_objects(len(starts)), spans.covering(starts, ends)
    bundles = np.zeros_like(phrases)
    batch.edits.append(AddNodes(bundles, phrases, firsts, Side.BEFORE))
    for name, value in ("type", "phrase"), ("label", ADDED_PHRASE):
        batch.edits.append(Write(bundles, phrases, name, bundles + symbols.add(value)))
    batch.edits.append(Write(bundles, phrases, "sentence", shard.column("sentence")[firsts]))
    old = edges[mask_of(moved, shard.size)[shard.target[edges]]]
    batch.edits.append(Delete(np.zeros_like(old), old))
    sources = np.concatenate([above[above > 0], phrases[owner[moved]]])
    targets = np.concatenate([phrases[above > 0], moved])
    none, new = np.zeros_like(sources), batch.new_objects(len(sources))
    batch.edits.append(AddEdges(none, new, sources, targets, none + symbols.add("child"), none))
    return apply(batch).shard


def _pruned(shard: Shard) -> Shard:
    """The shard without the phrases whose children all went to the spans on either side."""
    phrases = shard.nodes[shard.has_type(shard.nodes, "phrase")]
    bare = phrases[~mask_of(shard.parents, shard.size)[phrases]]
    return apply(Batch(shard, [Prune(np.zeros_like(bare), bare)])).shard
