"""The latent support vector machine (Liu 4.3), as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, vstack
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.svm import LinearSVC
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    validate_data,
)

from logicgraph.graph.arrays import Floats, Mask
from logicgraph.learning.scorers.latent_bags import Bags
from logicgraph.learning.scorers.latent_descent import Descent


class LatentSVC(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classifies bags of rows. A bag has the score of its best row, and nothing says which that is.

    `X` is a list of matrices, dense or sparse, or a `Bags`. One matrix is taken as bags of one row,
    and then this is a `LinearSVC`. Several classes are each set against the rest.

    The first fit is to the first row of each bag. Each of up to `rounds` more is to the rows that
    the last weights score highest. `C`, `fit_intercept`, `tol`, `max_iter` and `random_state` are
    those of `LinearSVC`, whose loss is the squared hinge.
    """

    def __init__(
        self,
        C: float = 1.0,
        *,
        rounds: int = 10,
        fit_intercept: bool = True,
        tol: float = 1e-4,
        max_iter: int = 1000,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.C, self.rounds, self.fit_intercept = C, rounds, fit_intercept
        self.tol, self.max_iter, self.random_state = tol, max_iter, random_state

    def fit(self, X: Any, y: Any) -> Self:
        if not isinstance(self.rounds, int | np.integer) or self.rounds < 0:
            raise ValueError(f"rounds must be a whole number, 0 or more, and is {self.rounds!r}")
        y = validate_data(self, y=y)
        bags = self._bags(X, reset=True)
        check_consistent_length(range(len(bags)), y)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        if len(self.classes_) < 2:
            raise ValueError("two classes are needed, and there is one class")
        descent = Descent(bags, self._solve, self.tol)
        wanted = self.classes_[1:] if len(self.classes_) == 2 else self.classes_
        fits = [descent.fit(y == label, self.rounds) for label in wanted]
        self.coef_ = np.array([fit.weights for fit in fits])
        self.intercept_ = np.array([fit.bias for fit in fits])
        self.n_iter_ = np.array([fit.rounds + 1 for fit in fits])
        return self

    def _solve(self, rows: csr_array, right: Mask, shares: Floats) -> tuple[Floats, float]:
        options = {name: value for name, value in self.get_params().items() if name != "rounds"}
        svm = LinearSVC(dual=True, **options).fit(rows, right, shares)
        return svm.coef_[0], float(np.ravel(svm.intercept_)[0])

    def decision_function(self, X: Any) -> Floats:
        check_is_fitted(self)
        scores = self._bags(X, reset=False).scores(self.coef_.T) + self.intercept_
        return np.asarray(scores[:, 0] if len(self.classes_) == 2 else scores)

    def predict(self, X: Any) -> Any:
        scores = self.decision_function(X)
        return self.classes_[
            (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)
        ]

    def _bags(self, X: Any, reset: bool) -> Bags:
        if isinstance(X, Bags):
            validate_data(self, X.rows, reset=reset, skip_check_array=True)
            return X
        if not (isinstance(X, list | tuple | np.ndarray) and len(X) and np.ndim(X[0]) == 2):
            return Bags(csr_array(validate_data(self, X, reset=reset, accept_sparse="csr")))
        matrices = [csr_array(check_array(bag, accept_sparse="csr")) for bag in X]
        rows = validate_data(self, vstack(matrices, "csr"), reset=reset, accept_sparse="csr")
        return Bags.listed(rows, np.array([bag.shape[0] for bag in matrices]))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.three_d_array = True
        return tags
