"""Builds a shard: nodes and edges are added to a blank one, or to one that has some already."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.errors import Place
from logicgraph.graph.arrays import NO_IDS, Ids
from logicgraph.graph.column import Column
from logicgraph.graph.shard import EDGE, GONE, NODE, Fault, Layout, Shard
from logicgraph.graph.symbols import Symbols

Values: TypeAlias = "str | Sequence[str | None] | pl.Series | Ids"
"""One string for all the objects, or a string for each, or a symbol for each."""


class _NoLayout:
    """The layout of graphs that are from no file."""

    format = ""

    def place(self, graph: int) -> Place:
        return Place("", graph + 1)

    def meta(self, shard: Shard) -> Mapping[str, pl.Series]:
        return {}

    def faults(self, shard: Shard) -> Iterator[Fault]:
        return iter(())


NO_LAYOUT: Layout = _NoLayout()


def blank(graph_count: int, symbols: Symbols | None = None) -> Shard:
    """A shard of so many graphs that have no nodes yet."""
    kind, zero = np.full(1, GONE, np.int8), np.zeros(1, np.int32)
    symbols = Symbols() if symbols is None else symbols
    return Shard(symbols, graph_count, kind, zero, zero, zero, NO_IDS, {}, NO_LAYOUT)


class Builder:
    """Adds whole columns of objects to a shard. They are numbered in the order in which they come.

    >>> builder = Builder(blank(2))
    >>> words = builder.add_nodes(np.array([0, 0, 1]), type="word", form=["Birds", "sing", "Hush"])
    >>> builder.add_edges(words[[1]], words[[0]], type="dep", label="nsubj")
    array([4])
    >>> shard = builder.shard()
    >>> shard.text(0), shard.text(1), shard.heads[words].tolist()
    ('Birds sing', 'Hush', [2, 0, 0])
    """

    def __init__(self, shard: Shard) -> None:
        self._start = shard
        self.symbols, self.size = shard.symbols, shard.size
        self._kinds, self._graphs = [shard.kind], [shard.graph]
        self._sources, self._targets = [shard.source], [shard.target]
        self._writes: dict[str, list[tuple[slice | Ids, Ids | int]]] = defaultdict(list)

    def add_nodes(self, graphs: Ids, /, **attributes: Values) -> Ids:
        """Add a node to the end of each of `graphs`, and return their numbers."""
        kinds, no_ends = np.full(len(graphs), NODE, np.int8), np.zeros(len(graphs), np.int32)
        return self.add_objects(kinds, graphs, no_ends, no_ends, **attributes)

    def add_edges(self, sources: Ids, targets: Ids, /, **attributes: Values) -> Ids:
        """Add an edge for each pair of a source and a target, and return their numbers."""
        if len(self._graphs) > 1:
            self._graphs = [_joined(self._graphs)]
        kinds, graphs = np.full(len(targets), EDGE, np.int8), self._graphs[0].take(targets)
        return self.add_objects(kinds, graphs, sources, targets, **attributes)

    def add_objects(
        self, kinds: Ids, graphs: Ids, sources: Ids, targets: Ids, /, **attributes: Values
    ) -> Ids:
        """Add nodes and edges in any mixture. The source and the target of a node are 0."""
        self._kinds.append(kinds)
        self._graphs.append(graphs)
        self._sources.append(sources)
        self._targets.append(targets)
        start, self.size = self.size, self.size + len(kinds)
        for name, values in attributes.items():
            self.write(name, slice(start, self.size), values)
        return np.arange(start, self.size)

    def write(self, name: str, objects: Ids | slice, values: Values) -> None:
        """Give an attribute to old or new objects. A series of nothing but nulls is left out."""
        if isinstance(values, str):
            self._writes[name].append((objects, self.symbols.add(values)))
        elif isinstance(values, np.ndarray):
            self._writes[name].append((objects, values))
        elif not isinstance(values, pl.Series):
            self._writes[name].append((objects, self.symbols.add_all(values)))
        elif values.count():
            self._writes[name].append((objects, self.symbols.encode(values.cast(pl.String))))

    def shard(self, layout: Layout | None = None, nodes: Ids | None = None) -> Shard:
        """The result. Give `nodes` if the new ones are not to stand at the ends of their graphs."""
        start = self._start
        kind, graph = np.concatenate(self._kinds, dtype=np.int8), _joined(self._graphs)
        columns = {name: self._column(name) for name in self._writes}
        return replace(
            start,
            kind=kind,
            graph=graph,
            source=_joined(self._sources),
            target=_joined(self._targets),
            nodes=self._nodes(kind, graph) if nodes is None else nodes,
            attributes={**start.attributes, **columns} if columns else start.attributes,
            layout=layout or start.layout,
            adjacencies={},
        )

    def _nodes(self, kind: Ids, graph: Ids) -> Ids:
        added = self._start.size + np.flatnonzero(kind[self._start.size :] == NODE)
        if not len(added):
            return self._start.nodes
        nodes = _joined([self._start.nodes, added])
        graphs = graph.take(nodes)
        is_sorted = np.all(graphs[:-1] <= graphs[1:])
        return nodes if is_sorted else nodes.take(np.argsort(graphs, kind="stable"))

    def _column(self, name: str) -> Column:
        old, writes = self._start.column(name).values, self._writes[name]
        end = max(
            objects.stop if isinstance(objects, slice) else int(objects.max(initial=0)) + 1
            for objects, _ in writes
        )
        new = np.zeros(max(len(old), end + 1), np.int32)  # a column ends in an absent value
        new[: len(old)] = old
        for objects, values in writes:
            new[objects] = values
        return Column(new)


def _joined(parts: Sequence[Ids]) -> Ids:
    return np.concatenate(parts, dtype=np.int32)


class RowBuilder:
    """Collects objects one at a time for a `Builder`. It is easier to use, and slower.

    >>> rows = RowBuilder(blank(1))
    >>> birds, sing = (rows.add_node(0, {"type": "word", "form": f}) for f in ("Birds", "sing"))
    >>> rows.add_edge(sing, birds, {"type": "dep", "label": "nsubj"})
    3
    >>> rows.shard().text(0)
    'Birds sing'
    """

    def __init__(self, shard: Shard) -> None:
        self._start = shard
        self.size = shard.size
        self.values: dict[str, dict[int, str | None]] = defaultdict(dict)
        """By attribute and object. Any value may be read or set here."""
        self._graphs: list[int] = shard.graph.tolist()
        self._rows: list[tuple[int, int, int, int]] = []

    def add_node(self, graph: int, attributes: Mapping[str, str | None]) -> int:
        return self._add((NODE, graph, 0, 0), attributes)

    def add_edge(self, source: int, target: int, attributes: Mapping[str, str | None]) -> int:
        return self._add((EDGE, self._graphs[target], source, target), attributes)

    def _add(self, row: tuple[int, int, int, int], attributes: Mapping[str, str | None]) -> int:
        number, values = self.size, self.values
        self.size += 1
        self._rows.append(row)
        self._graphs.append(row[1])
        for name, value in attributes.items():
            values[name][number] = value
        return number

    def shard(self, layout: Layout | None = None) -> Shard:
        builder = Builder(self._start)
        builder.add_objects(*np.array(self._rows, np.int32).reshape(-1, 4).T)
        for name, values in self.values.items():
            builder.write(name, np.fromiter(values, np.intp), list(values.values()))
        return builder.shard(layout)
