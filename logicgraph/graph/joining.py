"""Makes one sentence of several: one root, and one set of comments. It mirrors a split.

The functions are given the `heirs`: for each graph the one that it goes into, or else itself.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.graph.arrangement import in_preorder
from logicgraph.graph.arrays import Ids, Mask, distinct_rows, mask_of, scatter
from logicgraph.graph.build import Builder
from logicgraph.graph.cutting import tops_of
from logicgraph.graph.part_ids import ID, PARALLEL_ID
from logicgraph.graph.regrouping import OF_DOCUMENT, OF_FILE, OF_PARAGRAPH, OF_WHOLE
from logicgraph.graph.rooting import PUNCTUATION, ROOT, are_punctuation
from logicgraph.graph.shard import GONE, TREE_NODES, Shard

SIDE_BY_SIDE = "parataxis"
"""The label of a former root."""
TEXT = "text"
PART_NAMES = {ID: (r"^(.*[^\W_])[a-z]$", "a"), PARALLEL_ID: (r"^(.*?)/?part[0-9]+$", "part1")}
"""For the ids that a split marks: how to find that of the whole, and how the first part's ends."""


def are_joined(heirs: Ids) -> Mask:
    """The graphs that go into another, or that take one in."""
    is_moved: Mask = heirs != np.arange(len(heirs))
    return is_moved | mask_of(heirs[is_moved], len(heirs))


def merged(shard: Shard, heirs: Ids) -> Shard:
    """The shard with every object in the heir of its graph. No object is added.

    The first root node or wrapper stays, and takes over the edges of the others.
    """
    old_graphs, places = shard.graph.take(shard.nodes), np.argsort(shard.sequence)
    nodes = shard.nodes.take(np.lexsort([places.take(old_graphs), heirs.take(old_graphs)]))
    graph = heirs.take(shard.graph).astype(np.int32)
    tops = nodes[tops_of(shard).take(nodes) & are_joined(heirs).take(shard.graph.take(nodes))]
    successor = np.arange(shard.size, dtype=np.int32)
    successor[tops] = _firsts(tops, graph, shard.graph_count).take(graph.take(tops))
    is_gone = successor != np.arange(shard.size)
    source = successor.take(shard.source)
    edges, heads = _former_roots(shard, heirs, nodes)
    source[edges] = heads
    builder = Builder(
        replace(
            shard,
            kind=np.where(is_gone, np.int8(GONE), shard.kind),
            graph=graph,
            source=source,
            target=successor.take(shard.target),
            nodes=nodes[~is_gone.take(nodes)],
        )
    )
    if len(edges := edges[shard.column("label")[edges] > 0]):
        labels = np.where(are_punctuation(shard, shard.target[edges]), PUNCTUATION, SIDE_BY_SIDE)
        builder.write("label", edges, labels.tolist())
    return builder.shard()


def wrapped(shard: Shard, heirs: Ids) -> Shard:
    """A `merged` shard in which the wrapper of one joined tree holds those that had none."""
    nodes = shard.nodes[are_joined(heirs).take(shard.graph.take(shard.nodes))]
    nodes = nodes[shard.has_type(nodes, *TREE_NODES) & (shard.heads.take(nodes) == 0)]
    is_top = tops_of(shard).take(nodes)
    wrappers = _firsts(nodes[is_top], shard.graph, shard.graph_count).take(shard.graph[nodes])
    if not (is_loose := ~is_top & (wrappers > 0)).any():
        return shard
    builder = Builder(shard)
    builder.add_edges(wrappers[is_loose], nodes[is_loose], type="child")
    return in_preorder(builder.shard())


def _firsts(nodes: Ids, graph: Ids, count: int) -> Ids:
    """For each graph, the first of these nodes that it has, or 0."""
    nodes = nodes[distinct_rows([graph.take(nodes)])]
    return scatter(graph.take(nodes), nodes, count)


def _former_roots(shard: Shard, heirs: Ids, nodes: Ids) -> tuple[Ids, Ids]:
    """The edges from root nodes that are to start at the one root word, and that word for each.

    It is the first word on a root node, but punctuation only if there is no other.
    """
    every, graph = shard.adjacency(("dep", "enhanced", "projective")), heirs.take(shard.graph)
    edges = every.edges[shard.has_type(every.sources, ROOT)]
    edges = edges[are_joined(heirs).take(shard.graph.take(edges))]
    is_basic, targets = shard.has_type(edges, "dep"), shard.target.take(edges)
    words = nodes[mask_of(targets[is_basic], shard.size).take(nodes)]
    words = words[np.argsort(are_punctuation(shard, words), kind="stable")]
    heads = _firsts(words, graph, shard.graph_count).take(graph.take(edges))
    # Where a rule has hung the first root on a later sentence, its DEPS are yet to follow that.
    places = np.argsort(shard.sequence)
    edge_places, head_places = (
        places.take(shard.graph.take(edges)),
        places.take(shard.graph.take(heads)),
    )
    has_root_word = mask_of(shard.graph.take(words), shard.graph_count)[shard.graph.take(edges)]
    moves = (heads > 0) & (targets != heads)
    moves &= is_basic | (edge_places > head_places) | ((edge_places < head_places) & has_root_word)
    return edges[moves], heads[moves]


def comments(shard: Shard, heirs: Ids, living: Ids) -> Iterator[tuple[str, Ids, pl.Series]]:
    """Each comment that a join sets or unsets: its name, some graphs, and their values.

    `living` has the graphs that were not discarded before, in written order.
    """
    graphs = living[are_joined(heirs).take(living)]
    later = graphs[heirs.take(graphs) != graphs]
    for name in list(shard.meta):
        values = shard.comment(name)
        if not values.gather(later).count() or re.search(f"{OF_FILE}|{OF_DOCUMENT}", name):
            continue
        if re.search(OF_PARAGRAPH, name):  # or it would be handed on to the next sentence
            yield name, later, pl.repeat(None, len(later), dtype=pl.String, eager=True)
            continue
        table = pl.DataFrame({"heir": heirs.take(living), "value": values.gather(living)})
        if name in PART_NAMES:
            table = _with_whole_ids(table, name)
        table = table.with_columns(is_set=_is_set(shard, name).gather(living))
        table = table.filter(are_joined(heirs).take(living))
        table = table.group_by("heir", maintain_order=True).agg(_of_whole(name).alias("value"))
        yield name, table["heir"].to_numpy(), table["value"]


def _is_set(shard: Shard, name: str) -> pl.Series:
    """For each graph, whether an edit has changed the comment."""
    return shard.comment(name).ne_missing(replace(shard, comments={}).comment(name))


def _of_whole(name: str) -> pl.Expr:
    """The value of a comment for the whole, from the `value`s of its parts."""
    value, together = pl.col("value"), pl.col("value").str.join(" ")
    if name == TEXT:  # unless a rule has set one, it follows the words when the last rule has run
        is_set = pl.col("is_set").any() & (value.null_count() == 0)
        return pl.when(is_set).then(together).otherwise(value.first())
    if name == PARALLEL_ID:
        return pl.when(pl.col("is_of_one").all()).then(value.first())
    if name != ID and re.search(OF_WHOLE, name):
        return pl.when(value.count() > 0).then(together.str.strip_chars())
    return value.drop_nulls().first()


def _with_whole_ids(table: pl.DataFrame, name: str) -> pl.DataFrame:
    """The table in which all the parts of a split sentence, if they are joined, have its id."""
    (pattern, first_mark), value, stem = PART_NAMES[name], pl.col("value"), pl.col("stem")
    table = table.with_columns(stem=value.str.extract(pattern))
    table = table.with_columns(
        is_of_one=(stem.is_not_null() & (stem.n_unique() == 1)).over("heir"),
        is_complete=(pl.col("heir").n_unique() == 1).over(stem.rle_id()),
        is_from_first=value.first().str.ends_with(first_mark).over("heir"),
    )
    is_whole = pl.all_horizontal("is_of_one", "is_complete", "is_from_first")
    is_whole &= ~stem.is_in(value.implode())
    return table.with_columns(value=pl.when(is_whole).then(stem).otherwise(value))
