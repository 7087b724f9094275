"""The lines of each graph, for a diff."""

import io

import numpy as np
import polars as pl

from logicgraph.formats import conllu, format_named, penn
from logicgraph.formats.penn.spacing import LEAD
from logicgraph.graph.shard import EDGE, Shard
from logicgraph.view.names import Names


def listings(*shards: Shard) -> list[pl.DataFrame]:
    """Per shard a `row`, `graph` and `text` for each line.

    They are the lines of the file where that has a stretch for each graph, and else of the facts.
    """
    listers = [LISTERS.get(format_named(shard.layout.format).module) for shard in shards]
    return [
        (lister if lister and all(listers) else _of_facts)(shard).with_row_index("row")
        for lister, shard in zip(listers, shards, strict=True)
    ]


def _of_conllu(shard: Shard) -> pl.DataFrame:
    lines = pl.read_lines(io.BytesIO(conllu.write(shard)), name="text")
    return lines.with_columns(graph=(pl.col("text") == "").shift(fill_value=False).cum_sum())


def _of_trees(shard: Shard) -> pl.DataFrame:
    texts = penn.trees(shard).str.replace(LEAD, "").str.replace(r"\n[ \t]*$", "")
    lines = pl.DataFrame({"text": texts.str.split("\n")}).with_row_index("graph")
    return lines.explode("text").select("text", "graph")


def _of_facts(shard: Shard) -> pl.DataFrame:
    """A line for each node, and below it for each of its incoming edges."""
    objects, is_edge = shard.objects, shard.kind[shard.objects] == EDGE
    nodes = np.where(is_edge, shard.target[objects], objects)
    sources = shard.order.rank(shard.source[objects])
    objects = objects[np.lexsort((sources, is_edge, shard.order.rank(nodes)))]
    items = (f"{name}=" + shard.strings(name, objects) for name in sorted(shard.attributes))
    text = pl.concat_str(Names(shard).ids(objects), *items, separator="\t", ignore_nulls=True)
    graphs = pl.Series(shard.graph[objects], dtype=pl.UInt32)
    return pl.select(text=text.str.replace_all("\n", " "), graph=graphs)


LISTERS = {"conllu": _of_conllu, "penn": _of_trees}
