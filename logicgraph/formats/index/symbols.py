"""The strings of a shard in an index, which are looked up where they lie."""

from bisect import bisect_left
from functools import cached_property
from typing import Any

import polars as pl

from logicgraph.formats.index.records import Record
from logicgraph.graph.arrays import Ids
from logicgraph.graph.symbols import ABSENT, FEW, UNKNOWN, Symbols


class StoredSymbols(Symbols):
    """A symbol table that finds a string by binary search in the sorted strings of a record.

    The tables of `Symbols` are built only once strings are added in bulk.
    """

    def __init__(self, record: Record) -> None:
        self._record = record
        self._offsets, self._bytes = (buffer.data for buffer in record.buffers("symbols"))
        self._count = len(self._offsets)
        self._added: list[str] = []
        self._is_built = False

    def __getattr__(self, name: str) -> Any:
        if self._is_built or name.startswith("__"):
            raise AttributeError(name)
        strings = self._all().to_list()
        self._is_built = True
        super().__init__()
        self.add_all(strings)
        return getattr(self, name)

    def __len__(self) -> int:
        return super().__len__() if self._is_built else self._count + len(self._added)

    def __getitem__(self, symbol: int) -> str | None:
        if self._is_built:
            return super().__getitem__(symbol)
        if symbol >= self._count:
            return self._added[symbol - self._count]
        return None if symbol == ABSENT else self._encoded(symbol).decode()

    def find(self, string: str) -> int:
        if self._is_built:
            return super().find(string)
        wanted = string.encode(errors="surrogatepass")
        symbol = bisect_left(range(self._count), wanted, 1, key=self._encoded)
        if symbol < self._count and self._encoded(symbol) == wanted:
            return symbol
        return self._count + self._added.index(string) if string in self._added else UNKNOWN

    def add(self, string: str | None) -> int:
        if self._is_built or string is None or len(self._added) > FEW:
            return super().add(string)
        if self.find(string) == UNKNOWN:
            self._added.append(string)
        return self.find(string)

    def strings(self, symbols: Ids) -> list[str]:
        return super().strings(symbols) if self._is_built else self.decode(symbols).to_list()

    def decode(self, symbols: Ids) -> pl.Series:
        if self._is_built:
            return super().decode(symbols)
        if len(symbols) < FEW:
            return pl.Series([self[symbol] for symbol in symbols.tolist()], dtype=pl.String)
        return self._all().gather(symbols)

    def _joined(self, start: int) -> str:
        if self._is_built:
            return super()._joined(start)
        first, last = self._offsets[min(start, self._count) - 1], self._offsets[self._count - 1]
        added = self._added[max(start - self._count, 0) :]
        return "\n".join([str(self._bytes[first:last], "utf-8"), *added])

    def _encoded(self, symbol: int) -> bytes:
        return bytes(self._bytes[self._offsets[symbol - 1] : self._offsets[symbol]])

    def _all(self) -> pl.Series:
        return pl.concat([self._stored, pl.Series(self._added, dtype=pl.String)], rechunk=True)

    @cached_property
    def _stored(self) -> pl.Series:
        return pl.concat([pl.Series([None], dtype=pl.String), self._record.series("symbols")])
