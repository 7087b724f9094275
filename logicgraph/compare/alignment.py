"""Aligns two analyses of the same sentences (Jijkoun 3.5.3).

Aligned objects have the same type, aligned words the same form, aligned edges aligned ends, and no
order is reversed.
"""

import numpy as np

from logicgraph.compare.merge import Merge
from logicgraph.errors import LimitError
from logicgraph.graph.arrays import Ids, Mask, find_rows, mask_of, pack_both, repeat_numbers
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import combine

MAX_TABLE_CELLS = 100_000_000


def align(left: Shard, right: Shard) -> Merge:
    right = combine([right], left.symbols)
    right_of = np.zeros(left.size, np.int32)
    _align_nodes(left, right, right_of)
    _align_edges(left, right, right_of)
    return Merge(left, right, right_of)


def differ_in_words(left: Shard, right: Shard) -> Mask:
    """For each pair of graphs, of shards with one symbol table."""
    counts = [np.bincount(s.graph[s.words], minlength=s.graph_count) for s in (left, right)]
    differ: Mask = counts[0] != counts[1]
    ours, theirs = (s.words[~differ[s.graph[s.words]]] for s in (left, right))
    differ[left.graph[ours[left.column("form")[ours] != right.column("form")[theirs]]]] = True
    return differ


def nodes_of(shard: Shard, graph: int) -> Ids:
    return shard.nodes[shard.order.bounds[graph] : shard.order.bounds[graph + 1]]


def _align_nodes(left: Shard, right: Shard, right_of: Ids) -> None:
    # Positions say it all, unless the words differ or several wordless nodes share a gap.
    ours, theirs = left.nodes, right.nodes
    keys = [
        [s.graph[s.nodes], s.order.position(s.nodes), s.column("type")[s.nodes]]
        for s in (left, right)
    ]
    right_of[ours] = _pair_up(keys[0], keys[1], theirs)
    unsure = differ_in_words(left, right)
    for graphs, positions, _ in keys:
        unsure[graphs[repeat_numbers([graphs, positions]) > 1]] = True
    for graph in np.flatnonzero(unsure).tolist():
        ours, theirs = nodes_of(left, graph), nodes_of(right, graph)
        if len(ours) * len(theirs) > MAX_TABLE_CELLS:
            raise LimitError(f"too long to align: the {left.describe(graph)}")
        right_of[ours] = 0
        rows, columns = best_pairs(node_gains(left, ours, right, theirs))
        right_of[ours[rows]] = theirs[columns]


def node_gains(left: Shard, ours: Ids, right: Shard, theirs: Ids) -> Ids:
    """What aligning two nodes is worth, and 0 if they may not be. One word outweighs all else."""

    def same(name: str) -> Mask:
        return np.equal.outer(left.column(name)[ours], right.column(name)[theirs])

    # Of a word that occurs twice, the one at the same letter of the sentence is meant.
    in_place = np.equal.outer(_letters_so_far(left, ours), _letters_so_far(right, theirs))
    of_words = same("form") * (np.int32(2 * len(ours)) + in_place)
    of_others = np.int32(1) + (same("form") & same("label"))
    return same("type") * np.where(left.has_type(ours, "word")[:, None], of_words, of_others)


def _letters_so_far(shard: Shard, nodes: Ids) -> Ids:
    letters = shard.strings("form", nodes).str.count_matches(r"\S").fill_null(0).to_numpy()
    return np.cumsum(letters * shard.has_type(nodes, "word"))


def best_pairs(gains: Ids) -> tuple[Ids, Ids]:
    """The rows and columns, both ascending, whose gains have the largest sum."""
    best = np.zeros((gains.shape[0] + 1, gains.shape[1] + 1), np.int32)
    for row, row_gains in enumerate(gains):
        best[row + 1, 1:] = np.maximum.accumulate(
            np.maximum(best[row, 1:], best[row, :-1] + row_gains)
        )
    pairs = []
    row, column = gains.shape
    while best[row, column]:
        if best[row, column] == best[row - 1, column]:
            row -= 1
        elif best[row, column] == best[row, column - 1]:
            column -= 1
        else:
            row, column = row - 1, column - 1
            pairs.append((row, column))
    rows, columns = np.array(pairs[::-1], int).reshape(-1, 2).T
    return rows, columns


def _align_edges(left: Shard, right: Shard, right_of: Ids) -> None:
    """Edges with the same label first, and then the others that have the same ends and type."""
    ours, theirs = left.adjacency().edges, right.adjacency().edges
    for names in ("type", "label"), ("type",):
        right_of[ours] = _pair_up(
            [
                right_of[left.target[ours]],
                right_of[left.source[ours]],
                *(left.column(n)[ours] for n in names),
            ],
            [right.target[theirs], right.source[theirs], *(right.column(n)[theirs] for n in names)],
            theirs,
        )
        ours, theirs = ours[right_of[ours] == 0], theirs[~mask_of(right_of, right.size)[theirs]]


def _pair_up(left_keys: list[Ids], right_keys: list[Ids], right_objects: Ids) -> Ids:
    """For the nth left row with some key, the object of the nth right row with it, or 0."""
    ours, theirs = pack_both(left_keys, right_keys)
    rows = find_rows([ours, repeat_numbers([ours])], [theirs, repeat_numbers([theirs])])
    return np.pad(right_objects, (0, 1)).take(rows)
