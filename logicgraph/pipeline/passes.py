"""Passes that come before the one that gives a result, and find out what it needs to know."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from logicgraph.formats.pieces import Unread
from logicgraph.pipeline import Pipeline
from logicgraph.pipeline.sources import Stages, Streamed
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
        return replace(items, source=_Prepared(items, prepare))

    def cut(needs_text: bool, by_document: bool) -> Iterable[Unread]:
        prepare(items.by_document() if by_document else items)  # a pipe is cut in one way only
        return source.cut(needs_text, by_document)

    return replace(items, source=replace(source, cut=cut))


def rereadable(items: Pipeline[Item]) -> Pipeline[Item]:
    """The pipeline, whose files are from now on fit for several passes, even if one is a pipe."""
    if items.is_streamed and items.origin.files:
        items.origin.files.keep_pipes()
    return items


def run_quietly(items: Pipeline[Item], take: Callable[[Item], object]) -> None:
    """Hand each item to a function. Counts, diffs and warnings are left to the last pass."""
    reports = [Report(on_detail=lambda _: None) for _ in items.stages]
    with warnings.catch_warnings(action="ignore"):
        for item in items.source.run(items.stages, reports):
            take(item)


@dataclass(frozen=True)
class _Prepared:
    """The source of a pipeline that makes its items anew, with something to do before each pass."""

    items: Pipeline[Any]
    prepare: Callable[[Pipeline[Any]], object]
    is_streamed = True

    def run(self, stages: Stages, reports: Sequence[Report]) -> Iterator[Any]:
        self.prepare(self.items)
        yield from self.items.source.run(stages, reports)

    @property
    def by_document(self) -> "_Prepared":
        return replace(self, items=self.items.by_document())
