"""What the two sides of a merge do not have in common, as a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np
import polars as pl

from logicgraph.compare.merge import Merge
from logicgraph.compare.sequences import find_in_turn
from logicgraph.errors import did_you_mean
from logicgraph.graph.arrays import Ids
from logicgraph.graph.shard import TREE_TYPES, Shard

MISMATCH = ("change", "layer", "left", "right")
"""The columns that say of what kind a difference is."""
IMPLIED = ("member",)
"""Layers that say nothing more: a multiword token with other words is another token."""


@dataclass(frozen=True)
class Layers:
    """Which layers count, as globs. A layer is a type of object, or an attribute."""

    only: Sequence[str] = ()
    ignore: Sequence[str] = ()

    def __contains__(self, layer: str) -> bool:
        is_asked_for = _among(layer, self.only) if self.only else layer not in IMPLIED
        return is_asked_for and not _among(layer, self.ignore)

    def warnings(self, present: set[str]) -> list[str]:
        """A message for each glob that names none of the layers that are there."""
        return [
            f"neither corpus has {glob}; {did_you_mean(glob, present)}".removesuffix("; ")
            for glob in (*self.only, *self.ignore)
            if present and not any(_among(layer, [glob]) for layer in present)
        ]

    def filter(self, table: pl.DataFrame) -> pl.DataFrame:
        """The rows of a table whose `layer` counts."""
        wanted = [layer for layer in table["layer"].drop_nulls().unique() if layer in self]
        return table.filter(pl.col("layer").is_in(wanted))


def _among(layer: str, globs: Sequence[str]) -> bool:
    # Names such as Number[psor] hold brackets of their own.
    return any(fnmatchcase(layer, glob.replace("[", "[[]")) for glob in globs)


def layers_in(shard: Shard) -> set[str]:
    """The layers that a shard has: the types of its objects, and its other attributes."""
    types = shard.symbols.decode(shard.column("type").distinct)
    return {*types, *shard.attributes} - {"type", "label"}


def differences(merge: Merge, layers: Layers) -> pl.DataFrame:
    """A row per difference: `MISMATCH`, `graph`, and `left_object` and `right_object` or 0."""
    return layers.filter(pl.concat([*_of_structure(merge), *_of_attributes(merge, layers)]))


def captions(shard: Shard, objects: Ids) -> pl.Series:
    """The form of a word, and the label of anything else."""
    forms = shard.column("form")[objects]
    return shard.symbols.decode(np.where(forms, forms, shard.column("label")[objects]))


def _of_structure(merge: Merge) -> Iterator[pl.DataFrame]:
    """The objects that are moved, removed and added."""
    lost, found = _moved(merge)
    removed, added = np.setdiff1d(merge.left_only, lost), np.setdiff1d(merge.right_only, found)
    for change, lefts, rights in (
        ("moved", lost, found),
        ("removed", removed, np.zeros_like(removed)),
        ("added", np.zeros_like(added), added),
    ):
        yield _rows(merge, change, lefts, rights).with_columns(
            left=captions(merge.left, lefts), right=captions(merge.right, rights)
        )


def _moved(merge: Merge) -> tuple[Ids, Ids]:
    """The left and the right tree edge of each node whose head is another on the right."""
    left, right = merge.left, merge.right
    lefts = merge.left_only[left.has_type(merge.left_only, *TREE_TYPES)]
    rights = merge.right_only[right.has_type(merge.right_only, *TREE_TYPES)]
    rows = find_in_turn(
        [merge.right_of[left.target[lefts]], left.column("type")[lefts]],
        [right.target[rights], right.column("type")[rights]],
    )
    lefts, rights = lefts[rows >= 0], rights[rows[rows >= 0]]
    # A schema may keep two edges apart that have the same ends.
    elsewhere = merge.right_of[left.source[lefts]] != right.source[rights]
    return lefts[elsewhere], rights[elsewhere]


def _of_attributes(merge: Merge, layers: Layers) -> Iterator[pl.DataFrame]:
    """The changed values. A label is in its object's layer; any other attribute is a layer."""
    for name in sorted({*merge.left.attributes, *merge.right.attributes}):
        if name != "label" and name not in layers:
            continue
        lefts = merge.differing(name)
        rights = merge.right_of[lefts]
        yield _rows(merge, "changed", lefts, rights).with_columns(
            layer=pl.col("layer") if name == "label" else pl.lit(name),
            left=merge.left.strings(name, lefts),
            right=merge.right.strings(name, rights),
        )


def _rows(merge: Merge, change: str, lefts: Ids, rights: Ids) -> pl.DataFrame:
    left, right = merge.left, merge.right
    types = np.where(lefts, left.column("type")[lefts], right.column("type")[rights])
    graphs = np.where(lefts, left.graph[lefts], right.graph[rights])
    columns = {"graph": graphs, "left_object": lefts, "right_object": rights}
    table = pl.DataFrame(columns).cast(pl.Int64)
    return table.with_columns(change=pl.lit(change), layer=left.symbols.decode(types))
