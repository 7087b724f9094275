"""Pairs up left and right objects that have the same key, without changing their order."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from logicgraph.errors import LimitError
from logicgraph.graph.arrays import (
    Ids,
    concatenate,
    ending_in,
    factorize,
    find_rows,
    pack,
    pack_both,
    repeat_numbers,
    run_starts,
)
from logicgraph.graph.shard import Shard

MAX_TABLE_CELLS = 100_000_000
CELLS_AT_A_TIME = 2_000_000
LONGEST_PADDED = 256

Gain: TypeAlias = Callable[[Ids, Ids], Ids]
"""What aligning left and right nodes is worth, and 0 if they may not be. Its arrays broadcast."""


class KeyedObjects(NamedTuple):
    """Objects, and the columns of a key. Only objects with the same key can be paired."""

    objects: Ids
    keys: list[Ids]


def pair_up(left: KeyedObjects, right: KeyedObjects) -> Ids:
    """For the nth left object with some key, the nth right object with it, or 0.

    >>> left = KeyedObjects(np.array([1, 2, 3]), keys=[np.array([7, 7, 8])])
    >>> right = KeyedObjects(np.array([11, 12]), keys=[np.array([8, 7])])
    >>> pair_up(left, right).tolist()
    [12, 0, 11]
    """
    left_keys, right_keys = pack_both(left.keys, right.keys)
    return ending_in(right.objects, 0).take(find_in_turn([left_keys], [right_keys]))


def find_in_turn(left: list[Ids], right: list[Ids]) -> Ids:
    """For the nth of some equal left rows, the nth such right row, or -1.

    >>> find_in_turn([np.array([7, 7, 7])], [np.array([7, 8, 7])]).tolist()
    [0, 2, -1]
    """
    return find_rows([*left, repeat_numbers(left)], [*right, repeat_numbers(right)])


def best_in_order(
    shard: Shard, left: KeyedObjects, right: KeyedObjects, gain: Gain
) -> tuple[Ids, Ids]:
    """For each key, the pairs that keep the order and gain the most. `shard` is the left one.

    This is the dynamic program for a weighted longest common subsequence, with one table per key.
    The tables of all keys that have about as many nodes are padded alike, and filled together.
    """
    left_keys, right_keys = pack_both(left.keys, right.keys)
    left_runs, right_runs = _Runs.of(left.objects, left_keys), _Runs.of(right.objects, right_keys)
    _, in_left, in_right = np.intersect1d(
        left_runs.keys, right_runs.keys, assume_unique=True, return_indices=True
    )
    heights, widths = _padded(left_runs.lengths[in_left]), _padded(right_runs.lengths[in_right])
    shapes, shape_of = factorize(pack([heights, widths]))
    lefts, rights = [], []
    for shape in range(len(shapes)):
        alike = np.flatnonzero(shape_of == shape)
        height, width = int(heights[alike[0]]), int(widths[alike[0]])
        if height * width > MAX_TABLE_CELLS:
            graph = shard.graph[left_runs.nodes[left_runs.starts[in_left[alike[0]]]]]
            raise LimitError(f"too long to align: the {shard.describe(int(graph))}")
        step = 1 + CELLS_AT_A_TIME // (height * width)
        for chunk in np.split(alike, range(step, len(alike), step)):
            down = left_runs.table(in_left[chunk], height)
            across = right_runs.table(in_right[chunk], width)
            not_padding = (down[:, None] > 0) & (across > 0)
            rows, columns, tables = _best_pairs(gain(down[:, None], across[None]) * not_padding)
            lefts.append(down[rows, tables])
            rights.append(across[columns, tables])
    return concatenate(lefts), concatenate(rights)


class _Runs(NamedTuple):
    """Nodes sorted by key, and the key, the start and the length of each run of one key."""

    nodes: Ids
    keys: Ids
    starts: Ids
    lengths: Ids

    @classmethod
    def of(cls, nodes: Ids, keys: Ids) -> "_Runs":
        order = np.argsort(keys, kind="stable")
        starts = np.flatnonzero(run_starts(keys.take(order)))
        return cls(nodes[order], keys[order[starts]], starts, np.diff(starts, append=len(keys)))

    def table(self, runs: Ids, length: int) -> Ids:
        """The nodes of some runs, a column for each, filled up with 0 to one length."""
        steps = np.arange(length)[:, None]
        nodes = self.nodes.take(self.starts[runs] + steps, mode="clip")
        return np.where(steps < self.lengths[runs], nodes, 0)


def _padded(lengths: Ids) -> Ids:
    """The lengths rounded up to powers of two, but for long ones.

    >>> _padded(np.array([1, 3, 4, 5, 300])).tolist()
    [1, 4, 4, 8, 300]
    """
    return np.where(lengths > LONGEST_PADDED, lengths, 2 ** np.ceil(np.log2(lengths)).astype(int))


def _best_pairs(gains: Ids) -> list[Ids]:
    """The ascending rows and columns whose gains have the largest sum, and the table of each.

    `gains` is indexed by row, column and table. Here the 5 alone loses to the two 3s:

    >>> gains = np.array([[3, 5], [0, 3]])[:, :, None]
    >>> rows, columns, _ = _best_pairs(gains)
    >>> sorted(zip(rows.tolist(), columns.tolist()))
    [(0, 0), (1, 1)]
    """
    height, width, count = gains.shape
    # `best[r, c]` is the most that the first r rows and the first c columns can gain.
    best = np.zeros((height + 1, width + 1, count), np.int32)
    for row, row_gains in enumerate(gains):
        best[row + 1, 1:] = np.maximum.accumulate(
            np.maximum(best[row, 1:], best[row, :-1] + row_gains)
        )
    # Walk back from the last cell of every table. A diagonal step is a pair.
    pairs = []
    rows, columns, tables = np.full(count, height), np.full(count, width), np.arange(count)
    while len(tables):
        here = best[rows, columns, tables]
        up = here == best[rows - 1, columns, tables]
        left = ~up & (here == best[rows, columns - 1, tables])
        cells = np.stack([rows - ~left, columns - ~up, tables])
        pairs.append(cells[:, (here > 0) & ~up & ~left])
        rows, columns, tables = cells[:, here > 0]
    return list(np.hstack(pairs))
