"""The matches of several forbids in a shard, as one list in corpus order."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np
import polars as pl

from logicgraph.engine.answers import GRAPH, ROWS_AT_ONCE, Answers
from logicgraph.graph.arrays import Ids, run_starts
from logicgraph.view.names import Names
from logicgraph.view.places import places
from logicgraph.view.text import tables
from logicgraph.view.text.sentences import WORDS_AT_ONCE, highlight
from logicgraph.view.text.terminal import Palette, printable, to_bytes

Found: TypeAlias = Sequence[tuple[str, Answers]]
"""The name of each forbid that is broken, and its matches in order."""

SCHEMA = {
    "forbid": pl.String,
    "file": pl.String,
    "line": pl.Int64,
    "sent_id": pl.String,
    "match": pl.String,
    "text": pl.String,
}


def in_tables(found: Found) -> Iterator[pl.DataFrame]:
    """A row for each violation, in the columns of `SCHEMA`, some at a time."""
    names = Names(found[0][1].shard)
    weights = np.ones(names.shard.graph_count, int)
    return (_table(batch, names) for batch in _batches(found, weights, ROWS_AT_ONCE))


def listing(found: Found, palette: Palette) -> Iterator[bytes]:
    """A line for each violation, like `dev.conllu:7: two_objects: s1  [V Give] [A me] [B that]`."""
    sizes = np.diff(found[0][1].shard.order.bounds)
    return (_lines(batch, palette) for batch in _batches(found, sizes, WORDS_AT_ONCE))


def _batches(found: Found, weights: Ids, most: int) -> Iterator[Found]:
    """The violations in runs that weigh about `most`, if each has the weight of its graph."""
    graphs = np.concatenate([answers[GRAPH] for _, answers in found])
    order = np.argsort(graphs, kind="stable")
    forbids = np.repeat(np.arange(len(found), dtype=np.int32), [len(a) for _, a in found])[order]
    starts = np.flatnonzero(run_starts(np.cumsum(weights[graphs[order]]) // most))
    done = np.zeros(len(found), int)
    for run in np.split(forbids, starts[1:]):
        before, done = done, done + np.bincount(run, minlength=len(found))
        spans = zip(found, before, done, strict=True)
        yield [(name, answers.rows(slice(a, b))) for (name, answers), a, b in spans if a < b]


def _table(found: Found, names: Names) -> pl.DataFrame:
    parts = [
        tables.of_matches(answers, names).with_columns(
            forbid=pl.lit(name), match=_match(answers), graph=answers[GRAPH].astype(int)
        )
        for name, answers in found
    ]
    return (
        pl.concat(part.select(*SCHEMA, "graph") for part in parts)
        .sort("graph", maintain_order=True)
        .drop("graph")
    )


def _match(answers: Answers) -> pl.Expr:
    """The variables of each match in one cell, like `V=sang/2 E=nsubj/2->1 L=sing`."""
    cells = [
        pl.format(f"{name}={{}}/{{}}", pl.col(name).fill_null("_"), f"{name}.id")
        if name in answers.query.objects
        else f"{name}=" + pl.lit(tables.shown(answers, name))
        for name in answers.query.outputs
    ]
    return pl.concat_str(cells, separator=" ", ignore_nulls=True) if cells else pl.lit("")


def _lines(found: Found, palette: Palette) -> bytes:
    parts = []
    for name, answers in found:
        table = places(answers)
        where = pl.lit(printable(table["file"] + ":" + table["line"].cast(pl.String)))
        marked = pl.Series(b"".join(highlight(answers, palette)).decode().split("\n")[:-1])
        # A sentence without a name goes by its place, which the line begins with already.
        sentence = pl.lit(marked).str.strip_prefix(palette.paint(where, "dim") + "  ")
        text = pl.format("{}: {}: {}", where, palette.paint(pl.lit(name), "red"), sentence)
        parts.append(pl.select(graph=answers[GRAPH].astype(int), text=text))
    return to_bytes(pl.concat(parts).sort("graph", maintain_order=True)["text"])
