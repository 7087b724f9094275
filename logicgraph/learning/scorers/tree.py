"""The scorer `tree`: a support vector machine with the subset-tree kernel (Liu 3.4.4 and 5.4.2)."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from logicgraph.errors import LimitError
from logicgraph.graph.arrays import Floats, Ids, Mask
from logicgraph.learning.encoding.kernel_trees import trees_of
from logicgraph.learning.encoding.table import Sites
from logicgraph.learning.scorers.base import OptionReaders, Options, Scorer, positive
from logicgraph.learning.scorers.kernel_matrix import PackedTrees, kernel_matrix, norms
from logicgraph.learning.scorers.linear import NEVER_SEEN

MOST_EXAMPLES = 15_000
"""The kernel matrix of so many examples takes 1.8 GB."""
ROWS_AT_ONCE = 1_000
DECAY, COST = 0.4, 1.0


def _is_whole(text: str) -> bool:
    if text not in ("whole", "path"):
        raise ValueError
    return text == "whole"


def _decay(text: str) -> float:
    if positive(text) > 1:
        raise ValueError
    return float(text)


@dataclass
class TreeKernel(Scorer):
    """A support vector machine that compares occurrences by their trees.

    The kernel of two occurrences is that of their trees, plus `linear` times that of their
    features. Each is normalised, so an occurrence has 1 with itself.
    """

    OPTIONS: ClassVar[OptionReaders] = {
        "part": _is_whole,
        "linear": positive,
        "decay": _decay,
        "cost": positive,
    }
    IS_EXPENSIVE: ClassVar[bool] = True

    labels: Ids
    parents: Ids
    sizes: Ids
    """These three are the `PackedTrees` of the support vectors."""
    tree_weights: Floats
    feature_weights: Floats
    bias: Floats
    whole: Mask
    """Whether an occurrence's tree is the whole parse, or only the paths between its nodes."""
    decay: Floats

    @classmethod
    def fit(cls, rows: csr_array, labels: Mask, sites: Sites, options: Options) -> Self:
        from sklearn.svm import SVC

        _check_size(len(labels))
        whole, decay = options.get("part", True), options.get("decay", DECAY)
        trees, share = _trees(sites, whole), options.get("linear", 0)
        matrix, features = kernel_matrix(trees, trees, decay), _normalised(rows)
        lengths = _normalise_kernel(matrix)
        if share:
            _add_linear_kernel(matrix, features, share)

        columns = labels.reshape(len(labels), -1)
        weights, bias = np.zeros(columns.shape), np.full(columns.shape[1], float(NEVER_SEEN))
        for number in np.flatnonzero(columns.any(axis=0)):
            svm = SVC(C=options.get("cost", COST), kernel="precomputed")
            svm.fit(matrix, columns[:, number])
            weights[svm.support_, number], bias[number] = svm.dual_coef_[0], svm.intercept_[0]
        support = np.flatnonzero(weights.any(axis=1))
        shape = (-1, *labels.shape[1:])
        kept = trees.take(support)
        # The lengths of the support trees go into their weights. The linear kernel needs no support
        # vectors: their weighted sum is one weight for each feature.
        return cls(
            kept.labels,
            kept.parents,
            kept.sizes,
            tree_weights=(weights / lengths[:, None])[support].reshape(shape),
            feature_weights=(share * (features.T @ weights)).reshape(shape),
            bias=bias,
            whole=np.array(whole),
            decay=np.array(decay),
        )

    def score(self, rows: csr_array, sites: Sites) -> Floats:
        support = PackedTrees(self.labels, self.parents, self.sizes)
        trees, decay = _trees(sites, bool(self.whole)), float(self.decay)
        scores = _normalised(rows) @ self.feature_weights + self.bias
        for start in range(0, len(trees), ROWS_AT_ONCE):
            places = np.arange(start, min(start + ROWS_AT_ONCE, len(trees)))
            block = trees.take(places)
            matrix = kernel_matrix(block, support, decay) / norms(block, decay)[:, None]
            scores[places] += matrix @ self.tree_weights
        return np.asarray(scores)


def _check_size(count: int) -> None:
    if count > MOST_EXAMPLES:
        raise LimitError(
            f"a tree kernel takes up to {MOST_EXAMPLES:,} examples, and there are {count:,}:"
            f" their matrix would need {8 * count**2 / 1e9:,.1f} GB",
            hint="narrow the rule's pattern, use the linear classifier,"
            f" or learn from a sample with tree[examples={MOST_EXAMPLES}]",
        )


def _trees(sites: Sites, whole: bool) -> PackedTrees:
    objects = {name: sites.objects(name) for name in sites.table.objects}
    return trees_of(sites.table.shard, objects, whole)


def _normalise_kernel(matrix: Floats) -> Floats:
    """Divide K(a, b), in place, by the lengths of a and b, and return those lengths.

    The length of a is the root of K(a, a), or 1 where that is 0.

    >>> matrix = np.array([[4.0, 1], [1, 1]])
    >>> _normalise_kernel(matrix).tolist(), matrix.tolist()
    ([2.0, 1.0], [[1.0, 0.5], [0.5, 1.0]])
    """
    lengths: Floats = np.sqrt(np.where(matrix.diagonal() > 0, matrix.diagonal(), 1))
    matrix /= lengths
    matrix /= lengths[:, None]
    return lengths


def _add_linear_kernel(matrix: Floats, features: csr_array, share: float) -> None:
    """Add `share` times the dot products of the rows, in blocks, so as to hold no second matrix."""
    for start in range(0, len(matrix), ROWS_AT_ONCE):
        block = slice(start, start + ROWS_AT_ONCE)
        matrix[block] += share * (features[block] @ features.T).toarray()


def _normalised(rows: csr_array) -> csr_array:
    """The rows, scaled to length 1.

    >>> _normalised(csr_array([[1, 1, 1, 1], [0, 1, 0, 0]])).toarray().tolist()
    [[0.5, 0.5, 0.5, 0.5], [0.0, 1.0, 0.0, 0.0]]
    """
    squares = csr_array((rows.data**2, rows.indices, rows.indptr), rows.shape).sum(axis=1)
    factors = np.repeat(np.maximum(squares, 1) ** -0.5, np.diff(rows.indptr))
    return csr_array((rows.data * factors, rows.indices, rows.indptr), rows.shape)
