"""Rows with named features. A name is known by its hash, and written out only for a model."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import csr_array

from logicgraph.graph.arrays import Floats, Ids, concatenate, factorize, pack, scatter
from logicgraph.graph.symbols import Symbols
from logicgraph.learning.encoding.quantities import Measured, Quantities

NamePart: TypeAlias = str | Ids
"""A piece of a name: the same text for all rows, or a symbol for each."""
BASE = np.uint64(0x9E3779B97F4A7C15)
_OF_SYMBOLS: WeakKeyDictionary[Symbols, tuple[Ids, Ids]] = WeakKeyDictionary()
HASHED_AT_ONCE = 500


def hashed(texts: Sequence[str]) -> tuple[Ids, Ids]:
    """Each text as a number in the base, and the base to the power of its length, modulo 2**64.

    So the hash of a name follows from those of its parts:

    >>> keys, shifts = hashed(["upos=", "NOUN", "upos=NOUN"])
    >>> (keys[:1] * shifts[1] + keys[1] == keys[2]).tolist()
    [True]
    """
    encoded = [text.encode() for text in texts]
    lengths = np.fromiter(map(len, encoded), np.int32, len(encoded))
    ends = np.cumsum(lengths)
    powers = np.cumprod(np.append(np.uint64(1), np.full(lengths.max(initial=0), BASE)))
    digits = np.frombuffer(b"".join(encoded), np.uint8) + np.uint64(1)
    bytes_to_come = np.repeat(ends, lengths) - 1 - np.arange(len(digits))
    digits *= powers[bytes_to_come]
    sums = np.append(np.uint64(0), np.cumsum(digits))
    return sums[ends] - sums[ends - lengths], powers[lengths]


@cache
def _hashed_text(text: str) -> tuple[Ids, Ids]:
    return hashed([text])


def _keys_of(parts: Sequence[NamePart], symbols: Symbols) -> Ids:
    """The hash of each row's name. Those of a table's symbols are computed only once."""
    known = _OF_SYMBOLS.get(symbols) or _hashed_text("")
    if len(known[0]) < len(symbols):
        new = np.arange(len(known[0]), len(symbols))
        # In batches, since hashing takes 30 bytes for each byte, and a vector's text is long.
        batches = np.array_split(new, len(new) // HASHED_AT_ONCE + 1)
        hashes, shifts = zip(known, *(hashed(symbols.strings(b)) for b in batches), strict=True)
        known = _OF_SYMBOLS[symbols] = np.concatenate(hashes), np.concatenate(shifts)
    keys = np.zeros(1, np.uint64)
    for part in parts:
        key, shift = _hashed_text(part) if isinstance(part, str) else (k[part] for k in known)
        keys = keys * shift + key
    return keys


def kinds_of(parts: Sequence[NamePart]) -> tuple[list[NamePart], Ids]:
    """The distinct rows of the parts, and which of them each row is.

    >>> kinds_of(["upos=", np.array([7, 5, 7])])[0]
    ['upos=', array([5, 7])]
    >>> kinds_of(["upos=", np.array([7, 5, 7])])[1].tolist()
    [1, 0, 1]
    """
    columns = [part for part in parts if not isinstance(part, str)]
    distinct, kinds = factorize(columns[0])
    for column in columns[1:]:
        distinct, kinds = factorize(pack([kinds, factorize(column)[1]]))
    examples = scatter(kinds, np.arange(len(kinds)), len(distinct))
    return [part if isinstance(part, str) else part[examples] for part in parts], kinds


def format_names(parts: Sequence[NamePart], symbols: Symbols) -> list[str]:
    """The name of each row, as text."""
    count = max((len(part) for part in parts if not isinstance(part, str)), default=1)
    pieces = [[p] * count if isinstance(p, str) else symbols.strings(p) for p in parts]
    return list(map("".join, zip(*pieces, strict=True)))


class FeatureBlock:
    """Gathers the features of some rows, a column of them at a time, into a sparse matrix.

    >>> symbols = Symbols()
    >>> block = FeatureBlock(symbols, row_count=2)
    >>> block.add(np.array([0, 1]), ["upos=", symbols.add_all(["NOUN", "VERB"])])
    >>> block.names_of(block.keys[block.matrix[[1]].indices])
    ['upos=VERB']
    """

    def __init__(self, symbols: Symbols, row_count: int) -> None:
        self.symbols, self._row_count = symbols, row_count
        self._rows: list[Ids] = []
        self._features: list[Ids] = []
        self._measured: list[Measured] = []
        self._keys: list[Ids] = [np.zeros(1, np.uint64)]
        self._parts: list[Sequence[NamePart]] = [[""]]
        self._starts = [0, 1]
        """`_parts[n]` names the features from `_starts[n]` up to `_starts[n + 1]`."""

    def add(self, rows: Ids, parts: Sequence[NamePart]) -> None:
        """Give each row the feature that the parts name, unless one of them is absent."""
        kinds: Ids = np.zeros(len(rows), np.int32)
        distinct: Sequence[NamePart] = parts
        if columns := [part for part in parts if not isinstance(part, str)]:
            present = np.flatnonzero(columns[0] if len(columns) == 1 else np.all(columns, axis=0))
            rows = rows[present]
            distinct, kinds = kinds_of([p if isinstance(p, str) else p[present] for p in parts])
        if len(rows):
            self._rows.append(rows.astype(np.int32))
            self._features.append((self._named(distinct) + kinds).astype(np.int32))

    def add_quantities(
        self,
        rows: Ids,
        parts: Sequence[NamePart],
        prefixes: Sequence[str],
        vectors: Floats,
        vector_of: Ids,
    ) -> None:
        """Give each row one of the vectors, unless that is NaN or a part is absent.

        Each dimension is a feature, whose name is its prefix and the parts.
        """
        columns = [part for part in parts if not isinstance(part, str)]
        is_known = np.isfinite(vectors).sum(axis=1) > 0
        present = np.logical_and.reduce([is_known[vector_of], *columns])
        if not present.any():
            return
        parts = [part if isinstance(part, str) else part[present] for part in parts]
        distinct, kinds = kinds_of(parts) if columns else (parts, np.zeros(present.sum(), int))
        # A vector is held once for each name under which it occurs.
        pairs, pair_of = np.unique([kinds, vector_of[present]], axis=1, return_inverse=True)
        firsts = np.array([self._named([prefix, *distinct]) for prefix in prefixes])
        features = pairs[0][:, None] + firsts
        self._measured.append(Measured(rows[present], pair_of, vectors[pairs[1]], features))

    def _named(self, distinct: Sequence[NamePart]) -> int:
        """Number the features that have these names, and return the first number."""
        self._parts.append(distinct)
        self._keys.append(_keys_of(distinct, self.symbols))
        self._starts.append(self._starts[-1] + len(self._keys[-1]))
        return self._starts[-2]

    @cached_property
    def _merged(self) -> tuple[Ids, Ids, Ids]:
        """The distinct hashes, where each was first added, and which of them each added one is."""
        return np.unique(np.concatenate(self._keys), return_index=True, return_inverse=True)

    @property
    def keys(self) -> Ids:
        """The hashes of the names, in ascending order. The first is that of no name."""
        return self._merged[0]

    @cached_property
    def matrix(self) -> csr_array:
        """A column for each of `keys`. Those of `quantities` are empty."""
        rows = concatenate(self._rows)
        features = self._merged[2].astype(np.int32).take(concatenate(self._features))
        self._rows, self._features = [], []
        shape = self._row_count, len(self.keys)
        return csr_array((np.ones(len(rows), bool), (rows, features)), shape)

    @cached_property
    def quantities(self) -> Quantities | None:
        """The features that are numbers, if there are any."""
        parts = [part._replace(features=self._merged[2][part.features]) for part in self._measured]
        return Quantities(parts, self._row_count, len(self.keys)) if parts else None

    @cached_property
    def names(self) -> Symbols:
        """The names of all columns, numbered as those are."""
        names = Symbols()
        names.add_all(self.names_of(self.keys[1:]))
        return names

    def names_of(self, keys: Ids) -> list[str]:
        """The names behind some hashes, each written from the parts that first added it."""
        places = self._merged[1][np.searchsorted(self.keys, keys)]
        order = np.argsort(places)
        groups = np.split(places[order], np.searchsorted(places[order], self._starts[1:-1]))
        names: list[str] = []
        for start, parts, group in zip(self._starts, self._parts, groups, strict=False):
            if len(group):
                cut = [part if isinstance(part, str) else part[group - start] for part in parts]
                names += format_names(cut, self.symbols)
        return [names[place] for place in np.argsort(order).tolist()]
