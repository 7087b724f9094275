"""A corpus as facts for clingo. They can be written, but not read back."""

from collections.abc import Iterable, Iterator
from typing import NoReturn

import numpy as np
import polars as pl

from logicgraph.errors import FileError
from logicgraph.files import File
from logicgraph.formats.base import (
    NumberingCodec,
)
from logicgraph.formats.pieces import Piece
from logicgraph.graph.arrays import Ids, scatter
from logicgraph.graph.shard import Shard
from logicgraph.graph.symbols import compose
from logicgraph.report import Report

SIGNATURES = {
    "sentence": 1,
    "in": 2,
    "node": 1,
    "edge": 3,
    "attr": 3,
    "span": 3,
    "first_member": 2,
    "last_descendant": 2,
    "comment": 3,
    "composed": 2,
}
META = "#defined comment/3.\nmeta(N,Name,Value) :- node(N), in(N,S), comment(S,Name,Value).\n"
ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\0": "␀"}
"""clingo has no escape for NUL, and would take it for the end of the text."""


def cut(files: Iterable[File]) -> NoReturn:
    raise _unreadable(next(iter(files)).path)


def parse(piece: Piece, _: Report) -> NoReturn:
    raise _unreadable(piece.texts[0].path)


def _unreadable(path: str) -> FileError:
    return FileError(f"{path}: ASP facts can be written, but not read as a corpus")


def string(text: str) -> str:
    """The text as a string constant of clingo."""
    return f'"{text.translate(str.maketrans(ESCAPES))}"'


def write(shard: Shard, start: int) -> bytes:
    """Objects are numbered on from `start`, so that no two sentences of a file share a number."""
    return (META + "".join(sentences(shard, start))).encode()


def sentences(shard: Shard, start: int | None) -> list[str]:
    """The facts of each sentence, numbered on from `start`, or else each from 0.

    A sentence's nodes come first, as they are written. It has the number of the first.
    """
    nodes, edges = shard.nodes, shard.adjacency().edges
    objects = np.concatenate([nodes, edges])
    objects = objects[np.argsort(shard.graph[objects], kind="stable")]
    graphs = np.arange(shard.graph_count)
    firsts = np.searchsorted(shard.graph[objects], graphs)
    offsets = -firsts if start is None else np.full(len(firsts), start)
    number = scatter(objects, np.arange(len(objects)), shard.size).astype(np.int64)
    number += offsets[shard.graph]
    names, order = firsts + offsets, shard.order
    spans = nodes[order.leftmost(nodes) != order.rank(nodes)]
    wholes = nodes[order.rightmost(nodes) != order.rank(nodes)]

    def of(subjects: Ids, name: str, *others: Ids | pl.Series) -> pl.DataFrame:
        return _facts(shard.graph[subjects], name, number[subjects], *others)

    facts = [_facts(graphs, "sentence", names)]
    for name, values in sorted(shard.meta.items()):
        rows = np.flatnonzero(values.is_not_null())
        facts.append(_facts(rows, "comment", names[rows], *_pair(name, values.gather(rows))))
        facts += _composed(rows, name, values.gather(rows))
    facts += [
        of(nodes, "node"),
        of(nodes, "span", order.start(nodes), order.end(nodes)),
        of(spans, "first_member", number[nodes[order.leftmost(spans)]]),
        of(wholes, "last_descendant", number[nodes[order.rightmost(wholes)]]),
        of(edges, "edge", number[shard.source[edges]], number[shard.target[edges]]),
        of(objects, "in", names[shard.graph[objects]]),
    ]
    for name, column in sorted(shard.attributes.items()):
        holders = objects[column[objects] > 0]
        values = shard.strings(name, holders)
        facts.append(of(holders, "attr", *_pair(name, values)))
        facts += _composed(shard.graph[holders], name, values)
    lines = pl.concat(facts).group_by("graph", maintain_order=True).agg(pl.col("fact").str.join(""))
    return lines["fact"].to_list()


def _pair(name: str, values: pl.Series) -> tuple[pl.Series, pl.Series]:
    names = pl.repeat(string(name), len(values), dtype=pl.String, eager=True)
    return names, _quoted(values)


def _quoted(texts: pl.Series) -> pl.Series:
    return '"' + texts.str.replace_many(ESCAPES) + '"'


def _composed(graphs: Ids, name: str, values: pl.Series) -> Iterator[pl.DataFrame]:
    """The facts that give a name and its values in NFC, for those that are spelled otherwise."""
    for texts in values, pl.repeat(name, len(values) * (name != compose(name)), eager=True):
        composed = texts.str.normalize("NFC")
        if len(rows := np.flatnonzero(composed != texts)):
            pair = _quoted(texts.gather(rows)), _quoted(composed.gather(rows))
            yield _facts(graphs[rows], "composed", *pair).unique(maintain_order=True)


def _facts(graphs: Ids, name: str, *arguments: Ids | pl.Series) -> pl.DataFrame:
    terms = pl.concat_str([pl.lit(pl.Series(column)) for column in arguments], separator=",")
    fact = pl.concat_str(pl.lit(f"{name}("), terms, pl.lit(").\n"))
    return pl.select(graph=pl.Series(graphs, dtype=pl.Int64), fact=fact)


CODEC = NumberingCodec(cut=cut, parse=parse, write=write)
