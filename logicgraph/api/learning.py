"""Learning a model."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, overload

from logicgraph.api.corpus import Corpus, Paths, as_corpus
from logicgraph.api.models import Model
from logicgraph.api.rules import Rules, as_task, inputs_of
from logicgraph.errors import OR_FORCE, ModelError
from logicgraph.files import Input, at_home
from logicgraph.graph.shard import Shard
from logicgraph.language.externals import Facts, Functions
from logicgraph.language.seal import is_sealed
from logicgraph.learning.data import Dataset, dataset
from logicgraph.learning.data_checks import (
    annotated,
    warn_of_overlap,
    warn_of_typos,
    warn_of_unlearned,
)
from logicgraph.learning.layers import finds_entities
from logicgraph.learning.loop import Round, run_cycle
from logicgraph.learning.outcome import model_of, plain_rules_of
from logicgraph.learning.settings import settings_of
from logicgraph.learning.task_checks import check_task
from logicgraph.output.guard import has_sentences
from logicgraph.output.transaction import transaction


@dataclass(frozen=True, eq=False, repr=False)
class PlainRules(Rules):
    """Learned rules without weights. They go wherever a rule file does."""

    learned_from: tuple[Input, ...] = ()
    count: int = 0
    """How many of the rules were learned, and not copied from the task."""

    def __repr__(self) -> str:
        return f"<PlainRules: {self.count} learned rules>"

    @property
    def text(self) -> str:
        """The rule file."""
        return self.program.source.text

    def inputs(self) -> list[Input]:
        """The files that the rules were learned from."""
        return list(self.learned_from)

    def apply(self, corpus: Corpus | Paths) -> Corpus:
        """The corpus as the rules rewrite it."""
        return as_corpus(corpus).rewrite(self)

    def save(self, path: str | Path, *, force: bool = False) -> None:
        """Write the rule file. It may replace learned rules that no person has edited."""
        with transaction(force=force) as output:
            check_rule_file(path, output.force)
            output.protect(self)
            output.write(at_home(path), self.text.encode())


def check_rule_file(path: str | Path, force: bool = False) -> None:
    """Raise an error unless plain rules can be saved there with no loss."""
    target = at_home(path)
    if not target.absolute().parent.is_dir():
        raise ModelError(f"{path}: the folder {target.parent} does not exist")
    if target.is_dir():
        raise ModelError(f"{path}: plain rules are one file, and this is a folder")
    text = target.read_text(encoding="utf-8-sig", errors="replace") if target.is_file() else ""
    if text and not (force or is_sealed(text)):
        if has_sentences(target):
            cause = f"{path}: this file holds a corpus, and the output is a rule file"
            raise ModelError(cause, hint="name a new file, such as rules.lg")
        cause = f"{path}: this file was written or edited by hand, and would be lost"
        raise ModelError(cause, hint=f"name a new file, {OR_FORCE}")


@overload
def learn(  # type: ignore[overload-overlap]
    gold: Corpus | Paths,
    task: Rules | str | Path,
    *,
    input: Corpus | Paths | None = ...,
    dev: Corpus | Paths | None = ...,
    dev_input: Corpus | Paths | None = ...,
    preset: Literal["plain"],
    classifier: object = ...,
    seed: int = ...,
    facts: Facts | None = ...,
    functions: Functions | None = ...,
    on_round: Callable[[Round], None] = ...,
) -> PlainRules: ...


@overload
def learn(
    gold: Corpus | Paths,
    task: Rules | str | Path,
    *,
    input: Corpus | Paths | None = ...,
    dev: Corpus | Paths | None = ...,
    dev_input: Corpus | Paths | None = ...,
    preset: str = ...,
    classifier: object = ...,
    seed: int = ...,
    facts: Facts | None = ...,
    functions: Functions | None = ...,
    on_round: Callable[[Round], None] = ...,
) -> Model: ...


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
    facts: Facts | None = None,
    functions: Functions | None = None,
    on_round: Callable[[Round], None] = lambda _: None,
) -> Model | PlainRules:
    """Learn to turn `input` into `gold`. Without it, the task's input rules strip the gold.

    `classifier` is the name of a scorer, such as "linear" or "memory", or a scikit-learn
    classifier, which is left unfitted. The preset "plain" has none, and gives a rule file.
    `facts` and `functions` are for the task, as in `load_rules`.
    """
    program, settings = as_task(task, facts, functions), settings_of(preset, classifier, seed)
    check_task(program)
    if settings.plain and program.externals.used_in(program.sources()):
        raise ModelError(
            "plain rules are one file that runs by itself,"
            " and this task calls facts or functions from Python",
            hint="learn a model, or state the facts in a lexicon",
        )
    if settings.plain and finds_entities(program):
        cause = "plain rules would see the phrases that the entities of a corpus are given"
        raise ModelError(cause, hint="learn a model, which finds entities on the parse alone")
    if encoder := program.encoder_called():
        if settings.plain:
            raise ModelError("plain rules cannot use word vectors", hint="learn a model")
        _ = encoder.identity  # if it is missing, that is told before the work begins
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
    if input is not None:
        warn_of_unlearned(training, program)
    training = annotated(training, program, "training")
    held_out = None if dev is None else annotated(read(dev, dev_input, "dev"), program, "dev")
    if held_out is not None:
        warn_of_overlap(training, held_out)
    learned = run_cycle(training, held_out, program, settings, on_round)
    if settings.plain:
        rules = plain_rules_of(learned, training, program)
        return PlainRules(rules, tuple(files), len(learned.plain_rules))
    return Model(model_of(learned, training, program, settings), files)
