"""The key `conll` of a JSON graph, with what its CoNLL file held beside the facts."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from logicgraph.errors import CorpusError, Place
from logicgraph.formats.conllu.fields import FIELDS, NOTHING, TEN_COLUMNS, Columns
from logicgraph.formats.conllu.remainder import CELLS, COMMENTS, TOKENS, Remainder, united
from logicgraph.formats.conllu.tokens import TEXT, MultiwordTokens, reworded, texts
from logicgraph.graph.arrays import Ids
from logicgraph.graph.changes import Changes
from logicgraph.graph.shard import Shard

KEY = "conll"
Record = dict[str, Any]
COMMENT = re.compile(r"#\s*([^=]*?)\s*(?:=\s*(.*?)\s*)?")


class Carried(NamedTuple):
    """The value of the key in one line, and the node that each id of the line stands for."""

    record: Record
    nodes: Mapping[str | int, int]


def checked(record: Any, nodes: Mapping[str | int, int], line: Place) -> Carried:
    """What names a node that the graph no longer has is left out."""

    def is_text(value: Any) -> bool:
        return isinstance(value, str) and bool(re.fullmatch(r"[^\t\r\n]+", value))

    def is_row(row: Any, *ids: str) -> bool:
        has_ids = isinstance(row, dict) and all(isinstance(row.get(k), str | int) for k in ids)
        return has_ids and all(is_text(value) for key, value in row.items() if key not in ids)

    tests = {
        "columns": is_text,
        "comments": lambda line: isinstance(line, str) and line.startswith("#"),
        "multiword": lambda row: is_row(row, "first", "last"),
        "cells": lambda row: is_row(row, "id"),
    }
    for key, test in tests.items():
        values = record.get(key, []) if isinstance(record, dict) else None
        if not isinstance(values, list) or not all(map(test, values)):
            raise CorpusError(f'"{key}" in "{KEY}" is not as a conversion writes it', line)
    return Carried(record, nodes)


def records(shard: Shard, remainder: Remainder, ids: Ids) -> dict[int, Record]:
    """The value of the key for each graph that has a remainder."""
    made: dict[int, Record] = {graph: {} for graph in remainder.sentences.tolist()}
    if remainder.columns != TEN_COLUMNS:
        made = {graph: {"columns": list(remainder.columns.names)} for graph in made}
    for key, table, ends in (
        ("multiword", remainder.tokens, dict(zip(("first", "last"), TOKENS, strict=True))),
        ("cells", remainder.cells, {"id": "node"}),
    ):
        for row in table.iter_rows(named=True):
            nodes = {name: row.pop(column) for name, column in ends.items()}
            cells = {name: cell for name, cell in row.items() if cell not in (None, NOTHING)}
            record = made[int(shard.graph[min(nodes.values())])]
            record.setdefault(key, []).append(
                {k: int(ids[node]) for k, node in nodes.items()} | cells
            )
    return made


def comments_of(remainder: Remainder) -> dict[int, list[str]]:
    comments: dict[int, list[str]] = {graph: [] for graph in remainder.sentences.tolist()}
    for graph, line in remainder.comments.iter_rows():
        comments[graph].append(line)
    return comments


def with_comments(record: Record, comments: list[str]) -> Record:
    """The line with these comments in `graph`, and as they are if that does not settle them."""
    meta, old = _meta_of(comments), record.get("graph", {})
    carried = {key: value for key, value in record[KEY].items() if key != "comments"}
    if comments != _lines_of(meta):
        carried["comments"] = comments
    if not old and meta:
        record = record | {"graph": meta}
    elif "text" in meta:
        record = record | {"graph": old | {"text": meta["text"]}}
    return record | {KEY: carried}


def _meta_of(comments: Sequence[str]) -> dict[str, str]:
    """The values of comments by name, in their order."""
    meta: dict[str, str] = {}
    for found in map(COMMENT.fullmatch, comments):
        if found and found[1]:
            meta.setdefault(found[1], found[2] or "")
    return meta


def _lines_of(meta: Mapping[str, str]) -> list[str]:
    return [f"# {name} = {value}" if value else f"# {name}" for name, value in meta.items()]


def read(
    changes: Changes, carried: Mapping[int, Carried], metas: Sequence[Mapping[str, str]]
) -> Remainder:
    """What some lines carry. Comments yield to `graph`, and `# text` to words that changed."""
    shard, comments, tokens, cells = changes.after, [], [], []
    is_left = set(shard.nodes.tolist()).__contains__
    for graph, (record, nodes) in carried.items():
        lines = record.get("comments", [])
        lines = lines if _meta_of(lines) == metas[graph] else _lines_of(metas[graph])
        comments += [(graph, line) for line in lines]
        for row in record.get("multiword", []):
            first, last = nodes.get(row["first"], 0), nodes.get(row["last"], 0)
            if is_left(first) and is_left(last) and first < last:
                tokens.append(row | dict(zip(TOKENS, (first, last), strict=True)))
        rows = (row | {"node": nodes.get(row["id"], 0)} for row in record.get("cells", []))
        cells += [row for row in rows if is_left(row["node"])]
    named = dict.fromkeys(tuple(record.get("columns", FIELDS)) for record, _ in carried.values())
    is_declared = any("columns" in record for record, _ in carried.values())
    columns = united([Columns(names, is_declared) for names in named])
    table = pl.DataFrame(tokens, dict(TOKENS) | dict.fromkeys(columns.names, pl.String))
    lines = pl.DataFrame(comments, COMMENTS, orient="row")
    graphs = lines["graph"].to_numpy()
    stale = np.flatnonzero(reworded(changes)[graphs] & lines["line"].str.contains(TEXT).to_numpy())
    if len(stale):
        firsts, lasts = (table[name].to_numpy() for name in TOKENS)
        made = texts(shard, MultiwordTokens.of(table, firsts, lasts, columns), graphs[stale])
        lines = lines.with_columns(lines["line"].scatter(stale, "# text = " + made))
    return Remainder(
        columns, lines, table, lambda: pl.DataFrame(cells, CELLS), np.fromiter(carried, np.int32)
    )
