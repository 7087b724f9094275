"""Explains matches, edits and plans."""

from collections.abc import Callable, Iterable, Iterator, Set
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl

from logicgraph.api.corpus import Corpus, Paths, as_corpus
from logicgraph.api.rules import Pattern, Rules, as_pattern, as_rules
from logicgraph.engine.answers import GRAPH
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.errors import CorpusError, RuleError
from logicgraph.explaining.plans import Plan, measure
from logicgraph.explaining.typos import TypoCheck
from logicgraph.formats import layers
from logicgraph.graph.arrays import Ids, concatenate
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import select
from logicgraph.language.types import types_asked, types_used
from logicgraph.pipeline import Pipeline
from logicgraph.pipeline.stage import Stage
from logicgraph.report import Report
from logicgraph.rewriting.choose import Occurrences
from logicgraph.rewriting.rewriter import Rewriter
from logicgraph.view.names import Names
from logicgraph.view.text.proofs import Explainer, Explanation

DEFAULT_LIMIT = 5


def why(
    corpus: Corpus | Paths,
    pattern: str | Pattern,
    rules: Rules | str | Path | None = None,
    *,
    sentence: str | None = None,
    limit: int | None = DEFAULT_LIMIT,
) -> list[Explanation]:
    """A proof of each of the first matches, in the whole corpus or in one sentence."""
    query = as_pattern(pattern, rules).query

    def explanations() -> Iterator[Explanation]:
        shards = _watched(corpus, types_asked([query]), TypoCheck([query]))
        for alone in _sentences(shards, sentence, lambda s: Columnar(s).answers(query)[GRAPH]):
            explainer = Explainer(alone)
            answers = explainer.prover.answers(query).in_order()
            yield from (explainer.match(answers, row) for row in range(len(answers)))

    return list(islice(explanations(), limit))


def why_edited(
    corpus: Corpus | Paths,
    rules: Rules | str | Path,
    *,
    rule: str | None = None,
    sentence: str | None = None,
    limit: int | None = DEFAULT_LIMIT,
) -> list[Explanation]:
    """The rule and match behind each of the first edits, sentence by sentence, as they are made."""
    rules = as_rules(rules)
    program, every_rule = rules.program, list(rules.by_name().values())
    rules.require("rule", [rule] if rule else [], [known.name for known in every_rule])
    if not every_rule:
        raise RuleError(f"{program.source.path} holds no rule to run")

    def applied(shard: Shard) -> Iterator[Occurrences]:
        for change in Rewriter(program).changes(program.steps, shard):
            yield from (found for found in change.occurrences if rule in (None, found.rule.name))

    def touched(shard: Shard) -> Ids:
        return concatenate([found.matches[GRAPH] for found in applied(shard)])

    def explanations() -> Iterator[Explanation | None]:
        shards = _watched(corpus, types_used(program), TypoCheck(rules=every_rule))
        for alone in _sentences(shards, sentence, touched):
            for found in applied(alone):
                explainer = Explainer(found.matches.shard)
                yield from (explainer.edit(found.rule, found.matches, n) for n in range(len(found)))

    return list(islice(filter(None, explanations()), limit))


def explain(
    corpus: Corpus | Paths, pattern: str | Pattern, rules: Rules | str | Path | None = None
) -> Plan:
    """Run a query, and return its steps with the rows that went into and out of each."""
    query, plan = as_pattern(pattern, rules).query, Plan("sentences in, matches out")
    for shard in _watched(corpus, types_asked([query]), TypoCheck([query])):
        measure(query, shard, plan)
    return plan


def _watched(corpus: Corpus | Paths, types: Set[str], typos: TypoCheck) -> Pipeline[Shard]:
    """The shards with the layers of these types; after the last, a warning of what none had."""
    stage = Stage(
        partial(_seen, types), lambda: Report(checks=[typos]), needs_text=True, gives_shard=True
    )
    return as_corpus(corpus).pipeline.then(stage)


def _seen(types: Set[str], shard: Shard, report: Report) -> Shard:
    report.see(shard := layers.unfolded(shard, types))
    return shard


def _sentences(
    shards: Iterable[Shard], name: str | None, candidates: Callable[[Shard], Ids]
) -> Iterator[Shard]:
    """Sentences, each as a shard of its own: those of that name or else the candidates."""
    missing = name is not None
    for shard in shards:
        for graph in np.unique(candidates(shard) if name is None else _named(shard, name)):
            missing = False
            yield select(shard, np.array([graph]))
    if missing:
        hint = "give its sent_id, or the FILE:LINE at which it begins"
        raise CorpusError(f"the corpus has no sentence {name}", hint=hint)


def _named(shard: Shard, name: str) -> Ids:
    names = Names(shard)
    places = names.places(np.arange(shard.graph_count))
    is_there = places["file"] + ":" + places["line"].cast(pl.String) == name
    return np.flatnonzero(is_there | names.sent_ids.eq_missing(name))
