"""Charts of tables. What draws them is imported on first use."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from logicgraph.api.results import CHART_FORMATS, require
from logicgraph.errors import FileError, LogicGraphError, did_you_mean
from logicgraph.files import format_suffix
from logicgraph.output.transaction import transaction
from logicgraph.view.pictures.chart_data import Grid

KINDS = ("bars", "heatmap")


@dataclass(frozen=True, repr=False, eq=False)
class Chart:
    """A bar chart or a heat map, which shows itself in Jupyter."""

    _grid: Grid
    _kind: str | None = None
    _title: str = ""

    def __repr__(self) -> str:
        rows, columns = self._grid.values.shape
        return f"<Chart: {rows} by {columns}>"

    def to_svg(self) -> str:
        return self._drawn("svg").decode()

    def write(self, path: str | Path, format: str | None = None, *, force: bool = False) -> None:
        """Write the chart as "svg", "png" or "pdf". Without a format, the suffix decides."""
        picture = self._drawn(chart_format(path, format))
        with transaction(force=force) as output:
            output.write(path, picture)

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def _drawn(self, format: str) -> bytes:
        from logicgraph.view.pictures.charts import drawn

        return drawn(self._grid, self._kind, self._title, format)


def chart(
    table: Any, value: str | None = None, *, kind: str | None = None, title: str = ""
) -> Chart:
    """The chart of a data frame of Polars or pandas, such as a frequency table.

    `value` names the column to draw. `kind` is "bars" or "heatmap"; by default the table decides.
    """
    require("charts", "matplotlib")
    if kind not in (None, *KINDS):
        cause = f"unknown kind of chart {kind}; the kinds are {', '.join(KINDS)}"
        raise LogicGraphError(cause, hint=did_you_mean(str(kind), KINDS))
    return Chart(Grid.of(_as_polars(table), value, may_be_sparse=kind == "heatmap"), kind, title)


def chart_format(path: str | Path, format: str | None) -> str:
    """The format that is named, else that of the suffix. It is an error if none can be drawn."""
    require("charts", "matplotlib")
    format = format or format_suffix(path).removeprefix(".")
    if format not in CHART_FORMATS:
        cause = f"{path}: a chart is written as SVG, PNG or PDF"
        raise FileError(cause, hint="end the name in .svg, .png or .pdf")
    return format


def _as_polars(table: Any) -> pl.DataFrame:
    """The index of a pandas table is a key, unless it only numbers the rows."""
    if isinstance(table, pl.DataFrame):
        return table
    if not type(table).__module__.startswith("pandas"):
        raise TypeError(f"a chart is made of a data frame, and not of {type(table).__name__}")
    table = table.to_frame() if table.ndim == 1 else table
    is_key = any(table.index.names) or table.index.dtype.kind not in "iu"
    frame: pl.DataFrame = pl.from_pandas(table.reset_index(drop=not is_key).rename(columns=str))
    return frame
