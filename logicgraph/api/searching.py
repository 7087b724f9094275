"""The search for a pattern, as a stage of a pipeline."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial

from logicgraph.api.rules import Pattern
from logicgraph.api.scopes import holds_lock, in_documents
from logicgraph.engine.answers import Answers, Engine
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.explaining.scopes import ScopeCheck, compares_sentences
from logicgraph.explaining.typos import TypoCheck
from logicgraph.formats import layers
from logicgraph.graph.shard import Shard
from logicgraph.pipeline import Pipeline
from logicgraph.pipeline.stage import Stage
from logicgraph.report import CorpusCheck, Report


@dataclass(frozen=True)
class Found(Answers):
    """The answers in a shard, as a search gives them."""

    searched: Shard
    """The shard before the layers that the pattern names were unfolded, fit to be written."""


@dataclass(frozen=True)
class Search:
    """A pattern, the shards in which it is looked for, and the engine that does it."""

    pattern: Pattern
    shards: Pipeline[Shard]
    engine: Engine = Columnar
    narrow: Callable[[Answers], Answers] | None = None
    """Leaves out some of a shard's answers."""

    def run(
        self, enough: int | None = None, needs_text: bool = False, warns: bool = True
    ) -> Pipeline[Found]:
        """The answers in each shard, or only some that include its first `enough`."""
        stage = Stage(
            partial(_found, self.engine, self.pattern, self.narrow, enough),
            self._new_report if warns else Report,
            needs_text=needs_text or layers.needs_text(self.pattern.types),
            holds_lock=holds_lock(self.engine),
            gives_shard=True,
        )
        return self.shards.then(stage)

    def _new_report(self) -> Report:
        pattern = self.pattern
        checks: list[CorpusCheck] = [_typo_check(pattern).fresh()]
        if compares_sentences(pattern.query) and not in_documents(self.shards, pattern.rules):
            checks.append(ScopeCheck())
        return Report(checks=checks)


@lru_cache(maxsize=256)
def _typo_check(pattern: Pattern) -> TypoCheck:
    """Finding what a pattern mentions would be a tenth of a query on one sentence."""
    return TypoCheck([pattern.query])


def _found(
    engine: Engine,
    pattern: Pattern,
    narrow: Callable[[Answers], Answers] | None,
    enough: int | None,
    shard: Shard,
    report: Report,
) -> Found:
    report.see(unfolded := layers.unfolded(shard, pattern.types))
    solver, query = engine(unfolded), pattern.query
    if narrow:
        answers = narrow(solver.answers(query))
    else:
        answers = solver.answers(query) if enough is None else solver.leading_answers(query, enough)
    return Found(answers.shard, answers.query, answers.columns, answers.count, shard)
