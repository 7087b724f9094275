"""The scorer `keyed`: for very many values, of which a key, such as a frame, allows a few."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array, hstack

from logicgraph.errors import ModelError
from logicgraph.graph.arrays import Floats, Ids, Mask
from logicgraph.learning.encoding.table import Sites
from logicgraph.learning.scorers.base import OptionReaders, Options, Scorer
from logicgraph.learning.scorers.linear import Linear

COMMON, SEVERAL = 0.15, 3
"""A value that occurs with this share and number of keys is allowed with all, even unseen ones."""
BARRED = -10.0
"""The score of a value that the key does not allow."""


@dataclass
class KeyedLinear(Scorer):
    """A linear classifier for each value, trained only on the examples whose key allows the value.

    All those keys share the value's weights.
    """

    OPTIONS: ClassVar[OptionReaders] = {**Linear.OPTIONS, "node": str, "key": str}
    IS_EXPENSIVE: ClassVar[bool] = True

    where: NDArray[np.str_]
    """The node of the rule that has the key, and the attribute that is the key."""
    keys: NDArray[np.str_]
    allowed: Mask
    """A row for each key and a last one for unseen keys, and a column for each value."""
    bias: Floats
    weights: Floats
    values: Ids
    starts: Ids
    """The weights are a sparse matrix: feature f has those from `starts[f]` on, for `values`."""

    @classmethod
    def fit(cls, rows: csr_array, labels: Mask, sites: Sites, options: Options) -> Self:
        where = np.array([options.get(name, "") for name in ("node", "key")])
        if labels.ndim == 1 or where[0] not in sites.table.objects:
            cause = "keyed is for a rule that leaves a value open, and names one of its nodes"
            raise ModelError(cause, hint="write as in keyed[node=P, key=frame]")
        keys, places = np.unique(_keys(sites, *where), return_inverse=True)
        allowed = _allowed(places, labels, len(keys))
        columns, bias = [], np.zeros(labels.shape[1], np.float32)
        for value in range(labels.shape[1]):
            examples = np.flatnonzero(allowed[places, value])
            wanted = labels[examples, value]
            if wanted.any() and not wanted.all():
                column = Linear.fit(rows[examples], wanted, sites.take(examples), options).weights
            else:
                # Where it is allowed, the value is always right or never: nothing is to be learned.
                column = np.zeros(rows.shape[1], np.float32)
                bias[value] = 1 if wanted.any() else BARRED
            columns.append(csc_array(column[:, None]))
        weights = hstack(columns, format="csr")
        return cls(where, keys, allowed, bias, weights.data, weights.indices, weights.indptr)

    def score(self, rows: csr_array, sites: Sites) -> Floats:
        known, keys = self.keys, _keys(sites, *self.where)
        # An unseen key takes the last row of `allowed`.
        places = np.where(np.isin(keys, known), np.searchsorted(known, keys), len(known))
        scores = (rows.astype(np.float32) @ self._matrix()).toarray() + self.bias
        return np.where(self.allowed[places], scores, np.float32(BARRED))

    def evidence_of(self, columns: Ids) -> Floats:
        return np.asarray(self._matrix()[columns].toarray())

    def _matrix(self) -> csr_array:
        shape = len(self.starts) - 1, len(self.bias)
        return csr_array((self.weights, self.values, self.starts), shape)


def _allowed(keys: Ids, labels: Mask, key_count: int) -> Mask:
    """Which values each key allows, given the key and the value of each example.

    A key allows the values that it was seen with, and those that are common to many keys. A last
    row, for unseen keys, has only the common ones. Here the first value is common:

    >>> labels = np.array([[1, 0], [1, 0], [1, 0], [0, 1]], bool)
    >>> _allowed(np.array([0, 1, 2, 3]), labels, key_count=4).astype(int).tolist()
    [[1, 0], [1, 0], [1, 0], [1, 1], [1, 0]]
    """
    seen = np.zeros((key_count + 1, labels.shape[1]), bool)
    seen[keys, labels.argmax(axis=1)] = True
    is_common: Mask = seen.sum(axis=0) >= max(COMMON * key_count, SEVERAL)
    return seen | is_common


def _keys(sites: Sites, node: str, key: str) -> NDArray[np.str_]:
    """The key of each row: an attribute of one of its nodes, or "" where that is absent."""
    strings = sites.table.shard.strings(str(key), sites.objects(str(node)))
    return np.array(strings.fill_null("").to_list(), str)
