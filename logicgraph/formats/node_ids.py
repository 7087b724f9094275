"""The ids that a file gives its nodes, where they are not the nodes' positions."""

from __future__ import annotations

import json
from typing import Protocol, runtime_checkable

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.formats import EDGE_LISTS
from logicgraph.formats.base import layout_as_read
from logicgraph.graph.arrays import Ids, repeat_numbers
from logicgraph.graph.regrouping import Regrouped
from logicgraph.graph.shard import Layout, Shard
from logicgraph.graph.slicing import Excerpt


@runtime_checkable
class KeepsIds(Protocol):
    """A layout that has the ids at hand."""

    def node_ids(self) -> pl.Series | None:
        """As `given_ids` has them, for the objects that were read."""


@runtime_checkable
class NamesAddedNodes(Protocol):
    """A layout whose ids are no numbers."""

    def added_ids(self, shard: Shard, added: Ids) -> pl.Series:
        """The ids of new nodes, which are in order. One that is null gets a number."""


class NamedNodes:
    """Marks the layout of graphs that are of any size, and whose nodes are known by their names."""

    def added_ids(self, shard: Shard, added: Ids) -> pl.Series:
        """A new node goes by its form, unless another has that id."""
        read = _as_read(layout_as_read(shard))
        assert read is not None
        graphs = np.append(shard.graph[: len(read)], shard.graph[added])
        names = pl.concat([read, forms := shard.strings("form", added)])
        is_first = pl.DataFrame({"graph": graphs, "name": names}).to_struct().is_first_distinct()
        return forms.set(~is_first.tail(len(added)), None)


def has_named_nodes(shard: Shard) -> bool:
    """Whether the graphs are networks, such as edge lists: they have no text and no word order."""
    layout = layout_as_read(shard)
    if isinstance(layout, Excerpt):
        return any(has_named_nodes(part.shard) for part in layout.parts)
    return isinstance(layout, NamedNodes) or layout.format in EDGE_LISTS


def given_ids(shard: Shard) -> pl.Series | None:
    """The id of each node, indexed by object. None if the format names nodes by position.

    A node that a rule has added has the id that it will have in the file: mostly the next number.
    """
    if given_ids not in shard.indexes:
        shard.indexes[given_ids] = _given_ids(shard)
    ids: pl.Series | None = shard.indexes[given_ids]
    return ids


def _given_ids(shard: Shard) -> pl.Series | None:
    read = _as_read(layout := layout_as_read(shard))
    if read is None:
        return None
    ids = read.extend_constant(None, max(shard.size - len(read), 0)).head(shard.size)
    added = shard.nodes[shard.nodes >= len(read)]
    if len(added) and isinstance(layout, NamesAddedNodes):
        names = layout.added_ids(shard, added)
        ids, added = ids.scatter(added, names), added[names.is_null().to_numpy()]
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
