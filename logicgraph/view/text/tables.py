"""Matches as tables, and tables as TSV, CSV and JSON."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import pairwise

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.engine.answers import GRAPH, Answers
from logicgraph.errors import CorpusError, LimitError
from logicgraph.formats.formulas import defused
from logicgraph.graph.arrays import Ids, run_starts
from logicgraph.graph.vectors import to_lists
from logicgraph.language.core import Expression, Get, Query
from logicgraph.language.value_kinds import ValueKind, kind_in
from logicgraph.view.names import Names
from logicgraph.view.places import places
from logicgraph.view.text.terminal import as_text

BYTES_AT_ONCE = 8 * 2**20


def shown(answers: Answers, expression: Expression) -> pl.Series:
    """The value of an expression in each match. A node or an edge is shown by its caption."""
    return _shown(answers, expression, answers.values.of(expression))


def _shown(answers: Answers, expression: Expression, values: Ids) -> pl.Series:
    if expression in answers.query.objects:
        return Names(answers.shard).cells(values)
    return answers.shard.symbols.decode(values)


def type_of(query: Query, expression: Expression) -> type[pl.DataType]:
    types = {ValueKind.UNKNOWN: pl.Null, ValueKind.WHOLE: pl.Int64, ValueKind.NUMBER: pl.Float64}
    return types.get(kind_in(query, expression), pl.String)


def typed(answers: Answers, expression: Expression) -> pl.Series:
    """Like `shown`, with numbers as numbers."""
    values = answers.values.of(expression)  # first, as a caller's function then shows its type
    dtype = type_of(answers.query, expression)
    if dtype == pl.String:
        return _shown(answers, expression, values)
    if dtype == pl.Null:
        return pl.repeat(None, len(values), eager=True)
    numbers = answers.shard.symbols.to_numbers(values)
    is_attribute = isinstance(expression, Get)
    if is_attribute and len(wrong := values[(values > 0) & (numbers != np.floor(numbers))]):
        cause = f'the number of a sentence is "{answers.shard.symbols[int(wrong[0])]}"'
        raise CorpusError(
            cause, hint='for an attribute `sentence` that holds text, write default(X.sentence, "")'
        )
    if dtype == pl.Int64 and (np.abs(numbers) >= 2.0**53).any():  # a float would round an id
        exact = answers.shard.symbols.decode(values).cast(dtype, strict=False)
        if exact.count() == np.count_nonzero(~np.isnan(numbers)):
            return exact
    if dtype == pl.Int64 and (np.abs(numbers) >= 2.0**63).any():
        cause = "a whole number is too large for a column of 64 bits"
        raise LimitError(cause, hint="divide it by 1, which makes it a floating-point number")
    return pl.Series(numbers, nan_to_null=True).cast(dtype)


def with_vectors(
    table: pl.DataFrame, query: Query, expressions: Mapping[str, Expression]
) -> pl.DataFrame:
    """The table with lists of numbers in those of the named columns that hold vectors."""
    vectors = (
        name for name, value in expressions.items() if kind_in(query, value) == ValueKind.VECTOR
    )
    return table.with_columns(to_lists(table.get_column(name)) for name in vectors)


def schema(query: Query) -> dict[str, type[pl.DataType]]:
    """The columns of `of_matches` for a query, and their types."""
    columns: dict[str, type[pl.DataType]] = {"sent_id": pl.String}
    for name in query.outputs:
        columns[name] = type_of(query, name)
        if name in query.objects:
            columns[f"{name}.id"] = pl.String
    return columns | {"text": pl.String, "file": pl.String, "line": pl.Int64}


def of_matches(answers: Answers, names: Names) -> pl.DataFrame:
    """A row for each match, with its variables, its sentence and its place."""
    query, graphs = answers.query, answers[GRAPH]
    table = places(answers).with_columns(
        sent_id=names.sent_ids.gather(graphs),
        text=names.texts_around(graphs, [answers[name] for name in query.objects]),
        **{name: typed(answers, name) for name in query.outputs},
        **{f"{name}.id": names.ids(answers[name]) for name in query.objects},
    )
    return table.select(*schema(query))


def _slices(table: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """The table in parts of a bounded size. Its cells share a long text, which lines cannot."""
    lengths = pl.col(pl.String).str.len_bytes().cast(pl.Int64)
    sizes = table.select(pl.sum_horizontal(lengths, pl.repeat(1, pl.len()))).to_series().to_numpy()
    starts = np.flatnonzero(run_starts(np.cumsum(sizes) // BYTES_AT_ONCE)).tolist()
    return (table[start:stop] for start, stop in pairwise([*starts, len(table)]))


def to_tsv(
    tables: Iterable[pl.DataFrame], as_in_rules: bool = True, separator: str = "\t"
) -> Iterator[bytes]:
    """The tables as one TSV. An apostrophe comes before each cell that a spreadsheet would run.

    Numbers are written `as_in_rules`, where 1.0 is 1, or else as Polars writes them.
    """
    for number, table in enumerate(tables):
        header = [] if number else [pl.DataFrame([table.columns], orient="row")]
        for rows in *header, *_slices(table):
            cells = rows.with_columns(defused(pl.col(pl.String)).name.keep())
            if as_in_rules:
                cells = pl.DataFrame([as_text(c) if c.dtype.is_float() else c for c in cells])
            yield cells.write_csv(separator=separator, include_header=False).encode()


def to_json(tables: Iterable[pl.DataFrame]) -> Iterator[bytes]:
    """The tables as one JSON array, with an object on each line."""
    before = "[\n"
    for table in tables:
        for rows in _slices(table):
            yield (before + rows.write_ndjson().removesuffix("\n").replace("\n", ",\n")).encode()
            before = ",\n"
    yield b"[]\n" if before == "[\n" else b"\n]\n"


SERIALISERS: dict[str, Callable[[Iterable[pl.DataFrame]], Iterator[bytes]]] = {
    "tsv": to_tsv,
    "csv": partial(to_tsv, separator=","),
    "json": to_json,
}
