"""The ids that a file gives its nodes, where they are not the nodes' positions."""

import json
from typing import Protocol, runtime_checkable

import numpy as np
import polars as pl

from logicgraph.formats.base import layout_as_read
from logicgraph.graph.arrays import repeat_numbers
from logicgraph.graph.regrouping import Regrouped
from logicgraph.graph.shard import Layout, Shard
from logicgraph.graph.slicing import Excerpt


@runtime_checkable
class KeepsIds(Protocol):
    """A layout that has the ids at hand."""

    def node_ids(self) -> pl.Series | None:
        """As `given_ids` has them, for the objects that were read."""


def given_ids(shard: Shard) -> pl.Series | None:
    """The id of each node, indexed by object. None if the format names nodes by position.

    A node that a rule has added has the next free number, as it will in the file.
    """
    if given_ids not in shard.indexes:
        shard.indexes[given_ids] = _given_ids(shard)
    ids: pl.Series | None = shard.indexes[given_ids]
    return ids


def _given_ids(shard: Shard) -> pl.Series | None:
    read = _as_read(layout_as_read(shard))
    if read is None:
        return None
    ids = read.extend_constant(None, max(shard.size - len(read), 0)).head(shard.size)
    added = shard.nodes[shard.nodes >= len(read)]
    if not len(added):
        return ids
    highest, graphs = np.full(shard.graph_count, -1), shard.graph[added]
    np.maximum.at(highest, shard.graph, ids.cast(pl.Int64, strict=False).fill_null(-1).to_numpy())
    numbers = highest[graphs] + 1 + repeat_numbers([graphs])
    return ids.scatter(added, pl.Series(numbers).cast(pl.String))


def _as_read(layout: Layout) -> pl.Series | None:
    if isinstance(layout, Excerpt):
        return _of_parts(layout)
    if isinstance(layout, Regrouped):
        return given_ids(layout.regrouping.shard)
    if isinstance(layout, KeepsIds):
        return layout.node_ids()
    return _of_json(layout) if layout.format == "jsonl" else None


def _of_parts(layout: Excerpt) -> pl.Series | None:
    given = [given_ids(part.shard) for part in layout.parts]
    if all(ids is None for ids in given):
        return None
    columns = [pl.Series([None], dtype=pl.String)]
    for part, ids in zip(layout.parts, given, strict=True):
        objects = part.objects()
        absent = pl.repeat(None, len(objects), dtype=pl.String, eager=True)
        columns.append(absent if ids is None else ids.gather(objects))
    return pl.concat(columns, rechunk=True)


def _of_json(layout: Layout) -> pl.Series | None:
    from logicgraph.formats.jsonl import JsonLayout

    if not isinstance(layout, JsonLayout):
        return None
    ids: list[str | None] = []
    for line, first in zip(layout.places, layout.firsts, strict=True):
        ids += [None] * (first - len(ids))
        ids += (str(node.get("id", n)) for n, node in enumerate(json.loads(line.text)["nodes"]))
    return pl.Series(ids, dtype=pl.String)
