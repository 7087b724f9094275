"""What a CoNLL-U file holds beside the facts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from logicgraph.errors import Place
from logicgraph.formats.base import (
    FileLayout,
)
from logicgraph.formats.cells import Cells
from logicgraph.formats.conllu import faults
from logicgraph.formats.conllu.fields import NOTHING, split
from logicgraph.formats.lines import NumberedLines, as_series
from logicgraph.graph.arrays import Ids, mask_of, ranges
from logicgraph.graph.changes import Changes
from logicgraph.graph.shard import Fault, Shard

COMMENT = r"^#\s*(?<name>[^=]*?)\s*(?:=\s*(?<value>.*?)\s*)?$"


@dataclass(frozen=True)
class MultiwordTokens:
    """The lines with a range for an ID, and the nodes of their first and last words."""

    lines: pl.Series
    first: Ids
    last: Ids

    def members(self, original: Shard) -> tuple[Ids, Ids]:
        """Each word of each token as it was read, beside the number of the token."""
        tokens, nodes = ranges(self.first, self.last - self.first + 1)
        is_word = original.has_type(nodes, "word")
        return tokens[is_word], nodes[is_word]


@dataclass(frozen=True)
class ConlluLayout(FileLayout):
    """The lines of a piece, and the shard as it was read from them."""

    comments: NumberedLines
    starts: Ids
    """The line number of each sentence."""
    node_source: pl.Series | Cells
    """The line of each word and empty node that was read, indexed by node."""
    multiword: MultiwordTokens
    original: Shard = field(repr=False)
    format = "conllu"

    @cached_property
    def node_lines(self) -> pl.Series:
        return as_series(self.node_source)

    def place(self, graph: int) -> Place:
        return Place(self.comments.path, int(self.starts[graph]))

    def sources(self, shard: Shard) -> Sequence[str]:
        return [self.comments.path] * shard.graph_count

    def meta(self, shard: Shard) -> Mapping[str, pl.Series]:
        items = self.comment_lines(shard).str.extract_groups(COMMENT).struct.unnest().fill_null("")
        items = items.with_columns(graph=self.comments.sentences).filter(pl.col("name") != "")
        items = items.unique(["graph", "name"], keep="first", maintain_order=True)
        return _CommentColumns(items, shard.graph_count)

    def faults(self, shard: Shard) -> Iterator[Fault]:
        yield from faults.of_structure(shard, self.original)
        yield from faults.of_attributes(shard, self.original)
        yield faults.of_tokens(shard, self.original, *self.multiword.members(self.original))

    def comment_lines(self, shard: Shard) -> pl.Series:
        """The comments, with `# text` made anew where the words are not as they were."""
        changes = Changes(self.original, shard)
        if changes.is_untouched:
            return self.comments.text
        old, new = self.original.words, shard.words
        stale = changes.graphs_of(mask_of(old, shard.size) != mask_of(new, shard.size))
        stale |= changes.graphs_of(new[changes.values_differ("form", new)])
        stale |= changes.graphs_of(changes.displaced_words())
        lines, sentences = self.comments.text, self.comments.sentences
        rows = np.flatnonzero(stale[sentences])
        rows = rows[lines.gather(rows).str.contains(r"^#\s*text\s*=").to_numpy()]
        if not len(rows):
            return lines
        texts = self._texts(shard, new[stale[shard.graph[new]]])
        made = pl.Series(sentences[rows]).replace_strict(texts["graph"], texts["text"], default="")
        return lines.clone().scatter(rows, "# text = " + made)

    def _texts(self, shard: Shard, words: Ids) -> pl.DataFrame:
        """The text of the sentences of `words`, in which a multiword token stands for its words."""
        tokens, members = self.multiword.members(self.original)
        fields = split(self.multiword.lines).collect().with_columns(word=self.multiword.first)
        glued = pl.col("MISC").fill_null(NOTHING).str.split("|").list.contains("SpaceAfter=No")
        words = words[~mask_of(members[members != self.multiword.first[tokens]], shard.size)[words]]
        frame = pl.DataFrame(
            {
                "word": words,
                "graph": shard.graph[words],
                "FORM": shard.strings("form", words).fill_null(NOTHING),
                "glued": (shard.strings("misc.SpaceAfter", words) == "No").fill_null(False),
            }
        ).update(fields.select(pl.col("word").cast(pl.Int32), "FORM", glued=glued), on="word")
        piece = pl.col("FORM") + pl.when("glued").then(pl.lit("")).otherwise(pl.lit(" "))
        return frame.group_by("graph").agg(text=piece.str.join("").str.strip_chars_end(" "))


class _CommentColumns(Mapping[str, pl.Series]):
    """The comments by name. Free text makes a name of each, so a column is built on request."""

    def __init__(self, items: pl.DataFrame, graph_count: int) -> None:
        self._items, self._graph_count = items, graph_count
        self._names = dict.fromkeys(items["name"].unique(maintain_order=True))
        self._columns: dict[str, pl.Series] = {}

    def __getitem__(self, name: str) -> pl.Series:
        if name not in self._names:
            raise KeyError(name)
        if name not in self._columns:
            items = self._items.filter(pl.col("name") == name)
            column = pl.repeat(None, self._graph_count, dtype=pl.String, eager=True)
            self._columns[name] = column.scatter(items["graph"], items["value"])
        return self._columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
