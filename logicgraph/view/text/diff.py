"""What a rewrite changed, as a unified diff with one hunk per sentence."""

import io
from collections.abc import Iterable
from importlib import import_module
from typing import NamedTuple

import numpy as np
import polars as pl

from logicgraph.errors import harmless
from logicgraph.formats import conllu, format_named, penn
from logicgraph.formats.parsed import has_layers
from logicgraph.formats.penn.gaps import LINE_ENDS
from logicgraph.formats.penn.spacing import LEAD, TAIL
from logicgraph.graph.regrouping import table_of
from logicgraph.graph.sentences import sources_in
from logicgraph.graph.shard import EDGE, Shard
from logicgraph.view.names import Names
from logicgraph.view.text.terminal import Palette, printable, to_bytes

CONTEXT = 3
TITLE_WIDTH = 100
REMOVED, ADDED, KEPT = range(3)


class FileChanges(NamedTuple):
    """What changed in the stretch of one file that a shard holds."""

    path: str
    hunks: pl.DataFrame
    lines: pl.DataFrame


def changes(before: Shard, after: Shard, palette: Palette) -> list[FileChanges]:
    """The hunks and lines of what differs between two versions of a shard, file by file."""
    if after is before:
        return []
    lines = _with_context(_interleaved(*_listings(before, after)))
    if lines.is_empty():
        return []
    paint, kind, text = palette.paint, pl.col("kind"), pl.col("text")
    if palette.coloured:
        lines = lines.with_columns(printable(lines["text"].str.strip_suffix("\r")))
    signed = pl.coalesce(
        pl.when(kind == REMOVED).then(paint("-" + text, "red")),
        pl.when(kind == ADDED).then(paint("+" + text, "green")),
        " " + text,
    )
    names = Names(before)
    lines = lines.with_columns(*names.places(lines["graph"].to_numpy()), text=signed)
    return [
        FileChanges(
            before.layout.place(file["graph"][0]).path,
            _hunks(names, file),
            file.select("graph", "text"),
        )
        for file in lines.with_columns(run=pl.col("file").rle_id()).partition_by("run")
    ]


def _hunks(names: Names, lines: pl.DataFrame) -> pl.DataFrame:
    """For each changed graph its first line, its old and new number of lines, and its title."""
    hunks = lines.group_by("graph", maintain_order=True).agg(
        start=(pl.col("line") + pl.col("offset")).first(),
        old=(pl.col("kind") != ADDED).cast(pl.Int64).sum(),
        new=(pl.col("kind") != REMOVED).cast(pl.Int64).sum(),
    )
    graphs = hunks["graph"].to_numpy()
    name, text = names.sent_ids.gather(graphs) + ": ", names.texts.gather(graphs)
    title = name.fill_null("") + text.fill_null("")
    return hunks.with_columns(title=printable(title.str.head(TITLE_WIDTH)))


class Diff:
    """Writes one diff from the changes of a corpus's shards, which it must be given in order."""

    def __init__(self, palette: Palette) -> None:
        self._palette = palette
        self._path: str | None = None
        """The file of the last hunk."""
        self._growth = 0
        """How many lines the earlier hunks have added to it."""

    def of(self, changed: Iterable[FileChanges]) -> bytes:
        """The next stretch of the diff."""
        chunks = []
        for path, hunks, lines in changed:
            chunks.append(self._title(path))
            rows = pl.concat([self._headers(hunks), lines])
            chunks.append(to_bytes(rows.sort("graph", maintain_order=True)["text"]))
        return b"".join(chunks)

    def _title(self, path: str) -> bytes:
        """The lines that name a file, unless the last hunk was in it too."""
        if path == self._path:
            return b""
        self._path, self._growth = path, 0
        # A tab tells `patch` where a name with spaces ends.
        name = path + "\t" if " " in path else path
        name = harmless(name) if self._palette.coloured else name
        return f"--- {name}\n+++ {name}\n".encode(errors="surrogateescape")

    def _headers(self, hunks: pl.DataFrame) -> pl.DataFrame:
        """The `@@` line of each hunk."""
        growth = hunks["new"] - hunks["old"]
        new_start = hunks["start"] + growth.cum_sum() - growth + self._growth
        new_start -= (hunks["new"] == 0).cast(pl.Int64)  # an empty range names the line before
        self._growth += int(growth.sum())
        header = pl.format("@@ -{},{} +{},{} @@ {}", "start", "old", new_start, "new", "title")
        return hunks.select("graph", text=self._palette.paint(header, "cyan"))


def _interleaved(old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """Each line of either side once, in the order of a diff."""
    # A line that repeats is paired only if it does so as often on both sides, first with first.
    old_rows = old.group_by("graph", "text").agg("row", count=pl.len())
    new_rows = new.group_by("graph", "text").agg("row", count=pl.len())
    pairs = old_rows.join(new_rows, on=["graph", "text", "count"], suffix="_new")
    pairs = pairs.select("row", "row_new").explode("row", "row_new").sort("row")
    # Where lines change places, keep only pairs that advance on both sides.
    for row in pl.col("row_new"), pl.col("row"):
        pairs = pairs.filter((row > row.cum_max().shift()).fill_null(True))

    def side(lines: pl.DataFrame, common: pl.Series, kind: int) -> pl.DataFrame:
        kept = pl.col("row").is_in(common.implode())
        return lines.with_columns(
            kind=pl.when(kept).then(KEPT).otherwise(kind), kept_before=kept.cum_sum() - kept
        )

    added = side(new, pairs["row_new"], ADDED).filter(kind=ADDED)
    return pl.concat([side(old, pairs["row"], REMOVED), added]).sort("kept_before", "kind", "row")


def _with_context(lines: pl.DataFrame) -> pl.DataFrame:
    """The changed stretch of each graph, and some lines around it."""
    changed, offset = pl.col("kind") != KEPT, pl.col("offset")
    lines = lines.filter(changed.any().over("graph"))
    lines = lines.with_columns(offset=pl.int_range(pl.len()).over("graph"))
    first = offset.filter(changed).min().over("graph")
    last = offset.filter(changed).max().over("graph")
    # `patch` takes a hunk with less context after than before it for the end of the file.
    context = (offset.max().over("graph") - last).clip(upper_bound=CONTEXT)
    return lines.filter(offset.is_between(first - context, last + context))


def _listings(before: Shard, after: Shard) -> list[pl.DataFrame]:
    """For each shard, a table of its lines: `row`, `text`, and the `graph` of `before`.

    They are the lines of the file where that has a stretch for each graph, and else of the facts.
    """
    modules = [format_named(shard.layout.format).module for shard in (before, after)]
    if before.layout.format == after.layout.format and modules[0] in OF_RECORDS:
        old, new = (_of_records(shard, OF_RECORDS[modules[0]]) for shard in (before, after))
    elif not set(modules) <= set(LISTERS) or has_layers(before) or has_layers(after):
        old, new = (_of_facts(shard, after.comments) for shard in (before, after))
        is_continued = _origins(before, after).diff() == 0
        breaks = pl.DataFrame({"graph": is_continued.arg_true()}).select(
            text=pl.lit(""), graph="graph"
        )
        new = pl.concat([breaks, new]).sort(
            "graph", maintain_order=True
        )  # an empty line at a split
    elif modules == ["penn", "penn"]:
        return [lines.with_row_index("row") for lines in _of_both_trees(before, after)]
    else:
        old = LISTERS[modules[0]](before)
        new = LISTERS[modules[1]](after) if after.graph_count else old.clear()
    new = new.with_columns(graph=_origins(before, after).gather(new["graph"]))
    return [old.with_row_index("row"), new.with_row_index("row")]


def _origins(before: Shard, after: Shard) -> pl.Series:
    return pl.Series(sources_in(before, after), dtype=pl.UInt32)


def _of_conllu(shard: Shard) -> pl.DataFrame:
    lines = pl.read_lines(io.BytesIO(conllu.write(shard)), name="text")
    return lines.with_columns(graph=(pl.col("text") == "").shift(fill_value=False).cum_sum())


def _of_records(shard: Shard, module: str) -> pl.DataFrame:
    """The lines of each graph in a format whose module, loaded only now, gives their `texts`."""
    written = (
        import_module(f"logicgraph.formats.{module}").texts(shard) if shard.graph_count else []
    )
    table = pl.DataFrame({"text": pl.Series(written, dtype=pl.String)}).with_row_index("graph")
    lines = pl.col("text").str.strip_suffix("\n").str.split("\n")
    return table.select(lines, "graph").explode("text")


def _of_trees(shard: Shard) -> pl.DataFrame:
    return _lines_of(penn.trees(shard).str.replace(LEAD, ""))


def _of_both_trees(before: Shard, after: Shard) -> list[pl.DataFrame]:
    """What stands after a tree is listed with it, also if the tree itself is discarded."""
    old = penn.trees(before).str.replace(LEAD, "")
    tails = old.str.extract(TAIL).fill_null("")
    new = tails.str.replace(f"^{LINE_ENDS.pattern}", "")
    if after.graph_count:
        parts = pl.DataFrame({"graph": _origins(before, after), "text": penn.trees(after)})
        joined = parts.group_by("graph").agg(pl.col("text").str.join(""))
        bare = joined["text"].str.replace(LEAD, "").str.replace(TAIL, ")")
        new.scatter(joined["graph"], bare + tails.gather(joined["graph"]))
    return [_lines_of(old), _lines_of(new)]


def _lines_of(texts: pl.Series) -> pl.DataFrame:
    """The lines of each graph's text, less the indentation of the next."""
    table = pl.DataFrame({"text": texts}).with_row_index("graph")
    lines = pl.col("text").str.replace(r"\n[ \t]*$", "").str.split("\n")
    return table.filter(texts.str.strip_chars() != "").select(lines, "graph").explode("text")


def _of_facts(shard: Shard, comments: Iterable[str]) -> pl.DataFrame:
    """A line for each of these comments, each node, and below it each of its incoming edges."""
    if not shard.graph_count:
        return pl.DataFrame(schema={"text": pl.String, "graph": pl.UInt32})
    objects, is_edge = shard.objects, shard.kind[shard.objects] == EDGE
    nodes = np.where(is_edge, shard.target[objects], objects)
    sources = shard.order.rank(shard.source[objects])
    objects = objects[np.lexsort((sources, is_edge, shard.order.rank(nodes)))]
    items = (f"{name}=" + shard.strings(name, objects) for name in sorted(shard.attributes))
    text = pl.concat_str(Names(shard).ids(objects), *items, separator="\t", ignore_nulls=True)
    graphs = pl.Series(shard.graph[objects], dtype=pl.UInt32)
    heading = table_of({name: shard.comment(name) for name in comments}).select(
        text=pl.format("# {} = {}", "name", "value"), graph=pl.col("graph").cast(pl.UInt32)
    )
    lines = pl.concat([heading, pl.select(text=text, graph=graphs)])
    lines = lines.with_columns(pl.col("text").str.replace_all("\n", " "))
    return lines.sort("graph", maintain_order=True)


LISTERS = {"conllu": _of_conllu, "penn": _of_trees}
OF_RECORDS = {"amr": "amr.writer", "sdp": "sdp", "mrp": "mrp", "edge_lists": "edge_lists.writer"}
