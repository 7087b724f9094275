"""Cross-validated output in which no sentence has had a say in the choice of its rules.

A rule is kept if it helps on the cross-validated sentences, and so their score flatters: among many
rules, some help by luck. Here each fold gets the rules that the other folds would have kept. For
most sentences that changes nothing, and only the others are rewritten anew.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from logicgraph.engine.columnar.solver import Columnar
from logicgraph.graph.arrays import Mask
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import select
from logicgraph.language.program import Program
from logicgraph.language.rules import Choose, Rule
from logicgraph.learning.judging import Trial
from logicgraph.learning.mining.proposers import Proposer
from logicgraph.learning.model.constraints import Constraint, Constraints
from logicgraph.rewriting.rewriter import Rewriter


class _FoldStep(NamedTuple):
    """A step as it is learned without one fold."""

    step: Choose
    rewriter: Rewriter


class FoldModels:
    """For each fold, the mined steps so far, as the other folds have trained and chosen them."""

    def __init__(self, start: Shard, task: Program, share: bool) -> None:
        self._start, self._task, self._share = start, task, share
        self._steps: list[list[_FoldStep]] = []
        self.differing: Mask = np.zeros(start.graph_count, bool)
        """The sentences that their fold's model may rewrite in another way than the kept rules."""

    def add_step(
        self,
        trial: Trial,
        proposer: Proposer,
        kept: Collection[Rule],
        without_fold: list[dict[str, Constraint]],
    ) -> None:
        steps = []
        for fold, scorers in enumerate(without_fold):
            inside = np.arange(self._start.graph_count) % len(without_fold) == fold
            helps = trial.helps(~inside)
            chosen = proposer.would_keep(helps)
            self.differing |= inside & trial.sentences_of(set(chosen) ^ set(kept))
            rewriter = Rewriter(self._task, Columnar, Constraints(scorers, self._task, self._share))
            steps.append(_FoldStep(Choose(tuple(r for r in helps if r in chosen)), rewriter))
        if steps:
            self._steps.append(steps)

    def results(self, wanted: Mask) -> Iterator[tuple[Mask, Shard]]:
        """Fold by fold, those of the wanted sentences that differ, and what becomes of them."""
        count = int(np.lcm.reduce([1, *map(len, self._steps)]))
        for fold in range(count):
            sentences = wanted & self.differing & (np.arange(len(wanted)) % count == fold)
            if sentences.any():
                shard = select(self._start, np.flatnonzero(sentences))
                for step, rewriter in (steps[fold % len(steps)] for steps in self._steps):
                    shard = rewriter.run([step], shard)
                yield sentences, shard
