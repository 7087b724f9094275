"""Multiword tokens, and the text of a sentence, in which they stand for their words."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.formats.cells import Cells
from logicgraph.formats.conllu.fields import (
    NOTHING,
    PLAIN_ATTRIBUTES,
    TEN_COLUMNS,
    Columns,
    item_of,
)
from logicgraph.formats.conllu.items import edited, names_in, value_in
from logicgraph.formats.lines import as_series
from logicgraph.graph.arrays import Ids, mask_of, ranges
from logicgraph.graph.shard import Shard


@dataclass(frozen=True)
class MultiwordTokens:
    """The lines with a range for an ID, and the nodes of their first and last words."""

    source: pl.Series | Cells
    first: Ids
    last: Ids
    columns: Columns = TEN_COLUMNS

    @classmethod
    def of(cls, cells: pl.DataFrame, first: Ids, last: Ids, columns: Columns) -> MultiwordTokens:
        return cls(columns.join(cells), first, last, columns)

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, rows: Ids) -> MultiwordTokens:
        first, last = self.first[rows], self.last[rows]
        return MultiwordTokens(self.source.gather(rows), first, last, self.columns)

    @cached_property
    def lines(self) -> pl.Series:
        return as_series(self.source)

    @cached_property
    def cells(self) -> pl.DataFrame:
        return self.columns.split(self.lines)

    @cached_property
    def sizes(self) -> Ids:
        """The number of words in each token, by its ID."""
        ends = self.cells["ID"].str.split("-").cast(pl.List(pl.Int32), strict=False)
        return (ends.list.last() - ends.list.first() + 1).to_numpy()

    def attribute_names(self) -> Iterator[str]:
        """The attributes that the tokens may have. They are named like those of words."""
        yield from (*PLAIN_ATTRIBUTES, *self.columns.others)
        for field in "FEATS", "MISC":
            cells = self.cells[field].drop_nulls().unique()
            names = sorted({name for cell in cells for name in names_in(cell)})
            yield from (self.columns.item_attribute(field, name) for name in names)

    def values(self, name: str) -> pl.Series:
        """Each token's value of an attribute, or null."""
        field = self.columns.field_of(name)
        cells = self.cells[field]
        if field not in ("FEATS", "MISC"):
            return cells if field == "FORM" else cells.replace(NOTHING, None)
        found = {cell: value_in(cell, item_of(name)[1]) for cell in cells.drop_nulls().unique()}
        return cells.replace_strict(found, default=None, return_dtype=pl.String)

    def with_values(self, name: str, rows: Ids, values: pl.Series) -> MultiwordTokens:
        """The tokens with an attribute set in some rows, or unset where the value is null."""
        field = self.columns.field_of(name)
        if not len(rows) or field not in self.columns.names:
            return self
        cells = self.cells[rows]
        if field in ("FEATS", "MISC"):
            pairs, item = list(zip(cells[field], values, strict=True)), item_of(name)[1]
            made = {(old, new): edited(old, [(item, new)], field) for old, new in set(pairs)}
            values = pl.Series([made[pair] for pair in pairs], dtype=pl.String)
        lines = self.columns.join(cells.with_columns(values.alias(field)))
        return replace(self, source=self.lines.clone().scatter(rows, lines))

    def members(self, shard: Shard) -> tuple[Ids, Ids]:
        """Each word of each token, beside the number of the token."""
        first, last = shard.order.rank(self.first), shard.order.rank(self.last)
        tokens, ranks = ranges(first, last - first + 1)
        is_word = shard.has_type(shard.nodes[ranks], "word")
        return tokens[is_word], shard.nodes[ranks][is_word]

    def left_in(self, shard: Shard) -> MultiwordTokens:
        """The tokens that still have their words."""
        is_word = mask_of(shard.words, shard.size)
        is_left = is_word[self.first] & is_word[self.last]
        return self if is_left.all() else self[np.flatnonzero(is_left)]


def texts(shard: Shard, multiword: MultiwordTokens, graphs: Ids) -> pl.Series:
    """The text of each of these graphs."""
    multiword = multiword.left_in(shard)
    tokens, members = multiword.members(shard)
    fields = multiword.cells.with_columns(word=multiword.first)
    glued = pl.col("MISC").fill_null(NOTHING).str.split("|").list.contains("SpaceAfter=No")
    words = shard.words[mask_of(graphs, shard.graph_count)[shard.graph[shard.words]]]
    words = words[~mask_of(members[members != multiword.first[tokens]], shard.size)[words]]
    frame = pl.DataFrame(
        {
            "word": words.astype(np.int32),
            "graph": shard.graph[words],
            "FORM": shard.strings("form", words).fill_null(NOTHING),
            "glued": (shard.strings("misc.SpaceAfter", words) == "No").fill_null(False),
        }
    ).update(fields.select(pl.col("word").cast(pl.Int32), "FORM", glued=glued), on="word")
    piece = pl.col("FORM") + pl.when("glued").then(pl.lit("")).otherwise(pl.lit(" "))
    made = frame.group_by("graph").agg(text=piece.str.join("").str.strip_chars_end(" "))
    nothing = pl.repeat("", shard.graph_count, eager=True)
    return nothing.scatter(made["graph"], made["text"]).gather(graphs)
