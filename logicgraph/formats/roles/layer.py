"""Predicates, roles and entities as a layer over any syntax (Jijkoun 8.4 and 8.6.1)."""

import numpy as np
import polars as pl

from logicgraph.graph.applying import apply
from logicgraph.graph.arrays import Ids, Mask, mask_of, over_subtrees, ranges, run_starts, scatter
from logicgraph.graph.build import Builder
from logicgraph.graph.changes import Changes
from logicgraph.graph.edits import Batch, Delete
from logicgraph.graph.shard import TREE_TYPES, Shard

NODE_TYPES = ("predicate", "entity")
WORD_EDGES = ("target", "cotarget", "mention")
ARGUMENT_EDGES = ("role", "part", "trace", "link", "unfilled")


def layer_nodes(shard: Shard, types: tuple[str, ...] = NODE_TYPES) -> Ids:
    """The nodes of these types, in order."""
    return shard.nodes[shard.has_type(shard.nodes, *types)]


def layer_edges(shard: Shard) -> Ids:
    """The edges that start or end at a predicate or an entity."""
    edges, in_layer = shard.adjacency().edges, mask_of(layer_nodes(shard), shard.size)
    return edges[in_layer[shard.source[edges]] | in_layer[shard.target[edges]]]


def words_at(shard: Shard, graphs: Ids, offsets: Ids) -> Ids:
    """The word at each offset, from 0, in each of the graphs."""
    return shard.words[np.searchsorted(shard.graph[shard.words], graphs) + offsets]


def word_counts(shard: Shard) -> Ids:
    return np.bincount(shard.graph[shard.words], minlength=shard.graph_count)


def add_nodes(shard: Shard, graphs: Ids, attributes: pl.DataFrame) -> tuple[Shard, Ids]:
    """The shard with a node for each row, at the end of its graph, and the new nodes."""
    builder = Builder(shard)
    added = builder.add_nodes(graphs, **attributes.to_dict())
    return builder.shard(), added


def add_word_edges(shard: Shard, sources: Ids, offsets: Ids, type: str) -> Shard:
    """The shard with an edge from each source to the word at an offset in its sentence."""
    builder = Builder(shard)
    builder.add_edges(sources, words_at(shard, shard.graph[sources], offsets), type=type)
    return builder.shard()


def columns(table: pl.DataFrame, first: str, second: str) -> tuple[Ids, Ids]:
    return table[first].to_numpy(), table[second].to_numpy()


def add_roles(shard: Shard, roles: pl.DataFrame) -> Shard:
    """Link each `predicate` to the maximal constituents from `start` to `end`.

    The other columns become attributes of the edges.
    """
    predicates, starts, ends = (roles[name].to_numpy() for name in ("predicate", "start", "end"))
    rows, nodes = constituents(shard, shard.graph[predicates], starts, ends)
    is_first = run_starts(rows)
    exact = (shard.order.start(nodes) == starts[rows]) & (shard.order.end(nodes) == ends[rows])
    attributes = roles.drop("predicate")[rows].with_columns(
        pl.when(pl.Series(is_first & ~exact)).then(pl.col("start", "end")),
        type=pl.Series(["part", "role"]).gather(is_first.astype(int)),
    )
    builder = Builder(shard)
    builder.add_edges(predicates[rows], nodes, **attributes.to_dict())
    return builder.shard()


def constituents(shard: Shard, graphs: Ids, starts: Ids, ends: Ids) -> tuple[Ids, Ids]:
    """The largest nodes within each stretch of words, each with the row of its stretch.

    The nodes of a stretch are in order of size, so that the first can bear its role.
    """
    order, tree = shard.order, shard.adjacency(TREE_TYPES).edges
    parents = scatter(shard.target[tree], shard.source[tree], shard.size)
    lefts, rights = (
        scatter(shard.nodes, edge(shard.nodes), shard.size) for edge in (order.start, order.end)
    )
    # The phrases that begin with a word stand between it and the word before.
    before = order.rank(words_at(shard, graphs, starts - 1)) + 1
    firsts = np.where(starts > 0, before, order.bounds[graphs])
    rows, ranks = ranges(firsts, order.rank(words_at(shard, graphs, ends - 1)) + 1 - firsts)

    def inside(nodes: Ids) -> Mask:
        left, right = lefts[nodes], rights[nodes]
        return np.asarray((starts[rows] <= left) & (left < right) & (right <= ends[rows]))

    nodes = shard.nodes[ranks]
    parents[shard.adjacency(TREE_TYPES).on_cycles] = 0
    maximal = inside(nodes) & ~inside(parents[nodes])
    rows, nodes = rows[maximal], nodes[maximal]
    sizes = np.minimum(over_subtrees(parents, rights, np.maximum)[nodes], ends[rows])
    sizes -= np.maximum(over_subtrees(parents, lefts, np.minimum)[nodes], starts[rows])
    is_punctuation = shard.strings("form", nodes).str.contains(r"^\W+$").fill_null(False)
    best = np.lexsort([-order.rank(nodes), is_punctuation.to_numpy(), -sizes, rows])
    return rows[best], nodes[best]


def edge_table(shard: Shard, types: tuple[str, ...], *names: str) -> pl.DataFrame:
    """Edges of the layer, each with the stretch of words that it stands for."""
    edges = shard.adjacency(types).edges
    targets, order = shard.target[edges], shard.order
    table = pl.DataFrame(
        {
            "edge": edges,
            "graph": shard.graph[edges],
            "predicate": shard.source[edges],
            "node": targets,
            "start": order.start(targets),
            "end": order.end(targets),
        }
    ).cast(pl.Int32)
    return table.with_columns(
        *(shard.strings(name, edges).alias(name) for name in ("type", "label", *names)),
        *(
            pl.coalesce(shard.strings(name, edges).cast(pl.Int32, strict=False), name).alias(name)
            for name in ("start", "end")
        ),
    )


def predicate_table(shard: Shard, *names: str) -> pl.DataFrame:
    """The predicates that have a word, in the order of their words, with some attributes."""
    table = edge_table(shard, ("target",)).select("graph", "predicate", "node", "start")
    nodes = table["predicate"].to_numpy()
    table = table.with_columns(shard.strings(name, nodes).alias(name) for name in names)
    return table.sort("graph", "start", "predicate")


def target_stretches(shard: Shard) -> pl.DataFrame:
    """The `predicate`, `start` and `end` of each run of a predicate's own words, in order."""
    words = edge_table(shard, ("target", "cotarget")).unique(["predicate", "start"])
    run = (pl.col("start") - pl.int_range(pl.len())).alias("run")
    runs = words.sort("predicate", "start").group_by("predicate", run, maintain_order=True)
    return runs.agg(pl.min("start"), pl.max("end")).drop("run")


def without(shard: Shard, objects: Ids) -> Shard:
    """The shard with these objects deleted."""
    return apply(Batch(shard, [Delete(np.zeros_like(objects), objects)], 1)).shard


def syntax_of(shard: Shard) -> Shard:
    """The shard without its predicates and entities."""
    return without(shard, layer_nodes(shard))


def changed_predicates(changes: Changes, names: tuple[str, ...]) -> Mask:
    """The nodes that changed, or have an outgoing edge that did, in structure or these names."""
    objects = np.flatnonzero(changes.objects(("type", "label", "start", "end", *names)))
    old_sources = changes.before.source[objects[objects < changes.before.size]]
    nodes = np.concatenate([objects, changes.after.source[objects], old_sources])
    return mask_of(nodes, changes.after.size)


def changed_syntax(changes: Changes, *names: str) -> Mask:
    """The graphs in which something outside the layer changed, in structure or these names."""
    objects = np.append(np.flatnonzero(changes.objects(names)), changes.displaced_nodes())
    in_layer = changes.after.has_type(objects, *NODE_TYPES, *WORD_EDGES, *ARGUMENT_EDGES)
    return changes.graphs_of(objects[~in_layer])
