"""Classifiers over encoded occurrences: fit, score, and save as arrays."""

import warnings
from collections.abc import Mapping
from threading import Lock
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from logicgraph.graph.arrays import Floats, Mask
from logicgraph.learning.encoding.table import Sites

Arrays = Mapping[str, NDArray[Any]]
_SOLVER = Lock()
"""liblinear has one random generator for all threads."""


class Scorer:
    """Labels and scores have a row for each occurrence. For a rule that leaves a value open they
    also have a column for each value, of which one is right.

    The class, called with its `arrays()` as keywords, gives the fitted scorer again.
    """

    OPTIONS: ClassVar[Mapping[str, Any]] = {}
    """What a task may set. For each name, what reads the value or raises `ValueError`."""
    IS_DEAR: ClassVar[bool] = False
    """A dear scorer is fitted once, to all examples."""
    options: Mapping[str, Any] = {}

    def fit(self, rows: csr_array, labels: Mask, sites: Sites | None = None) -> Self:
        """Not all rows have the same labels."""
        raise NotImplementedError

    def score(self, rows: csr_array, sites: Sites | None = None) -> Floats:
        """Above 0 where the label is likely."""
        raise NotImplementedError

    def arrays(self) -> Arrays:
        raise NotImplementedError


def positive(text: str) -> float:
    if not 0 < float(text) < np.inf:
        raise ValueError
    return float(text)


class Linear(Scorer):
    """A linear support vector machine; for several values, each against the rest.

    The passes that the solver needs grow with the cost of an error. More data gets fewer passes and
    a lower cost, which it can afford, so the time of a fit stays bounded.
    """

    OPTIONS: ClassVar[Mapping[str, Any]] = {"cost": positive, "passes": positive}
    COST = 0.15
    LEAST_PASSES, MOST_PASSES = 5, 100
    WORK = 3e8
    """Entries of the matrix, times passes."""

    def __init__(self, weights: Floats | None = None, bias: Floats | None = None) -> None:
        self.weights = np.zeros(0, np.float32) if weights is None else weights
        self.bias = np.zeros(self.weights.shape[1:], np.float32) if bias is None else bias

    def fit(self, rows: csr_array, labels: Mask, sites: Sites | None = None) -> Self:
        # Imported here, since it takes a second that applying a model need not spend.
        from sklearn.svm import LinearSVC

        passes = int(np.clip(self.WORK / max(rows.nnz, 1), self.LEAST_PASSES, self.MOST_PASSES))
        svm = LinearSVC(
            C=self.options.get("cost", self.COST * (passes / self.MOST_PASSES) ** 1.25),
            fit_intercept=False,
            dual=True,
            tol=0.1,
            max_iter=int(np.ceil(self.options.get("passes", passes))),
            random_state=0,
        )
        with _SOLVER, warnings.catch_warnings(action="ignore"):  # of few passes, and of rare values
            svm.fit(rows, labels if labels.ndim == 1 else labels.argmax(axis=1))
        if labels.ndim == 1:
            self.weights = svm.coef_[0].astype(np.float32)
            return self
        self.weights = np.zeros((rows.shape[1], labels.shape[1]), np.float32)
        self.weights[:, svm.classes_] = svm.coef_.T * ([-1, 1] if len(svm.coef_) == 1 else 1)
        self.bias = np.where(labels.any(axis=0), 0, -2).astype(np.float32)
        return self

    def score(self, rows: csr_array, sites: Sites | None = None) -> Floats:
        # In single precision, or the product would first copy all the weights.
        single = csr_array((rows.data.astype(np.float32), rows.indices, rows.indptr), rows.shape)
        return np.asarray(single @ self.weights + self.bias)

    def arrays(self) -> Arrays:
        return {"weights": self.weights, "bias": self.bias}


class Unanimous(Scorer):
    """Stands in where all the examples have one label. The more there are, the surer it is."""

    def __init__(self, verdict: Floats | None = None) -> None:
        self.verdict = np.zeros(1, np.float32) if verdict is None else verdict

    def fit(self, rows: csr_array, labels: Mask, sites: Sites | None = None) -> Self:
        lead = 2 * labels.sum(axis=0, keepdims=True) - len(labels)
        self.verdict = (lead / (len(labels) + 2)).astype(np.float32)
        return self

    def score(self, rows: csr_array, sites: Sites | None = None) -> Floats:
        return np.repeat(self.verdict, rows.shape[0], axis=0)

    def arrays(self) -> Arrays:
        return {"verdict": self.verdict}
