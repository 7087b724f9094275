"""Learning a model."""

from collections.abc import Callable, Iterable
from pathlib import Path

from logicgraph.api.corpus import Corpus, Paths, as_corpus
from logicgraph.api.models import Model
from logicgraph.api.rules import Rules, as_task, inputs_of
from logicgraph.errors import ModelError
from logicgraph.graph.shard import Shard
from logicgraph.learning.data import Dataset, dataset
from logicgraph.learning.data_checks import annotated, warn_of_typos
from logicgraph.learning.loop import Round, run_cycle
from logicgraph.learning.outcome import model_of
from logicgraph.learning.settings import settings_of
from logicgraph.learning.task_checks import check_task


def learn(
    gold: Corpus | Paths,
    task: Rules | str | Path,
    *,
    input: Corpus | Paths | None = None,
    dev: Corpus | Paths | None = None,
    dev_input: Corpus | Paths | None = None,
    preset: str = "default",
    classifier: object = None,
    seed: int = 0,
    on_round: Callable[[Round], None] = lambda _: None,
) -> Model:
    """Learn to turn `input` into `gold`. Without it, the task's input rules strip the gold.

    `classifier` is the name of a scorer, such as "linear" or "memory", or a scikit-learn
    classifier, which is left unfitted.
    """
    program, settings = as_task(task), settings_of(preset, classifier, seed)
    check_task(program)
    if dev is None and dev_input is not None:
        raise ModelError("there is a dev input, but no dev gold (--dev) to score it against")
    if dev is not None and input is not None and dev_input is None:
        raise ModelError("the training data has an input, so the dev data needs one (--dev-input)")

    files = inputs_of(program, "task")

    def shards_of(source: Corpus | Paths) -> Iterable[Shard]:
        corpus = as_corpus(source)
        files.extend(corpus.inputs())
        return corpus.shards

    def read(gold: Corpus | Paths, input: Corpus | Paths | None, purpose: str) -> Dataset:
        return dataset(
            shards_of(gold), None if input is None else shards_of(input), program, purpose
        )

    training = read(gold, input, "training")
    warn_of_typos(training, program)
    training = annotated(training, program, "training")
    held_out = None if dev is None else annotated(read(dev, dev_input, "dev"), program, "dev")
    learned = run_cycle(training, held_out, program, settings, on_round)
    return Model(model_of(learned, training, program, settings), files)
