"""What scored bundles of edits compete for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from logicgraph.engine.answers import Engine
from logicgraph.graph import edits
from logicgraph.graph.arrays import concatenate, factorize, join_rows, pack
from logicgraph.graph.edits import Applied, Batch, apply, merged
from logicgraph.language.rules import Group
from logicgraph.rewriting.conflicts import Claims, claims_of


def compete(batch: Batch, groups: Sequence[Group], engine: Engine) -> list[Claims]:
    """All claims. A bundle that adds a member of a group is extended to delete the old one."""
    return [*_group_claims(batch, groups, engine), _place_claims(batch), *claims_of(batch)]


def _place_claims(batch: Batch) -> Claims:
    """Two rules that add a node in one place have most likely seen the same missing node."""
    shard = batch.shard
    placed = [edit.rows(edit.anchors < shard.size) for edit in batch.of(edits.AddNodes)]
    order = shard.order
    gaps = concatenate(
        [order.last(e.anchors) + 1 if e.after else order.rank(e.anchors) for e in placed]
    )
    return Claims(merged(placed, "bundles"), gaps, merged(placed, "bundles"))


def with_additions(batch: Batch) -> Applied:
    describing = [write.rows(write.objects >= batch.shard.size) for write in batch.of(edits.Write)]
    return apply(replace(batch, edits=[*batch.additions(), *describing]))


def _group_claims(batch: Batch, groups: Sequence[Group], engine: Engine) -> Iterator[Claims]:
    size, additions = batch.shard.size, batch.additions()
    if not additions or not groups:
        return
    everything = with_additions(batch)
    bundles, added = merged(additions, "bundles"), everything.numbers[merged(additions, "objects")]
    solver = engine(everything.shard)
    for group in groups:
        graphs, members, *key_columns = solver.answers(group.query).table()
        keys = factorize(pack([graphs, *key_columns]))[1]
        owners, rows = join_rows([added], [members])
        yield Claims(bundles[owners], keys[rows], members[rows])
        old = np.flatnonzero(members < size)
        claims, places = join_rows([keys[rows]], [keys[old]])
        eviction = edits.Delete(bundles[owners[claims]], members[old[places]])
        batch.edits.append(eviction.rows(eviction.objects != members[rows[claims]]))
