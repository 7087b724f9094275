"""The classifier `latent`: an occurrence has the score of its best hidden structure (Liu 4.4)."""

import json
import warnings
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Self
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import csr_array

from logicgraph.graph.arrays import Floats, Ids, Mask
from logicgraph.learning.encoding.blocks import hashed
from logicgraph.learning.encoding.latent_features import options_at
from logicgraph.learning.encoding.table import Sites, Table
from logicgraph.learning.scorers.linear import Arrays, Linear, Scorer

ROWS_AT_ONCE = 100_000


def _count(text: str) -> int:
    if not text.isdecimal():
        raise ValueError
    return int(text)


class Latent(Scorer):
    """With `rounds=0` there is no search, in training or after: the first structure is the one."""

    OPTIONS: ClassVar[Mapping[str, Any]] = {**Linear.OPTIONS, "rounds": _count}
    IS_DEAR = True
    COST, PASSES, ROUNDS = 0.1, 15, 3

    def __init__(self, **arrays: Any) -> None:
        self._arrays = arrays
        self._hidden_scores: WeakKeyDictionary[Table, Floats] = WeakKeyDictionary()

    def fit(self, rows: csr_array, labels: Mask, sites: Sites | None = None) -> Self:
        # Imported here, since applying a model needs no scikit-learn.
        from logicgraph.learning.scorers.latent_svm import LatentSVC

        assert sites
        rounds, width = self.options.get("rounds", self.ROUNDS), rows.shape[1]
        options = options_at(sites, search=rounds > 0)
        keys = options.keys()
        bags = options.bags(keys, width)
        seen = csr_array((rows.data.astype(np.float32), rows.indices, rows.indptr), bags.rows.shape)
        svm = LatentSVC(
            self.options.get("cost", self.COST),
            rounds=rounds,
            fit_intercept=False,
            tol=0.1,
            max_iter=int(np.ceil(self.options.get("passes", self.PASSES))),
            random_state=0,
        )
        with warnings.catch_warnings(action="ignore"):  # of few passes, and of rare values
            classes = labels if labels.ndim == 1 else labels.argmax(axis=1)
            svm.fit(replace(bags, rows=bags.rows + seen), classes)
        used = np.flatnonzero(svm.coef_[:, width:].any(axis=0))
        weights = svm.coef_[:, np.append(np.arange(width), width + used)].T.astype(np.float32)
        self._arrays = {
            "names": np.frombuffer(json.dumps(options.spelled(keys[used])).encode(), np.uint8),
            "weights": weights,
            "values": np.zeros(0, bool) if labels.ndim == 1 else labels.any(axis=0),
            "search": np.array(rounds > 0),
        }
        return self

    def score(self, rows: csr_array, sites: Sites | None = None) -> Floats:
        assert sites
        weights, values, width = self._arrays["weights"], self._arrays["values"], rows.shape[1]
        if sites.table not in self._hidden_scores:
            self._hidden_scores[sites.table] = self._search(sites.table, weights[width:])
        scores = Linear(weights[:width]).score(rows) + self._hidden_scores[sites.table][sites.rows]
        if not len(values):
            return np.asarray(scores[:, 0])
        every = np.full((len(scores), len(values)), -2, np.float32)
        every[:, values] = scores * ([-1, 1] if scores.shape[1] == 1 else 1)
        return every

    def _search(self, table: Table, weights: Floats) -> Floats:
        """For all rows at once, since the occurrences of a sentence share most of their options."""
        search = bool(self._arrays["search"])
        parts = np.array_split(np.arange(table.count), table.count // ROWS_AT_ONCE + 1)
        options = (options_at(Sites(table, rows), search) for rows in parts)
        return np.concatenate([some.bags(self._keys).scores(weights) for some in options])

    @cached_property
    def _keys(self) -> Ids:
        return hashed(json.loads(self._arrays["names"].tobytes()))[0]

    def arrays(self) -> Arrays:
        return self._arrays
