"""How results other than corpora are written: as text for people, or as TSV or JSON."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, Generic, TypeVar

import polars as pl

from logicgraph.errors import FileError, did_you_mean
from logicgraph.files import STANDARD_STREAM, format_suffix
from logicgraph.view.text.tables import SERIALISERS
from logicgraph.view.text.terminal import Palette, frequencies

Chunk = TypeVar("Chunk")

TEXT = "text"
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
        return suffix if suffix in SERIALISERS else TEXT
    if format not in (known := (TEXT, *SERIALISERS)):
        cause = f"results are written as {', '.join(known)}, and not as {format}"
        raise FileError(cause, hint=did_you_mean(format, known))
    return format


def palette_for(path: str | Path) -> Palette:
    """Colour is for standard output, if that is a terminal which wants it."""
    if str(path) != STANDARD_STREAM:
        return Palette(False)
    from rich.console import Console

    console = Console()
    return Palette(console.color_system is not None and not console.no_color)


def frequency_table(table: pl.DataFrame, format: str, path: str | Path) -> bytes:
    if format == TEXT:
        return frequencies(table, palette_for(path))
    return b"".join(SERIALISERS[format]([table]))
