"""Tells whether the files that an index was made from are still as they were.

The index holds the places, stamp and digest of each. A file whose stamp is the same is not read.
One that is gone is no loss: the index does not need it. The index also holds what each search
for files found, so that it notices files that have come since.
"""

import hashlib
import os
from collections import defaultdict
from collections.abc import Hashable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from logicgraph import files
from logicgraph.errors import OR_FORCE, FileError, StaleIndexWarning, warn
from logicgraph.files import FileSearch, Input, Stamp
from logicgraph.formats import READABLE
from logicgraph.formats.index.file import Index

Listing = tuple[FileSearch, list[str]]
"""A search, and the files that it found when the corpus was read."""


def describe(sources: Iterable[Input], listings: Iterable[Listing], index: Path) -> dict[str, Any]:
    """What the index at that path holds of its sources, once they have been read."""
    return {
        "files": [_describe_file(source, index) for source in sources],
        "searches": [
            {
                "places": _places(search.folder, index),
                "pattern": search.pattern,
                "stems": sorted(search.stems),
                "found": found,
            }
            for search, found in listings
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
    """The sources at each place where they still exist. One that has changed has no stamp."""
    if index.sources is None:
        return _sources_of_format_1(index)
    sources = []
    for stored in index.sources["files"]:
        for path in _existing(stored["places"], index.folder):
            stamp = Stamp.of(path)
            is_same = list(stamp or ()) == stored["stamp"] or _digest(path) == stored["sha256"]
            sources.append(Input(stored["name"], path, "corpus", stamp if is_same else None))
    return sources


def listings_of(index: Index) -> list[Listing]:
    """The searches that the index's files were found by, at each place that still exists."""
    return [
        (FileSearch(folder, stored["pattern"], frozenset(stored["stems"])), stored["found"])
        for stored in (index.sources["searches"] if index.sources else ())
        for folder in _existing(stored["places"], index.folder)
    ]


def check(index: Index, sources: list[Input], force: bool) -> None:
    """Refuse an index whose sources have changed, and warn where that is only likely."""
    if changed := [source for source in sources if source.stamp is None]:
        paths = [source.path for source in changed]
        cause = f"{index.path}: the index is out of date: {_listed(paths)} changed since"
        # A file may only share the name of a source: if that is found unchanged in another
        # place, or in format 1, which does not say where its files were.
        intact = {source.name for source in sources if source.stamp}
        is_certain = index.sources is not None and any(s.name not in intact for s in changed)
        if is_certain and not force:
            hint = f"make the index anew, {OR_FORCE} to read it as it is"
            raise FileError(cause, hint=hint)
        warn(StaleIndexWarning(cause))
    added = [
        search.folder / name
        for search, found in listings_of(index)
        for name in sorted(set(search.run(READABLE)) - set(found))
    ]
    if added:
        cause = f"{index.path}: the index is out of date: {_listed(added)} been added since"
        warn(StaleIndexWarning(cause))


def _sources_of_format_1(index: Index) -> list[Input]:
    """The files of the names that the index holds, each compared with the text that it holds."""

    def files_named(name: str) -> list[Path]:
        return list(filter(Path.is_file, _existing([name, Path(name).absolute()], index.folder)))

    digests = defaultdict[str, Any](hashlib.sha256)
    if any(map(files_named, index.names())):
        for text in (text for stored in index.texts() for text in stored.piece().texts):
            digests[text.path].update(text.data)
    sources = []
    for name, digest in digests.items():
        for path in files_named(name):
            source = replace(Input.of(path, "corpus"), name=name)
            with files.reading(str(path)) as stream:
                is_same = hashlib.file_digest(stream, "sha256").digest() == digest.digest()
            sources.append(source if is_same else replace(source, stamp=None))
    return sources


def _places(path: Path, index: Path) -> list[str]:
    """The path from the index's folder, for when both are moved, and the absolute one."""
    places = [str(path.absolute())]
    with suppress(ValueError):  # on Windows, no path leads to another drive
        relative = os.path.relpath(path.parent.resolve() / path.name, index.parent)
        places.insert(0, Path(relative).as_posix())
    return places


def _existing(places: Iterable[str | Path], index_folder: Path) -> list[Path]:
    """The different files or folders that are at those places."""
    found: dict[Hashable, Path] = {}
    for path in (index_folder / place for place in places):
        found.setdefault(files.identity_of(path), path)
    return [path for identity, path in found.items() if identity]


def _digest(path: Path) -> str | None:
    """The SHA-256 of a file, or None for what is no plain file, and might never end."""
    if not path.is_file():
        return None
    with files.explaining(path, "read"), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _listed(paths: list[Path]) -> str:
    first, others = os.path.normpath(paths[0]), len(paths) - 1
    return f"{first} and {others:,} more have" if others else f"{first} has"
