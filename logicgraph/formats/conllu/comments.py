"""The comment lines of sentences, as a table of `graph` and `line`, and the edits of them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.formats.faults import in_graphs
from logicgraph.formats.scanning import places
from logicgraph.graph.arrays import NO_IDS, Ids
from logicgraph.graph.regrouping import (
    OF_DOCUMENT,
    OF_FILE,
    OF_PARAGRAPH,
    Regrouping,
    table_of,
    without_superseded,
)
from logicgraph.graph.schema import LazySchema
from logicgraph.graph.shard import Fault, Shard

COMMENTS = LazySchema({"graph": "Int32", "line": "String"})
PARSED = (*COMMENTS, "name", "value")
"""The columns of a table that has been `parsed`. The functions here take one of either kind."""
HEADER_NAME = "global.columns"
LEADING = (
    r"^global\.columns$",
    r"^newdoc(?:$|\s)",
    f"{OF_FILE}|{OF_DOCUMENT}",
    OF_PARAGRAPH,
    "^sent_id$",
    "^text$",
)
"""The names that have a place of their own, in their order. Any other new comment comes last."""


def parsed(lines: pl.DataFrame) -> pl.DataFrame:
    """The table with the `name` and the `value` of each line. Free text is a name."""
    if "name" in lines.columns:
        return lines
    name, value = lines["line"].str.strip_prefix("#").str.splitn("=", 2).struct.unnest()
    return lines.with_columns(
        name=name.str.strip_chars(), value=value.str.strip_chars().fill_null("")
    )


def meta_of(lines: Iterable[str]) -> dict[str, str]:
    """The comments of one sentence by name, as `parsed` has them. The first of a name counts."""
    meta: dict[str, str] = {}
    for line in lines:
        name, _, value = line.removeprefix("#").partition("=")
        if name.strip():
            meta.setdefault(name.strip(), value.strip())
    return meta


def lines_of(meta: Mapping[str, str]) -> list[str]:
    return [f"# {name} = {value}" if value else f"# {name}" for name, value in meta.items()]


def edited(lines: pl.DataFrame, comments: Mapping[str, pl.Series]) -> pl.DataFrame:
    r"""The lines with these values, by name and graph. Only those that differ are touched.

    >>> lines = pl.DataFrame({"graph": 0, "line": ["#a=1", "#b=2", "#c=3"]}, COMMENTS)
    >>> new = {"a": None, "b": "2", "c": "4", "d": "", "sent_id": "s"}
    >>> comments = {name: pl.Series([value], dtype=pl.String) for name, value in new.items()}
    >>> edited(lines, comments)["line"].to_list()
    ['# sent_id = s', '#b=2', '# c = 4', '# d']
    """
    if not comments:
        return lines
    table = parsed(lines).with_columns(place=pl.int_range(pl.len()).cast(pl.Float64))
    wanted, keys = table_of(comments).rename({"value": "new"}), ["graph", "name"]
    table = table.join(wanted, keys, "left", maintain_order="left")
    is_edited, new = pl.col("name").is_in(list(comments)), pl.col("new")
    # Of several lines with one name, the first is the one that is read and set. All are unset.
    is_stale = (new != pl.col("value")) & pl.struct(keys).is_first_distinct()
    table = table.filter(~is_edited | new.is_not_null())
    stale = table.select(is_stale.fill_null(False).arg_true()).to_series()
    made = table[stale].select(line=_line(), value="new")
    table = table.with_columns(table[column.name].scatter(stale, column) for column in made)
    added = wanted.join(table, keys, "anti", maintain_order="left")
    if added.is_empty():
        return table.select(PARSED)
    added = _placed(added.with_columns(line=_line(), value="new"), table)
    both = pl.concat([table, added], how="diagonal")
    return both.sort("graph", "place", maintain_order=True).select(PARSED)


def _line() -> pl.Expr:
    """The line of a `name` and its `new` value. An empty value is the bare name, as `# newpar`."""
    is_bare = (pl.col("new") == "") & (pl.col("name") != "text")
    full = pl.format("# {} = {}", "name", "new")
    return pl.when(is_bare).then(pl.format("# {}", "name")).otherwise(full)


def _rank() -> pl.Expr:
    """The place of each `name` among the `LEADING` ones, or else null."""
    tests = enumerate(pl.col("name").str.contains(pattern) for pattern in LEADING)
    return pl.coalesce(pl.when(test).then(rank) for rank, test in tests)


def _placed(added: pl.DataFrame, table: pl.DataFrame) -> pl.DataFrame:
    """New comments with their `place`: a leading one is right after the last that precedes it."""
    added = added.with_columns(rank=_rank()).sort("rank", nulls_last=True, maintain_order=True)
    leading = table.select("graph", "place", earlier=_rank()).drop_nulls()
    pairs = added.drop_nulls("rank").join(leading, "graph")
    anchors = pairs.filter(pl.col("earlier") <= pl.col("rank"))
    anchors = anchors.group_by("graph", "name").agg(pl.col("place").max() + 0.5)
    added = added.join(anchors, ["graph", "name"], "left", maintain_order="left")
    otherwise = pl.when(pl.col("rank").is_null()).then(float("inf")).otherwise(-1.0)
    return added.with_columns(pl.col("place").fill_null(otherwise)).drop("rank")


def regrouped(
    lines: pl.DataFrame, handed_on: Sequence[str], regrouping: Regrouping, files: Ids | None = None
) -> tuple[pl.DataFrame, list[str]]:
    """The lines of the new graphs, and those that are handed on to the next piece of the file."""
    beyond = [(regrouping.shard.graph_count, line) for line in handed_on]
    lines = pl.concat(map(parsed, [lines, pl.DataFrame(beyond, COMMENTS, orient="row")]))
    lines = regrouping.comments(lines, files)
    is_here = pl.col("graph") < len(regrouping.sources)
    return lines.filter(is_here), lines.filter(~is_here)["line"].to_list()


def merged(earlier: Sequence[str], later: Sequence[str]) -> list[str]:
    """The lines of a sentence that has inherited the `earlier` ones.

    >>> merged(["# newdoc id = a", "# newpar id = a1"], ["# newpar id = a2", "# sent_id = 7"])
    ['# newdoc id = a', '# newpar id = a2', '# sent_id = 7']
    """
    origins = [0] * len(earlier) + [1] * len(later)
    lines = pl.DataFrame({"line": [*earlier, *later], "origin": origins, "graph": 0})
    lines = without_superseded(parsed(lines))
    return lines.sort(pl.col("name") != HEADER_NAME, maintain_order=True)["line"].to_list()


def inherit(data: bytes, lines: Sequence[str]) -> bytes:
    """Written sentences, of which the first has these comment lines too."""
    end = 0
    while data.startswith(b"#", end):
        end = data.index(b"\n", end) + 1
    own = data[:end].decode().split("\n")[:-1]
    return "".join(f"{line}\n" for line in merged(lines, own)).encode() + data[end:]


def last_comment(data: bytes, names: Sequence[str]) -> str | None:
    r"""The value of the last comment with one of the names, which all begin with the last.

    >>> last_comment(b"# newdoc id = a\n# newdoc id = b\n1\tnewdoc\n", ["newdoc id", "newdoc"])
    'b'
    """
    start = len(data)
    for found in places(data, names[-1].encode()):
        if found >= start:  # its line has been read
            continue
        start, end = data.rfind(b"\n", 0, found) + 1, data.find(b"\n", found)
        line = data[start : end if end >= 0 else None].decode("utf-8-sig", errors="replace")
        for name, value in meta_of([line] if line.startswith("#") else []).items():
            if name in names:
                return value
    return None


def faults(shard: Shard) -> Iterator[Fault]:
    """The comments that edits have set, and that a line would not give back or UD would refuse."""
    as_read = replace(shard, comments={}) if shard.comments else shard
    for name, values in shard.comments.items():
        old = as_read.comment(name)
        is_changed = values.ne_missing(old)
        for is_wrong, cause in _mistakes(shard, name, old):
            yield in_graphs((is_changed & is_wrong).fill_null(False).to_numpy(), cause)


def _mistakes(shard: Shard, name: str, old: pl.Series) -> Iterator[tuple[pl.Series | bool, str]]:
    """For each thing that may be wrong with a comment: the graphs in which it is, and the cause."""
    values = shard.comment(name)
    is_set = values.is_not_null()
    if name == HEADER_NAME:
        yield True, f"{name} is not a comment: it names the columns"
    if re.search(r"^$|^\s|\s$|[=\n\r]", name):
        yield is_set, f'"{name}" cannot be the name of a comment'
    yield values.str.contains(r"[\n\r]"), f"the comment {name} holds a line break"
    yield values.str.contains(r"^\s|\s$"), f"the comment {name} has space at an end"
    discarded = np.flatnonzero(shard.grouping.is_discarded) if shard.grouping else NO_IDS
    left = values.clone().scatter(discarded, None)
    if name in ("sent_id", "text") and left.count():
        yield ~is_set, f"the comment {name} is unset, but not in all sentences"
    if name in ("sent_id", "newdoc id", "newpar id"):
        is_no_id, was_no_id = (ids.str.contains(r"^$|\s").fill_null(False) for ids in (values, old))
        yield is_no_id & ~was_no_id, f"the comment {name} is empty, or holds a space"
    if name == "sent_id":
        has_two, had_two = (ids.str.contains("/.*/").fill_null(False) for ids in (values, old))
        yield has_two & ~had_two, "the comment sent_id has more than one slash"
        yield is_set & left.is_duplicated(), "two sentences have one sent_id"
    if (bare := name.removesuffix(" id")) in ("newdoc", "newpar"):
        has_both = shard.comment(bare).is_not_null() & shard.comment(f"{bare} id").is_not_null()
        yield has_both, f"the sentence has both {bare} and {bare} id: unset one of them"
