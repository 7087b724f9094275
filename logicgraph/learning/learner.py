"""Learns a task, and says why if that cannot be done."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from logicgraph.compare.merge import Merge
from logicgraph.compare.metrics import tuples
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.errors import ModelError, RuleError, did_you_mean
from logicgraph.explaining.typos import TypoCheck
from logicgraph.formats.rendering import style_of
from logicgraph.graph.arrays import Mask, mask_of
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import select
from logicgraph.language.core import Get
from logicgraph.language.program import Program
from logicgraph.language.rules import OPEN, Named, Rule, rules_in
from logicgraph.learning import loop
from logicgraph.learning.loop import Learned, Pair, Round
from logicgraph.learning.model.constraints import Constraints
from logicgraph.learning.model.stored import StoredModel, model_of, trained_in
from logicgraph.learning.scorers.classifiers import DEFAULT, recipes
from logicgraph.learning.scorers.estimators import Estimator
from logicgraph.learning.scorers.linear import Linear, Scorer
from logicgraph.learning.scorers.memory import Memory
from logicgraph.learning.settings import PRESETS, Settings
from logicgraph.rewriting.rewriter import Rewriter, find_occurrences

SAMPLE = 100
CLASSIFIERS: dict[str, Callable[[], Scorer]] = {"linear": Linear, "memory": Memory}


def settings_of(preset: str, classifier: Any, seed: int) -> Settings:
    """The classifier is a name, a scikit-learn classifier, or None for the preset's own."""
    for kind, name, known in ("preset", preset, PRESETS), ("classifier", classifier, CLASSIFIERS):
        if isinstance(name, str) and name not in known:
            cause = f"there is no {kind} named {name}; choose {' or '.join(known)}"
            raise ModelError(cause, hint=did_you_mean(name, known))
    if seed < 0:
        raise ModelError(f"a seed is 0 or more, and {seed} is not")
    settings = replace(PRESETS[preset], seed=seed)
    if classifier is None:
        return settings
    if isinstance(classifier, str):
        return replace(settings, scorer=CLASSIFIERS[classifier])
    checked = Estimator(classifier, seed).classifier
    return replace(settings, scorer=partial(Estimator, checked, seed))


def check_learnable(task: Program) -> None:
    steps = [*task.inputs, *task.steps]
    if not task.learnables and not trained_in(steps):
        raise RuleError(
            f"{task.source.path}: the task has nothing to learn",
            hint="say what may change, as in `learn [type=dep].`, or mark a rule as `trained`",
        )
    for block, rules in ("output", task.outputs), ("gold", task.golds):
        for rule in trained_in(rules):
            raise rule.syntax.parts[0].error(f"a trained rule cannot stand in {block}")
    is_open = {rule.scorer: OPEN in rule.blanks for rule in trained_in(steps)}
    for rule in trained_in(steps):
        if is_open[rule.scorer] != (OPEN in rule.blanks):
            cause = f"of the rules trained by {rule.scorer}, all or none must leave a value open"
            raise rule.syntax.parts[0].error(cause)
    for statement in task.classifiers:
        if statement.scorer not in (DEFAULT, *is_open):
            hint = did_you_mean(statement.scorer, filter(None, is_open))
            raise statement.syntax.parts[0].error(f"no rule is trained by {statement.scorer}", hint)
    recipes(task.classifiers)
    trained: set[str | None] = set()
    for step in steps:
        for rule in trained_in([step]):
            if rule.scorer in trained:
                cause = f"the scorer {rule.scorer} is trained by an earlier step"
                hint = "rules that share a scorer stand in one choose { }, and run once"
                raise rule.syntax.parts[0].error(cause, hint)
        trained |= {rule.scorer for rule in rules_in([step])}


def learn(
    training: Pair,
    dev: Pair | None,
    task: Program,
    settings: Settings,
    report: Callable[[Round], None],
) -> StoredModel:
    for purpose, pair in ("training", training), ("dev", dev):
        if pair:
            _check_gold(purpose, pair[1], task.metrics)
    learned = loop.learn(training, dev, task, settings, report)
    written = trained_in([*task.inputs, *task.steps])
    idle = [rule for rule in written if not learned.records[rule.name].count]
    for rule in idle:
        # A shipped task has rules for corpora of several kinds.
        if not rule.syntax.source.shipped or (idle == written and not learned.rounds[1:]):
            raise _untrainable(rule, training, task, learned, settings)
    model = model_of(learned, task, settings.share, style_of(training[1]))
    if model.trained_rules:
        return model
    if all(s.correct == s.system == s.gold > 0 for s in learned.rounds[0].scores.values()):
        raise ModelError(
            "nothing was learned: the input already scores 100 against the gold",
            hint="give the sentences as the model will get them with --input (input= in Python)",
        )
    count = training[0].graph_count
    raise ModelError(
        f"nothing was learned from {count:,} sentence{'s' * (count != 1)}:"
        " no rule improves on the input",
        hint="there is too little data, or it does not hold what the task learns",
    )


def misspelt(pair: Pair, task: Program) -> list[Warning]:
    """What the task's own `learn` statements name and neither side has."""
    own = [some for some in task.learnables if not some.query.syntax.source.shipped]
    names = [Get(some.query.outputs[0], name) for some in own for name in some.attributes]
    spelling = TypoCheck([some.query for some in own], read=names)
    for side in pair:
        spelling.see(side)
    return spelling.warnings()


def unannotated(pair: Pair, task: Program) -> Mask:
    """The sentences whose gold has nothing for a metric that counts something in every parse.

    They would teach rules that delete everything.
    """
    left, right = pair
    parsed = mask_of(left.graph[left.adjacency().edges], left.graph_count)
    # A few sentences mostly show that the metric does not count something in every one.
    some = select(left, np.flatnonzero(parsed)[:SAMPLE])
    written = [step for step in task.inputs if not trained_in([step])]
    if not _counted(Rewriter(task).run(written, some), task.metrics[0]).all():
        return np.zeros(left.graph_count, bool)
    sides = Rewriter(task).run(written, left), right
    given, gold = (_counted(side, task.metrics[0]) for side in sides)
    return ~gold & bool(given[parsed].all())


def _counted(shard: Shard, metric: Named) -> Mask:
    """The graphs in which the metric counts something."""
    with_itself = Merge(shard, shard, np.arange(shard.size) * (shard.kind > 0))
    return mask_of(tuples(with_itself, metric.query).gold[0], shard.graph_count)


def _check_gold(purpose: str, gold: Shard, metrics: Sequence[Named]) -> None:
    """Or a corpus that lacks the annotation would teach rules that delete everything."""
    name, some = metrics[0].name, select(gold, np.arange(min(SAMPLE, gold.graph_count)))
    if not any(_counted(g, m).any() for g in (some, gold) for m in metrics if m.name == name):
        raise ModelError(
            f"nothing can be learned: the {purpose} data has nothing that the metric {name} counts",
            hint="is it annotated with what the task learns?",
        )


def _untrainable(
    rule: Rule, training: Pair, task: Program, learned: Learned, settings: Settings
) -> ModelError:
    steps = [*task.inputs, *task.steps]
    earlier = steps[: [rule in rules_in([step]) for step in steps].index(True)]
    constraints = Constraints(learned.scorers, task, settings.share)
    shard = Rewriter(task, Columnar, constraints).run(earlier, training[0])
    count = len(find_occurrences(rule, Columnar(shard))[0])
    cause = f"rule {rule.name} cannot be trained: its pattern never occurs in the training data"
    hint = "it is matched after the task's input rules, which must undo what it does"
    if count:
        cause = f"rule {rule.name} cannot be trained: it is right at none of its occurrences"
        hint = f"there are {count:,}, and the gold never has what the rule would write"
    return ModelError(cause, rule.syntax.parts[0].place, hint)
