"""Any scikit-learn classifier as a scorer. Only a linear one can be saved."""

from dataclasses import dataclass
from typing import Any, NoReturn, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from logicgraph.errors import ModelError
from logicgraph.graph.arrays import Floats, Ids, Mask
from logicgraph.learning.encoding.table import Sites
from logicgraph.learning.scorers.base import Arrays, FittedScorer, Options, Scorer, Unanimous
from logicgraph.learning.scorers.memory import above_zero, gain_ratios

SklearnClassifier: TypeAlias = Any
"""scikit-learn has no types, and its classifiers differ in the methods that they have."""
LEAST_EXAMPLES = 5
"""Of each label. Fewer are repeated, since many classifiers want five folds or neighbours."""
MOST_DENSE_COLUMNS = 1000


def seeded(classifier: object, seed: int) -> SklearnClassifier:
    """An unfitted copy of a classifier, with the seed in each `random_state` that is not set."""
    from sklearn.base import BaseEstimator, clone, is_classifier

    if not (isinstance(classifier, BaseEstimator) and is_classifier(classifier)):
        raise ModelError(f"{classifier!r} is not an instance of a scikit-learn classifier")
    seeds = {
        name: seed
        for name, value in classifier.get_params().items()
        if name.endswith("random_state") and value is None
    }
    return clone(classifier).set_params(**seeds)


@dataclass
class Estimator(Scorer):
    """A fitted copy of the scikit-learn classifier that is given as the option `classifier`."""

    classifier: SklearnClassifier
    dense_columns: Ids | None
    """The features that it gets, if it cannot take a sparse matrix."""

    @classmethod
    def fit(cls, rows: csr_array, labels: Mask, sites: Sites, options: Options) -> FittedScorer:
        """The fitted scorer. Of a linear classifier, only the weights are kept."""
        if labels.ndim == 1:
            estimator = cls.of(options["classifier"], rows, labels)
            return estimator.as_affine(rows.shape[1]) or estimator
        per_value = [
            cls.fit(rows, column, sites, options) if column.any() else Unanimous.of(column)
            for column in labels.T
        ]
        linear = [scorer for scorer in per_value if isinstance(scorer, Affine)]
        if len(linear) < len(per_value):
            return _PerValue(options["classifier"], per_value)
        weights = np.column_stack([scorer.weights for scorer in linear])
        intercept = np.concatenate([scorer.intercept for scorer in linear])
        return Affine(weights, intercept, linear[0].logistic)

    @classmethod
    def of(cls, prototype: SklearnClassifier, rows: csr_array, labels: Mask) -> "Estimator":
        """A copy of the prototype, fitted to labels of yes and no."""
        from sklearn.base import clone
        from sklearn.utils import get_tags

        estimator, rows = cls(clone(prototype), None), rows.sorted_indices()
        if not get_tags(prototype).input_tags.sparse:
            # The gain ratio alone would favour rare features.
            above = above_zero(rows)
            worth = gain_ratios(above, labels) * np.minimum(above.mean(axis=0), 0.5)
            estimator.dense_columns = np.argsort(-worth, kind="stable")[:MOST_DENSE_COLUMNS]
        sides = np.flatnonzero(labels), np.flatnonzero(~labels)
        taken = np.concatenate([np.resize(side, max(len(side), LEAST_EXAMPLES)) for side in sides])
        taken.sort()
        estimator.classifier.fit(estimator._input(rows[taken]), labels[taken].astype(int))
        return estimator

    def as_affine(self, width: int) -> "Affine | None":
        """The classifier's weights for so many features, if it is linear."""
        classifier = self.classifier
        if not all(hasattr(classifier, n) for n in ("coef_", "intercept_", "decision_function")):
            return None
        weights = np.zeros(width, np.float32)
        columns = slice(None) if self.dense_columns is None else self.dense_columns
        weights[columns] = csr_array(classifier.coef_.reshape(1, -1)).toarray().ravel()
        intercept = np.ravel(classifier.intercept_).astype(np.float32)
        return Affine(weights, intercept, np.array(hasattr(classifier, "predict_proba")))

    def score(self, rows: csr_array, sites: Sites) -> Floats:
        classifier = self.classifier
        if not rows.shape[0]:
            return np.zeros(0)
        if hasattr(classifier, "predict_proba"):
            return np.asarray(2 * classifier.predict_proba(self._input(rows))[:, 1] - 1)
        if hasattr(classifier, "decision_function"):
            return np.asarray(classifier.decision_function(self._input(rows)))
        return np.asarray(2.0 * classifier.predict(self._input(rows)) - 1)

    def arrays(self) -> Arrays:
        _refuse_to_save(self.classifier)

    def _input(self, rows: csr_array) -> Floats | csr_array:
        if self.dense_columns is not None:
            return rows[:, self.dense_columns].toarray()
        indices = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
        return csr_array((rows.data.astype(float), *indices), rows.shape).sorted_indices()


@dataclass
class Affine(FittedScorer):
    """What a linear scikit-learn classifier has learned, as plain arrays."""

    weights: Floats
    intercept: Floats
    logistic: Mask
    """Whether the weighted sum is the log odds."""

    def score(self, rows: csr_array, sites: Sites) -> Floats:
        sums = rows @ self.weights + self.intercept
        return np.asarray(np.tanh(sums / 2) if self.logistic else sums)

    def evidence(self) -> Floats:
        return self.weights


@dataclass
class _PerValue(FittedScorer):
    """For a rule that leaves a value open, a scorer of each value against the rest."""

    prototype: SklearnClassifier
    scorers: list[FittedScorer]

    def score(self, rows: csr_array, sites: Sites) -> Floats:
        return np.column_stack([scorer.score(rows, sites) for scorer in self.scorers])

    def arrays(self) -> Arrays:
        _refuse_to_save(self.prototype)


def _refuse_to_save(classifier: SklearnClassifier) -> NoReturn:
    raise ModelError(
        f"a model with a {type(classifier).__name__} cannot be saved:"
        " a model holds plain arrays, and no pickle",
        hint="linear classifiers and the memory-based one can be saved",
    )
