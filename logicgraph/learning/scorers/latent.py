"""The scorer `latent`: an occurrence has the score of its best hidden structure (Liu 4.4)."""

import json
import warnings
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import ClassVar, Self
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import csr_array

from logicgraph.graph.arrays import Floats, Ids, Mask
from logicgraph.learning.encoding.blocks import hashed
from logicgraph.learning.encoding.latent_features import options_at
from logicgraph.learning.encoding.table import OccurrenceTable, Sites
from logicgraph.learning.scorers.base import Arrays, OptionReaders, Options, Scorer
from logicgraph.learning.scorers.linear import NEVER_SEEN, Linear, per_class

ROWS_AT_ONCE = 100_000
COST, PASSES, ROUNDS = 0.1, 15, 3


def _count(text: str) -> int:
    if not text.isdecimal():
        raise ValueError
    return int(text)


@dataclass
class Latent(Scorer):
    """A linear classifier over an occurrence's features and those of its best hidden structure.

    With `rounds=0` there is no search, in training or after: the first structure is the one.
    """

    OPTIONS: ClassVar[OptionReaders] = {**Linear.OPTIONS, "rounds": _count}
    IS_EXPENSIVE: ClassVar[bool] = True

    names: Ids
    """The names of the latent features, as the bytes of a JSON list."""
    weights: Floats
    """A row for each ordinary feature, and then one for each latent feature."""
    values: Mask
    """For a rule that leaves a value open, the values that the examples had."""
    search: Mask
    """Whether the best structure is searched for, or the first one taken."""

    @classmethod
    def fit(cls, rows: csr_array, labels: Mask, sites: Sites, options: Options) -> Self:
        # Imported here, since applying a model needs no scikit-learn.
        from logicgraph.learning.scorers.latent_svm import LatentSVC

        rounds, width = options.get("rounds", ROUNDS), rows.shape[1]
        hidden = options_at(sites, search=rounds > 0)
        keys = hidden.keys()
        bags = hidden.bags(keys, width)
        seen = csr_array((rows.data.astype(np.float32), rows.indices, rows.indptr), bags.rows.shape)
        svm = LatentSVC(
            options.get("cost", COST),
            rounds=rounds,
            fit_intercept=False,
            tol=0.1,
            max_iter=int(np.ceil(options.get("passes", PASSES))),
            random_state=0,
        )
        with warnings.catch_warnings(action="ignore"):  # of few passes, and of rare values
            classes = labels if labels.ndim == 1 else labels.argmax(axis=1)
            svm.fit(replace(bags, rows=bags.rows + seen), classes)
        used = np.flatnonzero(svm.coef_[:, width:].any(axis=0))
        return cls(
            names=np.frombuffer(json.dumps(hidden.names_of(keys[used])).encode(), np.uint8),
            weights=svm.coef_[:, np.append(np.arange(width), width + used)].T.astype(np.float32),
            values=np.zeros(0, bool) if labels.ndim == 1 else np.asarray(labels.any(axis=0)),
            search=np.array(rounds > 0),
        )

    def score(self, rows: csr_array, sites: Sites) -> Floats:
        ordinary, latent = np.split(self.weights, [rows.shape[1]])
        if sites.table not in self._hidden_scores:
            self._hidden_scores[sites.table] = self._best_structures(sites.table, latent)
        scores = Linear(ordinary).score(rows, sites) + self._hidden_scores[sites.table][sites.rows]
        if not len(self.values):
            return np.asarray(scores[:, 0])
        of_all_values = np.full((len(scores), len(self.values)), NEVER_SEEN, np.float32)
        of_all_values[:, self.values] = per_class(scores)
        return of_all_values

    def arrays(self) -> Arrays:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        """The scorer as another process gets it: the arrays, without the cached scores."""
        return type(self), tuple(self.arrays().values())

    def _best_structures(self, table: OccurrenceTable, weights: Floats) -> Floats:
        """The score of each row's best hidden structure.

        It is found for all rows at once, since those of a sentence share most of their options.
        """
        parts = np.array_split(np.arange(table.count), table.count // ROWS_AT_ONCE + 1)
        options = (options_at(Sites(table, rows), bool(self.search)) for rows in parts)
        return np.concatenate([hidden.bags(self._keys).scores(weights) for hidden in options])

    @cached_property
    def _hidden_scores(self) -> WeakKeyDictionary[OccurrenceTable, Floats]:
        return WeakKeyDictionary()

    @cached_property
    def _keys(self) -> Ids:
        return hashed(json.loads(self.names.tobytes()))[0]
