"""Which bundles of edits cannot stand together, and which of them win."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from logicgraph.graph import edits
from logicgraph.graph.arrays import Ids, Mask, concatenate, distinct_rows, mask_of, pack, run_starts
from logicgraph.graph.edits import Batch, merged
from logicgraph.graph.shard import TREE_TYPES


class Claims(NamedTuple):
    """Bundles conflict if they claim different values for one key."""

    bundles: Ids
    keys: Ids
    values: Ids


def claims_of(batch: Batch) -> Iterator[Claims]:
    """The claims on each attribute, on heads, on the ends of edges, and on objects' existence."""
    shard, writes = batch.shard, batch.of(edits.Write)
    for name in dict.fromkeys(write.name for write in writes):
        same = [write for write in writes if write.name == name]
        yield Claims(*(merged(same, column) for column in ("bundles", "objects", "values")))

    tree_types = [shard.symbols.find(name) for name in TREE_TYPES]
    heads = [edit.rows(np.isin(edit.types, tree_types)) for edit in batch.of(edits.Connect)]
    attachments = pack([merged(heads, "sources"), merged(heads, "labels")])
    yield Claims(merged(heads, "bundles"), merged(heads, "targets"), attachments)

    for name, old in ("sources", shard.source), ("targets", shard.target):
        moves = [m.rows(getattr(m, name) != old[m.objects]) for m in batch.of(edits.MoveEdges)]
        yield Claims(merged(moves, "bundles"), merged(moves, "objects"), merged(moves, name))

    if deletions := batch.of(edits.Delete):
        needs = [pair for edit in batch.edits for pair in _needed(batch, edit)]
        bundles = concatenate([*(b for b, _ in needs), merged(deletions, "bundles")])
        objects = concatenate([*(o for _, o in needs), merged(deletions, "objects")])
        deleted = np.arange(len(objects)) >= sum(len(b) for b, _ in needs)
        contested = np.isin(objects, objects[deleted])
        yield Claims(bundles[contested], objects[contested], deleted[contested])


def _needed(batch: Batch, edit: edits.Edit) -> Iterator[tuple[Ids, Ids]]:
    """The objects that an edit works on, beside their bundles."""
    if isinstance(edit, edits.Delete):
        return
    yield edit.bundles, edit.objects
    if isinstance(edit, edits.Connect):
        yield from ((edit.bundles, edit.sources), (edit.bundles, edit.targets))
    elif isinstance(edit, edits.AddNodes):
        yield edit.bundles, edit.anchors
    else:
        old = edit.rows(edit.objects < batch.shard.size)
        yield old.bundles, batch.shard.source[old.objects]
        yield old.bundles, batch.shard.target[old.objects]


def contested(claims: Sequence[Claims]) -> Claims:
    """The claims that meet a different one, ordered by key and bundle, in one numbering of keys.

    Where a bundle claims one key twice, its last claim counts.
    """
    kinds = concatenate([np.full(len(some.keys), kind) for kind, some in enumerate(claims)])
    bundles, keys, values = (concatenate(column)[::-1] for column in zip(*claims, strict=True))
    keys = pack([kinds[::-1], keys])
    rows = distinct_rows([keys, bundles])
    bundles, values, starts = bundles[rows], values[rows], run_starts(keys[rows])
    keys = np.cumsum(starts) - 1
    disputed = mask_of(keys[values != values[starts][keys]], len(keys))[keys]
    return Claims(bundles[disputed], keys[disputed], values[disputed])


def winners(claims: Sequence[Claims], ranking: Ids) -> Mask:
    """Take the bundles in the order of `ranking`, each unless it conflicts with one already taken.

    All are decided together, in rounds: a bundle that no undecided, better one opposes wins, and
    those that it opposes lose.
    """
    count = len(ranking)
    rank = np.argsort(ranking)
    bundles, keys, values = contested(
        [some._replace(bundles=rank[some.bundles]) for some in claims]
    )
    lost = np.zeros(count, bool)
    while len(keys):
        starts = run_starts(keys)
        first = np.flatnonzero(starts)[np.cumsum(starts) - 1]
        dissent = np.cumsum(values != values[first])
        opposed = mask_of(bundles[dissent > dissent[first]], count)
        # An unopposed bundle agrees with the first claim, so all that differ from that one lose.
        settled = mask_of(first[~opposed[bundles]], len(keys))[first]
        lost[bundles[settled & (values != values[first])]] = True
        undecided = opposed[bundles] & ~lost[bundles]
        bundles, keys, values = bundles[undecided], keys[undecided], values[undecided]
    return ~lost[rank]
