"""Indexes of the objects and edges that pass a test. Each is built once, for any query."""

from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import Any, TypeAlias, TypeVar

from logicgraph.engine.derived import column_of
from logicgraph.engine.values import accepted, among
from logicgraph.graph.adjacency import Adjacency
from logicgraph.graph.arrays import Ids, Mask, kept
from logicgraph.graph.shard import EDGE, Shard
from logicgraph.language.core import ValueTest

Index = TypeVar("Index")
Tests: TypeAlias = tuple[tuple[str, ValueTest], ...]

MAX_SELECTIONS = 256
MAX_ADJACENCIES = 24
"""So many indexes of edges are kept with a shard. Each may take a few bytes per node."""


class Selection:
    """The objects whose value in a column passes a test, deleted objects included."""

    def __init__(self, shard: Shard, name: str, test: ValueTest) -> None:
        column = column_of(shard, name)
        self._values, counts = column.values, column.counts
        symbols = accepted(shard, name, test)
        self._symbols = symbols[symbols < len(counts)]
        self.count = int(counts.take(self._symbols).sum())

    @cached_property
    def objects(self) -> Ids:
        return among(self._values, self._symbols).nonzero()[0]

    def holds(self, objects: Ids) -> Mask:
        return among(self._values.take(objects, mode="clip"), self._symbols)


def selection(shard: Shard, name: str, test: ValueTest) -> Selection:
    """The selection for a test. It is kept with its column, and outlives edits of others."""
    indexes = column_of(shard, name).indexes
    return remembered(indexes, test, MAX_SELECTIONS, lambda: Selection(shard, name, test))


def passing(shard: Shard, objects: Ids, tests: Iterable[tuple[str, ValueTest]]) -> Ids:
    """Those of the objects that pass all the tests."""
    for name, test in tests:
        objects = kept(objects, selection(shard, name, test).holds(objects))
    return objects


def adjacency(
    shard: Shard, types: tuple[str, ...], tests: Tests, absent: tuple[str, ...] = ()
) -> Adjacency:
    """The edges of these types that pass the tests, and lack the `absent` attributes."""

    def build() -> Adjacency:
        edges = selection(shard, *tests[0]).objects if tests else shard.objects
        edges = kept(edges, shard.kind.take(edges) == EDGE)
        edges = kept(edges, shard.has_type(edges, *types)) if types else edges
        for name in absent:
            edges = kept(edges, column_of(shard, name)[edges] == 0)
        return Adjacency(passing(shard, edges, tests[1:]), shard.source, shard.target)

    if not tests and not absent:
        return shard.adjacency(types)
    return remembered(shard.indexes, (types, tests, absent), MAX_ADJACENCIES, build)


def remembered(
    store: dict[Hashable, Any], key: Hashable, most: int, build: Callable[[], Index]
) -> Index:
    """What the store has under the key, built if need be. A full store starts afresh."""
    found: Index | None = store.get(key)
    if found is None:
        if len(store) >= most:
            store.clear()
        found = store[key] = build()
    return found
