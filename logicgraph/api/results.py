"""How results other than corpora are written: as text for people, or as TSV, CSV or JSON."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from itertools import chain, islice
from pathlib import Path
from typing import Any, Generic, TypeVar

import logicgraph.lazy_polars as pl
from logicgraph.errors import FileError, LogicGraphError, did_you_mean
from logicgraph.files import STANDARD_STREAM, at_home, format_suffix
from logicgraph.formats import FORMATS, SUFFIXES
from logicgraph.view.text.tables import SERIALISERS
from logicgraph.view.text.terminal import Palette

Chunk = TypeVar("Chunk")

TEXT = "text"
WORKBOOKS = ("xlsx", "xls", "ods")
CHART_FORMATS = ("svg", "png", "pdf")
CHUNKS_AHEAD = 4


class Chunks(Generic[Chunk]):
    """The results of a shard, in chunks, to be read once.

    Of a great many, only the first are made at once, unless they go to another process.
    """

    def __init__(self, chunks: Iterable[Chunk]) -> None:
        rest = iter(chunks)
        self._chunks = chain(list(islice(rest, CHUNKS_AHEAD)), rest)

    def __iter__(self) -> Iterator[Chunk]:
        return self._chunks

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


def result_format(path: str | Path, format: str | None) -> str:
    """The format that is named, else that of the suffix, else text."""
    if format is None:
        suffix = format_suffix(path).removeprefix(".")
        if suffix in WORKBOOKS:
            raise FileError(f"{path}: no workbook is written", hint="spreadsheets open .csv too")
        return suffix if suffix in SERIALISERS else TEXT
    if format not in (known := (TEXT, *SERIALISERS)):
        cause = f"results are written as {', '.join(known)}, and not as {format}"
        raise FileError(cause, hint=did_you_mean(format, known))
    return format


def is_for_corpus(path: str | Path, format: str | None) -> bool:
    """Whether the format, else the path, is that of a corpus. TSV and CSV are tables here."""
    if format is not None:
        return format in FORMATS and format not in SERIALISERS
    if str(path).endswith(("/", os.sep)) or (str(path) and at_home(path).is_dir()):
        return True
    return format_suffix(path) in SUFFIXES and result_format(path, None) == TEXT


def is_for_chart(path: str | Path, format: str | None) -> bool:
    return (format or format_suffix(path).removeprefix(".")) in CHART_FORMATS


def stacked(tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """The tables as one. The type of a caller's function shows only in the values that it gives."""
    return pl.concat(list(tables), how="vertical_relaxed")


def first_rows(table: pl.DataFrame, limit: int | None) -> pl.DataFrame:
    """A negative limit leaves none, as it does of matches."""
    return table if limit is None else table.head(max(limit, 0))


def counting(tables: Iterable[pl.DataFrame], counts: list[int]) -> Iterator[pl.DataFrame]:
    """The tables, whose numbers of rows are added to `counts` as they pass."""
    for table in tables:
        counts.append(len(table))
        yield table


def palette_for(path: str | Path) -> Palette:
    """Colour is for standard output, if that is a terminal which wants it."""
    is_forced = "FORCE_COLOR" in os.environ or "TTY_COMPATIBLE" in os.environ
    if str(path) != STANDARD_STREAM or not (is_forced or sys.stdout.isatty()):
        return Palette(False)
    from rich.console import Console  # a tenth of the time of a short query

    console = Console()
    return Palette(console.color_system is not None and not console.no_color)


def frequency_table(table: pl.DataFrame, format: str, path: str | Path) -> bytes:
    if format == TEXT:
        from logicgraph.view.text.grids import frequencies

        return frequencies(table, palette_for(path))
    return b"".join(SERIALISERS[format]([table]))


def require(extra: str, *modules: str) -> None:
    """Raise an error that names the extra, unless the modules that it installs are there."""
    for module in modules:
        try:
            import_module(module)
        except ImportError as error:
            cause = f"this needs {module}, which cannot be imported: {error}"
            hint = f"install it with: pip install 'logicgraph[{extra}]'"
            raise LogicGraphError(cause, hint=hint) from None


def as_pandas(table: Callable[[], pl.DataFrame]) -> Any:
    """A table as a pandas data frame. It is not computed unless pandas is there."""
    require("pandas", "pandas", "pyarrow")
    return table().to_pandas()
