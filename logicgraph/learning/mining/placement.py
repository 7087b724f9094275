"""Where the new nodes of a right-subgraph go, said in terms of nodes that the left graph has."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from logicgraph.compare.merge import Merge
from logicgraph.formats import UNORDERED
from logicgraph.learning.mining.mismatches import Mismatches
from logicgraph.learning.mining.sketches import Position
from logicgraph.learning.mining.subgraphs import Subgraph


class Anchoring(NamedTuple):
    """The place of one new node."""

    position: Position
    anchor: int
    """A node of the right graph: a common one, or one that is added earlier."""


def placements(mismatches: Mismatches, subgraph: Subgraph) -> Iterator[list[Anchoring]]:
    """The ways to place a subgraph, each with an anchoring for every new node.

    In a phrase tree, the top new node may be placed by the sister on either side.
    """
    right, left_of = mismatches.right, mismatches.merge.left_of
    top = subgraph.nodes[0] if subgraph.nodes else 0
    parent = right.parent(top)
    if right.shard.layout.format in UNORDERED and subgraph.border:  # any place will do
        yield [Anchoring("after", subgraph.border[0]) for _ in subgraph.nodes]
        return
    if not parent or len(subgraph.border) > 1:
        yield [_by_neighbour(mismatches.merge, node, subgraph) for node in subgraph.nodes]
        return
    if not subgraph.border:
        return
    below_top = [Anchoring("last in", right.parent(node)) for node in subgraph.nodes[1:]]
    sisters = right.children(parent)
    place = sisters.index(top)
    nearest_first: dict[Position, list[int]] = {
        "after": sisters[:place][::-1],
        "before": sisters[place + 1 :],
    }
    for position, others in nearest_first.items():
        # Wordless sisters that are missing as well are passed over.
        anchor = next((other for other in others if left_of[other] or right.has_words(other)), 0)
        if mismatches.left.parent(left_of[anchor]) == left_of[parent]:
            yield [Anchoring(position, anchor), *below_top]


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
