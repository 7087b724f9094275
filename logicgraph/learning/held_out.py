"""Cross-validated output in which no sentence has had a say in the making of its rules.

A rule is mined from the sentences, and kept if it helps on them, and so their score flatters: among
many rules, some help by luck. Here each fold gets the rules that the other folds would have mined,
tightened and kept. For most sentences that changes nothing, and only the others are rewritten anew.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from logicgraph.engine.answers import GRAPH
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.graph.arrays import Floats, Ids, Mask, concatenate, mask_of
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import select
from logicgraph.language.program import Program
from logicgraph.language.rules import Choose, Rule
from logicgraph.learning.judging import Trial
from logicgraph.learning.mining.proposers import Proposer
from logicgraph.learning.model.constraints import Constraint
from logicgraph.learning.model.scoreboard import Scoreboard
from logicgraph.rewriting.choose import Occurrences
from logicgraph.rewriting.rewriter import Rewriter

NODES_AT_ONCE = 60_000


@dataclass(frozen=True)
class _FoldStep:
    """A step as it is learned without each of the folds."""

    keepers: dict[Rule, Mask]
    """For each rule, the folds that get it."""
    scorers: list[dict[str, Constraint]]


@dataclass(frozen=True)
class _FoldScoring:
    """Scores each sentence by its fold's rules and constraints. The folds share one table."""

    step: _FoldStep
    folds: Ids
    """Of each sentence."""
    task: Program
    share: bool

    def score(self, found: Sequence[Occurrences]) -> tuple[Sequence[Occurrences], list[Floats]]:
        found = [f.rows(self.step.keepers[f.rule][self.folds[f.matches[GRAPH]]]) for f in found]
        board = Scoreboard(found, self.task, self.share)
        for name, rows in board.rows_by_scorer():
            folds = self.folds[board.table.graphs[rows]]
            constraints = [scorers[name] for scorers in self.step.scorers]
            parts = [constraints[n].scores(board.table, rows[folds == n]) for n in np.unique(folds)]
            scores = concatenate(parts)[np.argsort(np.argsort(folds, kind="stable"))]
            board.enter(name, rows, scores, constraints[0].values)
        scored = board.result()
        return scored.occurrences, scored.scores


class FoldModels:
    """For each fold, the mined steps so far, as the other folds have trained and chosen them."""

    def __init__(self, start: Shard, task: Program, share: bool) -> None:
        self._start, self._task, self._share = start, task, share
        self._steps: list[_FoldStep] = []
        self.differing: Mask = np.zeros(start.graph_count, bool)
        """The sentences that their fold's model may rewrite in another way than the kept rules."""
        self._results: list[tuple[Ids, Shard]] = []
        self._steps_applied = 0

    def add_step(
        self,
        trial: Trial,
        proposer: Proposer,
        kept: Collection[Rule],
        without_fold: list[dict[str, Constraint]],
    ) -> None:
        count, sentence_count = len(without_fold), self._start.graph_count
        keepers: dict[Rule, Mask] = defaultdict(lambda: np.zeros(count, bool))
        places = {rule: place for place, rule in enumerate(trial.helps())}
        for fold in range(count):
            inside = np.arange(sentence_count) % count == fold
            versions = proposer.would_keep(trial.helps(~inside), fold)
            differing = trial.sentences_of(versions.keys() ^ set(kept))
            for rule, (version, sentences) in versions.items():
                keepers[version][fold], places[version] = True, places[rule]
                if version is not rule:
                    in_reach = True if sentences is None else mask_of(sentences, sentence_count)
                    differing |= trial.sentences_of([rule]) & in_reach
            self.differing |= inside & differing
        if keepers:
            in_order = {rule: keepers[rule] for rule in sorted(keepers, key=places.__getitem__)}
            self._steps.append(_FoldStep(in_order, without_fold))

    def results(self, wanted: Mask) -> list[tuple[Ids, Shard]]:
        """Those of the wanted sentences that differ, in parts, as their folds' models leave them.

        Each round wants the same, so a sentence goes on from where the last one has left it.
        """
        latest, self._steps_applied = self._steps[self._steps_applied :], len(self._steps)
        self._results = [(ids, self._run(latest, ids, shard)) for ids, shard in self._results]
        known = concatenate([sentences for sentences, _ in self._results])
        if len(new := np.setdiff1d(np.flatnonzero(wanted & self.differing), known)):
            nodes = len(new) * len(self._start.nodes) / self._start.graph_count
            for part in np.array_split(new, min(ceil(nodes / NODES_AT_ONCE), len(new))):
                result = self._run(self._steps, part, select(self._start, part))
                self._results.append((part, result))
        for shard in self._start, *(shard for _, shard in self._results):
            shard.forget()
        return self._results

    def _run(self, steps: Sequence[_FoldStep], sentences: Ids, shard: Shard) -> Shard:
        for step in steps:
            scoring = _FoldScoring(step, sentences % len(step.scorers), self._task, self._share)
            shard = Rewriter(self._task, Columnar, scoring).run([Choose((*step.keepers,))], shard)
        return shard
