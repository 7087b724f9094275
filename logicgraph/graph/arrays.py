"""Set operations, joins and walks up a forest, on integer columns.

A table is a list of columns of one length. A forest is a column that holds the parent of each
object, and 0 for a top.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ids: TypeAlias = NDArray[Any]
"""Numbers of objects, symbols, graphs or rows. Object 0 and symbol 0 stand for "none"."""
Mask: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.floating[Any]]

NO_IDS: Ids = np.zeros(0, np.int32)


def concatenate(parts: Sequence[Ids]) -> Ids:
    """Like `np.concatenate`, but it takes an empty list too."""
    return np.concatenate(parts) if parts else NO_IDS


def ending_in(ids: Ids, last: int) -> Ids:
    """The column with one more entry of the same type, which the index -1 finds."""
    return np.concatenate([ids, np.array([last], ids.dtype)])


def kept(ids: Ids, keep: Mask) -> Ids:
    """Like `ids[keep]`, which is several times slower where the mask has no pattern."""
    return ids if np.count_nonzero(keep) == len(ids) else ids.take(keep.nonzero()[0])


def mask_of(ids: Ids, size: int) -> Mask:
    """A mask that is true at `ids`.

    >>> mask_of(np.array([0, 2]), 4).tolist()
    [True, False, True, False]
    """
    mask = np.zeros(size, bool)
    mask[ids] = True
    return mask


def scatter(ids: Ids, values: Ids | int, size: int) -> Ids:
    """A column of zeros that holds `values` at `ids`.

    >>> scatter(np.array([3, 1]), np.array([30, 10]), 5).tolist()
    [0, 10, 0, 30, 0]
    """
    column = np.zeros(size, np.int32)
    column[ids] = values
    return column


def ranges(starts: Ids, lengths: Ids) -> tuple[Ids, Ids]:
    """Every member of every range: the number of its range, and the member itself.

    >>> ranges(starts=np.array([10, 50, 20]), lengths=np.array([2, 0, 3]))
    (array([0, 0, 2, 2, 2]), array([10, 11, 20, 21, 22]))
    """
    owners = (lengths > 0).nonzero()[0]
    starts = starts.take(owners)
    if not np.count_nonzero(lengths > 1):
        return owners, starts.astype(np.intp, copy=False)
    lengths = lengths.take(owners)
    # A member is its place in the result, shifted so that its range begins at its start.
    shifts = (starts - lengths.cumsum() + lengths).repeat(lengths)
    return owners.repeat(lengths), np.arange(len(shifts)) + shifts


def run_starts(keys: Ids) -> Mask:
    """A mask that is true where a run of equal keys begins.

    >>> run_starts(np.array([7, 7, 2, 7])).tolist()
    [True, False, True, True]
    """
    starts = np.ones(len(keys), bool)
    starts[1:] = keys[1:] != keys[:-1]
    return starts


def factorize(keys: Ids) -> tuple[Ids, Ids]:
    """The distinct keys in order, and the place of each key among them.

    >>> distinct, places = factorize(np.array([7, 2, 7, 5]))
    >>> distinct.tolist(), places.tolist()
    ([2, 5, 7], [2, 0, 2, 1])
    """
    bound = int(keys.max(initial=0)) + 1
    if bound > 16 * len(keys) + 4096:  # a table over all possible keys would be mostly empty
        return np.unique(keys, return_inverse=True)
    distinct = np.flatnonzero(mask_of(keys, bound))
    return distinct, scatter(distinct, np.arange(len(distinct)), bound).take(keys)


def pack(columns: Sequence[Ids]) -> Ids:
    """One key per row, such that keys compare as the rows do. No cell may be negative.

    >>> pack([np.array([1, 1, 2]), np.array([0, 9, 3])])
    array([10, 19, 23])
    """
    keys = columns[0].astype(np.int64)
    for column in columns[1:]:
        width = int(column.max(initial=0)) + 1
        if (int(keys.max(initial=0)) + 1) * width >= 2**63:
            keys = factorize(keys)[1].astype(np.int64)
        keys *= width
        keys += column
    return keys


def pack_both(left: Sequence[Ids], right: Sequence[Ids]) -> tuple[Ids, Ids]:
    """Keys for the rows of two tables, comparable with each other."""
    keys = pack([np.concatenate(pair) for pair in zip(left, right, strict=True)])
    return keys[: len(left[0])], keys[len(left[0]) :]


def distinct_rows(columns: Sequence[Ids]) -> Ids:
    """The first of each set of equal rows, in the order of the rows' values.

    >>> distinct_rows([np.array([7, 2, 7, 5])])
    array([1, 3, 0])
    """
    keys = pack(columns)
    order = np.argsort(keys, kind="stable")
    return order[run_starts(keys.take(order))]


def equal_ranges(left: Sequence[Ids], right: Sequence[Ids]) -> tuple[Ids, Ids, Ids]:
    """An order of the right rows, and per left row the start and length of its equals in it.

    >>> order, starts, lengths = equal_ranges([np.array([7, 5])], [np.array([7, 2, 7])])
    >>> lengths.tolist(), order[starts[0] :][: lengths[0]].tolist()
    ([2, 0], [0, 2])
    """
    probes, keys = pack_both(left, right)
    order = np.argsort(keys, kind="stable")
    bound = int(keys.max(initial=0)) + 2
    if bound < 4 * len(probes) and min(keys.min(initial=0), probes.min()) >= 0:
        lengths = np.bincount(keys, minlength=bound)  # a table is faster than a search
        starts = np.cumsum(lengths) - lengths
        return order, starts.take(probes, mode="clip"), lengths.take(probes, mode="clip")
    keys = keys.take(order)
    starts = np.searchsorted(keys, probes)
    if len(keys) and run_starts(keys).all():  # no key repeats, which spares the second search
        return order, starts, (keys.take(starts, mode="clip") == probes).astype(np.intp)
    return order, starts, np.searchsorted(keys, probes, side="right") - starts


def join_rows(left: Sequence[Ids], right: Sequence[Ids]) -> tuple[Ids, Ids]:
    """Every pair of a left and a right row that are equal.

    >>> join_rows([np.array([7, 5, 2])], [np.array([7, 2, 7])])
    (array([0, 0, 2]), array([0, 2, 1]))
    """
    order, starts, lengths = equal_ranges(left, right)
    rows, places = ranges(starts, lengths)
    return rows, order.take(places)


def find_rows(left: Sequence[Ids], right: Sequence[Ids]) -> Ids:
    """For each left row the first equal right row, or -1.

    >>> find_rows([np.array([7, 5, 2])], [np.array([7, 2, 7])]).tolist()
    [0, -1, 1]
    """
    order, starts, lengths = equal_ranges(left, right)
    return np.where(lengths > 0, ending_in(order, -1).take(starts), -1)


def repeat_numbers(columns: Sequence[Ids]) -> Ids:
    """For each row, how many equal rows come before it.

    >>> repeat_numbers([np.array([7, 2, 7, 7, 2])]).tolist()
    [0, 0, 1, 2, 1]
    """
    keys = pack(columns)
    order = np.argsort(keys, kind="stable")
    places = np.arange(len(keys))
    first = np.maximum.accumulate(np.where(run_starts(keys.take(order)), places, 0))
    return scatter(order, places - first, len(keys))


def on_cycles(parent: Ids) -> Ids:
    """The objects that lead back to themselves, where `parent` is 0 at every top.

    After as many steps as there are objects, a walk that has reached no top is on a cycle.

    >>> on_cycles(np.array([0, 2, 1, 1, 0]))
    array([1, 2])
    """
    for _ in range(len(parent).bit_length()):
        parent = parent.take(parent)
        if not parent.any():
            return NO_IDS
    return np.unique(parent[parent > 0])


def over_subtrees(parent: Ids, values: Ids, best: np.ufunc) -> Ids:
    """The `np.minimum` or `np.maximum` of the values in each subtree. `parent` is 0 at every top.

    Each round doubles the distance that values are handed up, so depth hardly matters.

    >>> parent = np.array([0, 0, 1, 2, 1])  # 2 and 4 hang from 1, and 3 from 2
    >>> over_subtrees(parent, np.arange(5), np.maximum)
    array([0, 4, 3, 3, 4])
    """
    values, parent = values.copy(), parent.copy()
    below = np.flatnonzero(parent)
    for _ in range(len(parent).bit_length()):
        above = parent.take(below)
        best.at(values, above, values.take(below))
        parent[below] = above = parent.take(above)
        below = below[above > 0]
    return values


def depths(parent: Ids) -> Ids:
    """How many steps lead from each object to its top.

    >>> depths(np.array([0, 0, 1, 2, 1])).tolist()
    [0, 0, 1, 2, 1]
    """
    steps = (parent > 0).astype(np.int32)
    for _ in range(len(parent).bit_length()):
        if not parent.any():
            break
        steps, parent = steps + steps.take(parent), parent.take(parent)
    return steps.clip(0)


def nearest(parent: Ids, wanted: Mask) -> Ids:
    """Each object itself if it is wanted, or else the lowest wanted one above it, or else 0.

    >>> parent = np.array([0, 0, 1, 2, 1])  # 2 and 4 hang from 1, and 3 from 2
    >>> nearest(parent, wanted=np.arange(5) == 2).tolist()
    [0, 0, 2, 2, 0]
    """
    found = np.where(wanted, np.arange(len(parent), dtype=np.int32), parent)
    for _ in range(len(parent).bit_length()):
        found, before = found.take(found), found
        if np.array_equal(found, before):
            break
    return np.where(wanted.take(found), found, 0)
