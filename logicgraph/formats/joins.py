"""What follows from a join, before all else that follows from a rewrite.

The followers compare two versions of a sentence, which may have been split but not joined. So they
are given an input in which the joins have been made already, with its text and its references.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from logicgraph.formats.conllu import references
from logicgraph.formats.tokens.layouts import tokens_of, with_tokens
from logicgraph.formats.tokens.marks import MARKS, SPACES_BEFORE, TEXT, marked_gaps
from logicgraph.formats.tokens.surface import Surface, joined
from logicgraph.graph import joining
from logicgraph.graph.arrays import NO_IDS, Ids, nearest, run_starts
from logicgraph.graph.changes import Changes
from logicgraph.graph.part_ids import ID, PARALLEL_ID
from logicgraph.graph.regrouping import table_of
from logicgraph.graph.sentences import DERIVED, origins
from logicgraph.graph.shard import Fault, Shard

LOST = "comments of sentences that were joined to another"


class Rebased(NamedTuple):
    """Two versions of a shard, of which the later has only split and discarded sentences."""

    before: Shard
    after: Shard
    heirs: Ids
    """For each graph that was read, the graph of `before` that has its objects."""
    loss: Fault = Fault(LOST, NO_IDS, ())


def rebased(before: Shard, after: Shard) -> Rebased:
    """The two versions, with each run of sentences that joins have linked as one in the first."""
    heirs = _heirs(before, after)
    if not after.grouping or not joining.are_joined(heirs).any():
        return Rebased(before, after, heirs)
    merged = joining.merged(before, heirs)
    whole, columns = references.followed(before, merged), {}
    for name in Changes(merged, whole).attributes:
        nodes = before.nodes[~Changes(before, after).values_differ(name, before.nodes)]
        columns[name] = after.column(name).written(nodes, whole.column(name)[nodes])
    grouping = replace(after.grouping, origins=heirs.take(after.grouping.origins))
    result = replace(after, attributes={**after.attributes, **columns}, grouping=grouping)
    if TEXT in before.meta:
        texts, old, new = _texts(before, heirs), before.comment(TEXT), after.comment(TEXT)
        is_as_read = new.eq_missing(old.gather(origins(after))) & new.is_not_null()
        new = texts.gather(grouping.origins).fill_null(new).zip_with(is_as_read, new)
        whole = replace(whole, comments={**whole.comments, TEXT: texts})
        result = replace(result, comments={**result.comments, TEXT: new})
    if after.layout.format == "jsonl" and len(tokens := tokens_of(before)):
        # Or they would go with the line that had them.
        whole, result = with_tokens(whole, tokens), with_tokens(result, tokens)
    return Rebased(whole, result, heirs, _lost_comments(before, after, heirs))


def _heirs(before: Shard, after: Shard) -> Ids:
    """For each graph, the first of those that joins have linked it to."""
    graphs = np.arange(before.graph_count)
    if not after.grouping:
        return graphs
    earlier = graphs.copy()
    now_in = origins(after).take(after.graph.take(before.nodes))
    np.minimum.at(earlier, before.graph.take(before.nodes), now_in)
    # `nearest` counts from 1.
    return nearest(np.append([0], earlier + 1), np.append([False], earlier == graphs))[1:] - 1


def _texts(shard: Shard, heirs: Ids) -> pl.Series:
    """The text of each graph, after which come those of the graphs that go into it."""
    texts, surface = shard.comment(TEXT), Surface.of(shard, joining.are_joined(heirs))
    if not len(surface.words):
        return texts
    marks = {name: surface.values(name) for name in MARKS}
    gaps = marked_gaps(pl.DataFrame(marks | {SPACES_BEFORE: marks[SPACES_BEFORE].shift(-1)}))
    graphs = shard.graph.take(surface.first[surface.is_first])
    spelt = joined(surface.forms + gaps, surface.sentences).str.strip_chars()
    parts = texts.gather(graphs).fill_null(spelt) + gaps.filter(surface.is_last)
    firsts = heirs.take(graphs)[run_starts(heirs.take(graphs))]
    wholes = joined(parts, heirs.take(graphs)).str.strip_chars()
    has_text = texts.gather(firsts).is_not_null()
    return texts.clone().scatter(firsts[has_text.to_numpy()], wholes.filter(has_text))


def _lost_comments(before: Shard, after: Shard, heirs: Ids) -> Fault:
    """Each comment of a later sentence that the whole does not have, such as its `newpar`."""
    if not (names := [name for name in before.meta if name not in (ID, TEXT, "tree", *DERIVED)]):
        return Fault(LOST, NO_IDS, ())
    old, new = (table_of({name: s.comment(name) for name in names}) for s in (before, after))
    old = old.with_columns(heir=pl.Series(heirs, dtype=pl.Int32).gather(old["graph"]))
    old = old.filter(pl.col("heir") != pl.col("graph"))
    both = old.join(new, left_on=["heir", "name"], right_on=["graph", "name"], how="left")
    now = pl.col("value_right")
    is_kept = now.str.contains(pl.col("value"), literal=True) | (pl.col("name") == PARALLEL_ID)
    return Fault(LOST, both.filter(now.is_null() | ~is_kept)["graph"].to_numpy(), ())
