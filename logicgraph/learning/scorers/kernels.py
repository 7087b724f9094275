"""A support vector machine with the subset-tree kernel (Liu 3.4.4 and 5.4.2)."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from logicgraph.errors import LimitError
from logicgraph.graph.arrays import Floats, Mask
from logicgraph.learning.encoding.kernel_trees import trees_of
from logicgraph.learning.encoding.table import Sites
from logicgraph.learning.scorers.kernel_matrix import Forest, kernel_matrix, norms
from logicgraph.learning.scorers.linear import Arrays, Scorer, positive

MOST_EXAMPLES = 15_000
"""Their kernel matrix takes 1.8 GB."""
ROWS_AT_ONCE = 1_000


def _is_whole(text: str) -> bool:
    return not ("whole", "path").index(text)


def _decay(text: str) -> float:
    if positive(text) > 1:
        raise ValueError
    return float(text)


class Tree(Scorer):
    """The kernel of two occurrences is that of their trees, plus `linear` times that of their
    features. Each is normalised, so an occurrence has 1 with itself."""

    OPTIONS: ClassVar[Mapping[str, Any]] = {
        "part": _is_whole,
        "linear": positive,
        "decay": _decay,
        "cost": positive,
    }
    IS_DEAR = True
    DECAY, COST = 0.4, 1.0

    def __init__(self, **arrays: Any) -> None:
        self._arrays = arrays

    def fit(self, rows: csr_array, labels: Mask, sites: Sites | None = None) -> Self:
        from sklearn.svm import SVC

        _check_size(len(labels))
        whole, decay = self.options.get("part", True), self.options.get("decay", self.DECAY)
        trees, share = _trees(sites, whole), self.options.get("linear", 0)
        matrix, features = kernel_matrix(trees, trees, decay), _normalised(rows)
        lengths = np.sqrt(np.where(matrix.diagonal() > 0, matrix.diagonal(), 1))
        matrix /= lengths
        matrix /= lengths[:, None]
        for start in range(0, len(labels) if share else 0, ROWS_AT_ONCE):
            some = slice(start, start + ROWS_AT_ONCE)
            matrix[some] += share * (features[some] @ features.T).toarray()

        columns = labels.reshape(len(labels), -1)
        weights, bias = np.zeros(columns.shape), np.full(columns.shape[1], -2.0)
        for number in np.flatnonzero(columns.any(axis=0)):
            svm = SVC(C=self.options.get("cost", self.COST), kernel="precomputed")
            svm.fit(matrix, columns[:, number])
            weights[svm.support_, number], bias[number] = svm.dual_coef_[0], svm.intercept_[0]
        support = np.flatnonzero(weights.any(axis=1))
        shape = (-1, *labels.shape[1:])
        self._arrays = {
            **vars(trees.take(support)),
            "tree_weights": (weights / lengths[:, None])[support].reshape(shape),
            "feature_weights": (share * (features.T @ weights)).reshape(shape),
            "bias": bias,
            "whole": np.array(whole),
            "decay": np.array(decay),
        }
        return self

    def score(self, rows: csr_array, sites: Sites | None = None) -> Floats:
        stored = self._arrays
        support = Forest(stored["labels"], stored["parents"], stored["sizes"])
        trees, decay = _trees(sites, bool(stored["whole"])), float(stored["decay"])
        scores = _normalised(rows) @ stored["feature_weights"] + stored["bias"]
        for start in range(0, len(trees), ROWS_AT_ONCE):
            places = np.arange(start, min(start + ROWS_AT_ONCE, len(trees)))
            some = trees.take(places)
            matrix = kernel_matrix(some, support, decay) / norms(some, decay)[:, None]
            scores[places] += matrix @ stored["tree_weights"]
        return np.asarray(scores)

    def arrays(self) -> Arrays:
        return self._arrays


def _check_size(count: int) -> None:
    if count > MOST_EXAMPLES:
        raise LimitError(
            f"a tree kernel takes up to {MOST_EXAMPLES:,} examples, and there are {count:,}:"
            f" their matrix would need {8 * count**2 / 1e9:,.1f} GB",
            hint="narrow the rule's pattern, use the linear classifier,"
            f" or learn from a sample with tree[examples={MOST_EXAMPLES}]",
        )


def _trees(sites: Sites | None, whole: bool) -> Forest:
    assert sites
    objects = {name: sites.objects(name) for name in sites.table.objects}
    return trees_of(sites.table.shard, objects, whole)


def _normalised(rows: csr_array) -> csr_array:
    """The entries are all 1."""
    counts = np.diff(rows.indptr)
    return csr_array(
        (np.repeat(np.maximum(counts, 1) ** -0.5, counts), rows.indices, rows.indptr), rows.shape
    )
