"""What a rewrite changed, as a unified diff with one hunk per sentence."""

from collections.abc import Iterable
from typing import NamedTuple

import polars as pl

from logicgraph.graph.shard import Shard
from logicgraph.view.names import Names
from logicgraph.view.text.listings import listings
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
    if after is before:
        return []
    lines = _with_context(_merge(*listings(before, after)))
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
    """Is shown the changes of a corpus in order."""

    def __init__(self, palette: Palette) -> None:
        self._palette = palette
        self._path: str | None = None
        """The file of the last hunk."""
        self._growth = 0
        """How many lines the earlier hunks have added to it."""

    def of(self, changed: Iterable[FileChanges]) -> bytes:
        chunks = []
        for path, hunks, lines in changed:
            chunks.append(self._title(path))
            rows = pl.concat([self._headers(hunks), lines])
            chunks.append(to_bytes(rows.sort("graph", maintain_order=True)["text"]))
        return b"".join(chunks)

    def _title(self, path: str) -> bytes:
        if path == self._path:
            return b""
        self._path, self._growth = path, 0
        # A tab tells `patch` where a name with spaces ends.
        name = path + "\t" if " " in path else path
        return f"--- {name}\n+++ {name}\n".encode(errors="surrogateescape")

    def _headers(self, hunks: pl.DataFrame) -> pl.DataFrame:
        growth = hunks["new"] - hunks["old"]
        new_start = hunks["start"] + growth.cum_sum() - growth + self._growth
        self._growth += int(growth.sum())
        header = pl.format("@@ -{},{} +{},{} @@ {}", "start", "old", new_start, "new", "title")
        return hunks.select("graph", text=self._palette.paint(header, "cyan"))


def _merge(old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """Each line of either side once, in the order of a diff."""
    # A line that repeats is paired only if it does so as often on both sides, first with first.
    ours, theirs = (
        lines.group_by("graph", "text").agg("row", count=pl.len()) for lines in (old, new)
    )
    pairs = ours.join(theirs, on=["graph", "text", "count"], suffix="_new")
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
    first, last = (
        end.over("graph") for end in (offset.filter(changed).min(), offset.filter(changed).max())
    )
    # `patch` takes a hunk with less context after than before it for the end of the file.
    context = (offset.max().over("graph") - last).clip(upper_bound=CONTEXT)
    return lines.filter(offset.is_between(first - context, last + context))
