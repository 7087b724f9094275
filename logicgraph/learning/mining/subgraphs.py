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


def tops(side: Walker, subgraph: Subgraph) -> list[int]:
    """The nodes of the interior that stand below no other. Outside a phrase tree, that is all."""
    return [node for node in subgraph.nodes if side.parent(node) not in subgraph.nodes]


def hangs_from_tree(side: Walker, subgraph: Subgraph) -> bool:
    """Whether the interior is whole branches of a phrase tree, with no common node below them."""
    is_in_tree = bool(subgraph.nodes) and all(map(side.parent, subgraph.nodes))
    branches = (edge for edge in subgraph.edges if side.type(edge) == "child")
    return is_in_tree and all(side.target[edge] in subgraph.nodes for edge in branches)


def grow(side: Walker, seed: int, one_sided: Mask, with_links: bool) -> Subgraph:
    """The smallest subgraph with the seed in which each one-sided node has all its edges.

    Unless `with_links`, a node of a phrase tree brings only its place in the tree. Its *links*,
    such as the edge to an antecedent, then come later.
    """
    graph = int(side.shard.graph[seed])
    if side.is_edge(seed):
        ends = dict.fromkeys([side.source[seed], side.target[seed]])
        return Subgraph(nodes=(), edges=(seed,), border=tuple(ends), graph=graph)
    reached, edges = [seed], set[int]()
    for node in reached:  # a breadth-first search: the list grows as it is read
        for edge in side.edges_at(node) if one_sided[node] else []:
            is_link = side.parent(node) and side.type(edge) != "child"
            if one_sided[edge] and (with_links or not is_link):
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
