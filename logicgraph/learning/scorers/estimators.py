"""Any scikit-learn classifier as a scorer."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from logicgraph.errors import ModelError
from logicgraph.graph.arrays import Floats, Ids, Mask
from logicgraph.learning.encoding.table import Sites
from logicgraph.learning.scorers.linear import Arrays, Scorer, Unanimous
from logicgraph.learning.scorers.memory import gain_ratios

LEAST_EXAMPLES = 5
"""Of each label. Fewer are repeated, since many classifiers want five folds or neighbours."""
MOST_DENSE_COLUMNS = 1000


@dataclass
class Affine(Scorer):
    """What a linear classifier has learned, as plain arrays."""

    weights: Floats
    intercept: Floats
    logistic: Mask
    """Whether the weighted sum is the log odds."""

    def score(self, rows: csr_array, sites: Sites | None = None) -> Floats:
        sums = rows @ self.weights + self.intercept
        return np.asarray(np.tanh(sums / 2) if self.logistic else sums)

    def arrays(self) -> Arrays:
        return vars(self)


class Estimator(Scorer):
    """Fits a copy of a classifier. A probability p is the score 2p - 1."""

    def __init__(self, prototype: Any, seed: int) -> None:
        from sklearn.base import BaseEstimator, clone, is_classifier

        if not (isinstance(prototype, BaseEstimator) and is_classifier(prototype)):
            raise ModelError(f"{prototype!r} is not an instance of a scikit-learn classifier")
        self.classifier = clone(prototype)
        unseeded = (
            name
            for name, value in prototype.get_params().items()
            if name.endswith("random_state") and value is None
        )
        self.classifier.set_params(**dict.fromkeys(unseeded, seed))
        self.linear: Affine | None = None
        self._dense_columns: Ids | None = None
        self._per_value: list[Scorer] = []

    def fit(self, rows: csr_array, labels: Mask, sites: Sites | None = None) -> Self:
        from sklearn.utils import get_tags

        if labels.ndim > 1:
            return self._fit_each(rows, labels)
        classifier, rows = self.classifier, rows.sorted_indices()
        if not get_tags(classifier).input_tags.sparse:
            # The gain ratio alone would favour rare features.
            worth = gain_ratios(rows.sign(), labels) * np.minimum(rows.sign().mean(axis=0), 0.5)
            self._dense_columns = np.argsort(-worth, kind="stable")[:MOST_DENSE_COLUMNS]
        sides = np.flatnonzero(labels), np.flatnonzero(~labels)
        taken = np.concatenate([np.resize(side, max(len(side), LEAST_EXAMPLES)) for side in sides])
        taken.sort()
        classifier.fit(self._input(rows[taken]), labels[taken].astype(int))
        if all(hasattr(classifier, name) for name in ("coef_", "intercept_", "decision_function")):
            weights = np.zeros(rows.shape[1], np.float32)
            columns = slice(None) if self._dense_columns is None else self._dense_columns
            weights[columns] = csr_array(classifier.coef_).toarray().ravel()
            intercept = np.ravel(classifier.intercept_).astype(np.float32)
            self.linear = Affine(weights, intercept, np.array(hasattr(classifier, "predict_proba")))
        return self

    def _fit_each(self, rows: csr_array, labels: Mask) -> Self:
        """Each value against the rest."""
        self._per_value = [
            (Estimator(self.classifier, 0) if column.any() else Unanimous()).fit(rows, column)
            for column in labels.T
        ]
        linears = [getattr(scorer, "linear", None) for scorer in self._per_value]
        if parts := [linear for linear in linears if linear] * all(linears):
            weights = np.column_stack([part.weights for part in parts])
            intercept = np.concatenate([part.intercept for part in parts])
            self.linear = Affine(weights, intercept, parts[0].logistic)
        return self

    def score(self, rows: csr_array, sites: Sites | None = None) -> Floats:
        classifier = self.classifier
        if self.linear:
            return self.linear.score(rows)
        if self._per_value:
            return np.column_stack([scorer.score(rows) for scorer in self._per_value])
        if not rows.shape[0]:
            return np.zeros(0)
        if hasattr(classifier, "predict_proba"):
            return np.asarray(2 * classifier.predict_proba(self._input(rows))[:, 1] - 1)
        if hasattr(classifier, "decision_function"):
            return np.asarray(classifier.decision_function(self._input(rows)))
        return np.asarray(2.0 * classifier.predict(self._input(rows)) - 1)

    def arrays(self) -> Arrays:
        raise ModelError(
            f"a model with a {type(self.classifier).__name__} cannot be saved:"
            " a model holds plain arrays, and no pickle",
            hint="linear classifiers and the memory-based one can be saved",
        )

    def _input(self, rows: csr_array) -> Any:
        if self._dense_columns is not None:
            return rows[:, self._dense_columns].toarray()
        indices = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
        return csr_array((rows.data.astype(float), *indices), rows.shape).sorted_indices()
