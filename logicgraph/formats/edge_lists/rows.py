"""The rows and cells of a CSV or TSV file. Each row keeps its text, to be written back."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from logicgraph.errors import CorpusError, Place
from logicgraph.formats.formulas import as_meant, defused
from logicgraph.graph.arrays import Ids, Mask

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas"}
LINE_END = r"\r\n|\n|\r"
QUOTED = r' *"(?:[^"]|"")*" *'


@dataclass(frozen=True)
class Rows:
    """Some rows of a file."""

    path: str
    separator: str
    texts: pl.Series
    """Each with its line end. A cell in quotes may hold more of those."""
    first_line: int = 1

    @classmethod
    def of(cls, path: str, text: str, separator: str, first_line: int = 1) -> "Rows":
        if _splits_plainly(pl.Series([text]), separator).item():
            texts = pl.Series([text]).str.split("\n", inclusive=True)[0]
        else:
            cell = _cell(separator)
            row = rf"{cell}(?:{separator}{cell})*(?:{LINE_END}|\z)"
            texts = pl.Series([text]).str.extract_all(row)[0]
        return cls(path, separator, texts.filter(texts != ""), first_line)

    def __len__(self) -> int:
        return len(self.texts)

    def after(self, count: int) -> "Rows":
        """All but the first so many."""
        return replace(self, texts=self.texts.slice(int(count)), first_line=self.place(count).line)

    def place(self, row: int) -> Place:
        line = self.first_line + int(self.texts.head(int(row)).str.count_matches(LINE_END).sum())
        text = self.texts[int(row)] if row < len(self) else ""
        return Place(self.path, line, re.split(LINE_END, text)[0])

    def lines(self) -> Ids:
        """The line on which each row begins."""
        ends = self.texts.str.count_matches(LINE_END).to_numpy().astype(int)
        return np.asarray(self.first_line + np.cumsum(ends) - ends)

    def refuse(self, is_wrong: Mask, cause: str, hint: str = "") -> None:
        if is_wrong.any():
            raise CorpusError(cause, self.place(int(is_wrong.argmax())), hint)

    @cached_property
    def cells(self) -> pl.Series:
        """For each row, the list of its cells as they are written."""
        lines, separator = self.texts.str.strip_chars_end("\r\n"), self.separator
        if not len(intricate := (~self._is_plain).arg_true()):
            return lines.str.split(separator)
        ended = (lines.gather(intricate) + separator).str.extract_all(_cell(separator) + separator)
        cells = ended.list.eval(pl.element().str.strip_suffix(separator))
        places = np.arange(len(lines))
        places[intricate] = len(lines) + np.arange(len(intricate))
        return pl.concat([lines.str.split(separator), cells], rechunk=True).gather(places)

    @cached_property
    def _is_plain(self) -> pl.Series:
        return _splits_plainly(self.texts, self.separator)

    @cached_property
    def lengths(self) -> Ids:
        return self.cells.list.len().to_numpy()

    def written(self, column: int) -> pl.Series:
        """A column's cells as they are written. It is null in a row that is too short."""
        return self.cells.list.get(column, null_on_oob=True)

    @property
    def width(self) -> int:
        """The number of cells in the first row."""
        return int(self.lengths[0])

    @property
    def line_end(self) -> str:
        found = re.search(rf"(?:{LINE_END})\Z", self.texts[0])
        return found[0] if found else "\n"

    @cached_property
    def values(self) -> list[pl.Series]:
        """For each column, what its cells say. An empty one is null."""
        return [self._values(column) for column in range(self.lengths.max(initial=0))]

    def _values(self, column: int) -> pl.Series:
        cells = self.written(column).str.strip_chars()
        if (is_quoted := cells.str.starts_with('"').fill_null(False)).any():
            inner = cells.str.strip_prefix('"').str.strip_suffix('"')
            if not self._is_plain.all():
                inner = inner.str.replace_all('""', '"', literal=True)
            cells = inner.zip_with(is_quoted, cells)
        if cells.str.starts_with("'").any():
            cells = pl.select(as_meant(pl.lit(cells))).to_series()
        return cells.set(cells == "", None)

    def check_quotes(self) -> None:
        cell = rf'(?:{QUOTED}| *(?:[^" {self.separator}\r\n][^{self.separator}\r\n]*)?)'
        row = rf"^{cell}(?:{self.separator}{cell})*[\r\n]*$"
        is_wrong = np.zeros(len(self), bool)
        intricate = (~self._is_plain).arg_true()
        is_wrong[intricate] = ~self.texts.gather(intricate).str.contains(row).to_numpy()
        hint = 'a quote within a cell is written twice, and the cell in quotes: "a ""b"" c"'
        self.refuse(is_wrong, "a cell begins with a quote, and does not end with one", hint)


def _splits_plainly(texts: pl.Series, separator: str) -> pl.Series:
    """Whether each separator ends a cell and each LF a row, so that quotes need not be parsed."""
    if not texts.str.contains('["\r]').any():
        return texts.is_not_null()
    bare = rf'[^"{separator}\r\n]*'
    cell = rf'(?:{bare}|"{bare}")'
    return texts.str.contains(rf"\A(?:{cell}(?:{separator}|\r?\n))*{cell}\z")


def _cell(separator: str) -> str:
    return rf"(?:{QUOTED}|[^{separator}\r\n]*)"


def as_cells(values: pl.Series, always_quoted: bool = False) -> pl.Series:
    """The cells that say these values, and that no spreadsheet would run.

    >>> as_cells(pl.Series(["a", "b,c", "=1+1", None])).to_list()
    ['a', '"b,c"', "'=1+1", '']
    """
    cell = defused(pl.lit(values.fill_null("")))
    # Any separator is put in quotes, since a reader has to guess which of them is meant.
    needs_quotes = cell.str.contains(r'[\t;,"\r\n]|^[\s#]|\s$') | always_quoted
    quoted = '"' + cell.str.replace_all('"', '""', literal=True) + '"'
    return pl.select(pl.when(needs_quotes).then(quoted).otherwise(cell)).to_series()
