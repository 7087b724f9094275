"""Checks a corpus against forbids."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TypeAlias, TypeVar

import polars as pl

from logicgraph.api.corpus import Corpus, Paths, as_corpus
from logicgraph.api.corpus_wide import with_tables
from logicgraph.api.match import Match
from logicgraph.api.results import TEXT, Chunks, palette_for, result_format
from logicgraph.api.rules import Rules, as_rules
from logicgraph.api.scopes import scoped
from logicgraph.engine.answers import GRAPH, Engine
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.errors import RuleError
from logicgraph.explaining.typos import TypoCheck
from logicgraph.files import Input
from logicgraph.formats import layers
from logicgraph.graph.shard import Shard
from logicgraph.language.core import Query
from logicgraph.language.rules import Named
from logicgraph.language.types import types_asked
from logicgraph.output.transaction import transaction
from logicgraph.pipeline import Pipeline
from logicgraph.pipeline.stage import Stage
from logicgraph.report import Report
from logicgraph.view.names import Names
from logicgraph.view.text import violations
from logicgraph.view.text.tables import SERIALISERS

Shown = TypeVar("Shown")
View: TypeAlias = Callable[[violations.Found], Iterable[Shown]]


class Violation(NamedTuple):
    forbid: str
    match: Match


class Violations:
    """The matches of some forbids, in corpus order. It is false if there are none."""

    def __init__(
        self, forbids: list[Named], shards: Pipeline[Shard], engine: Engine = Columnar
    ) -> None:
        self._names = list(dict.fromkeys(forbid.name for forbid in forbids))
        types = types_asked(forbid.query for forbid in forbids)
        search = Stage(
            partial(_broken, engine, [(forbid.name, forbid.query) for forbid in forbids], types),
            lambda: Report(checks=[TypoCheck(forbid.query for forbid in forbids)]),
            needs_text=layers.needs_text(types),
            gives_shard=True,
        )
        self._found = shards.then(search).settled()

    def __len__(self) -> int:
        return sum(self.counts().values())

    def __iter__(self) -> Iterator[Violation]:
        for found in filter(None, self._found):
            names = Names(found[0][1].shard)
            rows = [
                (graph, Violation(name, Match(answers, row, names)))
                for name, answers in found
                for row, graph in enumerate(answers[GRAPH].tolist())
            ]
            yield from (violation for _, violation in sorted(rows, key=lambda row: row[0]))

    def inputs(self) -> Iterable[Input]:
        return self._found.inputs()

    def counts(self) -> dict[str, int]:
        """The number of violations of each forbid, the unbroken ones too."""
        report = self._new_report()
        deque(self._shown(_nothing, report), maxlen=0)
        return report.counts

    def to_polars(self) -> pl.DataFrame:
        return pl.concat(list(self._tables(self._new_report())))

    def write(
        self, path: str | Path, format: str | None = None, *, force: bool = False
    ) -> dict[str, int]:
        """Write the violations as "text", "tsv" or "json", and return their `counts`."""
        format, report = result_format(path, format), self._new_report()
        with (
            transaction(self, force=force) as output,
            output.open(path, hold_back=False, coloured=format == TEXT) as stream,
        ):
            if format == TEXT:
                lines = partial(violations.listing, palette=palette_for(path))
                stream.writelines(self._shown(lines, report))
            else:
                stream.writelines(SERIALISERS[format](self._tables(report)))
        return report.counts

    def _new_report(self) -> Report:
        return Report(counts=dict.fromkeys(self._names, 0))

    def _shown(self, view: View[Shown], report: Report) -> Iterator[Shown]:
        """The chunks of each shard's view. The pass counts the violations into the report."""
        return chain.from_iterable(self._found.then(Stage(partial(_counted, view), lambda: report)))

    def _tables(self, report: Report) -> Iterator[pl.DataFrame]:
        yield from self._shown(violations.in_tables, report)
        yield pl.DataFrame(schema=violations.SCHEMA)


def _broken(
    engine: Engine, queries: list[tuple[str, Query]], types: Set[str], shard: Shard, report: Report
) -> violations.Found:
    report.see(shard := layers.unfolded(shard, types))
    solver = engine(shard)
    every = ((name, solver.answers(query)) for name, query in queries)
    return [(name, answers.in_order()) for name, answers in every if len(answers)]


def _nothing(_: violations.Found) -> Iterable[None]:
    return ()


def _counted(view: View[Shown], found: violations.Found, report: Report) -> Iterable[Shown]:
    for name, answers in found:
        report.count(name, len(answers))
    return Chunks(view(found)) if found else ()


def check(
    corpus: Corpus | Paths, rules: Rules | str | Path, skip: Iterable[str] = ()
) -> Violations:
    """The violations of the forbids of a rule file, but for those named. No rule is run."""
    rules, skip = as_rules(rules), [skip] if isinstance(skip, str) else list(skip)
    program = rules.program
    rules.require("forbid", skip, [forbid.name for forbid in program.forbids])
    forbids = [forbid for forbid in program.forbids if forbid.name not in skip]
    if not forbids:
        hint = 'write forbid NAME: BODY. or import "ud/checks.lg".'
        raise RuleError(f"{program.source.path} leaves no forbid to check", hint=hint)
    shards, engine = scoped(as_corpus(corpus).pipeline, Columnar, rules)
    shards, engine = with_tables(shards, engine, [forbid.query for forbid in forbids])
    return Violations(forbids, replace(shards, origin=shards.origin.using(rules)), engine)
