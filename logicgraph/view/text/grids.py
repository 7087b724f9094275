"""Tables as aligned columns of text."""

import unicodedata
from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from logicgraph.graph.arrays import Ids
from logicgraph.graph.symbols import repeated
from logicgraph.view.text.terminal import Palette, as_text, printable, to_bytes

GAP = "  "
WITHOUT_WIDTH = ("Mn", "Me", "Cf")
"""The categories of marks that stand on the letter before them, and of invisible characters."""


def widths(texts: pl.Series) -> Ids:
    """The columns that each text takes on a terminal.

    >>> widths(pl.Series(["cat", "猫", "e\\u0301", ""])).tolist()
    [3, 2, 1, 0]
    """
    lengths = texts.str.len_chars().to_numpy().astype(np.int64)
    rows = np.flatnonzero(texts.str.len_bytes().to_numpy() > lengths)  # those beyond ASCII
    if len(rows):
        codes = np.frombuffer(texts.gather(rows).str.join().item().encode("utf-32-le"), np.uint32)
        by_code = np.bincount(codes)
        present = np.flatnonzero(by_code)
        by_code[present] = [_width(chr(code)) for code in present.tolist()]
        lengths[rows] = np.add.reduceat(by_code[codes], np.cumsum(lengths[rows]) - lengths[rows])
    return lengths


def _width(character: str) -> int:
    is_hangul_tail = "\u1160" <= character <= "\u11ff"  # it joins the consonant before it
    if is_hangul_tail or unicodedata.category(character) in WITHOUT_WIDTH:
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def on_one_line(texts: pl.Series) -> pl.Series:
    return printable(texts).str.replace_all("\t", " ", literal=True)


def padding(cells: pl.Series) -> pl.Series:
    """The spaces that make each cell as wide as the widest."""
    taken = widths(cells)
    return repeated(" ", taken.max(initial=0) - taken)


def frequencies(table: pl.DataFrame, palette: Palette) -> bytes:
    """A frequency table, with its `count` and what follows that before the keys."""
    first, columns = table.columns.index("count"), table.get_columns()
    numbers = [_right(_figures(column, column.name == "share")) for column in columns[first:]]
    keys = [_headed(column.name, as_text(column)) for column in columns[:first]]
    return _lines([*numbers, *map(_left, keys[:-1]), keys[-1]], palette)


def listing(table: pl.DataFrame, palette: Palette) -> bytes:
    """Any table below its header, with numbers to the right."""
    cells = [_headed(column.name, as_text(column)) for column in table]
    aligners = [_right if dtype.is_numeric() else _left for dtype in table.dtypes]
    *columns, last = (align(column) for align, column in zip(aligners, cells, strict=True))
    return _lines([*columns, last.str.strip_chars_end(" ")], palette)


def two_way(table: pl.DataFrame, are_shares: bool, palette: Palette) -> bytes:
    """A table that has a column of labels, and then numbers."""
    labels, *columns = table.get_columns()
    numbers = (_right(_figures(column, are_shares)) for column in columns)
    return _lines([_left(_headed(labels.name, as_text(labels))), *numbers], palette)


def _figures(column: pl.Series, are_shares: bool) -> pl.Series:
    if not column.dtype.is_float():
        return _headed(column.name, as_text(column))
    written: Callable[[float], str] = ("{:.1%}" if are_shares else "{:z.2f}").format
    texts = [None if number is None else written(number) for number in column]
    return _headed(column.name, pl.Series(texts, dtype=pl.String))


def _headed(name: str, cells: pl.Series) -> pl.Series:
    return on_one_line(pl.concat([pl.Series([name]), cells.fill_null("_")]))


def _left(cells: pl.Series) -> pl.Series:
    return cells + padding(cells)


def _right(cells: pl.Series) -> pl.Series:
    return padding(cells) + cells


def _lines(columns: Sequence[pl.Series], palette: Palette) -> bytes:
    """The columns side by side, with the first line in bold."""
    line = pl.concat_str(map(pl.lit, columns), separator=GAP)
    styled = pl.concat([palette.paint(line.head(1), "bold"), line.slice(1)])
    return to_bytes(pl.select(styled).to_series())
