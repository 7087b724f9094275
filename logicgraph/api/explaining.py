"""Explains matches, edits and plans."""

from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from logicgraph.api.corpus import Corpus, Paths, as_corpus
from logicgraph.api.corpus_wide import with_tables_now
from logicgraph.api.corpus_wide_rules import with_tables_of_rules
from logicgraph.api.facts import no_corpus
from logicgraph.api.rules import Pattern, Rules, as_pattern, as_rules
from logicgraph.api.scopes import in_documents, scoped
from logicgraph.engine.answers import GRAPH, Answers
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.engine.documents import documents_of, first_sentence
from logicgraph.errors import CorpusError, ModelError, RuleError, did_you_mean
from logicgraph.explaining.plans import Plan, measure
from logicgraph.explaining.typos import TypoCheck
from logicgraph.files import at_home
from logicgraph.formats import layers
from logicgraph.graph.arrays import Ids, Mask, concatenate, mask_of
from logicgraph.graph.documents import documents_in, sentences_touched
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import select
from logicgraph.language.core import Query
from logicgraph.language.types import types_asked, types_used
from logicgraph.pipeline import Pipeline
from logicgraph.pipeline.stage import Stage
from logicgraph.report import CorpusCheck, Report
from logicgraph.rewriting.choose import Occurrences
from logicgraph.rewriting.rewriter import Rewriter
from logicgraph.view.names import Names
from logicgraph.view.text.proofs import Explainer, Explanation

if TYPE_CHECKING:
    from logicgraph.api.models import Model
    from logicgraph.learning.model.contests import Contest

DEFAULT_LIMIT, DEFAULT_FEATURES = 5, 3


def why(
    corpus: Corpus | Paths | None,
    pattern: str | Pattern,
    rules: Rules | str | Path | None = None,
    *,
    sentence: str | None = None,
    limit: int | None = DEFAULT_LIMIT,
) -> list[Explanation]:
    """A proof of each of the first matches, in the whole corpus or in one sentence.

    If the corpus is None, they are those of `query`, in the facts alone.
    """
    pattern = as_pattern(pattern, rules)
    corpus, query = _with_tables(corpus, pattern)

    def explanations() -> Iterator[Explanation]:
        shards = _watched(corpus, types_asked([query]), TypoCheck([query]), pattern.rules)
        for alone in _sentences(shards, sentence, lambda s: Columnar(s).answers(query)[GRAPH]):
            explainer = Explainer(alone)
            answers = explainer.prover.answers(query).in_order()
            answers = answers.rows(_are_in(sentence, answers))
            yield from (explainer.match(answers, row) for row in range(len(answers)))

    return list(islice(explanations(), limit))


def why_edited(
    corpus: Corpus | Paths,
    rules: "Rules | Model | str | Path",
    *,
    rule: str | None = None,
    sentence: str | None = None,
    limit: int | None = DEFAULT_LIMIT,
    features: int = DEFAULT_FEATURES,
    input: Corpus | Paths | None = None,
) -> list[Explanation]:
    """The rule and match behind each of the first edits, sentence by sentence, as they are made.

    For a model or its folder, an edit of a trained rule also has its score, its rivals, and so many
    of the strongest `features` for it and against it. `input` is as for `Model.apply`.
    """
    if not isinstance(rules, Rules | str | Path) or _is_folder(rules):
        return list(islice(_of_model(corpus, input, rules, rule, sentence, features), limit))
    if input is not None:
        raise RuleError("an input goes with a model, and these are rules")
    rules = as_rules(rules)
    program, every_rule = rules.program, list(rules.by_name().values())
    rules.require("rule", [rule] if rule else [], [known.name for known in every_rule])
    if not every_rule:
        raise RuleError(f"{program.source.path} holds no rule to run")

    read, engine = scoped(as_corpus(corpus).pipeline, Columnar, rules)
    read, engine = with_tables_of_rules(read, engine, replace(program, forbids=[]))

    def applied(shard: Shard) -> Iterator[Occurrences]:
        rewriter = Rewriter(program, engine)
        for change in rewriter.changes(program.steps, shard):
            yield from (found for found in change.occurrences if rule in (None, found.rule.name))

    def touched(shard: Shard) -> Ids:
        return concatenate([found.matches[GRAPH] for found in applied(shard)])

    def explanations() -> Iterator[Explanation]:
        shards = _watched(Corpus(read), types_used(program), TypoCheck(rules=every_rule), rules)
        for alone in _sentences(shards, sentence, touched):
            for found in applied(alone):
                yield from _of_written_rule(found.rows(_are_in(sentence, found.matches)))

    return list(islice(explanations(), limit))


def explain(
    corpus: Corpus | Paths | None, pattern: str | Pattern, rules: Rules | str | Path | None = None
) -> Plan:
    """Run a query, and return its steps with the rows that went into and out of each."""
    pattern = as_pattern(pattern, rules)
    corpus, query = _with_tables(corpus, pattern)
    graphs = "documents" if in_documents(corpus.pipeline, pattern.rules) else "sentences"
    plan = Plan(f"{graphs} in, matches out")
    for shard in _watched(corpus, types_asked([query]), TypoCheck([query]), pattern.rules):
        measure(query, shard, plan)
    return plan


def _with_tables(corpus: Corpus | Paths | None, pattern: Pattern) -> tuple[Corpus, Query]:
    """The corpus to search, and the pattern's query with the table of each `all`."""
    corpus = no_corpus(pattern) if corpus is None else as_corpus(corpus)
    shards, engine = scoped(corpus.pipeline, Columnar, pattern.rules)
    shards, query = with_tables_now(shards, engine, pattern.query)
    return Corpus(shards), query


def _is_folder(path: object) -> bool:
    return isinstance(path, str | Path) and path != "" and at_home(path).is_dir()


def _of_model(
    corpus: Corpus | Paths,
    input: Corpus | Paths | None,
    model: object,
    rule: str | None,
    sentence: str | None,
    features: int,
) -> Iterator[Explanation]:
    # Imported here, so that explaining a pattern does not load the learner.
    from logicgraph.api.models import Model, as_seen, load_model
    from logicgraph.learning.model.applying import replay
    from logicgraph.view.text.decisions import Decisions

    stored = (model if isinstance(model, Model) else load_model(str(model))).stored
    names = [known.name for known in stored.shown_rules]
    if rule is not None and rule not in names:
        raise ModelError(f"the model has no rule named {rule}", hint=did_you_mean(rule, names))
    if features < 0:
        raise ModelError(f"a number of features is 0 or more, and {features} is not")

    def applied(shard: Shard) -> "Iterator[tuple[Occurrences, Contest | None]]":
        return (step for step in replay(stored, shard) if rule in (None, step[0].rule.name))

    def touched(shard: Shard) -> Ids:
        return concatenate([found.matches[GRAPH] for found, _ in applied(shard)])

    corpus = as_seen(stored, as_corpus(corpus), None if input is None else as_corpus(input))
    for alone in _sentences(_watched(corpus, set(), stored.input_check()), sentence, touched):
        for found, contest in applied(alone):
            if contest:
                yield from Decisions(found, contest, stored, features)
            else:
                yield from _of_written_rule(found)


def _of_written_rule(found: Occurrences) -> Iterator[Explanation]:
    """The explanations of the matches that change something."""
    explainer = Explainer(found.matches.shard)
    return filter(None, (explainer.edit(found.rule, found.matches, n) for n in range(len(found))))


def _watched(
    corpus: Corpus | Paths, types: Set[str], check: CorpusCheck, rules: Rules | None = None
) -> Pipeline[Shard]:
    """The graphs of the scope, with the layers of these types. Then, what none had is warned of."""
    stage = Stage(
        partial(_seen, types), lambda: Report(checks=[check]), needs_text=True, gives_shard=True
    )
    shards = as_corpus(corpus).pipeline
    if not in_documents(shards, rules):
        return shards.then(stage)
    return shards.by_document().then(stage).through(partial(map, documents_of))


def _seen(types: Set[str], shard: Shard, report: Report) -> Shard:
    report.see(shard := layers.unfolded(shard, types))
    return shard


def _sentences(
    shards: Iterable[Shard], name: str | None, candidates: Callable[[Shard], Ids]
) -> Iterator[Shard]:
    """Graphs, each as a shard of its own: those with the sentence, or else the candidates."""
    missing = name is not None
    for shard in shards:
        for graph in np.unique(candidates(shard) if name is None else _named(shard, name)):
            missing = False
            yield select(shard, np.array([graph]))
    if missing:
        hint = "give its sent_id, or the FILE:LINE at which it begins"
        raise CorpusError(f"the corpus has no sentence {name}", hint=hint)


def _are_in(sentence: str | None, answers: Answers) -> Mask:
    """Which of the answers in a document touch a sentence of it."""
    if sentence is None or not (shard := answers.shard.sentences):
        return np.ones(len(answers), bool)
    objects = (answers[name] for name in answers.query.objects)
    rows, graphs = sentences_touched(shard, first_sentence(answers), objects)
    return mask_of(rows[np.isin(graphs, _named(shard, sentence))], len(answers))


def _named(shard: Shard, name: str) -> Ids:
    if shard.sentences:
        return documents_in(shard).take(_named(shard.sentences, name))
    names = Names(shard)
    places = names.places(np.arange(shard.graph_count))
    is_there = places["file"] + ":" + places["line"].cast(pl.String) == name
    return np.flatnonzero(is_there | names.sent_ids.eq_missing(name))
