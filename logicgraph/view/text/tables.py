"""Matches as tables, and tables as TSV and JSON."""

from collections.abc import Iterable, Iterator

import polars as pl

from logicgraph.engine.answers import GRAPH, Answers
from logicgraph.language.core import Expression, Query
from logicgraph.view.names import Names

FORMULA = r"^\s*[-=+@]"
HARMLESS = r"^(?:[-+]?[0-9][0-9.,]*%?|[-=+@*<>_.:;()!?/~^ ]+|-\w+-)$"
"""What starts like a formula and is none: a number, mere punctuation, `-LRB-`."""


def shown(answers: Answers, expression: Expression) -> pl.Series:
    """The value of an expression in each match. A node or an edge is shown by its caption."""
    shard, values = answers.shard, answers.values.of(expression)
    if expression in answers.query.objects:
        return Names(shard).captions(values)
    return shard.symbols.decode(values)


def schema(query: Query) -> dict[str, type[pl.DataType]]:
    """The columns of `of_matches` for a query, and their types."""
    columns: dict[str, type[pl.DataType]] = {"sent_id": pl.String}
    for name in query.outputs:
        columns[name] = pl.String
        if name in query.objects:
            columns[f"{name}.id"] = pl.String
    return columns | {"text": pl.String, "file": pl.String, "line": pl.Int64}


def of_matches(answers: Answers) -> pl.DataFrame:
    """A row for each match, with its variables, its sentence and its place."""
    names, query, graphs = Names(answers.shard), answers.query, answers[GRAPH]
    table = names.places(graphs).with_columns(
        sent_id=names.sent_ids.gather(graphs),
        text=names.texts.gather(graphs),
        **{name: shown(answers, name) for name in query.outputs},
        **{f"{name}.id": names.ids(answers[name]) for name in query.objects},
    )
    return table.select(*schema(query))


def to_tsv(tables: Iterable[pl.DataFrame]) -> Iterator[bytes]:
    """The tables as one TSV. An apostrophe comes before each cell that a spreadsheet would run."""
    cell = pl.col(pl.String)
    is_formula = cell.str.contains(FORMULA) & ~cell.str.contains(HARMLESS)
    as_text = pl.when(is_formula).then("'" + cell).otherwise(cell).name.keep()
    for number, table in enumerate(tables):
        header = [] if number else [pl.DataFrame([table.columns], orient="row")]
        for rows in *header, table:
            text = rows.with_columns(as_text).write_csv(separator="\t", include_header=False)
            yield text.encode()


def to_json(tables: Iterable[pl.DataFrame]) -> Iterator[bytes]:
    """The tables as one JSON array, with an object on each line."""
    before = "[\n"
    for table in tables:
        if len(table):
            yield (before + table.write_ndjson().removesuffix("\n").replace("\n", ",\n")).encode()
            before = ",\n"
    yield b"[]\n" if before == "[\n" else b"\n]\n"


SERIALISERS = {"tsv": to_tsv, "json": to_json}
