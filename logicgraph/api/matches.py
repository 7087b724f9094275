"""All the matches of a pattern in a corpus."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np
import polars as pl

from logicgraph.api.jobs import Job, Shown, search, viewed
from logicgraph.api.match import Match
from logicgraph.api.notebook import Drawn
from logicgraph.api.passes import Stream, derive
from logicgraph.api.rules import Pattern
from logicgraph.engine.answers import Answers, Engine
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.errors import RuleError
from logicgraph.explaining.typos import TypoCheck
from logicgraph.graph.shard import Shard
from logicgraph.language.core import Expression, Query
from logicgraph.view.names import Names
from logicgraph.view.text import tables

ROWS_KEPT_APART = 500_000
"""The counts of shards are added up whenever they have so many rows."""


class Matches(Drawn):
    """They are put in corpus order only when they are looked at: counting needs no order."""

    def __init__(self, pattern: Pattern, answers: Iterable[Answers]) -> None:
        self.pattern = pattern
        self.answers = answers
        """Shard by shard, in no order within a shard."""

    @classmethod
    def find(
        cls, pattern: Pattern, shards: Iterable[Shard], engine: Engine = Columnar
    ) -> "Matches":
        query, locked = pattern.query, engine is not Columnar
        job = Job(partial(_answers, engine, query), [TypoCheck([query])], True, locked)
        return cls(pattern, search(shards, job))

    def __len__(self) -> int:
        return sum(viewed(self.answers, len))

    def __iter__(self) -> Iterator[Match]:
        for answers in self.in_order():
            names = Names(answers.shard)
            yield from (Match(answers, row, names) for row in range(len(answers)))

    def __repr__(self) -> str:
        size = "streamed" if isinstance(self.answers, Stream) else f"{len(self):,}"
        return f"<Matches of {self.pattern.text}: {size}>"

    def in_order(self) -> Iterator[Answers]:
        return (answers.in_order() for answers in self.answers if len(answers))

    def head(self, count: int) -> "Matches":
        """The first matches. A streamed corpus is read no further than they need."""

        def first() -> Iterator[Answers]:
            wanted, found = count, self.in_order()
            while wanted > 0 and (answers := next(found, None)):
                yield answers.rows(np.arange(min(wanted, len(answers))))
                wanted -= len(answers)

        return Matches(self.pattern, derive(self.answers, first))

    def to_polars(self, *expressions: str) -> pl.DataFrame:
        """A row per match, with a further column for each expression, such as `V.lemma`."""
        return pl.concat(list(self.tables(*expressions)))

    def tables(self, *expressions: str) -> Iterator[pl.DataFrame]:
        """The rows of `to_polars`, shard by shard. The last table is empty."""
        schema = tables.schema(self.pattern.query)
        extra = [text for text in dict.fromkeys(expressions) if text not in schema]
        yield from (table for table in self._shown(extra, _table) if table is not None)
        yield pl.DataFrame(schema=schema | dict.fromkeys(extra, pl.String))

    def group_by(self, *expressions: str) -> pl.DataFrame:
        """The `count` of matches per value of the expressions, the most frequent first."""
        keys = list(dict.fromkeys(expressions))
        if not keys:
            raise RuleError("nothing to group by", hint="name an expression, such as V.lemma")
        # Polars reads some column names as patterns, so the user's come in last.
        columns = [str(number) for number in range(len(keys))]
        counts = [pl.DataFrame(schema=dict.fromkeys(columns, pl.String) | {"count": pl.Int64})]
        for table in self._shown(keys, _counts):
            counts.append(table)
            if sum(map(len, counts[1:])) > len(counts[0]) + ROWS_KEPT_APART:
                counts = [pl.concat(counts).group_by(columns).sum()]
        total = pl.concat(counts).group_by(columns).sum()
        total = total.sort(-pl.col("count"), *columns, nulls_last=True)
        return total.rename(dict(zip(columns, keys, strict=True)))

    def _shown(
        self, texts: list[str], view: Callable[[dict[str, Expression], Answers], Shown]
    ) -> Iterator[Shown]:
        expressions = {text: self.pattern.expression(text) for text in texts}
        spelling = TypoCheck(read=expressions.values())
        return viewed(self.answers, partial(view, expressions), [spelling])


def _answers(engine: Engine, query: Query, shard: Shard) -> Answers:
    return engine(shard).answers(query)


def _table(expressions: dict[str, Expression], answers: Answers) -> pl.DataFrame | None:
    if not len(answers):
        return None
    answers = answers.in_order()
    values = {text: tables.shown(answers, expression) for text, expression in expressions.items()}
    return tables.of_matches(answers).with_columns(**values)


def _counts(expressions: dict[str, Expression], answers: Answers) -> pl.DataFrame:
    values = (tables.shown(answers, expression) for expression in expressions.values())
    table = pl.DataFrame({str(number): column for number, column in enumerate(values)})
    return table.group_by(table.columns).agg(count=pl.len().cast(pl.Int64))
