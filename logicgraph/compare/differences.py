"""What the two sides of a merge do not have in common, as a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np
import polars as pl

from logicgraph.compare.merge import Merge
from logicgraph.errors import did_you_mean
from logicgraph.graph.arrays import Ids, find_rows, repeat_numbers
from logicgraph.graph.shard import TREE_TYPES, Shard

MISMATCH = ("change", "layer", "left", "right")
"""The columns that say of what kind a difference is."""


@dataclass(frozen=True)
class Layers:
    """Which layers count, as globs. A layer is a type of object, or an attribute."""

    only: Sequence[str] = ()
    ignore: Sequence[str] = ()

    def __contains__(self, layer: str) -> bool:
        return _among(layer, self.only or ["*"]) and not _among(layer, self.ignore)

    def warnings(self, present: set[str]) -> list[str]:
        """A message for each glob that names none of the layers that are there."""
        return [
            f"neither corpus has {glob}; {did_you_mean(glob, present)}".removesuffix("; ")
            for glob in (*self.only, *self.ignore)
            if present and not any(_among(layer, [glob]) for layer in present)
        ]

    def filter(self, table: pl.DataFrame) -> pl.DataFrame:
        wanted = [layer for layer in table["layer"].drop_nulls().unique() if layer in self]
        return table.filter(pl.col("layer").is_in(wanted))


def _among(layer: str, globs: Sequence[str]) -> bool:
    # Names such as Number[psor] hold brackets of their own.
    return any(fnmatchcase(layer, glob.replace("[", "[[]")) for glob in globs)


def layers_in(shard: Shard) -> set[str]:
    types = shard.symbols.decode(shard.column("type").distinct)
    return {*types, *shard.attributes} - {"type", "label"}


def differences(merge: Merge, layers: Layers) -> pl.DataFrame:
    """A row per difference: `MISMATCH`, the `graph`, and `ours` and `theirs`, its objects or 0."""
    return layers.filter(pl.concat([*_of_structure(merge), *_of_attributes(merge, layers)]))


def captions(shard: Shard, objects: Ids) -> pl.Series:
    """The form of a word, and the label of anything else."""
    forms = shard.column("form")[objects]
    return shard.symbols.decode(np.where(forms, forms, shard.column("label")[objects]))


def _of_structure(merge: Merge) -> Iterator[pl.DataFrame]:
    lost, found = _moved(merge)
    removed, added = np.setdiff1d(merge.left_only, lost), np.setdiff1d(merge.right_only, found)
    for change, ours, theirs in (
        ("moved", lost, found),
        ("removed", removed, np.zeros_like(removed)),
        ("added", np.zeros_like(added), added),
    ):
        yield _rows(merge, change, ours, theirs).with_columns(
            left=captions(merge.left, ours), right=captions(merge.right, theirs)
        )


def _moved(merge: Merge) -> tuple[Ids, Ids]:
    """The tree edges of nodes that hang from another head on the right."""
    left, right = merge.left, merge.right
    ours = merge.left_only[left.has_type(merge.left_only, *TREE_TYPES)]
    theirs = merge.right_only[right.has_type(merge.right_only, *TREE_TYPES)]
    keys = (
        [merge.right_of[left.target[ours]], left.column("type")[ours]],
        [right.target[theirs], right.column("type")[theirs]],
    )
    rows = find_rows(*([*key, repeat_numbers(key)] for key in keys))
    ours, theirs = ours[rows >= 0], theirs[rows[rows >= 0]]
    # A schema may keep two edges apart that have the same ends.
    elsewhere = merge.right_of[left.source[ours]] != right.source[theirs]
    return ours[elsewhere], theirs[elsewhere]


def _of_attributes(merge: Merge, layers: Layers) -> Iterator[pl.DataFrame]:
    """A label belongs to the layer of its object. Any other attribute is a layer itself."""
    for name in sorted({*merge.left.attributes, *merge.right.attributes}):
        if name != "label" and name not in layers:
            continue
        ours = merge.differing(name)
        theirs = merge.right_of[ours]
        yield _rows(merge, "changed", ours, theirs).with_columns(
            layer=pl.col("layer") if name == "label" else pl.lit(name),
            left=merge.left.strings(name, ours),
            right=merge.right.strings(name, theirs),
        )


def _rows(merge: Merge, change: str, ours: Ids, theirs: Ids) -> pl.DataFrame:
    left, right = merge.left, merge.right
    types = np.where(ours, left.column("type")[ours], right.column("type")[theirs])
    graphs = np.where(ours, left.graph[ours], right.graph[theirs])
    table = pl.DataFrame({"graph": graphs, "ours": ours, "theirs": theirs}).cast(pl.Int64)
    return table.with_columns(change=pl.lit(change), layer=left.symbols.decode(types))
