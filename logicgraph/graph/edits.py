"""Batches of edits, and the shard that results from one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Self, TypeVar

import numpy as np

from logicgraph.graph.arrays import (
    NO_IDS,
    Ids,
    Mask,
    concatenate,
    ending_in,
    find_rows,
    mask_of,
    scatter,
)
from logicgraph.graph.shard import EDGE, GONE, NODE, Shard


@dataclass(frozen=True)
class Edit:
    """One kind of change to many objects. `bundles` says which bundle each row belongs to."""

    bundles: Ids
    objects: Ids

    def rows(self, keep: Mask) -> Self:
        values = {item.name: getattr(self, item.name) for item in fields(self)}
        cut = {name: value[keep] for name, value in values.items() if isinstance(value, np.ndarray)}
        return replace(self, **cut)


@dataclass(frozen=True)
class Write(Edit):
    name: str
    values: Ids


@dataclass(frozen=True)
class Delete(Edit):
    pass


@dataclass(frozen=True)
class AddNodes(Edit):
    anchors: Ids
    after: bool


@dataclass(frozen=True)
class Connect(Edit):
    sources: Ids
    targets: Ids
    types: Ids
    labels: Ids


@dataclass(frozen=True)
class AddEdges(Connect):
    pass


@dataclass(frozen=True)
class MoveEdges(Connect):
    pass


AnyEdit = TypeVar("AnyEdit", bound=Edit)


@dataclass
class Batch:
    """Edits in numbered bundles, each of which is applied whole or not at all.

    Objects to be added have provisional numbers, from the size of the shard up.
    """

    shard: Shard
    edits: list[Edit] = field(default_factory=list)
    bundle_count: int = 0
    added_count: int = 0

    def new_bundles(self, count: int) -> Ids:
        self.bundle_count += count
        return np.arange(self.bundle_count - count, self.bundle_count)

    def new_objects(self, count: int) -> Ids:
        self.added_count += count
        return self.shard.size + np.arange(self.added_count - count, self.added_count)

    def of(self, kind: type[AnyEdit]) -> list[AnyEdit]:
        return [edit for edit in self.edits if isinstance(edit, kind)]

    def additions(self) -> list[Edit]:
        return [*self.of(AddNodes), *self.of(AddEdges)]

    def only(self, bundles: Mask) -> "Batch":
        return replace(self, edits=[edit.rows(bundles[edit.bundles]) for edit in self.edits])


def merged(edits: Sequence[Edit], name: str) -> Ids:
    """One field of several edits, end to end."""
    return concatenate([getattr(edit, name) for edit in edits])


@dataclass(frozen=True)
class Applied:
    shard: Shard
    changed: Ids
    """The objects that are not as they were. Empty if and only if nothing changed."""
    numbers: Ids
    """The final number of every old and provisional object."""

    @classmethod
    def nothing(cls, shard: Shard) -> "Applied":
        return cls(shard, NO_IDS, np.arange(shard.size))


def apply(batch: Batch) -> Applied:
    """Carry out a batch. Writing a value or adding an edge that is there is no change."""
    old = batch.shard
    numbers = np.arange(old.size + batch.added_count)
    shard = _add_nodes(old, batch.of(AddNodes), numbers)
    shard = _move_edges(shard, batch.of(MoveEdges), numbers)
    writes = batch.of(Write)
    shard = _write(shard, [edit.rows(edit.objects < old.size) for edit in writes], numbers)
    shard = _add_edges(shard, batch.of(AddEdges), numbers)
    shard = _write(shard, [edit.rows(edit.objects >= old.size) for edit in writes], numbers)
    added_again = numbers[merged(batch.of(AddEdges), "objects")]
    doomed = numbers[merged(batch.of(Delete), "objects")]
    shard = _delete(shard, doomed[~mask_of(added_again, shard.size)[doomed]])

    touched = np.flatnonzero(mask_of(numbers[merged(batch.edits, "objects")], shard.size))
    existing = touched[touched < old.size]
    differs = shard.kind[existing] != old.kind[existing]
    differs |= shard.source[existing] != old.source[existing]
    differs |= shard.target[existing] != old.target[existing]
    for name in {edit.name for edit in writes}:
        differs |= shard.column(name)[existing] != old.column(name)[existing]
    added = touched[touched >= old.size]
    changed = np.concatenate([existing[differs], added[shard.kind[added] != GONE]])
    return Applied(shard if len(changed) else old, changed, numbers)


def _extended(shard: Shard, kind: int, beside: Ids, sources: Ids, targets: Ids) -> Shard:
    """The shard with one more object in the graph of each of `beside`."""
    return replace(
        shard,
        kind=np.append(shard.kind, np.full(len(beside), kind, np.int8)),
        graph=np.append(shard.graph, shard.graph[beside]),
        source=np.append(shard.source, sources.astype(np.int32)),
        target=np.append(shard.target, targets.astype(np.int32)),
        adjacencies={},
    )


def _add_nodes(shard: Shard, edits: list[AddNodes], numbers: Ids) -> Shard:
    for edit in edits:
        anchors = numbers[edit.anchors]
        numbers[edit.objects] = added = shard.size + np.arange(len(anchors))
        ranks = scatter(shard.nodes, np.arange(len(shard.nodes)), shard.size)[anchors]
        after = shard.has_type(anchors, "root") | edit.after  # nothing stands before the root
        nodes = np.insert(shard.nodes, ranks + after, added)
        no_ends = np.zeros_like(anchors)
        shard = replace(_extended(shard, NODE, anchors, no_ends, no_ends), nodes=nodes)
    return shard


def _move_edges(shard: Shard, edits: list[MoveEdges], numbers: Ids) -> Shard:
    if not edits:
        return shard
    source, target = shard.source.copy(), shard.target.copy()
    for edit in edits:
        # Each end is written only where it moves, so that two edits can move one end each.
        for ends, old, new in (
            (source, shard.source, edit.sources),
            (target, shard.target, edit.targets),
        ):
            moves = new != old[edit.objects]
            ends[edit.objects[moves]] = numbers[new[moves]]
    return replace(shard, source=source, target=target, adjacencies={})


def _add_edges(shard: Shard, edits: list[AddEdges], numbers: Ids) -> Shard:
    provisional = merged(edits, "objects")
    if not len(provisional):
        return shard
    sources, targets = numbers[merged(edits, "sources")], numbers[merged(edits, "targets")]
    types, labels = merged(edits, "types"), merged(edits, "labels")
    wanted = [targets, sources, types, labels]

    edges = np.flatnonzero(mask_of(targets, shard.size)[shard.target] & (shard.kind == EDGE))
    there = [shard.target[edges], shard.source[edges]]
    there += [shard.column("type")[edges], shard.column("label")[edges]]
    existing = ending_in(edges, 0)[find_rows(wanted, there)]
    first = find_rows(wanted, wanted)
    new = (existing == 0) & (first == np.arange(len(first)))
    added = shard.size + np.arange(new.sum())
    existing[new] = added
    numbers[provisional] = existing[first]

    attributes = {
        **shard.attributes,
        "type": shard.column("type").written(added, types[new]),
        "label": shard.column("label").written(added, labels[new]),
    }
    shard = _extended(shard, EDGE, targets[new], sources[new], targets[new])
    return replace(shard, attributes=attributes)


def _write(shard: Shard, edits: list[Write], numbers: Ids) -> Shard:
    for name in dict.fromkeys(edit.name for edit in edits if len(edit.objects)):
        same = [edit for edit in edits if edit.name == name]
        column = shard.column(name).written(
            numbers[merged(same, "objects")], merged(same, "values")
        )
        adjacencies = {} if name == "type" else shard.adjacencies
        shard = replace(
            shard, attributes={**shard.attributes, name: column}, adjacencies=adjacencies
        )
    return shard


def _delete(shard: Shard, objects: Ids) -> Shard:
    if not len(objects):
        return shard
    gone = mask_of(objects, shard.size)
    gone |= gone[shard.source] | gone[shard.target]
    kind = np.where(gone, np.int8(GONE), shard.kind)
    return replace(shard, kind=kind, nodes=shard.nodes[~gone[shard.nodes]], adjacencies={})
