"""The strings of a shard, each stored once."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import islice, repeat
from threading import RLock
from typing import cast

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.graph.arrays import NO_IDS, Floats, Ids, factorize

ABSENT = 0
UNKNOWN = -1
FEW = 200
"""Polars takes longer to start on so few strings than Python takes for them all."""
DIGITS = 15
"""A computed number is written with so many significant digits."""
_GROWING = RLock()
"""Any thread that is the first to read a column adds its strings."""


class Symbols:
    """A table that gives each string a number, its *symbol*.

    It only grows, so a shard and all its edited versions share one table.

    >>> symbols = Symbols()
    >>> symbols.add_all(["dog", None, "barks", "dog"]).tolist()
    [1, 0, 2, 1]
    >>> symbols[2], symbols.find("cat") == UNKNOWN
    ('barks', True)
    """

    _series: pl.Series | None = None
    """The strings as far as they have been decoded."""
    _checked = 1
    """The strings before this symbol have been searched for variants."""
    _variants = NO_IDS, NO_IDS
    """The symbols of the strings that are not composed, and those of their composed forms."""

    def __init__(self) -> None:
        self._numbers: dict[str | None, int] = {None: ABSENT}
        self._strings: list[str | None] = [None]

    def __len__(self) -> int:
        return len(self._strings)

    def __getitem__(self, symbol: int) -> str | None:
        return self._strings[symbol]

    def find(self, string: str) -> int:
        """The string's symbol, or `UNKNOWN`. A column's strings are here once it has been read."""
        return self._numbers.get(string, UNKNOWN)

    def find_all(self, strings: Sequence[str]) -> Ids:
        return np.fromiter(map(self._numbers.get, strings, repeat(UNKNOWN)), np.int32, len(strings))

    def add(self, string: str | None) -> int:
        with _GROWING:
            symbol = self._numbers.setdefault(string, len(self._strings))
            if symbol == len(self._strings):
                self._strings.append(string)
        return symbol

    def add_all(self, strings: Iterable[str | None]) -> Ids:
        strings, numbers = list(strings), self._numbers
        sizes = iter(numbers.__len__, UNKNOWN)  # a new string gets the size that the table has then
        with _GROWING:
            symbols = np.fromiter(map(numbers.setdefault, strings, sizes), np.int32, len(strings))
            newest = list(islice(reversed(numbers), len(numbers) - len(self._strings)))
            self._strings += reversed(newest)
        return symbols

    def encode(self, strings: pl.Series) -> Ids:
        """The symbols of a long column; null is `ABSENT`.

        Polars numbers new strings from several threads: nothing may depend on symbols' order.
        """
        if len(strings) < FEW:
            return self.add_all(strings.cast(pl.String).to_list())
        categories = pl.Categorical(pl.Categories.random())
        coded = strings.cast(categories)  # the categories last only as long as a column of them
        codes = coded.to_physical()
        every = np.arange(1 + cast(int, codes.max() or 0), dtype=np.uint32)
        found = pl.Series(every).cat.to(categories, strict=False).cast(pl.String)
        return self.add_all([*found.to_list(), None]).take(codes.fill_null(len(every)).to_numpy())

    def strings(self, symbols: Ids) -> list[str]:
        """Like `decode`, for symbols that are all present, and quicker for a few."""
        return cast(list[str], list(map(self._strings.__getitem__, symbols.tolist())))

    def decode(self, symbols: Ids) -> pl.Series:
        """The string of each symbol; `ABSENT` is null."""
        series = self._series  # another thread may be extending it too
        decoded = 0 if series is None else len(series)
        if series is not None and len(symbols) >= FEW and symbols.max() < decoded:
            return series.gather(symbols)
        if len(symbols) < max(FEW, (len(self) - decoded) // 4):  # rules make many that none reads
            return pl.Series(self.strings(symbols), dtype=pl.String)
        if series is None:
            series = self._series = pl.Series(self._strings[:], dtype=pl.String)
        else:
            added = pl.Series(self._strings[len(series) :], dtype=pl.String)
            series = self._series = pl.concat([series, added], rechunk=True)
        return series.gather(symbols)

    def adopt(self, symbols: Ids, other: Symbols) -> Ids:
        """Symbols of another table as symbols of this one."""
        if other is self:
            return symbols
        distinct, places = factorize(symbols)
        return self.add_all(other[symbol] for symbol in distinct.tolist()).take(places)

    def composed(self, symbols: Ids) -> Ids:
        """The symbol of each string's composed form, which all its equivalents share.

        >>> symbols = Symbols()
        >>> symbols.composed(symbols.add_all(["caf\\xe9", "tea", "cafe\\u0301"])).tolist()
        [1, 2, 1]
        """
        variants, forms = self._all_variants()
        if not len(variants):
            return symbols
        table = np.arange(len(self), dtype=np.int32)
        table[variants] = forms
        return table.take(symbols)

    def equivalents(self, string: str) -> list[int]:
        """The symbols of the strings that are canonically equivalent to this one."""
        variants, forms = (NO_IDS, NO_IDS) if has_one_spelling(string) else self._all_variants()
        symbol = self.find(compose(string))
        return [] if symbol == UNKNOWN else [symbol, *variants[forms == symbol].tolist()]

    def _all_variants(self) -> tuple[Ids, Ids]:
        """`_variants`, brought up to date. Most tables have none, which one scan shows."""
        with _GROWING:
            start, stop = self._checked, len(self)
            if start < stop and not unicodedata.is_normalized("NFC", self._joined(start)):
                symbols = np.arange(start, stop)
                forms = self.add_all(map(compose, self.strings(symbols)))
                variants, known = self._variants
                differs = forms != symbols
                self._variants = (
                    np.append(variants, symbols[differs]),
                    np.append(known, forms[differs]),
                )
            self._checked = len(self)
            return self._variants

    def _joined(self, start: int) -> str:
        """The strings from a symbol on, as one. If that is composed, so is each."""
        return "\n".join(cast(list[str], self._strings[start:]))

    def alphabetical(self, symbols: Ids) -> Ids:
        """Numbers that compare as the strings do, which symbols do not."""
        distinct, places = factorize(symbols)
        return self.decode(distinct).rank("dense").fill_null(0).to_numpy().take(places)

    def to_numbers(self, symbols: Ids) -> Floats:
        """The number that each symbol stands for, or NaN if it is absent or no number."""
        distinct, places = factorize(symbols)
        numbers = self.decode(distinct).cast(pl.Float64, strict=False).to_numpy()
        return np.where(np.isfinite(numbers), numbers, np.nan).take(places)

    def from_numbers(self, numbers: Floats) -> Ids:
        """The symbol of each number; NaN and infinity are `ABSENT`."""
        if ((numbers >= 0) & (numbers < 2**31) & (numbers == np.floor(numbers))).all():
            distinct, places = factorize(numbers.astype(np.int32))  # it needs no sorting
        else:
            distinct, places = np.unique(numbers, return_inverse=True)
        return self.add_all(map(format_number, distinct.tolist())).take(places)


def compose(text: str) -> str:
    """The form in which text is compared: Unicode's NFC."""
    return unicodedata.normalize("NFC", text)


def has_one_spelling(text: str) -> bool:
    """Whether no other text can be equivalent. Three ASCII signs have twins, such as kelvin."""
    return text.isascii() and "K" not in text and ";" not in text and "`" not in text


def format_number(number: float) -> str | None:
    """The one way in which a number is written as a value.

    >>> [format_number(number) for number in (2.0, -0.0, 0.1 + 0.2, np.nan)]
    ['2', '0', '0.3', None]
    """
    return f"{number + 0.0:.{DIGITS}g}" if math.isfinite(number) else None


def nulls(count: int) -> pl.Series:
    """A column of so many absent strings."""
    return pl.Series([None], dtype=pl.String).new_from_index(0, count)


def repeated(text: str, counts: Ids) -> pl.Series:
    """The text so many times over, for each of the counts.

    >>> repeated("-", np.array([2, 0])).to_list()
    ['--', '']
    """
    distinct, places = factorize(counts.astype(int))
    return pl.Series([text * count for count in distinct.tolist()], dtype=pl.String).gather(places)
