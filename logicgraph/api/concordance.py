"""A concordance: each match as a keyword in its context."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from logicgraph.api.columns import Columns
from logicgraph.api.results import (
    TEXT,
    as_pandas,
    counting,
    first_rows,
    is_for_chart,
    is_for_corpus,
    palette_for,
    result_format,
    stacked,
)
from logicgraph.api.selection import Selection, rows_taken
from logicgraph.engine.answers import Answers
from logicgraph.engine.sampling import picked
from logicgraph.errors import CorpusError, FileError, LimitError, RuleError, did_you_mean
from logicgraph.files import Input
from logicgraph.formats import UNORDERED
from logicgraph.formats.documents import continues_file
from logicgraph.graph.arrays import Ids
from logicgraph.language import core
from logicgraph.output.transaction import transaction
from logicgraph.view.names import Names
from logicgraph.view.text.keywords import Keywords, Sentences, Surroundings, aligned
from logicgraph.view.text.tables import SERIALISERS
from logicgraph.view.text.terminal import Palette

PARTS = ("left", "keyword", "right")
WIDTH_OF_TEXT = 40
LINES_IN_NOTEBOOKS = 25


class _Stretch(NamedTuple):
    """The matches of a shard, with what stands around them."""

    answers: Answers
    sentences: Sentences
    surroundings: Surroundings | None = None


@dataclass(frozen=True, repr=False)
class Concordance:
    """What `Matches.concordance` gives. `str` makes aligned lines of it."""

    _selection: Selection
    _expressions: Sequence[str]
    _keyword: str | None
    _sort: Sequence[str]
    _context: int
    _width: int | None

    def __post_init__(self) -> None:
        for name, number in ("context", self._context), ("width", self._width or 0):
            if number < 0:
                raise LimitError(f"the {name} cannot be negative, and {number} is")
        nodes = _nodes_of(self._selection.pattern.query)
        if self._keyword is not None and self._keyword not in nodes:
            cause = f"the keyword is a node of the pattern, and {self._keyword} is none"
            raise RuleError(cause, hint=did_you_mean(self._keyword, nodes))
        if not nodes:
            raise RuleError("a concordance needs a named node, and the pattern has none")
        self._columns()  # their mistakes are told now

    def __repr__(self) -> str:
        return f"<Concordance of {self._selection.pattern.text}>"

    def __str__(self) -> str:
        return b"".join(self._text(None, Palette(False))[1]).decode().removesuffix("\n")

    def inputs(self) -> Iterable[Input]:
        return self._selection.inputs()

    def to_polars(self) -> pl.DataFrame:
        """A row per match, with the columns `left`, `keyword` and `right` among others."""
        return stacked(self._tables(None, self._width))

    def to_pandas(self) -> Any:
        return as_pandas(self.to_polars)

    def write(
        self,
        path: str | Path,
        format: str | None = None,
        *,
        limit: int | None = None,
        force: bool = False,
    ) -> int:
        """Write the first lines, as `Matches.write` does, and return their number."""
        if is_for_corpus(path, format) or is_for_chart(path, format):
            raise FileError(f"a concordance is written as {', '.join([TEXT, *SERIALISERS])}")
        format, counts = result_format(path, format), list[int]()
        with (
            transaction(self, force=force) as output,
            output.open(path, coloured=format == TEXT) as stream,
        ):
            if format == TEXT:
                count, text = self._text(limit, palette_for(path))
                stream.writelines(text)
                return count
            tables = counting(self._tables(limit, self._width), counts)
            stream.writelines(SERIALISERS[format](tables))
        return sum(counts)

    def _repr_html_(self) -> str | None:
        from html import escape

        if self._selection.is_streamed:  # it is left unread, as it may be a pipe
            return None
        count, text = self._text(LINES_IN_NOTEBOOKS, Palette(False))
        lines = escape(b"".join(text).decode()) + "…" * (count < self._selection.count())
        return f'<pre class="tex2jax_ignore mathjax_ignore" style="white-space:pre">{lines}</pre>'

    def _text(self, limit: int | None, palette: Palette) -> tuple[int, Iterator[bytes]]:
        table = stacked(self._tables(limit, WIDTH_OF_TEXT if self._width is None else self._width))
        return len(table), aligned(table, self._expressions, palette)

    def _tables(self, limit: int | None, width: int | None) -> Iterator[pl.DataFrame]:
        """The rows, some at a time. There is at least one table."""
        selection = self._selection if self._sort else self._selection.head(limit)
        columns = self._columns()

        def rows(stretch: _Stretch, places: Ids) -> Iterator[pl.DataFrame]:
            names, read = Names(stretch.answers.shard), columns.reader(stretch.answers.shard)
            for batch in picked(stretch.answers, places).batches():
                yield self._rows(stretch._replace(answers=batch), names, width).hstack(read(batch))

        stretches: Iterator[_Stretch] = map(_stretch, selection.reading(columns))
        if self._context:
            stretches = _surrounded(stretches, self._context)
        tables = rows_taken(selection.choice, stretches, lambda each: len(each.answers), rows)
        orders = {_order(key): pl.String for key in self._sort if key in PARTS}
        tables = chain(tables, [pl.DataFrame(schema=self._schema() | orders | columns.schema)])
        if not self._sort:
            return tables
        keys = [_order(key) for key in self._sort]
        table = stacked(tables).sort(keys, nulls_last=True, maintain_order=True)
        return iter([first_rows(table.drop(keys), limit)])

    def _rows(self, stretch: _Stretch, names: Names, width: int | None) -> pl.DataFrame:
        answers, sentences, around = stretch
        variables = [self._keyword] if self._keyword else answers.query.objects
        keywords = Keywords.of(answers, variables, sentences)
        table = names.places(keywords.graphs).with_columns(
            sent_id=names.sent_ids.gather(keywords.graphs),
            left=keywords.left(width),
            keyword=keywords.keyword(),
            right=keywords.right(width),
        )
        if around:
            opening, ending = keywords.beyond(width)
            before = around.before(keywords.first, self._context) + " " + opening
            after = ending + " " + around.after(keywords.last, self._context)
            table = table.with_columns(
                before=before.str.strip_chars(), after=after.str.strip_chars()
            )
        orders = [keywords.order(key).alias(_order(key)) for key in self._sort if key in PARTS]
        return table.select(*self._schema()).hstack(orders)

    def _schema(self) -> dict[str, type[pl.DataType]]:
        parts = ("before", *PARTS, "after") if self._context else PARTS
        return dict.fromkeys(("sent_id", *parts, "file"), pl.String) | {"line": pl.Int64}

    def _columns(self) -> Columns:
        shown = {text: text for text in self._expressions if text not in ("sent_id", "file")}
        orders = {_order(key): key for key in self._sort if key not in PARTS}
        return self._selection.columns(shown | orders)


def _stretch(answers: Answers) -> _Stretch:
    if (format := answers.shard.layout.format) in UNORDERED:
        raise CorpusError(f"a concordance needs words in order, and the format {format} has none")
    return _Stretch(answers, Sentences(answers.shard))


def _order(key: str) -> str:
    """The name of the column that sorts by a key."""
    return f"order of {key}"


def _nodes_of(query: core.Query) -> list[str]:
    edges = {atom.edge for atom in core.atoms(query.body) if isinstance(atom, core.Edge)}
    return [name for name in query.objects if name not in edges]


def _surrounded(stretches: Iterable[_Stretch], count: int) -> Iterator[_Stretch]:
    """Each stretch waits until `count` more sentences are read, or the end of its last document."""
    waiting: deque[_Stretch] = deque()
    window, offset = pl.DataFrame(), 0  # the sentences of those, after `offset` earlier ones
    last = None
    for stretch in chain(stretches, [None]):
        if stretch and (shard := stretch.answers.shard).graph_count:
            continues = last is not None and continues_file(last, shard)
            window, last = _continued(window, stretch.sentences.table(continues)), shard
            waiting.append(stretch)
        while waiting:
            stop = offset + len(waiting[0].sentences.graphs)
            is_open = window["document"][stop - 1] == window["document"][-1]
            if stretch and is_open and len(window) < stop + count:
                break
            yield waiting.popleft()._replace(surroundings=Surroundings(window, offset))
            offset = min(stop, count)
            window = window[stop - offset :]


def _continued(earlier: pl.DataFrame, sentences: pl.DataFrame) -> pl.DataFrame:
    """The sentences after the earlier ones, with the number of each one's `document`."""
    table = pl.concat([earlier.drop("document"), sentences]) if len(earlier) else sentences
    name = pl.col("name").forward_fill().over(pl.col("opens").cum_sum())
    opens = pl.col("opens") | name.ne_missing(name.shift())
    return table.with_columns(name, document=opens.cum_sum())
