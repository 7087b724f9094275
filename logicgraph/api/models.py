"""Applying a model, looking inside, saving and loading."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import polars as pl

from logicgraph.api.corpus import Corpus, Paths, as_corpus
from logicgraph.api.drawing import Drawable
from logicgraph.api.rules import inputs_of
from logicgraph.compare.grafting import Graft, grafts
from logicgraph.compare.positions import paired_by_position
from logicgraph.errors import OR_FORCE, AnnotationWarning, ModelError, RewriteError
from logicgraph.files import Input, at_home
from logicgraph.formats.faults import refuse
from logicgraph.formats.recutting import whole_shards
from logicgraph.formats.standoff.making import reparsed, unannotated
from logicgraph.graph.shard import Shard
from logicgraph.language.externals import Externals, Facts, Functions
from logicgraph.learning.layers import (
    NO_SYNTAX,
    check_syntax,
    finds_entities,
    layers_found,
    nodes_found,
    takes_documents,
    takes_roles,
)
from logicgraph.learning.model import folder
from logicgraph.learning.model.applying import Applier
from logicgraph.learning.model.needs import PARSES, InputCheck
from logicgraph.learning.model.stored import StoredModel
from logicgraph.output.transaction import transaction
from logicgraph.pipeline import Pipeline
from logicgraph.pipeline.sources import Generated
from logicgraph.pipeline.stage import Stage
from logicgraph.report import Report
from logicgraph.rewriting.legality import new_faults
from logicgraph.view.pictures.figures import Figure
from logicgraph.view.pictures.rules import of_rule
from logicgraph.view.text.edits import EditLog
from logicgraph.view.text.models import RuleSummary, summaries
from logicgraph.view.text.rule_sizes import statistics

NO_CHOICE = (
    "{count} times, no legal choice was found for a sentence, and one step left it as it was"
)
SEES_GOLD_ROLES = (
    "this model of an earlier format sees the roles in the corpus, though its task is not about"
    " them, and so may score too well: learn it anew"
)


class Model(Drawable):
    """Rules with trained constraints."""

    def __init__(self, stored: StoredModel, inputs: Iterable[Input] = ()) -> None:
        self.stored, self._inputs = stored, list(inputs)

    def __repr__(self) -> str:
        return f"<Model: {len(self.stored.trained_rules)} trained rules>"

    @property
    def text(self) -> str:
        """The rule file."""
        return self.stored.program.source.text

    def inputs(self) -> list[Input]:
        """The files that the model was loaded or learned from."""
        return self._inputs

    def apply(
        self,
        corpus: Corpus | Paths,
        *,
        input: Corpus | Paths | None = None,
        confidence: float = 0,
        on_edits: Callable[[pl.DataFrame], object] | None = None,
    ) -> Corpus:
        """The corpus as the model annotates it. Answers that it holds are first taken away.

        `input` holds the parses of the corpus's sentences, and is rewritten in its place. Semantic
        roles are found on the parses, and given to the corpus. A model that finds predicates or
        entities needs only a parser's output as the corpus, and gives its task's own format.
        No trained rule is applied below `confidence`. `on_edits` gets the `edits` of each shard.
        """
        if not 0 <= confidence <= 1:
            raise ModelError(f"a confidence lies between 0 and 1, and {confidence} does not")
        shards = as_corpus(corpus).pipeline
        found = nodes_found(self.stored.task)
        shards = shards.by_document() if found == "entity" else shards
        origin = replace(shards.origin.using(self), format=None, is_predicted=True, found=found)
        stage = Stage(
            partial(_applied, self.stored, confidence, on_edits is not None, input is None),
            lambda: Report(checks=[self._input_check.fresh()], on_detail=on_edits),
            needs_text=True,
            holds_lock=True,
            gives_shard=True,
        )
        if input is None:
            return Corpus(shards.then(stage).settled(origin))
        parses = as_corpus(input).pipeline
        source = Generated(partial(self._on_parses, stage, shards, parses), parses.is_streamed)
        return Corpus(Pipeline[Shard](source).settled(origin.using(parses)))

    def edits(self, corpus: Corpus | Paths, *, confidence: float = 0) -> pl.DataFrame:
        """What `apply` does: the `sentence`, `words`, `rule`, `score`, `confidence` and `edit`."""
        tables = [EditLog().take()]
        len(self.apply(corpus, confidence=confidence, on_edits=tables.append))  # makes the pass
        return pl.concat(tables)

    def inspect(self, features: int = 3) -> list[RuleSummary]:
        """The trained rules, each with so many of the strongest features for it and against it."""
        return list(summaries(self.stored, features))

    def statistics(self) -> pl.DataFrame:
        """By the `nodes` in a pattern: the distinct `patterns`, the `rules`, and what those do."""
        return statistics(self.stored.trained_rules)

    def save(self, path: str | Path, *, force: bool = False) -> None:
        """Write the model's folder. It may replace a model whose rules no person has edited."""
        contents, target = folder.contents(self.stored), at_home(path)
        with transaction(force=force) as output:
            check_model_folder(path, contents, output.force)
            output.make_folder(target)
            for file in folder.files_in(target):
                if file.relative_to(target).as_posix() not in contents:
                    output.remove(file)
            for name, content in contents.items():
                output.write(target / name, content)

    @cached_property
    def _input_check(self) -> InputCheck:
        return self.stored.input_check()

    def _on_parses(
        self, stage: Stage[Shard, Shard], corpus: Iterable[Shard], parses: Iterable[Shard]
    ) -> Iterator[Shard]:
        seen, is_grafted = _joined(self.stored, corpus, parses)
        if not is_grafted:
            return iter(Pipeline[Shard](Generated(lambda: seen)).then(stage))
        layers = layers_found(self.stored.steps_to_apply())
        labelling = Stage(partial(labelled_corpus, stage.work, layers), stage.new_report)
        return iter(Pipeline[Graft](Generated(lambda: seen)).then(labelling))

    def _figures(self) -> Iterator[list[Figure]]:
        return map(of_rule, self.stored.trained_rules)


def load_model(
    path: str | Path, *, facts: Facts | None = None, functions: Functions | None = None
) -> Model:
    """The model in a folder. It needs the `facts` and `functions` that it was learned with."""
    stored = folder.load(path, Externals.of(facts, functions))
    data = [at_home(path) / name for name in (folder.MANIFEST, folder.FEATURES, folder.WEIGHTS)]
    texts = inputs_of(stored.task, "model") + inputs_of(stored.program, "model")
    return Model(stored, [Input.of(file, "model") for file in data] + texts)


def check_model_folder(
    path: str | Path, contents: Mapping[str, bytes] | None = None, force: bool = False
) -> None:
    """Raise an error unless a model can be saved there with no loss.

    `contents` are its files, or None while it is still to be learned.
    """
    target = at_home(path)
    if not target.absolute().parent.is_dir():
        raise ModelError(f"{path}: the folder {target.parent} does not exist")
    if target.exists() and not target.is_dir():
        raise ModelError(f"{path}: a model is a folder, and this is a file")
    if force:
        return
    hint = f"name a new or empty folder, {OR_FORCE}"
    of_model = {file.relative_to(target).parts[0] for file in folder.files_in(target)}
    for name in sorted(file.name for file in target.glob("*")):
        if name not in of_model and not name.startswith("."):
            raise ModelError(
                f"{path}: the folder holds {name}, which is no part of a model", hint=hint
            )
    for name in folder.edits_lost(target, contents):
        cause = f"{target / name}: these rules may have been edited, and the edits would be lost"
        raise ModelError(cause, hint=hint)


def as_seen(model: StoredModel, corpus: Corpus, input: Corpus | None) -> Corpus:
    """The graphs that a model's rules get in `apply`."""
    shards = corpus.pipeline.in_scope("sentence")  # as the model was trained
    if input is not None:
        given, parses = shards, input.pipeline

        def joined() -> Iterator[Shard]:
            seen, is_grafted = _joined(model, given, parses)
            return map(Graft.parsed, seen) if is_grafted else seen

        shards = Pipeline[Shard](Generated(joined, parses.is_streamed))
    if finds_entities(model.task):
        shards = (shards if input is not None else shards.by_document()).through(
            partial(map, unannotated)
        )
    return Corpus(shards)


def _joined(
    model: StoredModel, corpus: Iterable[Shard], parses: Iterable[Shard]
) -> tuple[Iterator[Any], bool]:
    """The shards that the model rewrites or, with True, the grafts of a corpus on its parses."""
    corpus, parses = iter(corpus), iter(parses)
    first, parsed = list(islice(corpus, 1)), list(islice(parses, 1))
    corpus, parses = chain(first, corpus), chain(parsed, parses)
    if first and takes_roles(first[0], model.steps_to_apply(), *parsed):
        return grafts(list(corpus), list(parses)), True
    if first and parsed and takes_documents(*first, *parsed):
        return reparsed(corpus, whole_shards(parses)), False
    return (parse for parse, _ in paired_by_position(parses, corpus)), False


def _applied(
    model: StoredModel,
    confidence: float,
    is_recorded: bool,
    needs_syntax: bool,
    shard: Shard,
    report: Report,
) -> Shard:
    has_syntax = not needs_syntax or check_syntax(shard, model.steps_to_apply(), report)
    if not has_syntax and len(shard.words) and PARSES.keys() & model.input_check().needs:
        raise ModelError(NO_SYNTAX.format(first=shard.layout.place(0)))
    if model.sees_gold_roles and len(shard.adjacency(("role",)).edges):
        report.warn(SEES_GOLD_ROLES, category=AnnotationWarning)
    log = EditLog()
    applier = Applier(model, confidence, log.add if is_recorded else None)
    try:
        result = applier.rewrite(shard, report.see) if has_syntax else applier.rewrite(shard)
    except RewriteError as error:  # input of the wrong kind is the likeliest cause
        lacks = (str(warning) for check in report.checks for warning in check.warnings())
        error.hint = "\n".join(filter(None, [error.hint, *lacks]))
        raise
    report.add_losses(applier.losses)
    if applier.fallbacks:
        report.warn(NO_CHOICE, count=applier.fallbacks, category=RuntimeWarning)
    if is_recorded:
        report.add_detail(log.take())
    return result


def labelled_corpus(
    apply: Callable[[Shard, Report], Shard], layers: frozenset[str], graft: Graft, report: Report
) -> Shard:
    """The graft's corpus, with the `layers` that are found on its parses."""
    corpus = graft.corpus
    result = graft.restored(apply(graft.parsed(), report), layers)
    faults = new_faults(corpus.layout.faults(result), corpus.layout.faults(corpus))
    refuse(result, faults, corpus.layout.format)
    return result
