"""Makes the table of an `all`: a part of it from each shard, and the whole from the parts.

A part has a row for each key, so memory grows with the distinct keys and not with the corpus. The
whole is the same wherever the corpus was cut.
"""

from __future__ import annotations

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.engine.answers import GRAPH, Answers
from logicgraph.engine.reducing import joining_order
from logicgraph.engine.values import MAX_VALUE_BYTES
from logicgraph.graph.arrays import Floats, mask_of, scatter
from logicgraph.graph.documents import documents_in
from logicgraph.language.core import Aggregate, Gathering
from logicgraph.language.relations import PredicateTable
from logicgraph.language.strata import looks_at_graph

AMOUNT, SCALE = "amount", "scale"
"""The columns of a part, beside one for each of the table's keys."""
DIGIT_BITS = 24
SLICES = 16
ROWS_KEPT_APART = 200_000
"""Parts are added up when they have so many rows, and half as many as the total so far."""


def part_of(gathering: Gathering, matches: Answers) -> pl.DataFrame:
    """What the matches in one shard add to the table."""
    shard, written = matches.shard, gathering.written
    if grouping := (shard.sentences or shard).grouping:
        kept = np.flatnonzero(~grouping.is_discarded)
        kept = documents_in(shard).take(kept) if shard.sentences else kept
        matches = matches.rows(mask_of(kept, shard.graph_count).take(matches[GRAPH]))
    if isinstance(written, Aggregate) and written.function == "concat":
        graphs = scatter(shard.sequence, np.arange(shard.graph_count), shard.graph_count)
        objects = [matches[name] for name in written.order]
        texts = matches.values.composed(gathering.value)
        matches = matches.rows(joining_order(shard, graphs[matches[GRAPH]], objects, texts))
    names = (*gathering.columns, *gathering.distinct)
    keys = {str(n): shard.symbols.decode(matches[name]) for n, name in enumerate(names)}
    rows = pl.DataFrame({**keys, AMOUNT: _amounts(gathering, matches)})
    rows = rows.drop_nulls([*_keys(gathering), AMOUNT])
    return _reduced(gathering, rows if gathering.distinct else _terms(gathering, rows))


class Total:
    """The sum of the parts of one table. They must come in the order of the corpus."""

    def __init__(self, gathering: Gathering) -> None:
        self._gathering, self._parts = gathering, list[pl.DataFrame]()
        self._is_fixed = not looks_at_graph(gathering.matches.body)
        """Every shard has the same matches, as it has of a lexicon, and they count once."""

    def add(self, part: pl.DataFrame) -> None:
        if self._parts and self._is_fixed:
            return
        self._parts.append(part)
        total, *later = self._parts
        if sum(map(len, later)) > max(len(total) // 2, ROWS_KEPT_APART):
            self._parts = [self._merged()]

    def table(self) -> PredicateTable:
        gathering, keys = self._gathering, _keys(self._gathering)
        if not self._parts:
            return PredicateTable(pl.DataFrame(schema=dict.fromkeys([*keys, AMOUNT], pl.String)))
        rows = self._merged()
        if gathering.distinct:
            rows = _combined(gathering, _terms(gathering, rows.select(*keys, AMOUNT).sort(AMOUNT)))
        return PredicateTable(_from_digits(rows, keys) if gathering.function == "sum" else rows)

    def _merged(self) -> pl.DataFrame:
        rows, self._parts = pl.concat(self._parts), []
        if len(rows) <= ROWS_KEPT_APART or not (keys := _keys(self._gathering)):
            return _reduced(self._gathering, rows)
        # Grouping takes several times the memory of its rows, so it gets a slice of the keys.
        slices = (rows.select(keys).hash_rows() % SLICES).to_numpy()
        parts = (_reduced(self._gathering, rows.filter(slices == n)) for n in range(SLICES))
        return pl.concat(parts)


def _reduced(gathering: Gathering, rows: pl.DataFrame) -> pl.DataFrame:
    """The fewest rows that say the same. Their strings are copies, and hold on to no shard's."""
    rows = rows.unique() if gathering.distinct else _combined(gathering, rows)
    return rows.with_columns(pl.col(pl.String) + "")


def _keys(gathering: Gathering) -> list[str]:
    return [str(place) for place in range(len(gathering.columns))]


def _amounts(gathering: Gathering, matches: Answers) -> pl.Series:
    """What each match contributes, or null."""
    if gathering.function in ("count", "not"):
        return pl.Series(np.ones(len(matches), np.int64))
    if gathering.function == "concat":
        return matches.shard.symbols.decode(matches.values.composed(gathering.value))
    return pl.Series(matches.values.numbers(gathering.value), dtype=pl.Float64, nan_to_null=True)


def _terms(gathering: Gathering, rows: pl.DataFrame) -> pl.DataFrame:
    """The rows, fit to be combined. Those of a sum are cut into digits, which add up exactly."""
    if gathering.function != "sum":
        return rows
    rest: Floats = rows[AMOUNT].to_numpy()
    terms: list[pl.DataFrame] = []
    while len(rest) or not terms:
        # The leading digit of each number, to the base 2**DIGIT_BITS, is worth digit * 2**scale.
        scales = (np.frexp(rest)[1] - 1) // DIGIT_BITS * DIGIT_BITS
        digits = np.trunc(np.ldexp(rest, -scales))
        terms.append(rows.with_columns(**{AMOUNT: digits.astype(np.int64), SCALE: scales}))
        rest = rest - np.ldexp(digits, scales)
        rows, rest = rows.filter(rest != 0), rest[rest != 0]
    return pl.concat(terms)


def _from_digits(rows: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    """The sum for each key. Its digits are added in a fixed order, the least first."""
    rows = rows.sort(*keys, SCALE)
    firsts = np.arange(len(rows)) == 0
    for key in keys:
        firsts |= rows[key].ne_missing(rows[key].shift()).to_numpy()
    with np.errstate(over="ignore"):
        numbers = np.ldexp(rows[AMOUNT].to_numpy().astype(float), rows[SCALE].to_numpy())
    sums = np.bincount(np.cumsum(firsts) - 1, numbers).astype(float)
    return rows.filter(firsts).with_columns(**{AMOUNT: sums}).select(*keys, AMOUNT)


def _combined(gathering: Gathering, rows: pl.DataFrame) -> pl.DataFrame:
    """One row for all that have the same keys."""
    amount = pl.col(AMOUNT)
    match gathering.written:
        case Aggregate(function="count" | "sum"):
            amount = amount.sum()
        case Aggregate(function="concat", separator=separator):
            # A text that is too long stays so, and is an error only for whoever looks it up.
            amount = amount.str.join(separator).str.head(MAX_VALUE_BYTES + 1)
        case Aggregate(function="max"):
            amount = amount.max()
        case _:
            amount = amount.min()
    keys = [name for name in rows.columns if name != AMOUNT]
    if keys:
        return rows.group_by(keys).agg(amount)
    return rows.select(amount) if len(rows) else rows
