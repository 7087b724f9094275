"""Tells whether the files that an index was made from are still as they were.

The index holds the place, stamp and digest of each. A file whose stamp is the same is not read.
One that is gone is no loss: the index does not need it.
"""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from logicgraph import files
from logicgraph.errors import FileError, StaleIndexWarning, warn
from logicgraph.files import Input, Stamp
from logicgraph.formats import READABLE
from logicgraph.formats.index.file import Index


def describe(sources: Iterable[Input], folders: Iterable[Path], index: Path) -> dict[str, Any]:
    """What the index at that path holds of its sources, once they have been read."""
    return {
        "files": [_describe_file(source, index) for source in sources],
        "folders": [
            {"places": _places(folder, index), "listing": _listing(folder)} for folder in folders
        ],
    }


def _describe_file(source: Input, index: Path) -> dict[str, Any]:
    digest = _digest(source.path)
    is_as_read = Stamp.of(source.path) == source.stamp
    return {
        "name": source.name,
        "places": _places(source.path, index),
        "stamp": source.stamp if is_as_read else None,
        "sha256": digest if is_as_read else None,
    }


def sources_of(index: Index) -> list[Input]:
    """Those that still exist. One that differs from what the index holds has no stamp."""
    if index.sources is None:
        return _sources_of_format_1(index)
    sources = []
    for stored in index.sources["files"]:
        if path := _find(stored["places"], index.folder):
            stamp = Stamp.of(path)
            is_same = list(stamp or ()) == stored["stamp"] or _digest(path) == stored["sha256"]
            sources.append(Input(stored["name"], path, "corpus", stamp if is_same else None))
    return sources


def check(index: Index, sources: list[Input], force: bool) -> None:
    """Refuse an index whose sources have changed, and warn of files that it lacks."""
    if changed := [source.path for source in sources if source.stamp is None]:
        cause = f"{index.path}: the index is out of date: {_listed(changed)} changed since"
        # Format 1 does not say where its files were, so those found may only share their names.
        if not force and index.sources is not None:
            hint = "make the index anew, or give --force (force=True in Python) to read it as it is"
            raise FileError(cause, hint=hint)
        warn(StaleIndexWarning(cause))
    added = [
        folder / name
        for stored in (index.sources["folders"] if index.sources else ())
        if (folder := _find(stored["places"], index.folder))
        for name in sorted(set(_listing(folder)) - set(stored["listing"]))
    ]
    if added:
        cause = f"{index.path}: the index is out of date: {_listed(added)} been added since"
        warn(StaleIndexWarning(cause))


def _sources_of_format_1(index: Index) -> list[Input]:
    """It has only the names that were given, and the text, with which each file is compared."""
    found: dict[str, Path | None] = {}
    digests = defaultdict[str, Any](hashlib.sha256)
    if any(_find([name, Path(name).absolute()], index.folder) for name in index.names()):
        for text in (text for stored in index.texts() for text in stored.piece().texts):
            if text.path not in found:
                found[text.path] = _find([text.path, Path(text.path).absolute()], index.folder)
            digests[text.path].update(text.data)
    sources = []
    for name, path in found.items():
        if path and path.is_file():
            source = replace(Input.of(path, "corpus"), name=name)
            with files.reading(str(path)) as stream:
                is_same = hashlib.file_digest(stream, "sha256").digest() == digests[name].digest()
            sources.append(source if is_same else replace(source, stamp=None))
    return sources


def _places(path: Path, index: Path) -> list[str]:
    """The path from the index's folder, for when both are moved, and the absolute one."""
    absolute = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    with suppress(ValueError):  # on Windows, no path leads to another drive
        return [Path(os.path.relpath(absolute, index.parent)).as_posix(), str(absolute)]
    return [str(absolute)]


def _find(places: Iterable[str | Path], index_folder: Path) -> Path | None:
    """The first of the places that exists, and can be looked at."""
    paths = (Path(os.path.normpath(index_folder / place)) for place in places)
    return next(filter(Stamp.of, paths), None)


def _digest(path: Path) -> str | None:
    """None for what is no plain file, and might never end."""
    if not path.is_file():
        return None
    with files.explaining(path, "read"), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _listing(folder: Path) -> list[str]:
    return [path.relative_to(folder).as_posix() for path in files.files_in(folder, READABLE)]


def _listed(paths: list[Path]) -> str:
    others = len(paths) - 1
    return f"{paths[0]} and {others:,} more have" if others else f"{paths[0]} has"
