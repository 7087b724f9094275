"""Data frames, arrays and lists of the caller's, as columns of text, numbers or vectors.

What cannot be such a column is a `ValueError` that says why.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from os import PathLike
from typing import Any

import numpy as np
import polars as pl

from logicgraph.graph.symbols import format_number

NO_VALUES = pl.Object, pl.Struct, pl.Binary, pl.Duration
NO_VECTORS = "lists of other things than numbers"
SIMPLE_TYPES = {str, int, float, bool}
FEW_KEYS = 12
"""A dict with no more may have been meant as the columns of a data frame."""


def frame_of(data: Any) -> pl.DataFrame:
    """A row for each fact. An empty list has no columns.

    >>> frame_of({"be": 3, ("go",): None}).rows()
    [('be', 3), ('go', None)]
    """
    columns = {}
    for number, cells in enumerate(_columns(data), 1):
        try:
            columns[str(number)] = column_of(cells)
        except ValueError as error:
            name = getattr(cells, "name", None)
            raise ValueError(f"column {name or number} has {error}") from None
    return pl.DataFrame(columns)


def how_read(data: Any) -> str:
    """A hint at how such data become rows and columns."""
    if isinstance(data, Mapping):
        return (
            "a dict gives each key with its value, and a list of floats is a vector; "
            "if its lists are columns, pass pl.DataFrame(the_dict)"
        )
    if _is_pandas(data):
        return "the index comes before the columns, unless it is an unnamed one of integers"
    return "each row is a fact, and a cell holds text, a number, or a list of numbers"


def _columns(data: Any) -> Iterable[Any]:
    if isinstance(data, pl.LazyFrame | pl.DataFrame):
        return data.lazy().collect().get_columns()
    if isinstance(data, pl.Series):
        return [data]
    if _is_pandas(data) and hasattr(data, "index"):
        return _of_pandas(data)
    if isinstance(data, np.ndarray):
        return list(data.T) if data.ndim == 2 else [data]
    if isinstance(data, Mapping):
        if len(data) <= FEW_KEYS and any(map(_is_column, data.values())):
            raise ValueError("the lists of this dict may be columns, and not vectors")
        return _of_rows([(*_cells(key), *_cells(value)) for key, value in data.items()])
    if hasattr(data, "__arrow_c_stream__"):
        return pl.DataFrame(data).get_columns()
    if isinstance(data, str | bytes | PathLike) or not isinstance(data, Iterable):
        raise ValueError(f"expected a data frame, a list or a dict, not {type(data).__name__}")
    return _of_rows([row if isinstance(row, tuple | list) else (row,) for row in data])


def _is_column(value: Any) -> bool:
    """Whether a dict's value is a list without a float, which a vector is unlikely to be."""
    if isinstance(value, range) or hasattr(value, "to_list"):
        return True
    cells = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(cells, list) or not cells:
        return False
    return not any(isinstance(cell, float | np.floating) for cell in cells)


def _is_pandas(data: object) -> bool:
    return any(base.__module__.partition(".")[0] == "pandas" for base in type(data).__mro__)


def _of_pandas(data: Any) -> list[Any]:
    """The index comes first, unless it only numbers the rows."""
    index, columns = data.index, [data] if data.ndim == 1 else [cells for _, cells in data.items()]
    if not len(index) and index.names == [None]:
        return columns
    levels = map(index.get_level_values, range(index.nlevels))
    return [*(keys for keys in levels if keys.name is not None or keys.dtype.kind != "i"), *columns]


def _cells(value: object) -> tuple[object, ...]:
    return value if isinstance(value, tuple) else (value,)


def _of_rows(rows: list[Any]) -> list[list[Any]]:
    if len(lengths := set(map(len, rows))) > 1:
        raise ValueError(f"some rows have {min(lengths)} values, and others {max(lengths)}")
    return [[row[place] for row in rows] for place in range(sum(lengths))]


def column_of(cells: Any) -> pl.Series:
    """Composed text, integers, floats or lists of floats. What is missing or not finite is null.

    >>> column_of([1, 2.5, float("nan")]).to_list(), column_of([True, None]).to_list()
    ([1.0, 2.5, None], ['true', None])
    """
    column = _series(cells)
    dtype = column.dtype
    if isinstance(dtype, pl.List | pl.Array):
        return _vectors(column, dtype)
    if dtype in NO_VALUES:
        raise ValueError(f"values of type {type(column.drop_nulls().first()).__name__}")
    if dtype.is_integer():  # one too large for a table of results, such as a hash, is text
        whole = column.cast(pl.Int64, strict=False)
        return whole if whole.count() == column.count() else column.cast(pl.String)
    if dtype.is_numeric():
        # By way of its text, a narrow 0.1 does not become 0.10000000149.
        column = column if dtype == pl.Float64 else column.cast(pl.String).cast(pl.Float64)
        return pl.select(pl.when(column.is_finite()).then(column)).to_series()
    return column.cast(pl.String).str.normalize("NFC")


def _series(cells: Any) -> pl.Series:
    if isinstance(cells, pl.Series):
        return cells
    if _is_pandas(cells) and cells.ndim == 1:
        if getattr(cells.dtype, "categories", cells).dtype.name.startswith(("interval", "period")):
            cells = cells.astype("string")  # Polars has no such types
        if cells.dtype != object and hasattr(cells, "to_frame"):
            return pl.from_pandas(cells.to_frame(name="cells")).to_series()
        cells = cells.to_numpy(object, na_value=None).tolist()
    if isinstance(cells, np.ma.MaskedArray):
        cells = cells.tolist()
    if hasattr(cells, "__array__"):
        if (cells := np.asarray(cells)).ndim not in (1, 2):
            raise ValueError(f"{cells.ndim} dimensions")
        if cells.dtype != object:
            return pl.Series(cells.astype(np.float32) if cells.dtype == np.float16 else cells)
    return _of_list(list(cells))


def _of_list(cells: list[Any]) -> pl.Series:
    """The column of a list. Polars would go by the first cell, and lose what does not fit it."""
    types = set(map(type, cells)) - {type(None)}
    if len(types) > 1 or not types <= SIMPLE_TYPES:
        cells = list(map(_plain, cells))
        types = set(map(type, cells)) - {type(None)}
    with suppress(TypeError, OverflowError, pl.exceptions.PolarsError):
        if types == {int, float}:
            return pl.Series(cells, dtype=pl.Float64)
        if len(types) <= 1:
            return pl.Series(cells, dtype=pl.List(pl.Float32) if types == {list} else None)
    if types <= SIMPLE_TYPES:  # a mixture, or a number of very many digits: all is text
        texts = (cell if isinstance(cell, str | None) else _written(cell) for cell in cells)
        return pl.Series(texts, dtype=pl.String)
    if list in types:
        raise ValueError(NO_VECTORS if len(types) == 1 else "both lists and single values")
    raise ValueError(f"values of type {' and '.join(sorted(t.__name__ for t in types))}")


def _plain(cell: Any) -> Any:
    """A cell as one of Python's built-in types. NaN, and what pandas has for it, is None."""
    if isinstance(cell, pl.Series | tuple):
        return list(cell)
    cell = cell.tolist() if hasattr(cell, "tolist") else cell
    is_nan = isinstance(cell, float) and np.isnan(cell)
    return None if is_nan or type(cell).__name__ in ("NAType", "NaTType") else cell


def _written(number: float) -> str | None:
    return format_number(number) if isinstance(number, float) else str(number).lower()


def _vectors(column: pl.Series, dtype: pl.List | pl.Array) -> pl.Series:
    """A vector that is empty, or lacks a number, is null."""
    if not (dtype.inner.is_numeric() or dtype.inner in (pl.Boolean, pl.Null)):
        raise ValueError(NO_VECTORS)
    lists = column.cast(pl.List(pl.Float32))
    sizes = lists.list.len()
    lengths = sizes.filter(sizes > 0).unique().sort()
    if len(lengths) > 1:
        raise ValueError(f"vectors of {lengths[0]} numbers, and others of {lengths[-1]}")
    finite = lists.list.eval(pl.element().is_finite()).list.sum()
    return pl.select(pl.when((finite == sizes) & (sizes > 0)).then(lists)).to_series()
