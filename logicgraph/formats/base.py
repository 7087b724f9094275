"""What the module of a format has to provide: a codec, and a layout for the shards that it reads.

The module names its codec `CODEC`, and has a row in the table `formats.FORMATS`. All else follows
from these two: options and help, suffixes, recognition, indexes, and the writing of folders.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.errors import Place
from logicgraph.files import File
from logicgraph.formats import format_named
from logicgraph.formats.faults import at, unheld
from logicgraph.formats.pieces import Piece, Text
from logicgraph.graph.arrays import Mask
from logicgraph.graph.regrouping import Regrouped, Regrouping, Regroups, SentenceEdit
from logicgraph.graph.shard import Fault, Layout, Shard
from logicgraph.graph.slicing import Excerpt, select
from logicgraph.report import Report

Style: TypeAlias = Mapping[str, str]
"""Where a format has several ways to write one fact: the way that is taken, by the fact's name."""
Fitter: TypeAlias = Callable[[bytes, str], bytes]
"""Fits written bytes, given with the path of their source, to those before them in their file."""


class Styles(NamedTuple):
    """How a format finds the style of a corpus, and how it is made to follow one."""

    find: Callable[[Shard], Style]
    follow: Callable[[Shard, Style], Shard]


class Counting(NamedTuple):
    """How a format numbers the sentences that have no number: `write` counts from 0."""

    counted: Callable[[Shard], Mask]
    """Finds those sentences."""
    shifted: Callable[[bytes, Mask, int], bytes]
    """Adds to their numbers in written bytes that of the sentences before."""


class FolderFile(NamedTuple):
    """One of the files that a format writes into a folder."""

    source: str
    """The path of the file that its graphs were read from, as `Layout.place` gives it."""
    name: str
    data: bytes


class Remains(NamedTuple):
    """What is left of a file in a shard when all its sentences there are discarded."""

    graph: int
    """The graph that follows it, or the number of graphs."""
    source: str
    text: str


class Bequest(NamedTuple):
    """Comment lines, such as `# newdoc`, for the next sentence of a file."""

    source: str
    lines: Sequence[str]


def no_faults(_: Shard) -> Iterator[Fault]:
    """The check of a format that can hold any facts."""
    return iter(())


@dataclass(frozen=True, kw_only=True)
class _Codec:
    """The functions that every format has."""

    cut: Callable[[Iterable[File]], Iterator[Piece]]
    """Goes through the files in order, and makes pieces of whole sentences without parsing them."""
    parse: Callable[[Piece, Report], Shard | None]
    """Reads one piece, in any thread or process. It may give None for a piece without graphs."""
    check: Callable[[Shard], Iterator[Fault]] = no_faults
    """Finds what the format cannot hold of a shard, whatever format that was read in."""
    needs_words: bool = False
    """Whether it cannot write a sentence without words, which a conversion then leaves out."""
    styles: Styles | None = None
    losses: Callable[[Shard], Mapping[str, int]] | None = None
    """Counts what writing loses of a shard that was read in this format; see `losses`."""
    last_comment: Callable[[bytes, Sequence[str]], str | None] | None = None
    """Finds in a text the value of the last comment that has one of these names."""
    inherit: Callable[[bytes, Sequence[str]], bytes] | None = None
    """Gives the first sentence of written bytes the comment lines that discarded ones have left.

    A format has it if, and only if, it has comments.
    """


@dataclass(frozen=True, kw_only=True)
class FileCodec(_Codec):
    """A format in which a corpus is one file: the bytes of its shards, end to end."""

    write: Callable[[Shard], bytes]
    dialects: Mapping[str, Callable[[Shard], bytes]] = field(default_factory=dict)
    """If several formats share the module: what writes each of them when it is asked for."""
    write_apart: Callable[[Shard, Sequence[range]], Iterable[bytes]] | None = None
    """Writes each run of graphs as if its file had been read alone.

    Only a format that packs several files into a piece, and writes from its layout, needs it.
    """
    texts: Callable[[Shard], Iterable[str]] | None = None
    """The text of each graph, which may follow that of any other. It makes a shuffle quick."""
    confirm: Callable[[Shard, Sequence[Text]], None] | None = None
    """Raises an error if what was written would be misread under the names that it gets."""
    counting: Counting | None = None
    fitter: Callable[[], Fitter] | None = None
    """Makes a `Fitter` for each output file, if shards cannot simply stand end to end."""


@dataclass(frozen=True, kw_only=True)
class FolderCodec(_Codec):
    """A format in which a corpus is a folder of files, which the format names."""

    write: Callable[[Shard], Iterable[FolderFile]]
    names_subfolders: bool = False
    """Whether the name of a file is its path from the deepest folder that holds them all."""
    enclosure: tuple[bytes, bytes] | None = None
    """How each file that is made anew begins and ends, if two can be joined by sharing these."""
    renumbered: Callable[[bytes, Iterator[int]], bytes] | None = None
    """Gives an enclosed stretch the next ids of its file, so that none comes twice."""


@dataclass(frozen=True, kw_only=True)
class NumberingCodec(_Codec):
    """A format of one file that numbers objects throughout, so that shards must come in order."""

    write: Callable[[Shard, int], bytes]
    """Its second argument is the number of objects in the shards before."""


Codec: TypeAlias = FileCodec | FolderCodec | NumberingCodec


class FileLayout(ABC):
    """The `Layout` of a shard that a format has read. Only `format` and `place` are required."""

    @property
    @abstractmethod
    def format(self) -> str: ...

    @abstractmethod
    def place(self, graph: int) -> Place: ...

    def meta(self, shard: Shard) -> Mapping[str, pl.Series]:
        return {}

    def extras(self, shard: Shard) -> Mapping[str, int]:
        """Counts the annotation that is neither a fact nor in `meta`, by a noun in the singular."""
        return {}

    def faults(self, shard: Shard) -> Iterator[Fault]:
        """A layout adds to the codec's check what a conversion may drop, but an edit may not."""
        return format_named(self.format).codec.check(shard)

    def sources(self, shard: Shard) -> Sequence[str]:
        """The path of each graph's place. A layout may know a quicker way to find them."""
        return _paths_of_places(shard)

    def refusal(self, edit: SentenceEdit) -> str:
        """Why the format cannot take this kind of edit, or "" if it can."""
        if edit is SentenceEdit.COMMENT:
            return _refusal_of_comments(self.format)
        return f"a sentence in the format {self.format} cannot be {edit.value}"

    def regrouped(self, regrouping: Regrouping) -> Layout:
        """The layout of the new graphs. One that keeps the text of its files must have its own."""
        return Regrouped(regrouping)

    def remains(self) -> Sequence[Remains]:
        """What stood around the sentences of the files that have none left, in order."""
        return ()

    def bequest(self) -> Bequest | None:
        """What discarded sentences have left for the next piece of their file."""
        return None

    def excerpt(self, shard: Shard, run: range) -> Shard:
        """A run of the shard's graphs, with the facts and the `meta` that they would have alone."""
        return _selected(shard, run)


def _refusal_of_comments(format: str) -> str:
    has_comments = format_named(format).codec.inherit is not None
    return "" if has_comments else f"the format {format} has no comments to set or unset"


@dataclass(frozen=True)
class PlainLayout(FileLayout):
    """A layout that knows only where each graph was read, and the comments that it had.

    It refuses an edit that the format has no place for, which would else be lost in writing.
    """

    name: str
    """That of the format."""
    places: Sequence[Place]
    attributes: Mapping[str, Collection[str]] | None
    """For each type of node or edge that the format holds, its attributes. None is for any."""
    comments: Sequence[Mapping[str, str]] = ()
    """For each graph, by name, if the format has any. They are the shard's `meta`."""

    @property
    def format(self) -> str:
        return self.name

    def place(self, graph: int) -> Place:
        return Place(self.places[graph].path, self.places[graph].line)

    def faults(self, shard: Shard) -> Iterator[Fault]:
        yield from super().faults(shard)
        if self.attributes is None:
            return
        objects = shard.objects
        cause = f"{self.name} holds only objects of the types {', '.join(self.attributes)}"
        yield at(shard, objects[~shard.has_type(objects, *self.attributes)], cause)
        for kind, held in self.attributes.items():
            of_kind = objects[shard.has_type(objects, kind)]
            yield from unheld(shard, of_kind, ["type", *held], self.name)

    def sources(self, shard: Shard) -> Sequence[str]:
        return [place.path for place in self.places]

    def meta(self, shard: Shard) -> Mapping[str, pl.Series]:
        names = dict.fromkeys(name for comments in self.comments for name in comments)
        return {
            name: pl.Series([comments.get(name) for comments in self.comments], dtype=pl.String)
            for name in names
        }

    def refusal(self, edit: SentenceEdit) -> str:
        return "" if edit is SentenceEdit.DISCARD else super().refusal(edit)

    def regrouped(self, regrouping: Regrouping) -> Layout:
        sources = regrouping.sources.tolist()
        comments = [self.comments[graph] for graph in sources] if self.comments else ()
        return replace(self, places=[self.places[graph] for graph in sources], comments=comments)

    def excerpt(self, shard: Shard, run: range) -> Shard:
        comments = [items if graph in run else {} for graph, items in enumerate(self.comments)]
        return _selected(replace(shard, layout=replace(self, comments=comments)), run)


@dataclass(frozen=True)
class Converted:
    """The layout of graphs that were read in one format and are now to be held by another."""

    original: Layout
    format: str

    def place(self, graph: int) -> Place:
        return self.original.place(graph)

    def meta(self, shard: Shard) -> Mapping[str, pl.Series]:
        return self.original.meta(shard)

    def faults(self, shard: Shard) -> Iterator[Fault]:
        return format_named(self.format).codec.check(shard)

    def refusal(self, edit: SentenceEdit) -> str:
        if edit is SentenceEdit.COMMENT:
            return _refusal_of_comments(self.format)
        return self.original.refusal(edit) if isinstance(self.original, Regroups) else ""

    def regrouped(self, regrouping: Regrouping) -> Layout:
        as_read = replace(regrouping, shard=replace(regrouping.shard, layout=self.original))
        return replace(self, original=as_read.layout())


def layout_as_read(shard: Shard) -> Layout:
    """The layout that the shard had before any conversion."""
    layout = shard.layout
    while isinstance(layout, Converted):
        layout = layout.original
    return layout


def sources_of(shard: Shard) -> Sequence[str]:
    """For each graph, the path of the file that it was read from."""
    layout = layout_as_read(shard)
    if isinstance(layout, FileLayout):
        return layout.sources(shard)
    if not isinstance(layout, Excerpt):
        return _paths_of_places(shard)
    sources: list[str] = []
    for part in layout.parts:
        of_part = sources_of(part.shard)
        sources += [of_part[graph] for graph in part.graphs.tolist()]
    return sources


def _paths_of_places(shard: Shard) -> list[str]:
    return [shard.layout.place(graph).path for graph in range(shard.graph_count)]


def excerpts(shard: Shard, runs: Iterable[range]) -> Iterator[Shard]:
    """A shard for each run of graphs, with the facts and the `meta` of those alone."""
    layout = layout_as_read(shard)
    excerpt = layout.excerpt if isinstance(layout, FileLayout) else _selected
    return (excerpt(shard, run) for run in runs)


def _selected(shard: Shard, run: range) -> Shard:
    """The attributes keep their order, which is that of new items in CoNLL-U's MISC."""
    selected = select(shard, np.arange(run.start, run.stop))
    return replace(selected, attributes={name: selected.column(name) for name in shard.attributes})
