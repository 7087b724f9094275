"""Writes shards as they were read, or in the format that is asked for."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

from logicgraph import files
from logicgraph.errors import FileError
from logicgraph.formats import READABLE, Format, format_named
from logicgraph.formats.rendering import Document, Rendered, Renderer
from logicgraph.graph.shard import Shard


class Output:
    """Some shards on their way to one file or, if their format needs it, to a folder."""

    def __init__(
        self, shards: Iterable[Shard | Rendered], name: str | None, path: str | Path = ""
    ) -> None:
        encode = Renderer(name, path)
        self._encoded: Iterator[Rendered] = (
            some if isinstance(some, Rendered) else encode(some) for some in shards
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
