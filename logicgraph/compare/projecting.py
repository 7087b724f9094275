"""Carries the empty nodes of one phrase tree over to another, whose brackets may differ.

A parser may lack the phrase that holds a trace in the gold, or have one that the gold lacks. The
trace still has its gap between two words, and there it joins the node most like its old sister.
"""

import numpy as np

from logicgraph.compare.alignment import align
from logicgraph.compare.merge import Merge
from logicgraph.compare.phrases import Trees, sisters
from logicgraph.graph.applying import apply
from logicgraph.graph.arrangement import Side
from logicgraph.graph.arrays import Ids, Mask, distinct_rows, join_rows, nearest
from logicgraph.graph.edits import AddNodes, Batch, Delete, Write
from logicgraph.graph.shard import Shard

SAME_PARENT, SAME_SISTER, LIKE_PARENT, LIKE_SISTER = 8, 4, 3, 2
"""What speaks for a place. Nodes are the same if they are aligned, and alike in their category."""


def projected(merge: Merge, missing: Mask, surplus: Mask) -> Merge:
    """The left trees, beside themselves without the `surplus` nodes and with the `missing` ones.

    Those are masks of left and of right nodes. If one of them has words, the brackets themselves
    are to change, and the merge stays as it is. So it does if the brackets agree.
    """
    left, right, batch = merge.left, merge.right, Batch(merge.left)
    if _brackets_agree(merge) or _has_words(left, surplus) or _has_words(right, missing):
        return merge
    nodes = right.nodes[missing[right.nodes]]
    tops, anchors, sides = _places(merge, nodes[~missing[right.parents[nodes]]], missing, surplus)
    copies = np.zeros(right.size, np.int32)

    def add(originals: Ids, anchors: Ids, side: Side) -> None:
        copies[originals] = new = batch.new_objects(len(originals))
        bundles = batch.new_bundles(len(new))
        batch.edits.append(AddNodes(bundles, new, anchors, side))
        for name in right.attributes:
            batch.edits.append(Write(bundles, new, name, right.column(name)[originals]))

    for side in Side.AFTER, Side.BEFORE:
        add(tops[sides == side], anchors[sides == side], side)
    while len(children := nodes[(copies[nodes] == 0) & (copies[right.parents[nodes]] > 0)]):
        add(children, copies[right.parents[children]], Side.LAST)
    doomed = left.nodes[surplus[left.nodes]]
    batch.edits.append(Delete(batch.new_bundles(len(doomed)), doomed))
    return align(left, apply(batch).shard)


def _brackets_agree(merge: Merge) -> bool:
    nodes, right_of = merge.common, merge.right_of
    return np.array_equal(right_of[merge.left.parents[nodes]], merge.right.parents[right_of[nodes]])


def _has_words(shard: Shard, nodes: Mask) -> bool:
    return bool(nearest(shard.parents, nodes)[shard.words].any())


def _places(merge: Merge, tops: Ids, missing: Mask, surplus: Mask) -> tuple[Ids, Ids, Ids]:
    """The right nodes that find a place, each with its new sister and its side of that."""
    left, right = Trees(merge.left, merge.common), Trees(merge.right, merge.right_of)
    nodes = merge.left.nodes[(left.parents[merge.left.nodes] > 0) & ~surplus[merge.left.nodes]]
    earlier, later = _sisters(merge.right, missing)
    offers = []
    for side, gaps, sister in (Side.AFTER, left.end, earlier), (Side.BEFORE, left.start, later):
        flanked = tops[sister[tops] > 0]
        wanted = [merge.right.graph[flanked], right.start[flanked]]
        rows, places = join_rows(wanted, [merge.left.graph[nodes], gaps[nodes]])
        top, node = flanked[rows], nodes[places]
        merit = SAME_PARENT * (merge.right_of[left.parents[node]] == right.parents[top])
        merit += SAME_SISTER * (merge.right_of[node] == sister[top])
        merit += LIKE_PARENT * (left.stem(left.parents[node]) == right.stem(right.parents[top]))
        merit += LIKE_SISTER * (left.stem(node) == right.stem(sister[top]))
        offers.append((top, node, np.full(len(top), side), merit))
    top, node, sides, merit = map(np.concatenate, zip(*offers, strict=True))
    # Of equal places, the highest.
    order = np.lexsort([merge.left.order.rank(node), -merit, merge.right.order.rank(top)])
    best = order[np.sort(distinct_rows([top[order]]))]
    return top[best], node[best], sides[best]


def _sisters(shard: Shard, missing: Mask) -> list[Ids]:
    """For each missing node, the nearest sister before it that is not, and the one after it."""
    return [nearest(beside, ~missing) for beside in sisters(shard)]
