"""The one way to do something to each shard of a corpus, in order and on all cores.

The files are cut into pieces here. A piece is parsed and worked on in a thread, in another process
or on a cluster, and only the result comes back. A few pieces are under way at a time.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, islice
from operator import attrgetter
from typing import Any, Generic, NamedTuple, TypeVar

from logicgraph import parallel
from logicgraph.api.passes import Stream
from logicgraph.api.warnings import warn
from logicgraph.explaining.typos import TypoCheck
from logicgraph.formats.pieces import Unread, shards_of
from logicgraph.graph.shard import Shard
from logicgraph.report import Report

Result = TypeVar("Result")
Shown = TypeVar("Shown")

WORTH_PROCESSES = {"locked": 4 * 2**20, "unlocked": 128 * 2**20}
"""The bytes of input from which processes earn their start."""


@dataclass(frozen=True)
class Job(Generic[Result]):
    work: Callable[[Shard], Result]
    """It keeps nothing from one shard to the next."""
    spellings: Sequence[TypoCheck] = ()
    """What to look out for. What no shard has is warned of at the end."""
    reads_only: bool = False
    """The facts of an index will do, without the text."""
    locked: bool = False
    """It mostly holds Python's lock, or must not run in two threads."""
    portable: bool = True
    """The work and its results can be pickled: they hold no shard."""

    def then(self, view: Callable[[Result], Shown], *spellings: TypoCheck) -> "Job[Shown]":
        work = partial(_compose, self.work, view)
        return Job(work, [*self.spellings, *spellings], self.reads_only, self.locked)


def _compose(
    work: Callable[[Shard], Result], view: Callable[[Result], Shown], shard: Shard
) -> Shown:
    return view(work(shard))


class _Task(NamedTuple):
    label: Any
    piece: Unread
    spellings: list[TypoCheck]


class _Outcome(NamedTuple):
    label: Any
    results: list[Any]
    """One, or none if the piece holds no graph."""
    spellings: list[TypoCheck]
    report: Report
    sentences: int = 0
    path: str = ""


def _perform(work: Callable[[Shard], Any], task: _Task) -> _Outcome:
    if not (shard := task.piece.shard(report := Report())):
        return _Outcome(task.label, [], [], report)
    for spelling in task.spellings:
        spelling.see(shard)
    path = shard.layout.place(0).path
    return _Outcome(task.label, [work(shard)], task.spellings, report, shard.graph_count, path)


@dataclass(frozen=True)
class Workers:
    """Who may help."""

    processes: bool = False
    """Only for a program of ours: a spawned process imports the main module again."""
    cluster: str | None = None
    on_progress: Callable[[int, str], None] = lambda _sentences, _path: None

    def map(
        self,
        work: Callable[[Any], Result],
        items: Iterable[Any],
        size: Callable[[Any], int],
        locked: bool = False,
    ) -> Iterator[Result]:
        if self.cluster is not None:
            from logicgraph.api.remote import on_cluster

            return on_cluster(self.cluster, work, items)
        rest = iter(items)
        if not self.processes or (1 if locked else parallel.THREADS) >= parallel.CORES:
            return _here(work, rest, locked)
        first = _leading(rest, size, WORTH_PROCESSES["locked" if locked else "unlocked"])
        if not locked:  # threads lose little on the first items, and --limit may need no more
            return chain(_here(work, first, locked), _on_processes(work, rest))
        seen = [*first, *islice(rest, 1)]
        if len(seen) > 1 and sum(map(size, seen)) >= WORTH_PROCESSES["locked"]:
            return _on_processes(work, chain(iter(seen), rest))
        return _here(work, chain(iter(seen), rest), locked)


def _here(work: Callable[[Any], Result], items: Iterator[Any], locked: bool) -> Iterator[Result]:
    return map(work, items) if locked else parallel.map_ahead(work, items, parallel.THREADS + 1)


def _on_processes(work: Callable[[Any], Result], items: Iterator[Any]) -> Iterator[Result]:
    for first in items:
        from logicgraph.api.remote import on_processes

        yield from on_processes(work, chain([first], items))


def _leading(items: Iterator[Any], size: Callable[[Any], int], enough: int) -> Iterator[Any]:
    for item in items:
        yield item
        if (enough := enough - size(item)) <= 0:
            return


class Scan(Stream[Shard]):
    """The shards of some files, read anew on each pass."""

    def __init__(
        self, cut: Callable[[bool], Iterable[tuple[Any, Unread]]], workers: Workers
    ) -> None:
        """`cut` is told whether facts will do. It gives each piece a label."""
        self.cut, self.workers = cut, workers

    def __iter__(self) -> Iterator[Shard]:
        return run(self, Job(lambda shard: shard, portable=False))

    def labelled(self, job: Job[Result]) -> Iterator[tuple[Any, Result]]:
        """Each result with the label of its piece."""
        spellings, report = [spelling.fresh() for spelling in job.spellings], Report()
        tasks = (
            _Task(label, piece, [spelling.fresh() for spelling in spellings])
            for label, piece in self.cut(job.reads_only)
        )
        workers = self.workers if job.portable else Workers()
        work = partial(_perform, job.work)
        for outcome in workers.map(work, tasks, lambda task: task.piece.size, job.locked):
            report.merge(outcome.report)
            for spelling, seen in zip(spellings, outcome.spellings, strict=False):
                spelling.merge(seen)
            for result in outcome.results:
                self.workers.on_progress(outcome.sentences, outcome.path)
                yield outcome.label, result
        report.issue_warnings()
        _warn(spellings)


class Mapped:
    """The shards of indexes. Their facts and their texts are each read when first needed."""

    def __init__(self, facts: Iterable[Unread], texts: Iterable[Unread]) -> None:
        self._facts, self._texts = list(facts), list(texts)

    def __iter__(self) -> Iterator[Shard]:
        return iter(self._parsed)

    @cached_property
    def facts(self) -> tuple[Shard, ...]:
        return tuple(shards_of(self._facts))

    @cached_property
    def _parsed(self) -> tuple[Shard, ...]:
        return tuple(shards_of(self._texts))


def run(shards: Iterable[Shard], job: Job[Result]) -> Iterator[Result]:
    if isinstance(shards, Scan):
        return (result for _, result in shards.labelled(job))
    if isinstance(shards, Mapped) and job.reads_only:
        shards = shards.facts
    return map(job.work, watched(shards, job.spellings))


def watched(
    items: Iterable[Result],
    spellings: Sequence[TypoCheck],
    shard_of: Callable[[Any], Shard] = lambda shard: shard,
) -> Iterator[Result]:
    """The items, and then a warning of what was in none of their shards."""
    spellings = [spelling.fresh() for spelling in spellings]
    for item in items:
        for spelling in spellings:
            spelling.see(shard_of(item))
        yield item
    _warn(spellings)


def _warn(spellings: Iterable[TypoCheck]) -> None:
    warn([doubt for spelling in spellings for doubt in spelling.warnings()])


class Search(Stream[Result]):
    """A streamed job whose results hold their shards. A view of them is made where they are."""

    def __init__(self, shards: Iterable[Shard], job: Job[Result]) -> None:
        self.shards, self.job = shards, job

    def __iter__(self) -> Iterator[Result]:
        return run(self.shards, replace(self.job, portable=False))


def viewed(
    results: Iterable[Result],
    view: Callable[[Result], Shown],
    spellings: Sequence[TypoCheck] = (),
) -> Iterator[Shown]:
    """`view`, which can be pickled, of each result of `search`."""
    if isinstance(results, Search):
        return run(results.shards, results.job.then(view, *spellings))
    return map(view, watched(results, spellings, attrgetter("shard")))


def search(shards: Iterable[Shard], job: Job[Result]) -> Iterable[Result]:
    """Streamed if the shards are, and else computed now."""
    return Search(shards, job) if isinstance(shards, Stream) else tuple(run(shards, job))
