"""Cuts between documents what was cut between any two sentences: an index, or loaded shards.

Only the files in which a document is divided are read anew, from their text. Shards that have been
converted, or are parts, are united by their facts instead.
"""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING, TypeVar

import numpy as np
import polars as pl

from logicgraph.formats import Format, format_named
from logicgraph.formats.base import Converted, FileLayout, layout_as_read
from logicgraph.formats.conllu import comments
from logicgraph.formats.copies import Picks, copied
from logicgraph.formats.documents import (
    DOCUMENT_ID,
    begins_document,
    continues_document,
    continues_file,
    openings,
    sentence_numbers,
    with_context,
)
from logicgraph.formats.pieces import ByDocument, Piece, Text, Unread, shards_of
from logicgraph.formats.rendering import Renderer
from logicgraph.graph.arrays import concatenate, ranges
from logicgraph.graph.sentences import with_meta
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
        # The text of these would not say all.
        if any(isinstance(shard.layout, Converted) or shard.is_part for shard in run):
            yield from map(_united, _sharing_documents(run))
            continue
        renderer = Renderer(None, by_source=True)
        rendered = renderer.continued(map(renderer, run))
        texts = (Text(file.source, file.data) for shard in rendered for file in shard.files)
        yield from shards_of(_cut_anew(format_named(run[0].layout.format), texts))


def _sharing_documents(shards: Iterable[Shard]) -> Iterator[list[Shard]]:
    """The shards that have graphs, in groups between which a document begins."""
    group, bequeathed = list[Shard](), list[str]()
    for shard in shards:
        if shard.graph_count:
            shard, bequeathed = _inheriting(shard, bequeathed), []
            # Two parts of one piece were joined by `+`, which no match crosses.
            is_joined = group and shard.attributes is group[-1].attributes
            if group and (is_joined or not continues_document(group[-1], shard)):
                yield group
                group = []
            group.append(shard)
        layout = layout_as_read(shard)
        if isinstance(layout, FileLayout) and not shard.is_part and (left := layout.bequest()):
            bequeathed = comments.merged(bequeathed, left.lines)
    yield group


def _inheriting(shard: Shard, lines: Sequence[str]) -> Shard:
    """The shard whose first graph has the comments that discarded sentences have left for it."""
    if lines:
        first = {name: values[0] for name, values in shard.meta.items() if values[0] is not None}
        for name, value in comments.meta_of(
            comments.merged(lines, comments.lines_of(first))
        ).items():
            shard = with_meta(shard, name, np.array([0]), pl.Series([first.get(name, value)]))
    return shard


def _united(shards: Sequence[Shard]) -> Shard:
    """One shard with the graphs of all."""
    if len(shards) == 1:
        return shards[0]
    counts = np.array([shard.graph_count for shard in shards])
    as_read = [replace(shard, layout=layout_as_read(shard)) for shard in shards]
    copy, first = copied(Picks(as_read, *ranges(np.zeros_like(counts), counts))), shards[0]
    if any(shard.is_part for shard in shards):
        # A bare `# newdoc` that was left out shows in no name.
        marks = pl.concat(openings(shard, DOCUMENT_ID) for shard in shards)
        marks = marks.fill_null(openings(copy, DOCUMENT_ID))
        numbers = concatenate(list(map(sentence_numbers, shards)))
        copy = replace(copy, omitted={**(copy.omitted or {}), DOCUMENT_ID: marks}, skipped=None)
        copy = replace(copy, skipped=numbers - sentence_numbers(copy))
    else:
        copy = replace(copy, omitted=None, skipped=None, context=first.context)
    is_converted = isinstance(first.layout, Converted)
    return (
        replace(copy, layout=Converted(copy.layout, first.layout.format)) if is_converted else copy
    )


def whole_pieces(
    facts: "Iterable[StoredFacts]", texts: "Iterable[StoredText]", facts_only: bool
) -> Iterator[Unread]:
    """The pieces of an index, each with whole documents."""
    pieces = zip(facts, texts, strict=True)
    for run, is_whole in _runs(pieces, lambda piece: piece[0].shard(Report())):
        format = format_named(run[0][0].shard(Report()).layout.format)
        # In an older index, the facts of a column file do not tell a part from a sentence.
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
