"""Writes shards as they were read, or in the format that is asked for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import polars as pl

from logicgraph import files
from logicgraph.errors import Place
from logicgraph.formats import READABLE, SUFFIXES, Format, format_named
from logicgraph.graph.shard import Fault, Layout, Shard
from logicgraph.graph.slicing import Excerpt

Document = tuple[str, bytes]
"""The name of a file in a folder, and what it holds."""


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
        yield from format_named(self.format).code.check(shard)


def converted(shard: Shard, name: str) -> Shard:
    if format_named(name).module == format_named(shard.layout.format).module:
        return shard
    return replace(shard, layout=Converted(shard.layout, name))


def style_of(shard: Shard) -> dict[str, str]:
    """Where a format has several ways to write one fact, those that the shard's files took."""
    if isinstance(shard.layout, Excerpt):
        styles = (style_of(part.shard) for part in reversed(shard.layout.parts))
        return {name: way for style in styles for name, way in style.items()}
    code = format_named(shard.layout.format).code
    return dict(code.style(shard)) if hasattr(code, "style") else {}


def with_style(shard: Shard, style: Mapping[str, str]) -> Shard:
    code = format_named(shard.layout.format).code
    styled: Shard = code.with_style(shard, style) if hasattr(code, "with_style") else shard
    return styled


def asked_for(shard: Shard, name: str | None, path: str | Path) -> Format | None:
    """The format that a name or the output's suffix asks for. None is for the shard's own."""
    if name:
        return format_named(name)
    suffix, own = files.format_suffix(path), format_named(shard.layout.format)
    if suffix not in READABLE or suffix in own.also_named:
        return None
    # CoNLL-X drops what CoNLL-U holds, so that step must be asked for by name.
    named = SUFFIXES[suffix]
    return None if named.name == "conllx" and named.module == own.module else named


class Rendered(NamedTuple):
    """A shard as the bytes of a format."""

    format: Format
    place: Place
    documents: Sequence[Document]
    """One without a name, unless the format fills a folder."""


class Renderer:
    """Turns shards into bytes for `path`, in the format of that name if one is given."""

    def __init__(self, name: str | None, path: str | Path = "") -> None:
        self._name, self._path = name and format_named(name).name, path
        self._numbering = format_named(name).code.Writer() if name == "asp" else None

    @property
    def is_sequential(self) -> bool:
        """Whether it has to see all shards, in order."""
        return self._numbering is not None

    def __call__(self, shard: Shard) -> Rendered:
        asked = asked_for(shard, self._name, self._path)
        format = asked or format_named(shard.layout.format)
        if format.is_folder:
            documents = list(format.code.write_files(shard))
        elif format.name == "asp":
            self._numbering = self._numbering or format.code.Writer()
            documents = [("", self._numbering(shard))]
        else:
            documents = [("", getattr(format.code, format.converter if asked else "write")(shard))]
        return Rendered(format, shard.layout.place(0), documents)
