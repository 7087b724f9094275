"""Facts that are held as columns, however many they are."""

from collections.abc import Mapping
from enum import IntEnum
from typing import Any

import numpy as np
import polars as pl

from logicgraph.graph.arrays import Ids, distinct_rows, ranges
from logicgraph.graph.symbols import Symbols
from logicgraph.graph.vectors import from_vectors


class Kind(IntEnum):
    """The values that something can have. Text includes all, and numbers the whole ones."""

    NOTHING = 0
    UNKNOWN = 1
    """The results of a function that has not given any yet."""
    WHOLE = 2
    NUMBER = 3
    VECTOR = 4
    TEXT = 5

    @classmethod
    def of_type(cls, dtype: pl.DataType) -> "Kind":
        if dtype.is_numeric():
            return cls.WHOLE if dtype.is_integer() else cls.NUMBER
        return cls.VECTOR if dtype.is_nested() else cls.TEXT


def symbols_of(column: pl.Series, symbols: Symbols) -> Ids:
    """The symbols of a column of text, numbers or vectors."""
    match Kind.of_type(column.dtype):
        case Kind.NUMBER:
            return symbols.from_numbers(column.to_numpy())
        case Kind.VECTOR:
            return symbols.encode(from_vectors(column))
    return symbols.encode(column.cast(pl.String))


class Table:
    """The rows of a predicate. Only those that a shard asks for become its symbols.

    The frame has composed text, numbers or vectors, and no null.

    >>> table, symbols = Table(pl.DataFrame({"lemma": ["a", "be"], "count": [7, 3]})), Symbols()
    >>> [symbols.strings(column) for column in table.rows(symbols, {0: symbols.add_all(["be"])})]
    [['be'], ['3']]
    """

    def __init__(self, frame: pl.DataFrame) -> None:
        self.frame = frame.rechunk()
        self._indexes: dict[tuple[int, ...], tuple[Ids, Ids]] = {}

    def __len__(self) -> int:
        return len(self.frame)

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self.frame,)  # another machine may hash otherwise

    @property
    def kinds(self) -> list[Kind]:
        return list(map(Kind.of_type, self.frame.dtypes))

    def rows(self, symbols: Symbols, keys: Mapping[int, Ids] | None = None) -> list[Ids]:
        """The distinct rows, as a column of symbols for each place.

        `keys` is a table with a column for some of the places. Most rows that join none of its
        rows are left out.
        """
        frame, keys = self.frame, keys or {}
        if places := tuple(p for p in sorted(keys) if self.kinds[p] in (Kind.TEXT, Kind.WHOLE)):
            rows = distinct_rows([keys[place] for place in places])
            frame = frame[self._having(places, [symbols.decode(keys[p][rows]) for p in places])]
        columns = [symbols_of(column, symbols) for column in frame]
        distinct = distinct_rows(columns)
        return [column.take(distinct) for column in columns]

    def texts(self) -> list[tuple[str, ...]]:
        """The rows as a rule file states facts, in alphabetical order."""
        symbols = Symbols()
        return sorted(zip(*map(symbols.strings, self.rows(symbols)), strict=True))

    def _having(self, places: tuple[int, ...], keys: list[pl.Series]) -> Ids:
        """The rows whose cells at these places have the hash of a row of the keys."""
        cells = self.frame[:, list(places)]
        if places not in self._indexes:
            hashes = cells.hash_rows().to_numpy()
            order = np.argsort(hashes)
            self._indexes[places] = order, hashes.take(order)
        order, hashes = self._indexes[places]
        probes = pl.DataFrame(dict(zip(cells.columns, keys, strict=True)))
        wanted = np.unique(probes.cast(cells.schema, strict=False).hash_rows().to_numpy())
        starts = np.searchsorted(hashes, wanted)
        return order.take(ranges(starts, np.searchsorted(hashes, wanted, "right") - starts)[1])
