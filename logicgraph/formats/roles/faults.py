"""What no format of roles can hold."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from logicgraph.errors import CorpusError
from logicgraph.formats.roles.layer import (
    ARGUMENT_EDGES,
    NODE_TYPES,
    WORD_EDGES,
    edge_table,
    layer_nodes,
    touched,
    word_counts,
    words_at,
)
from logicgraph.graph.arrays import Ids, Mask, mask_of
from logicgraph.graph.shard import Fault, Shard

NO_CELL = r"^$|[ \t\r\n]"
NO_LABEL = r"^$|[\s()*]"


def at(shard: Shard, objects: Ids | pl.Series, cause: str) -> Fault:
    objects = np.asarray(objects)
    return Fault(cause, shard.graph[objects], (objects,))


def matching(shard: Shard, objects: Ids, name: str, pattern: str, absent: bool = False) -> Ids:
    found = shard.strings(name, objects).str.contains(pattern).fill_null(absent)
    return np.asarray(objects[found.to_numpy()])


def of_layer(shard: Shard, original: Shard | None = None) -> Iterator[Fault]:
    edges, nodes = shard.adjacency().edges, layer_nodes(shard)
    in_layer = mask_of(nodes, shard.size)
    edges = edges[in_layer[shard.source[edges]] | in_layer[shard.target[edges]]]
    known = (*WORD_EDGES, *ARGUMENT_EDGES)
    cause = f"an edge at a {' or '.join(NODE_TYPES)} has one of the types {', '.join(known)}"
    yield at(shard, edges[~shard.has_type(edges, *known)], cause)

    roles = shard.adjacency(("role",)).edges
    stray = roles[~shard.has_type(shard.source[roles], "predicate")]
    yield at(shard, stray, "a role starts at a node that is no predicate")
    yield at(shard, matching(shard, roles, "label", "^$", True), "a role has no label")
    crowded = shard.adjacency(("target",)).outgoing.degree(nodes) > 1
    yield at(shard, nodes[crowded], "a predicate has two targets")
    links = shard.adjacency(WORD_EDGES).edges
    wordless = links[~shard.has_type(shard.target[links], "word")]
    yield at(shard, wordless, f"an edge of type {', '.join(WORD_EDGES)} leads to no word")

    table = edge_table(shard, ("role",))
    starts, ends = table["start"].to_numpy(), table["end"].to_numpy()
    fits = (starts >= 0) & (starts < ends) & (ends <= word_counts(shard)[shard.graph[roles]])
    for name in "start", "end":
        fits &= ~np.isin(roles, matching(shard, roles, name, r"^$|[^0-9]"))
    yield at(shard, roles[~fits], "a role covers no stretch of its sentence's words")
    if original and shard.nodes is not original.nodes:
        stale = roles[fits][_stale(shard, original, roles[fits], ends[fits])]
        yield at(shard, stale, "words came or went before the `end` of a role, which must follow")


def _stale(shard: Shard, original: Shard, roles: Ids, ends: Ids) -> Mask:
    kept = ~touched(shard, original, ("end",))[roles] & (shard.column("end")[roles] > 0)
    now, before = (words_at(s, shard.graph[roles], (ends - 1) * kept) for s in (shard, original))
    return np.asarray(kept & (now != before))


def refuse(shard: Shard, faults: Sequence[Fault], format: str) -> None:
    """For a shard that no rule has checked: one from another format."""
    for fault in faults:
        if len(fault.graphs):
            sentence = shard.describe(int(fault.graphs[0]))
            raise CorpusError(f"this cannot be written as {format}: {fault.cause}", hint=sentence)
