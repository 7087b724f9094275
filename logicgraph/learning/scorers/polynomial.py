"""The scorer `polynomial`: a support vector machine with the polynomial kernel (Liu 3.4.1).

The kernel is exact, but its matrix is never held: the dual problem is solved by coordinate
descent, a block of examples at a time and for all values at once.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from logicgraph.errors import LimitError
from logicgraph.graph.arrays import Floats, Ids, Mask
from logicgraph.learning.encoding.table import Sites
from logicgraph.learning.scorers.base import OptionReaders, Options, Scorer, sizes_of
from logicgraph.learning.scorers.linear import Linear

MOST_EXAMPLES = 100_000
"""The time grows with their square."""
BLOCK, TILE = 256, 1024
"""So many examples meet so many support vectors at a time, which fits the processor's cache."""
DEGREE, COST, PASSES = 3, 4.0, 4


def _degree(text: str) -> int:
    if text not in ("1", "2", "3", "4", "5"):
        raise ValueError
    return int(text)


@dataclass
class Polynomial(Scorer):
    """A support vector machine whose kernel is (1 + the number of shared features) ** degree.

    Quantities add their products to that number. The kernel is scaled so that an example of
    average size has 1 with itself.
    """

    OPTIONS: ClassVar[OptionReaders] = {**Linear.OPTIONS, "degree": _degree}
    IS_EXPENSIVE: ClassVar[bool] = True
    WEIGHS_MISSES: ClassVar[bool] = True

    degree: Ids
    size: Floats
    """1 more than the average number of features of an example."""
    starts: Ids
    features: Ids
    """Support vector s has the features from `starts[s]` up to `starts[s + 1]`."""
    weights: Floats
    sizes: Floats | None = None
    """For each of `features`, if some are quantities."""

    @classmethod
    def fit(cls, rows: csr_array, labels: Mask, sites: Sites, options: Options) -> Self:
        count = len(labels)
        if count > MOST_EXAMPLES:
            raise LimitError(
                f"a polynomial kernel takes up to {MOST_EXAMPLES:,} examples, not {count:,}",
                hint=f"learn from a sample with polynomial[examples={MOST_EXAMPLES}],"
                " or use the linear classifier",
            )
        degree, cost = np.array(options.get("degree", DEGREE)), float(options.get("cost", COST))
        size = np.array(1 + (rows.data**2).sum() / count, np.float32)
        rows = _matrix(sizes_of(rows), rows.indices, rows.indptr, rows.shape[1])
        signs = np.where(labels, 1, -1).astype(np.float32).reshape(count, -1)
        costs = cost * np.where(labels, options.get("miss", 1), 1).reshape(count, -1)
        weights, random = np.zeros_like(signs), np.random.default_rng(0)
        block_count = ceil(count / BLOCK)
        for _ in range(ceil(options.get("passes", PASSES))):
            for block in np.array_split(random.permutation(count), block_count):
                # The block is scored once against all support vectors. While its weights change,
                # the kernel within the block is enough to keep those scores up to date.
                support, examples = np.flatnonzero(weights.any(axis=1)), rows[block]
                scores = _scores(examples, rows[support], weights[support], degree, size)
                within = np.vstack(list(_kernel(examples, examples, degree, size)))
                weights[block] = _descend(
                    within, signs[block], weights[block], scores, costs[block]
                )
        support = np.flatnonzero(weights.any(axis=1))
        kept, kept_weights = rows[support], weights[support].reshape(-1, *labels.shape[1:])
        return cls(degree, size, kept.indptr, kept.indices, kept_weights, sizes_of(kept))

    def score(self, rows: csr_array, sites: Sites) -> Floats:
        support = _matrix(self.sizes, self.features, self.starts, rows.shape[1])
        rows = _matrix(sizes_of(rows), rows.indices, rows.indptr, rows.shape[1])
        blocks = (rows[start : start + BLOCK] for start in range(0, rows.shape[0] or 1, BLOCK))
        return np.concatenate(
            [_scores(block, support, self.weights, self.degree, self.size) for block in blocks]
        )


def _descend(
    kernel: Floats, signs: Floats, weights: Floats, scores: Floats, costs: Floats
) -> Floats:
    """The weights of a block, after each example in turn got its best under the squared hinge loss.

    `scores` are those under the weights as given. The loss adds `slacks` to the kernel's diagonal.
    Here the first example needs a weight, and the second is beyond the margin already:

    >>> _descend(np.eye(2), np.array([1, -1]), np.zeros(2), np.array([0, -3]), np.ones(2)) != 0
    array([ True, False])
    """
    slacks, changes = 0.5 / costs, np.zeros_like(weights)
    for row, (sign, weight, slack) in enumerate(zip(signs, weights, slacks, strict=True)):
        score = scores[row] + kernel[row, :row] @ changes[:row]
        # The step to the minimum along this weight, which may not cross 0 to the other sign.
        step = (sign - score - slack * weight) / (kernel[row, row] + slack)
        changes[row] = sign * np.maximum(sign * (weight + step), 0) - weight
    return weights + changes


def _scores(
    few: csr_array, support: csr_array, weights: Floats, degree: Ids, size: Floats
) -> Floats:
    """For each of the few, the weighted sum of its kernel with the support vectors."""
    scores = np.zeros((few.shape[0], *weights.shape[1:]), np.float32)
    for number, tile in enumerate(_kernel(few, support, degree, size)):
        scores += tile.T @ weights[number * TILE : (number + 1) * TILE]
    return scores


def _kernel(few: csr_array, many: csr_array, degree: Ids, size: Floats) -> Iterator[Floats]:
    """((1 + shared features) / size) ** degree, with a row for each of the many, tile by tile.

    >>> few, many = csr_array([[1.0, 1, 0]]), csr_array([[1.0, 1, 1], [0, 0, 1]])
    >>> [tile.tolist() for tile in _kernel(few, many, degree=2, size=2)]
    [[[2.25], [0.25]]]
    """
    used = np.unique(few.indices)
    many, columns = many[:, used], few[:, used].T.toarray(order="C")
    for start in range(0, many.shape[0], TILE):
        base = (many[start : start + TILE] @ columns).astype(np.float32)
        base += 1
        base /= size
        power = base
        for _ in range(degree - 1):  # many times faster than **
            power = power * base
        yield power


def _matrix(sizes: Floats | None, features: Ids, starts: Ids, width: int) -> csr_array:
    """A matrix with a 1, or a size, for each feature. Row r has those from `starts[r]` on.

    Shared features are counted several times faster in bytes, where those can hold the count.
    """
    ones = np.ones(len(features), np.min_scalar_type(np.diff(starts).max(initial=0)))
    entries = ones if sizes is None else sizes.astype(np.float32)
    return csr_array((entries, features, starts), (len(starts) - 1, width))
