"""The scorer `latent`: an occurrence has the score of its best hidden structure (Liu 4.4)."""

import json
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, ClassVar, Self
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import csr_array, vstack

from logicgraph.graph.arrays import Floats, Ids, Mask
from logicgraph.learning.encoding.blocks import hashed
from logicgraph.learning.encoding.latent_features import (
    HiddenOptions,
    options_at,
    options_in_parts,
    recurring_features,
)
from logicgraph.learning.encoding.table import OccurrenceTable, Sites
from logicgraph.learning.heap import release_free_memory
from logicgraph.learning.scorers.base import Arrays, OptionReaders, Options, Scorer
from logicgraph.learning.scorers.latent_bags import Bags, Picks
from logicgraph.learning.scorers.latent_descent import Descent
from logicgraph.learning.scorers.latent_structures import Example, Part, example_at, parts_of
from logicgraph.learning.scorers.linear import NEVER_SEEN, Linear, per_class, solve

COST, PASSES, TOLERANCE = 0.1, 15, 0.1
HELD_OUT_EVERY = 10
"""Of the training sentences, to tell how many rounds help."""
EXAMPLE_WORDS = 7


def _count(text: str) -> int:
    if not text.isdecimal():
        raise ValueError
    return int(text)


@dataclass
class Latent(Scorer):
    """A linear classifier over an occurrence's features and those of its best hidden structure.

    Each value of an open rule is set against the rest, and has a column of weights, a number of
    rounds and a best structure of its own. Of two values, only the second has those.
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
    """For each column or for all, whether the best structure is taken, or the first."""
    rounds: Ids | None = None
    """Those that each column took. An older model has neither this nor `examples`."""
    examples: Ids | None = None
    """An `Example` of each value, as the bytes of a JSON list."""

    @classmethod
    def fit(cls, rows: csr_array, labels: Mask, sites: Sites, options: Options) -> Self:
        rounds, width = options.get("rounds"), rows.shape[1]
        bags, names = training_bags(rows, sites, search=rounds != 0)
        descent = descent_on(bags, options)
        values = np.zeros(0, bool) if labels.ndim == 1 else np.asarray(labels.any(axis=0))
        by_value = labels[None] if labels.ndim == 1 else labels.T[values]
        held_out = sites.table.graphs[sites.rows] % HELD_OUT_EVERY == 1
        columns, taken = [], []
        for right in by_value[1:] if len(by_value) == 2 else by_value:
            if rounds is None:
                fit = descent.fit_while_it_helps(right, held_out)
            else:
                fit = descent.fit(right, rounds)
            columns.append(csr_array(fit.weights[None].astype(np.float32)))
            taken.append(fit.rounds)
        del bags, descent
        weights = vstack(columns, "csr")
        used = np.unique(weights.indices[weights.indices >= width])
        scorer = cls(
            names=_as_bytes([names[n] for n in used - width]),
            weights=weights[:, np.append(np.arange(width), used)].T.toarray(order="C"),
            values=values,
            search=np.array(taken) > 0 if rounds is None else np.array(rounds > 0),
            rounds=np.array(taken),
        )
        return replace(scorer, examples=_as_bytes(scorer._examples_at(sites, by_value)))

    def score(self, rows: csr_array, sites: Sites) -> Floats:
        if sites.table not in self._hidden_scores:
            self._hidden_scores[sites.table] = self._best_scores(sites.table)
        ordinary = Linear(self._ordinary).sums(rows)
        return self._by_value(ordinary + self._hidden_scores[sites.table][sites.rows], NEVER_SEEN)

    def evidence(self) -> Floats:
        return self._by_value(self._ordinary)

    def evidence_of(self, columns: Ids) -> Floats:
        return self._by_value(self._ordinary[columns])

    def latent_evidence(self) -> tuple[list[str], Floats]:
        """The names of the latent features, and their weights as `evidence` gives them."""
        return self._names, self._by_value(self._latent)

    def structure(self, site: Sites, value: int) -> tuple[list[Part], dict[str, float]]:
        """What one occurrence takes for a value, and what each latent feature of that adds."""
        options = options_at(site, bool(self.search.any()))
        parts = parts_of(options, self._picks(options, value), 0)
        added: dict[str, float] = {}
        for name in (name for part in parts for name in part.features if name in self._places):
            weights = np.ravel(self._by_value(self._latent[[self._places[name]]]))
            added[name] = added.get(name, 0) + float(weights[value])
        return parts, added

    def rounds_taken(self, value: int) -> int:
        assert self.rounds is not None
        return int(self.rounds[self._column(value)])

    def example(self, value: int) -> Example | None:
        if self.examples is None or (len(self.values) and not self.values[value]):
            return None
        return Example(*json.loads(self.examples.tobytes())[self.values[:value].sum()])

    def arrays(self) -> Arrays:
        return {name: array for name, array in self._fields().items() if array is not None}

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        """The scorer as another process gets it: the arrays, without the cached scores."""
        return type(self), tuple(self._fields().values())

    def _fields(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def _by_value(self, columns: Floats, unseen: float = 0) -> Floats:
        """Scores or weights with a column for each value, or as a vector if no value is open."""
        if not len(self.values):
            return np.asarray(columns[:, 0])
        of_all_values = np.full((len(columns), len(self.values)), unseen, np.float32)
        of_all_values[:, self.values] = per_class(columns)
        return of_all_values

    def _column(self, value: int) -> int:
        return min(int(self.values[:value].sum()), int(self.weights.shape[1]) - 1)

    def _picks(self, options: HiddenOptions, value: int) -> Picks:
        # Zeros pick the first option.
        searching = self._latent[:, self._column(value)] * self._searches[self._column(value)]
        return options.bags(self._keys).search(searching)[1]

    def _examples_at(self, sites: Sites, by_value: Mask) -> list[Example]:
        """For each value, a right occurrence in a short sentence."""
        shard = sites.table.shard
        lengths = np.bincount(shard.graph[shard.words], minlength=shard.graph_count)
        misfit = abs(lengths[sites.table.graphs[sites.rows]] - EXAMPLE_WORDS)
        places = np.array([np.flatnonzero(right)[misfit[right].argmin()] for right in by_value])
        options = options_at(sites.take(places), bool(self.search.any()))
        values = np.flatnonzero(self.values).tolist() or [0]
        return [
            example_at(options, self._picks(options, value), row, shard)
            for row, value in enumerate(values)
        ]

    def _best_scores(self, table: OccurrenceTable) -> Floats:
        """The score of each row's best hidden structure.

        It is found for all rows at once, since those of a sentence share most of their options.
        """
        parts = options_in_parts(Sites(table, np.arange(table.count)), bool(self.search.any()))
        return np.concatenate(
            [part.bags(self._keys).scores(self._latent, self._searches) for part in parts]
        )

    @property
    def _searches(self) -> Mask:
        return np.broadcast_to(self.search, self.weights.shape[1])

    @property
    def _ordinary(self) -> Floats:
        return self.weights[: len(self.weights) - len(self._names)]

    @property
    def _latent(self) -> Floats:
        return self.weights[len(self.weights) - len(self._names) :]

    @cached_property
    def _hidden_scores(self) -> WeakKeyDictionary[OccurrenceTable, Floats]:
        return WeakKeyDictionary()

    @cached_property
    def _names(self) -> list[str]:
        return list(json.loads(self.names.tobytes()))

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self._names)}

    @cached_property
    def _keys(self) -> Ids:
        """The hashes of the names. They ascend."""
        return hashed(self._names)[0]


def training_bags(rows: csr_array, sites: Sites, search: bool) -> tuple[Bags, list[str]]:
    """A bag for each occurrence, and the names of the columns that follow those of `rows`."""
    parts = list(map(HiddenOptions.slimmed, options_in_parts(sites, search)))
    sites.table.features.solver.relations.clear()  # a cache, which no round needs
    release_free_memory()
    keys, names = recurring_features(parts)
    return as_bags(rows, parts, keys), names


def as_bags(rows: csr_array, parts: list[HiddenOptions], keys: Ids) -> Bags:
    """The rows with their hidden structures. Each part leaves the list, to free its memory."""
    hidden = Bags.stacked([parts.pop(0).bags(keys, rows.shape[1]) for _ in range(len(parts))])
    seen = csr_array((rows.data.astype(np.float32), rows.indices, rows.indptr), hidden.rows.shape)
    release_free_memory()
    return replace(hidden, rows=hidden.rows + seen)


def descent_on(bags: Bags, options: Options) -> Descent:
    cost, passes = options.get("cost", COST), options.get("passes", PASSES)

    def weights(rows: csr_array, right: Mask, shares: Floats) -> tuple[Floats, float]:
        release_free_memory()
        return solve(rows, right, cost, passes, shares)[0], 0

    return Descent(bags, weights, TOLERANCE)


def _as_bytes(items: list[Any]) -> Ids:
    return np.frombuffer(json.dumps(items).encode(), np.uint8)
