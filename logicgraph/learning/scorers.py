"""Classifiers over encoded occurrences: fit, score, and save as arrays."""

import warnings
from collections.abc import Mapping
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from logicgraph.graph.arrays import Floats, Mask

Arrays = Mapping[str, NDArray[Any]]


class Scorer(Protocol):
    def fit(self, rows: csr_array, labels: Mask) -> Self:
        """Both labels occur."""

    def score(self, rows: csr_array) -> Floats:
        """Above 0 where the rule should apply."""

    def arrays(self) -> Arrays: ...


class Linear:
    """A linear support vector machine.

    The passes that the solver needs grow with the cost of an error. More data gets fewer passes and
    a lower cost, which it can afford, so the time of a fit stays bounded.
    """

    COST = 0.15
    LEAST_PASSES, MOST_PASSES = 5, 100
    WORK = 3e8
    """Entries of the matrix, times passes."""

    def __init__(self, weights: Floats | None = None) -> None:
        self.weights = np.zeros(0, np.float32) if weights is None else weights

    def fit(self, rows: csr_array, labels: Mask) -> Self:
        # Imported here, since it takes a second that applying a model need not spend.
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.svm import LinearSVC

        passes = int(np.clip(self.WORK / max(rows.nnz, 1), self.LEAST_PASSES, self.MOST_PASSES))
        svm = LinearSVC(
            C=self.COST * (passes / self.MOST_PASSES) ** 1.25,
            fit_intercept=False,
            dual=True,
            tol=0.1,
            max_iter=passes,
            random_state=0,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.weights = svm.fit(rows, labels).coef_[0].astype(np.float32)
        return self

    def score(self, rows: csr_array) -> Floats:
        return np.asarray(rows @ self.weights)

    def arrays(self) -> Arrays:
        return {"weights": self.weights}


class Unanimous:
    """Stands in where all the examples have one label. The more there are, the surer it is."""

    def __init__(self, verdict: Floats | None = None) -> None:
        self.verdict = np.zeros(1, np.float32) if verdict is None else verdict

    def fit(self, rows: csr_array, labels: Mask) -> Self:
        self.verdict = np.array([(2 * labels.sum() - len(labels)) / (len(labels) + 2)], np.float32)
        return self

    def score(self, rows: csr_array) -> Floats:
        return np.repeat(self.verdict, rows.shape[0])

    def arrays(self) -> Arrays:
        return {"verdict": self.verdict}
