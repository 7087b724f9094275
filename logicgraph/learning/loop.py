"""The learning cycle (Jijkoun 5.2): align, propose, train, apply, and go round again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from logicgraph.compare.alignment import align
from logicgraph.compare.metrics import Score, scores
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.graph.arrays import Ids, Mask, concatenate, mask_of
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import select
from logicgraph.language.program import Program
from logicgraph.language.rules import OPEN, Choose, Step, rules_in
from logicgraph.learning import examples
from logicgraph.learning.mining.proposers import Proposer, Written, miners
from logicgraph.learning.model.constraints import Constraint, Constraints
from logicgraph.learning.model.records import RuleStatistics, record
from logicgraph.learning.model.scoreboard import Scoreboard, Scored
from logicgraph.learning.scorers.classifiers import recipes
from logicgraph.learning.settings import Settings
from logicgraph.learning.training import Examples, Training, fold_count, run_all
from logicgraph.rewriting.choose import Occurrences, by_rule, choose
from logicgraph.rewriting.rewriter import Rewriter, find_occurrences

HELD_OUT_EVERY = 10
MOST_JUDGED_NODES = 300_000
"""Of the training data. A sample tells as well whether a round helps."""
Pair = tuple[Shard, Shard]
"""What the learner is given, and the gold for it."""


@dataclass(frozen=True)
class Round:
    """Round 0 is the input, after the task's own rules."""

    number: int
    steps: tuple[Choose, ...]
    scores: dict[str, Score]
    """On held-out data, if there is any."""
    kept: bool = True

    @property
    def rule_count(self) -> int:
        return len(rules_in(self.steps))

    @property
    def summary(self) -> str:
        return ", ".join(f"{name} {score.f1:.2f}" for name, score in self.scores.items())


@dataclass
class Learned:
    rounds: list[Round] = field(default_factory=list)
    scorers: dict[str, Constraint] = field(default_factory=dict)
    records: dict[str, RuleStatistics] = field(default_factory=dict)


def learn(
    training: Pair,
    dev: Pair | None,
    task: Program,
    settings: Settings,
    report: Callable[[Round], None],
) -> Learned:
    written = [*task.inputs, *task.steps]
    # Without folds, scores on the training data say nothing.
    is_folded = all(fold_count(r, settings, 0) for r in recipes(task.classifiers).values())
    is_folded &= training[0].graph_count > 1
    needs_judging = bool(task.learnables) or not settings.folds
    if dev is None and not is_folded and needs_judging and training[0].graph_count > 1:
        held = np.arange(training[0].graph_count) % HELD_OUT_EVERY == 1
        dev, training = (
            (select(training[0], graphs), select(training[1], graphs))
            for graphs in (np.flatnonzero(held), np.flatnonzero(~held))
        )
    learner = _Learner(training, dev, task, settings)
    trained = [step for step in written if isinstance(step, Choose)]
    for step in written:
        if isinstance(step, Choose):
            is_last = step is trained[-1] and not task.learnables
            learner.step(Written(step), applied=not is_last or (dev is None and is_folded))
        else:
            learner.run(step)
    rounds = learner.learned.rounds
    rounds.append(Round(0, (), learner.held_out_scores()))
    report(rounds[0])

    proposers = miners(task, settings, learner.goal.has_phrases) if task.learnables else []
    for number in range(1, settings.most_rounds + 1 if proposers else 0):
        steps = tuple(step for proposer in proposers if (step := learner.step(proposer)).rules)
        latest = Round(number, steps, learner.held_out_scores())
        gains = {name: s.f1 - rounds[-1].scores[name].f1 for name, s in latest.scores.items()}
        gain = sum(gains.values())
        # Rules that were each tried on held-out data may mend what the metric does not count.
        latest = replace(
            latest,
            kept=bool(steps) and (gain > 0 or (gain == 0 and number == 1 and settings.generalise)),
        )
        report(latest)
        rounds += [latest] if latest.kept else []
        if not latest.kept or all(
            gains[name] < max(settings.least_gain, settings.least_share * (100 - score.f1))
            for name, score in latest.scores.items()
        ):
            break
    return learner.learned


class _Learner:
    """Holds the training and dev sentences as the steps so far have left them."""

    def __init__(self, training: Pair, dev: Pair | None, task: Program, settings: Settings) -> None:
        self.task, self.settings, self.learned = task, settings, Learned()
        self.rewriter = Rewriter(
            task, Columnar, Constraints(self.learned.scorers, task, settings.share)
        )
        self.training: Shard | None = training[0]
        """None once nothing needs it."""
        self.dev = dev[0] if dev else None
        self.goal, self.gold = self.rewriter.run(task.golds, training[1]), (dev or training)[1]

    def run(self, step: Step) -> None:
        self.training = self.training and self.rewriter.run([step], self.training)
        self.dev = self.dev and self.rewriter.run([step], self.dev)

    def held_out_scores(self) -> dict[str, Score]:
        if not (judged := self.dev or self.training):
            return {}
        sides: tuple[Shard, ...] = judged, self.gold
        if not self.dev and (stride := len(self.gold.nodes) // MOST_JUDGED_NODES + 1) > 1:
            sides = tuple(select(side, np.arange(0, side.graph_count, stride)) for side in sides)
        result = self.rewriter.run(self.task.outputs, sides[0])
        return scores(align(result, sides[1]), self.task.metrics)

    def step(self, proposer: Proposer, applied: bool = True) -> Choose:
        """Learn rules that compete, and apply them to the dev and, if asked, the training data."""
        assert self.training
        merge = align(self.training, self.goal)
        solver = Columnar(merge.left)
        found = [find_occurrences(rule, solver)[0] for rule in proposer.propose(merge)]
        if not found:
            return Choose(())
        labelled = (examples.labels(merge, some, proposer.exact) for some in found)
        wanted, moot = map(concatenate, zip(*labelled, strict=True))
        scored, is_held_out = self._train(found, wanted, moot, applied)
        offers, held_out = scored.occurrences, scored.scores
        # Rules are judged without the forbids, whose search is dear and changes little.
        choice = choose(merge.left, offers, held_out, replace(self.task, forbids=[]), Columnar)

        chosen, right = concatenate(choice.chosen), scored.are_right(wanted)
        # An edit that is not right does harm, unless what it replaces was wrong as well.
        harms = ~right & ~moot[scored.rows] & (scored.rivals.bar(right.astype(float)) != 0)
        gains = by_rule(chosen * (right.astype(int) - harms), offers)
        helpful = proposer.keep(
            {some.rule: gain.sum() > 0 for some, gain in zip(found, gains, strict=True)}
        )
        kept = [number for number, some in enumerate(found) if some.rule in helpful]
        tried = mask_of(scored.rows[chosen & is_held_out], len(moot)) & ~moot
        correct = tried & mask_of(scored.rows[chosen & right], len(moot))
        masks = [by_rule(mask, found) for mask in (wanted > 0, tried, correct)]
        for n in kept:
            self.learned.records[found[n].rule.name] = record(found[n], *(m[n] for m in masks))
        if applied and (self.task.forbids or len(kept) < len(found)):
            offers, held_out = [offers[n] for n in kept], [held_out[n] for n in kept]
            choice = choose(merge.left, offers, held_out, self.task, Columnar)

        step = Choose(tuple(found[number].rule for number in kept if len(found[number])))
        self.training = choice.applied.shard if applied else None
        self.dev = self.dev and self.rewriter.run([step], self.dev)
        return step

    def _train(
        self, found: Sequence[Occurrences], wanted: Ids, moot: Mask, applied: bool
    ) -> tuple[Scored, bool]:
        """Fit each scorer. Also says whether the scores are held out, or need not be."""
        board, settings = Scoreboard(found, self.task, self.settings.share), self.settings
        is_open = {some.rule.scorer: OPEN in some.rule.blanks for some in found}
        labelled, rows = Examples(board.table, wanted, moot), dict(board.rows_by_scorer())
        trainings = [
            Training(labelled, rows[name], is_open[name], board.recipes[name], settings)
            for name in rows
        ]
        for name, (constraint, held_out) in zip(rows, run_all(trainings, applied), strict=True):
            self.learned.scorers[name] = constraint
            board.enter(name, rows[name], held_out, constraint.values)
        return board.result(), not settings.folds or all(some.fold_count for some in trainings)
