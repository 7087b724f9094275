"""From facts to lines. Only the fields that changed are made anew."""

from __future__ import annotations

import io
from collections.abc import Iterator
from functools import cached_property

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.files import format_suffix
from logicgraph.formats.conllu import conversion, fields, items
from logicgraph.formats.conllu.fields import (
    FIELDS,
    NOTHING,
    PLAIN_ATTRIBUTES,
    RESERVED,
    REST,
    TEN_COLUMNS,
    Columns,
)
from logicgraph.formats.conllu.headers import HEADER
from logicgraph.formats.conllu.layout import ConlluLayout
from logicgraph.formats.conllu.remainder import remainder_of
from logicgraph.graph.arrays import (
    Ids,
    Mask,
    distinct_rows,
    mask_of,
    pack,
    run_starts,
    scatter,
)
from logicgraph.graph.changes import Changes
from logicgraph.graph.shard import Shard


def write(shard: Shard) -> bytes:
    """The lines in the dialect that they were read in."""
    return to_bytes(*lines(shard))


def write_conllu(shard: Shard) -> bytes:
    """The lines as CoNLL-U, in which PHEAD, PDEPREL and declared columns become items of MISC."""
    layout = shard.layout
    if isinstance(layout, ConlluLayout) and format_suffix(layout.comments.path) == ".conllu":
        text, graphs = lines(shard)  # whatever columns it has, it goes by this name already
    else:
        text, graphs = lines(shard, TEN_COLUMNS)
    if shard.symbols.find("projective") in shard.column("type").distinct:
        start = r"^([0-9]+(?:\t[^\t]*){7})\t([0-9]+)\t"
        text = text.str.replace(start + r"_(\t|$)", "${1}\t_\tPHEAD=${2}${3}")
        text = text.str.replace(start, "${1}\t_\tPHEAD=${2}|PDEPREL=")
    return to_bytes(text, graphs)


def write_conllup(shard: Shard) -> bytes:
    """The lines as CoNLL-U Plus, with a header also for the ten columns of CoNLL-U."""
    layout = shard.layout
    columns = layout.columns if isinstance(layout, ConlluLayout) else remainder_of(shard).columns
    if columns.is_declared:
        return write(shard)
    if isinstance(layout, ConlluLayout) and not columns.split(layout.node_lines)[REST].count():
        return f"{columns.header}\n".encode() + write_conllu(shard)
    if isinstance(layout, ConlluLayout):
        return write(shard)  # its further columns have no names
    return to_bytes(*lines(shard, Columns((*FIELDS, *columns.others.values()), is_declared=True)))


def write_conllx(shard: Shard) -> bytes:
    """The shard as CoNLL-X: only the words, with the eight columns that CoNLL-U has too."""
    text, graphs = lines(shard, TEN_COLUMNS)
    words = text.str.contains(r"^[0-9]+\t")
    cells = TEN_COLUMNS.split(text.filter(words))
    has_phead = pl.col("DEPS").str.contains(r"^[0-9]+$")
    last = [pl.when(has_phead).then(name).otherwise(pl.lit(NOTHING)) for name in FIELDS[8:]]
    joined = cells.select(pl.concat_str(*FIELDS[:8], *last, separator="\t")).to_series()
    return to_bytes(joined, graphs[words.to_numpy()])


def to_bytes(text: pl.Series, graphs: Ids) -> bytes:
    """The lines, with an empty one after the last of each graph."""
    ends = np.flatnonzero(np.roll(run_starts(graphs), -1))
    text = text.clone().scatter(ends, text.gather(ends) + "\n")
    stream = io.BytesIO()
    text.to_frame().write_csv(stream, include_header=False, quote_style="never")
    return stream.getvalue()


def lines(shard: Shard, columns: Columns | None = None) -> tuple[pl.Series, Ids]:
    """The lines that are not blank, and the sentence of each; by default in the columns read."""
    if not isinstance(shard.layout, ConlluLayout) or columns not in (None, shard.layout.columns):
        shard = conversion.adopted(shard, columns)
    layout = shard.layout
    assert isinstance(layout, ConlluLayout)
    order, multiword = shard.order, layout.multiword.left_in(shard)
    nodes = shard.nodes[~shard.has_type(shard.nodes, "root")]
    first, last = (pl.Series(order.position(ends)) for ends in (multiword.first, multiword.last))
    ids = first.cast(pl.String) + "-" + last.cast(pl.String)
    ranges = layout.columns.join(multiword.cells.with_columns(ID=ids))
    comments, sentences = _comments(shard, layout)
    text = pl.concat([comments, ranges, _NodeLines(shard, layout, nodes).lines()])
    # A comment stands before the root, and a range before its first word, as the sort is stable.
    ranks = np.concatenate(
        [order.bounds[sentences], order.rank(multiword.first), order.rank(nodes)]
    )
    rows = np.argsort(ranks, kind="stable")
    return text.gather(rows), shard.graph[shard.nodes[ranks[rows]]]


def _comments(shard: Shard, layout: ConlluLayout) -> tuple[pl.Series, Ids]:
    """The comments with no more than one header, and the sentence of each."""
    table = layout.comment_lines(shard)
    comments, sentences = table["line"], table["graph"].to_numpy()
    if not (layout.is_adopted or layout.columns.is_declared):
        return comments, sentences
    is_header = comments.str.contains(HEADER).to_numpy()
    is_kept = ~is_header | (
        (np.cumsum(is_header) == 1) & (sentences == 0) & (not layout.is_adopted)
    )
    comments, sentences = comments.filter(is_kept), sentences[is_kept]
    if layout.is_adopted and layout.columns.is_declared:
        return pl.concat([pl.Series([layout.columns.header]), comments]), np.append([0], sentences)
    return comments, sentences


def joined_on(original: Shard) -> Ids:
    """The nodes as read whose sentence has been joined to another: they follow a second root."""
    nodes = original.nodes
    roots = np.cumsum(original.has_type(nodes, "root"))
    is_first = run_starts(original.graph.take(nodes))
    return nodes.compress(roots > np.maximum.accumulate(roots * is_first))


def _unless_reordered(old: pl.Series, new: pl.Series) -> pl.Series:
    """The new cells, but the old ones where they have the same items."""
    was, now = (
        cells.str.split("|").list.unique().list.sort().list.join("|") for cells in (old, new)
    )
    return old.zip_with((was == now).fill_null(False), new)


class _NodeLines:
    """The line of each word and empty node: as it was read, but for the fields that are stale."""

    def __init__(self, shard: Shard, layout: ConlluLayout, nodes: Ids) -> None:
        self.shard, self.original, self.nodes = shard, layout.original, nodes
        self._changes = Changes(self.original, shard)
        self.columns, self._is_adopted = layout.columns, layout.is_adopted
        read = layout.node_lines.clone().scatter(0, None)
        self.read = read.gather(np.where(nodes < len(read), nodes, 0))
        if self.read.has_nulls():
            self.read = self._with_blank_lines(self.read)
        self.renumbered = np.zeros(shard.size, bool)
        """The nodes that have another ID than they had."""
        is_retyped = self._changes.values_differ("type", shard.nodes)
        if shard.nodes is not self.original.nodes or is_retyped.any():
            ids = [np.full((2, shard.size), -1) for _ in range(2)]
            for column, version in zip(ids, (shard, self.original), strict=True):
                column[:, version.nodes] = fields.id_numbers(version)
            self.renumbered = (ids[0] != ids[1]).any(axis=0)
            self.renumbered[joined_on(self.original)] = True

    def _with_blank_lines(self, read: pl.Series) -> pl.Series:
        """A line of `_` for each new node, with as many cells as the others of its sentence."""
        table = pl.DataFrame({"line": read, "graph": self.shard.graph[self.nodes]})
        tabs = pl.col("line").str.strip_chars_end().str.count_matches("\t").max().over("graph")
        widths = table.select(tabs.fill_null(len(self.columns.names) - 1) + 1).to_series()
        blank = {width: "\t".join(NOTHING * width) for width in widths.unique()}
        return read.fill_null(widths.replace_strict(blank))

    def lines(self) -> pl.Series:
        if self._changes.is_untouched:
            return self.read
        stale = {name: mask for name, mask in self._stale_fields() if name in self.columns.names}
        rows = np.flatnonzero(np.any(list(stale.values()), axis=0))
        if not len(rows):
            return self.read
        cells = self.columns.split(self.read.gather(rows))
        for field, is_stale in stale.items():
            places = np.flatnonzero(is_stale[rows])
            if len(places):
                new = self._field(field, self.nodes[rows[places]], cells[field].gather(places))
                cells = cells.with_columns(cells[field].scatter(places, new.fill_null(NOTHING)))
        return self.read.scatter(rows, self.columns.join(cells))

    @cached_property
    def _ids(self) -> pl.Series:
        return fields.ids(self.shard)

    def _item_attributes(self, field: str) -> list[str]:
        """The attributes in FEATS or MISC that something has written to."""
        names = (name for name in self._changes.attributes if name not in RESERVED)
        return [name for name in names if self.columns.field_of(name) == field]

    def _differs(self, name: str) -> Mask:
        return self._changes.values_differ(name, self.nodes)

    def _stale_fields(self) -> Iterator[tuple[str, Mask]]:
        yield "ID", self.renumbered[self.nodes]
        for name in PLAIN_ATTRIBUTES:
            yield name.upper(), self._differs(name)
        for field in "FEATS", "MISC":
            if names := self._item_attributes(field):
                yield (
                    field,
                    np.any([self._differs(name) for name in names], axis=0) | self._is_adopted,
                )
        yield "HEAD", self._reattached(("dep",), labels=False)
        yield "DEPREL", self._reattached(("dep",))
        yield "DEPS", self._reattached(("enhanced", "projective"))
        for name, field in self.columns.others.items():
            yield field, self._differs(name)

    def _reattached(self, types: tuple[str, ...], labels: bool = True) -> Mask:
        """The nodes whose incoming edges, or the IDs of their heads, are not as they were."""
        stale, edges = self._changes.incoming_differ(types, labels), self.shard.adjacency(types)
        stale[edges.targets[self.renumbered[edges.sources]]] = True
        return stale[self.nodes]

    def _field(self, field: str, nodes: Ids, old: pl.Series) -> pl.Series:
        shard = self.shard
        for name, other in self.columns.others.items():
            if field == other:
                return shard.strings(name, nodes)
        match field:
            case "ID":
                return self._ids.gather(shard.order.rank(nodes))
            case "HEAD" | "DEPREL":
                edges = shard.adjacency(("dep",)).incoming.only_edge(nodes)
                if field == "DEPREL":
                    return shard.strings("label", edges)
                heads = self._ids.gather(shard.order.rank(shard.source[edges]))
                return heads.scatter(np.flatnonzero(edges == 0), None)
            case "DEPS":
                new = self._deps(nodes)
                return _unless_reordered(old, new) if self._is_adopted else new
            case "FEATS" | "MISC":
                return self._items(field, nodes, old)
        return shard.strings(field.lower(), nodes)

    def _deps(self, nodes: Ids) -> pl.Series:
        """The DEPS of each node, in the order of heads and then of labels."""
        shard = self.shard
        edges = shard.adjacency(("enhanced", "projective")).edges
        edges = edges[mask_of(nodes, shard.size)[shard.target[edges]]]
        rows = scatter(nodes, np.arange(len(nodes)), shard.size)[shard.target[edges]]
        heads = shard.order.rank(shard.source[edges])
        order = distinct_rows(
            [rows, heads, shard.symbols.alphabetical(shard.column("label")[edges])]
        )
        labels = shard.strings("label", edges[order]).fill_null(NOTHING)
        labels = labels.str.replace_all("|", fields.ESCAPED_BAR, literal=True)
        labels = labels.scatter(np.flatnonzero(shard.has_type(edges[order], "projective")), None)
        deps = pl.DataFrame(
            {"row": rows[order], "head": self._ids.gather(heads[order]), "label": labels}
        )
        item = pl.concat_str("head", "label", separator=":", ignore_nulls=True)
        joined = deps.select("row", item).group_by("row").agg(pl.col("head").str.join("|"))
        nothing = pl.repeat(None, len(nodes), dtype=pl.String, eager=True)
        return nothing.scatter(joined["row"], joined["head"])

    def _items(self, field: str, nodes: Ids, old: pl.Series) -> pl.Series:
        """The FEATS or MISC of each node. Each distinct change of a cell is worked out once."""
        shard, names = self.shard, self._item_attributes(field)
        values = [shard.column(name)[nodes] for name in names]
        keys = pack([shard.symbols.encode(old), *values])
        _, firsts, kinds = np.unique(keys, return_index=True, return_inverse=True)
        item_names = [fields.item_of(name)[1] for name in names]
        rows = zip(
            old.gather(firsts), *(shard.symbols.decode(v[firsts]) for v in values), strict=True
        )
        edited = [
            items.edited(cell, zip(item_names, new, strict=True), field) for cell, *new in rows
        ]
        return pl.Series(edited, dtype=pl.String).gather(kinds)
