"""Learning, applying and scoring."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from logicgraph.api.corpus import Corpus
from logicgraph.compare import metrics
from logicgraph.compare.metrics import Score
from logicgraph.compare.pairing import paired
from logicgraph.errors import ModelError
from logicgraph.graph.slicing import combine
from logicgraph.graph.symbols import Symbols
from logicgraph.learning import loop
from logicgraph.learning.loop import Pair, Round
from logicgraph.learning.settings import Settings
from logicgraph.tasks import folder
from logicgraph.tasks.model import StoredModel, model_of
from logicgraph.tasks.task import bundle, load_task


class Model:
    """Rules with trained constraints."""

    def __init__(self, stored: StoredModel) -> None:
        self.stored = stored

    def __repr__(self) -> str:
        return f"<Model: {len(self.stored.trained_rules)} trained rules>"

    @property
    def text(self) -> str:
        """The rule file."""
        return self.stored.files[folder.RULES]

    def apply(self, corpus: Corpus) -> Corpus:
        """The task's input rules run first, so the corpus may hold the answers or not."""
        return corpus.map(self.stored.rewriter().rewrite)

    def save(self, path: str | Path) -> None:
        folder.save(self.stored, path)


def load_model(path: str | Path) -> Model:
    return Model(folder.load(path))


def learn(
    gold: Corpus,
    task: str | Path,
    *,
    input: Corpus | None = None,
    dev: Corpus | None = None,
    dev_input: Corpus | None = None,
    seed: int = 0,
    on_round: Callable[[Round], None] = lambda _: None,
) -> Model:
    """Learn to turn `input` into `gold`. Without it, the task's input rules strip the gold."""
    program, settings = load_task(task), replace(Settings(), seed=seed)
    if (dev_input is not None) != (dev is not None and input is not None):
        raise ModelError("a dev input is needed if, and only if, there are an input and dev data")
    training = _pair(gold if input is None else input, gold)
    held_out = None if dev is None else _pair(dev if dev_input is None else dev_input, dev)
    learned = loop.learn(training, held_out, program, settings, on_round)
    return Model(model_of(learned, program, bundle(program, "task"), settings.share))


def _pair(source: Corpus, gold: Corpus) -> Pair:
    if source is gold:
        pairs = [(shard, shard) for shard in gold.shards]
    else:
        pairs = list(paired(source.shards, gold.shards))
    if not pairs:
        raise ModelError("nothing can be learned from a corpus without sentences")
    symbols = Symbols()
    left, right = (combine(side, symbols) for side in zip(*pairs, strict=True))
    return left, right


def evaluate(gold: Corpus, system: Corpus, task: str | Path) -> dict[str, Score]:
    """Each of the task's metrics, with its `precision`, `recall` and `f1` in percent."""
    return metrics.evaluate(gold.shards, system.shards, load_task(task).metrics)
