"""Checks that the data holds what a task learns.

Gold that lacks the annotation would teach rules that delete everything.
"""

import numpy as np
import polars as pl

from logicgraph.compare.alignment import align
from logicgraph.compare.merge import Merge
from logicgraph.compare.metrics import tuples
from logicgraph.compare.positions import letters
from logicgraph.engine.derived import items_of
from logicgraph.errors import AnnotationWarning, ModelError, SpellingWarning, did_you_mean, warn
from logicgraph.explaining.typos import TypoCheck
from logicgraph.graph.arrays import Mask, concatenate, mask_of
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import select
from logicgraph.language.core import Get
from logicgraph.language.program import Program
from logicgraph.language.rules import Named, Set, rules_in, trained_in
from logicgraph.learning.data import Dataset
from logicgraph.learning.layers import attributes_read, layers_found, respells
from logicgraph.learning.mining.permissions import attributes_named
from logicgraph.rewriting.rewriter import Rewriter

COLUMNS = ("lemma", "upos", "xpos")
SAMPLE = 100
"""Sentences that are tried first, since they mostly settle a check."""


def warn_of_typos(data: Dataset, task: Program) -> None:
    """Warn of what the user's `learn` and `about` statements name, and neither side has."""
    learnables = [item for item in task.learnables if not item.query.syntax.source.shipped]
    attributes = [
        Get(item.query.outputs[0], name) for item in learnables for name in item.attributes
    ]
    check = TypoCheck([item.query for item in learnables], read=attributes)
    for side in data.input, data.gold:
        check.see(side)
    warn(*check.warnings(), *_unknown_layers(data, task))


def _unknown_layers(data: Dataset, task: Program) -> list[Warning]:
    """A task may make a layer of its own, so only a name that is nearly the data's is told."""
    statements = [about for about in task.abouts if not about.syntax.source.shipped]
    declared = {layer for about in statements for layer in about.layers}
    if not declared:
        return []
    sides = data.input, data.gold
    types = {name for side in sides for name in side.symbols.strings(side.column("type").distinct)}
    return [
        SpellingWarning(f"the layer {layer} occurs nowhere in the corpus; {hint}")
        for layer in sorted(declared - types)
        if (hint := did_you_mean(layer, types))
    ]


def warn_of_unlearned(data: Dataset, task: Program) -> None:
    """Warn of the columns that differ, if the task learns some columns of words, but not those."""
    sides = data.input, data.gold
    named = {name for item in task.learnables for name in attributes_named(item, *sides)}
    if named.isdisjoint(COLUMNS):
        return
    merge = align(data.input, data.gold, respells(task))
    rules = rules_in([*task.inputs, *task.steps, *task.outputs, *task.golds])
    named |= {action.name for rule in rules for action in rule.actions if isinstance(action, Set)}
    features = {name for side in sides for name in items_of(side, side.words, "feats")}
    counts = []
    for column, names in ({name: {name} for name in COLUMNS} | {"feats": features}).items():
        differing = concatenate([merge.differing(name) for name in names - named])
        count = merge.left.has_type(np.unique(differing), "word").sum()
        if count and column not in named:
            counts.append(f"{column} ({count:,} word{'s' * int(count != 1)})")
    if counts:
        cause = f"the gold also differs in {' and '.join(counts)}, which this task does not learn"
        warn(AnnotationWarning(f"{cause}; the task revise does"))


def warn_of_overlap(training: Dataset, dev: Dataset) -> None:
    """Warn of dev sentences whose `sent_id` and words are those of a training sentence."""
    ids, dev_ids = (data.gold.comment("sent_id") for data in (training, dev))

    def sentences(gold: Shard, sent_ids: pl.Series, other_ids: pl.Series) -> list[tuple[str, str]]:
        graphs = sent_ids.is_in(other_ids.drop_nulls().implode()).arg_true()
        return [(sent_ids[graph], letters(gold, graph)) for graph in graphs]

    seen = set(sentences(training.gold, ids, dev_ids))
    if count := sum(sentence in seen for sentence in sentences(dev.gold, dev_ids, ids)):
        cause = f"the training data has {count:,} of the {dev.sentence_count:,} dev sentences"
        warn(AnnotationWarning(f"{cause}, so the held-out scores are too good"))


def annotated(data: Dataset, task: Program, purpose: str) -> Dataset:
    """The sentences whose gold has the annotation. It is an error if none has."""
    lacking = _unannotated(data, task)
    if lacking.any() and not lacking.all():
        count, first = lacking.sum(), data.gold.describe(int(lacking.argmax()))
        message = f"{count:,} sentences lack the annotation and are left out"
        warn(AnnotationWarning(f"{message}, the first being {first}"))
        data = data.where(~lacking)
    _check_gold(data.gold, task, purpose)
    return data


def _unannotated(data: Dataset, task: Program) -> Mask:
    """The sentences whose gold has nothing for a metric that counts something in every parse."""
    metric, written = task.metrics[0], [step for step in task.inputs if not trained_in([step])]
    if "predicate" in layers_found(task) and "gold.layers" in attributes_read([metric.query], ()):
        return ~_counted(data.gold, metric)  # it scores only the sentences that are annotated

    def counted_in_input(shard: Shard) -> Mask:
        return _counted(Rewriter(task).run(written, shard), metric)

    is_parsed = mask_of(data.input.graph[data.input.adjacency().edges], data.sentence_count)
    sample = select(data.input, np.flatnonzero(is_parsed)[:SAMPLE])
    if counted_in_input(sample).all() and counted_in_input(data.input)[is_parsed].all():
        return ~_counted(data.gold, metric)
    return np.zeros(data.sentence_count, bool)


def _check_gold(gold: Shard, task: Program, purpose: str) -> None:
    name = task.metrics[0].name
    clauses = [metric for metric in task.metrics if metric.name == name]
    sample = select(gold, np.arange(min(SAMPLE, gold.graph_count)))
    if not any(_counted(shard, clause).any() for shard in (sample, gold) for clause in clauses):
        raise ModelError(
            f"nothing can be learned: the {purpose} data has nothing that the metric {name} counts",
            hint="is it annotated with what the task learns?",
        )


def _counted(shard: Shard, metric: Named) -> Mask:
    """The graphs in which the metric counts something."""
    with_itself = Merge(shard, shard, np.arange(shard.size) * (shard.kind > 0))
    return mask_of(tuples(with_itself, metric.query).gold[0], shard.graph_count)
