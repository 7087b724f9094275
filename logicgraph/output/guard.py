"""What an output may not replace, unless it is forced to."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from logicgraph.errors import FileError
from logicgraph.files import HasInputs, Input, Stamp, at_home, format_suffix
from logicgraph.formats import INDEX_MAGIC, INDEX_SUFFIX

OR_FORCE = "or give --force (force=True in Python)"

_own_writes: dict[tuple[int, int], Stamp | None] = {}
"""The inputs that this process has rewritten in place. That is no change by someone else."""


@dataclass(frozen=True)
class Destination:
    """A file that is about to be written."""

    name: str
    """The path as the user gave it."""
    path: Path
    """Absolute, and with its links followed."""
    is_index: bool = False
    updates: Callable[[Input], bool] | None = None
    """Whether the file is a new version of an input, whose place it may then take."""

    @classmethod
    def of(
        cls,
        path: str | Path,
        is_index: bool = False,
        updates: Callable[[Input], bool] | None = None,
    ) -> "Destination":
        return cls(str(path), at_home(path).resolve(), is_index, updates)


class Guard:
    """Knows the files that some corpora, rules and models were read from, as of its first check."""

    def __init__(self, protected: list[HasInputs]) -> None:
        self._protected = protected

    def check(self, destination: Destination) -> None:
        """Raise an error that says what would be lost, if anything."""
        _check_kind(destination)
        if identity := _identity(destination.path):
            for input in self._inputs.get(identity, ()):
                _check_input(destination, input)

    @cached_property
    def _inputs(self) -> dict[tuple[int, int] | None, list[Input]]:
        by_identity = defaultdict(list)
        for owner in self._protected:
            for input in owner.inputs():
                by_identity[_identity(input.path)].append(input)
        return by_identity


def note_own_write(destination: Destination) -> None:
    """So that a loaded corpus can be written in place more than once."""
    if destination.updates and (identity := _identity(destination.path)):
        _own_writes[identity] = Stamp.of(destination.path)


def _check_kind(destination: Destination) -> None:
    """An index may be the only copy of its corpus, and text under its name could not be read."""
    head = b""
    if destination.path.is_file():
        with destination.path.open("rb") as file:
            head = file.read(len(INDEX_MAGIC))
    names_index = head == INDEX_MAGIC or format_suffix(destination.name) == INDEX_SUFFIX
    if names_index and not destination.is_index:
        cause = f"{destination.name}: this names an index, and the output is text"
        raise FileError(cause, hint=f"write a file or a folder and index that, {OR_FORCE}")
    if destination.is_index and head and not names_index:
        cause = f"{destination.name}: this file would be replaced, and it is no index"
        raise FileError(cause, hint=f"name it like corpus.lgi, {OR_FORCE}")


def _check_input(destination: Destination, input: Input) -> None:
    if not (destination.updates and destination.updates(input)):
        cause = f"{destination.name}: the output would replace the {input.role} that is being read"
        if input.role == "corpus":
            cause += "; only a rewrite of that file alone, in its own format, may do so"
        raise FileError(cause, hint=f"name another output, {OR_FORCE}")
    if _has_changed(input):
        cause = (
            f"{destination.name}: the file has changed since it was read, and that would be lost"
        )
        raise FileError(cause, hint=f"read the file itself anew, {OR_FORCE}")


def _has_changed(input: Input) -> bool:
    now, identity = Stamp.of(input.path), _identity(input.path)
    if input.stamp is None or now is None or identity is None:
        return True
    known = filter(None, [input.stamp, _own_writes.get(identity)])
    # Not the whole stamp: a change of permissions is no edit.
    return all((stamp.size, stamp.modified) != (now.size, now.modified) for stamp in known)


def _identity(path: Path) -> tuple[int, int] | None:
    """What all names of a file share, whatever their links or case. None if it is absent."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
