"""Checks a corpus against forbids, and explains matches, edits and plans."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from logicgraph.api.corpus import Corpus, Paths, as_corpus
from logicgraph.api.match import Match
from logicgraph.api.passes import derive
from logicgraph.api.rules import Pattern, Rules, as_rules, parse_pattern
from logicgraph.api.warnings import warn
from logicgraph.engine.answers import GRAPH
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.engine.plans import Plan, measure
from logicgraph.engine.spelling import Spelling
from logicgraph.errors import CorpusError, RuleError, did_you_mean
from logicgraph.graph.arrays import Ids, concatenate
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import select
from logicgraph.language.core import Query
from logicgraph.language.rules import Named
from logicgraph.rewriting.choose import Occurrences
from logicgraph.rewriting.rewriter import Rewriter
from logicgraph.view import violations
from logicgraph.view.names import Names
from logicgraph.view.proofs import Explainer, Explanation

DEFAULT_LIMIT = 5


class Violation(NamedTuple):
    forbid: str
    match: Match


class Violations:
    """The matches of some forbids, in corpus order. It is false if there are none."""

    def __init__(self, forbids: list[Named], shards: Iterable[Shard]) -> None:
        self.names = list(dict.fromkeys(forbid.name for forbid in forbids))

        def search() -> Iterator[violations.Found]:
            for shard in _spelt(shards, Spelling(forbid.query for forbid in forbids)):
                solver = Columnar(shard)
                every = ((forbid.name, solver.answers(forbid.query)) for forbid in forbids)
                if found := [(name, some.in_order()) for name, some in every if len(some)]:
                    yield found

        self.found = derive(shards, search)
        """For each shard that has any."""

    def __len__(self) -> int:
        return sum(self.counts().values())

    def __iter__(self) -> Iterator[Violation]:
        for found in self.found:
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
        for _ in self.counted(counts):
            pass
        return counts

    def counted(self, counts: dict[str, int]) -> Iterator[violations.Found]:
        """One pass over `found`, which adds to the counts as it goes."""
        for found in self.found:
            for name, answers in found:
                counts[name] += len(answers)
            yield found

    def to_polars(self) -> pl.DataFrame:
        return pl.concat(list(violations.tables_of(self.found)))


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
        shards = _spelt(as_corpus(corpus).shards, Spelling([query]))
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
            _spelt(as_corpus(corpus).shards, Spelling(rules=every_rule)), sentence, touched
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
    for shard in _spelt(as_corpus(corpus).shards, Spelling([query])):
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


def _spelt(shards: Iterable[Shard], spelling: Spelling) -> Iterator[Shard]:
    for shard in shards:
        spelling.see(shard)
        yield shard
    warn(spelling.doubts())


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
