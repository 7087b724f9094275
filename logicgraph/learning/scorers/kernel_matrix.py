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
"""The cap on a value of D, which grows exponentially with the width of a phrase."""


def label_hashes(labels: Sequence[str]) -> Ids:
    """Labels as numbers that are the same in every corpus and process."""
    digests = (blake2b(label.encode(), digest_size=8).digest() for label in labels)
    return np.frombuffer(b"".join(digests), "<u8")


@dataclass(frozen=True)
class PackedTrees:
    """Ordered trees. The nodes of a tree stand together, and siblings stand in their order."""

    labels: Ids
    """The label of each node, from `label_hashes`."""
    parents: Ids
    """The parent of each node, as a place in these arrays, and -1 for a top."""
    sizes: Ids
    """The number of nodes of each tree."""

    def __len__(self) -> int:
        return len(self.sizes)

    def take(self, trees: Ids) -> "PackedTrees":
        """The trees with these numbers."""
        starts = (np.cumsum(self.sizes) - self.sizes)[trees]
        nodes = ranges(starts, self.sizes[trees])[1]
        parents = self.parents[nodes]
        moved = np.where(parents < 0, -1, parents - nodes + np.arange(len(nodes)))
        return PackedTrees(self.labels[nodes], moved, self.sizes[trees])

    def blocks(self, size: int) -> Iterator[tuple[slice, "_Subtrees"]]:
        """Runs of trees with about so many nodes, each with its subtrees."""
        starts = np.unique(np.cumsum(self.sizes) // size, return_index=True)[1].tolist()
        for start, stop in zip(starts, [*starts[1:], len(self)], strict=False):
            yield slice(start, stop), _Subtrees(self.take(np.arange(start, stop)))


def kernel_matrix(left: PackedTrees, right: PackedTrees, decay: float) -> Floats:
    """The kernel of each left tree, in a row, with each right one, in a column.

    (NP (N a)) has three fragments: (N a), and the NP with and without the word. (NP (N b)) shares
    only the last.

    >>> labels = label_hashes(["NP", "N", "a", "NP", "N", "b"])
    >>> trees = PackedTrees(labels, parents=np.array([-1, 0, 1, -1, 3, 4]), sizes=np.array([3, 3]))
    >>> kernel_matrix(trees, trees, decay=1.0).tolist()
    [[3.0, 1.0], [1.0, 3.0]]
    """
    matrix = np.zeros((len(left), len(right)))
    right_blocks = list(right.blocks(NODES_PER_BLOCK))
    left_blocks = right_blocks if left is right else left.blocks(NODES_PER_BLOCK)
    for rows, left_subtrees in left_blocks:
        for columns, right_subtrees in right_blocks:
            if left is right and columns.start < rows.start:
                matrix[rows, columns] = matrix[columns, rows].T
            else:
                matrix[rows, columns] = _block(left_subtrees, right_subtrees, decay)
    return matrix


def norms(forest: PackedTrees, decay: float) -> Floats:
    """The root of each tree's kernel with itself, or 1 where that is 0."""
    squares = np.zeros(len(forest))
    for trees, subtrees in forest.blocks(NODES_PER_DIAGONAL_BLOCK):
        squares[trees] = _block(subtrees, subtrees, decay).diagonal()
    return np.sqrt(np.where(squares > 0, squares, 1))


class _Subtrees:
    """The distinct subtrees of some trees, leaves apart, sorted by height.

    Productions and subtrees are told apart by hashes of 64 bits. The trees (NP (N a)) and
    (VP (N a)) have three subtrees: first (N a), which both count, and then the two phrases.

    >>> labels = label_hashes(["NP", "N", "a", "VP", "N", "a"])
    >>> subtrees = _Subtrees(PackedTrees(labels, np.array([-1, 0, 1, -1, 3, 4]), np.array([3, 3])))
    >>> subtrees.heights.tolist(), subtrees.counts.sum(axis=0).tolist()
    ([1, 2, 2], [2.0, 1.0, 1.0])
    >>> subtrees.children[subtrees.first_child].tolist()
    [-1, 0, 0]
    """

    def __init__(self, forest: PackedTrees) -> None:
        below = np.flatnonzero(forest.parents >= 0)
        above, size = forest.parents[below], len(forest.labels)
        heights = _heights(forest.parents)
        productions, hashes = _hashes(forest.labels, above, below, heights)

        # One node is kept for each distinct subtree. `number` gives every node that of its subtree.
        inner = np.flatnonzero(heights)
        _, firsts, kinds = np.unique(hashes[inner], return_index=True, return_inverse=True)
        order = np.argsort(heights[inner[firsts]], kind="stable")
        kept, number = inner[firsts[order]], np.full(size, -1)
        number[inner] = np.argsort(order)[kinds]
        self.heights, self.productions = heights[kept], productions[kept]

        # Sorted by parent, the children of a node are one run.
        self.arities = np.bincount(above, minlength=size)[kept]
        by_parent = np.argsort(above, kind="stable")
        self.first_child = np.searchsorted(above[by_parent], kept)
        self.children = number[below[by_parent]]
        """The subtree of each child from `first_child` on, or -1 for a leaf."""

        trees = np.repeat(np.arange(len(forest)), forest.sizes)[inner]
        self.counts = csr_array(
            (np.ones(len(inner)), (trees, number[inner])), (len(forest), len(kept))
        )
        """The matrix C: how often each tree, in a row, has each subtree."""


def _hashes(labels: Ids, above: Ids, below: Ids, heights: Ids) -> tuple[Ids, Ids]:
    """For each node, a hash of its production and one of its whole subtree.

    Each is a sum over the node's label and its children, which are salted with their slots so that
    their order counts. `above` has the parent of each node in `below`.
    """
    slots = repeat_numbers([above])
    productions, subtrees = _mixed(labels, -1), _mixed(labels, -2)
    np.add.at(productions, above, _mixed(labels[below], slots))
    for height in range(1, heights.max(initial=0) + 1):
        level = heights[above] == height
        np.add.at(subtrees, above[level], _mixed(subtrees[below[level]], slots[level]))
    return productions, subtrees


def _heights(parents: Ids) -> Ids:
    """For each node, the length of the longest way down to a leaf.

    >>> _heights(np.array([-1, 0, 1, 0])).tolist()
    [2, 1, 0, 0]
    """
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


def _block(left: _Subtrees, right: _Subtrees, decay: float) -> Floats:
    """C D C' for two blocks of trees."""
    # Row a of D has a cell for each right subtree with a's production, which is one run.
    by_production = np.argsort(right.productions, kind="stable")
    productions = right.productions[by_production]
    runs = np.searchsorted(productions, left.productions)
    lengths = np.searchsorted(productions, left.productions, "right") - runs
    bounds = np.concatenate([[0], np.cumsum(lengths)])
    values = np.full(bounds[-1], decay)

    # The right children, by slot and production, so that those which match a left one are a range.
    owners, places = ranges(right.first_child[by_production], right.arities[by_production])
    children = right.children[places]
    keys = _child_keys(right, by_production[owners], places)
    in_order = np.argsort(keys, kind="stable")
    keys, owners = keys[in_order], owners[in_order]
    ranks = ending_in(np.argsort(by_production), 0)[children[in_order]]

    # For each left child that is no leaf, that range of right children.
    rows, places = ranges(left.first_child, left.arities)
    has_production = left.children[places] >= 0
    rows, places = rows[has_production], places[has_production]
    wanted = _child_keys(left, rows, places)
    starts = np.searchsorted(keys, wanted)
    counts = np.searchsorted(keys, wanted, "right") - starts
    # D(a, b) lies in `values` at the origin of a plus the place of b in `by_production`.
    origins = bounds[:-1] - runs
    cells, child_cells = origins[rows], origins[left.children[places]]
    # A height at a time, each cell is multiplied by 1 + D of each pair of matching children.
    levels = np.flatnonzero(np.diff(left.heights[rows])) + 1
    for level in np.split(np.arange(len(rows)), levels):
        which, matches = ranges(starts[level], counts[level])
        changed = cells[level][which] + owners[matches]
        with np.errstate(over="ignore"):
            np.multiply.at(values, changed, 1 + values[child_cells[level][which] + ranks[matches]])
        values[changed[values[changed] > LARGEST]] = LARGEST

    shape = len(runs), len(productions)
    common = csr_array((values, ranges(runs, lengths)[1], bounds), shape)
    return np.asarray(right.counts[:, by_production] @ (left.counts @ common).T.toarray()).T


def _child_keys(subtrees: _Subtrees, parents: Ids, places: Ids) -> Ids:
    """A key for each child: of its parent's production, its slot, and its own production."""
    slots = places - subtrees.first_child[parents]
    of_child = ending_in(subtrees.productions, 0)[subtrees.children[places]]
    return np.asarray(_mixed(subtrees.productions[parents], slots) + _mixed(of_child, -1))
