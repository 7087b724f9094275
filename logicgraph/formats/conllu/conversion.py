"""Graphs that were read in another format, as CoNLL-U holds them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.formats.conllu import faults
from logicgraph.formats.conllu.fields import (
    EDGE_TYPES,
    ESCAPED_BAR,
    NODE_TYPES,
    TEN_COLUMNS,
    Columns,
)
from logicgraph.formats.conllu.items import names_in
from logicgraph.formats.conllu.layout import ConlluLayout
from logicgraph.formats.conllu.remainder import TOKENS, Remainder, remainder_of
from logicgraph.formats.conllu.tokens import MultiwordTokens, texts
from logicgraph.formats.faults import at, having, refuse
from logicgraph.formats.lines import NumberedLines
from logicgraph.graph.arrays import mask_of, repeat_numbers
from logicgraph.graph.build import Builder, blank
from logicgraph.graph.column import EMPTY, Column
from logicgraph.graph.part_ids import with_letters
from logicgraph.graph.shard import GONE, Fault, Shard


def check(shard: Shard) -> Iterator[Fault]:
    """What CoNLL-U cannot hold. Phrases and other layers are left out, but no dependency is."""
    return _faults(shard, remainder_of(shard).columns)


def _faults(shard: Shard, columns: Columns) -> Iterator[Fault]:
    edges = shard.adjacency(EDGE_TYPES).edges
    ends = np.concatenate([shard.source[edges], shard.target[edges]])
    cause = f"an edge of type dep or enhanced ends at none of {', '.join(NODE_TYPES)}"
    yield at(shard, ends[~shard.has_type(ends, *NODE_TYPES)], cause)
    roots = shard.nodes[shard.has_type(shard.nodes, "root")]
    yield at(shard, roots[repeat_numbers([shard.graph[roots]]) > 0], "there are two root nodes")
    held = _held(shard)
    yield from faults.of_structure(held, held)
    yield from faults.of_attributes(held, blank(shard.graph_count, shard.symbols), columns)


def adopted(shard: Shard, columns: Columns | None = None) -> Shard:
    """The shard as if rules had added all of it to a file with only its remainder.

    Without `columns`, the file has those that the graphs were read from, if a header named them.
    """
    remainder = remainder_of(shard)
    refuse(shard, _faults(shard, remainder.columns), "CoNLL-U")
    columns = columns or (remainder.columns if remainder.columns.is_declared else TEN_COLUMNS)
    held, starts = _held(shard), np.zeros(shard.graph_count, int)
    held = _with_items(_with_others_in_misc(held, remainder.columns, columns), remainder, columns)
    first, last = (remainder.tokens[name].to_numpy() for name in TOKENS)
    tokens = MultiwordTokens.of(remainder.tokens, first, last, columns)
    lines = pl.repeat(None, held.size, dtype=pl.String, eager=True)
    lines = lines.scatter(remainder.cells["node"], columns.join(remainder.cells))
    nothing = blank(shard.graph_count, shard.symbols)
    comments = _comments(held, shard.layout.meta(shard), remainder, tokens)
    return replace(held, layout=ConlluLayout(comments, starts, lines, tokens, nothing, columns))


def _with_others_in_misc(shard: Shard, read: Columns, written: Columns) -> Shard:
    """The shard with an item of MISC for each further column that is not written."""
    moved = {name: column for name, column in read.others.items() if name not in written.others}
    builder = Builder(shard)
    for name, column in moved.items():
        nodes = having(shard, name, shard.nodes)
        values = shard.strings(name, nodes).str.replace_all("|", ESCAPED_BAR, literal=True)
        builder.write(f"misc.{column}", nodes, values)
    attributes = builder.shard().attributes.items()
    return replace(shard, attributes={n: column for n, column in attributes if n not in moved})


def _with_items(shard: Shard, remainder: Remainder, columns: Columns) -> Shard:
    """The shard with a column for each item of the remainder, so that a stale one is removed."""
    attributes = dict(shard.attributes)
    for field in "FEATS", "MISC":
        cells = remainder.cells[field].drop_nulls().unique()
        for name in sorted({name for cell in cells for name in names_in(cell)}):
            attributes.setdefault(columns.item_attribute(field, name), Column(EMPTY.values))
    return replace(shard, attributes=attributes)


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


def _comments(
    shard: Shard, known: Mapping[str, pl.Series], remainder: Remainder, tokens: MultiwordTokens
) -> NumberedLines:
    """The comments that a sentence had, or else a `sent_id`, what is known of it, and a `text`."""
    graphs = np.setdiff1d(np.arange(shard.graph_count), remainder.sentences).astype(np.int32)
    lines = remainder.comments
    if len(graphs):
        # With the mark in front, no name is that of another column.
        meta = {f"# {name}": values.gather(graphs) for name, values in known.items()}
        meta["# text"] = texts(shard, tokens, graphs)
        table = pl.DataFrame({"graph": graphs, **meta})
        if "# sent_id" not in meta and {"# document", "# tree"} <= set(meta):
            names = table.select(pl.format("{}-{}", "# document", "# tree")).to_series()
            # The parts of a tree that was split have one number.
            parts = ((names == names.shift(1)) | (names == names.shift(-1))).arg_true()
            names.scatter(parts, with_letters(names.gather(parts), names.clear()))
            table = table.select(names.alias("# sent_id"), pl.all())
        items = table.unpivot(index="graph").drop_nulls()
        lines = pl.concat(
            [lines, items.select("graph", line=pl.format("{} = {}", "variable", "value"))]
        )
    lines = lines.sort("graph", maintain_order=True)
    text = lines["line"].str.replace_all(r"[\r\n]", " ")
    return NumberedLines("", text, np.zeros(len(text), int), lines["graph"].to_numpy())
