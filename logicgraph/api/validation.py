"""Cross-validation: each document is judged by a model that was learned from the others."""

from collections.abc import Callable
from pathlib import Path

from logicgraph.api.corpus import Corpus, Paths, as_corpus
from logicgraph.api.learning import learn
from logicgraph.api.rules import Rules, as_task
from logicgraph.learning.folds import assign_folds, joined, sentences_where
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
    on_fold: Callable[[int], None] = lambda _: None,
) -> Corpus:
    """The whole corpus as `Model.apply` gives it, each fold from a model that has not seen it.

    The folds depend only on the corpus and the seed, so two systems can be compared.
    `on_fold` is told the number of each fold, from 1, as it begins. The rest is as for `learn`.
    """
    gold, task = as_corpus(gold), Rules(as_task(task))
    input = None if input is None else as_corpus(input)
    used = (gold, task) if input is None else (gold, task, input)
    golds, inputs = tuple(gold.shards), None if input is None else tuple(input.shards)
    fold_of, outputs = assign_folds(golds, folds, seed), []
    for fold in range(folds):
        on_fold(fold + 1)
        others = fold_of != fold
        model = learn(
            Corpus(sentences_where(golds, others)),
            task,
            input=None if inputs is None else Corpus(sentences_where(inputs, others)),
            preset=preset,
            classifier=classifier,
            seed=seed,
        )
        # To all the corpus, since only whole shards keep the layout of their files.
        output = model.apply(Corpus(golds), input=None if inputs is None else Corpus(inputs))
        outputs.append(output.shards)
    origin = Origin(gold.pipeline.origin.files, used, is_predicted=True)
    return Corpus(Pipeline.of(joined(outputs, fold_of), origin))
