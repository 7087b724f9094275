"""The scorer `keyed`: for very many values, of which a key, such as a frame, allows a few."""

from dataclasses import dataclass, field
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from logicgraph.errors import ModelError
from logicgraph.graph.arrays import Floats, Ids, Mask, concatenate
from logicgraph.learning.encoding.table import Sites
from logicgraph.learning.scorers.base import OptionReaders, Options, Scorer
from logicgraph.learning.scorers.linear import Linear
from logicgraph.learning.scorers.nearest import directions_of, nearest

COMMON, SEVERAL = 0.15, 3
"""A value that occurs with this share and number of keys is allowed with all, even unseen ones."""
BARRED = -1000.0
"""The score of a value that the key does not allow. It is never written."""
FORMERLY_BARRED = -10.0
"""That score in the models that do not store it."""


def _unseen(text: str) -> str:
    if text != "nearest":
        raise ValueError
    return text


@dataclass
class KeyedLinear(Scorer):
    """A linear classifier for each value, trained only on the examples whose key allows the value.

    All those keys share the value's weights. Where training has not shown the key, a further one
    may stand in for it, or the seen one whose vectors are nearest.
    """

    OPTIONS: ClassVar[OptionReaders] = {
        **Linear.OPTIONS,
        "node": str,
        "key": str.split,
        "unseen": _unseen,
    }
    IS_EXPENSIVE: ClassVar[bool] = True

    where: NDArray[np.str_]
    """The node of the rule that has the keys, and the attributes that are the keys."""
    keys: NDArray[np.str_]
    allowed: Mask
    """A row for each key and a last one for unseen keys, and a column for each value."""
    bias: Floats
    weights: Floats
    values: Ids
    starts: Ids
    """The weights are a sparse matrix: feature f has those from `starts[f]` on, for `values`."""
    barred: Floats = field(default_factory=lambda: np.full(1, FORMERLY_BARRED, np.float32))
    quantities: Ids | None = None
    directions: Floats | None = None
    """With `unseen=nearest`: the columns of the vectors, and the direction of each key in them."""

    @classmethod
    def fit(cls, rows: csr_array, labels: Mask, sites: Sites, options: Options) -> Self:
        where = np.array([options.get("node", ""), *(options.get("key") or [""])])
        if labels.ndim == 1 or where[0] not in sites.table.objects:
            cause = "keyed is for a rule that leaves a value open, and names one of its nodes"
            raise ModelError(cause, hint="write as in keyed[node=P, key=frame]")
        keys, places = np.unique(_keys(sites, where), return_inverse=True)
        places, right = places.reshape(len(where) - 1, -1), labels.argmax(axis=1)
        allowed = _allowed(places, right, (len(keys), labels.shape[1]))
        features, columns, bias = [], [], np.zeros(labels.shape[1], np.float32)
        for value in range(labels.shape[1]):
            examples = np.flatnonzero(allowed[:, value][places[0]])
            wanted = right[examples] == value
            used, own_rows = _without_empty_columns(rows[examples])
            if wanted.any() and not wanted.all() and len(used):
                column = Linear.fit(own_rows, wanted, sites.take(examples), options).weights
            else:
                # Where it is allowed, the value is always right or never: nothing is to be learned.
                column = np.zeros(0, np.float32)
                bias[value] = 2 * wanted.mean() - 1 if wanted.any() else BARRED
            features.append(used[np.flatnonzero(column)])
            columns.append(column[column != 0])
        bounds, shape = np.cumsum([0, *map(len, columns)]), (rows.shape[1], labels.shape[1])
        matrix = csc_array((np.concatenate(columns), concatenate(features), bounds), shape).tocsr()
        barred = np.full(1, BARRED, np.float32)
        scorer = cls(where, keys, allowed, bias, matrix.data, matrix.indices, matrix.indptr, barred)
        if "unseen" in options:
            scorer.quantities, scorer.directions = directions_of(rows, places[0], len(keys))
        return scorer

    def score(self, rows: csr_array, sites: Sites) -> Floats:
        # The first key that was seen counts. Without one, the last row of `allowed` does.
        places = np.full(rows.shape[0], len(self.keys))
        for keys in _keys(sites, self.where)[::-1]:
            places = np.where(np.isin(keys, self.keys), np.searchsorted(self.keys, keys), places)
        if self.directions is not None:
            unseen = np.flatnonzero(places == len(self.keys))
            places[unseen] = nearest(rows[unseen][:, self.quantities], self.directions)
        scores = (rows.astype(np.float32) @ self._matrix()).toarray() + self.bias
        return np.where(self.allowed[places], scores, self.barred)

    def evidence_of(self, columns: Ids) -> Floats:
        return np.asarray(self._matrix()[columns].toarray())

    def _matrix(self) -> csr_array:
        shape = len(self.starts) - 1, len(self.bias)
        return csr_array((self.weights, self.values, self.starts), shape)


def _allowed(keys: Ids, values: Ids, shape: tuple[int, int]) -> Mask:
    """Which values each key allows, given the keys and the value of each example.

    A key allows the values that it was seen with, and those that are common to many first keys. A
    last row, for unseen keys, has only the common ones. Here the first value is common:

    >>> _allowed(np.array([[0, 1, 2, 3]]), np.array([0, 0, 0, 1]), (4, 2)).astype(int).tolist()
    [[1, 0], [1, 0], [1, 0], [1, 1], [1, 0]]
    """
    seen = np.zeros((shape[0] + 1, shape[1]), bool)
    seen[keys, values] = True
    firsts = np.unique(keys[0])
    is_common: Mask = seen[firsts].sum(axis=0) >= max(COMMON * len(firsts), SEVERAL)
    return seen | is_common


def _without_empty_columns(rows: csr_array) -> tuple[Ids, csr_array]:
    """The columns that the rows use, and the rows with only those. A rare value needs very few."""
    used, columns = np.unique(rows.indices, return_inverse=True)
    parts = rows.data, columns.astype(np.int32), rows.indptr
    return used, csr_array(parts, (rows.shape[0], len(used)))


def _keys(sites: Sites, where: NDArray[np.str_]) -> NDArray[np.str_]:
    """For each attribute that is a key, its value at each row's node, or "" where it is absent.

    Those of all but the first begin with tabs, which keeps the attributes apart.
    """
    node, *names = where.tolist()
    values = (sites.table.shard.strings(name, sites.objects(node)) for name in names)
    return np.array(
        [("\t" * n + keys.fill_null("")).to_list() for n, keys in enumerate(values)], str
    )
