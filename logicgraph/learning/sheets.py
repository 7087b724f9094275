"""Rows with named features. A name is spelled once, however many rows have it."""

from collections.abc import Sequence
from functools import cached_property
from typing import TypeAlias

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from logicgraph.graph.arrays import Ids, concatenate, factorize, pack, scatter
from logicgraph.graph.symbols import Symbols

Part: TypeAlias = str | Ids
"""A piece of a name: the same text for all rows, or a symbol for each."""


def spell(parts: Sequence[Part], symbols: Symbols, names: Symbols) -> Ids:
    """For each row, the symbol in `names` of its parts joined. One part at least is a column."""
    columns = [factorize(part)[1] for part in parts if not isinstance(part, str)]
    distinct, kinds = factorize(pack(columns))
    if not len(distinct):
        return kinds
    examples = scatter(kinds, np.arange(len(kinds)), len(distinct))
    pieces = [part if isinstance(part, str) else symbols.decode(part[examples]) for part in parts]
    spelled = pl.select(pl.concat_str(map(pl.lit, pieces))).to_series()
    # In alphabetical order, so that sums over features do not vary with the order of symbols.
    order = spelled.arg_sort().to_numpy()
    return scatter(order, names.add_all(spelled.gather(order).to_list()), len(order))[kinds]


class Sheet:
    def __init__(self, symbols: Symbols, row_count: int) -> None:
        self.names, self._symbols, self._row_count = Symbols(), symbols, row_count
        self._rows: list[Ids] = []
        self._features: list[Ids] = []

    def add(self, rows: Ids, *parts: Part) -> None:
        """Give each row the feature that the parts spell, unless one of them is absent."""
        if columns := [part for part in parts if not isinstance(part, str)]:
            present = np.flatnonzero(np.all(columns, axis=0))
            rows = rows[present]
            cut = [part if isinstance(part, str) else part[present] for part in parts]
            features = spell(cut, self._symbols, self.names)
        else:
            features = np.full(len(rows), self.names.add("".join(map(str, parts))))
        self._rows.append(rows.astype(np.int32))
        self._features.append(features.astype(np.int32))

    @cached_property
    def matrix(self) -> csr_array:
        """A column for each of `names`."""
        rows, features = concatenate(self._rows), concatenate(self._features)
        self._rows, self._features = [], []
        shape = self._row_count, len(self.names)
        return csr_array((np.ones(len(rows), bool), (rows, features)), shape)
