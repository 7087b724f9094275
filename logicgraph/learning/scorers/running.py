"""A linear support vector machine that is fitted a piece of the examples at a time."""

import numpy as np
from scipy.sparse import csr_array

from logicgraph.graph.arrays import Floats, Mask
from logicgraph.learning.scorers.linear import Linear, solve

COST, PASSES = 0.007, 3
FAR = 1.1
"""An example with a wider margin is left out of its piece."""
LEAST_SHORTFALL = 0.02
"""What an example just beyond the margin is taken to lack, so that the step does not spoil it."""


class RunningFit:
    """Each piece moves the weights as little as it can to fit its examples (Crammer et al. 2006).

    The result is a mean of the weights after each piece, in which later ones count more.
    """

    def __init__(self, weights: Floats) -> None:
        self._weights, self._mean, self._count = weights.copy(), weights.copy(), 0

    def learn(self, rows: csr_array, labels: Mask, is_example: Mask) -> None:
        scores = Linear(self._weights).sums(rows)
        margins = np.where(labels, scores, -scores)
        near = np.flatnonzero(is_example & (margins < FAR))
        if len(near) > 1:
            shortfalls = np.maximum(1 - margins[near], LEAST_SHORTFALL).astype(float)
            self._weights += _step(rows[near], labels[near], shortfalls)
        self._count += 1
        self._mean += (self._weights - self._mean) * np.float32(2 / (self._count + 1))

    def result(self) -> Linear:
        return Linear(self._mean)


def _step(rows: csr_array, labels: Mask, shortfalls: Floats) -> Floats:
    """The change of weights that makes up for what the margins lack.

    The solver starts from 0 and aims at a margin of 1. But to lack m with the row x is to lack 1
    with the row x / m, where the squared loss counts m * m times.
    """
    # It also needs both labels. Without a bias, a row is the same with its sign and label turned.
    turned = np.arange(len(labels)) % 2 == 0
    entries = np.repeat(np.where(labels == turned, 1, -1) / shortfalls, np.diff(rows.indptr))
    entries *= rows.data
    scaled = csr_array((entries, rows.indices, rows.indptr), rows.shape)
    return np.asarray(solve(scaled, turned, COST, PASSES, shortfalls**2)[0], np.float32)
