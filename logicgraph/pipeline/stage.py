"""One step of a pipeline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from logicgraph.report import Report

Given = TypeVar("Given")
Made = TypeVar("Made")


@dataclass(slots=True)
class Stage(Generic[Given, Made]):
    """What is done to each shard, or to what the stage before has made of it."""

    work: Callable[[Given, Report], Made]
    """It may be sent to other processes, and so keeps nothing from one shard to the next."""
    new_report: Callable[[], Report] = Report
    """Makes the report of a pass, with its checks."""
    on_end: Callable[[Report], object] | None = None
    """Gets that report when the pass is complete."""
    needs_text: bool = False
    """The work edits or writes, and so the facts of an index will not do."""
    holds_lock: bool = False
    """The work mostly holds Python's lock, or must not run in two threads."""
    gives_shard: bool = False
    """The result holds a shard, which cannot leave its process."""


def perform(
    works: Sequence[Callable[[Any, Report], Any]], reports: Sequence[Report], item: Any
) -> Any:
    """Take an item through the work of some stages, each with its report."""
    for work, report in zip(works, reports, strict=True):
        item = work(item, report)
    return item
