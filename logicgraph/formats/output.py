"""Writes shards as they were read, or in the format that is asked for."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import polars as pl

from logicgraph.errors import FileError, Place
from logicgraph.formats import READABLE, SUFFIXES, Format, files, format_named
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


class Encoded(NamedTuple):
    """A shard as the bytes of a format."""

    format: Format
    place: Place
    documents: Sequence[Document]
    """One without a name, unless the format fills a folder."""


class Encoder:
    """Turns shards into bytes for `path`, in the format of that name if one is given."""

    def __init__(self, name: str | None, path: str | Path = "") -> None:
        self._name, self._path = name and format_named(name).name, path
        self._numbering = format_named(name).code.Writer() if name == "asp" else None

    @property
    def is_sequential(self) -> bool:
        """Whether it has to see all shards, in order."""
        return self._numbering is not None

    def __call__(self, shard: Shard) -> Encoded:
        asked = asked_for(shard, self._name, self._path)
        format = asked or format_named(shard.layout.format)
        if format.is_folder:
            documents = list(format.code.write_files(shard))
        elif format.name == "asp":
            self._numbering = self._numbering or format.code.Writer()
            documents = [("", self._numbering(shard))]
        else:
            documents = [("", getattr(format.code, format.converter if asked else "write")(shard))]
        return Encoded(format, shard.layout.place(0), documents)


class Output:
    """Some shards on their way to one file or, if their format needs it, to a folder."""

    def __init__(
        self, shards: Iterable[Shard | Encoded], name: str | None, path: str | Path = ""
    ) -> None:
        encode = Encoder(name, path)
        self._encoded: Iterator[Encoded] = (
            some if isinstance(some, Encoded) else encode(some) for some in shards
        )
        self._path = path

    @cached_property
    def _format(self) -> Format:
        """The first shard's. It is read late, so that a bad path is refused before any work."""
        first = list(islice(self._encoded, 1))
        self._encoded = chain(iter(first), self._encoded)
        return first[0].format if first else format_named("conllu")

    @property
    def is_folder(self) -> bool:
        names_a_file = files.format_suffix(self._path) in READABLE or files.is_stream(self._path)
        return not names_a_file and self._format.is_folder

    def chunks(self) -> Iterator[bytes]:
        documents: Iterable[Document] = self._documents()
        if self._format.is_folder and len(documents := list(islice(documents, 2))) > 1:
            cause = f"in the format {self._format.name}, this corpus is several files"
            hint = "name a folder with -o, or a file whose suffix says its format"
            raise FileError(cause, hint=hint)
        return (content for _, content in documents)

    def write_folder(self) -> None:
        with Folder(self._path) as folder:
            self.write_into(folder, Path())

    def write_into(self, folder: "Folder", name: Path) -> None:
        """Under that name or, if the format names its own files, in the same subfolder."""
        if self._format.is_folder:
            for own, content in self._documents():
                folder.write(name.parent / own, [content])
        else:
            folder.write(name, self.chunks())

    def _documents(self) -> Iterator[Document]:
        first = self._format
        for format, place, documents in self._encoded:
            if format.module != first.module:
                cause = f"this is {format.name}, but it follows {first.name}"
                raise FileError(cause, place, "name the format to write")
            yield from documents


class Folder(ExitStack):
    """Takes files, of which none appears before all are written."""

    def __init__(self, path: str | Path) -> None:
        super().__init__()
        self._path, self._names = files.at_home(path), set[Path]()

    def write(self, name: Path, chunks: Iterable[bytes]) -> None:
        if self._path.is_file():
            raise FileError(
                f"{self._path}: cannot be written: it is a file, and a folder is needed"
            )
        if name in self._names:
            raise FileError(f"two documents would both be written as {self._path / name}")
        self._names.add(name)
        self._make((self._path / name).parent)
        with self.enter_context(files.writing(self._path / name)) as stream:
            stream.writelines(chunks)

    def _make(self, folder: Path) -> None:
        """Make the folder and those above it. They go again if they stay empty."""
        if not folder.exists():
            self._make(folder.parent)
            folder.mkdir(exist_ok=True)
            self.callback(_remove_if_empty, folder)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
