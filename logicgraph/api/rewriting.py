"""One run of a rule file, over any number of shards."""

from collections.abc import Mapping
from dataclasses import astuple
from functools import partial
from operator import add

from logicgraph.api.jobs import Job
from logicgraph.api.rules import Rules
from logicgraph.api.warnings import warn
from logicgraph.engine.answers import Engine
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.engine.registry import engine_named
from logicgraph.explaining.typos import TypoCheck
from logicgraph.formats.rendering import converted
from logicgraph.graph.shard import Shard
from logicgraph.report import Tally
from logicgraph.rewriting.rewriter import Rewriter


class Rewriting:
    def __init__(self, rules: Rules, engine: str | None = None, format: str | None = None) -> None:
        self.format = format or rules.program.format
        """What has to hold the result, if not the format that was read."""
        self.tallies = {name: Tally() for name in rules.by_name()}
        """What became of each rule's matches, in the shards that have been counted."""
        work = partial(_rewritten, rules, solver := engine_named(engine), self.format)
        spelling = TypoCheck(rules=rules.by_name().values())
        self.job = Job(work, [spelling], locked=solver is not Columnar)

    def __call__(self, shard: Shard) -> Shard:
        """For a caller that goes through the shards itself, and then calls `finish`."""
        self.job.spellings[0].see(shard)
        result, tallies = self.job.work(shard)
        self.count(tallies)
        return result

    def finish(self) -> dict[str, Tally]:
        warn(self.job.spellings[0].warnings())
        return self.tallies

    def count(self, tallies: Mapping[str, Tally]) -> None:
        for name, tally in tallies.items():
            self.tallies[name] = Tally(*map(add, astuple(self.tallies[name]), astuple(tally)))


def _rewritten(
    rules: Rules, engine: Engine, format: str | None, shard: Shard
) -> tuple[Shard, dict[str, Tally]]:
    rewriter = Rewriter(rules.program, engine)
    result = rewriter.rewrite(converted(shard, format) if format else shard)
    return result, {name: rewriter.tallies[rule] for name, rule in rules.by_name().items()}
