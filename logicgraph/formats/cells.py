"""Stretches of a text, which become strings only when they are needed, and then once a kind."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.graph.arrays import Ids, ending_in, scatter
from logicgraph.graph.symbols import Symbols

WORD = 8
"""So many bytes are compared at a time, and must follow the last cell."""
MASKS = np.array([256**length - 1 for length in range(WORD + 1)], np.uint64)
PAIR_MASKS = np.array([0, 0xFF, 0xFFFF, 0], np.uint16)
"""By the length of a cell. One that is empty or longer than two bytes is no small number."""
MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)
FEW, MAX_ROUNDS = 64, 32
"""It does not pay to look for equals among very few cells, or among very long ones."""
SPARSE = 400
"""With more bytes of text to a cell, it does not pay to hand the text to Polars."""


@dataclass(frozen=True)
class Cells:
    """Stretches of some bytes, each from its start to before its end."""

    data: bytes
    """UTF-8, with `WORD` bytes after the last cell."""
    starts: Ids
    ends: Ids

    @classmethod
    def of_items(cls, texts: Iterable[str], separator: str) -> tuple[Cells, Ids]:
        """The items of some lines, and the line of each."""
        data = "".join(["\n", "\n".join(texts), "\n", " " * WORD]).encode()
        text = np.frombuffer(data, np.uint8)
        bounds = np.flatnonzero((text == ord("\n")) | (text == ord(separator)))
        lines = np.cumsum(text.take(bounds[:-1]) == ord("\n")) - 1
        return cls(data, bounds[:-1] + 1, bounds[1:]), lines

    def partition(self, separator: str) -> tuple[Cells, Cells]:
        """What stands before the first separator, and the rest, which begins with it."""
        found = np.flatnonzero(np.frombuffer(self.data, np.uint8) == ord(separator))
        cuts = ending_in(found, len(self.data)).take(np.searchsorted(found, self.starts))
        cuts = np.minimum(cuts, self.ends)
        return Cells(self.data, self.starts, cuts), Cells(self.data, cuts, self.ends)

    def __getitem__(self, row: int) -> str:
        return self.data[self.starts[row] : self.ends[row]].decode()

    def gather(self, rows: Ids) -> Cells:
        return Cells(self.data, self.starts.take(rows), self.ends.take(rows))

    def strings(self) -> list[str]:
        data, bounds = self.data, zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [data[start:end].decode() for start, end in bounds]

    def series(self) -> pl.Series:
        if len(self.starts) * SPARSE < len(self.data):
            return pl.Series(self.strings(), dtype=pl.String)
        bounds = pl.DataFrame({"start": self.starts, "length": self.ends - self.starts})
        text = pl.lit(pl.Series([self.data], dtype=pl.Binary)).first()
        return bounds.select(text.bin.slice("start", "length").cast(pl.String)).to_series()

    def small_numbers(self) -> Ids:
        """The number in each cell that holds one from 0 to 99, and -1 for any other.

        >>> Cells.of_items(["7|42|07|100|7\\0"], "|")[0].small_numbers().tolist()
        [7, 42, -1, -1, -1]
        """
        lengths = self.ends - self.starts
        pairs = np.ndarray(len(self.data) - 1, "<u2", self.data, strides=1)[self.starts]
        numbers: Ids = _numbers_by_bytes().take(pairs & PAIR_MASKS.take(lengths, mode="clip"))
        numbers[(lengths == 2) & (numbers < 10)] = -1  # a digit and a zero byte
        return numbers

    def encode(self, symbols: Symbols) -> Ids:
        """The symbol of each cell's text."""
        texts, kinds = self.kinds()
        return symbols.add_all(texts).take(kinds)

    def kinds(self) -> tuple[list[str], Ids]:
        """The texts, mostly without repeats, and the place of each cell's text among them.

        >>> cells, _ = Cells.of_items(["a|b"] * 100, "|")
        >>> texts, places = cells.kinds()
        >>> sorted(texts), [texts[place] for place in places[:3]]
        (['a', 'b'], ['a', 'b', 'a'])
        """
        examples = self._examples()
        rows = (examples == np.arange(len(examples))).nonzero()[0]
        places = scatter(rows, np.arange(len(rows)), len(examples))
        return self.gather(rows).strings(), places.take(examples)

    def _examples(self) -> Ids:
        """For each cell an equal one, which is its own example.

        Cells of one length begin as one group, and each round splits the groups by their next
        bytes. A hash table names a cell's example, and one that is not its equal is refused.
        """
        words = np.ndarray(len(self.data) - WORD + 1, "<u8", self.data, strides=1)
        examples, rows = np.arange(len(self.starts)), np.arange(len(self.starts))
        starts = self.starts.astype(np.intp)
        groups = lengths = self.ends - starts
        for _ in range(MAX_ROUNDS):
            if len(rows) <= FEW:
                break
            word = words[starts] & MASKS.take(lengths, mode="clip")
            bits = min(len(rows).bit_length() + 1, 16)
            hashes = (word + groups.view(np.uint64) * MIXERS[0]) * MIXERS[1]
            slots = (hashes >> np.uint64(64 - bits)).view(np.int64)
            table = np.empty(2**bits, np.intp)
            table[slots] = np.arange(len(rows))
            found = table.take(slots)
            refused = ((word.take(found) != word) | (groups.take(found) != groups)).nonzero()[0]
            found[refused] = refused
            groups = rows.take(found)
            longer = (lengths > WORD).nonzero()[0]
            examples[rows] = groups
            rows, groups = rows.take(longer), groups.take(longer)
            starts, lengths = starts.take(longer) + WORD, lengths.take(longer) - WORD
        examples[rows] = rows
        return examples


@cache
def _numbers_by_bytes() -> Ids:
    table = np.full(2**16, -1, np.int8)
    table[[int.from_bytes(b"%d" % number, "little") for number in range(100)]] = range(100)
    return table
