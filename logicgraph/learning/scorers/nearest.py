"""Finds the key whose examples are most like a row, by the vectors among their features."""

import numpy as np
from scipy.sparse import csr_array

from logicgraph.errors import ModelError
from logicgraph.graph.arrays import Floats, Ids


def directions_of(rows: csr_array, keys: Ids, key_count: int) -> tuple[Ids, Floats]:
    """The columns that are quantities, and for each key the direction of its rows in those."""
    quantities = np.flatnonzero(np.bincount(rows.indices[rows.data != 1]))
    if not len(quantities):
        cause = "unseen=nearest compares vectors, and no feature gives one"
        raise ModelError(cause, hint="declare one, or leave the option out")
    members = csr_array((np.ones(len(keys)), (keys, np.arange(len(keys)))), (key_count, len(keys)))
    sums = (members @ rows)[:, quantities].toarray()
    lengths = np.linalg.norm(sums, axis=1, keepdims=True)
    return quantities, (sums / np.where(lengths > 0, lengths, 1)).astype(np.float32)


def nearest(vectors: csr_array, directions: Floats) -> Ids:
    """For each vector, the direction at the least angle. If none is acute, the number of them.

    >>> nearest(csr_array([[1, 3], [0, 0]]), np.array([[1.0, 0.0], [0.0, 1.0]])).tolist()
    [1, 2]
    """
    likeness = vectors.toarray().astype(np.float32) @ directions.T
    return np.where(likeness.max(axis=1) > 0, likeness.argmax(axis=1), len(directions))
