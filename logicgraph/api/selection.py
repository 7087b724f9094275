"""The matches that a search finds and a choice keeps, and the ways to go through them.

Without a sample, whoever searches a shard also makes its rows, maybe in another process. A sample
is drawn here, where the matches come in order.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import TypeAlias, TypeVar

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.api.columns import Columns
from logicgraph.api.results import Chunks, stacked
from logicgraph.api.rules import Pattern
from logicgraph.api.searching import Found, Search
from logicgraph.engine.answers import Answers
from logicgraph.engine.documents import every_sentence
from logicgraph.engine.sampling import Choice, picked
from logicgraph.files import Input
from logicgraph.graph.arrays import Ids
from logicgraph.graph.shard import Shard
from logicgraph.pipeline import Pipeline
from logicgraph.pipeline.passes import rereadable, run_quietly
from logicgraph.pipeline.stage import Stage
from logicgraph.report import Report

Item = TypeVar("Item")
Rows: TypeAlias = Callable[[Answers], Iterable["pl.DataFrame"]]
"""Makes tables of a shard's matches. It is pickled."""

EVERY_MATCH, NO_COLUMNS = Choice(), Columns({})


@dataclass(frozen=True)
class Selection:
    """What `Matches` stand for."""

    search: Search
    every: Pipeline[Found]
    """All the matches, before the choice. Those of a loaded corpus are held."""
    choice: Choice = EVERY_MATCH

    @property
    def pattern(self) -> Pattern:
        return self.search.pattern

    @property
    def is_streamed(self) -> bool:
        return self.every.is_streamed

    def inputs(self) -> Iterable[Input]:
        return chain(self.every.inputs(), self.pattern.inputs())

    def head(self, count: int | None) -> Selection:
        return replace(self, choice=self.choice.head(count))

    def columns(self, texts: dict[str, str]) -> Columns:
        return Columns.parse(texts, self.pattern, self.search.engine)

    def count(self) -> int:
        """The size of a sample is known as soon as that many matches are found."""
        every, most = self.every, self.choice.most
        if every.is_streamed and most is not None:
            every = self.search.run(most)
        total, counts = 0, every.view(len) if every.is_streamed else map(len, every)
        for count in counts if most != 0 else ():
            total += count
            if most is not None and total >= most:
                return most
        return total

    def reading(self, columns: Columns) -> Pipeline[Found]:
        """The matches to choose from, in shards from which the columns can be read."""
        every, enough = self.every, self.choice.first
        search = replace(self.search, shards=columns.informing(self.search.shards))
        is_cut_short = self.is_streamed and enough is not None
        if columns.needs_text or is_cut_short or search.shards is not self.search.shards:
            every = search.run(enough, columns.needs_text, warns=self.is_streamed)
        if not columns.named:
            return every
        return every.then(Stage(partial(_shown, columns), columns.new_report, gives_shard=True))

    def tables(self, rows: Rows, columns: Columns = NO_COLUMNS) -> Iterator[pl.DataFrame]:
        """The tables of the chosen matches. Unless all are, `rows` has one for each, in order."""
        every, limit = self.reading(columns), self.choice.first
        if self.choice.sample:
            yield from rows_taken(self.choice, every, len, lambda a, at: rows(picked(a, at)))
            return
        views = every.view(partial(_first_rows, rows, limit))
        for table in chain.from_iterable(views) if limit != 0 else ():
            yield table[:limit]
            if limit is not None and (limit := limit - len(table)) <= 0:
                return

    def answers(self) -> Pipeline[Found]:
        """The chosen matches, shard by shard."""
        if self.choice == EVERY_MATCH:
            return self.every
        if self.is_streamed:
            return self.found(needs_text=False)
        return self.every.through(self._taken).settled()

    def found(self, needs_text: bool) -> Pipeline[Found]:
        """The same from a new search, which knows the shards as they were before it."""
        search, first = self.search, self.choice.first
        if self.is_streamed and self.choice.sample and first is None:
            search = replace(search, shards=rereadable(search.shards))
            counts = search.run().view(len)
            return search.run(None, needs_text).through(partial(self._drawn, counts))
        every = search.run(first, needs_text, warns=self.is_streamed)
        return every if self.choice == EVERY_MATCH else every.through(self._taken)

    def sentences(self, on_end: Callable[[int], object] | None = None) -> Pipeline[Shard]:
        """The sentences of the chosen matches. `on_end` is told how many matches they have."""

        def tell(report: Report) -> None:
            if on_end:
                on_end(report.counts.get("matches", 0))

        kept = self.found(needs_text=True).then(Stage(_kept, on_end=tell, gives_shard=True))
        return replace(kept, origin=replace(kept.origin.using(self.pattern), is_part=True))

    def _taken(self, every: Iterator[Found]) -> Iterator[Found]:
        for found, places in self.choice.taken(every, len, _paired, _thinned):
            yield _narrowed(found, places)

    def _drawn(self, counts: Pipeline[int], every: Iterator[Found]) -> Iterator[Found]:
        """Like `_taken`, after a pass that counts. So no shard waits for the end of the draw."""
        sizes: list[int] = []
        run_quietly(counts, sizes.append)
        numbers = self.choice.among(sum(sizes))
        for found in every:
            places, later = np.split(numbers, [np.searchsorted(numbers, len(found))])
            if len(places):
                yield _narrowed(found, places)
            numbers = later - len(found)


def rows_taken(
    choice: Choice,
    items: Iterable[Item],
    count: Callable[[Item], int],
    rows: Callable[[Item, Ids], Iterable[pl.DataFrame]],
) -> Iterator[pl.DataFrame]:
    """The rows of the chosen matches. Those that wait for the end of a draw hold no shard."""

    def view(item: Item, places: Ids) -> Iterable[pl.DataFrame]:
        return [_copied(stacked(rows(item, places)))] if choice.sample else rows(item, places)

    def thin(tables: Iterable[pl.DataFrame], left: Ids) -> Iterable[pl.DataFrame]:
        return [_copied(stacked(tables)[left])]

    return chain.from_iterable(choice.taken(items, count, view, thin))


def _copied(table: pl.DataFrame) -> pl.DataFrame:
    """The table with strings of its own. They may be views of all the text of a shard."""
    return pl.DataFrame([column + "" if column.dtype == pl.String else column for column in table])


def _paired(found: Found, places: Ids) -> tuple[Found, Ids]:
    return found, places


def _thinned(pair: tuple[Found, Ids], rows: Ids) -> tuple[Found, Ids]:
    return pair[0], pair[1][rows]


def _narrowed(found: Found, places: Ids) -> Found:
    answers = picked(found, places)
    return replace(found, columns=answers.columns, count=answers.count)


def _kept(found: Found, report: Report) -> Shard:
    from logicgraph.formats.keeping import keep

    report.count("matches", len(found))
    return keep(found.searched, np.unique(every_sentence(found)[1]))


def _shown(columns: Columns, found: Found, report: Report) -> Found:
    columns.show(found.shard, report)
    return found


def _first_rows(rows: Rows, limit: int | None, answers: Answers) -> Iterable[pl.DataFrame]:
    if limit is not None and limit < len(answers):
        answers = answers.first(limit)
    return Chunks(rows(answers)) if len(answers) else ()
