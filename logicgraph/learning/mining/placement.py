"""Where the new nodes of a right-subgraph go, said in terms of nodes that the left graph has."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from logicgraph.compare.merge import Merge
from logicgraph.formats import UNORDERED
from logicgraph.learning.mining.mismatches import Mismatches
from logicgraph.learning.mining.sketches import Position
from logicgraph.learning.mining.subgraphs import Subgraph, hangs_from_tree


class Anchoring(NamedTuple):
    """The place of one new node."""

    position: Position
    anchor: int
    """A node of the right graph: a common one, or one that is added earlier."""


def placements(mismatches: Mismatches, subgraph: Subgraph) -> Iterator[list[Anchoring]]:
    """The ways to place a subgraph, each with an anchoring for every new node.

    In a phrase tree, each new branch may be placed by the sister on either side.
    """
    right = mismatches.right
    if right.shard.layout.format in UNORDERED and subgraph.border:  # any place will do
        yield [Anchoring("after", subgraph.border[0]) for _ in subgraph.nodes]
    elif not hangs_from_tree(right, subgraph):
        yield [_by_neighbour(mismatches.merge, node, subgraph) for node in subgraph.nodes]
    elif subgraph.border:
        options = (_in_tree(mismatches, node, subgraph) for node in subgraph.nodes)
        yield from map(list, product(*options))


def _in_tree(mismatches: Mismatches, node: int, subgraph: Subgraph) -> Iterator[Anchoring]:
    """Last in its parent if that is new too, and else beside a sister that the left graph has."""
    right, left_of = mismatches.right, mismatches.merge.left_of
    parent = right.parent(node)
    if parent in subgraph.nodes:
        yield Anchoring("last in", parent)
        return
    sisters = right.children(parent)
    place = sisters.index(node)
    nearest_first: dict[Position, list[int]] = {
        "after": sisters[:place][::-1],
        "before": sisters[place + 1 :],
    }
    for position, others in nearest_first.items():
        # Wordless sisters that are missing as well are passed over.
        anchor = next((other for other in others if left_of[other] or right.has_words(other)), 0)
        if mismatches.left.parent(left_of[anchor]) == left_of[parent]:
            yield Anchoring(position, anchor)


def _by_neighbour(merge: Merge, node: int, subgraph: Subgraph) -> Anchoring:
    """After or before the node beside it, if possible one of the border."""
    shard, left_of = merge.right, merge.left_of
    graph, rank = shard.graph[node], int(shard.order.rank(np.array(node)))
    earlier = shard.nodes[shard.order.bounds[graph] : rank][::-1].tolist()
    later = shard.nodes[rank + 1 : shard.order.bounds[graph + 1]].tolist()
    previous = next((other for other in earlier if left_of[other] or other in subgraph.nodes), 0)
    following = next((other for other in later if left_of[other]), 0)
    known = (*subgraph.border, *subgraph.nodes)
    if following and (not previous or (following in known and previous not in known)):
        return Anchoring("before", following)
    return Anchoring("after", previous)
