"""The key `graph` of a JSON graph, which holds its comments, and the edits of them."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress

import polars as pl

from logicgraph.formats.conllu import comments
from logicgraph.formats.json_values import Attributes, Record, as_strings, dumps, like
from logicgraph.formats.jsonl_remainder import KEY
from logicgraph.graph.arrays import Ids
from logicgraph.graph.regrouping import TABLE, Regrouping
from logicgraph.graph.shard import Shard


def edited(metas: Sequence[Mapping[str, str]], shard: Shard) -> list[Attributes]:
    """The comments that each graph was read with, as edits have left them."""
    new = [dict(meta) for meta in metas]
    for name, values in shard.comments.items():
        for meta, value in zip(new, values, strict=True):
            if value is None:
                meta.pop(name, None)
            else:
                meta[name] = value
    return new


def regrouped(
    metas: Sequence[Mapping[str, str]], handed_on: Sequence[str], regrouping: Regrouping, files: Ids
) -> tuple[list[Attributes], list[str]]:
    """The comments of each new graph, and the lines that are handed on to the next piece."""
    old = [*edited(metas, regrouping.shard), comments.meta_of(handed_on)]
    rows = [(graph, *item) for graph, meta in enumerate(old) for item in meta.items()]
    new: list[Attributes] = [{} for _ in range(len(regrouping.sources) + 1)]
    table = pl.DataFrame(rows, TABLE, orient="row")
    for graph, name, value in regrouping.comments(table, files).iter_rows():
        new[graph][name] = value
    return new[:-1], comments.lines_of(new[-1])


def with_meta(record: Record, meta: Mapping[str, str]) -> Record:
    """The line with these comments. Those that it has keep their kinds of value."""
    old = record.get("graph", {})
    if (strings := as_strings(old)) == meta:
        return record
    new = {
        name: old[name] if strings.get(name) == value else like(old.get(name), value)
        for name, value in meta.items()
    }
    return record | {"graph": new} if "graph" in record else {"graph": new} | record


def last_comment(data: bytes, names: Sequence[str]) -> str | None:
    """The value of the last comment with one of the names, which all begin with the last."""
    start = len(data)
    while (found := data.rfind(f'"{names[-1]}'.encode(), 0, start)) >= 0:
        start, end = data.rfind(b"\n", 0, found) + 1, data.find(b"\n", found)
        with suppress(ValueError, AttributeError, RecursionError):  # parsing tells what is wrong
            meta = as_strings(json.loads(data[start : end if end >= 0 else None]).get("graph", {}))
            for name in filter(meta.__contains__, names):
                return meta[name]
    return None


def last_document(data: bytes) -> int:
    """Where the last whole line begins that has a `newdoc`, or another `document` than the last."""
    if b"newdoc" not in data and b'"document"' not in data:
        return 0
    end, later, later_start = data.rfind(b"\n"), None, 0
    while end > 0:
        start = data.rfind(b"\n", 0, end) + 1
        with suppress(ValueError, AttributeError, RecursionError):  # parsing tells what is wrong
            meta = as_strings(json.loads(data[start:end]).get("graph", {}))
            if later is not None and meta.get("document", later) != later:
                return later_start
            if "newdoc" in meta or "newdoc id" in meta:
                return start
            if "document" in meta:
                later, later_start = meta["document"], start
        end = start - 1
    return 0


def inherit(data: bytes, lines: Sequence[str]) -> bytes:
    """Written graphs, of which the first has these comment lines too."""
    first, _, rest = data.partition(b"\n")
    record = json.loads(first)
    own = as_strings(record.get("graph", {}))
    names = comments.meta_of(comments.merged(lines, comments.lines_of(own)))
    record = with_meta(record, {name: own.get(name, value) for name, value in names.items()} | own)
    if written := record.get(KEY, {}).get("comments"):
        record[KEY]["comments"] = comments.merged(lines, written)
    return dumps(record).encode() + b"\n" + rest
