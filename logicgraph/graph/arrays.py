"""Set operations and joins on integer columns."""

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
    return np.concatenate(parts) if parts else NO_IDS


def ending_in(ids: Ids, last: int) -> Ids:
    """The column with one more entry, which the index -1 finds. It keeps its type."""
    return np.concatenate([ids, np.array([last], ids.dtype)])


def kept(ids: Ids, keep: Mask) -> Ids:
    """Like `ids[keep]`, which is several times slower where the mask has no pattern."""
    return ids if np.count_nonzero(keep) == len(ids) else ids.take(keep.nonzero()[0])


def mask_of(ids: Ids, size: int) -> Mask:
    mask = np.zeros(size, bool)
    mask[ids] = True
    return mask


def scatter(ids: Ids, values: Ids | int, size: int) -> Ids:
    """A column of zeros that holds `values` at `ids`."""
    column = np.zeros(size, np.int32)
    column[ids] = values
    return column


def ranges(starts: Ids, lengths: Ids) -> tuple[Ids, Ids]:
    """Every member of every range: the number of its range, and the member itself."""
    owners = (lengths > 0).nonzero()[0]
    starts = starts.take(owners)
    if not np.count_nonzero(lengths > 1):
        return owners, starts.astype(np.intp, copy=False)
    lengths = lengths.take(owners)
    shifts = (starts - lengths.cumsum() + lengths).repeat(lengths)
    return owners.repeat(lengths), np.arange(len(shifts)) + shifts


def run_starts(keys: Ids) -> Mask:
    """True where a run of equal keys begins."""
    starts = np.ones(len(keys), bool)
    starts[1:] = keys[1:] != keys[:-1]
    return starts


def factorize(keys: Ids) -> tuple[Ids, Ids]:
    """The distinct keys in order, and the place of each key among them."""
    bound = int(keys.max(initial=0)) + 1
    if bound > 16 * len(keys) + 4096:
        return np.unique(keys, return_inverse=True)
    distinct = np.flatnonzero(mask_of(keys, bound))
    return distinct, scatter(distinct, np.arange(len(distinct)), bound).take(keys)


def pack(columns: Sequence[Ids]) -> Ids:
    """One key per row, such that keys compare as the rows do."""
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
    """The first row of each kind, in the order of the rows' values."""
    keys = pack(columns)
    order = np.argsort(keys, kind="stable")
    return order[run_starts(keys.take(order))]


def equal_ranges(left: Sequence[Ids], right: Sequence[Ids]) -> tuple[Ids, Ids, Ids]:
    """An order of the right rows, and per left row the start and length of its equals in it."""
    probes, keys = pack_both(left, right)
    order = np.argsort(keys, kind="stable")
    bound = int(keys.max(initial=0)) + 2
    if bound < 4 * len(probes) and min(keys.min(initial=0), probes.min()) >= 0:
        lengths = np.bincount(keys, minlength=bound)  # a table is faster than a search
        starts = np.cumsum(lengths) - lengths
        return order, starts.take(probes, mode="clip"), lengths.take(probes, mode="clip")
    keys = keys.take(order)
    starts = np.searchsorted(keys, probes)
    return order, starts, np.searchsorted(keys, probes, side="right") - starts


def join_rows(left: Sequence[Ids], right: Sequence[Ids]) -> tuple[Ids, Ids]:
    """Every pair of a left and a right row that are equal."""
    order, starts, lengths = equal_ranges(left, right)
    rows, places = ranges(starts, lengths)
    return rows, order.take(places)


def find_rows(left: Sequence[Ids], right: Sequence[Ids]) -> Ids:
    """For each left row the first equal right row, or -1."""
    order, starts, lengths = equal_ranges(left, right)
    return np.where(lengths > 0, ending_in(order, -1).take(starts), -1)


def repeat_numbers(columns: Sequence[Ids]) -> Ids:
    """For each row, how many equal rows come before it."""
    keys = pack(columns)
    order = np.argsort(keys, kind="stable")
    places = np.arange(len(keys))
    first = np.maximum.accumulate(np.where(run_starts(keys.take(order)), places, 0))
    return scatter(order, places - first, len(keys))


def on_cycles(parent: Ids) -> Ids:
    """The objects that lead back to themselves, where `parent` is 0 at every top."""
    for _ in range(len(parent).bit_length()):
        parent = parent.take(parent)
        if not parent.any():
            return NO_IDS
    return np.unique(parent[parent > 0])


def over_subtrees(parent: Ids, values: Ids, best: np.ufunc) -> Ids:
    """The `np.minimum` or `np.maximum` of the values in each subtree. `parent` is 0 at every top.

    Each round doubles the distance that values are handed up, so depth hardly matters.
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
    """How many steps lead from each object to its top."""
    steps = (parent > 0).astype(np.int32)
    for _ in range(len(parent).bit_length()):
        if not parent.any():
            break
        steps, parent = steps + steps.take(parent), parent.take(parent)
    return steps.clip(0)


def nearest(parent: Ids, wanted: Mask) -> Ids:
    """Each object itself if it is wanted, or else the lowest wanted one above it, or else 0."""
    found = np.where(wanted, np.arange(len(parent), dtype=np.int32), parent)
    for _ in range(len(parent).bit_length()):
        found, before = found.take(found), found
        if np.array_equal(found, before):
            break
    return np.where(wanted.take(found), found, 0)
