"""What an output may not replace, unless it is forced to."""

import os
from collections import defaultdict
from collections.abc import Collection, Hashable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from logicgraph.errors import OR_FORCE, FileError, LogicGraphError
from logicgraph.files import HasInputs, Input, Stamp, format_suffix, identity_of, reading
from logicgraph.formats import (
    DEFAULT_FORMAT,
    EDGE_LISTS,
    FORMATS,
    INDEX_MAGIC,
    INDEX_SUFFIX,
    READABLE,
    TABLES,
    cut_files,
    recognised,
)
from logicgraph.report import Report

Content = Literal["corpus", "index", "other"]


@dataclass
class Destination:
    """A file that is about to be written."""

    name: str
    """The path as the user gave it."""
    path: Path
    """Absolute, and with its links followed."""
    content: Content = "other"
    updates: Collection[Path] | None = ()
    """The inputs, by `name_key`, of which the file is a new version, and whose place it may take.

    None while the writer has yet to find that out.
    """


class Guard:
    """Knows the files that some corpora, rules and models were read from."""

    def __init__(self) -> None:
        self._protected: list[HasInputs] = []
        self._asked = 0
        """How many of those have told their inputs. None is asked before an output needs it."""
        self._inputs: dict[Hashable, list[Input]] = defaultdict(list)

    def protect(self, *more: HasInputs) -> None:
        self._protected += more

    def look_again(self) -> None:
        """Forget the inputs, since more may have been read, and files may have changed."""
        self._asked = 0
        self._inputs.clear()

    def check(self, destination: Destination) -> None:
        """Raise an error that says what would be lost, if anything."""
        _check_index(destination)
        inputs = self.inputs_at(path := destination.path)
        for input in inputs:
            if input.role not in ("corpus", "index"):
                raise _would_replace(destination, input)
        if inputs and destination.updates is not None:
            updated = self.updated_by(destination)
            if not updated:
                raise _would_replace(destination, inputs[0])
            if any(map(_has_changed, updated)):
                cause = f"{destination.name}: the file has changed since it was read"
                raise FileError(
                    f"{cause}, and that would be lost", hint=f"read it anew, {OR_FORCE}"
                )
        if destination.content == "other" and (is_corpus(path) or _is_edge_list(path)):
            cause = f"{destination.name}: this file holds a corpus, and the output is none"
            raise FileError(cause, hint=f"name another output, {OR_FORCE}")

    def inputs_at(self, file: Path | int) -> list[Input]:
        """The inputs that are that file or open descriptor, under whatever name."""
        if not (identity := identity_of(file)):
            return []
        for owner in self._protected[self._asked :]:
            for input in owner.inputs():
                self._inputs[identity_of(input.path)].append(input)
        self._asked = len(self._protected)
        return self._inputs.get(identity, [])

    def updated_by(self, destination: Destination) -> list[Input]:
        inputs = self.inputs_at(destination.path) if destination.updates else []
        return [input for input in inputs if name_key(input.name) in (destination.updates or ())]


def name_key(name: str) -> Path:
    """The name of an input in a form that can be compared."""
    return Path(os.path.abspath(name))  # noqa: PTH100  (`resolve` would take a link for its file)


def is_corpus(path: Path) -> bool:
    """Whether a file is named as a corpus, and begins with sentences that can be read."""
    return format_suffix(path) in READABLE and has_sentences(path)


def has_sentences(path: Path) -> bool:
    """Whether a file of any name begins with sentences that can be read."""
    try:
        return path.is_file() and any(piece.shard(Report()) for piece in cut_files([str(path)]))
    except LogicGraphError:
        return False


def _is_edge_list(path: Path) -> bool:
    """Whether a table has the header of one. A result would be read as one too."""
    if format_suffix(path) in TABLES and path.is_file():
        with suppress(FileError), reading(str(path)) as stream:
            return recognised(stream.peek(), FORMATS[DEFAULT_FORMAT]).name in EDGE_LISTS
    return False


def _check_index(destination: Destination) -> None:
    """An index may be the only copy of its corpus, and text under its name could not be read."""
    head = b""
    if destination.path.is_file():
        with destination.path.open("rb") as file:
            head = file.read(len(INDEX_MAGIC))
    names_index = head == INDEX_MAGIC or format_suffix(destination.name) == INDEX_SUFFIX
    if names_index and destination.content != "index":
        cause = f"{destination.name}: this names an index, and the output is text"
        raise FileError(cause, hint=f"write a file or a folder and index that, {OR_FORCE}")
    if destination.content == "index" and head and not names_index:
        cause = f"{destination.name}: this file would be replaced, and it is no index"
        raise FileError(cause, hint=f"name it like corpus.lgi, {OR_FORCE}")


def _would_replace(destination: Destination, input: Input) -> FileError:
    cause = f"{destination.name}: the output would replace the {input.role} that this run reads"
    if input.role == "corpus" and destination.content == "corpus":
        cause += "\nonly a rewrite by rules, of that file alone and in its own format, may do so"
    return FileError(cause, hint=f"name another output, {OR_FORCE}")


def _has_changed(input: Input) -> bool:
    then, now = input.stamp, Stamp.of(input.path)
    # Not the whole stamp: a change of permissions is no edit.
    return not (then and now and (then.size, then.modified) == (now.size, now.modified))
