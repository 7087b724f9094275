"""What people call the sentences, nodes and edges of a shard."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from logicgraph.formats.conllu import fields
from logicgraph.graph.arrays import Ids, factorize
from logicgraph.graph.shard import EDGE, Shard


def nulls(count: int) -> pl.Series:
    return pl.repeat(None, count, dtype=pl.String, eager=True)


def join_words(words: pl.Series, rows: Ids, count: int) -> pl.Series:
    """For each of `count` rows, its words with spaces between them. Nulls are left out."""
    table = pl.DataFrame({"row": rows, "word": words})
    joined = table.group_by("row").agg(pl.col("word").str.join(" "))
    return nulls(count).scatter(joined["row"], joined["word"])


@dataclass(frozen=True)
class Names:
    shard: Shard

    @cached_property
    def sent_ids(self) -> pl.Series:
        """Per graph; null if it has none."""
        return self._comment("sent_id")

    @cached_property
    def texts(self) -> pl.Series:
        """Per graph, the text that its comment gives, else its words."""
        shard, written = self.shard, self._comment("text")
        words = shard.words[written.is_null().to_numpy()[shard.graph[shard.words]]]
        joined = join_words(shard.strings("form", words), shard.graph[words], shard.graph_count)
        return written.zip_with(written.is_not_null(), joined)

    @cached_property
    def node_ids(self) -> pl.Series:
        """Indexed by object."""
        return nulls(self.shard.size).scatter(self.shard.nodes, fields.ids(self.shard))

    def ids(self, objects: Ids) -> pl.Series:
        """`3` for a node, `2->3` for an edge."""
        shard, ids = self.shard, self.node_ids
        places = np.flatnonzero(shard.kind[objects] == EDGE)
        sources, targets = (ids.gather(e[objects[places]]) for e in (shard.source, shard.target))
        return ids.gather(objects).scatter(places, sources + "->" + targets)

    def places(self, graphs: Ids) -> pl.DataFrame:
        """The `file` and `line` at which each graph begins."""
        distinct, rows = factorize(graphs)
        places = [self.shard.layout.place(graph) for graph in distinct.tolist()]
        # A file's name need not be UTF-8, as a Polars string must.
        paths = [place.path.encode(errors="replace").decode() for place in places]
        columns = {"file": paths, "line": [place.line for place in places]}
        return pl.DataFrame(columns, {"file": pl.String, "line": pl.Int64})[rows]

    def sentences(self, graphs: Ids) -> pl.Series:
        """The `sent_id` of each graph, else its place."""
        table = self.places(graphs).with_columns(sent_id=self.sent_ids.gather(graphs))
        return table.select(pl.coalesce("sent_id", pl.format("{}:{}", "file", "line"))).to_series()

    def _comment(self, name: str) -> pl.Series:
        return self.shard.meta.get(name, nulls(self.shard.graph_count))
