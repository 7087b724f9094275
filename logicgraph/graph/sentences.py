"""Edits of whole sentences: their comments, splits, joins and discards.

While rules run, graphs keep their numbers as objects do: the later part of a split graph gets the
next number, and a graph that is discarded, or joined to another, stays as an empty one.
`regrouped` then puts them in written order.

An edit that cannot be made is noted in the shard's `refusals`, and `faults` tells of it.
Each function returns the shard itself if it has changed nothing.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.graph import joining, part_ids
from logicgraph.graph.arrays import (
    Ids,
    distinct_rows,
    find_rows,
    kept,
    mask_of,
    run_starts,
    scatter,
)
from logicgraph.graph.build import Builder
from logicgraph.graph.cutting import Cuts
from logicgraph.graph.part_ids import ID, PARALLEL_ID
from logicgraph.graph.regrouping import ByName, Regrouping, Regroups, SentenceEdit, table_of
from logicgraph.graph.rooting import rooted
from logicgraph.graph.shard import EDGE, GONE, Fault, Grouping, Shard

DERIVED = ("file", "document")
"""The names that `meta` answers for every graph. They follow from where it stands."""
NO_NEIGHBOURS = "a sentence is joined to one that was not its neighbour in the whole corpus"


def origins(shard: Shard) -> Ids:
    """For each graph, the one that it was split from, or else itself."""
    return shard.grouping.origins if shard.grouping else np.arange(shard.graph_count)


def with_meta(shard: Shard, name: str, graphs: Ids, values: pl.Series) -> Shard:
    """The shard in which these graphs have these values of a comment. A null unsets it."""
    if not len(graphs):
        return shard
    if name in DERIVED:
        return _refusing(shard, [Fault(f"meta.{name} cannot be set or unset", graphs, ())])
    old = shard.comment(name)
    new = old.clone().scatter(graphs, values.cast(pl.String))
    changed = new.ne_missing(old).arg_true().to_numpy()
    if not len(changed):
        return shard
    if cause := _refusal(shard, SentenceEdit.COMMENT):
        return _refusing(shard, [Fault(cause, changed, ())])
    grouping = shard.grouping
    if grouping and name == ID:
        grouping = replace(grouping, stems=grouping.stems.clone().scatter(changed, None))
    return replace(shard, comments={**shard.comments, name: new}, grouping=grouping)


def discard(shard: Shard, graphs: Ids) -> Shard:
    """The shard in which these graphs are empty, and are not to be written."""
    grouping = _grouping(shard)
    graphs = graphs[~grouping.is_discarded.take(graphs)]
    if not len(graphs):
        return shard
    if cause := _refusal(shard, SentenceEdit.DISCARD):
        return _refusing(shard, [Fault(cause, graphs, ())])
    is_discarded = grouping.is_discarded | mask_of(graphs, shard.graph_count)
    is_gone = is_discarded.take(shard.graph)
    is_gone |= is_gone.take(shard.source) & (shard.kind == EDGE)  # an edge to another sentence
    return replace(
        shard,
        kind=np.where(is_gone, np.int8(GONE), shard.kind),
        nodes=kept(shard.nodes, ~is_gone.take(shard.nodes)),
        adjacencies={},
        grouping=replace(grouping, is_discarded=is_discarded),
    )


def split(shard: Shard, words: Ids) -> Shard:
    """The shard in which each of these words, or other nodes, begins a graph."""
    cuts = Cuts(shard, words)
    if not len(cuts.nodes):
        return shard
    if cause := _refusal(shard, SentenceEdit.SPLIT):
        return _refusing(shard, [Fault(cause, cuts.graphs, (cuts.nodes,))])
    if refusals := [fault for fault in cuts.refusals() if len(fault.graphs)]:
        is_refused = np.isin(cuts.graphs, np.concatenate([fault.graphs for fault in refusals]))
        return split(_refusing(shard, refusals), cuts.nodes[~is_refused])
    sources = np.concatenate([np.arange(shard.graph_count), cuts.graphs])
    parted = _parted(shard, cuts, sources)
    parted = replace(parted, grouping=_with_parts(_grouping(shard), sources, shard.comment(ID)))
    # The layout keeps the comments as they were read, so that a check can tell the edited ones.
    regrouping = Regrouping(replace(shard, comments={}), sources)
    edited = ByName(regrouping.comments(table_of(shard.comments)), len(sources))
    nothing = pl.repeat(None, len(sources), dtype=pl.String, eager=True)
    comments = {name: edited.get(name, nothing) for name in shard.comments}
    parted = replace(parted, layout=regrouping.layout(), comments=comments)
    parted = replace(parted, omitted=regrouping.omitted(), skipped=regrouping.skipped())
    if _refusal(parted, SentenceEdit.COMMENT):
        return parted
    lettered = with_meta(parted, ID, *part_ids.lettered(parted, cuts.graphs))
    return replace(lettered, grouping=parted.grouping)


def join(shard: Shard, graphs: Ids, documents: Ids) -> Shard:
    """The shard in which each of these graphs continues the one before it in its document."""
    if len(graphs) and (cause := _refusal(shard, SentenceEdit.JOIN)):
        return _refusing(shard, [Fault(cause, np.unique(graphs), ())])
    grouping, heirs = _grouping(shard), np.arange(shard.graph_count)
    living = grouping.sequence[~grouping.is_discarded.take(grouping.sequence)]
    stays = ~mask_of(graphs, shard.graph_count).take(living) | run_starts(documents.take(living))
    if shard.skipped is not None:
        follows_gap = ~stays & run_starts(shard.skipped.take(living))
        shard = _refusing(shard, [Fault(NO_NEIGHBOURS, living[follows_gap], ())])
        stays |= follows_gap
    if stays.all():
        return shard
    heirs[living] = living[stays].take(np.cumsum(stays) - 1)
    result = joining.wrapped(joining.merged(shard, heirs), heirs)
    if not _refusal(shard, SentenceEdit.COMMENT):
        for name, owners, values in joining.comments(shard, heirs, living):
            result = result if name in DERIVED else with_meta(result, name, owners, values)
    grouping = _grouping(result)
    is_discarded = grouping.is_discarded | mask_of(living[~stays], shard.graph_count)
    return replace(result, grouping=replace(grouping, is_discarded=is_discarded))


def regrouped(shard: Shard) -> Shard:
    """The shard with its graphs in written order, less the discarded. There may be none left."""
    if not (grouping := shard.grouping):
        return shard
    sequence = grouping.sequence
    graphs = sequence[~grouping.is_discarded.take(sequence)]
    if PARALLEL_ID in shard.meta:
        shard = with_meta(shard, PARALLEL_ID, *part_ids.parallel(shard, graphs))
    regrouping = Regrouping(shard, graphs)
    result = replace(
        regrouping.renumbered(), layout=regrouping.layout(), comments={}, grouping=None, refusals=()
    )
    result = replace(result, omitted=regrouping.omitted(), skipped=regrouping.skipped())
    if not len(graphs):  # no place is left to tell which file it is a stretch of
        result = replace(result, context={"file": shard.layout.place(0).path})
    # The layout has the edited comments now. The shard still names them, for a diff to show.
    return replace(result, comments={name: result.comment(name) for name in shard.comments})


def sources_in(before: Shard, after: Shard) -> Ids:
    """For each graph of a regrouped shard, the one of an earlier version that it comes from."""
    nodes = after.nodes[after.nodes < before.size]
    old, new = before.graph.take(nodes), after.graph.take(nodes)
    if after.graph_count == before.graph_count and np.array_equal(old, new):
        return np.arange(after.graph_count)
    # Joined graphs count as their first, and one that has none of its old nodes as the one before.
    return np.maximum.accumulate(scatter(new[::-1], old[::-1], after.graph_count))


def faults(shard: Shard) -> Iterator[Fault]:
    """The edits that were refused, and what the format cannot hold of the graphs that are left."""
    yield from shard.refusals
    yield from (undiscarded(shard, fault) for fault in shard.layout.faults(shard))


def undiscarded(shard: Shard, fault: Fault) -> Fault:
    """The fault without its instances in discarded graphs."""
    if not shard.grouping:
        return fault
    return _instances(fault, np.flatnonzero(~shard.grouping.is_discarded.take(fault.graphs)))


def _instances(fault: Fault, rows: Ids) -> Fault:
    return Fault(fault.cause, fault.graphs[rows], tuple(column[rows] for column in fault.witnesses))


def _refusal(shard: Shard, edit: SentenceEdit) -> str:
    return shard.layout.refusal(edit) if isinstance(shard.layout, Regroups) else ""


def _refusing(shard: Shard, refusals: Iterable[Fault]) -> Shard:
    """The shard with these refusals noted. One that it has is no change, so that a repeat ends."""
    for fault in refusals:
        for old in (old for old in shard.refusals if old.cause == fault.cause):
            found = find_rows([fault.graphs, *fault.witnesses], [old.graphs, *old.witnesses])
            fault = _instances(fault, np.flatnonzero(found < 0))
        if len(fault.graphs):
            shard = replace(shard, refusals=(*shard.refusals, fault))
    return shard


def _grouping(shard: Shard) -> Grouping:
    graphs = np.arange(shard.graph_count)
    no_stems = pl.repeat(None, len(graphs), dtype=pl.String, eager=True)
    return shard.grouping or Grouping(graphs, graphs, np.zeros(len(graphs), bool), no_stems)


def _parted(shard: Shard, cuts: Cuts, sources: Ids) -> Shard:
    """The nodes and edges in their parts. Each later part gets a copy of its graph's top node."""
    graph = np.where(shard.kind == GONE, shard.graph, cuts.parts)
    edges = np.flatnonzero(shard.kind == EDGE)
    graph[edges] = graph.take(shard.target.take(edges))
    old_tops = shard.nodes[cuts.tops.take(shard.nodes)]
    old_tops = old_tops[distinct_rows([shard.graph.take(old_tops)])]
    tops = scatter(shard.graph.take(old_tops), old_tops, shard.graph_count).take(sources)
    later = shard.graph_count + np.flatnonzero(tops[shard.graph_count :])
    builder = Builder(replace(shard, graph=graph, graph_count=len(sources)))
    copied = {name: shard.column(name)[tops[later]] for name in ("type", "label")}
    tops[later] = builder.add_nodes(later, **{k: v for k, v in copied.items() if v.any()})
    nodes = np.concatenate([tops[later], shard.nodes])
    order = np.argsort(np.append(graph, later).take(nodes), kind="stable")
    return rooted(builder.shard(nodes=nodes.take(order)), tops, sources)


def _with_parts(grouping: Grouping, sources: Ids, ids: pl.Series) -> Grouping:
    """The grouping in which each later part follows the one before it."""
    ranks = np.argsort(grouping.sequence).take(sources)
    split_graphs = sources[len(ids) :]
    stems = grouping.stems.fill_null(ids).gather(split_graphs)
    return Grouping(
        grouping.origins.take(sources),
        np.argsort(ranks, kind="stable"),
        grouping.is_discarded.take(sources),
        grouping.stems.clone().scatter(split_graphs, stems).gather(sources),
    )
