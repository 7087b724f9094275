"""What scored bundles compete for, beside what any edits claim: groups, and new nodes."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from logicgraph.engine.answers import Engine
from logicgraph.graph import edits
from logicgraph.graph.arrangement import Side
from logicgraph.graph.arrays import (
    NO_IDS,
    Ids,
    Mask,
    concatenate,
    factorize,
    find_rows,
    join_rows,
    pack,
)
from logicgraph.graph.edits import Batch, merged
from logicgraph.graph.shard import TREE_NODES
from logicgraph.language.rules import Group
from logicgraph.rewriting.conflicts import Claims, claims_of, with_additions


def compete(
    batch: Batch, groups: Sequence[Group], engine: Engine, exact: Ids = NO_IDS
) -> list[Claims]:
    """All claims of scored bundles: those of `claims_of`, on groups, and on new nodes.

    A bundle that adds a member of a group is extended to delete the old one. The `exact` bundles
    say what node they add. Any other stands for whichever node is missing at its place.
    """
    return [*_group_claims(batch, groups, engine), *_node_claims(batch, exact), *claims_of(batch)]


def _node_claims(batch: Batch, exact: Ids) -> Iterator[Claims]:
    """Claims that keep one missing node from being added twice.

    A node that is put at a place in the syntax is known by its gap, and any other by its edges.
    """
    shard, added = batch.shard, batch.of(edits.AddNodes)
    of_syntax = [shard.symbols.find(name) for name in TREE_NODES]
    typed = (write for write in batch.of(edits.Write) if write.name == "type")
    in_syntax = concatenate([write.objects[np.isin(write.values, of_syntax)] for write in typed])
    placed, placeless = [], []
    for edit in added:
        has_place = np.isin(edit.objects, in_syntax) & (edit.side != Side.END)
        placed.append(edit.rows(has_place & (edit.anchors < shard.size)))
        placeless.append(edit.rows(~has_place))
    yield from _gap_claims(batch, placed, exact)
    if len(merged(placeless, "objects")):
        yield from _link_claims(batch, placeless)


def _gap_claims(batch: Batch, added: Sequence[edits.AddNodes], exact: Ids) -> Iterator[Claims]:
    """Claims on gaps. Two rules may both fill one, if their nodes cannot be the same."""
    order, bundles = batch.shard.order, merged(added, "bundles")
    gaps = concatenate(
        [order.last(e.anchors) + 1 if e.after else order.rank(e.anchors) for e in added]
    )
    if not len(bundles) or not len(exact):
        yield Claims(bundles, gaps, bundles)
        return
    yield Claims(bundles, pack([gaps, _rule_numbers(batch, added)[bundles]]), bundles)
    # Only what all the bundles at a gap state can tell their nodes apart.
    places = pl.DataFrame({"bundle": bundles, "gap": gaps}).cast(pl.Int64)
    descriptions = (
        places.unique()
        .with_columns(rivals=pl.len().over("gap"))
        .join(_statements(batch).filter(pl.col("bundle").is_in(exact.tolist())), "bundle")
        .filter(pl.len().over("gap", "subject") == pl.col("rivals"))
        .group_by("bundle", "gap")
        .agg(pl.col("value").sum())
    )
    described = places.join(descriptions, ["bundle", "gap"], "left", maintain_order="left")
    keys = [gaps, factorize(described["value"].fill_null(0).to_numpy())[1]]
    yield Claims(bundles, find_rows(keys, keys), bundles)


def _statements(batch: Batch) -> pl.DataFrame:
    """What each bundle says of its new nodes: hashes of a `subject`, and of its `value`.

    A subject is an attribute, or the label of an edge of some type to or from an old node.
    """
    size, nodes = batch.shard.size, merged(batch.of(edits.AddNodes), "objects")
    parts = []
    for write in batch.of(edits.Write):
        own = write.rows(np.isin(write.objects, nodes))
        names = np.full(len(own.values), batch.shard.symbols.add(own.name))
        parts.append((own.bundles, _hashes(names), own.values))
    for edges in batch.of(edits.AddEdges):
        links = edges.rows((edges.sources < size) != (edges.targets < size))
        old_ends = (np.where(end < size, end, 0) for end in (links.sources, links.targets))
        parts.append((links.bundles, _hashes(*old_ends, links.types), links.labels))
    bundles, subjects, values = map(np.concatenate, zip(*parts, strict=True))
    hashes = _hashes(subjects, values) >> 16  # leaves room for sums
    columns = {"bundle": bundles, "subject": subjects >> 1, "value": hashes}
    return pl.DataFrame(columns).cast(pl.Int64).group_by("bundle", "subject").sum()


def _rule_numbers(batch: Batch, added: Sequence[edits.AddNodes]) -> Ids:
    """For each bundle that adds a node, a number that only those of its rule have."""
    rules = np.zeros(batch.bundle_count, int)
    for number, edit in enumerate(added):
        rules[edit.bundles] = number
    return rules


def _link_claims(batch: Batch, added: Sequence[edits.AddNodes]) -> Iterator[Claims]:
    """Claims on the edges that link new nodes to the graph.

    Two rules that give a node the same edges have most likely seen the same missing node. One rule
    may add several there, if their attributes differ.
    """
    size, nodes = batch.shard.size, merged(added, "objects")
    links, attributes = np.zeros((2, batch.bundle_count), np.uint64)
    for edges in batch.of(edits.AddEdges):
        ends = edges.sources, edges.targets
        is_link: Mask = np.isin(np.maximum(*ends), nodes) & (np.minimum(*ends) < size)
        old_ends = (np.where(end < size, end, 0) for end in ends)
        hashes = _hashes(*old_ends, edges.types, edges.labels)
        np.add.at(links, edges.bundles[is_link], hashes[is_link])
    bundles = np.flatnonzero(links)
    for write in batch.of(edits.Write):
        own = write.rows(np.isin(write.objects, nodes))
        hashes = _hashes(np.full(len(own.values), batch.shard.symbols.add(own.name)), own.values)
        np.add.at(links if own.name == "type" else attributes, own.bundles, hashes)
    rules = _rule_numbers(batch, added)
    for keys, values in (links, rules[bundles]), (links + attributes, bundles):
        # A key is named by its first bundle, since hashes of symbols vary from run to run.
        _, firsts, places = np.unique(keys[bundles], return_index=True, return_inverse=True)
        yield Claims(bundles, firsts[places], values)


def _hashes(*columns: Ids) -> Ids:
    return (
        pl.DataFrame([column.astype(np.int64) for column in columns], orient="col")
        .hash_rows()
        .to_numpy()
    )


def _group_claims(batch: Batch, groups: Sequence[Group], engine: Engine) -> Iterator[Claims]:
    """A claim on the key of each group to which a bundle adds a member."""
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
