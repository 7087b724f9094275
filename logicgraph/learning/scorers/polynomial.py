"""A support vector machine with the polynomial kernel (Liu 3.4.1).

The kernel is exact, but its matrix is never held: the dual problem is solved by coordinate
descent, a block of examples at a time and for all values at once.
"""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from logicgraph.errors import LimitError
from logicgraph.graph.arrays import Floats, Ids, Mask
from logicgraph.learning.encoding.table import Sites
from logicgraph.learning.scorers.linear import Arrays, Linear, Scorer

MOST_EXAMPLES = 100_000
"""The time grows with their square."""
BLOCK = 256


def _degree(text: str) -> int:
    return ["1", "2", "3", "4", "5"].index(text) + 1


class Polynomial(Scorer):
    """The kernel is (1 + the number of shared features) ** degree, scaled so that an example of
    average size has 1 with itself."""

    OPTIONS: ClassVar[Mapping[str, Any]] = {**Linear.OPTIONS, "degree": _degree}
    IS_DEAR = True
    DEGREE, COST, PASSES = 3, 4.0, 4

    def __init__(self, **arrays: Any) -> None:
        self._arrays = arrays

    def fit(self, rows: csr_array, labels: Mask, sites: Sites | None = None) -> Self:
        count = len(labels)
        if count > MOST_EXAMPLES:
            raise LimitError(
                f"a polynomial kernel takes up to {MOST_EXAMPLES:,} examples, not {count:,}",
                hint=f"learn from a sample with polynomial[examples={MOST_EXAMPLES}],"
                " or use the linear classifier",
            )
        self._arrays = {
            "degree": np.array(self.options.get("degree", self.DEGREE)),
            "size": np.array(1 + rows.nnz / count, np.float32),
        }
        rows = _ones(rows.indices, rows.indptr, rows.shape[1])
        signs = np.where(labels, 1, -1).astype(np.float32).reshape(count, -1)
        weights, random = np.zeros_like(signs), np.random.default_rng(0)
        for _ in range(int(np.ceil(self.options.get("passes", self.PASSES)))):
            for block in np.array_split(random.permutation(count), -(-count // BLOCK)):
                support, some = np.flatnonzero(weights.any(axis=1)), rows[block]
                scores = self._kernel(some, rows[support]) @ weights[support]
                weights[block] = self._descend(some, signs[block], weights[block], scores)
        support = np.flatnonzero(weights.any(axis=1))
        kept = rows[support]
        self._arrays |= {
            "starts": kept.indptr,
            "features": kept.indices,
            "weights": weights[support].reshape(-1, *labels.shape[1:]),
        }
        return self

    def _descend(self, rows: csr_array, signs: Floats, weights: Floats, scores: Floats) -> Floats:
        """Gives each example in turn its best weight under the squared hinge loss."""
        kernel, slack, old = self._kernel(rows, rows), 0.5 / self._cost, weights.copy()
        for row, sign in enumerate(signs):
            score = scores[row] + kernel[row] @ (weights - old)
            step = (sign - score - slack * weights[row]) / (kernel[row, row] + slack)
            weights[row] = sign * np.maximum(sign * (weights[row] + step), 0)
        return weights

    @property
    def _cost(self) -> float:
        return float(self.options.get("cost", self.COST))

    def _kernel(self, few: csr_array, many: csr_array) -> Floats:
        used = np.unique(few.indices)
        base = many[:, used] @ few[:, used].T.toarray(order="C")
        base += 1
        base /= self._arrays["size"]
        power = base
        for _ in range(self._arrays["degree"] - 1):  # many times faster than **
            power = power * base
        return np.asarray(power.T)

    def score(self, rows: csr_array, sites: Sites | None = None) -> Floats:
        stored, width = self._arrays, rows.shape[1]
        support = _ones(stored["features"], stored["starts"], width)
        rows = _ones(rows.indices, rows.indptr, width)
        blocks = (rows[start : start + BLOCK] for start in range(0, rows.shape[0] or 1, BLOCK))
        return np.concatenate([self._kernel(some, support) @ stored["weights"] for some in blocks])

    def arrays(self) -> Arrays:
        return self._arrays


def _ones(features: Ids, starts: Ids, width: int) -> csr_array:
    entries = np.ones(len(features), np.float32)
    return csr_array((entries, features, starts), (len(starts) - 1, width))
