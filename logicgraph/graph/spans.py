"""Tokens and entities: nodes outside the tree that stand for the words to which they have edges."""

from dataclasses import replace

import numpy as np

from logicgraph.graph.arrays import Ids, pack
from logicgraph.graph.shard import Shard
from logicgraph.graph.symbols import UNKNOWN

SPANS = {"token": ("member", ("word",)), "entity": ("mention", ("word", "empty"))}
"""For each type of such a node, the type of its edges, and the types of the nodes that it spans."""
SPAN_EDGES = tuple(edge_type for edge_type, _ in SPANS.values())


def members_of(shard: Shard, spans: Ids) -> tuple[Ids, Ids]:
    """Each member of each token or entity, in order: the place of its span, and the member."""
    rows, edges = shard.adjacency(SPAN_EDGES).outgoing.follow(spans)
    members = shard.target[edges]
    order = np.argsort(pack([rows, shard.order.rank(members)]))
    return rows[order], members[order]


def outermost(shard: Shard, nodes: Ids, last: bool) -> Ids:
    """The nodes, with its first or its last member in place of each token and entity."""
    is_span = shard.has_type(nodes, *SPANS)
    if not is_span.any():
        return nodes
    rows, members = members_of(shard, nodes * is_span)
    step, nodes = 1 if last else -1, nodes.copy()
    nodes[rows[::step]] = members[::step]  # of several for one row, the last is kept
    return nodes


def with_tokens_in_place(shard: Shard) -> Shard:
    """The shard with each token directly before its first word."""
    if shard.symbols.find("token") == UNKNOWN:
        return shard
    ranks = np.flatnonzero(shard.has_type(shard.nodes, "token"))
    if not len(ranks):
        return shard
    firsts = shard.order.rank(outermost(shard, shard.nodes[ranks], last=False))
    if (firsts == ranks + 1).all():
        return shard
    keys = 2 * np.arange(len(shard.nodes))
    keys[ranks] = 2 * firsts - 1
    return replace(shard, nodes=shard.nodes[np.argsort(keys, kind="stable")])
