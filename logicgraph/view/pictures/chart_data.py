"""What a chart shows of a table: numbers in rows and columns, each with a label."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
import polars as pl

from logicgraph.errors import LogicGraphError, did_you_mean
from logicgraph.graph.arrays import Floats, Ids
from logicgraph.view.text.terminal import as_text

MAX_ROWS, MAX_COLUMNS = 40, 24
LEAST_FILLED = 0.1
PREFERRED = ("log_likelihood", "share", "count")
"""What is drawn of a frequency table: the first of these that it has."""


@dataclass(frozen=True)
class Axis:
    """The labels that are shown of a key."""

    title: str
    labels: list[str]
    size: int
    """How many the table has."""


@dataclass(frozen=True)
class Grid:
    """The first rows and columns of a table. NaN is a cell that the table lacks."""

    values: Floats
    measure: str
    """What the numbers are, if that is known."""
    rows: Axis
    columns: Axis

    @classmethod
    def of(
        cls, table: pl.DataFrame, value: str | None = None, may_be_sparse: bool = True
    ) -> "Grid":
        """The keys of a table are what stands before its `count`, or else what is no number.

        With one value to draw, the last of several keys makes the columns. If they would be
        nearly empty and may not, each row of the table is one of the grid.
        """
        keys = _keys(table, value)
        numbers = [c.name for c in table if c.name not in keys and c.dtype.is_numeric()]
        if value is None and _is_of_frequencies(table):
            value = next(name for name in PREFERRED if name in numbers)
        if value is not None and value not in numbers:
            cause = f"the table has no column of numbers named {value}"
            raise LogicGraphError(cause, hint=did_you_mean(value, numbers))
        if not numbers:
            cause = "the table has no column of numbers to draw"
            raise LogicGraphError(cause, hint="count the matches with group_by")
        if value is None and len(numbers) > 1:
            return cls.of_columns(table, keys)
        value = value or numbers[0]
        if len(keys) > 1:
            grid = cls._of_pairs(table, keys, value)
            if may_be_sparse or not grid._is_sparse:
                return grid
        return cls.of_columns(pl.DataFrame(map(table.get_column, [*keys, value])), keys, value)

    @classmethod
    def of_columns(
        cls, table: pl.DataFrame, keys: Sequence[str], measure: str = "", title: str = ""
    ) -> "Grid":
        """A row for each row of the table, and a column for each of its columns of numbers."""
        shown = table[:MAX_ROWS]
        labels = [shown.get_column(key) for key in keys] or [pl.Series(range(len(shown)))]
        order = _order(labels)
        numbers = [c for c in shown if c.name not in keys and c.dtype.is_numeric()]
        values = np.zeros((len(shown), min(len(numbers), MAX_COLUMNS)))
        for place, column in enumerate(numbers[:MAX_COLUMNS]):
            values[:, place] = _floats(column)[order]
        rows = Axis(" / ".join(keys), _joined(labels, order), len(table))
        columns = Axis(title, [column.name for column in numbers[:MAX_COLUMNS]], len(numbers))
        return cls(values, measure, rows, columns)

    @classmethod
    def _of_pairs(cls, table: pl.DataFrame, keys: Sequence[str], value: str) -> "Grid":
        rows, in_row = _axis(table, keys[:-1], MAX_ROWS)
        columns, in_column = _axis(table, keys[-1:], MAX_COLUMNS)
        is_shown = (in_row >= 0) & (in_column >= 0)
        cells = (in_row * MAX_COLUMNS + in_column)[is_shown]
        if len(np.unique(cells)) < len(cells):
            cause = f"the table has several rows with the same {' and '.join(keys)}"
            raise LogicGraphError(cause, hint="group it first, or leave out some columns")
        values = np.full((len(rows.labels), len(columns.labels)), np.nan)
        values[in_row[is_shown], in_column[is_shown]] = _floats(table.get_column(value))[is_shown]
        return cls(values, value, rows, columns)

    @property
    def _is_sparse(self) -> bool:
        """So it is with the strongest pairs of words, few of which share one."""
        is_cut = self.columns.size > MAX_COLUMNS
        return is_cut and bool(np.isfinite(self.values).mean() < LEAST_FILLED)

    @property
    def note(self) -> str:
        """What says that the table is cut, if it is."""
        axes = {"rows": self.rows, "columns": self.columns}.items()
        cut = [
            f"{len(a.labels)} of {a.size:,} {name}" for name, a in axes if a.size > len(a.labels)
        ]
        return f"the first {' and '.join(cut)}" if cut else ""


def _is_of_frequencies(table: pl.DataFrame) -> bool:
    """Whether it has a `count`, and no two-way table has that name for one of its columns."""
    if "count" not in table.columns[1:] or not table.get_column("count").dtype.is_integer():
        return False
    later = table.get_columns()[table.columns.index("count") + 1 :]
    return not any(column.dtype.is_integer() for column in later)


def _keys(table: pl.DataFrame, value: str | None) -> list[str]:
    """The first column is a key if all are numbers, as in a two-way table of distances."""
    names = table.columns
    if _is_of_frequencies(table):
        return [name for name in names[: names.index("count")] if name != value]
    labels = [c.name for c in table if not (c.dtype.is_numeric() or c.dtype.is_nested())]
    return labels or [name for name in names[:-1][:1] if name != value]


def _axis(table: pl.DataFrame, keys: Sequence[str], most: int) -> tuple[Axis, Ids]:
    """The first distinct values of some keys, and each row's place among them, or -1."""
    values = pl.DataFrame([table.get_column(key).alias(str(n)) for n, key in enumerate(keys)])
    distinct = values.unique(maintain_order=True)
    labels = [column.alias(key) for column, key in zip(distinct[:most], keys, strict=True)]
    order = _order(labels)
    shown = distinct[order].with_row_index("place")
    places = values.join(shown, values.columns, "left", nulls_equal=True, maintain_order="left")
    axis = Axis(" / ".join(keys), _joined(labels, order), len(distinct))
    return axis, places["place"].cast(pl.Int64).fill_null(-1).to_numpy()


def _order(labels: Sequence[pl.Series]) -> Ids:
    """Numbers ascend, and true comes before false. Other labels keep the table's order."""
    first = labels[0]
    if len(labels) == 1 and (first.dtype.is_numeric() or first.dtype == pl.Boolean):
        return first.arg_sort(descending=first.dtype == pl.Boolean, nulls_last=True).to_numpy()
    return np.arange(len(first))


def _joined(labels: Sequence[pl.Series], order: Ids) -> list[str]:
    texts = (_shortened(as_text(column.gather(order)).fill_null("_")) for column in labels)
    return [" / ".join(parts) for parts in zip(*texts, strict=True)]


def _shortened(labels: pl.Series) -> list[str]:
    """Files go without the folder that all of them are in."""
    if labels.name != "file":
        return labels.to_list()
    paths = [label.split("/") for label in labels]
    levels = zip(*(path[:-1] for path in paths), strict=False)
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    return ["/".join(path[shared:]) for path in paths]


def _floats(column: pl.Series) -> Floats:
    numbers = column.cast(pl.Float64).to_numpy()
    return np.where(np.isfinite(numbers), numbers, np.nan)
