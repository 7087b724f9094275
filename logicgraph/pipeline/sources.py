"""Where the items of a pipeline come from. Each source runs the stages in its own way."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, Protocol, TypeAlias

from logicgraph.formats.pieces import Unread, shards_of
from logicgraph.graph.shard import Shard
from logicgraph.pipeline.stage import Stage, perform
from logicgraph.pipeline.workers import Workers
from logicgraph.report import Report

Stages: TypeAlias = Sequence[Stage[Any, Any]]


class ItemSource(Protocol):
    """What gives a pipeline its first items, which are mostly shards."""

    @property
    def is_streamed(self) -> bool: ...

    def run(self, stages: Stages, reports: Sequence[Report]) -> Iterator[Any]:
        """What the stages make of each item, in order. Each stage fills its report."""

    @property
    def by_document(self) -> "ItemSource":
        """The source with whole documents in each of its items, which are shards."""


@dataclass
class Held:
    """Items in memory."""

    items: tuple[Any, ...]
    is_streamed = False

    def run(self, stages: Stages, reports: Sequence[Report]) -> Iterator[Any]:
        return _here(self.items, stages, reports)

    @cached_property
    def by_document(self) -> "Held":
        return Held(tuple(_whole(self.items)))


@dataclass(frozen=True)
class Generated:
    """Items that a function yields anew on each pass."""

    start: Callable[[], Iterable[Any]]
    is_streamed: bool = True
    from_documents: Callable[[], Iterable[Any]] | None = None
    """Like `start`, if what the items are made from can be read by document."""

    def run(self, stages: Stages, reports: Sequence[Report]) -> Iterator[Any]:
        return _here(self.start(), stages, reports)

    @property
    def by_document(self) -> "Generated":
        start = self.from_documents or (lambda: _whole(self.start()))
        return Generated(start, self.is_streamed, start)


class Indexed:
    """The shards of indexes. Their facts and their texts are each read when first needed."""

    is_streamed = False

    def __init__(self, facts: Iterable[Any], texts: Iterable[Any]) -> None:
        self._fact_pieces, self._text_pieces = list(facts), list(texts)
        self._parsed_alone: dict[int, Shard] = {}

    def run(self, stages: Stages, reports: Sequence[Report]) -> Iterator[Any]:
        return _here(self.parsed if _need_text(stages) else self.facts, stages, reports)

    @cached_property
    def by_document(self) -> "Indexed":
        from logicgraph.formats.recutting import whole_pieces

        stored = self._fact_pieces, self._text_pieces
        return _IndexedByDocument(*(whole_pieces(*stored, only) for only in (True, False)))

    @cached_property
    def facts(self) -> tuple[Shard, ...]:
        return tuple(shards_of(self._fact_pieces))

    @cached_property
    def parsed(self) -> tuple[Shard, ...]:
        missing = [n for n in range(len(self._text_pieces)) if n not in self._parsed_alone]
        shards = shards_of(self._text_pieces[number] for number in missing)
        self._parsed_alone.update(zip(missing, shards, strict=True))
        return tuple(shard for _, shard in sorted(self._parsed_alone.items()))

    def with_text(self, number: int) -> Shard:
        """One of the `parsed` shards, for which no other is parsed."""
        if number not in self._parsed_alone:
            (self._parsed_alone[number],) = shards_of([self._text_pieces[number]])
        return self._parsed_alone[number]


class _IndexedByDocument(Indexed):
    @cached_property
    def by_document(self) -> Indexed:
        return self


@dataclass(frozen=True)
class Streamed:
    """Files that are read anew on each pass.

    They are cut into pieces here. A worker parses a piece and takes it through all the stages, and
    only the last result comes back. A few pieces are under way at a time.
    """

    cut: Callable[[bool, bool], Iterable[Unread]]
    """Gives the pieces. It is told whether their text is needed, and whole documents."""
    workers: Workers
    has_documents: bool = False
    is_streamed = True

    @property
    def by_document(self) -> "Streamed":
        return replace(self, has_documents=True)

    def run(self, stages: Stages, reports: Sequence[Report]) -> Iterator[Any]:
        reading = Report()
        totals = [reading, *reports]
        tasks = (
            _Task(piece, [report.fresh() for report in totals])
            for piece in self.cut(_need_text(stages), self.has_documents)
        )
        stays_here = not stages or stages[-1].gives_shard
        workers = (
            replace(self.workers, processes=False, cluster=None) if stays_here else self.workers
        )
        work = partial(_perform, [stage.work for stage in stages])
        holds_lock = any(stage.holds_lock for stage in stages)
        for outcome in workers.map(work, tasks, lambda task: task.piece.size, holds_lock):
            for total, report in zip(totals, outcome.reports, strict=False):
                total.merge(report)
            if outcome.sentences:
                workers.tell_progress(outcome.sentences, outcome.path)
                yield outcome.result
        reading.issue_warnings()


class _Task(NamedTuple):
    piece: Unread
    reports: list[Report]
    """An empty one for the reader, and one for each stage."""


class _Outcome(NamedTuple):
    reports: list[Report]
    result: Any = None
    sentences: int = 0
    """Zero if the piece holds no graph, and so has no result."""
    path: str = ""


def _perform(works: Sequence[Callable[[Any, Report], Any]], task: _Task) -> _Outcome:
    reading, *reports = task.reports
    if not (shard := task.piece.shard(reading)):
        return _Outcome([reading])
    result = perform(works, reports, shard)
    return _Outcome(task.reports, result, shard.graph_count, shard.layout.place(0).path)


def _whole(shards: Iterable[Shard]) -> Iterator[Shard]:
    from logicgraph.formats.recutting import whole_shards  # it loads the writers

    return whole_shards(shards)


def _here(items: Iterable[Any], stages: Stages, reports: Sequence[Report]) -> Iterator[Any]:
    if not stages:
        return iter(items)
    return map(partial(perform, [stage.work for stage in stages], reports), items)


def _need_text(stages: Stages) -> bool:
    """Without a stage, the shards themselves go to a caller, who may do anything with them."""
    return not stages or any(stage.needs_text for stage in stages)
