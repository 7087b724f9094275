"""Pairs up rows of two tables that have the same key, in their order."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from logicgraph.errors import LimitError
from logicgraph.graph.arrays import (
    Ids,
    concatenate,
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


class Keyed(NamedTuple):
    objects: Ids
    keys: list[Ids]


def pair_up(left: Keyed, right: Keyed) -> Ids:
    """For the nth left object with some key, the nth right object with it, or 0."""
    ours, theirs = pack_both(left.keys, right.keys)
    rows = find_rows([ours, repeat_numbers([ours])], [theirs, repeat_numbers([theirs])])
    return np.pad(right.objects, (0, 1)).take(rows)


def best_in_order(shard: Shard, left: Keyed, right: Keyed, gain: Gain) -> tuple[Ids, Ids]:
    """For each key, the pairs that keep the order and gain the most. `shard` is the left one.

    The tables of all keys that have about as many nodes are filled together.
    """
    ours, theirs = (
        _Runs.of(side.objects, keys)
        for side, keys in zip((left, right), pack_both(left.keys, right.keys), strict=True)
    )
    _, *common = np.intersect1d(ours.keys, theirs.keys, assume_unique=True, return_indices=True)
    heights, widths = _padded(ours.lengths[common[0]]), _padded(theirs.lengths[common[1]])
    shapes, shape_of = factorize(pack([heights, widths]))
    lefts, rights = [], []
    for shape in range(len(shapes)):
        alike = np.flatnonzero(shape_of == shape)
        height, width = int(heights[alike[0]]), int(widths[alike[0]])
        if height * width > MAX_TABLE_CELLS:
            graph = shard.graph[ours.nodes[ours.starts[common[0][alike[0]]]]]
            raise LimitError(f"too long to align: the {shard.describe(int(graph))}")
        step = 1 + CELLS_AT_A_TIME // (height * width)
        for some in np.split(alike, range(step, len(alike), step)):
            down, across = ours.table(common[0][some], height), theirs.table(common[1][some], width)
            gains = gain(down[:, None], across[None]) * ((down[:, None] > 0) & (across > 0))
            rows, columns, tables = _best_pairs(gains)
            lefts.append(down[rows, tables])
            rights.append(across[columns, tables])
    return concatenate(lefts), concatenate(rights)


class _Runs(NamedTuple):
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
        """A column per run, filled up with 0."""
        steps = np.arange(length)[:, None]
        nodes = self.nodes.take(self.starts[runs] + steps, mode="clip")
        return np.where(steps < self.lengths[runs], nodes, 0)


def _padded(lengths: Ids) -> Ids:
    return np.where(lengths > LONGEST_PADDED, lengths, 2 ** np.ceil(np.log2(lengths)).astype(int))


def _best_pairs(gains: Ids) -> list[Ids]:
    """The ascending rows and columns whose gains have the largest sum, and the table of each."""
    height, width, count = gains.shape
    best = np.zeros((height + 1, width + 1, count), np.int32)
    for row, row_gains in enumerate(gains):
        best[row + 1, 1:] = np.maximum.accumulate(
            np.maximum(best[row, 1:], best[row, :-1] + row_gains)
        )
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
