"""Writes shards as they were read, or in the format that is asked for."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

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


class Output:
    """Some shards on their way to one file or, if their format needs it, to a folder."""

    def __init__(self, shards: Iterable[Shard], name: str | None, path: str | Path = "") -> None:
        self._path, rest = path, iter(shards)
        first = list(islice(rest, 1))
        self._shards = chain(first, rest)
        self._asked = asked_for(first[0], name, path) if first else None
        self._format = self._asked or format_named(first[0].layout.format if first else "conllu")
        if name:
            format_named(name)

    @property
    def is_folder(self) -> bool:
        names_a_file = files.format_suffix(self._path) in READABLE or files.is_stream(self._path)
        return self._format.is_folder and not names_a_file

    def chunks(self) -> Iterator[bytes]:
        format = self._format
        if format.is_folder:
            documents = list(islice(self._documents(), 2))
            if len(documents) > 1:
                cause = f"in the format {format.name}, this corpus is several files"
                raise FileError(
                    cause, hint="name a folder with -o, or a file whose suffix says its format"
                )
            return (content for _, content in documents)
        write: Callable[[Shard], bytes]
        if format.name == "asp":
            write = format.code.Writer()
        else:
            write = getattr(format.code, format.converter if self._asked else "write")
        return map(write, self._alike())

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
        return chain.from_iterable(map(self._format.code.write_files, self._alike()))

    def _alike(self) -> Iterator[Shard]:
        for shard in self._shards:
            if not self._asked and format_named(shard.layout.format).module != self._format.module:
                cause = f"this is {shard.layout.format}, but it follows {self._format.name}"
                raise FileError(cause, shard.layout.place(0), "name the format to write")
            yield shard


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
