"""Frequency tables: counts, shares, and the association of two keys."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from logicgraph.api.columns import Columns
from logicgraph.api.results import (
    TEXT,
    first_rows,
    frequency_table,
    is_for_chart,
    palette_for,
    result_format,
    stacked,
)
from logicgraph.api.selection import EVERY_MATCH, Selection
from logicgraph.engine.answers import Answers
from logicgraph.errors import LimitError, LogicGraphError, RuleError, did_you_mean
from logicgraph.graph.arrays import Floats
from logicgraph.output.transaction import transaction
from logicgraph.view.text import grids
from logicgraph.view.text.terminal import as_text

if TYPE_CHECKING:
    from logicgraph.api.charts import Chart

MEASURES = ("log_likelihood", "pmi", "log_dice")
ROWS_KEPT_APART = 500_000
"""The counts of shards are added up whenever they have so many rows."""
MAX_COLUMNS, MAX_CELLS = 2_000, 10_000_000


@dataclass(frozen=True)
class Tabulation:
    """The table that is asked for; see `Matches.group_by`.

    Polars reads some column names as patterns, so the keys go by their numbers until the end.
    """

    keys: Sequence[str]
    shares: bool | str = False
    association: bool | str = False
    two_way: bool = False

    def __post_init__(self) -> None:
        if not self.keys:
            raise RuleError("nothing to group by", hint="name an expression, such as V.lemma")
        if isinstance(self.shares, str) and self.shares not in self.keys:
            cause = f"shares are taken within a key, and {self.shares} is none"
            raise LogicGraphError(cause, hint=f"the keys are: {', '.join(self.keys)}")
        if isinstance(self.association, str) and self.association not in MEASURES:
            cause = f"unknown measure {self.association}; the measures are {', '.join(MEASURES)}"
            raise LogicGraphError(cause, hint=did_you_mean(self.association, MEASURES))
        if (self.association or self.two_way) and len(self.keys) != 2:
            asked = "association" if self.association else "a two-way table"
            raise LogicGraphError(f"{asked} needs two keys to group by, not {len(self.keys)}")
        if self.two_way and self.shares and self.association:
            raise LogicGraphError("a two-way table holds either shares or association")

    @property
    def measure(self) -> str:
        """The column that the table is about."""
        if self.association:
            return self.association if isinstance(self.association, str) else MEASURES[0]
        return "share" if self.shares else "count"

    @property
    def numbered(self) -> list[str]:
        return [str(number) for number in range(len(self.keys))]

    def of(self, selection: Selection) -> pl.DataFrame:
        columns = selection.columns(dict(zip(self.numbered, self.keys, strict=True)))
        if selection.choice == EVERY_MATCH:
            counts = selection.tables(partial(_counts, columns), columns)
        else:
            counts = map(_counted, selection.tables(partial(_values, columns), columns))
        table = self._total(chain([_counted(pl.DataFrame(schema=columns.schema))], counts))
        if self.two_way:
            return self._crossed(table)
        table = self._measured(table)
        order = [-pl.col("count"), *map(pl.col, self.numbered)]
        if self.association:
            order.insert(0, -pl.col(self.measure))
        elif within := self._within:
            order = [-pl.col("count").sum().over(within), pl.col(within), *order]
        table = table.sort(order, nulls_last=True)
        return table.rename(dict(zip(self.numbered, self.keys, strict=True)))

    def written(self, table: pl.DataFrame, format: str, path: str | Path) -> bytes:
        if self.two_way and format == TEXT:
            return grids.two_way(table, self.measure == "share", palette_for(path))
        return frequency_table(table, format, path)

    def chart(self, table: pl.DataFrame) -> "Chart":
        from logicgraph.api.charts import Chart
        from logicgraph.view.pictures.chart_data import Grid

        if self.two_way:
            return Chart(Grid.of_columns(table, self.keys[:1], self.measure, self.keys[1]))
        return Chart(Grid.of(table, self.measure, may_be_sparse=False))

    @property
    def _within(self) -> str | None:
        return str(self.keys.index(self.shares)) if isinstance(self.shares, str) else None

    def _total(self, counts: Iterable[pl.DataFrame]) -> pl.DataFrame:
        parts: list[pl.DataFrame] = []
        for part in counts:
            parts.append(part)
            if sum(map(len, parts[1:])) > len(parts[0]) + ROWS_KEPT_APART:
                parts = [stacked(parts).group_by(self.numbered).sum()]
        return stacked(parts).group_by(self.numbered).sum()

    def _measured(self, table: pl.DataFrame) -> pl.DataFrame:
        count = pl.col("count")
        if self.shares:
            whole = count.sum().over(self._within) if self._within else count.sum()
            table = table.with_columns(share=count / whole)
        if self.association:
            margins = table.select(count, *(count.sum().over(k).alias(k) for k in self.numbered))
            observed, first, second = (column.to_numpy().astype(float) for column in margins)
            measures = association(observed, first, second, observed.sum())
            table = table.hstack(pl.DataFrame(measures).fill_nan(None))
        return table

    def _crossed(self, table: pl.DataFrame) -> pl.DataFrame:
        """A row for each value of the first key, and a column for each of the second."""
        rows, columns = (_most_frequent_first(table, key) for key in self.numbered)
        if len(columns) > MAX_COLUMNS or len(rows) * len(columns) > MAX_CELLS:
            cause = f"a two-way table of {len(rows):,} rows and {len(columns):,} columns is past"
            cause += f" the limit of {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells"
            raise LimitError(cause, hint="put the key with fewer values last, or list the pairs")
        pairs = rows.join(columns, how="cross", maintain_order="left_right")
        cells = pairs.join(table, self.numbered, "left", nulls_equal=True, maintain_order="left")
        values = self._measured(cells.with_columns(pl.col("count").fill_null(0)))[self.measure]
        names = _headings(self.keys[0], columns.to_series())
        crossed = (values.gather_every(len(names), n).alias(name) for n, name in enumerate(names))
        return pl.DataFrame([rows.to_series().alias(self.keys[0]), *crossed])


def write_table(
    tabulation: Tabulation,
    selection: Selection,
    path: str | Path,
    format: str | None,
    chart: str | Path | None,
    limit: int | None,
) -> int:
    """Write the first rows of a table, their chart, or both, and return their number."""
    charts: list[tuple[str | Path, str | None]] = [] if chart is None else [(chart, None)]
    is_drawn_only = is_for_chart(path, format)
    charts += [(path, format)] * is_drawn_only
    with transaction() as output:
        if charts:
            from logicgraph.api.charts import chart_format

            charts = [(place, chart_format(place, named)) for place, named in charts]
        if not is_drawn_only:
            format = result_format(path, format)
        for place in path, chart or path:
            output.check(place)
        table = first_rows(tabulation.of(selection), limit)
        for place, named in charts:
            tabulation.chart(table).write(place, named)
        if format and not is_drawn_only:
            output.write(path, tabulation.written(table, format, path), coloured=format == TEXT)
    return len(table)


def association(observed: Floats, first: Floats, second: Floats, total: float) -> dict[str, Floats]:
    """The measures for pairs, from their counts and those of their first and second values.

    >>> measures = association(np.array([8.0]), np.array([16.0]), np.array([16.0]), 128)
    >>> {name: round(values.item(), 2) for name, values in measures.items()}
    {'expected': 2.0, 'log_likelihood': 16.63, 'pmi': 2.0, 'log_dice': 13.0}
    """
    expected = first * second / total
    # The four cells of each pair's table: both values, only the first, only the second, neither.
    cells = (
        (observed, expected),
        (first - observed, first * (total - second) / total),
        (second - observed, (total - first) * second / total),
        (total - first - second + observed, (total - first) * (total - second) / total),
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        g2 = 2 * sum(np.where(seen > 0, seen * np.log(seen / due), 0) for seen, due in cells)
    occurring = np.where(observed > 0, observed, np.nan)
    return {
        "expected": expected,
        "log_likelihood": np.sign(observed - expected) * np.abs(g2),
        "pmi": np.log2(occurring / expected),
        "log_dice": 14 + np.log2(2 * occurring / (first + second)),
    }


def _values(columns: Columns, answers: Answers) -> Iterator[pl.DataFrame]:
    return map(pl.DataFrame, map(columns.reader(answers.shard), answers.batches()))


def _counts(columns: Columns, answers: Answers) -> Iterator[pl.DataFrame]:
    """The `_values`, counted. They need no order for that."""
    read = columns.reader(answers.shard)
    for start in range(0, len(answers), ROWS_KEPT_APART):
        yield _counted(pl.DataFrame(read(answers.rows(slice(start, start + ROWS_KEPT_APART)))))


def _counted(values: pl.DataFrame) -> pl.DataFrame:
    counts = values.group_by(values.columns).agg(count=pl.len().cast(pl.Int64))
    return counts.with_columns(pl.col(pl.String).str.normalize("NFC"))  # equivalents add up


def _most_frequent_first(table: pl.DataFrame, key: str) -> pl.DataFrame:
    totals = table.group_by(key).agg(pl.col("count").sum())
    return totals.sort(-pl.col("count"), key, nulls_last=True).select(key)


def _headings(first: str, values: pl.Series) -> list[str]:
    """The values as names of columns. An absent one is `_`, and one whose name is taken is quoted.

    >>> _headings("V", pl.Series(["_", None, "V", "a"]))
    ['"_"', '_', '"V"', 'a']
    """
    taken, names = {first, "", *["_"] * values.has_nulls()}, []
    for value in as_text(values):
        while value in taken:
            value = f'"{value}"'
        names.append("_" if value is None else value)
        taken.add(names[-1])
    return names
