"""The file and the document of each sentence, and the comments that hold for later sentences too.

Such a comment may stand in an earlier piece of a large file. Cutting notes it in the settings of
the next piece, from where it gets into `Shard.context`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Protocol, runtime_checkable

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.files import stem
from logicgraph.formats import format_named
from logicgraph.formats.base import layout_as_read, sources_of
from logicgraph.formats.pieces import Piece, Text, count_lines
from logicgraph.formats.sentence_counts import COUNTED, last_start, sentence_count
from logicgraph.graph.arrays import (
    Ids,
    Mask,
    concatenate,
    mask_of,
    repeat_numbers,
    run_starts,
    scatter,
)
from logicgraph.graph.column import column_values
from logicgraph.graph.documents import as_documents
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import Excerpt
from logicgraph.graph.symbols import nulls

DOCUMENT_ID, NAMELESS_DOCUMENT = "newdoc id", "newdoc"
SENTENCE = "sentence"
"""The attribute that numbers the sentences of a document."""
CROSSING_TYPE = "crossing.type"
"""The attribute that holds the type of an edge between sentences; see `crossings`."""
DOCUMENT, PART = "document", "part"
DOCUMENT_LINE = "document line"
"""In a context, where the last nameless document began, since nothing else tells them apart."""
HEAD_BYTES = 2**16
"""A text is searched for the comment `DOCUMENT` only if one stands so near its start, or before."""
LASTING = ((DOCUMENT_ID, NAMELESS_DOCUMENT), ("global.Entity",))
"""The comments that hold until the next of their group."""


def meta_column(shard: Shard, name: str) -> pl.Series:
    """What `meta` says of each graph under this name, or null.

    `file` and `document` are never null. A comment of either name comes first.
    """
    given = shard.comment(name)
    if name == "file":
        return given.fill_null(_files(shard)) if given.count() else _files(shard)
    if name == "document" and given.has_nulls():
        files = _files(shard)
        names = files.replace({path: Path(stem(path)).name for path in files.unique() if path})
        return given.fill_null(in_force(shard, DOCUMENT_ID).replace("", None)).fill_null(names)
    return given


def in_force(shard: Shard, name: str) -> pl.Series:
    """For each graph, the last value of a `LASTING` comment in its file so far, or null."""
    layout = layout_as_read(shard)
    if isinstance(layout, Excerpt) and name not in shard.comments:
        return pl.concat(in_force(part.shard, name).gather(part.graphs) for part in layout.parts)
    sequence = shard.sequence
    table = pl.DataFrame({"file": _files(shard), "value": openings(shard, name)})[sequence]
    is_continued = pl.col("file") == _printable(shard.context.get("file", ""))
    earlier = pl.when(is_continued).then(pl.lit(shard.context.get(name), pl.String))
    filled = pl.col("value").forward_fill().over(pl.col("file").rle_id()).fill_null(earlier)
    return table.select(filled).to_series().gather(np.argsort(sequence))


@runtime_checkable
class HasParts(Protocol):
    """A layout whose files divide a document into parts, each of which counts as a document."""

    def part_starts(self) -> Mask:
        """For each graph, whether it has another part than the one before."""


def has_parts(shard: Shard) -> bool:
    layout = layout_as_read(shard)
    return isinstance(layout, HasParts) and bool(layout.part_starts().any())


def by_document(shard: Shard) -> Shard:
    """The shard with a graph for each document. It must hold whole ones."""
    if by_document not in shard.indexes:
        # Of a copy, since a shard that held itself would have to wait for the garbage collector.
        shard.indexes[by_document] = as_documents(replace(shard), document_numbers(shard))
    whole: Shard = shard.indexes[by_document]
    return whole


def document_numbers(shard: Shard) -> Ids:
    """For each graph, the number of its document in the shard, from 0."""
    if document_numbers not in shard.indexes:
        numbers = np.cumsum(_document_starts(shard)) - 1
        shard.indexes[document_numbers] = scatter(shard.sequence, numbers, shard.graph_count)
    found: Ids = shard.indexes[document_numbers]
    return found


def _document_starts(shard: Shard) -> Mask:
    """For each graph in written order, whether it is the first of its document in the shard."""
    layout, sequence = layout_as_read(shard), shard.sequence
    if shard.graph_count <= 1:
        return np.ones(shard.graph_count, bool)
    if isinstance(layout, Excerpt):  # it may lack the sentences that have the `newdoc`s
        numbers = (document_numbers(part.shard).take(part.graphs) for part in layout.parts)
        return concatenate(list(map(run_starts, numbers))).astype(bool)
    starts = run_starts(_files(shard).gather(sequence).rle_id().to_numpy())
    starts |= _has_newdoc(shard).take(sequence)
    if isinstance(layout, HasParts):
        starts |= layout.part_starts()
    if "document" in shard.meta:
        table = pl.DataFrame({"name": shard.comment("document").gather(sequence)})
        name, stretch = pl.col("name"), pl.lit(pl.Series(np.cumsum(starts)))
        inherited = pl.when(stretch == 1).then(pl.lit(shard.context.get(DOCUMENT), pl.String))
        earlier = name.forward_fill().shift().over(stretch).fill_null(inherited)
        is_renamed = name.is_not_null() & name.ne_missing(earlier)
        starts |= table.select(is_renamed).to_series().to_numpy()
    return starts


def sentence_numbers(shard: Shard) -> Ids:
    """For each graph, its number in its document, from 1. Those that a part lacks count too."""
    layout, sequence = layout_as_read(shard), shard.sequence
    if isinstance(layout, Excerpt):
        return concatenate([sentence_numbers(p.shard).take(p.graphs) for p in layout.parts])
    sequence = sequence[~shard.grouping.is_discarded[sequence]] if shard.grouping else sequence
    numbers = repeat_numbers([document_numbers(shard).take(sequence)]) + 1
    numbers += (document_numbers(shard).take(sequence) == 0) * _sentences_before(shard)
    if shard.skipped is not None:
        numbers += shard.skipped.take(sequence)
    return scatter(sequence, numbers, shard.graph_count)


def _sentences_before(shard: Shard) -> int:
    """How many sentences of its first document stand in earlier pieces of the file."""
    if not shard.graph_count or SENTENCE not in shard.context or begins_document(shard):
        return 0
    return int(shard.context[SENTENCE])


def sentence_column(shard: Shard) -> Ids:
    """`X.sentence` for each object. A graph that states any, as stand-off does, has only those."""
    stated = shard.column(SENTENCE)[np.arange(shard.size)]
    states = mask_of(shard.graph.compress(stated > 0), shard.graph_count)
    numbers = shard.symbols.from_numbers(sentence_numbers(shard).astype(float)) * ~states
    values = np.where(stated > 0, stated, numbers.take(shard.graph))
    return column_values(np.arange(1, shard.size), values[1:])


def _has_newdoc(shard: Shard) -> Mask:
    return openings(shard, DOCUMENT_ID).is_not_null().to_numpy()


def continues_file(before: Shard, after: Shard) -> bool:
    """Whether a shard goes on in the file in which another ends. Neither may be empty."""
    last, first = before.layout.place(before.graph_count - 1), after.layout.place(0)
    return last.path == first.path and last.line < first.line


def begins_document(shard: Shard) -> bool:
    """Whether a shard that continues a file is sure to begin with a new document."""
    is_named = layout_as_read(shard).format in (*COUNTED, "columns")
    name = shard.comment(DOCUMENT)[0] if is_named else None
    if PART in shard.context and shard.comment(PART)[0] != shard.context[PART]:
        return True
    return bool(_has_newdoc(shard)[0]) or name not in (None, shard.context.get(DOCUMENT))


def continues_document(before: Shard, after: Shard) -> bool:
    """Whether a shard that continues a file does so in the document in which another ends.

    The sentences between the two may be left out, and a `# newdoc` with them.
    """
    last = before.layout.place(before.graph_count - 1)
    return not begins_document(after) and last.line >= int(after.context.get(DOCUMENT_LINE, 0))


def openings(shard: Shard, name: str) -> pl.Series:
    """The value of a `LASTING` comment at each graph where it begins to hold, and else null."""
    values = shard.comment(name)
    if name == DOCUMENT_ID:
        values = values.fill_null(shard.comment(NAMELESS_DOCUMENT))
    if not shard.omitted or name not in shard.omitted:
        return values
    omitted = shard.omitted[name]
    return values.fill_null(omitted) if name in shard.comments else omitted.fill_null(values)


def _files(shard: Shard) -> pl.Series:
    if _files not in shard.indexes:
        runs = [
            pl.Series([_printable(path)]).new_from_index(0, len(list(run)))
            for path, run in groupby(sources_of(shard))
        ]
        shard.indexes[_files] = pl.concat([nulls(0), *runs], rechunk=True)
    files: pl.Series = shard.indexes[_files]
    return files


def _printable(path: str) -> str:
    """A file's name need not be UTF-8, as a Polars string must."""
    return path.encode(errors="replace").decode()


def with_context(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """The pieces, of which each that continues a file has what is in force there as `context`."""
    before: Piece | None = None
    for piece in pieces:
        first = piece.texts[0]
        is_continued = before and first.line > 1 and first.path == before.texts[-1].path
        if before and is_continued and (context := _context_after(before, first)):
            before = replace(piece, settings={**piece.settings, "context": context})
        else:
            before = piece
        yield before


def _context_after(piece: Piece, following: Text) -> Mapping[str, str]:
    """What is in force where a piece ends, with the path of that file. Empty if nothing is."""
    find, path = format_named(piece.format).codec.last_comment, piece.texts[-1].path
    context = dict(piece.settings.get("context", {}))
    context = context if context.get("file") == path else {}
    for text in (text for text in piece.texts if text.path == path):
        begins = False
        for names in LASTING:
            if find and (value := find(text.data, names)) is not None:
                context |= {"file": path, names[0]: value}
                begins |= DOCUMENT_ID in names
        if piece.format in COUNTED:
            if begins and not context[DOCUMENT_ID]:
                above = text.data[: last_start(piece.format, text.data, is_named=False)]
                context[DOCUMENT_LINE] = str(text.line + count_lines(above))
            context |= {"file": path, **_numbering_after(piece, text.data, context, begins)}
        elif piece.format == "columns":
            from logicgraph.formats.roles.schemes import numbering_after

            context |= {"file": path, **numbering_after(piece, text, context)}
    if following.tree > 1:
        context |= {"file": path, SENTENCE: str(following.tree - 1)}
    return context


def _numbering_after(
    piece: Piece, data: bytes, context: Mapping[str, str], has_newdoc: bool
) -> Mapping[str, str]:
    """How many sentences the last document of a text has so far, and its comment `document`."""
    find, old_name = format_named(piece.format).codec.last_comment, context.get(DOCUMENT)
    may_have_name = old_name is not None or DOCUMENT.encode() in data[:HEAD_BYTES]
    name = find(data, (DOCUMENT,)) if find and may_have_name else None
    is_named = name is not None
    start = last_start(piece.format, data, is_named) if has_newdoc or is_named else 0
    count = sentence_count(piece, data[start:])
    if not (start or has_newdoc) and name in (None, old_name):
        count += int(context.get(SENTENCE, 0))
    return {SENTENCE: str(count)} | ({} if name is None else {DOCUMENT: name})


def contexts_of(shards: Iterable[Shard]) -> Iterator[Mapping[str, str]]:
    """What `with_context` would have given the pieces of these shards, from their facts."""
    context: dict[str, str] = {}
    for shard in shards:
        first, last = shard.layout.place(0), shard.layout.place(shard.graph_count - 1)
        context = context if first.line > 1 and first.path == context.get("file") else {}
        yield context
        count = sentence_numbers(replace(shard, context=context))[-1]
        context = dict(context) if last.path == first.path else {}
        if shard.layout.format in (*COUNTED, "penn", "amr", "columns"):
            context |= {"file": last.path, SENTENCE: str(count)}
        if has_parts(shard):
            context |= {PART: shard.meta[PART][-1]}
        for names in (*LASTING, (DOCUMENT,)):
            given = (shard.comment(name) for name in names if name in shard.meta)
            values = pl.select(pl.coalesce(*given, pl.lit(None, pl.String))).to_series()
            graph = values.is_not_null().arg_true().last()
            if isinstance(graph, int) and shard.layout.place(graph).path == last.path:
                context |= {"file": last.path, names[0]: values[graph]}
                if names[0] == DOCUMENT_ID and not values[graph]:
                    context[DOCUMENT_LINE] = str(shard.layout.place(graph).line)
