"""Divides a corpus at random, so that no document lies in two parts."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from logicgraph.api.parts import item_numbers, numbered
from logicgraph.errors import AnnotationWarning, LogicGraphError, warn
from logicgraph.files import stem
from logicgraph.formats.documents import DOCUMENT_ID, in_force, meta_column, openings
from logicgraph.graph.arrays import Ids, run_starts
from logicgraph.graph.scope import Scope
from logicgraph.graph.shard import Shard
from logicgraph.pipeline import Pipeline

ONE_DOCUMENT = "the corpus is one document, so its sentences are drawn one by one"


def split(shards: Pipeline[Shard], shares: Sequence[float], seed: int) -> list[Pipeline[Shard]]:
    """A part for each share of the sentences. A streamed corpus is read once to draw them."""
    if len(shares) < 2 or not (min(shares) >= 0 and math.isclose(sum(shares), 1, abs_tol=0.011)):
        cause = f"a split needs two shares or more that add up to 1, not {list(shares)}"
        raise LogicGraphError(cause, hint="as in split(0.8, 0.1, 0.1)")
    if seed < 0:
        raise LogicGraphError(f"a seed cannot be negative, and {seed} is")
    scope = shards.origin.scope
    runs = pl.concat([pl.DataFrame(schema=_RUNS), *shards.view(partial(_runs, scope))])
    wanted = np.flatnonzero(shares)
    documents, sizes = _documents(runs, len(wanted), scope)
    if scope == Scope.SENTENCE and len(documents) >= len(wanted) > 1 and not documents.any():
        warn(AnnotationWarning(ONE_DOCUMENT))
        documents = np.arange(len(documents))
    weights = np.bincount(documents, sizes)
    if 0 < len(weights) < len(wanted):
        cause = f"{len(wanted)} parts need as many documents, and the corpus has {len(weights)}"
        raise LogicGraphError(cause, hint="slice it instead, as in corpus[:100]")
    parts = wanted[_drawn(weights, np.array(shares)[wanted], seed)][documents]
    return [numbered(shards, np.flatnonzero(parts == n), scope) for n in range(len(shares))]


_RUNS = pl.Schema(
    {
        "file": pl.String(),
        "name": pl.String(),
        "is_marked": pl.Boolean(),
        "opens": pl.Boolean(),
        "items": pl.Int64(),
        "sentences": pl.Int64(),
    }
)
"""That of a table with a row for each run of a shard's sentences that are in one document."""


def _runs(scope: Scope, shard: Shard) -> pl.DataFrame:
    """A document has a `name` unless it is a file, or is marked by a bare `newdoc`."""
    files = meta_column(shard, "file")
    stems = files.replace({path: Path(stem(path)).name for path in files.unique() if path})
    name, newdoc = pl.lit(meta_column(shard, "document")), pl.lit(in_force(shard, DOCUMENT_ID))
    is_named = (name != pl.lit(stems)) | (newdoc == name)
    table = pl.select(
        file=files,
        name=pl.when(is_named).then(name),
        is_marked=is_named.fill_null(False) | newdoc.is_not_null(),
        opens=openings(shard, DOCUMENT_ID).is_not_null(),
        items=pl.Series(run_starts(item_numbers(shard, scope))),
    )
    run = pl.struct("file", "name", "is_marked", pl.col("opens").cum_sum()).rle_id()
    runs = table.group_by(run.alias("run"), maintain_order=True).agg(
        pl.exclude("items").first(), pl.col("items").sum(), sentences=pl.len()
    )
    return runs.drop("run").cast(_RUNS)


def _documents(runs: pl.DataFrame, parts: int, scope: Scope) -> tuple[Ids, Ids]:
    """For each item its document, numbered from 0, and its share of that document's sentences.

    A file that marks no documents is one. But if such files are too few or too uneven to make
    the parts of, each of their sentences is one.
    """
    nameless = pl.format("{}\n{}", "file", pl.col("opens").cum_sum().over("file"))
    runs = runs.with_row_index("row").with_columns(key=pl.col("name").fill_null(nameless))
    runs = runs.with_columns(document=pl.col("row").first().over("key"))
    unmarked = runs.filter(~pl.col("is_marked")).group_by("key").agg(pl.col("sentences").sum())
    is_uneven = (2 * unmarked["sentences"] > runs["sentences"].sum()).any()
    counts = runs["items"].to_numpy()
    documents = runs["document"].to_numpy().astype(int).repeat(counts)
    if scope == Scope.SENTENCE and (is_uneven or runs["key"].n_unique() < parts):
        is_marked = runs["is_marked"].to_numpy().repeat(counts)
        documents = np.where(is_marked, documents, len(runs) + np.arange(len(documents)))
    firsts, documents = np.unique(documents, return_index=True, return_inverse=True)[1:]
    sizes = (runs["sentences"].to_numpy() / counts.clip(1)).repeat(counts)
    return np.argsort(np.argsort(firsts))[documents], sizes


def _drawn(sizes: Ids, shares: Ids, seed: int) -> Ids:
    """For each document its part. They are shuffled, and cut where the shares are met best."""
    order = np.random.default_rng(seed).permutation(len(sizes))
    middles = np.cumsum(sizes[order]) - sizes[order] / 2
    cuts = np.searchsorted(middles, np.cumsum(shares)[:-1] / shares.sum() * sizes.sum())
    # Each cut lies beyond the one before, and leaves a document for every later part.
    least = np.arange(1, len(shares))
    cuts = least + np.maximum.accumulate((cuts - least).clip(0, len(sizes) - len(shares)))
    return np.searchsorted(cuts, np.argsort(order), side="right")
