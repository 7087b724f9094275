"""Checks a corpus against forbids, and explains matches, edits and plans."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from logicgraph.api.corpus import Corpus, Paths, as_corpus
from logicgraph.api.jobs import Job, Shown, search, viewed, watched
from logicgraph.api.match import Match
from logicgraph.api.rules import Pattern, Rules, as_rules, parse_pattern
from logicgraph.engine.answers import GRAPH
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.errors import CorpusError, RuleError, did_you_mean
from logicgraph.explaining.plans import Plan, measure
from logicgraph.explaining.typos import TypoCheck
from logicgraph.graph.arrays import Ids, concatenate
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import select
from logicgraph.language.core import Query
from logicgraph.language.rules import Named
from logicgraph.rewriting.choose import Occurrences
from logicgraph.rewriting.rewriter import Rewriter
from logicgraph.view.names import Names
from logicgraph.view.text import violations
from logicgraph.view.text.proofs import Explainer, Explanation

DEFAULT_LIMIT = 5


class Violation(NamedTuple):
    forbid: str
    match: Match


class Violations:
    """The matches of some forbids, in corpus order. It is false if there are none."""

    def __init__(self, forbids: list[Named], shards: Iterable[Shard]) -> None:
        self.names = list(dict.fromkeys(forbid.name for forbid in forbids))
        queries = [(forbid.name, forbid.query) for forbid in forbids]
        spelling = TypoCheck(forbid.query for forbid in forbids)
        self.found = search(shards, Job(partial(_broken, queries), [spelling], reads_only=True))
        """Shard by shard."""

    def __len__(self) -> int:
        return sum(self.counts().values())

    def __iter__(self) -> Iterator[Violation]:
        for found in filter(None, self.found):
            names = Names(found[0][1].shard)
            rows = [
                (graph, Violation(name, Match(answers, row, names)))
                for name, answers in found
                for row, graph in enumerate(answers[GRAPH].tolist())
            ]
            yield from (violation for _, violation in sorted(rows, key=lambda row: row[0]))

    def counts(self) -> dict[str, int]:
        """Per forbid, the unbroken ones too."""
        counts = dict.fromkeys(self.names, 0)
        for _ in self.shown(len, counts):
            pass
        return counts

    def shown(
        self, view: Callable[[violations.Found], Shown], counts: dict[str, int]
    ) -> Iterator[Shown]:
        """The view of each shard that has violations. The pass adds to the counts as it goes."""
        for own, shown in filter(None, viewed(self.found, partial(_counted, view))):
            for name, count in own:
                counts[name] += count
            yield shown

    def tables(self, counts: dict[str, int]) -> Iterator[pl.DataFrame]:
        """The last table is empty."""
        yield from self.shown(violations.table, counts)
        yield pl.DataFrame(schema=violations.SCHEMA)

    def to_polars(self) -> pl.DataFrame:
        return pl.concat(list(self.tables(dict.fromkeys(self.names, 0))))


def _broken(queries: list[tuple[str, Query]], shard: Shard) -> violations.Found:
    solver = Columnar(shard)
    every = ((name, solver.answers(query)) for name, query in queries)
    return [(name, answers.in_order()) for name, answers in every if len(answers)]


def _counted(
    view: Callable[[violations.Found], Shown], found: violations.Found
) -> tuple[list[tuple[str, int]], Shown] | None:
    return ([(name, len(answers)) for name, answers in found], view(found)) if found else None


def check(
    corpus: Corpus | Paths, rules: Rules | str | Path, skip: Iterable[str] = ()
) -> Violations:
    """The violations of the forbids of a rule file, but for those named. No rule is run."""
    program, skip = as_rules(rules).program, [skip] if isinstance(skip, str) else list(skip)
    _require("forbid", skip, [forbid.name for forbid in program.forbids], program.source.path)
    forbids = [forbid for forbid in program.forbids if forbid.name not in skip]
    if not forbids:
        hint = 'write forbid NAME: BODY. or import "ud/checks.lg".'
        raise RuleError(f"{program.source.path} leaves no forbid to check", hint=hint)
    return Violations(forbids, as_corpus(corpus).shards)


def why(
    corpus: Corpus | Paths,
    pattern: str | Pattern,
    rules: Rules | str | Path | None = None,
    *,
    sentence: str | None = None,
    limit: int | None = DEFAULT_LIMIT,
) -> list[Explanation]:
    """A proof of each of the first matches, in the whole corpus or in one sentence."""
    query = _query(pattern, rules)

    def explanations() -> Iterator[Explanation]:
        shards = watched(as_corpus(corpus).shards, [TypoCheck([query])])
        for one in _sentences(shards, sentence, lambda s: Columnar(s).answers(query)[GRAPH]):
            explainer = Explainer(one)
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
    program, every_rule = as_rules(rules).program, list(as_rules(rules).by_name().values())
    _require("rule", [rule] if rule else [], [r.name for r in every_rule], program.source.path)
    if not every_rule:
        raise RuleError(f"{program.source.path} holds no rule to run")

    def applied(shard: Shard) -> Iterator[Occurrences]:
        for change in Rewriter(program).changes(program.steps, shard):
            yield from (some for some in change.occurrences if rule in (None, some.rule.name))

    def touched(shard: Shard) -> Ids:
        return concatenate([some.matches[GRAPH] for some in applied(shard)])

    def explanations() -> Iterator[Explanation | None]:
        for one in _sentences(
            watched(as_corpus(corpus).shards, [TypoCheck(rules=every_rule)]), sentence, touched
        ):
            for some in applied(one):
                explainer = Explainer(some.matches.shard)
                yield from (explainer.edit(some.rule, some.matches, n) for n in range(len(some)))

    return list(islice(filter(None, explanations()), limit))


def explain(
    corpus: Corpus | Paths, pattern: str | Pattern, rules: Rules | str | Path | None = None
) -> Plan:
    """Run a query, and return its steps with the rows that went into and out of each."""
    query, plan = _query(pattern, rules), Plan("sentences in, matches out")
    for shard in watched(as_corpus(corpus).shards, [TypoCheck([query])]):
        measure(query, shard, plan)
    return plan


def _query(pattern: str | Pattern, rules: Rules | str | Path | None) -> Query:
    if isinstance(pattern, str):
        return parse_pattern(pattern, rules).query
    return pattern.query if rules is None else _query(pattern.text, rules)


def _require(kind: str, names: list[str], known: list[str], path: str) -> None:
    for name in names:
        if name not in known:
            raise RuleError(f"{path} has no {kind} named {name}", hint=did_you_mean(name, known))


def _sentences(
    shards: Iterable[Shard], name: str | None, candidates: Callable[[Shard], Ids]
) -> Iterator[Shard]:
    """Each as a shard of its own: those of that name or, without a name, the candidates."""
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
