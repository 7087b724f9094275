"""What can be asked about each match: an expression, a condition, or where its sentence is."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.api.corpus_wide import informing
from logicgraph.api.rules import Pattern, parse_pattern
from logicgraph.engine.answers import GRAPH, Answers, Engine
from logicgraph.engine.derived import column_of
from logicgraph.engine.informed import WithTables
from logicgraph.errors import RuleError
from logicgraph.explaining.typos import TypoCheck
from logicgraph.formats import layers
from logicgraph.formats.documents import meta_column
from logicgraph.graph.arrays import find_rows, mask_of
from logicgraph.graph.shard import Shard
from logicgraph.language import core
from logicgraph.language.builtins import PREDICATES
from logicgraph.language.sorts import signature
from logicgraph.language.strata import gathered
from logicgraph.language.syntax import Source, Syntax, parse
from logicgraph.pipeline import Pipeline
from logicgraph.report import Report
from logicgraph.view.text import tables
from logicgraph.view.text.terminal import as_text

Reader: TypeAlias = Callable[[Answers], "pl.Series"]
"""Gives the values of a column for some matches in one shard."""

PROVENANCE = ("file", "document", "sent_id")
SOURCE = "<expression>"


@dataclass(frozen=True)
class Value:
    """An expression, such as `V.lemma`."""

    expression: core.Expression
    query: core.Query

    @property
    def type(self) -> type[pl.DataType]:
        return tables.type_of(self.query, self.expression)

    def reader(self, shard: Shard) -> Reader:
        if not isinstance(read := self.expression, core.Get) or self.type != pl.String:
            return lambda answers: tables.typed(answers, self.expression)
        # The lemmas of the matches are parsed in a fraction of the time that all would take.
        column = column_of(shard, read.name)
        return lambda answers: shard.symbols.decode(column.peek(answers[read.object]))


@dataclass(frozen=True)
class Provenance:
    """The `file`, `document` or `sent_id` of a match."""

    name: str

    @property
    def type(self) -> type[pl.DataType]:
        return pl.String

    def reader(self, shard: Shard) -> Reader:
        values = meta_column(shard, self.name)
        return lambda answers: values.gather(answers[GRAPH])


@dataclass(frozen=True)
class Condition:
    """Whether a condition holds, such as `V << O`."""

    extended: Pattern
    """`PATTERN, not { CONDITION }`, which has the matches for which it does not."""
    engine: Engine

    @property
    def type(self) -> type[pl.DataType]:
        return pl.Boolean

    def reader(self, shard: Shard) -> Reader:
        unfolded = layers.unfolded(shard, self.extended.types)
        failing = self.engine(unfolded).answers(self.extended.query)

        def holds(answers: Answers) -> pl.Series:
            near = failing.rows(mask_of(answers[GRAPH], shard.graph_count)[failing[GRAPH]])
            return pl.Series(find_rows(answers.table(), near.table()) < 0)

        return holds


@dataclass(frozen=True)
class Aggregated:
    """An expression with an aggregate, such as `count all { W[lemma="{V.lemma}"] }`."""

    extended: Pattern
    """`PATTERN, optional { Name = EXPRESSION }`, whose last variable has the value."""
    engine: Engine

    @property
    def type(self) -> type[pl.DataType]:
        return tables.type_of(self.extended.query, self.extended.variables[-1])

    def reader(self, shard: Shard) -> Reader:
        unfolded = layers.unfolded(shard, self.extended.types)
        valued = self.engine(unfolded).answers(self.extended.query)

        def values(answers: Answers) -> pl.Series:
            near = valued.rows(mask_of(answers[GRAPH], shard.graph_count)[valued[GRAPH]])
            rows = find_rows(answers.table(), near.table()[:-1])
            return tables.typed(near.rows(rows), self.extended.variables[-1])

        return values


Column: TypeAlias = Value | Provenance | Condition | Aggregated


@dataclass(frozen=True)
class Columns:
    """Some columns, by their names in a table."""

    named: dict[str, Column]
    engine: WithTables | None = None
    """That of the columns that run a query of their own."""

    @classmethod
    def parse(cls, texts: dict[str, str], pattern: Pattern, engine: Engine) -> Columns:
        informed = WithTables(engine)
        named = {name: _column(text, pattern, informed) for name, text in texts.items()}
        return cls(named, informed)

    def informing(self, shards: Pipeline[Shard]) -> Pipeline[Shard]:
        """The shards, such that each `all` of the columns has its table in a pass over them."""
        queries = [pattern.query for pattern in self._extended if gathered(pattern.query)]
        return informing(shards, self.engine, queries) if self.engine and queries else shards

    @property
    def schema(self) -> dict[str, type[pl.DataType]]:
        return {name: column.type for name, column in self.named.items()}

    @property
    def expressions(self) -> dict[str, core.Expression]:
        return {name: c.expression for name, c in self.named.items() if isinstance(c, Value)}

    @property
    def needs_text(self) -> bool:
        return any(layers.needs_text(pattern.types) for pattern in self._extended)

    def new_report(self) -> Report:
        """A report that warns of what the columns read and the corpus lacks."""
        read = self.expressions.values()
        # The typos of the pattern itself are told by the search.
        added = [replace(p.query, body=p.query.body[-1:]) for p in self._extended]
        return Report(checks=[TypoCheck(added, read=read)])

    def show(self, shard: Shard, report: Report) -> None:
        """Let that report see a shard, with the layers that the columns name."""
        types = frozenset[str]().union(*(pattern.types for pattern in self._extended))
        report.see(layers.unfolded(shard, types))

    def reader(self, shard: Shard) -> Callable[[Answers], list[pl.Series]]:
        readers = {name: column.reader(shard) for name, column in self.named.items()}
        return lambda answers: [read(answers).alias(name) for name, read in readers.items()]

    def having(self, values: Mapping[str, str | None], answers: Answers) -> Answers:
        """The answers for which each column is written as its value."""
        columns = self.reader(answers.shard)(answers)
        equal = [as_text(c).str.normalize("NFC").eq_missing(values[c.name]) for c in columns]
        return answers.rows(np.all(equal, axis=0))

    @property
    def _extended(self) -> list[Pattern]:
        return [c.extended for c in self.named.values() if isinstance(c, Condition | Aggregated)]


def listed(texts: str | Sequence[str]) -> list[str]:
    """One text or several, each once."""
    return [texts] if isinstance(texts, str) else list(dict.fromkeys(texts))


def _column(text: str, pattern: Pattern, engine: Engine) -> Column:
    if text.strip() in PROVENANCE:
        return Provenance(text.strip())
    (body,) = parse(Source(SOURCE, text), "query").parts
    if _is_condition(body, pattern):
        return Condition(_failing(pattern, body), engine)
    if any(part.kind == "aggregate" for part in body.walk()):
        name = "V" * len(pattern.text + text)  # too long to be one of the user's
        return Aggregated(_extend(pattern, f"optional {{ {name} =", body), engine)
    return Value(pattern.expression(text), pattern.query)


def _is_condition(body: Syntax, pattern: Pattern) -> bool:
    match body.parts:
        case [Syntax("chain", [Syntax("call" | "NAME") as call])]:
            defined = pattern.rules.program.predicates if pattern.rules else {}
            return signature(call) in defined or signature(call)[0] in PREDICATES
        case [Syntax("chain", [only])]:
            return only.kind == "node"
    return True


def _failing(pattern: Pattern, condition: Syntax) -> Pattern:
    """The pattern with the condition negated."""
    names = [part for part in condition.walk() if part.kind == "VARIABLE"]
    if names and {name.text for name in names}.isdisjoint(pattern.variables):
        cause = f"{condition.written} names no variable of the pattern"
        raise names[0].error(cause, "for any node of the sentence, write _")
    return _extend(pattern, "not {", condition)


def _extend(pattern: Pattern, block: str, condition: Syntax) -> Pattern:
    """The pattern with a block that begins so. An error has its place in the condition."""
    opening = f"{pattern.query.syntax.parts[0].written}, {block}\n"
    try:
        text = opening + condition.source.text[: condition.end] + "\n}"
        return parse_pattern(text, pattern.rules)
    except RuleError as error:
        if not error.place or (line := error.place.line - opening.count("\n")) < 1:
            raise
        place = replace(error.place, path=SOURCE, line=line)
        raise RuleError(error.cause, place, error.hint) from None
