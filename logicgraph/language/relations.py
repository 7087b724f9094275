"""Facts that are held as columns, however many they are."""

from __future__ import annotations

from collections.abc import Mapping
from enum import IntEnum
from typing import Any

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.graph.arrays import Ids, distinct_rows, ranges
from logicgraph.graph.symbols import Symbols, format_number
from logicgraph.graph.vectors import from_vectors

NULL = "<null>"
"""What stands for a null, which only a `_` is ever given, and only a proof shows."""


class ValueKind(IntEnum):
    """The values that something can have. Text includes all, and numbers the whole ones."""

    NOTHING = 0
    UNKNOWN = 1
    """The results of a function that has not given any yet."""
    WHOLE = 2
    NUMBER = 3
    VECTOR = 4
    TEXT = 5

    @classmethod
    def of_type(cls, dtype: pl.DataType) -> ValueKind:
        if dtype.is_numeric():
            return cls.WHOLE if dtype.is_integer() else cls.NUMBER
        return cls.VECTOR if dtype.is_nested() else cls.TEXT


def symbols_of(column: pl.Series, symbols: Symbols) -> Ids:
    """The symbols of a column of text, numbers or vectors."""
    match ValueKind.of_type(column.dtype):
        case ValueKind.NUMBER:
            return symbols.from_numbers(column.to_numpy())
        case ValueKind.VECTOR:
            return symbols.encode(from_vectors(column))
    return symbols.encode(column.cast(pl.String))


class PredicateTable:
    """The rows of a predicate. Only those that a shard asks for become its symbols.

    The frame has composed text, numbers or vectors.

    >>> table = PredicateTable(pl.DataFrame({"lemma": ["a", "be"], "count": [7, 3]}))
    >>> symbols = Symbols()
    >>> [symbols.strings(column) for column in table.rows(symbols, {0: symbols.add_all(["be"])})]
    [['be'], ['3']]
    """

    def __init__(self, frame: pl.DataFrame) -> None:
        self.frame = frame.rechunk()
        self._indexes: dict[tuple[int, ...], tuple[Ids, Ids]] = {}

    def __len__(self) -> int:
        return len(self.frame)

    def __reduce__(self) -> tuple[Any, ...]:
        return PredicateTable, (self.frame,)  # another machine may hash otherwise

    @property
    def kinds(self) -> list[ValueKind]:
        return list(map(ValueKind.of_type, self.frame.dtypes))

    def rows(self, symbols: Symbols, keys: Mapping[int, Ids] | None = None) -> list[Ids]:
        """The distinct rows, as a column of symbols for each place.

        `keys` is a table with a column for some of the places. Most rows that join none of its
        rows are left out.
        """
        frame, keys = self.frame, keys or {}
        if places := tuple(
            place for place in sorted(keys) if self.kinds[place] != ValueKind.VECTOR
        ):
            rows = distinct_rows([keys[place] for place in places])
            frame = frame[self._having(places, [symbols.decode(keys[p][rows]) for p in places])]
        columns = [symbols_of(column, symbols) for column in frame]
        columns = [c if c.all() else np.where(c, c, symbols.add(NULL)) for c in columns]
        distinct = distinct_rows(columns)
        return [column.take(distinct) for column in columns]

    def texts(self) -> list[tuple[str, ...]]:
        """The rows as a rule file states facts, in alphabetical order."""
        symbols = Symbols()
        return sorted(zip(*map(symbols.strings, self.rows(symbols)), strict=True))

    def _having(self, places: tuple[int, ...], keys: list[pl.Series]) -> Ids:
        """The rows whose cells at these places have the hash of a row of the keys."""
        if places not in self._indexes:
            hashes = _hashes([self.frame.to_series(place) for place in places])
            order = np.argsort(hashes)
            self._indexes[places] = order, hashes.take(order)
        order, hashes = self._indexes[places]
        wanted = np.unique(_hashes(keys))
        starts = np.searchsorted(hashes, wanted)
        return order.take(ranges(starts, np.searchsorted(hashes, wanted, "right") - starts)[1])


def _hashes(columns: list[pl.Series]) -> Ids:
    """A hash of each row's text, which is the same whatever type a number has."""
    texts = (
        pl.Series(map(format_number, column.to_numpy().tolist()), dtype=pl.String)
        if ValueKind.of_type(column.dtype) == ValueKind.NUMBER
        else column.cast(pl.String)
        for column in columns
    )
    return pl.DataFrame({str(n): text for n, text in enumerate(texts)}).hash_rows().to_numpy()
