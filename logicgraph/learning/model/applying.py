"""Applies a model, as boldly as asked, and tells which rule and score are behind each edit."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from logicgraph.engine.columnar.solver import Columnar
from logicgraph.formats import layers
from logicgraph.formats.rendering import converted, with_style
from logicgraph.formats.standoff.making import unannotated
from logicgraph.graph.arrays import Floats, find_rows
from logicgraph.graph.shard import Shard
from logicgraph.language.rules import Rule, Step
from logicgraph.learning.layers import finds_entities, format_of_roles, types_named
from logicgraph.learning.model.contests import Contest, Referee
from logicgraph.learning.model.scoreboard import confidence_of
from logicgraph.learning.model.stored import StoredModel
from logicgraph.rewriting.choose import Occurrences, Scoring
from logicgraph.rewriting.rewriter import Rewriter
from logicgraph.rewriting.steps import StepRunner

HOLDS_ALL = "jsonl"
BARRED = -1000.0
"""A score that no gain elsewhere in a sentence makes up for."""
Observer = Callable[[Occurrences, Floats], None]
"""A function that gets applied occurrences and their scores, which are NaN for a written rule."""


class Applier(Rewriter):
    """A rewriter with the rules and the constraints of a model."""

    def __init__(self, model: StoredModel, confidence: float, observer: Observer | None) -> None:
        self._gate, self._observer = _Gate(model.constraints, confidence), observer
        self._observed = set(model.shown_rules)
        super().__init__(model.steps_to_apply(), Columnar, self._gate)
        self.types = types_named(model.program)
        self._style, self._format = model.style, model.format
        self._finds_entities = finds_entities(model.task)

    def rewrite(self, shard: Shard, on_input: Callable[[Shard], None] = lambda _: None) -> Shard:
        """The result of the model. `on_input` is shown the shard as the rules get it."""
        shard = unannotated(shard) if self._finds_entities else shard
        shard = converted(shard, self._format) if self._format else shard
        on_input(shard)
        shard = with_style(shard, self._style)
        if format := format_of_roles(shard, self.program):
            # What a format cannot hold is judged when it is known which is written.
            return converted(super().rewrite(converted(shard, HOLDS_ALL)), format)
        return super().rewrite(shard)

    def run(self, steps: Sequence[Step], shard: Shard) -> Shard:
        for change in self.changes(steps, shard):
            shard = change.after
            for applied in change.occurrences:
                if self._observer and len(applied) and applied.rule in self._observed:
                    self._observer(applied, self._gate.latest_scores(applied))
        return shard


def replay(model: StoredModel, shard: Shard) -> Iterator[tuple[Occurrences, Contest | None]]:
    """The occurrences that a model applies, rule by rule, with the contest if they won one."""
    referee, program = Referee(model.constraints), model.steps_to_apply()
    shard = converted(shard, model.format) if model.format else shard
    shard = layers.unfolded(with_style(shard, model.style), types_named(model.program))
    shown = set(model.shown_rules)
    for change in StepRunner(program, Columnar, referee).changes(program.steps, shard):
        for applied in change.occurrences:
            if len(applied) and applied.rule in shown:
                yield applied, referee.latest if applied.rule.scorer else None


class _Gate:
    """Bars the occurrences below a confidence, and remembers the scores of the latest step."""

    def __init__(self, constraints: Scoring, confidence: float) -> None:
        self._constraints, self._confidence = constraints, confidence
        self._latest: dict[Rule, tuple[Occurrences, Floats]] = {}

    def score(self, found: Sequence[Occurrences]) -> tuple[Sequence[Occurrences], list[Floats]]:
        found, scores = self._constraints.score(found)
        self._latest = {pair[0].rule: pair for pair in zip(found, scores, strict=True)}
        return found, list(map(self._barred, scores))

    def _barred(self, scores: Floats) -> Floats:
        return np.where(confidence_of(scores) < self._confidence, BARRED, scores)

    def latest_scores(self, applied: Occurrences) -> Floats:
        if not applied.rule.scorer:
            return np.full(len(applied), np.nan)
        found, scores = self._latest[applied.rule]
        return scores.take(find_rows(applied.matches.table(), found.matches.table()))
