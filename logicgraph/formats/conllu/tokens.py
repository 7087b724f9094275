"""Multiword tokens, and the text of a sentence, in which they stand for their words."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from logicgraph.formats.conllu.fields import NOTHING, TEN_COLUMNS, Columns
from logicgraph.graph.arrays import Ids, Mask, mask_of, ranges
from logicgraph.graph.changes import Changes
from logicgraph.graph.shard import Shard

TEXT = r"^#\s*text\s*="


@dataclass(frozen=True)
class MultiwordTokens:
    """The lines with a range for an ID, and the nodes of their first and last words."""

    lines: pl.Series
    first: Ids
    last: Ids
    columns: Columns = TEN_COLUMNS

    @classmethod
    def of(cls, cells: pl.DataFrame, first: Ids, last: Ids, columns: Columns) -> "MultiwordTokens":
        return cls(columns.join(cells), first, last, columns)

    @property
    def cells(self) -> pl.DataFrame:
        return self.columns.split(self.lines)

    def members(self, shard: Shard) -> tuple[Ids, Ids]:
        """Each word of each token, beside the number of the token."""
        first, last = shard.order.rank(self.first), shard.order.rank(self.last)
        tokens, ranks = ranges(first, last - first + 1)
        is_word = shard.has_type(shard.nodes[ranks], "word")
        return tokens[is_word], shard.nodes[ranks][is_word]

    def left_in(self, shard: Shard) -> "MultiwordTokens":
        """The tokens that still have their words."""
        is_word = mask_of(shard.words, shard.size)
        rows = np.flatnonzero(is_word[self.first] & is_word[self.last])
        return MultiwordTokens(
            self.lines.gather(rows), self.first[rows], self.last[rows], self.columns
        )


def reworded(changes: Changes) -> Mask:
    """The graphs in which a word was added, deleted, moved or given another form."""
    old, new, size = changes.before.words, changes.after.words, changes.after.size
    stale = changes.graphs_of(mask_of(old, size) != mask_of(new, size))
    stale |= changes.graphs_of(new[changes.values_differ("form", new)])
    return stale | changes.graphs_of(changes.displaced_words())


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
