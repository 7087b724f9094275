"""Parts of a corpus: the sentences that have some numbers, or in which a pattern matches."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from logicgraph.api.rules import Pattern
from logicgraph.engine.answers import GRAPH, Engine
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.explaining.typos import TypoCheck
from logicgraph.formats import layers
from logicgraph.formats.keeping import keep
from logicgraph.graph.arrays import Ids
from logicgraph.graph.shard import Shard
from logicgraph.pipeline import Pipeline
from logicgraph.pipeline.stage import Stage
from logicgraph.report import Report


def matching(shards: Pipeline[Shard], pattern: Pattern, engine: Engine) -> Pipeline[Shard]:
    """The sentences in which the pattern has a match."""

    def new_report() -> Report:
        return Report(checks=[TypoCheck([pattern.query])])

    work, holds_lock = partial(_matching, pattern, engine), engine is not Columnar
    stage = Stage(work, new_report, needs_text=True, holds_lock=holds_lock, gives_shard=True)
    return shards.then(stage).settled(replace(shards.origin.using(pattern), is_part=True))


def _matching(pattern: Pattern, engine: Engine, shard: Shard, report: Report) -> Shard:
    report.see(unfolded := layers.unfolded(shard, pattern.types))
    return keep(shard, np.unique(engine(unfolded).answers(pattern.query).columns[GRAPH]))


def numbered(shards: Pipeline[Shard], numbers: Ids) -> Pipeline[Shard]:
    """The sentences with these ascending numbers. A stream is read no further than the last."""
    return _part(shards, partial(_numbered, numbers))


def _numbered(numbers: Ids, shards: Iterator[Shard]) -> Iterator[Shard]:
    start = 0
    while len(numbers) and (shard := next(shards, None)):
        if count := np.searchsorted(numbers, start + shard.graph_count):
            yield keep(shard, numbers[:count] - start)
        numbers, start = numbers[count:], start + shard.graph_count


def _part(
    shards: Pipeline[Shard], choose: Callable[[Iterator[Shard]], Iterator[Shard]]
) -> Pipeline[Shard]:
    return shards.through(choose).settled(replace(shards.origin, is_part=True))
