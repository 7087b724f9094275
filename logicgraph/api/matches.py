"""All the matches of a pattern in a corpus."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from logicgraph.api.match import Match
from logicgraph.api.notebook import Drawn
from logicgraph.api.passes import Stream, derive
from logicgraph.api.rules import Pattern
from logicgraph.api.warnings import warn
from logicgraph.engine.answers import Answers, Engine
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.engine.spelling import Spelling
from logicgraph.errors import RuleError
from logicgraph.graph.shard import Shard
from logicgraph.view import tables
from logicgraph.view.names import Names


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
        def answers() -> Iterator[Answers]:
            spelling = Spelling([pattern.query])
            for shard in shards:
                spelling.see(shard)
                yield engine(shard).answers(pattern.query)
            warn(spelling.doubts())

        return cls(pattern, derive(shards, answers))

    def __len__(self) -> int:
        return sum(map(len, self.answers))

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
        for answers, values in self._evaluate(extra, self.in_order()):
            yield tables.of_matches(answers).with_columns(**values)
        yield pl.DataFrame(schema=schema | dict.fromkeys(extra, pl.String))

    def group_by(self, *expressions: str) -> pl.DataFrame:
        """The `count` of matches per value of the expressions, the most frequent first."""
        keys = list(dict.fromkeys(expressions))
        if not keys:
            raise RuleError("nothing to group by", hint="name an expression, such as V.lemma")
        # Polars reads some column names as patterns, so the user's come in last.
        columns = [str(number) for number in range(len(keys))]
        counts = [pl.DataFrame(schema=dict.fromkeys(columns, pl.String) | {"count": pl.Int64})]
        for _, values in self._evaluate(keys, self.answers):
            table = pl.DataFrame(dict(zip(columns, values.values(), strict=True)))
            counts.append(table.group_by(columns).agg(count=pl.len().cast(pl.Int64)))
        total = pl.concat(counts).group_by(columns).sum()
        total = total.sort(-pl.col("count"), *columns, nulls_last=True)
        return total.rename(dict(zip(columns, keys, strict=True)))

    def _evaluate(
        self, texts: list[str], found: Iterable[Answers]
    ) -> Iterator[tuple[Answers, dict[str, pl.Series]]]:
        expressions = {text: self.pattern.expression(text) for text in texts}
        spelling = Spelling(read=expressions.values())
        for answers in found:
            spelling.see(answers.shard)
            yield answers, {text: tables.shown(answers, e) for text, e in expressions.items()}
        warn(spelling.doubts())
