"""Marks of spacing that edits have put where CoNLL-U allows none, and that are taken away."""

import re

import numpy as np
import polars as pl

from logicgraph.formats.base import layout_as_read
from logicgraph.formats.conllu.layout import ConlluLayout
from logicgraph.formats.faults import having
from logicgraph.formats.tokens.layouts import conll_graphs, tokens_of, with_tokens
from logicgraph.formats.tokens.marks import MARKS, SPACE_AFTER
from logicgraph.graph.arrays import Ids, mask_of, run_starts
from logicgraph.graph.build import Builder
from logicgraph.graph.changes import Changes
from logicgraph.graph.sentences import origins
from logicgraph.graph.shard import Shard

PARAGRAPH = re.compile(r"new(doc|par)(\s|$)")
"""The names of the comments of a sentence that begins a paragraph."""


def without_stray_marks(before: Shard, after: Shard) -> Shard:
    """`after` with no new mark on an empty node, and no new `SpaceAfter=No` before a paragraph."""
    changes = Changes(before, after)
    is_marked = not set(MARKS).isdisjoint(changes.attributes)
    if is_marked or "type" in changes.attributes:
        after = _without_those_of_empty_nodes(changes)
    is_regrouped = after.grouping is not None or any(map(PARAGRAPH.match, after.comments))
    may_be_glued = is_marked or is_regrouped or after.layout is not before.layout
    if not may_be_glued or not len(words := _glued_to_paragraphs(after)):
        return after
    was_glued = mask_of(before.graph[_glued_to_paragraphs(before)], before.graph_count)
    words = words[(~was_glued & conll_graphs(before))[origins(after)[after.graph[words]]]]
    tokens = tokens_of(after)
    if len(rows := np.flatnonzero(np.isin(tokens.last, words))):
        nulls = pl.repeat(None, len(rows), dtype=pl.String, eager=True)
        after = with_tokens(after, tokens.with_values(SPACE_AFTER, rows, nulls))
    return unmarked(after, SPACE_AFTER, words)


def unmarked(shard: Shard, name: str, nodes: Ids) -> Shard:
    """The shard in which the nodes do not have this mark."""
    if not len(marked := having(shard, name, nodes)):
        return shard
    builder = Builder(shard)
    builder.write(name, marked, np.zeros_like(marked))
    return builder.shard()


def _without_those_of_empty_nodes(changes: Changes) -> Shard:
    after = changes.after
    empties = after.nodes[after.has_type(after.nodes, "empty")]
    is_new = changes.values_differ("type", empties)
    for name in MARKS:
        marked = having(after, name, empties[is_new | changes.values_differ(name, empties)])
        if len(marked):
            after = unmarked(after, name, marked[conll_graphs(after)[after.graph[marked]]])
    return after


def _glued_to_paragraphs(shard: Shard) -> Ids:
    """The last words of the sentences that have no space after them, and end a paragraph."""
    sequence = shard.grouping.sequence if shard.grouping else np.arange(shard.graph_count)
    places = np.argsort(sequence)
    lasts = shard.words[np.roll(run_starts(shard.graph[shard.words]), -1)]
    lasts = lasts[np.argsort(places[shard.graph[lasts]])]
    tokens = tokens_of(shard)
    glued = tokens.last[tokens.values(SPACE_AFTER).is_not_null().to_numpy()]
    is_glued = np.isin(lasts, glued) | (shard.column(SPACE_AFTER)[lasts] > 0)
    if not is_glued.any():
        return lasts[:0]
    begins = np.zeros(shard.graph_count, bool)
    for name in filter(PARAGRAPH.match, shard.meta):
        begins |= shard.meta[name].is_not_null().to_numpy()
    # A paragraph that a discarded sentence began is begun by the next, so they are counted.
    begun = np.cumsum(begins[sequence])
    paragraphs = begun[places[shard.graph[lasts]]]
    layout = layout_as_read(shard)
    beyond = begun[-1] + (isinstance(layout, ConlluLayout) and layout.ends_paragraph)
    ends: Ids = lasts[is_glued & (np.diff(paragraphs, append=beyond) > 0)]
    return ends
