"""The scorer `memory`: nearest neighbours, as behind the constraints of Jijkoun's chapter 4."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from logicgraph.graph.arrays import Floats, Ids, Mask
from logicgraph.learning.encoding.table import Sites
from logicgraph.learning.scorers.base import Options, Scorer, sizes_of

NEIGHBOURS = 3
MOST_DISTANCES = 2_000_000
"""Held in memory at a time."""
WEIGHT_UNITS = 10_000
"""Weights are whole numbers, so that equal distances are equal in any order of summing."""


@dataclass
class Memory(Scorer):
    """The nearest examples vote, each by its inverse distance. All that tie for a place count.

    The distance is weighted overlap: the gain ratios of the features that only one row has.
    For a quantity it is the square of the difference, times the gain ratio of being above the mean.
    """

    weights: Ids
    starts: Ids
    features: Ids
    """Example e has the features from `starts[e]` up to `starts[e + 1]`."""
    labels: Mask
    sizes: Floats | None = None
    """For each of `features`, if some are quantities."""

    @classmethod
    def fit(cls, rows: csr_array, labels: Mask, sites: Sites, options: Options) -> Self:
        weights = np.rint(gain_ratios(above_zero(rows), labels) * WEIGHT_UNITS).astype(np.int32)
        return cls(weights, rows.indptr, rows.indices, labels, sizes_of(rows))

    def score(self, rows: csr_array, sites: Sites) -> Floats:
        """The votes for, less the votes against, as a share of all."""
        examples = self._examples()
        lengths, weighted = _squared(examples) @ self.weights, (examples * self.weights).T.tocsr()
        last = min(NEIGHBOURS, len(self.labels)) - 1
        labels = self.labels.astype(float)
        step = max(MOST_DISTANCES // len(self.labels), 1)
        scores = np.zeros((rows.shape[0], *self.labels.shape[1:]), np.float32)
        for start in range(0, len(scores), step):
            block = rows[start : start + step]
            # The weight of what either has, less twice that of what both have.
            either = (_squared(block) @ self.weights)[:, None] + lengths
            distances = np.rint(either - 2 * (block @ weighted).toarray())
            near = distances <= np.partition(distances, last, axis=1)[:, [last]]
            scored, voters = np.nonzero(near)
            votes = 1 / (1 + distances[scored, voters])
            totals = np.bincount(scored, votes)
            shares = csr_array((votes / totals[scored], (scored, voters)), near.shape)
            scores[start : start + step] = 2 * (shares @ labels) - 1
        return scores

    def evidence(self) -> Floats:
        """Each feature's gain ratio, negated if it is more common where the rule is wrong."""
        leaning = self._examples().T @ (self.labels - self.labels.mean(axis=0))
        return np.asarray(np.sign(leaning).T * self.weights / WEIGHT_UNITS).T

    def fingerprints(self) -> Floats:
        """A random number for each example, summed over those that have the feature."""
        return np.asarray(self._examples().T @ np.random.default_rng(0).random(len(self.labels)))

    def _examples(self) -> csr_array:
        sizes = np.ones(len(self.features)) if self.sizes is None else self.sizes.astype(float)
        return csr_array((sizes, self.features, self.starts), (len(self.labels), len(self.weights)))


def gain_ratios(rows: csr_array, labels: Mask) -> Floats:
    """What each binary feature tells of the label, as a share of its own entropy.

    >>> rows = csr_array([[1, 1], [1, 0], [0, 1], [0, 0]])
    >>> gain_ratios(rows, np.array([True, True, False, False])).tolist()
    [1.0, 0.0]
    """
    classes = np.column_stack([labels, ~labels]) if labels.ndim == 1 else labels
    count, sizes = len(labels), classes.sum(axis=0)
    having, both = rows.sum(axis=0), (rows.T @ classes.astype(int)).T

    def entropy(*parts: Ids) -> Floats:
        shares = np.array(parts) / count
        return np.asarray(-(shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=0))

    of_feature = entropy(having, count - having)
    joint = entropy(*both, *(sizes[:, None] - both))
    gain = of_feature + entropy(*sizes) - joint
    return np.asarray(gain / np.where(of_feature > 0, of_feature, np.inf))


def above_zero(rows: csr_array) -> csr_array:
    """1 for each feature that is present, and for each quantity that is above its mean."""
    return csr_array(((rows.data > 0).astype(int), rows.indices, rows.indptr), rows.shape)


def _squared(rows: csr_array) -> csr_array:
    return csr_array((rows.data**2, rows.indices, rows.indptr), rows.shape)
