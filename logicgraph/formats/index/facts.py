"""The facts of a shard as a record of an index, and back."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property, partial
from itertools import accumulate, pairwise

import numpy as np
import polars as pl

from logicgraph.errors import Place
from logicgraph.formats.documents import DOCUMENT_ID, PART, has_parts
from logicgraph.formats.index.records import Record, narrow, record
from logicgraph.formats.index.symbols import StoredSymbols
from logicgraph.formats.node_ids import given_ids
from logicgraph.graph.arrays import Ids, Mask, concatenate, mask_of, run_starts, scatter
from logicgraph.graph.column import Column, column_values
from logicgraph.graph.shard import Fault, Shard
from logicgraph.report import Report

SPARSE = 8
"""An attribute that fewer than one object in so many has is stored with its objects."""
LINKS = "graph", "source", "target", "nodes"


def stored(shard: Shard, report: Report) -> bytes:
    """The facts of a shard, and its warnings, as the bytes of a record.

    The same facts always give the same bytes, though their symbols differ from run to run.
    """
    attributes = {name: shard.attributes[name].values for name in sorted(shard.attributes)}
    # A column adds its strings to the symbols when it is first read.
    used = np.zeros(len(shard.symbols), bool)
    for values in attributes.values():
        used |= mask_of(values, len(used))
    symbols = np.flatnonzero(used[1:]) + 1
    symbols = symbols[shard.symbols.decode(symbols).arg_sort().to_numpy()]
    renumbered = scatter(symbols, np.arange(len(symbols)) + 1, len(used))

    columns = {name: pl.Series(getattr(shard, name), dtype=pl.Int32) for name in LINKS}
    columns |= {"kind": pl.Series(shard.kind, dtype=pl.Int8)}
    columns |= {"symbols": shard.symbols.decode(symbols)}
    for name, values in attributes.items():
        parts = _parts(renumbered.take(values))
        columns |= {f"{part}:{name}": narrow(numbers) for part, numbers in parts.items()}

    places = [shard.layout.place(graph) for graph in range(shard.graph_count)]
    paths = {path: n for n, path in enumerate(dict.fromkeys(place.path for place in places))}
    meta = dict(shard.meta)
    graphs = [column.is_not_null().arg_true().to_numpy() for column in meta.values()]
    columns |= {
        "paths": narrow(np.array([paths[place.path] for place in places])),
        "lines": pl.Series([place.line for place in places], dtype=pl.Int64),
        "meta.graphs": narrow(concatenate(graphs)),
        "meta.values": pl.concat([pl.Series(dtype=pl.String), *meta.values()]).drop_nulls(),
    }
    if (ids := given_ids(shard)) is not None:
        columns["ids"] = ids.fill_null("")
    header = {
        "format": shard.layout.format,
        "graphs": shard.graph_count,
        "attributes": list(attributes),
        "paths": list(paths),
        "meta": dict(zip(meta, pairwise([0, *accumulate(map(len, graphs))]), strict=True)),
        # The warnings, under the key that the file format has for them.
        "doubts": {template: cases for (_, template), cases in report.cases.items()},
    }
    if has_parts(shard):
        header["has_parts"] = True
    return record(header, columns)


def _parts(values: Ids) -> dict[str, Ids]:
    """The arrays that store an attribute: sparse, or dense with the count of each value."""
    objects = np.flatnonzero(values)
    if len(objects) * SPARSE < len(values):
        return {"objects": objects, "values": values[objects]}
    column = Column(values)
    return {"values": values, "distinct": column.distinct, "counts": column.counts[column.distinct]}


def restored(record: Record, parse: Callable[[], Shard | None] = lambda: None) -> Shard:
    """The shard of a record. It answers queries, but cannot be written: that takes the text."""
    graph, source, target, nodes = map(record.numbers, LINKS)
    attributes = {name: _StoredColumn(record, name) for name in record.header["attributes"]}
    symbols, (kind,) = StoredSymbols(record), record.buffers("kind")
    count = record.header["graphs"]
    layout = (_StoredParts if _has_parts(record) else _StoredLayout)(record, parse)
    return Shard(symbols, count, kind, graph, source, target, nodes, attributes, layout)


class _StoredColumn(Column):
    """A column whose values stay as narrow as they were stored, until they are asked for."""

    def __init__(self, record: Record, name: str) -> None:
        super().__init__(partial(_values, record, name))
        self._record, self._name = record, name

    def __getitem__(self, objects: Ids) -> Ids:
        return super().__getitem__(objects).astype(np.int32, copy=False)

    @cached_property
    def counts(self) -> Ids:
        if f"counts:{self._name}" not in self._record:
            return super().counts
        distinct, counts = (
            self._record.numbers(f"{p}:{self._name}") for p in ("distinct", "counts")
        )
        return scatter(distinct, counts, int(distinct.max(initial=0)) + 1).astype(np.intp)


def _values(record: Record, name: str) -> Ids:
    (values,) = record.buffers(f"values:{name}")
    if f"objects:{name}" in record:
        return column_values(record.numbers(f"objects:{name}"), values)
    return values


class _StoredLayout:
    def __init__(self, record: Record, parse: Callable[[], Shard | None]) -> None:
        self._record, self.format = record, str(record.header["format"])
        self.from_text = cache(parse)
        """The same graphs from their text, for `text(X)` where the facts do not spell it."""

    def place(self, graph: int) -> Place:
        paths, lines = self._places
        return Place(self._record.header["paths"][paths[graph]], int(lines[graph]))

    def meta(self, shard: Shard) -> Mapping[str, pl.Series]:
        return _StoredMeta(self._record)

    def node_ids(self) -> pl.Series | None:
        return self._record.series("ids").replace("", None) if "ids" in self._record else None

    def faults(self, shard: Shard) -> Iterator[Fault]:
        return iter(())

    @cached_property
    def _places(self) -> tuple[Ids, Ids]:
        return self._record.numbers("paths"), self._record.buffers("lines")[0]


class _StoredParts(_StoredLayout):
    """That of a CoNLL-2012 file, in which each part of a document counts as one."""

    def part_starts(self) -> Mask:
        return run_starts(_StoredMeta(self._record)[PART].rle_id().to_numpy())


def _has_parts(record: Record) -> bool:
    """An older index does not say so, and shows it only by the `newdoc`s of its coreference."""
    header = record.header
    return "has_parts" in header or (
        header["format"] == "columns" and DOCUMENT_ID in header["meta"]
    )


class _StoredMeta(Mapping[str, pl.Series]):
    def __init__(self, record: Record) -> None:
        self._record = record
        self._rows: dict[str, list[int]] = record.header["meta"]

    def __getitem__(self, name: str) -> pl.Series:
        rows = slice(*self._rows[name])
        graphs, values = self._items
        column = pl.repeat(None, self._record.header["graphs"], dtype=pl.String, eager=True)
        return column.scatter(graphs[rows], values[rows])

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    @cached_property
    def _items(self) -> tuple[Ids, pl.Series]:
        return self._record.numbers("meta.graphs"), self._record.series("meta.values")
