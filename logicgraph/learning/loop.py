"""The learning cycle (Jijkoun 5.2): align, propose, train, apply, and go round again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from logicgraph.compare.alignment import align
from logicgraph.compare.metrics import Score, scores
from logicgraph.engine.answers import GRAPH
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.graph.arrays import Floats, Mask, concatenate
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import select
from logicgraph.language.program import Program
from logicgraph.language.rules import Choose, Step, rules_in
from logicgraph.learning import examples
from logicgraph.learning.constraints import Constraint, Constraints, rows_by_scorer
from logicgraph.learning.features import Features
from logicgraph.learning.proposers import Proposer, Written, miners
from logicgraph.learning.records import Record, record
from logicgraph.learning.settings import Settings
from logicgraph.learning.table import Table
from logicgraph.learning.training import Examples, train
from logicgraph.rewriting.choose import Occurrences, by_rule, choose
from logicgraph.rewriting.rewriter import Rewriter, find_occurrences
from logicgraph.rewriting.rivals import Rivals

HELD_OUT_EVERY = 10
FEW_FOLDS, MANY_NODES = 3, 20_000
"""With much data, a fit to two thirds of it is nearly as good as one to all."""
Pair = tuple[Shard, Shard]
"""What the learner is given, and the gold for it."""


@dataclass(frozen=True)
class Round:
    """Round 0 is the input, after the task's own rules."""

    number: int
    steps: tuple[Choose, ...]
    scores: dict[str, Score]
    """On held-out data."""
    kept: bool = True

    @property
    def rule_count(self) -> int:
        return len(rules_in(self.steps))

    @property
    def measure(self) -> float:
        return next(iter(self.scores.values())).f1


@dataclass
class Learned:
    rounds: list[Round] = field(default_factory=list)
    scorers: dict[str, Constraint] = field(default_factory=dict)
    records: dict[str, Record] = field(default_factory=dict)


def learn(
    training: Pair,
    dev: Pair | None,
    task: Program,
    settings: Settings,
    report: Callable[[Round], None],
) -> Learned:
    if dev is None and not settings.folds and training[0].graph_count > 1:
        held = np.arange(training[0].graph_count) % HELD_OUT_EVERY == 1
        dev, training = (
            (select(training[0], graphs), select(training[1], graphs))
            for graphs in (np.flatnonzero(held), np.flatnonzero(~held))
        )
    learner = _Learner(training, dev, task, settings)
    for step in [*task.inputs, *task.steps]:
        if isinstance(step, Choose):
            learner.step(Written(step))
        else:
            learner.run(step)
    rounds = learner.learned.rounds
    rounds.append(Round(0, (), learner.held_out_scores()))
    report(rounds[0])

    proposers = miners(task, settings) if task.learnables else []
    for number in range(1, settings.most_rounds + 1 if proposers else 0):
        steps = tuple(step for proposer in proposers if (step := learner.step(proposer)).rules)
        latest = Round(number, steps, learner.held_out_scores())
        gain = latest.measure - rounds[-1].measure
        # Rules that were each tried on held-out data may mend what the metric does not count.
        latest = replace(
            latest,
            kept=bool(steps) and (gain > 0 or (gain == 0 and number == 1 and settings.generalise)),
        )
        report(latest)
        rounds += [latest] if latest.kept else []
        if gain < max(settings.least_gain, settings.least_share * (100 - latest.measure)):
            break
    return learner.learned


class _Learner:
    """Holds the training and dev sentences as the steps so far have left them."""

    def __init__(self, training: Pair, dev: Pair | None, task: Program, settings: Settings) -> None:
        self.task, self.settings, self.learned = task, settings, Learned()
        self.pairs = [training, dev] if dev else [training]
        self.rewriter = Rewriter(
            task,
            Columnar,
            Constraints(self.learned.scorers, task.features, settings.share, task.groups),
        )

    def run(self, step: Step) -> None:
        self.pairs = [(self.rewriter.run([step], left), right) for left, right in self.pairs]

    def held_out_scores(self) -> dict[str, Score]:
        left, right = self.pairs[-1]
        return scores(align(self.rewriter.run(self.task.outputs, left), right), self.task.metrics)

    def step(self, proposer: Proposer) -> Choose:
        """Learn rules that compete, and apply them."""
        merge = align(*self.pairs[0])
        solver = Columnar(merge.left)
        found = [find_occurrences(rule, solver)[0] for rule in proposer.propose(merge)]
        if not found:
            return Choose(())
        labelled = (examples.labels(merge, some, proposer.exact) for some in found)
        right, moot = map(concatenate, zip(*labelled, strict=True))
        rivals = Rivals(found, self.task.groups)
        held_out = by_rule(rivals.relative(self._train(found, rivals, right, moot)), found)
        # Rules are judged without the forbids, whose search is dear and changes little.
        choice = choose(merge.left, found, held_out, replace(self.task, forbids=[]), Columnar)

        # An edit that is not right does harm, unless what it replaces was wrong as well.
        harms = ~right & ~moot & (rivals.bar(right.astype(float)) != 0)
        gains = by_rule(concatenate(choice.chosen) * (right.astype(int) - harms), found)
        records = list(
            map(record, found, by_rule(right, found), by_rule(moot, found), choice.chosen)
        )
        wanted = proposer.keep(
            {some.rule: gain.sum() > 0 for some, gain in zip(found, gains, strict=True)}
        )
        kept = [number for number, some in enumerate(found) if some.rule in wanted]
        self.learned.records |= {found[number].rule.name: records[number] for number in kept}
        choice = choose(
            merge.left, [found[n] for n in kept], [held_out[n] for n in kept], self.task, Columnar
        )

        step = Choose(tuple(found[number].rule for number in kept if len(found[number])))
        dev = [(self.rewriter.run([step], left), right) for left, right in self.pairs[1:]]
        self.pairs = [(choice.applied.shard, merge.right), *dev]
        return step

    def _train(
        self, found: Sequence[Occurrences], rivals: Rivals, right: Mask, moot: Mask
    ) -> Floats:
        """Fit each scorer, and return the held-out scores."""
        settings, shard = self.settings, found[0].matches.shard
        table = Table(found, Features(shard, self.task.features), settings.share)
        fold_count = (
            min(settings.folds, FEW_FOLDS) if len(shard.nodes) > MANY_NODES else settings.folds
        )
        folds = concatenate([some.matches[GRAPH] for some in found]) % max(fold_count, 1)
        labelled, held_out = Examples(table, right, moot, folds), np.zeros(table.count, np.float32)
        for name, rows in rows_by_scorer(found, ~rivals.needless()):
            self.learned.scorers[name], held_out[rows] = train(labelled, rows, settings)
        return held_out
