"""The files behind a corpus or a result: what must not be overwritten, and what it is called."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from logicgraph.errors import FileError
from logicgraph.files import (
    STANDARD_STREAM,
    File,
    FileSearch,
    HasInputs,
    Input,
    at_home,
    is_stream,
    stem,
)
from logicgraph.formats import DEFAULT_FORMAT, cut_files, format_by_suffix, is_index
from logicgraph.formats.finding import corpus_files
from logicgraph.formats.pieces import Piece, Unread
from logicgraph.graph.scope import Scope

if TYPE_CHECKING:
    from logicgraph.formats.index.file import Index


class CorpusFiles:
    """The files that some names of files, folders and globs stand for.

    With `force`, an index is read even if the files that it was made from have changed.
    """

    def __init__(self, names: list[str], force: bool = False) -> None:
        self.paths = corpus_files(names)
        """One for each document."""
        if not self.paths:
            raise FileError("no corpus is named")
        self.folders = {at_home(name) for name in names if at_home(name).is_dir()}
        self.indexes = {
            path
            for path in self.paths
            if format_by_suffix(path).name == DEFAULT_FORMAT and is_index(path)
        }
        self._names, self._force = names, force
        self._indexed: dict[str, dict[str, Path]] = {}
        """For each index as it was read, the names of its documents in a folder."""
        self._inputs: dict[Path, Input] = {}
        self._knows_every_input = False
        self._drained: set[str] = set()
        self._spool: Callable[[bool, bool], Iterable[Unread]] | None = None

    def pieces(self, needs_text: bool = True, by_document: bool = False) -> Iterator[Unread]:
        """One pass over the files."""
        self._survey(is_reading=True)
        yield from self._noted((self._spool or self._cut)(needs_text, by_document))
        self._knows_every_input = True

    def keep_pipes(self) -> None:
        """Make the files fit for several passes, even if one of them is a pipe."""
        if not self._spool and any(map(is_stream, self.paths)):
            from logicgraph.pipeline.spool import Spool

            self._spool = Spool(self._cut)

    def inputs(self) -> Iterable[Input]:
        """Every file that a pass reads, as of the latest one, and those behind each index."""
        if not self._inputs:
            self._survey(is_reading=False)
        if not self._knows_every_input:
            # Only cutting tells which files beside a document's own belong to it.
            for _ in self._noted(cut_files(p for p in self.paths if format_by_suffix(p).is_folder)):
                pass
            self._knows_every_input = True
        return list(self._inputs.values())

    def names_in_folder(self) -> list[tuple[str, Path]]:
        """Each document's path, and its name in an output folder, with the subfolders it was in."""
        if self.indexes and not self._inputs:
            self._survey(is_reading=False)
        names: list[tuple[str, Path]] = []
        for path in self.paths:
            if path == STANDARD_STREAM:
                raise FileError("standard input has no name to be written under in a folder")
            if path in self.indexes:
                names += self._indexed[path].items()
            else:
                names.append((path, self._name_in_folder(Path(path))))
        return names

    def searches(self) -> list[FileSearch]:
        """How the files were found: in folders, by globs, and beside the documents so found."""
        searches = [search for search in map(FileSearch.of, self._names) if search]
        stems: dict[Path, set[str]] = defaultdict(set)
        for path in map(Path, self.paths):
            if format_by_suffix(str(path)).is_folder and self.folders.isdisjoint(path.parents):
                stems[path.absolute().parent].add(stem(path.name))
        return searches + [FileSearch(folder, "*", frozenset(s)) for folder, s in stems.items()]

    def _name_in_folder(self, path: Path) -> Path:
        for folder in path.parents:
            if folder in self.folders and ".." not in path.relative_to(folder).parts:
                return path.relative_to(folder)
        return Path(path.name)

    def _survey(self, is_reading: bool) -> None:
        """Note the files as they are now."""
        inputs = [Input.of(p, "index" if p in self.indexes else "corpus") for p in self.paths]
        for path in sorted(self.indexes):
            from logicgraph.formats.index import freshness

            sources = freshness.sources_of(index := _open_index(path))
            if is_reading:
                freshness.check(index, sources, self._force)
            inputs += sources
            self._indexed[path] = index.names()
        self._inputs |= {input.path: input for input in inputs}

    def _noted(self, pieces: Iterable[Unread]) -> Iterator[Unread]:
        named = {File(path).path for path in self.paths}
        for piece in pieces:
            for path in piece.paths if isinstance(piece, Piece) else ():
                if path not in named:
                    companion = Input.of(path, "corpus")
                    self._inputs[companion.path] = companion
            yield piece

    def _cut(self, needs_text: bool, by_document: bool) -> Iterator[Unread]:
        return cut_files(self._undrained(), not needs_text, by_document)

    def _undrained(self) -> Iterator[str]:
        for path in self.paths:
            if path in self._drained:
                raise FileError(f"{path}: a pipe can be read only once", hint="load it unstreamed")
            if path == STANDARD_STREAM or Path(path).is_fifo():
                self._drained.add(path)
            yield path


def _open_index(path: str) -> "Index":
    from logicgraph.formats.index.file import Index  # text is read sooner without it

    return Index(path)


@dataclass(frozen=True)
class Origin:
    """What a corpus or a result was made from."""

    files: CorpusFiles | None = None
    """Those that hold its sentences, if it was read from files."""
    used: tuple[HasInputs, ...] = ()
    """The rules, models and other corpora that went into it."""
    format: str | None = None
    """The name of the format that a rewrite has asked for."""
    is_predicted: bool = False
    """A model has taken the annotation away, and put its own in the place."""
    scope: Scope = Scope.SENTENCE
    """What a graph is for queries and rules. The shards always have one for each sentence."""
    is_parsed: bool = False
    """The sentences are a parser's, and not from the files of a corpus."""
    is_part: bool = False
    """Sentences were picked from the files, so that it is no new version of them."""
    found: str | None = None
    """The type of node that a model has just found from nothing, which an output must keep."""

    def using(self, *more: HasInputs) -> "Origin":
        return replace(self, used=(*self.used, *more))

    def inputs(self) -> Iterator[Input]:
        for owner in (self.files, *self.used) if self.files else self.used:
            yield from owner.inputs()


@dataclass(frozen=True)
class OtherFiles:
    """Inputs that no corpus, rules or model stands for, such as a text to parse."""

    files: tuple[Input, ...]

    @classmethod
    def of(cls, paths: Iterable[str | Path], role: str) -> "OtherFiles":
        return cls(tuple(Input.of(path, role) for path in paths))

    def inputs(self) -> Iterable[Input]:
        return self.files
