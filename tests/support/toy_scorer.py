"""The scorer `centroid`: an occurrence is like the mean example of one label or of the other."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from logicgraph.graph.arrays import Floats, Mask
from logicgraph.learning.encoding.table import Sites
from logicgraph.learning.scorers.base import OptionReaders, Options, Scorer, positive


@dataclass
class Centroid(Scorer):
    """The score is how much nearer a row is to the mean of the right examples than of the wrong."""

    OPTIONS: ClassVar[OptionReaders] = {"scale": positive}

    weights: Floats
    bias: Floats

    @classmethod
    def fit(cls, rows: csr_array, labels: Mask, sites: Sites, options: Options) -> Self:
        right, wrong = _means(rows, labels), _means(rows, ~labels)
        weights = (right - wrong) * options.get("scale", 0.1)
        return cls(weights, bias=-(weights * (right + wrong) / 2).sum(axis=0))

    def score(self, rows: csr_array, sites: Sites) -> Floats:
        return np.asarray(rows @ self.weights + self.bias)

    def evidence(self) -> Floats:
        return self.weights


def _means(rows: csr_array, chosen: Mask) -> Floats:
    """The mean of the chosen rows; if `chosen` has a column for each value, one for each."""
    return np.asarray(rows.T @ chosen.astype(float) / np.maximum(chosen.sum(axis=0), 1))
