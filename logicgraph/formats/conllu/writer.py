"""From facts to lines. Only the fields that changed are made anew."""

import io
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import polars as pl

from logicgraph.formats.conllu import conversion, fields
from logicgraph.formats.conllu.fields import FIELDS, NOTHING, PLAIN_ATTRIBUTES, RESERVED
from logicgraph.formats.conllu.layout import ConlluLayout
from logicgraph.formats.faults import refuse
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
from logicgraph.graph.shard import GONE, Shard

BLANK_LINE = "\t".join([NOTHING] * len(FIELDS))


def write(shard: Shard) -> bytes:
    """The lines in the dialect that they were read in."""
    return _to_bytes(*lines(shard))


def write_conllu(shard: Shard) -> bytes:
    """The lines as CoNLL-U, in which PHEAD and PDEPREL become items of MISC."""
    text, graphs = lines(shard)
    if shard.symbols.find("projective") in shard.column("type").distinct:
        start = r"^([0-9]+(?:\t[^\t]*){7})\t([0-9]+)\t"
        text = text.str.replace(start + r"_(\t|$)", "${1}\t_\tPHEAD=${2}${3}")
        text = text.str.replace(start, "${1}\t_\tPHEAD=${2}|PDEPREL=")
    return _to_bytes(text, graphs)


def write_conllx(shard: Shard) -> bytes:
    """The shard as CoNLL-X: only the words, with the eight columns that CoNLL-U has too."""
    text, graphs = lines(shard)
    words = text.str.contains(r"^[0-9]+\t")
    cells = fields.split(text.filter(words)).collect()
    has_phead = pl.col("DEPS").str.contains(r"^[0-9]+$")
    last = [pl.when(has_phead).then(name).otherwise(pl.lit(NOTHING)) for name in FIELDS[8:]]
    joined = cells.select(pl.concat_str(*FIELDS[:8], *last, separator="\t")).to_series()
    return _to_bytes(joined, graphs[words.to_numpy()])


def _to_bytes(text: pl.Series, graphs: Ids) -> bytes:
    """The lines, with an empty one after the last of each graph."""
    ends = np.flatnonzero(np.roll(run_starts(graphs), -1))
    text = text.clone().scatter(ends, text.gather(ends) + "\n")
    stream = io.BytesIO()
    text.to_frame().write_csv(stream, include_header=False, quote_style="never")
    return stream.getvalue()


def lines(shard: Shard) -> tuple[pl.Series, Ids]:
    """The lines that are not blank, and the sentence of each."""
    if not isinstance(shard.layout, ConlluLayout):
        refuse(shard, conversion.check(shard), "CoNLL-U")
        shard = conversion.adopted(shard)
    layout = shard.layout
    assert isinstance(layout, ConlluLayout)
    order, multiword = shard.order, layout.multiword
    nodes = shard.nodes[~shard.has_type(shard.nodes, "root")]
    kept = np.flatnonzero(shard.kind[multiword.first] != GONE)
    first, last = multiword.first[kept], multiword.last[kept]
    ranges = pl.select(
        pl.format(
            "{}-{}\t{}",
            pl.Series(order.position(first)),
            pl.Series(order.position(last)),
            multiword.lines.gather(kept).str.splitn("\t", 2).struct[1],
        )
    ).to_series()
    text = pl.concat(
        [layout.comment_lines(shard), ranges, _NodeLines(shard, layout, nodes).lines()]
    )
    # A comment stands before the root, and a range before its first word, as the sort is stable.
    ranks = np.concatenate(
        [order.bounds[layout.comments.sentences], order.rank(first), order.rank(nodes)]
    )
    rows = np.argsort(ranks, kind="stable")
    return text.gather(rows), shard.graph[shard.nodes[ranks[rows]]]


class _NodeLines:
    """The line of each word and empty node: as it was read, but for the fields that are stale."""

    def __init__(self, shard: Shard, layout: ConlluLayout, nodes: Ids) -> None:
        self.shard, self.original, self.nodes = shard, layout.original, nodes
        self._changes = Changes(self.original, shard)
        read = layout.node_lines.clone().scatter(0, BLANK_LINE)
        self.read = read.gather(np.where(nodes < len(read), nodes, 0))
        self.renumbered = np.zeros(shard.size, bool)
        """The nodes that have another ID than they had."""
        is_retyped = self._changes.values_differ("type", shard.nodes)
        if shard.nodes is not self.original.nodes or is_retyped.any():
            ids = [np.full((2, shard.size), -1) for _ in range(2)]
            for column, version in zip(ids, (shard, self.original), strict=True):
                column[:, version.nodes] = fields.id_numbers(version)
            self.renumbered = (ids[0] != ids[1]).any(axis=0)

    def lines(self) -> pl.Series:
        if self._changes.is_untouched:
            return self.read
        stale = dict(self._stale_fields())
        rows = np.flatnonzero(np.any(list(stale.values()), axis=0))
        if not len(rows):
            return self.read
        cells = fields.split(self.read.gather(rows)).collect()
        for field, is_stale in stale.items():
            places = np.flatnonzero(is_stale[rows])
            if len(places):
                new = self._field(field, self.nodes[rows[places]], cells[field].gather(places))
                cells = cells.with_columns(cells[field].scatter(places, new.fill_null(NOTHING)))
        joined = cells.select(pl.concat_str(pl.all(), separator="\t", ignore_nulls=True))
        return self.read.scatter(rows, joined.to_series())

    @cached_property
    def _ids(self) -> pl.Series:
        return fields.ids(self.shard)

    def _item_attributes(self, field: str) -> list[str]:
        """The attributes in FEATS or MISC that something has written to."""
        names = (name for name in self._changes.attributes if name not in RESERVED)
        return [name for name in names if fields.item_of(name)[0] == field]

    def _differs(self, name: str) -> Mask:
        return self._changes.values_differ(name, self.nodes)

    def _stale_fields(self) -> Iterator[tuple[str, Mask]]:
        yield "ID", self.renumbered[self.nodes]
        for name in PLAIN_ATTRIBUTES:
            yield name.upper(), self._differs(name)
        for field in "FEATS", "MISC":
            if names := self._item_attributes(field):
                yield field, np.any([self._differs(name) for name in names], axis=0)
        yield "HEAD", self._reattached(("dep",), labels=False)
        yield "DEPREL", self._reattached(("dep",))
        yield "DEPS", self._reattached(("enhanced", "projective"))

    def _reattached(self, types: tuple[str, ...], labels: bool = True) -> Mask:
        """The nodes whose incoming edges, or the IDs of their heads, are not as they were."""
        stale, edges = self._changes.incoming_differ(types, labels), self.shard.adjacency(types)
        stale[edges.targets[self.renumbered[edges.sources]]] = True
        return stale[self.nodes]

    def _field(self, field: str, nodes: Ids, old: pl.Series) -> pl.Series:
        shard = self.shard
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
                return self._deps(nodes)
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
        items = pl.DataFrame(
            {"row": rows[order], "head": self._ids.gather(heads[order]), "label": labels}
        )
        item = pl.concat_str("head", "label", separator=":", ignore_nulls=True)
        joined = items.select("row", item).group_by("row").agg(pl.col("head").str.join("|"))
        nothing = pl.repeat(None, len(nodes), dtype=pl.String, eager=True)
        return nothing.scatter(joined["row"], joined["head"])

    def _items(self, field: str, nodes: Ids, old: pl.Series) -> pl.Series:
        """The FEATS or MISC of each node. Each distinct change of a cell is worked out once."""
        shard, names = self.shard, self._item_attributes(field)
        values = [shard.column(name)[nodes] for name in names]
        keys = pack([shard.symbols.encode(old), *values])
        _, firsts, kinds = np.unique(keys, return_index=True, return_inverse=True)
        items = [fields.item_of(name)[1] for name in names]
        rows = zip(
            old.gather(firsts), *(shard.symbols.decode(v[firsts]) for v in values), strict=True
        )
        edited = [_edit_items(text, items, new, field == "FEATS") for text, *new in rows]
        return pl.Series(edited, dtype=pl.String).gather(kinds)


def _edit_items(
    text: str, names: Sequence[str], values: Sequence[str | None], alphabetical: bool
) -> str:
    """Set or remove items, and leave the others as and where they are."""
    items = [] if text.strip(" ") == NOTHING else text.strip(" ").split("|")
    for name, value in zip(names, values, strict=True):
        keys = [item.partition("=")[0] for item in items]
        new = f"{name}={value}" if value else name
        if value is None:
            items = [item for item, key in zip(items, keys, strict=True) if key != name]
        elif name not in keys:
            later = (n for n, key in enumerate(keys) if alphabetical and key.lower() > name.lower())
            items.insert(next(later, len(items)), new)
        elif items[keys.index(name)].partition("=")[2] != value:
            items[keys.index(name)] = new
    return "|".join(items) or NOTHING
