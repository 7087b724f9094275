"""A corpus, and whatever is computed from one, is a source of shards and the stages after it.

    files -> pieces -> shards -> stage -> stage -> results, in the order of the corpus

A query is one stage, and the table of its matches another. So are a rewrite, a model, and the
rendering of shards as bytes. Each stage has a `Report` for what it has to tell. The source
decides where the stages run: here, or with the parsing of each piece on some worker.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Generic, TypeVar

from logicgraph.files import Input
from logicgraph.graph.scope import Scope
from logicgraph.pipeline.origin import Origin
from logicgraph.pipeline.sources import Generated, Held, ItemSource, Stages
from logicgraph.pipeline.stage import Stage
from logicgraph.report import Report

Item = TypeVar("Item")
Made = TypeVar("Made")


@dataclass
class Pipeline(Generic[Item]):
    """An item for each shard. Every iteration is a pass, which runs all the stages."""

    source: ItemSource
    origin: Origin = field(default_factory=Origin)
    stages: tuple[Stage[Any, Any], ...] = ()

    @classmethod
    def of(cls, items: Iterable[Item], origin: Origin | None = None) -> "Pipeline[Item]":
        """Items that are held in memory.

        >>> list(Pipeline.of(["owls", "hoot"]).view(len).view(str))
        ['4', '4']
        """
        return cls(Held(tuple(items)), origin or Origin())

    def __iter__(self) -> Iterator[Item]:
        return self.run() if self.stages else self.source.run((), ())

    def run(self, later: Stages = (), their_reports: Sequence[Report] = ()) -> Iterator[Any]:
        """One pass, in which each item also goes through some later stages."""
        reports = [stage.new_report() for stage in self.stages]
        yield from self.source.run([*self.stages, *later], [*reports, *their_reports])
        for stage, report in zip(self.stages, reports, strict=True):
            report.issue_warnings()
            if stage.on_end:
                stage.on_end(report)

    @property
    def is_streamed(self) -> bool:
        """Whether nothing is kept in memory, so that each pass does all the work anew."""
        return self.source.is_streamed

    def inputs(self) -> Iterable[Input]:
        return self.origin.inputs()

    def then(self, stage: Stage[Item, Made]) -> "Pipeline[Made]":
        """The pipeline with one more stage. Nothing runs yet."""
        return Pipeline(self.source, self.origin, (*self.stages, stage))

    def view(self, function: Callable[[Item], Made]) -> "Pipeline[Made]":
        """One more stage, which has nothing to report. The function and its results are pickled."""
        return self.then(Stage(partial(_unreported, function)))

    def through(self, function: Callable[[Iterator[Item]], Iterable[Made]]) -> "Pipeline[Made]":
        """What a function makes of the whole sequence of items. It runs here, on each pass."""
        source = Generated(
            lambda: function(iter(self)),
            self.is_streamed,
            lambda: function(iter(self.by_document())),
        )
        return Pipeline(source, self.origin)

    def by_document(self) -> "Pipeline[Item]":
        """The pipeline of a corpus, with whole documents in each shard."""
        if self.origin.scope == Scope.DOCUMENT:
            return self
        return replace(self, source=self.source.by_document)

    def in_scope(self, scope: str) -> "Pipeline[Item]":
        """The pipeline of a corpus whose graphs are sentences, or documents."""
        named = Scope.named(scope)
        whole = self.by_document() if named == Scope.DOCUMENT else self
        return replace(whole, origin=replace(self.origin, scope=named))

    def settled(self, origin: Origin | None = None) -> "Pipeline[Item]":
        """The pipeline as a result: left to be run if it is streamed, else run now and held."""
        origin = origin or self.origin
        return replace(self, origin=origin) if self.is_streamed else Pipeline.of(self, origin)


def _unreported(function: Callable[[Item], Made], item: Item, _: Report) -> Made:
    return function(item)
