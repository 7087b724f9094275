"""Stretches of a text, which become strings only when they are needed, and then once a kind."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.graph.arrays import Ids, ending_in, scatter
from logicgraph.graph.symbols import Symbols

WORD = 8
"""So many bytes are compared at a time, and must follow the last cell."""
MASKS = np.array([256**length - 1 for length in range(WORD + 1)], np.uint64)
MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)
FEW, MAX_ROUNDS = 64, 32
"""It does not pay to look for equals among very few cells, or among very long ones."""
SHORT = 32
"""Cells of fewer bytes than this, on average, are copied sooner by NumPy than one by one."""


@dataclass(frozen=True)
class Cells:
    """Stretches of some bytes, each from its start to before its end, and within a line."""

    data: bytes
    """UTF-8, with `WORD` bytes after the last cell."""
    starts: Ids
    ends: Ids

    @classmethod
    def of_items(cls, lines: bytes, separator: str) -> tuple[Cells, Ids]:
        """The items of some lines, each of which ends in a line feed, and the line of each item."""
        data = b"".join([b"\n", lines, b" " * WORD])
        text = np.frombuffer(data, np.uint8)
        bounds = np.flatnonzero((text == ord("\n")) | (text == ord(separator)))
        numbers = np.cumsum(text.take(bounds[:-1]) == ord("\n")) - 1
        return cls(data, bounds[:-1] + 1, bounds[1:]), numbers

    @property
    def text(self) -> Ids:
        """The data as an array of bytes."""
        return np.frombuffer(self.data, np.uint8)

    def partition(self, separator: str) -> tuple[Cells, Cells]:
        """What stands before the first separator, and the rest, which begins with it."""
        found = np.flatnonzero(self.text == ord(separator))
        cuts = ending_in(found, len(self.data)).take(np.searchsorted(found, self.starts))
        cuts = np.minimum(cuts, self.ends)
        return Cells(self.data, self.starts, cuts), Cells(self.data, cuts, self.ends)

    def __getitem__(self, row: int) -> str:
        return self.data[self.starts[row] : self.ends[row]].decode()

    def gather(self, rows: Ids) -> Cells:
        return Cells(self.data, self.starts.take(rows), self.ends.take(rows))

    def lines(self) -> bytes:
        r"""The cells, each with a line feed after it.

        >>> Cells.of_items(b"a|bc\n|d\n", "|")[0].lines()
        b'a\nbc\n\nd\n'
        """
        stops = np.cumsum(self.ends - self.starts + 1)
        if len(stops) <= FEW or stops[-1] > SHORT * len(stops):
            runs, data = self._runs(), self.data
            bounds = zip(runs.starts.tolist(), runs.ends.tolist(), strict=True)
            return b"\n".join([*[data[start:end] for start, end in bounds], b""])
        # Each byte is from the next place, but the first of a cell from wherever that starts.
        steps = np.ones(stops[-1], np.intp)
        steps[0], steps[stops[:-1]] = self.starts[0], self.starts[1:] - self.ends[:-1]
        copied = self.text.take(steps.cumsum())
        copied[stops - 1] = ord("\n")
        return copied.tobytes()

    def _runs(self) -> Cells:
        """The cells, of which any two with only a line feed between them have become one."""
        if len(self.starts) <= FEW:
            return self
        ends = self.ends[:-1]
        is_apart = (self.starts[1:] != ends + 1) | (self.text.take(ends) != ord("\n"))
        is_first, is_last = np.append(True, is_apart), np.append(is_apart, True)
        return Cells(self.data, self.starts[is_first], self.ends[is_last])

    def strings(self) -> list[str]:
        return self.lines().decode().split("\n")[:-1]

    def series(self) -> pl.Series:
        if len(self.starts) <= FEW:
            return pl.Series(self.strings(), dtype=pl.String)
        lines: pl.Series = pl.Series([self.lines()]).cast(pl.String).str.split("\n")[0]
        return lines[:-1]

    def small_numbers(self) -> Ids:
        r"""The number in each cell that holds one from 0 to 99, and -1 for any other.

        >>> Cells.of_items(b"7|42|07|100|7\0|\n", "|")[0].small_numbers().tolist()
        [7, 42, -1, -1, -1, -1]
        """
        lengths, zero = self.ends - self.starts, np.uint8(ord("0"))
        first, last = self.text.take(self.starts) - zero, self.text.take(self.ends - 1) - zero
        has_tens = (lengths == 2) & (first > 0) & (first < 10)
        is_number = ((lengths == 1) | has_tens) & (last < 10)
        numbers: Ids = ((first * has_tens * 10 + last + 1) * is_number).view(np.int8)
        return numbers - 1

    def encode(self, symbols: Symbols) -> Ids:
        """The symbol of each cell's text."""
        distinct, kinds = self.kinds()
        return symbols.add_all(distinct.strings()).take(kinds)

    def kinds(self) -> tuple[Cells, Ids]:
        r"""The cells, mostly without repeats, and the place of each cell's text among them.

        >>> distinct, places = Cells.of_items(b"a|b\n" * 100, "|")[0].kinds()
        >>> sorted(distinct.strings()), [distinct[place] for place in places[:3]]
        (['a', 'b'], ['a', 'b', 'a'])
        """
        examples = self._examples()
        rows = (examples == np.arange(len(examples))).nonzero()[0]
        places = scatter(rows, np.arange(len(rows)), len(examples))
        return self.gather(rows), places.take(examples)

    def _examples(self) -> Ids:
        """For each cell an equal one, which is its own example.

        Cells of one length begin as one group, and each round splits the groups by their next
        bytes. After the last round, a longer cell is its own example.
        """
        words = np.ndarray(len(self.data) - WORD + 1, "<u8", self.data, strides=1)
        starts = self.starts.astype(np.intp)
        lengths = self.ends - starts
        examples = _equal_rows(lengths, words[starts] & MASKS.take(lengths, mode="clip"))
        rows = (lengths > WORD).nonzero()[0]
        for offset in range(WORD, MAX_ROUNDS * WORD, WORD):
            if len(rows) <= FEW:
                break
            left = lengths.take(rows) - offset
            word = words[starts.take(rows) + offset] & MASKS.take(left, mode="clip")
            examples[rows] = rows.take(_equal_rows(examples.take(rows), word))
            rows = rows.take((left > WORD).nonzero()[0])
        examples[rows] = rows
        return examples


def _equal_rows(groups: Ids, words: Ids) -> Ids:
    """For each row, one with the same group and word.

    A hash table names it. A row for which it names an unequal one stands for itself.
    """
    bits = min(len(words).bit_length() + 1, 16)
    slots = groups.view(np.uint64) * MIXERS[0]
    slots += words
    slots *= MIXERS[1]
    slots >>= np.uint64(64 - bits)
    table = np.empty(2**bits, np.intp)
    table[slots.view(np.intp)] = np.arange(len(words))
    found: Ids = table.take(slots.view(np.intp))
    refused = ((words.take(found) != words) | (groups.take(found) != groups)).nonzero()[0]
    found[refused] = refused
    return found
