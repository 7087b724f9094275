"""What can be asked about each match: an expression, a condition, or where its sentence is."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import polars as pl

from logicgraph.api.rules import Pattern, parse_pattern
from logicgraph.engine.answers import GRAPH, Answers, Engine
from logicgraph.errors import RuleError
from logicgraph.explaining.typos import TypoCheck
from logicgraph.formats import layers
from logicgraph.formats.documents import meta_column
from logicgraph.graph.arrays import find_rows, mask_of
from logicgraph.graph.shard import Shard
from logicgraph.language import core
from logicgraph.language.builtins import PREDICATES
from logicgraph.language.sorts import signature
from logicgraph.language.syntax import Source, Syntax, parse
from logicgraph.report import Report
from logicgraph.view.text import tables
from logicgraph.view.text.terminal import as_text

Reader: TypeAlias = Callable[[Answers], pl.Series]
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
        return lambda answers: tables.typed(answers, self.expression)


@dataclass(frozen=True)
class Provenance:
    """The `file`, `document` or `sent_id` of a match."""

    name: str
    type = pl.String

    def reader(self, shard: Shard) -> Reader:
        values = meta_column(shard, self.name)
        return lambda answers: values.gather(answers[GRAPH])


@dataclass(frozen=True)
class Condition:
    """Whether a condition holds, such as `V << O`."""

    failing: Pattern
    """`PATTERN, not { CONDITION }`, which has the matches for which it does not."""
    engine: Engine
    type = pl.Boolean

    def reader(self, shard: Shard) -> Reader:
        unfolded = layers.unfolded(shard, self.failing.types)
        failing = self.engine(unfolded).answers(self.failing.query)

        def holds(answers: Answers) -> pl.Series:
            near = failing.rows(mask_of(answers[GRAPH], shard.graph_count)[failing[GRAPH]])
            return pl.Series(find_rows(answers.table(), near.table()) < 0)

        return holds

    @property
    def alone(self) -> core.Query:
        """The condition without the pattern, whose typos are told by the search."""
        return replace(self.failing.query, body=self.failing.query.body[-1:])


Column: TypeAlias = Value | Provenance | Condition


@dataclass(frozen=True)
class Columns:
    """Some columns, by their names in a table."""

    named: dict[str, Column]

    @classmethod
    def parse(cls, texts: dict[str, str], pattern: Pattern, engine: Engine) -> "Columns":
        return cls({name: _column(text, pattern, engine) for name, text in texts.items()})

    @property
    def schema(self) -> dict[str, type[pl.DataType]]:
        return {name: column.type for name, column in self.named.items()}

    @property
    def expressions(self) -> dict[str, core.Expression]:
        return {name: c.expression for name, c in self.named.items() if isinstance(c, Value)}

    @property
    def needs_text(self) -> bool:
        return any(layers.needs_text(condition.failing.types) for condition in self._conditions)

    def new_report(self) -> Report:
        """A report that warns of what the columns read and the corpus lacks."""
        read = self.expressions.values()
        return Report(checks=[TypoCheck([c.alone for c in self._conditions], read=read)])

    def show(self, shard: Shard, report: Report) -> None:
        """Let that report see a shard, with the layers that the columns name."""
        types = frozenset[str]().union(*(c.failing.types for c in self._conditions))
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
    def _conditions(self) -> list[Condition]:
        return [column for column in self.named.values() if isinstance(column, Condition)]


def listed(texts: str | Sequence[str]) -> list[str]:
    """One text or several, each once."""
    return [texts] if isinstance(texts, str) else list(dict.fromkeys(texts))


def _column(text: str, pattern: Pattern, engine: Engine) -> Column:
    if text.strip() in PROVENANCE:
        return Provenance(text.strip())
    (body,) = parse(Source(SOURCE, text), "query").parts
    if _is_condition(body, pattern):
        return Condition(_failing(pattern, body), engine)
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
    """The pattern with the condition negated. An error has its place in the condition."""
    names = [part for part in condition.walk() if part.kind == "VARIABLE"]
    if names and {name.text for name in names}.isdisjoint(pattern.variables):
        cause = f"{condition.written} names no variable of the pattern"
        raise names[0].error(cause, "for any node of the sentence, write _")
    opening = pattern.query.syntax.parts[0].written + ", not {\n"
    try:
        text = opening + condition.source.text[: condition.end] + "\n}"
        return parse_pattern(text, pattern.rules)
    except RuleError as error:
        if not error.place or (line := error.place.line - opening.count("\n")) < 1:
            raise
        place = replace(error.place, path=SOURCE, line=line)
        raise RuleError(error.cause, place, error.hint) from None
