"""Fits a linear scorer, and those of its folds, to more examples than one matrix should hold."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

import numpy as np
from scipy.sparse import csr_array

from logicgraph.graph.arrays import Floats, Ids, Mask
from logicgraph.learning.encoding.vocabulary import Encoder
from logicgraph.learning.scorers.linear import Linear
from logicgraph.learning.scorers.running import RunningFit


@dataclass(frozen=True)
class Pieces:
    """Rows of a table, of which only `size` are encoded at a time. The arrays are over the rows."""

    encoder: Encoder
    rows: Ids
    labels: Mask
    is_example: Mask
    folds: Ids
    size: int
    random: np.random.Generator

    def fit_folds(self, fold_count: int, width: int) -> list[Linear]:
        """A first pass: for each fold, a scorer of `width` columns that is fitted to the others."""
        fits = [RunningFit(np.zeros(width, np.float32)) for _ in range(fold_count)]
        for piece, encoded in self._shuffled():
            for fold, fit in enumerate(fits):
                is_example = self.is_example[piece] & (self.folds[piece] != fold)
                fit.learn(encoded, self.labels[piece], is_example)
        return [fit.result() for fit in fits]

    def fit_all(self, without_fold: list[Linear]) -> tuple[Linear, Floats]:
        """A second pass: the scorer of all rows, which goes on from the mean of those, and the
        score of each row by the one that has not seen it."""
        fit = RunningFit(np.mean([scorer.weights for scorer in without_fold], axis=0))
        scores = np.zeros(len(self.rows), np.float32)
        for piece, encoded in self._shuffled():
            fit.learn(encoded, self.labels[piece], self.is_example[piece])
            for fold, scorer in enumerate(without_fold):
                held = self.folds[piece] == fold
                scores[piece[held]] = scorer.sums(encoded[held])
        return fit.result(), scores

    def _shuffled(self) -> Iterator[tuple[Ids, csr_array]]:
        count = len(self.rows)
        for piece in np.array_split(self.random.permutation(count), ceil(count / self.size)):
            piece.sort()
            yield piece, self.encoder.encode_all(self.rows[piece])
