"""Features that are numbers or vectors, and so have a size where others are only there or not."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from logicgraph.graph.arrays import Floats, Ids, concatenate, factorize, pack

FULL_DIMENSIONS = 16
"""A longer vector is scaled down to weigh as much as one of these, or it would drown the rest."""


class Measured(NamedTuple):
    """The distinct vectors that one declaration gives to some rows. A number has one dimension."""

    rows: Ids
    vector_of: Ids
    """For each of `rows`, its vector."""
    vectors: Floats
    features: Ids
    """For each number of `vectors`, the feature that it is."""


class Quantities:
    """The quantities of a block's rows, as a product: (row x vector) @ (vector x feature).

    So a word's vector is held once, however often it occurs. Where a row has several vectors for
    one feature, it has their mean:

    >>> vectors, features = np.array([[2.0], [5.0]]), np.array([[1], [1]])
    >>> both = Measured(np.array([0, 0]), np.array([0, 1]), vectors, features)
    >>> quantities = Quantities([both], row_count=1, feature_count=2)
    >>> (quantities.shares @ quantities.vectors).toarray().tolist()
    [[0.0, 3.5]]
    """

    def __init__(self, parts: Sequence[Measured], row_count: int, feature_count: int) -> None:
        widths = concatenate([np.full(len(part.vectors), part.vectors.shape[1]) for part in parts])
        starts = np.append(0, np.cumsum(widths))
        numbers = concatenate([part.vectors.ravel() for part in parts]).astype(float)
        features = concatenate([part.features.ravel() for part in parts])
        self.vectors = csr_array((numbers, features, starts), (len(widths), feature_count))
        """Its zeros are stored, since 0 is a value and absence is none."""
        self.firsts = np.unique(features[starts[:-1]])
        """The feature that is the first dimension of each quantity."""
        self._widths = np.repeat(widths, widths)

        offsets = np.cumsum([0, *(len(part.vectors) for part in parts)])
        rows = concatenate([part.rows for part in parts])
        vector_of = concatenate([p.vector_of + n for p, n in zip(parts, offsets, strict=False)])
        alike = factorize(pack([rows, features[starts[vector_of]]]))[1]
        shares = 1 / np.bincount(alike)[alike]
        self.shares = csr_array((shares, (rows, vector_of)), (row_count, len(widths)))

    def present(self, rows: Ids) -> csr_array:
        """Which features some rows have."""
        vectors = self.vectors
        marks = np.ones(vectors.nnz, bool), vectors.indices, vectors.indptr
        return self.shares[rows].astype(bool) @ csr_array(marks, vectors.shape)

    def scales(self, rows: Ids) -> Floats:
        """For each feature, its mean in some rows and its unit, which is its standard deviation."""
        vectors, count = self.vectors, self.vectors.shape[1]
        weights = np.repeat(self.shares[rows].sum(axis=0), np.diff(vectors.indptr))
        totals = np.maximum(np.bincount(vectors.indices, weights, count), np.finfo(float).tiny)

        def mean_of(numbers: Floats) -> Floats:
            return np.bincount(vectors.indices, weights * numbers, count) / totals

        means = mean_of(vectors.data)
        damping = np.maximum(self._widths / FULL_DIMENSIONS, 1)
        deviations = vectors.data - means[vectors.indices]
        sizes = np.maximum(mean_of(np.abs(deviations)), np.finfo(float).tiny)
        # Squared in units of about their size, so that none overflows.
        ratios = np.where(weights > 0, deviations, 0) / sizes[vectors.indices]
        units = sizes * np.sqrt(mean_of(damping * ratios**2))
        # What varies only by rounding does not vary, and must not be blown up.
        varies = units > 1e-12 * np.abs(means)
        return np.column_stack([means, np.where(varies, units, np.maximum(np.abs(means), 1))])

    def standardised(self, columns: Ids, scales: Floats) -> csr_array:
        """The vectors in units from the mean, with each feature in the given column of `scales`."""
        vectors = self.vectors
        placed = columns[vectors.indices]
        numbers = (vectors.data - scales[placed, 0]) / scales[placed, 1]
        return csr_array((numbers, placed, vectors.indptr), (vectors.shape[0], len(scales)))
