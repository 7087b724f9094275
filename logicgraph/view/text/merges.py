"""Merges for people to read: a line per node, with its incoming edges and what differs."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import polars as pl

from logicgraph.compare.differences import MISMATCH, Layers, captions
from logicgraph.compare.merge import Merge
from logicgraph.formats import crossings
from logicgraph.formats.node_ids import has_named_nodes
from logicgraph.graph.arrays import Ids, depths, mask_of, scatter
from logicgraph.graph.shard import EDGE, Shard
from logicgraph.graph.symbols import nulls, repeated
from logicgraph.view.names import Names
from logicgraph.view.text.crossings import described
from logicgraph.view.text.terminal import Palette, printable, to_bytes

KEPT, REMOVED, ADDED = range(3)
ABSENT = "_"
COLUMNS = dict.fromkeys(("sentence", "left.id", "right.id", *MISMATCH), pl.String)


def difference_table(merge: Merge, differences: pl.DataFrame) -> pl.DataFrame:
    """The differences under the names that people know, sentence by sentence."""
    rows = differences.sort("graph", maintain_order=True)
    left, right = Names(merge.left), Names(merge.right)
    names = {
        "sentence": left.sentences(rows["graph"].to_numpy()),
        "left.id": left.ids(rows["left_object"].to_numpy()),
        "right.id": right.ids(rows["right_object"].to_numpy()),
    }
    return rows.with_columns(**names).select(*COLUMNS)


class MergeView:
    """The merges of some graphs as text. Aligned nodes share a line, and lines count from 0."""

    def __init__(self, merge: Merge, graphs: Ids, palette: Palette) -> None:
        self._merge, self._graphs, self._palette = merge, graphs, palette
        self._left, self._right = Names(merge.left), Names(merge.right)
        self._left_nodes, self._right_nodes, self._graph = self._nodes()
        lines = np.arange(len(self._graph))
        self._left_line = scatter(self._left_nodes, lines, merge.left.size)
        self._right_line = scatter(self._right_nodes, lines, merge.right.size)

    def text(self, differences: pl.DataFrame, layers: Layers) -> bytes:
        """A title for each graph, and its lines with cells for the layers that count."""
        differences = differences.filter(pl.col("graph").is_in(self._graphs.tolist()))
        cells = layers.filter(pl.concat([*self._edges(), self._attributes(differences)]))
        cells = cells.sort("order", "layer", "head", maintain_order=True)
        notes = cells.group_by("line").agg(pl.col("text").str.join("  "), pl.col("differs").any())
        titles = "@@ " + printable(self._left.sentences(self._graphs))
        parts = [
            pl.DataFrame({"graph": self._graphs}).with_columns(
                text=self._palette.paint(pl.lit(titles), "cyan")
            ),
            self._lines(notes),
            pl.DataFrame({"graph": self._graphs, "text": None}, strict=False),
        ]
        lines = pl.concat(parts, how="vertical_relaxed").sort("graph", maintain_order=True)
        return to_bytes(lines["text"])

    def _nodes(self) -> tuple[Ids, Ids, Ids]:
        """Per line, the left node, the right node and the graph. Removed come before added."""
        merge, left, right = self._merge, self._merge.left, self._merge.right
        lefts, rights = self._shown(left, left.nodes), self._shown(right, right.nodes)
        partners, added = merge.right_of[lefts], merge.left_of[rights] == 0
        graphs = np.concatenate([left.graph[lefts], right.graph[rights[added]]])
        kept_so_far = np.concatenate([np.cumsum(partners > 0), np.cumsum(~added)[added]])
        order = np.lexsort((kept_so_far, graphs))
        lefts, rights = np.pad(lefts, (0, added.sum())), np.concatenate([partners, rights[added]])
        return lefts[order], rights[order], graphs[order]

    def _shown(self, shard: Shard, objects: Ids) -> Ids:
        """Those of the objects that are in the graphs of this view."""
        return objects[mask_of(self._graphs, shard.graph_count)[shard.graph[objects]]]

    @cached_property
    def _ids(self) -> pl.Series:
        """The id of each line: `3` or, if the sides number the node differently, `3/4` or `-/4`."""
        lefts = pl.lit(self._left.node_ids.gather(self._left_nodes).fill_null("-"))
        rights = pl.lit(self._right.node_ids.gather(self._right_nodes).fill_null("-"))
        both = pl.when(lefts == rights).then(lefts).otherwise(lefts + "/" + rights)
        return pl.select(both).to_series()

    def _lines(self, notes: pl.DataFrame) -> pl.DataFrame:
        """The text of each line: a sign, the id, the form, and the line's `notes`."""
        left, right = self._merge.left, self._merge.right
        forms = captions(left, self._left_nodes).fill_null(captions(right, self._right_nodes))
        types = left.strings("type", self._left_nodes).fill_null(
            right.strings("type", self._right_nodes)
        )
        table = pl.DataFrame(
            {
                "graph": self._graph,
                "side": np.select(
                    [self._right_nodes == 0, self._left_nodes == 0], [REMOVED, ADDED], KEPT
                ),
                "id": self._ids,
                "form": self._indents() + printable(forms.fill_null("<" + types + ">")),
                "is_root": types == "root",
            }
        ).with_columns(line=pl.int_range(pl.len()))
        table = table.join(notes, on="line", how="left", maintain_order="left")
        side, paint = pl.col("side"), self._palette.paint
        table = table.filter(~pl.col("is_root") | (side != KEPT) | pl.col("text").is_not_null())
        if has_named_nodes(left):  # a network may be large, and is no sentence to be read through
            table = table.filter((side != KEPT) | pl.col("differs"))
        id_width, width = (pl.col(n).str.len_chars().max().over("graph") for n in ("id", "form"))
        node = pl.col("id").str.pad_start(id_width) + "  " + pl.col("form").str.pad_end(width)
        signed = pl.coalesce(
            pl.when(side == REMOVED).then(paint("- " + node, "red")),
            pl.when(side == ADDED).then(paint("+ " + node, "green")),
            pl.when("differs").then(paint("~ " + node, "bold")),
            "  " + node,
        )
        line = pl.concat_str(signed, "text", separator="  ", ignore_nulls=True)
        return table.select("graph", text=line.str.strip_chars_end(" "))

    def _indents(self) -> pl.Series:
        """The indent of each line. It shows the phrases, whose unchanged edges need no cells."""
        left, right = depths(self._merge.left.parents), depths(self._merge.right.parents)
        return repeated(
            "  ", np.where(self._right_nodes, right[self._right_nodes], left[self._left_nodes])
        )

    def _edges(self) -> Iterator[pl.DataFrame]:
        """A cell like `dep=2:obj` for each edge, on the line of its target."""
        merge, left, right = self._merge, self._merge.left, self._merge.right
        start, label = pl.format("{}={}:", "layer", "head_id"), pl.col("label")
        in_words = pl.col("in_words")
        kept = self._shown(left, merge.common[left.kind[merge.common] == EDGE])
        labelled = (left.column("label")[kept] | right.column("label")[merge.right_of[kept]]) > 0
        kept = kept[labelled | ~left.has_type(kept, "child")]
        new = pl.lit(_values(right.strings("label", merge.right_of[kept])))
        relabelled = pl.when(label != new).then(self._replaced(label, new)).otherwise(label)
        new_words = pl.lit(_in_words(right, merge.right_of[kept]))
        reworded = pl.when(in_words != new_words).then(self._replaced(in_words, new_words))
        text = pl.coalesce(reworded, in_words, start + relabelled)
        yield self._edge_cells(left, kept, text, (label != new) | reworded.is_not_null())
        for shard, alone, mark in (
            (left, merge.left_only, self._removed),
            (right, merge.right_only, self._added),
        ):
            edges = self._shown(shard, alone[shard.kind[alone] == EDGE])
            text = mark(in_words.fill_null(start + label))
            yield self._edge_cells(shard, edges, text, pl.lit(True), shard is right)

    def _edge_cells(
        self, shard: Shard, edges: Ids, text: pl.Expr, differs: pl.Expr, added: bool = False
    ) -> pl.DataFrame:
        """The cells of some edges of one side. On a line, the added ones sort last."""
        line = (self._right_line if added else self._left_line).astype(np.int64)
        table = pl.DataFrame(
            {
                "line": line[shard.target[edges]],
                "layer": printable(shard.strings("type", edges)),
                "head": np.full(len(edges), added * len(self._ids)) + line[shard.source[edges]],
                "head_id": self._ids.gather(line[shard.source[edges]]),
                "label": _values(shard.strings("label", edges)),
                "in_words": _in_words(shard, edges),
            }
        )
        return table.select("line", "layer", "head", order=0, text=text, differs=differs)

    def _attributes(self, differences: pl.DataFrame) -> pl.DataFrame:
        """A cell like `upos=[-NOUN-]{+VERB+}` for each changed value but an edge's label."""
        left = self._merge.left
        changed = differences.filter(change="changed")
        objects = changed["left_object"].to_numpy()
        is_edge = left.kind[objects] == EDGE
        lines = self._left_line[np.where(is_edge, left.target[objects], objects)]
        old, new = (pl.lit(_values(changed[side])) for side in ("left", "right"))
        cells = changed.select(
            line=pl.Series(lines, dtype=pl.Int64),
            layer="layer",
            head=pl.lit(0, pl.Int64),
            order=1,
            text=pl.lit(printable(changed["layer"])) + "=" + self._replaced(old, new),
            differs=True,
        )
        return cells.filter(
            ~pl.Series(is_edge) | (changed["layer"] != left.strings("type", objects))
        )

    def _removed(self, text: pl.Expr) -> pl.Expr:
        return self._palette.paint("[-" + text + "-]", "red")

    def _added(self, text: pl.Expr) -> pl.Expr:
        return self._palette.paint("{+" + text + "+}", "green")

    def _replaced(self, old: pl.Expr, new: pl.Expr) -> pl.Expr:
        return self._removed(old) + self._added(new)


def _in_words(shard: Shard, edges: Ids) -> pl.Series:
    """For each loop that stands for an edge between sentences, that edge. For other edges, null."""
    texts = nulls(len(edges))
    if len(rows := np.flatnonzero(shard.column(crossings.KEY)[edges])):
        texts.scatter(rows, printable(pl.Series(described(shard, edges[rows]))))
    return texts


def _values(strings: pl.Series) -> pl.Series:
    return printable(strings).fill_null(ABSENT)
