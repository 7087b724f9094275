"""Stand-off documents that have no annotation yet: of a parser's output, or of annotated ones."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise, takewhile
from pathlib import Path

import numpy as np
import polars as pl

from logicgraph.errors import CorpusError, Place
from logicgraph.files import File, format_suffix, stem
from logicgraph.formats import format_named
from logicgraph.formats.base import FileCodec, excerpts, layout_as_read
from logicgraph.formats.documents import (
    DOCUMENT,
    DOCUMENT_ID,
    document_numbers,
    in_force,
    meta_column,
)
from logicgraph.formats.extents import HasText
from logicgraph.formats.node_texts import graph_texts
from logicgraph.formats.standoff.documents import ANNOTATIONS, PARSES, TEXT, Document
from logicgraph.formats.standoff.layout import StandoffLayout
from logicgraph.formats.standoff.offsets import ESCAPES, word_at
from logicgraph.formats.standoff.reader import shard_of
from logicgraph.graph.arrays import run_starts
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import Excerpt
from logicgraph.report import Report


def unannotated(shard: Shard) -> Shard:
    """A graph for each of the shard's documents, which must be whole, with only text and parse.

    Deleting the entities would not do, since the reader has given each a phrase of its own.
    """
    return shard_of([_emptied(document) for document in documents_of(shard)], Report())


def reparsed(corpus: Iterable[Shard], parses: Iterable[Shard]) -> Iterator[Shard]:
    """Each document of the corpus with the parse of the same name, in the place of its own."""
    by_name = defaultdict[str, list[Document]](list)
    for parse in chain.from_iterable(map(documents_of, parses)):
        by_name[parse.name].append(parse)
    report = Report()
    for shard in corpus:
        documents = [
            _with_parse(document, _take_parse(document, by_name, shard.layout.place(graph)))
            for graph, document in enumerate(documents_of(shard))
        ]
        yield shard_of(documents, report)
    report.issue_warnings()


def _take_parse(document: Document, by_name: dict[str, list[Document]], place: Place) -> Document:
    """Of several with the document's name, the one whose folders are named most like its own."""
    name = Path(document.name).name
    if not (parses := by_name.get(name)):
        hint = f"its file is named like {name}.ptb, or it begins with # newdoc id = {name}"
        raise CorpusError("the input has no parse of this document", place, hint)
    likeness = [_folders_alike(document, parse) for parse in parses]
    if likeness.count(max(likeness)) > 1:
        hint = "keep the parses in subfolders that are named as those of the documents are"
        raise CorpusError("the input has several parses with this document's name", place, hint)
    return parses.pop(likeness.index(max(likeness)))


def _folders_alike(first: Document, second: Document) -> int:
    """How many of the folders around two documents have the same names, from the inside out."""
    pairs = zip(*(Path(one.files[TEXT].name).parents for one in (first, second)), strict=False)
    return len(list(takewhile(lambda pair: pair[0].name == pair[1].name, pairs)))


def documents_of(shard: Shard) -> Sequence[Document]:
    """Those that the shard was read from or, in another format, new ones with its parses."""
    match layout := layout_as_read(shard):
        case StandoffLayout():
            return layout.documents
        case HasText() if parsed := layout.from_text():
            return documents_of(parsed)
        case Excerpt(parts) if layout.format == StandoffLayout.format:
            of_parts = ((documents_of(part.shard), part.graphs) for part in parts)
            return [documents[graph] for documents, graphs in of_parts for graph in graphs]
    return list(_of_parses(shard))


def _emptied(document: Document) -> Document:
    contents = {s: "" if s in ANNOTATIONS else text for s, text in document.contents.items()}
    return replace(document, contents=contents, annotations=[])


def _with_parse(document: Document, other: Document) -> Document:
    suffixes = [suffix for suffix in document.files if suffix not in PARSES]
    sources = dict.fromkeys(suffixes, document) | {str(other.parse_suffix): other}
    return replace(
        document,
        files={suffix: source.files[suffix] for suffix, source in sources.items()},
        contents={suffix: source.contents[suffix] for suffix, source in sources.items()},
    )


def _of_parses(shard: Shard) -> Iterator[Document]:
    starts = np.flatnonzero(run_starts(document_numbers(shard))).tolist()
    runs = [range(start, stop) for start, stop in pairwise([*starts, shard.graph_count])]
    format, suffix = ("penn", ".ptb") if shard.has_phrases else ("conllu", ".conllu")
    codec = format_named(format).codec
    assert isinstance(codec, FileCodec)
    parses = (
        codec.write_apart(shard, runs)
        if codec.write_apart
        else map(codec.write, excerpts(shard, runs))
    )
    sentences = graph_texts(shard, np.arange(shard.graph_count)).fill_null("")
    forms, graphs = shard.strings("form", shard.words), shard.graph[shard.words]
    for run, name, parse in zip(runs, _names(shard, starts), parses, strict=True):
        source = shard.layout.place(run.start).path
        words = forms[slice(*np.searchsorted(graphs, [run.start, run.stop]).tolist())]
        lines = sentences[run.start : run.stop].str.replace_many(ESCAPES) + "\n"
        text = _text_beside(source, name, words) or "".join(lines)
        contents = {TEXT: text, ".ann": "", suffix: parse.decode()}
        files = {suffix: File(f"{Path(source).parent / name}{suffix}") for suffix in contents}
        yield Document(name, files, contents, [], text, {})


def _names(shard: Shard, starts: list[int]) -> Iterator[str]:
    """For the documents that start at these graphs. Its line tells apart a nameless one."""
    names = meta_column(shard, DOCUMENT).gather(starts).str.replace_all(r"[/\\<>\x00]|^\.", "_")
    is_nameless = in_force(shard, DOCUMENT_ID).gather(starts).eq_missing("")
    places = [shard.layout.place(graph) for graph in starts]
    paths = [(Path(place.path).parent, name) for place, name in zip(places, names, strict=True)]
    uses = Counter(paths)
    for path, place, lacks_name in zip(paths, places, is_nameless, strict=True):
        _, name = path
        yield f"{name}-{place.line}" if lacks_name or uses[path] > 1 else name


def _text_beside(source: str, name: str, words: pl.Series) -> str | None:
    """The text that was parsed, if it is in the source or beside it: offsets should count that."""
    file = File(source) if format_suffix(source) == TEXT else None
    if not file and Path(stem(source)).name == name:
        file = File(source).beside(TEXT)
    text = file.text() if file and Path(file.name).is_file() else None
    return text if text and (word_at(text, words) >= 0).any() else None
