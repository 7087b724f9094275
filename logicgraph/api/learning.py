"""Learning a model."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from logicgraph.api.corpus import Corpus, Paths, as_corpus
from logicgraph.api.models import Model
from logicgraph.api.rules import Rules, as_task
from logicgraph.api.warnings import AnnotationWarning, warn
from logicgraph.compare.grafting import grafts
from logicgraph.compare.pairing import paired
from logicgraph.errors import ModelError
from logicgraph.graph.slicing import combine, select
from logicgraph.graph.symbols import Symbols
from logicgraph.language.program import Program
from logicgraph.learning import learner
from logicgraph.learning.layers import check_syntax, takes_roles
from logicgraph.learning.loop import Pair, Round
from logicgraph.report import Report


def learn(
    gold: Corpus | Paths,
    task: Rules | str | Path,
    *,
    input: Corpus | Paths | None = None,
    dev: Corpus | Paths | None = None,
    dev_input: Corpus | Paths | None = None,
    preset: str = "default",
    classifier: Any = None,
    seed: int = 0,
    on_round: Callable[[Round], None] = lambda _: None,
) -> Model:
    """Learn to turn `input` into `gold`. Without it, the task's input rules strip the gold.

    `classifier` is "linear", "memory", or a scikit-learn classifier, which is left unfitted.
    """
    program, settings = as_task(task), learner.settings_of(preset, classifier, seed)
    learner.check_learnable(program)
    if dev is None and dev_input is not None:
        raise ModelError("there is a dev input, but no dev gold (--dev) to score it against")
    if dev is not None and input is not None and dev_input is None:
        raise ModelError("the training data has an input, so the dev data needs one (--dev-input)")
    training = _pair(input, gold, program, "training")
    warn(learner.misspelt(training, program))
    held_out = None if dev is None else _pair(dev_input, dev, program, "dev")
    training, held_out = _annotated(training, program), held_out and _annotated(held_out, program)
    return Model(learner.learn(training, held_out, program, settings, on_round))


def _annotated(pair: Pair, task: Program) -> Pair:
    bare = learner.unannotated(pair, task)
    if not bare.any() or bare.all():
        return pair
    first = pair[1].describe(int(bare.argmax()))
    doubt = (
        f"{bare.sum():,} sentences lack the annotation and are left out, the first being {first}"
    )
    warn([doubt], AnnotationWarning)
    return select(pair[0], np.flatnonzero(~bare)), select(pair[1], np.flatnonzero(~bare))


def _pair(source: Corpus | Paths | None, gold: Corpus | Paths, task: Program, purpose: str) -> Pair:
    shards, report = list(as_corpus(gold).shards), Report()
    has_roles = bool(shards) and takes_roles(shards[0], task)
    if source is not None and has_roles:
        shards = [graft.parsed() for graft in grafts(shards, list(as_corpus(source).shards))]
    if source is None or has_roles:
        pairs = [(shard, shard) for shard in shards]
        for shard in shards:
            check_syntax(shard, task, report)
        report.issue_warnings()
    else:
        pairs = list(paired(as_corpus(source).shards, shards))
    if not pairs:
        raise ModelError(f"nothing can be learned: the {purpose} data has no sentences")
    symbols = Symbols()
    left, right = (combine(side, symbols) for side in zip(*pairs, strict=True))
    return left, right
