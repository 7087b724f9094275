"""The scorer `polynomial`: a support vector machine with the polynomial kernel (Liu 3.4.1).

The kernel is exact, but its matrix is never held: the dual problem is solved by coordinate
descent, a block of examples at a time and for all values at once.
"""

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
BLOCK = 256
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
        rows = _matrix(rows.data, rows.indices, rows.indptr, rows.shape[1])
        signs = np.where(labels, 1, -1).astype(np.float32).reshape(count, -1)
        weights, random = np.zeros_like(signs), np.random.default_rng(0)
        block_count = ceil(count / BLOCK)
        for _ in range(ceil(options.get("passes", PASSES))):
            for block in np.array_split(random.permutation(count), block_count):
                # The block is scored once against all support vectors. While its weights change,
                # the kernel within the block is enough to keep those scores up to date.
                support, examples = np.flatnonzero(weights.any(axis=1)), rows[block]
                scores = _kernel(examples, rows[support], degree, size) @ weights[support]
                within = _kernel(examples, examples, degree, size)
                weights[block] = _descend(within, signs[block], weights[block], scores, cost)
        support = np.flatnonzero(weights.any(axis=1))
        kept, kept_weights = rows[support], weights[support].reshape(-1, *labels.shape[1:])
        return cls(degree, size, kept.indptr, kept.indices, kept_weights, sizes_of(kept))

    def score(self, rows: csr_array, sites: Sites) -> Floats:
        support = _matrix(self.sizes, self.features, self.starts, rows.shape[1])
        rows = _matrix(rows.data, rows.indices, rows.indptr, rows.shape[1])
        blocks = (rows[start : start + BLOCK] for start in range(0, rows.shape[0] or 1, BLOCK))
        kernels = (_kernel(block, support, self.degree, self.size) for block in blocks)
        return np.concatenate([kernel @ self.weights for kernel in kernels])


def _descend(kernel: Floats, signs: Floats, weights: Floats, scores: Floats, cost: float) -> Floats:
    """The weights of a block, after each example in turn got its best under the squared hinge loss.

    `scores` are those under the weights as given. The loss adds `slack` to the kernel's diagonal.
    Here the first example needs a weight, and the second is beyond the margin already:

    >>> _descend(np.eye(2), np.array([1, -1]), np.zeros(2), np.array([0, -3]), cost=0.5) != 0
    array([ True, False])
    """
    slack, old = 0.5 / cost, weights.copy()
    for row, sign in enumerate(signs):
        score = scores[row] + kernel[row] @ (weights - old)
        # The step to the minimum along this weight, which may not cross 0 to the other sign.
        step = (sign - score - slack * weights[row]) / (kernel[row, row] + slack)
        weights[row] = sign * np.maximum(sign * (weights[row] + step), 0)
    return weights


def _kernel(few: csr_array, many: csr_array, degree: Ids, size: Floats) -> Floats:
    """((1 + shared features) / size) ** degree, with a row for each of the few.

    >>> few, many = csr_array([[1.0, 1, 0]]), csr_array([[1.0, 1, 1], [0, 0, 1]])
    >>> _kernel(few, many, degree=2, size=2).tolist()
    [[2.25, 0.25]]
    """
    used = np.unique(few.indices)
    base = many[:, used] @ few[:, used].T.toarray(order="C")
    base += 1
    base /= size
    power = base
    for _ in range(degree - 1):  # many times faster than **
        power = power * base
    return np.asarray(power.T)


def _matrix(sizes: Floats | None, features: Ids, starts: Ids, width: int) -> csr_array:
    """A matrix with a 1, or a size, for each feature. Row r has those from `starts[r]` on."""
    entries = np.ones(len(features), np.float32) if sizes is None else sizes.astype(np.float32)
    return csr_array((entries, features, starts), (len(starts) - 1, width))
