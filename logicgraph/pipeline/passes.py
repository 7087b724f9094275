"""Passes that come before the one that gives a result, and find out what it needs to know."""

import pickle
import tempfile
import warnings
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from logicgraph.files import is_stream
from logicgraph.formats.pieces import Unread
from logicgraph.pipeline import Pipeline
from logicgraph.pipeline.sources import ItemSource, Stages, Streamed
from logicgraph.report import Report

Item = TypeVar("Item")


def prepared(items: Pipeline[Item], prepare: Callable[[Pipeline[Item]], object]) -> Pipeline[Item]:
    """The pipeline, for whose passes a function has first had passes of its own.

    It is called now if the items are held, and before each pass if they are streamed.
    """
    if not items.is_streamed:
        prepare(items)
        return items
    items = rereadable(items)
    if not isinstance(source := items.source, Streamed):
        return replace(items, source=_Prepared(source, lambda: prepare(items)))

    def cut(needs_text: bool, by_document: bool) -> Iterable[Unread]:
        prepare(items)
        return source.cut(needs_text, by_document)

    return replace(items, source=replace(source, cut=cut))


def rereadable(items: Pipeline[Item]) -> Pipeline[Item]:
    """The pipeline, fit for several passes even if it reads a pipe."""
    source, files = items.source, items.origin.files
    if isinstance(source, Streamed) and files and any(map(is_stream, files.paths)):
        return replace(items, source=replace(source, cut=_Spool(source.cut)))
    return items


def run_quietly(items: Pipeline[Item], take: Callable[[Item], object]) -> None:
    """Hand each item to a function. Counts, diffs and warnings are left to the last pass."""
    reports = [Report(on_detail=lambda _: None) for _ in items.stages]
    with warnings.catch_warnings(action="ignore"):
        for item in items.source.run(items.stages, reports):
            take(item)


@dataclass(frozen=True)
class _Prepared:
    """A source that makes its items anew, with something to be done before each pass."""

    source: ItemSource
    prepare: Callable[[], object]
    is_streamed = True

    def run(self, stages: Stages, reports: Sequence[Report]) -> Iterator[Any]:
        self.prepare()
        yield from self.source.run(stages, reports)

    @property
    def by_document(self) -> "_Prepared":
        return replace(self, source=self.source.by_document)


class _Spool:
    """Keeps the pieces from a pipe in a temporary file, for the passes after the first."""

    def __init__(self, cut: Callable[[bool, bool], Iterable[Unread]]) -> None:
        self._cut, self._file = cut, tempfile.TemporaryFile()  # noqa: SIM115  (it outlives a pass)
        weakref.finalize(self, self._file.close)
        self._starts: list[int] | None = None
        self._has_documents = False

    def __call__(self, needs_text: bool, by_document: bool) -> Iterator[Unread]:
        if self._starts is None:
            starts = []
            for piece in self._cut(True, by_document):
                starts.append(self._file.tell())
                pickle.dump(piece, self._file)
                yield piece
            self._starts, self._has_documents = starts, by_document
        elif by_document and not self._has_documents:
            yield from self._cut(needs_text, by_document)  # which says that the pipe is drained
        else:
            for start in self._starts:
                self._file.seek(start)
                yield pickle.load(self._file)
