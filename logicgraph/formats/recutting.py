"""Cuts between documents what was cut between any two sentences: an index, or loaded shards.

Only the files in which a document is divided are read anew, from their text.
"""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING, TypeVar

from logicgraph.errors import LogicGraphError
from logicgraph.formats import Format, format_named
from logicgraph.formats.base import Converted
from logicgraph.formats.documents import begins_document, continues_file, with_context
from logicgraph.formats.pieces import ByDocument, Piece, Text, Unread, shards_of
from logicgraph.formats.rendering import Renderer
from logicgraph.graph.shard import Shard
from logicgraph.report import Report

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

    from logicgraph.formats.index.file import StoredFacts, StoredText

Item = TypeVar("Item")


def whole_shards(shards: Iterable[Shard]) -> Iterator[Shard]:
    """The same sentences, in shards that hold whole documents."""
    for run, is_whole in _runs(shards, lambda shard: shard):
        if is_whole:
            yield from run
            continue
        if isinstance(run[0].layout, Converted) or run[0].is_part:  # its text would not say all
            cause = "this corpus was read by sentence, and has a document in several pieces"
            raise LogicGraphError(cause, hint='read the corpus with scope="document"')
        renderer = Renderer(None, by_source=True)
        rendered = renderer.continued(map(renderer, run))
        texts = (Text(file.source, file.data) for shard in rendered for file in shard.files)
        yield from shards_of(_cut_anew(format_named(run[0].layout.format), texts))


def whole_pieces(
    facts: "Iterable[StoredFacts]", texts: "Iterable[StoredText]", facts_only: bool
) -> Iterator[Unread]:
    """The pieces of an index, each with whole documents."""
    pieces = zip(facts, texts, strict=True)
    for run, is_whole in _runs(pieces, lambda piece: piece[0].shard(Report())):
        format = format_named(run[0][0].shard(Report()).layout.format)
        # The facts of a column file do not tell a part of a document from a sentence.
        as_facts = facts_only and format.name != "columns"
        if is_whole:
            yield from (piece[0] if as_facts else piece[1] for piece in run)
        else:
            yield from _cut_anew(format, (t for _, text in run for t in text.piece().texts))


def _runs(
    items: Iterable[Item], shard_of: Callable[[Item], Shard]
) -> Iterator[tuple[Sequence[Item], bool]]:
    """The runs of items that share files, and whether each is cut only between documents."""
    run, is_whole, last = list[Item](), True, None
    for item in items:
        shard = shard_of(item)
        if last and shard.graph_count and continues_file(last, shard):
            is_whole &= begins_document(shard)
        elif last and shard.graph_count:
            yield run, is_whole
            run, is_whole = [], True
        run.append(item)
        last = shard if shard.graph_count else last
    if run:
        yield run, is_whole


def _cut_anew(format: Format, texts: Iterable[Text]) -> Iterator[Piece]:
    files = (
        ByDocument(path, io.BufferedReader(_Joined(text.data for text in of_file)))
        for path, of_file in groupby(texts, attrgetter("path"))
    )
    return with_context(format.codec.cut(files))


class _Joined(io.RawIOBase):
    """Blocks of bytes as one stream. Each is made when the one before has been read."""

    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._blocks, self._current = filter(None, blocks), io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        if count := self._current.readinto(buffer):
            return count
        self._current = io.BytesIO(next(self._blocks, b""))
        return self._current.readinto(buffer)
