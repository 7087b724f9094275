"""The matches of several forbids in a shard, as one list in corpus order."""

from collections.abc import Sequence
from typing import TypeAlias

import polars as pl

from logicgraph.engine.answers import GRAPH, Answers
from logicgraph.view.names import Names
from logicgraph.view.text import tables
from logicgraph.view.text.sentences import highlight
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


def table(found: Found) -> pl.DataFrame:
    """A row for each violation, in the columns of `SCHEMA`."""
    parts = [
        tables.of_matches(answers).with_columns(
            forbid=pl.lit(name), match=_match(answers), graph=answers[GRAPH]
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
        else f"{name}=" + pl.col(name)
        for name in answers.query.outputs
    ]
    return pl.concat_str(cells, separator=" ", ignore_nulls=True) if cells else pl.lit("")


def listing(found: Found, palette: Palette) -> bytes:
    """A line for each violation, like `dev.conllu:7: two_objects: s1  [V Give] [A me] [B that]`."""
    parts = []
    for name, answers in found:
        places = Names(answers.shard).places(answers[GRAPH])
        where = pl.lit(printable(places["file"] + ":" + places["line"].cast(pl.String)))
        marked = pl.Series(b"".join(highlight(answers, palette)).decode().split("\n")[:-1])
        # A sentence without a name goes by its place, which the line begins with already.
        sentence = pl.lit(marked).str.strip_prefix(palette.paint(where, "dim") + "  ")
        text = pl.format("{}: {}: {}", where, palette.paint(pl.lit(name), "red"), sentence)
        parts.append(pl.select(graph=answers[GRAPH], text=text))
    return to_bytes(pl.concat(parts).sort("graph", maintain_order=True)["text"])
