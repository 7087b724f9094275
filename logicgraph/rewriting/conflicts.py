"""What bundles of edits claim, which of them cannot stand together, and which of them win."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from logicgraph.formats import ANY_GRAPH
from logicgraph.graph import edits
from logicgraph.graph.applying import Applied, apply, pruned_in_graphs
from logicgraph.graph.arrangement import Side, sisters_between
from logicgraph.graph.arrays import (
    Ids,
    Mask,
    concatenate,
    depths,
    distinct_rows,
    factorize,
    mask_of,
    nearest,
    pack,
    ranges,
    run_starts,
    scatter,
)
from logicgraph.graph.edits import Batch, merged
from logicgraph.graph.parts import each_member
from logicgraph.graph.shard import EDGE, TREE_TYPES, Shard
from logicgraph.rewriting.trees import trees


class Claims(NamedTuple):
    """Rows of a bundle, a key and a value. Bundles that claim two values of a key conflict."""

    bundles: Ids
    keys: Ids
    values: Ids


def claims_of(batch: Batch) -> Iterator[Claims]:
    """The claims on each attribute, on heads, places and ends of edges, and on existence."""
    batch = replace(batch, shard=batch.shard.sentences or batch.shard)
    shard, writes = batch.shard, batch.of(edits.Write)
    for name in dict.fromkeys(write.name for write in writes):
        yield from _on_attribute(shard, [write for write in writes if write.name == name])
    yield from _on_comments(batch)
    if tokens := [_spanning(shard, s) for s in batch.of(edits.Span) if s.type == "token"]:
        yield Claims(*(concatenate(column) for column in zip(*tokens, strict=True)))

    tree_types = [shard.symbols.find(name) for name in TREE_TYPES]
    heads = [edit.rows(np.isin(edit.types, tree_types)) for edit in batch.of(edits.Connect)]
    if heads and shard.layout.format in ANY_GRAPH:
        # These formats hold any graph. One end of an edge may be a new node.
        in_tree = np.pad(trees(shard)[shard.graph], (0, batch.added_count))
        heads = [edit.rows(in_tree[edit.sources] | in_tree[edit.targets]) for edit in heads]
    heads += [_wrapping(shard, wrap) for wrap in batch.of(edits.Wrap)]
    attachments = pack([merged(heads, "sources"), merged(heads, "labels")])
    yield Claims(merged(heads, "bundles"), merged(heads, "targets"), attachments)

    moved = batch.of(edits.MoveNodes)
    places = concatenate([move.anchors * len(Side) + move.side for move in moved])
    yield Claims(merged(moved, "bundles"), merged(moved, "objects"), places)

    yield from claims_on_ends(shard, batch.of(edits.MoveEdges))

    if deletions := batch.of(edits.Delete):
        needs = [pair for edit in batch.edits for pair in _needed(batch, edit)]
        needs += _pruned_above(batch, needs)
        bundles = concatenate([*(b for b, _ in needs), merged(deletions, "bundles")])
        objects = concatenate([*(o for _, o in needs), merged(deletions, "objects")])
        deleted = np.arange(len(objects)) >= sum(len(b) for b, _ in needs)
        contested = np.isin(objects, objects[deleted])
        yield Claims(bundles[contested], objects[contested], deleted[contested])


def claims_on_ends(shard: Shard, moved: Sequence[edits.MoveEdges]) -> Iterator[Claims]:
    """The claims on the sources of edges, and those on their targets."""
    for name, old in ("sources", shard.source), ("targets", shard.target):
        moves = [edit.rows(getattr(edit, name) != old[edit.objects]) for edit in moved]
        yield Claims(merged(moves, "bundles"), merged(moves, "objects"), merged(moves, name))


def _on_attribute(shard: Shard, writes: Sequence[edits.Write]) -> Iterator[Claims]:
    """The claims on one attribute. Bundles may change different parts or members of a value."""
    wholes = [write for write in writes if not isinstance(write, edits.Amend)]
    yield _on_values(wholes)
    if len(wholes) == len(writes):
        return
    amends = [np.full(len(write.objects), isinstance(write, edits.Amend)) for write in writes]
    yield Claims(merged(writes, "bundles"), merged(writes, "objects"), concatenate(amends))
    parts = [write for write in writes if isinstance(write, edits.WritePart)]
    for part in dict.fromkeys(write.part for write in parts):
        yield _on_values([write for write in parts if write.part == part])
    members = [write for write in writes if isinstance(write, edits.WriteMember)]
    removes = concatenate([np.full(len(write.objects), write.removes) for write in members])
    if removes.any() and not removes.all():
        rows, values = each_member(shard.symbols, merged(members, "values"))
        keys = factorize(pack([merged(members, "objects")[rows], values]))[1]
        yield Claims(merged(members, "bundles")[rows], keys, removes[rows])


def _on_values(writes: Sequence[edits.Write]) -> Claims:
    return Claims(*(merged(writes, column) for column in ("bundles", "objects", "values")))


def _on_comments(batch: Batch) -> Iterator[Claims]:
    """The claims on each comment of each sentence, or of each part of one after a split."""
    if not batch.of(edits.WriteComment):
        return
    shard, claims = batch.shard, defaultdict(list)
    places = _places(batch)
    starts = mask_of(shard.order.bounds[:-1], len(shard.nodes) + 1)
    for edit in batch.edits:
        if isinstance(edit, edits.Split):
            starts[places[edit.objects]] = True
        elif isinstance(edit, edits.WriteComment):
            parts = np.cumsum(starts)[places[edit.objects]]
            claims[edit.name].append(Claims(edit.bundles, parts, edit.values))
    for same in claims.values():
        yield Claims(*(concatenate(column) for column in zip(*same, strict=True)))


def _places(batch: Batch) -> Ids:
    """The rank at which each object stands: an edge at its target, a new node at its anchor."""
    shard, objects = batch.shard, np.arange(batch.shard.size)
    places = shard.order.rank(np.where(shard.kind == EDGE, shard.target, objects))
    places = np.pad(places, (0, batch.added_count))
    for nodes in batch.of(edits.AddNodes):
        places[nodes.objects] = places[nodes.anchors]
    for edges in batch.of(edits.AddEdges):
        places[edges.objects] = places[edges.targets]
    return places


def _spanning(shard: Shard, span: edits.Span) -> Claims:
    """The claims of new tokens on the nodes that were there before."""
    old, firsts, lasts = _old_ends(shard, span)
    ends = shard.order.rank(firsts), shard.order.rank(lasts)
    rows, ranks = ranges(np.minimum(*ends), np.abs(ends[0] - ends[1]) + 1)
    return Claims(span.bundles[old[rows]], ranks, span.objects[old[rows]])


def _old_ends(shard: Shard, wrap: edits.Wrap | edits.Span) -> tuple[Ids, Ids, Ids]:
    """The rows in which an end was there before, and their ends. That end stands for a new one."""
    firsts = np.where(wrap.anchors < shard.size, wrap.anchors, wrap.lasts)
    lasts = np.where(wrap.lasts < shard.size, wrap.lasts, firsts)
    old = np.flatnonzero(firsts < shard.size)
    return old, firsts[old], lasts[old]


def _wrapping(shard: Shard, wrap: edits.Wrap) -> edits.Connect:
    """The edges from the new phrases to the nodes that were there before."""
    old, firsts, lasts = _old_ends(shard, wrap)
    rank = shard.order.rank(np.arange(shard.size))
    rows, members = sisters_between(shard.nodes, rank, shard.parents, firsts, lasts)
    rows, none = old[rows], np.zeros_like(rows)
    return edits.Connect(wrap.bundles[rows], none, wrap.objects[rows], members, none, none)


def _pruned_above(batch: Batch, needs: Sequence[tuple[Ids, Ids]]) -> list[tuple[Ids, Ids]]:
    """The pruned nodes above the objects that edits need, since an edit needs those too."""
    shard, in_graphs = batch.shard, batch.of(edits.PruneInGraph)
    pruned = merged([*batch.of(edits.Prune), *in_graphs], "objects")
    if not len(pruned) or not needs:
        return []
    heads = shard.heads
    if in_graphs:  # there, a node only counts as below another if both go
        old = [edit.rows(edit.objects < shard.size) for edit in in_graphs]
        goes = pruned_in_graphs(shard, old, np.arange(shard.size)) | trees(shard)[shard.graph]
        edges = shard.adjacency(TREE_TYPES)
        within = goes[edges.sources] & goes[edges.targets]
        heads = scatter(edges.targets[within], edges.sources[within], shard.size)
    above = nearest(heads, mask_of(pruned[pruned < shard.size], shard.size))[heads]
    bundles, objects = (concatenate(column) for column in zip(*needs, strict=True))
    bundles, objects, found = bundles[objects < shard.size], objects[objects < shard.size], []
    for _ in range(min(depths(above).max(), len(pruned))):
        bundles, objects = bundles[above[objects] > 0], above[objects][above[objects] > 0]
        found.append((bundles, objects))
    return found


def _needed(batch: Batch, edit: edits.Edit) -> Iterator[tuple[Ids, Ids]]:
    """The objects that an edit works on, beside their bundles."""
    if isinstance(edit, edits.Delete | edits.OfSentences):
        return
    yield edit.bundles, edit.objects
    if isinstance(edit, edits.Connect):
        yield from ((edit.bundles, edit.sources), (edit.bundles, edit.targets))
    elif isinstance(edit, edits.Placement):
        yield edit.bundles, edit.anchors
        if isinstance(edit, edits.Wrap | edits.Span):
            yield edit.bundles, edit.lasts
    else:
        old = edit.rows(edit.objects < batch.shard.size)
        yield old.bundles, batch.shard.source[old.objects]
        yield old.bundles, batch.shard.target[old.objects]


def contested(claims: Sequence[Claims]) -> Claims:
    """The claims that meet a different one, ordered by key and bundle, in one numbering of keys.

    Where a bundle claims one key twice, its last claim counts.

    >>> claims = Claims(np.arange(4), keys=np.array([5, 8, 5, 8]), values=np.array([1, 3, 2, 3]))
    >>> contested([claims])
    Claims(bundles=array([0, 2]), keys=array([0, 0]), values=array([1, 2]))
    """
    kinds = concatenate([np.full(len(claim.keys), kind) for kind, claim in enumerate(claims)])
    bundles, keys, values = (concatenate(column)[::-1] for column in zip(*claims, strict=True))
    keys = pack([kinds[::-1], keys])
    rows = distinct_rows([keys, bundles])
    bundles, values, starts = bundles[rows], values[rows], run_starts(keys[rows])
    keys = np.cumsum(starts) - 1
    # A key is disputed if any of its values differs from its first.
    disputed = mask_of(keys[values != values[starts][keys]], len(keys))[keys]
    return Claims(bundles[disputed], keys[disputed], values[disputed])


def winners(claims: Sequence[Claims], ranking: Ids) -> Mask:
    """Take the bundles in the order of `ranking`, each unless it conflicts with one already taken.

    All are decided together, in rounds: a bundle that no undecided, better one opposes wins, and
    those that it opposes lose. Here 1 opposes 0 and 2. It loses to 0, so 2 can stand:

    >>> bundles, keys = np.array([0, 1, 1, 2]), np.array([5, 5, 8, 8])
    >>> winners([Claims(bundles, keys, values=bundles)], ranking=np.arange(3)).tolist()
    [True, False, True]
    """
    count = len(ranking)
    rank = np.argsort(ranking)
    bundles, keys, values = contested(
        [claim._replace(bundles=rank[claim.bundles]) for claim in claims]
    )
    lost = np.zeros(count, bool)
    while len(keys):
        starts = run_starts(keys)
        # The claims on a key are in order of rank. One is opposed if it, or any before it, differs
        # from the first.
        first = np.flatnonzero(starts)[np.cumsum(starts) - 1]
        dissent = np.cumsum(values != values[first])
        opposed = mask_of(bundles[dissent > dissent[first]], count)
        # An unopposed bundle agrees with the first claim, so all that differ from that one lose.
        settled = mask_of(first[~opposed[bundles]], len(keys))[first]
        lost[bundles[settled & (values != values[first])]] = True
        undecided = opposed[bundles] & ~lost[bundles]
        bundles, keys, values = bundles[undecided], keys[undecided], values[undecided]
    return ~lost[rank]


def with_additions(batch: Batch) -> Applied:
    """The shard with all that the batch adds, whatever conflicts, and with no other edit."""
    describing = [write.rows(write.objects >= batch.shard.size) for write in batch.of(edits.Write)]
    return apply(replace(batch, edits=[*batch.additions(), *describing]))
