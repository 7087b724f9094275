"""Cross-validation: each document is judged by a model that was learned from the others."""

from collections.abc import Callable, Sequence
from pathlib import Path

from logicgraph.api.corpus import Corpus, Paths, as_corpus
from logicgraph.api.learning import PlainRules, learn
from logicgraph.api.models import Model
from logicgraph.api.rules import Rules, as_task
from logicgraph.compare.positions import paired_by_position
from logicgraph.errors import ModelError
from logicgraph.graph.shard import Shard
from logicgraph.language.externals import Facts, Functions
from logicgraph.learning.folds import assign_folds, joined, sentences_where
from logicgraph.learning.layers import takes_roles
from logicgraph.pipeline import Pipeline
from logicgraph.pipeline.origin import Origin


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
    fold_of, outputs = assign_folds(golds, folds, seed), []
    if inputs is not None:
        _check_input(golds, inputs, task, preset)
    for fold in range(folds):
        on_fold(fold + 1)
        others = fold_of != fold
        model: Model | PlainRules = learn(
            Corpus(sentences_where(golds, others)),
            task,
            input=None if inputs is None else Corpus(sentences_where(inputs, others)),
            preset=preset,
            classifier=classifier,
            seed=seed,
        )
        # To all the corpus, since only whole shards keep the layout of their files.
        if isinstance(model, PlainRules):
            output = model.apply(Corpus(golds if inputs is None else inputs))
        else:
            output = model.apply(Corpus(golds), input=None if inputs is None else Corpus(inputs))
        outputs.append(output.shards)
    origin = Origin(gold.pipeline.origin.files, used, is_predicted=True)
    return Corpus(Pipeline.of(joined(outputs, fold_of), origin))


def _check_input(golds: Sequence[Shard], inputs: Sequence[Shard], task: Rules, preset: str) -> None:
    """The input is cut into folds at the same places as the gold, so the two must be in step."""
    if not takes_roles(golds[0], task.program):
        for _ in paired_by_position(inputs, golds):
            pass
    elif preset == "plain":
        raise ModelError("plain rules cannot give the roles of other parses back to the gold")
