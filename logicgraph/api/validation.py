"""Cross-validation: each document is judged by a model that was learned from the others."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from logicgraph.api.corpus import Corpus, Paths, as_corpus
from logicgraph.api.learning import PlainRules, learn
from logicgraph.api.models import Model, labelled_corpus
from logicgraph.api.rules import Rules, as_task
from logicgraph.compare.grafting import grafts
from logicgraph.compare.identifiers import ids_of, whole
from logicgraph.compare.pairing import Pairing
from logicgraph.formats.recutting import whole_shards
from logicgraph.formats.standoff.making import reparsed
from logicgraph.graph.arrays import Ids, concatenate
from logicgraph.graph.shard import Shard
from logicgraph.language.externals import Facts, Functions
from logicgraph.learning.folds import assign_folds, joined, sentences_where
from logicgraph.learning.layers import layers_found, respells, takes_documents, takes_roles
from logicgraph.pipeline import Pipeline
from logicgraph.pipeline.origin import Origin
from logicgraph.report import Report
from logicgraph.rewriting.rewriter import Rewriter

UNPAIRED = -1
"""The fold of a sentence that only the gold or only the input has."""


def cross_validate(
    gold: Corpus | Paths,
    task: Rules | str | Path,
    *,
    folds: int = 5,
    input: Corpus | Paths | None = None,
    preset: str = "default",
    classifier: object = None,
    seed: int = 0,
    facts: Facts | None = None,
    functions: Functions | None = None,
    on_fold: Callable[[int], None] = lambda _: None,
) -> Corpus:
    """The whole corpus as `Model.apply` gives it, each fold from a model that has not seen it.

    The folds depend only on the corpus and the seed, so two systems can be compared.
    `on_fold` is told the number of each fold, from 1, as it begins. The rest is as for `learn`.
    """
    gold, task = as_corpus(gold), Rules(as_task(task, facts, functions))
    input = None if input is None else as_corpus(input)
    used = (gold, task) if input is None else (gold, task, input)
    golds, inputs = tuple(gold.shards), None if input is None else tuple(input.shards)
    if golds and inputs and takes_documents(golds[0], inputs[0]):
        golds, inputs = tuple(reparsed(golds, whole_shards(inputs))), None
    gold_folds = assign_folds(golds, folds, seed)
    is_grafted = inputs is not None and takes_roles(golds[0], task.program, *inputs[:1])
    grafted = layers_found(task.program) if is_grafted else frozenset()
    input_folds = gold_folds
    if inputs is not None and not is_grafted:
        gold_folds, input_folds = _paired_folds(golds, inputs, gold_folds, task)

    def training(shards: Sequence[Shard], fold_of: Ids, fold: int) -> Corpus:
        return Corpus(sentences_where(shards, (fold_of != fold) & (fold_of != UNPAIRED)))

    outputs = []
    for fold in range(folds):
        on_fold(fold + 1)
        model: Model | PlainRules = learn(
            training(golds, gold_folds, fold),
            task,
            input=None if inputs is None else training(inputs, input_folds, fold),
            preset=preset,
            classifier=classifier,
            seed=seed,
        )
        # To all the corpus, since only whole shards keep the layout of their files.
        outputs.append(_applied(model, golds, inputs, grafted))
    # No model has seen an input sentence that the gold lacks, so the first will do.
    output = joined(outputs, np.where(input_folds == UNPAIRED, 0, input_folds))
    return Corpus(Pipeline.of(output, Origin(gold.pipeline.origin.files, used, is_predicted=True)))


def _paired_folds(
    golds: Sequence[Shard], inputs: Sequence[Shard], fold_of: Ids, task: Rules
) -> tuple[Ids, Ids]:
    """The folds of the gold's sentences, and those of the input's, which follow their partners."""
    pairing = Pairing(respells(task.program), frozenset(), ("the input", "the gold"))
    pairs = list(pairing.of(inputs, golds))
    gold_places = concatenate([pair.numbers for pair in pairs])
    ids = ids_of([whole(shard) for shard in inputs])
    input_places = np.arange(len(gold_places))
    if not ids.has_nulls() and ids.is_unique().all():  # else the pairs have gone by position
        paired_ids = ids_of([whole(pair.left) for pair in pairs])
        input_places = paired_ids.replace_strict(ids, np.arange(len(ids))).to_numpy()
    gold_folds, input_folds = np.full(len(fold_of), UNPAIRED), np.full(len(ids), UNPAIRED)
    gold_folds[gold_places] = input_folds[input_places] = fold_of[gold_places]
    return gold_folds, input_folds


def _applied(
    model: Model | PlainRules,
    golds: Sequence[Shard],
    inputs: Sequence[Shard] | None,
    grafted: frozenset[str],
) -> Iterable[Shard]:
    """The input as the model rewrites it or the gold, if some layers are `grafted` on it."""
    if inputs is None:
        return model.apply(Corpus(golds)).shards
    if isinstance(model, Model):
        return model.apply(Corpus(golds if grafted else inputs), input=Corpus(inputs)).shards
    if not grafted:
        return model.apply(Corpus(inputs)).shards
    rewrite = Rewriter(model.program).rewrite
    return (
        labelled_corpus(lambda parses, _: rewrite(parses), grafted, graft, Report())
        for graft in grafts(golds, inputs)
    )
