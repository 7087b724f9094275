"""The scorer `linear`, which is the default: a linear support vector machine."""

import warnings
from threading import Lock
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from logicgraph.graph.arrays import Floats, Ids, Mask
from logicgraph.learning.encoding.table import Sites
from logicgraph.learning.heap import release_free_memory
from logicgraph.learning.scorers.base import OptionReaders, Options, Scorer, positive, whole

COST = 0.15
LEAST_PASSES, MOST_PASSES = 5, 100
WORK = 3e8
"""What a fit may take: entries of the matrix, times passes."""
NEVER_SEEN = -2
"""The score of a value that no example had."""
MANY_ENTRIES = 5_000_000
"""The solver's copy of so many entries makes the peak of a training's memory."""
_SOLVER = Lock()
"""liblinear has one random generator for all threads."""


class Linear(Scorer):
    """A linear support vector machine; for several values, each against the rest.

    The passes that the solver needs grow with the cost of an error. More data gets fewer passes and
    a lower cost, which it can afford, so the time of a fit stays bounded.
    """

    OPTIONS: ClassVar[OptionReaders] = {"cost": positive, "passes": whole}
    WEIGHS_MISSES: ClassVar[bool] = True

    def __init__(self, weights: Floats, bias: Floats | None = None) -> None:
        self.weights = weights
        self.bias = np.zeros(weights.shape[1:], np.float32) if bias is None else bias

    @classmethod
    def fit(cls, rows: csr_array, labels: Mask, sites: Sites, options: Options) -> Self:
        passes = int(np.clip(WORK / max(rows.nnz, 1), LEAST_PASSES, MOST_PASSES))
        cost = options.get("cost", COST * (passes / MOST_PASSES) ** 1.25)
        classes = labels if labels.ndim == 1 else labels.argmax(axis=1)
        passes = int(np.ceil(options.get("passes", passes)))
        solution = solve(rows, classes, cost, passes, misses=_misses(classes, options))
        if labels.ndim == 1:
            return cls(solution[0].astype(np.float32))
        weights = np.zeros((rows.shape[1], labels.shape[1]), np.float32)
        weights[:, np.unique(classes)] = per_class(solution.T)
        return cls(weights, np.where(labels.any(axis=0), 0, NEVER_SEEN).astype(np.float32))

    def score(self, rows: csr_array, sites: Sites) -> Floats:
        return self.sums(rows)

    def sums(self, rows: csr_array) -> Floats:
        """The scores, which do not depend on where the rows stand."""
        # In single precision, or the product would first copy all the weights.
        single = csr_array((rows.data.astype(np.float32), rows.indices, rows.indptr), rows.shape)
        return np.asarray(single @ self.weights + self.bias)

    def evidence(self) -> Floats:
        return self.weights


def _misses(classes: Ids, options: Options) -> dict[int, float] | None:
    """For each class, the factor on the cost of its own examples."""
    if "miss" not in options:
        return None
    costs = np.append(1, options["miss"]) if classes.dtype == bool else options["miss"]
    return {number: costs[number] for number in np.unique(classes).astype(int).tolist()}


def solve(
    rows: csr_array,
    classes: Ids,
    cost: float,
    passes: int,
    importance: Floats | None = None,
    misses: dict[int, float] | None = None,
) -> Floats:
    """The weights that liblinear finds: a row for each class or, of two, for the second."""
    # Imported here, since it takes a second that applying a model need not spend.
    from sklearn.svm import LinearSVC

    svm = LinearSVC(
        C=cost,
        class_weight=misses,
        fit_intercept=False,
        dual=True,
        tol=0.1,
        max_iter=passes,
        random_state=0,
    )
    if rows.nnz > MANY_ENTRIES:
        release_free_memory()  # that of the batches in which the rows were encoded
    with _SOLVER, warnings.catch_warnings(action="ignore"):  # of few passes, and of rare values
        return np.asarray(svm.fit(rows, classes, importance).coef_)


def per_class(columns: Floats) -> Floats:
    """A column for each class. Of two classes, scikit-learn gives only that of the second.

    >>> per_class(np.array([[0.5], [-2.0]])).tolist()
    [[-0.5, 0.5], [2.0, -2.0]]
    """
    return np.hstack([-columns, columns]) if columns.shape[1] == 1 else columns
