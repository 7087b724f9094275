"""An index: one file with each piece of a corpus twice, as facts and as the text that was read.

    MAGIC, VERSION | facts, text | facts, text | … | contents | where the contents begin, MAGIC

Queries use the facts. Whatever edits or writes a shard parses its text again, so that no format
has to store its layout, and no number in the facts has to agree with a later version's reader.
"""

import mmap
import os
import struct
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from logicgraph.errors import FileError
from logicgraph.files import stem
from logicgraph.formats import INDEX_MAGIC as MAGIC
from logicgraph.formats import format_named
from logicgraph.formats.documents import contexts_of
from logicgraph.formats.index import facts as index_facts
from logicgraph.formats.index.records import Record, damaged, record
from logicgraph.formats.pieces import Piece, Text, Unread
from logicgraph.graph.shard import Shard
from logicgraph.report import Report

VERSION = 2
HEAD, TAIL = struct.Struct("<8sQ"), struct.Struct("<Q8s")
PIECES_MAPPED = 16
"""The pages that have been read are given back after so many pieces."""


class Entry(NamedTuple):
    """A piece on its way into an index."""

    facts: bytes
    text: bytes
    paths: list[str]
    graphs: int


def entry_of(unread: Unread, report: Report) -> Entry | None:
    """The entry of a piece, or None if it holds no graph."""
    piece = unread.piece() if isinstance(unread, StoredText) else unread
    assert isinstance(piece, Piece)
    if not (shard := piece.shard(report)):
        return None
    texts = [(text.path, text.line, text.tree) for text in piece.texts]
    settings = {name: value for name, value in piece.settings.items() if name != "context"}
    header = {"format": piece.format, "settings": settings, "texts": texts}
    text = record(header, {"data": pl.Series([t.data for t in piece.texts], dtype=pl.Binary)})
    paths = _document_paths(piece)
    return Entry(index_facts.stored(shard, report), text, paths, shard.graph_count)


def _document_paths(piece: Piece) -> list[str]:
    """The path of the first file of each document."""
    document_of = stem if format_named(piece.format).claims else str
    paths = (text.path for text in piece.texts)
    return [next(files) for _, files in groupby(paths, document_of)]


def encode(entries: Iterable[Entry], sources: Callable[[], dict[str, Any]]) -> Iterator[bytes]:
    """The bytes of an index. `sources` is asked at the end what the entries were read from."""
    yield HEAD.pack(MAGIC, VERSION)
    bounds, paths = [HEAD.size], dict[str, None]()
    for entry in entries:
        paths |= dict.fromkeys(entry.paths)
        for data in entry.facts, entry.text:
            bounds.append(bounds[-1] + len(data))
            yield data
    yield record({"bounds": bounds, "paths": list(paths), "sources": sources()}, {})
    yield TAIL.pack(bounds[-1], MAGIC)


@dataclass(frozen=True)
class _Stored:
    path: str
    data: bytes | memoryview
    context: Mapping[str, str]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.path, bytes(self.data), dict(self.context))


@dataclass(frozen=True)
class StoredFacts(_Stored):
    text: "StoredText"
    size = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (*super().__reduce__()[1], self.text)

    def shard(self, report: Report) -> Shard:
        facts = Record(self.path, self.data)
        for template, (count, first) in facts.header["doubts"].items():
            named = template.replace("{}", "{count}", 1).replace("{}", "{first}", 1)  # format 1
            report.warn(named, first, count)
        shard = index_facts.restored(facts, partial(self.text.shard, Report()))
        return replace(shard, context=self.context)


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
        context = {"context": dict(self.context)} if self.context else {}
        return Piece(stored.header["format"], texts, {**stored.header["settings"], **context})


@dataclass(frozen=True)
class _Context(Mapping[str, str]):
    """The comments in force where a piece begins. Few queries ask, so they are found on request."""

    index: "Index"
    piece: int

    def __getitem__(self, name: str) -> str:
        return self.index.contexts[self.piece][name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.index.contexts[self.piece])

    def __len__(self) -> int:
        return len(self.index.contexts[self.piece])


class Index:
    """An index file, mapped into memory. Opening it reads only its ends."""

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
        self.path, self.folder = path, Path(path).resolve().parent
        self._data = memoryview(self._mapping)
        start, magic = TAIL.unpack(bytes(self._data[HEAD.size :][-TAIL.size :]).rjust(TAIL.size))
        if magic != MAGIC:
            raise damaged(path, "its end is missing, as if it were only half written or copied")
        last = Record(path, self._data[start : -TAIL.size])
        contents = last.header
        self._bounds: list[int] = contents["bounds"]
        self.sources: dict[str, Any] | None = contents.get("sources")
        """What `freshness` knows of the files that the index was made from. None in format 1."""
        self._paths: list[str] = contents["paths"]
        if len(last.body) or self._bounds[-1] != start:
            raise damaged(path, "it is not as long as it was written")

    def pieces(self, facts_only: bool, by_document: bool) -> Iterator[Unread]:
        if by_document:
            from logicgraph.formats.recutting import whole_pieces

            return whole_pieces(self.facts(), self.texts(), facts_only)
        return self.facts() if facts_only else self.texts()

    def facts(self) -> Iterator[StoredFacts]:
        records = zip(self._records(0), self.texts(), strict=True)
        return (StoredFacts(self.path, data, text.context, text) for data, text in records)

    def texts(self) -> Iterator[StoredText]:
        records = enumerate(self._records(1))
        return (StoredText(self.path, data, _Context(self, number)) for number, data in records)

    @cached_property
    def contexts(self) -> list[Mapping[str, str]]:
        """The `Shard.context` of each piece."""
        records = (Record(self.path, data) for data in self._records(0))
        return list(contexts_of(map(index_facts.restored, records)))

    def names(self) -> dict[str, Path]:
        """The path of each document, and its name from the folder that held them all."""
        paths = [Path(os.path.abspath(path)) for path in self._paths]  # noqa: PTH100
        top = os.path.commonpath([path.parent for path in paths] or [Path()])
        return {name: path.relative_to(top) for name, path in zip(self._paths, paths, strict=True)}

    def _records(self, first: int) -> Iterator[memoryview]:
        for count, number in enumerate(range(first, len(self._bounds) - 1, 2), 1):
            if not count % PIECES_MAPPED and hasattr(mmap, "MADV_DONTNEED"):
                self._mapping.madvise(mmap.MADV_DONTNEED)
            yield self._data[self._bounds[number] : self._bounds[number + 1]]
