"""Tells the graphs that stand for trees from those in which a node may have any heads."""

import numpy as np

from logicgraph.formats import ANY_GRAPH
from logicgraph.graph.arrays import Mask, concatenate, mask_of
from logicgraph.graph.shard import TREE_TYPES, Shard


def rooted(shard: Shard) -> Mask:
    """The graphs that are in a format for trees, or have a root or a phrase."""
    if shard.layout.format not in ANY_GRAPH:
        return np.ones(shard.graph_count, bool)
    tops = shard.nodes[shard.has_type(shard.nodes, "root", "phrase")]
    return mask_of(shard.graph[tops], shard.graph_count)


def trees(shard: Shard) -> Mask:
    """The rooted graphs. In a format that holds any graph, no node of them has two heads."""
    if shard.layout.format not in ANY_GRAPH:
        return rooted(shard)
    nodes = shard.nodes
    shared = [nodes[shard.adjacency((kind,)).incoming.degree(nodes) > 1] for kind in TREE_TYPES]
    return rooted(shard) & ~mask_of(shard.graph[concatenate(shared)], shard.graph_count)
