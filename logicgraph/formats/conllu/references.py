"""Cells that name other words by their IDs, and have to follow when those change."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from logicgraph.formats.conllu import expressions
from logicgraph.formats.conllu.fields import ESCAPED_BAR
from logicgraph.formats.faults import at, having
from logicgraph.formats.renumbering import (
    Line,
    gone_with_words,
    homes,
    keeps_nodes,
    renumbered_graphs,
)
from logicgraph.graph.arrays import (
    NO_IDS,
    Ids,
    Mask,
    concatenate,
    depths,
    distinct_rows,
    ending_in,
    find_rows,
    mask_of,
    nearest,
    repeat_numbers,
    scatter,
)
from logicgraph.graph.build import Builder
from logicgraph.graph.changes import Changes
from logicgraph.graph.shard import GONE, Fault, Shard

ID = r"(?<word>[0-9]{1,9})(?:\.(?<decimal>[0-9]{1,9}))?(?:-(?<last>[0-9]{1,9}))?"
"""That of a word or an empty node, or a stretch of words."""


class Notation(NamedTuple):
    """How the items of a cell are parted, and what stands before and after the ID in each."""

    separator: str = ","
    prefix: str = ""
    suffix: str = ""


PREDICTED_HEAD, ELEMENTS, HEADS, SPANS = "PHEAD", "CxnElt", "UP:ARGHEADS", "UP:ARGSPANS"
REFERRING = {
    "CopyOf": Notation(),
    "CheckAttachment": Notation(),
    ELEMENTS: Notation(suffix=":.*"),
    PREDICTED_HEAD: Notation(),
    HEADS: Notation("|", prefix=".*:"),
    SPANS: Notation("|", prefix=".*:"),
}
"""By the name of a column, or of an item of MISC. An item goes with the last word that it names."""
MISC = "misc."
CONSTRUCTIONS = "Cxn"
"""The constructions that a word heads. Each of the `ELEMENTS` names the word, and one of them."""
OF_SEVERAL_WORDS = (CONSTRUCTIONS, ELEMENTS, HEADS, SPANS)


def followed(before: Shard, after: Shard) -> Shard:
    """`after` with the present IDs in the cells that refer to words. One that a rule set stays."""
    is_recast = MISC + CONSTRUCTIONS in Changes(before, after).attributes
    if keeps_nodes(before, after) and not is_recast:
        return after
    after = _with_projective_heads(before, after)
    names = (prefix + name for name in (*REFERRING, *expressions.NAMES) for prefix in ("", MISC))
    if not (present := [name for name in names if name in before.attributes]):
        return after
    renumbering, columns = _Renumbering(Changes(before, after)), {}
    for name in present:
        if name.removeprefix(MISC) in REFERRING:
            nodes, cells = renumbering.cells(name)
        else:
            nodes, cells = expressions.cells(before, after, name, renumbering.graphs)
        values = after.symbols.encode(cells)
        if (differs := values != after.column(name)[nodes]).any():
            columns[name] = after.column(name).written(nodes[differs], values[differs])
    return replace(after, attributes={**after.attributes, **columns}) if columns else after


def losses(before: Shard, after: Shard, result: Shard) -> Iterator[Fault]:
    """The items that went with a word that they named, or with the word that bore them."""
    if result is after and keeps_nodes(before, after):
        return
    for name in before.attributes:
        kind = name.removeprefix(MISC)
        if kind in expressions.NAMES:
            yield expressions.lost(before, after, name)
        elif kind in (*REFERRING, CONSTRUCTIONS):
            # What a deleted word says of itself alone is no loss to the others.
            gone = gone_with_words(before, after, name) if kind in OF_SEVERAL_WORDS else NO_IDS
            nodes = np.append(having(after, name, after.nodes), gone)
            fewer = _item_counts(after, name, nodes)
            fewer -= _item_counts(result, name, nodes) * (result.kind[nodes] != GONE)
            yield at(after, nodes.repeat(fewer.clip(0)), f"items of {kind} that lost a word")


def _item_counts(shard: Shard, name: str, nodes: Ids) -> Ids:
    items = shard.strings(name, nodes).str.split(_separator(name))
    return items.list.len().fill_null(0).to_numpy().astype(np.int64)


def _with_projective_heads(before: Shard, after: Shard) -> Shard:
    """The PHEAD of CoNLL-X is an edge. If its word is gone, the nearest above that takes over."""
    if before.symbols.find("projective") not in before.column("type").distinct:
        return after
    old, new = (shard.adjacency(("projective",)) for shard in (before, after))
    is_there = after.kind != GONE
    heads = nearest(scatter(old.targets, old.sources, after.size), is_there)[old.sources]
    is_loose = is_there[old.targets] & ~is_there[old.sources] & (heads > 0)
    is_loose &= (new.incoming.degree(old.targets) == 0) & ~np.isin(
        old.edges, concatenate(after.struck)
    )
    is_loose &= after.graph[heads] == after.graph[old.targets]
    if not is_loose.any():
        return after
    builder = Builder(after)
    builder.add_edges(heads[is_loose], old.targets[is_loose], type="projective")
    return builder.shard()


def _id_numbers(shard: Shard, line: Line) -> list[Ids]:
    """For each node of the line: its graph, the number before the dot of its ID, and that after."""
    words = shard.order.position(line.nodes)
    return [line.graphs, words, repeat_numbers([line.graphs, words]) + (words == 0)]


class _Renumbering:
    """The IDs before and after a rewrite."""

    def __init__(self, changes: Changes) -> None:
        self.changes, self.before, self.after = changes, changes.before, changes.after
        self.old, self.new = Line(self.before), Line(self.after)
        self.homes = homes(self.before, self.after)
        self.graphs: Mask = renumbered_graphs(self.before, self.after)
        """Those of `before` in which a reference may have to change."""
        recast = self.new.nodes[changes.values_differ(MISC + CONSTRUCTIONS, self.new.nodes)]
        self.graphs[self.homes[recast]] = True

    def cells(self, name: str) -> tuple[Ids, pl.Series]:
        """The nodes whose cells are in the old numbering, and those cells in the new one."""
        holders = self._holders(name)
        items = self._items(self.after, name, holders)
        rows, nodes = self._named(items)
        kind = name.removeprefix(MISC)
        if kind == PREDICTED_HEAD:
            nodes = self._predicted_ancestors(name, nodes)
        elif kind == ELEMENTS:
            nodes = self._heads_of_constructions(items["suffix"].gather(rows), nodes)
        elif kind == HEADS:
            nodes = self._heads_of_spans(name.replace(HEADS, SPANS), items[rows], nodes)
        ids = self._ids(items, rows, nodes)
        if kind == PREDICTED_HEAD:
            ids = ids.fill_null("0")
        is_reference = pl.Series(mask_of(rows, len(items)))
        item = pl.when(is_reference).then(pl.concat_str("prefix", ids, "suffix")).otherwise("item")
        items = items.select("holder", item.alias("item")).drop_nulls()
        cells = items.group_by("holder").agg(pl.col("item").str.join(_separator(name)))
        table = pl.DataFrame({"holder": holders}).join(
            cells, "holder", "left", maintain_order="left"
        )
        return holders, table["item"]

    def _holders(self, name: str) -> Ids:
        """The old nodes that have kept their cell, and the new ones that have a copy of one."""
        before, after = self.before, self.after
        nodes = having(after, name, self.new.nodes[self.graphs[self.homes[self.new.nodes]]])
        old = having(before, name, self.old.nodes)
        keys = [self.homes[nodes], after.column(name)[nodes]]
        is_copy = find_rows(keys, [before.graph[old], before.column(name)[old]]) >= 0
        is_kept = ~self.changes.values_differ(name, nodes)
        return nodes.compress(np.where(nodes < before.size, is_kept, is_copy))

    def _items(self, shard: Shard, name: str, holders: Ids) -> pl.DataFrame:
        """Each `item` of each `holder`, taken apart. One that names no word has no `word`."""
        _, prefix, suffix = REFERRING[name.removeprefix(MISC)]
        items = shard.strings(name, holders).str.split(_separator(name))
        table = pl.DataFrame({"holder": holders, "item": items}).explode("item").drop_nulls()
        pattern = f"^(?<prefix>{prefix}){ID}(?<suffix>{suffix})$"
        table = table.with_columns(parts=pl.col("item").str.extract_groups(pattern)).unnest("parts")
        return table.with_columns(
            pl.col("word", "decimal", "last").cast(pl.Int64).fill_null(0),
            graph=self.homes[table["holder"].to_numpy()],
            index=repeat_numbers([table["holder"].to_numpy()]),
        )

    def _named(self, items: pl.DataFrame) -> tuple[Ids, Ids]:
        """The row of an item, and a node that it named, for all of them."""
        graphs, words, decimals, lasts = (
            items[name].to_numpy() for name in ("graph", "word", "decimal", "last")
        )
        places = find_rows([graphs, words, decimals], _id_numbers(self.before, self.old))
        single = np.flatnonzero((places >= 0) & (lasts == 0))
        rows, nodes = Line(self.before, ("word",)).between(graphs, (words - 1).clip(0), lasts)
        return np.append(single, rows), np.append(self.old.nodes[places[single]], nodes)

    def _ids(self, items: pl.DataFrame, rows: Ids, nodes: Ids) -> pl.Series:
        """For each item, the new ID of its node or its stretch, if any of it is in the sentence."""
        places, holders = self.new.places(nodes), items["holder"].to_numpy()[rows]
        is_left = (places >= 0) & (self.after.graph[nodes] == self.after.graph[holders])
        _, words, decimals = (part[places[is_left]] for part in _id_numbers(self.after, self.new))
        table = pl.DataFrame({"row": rows[is_left], "word": words, "decimal": decimals})
        table = table.group_by("row").agg(pl.min("word", "decimal"), last=pl.max("word"))
        is_stretch = (items["last"] > 0).gather(table["row"])
        ids = pl.concat_str(
            "word",
            pl.when(pl.col("decimal") > 0).then(pl.format(".{}", "decimal")),
            pl.when(is_stretch).then(pl.format("-{}", "last")),
            ignore_nulls=True,
        )
        nothing = pl.repeat(None, len(items), dtype=pl.String, eager=True)
        return nothing.scatter(table["row"], table.select(ids).to_series())

    def _predicted_ancestors(self, name: str, nodes: Ids) -> Ids:
        """Each node or, if it is gone, the nearest above it in the predicted tree that is not."""
        items = self._items(
            self.before, name, having(self.before, name, self.old.within(self.graphs))
        )
        rows, heads = self._named(items)
        parents = scatter(items["holder"].to_numpy()[rows], heads, self.after.size)
        return nearest(parents, mask_of(self.new.nodes, self.after.size)).take(nodes)

    def _heads_of_constructions(self, suffixes: pl.Series, nodes: Ids) -> Ids:
        """Each node or, if it has lost the construction, the word that gained it, or else 0."""
        names = self.after.symbols.encode(suffixes.str.extract(r"^:([^.]*)"))
        had, has = (_constructions(shard) for shard in (self.before, self.after))
        is_lost = (find_rows([nodes, names], had) >= 0) & (find_rows([nodes, names], has) < 0)
        words, gained = (column[find_rows(has, had) < 0] for column in has)
        graphs = self.homes[words]
        heirs = find_rows([self.before.graph[nodes], names], [graphs, gained])
        return np.where(is_lost, ending_in(words, 0)[heirs], nodes)

    def _heads_of_spans(self, name: str, items: pl.DataFrame, nodes: Ids) -> Ids:
        """Each node or, if it is gone, the highest word that is left of its argument's span."""
        holders = having(self.after, name, np.unique(items["holder"].to_numpy()))
        spans = self._items(self.after, name, holders)
        rows, words = self._named(spans)
        rows, words = (column[self.new.places(words) >= 0] for column in (rows, words))
        best = np.argsort(depths(self.after.heads)[words], kind="stable")
        best = best[distinct_rows([rows[best]])]
        keys = (
            [t[key].to_numpy() for key in ("holder", "index")] for t in (items, spans[rows[best]])
        )
        heirs = ending_in(words[best], 0)[find_rows(*keys)]
        return np.where(self.new.places(nodes) >= 0, nodes, heirs)


def _separator(name: str) -> str:
    separator = REFERRING.get(name.removeprefix(MISC), Notation()).separator
    return separator.replace("|", ESCAPED_BAR) if name.startswith(MISC) else separator


def _constructions(shard: Shard) -> list[Ids]:
    """The word and the symbol of each construction."""
    words = having(shard, MISC + CONSTRUCTIONS, shard.nodes)
    names = shard.strings(MISC + CONSTRUCTIONS, words).str.split(",")
    table = pl.DataFrame({"word": words, "name": names}).explode("name").drop_nulls()
    return [table["word"].to_numpy(), shard.symbols.encode(table["name"])]
