"""Calls a function of the caller's on columns, and checks what it gives."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Any

import numpy as np
import polars as pl

from logicgraph.encoder import PretrainedEncoder
from logicgraph.errors import LogicGraphError, RuleError
from logicgraph.graph.arrays import Ids, factorize, pack, scatter
from logicgraph.graph.symbols import Symbols
from logicgraph.graph.vectors import to_lists
from logicgraph.language.externals import Callee
from logicgraph.language.frames import column_of
from logicgraph.language.relations import ValueKind, symbols_of
from logicgraph.language.value_kinds import kind_within

COLUMN = "it must return a Series, an array or a list, with one result for each value that it gets"
ONE_VALUE = (
    "a function gets whole columns; if yours takes single values,"
    " pass lambda *columns: map(function, *columns)"
)
RESULT = "a result is text, a number, a list of numbers, or None"


def results(callee: Callee, columns: Sequence[Ids], symbols: Symbols) -> Ids:
    """The function's value in each row. It gets the distinct rows that lack no value, in order."""
    found, rows = np.zeros(len(columns[0]), np.int32), np.flatnonzero(np.all(columns, axis=0))
    if len(rows):
        columns = [symbols.composed(column[rows]) for column in columns]
        distinct, places = factorize(pack(list(map(symbols.alphabetical, columns))))
        examples = scatter(places, np.arange(len(rows)), len(distinct))
        typed = [
            _typed(symbols.decode(column[examples]), kind_within(callee.around, argument))
            for column, argument in zip(columns, callee.arguments, strict=True)
        ]
        found[rows] = symbols_of(_checked(callee, typed), symbols).take(places)
    return found


def _typed(texts: pl.Series, kind: ValueKind) -> pl.Series:
    """Numbers as numbers, and vectors as an array if they are of one length."""
    if kind == ValueKind.WHOLE and not (whole := texts.cast(pl.Int64, strict=False)).has_nulls():
        return whole
    if kind in (ValueKind.WHOLE, ValueKind.NUMBER):
        return texts.cast(pl.Float64, strict=False)
    if kind != ValueKind.VECTOR:
        return texts
    lengths = (lists := to_lists(texts)).list.len().drop_nulls().unique()
    return lists.list.to_array(lengths[0]) if len(lengths) == 1 else lists


def _checked(callee: Callee, columns: list[pl.Series]) -> pl.Series:
    """What the function returns for some columns."""

    def mistake(what: str, hint: str = "") -> RuleError:
        return callee.syntax.error(f"the function {callee} {what}", hint)

    with callee.function.lock:
        try:
            returned = _evaluated(callee.function.compute(*columns))
        except Exception as error:
            is_encoder = isinstance(callee.function.compute, PretrainedEncoder)
            if is_encoder and isinstance(error, LogicGraphError):
                raise callee.syntax.error(error.cause, error.hint) from None
            types = " and ".join(f"a Polars Series of {column.dtype}" for column in columns)
            raised = f"raised {type(error).__name__}: {error}"
            is_misfit = isinstance(error, AttributeError | TypeError | pl.exceptions.PolarsError)
            raise mistake(raised, f"it was given {types}" + f"\n{ONE_VALUE}" * is_misfit) from error
    is_column = isinstance(returned, Iterable) and not hasattr(returned, "columns")
    if not is_column or isinstance(returned, str | bytes | Mapping | Set):
        raise mistake(f"returned {type(returned).__name__}", f"{COLUMN}\n{ONE_VALUE}")
    try:
        column = column_of(returned)
    except ValueError as error:
        raise mistake(f"returned {error}", RESULT) from None
    if len(column) != len(columns[0]):
        counts = f"returned {len(column):,} results for {len(columns[0]):,} values"
        raise mistake(counts, f"{COLUMN}\n{ONE_VALUE}")
    if callee.is_condition and not column.cast(pl.String).is_in(["true", "false"]).all():
        raise mistake("stands as a condition, but returned no booleans", "compare its value")
    if column.count():
        with callee.function.lock:
            kinds = {callee.kind, ValueKind.of_type(column.dtype)} - {ValueKind.UNKNOWN}
            if ValueKind.VECTOR in kinds and len(kinds) > 1:
                raise mistake("returned both lists and single values", RESULT)
            callee.kind = max(kinds)
    return column


def _evaluated(returned: Any) -> Any:
    """The results themselves, where a function has returned only a way to compute them.

    A matrix of one column, as regressors give it, holds numbers and not vectors.
    """
    if isinstance(returned, np.ndarray) and returned.shape[1:] == (1,):
        return returned[:, 0]
    if isinstance(returned, pl.Expr):
        return pl.select(returned).to_series()
    return list(returned) if isinstance(returned, Iterator) else returned
