"""PARSEME's multiword expressions, which are numbered from 1 in each sentence.

Each word of one has its number, and the first also its category, as in `1:VID;2`.
"""

import numpy as np
import polars as pl

from logicgraph.formats.faults import at, having, lacking
from logicgraph.formats.renumbering import homes
from logicgraph.graph.arrays import Ids, Mask, mask_of
from logicgraph.graph.shard import GONE, Fault, Shard

NAMES = ("PARSEME:MWE", "PARSEME-FR:MWE")
OUTSIDE = "*"
"""The cell of a word that is in no expression. That of a word that nobody has judged is `_`."""
ITEM = r"^(?<number>[0-9]{1,9})(?::(?<category>.*))?$"


def cells(before: Shard, after: Shard, name: str, graphs: Mask) -> tuple[Ids, pl.Series]:
    """Words of some graphs of `before`, and the cells that they need in `after`.

    An expression that a split has cut stays in the part with its first word.
    """
    origin, key = homes(before, after), ["origin", "number"]
    now_in = after.graph[after.words[graphs[origin[after.words]]]]
    graphs = graphs | mask_of(now_in, after.graph_count)[: len(graphs)]  # what they are joined to
    words = after.words[graphs[origin[after.words]]]
    old_words = before.words[graphs[before.graph[before.words]]]
    old, new = _items(before, name, old_words, origin), _items(after, name, words, origin)
    categories = pl.concat([new, old]).drop_nulls("category").unique(key, keep="first")
    items = new.drop("category").join(
        categories[*key, "category"], key, "left", maintain_order="left"
    )
    items = items.filter(pl.col("graph") == pl.col("graph").first().over(key))
    category = pl.when(pl.struct(key).is_first_distinct()).then("category")
    number = pl.struct(key).rank("dense").over("graph")
    item = pl.concat_str(number, category, separator=":", ignore_nulls=True)
    made = items.select("word", cell=item).group_by("word").agg(pl.col("cell").str.join(";"))

    is_judged = mask_of(before.graph[having(before, name, old_words)], before.graph_count)
    added = lacking(after, name, words[words >= before.size])
    stale = np.union1d(new["word"].to_numpy(), added[is_judged[origin[added]]])
    table = pl.DataFrame({"word": stale}).join(made, "word", "left", maintain_order="left")
    return stale, table["cell"].fill_null(OUTSIDE)


def lost(before: Shard, after: Shard, name: str) -> Fault:
    """The expressions whose words are all gone, each by its first."""
    origin, key = homes(before, after), ["origin", "number"]
    gone = _items(before, name, before.words[after.kind[before.words] == GONE], origin)
    gone = gone.join(_items(after, name, after.words, origin), key, "anti").unique(key)
    return at(after, gone["word"].to_numpy(), "multiword expressions whose words are all gone")


def _items(shard: Shard, name: str, words: Ids, origin: Ids) -> pl.DataFrame:
    """The `word`, `graph`, `origin`, `number` and `category` of each membership, in order."""
    graphs, items = shard.graph[words], shard.strings(name, words).str.split(";")
    table = pl.DataFrame({"word": words, "graph": graphs, "origin": origin[words], "item": items})
    table = table.drop_nulls().explode("item").with_columns(pl.col("item").str.extract_groups(ITEM))
    return table.unnest("item").drop_nulls("number").cast({"number": pl.Int64})
