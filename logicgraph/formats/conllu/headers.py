"""The line `# global.columns` of CoNLL-U Plus, of which a file that is written has one."""

from __future__ import annotations

import re
from collections.abc import Iterator

import logicgraph.lazy_polars as pl
from logicgraph.errors import CorpusError, FileError, Place
from logicgraph.formats.conllu.fields import FIELDS, REST, TEN_COLUMNS, Columns
from logicgraph.formats.pieces import Text, count_lines
from logicgraph.formats.scanning import places

HEADER = r"^#[ \t]*global\.columns[ \t]*="
HEADER_LINE = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?" + HEADER[1:].encode() + rb"(.*)\n?")


def _declared(header: re.Match[bytes]) -> Columns:
    names = header[1].decode(errors="replace").split()
    return Columns(tuple(n.upper() if n.upper() in FIELDS else n for n in names), is_declared=True)


def _headers(data: bytes) -> Iterator[re.Match[bytes]]:
    end = 0
    for place in sorted(places(data, b"global.columns")):
        if place >= end:  # or its line has been tried
            start, end = data.rfind(b"\n", 0, place) + 1, data.find(b"\n", place) + 1 or len(data)
            if header := HEADER_LINE.match(data, start):
                yield header


def by_header(text: Text, columns: Columns) -> Iterator[tuple[Text, Columns]]:
    """A text in stretches that have the same columns. `columns` hold until a header says more."""
    data, start, line = text.data, 0, text.line
    for header in _headers(data):
        if (declared := _declared(header)) == columns:
            continue
        names = declared.names
        if not names or len(set(names)) < len(names):
            number = text.line + count_lines(data[: header.start()])
            place = Place(text.path, number, header[0].decode(errors="replace").strip())
            raise CorpusError("global.columns must name each column once", place)
        if (end := data.rfind(b"\n\n", start, header.start())) >= 0:
            yield Text(text.path, data[start : end + 2], line), columns
            start, line = end + 2, line + count_lines(data[start : end + 2])
        columns = declared
    yield Text(text.path, data[start:], line), columns


class OneHeader:
    """Fits the stretches of one output file to the columns of the first, and drops later headers.

    >>> fit = OneHeader()
    >>> fit(b"# global.columns = ID FORM X:NE\\n1\\tBo\\tPER\\n\\n", "a").count(b"#")
    1
    >>> fit(b"# global.columns = FORM ID\\nran\\t1\\n\\n", "b")
    b'1\\tran\\t_\\n\\n'
    """

    def __init__(self) -> None:
        self._first: Columns | None = None
        self._columns, self._source = TEN_COLUMNS, ""

    def __call__(self, data: bytes, source: str) -> bytes:
        """`source` is the file that the stretch was read from, whose header holds for all of it."""
        if not data:
            return data
        if header := HEADER_LINE.search(data, 0, data.find(b"\n\n")):
            self._columns = _declared(header)
        elif source != self._source:
            self._columns = TEN_COLUMNS
        self._source = source
        if self._first is None:
            self._first = self._columns
            return data
        if header:
            data = data[: header.start()] + data[header.end() :]
        return data if self._columns.names == self._first.names else self._fitted(data, self._first)

    def _fitted(self, data: bytes, first: Columns) -> bytes:
        lines = pl.Series(data.decode().split("\n"))
        rows = self._columns.are_tokens(lines).arg_true()
        cells = self._columns.split(lines.gather(rows))
        lacking = [name for name in self._columns.names if name not in first.names]
        lacking += ["unnamed ones"] * cells.drop_in_place(REST).str.contains(r"\S").any()
        if lacking:
            cause = f"{self._source} has columns that the output began without: {' '.join(lacking)}"
            raise FileError(cause, hint="name the file with all columns first, or write a folder")
        return "\n".join(lines.scatter(rows, first.join(cells))).encode()
