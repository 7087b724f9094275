"""All the matches of a pattern in a corpus."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np
import polars as pl

from logicgraph.api.drawing import Drawable
from logicgraph.api.match import Match
from logicgraph.api.results import TEXT, Chunks, frequency_table, palette_for, result_format
from logicgraph.api.rules import Pattern
from logicgraph.engine.answers import Answers, Engine
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.errors import RuleError
from logicgraph.explaining.typos import TypoCheck
from logicgraph.files import Input
from logicgraph.formats import layers
from logicgraph.graph.shard import Shard
from logicgraph.language.core import Expression
from logicgraph.output.transaction import transaction
from logicgraph.pipeline import Pipeline
from logicgraph.pipeline.stage import Stage
from logicgraph.report import Report
from logicgraph.view.names import Names
from logicgraph.view.text import tables
from logicgraph.view.text.terminal import Palette

if TYPE_CHECKING:
    from logicgraph.view.pictures.figures import Figure

Shown = TypeVar("Shown")

ROWS_KEPT_APART = 500_000
"""The counts of shards are added up whenever they have so many rows."""


class Matches(Drawable):
    """Matches are put in corpus order only when they are looked at: counting needs no order."""

    def __init__(
        self,
        pattern: Pattern,
        answers: Pipeline[Answers],
        shards: Pipeline[Shard] | None = None,
        engine: Engine = Columnar,
    ) -> None:
        """`shards` are given if the `engine` is yet to search them: it can stop early."""
        self.pattern, self._shards, self._engine = pattern, shards, engine
        self.answers = answers
        """The matches shard by shard, in no order within a shard."""

    @classmethod
    def find(
        cls, pattern: Pattern, shards: Pipeline[Shard], engine: Engine = Columnar
    ) -> "Matches":
        search = _search(pattern, partial(_answers, engine, pattern), engine is not Columnar)
        unsearched = shards if shards.is_streamed else None
        return cls(pattern, shards.then(search).settled(), unsearched, engine)

    def __len__(self) -> int:
        return sum(self.answers.view(len) if self.is_streamed else map(len, self.answers))

    def __iter__(self) -> Iterator[Match]:
        for answers in self.answers:
            names = Names(answers.shard)
            for batch in answers.batches():
                yield from (Match(batch, row, names) for row in range(len(batch)))

    def __repr__(self) -> str:
        size = "streamed" if self.is_streamed else f"{len(self):,}"
        return f"<Matches of {self.pattern.text}: {size}>"

    @property
    def is_streamed(self) -> bool:
        return self.answers.is_streamed

    def inputs(self) -> Iterable[Input]:
        return chain(self.answers.inputs(), self.pattern.inputs())

    def in_order(self) -> Iterator[Answers]:
        return (answers.in_order() for answers in self.answers if len(answers))

    def count(self, limit: int | None = None) -> int:
        """The number of matches. A streamed corpus is read no further than the `limit` needs."""
        return sum(wanted for wanted, _ in self._first(limit, len))

    def head(self, count: int) -> "Matches":
        """The first matches. A streamed corpus is read no further than they need."""

        def first(found: Iterator[Answers]) -> Iterator[Answers]:
            wanted = count
            while wanted > 0 and (answers := next(filter(None, found), None)):
                yield answers.first(wanted)
                wanted -= len(answers)

        return Matches(self.pattern, self._at_least(count).through(first).settled())

    def to_polars(self, *expressions: str) -> pl.DataFrame:
        """A row per match, with a further column for each expression, such as `V.lemma`."""
        return pl.concat(list(self.tables(*expressions)))

    def tables(self, *expressions: str) -> Iterator[pl.DataFrame]:
        """The rows of `to_polars`, some at a time. The last table is empty."""
        schema = tables.schema(self.pattern.query)
        extra = [text for text in dict.fromkeys(expressions) if text not in schema]
        yield from chain.from_iterable(self._evaluated(extra, _tables))
        yield pl.DataFrame(schema=schema | {text: self._type_of(text) for text in extra})

    def group_by(self, *expressions: str) -> pl.DataFrame:
        """The `count` of matches per value of the expressions, the most frequent first."""
        keys = list(dict.fromkeys(expressions))
        if not keys:
            raise RuleError("nothing to group by", hint="name an expression, such as V.lemma")
        # Polars reads some column names as patterns, so the user's come in last.
        columns = [str(number) for number in range(len(keys))]
        schema = dict(zip(columns, map(self._type_of, keys), strict=True))
        counts = [pl.DataFrame(schema=schema | {"count": pl.Int64})]
        for table in chain.from_iterable(self._evaluated(keys, _counts)):
            counts.append(table)
            if sum(map(len, counts[1:])) > len(counts[0]) + ROWS_KEPT_APART:
                counts = [pl.concat(counts).group_by(columns).sum()]
        total = pl.concat(counts).group_by(columns).sum()
        total = total.sort(-pl.col("count"), *columns, nulls_last=True)
        return total.rename(dict(zip(columns, keys, strict=True)))

    def write(
        self,
        path: str | Path,
        format: str | None = None,
        *,
        group_by: str | Sequence[str] = (),
        limit: int | None = None,
        force: bool = False,
    ) -> int:
        """Write the first matches, or rows of their frequency table, and return their number.

        The format is "text", "tsv" or "json"; without one, the suffix of the path decides.
        """
        format, counts = result_format(path, format), list[int]()
        with transaction(self, force=force) as output:
            with output.open(path, hold_back=bool(group_by), coloured=format == TEXT) as stream:
                if group_by:
                    keys = [group_by] if isinstance(group_by, str) else group_by
                    table = self.group_by(*keys)[:limit]
                    stream.write(frequency_table(table, format, path))
                    return len(table)
                if format == TEXT:
                    stream.writelines(self._lines(limit, palette_for(path), counts))
                else:
                    stream.writelines(tables.SERIALISERS[format](self._rows(limit, counts)))
            return sum(counts)

    def _lines(self, limit: int | None, palette: Palette, counts: list[int]) -> Iterator[bytes]:
        """A line for each match. The number that each shard gives is added to `counts`."""
        for wanted, chunks in self._first(limit, partial(_first_lines, palette, limit)):
            counts.append(wanted)
            if limit is None:
                yield from chunks
            else:
                lines = (line + b"\n" for chunk in chunks for line in chunk.split(b"\n")[:-1])
                yield from islice(lines, wanted)

    def _rows(self, limit: int | None, counts: list[int]) -> Iterator[pl.DataFrame]:
        """Like `_lines`, as tables. The last is empty."""
        for wanted, chunks in self._first(limit, partial(_first_rows, limit)):
            counts.append(wanted)
            for table in chunks:
                yield table.head(wanted)
                if (wanted := wanted - len(table)) <= 0:
                    break
        yield pl.DataFrame(schema=tables.schema(self.pattern.query))

    def _first(
        self, limit: int | None, view: Callable[[Answers], Shown]
    ) -> Iterator[tuple[int, Shown]]:
        """For each shard with matches: how many of them are within the limit, and their view.

        Unlike `head`, this lets whoever finds the matches make the view, also in another process.
        """
        room = np.inf if limit is None else limit
        views = self._at_least(limit).view(partial(_counted, view))
        for count, shown in views if room > 0 else ():
            if shown is not None:
                yield int(min(count, room)), shown
            if (room := room - count) <= 0:
                return

    def _at_least(self, count: int | None) -> Pipeline[Answers]:
        """The matches of each shard, or only some that include its first `count`."""
        if count is None or self._shards is None:
            return self.answers
        find = partial(_enough, self._engine, count, self.pattern)
        return self._shards.then(_search(self.pattern, find, self._engine is not Columnar))

    def _type_of(self, text: str) -> type[pl.DataType]:
        return tables.type_of(self.pattern.query, self.pattern.expression(text))

    def _evaluated(
        self, texts: list[str], view: Callable[[dict[str, Expression], Answers, Report], Shown]
    ) -> Pipeline[Shown]:
        """A view of each shard's matches that reads some expressions."""
        expressions = {text: self.pattern.expression(text) for text in texts}

        def new_report() -> Report:
            return Report(checks=[TypoCheck(read=expressions.values())])

        return self.answers.then(Stage(partial(view, expressions), new_report))

    def _figures(self) -> "Iterator[list[Figure]]":
        from logicgraph.view.pictures.figures import of_match

        found = (batch for answers in self.answers for batch in answers.batches())
        return self._by_sentence(of_match(a, row) for a in found for row in range(len(a)))


@lru_cache(maxsize=256)
def _typo_check(pattern: Pattern) -> TypoCheck:
    """Finding what a pattern mentions would be a tenth of a query on one sentence."""
    return TypoCheck([pattern.query])


def _search(
    pattern: Pattern, find: Callable[[Shard, Report], Answers], holds_lock: bool = False
) -> Stage[Shard, Answers]:
    def new_report() -> Report:
        return Report(checks=[_typo_check(pattern).fresh()])

    needs_text = layers.needs_text(pattern.types)
    return Stage(find, new_report, needs_text=needs_text, holds_lock=holds_lock, gives_shard=True)


def _answers(engine: Engine, pattern: Pattern, shard: Shard, report: Report) -> Answers:
    report.see(shard := layers.unfolded(shard, pattern.types))
    return engine(shard).answers(pattern.query)


def _enough(engine: Engine, count: int, pattern: Pattern, shard: Shard, report: Report) -> Answers:
    report.see(shard := layers.unfolded(shard, pattern.types))
    return engine(shard).leading_answers(pattern.query, count)


def _batches(answers: Answers, limit: int | None) -> Iterator[Answers]:
    """The first matches of a shard, in order."""
    return (answers if limit is None or limit >= len(answers) else answers.first(limit)).batches()


def _counted(view: Callable[[Answers], Shown], answers: Answers) -> tuple[int, Shown | None]:
    return len(answers), view(answers) if len(answers) else None


def _first_rows(limit: int | None, answers: Answers) -> Chunks[pl.DataFrame]:
    names = Names(answers.shard)
    return Chunks(tables.of_matches(batch, names) for batch in _batches(answers, limit))


def _first_lines(palette: Palette, limit: int | None, answers: Answers) -> Chunks[bytes]:
    from logicgraph.view.text.sentences import highlight

    return Chunks(
        lines for batch in _batches(answers, limit) for lines in highlight(batch, palette)
    )


def _tables(
    expressions: dict[str, Expression], answers: Answers, report: Report
) -> Chunks[pl.DataFrame]:
    report.see(answers.shard)
    names = Names(answers.shard)
    return Chunks(
        tables.of_matches(batch, names).with_columns(
            **{text: tables.typed(batch, expression) for text, expression in expressions.items()}
        )
        for batch in answers.batches()
    )


def _counts(
    expressions: dict[str, Expression], answers: Answers, report: Report
) -> Chunks[pl.DataFrame]:
    def counted(start: int) -> pl.DataFrame:
        batch = answers.rows(slice(start, start + ROWS_KEPT_APART))
        values = (tables.typed(batch, expression) for expression in expressions.values())
        table = pl.DataFrame({str(number): column for number, column in enumerate(values)})
        counts = table.group_by(table.columns).agg(count=pl.len().cast(pl.Int64))
        return counts.with_columns(pl.col(pl.String).str.normalize("NFC"))  # equivalents add up

    report.see(answers.shard)
    return Chunks(map(counted, range(0, len(answers), ROWS_KEPT_APART)))
