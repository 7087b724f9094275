"""An index: one file with each piece of a corpus twice, as facts and as the text that was read.

    MAGIC, VERSION | facts, text | facts, text | … | contents | where the contents begin, MAGIC

Queries use the facts. Whatever edits or writes a shard parses its text again, so that no format
has to store its layout, and no number in the facts has to agree with a later version's reader.
"""

import mmap
import os
import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from logicgraph.errors import FileError
from logicgraph.files import stem
from logicgraph.formats import INDEX_MAGIC as MAGIC
from logicgraph.formats import format_named
from logicgraph.formats.index import facts as index_facts
from logicgraph.formats.index.records import Record, damaged, record
from logicgraph.formats.pieces import Piece, Text, Unread
from logicgraph.graph.shard import Shard
from logicgraph.report import Report

VERSION = 1
HEAD, TAIL = struct.Struct("<8sQ"), struct.Struct("<Q8s")
PIECES_MAPPED = 16
"""The pages that have been read are given back after so many pieces."""


class Entry(NamedTuple):
    """A piece on its way into an index."""

    facts: bytes
    text: bytes
    format: str
    paths: list[str]
    graphs: int


def entry(unread: Unread, report: Report) -> Entry | None:
    piece = unread.piece() if isinstance(unread, StoredText) else unread
    assert isinstance(piece, Piece)
    if not (shard := piece.shard(report)):
        return None
    texts = [(text.path, text.line, text.tree) for text in piece.texts]
    header = {"format": piece.format, "settings": piece.settings, "texts": texts}
    text = record(header, {"data": pl.Series([t.data for t in piece.texts], dtype=pl.Binary)})
    paths = [path for path, _ in _documents(piece)]
    return Entry(index_facts.stored(shard, report), text, piece.format, paths, shard.graph_count)


def _documents(piece: Piece) -> Iterator[tuple[str, Piece]]:
    """Each under the path of its first file."""
    same = stem if format_named(piece.format).claims else str
    for _, run in groupby(piece.texts, lambda text: same(text.path)):
        texts = list(run)
        yield texts[0].path, replace(piece, texts=texts)


def encode(entries: Iterable[Entry]) -> Iterator[bytes]:
    yield HEAD.pack(MAGIC, VERSION)
    bounds, formats, paths = [HEAD.size], dict[str, None](), dict[str, None]()
    for some in entries:
        formats[some.format] = None
        paths |= dict.fromkeys(some.paths)
        for data in some.facts, some.text:
            bounds.append(bounds[-1] + len(data))
            yield data
    yield record({"bounds": bounds, "formats": list(formats), "paths": list(paths)}, {})
    yield TAIL.pack(bounds[-1], MAGIC)


@dataclass(frozen=True)
class _Stored:
    path: str
    data: bytes | memoryview

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.path, bytes(self.data))


class StoredFacts(_Stored):
    size = 0

    def shard(self, report: Report) -> Shard:
        facts = Record(self.path, self.data)
        for template, (count, first) in facts.header["doubts"].items():
            named = template.replace("{}", "{count}", 1).replace("{}", "{first}", 1)  # format 1
            report.warn(named, first, count)
        return index_facts.restored(facts)


class StoredText(_Stored):
    @property
    def size(self) -> int:
        return len(self.data) * 5  # about what it was compressed by

    def shard(self, report: Report) -> Shard | None:
        return self.piece().shard(report)

    def piece(self) -> Piece:
        stored = Record(self.path, self.data)
        pairs = zip(stored.header["texts"], stored.series("data"), strict=True)
        texts = [Text(path, data, line, tree) for (path, line, tree), data in pairs]
        return Piece(stored.header["format"], texts, stored.header["settings"])


class Index:
    """Opening one reads only its ends."""

    def __init__(self, path: str) -> None:
        if not Path(path).is_file():
            raise FileError(f"{path}: an index cannot be read from a pipe", hint="name its file")
        with Path(path).open("rb") as file:
            magic, version = HEAD.unpack(file.read(HEAD.size).ljust(HEAD.size, b"\0"))
            if magic != MAGIC:
                raise damaged(path, "it does not begin as an index does, or it is compressed")
            if version > VERSION:
                cause = f"{path}: index format {version} is newer than this program reads"
                raise FileError(cause, hint="upgrade logicgraph, or make the index anew")
            self._mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._path, self._data = path, memoryview(self._mapping)
        start, magic = TAIL.unpack(bytes(self._data[HEAD.size :][-TAIL.size :]).rjust(TAIL.size))
        if magic != MAGIC:
            raise damaged(path, "its end is missing, as if it were only half written or copied")
        last = Record(path, self._data[start : -TAIL.size])
        contents = last.header
        self._bounds: list[int] = contents["bounds"]
        self.formats: list[str] = contents["formats"]
        self._paths: list[str] = contents["paths"]
        if len(last.body) or self._bounds[-1] != start:
            raise damaged(path, "it is not as long as it was written")

    def facts(self) -> Iterator[StoredFacts]:
        return (StoredFacts(self._path, data) for data in self._records(0))

    def texts(self) -> Iterator[StoredText]:
        return (StoredText(self._path, data) for data in self._records(1))

    def names(self) -> dict[str, Path]:
        """The path of each document, and its name from the folder that held them all."""
        paths = [Path(os.path.abspath(path)) for path in self._paths]  # noqa: PTH100
        top = os.path.commonpath([path.parent for path in paths] or [Path()])
        return {own: path.relative_to(top) for own, path in zip(self._paths, paths, strict=True)}

    def documents(self) -> Iterator[tuple[str, Piece]]:
        """The pieces cut once more, so that each is of one document."""
        for piece in map(StoredText.piece, self.texts()):
            yield from _documents(piece)

    def _records(self, first: int) -> Iterator[memoryview]:
        for count, number in enumerate(range(first, len(self._bounds) - 1, 2), 1):
            if not count % PIECES_MAPPED and hasattr(mmap, "MADV_DONTNEED"):
                self._mapping.madvise(mmap.MADV_DONTNEED)
            yield self._data[self._bounds[number] : self._bounds[number + 1]]
