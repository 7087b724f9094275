"""Graphs that were read in another format, as CoNLL-U holds them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from logicgraph.formats.conllu import faults
from logicgraph.formats.conllu.fields import EDGE_TYPES, NODE_TYPES, NOTHING
from logicgraph.formats.conllu.layout import ConlluLayout, MultiwordTokens
from logicgraph.formats.faults import at
from logicgraph.formats.lines import NumberedLines
from logicgraph.graph.arrays import NO_IDS, mask_of, repeat_numbers
from logicgraph.graph.build import Builder, blank
from logicgraph.graph.shard import GONE, Fault, Shard

NO_LINES = pl.Series(dtype=pl.String)


def check(shard: Shard) -> Iterator[Fault]:
    """What CoNLL-U cannot hold. Phrases and other layers are left out, but no dependency is."""
    edges = shard.adjacency(EDGE_TYPES).edges
    ends = np.concatenate([shard.source[edges], shard.target[edges]])
    cause = f"an edge of type dep or enhanced ends at none of {', '.join(NODE_TYPES)}"
    yield at(shard, ends[~shard.has_type(ends, *NODE_TYPES)], cause)
    roots = shard.nodes[shard.has_type(shard.nodes, "root")]
    yield at(shard, roots[repeat_numbers([shard.graph[roots]]) > 0], "there are two root nodes")
    held = _held(shard)
    yield from faults.of_structure(held, held)
    yield from faults.of_attributes(held, blank(shard.graph_count, shard.symbols))


def adopted(shard: Shard) -> Shard:
    """The shard as if rules had added all of it to a file of bare comments."""
    held, starts = _held(shard), np.zeros(shard.graph_count, int)
    no_tokens = MultiwordTokens(NO_LINES, NO_IDS, NO_IDS)
    nothing = blank(shard.graph_count, shard.symbols)
    layout = ConlluLayout(_comments(shard), starts, pl.Series([""]), no_tokens, nothing)
    return replace(held, layout=layout)


def _held(shard: Shard) -> Shard:
    """The shard with only CoNLL-U's types of nodes and edges, and a root first in every graph."""
    is_held = shard.has_type(np.arange(shard.size), *NODE_TYPES, *EDGE_TYPES)
    nodes = shard.nodes[is_held[shard.nodes]]
    is_root = shard.has_type(nodes, "root")
    rootless = np.flatnonzero(~mask_of(shard.graph[nodes[is_root]], shard.graph_count))
    builder = Builder(replace(shard, kind=np.where(is_held, shard.kind, GONE)))
    new_roots = builder.add_nodes(rootless, type="root")
    nodes = np.concatenate([new_roots, nodes[is_root], nodes[~is_root]])
    graphs = np.append(shard.graph, rootless)[nodes]
    return builder.shard(nodes=nodes[np.argsort(graphs, kind="stable")])


def _comments(shard: Shard) -> NumberedLines:
    """A `sent_id`, what is known of each sentence, and a `text` for the layout to fill in."""
    graphs = np.arange(shard.graph_count)
    # With the mark in front, no name is that of another column.
    meta = {f"# {name}": values for name, values in shard.meta.items()}
    table = pl.DataFrame({"": graphs, **meta}).with_columns(pl.lit(NOTHING).alias("# text"))
    if "# sent_id" not in meta and {"# document", "# tree"} <= set(meta):
        name = pl.format("{}-{}", "# document", "# tree")
        table = table.select(name.alias("# sent_id"), pl.all())
    items = table.unpivot(index="").drop_nulls().sort("", maintain_order=True)
    text = (items["variable"] + " = " + items["value"]).str.replace_all(r"[\r\n]", " ")
    return NumberedLines("", text, np.zeros(len(text), int), items[""].to_numpy())
