"""The named entities of column files, each of which is one stretch of words."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from logicgraph.formats.faults import at
from logicgraph.formats.renumbering import Line, keeps_nodes, renumbered_graphs
from logicgraph.formats.roles import layer
from logicgraph.graph.arrays import find_rows
from logicgraph.graph.build import Builder
from logicgraph.graph.sentences import origins
from logicgraph.graph.shard import GONE, Fault, Shard


def followed(before: Shard, after: Shard) -> Shard:
    """A name takes in the words that have come between its own, and goes with the last of these."""
    if after.layout.format != "columns" or keeps_nodes(before, after):
        return after
    old, new = (shard.adjacency(("mention",)) for shard in (before, after))
    changed = renumbered_graphs(before, after)[origins(after)]
    is_changed, line = changed[after.graph[new.edges]], Line(after, ("word",))
    pairs = line.in_order(new.sources[is_changed], new.targets[is_changed])
    names, words = line.closed(*pairs, np.ones(len(line.nodes), bool))
    # A word that a rule has taken out of a name leaves a gap, which is a fault.
    is_new = (find_rows([names, words], pairs) < 0) & (
        find_rows([names, words], [old.sources, old.targets]) < 0
    )
    emptied = old.sources[(after.kind[old.targets] == GONE) & (after.kind[old.sources] != GONE)]
    emptied = emptied[new.outgoing.degree(emptied) == 0]
    if is_new.any():
        builder = Builder(after)
        builder.add_edges(names[is_new], words[is_new], type="mention")
        after = builder.shard()
    return layer.without(after, emptied) if len(emptied) else after


def faults(shard: Shard) -> Iterator[Fault]:
    """The names that one column of brackets cannot hold."""
    edges, line = shard.adjacency(("mention",)), Line(shard, ("word",))
    names, firsts, lasts = line.runs(*line.in_order(edges.sources, edges.targets))
    table = pl.DataFrame(
        {"name": names, "graph": shard.graph[names], "first": firsts, "last": lasts}
    )
    parted = table.filter(~pl.col("name").is_first_distinct())
    yield at(shard, line.nodes[parted["first"].to_numpy()], "a named entity has a gap")
    # Only a name that begins within an earlier one can cross another.
    table = table.sort("first")
    inner = table.filter(pl.col("first") <= pl.col("last").cum_max().shift())
    crossing = inner.join(table, "graph").filter(
        pl.col("first_right") < pl.col("first"),
        pl.col("first") <= pl.col("last_right"),
        pl.col("last_right") < pl.col("last"),
    )
    yield at(shard, line.nodes[crossing["first"].to_numpy()], "two named entities cross")
