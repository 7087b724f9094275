"""What bundles of edits claim, which of them cannot stand together, and which of them win."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from logicgraph.graph import edits
from logicgraph.graph.arrangement import Side, sisters_between
from logicgraph.graph.arrays import (
    Ids,
    Mask,
    concatenate,
    depths,
    distinct_rows,
    mask_of,
    nearest,
    pack,
    run_starts,
)
from logicgraph.graph.edits import Applied, Batch, apply, merged
from logicgraph.graph.shard import TREE_TYPES, Shard


class Claims(NamedTuple):
    """Rows of a bundle, a key and a value. Bundles that claim two values of a key conflict."""

    bundles: Ids
    keys: Ids
    values: Ids


def claims_of(batch: Batch) -> Iterator[Claims]:
    """The claims on each attribute, on heads, places and ends of edges, and on existence."""
    shard, writes = batch.shard, batch.of(edits.Write)
    for name in dict.fromkeys(write.name for write in writes):
        same = [write for write in writes if write.name == name]
        yield Claims(*(merged(same, column) for column in ("bundles", "objects", "values")))

    tree_types = [shard.symbols.find(name) for name in TREE_TYPES]
    heads = [edit.rows(np.isin(edit.types, tree_types)) for edit in batch.of(edits.Connect)]
    if heads and shard.layout.format == "jsonl":
        # This format holds any graph. One end of an edge may be a new node.
        in_tree = np.pad(_trees(shard)[shard.graph], (0, batch.added_count))
        heads = [edit.rows(in_tree[edit.sources] | in_tree[edit.targets]) for edit in heads]
    heads += [_wrapping(shard, wrap) for wrap in batch.of(edits.Wrap)]
    attachments = pack([merged(heads, "sources"), merged(heads, "labels")])
    yield Claims(merged(heads, "bundles"), merged(heads, "targets"), attachments)

    moved = batch.of(edits.MoveNodes)
    places = concatenate([move.anchors * len(Side) + move.side for move in moved])
    yield Claims(merged(moved, "bundles"), merged(moved, "objects"), places)

    for name, old in ("sources", shard.source), ("targets", shard.target):
        moves = [m.rows(getattr(m, name) != old[m.objects]) for m in batch.of(edits.MoveEdges)]
        yield Claims(merged(moves, "bundles"), merged(moves, "objects"), merged(moves, name))

    if deletions := batch.of(edits.Delete):
        needs = [pair for edit in batch.edits for pair in _needed(batch, edit)]
        needs += _pruned_above(batch, needs)
        bundles = concatenate([*(b for b, _ in needs), merged(deletions, "bundles")])
        objects = concatenate([*(o for _, o in needs), merged(deletions, "objects")])
        deleted = np.arange(len(objects)) >= sum(len(b) for b, _ in needs)
        contested = np.isin(objects, objects[deleted])
        yield Claims(bundles[contested], objects[contested], deleted[contested])


def _trees(shard: Shard) -> Mask:
    """The graphs that stand for trees: they have a root or a phrase, and no node has two heads."""
    nodes, count = shard.nodes, shard.graph_count
    shared = [nodes[shard.adjacency((kind,)).incoming.degree(nodes) > 1] for kind in TREE_TYPES]
    tops = nodes[shard.has_type(nodes, "root", "phrase")]
    return mask_of(shard.graph[tops], count) & ~mask_of(shard.graph[concatenate(shared)], count)


def _wrapping(shard: Shard, wrap: edits.Wrap) -> edits.Connect:
    """The edges from the new phrases to the nodes that were there before."""
    firsts = np.where(wrap.anchors < shard.size, wrap.anchors, wrap.lasts)
    lasts = np.where(wrap.lasts < shard.size, wrap.lasts, firsts)
    old = np.flatnonzero(firsts < shard.size)
    rank = shard.order.rank(np.arange(shard.size))
    rows, members = sisters_between(shard.nodes, rank, shard.parents, firsts[old], lasts[old])
    rows, none = old[rows], np.zeros_like(rows)
    return edits.Connect(wrap.bundles[rows], none, wrap.objects[rows], members, none, none)


def _pruned_above(batch: Batch, needs: Sequence[tuple[Ids, Ids]]) -> list[tuple[Ids, Ids]]:
    """The pruned nodes above the objects that edits need, since an edit needs those too."""
    shard, pruned = batch.shard, merged(batch.of(edits.Prune), "objects")
    if not len(pruned) or not needs:
        return []
    above = nearest(shard.heads, mask_of(pruned[pruned < shard.size], shard.size))[shard.heads]
    bundles, objects = (concatenate(column) for column in zip(*needs, strict=True))
    bundles, objects, found = bundles[objects < shard.size], objects[objects < shard.size], []
    for _ in range(min(depths(above).max(), len(pruned))):
        bundles, objects = bundles[above[objects] > 0], above[objects][above[objects] > 0]
        found.append((bundles, objects))
    return found


def _needed(batch: Batch, edit: edits.Edit) -> Iterator[tuple[Ids, Ids]]:
    """The objects that an edit works on, beside their bundles."""
    if isinstance(edit, edits.Delete):
        return
    yield edit.bundles, edit.objects
    if isinstance(edit, edits.Connect):
        yield from ((edit.bundles, edit.sources), (edit.bundles, edit.targets))
    elif isinstance(edit, edits.Placement):
        yield edit.bundles, edit.anchors
        if isinstance(edit, edits.Wrap):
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
