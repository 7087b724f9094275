"""All the matches of a pattern in a corpus."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import logicgraph.lazy_polars as pl
from logicgraph.api.columns import Columns, listed
from logicgraph.api.corpus_wide import with_tables
from logicgraph.api.drawing import Drawable
from logicgraph.api.match import Match
from logicgraph.api.results import (
    TEXT,
    as_pandas,
    counting,
    is_for_chart,
    is_for_corpus,
    palette_for,
    result_format,
    stacked,
)
from logicgraph.api.rules import Pattern
from logicgraph.api.scopes import scoped
from logicgraph.api.searching import Found, Search
from logicgraph.api.selection import Selection
from logicgraph.engine.answers import Answers, Engine
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.errors import LogicGraphError
from logicgraph.files import Input
from logicgraph.graph.shard import Shard
from logicgraph.language.core import Expression
from logicgraph.output.transaction import transaction
from logicgraph.pipeline import Pipeline
from logicgraph.view.names import Names
from logicgraph.view.text import tables
from logicgraph.view.text.terminal import Palette, to_bytes

if TYPE_CHECKING:
    from logicgraph.api.concordance import Concordance
    from logicgraph.api.corpus import Corpus
    from logicgraph.view.pictures.figures import Figure


class Matches(Drawable):
    """Matches are put in corpus order only when they are looked at: counting needs no order."""

    def __init__(self, selection: Selection) -> None:
        self.pattern, self._selection = selection.pattern, selection

    @classmethod
    def find(
        cls,
        pattern: Pattern,
        shards: Pipeline[Shard],
        engine: Engine = Columnar,
        values: Mapping[str, str | None] | None = None,
    ) -> Matches:
        """With `values`, only the matches in that row of a frequency table, as it is written."""
        shards, engine = scoped(shards, engine, pattern.rules)
        shards, engine = with_tables(shards, engine, [pattern.query])
        search = Search(pattern, shards, engine)
        if values:
            columns = Columns.parse({key: key for key in values}, pattern, engine)
            search = Search(
                pattern, columns.informing(shards), engine, partial(columns.having, values)
            )
        return cls(Selection(search, search.run().settled()))

    def __len__(self) -> int:
        return self._selection.count()

    def __iter__(self) -> Iterator[Match]:
        for answers in self.answers:
            names = Names(answers.shard)
            for batch in answers.batches():
                yield from (Match(batch, row, names) for row in range(len(batch)))

    def __repr__(self) -> str:
        size = "streamed" if self.is_streamed else f"{len(self):,}"
        return f"<Matches of {self.pattern.text}: {size}>"

    @cached_property
    def answers(self) -> Pipeline[Found]:
        """The matches shard by shard, in no order within a shard."""
        return self._selection.answers()

    @property
    def is_streamed(self) -> bool:
        return self._selection.is_streamed

    def inputs(self) -> Iterable[Input]:
        return self._selection.inputs()

    def in_order(self) -> Iterator[Answers]:
        return (answers.in_order() for answers in self.answers if len(answers))

    def count(self, limit: int | None = None) -> int:
        """The number of matches. A streamed corpus is read no further than the `limit` needs."""
        return self._selection.head(limit).count()

    def head(self, count: int) -> Matches:
        """The first matches. A streamed corpus is read no further than they need."""
        return Matches(self._selection.head(count))

    def sample(self, n: int, seed: int = 0) -> Matches:
        """`n` matches drawn evenly from all, in corpus order. The same seed draws the same ones."""
        return Matches(replace(self._selection, choice=self._selection.choice.sampled(n, seed)))

    def sentences(self) -> Corpus:
        """The sentences that have a match, each once, as they were written."""
        from logicgraph.api.corpus import Corpus

        return Corpus(self._selection.sentences().settled())

    def concordance(
        self,
        *expressions: str,
        keyword: str | None = None,
        sort: str | Sequence[str] = (),
        context: int = 0,
        width: int | None = None,
    ) -> Concordance:
        """Each match as a `keyword`, by default its first node, between the words of its sentence.

        `sort` takes "left", "keyword", "right" and expressions. `context` is the number of
        sentences before and after, and `width` that of the columns to the left and the right.
        """
        from logicgraph.api.concordance import Concordance

        extra, keys = listed(expressions), listed(sort)
        return Concordance(self._selection, extra, keyword, keys, context, width)

    def to_polars(self, *expressions: str) -> pl.DataFrame:
        """A row per match, with a further column for each of `V.lemma`, `V << O` and the like."""
        return stacked(self._tables(expressions, has_lists=True))

    def to_pandas(self, *expressions: str) -> Any:
        """The same table as a pandas data frame."""
        return as_pandas(partial(self.to_polars, *expressions))

    def tables(self, *expressions: str) -> Iterator[pl.DataFrame]:
        """The rows of `to_polars` some at a time, with vectors as text. The last table is empty."""
        return self._tables(expressions, has_lists=False)

    def group_by(
        self,
        *keys: str | Sequence[str],
        shares: bool | str = False,
        association: bool | str = False,
        two_way: bool = False,
    ) -> pl.DataFrame:
        """The `count` of matches per value of the keys, the most frequent first.

        A key is an expression, a condition, "file", "document" or "sent_id". `shares` are of all
        matches, or within the key that it names. `association` measures two keys, and sorts by the
        log-likelihood or the measure that it names. `two_way` makes columns of the second key.
        """
        from logicgraph.api.frequencies import Tabulation

        every = listed([key for given in keys for key in listed(given)])
        return Tabulation(every, shares, association, two_way).of(self._selection)

    def write(
        self,
        path: str | Path,
        format: str | None = None,
        *,
        group_by: str | Sequence[str] = (),
        shares: bool | str = False,
        association: bool | str = False,
        two_way: bool = False,
        chart: str | Path | None = None,
        limit: int | None = None,
        force: bool = False,
    ) -> int:
        """Write the first matches, or rows of their frequency table, and return their number.

        The format is "text", "tsv", "csv" or "json". That of a corpus writes their sentences, and
        that of a picture a chart of the table. Without one, the suffix of the path decides.
        `chart` is the path for a chart beside the table.
        """
        with transaction(self, force=force) as output:
            if group_by or shares or association or two_way or chart or is_for_chart(path, format):
                from logicgraph.api.frequencies import Tabulation, write_table

                tabulation = Tabulation(listed(group_by), shares, association, two_way)
                return write_table(tabulation, self._selection, path, format, chart, limit)
            selection, counts = self._selection.head(limit), list[int]()
            if is_for_corpus(path, format):
                return _write_sentences(selection, path, format)
            format = result_format(path, format)
            with output.open(path, hold_back=False, coloured=format == TEXT) as stream:
                if format == TEXT:
                    lines = selection.tables(partial(_lines, palette_for(path)))
                    stream.writelines(to_bytes(t.to_series()) for t in counting(lines, counts))
                else:
                    rows = counting(Matches(selection).tables(), counts)
                    stream.writelines(tables.SERIALISERS[format](rows))
            return sum(counts)

    def _tables(self, expressions: Sequence[str], has_lists: bool) -> Iterator[pl.DataFrame]:
        query = self.pattern.query
        columns = self._selection.columns(
            {e: e for e in expressions if e not in tables.schema(query)}
        )
        listable = {name: name for name in query.outputs} | columns.expressions if has_lists else {}
        yield from self._selection.tables(partial(_rows, columns, listable), columns)
        empty = pl.DataFrame(schema=tables.schema(query) | columns.schema)
        yield tables.with_vectors(empty, query, listable)

    def _figures(self) -> Iterator[list[Figure]]:
        from logicgraph.view.pictures.figures import of_match

        found = (batch for answers in self.answers for batch in answers.batches())
        return self._by_sentence(of_match(a, row) for a in found for row in range(len(a)))


def _write_sentences(selection: Selection, path: str | Path, format: str | None) -> int:
    """Unlike a conversion, they take the place only of a corpus that is a copy."""
    from logicgraph.api.writing import names_folder, write_corpus
    from logicgraph.formats.rendering import Renderer
    from logicgraph.output.copies import check_copies

    def searched() -> Iterator[bytes]:
        render = Renderer(format, by_source=True) if names_folder(path) else Renderer(format, path)
        with suppress(LogicGraphError):  # as from a pipe, which cannot be read again
            for shard in selection.search.shards:
                yield from (file.data for file in render(shard).files)

    counts: list[int] = []
    with transaction() as output:
        write_corpus(selection.sentences(counts.append), path, format, force=False)
        with warnings.catch_warnings(action="ignore"):  # the search has given them
            check_copies(output.unforced_drafts(), searched())
    return sum(counts)


def _rows(
    columns: Columns, listable: Mapping[str, Expression], answers: Answers
) -> Iterator[pl.DataFrame]:
    names, read = Names(answers.shard), columns.reader(answers.shard)
    for batch in answers.batches():
        table = tables.of_matches(batch, names).hstack(read(batch))
        yield tables.with_vectors(table, answers.query, listable)


def _lines(palette: Palette, answers: Answers) -> Iterator[pl.DataFrame]:
    from logicgraph.view.text.sentences import marked_lines

    return (lines.to_frame() for b in answers.batches() for lines in marked_lines(b, palette))
