"""The subset-tree kernel (Collins and Duffy 2002), for many trees at once.

The kernel of two trees is the sum, over the pairs of their nodes, of

    D(a, b) = 0                                       if the productions of a and b differ,
    D(a, b) = decay * product of (1 + D(a_j, b_j))    over their children, otherwise.

A leaf has no production. D depends only on the subtrees, so equal subtrees are kept once, and
it is 0 for most pairs, so it is a sparse matrix. Its rows are filled from the lowest subtrees up.
With C counting the subtrees of each tree, the kernel matrix is C D C'.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
from scipy.sparse import csr_array

from logicgraph.graph.arrays import Floats, Ids, ending_in, ranges, repeat_numbers

NODES_PER_BLOCK = 20_000
"""Bounds the size of D. Smaller blocks also stay in the processor's cache."""
NODES_PER_DIAGONAL_BLOCK = 4_000
LARGEST = 1e100
"""Of a value of D, which grows exponentially with the width of a phrase."""


def hashed(labels: Sequence[str]) -> Ids:
    """Labels as numbers that are the same in every corpus and process."""
    digests = (blake2b(label.encode(), digest_size=8).digest() for label in labels)
    return np.frombuffer(b"".join(digests), "<u8")


@dataclass(frozen=True)
class Forest:
    """Ordered trees. The nodes of a tree stand together, and siblings stand in their order."""

    labels: Ids
    """From `hashed`."""
    parents: Ids
    """Places in this forest, and -1 for a top."""
    sizes: Ids
    """Of each tree."""

    def __len__(self) -> int:
        return len(self.sizes)

    def take(self, trees: Ids) -> "Forest":
        starts = (np.cumsum(self.sizes) - self.sizes)[trees]
        nodes = ranges(starts, self.sizes[trees])[1]
        parents = self.parents[nodes]
        moved = np.where(parents < 0, -1, parents - nodes + np.arange(len(nodes)))
        return Forest(self.labels[nodes], moved, self.sizes[trees])

    def blocks(self, size: int) -> Iterator[tuple[slice, "_Subtrees"]]:
        starts = np.unique(np.cumsum(self.sizes) // size, return_index=True)[1].tolist()
        for start, stop in zip(starts, [*starts[1:], len(self)], strict=False):
            yield slice(start, stop), _Subtrees(self.take(np.arange(start, stop)))


def kernel_matrix(left: Forest, right: Forest, decay: float) -> Floats:
    """A row for each left tree, and a column for each right one."""
    matrix = np.zeros((len(left), len(right)))
    theirs = list(right.blocks(NODES_PER_BLOCK))
    for rows, some in theirs if left is right else left.blocks(NODES_PER_BLOCK):
        for columns, others in theirs:
            mirrored = left is right and columns.start < rows.start
            matrix[rows, columns] = (
                matrix[columns, rows].T if mirrored else _block(some, others, decay)
            )
    return matrix


def norms(forest: Forest, decay: float) -> Floats:
    """The root of each tree's kernel with itself, or 1 where that is 0."""
    squares = np.zeros(len(forest))
    for trees, some in forest.blocks(NODES_PER_DIAGONAL_BLOCK):
        squares[trees] = _block(some, some, decay).diagonal()
    return np.sqrt(np.where(squares > 0, squares, 1))


class _Subtrees:
    """The distinct subtrees of a forest, leaves apart, sorted by height.

    Productions and subtrees are told apart by hashes of 64 bits.
    """

    def __init__(self, forest: Forest) -> None:
        below = np.flatnonzero(forest.parents >= 0)
        above, size = forest.parents[below], len(forest.labels)
        slots = repeat_numbers([above])
        heights = _heights(forest.parents)
        productions = _mixed(forest.labels, -1)
        hashes = _mixed(forest.labels, -2)
        np.add.at(productions, above, _mixed(forest.labels[below], slots))
        for height in range(1, heights.max(initial=0) + 1):
            level = heights[above] == height
            np.add.at(hashes, above[level], _mixed(hashes[below[level]], slots[level]))

        inner = np.flatnonzero(heights)
        _, firsts, kinds = np.unique(hashes[inner], return_index=True, return_inverse=True)
        order = np.argsort(heights[inner[firsts]], kind="stable")
        kept, number = inner[firsts[order]], np.full(size, -1)
        number[inner] = np.argsort(order)[kinds]
        self.heights, self.productions = heights[kept], productions[kept]
        self.arities = np.bincount(above, minlength=size)[kept]
        by_parent = np.argsort(above, kind="stable")
        self.first_child = np.searchsorted(above[by_parent], kept)
        self.children = number[below[by_parent]]
        """The subtree of each child from `first_child` on, or -1 for a leaf."""
        trees = np.repeat(np.arange(len(forest)), forest.sizes)[inner]
        self.counts = csr_array(
            (np.ones(len(inner)), (trees, number[inner])), (len(forest), len(kept))
        )


def _heights(parents: Ids) -> Ids:
    heights, level = np.zeros(len(parents), int), np.arange(len(parents))
    while len(level := np.unique(parents[level][parents[level] >= 0])):
        heights[level] += 1
    return heights


def _mixed(hashes: Ids, salt: Ids | int) -> Ids:
    """The finaliser of SplitMix64."""
    mixed = hashes + np.full(len(hashes), salt).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray(mixed)


def _block(ours: _Subtrees, theirs: _Subtrees, decay: float) -> Floats:
    # Row a of D has a cell for each of their subtrees with a's production, which is one run.
    by_production = np.argsort(theirs.productions, kind="stable")
    productions = theirs.productions[by_production]
    runs = np.searchsorted(productions, ours.productions)
    lengths = np.searchsorted(productions, ours.productions, "right") - runs
    bounds = np.concatenate([[0], np.cumsum(lengths)])
    values = np.full(bounds[-1], decay)

    # Their children, by slot and production, so that those which match one of ours are a range.
    owners, places = ranges(theirs.first_child[by_production], theirs.arities[by_production])
    children = theirs.children[places]
    keys = _child_keys(theirs, by_production[owners], places)
    in_order = np.argsort(keys, kind="stable")
    keys, owners = keys[in_order], owners[in_order]
    ranks = ending_in(np.argsort(by_production), 0)[children[in_order]]

    rows, places = ranges(ours.first_child, ours.arities)
    has_production = ours.children[places] >= 0
    rows, places = rows[has_production], places[has_production]
    wanted = _child_keys(ours, rows, places)
    starts = np.searchsorted(keys, wanted)
    counts = np.searchsorted(keys, wanted, "right") - starts
    origins = bounds[:-1] - runs
    cells, child_cells = origins[rows], origins[ours.children[places]]
    levels = np.flatnonzero(np.diff(ours.heights[rows])) + 1
    for level in np.split(np.arange(len(rows)), levels):
        which, matches = ranges(starts[level], counts[level])
        changed = cells[level][which] + owners[matches]
        with np.errstate(over="ignore"):
            np.multiply.at(values, changed, 1 + values[child_cells[level][which] + ranks[matches]])
        values[changed[values[changed] > LARGEST]] = LARGEST

    shape = len(runs), len(productions)
    common = csr_array((values, ranges(runs, lengths)[1], bounds), shape)
    return np.asarray(theirs.counts[:, by_production] @ (ours.counts @ common).T.toarray()).T


def _child_keys(subtrees: _Subtrees, parents: Ids, places: Ids) -> Ids:
    """Equal for two children in the same slot of one production, if theirs are equal too."""
    slots = places - subtrees.first_child[parents]
    own = ending_in(subtrees.productions, 0)[subtrees.children[places]]
    return np.asarray(_mixed(subtrees.productions[parents], slots) + _mixed(own, -1))
