"""The learning cycle (Jijkoun 5.2): align, propose, label, train, apply, and go round again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from logicgraph.compare.alignment import align
from logicgraph.compare.metrics import Score, scores
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.graph.arrays import mask_of
from logicgraph.graph.shard import Shard
from logicgraph.language.program import Program
from logicgraph.language.rules import Choose, Step, rules_in
from logicgraph.learning.data import Dataset
from logicgraph.learning.examples import labels_of_all
from logicgraph.learning.held_out import FoldModels
from logicgraph.learning.judging import Trial
from logicgraph.learning.layers import attributes_counted, respells
from logicgraph.learning.mining.proposers import Proposer, Written, miners
from logicgraph.learning.model.constraints import Constraint, Constraints
from logicgraph.learning.model.records import RuleStatistics
from logicgraph.learning.plain.covering import Coverer
from logicgraph.learning.plain.listing import PlainRule, RuleList
from logicgraph.learning.plain.scratch import scratch_rules
from logicgraph.learning.scorers.recipes import DEFAULT
from logicgraph.learning.settings import Settings
from logicgraph.learning.training import fold_count, train
from logicgraph.rewriting.rewriter import Rewriter
from logicgraph.rewriting.steps import find_occurrences

HELD_OUT_EVERY = 10
MOST_JUDGED_NODES = 300_000
"""Of the training data. A sample tells as well whether a round helps."""


@dataclass(frozen=True)
class Round:
    """One turn of the cycle. Round 0 is the input, after the task's own rules."""

    number: int
    steps: tuple[Step, ...]
    scores: dict[str, Score]
    """By metric, on held-out data, if there is any."""
    tuned_scores: dict[str, Score]
    """The same on the sentences by which the rules were chosen."""
    kept: bool = True

    @property
    def rule_count(self) -> int:
        return len(rules_in(self.steps))

    @property
    def summary(self) -> str:
        return ", ".join(f"{name} {score.f1:.2f}" for name, score in self.scores.items())


@dataclass
class Learned:
    """The rounds that were kept, and the constraints and statistics of all trained rules."""

    rounds: list[Round] = field(default_factory=list)
    scorers: dict[str, Constraint] = field(default_factory=dict)
    records: dict[str, RuleStatistics] = field(default_factory=dict)
    plain_rules: list[PlainRule] = field(default_factory=list)
    """With the preset `plain`, these take the place of scorers and records."""
    sentence_count: int = 0
    """Of the training data, without what is held out of it."""


def run_cycle(
    training: Dataset,
    dev: Dataset | None,
    task: Program,
    settings: Settings,
    on_round: Callable[[Round], None],
) -> Learned:
    """Train the task's own rules, and then mine more for as long as a round gains enough."""
    learned = _run_rounds(_Learner(training, dev, task, settings), on_round)
    if not settings.plain or learned.sentence_count == training.sentence_count:
        return learned
    # The sentences that were held out have given their figures, and are now learned from too.
    learner = _Learner(training, None, task, settings, earlier=learned.plain_rules)
    completed = _run_rounds(learner, on_round=lambda _: None)
    return replace(completed, rounds=learned.rounds) if completed.plain_rules else completed


def _run_rounds(learner: "_Learner", on_round: Callable[[Round], None]) -> Learned:
    task, settings, rounds = learner.task, learner.settings, learner.learned.rounds
    learner.run_task_rules()
    rounds.append(learner.judged(0, ()))
    on_round(rounds[0])
    if not task.learnables:
        return learner.learned

    for number in range(1, settings.most_rounds + 1):
        steps = learner.mined_steps()
        before = rounds[-1]
        latest = (
            learner.judged(number, steps) if steps else replace(before, number=number, steps=())
        )
        latest = replace(latest, kept=_helps(latest, before, settings))
        on_round(latest)
        if not latest.kept:
            break
        rounds.append(latest)
        if not settings.plain and not _gains_enough(latest, before, settings):
            break
    return learner.learned


def _gains(latest: Round, before: Round) -> dict[str, float]:
    now, then = latest.tuned_scores, before.tuned_scores
    return {name: score.f1 - then[name].f1 for name, score in now.items()}


def _helps(latest: Round, before: Round, settings: Settings) -> bool:
    gain = sum(_gains(latest, before).values())
    if latest.number > 1 and latest.scores:
        # A later round learns from the folds' slips, which the final model may never make.
        gain = min(gain, sum(s.f1 - before.scores[name].f1 for name, s in latest.scores.items()))
    # Rules that were each tried on held-out data may mend what the metric does not count.
    is_harmless_start = gain == 0 and latest.number == 1 and settings.generalise
    # Plain rules were each tried too, and the held-out data that scores them must have no say.
    return bool(latest.steps) and (gain > 0 or is_harmless_start or settings.plain)


def _gains_enough(latest: Round, before: Round, settings: Settings) -> bool:
    """Whether, by some metric, another round is worth its time."""
    now = latest.tuned_scores
    return any(
        gain >= max(settings.least_gain, settings.least_share * (100 - now[name].f1))
        for name, gain in _gains(latest, before).items()
    )


class _Learner:
    """Holds the training and dev sentences as the steps so far have left them."""

    def __init__(
        self,
        training: Dataset,
        dev: Dataset | None,
        task: Program,
        settings: Settings,
        earlier: Sequence[PlainRule] | None = None,
    ) -> None:
        """With `earlier` plain rules to go on from, no sentences are held out."""
        self.task, self.settings, self.learned = task, settings, Learned()
        can_split = training.sentence_count > 1 and earlier is None
        self._is_cross_validated = (
            can_split
            and not settings.plain
            and all(fold_count(recipe, settings, 0) for recipe in settings.recipes(task).values())
        )
        # Without folds, scores on the training data say nothing.
        needs_judging = bool(task.learnables) or not settings.folds
        if dev is None and needs_judging and can_split and not self._is_cross_validated:
            held_out = np.arange(training.sentence_count) % HELD_OUT_EVERY == 1
            training, dev = training.where(~held_out), training.where(held_out)

        constraints = Constraints(self.learned.scorers, task, settings.share)
        self._rewriter = Rewriter(task, Columnar, constraints)
        self._training: Shard | None = training.input
        """None once nothing needs it."""
        self._dev = dev.input if dev else None
        self._folds: FoldModels | None = None
        """Set once mining begins, if its rounds are scored on the training sentences."""
        self._judging_gold = (dev or training).gold
        self.goal = self._rewriter.run(task.golds, training.gold)
        """What the training sentences should become before the task's output rules."""
        self._miners = miners(task, settings, self.goal.has_phrases)
        self._list: RuleList | None = None
        self._is_mining = False
        self.learned.sentence_count = training.sentence_count
        if settings.plain:
            dev_goal = self._rewritten(dev.gold if dev else None, task.golds)
            self._list = RuleList(task, self.goal, dev_goal, earlier or ())
            self._coverer = Coverer(self._list, task, settings)
            self.learned.plain_rules = self._list.rules

    def run_task_rules(self) -> None:
        """Apply the task's written rules, and train its trained ones, in their order."""
        unneeded = scratch_rules(self.task) if self._list else set()
        steps = [step for step in [*self.task.inputs, *self.task.steps] if step not in unneeded]
        trained = [step for step in steps if isinstance(step, Choose)]
        judges_training = self._dev is None and self._is_cross_validated
        for step in steps:
            if isinstance(step, Choose) and self._list:
                self._plain_steps(self._list, step)
            elif isinstance(step, Choose):
                is_last = step is trained[-1] and not self.task.learnables
                self.step(Written(step), goes_on=not is_last or judges_training)
            else:
                self._training = self._rewritten(self._training, [step])
                self._dev = self._rewritten(self._dev, [step])
        if judges_training and self._training and self.task.learnables:
            self._folds = FoldModels(self._training, self.task, self.settings.share)

    def mined_steps(self) -> tuple[Step, ...]:
        """Learn the rules of one round, and apply them."""
        if self._list:
            return self._plain_steps(self._list)
        return tuple(step for step in map(self.step, self._miners) if step.rules)

    def _plain_steps(self, rules: RuleList, written: Choose | None = None) -> tuple[Step, ...]:
        """Learn rules whose constraints are conditions, and apply each before the next is made."""
        assert self._training
        if written or not self._is_mining:
            rules.start(self._training, self._dev)
        self._is_mining = not written
        old = {(rule.draft, rule.tests) for rule in rules.rules}
        if written:
            self._coverer.add_written(written)
        else:
            self._coverer.add_mined()
        self._training, self._dev = rules.results()
        return tuple(rule.step for rule in rules.rules if (rule.draft, rule.tests) not in old)

    def step(self, proposer: Proposer, goes_on: bool = True) -> Choose:
        """Learn rules that compete, and apply them. Unless `goes_on`, only to the dev data."""
        assert self._training
        # Align the sentences with the gold, and propose rules from where they differ.
        merge = proposer.aim(align(self._training, self.goal, respells(self.task)))
        solver = Columnar(merge.left)
        recipe = self.settings.recipes(self.task)[DEFAULT]
        folds = fold_count(recipe, self.settings, len(merge.left.nodes)) if self._folds else 0
        found = [find_occurrences(rule, solver)[0] for rule in proposer.propose(merge, folds)]
        if not found:
            return Choose(())

        # Label each occurrence by the gold, and train the constraints on that.
        is_written = isinstance(proposer, Written)
        counted = attributes_counted(self.task) if is_written else None
        labels = labels_of_all(merge, found, proposer.exact, counted)
        task = self.task if is_written else self.settings.for_mined_rules(self.task)
        for shard in merge.left, merge.right, self.goal, self._judging_gold:
            shard.forget()  # training takes the most memory, and needs few of their indexes
        trained = train(found, labels, task, self.settings, needs_scores=goes_on)
        self.learned.scorers.update(trained.constraints)

        # Keep the rules that help where their constraints have not seen the sentence.
        trial = Trial(found, labels, trained, self.task)
        kept = proposer.keep(trial.helps())
        self.learned.records.update(trial.statistics(kept))
        if self._folds:
            self._folds.add_step(trial, proposer, kept, trained.without_fold)

        # Apply them. The next step learns from the errors that these make on unseen sentences.
        step = Choose(
            tuple(matched.rule for matched in found if matched.rule in kept and len(matched))
        )
        self._training = trial.result(kept) if goes_on else None
        self._dev = self._rewritten(self._dev, [step])
        return step

    def judged(self, number: int, steps: tuple[Step, ...]) -> Round:
        """A round that ends here, scored on the dev data or the cross-validated training data."""
        if not (judged := self._dev or self._training):
            return Round(number, steps, {}, {})
        data = Dataset(judged, self._judging_gold)
        stride = 1 if self._dev else len(data.gold.nodes) // MOST_JUDGED_NODES + 1
        wanted = np.arange(data.sentence_count) % stride == 0
        tuned = held_out = self._scores(data if stride == 1 else data.where(wanted))
        for sentences, result in self._folds.results(wanted) if self._folds else ():
            part = data.where(mask_of(sentences, data.sentence_count))
            old, new = self._scores(part), self._scores(Dataset(result, part.gold))
            held_out = {name: _without(held_out[name], old[name]) + new[name] for name in tuned}
        return Round(number, steps, {} if self._list and not self._dev else held_out, tuned)

    def _scores(self, data: Dataset) -> dict[str, Score]:
        result = self._rewriter.run(self.task.outputs, data.input)
        return scores(align(result, data.gold, respells(self.task)), self.task.metrics)

    def _rewritten(self, shard: Shard | None, steps: Sequence[Step]) -> Shard | None:
        return None if shard is None else self._rewriter.run(steps, shard)


def _without(whole: Score, part: Score) -> Score:
    return Score(whole.correct - part.correct, whole.system - part.system, whole.gold - part.gold)
