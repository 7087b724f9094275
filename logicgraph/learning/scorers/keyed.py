"""A linear classifier for very many values, of which a key allows a few: a frame, its elements."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse import csc_array, csr_array, hstack

from logicgraph.errors import ModelError
from logicgraph.graph.arrays import Floats, Ids, Mask
from logicgraph.learning.encoding.table import Sites
from logicgraph.learning.scorers.linear import Arrays, Linear, Scorer

COMMON, SEVERAL = 0.15, 3
"""A value that occurs with this share and number of keys is allowed with all, even unseen ones."""
BARRED = -10.0


class Keyed(Scorer):
    """Each value is told from the others only where it is allowed, with the same weights there."""

    OPTIONS: ClassVar[Mapping[str, Any]] = {**Linear.OPTIONS, "node": str, "key": str}
    IS_DEAR: ClassVar[bool] = True

    def __init__(self, **arrays: Any) -> None:
        self._arrays = arrays

    def fit(self, rows: csr_array, labels: Mask, sites: Sites | None = None) -> Self:
        where = np.array([self.options.get(name, "") for name in ("node", "key")])
        if not sites or labels.ndim == 1 or where[0] not in sites.table.objects:
            cause = "keyed is for a rule that leaves a value open, and names one of its nodes"
            raise ModelError(cause, hint="write as in keyed[node=P, key=frame]")
        keys, places = np.unique(_keys(sites, *where), return_inverse=True)
        allowed = np.zeros((len(keys) + 1, labels.shape[1]), bool)  # the last is for unseen keys
        allowed[places, labels.argmax(axis=1)] = True
        allowed |= allowed.sum(axis=0) >= max(COMMON * len(keys), SEVERAL)
        columns, bias = [], np.zeros(labels.shape[1], np.float32)
        for value in range(labels.shape[1]):
            own = np.flatnonzero(allowed[places, value])
            linear, wanted = Linear(np.zeros(rows.shape[1], np.float32)), labels[own, value]
            linear.options = self.options
            if wanted.any() and not wanted.all():
                linear.fit(rows[own], wanted)
            else:
                bias[value] = 1 if wanted.any() else BARRED
            columns.append(csc_array(linear.weights[:, None]))
        weights = hstack(columns, format="csr")
        self._arrays = {"where": where, "keys": keys, "allowed": allowed, "bias": bias}
        self._arrays |= {
            "weights": weights.data,
            "values": weights.indices,
            "starts": weights.indptr,
        }
        return self

    def score(self, rows: csr_array, sites: Sites | None = None) -> Floats:
        assert sites
        stored = self._arrays
        known, keys = stored["keys"], _keys(sites, *stored["where"])
        places = np.where(np.isin(keys, known), np.searchsorted(known, keys), len(known))
        parts = stored["weights"], stored["values"], stored["starts"]
        weights = csr_array(parts, (rows.shape[1], len(stored["bias"])))
        scores = (rows.astype(np.float32) @ weights).toarray() + stored["bias"]
        return np.where(stored["allowed"][places], scores, np.float32(BARRED))

    def arrays(self) -> Arrays:
        return self._arrays


def _keys(sites: Sites, node: str, key: str) -> Ids:
    strings = sites.table.shard.strings(str(key), sites.objects(str(node)))
    return np.array(strings.fill_null("").to_list(), str)
