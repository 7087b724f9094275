"""Vectors as values. Like a number, a vector is held as its text: `vector(0.25 -1.5)`."""

from __future__ import annotations

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.graph.arrays import Floats

OPENING, CLOSING = "vector(", ")"


def from_vectors(vectors: pl.Series | Floats) -> pl.Series:
    """The text of each list or row. One that is empty, or lacks a number, is absent.

    >>> from_vectors(np.array([[0.25, -1], [np.nan, 0]])).to_list()
    ['vector(0.25 -1.0)', None]
    """
    lists = pl.Series(vectors).cast(pl.List(pl.Float32))
    digits = lists.cast(pl.List(pl.String)).list.join(" ", ignore_nulls=False)
    is_whole = (digits != "") & ~digits.str.contains("NaN|inf")
    return pl.select(pl.when(is_whole).then(OPENING + pl.lit(digits) + CLOSING)).to_series()


def to_lists(texts: pl.Series) -> pl.Series:
    """The numbers of each vector, or null for any other value."""
    digits = pl.lit(texts).str.strip_prefix(OPENING).str.strip_suffix(CLOSING)
    lists = pl.when(texts.str.starts_with(OPENING)).then(digits).str.split(" ")
    return pl.select(lists.cast(pl.List(pl.Float32), strict=False)).to_series().alias(texts.name)


def to_vectors(texts: pl.Series) -> Floats:
    """A row for each vector, and a row of NaN for any other value.

    >>> to_vectors(pl.Series(["vector(0.25 -1.0)", "dog"])).tolist()
    [[0.25, -1.0], [nan, nan]]
    """
    lists = to_lists(texts)
    lengths = lists.list.len().drop_nulls().unique().sort().to_list()
    if len(lengths) > 1:
        raise ValueError(f"some vectors have {lengths[0]} numbers, and others {lengths[-1]}")
    matrix = np.full((len(texts), sum(lengths)), np.nan, np.float32)
    if lengths:
        matrix[lists.is_not_null().to_numpy()] = (
            lists.drop_nulls().list.to_array(*lengths).to_numpy()
        )
    return matrix
