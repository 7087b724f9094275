"""Left- and right-subgraphs of a merge, their borders, and their supports (Jijkoun 5.4.2)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from logicgraph.formats import UNORDERED
from logicgraph.graph.arrays import Mask
from logicgraph.learning.mining.walking import Walker


@dataclass(frozen=True)
class Subgraph:
    """Objects that only one side of a merge has, and that come or go in one move."""

    nodes: tuple[int, ...]
    """The nodes of the interior. A lone edge has none."""
    edges: tuple[int, ...]
    border: tuple[int, ...]
    """The common nodes that the edges touch."""
    graph: int


def grow(side: Walker, seed: int, one_sided: Mask) -> Subgraph:
    """The smallest subgraph with the seed in which each one-sided node has all its edges.

    A node of a phrase tree brings only its place in the tree, and its other edges come later.
    """
    graph = int(side.shard.graph[seed])
    if side.is_edge(seed):
        ends = dict.fromkeys([side.source[seed], side.target[seed]])
        return Subgraph(nodes=(), edges=(seed,), border=tuple(ends), graph=graph)
    reached, edges = [seed], set[int]()
    for node in reached:  # a breadth-first search: the list grows as it is read
        for edge in side.edges_at(node) if one_sided[node] else []:
            if one_sided[edge] and (not side.parent(node) or side.type(edge) == "child"):
                edges.add(edge)
                if (neighbour := side.across(edge, node)) not in reached:
                    reached.append(neighbour)
    # The order of the sentence makes like subgraphs give equal rules.
    rank = dict(zip(reached, side.shard.order.rank(np.array(reached)).tolist(), strict=True))
    reached.sort(key=rank.__getitem__)
    if side.shard.layout.format in UNORDERED:  # there, the labels of its edges do
        reached.sort(key=lambda node: _links(side, node, edges))
        rank = {node: place for place, node in enumerate(reached)}
    return Subgraph(
        tuple(node for node in reached if one_sided[node]),
        tuple(sorted(edges, key=lambda edge: (rank[side.target[edge]], rank[side.source[edge]]))),
        tuple(node for node in reached if not one_sided[node]),
        graph,
    )


def _links(side: Walker, node: int, edges: set[int]) -> list[tuple[bool, str]]:
    """The direction and the label of each of these edges that is at the node."""
    incident = edges.intersection(side.edges_at(node))
    return sorted((side.target[edge] == node, side.label(edge) or "") for edge in incident)


def support(left: Walker, border: Sequence[int], preferred_type: str | None) -> list[int] | None:
    """The edges of a small connected subgraph that holds the border, if there is one."""
    nodes, edges = list(border[:1]), list[int]()
    for goal in border[1:]:
        path = left.path(nodes, goal, preferred_type)
        if path is None:
            return None
        edges += path
        nodes += [end for edge in path for end in (left.source[edge], left.target[edge])]
    return edges
