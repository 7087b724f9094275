"""The key `conll` of a JSON graph, with what its CoNLL file held beside the facts."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from logicgraph.errors import CorpusError, Place
from logicgraph.formats.conllu.comments import COMMENTS, lines_of, meta_of
from logicgraph.formats.conllu.fields import FIELDS, NOTHING, TEN_COLUMNS, Columns
from logicgraph.formats.conllu.remainder import CELLS, TOKENS, Remainder, united
from logicgraph.formats.json_values import Record, as_strings
from logicgraph.graph.shard import Shard

KEY = "conll"
NODE_KEYS = {"multiword": ("first", "last"), "cells": ("id",)}
"""The lists in it whose rows name nodes, and the keys of a row that do."""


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


def of_columns(columns: Columns) -> Record:
    """The value of the key for a graph with these columns, and nothing else."""
    return {} if columns == TEN_COLUMNS else {"columns": list(columns.names)}


def rows_by_graph(shard: Shard, remainder: Remainder) -> dict[int, dict[str, list[Record]]]:
    """The rows under each of `NODE_KEYS`, with the numbers of nodes in place of their ids."""
    rows: dict[int, dict[str, list[Record]]] = {}
    tables = (remainder.tokens, TOKENS.names()), (remainder.cells, ["node"])
    for (key, names), (table, columns) in zip(NODE_KEYS.items(), tables, strict=True):
        for row in table.iter_rows(named=True):
            nodes = dict(zip(names, map(row.pop, columns), strict=True))
            of_graph = rows.setdefault(int(shard.graph[nodes[names[0]]]), {})
            of_graph.setdefault(key, []).append(nodes | _filled(row))
    return rows


def _filled(row: Record) -> Record:
    return {name: cell for name, cell in row.items() if cell not in (None, NOTHING)}


def with_rows(
    record: Record, rows: Mapping[str, list[Record]], ids: Mapping[int, str | int]
) -> Record:
    """The line with the rows of its graph. It stays as it is if it has them."""
    old = record.get(KEY, {})
    new = {
        key: [row | {name: ids[row[name]] for name in NODE_KEYS[key]} for row in of_key]
        for key, of_key in rows.items()
    }
    if all(new.get(key, []) == list(map(_filled, old.get(key, []))) for key in NODE_KEYS):
        return record
    others = {key: value for key, value in old.items() if key not in NODE_KEYS}
    last = {"comments": others.pop("comments")} if "comments" in others else {}
    return record | {KEY: others | new | last}


def comments_of(remainder: Remainder) -> dict[int, list[str]]:
    comments: dict[int, list[str]] = {graph: [] for graph in remainder.sentences.tolist()}
    for graph, line in remainder.comments.iter_rows():
        comments[graph].append(line)
    return comments


def with_comments(record: Record, comments: list[str]) -> Record:
    """The line with these comments in `graph`, and as they are if that does not settle them."""
    meta, old = meta_of(comments), record.get("graph", {})
    carried = {key: value for key, value in record[KEY].items() if key != "comments"}
    if comments != lines_of(meta):
        carried["comments"] = comments
    if not old and meta:
        record = record | {"graph": meta}
    elif "text" in meta and meta["text"] != as_strings(old).get("text"):
        record = record | {"graph": old | {"text": meta["text"]}}
    return record | {KEY: carried}


def read(
    shard: Shard, carried: Mapping[int, Carried], metas: Sequence[Mapping[str, str]]
) -> Remainder:
    """What some lines carry. Comments yield to `graph`."""
    comments, tokens, cells = [], [], []
    if not carried:
        return Remainder()
    # The parts of a split sentence all carry its rows.
    graph_of = dict(zip(shard.nodes.tolist(), shard.graph[shard.nodes].tolist(), strict=True))
    for graph, (record, nodes) in carried.items():
        lines = record.get("comments", [])
        lines = lines if meta_of(lines) == metas[graph] else lines_of(metas[graph])
        comments += [(graph, line) for line in lines]
        for row in record.get("multiword", []):
            first, last = nodes.get(row["first"], 0), nodes.get(row["last"], 0)
            if graph_of.get(first) == graph and last in graph_of and first < last:
                tokens.append(row | dict(zip(TOKENS, (first, last), strict=True)))
        rows = (row | {"node": nodes.get(row["id"], 0)} for row in record.get("cells", []))
        cells += [row for row in rows if graph_of.get(row["node"]) == graph]
    named = dict.fromkeys(tuple(record.get("columns", FIELDS)) for record, _ in carried.values())
    is_declared = any("columns" in record for record, _ in carried.values())
    columns = united([Columns(names, is_declared) for names in named])
    table = pl.DataFrame(tokens, dict(TOKENS) | dict.fromkeys(columns.names, pl.String))
    lines = pl.DataFrame(comments, COMMENTS, orient="row")
    return Remainder(
        columns, lines, table, lambda: pl.DataFrame(cells, CELLS), np.fromiter(carried, np.int32)
    )
