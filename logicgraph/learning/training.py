"""Trains the constraint of some rules (Jijkoun 5.6.2)."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from logicgraph.graph.arrays import Floats, Ids, Mask, repeat_numbers
from logicgraph.learning.encoding.table import Sites, Table
from logicgraph.learning.encoding.vocabulary import (
    NO_FEATURES,
    Encoder,
    Vocabulary,
    as_numbers,
    batches,
)
from logicgraph.learning.model.constraints import Constraint
from logicgraph.learning.scorers.classifiers import Recipe
from logicgraph.learning.scorers.linear import Linear, Scorer, Unanimous
from logicgraph.learning.settings import Settings

FEW_FOLDS, MANY_NODES = 3, 20_000
"""With much data, a fit to two thirds of it is nearly as good as one to all."""
FIRST_SAMPLE = 20_000
FIRST_SAMPLE_PER_RULE_AND_LABEL = 600
MOST_EXAMPLES = 250_000
"""Bounds the memory of a fit."""
MOST_WEIGHTS = 1_500_000
"""Of a linear scorer. The smallest go."""
MARGIN = 0.9
BEYOND_DOUBT = 1.5


@dataclass(frozen=True)
class Examples:
    """The rows of a table, each with its label."""

    table: Table
    wanted: Ids
    """0 where the rule is wrong. Else 1 or, for an open rule, the value that it should write."""
    moot: Mask


def fold_count(recipe: Recipe, settings: Settings, node_count: int) -> int:
    usual = min(settings.folds, FEW_FOLDS) if node_count > MANY_NODES else settings.folds
    return int(recipe.options.get("folds", 0 if recipe.kind and recipe.kind.IS_DEAR else usual))


class Training:
    """Of one scorer, on some rows of the examples."""

    def __init__(
        self, examples: Examples, rows: Ids, is_open: bool, recipe: Recipe, settings: Settings
    ) -> None:
        self.examples, self.recipe, self.settings, self._rows = examples, recipe, settings, rows
        table, self._moot = examples.table, examples.moot[rows]
        self._usable = np.flatnonzero(~self._moot | self._moot.all())
        self.fold_count = fold_count(recipe, settings, len(table.shard.nodes))
        self._symbols = np.unique(examples.wanted[rows[self._usable]]) if is_open else None
        if self._symbols is not None:
            self._symbols = self._symbols[
                np.argsort(table.shard.symbols.alphabetical(self._symbols))
            ]

    def labels(self, rows: Ids) -> Mask:
        wanted = self.examples.wanted[rows]
        return wanted > 0 if self._symbols is None else wanted[:, None] == self._symbols

    def run(self, scored: bool) -> tuple[Constraint, Floats]:
        """The constraint and, if asked, the rows' scores from scorers that were not fitted to them.

        Most occurrences are plain cases. A first fit on a sample finds those that are not, and only
        those join the sample: the others would be no support vectors anyway.
        """
        table, rows = self.examples.table, self._rows
        if not len(rows):
            return Constraint(NO_FEATURES, Unanimous(np.full(1, -1.0))), np.zeros(0)
        random = np.random.default_rng(self.settings.seed)
        sample = self._first_sample(random)
        rest = np.setdiff1d(np.arange(len(rows)), sample)
        scores = np.zeros((len(rows), *self.labels(rows[:0]).shape[1:]), np.float32)
        fit = _Fit(self, rows[sample])
        if len(rest) and not self._is_dear:
            scores[rest] = fit.constraint().scores(table, rows[rest])
            margins = np.where(self.labels(rows[rest]), scores[rest], -scores[rest])
            hard = rest[(margins.reshape(len(rest), -1).min(axis=1) < MARGIN) & ~self._moot[rest]]
            if len(hard):
                # Not the hardest, if there are too many: those are mostly the noise.
                most = self.recipe.options.get("examples", MOST_EXAMPLES)
                sample = np.sort(random.permutation(np.append(sample, hard))[:most])
                del fit
                fit = _Fit(self, rows[sample])
        if scored:
            # Which rows are scored again must not depend on their labels, or scores would flatter.
            doubtful = np.abs(scores).reshape(len(rows), -1).min(axis=1) < BEYOND_DOUBT
            scores[doubtful] = fit.held_out_scores(rows[doubtful])
        values = [] if self._symbols is None else self._symbols.tolist()
        constraint = fit.constraint()
        return Constraint(
            constraint.vocabulary.spelled(table),
            constraint.scorer,
            [table.shard.symbols[value] for value in values],
        ), scores

    @property
    def _is_dear(self) -> bool:
        return bool(self.recipe.kind and self.recipe.kind.IS_DEAR)

    def _first_sample(self, random: np.random.Generator) -> Ids:
        usable, examples = random.permutation(self._usable), self.examples
        if self._is_dear:
            return np.sort(usable[: self.recipe.options.get("examples")])
        rules = np.searchsorted(examples.table.bounds, self._rows[usable], side="right")
        turns = repeat_numbers([rules, examples.wanted[self._rows[usable]]])
        size = min(FIRST_SAMPLE, int((turns < FIRST_SAMPLE_PER_RULE_AND_LABEL).sum()))
        return np.sort(usable[np.argsort(turns, kind="stable")[:size]])

    def new_scorer(self) -> Scorer:
        scorer = (self.settings.scorer or self.recipe.kind or Linear)()
        scorer.options = self.recipe.options
        return scorer


def run_all(trainings: Sequence[Training], scored: bool) -> list[tuple[Constraint, Floats]]:
    """Linear scorers go two at a time: one is encoded while the solver works on the other."""

    def run(training: Training) -> tuple[Constraint, Floats]:
        return training.run(scored or bool(training.fold_count))

    if len(trainings) == 1 or any(type(some.new_scorer()) is not Linear for some in trainings):
        return list(map(run, trainings))
    for role in trainings[0].examples.table.roles.values():
        _ = role.sheet.matrix  # built now, and not by two threads at once
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(run, trainings))


class _Fit:
    def __init__(self, training: Training, rows: Ids) -> None:
        self._training, self._table, self._rows = training, training.examples.table, rows
        least = training.recipe.options.get("least", training.settings.least_feature_count)
        self._vocabulary = Vocabulary.of(self._table, rows, least)
        self._encoder = Encoder(self._vocabulary, self._table)
        self._encoded = self._encoder.encode_all(rows)
        self._scorer = self._fit(self._encoded, rows)

    def _fit(self, encoded: csr_array, rows: Ids) -> Scorer:
        labels = self._training.labels(rows)
        undisputed = (labels == labels[:1]).all() or not encoded.shape[1]
        scorer = Unanimous() if undisputed else self._training.new_scorer()
        return scorer.fit(as_numbers(encoded), labels, Sites(self._table, rows))

    def constraint(self) -> Constraint:
        scorer = self._scorer
        if not isinstance(scorer, Linear):
            return Constraint(self._vocabulary, scorer)
        sizes = np.abs(scorer.weights)
        large = sizes > np.sort(sizes[sizes > 0])[:-MOST_WEIGHTS].max(initial=0)
        columns = np.flatnonzero(large.reshape(len(large), -1).any(axis=1))
        weights = scorer.weights[columns] * large[columns]
        return Constraint(self._vocabulary.only(columns), Linear(weights, scorer.bias))

    def held_out_scores(self, rows: Ids) -> Floats:
        """Each row is scored by a fit to the other folds. Without folds, by the fit itself."""
        table, count = self._table, self._training.fold_count
        scorers = dict.fromkeys(
            np.unique(table.graphs[rows] % max(count, 1)).tolist(), self._scorer
        )
        for fold in scorers if count else ():
            others = table.graphs[self._rows] % count != fold
            scorers[fold] = self._fit(self._encoded[others], self._rows[others])
        wanted = np.union1d(rows, self._rows)
        scores = np.zeros((len(wanted), *self._training.labels(rows[:0]).shape[1:]), np.float32)
        fitted = (
            (self._rows[part], as_numbers(self._encoded[part])) for part in batches(len(self._rows))
        )
        for some, encoded in chain(fitted, self._encoder.encode(np.setdiff1d(rows, self._rows))):
            folds, places = table.graphs[some] % max(count, 1), np.searchsorted(wanted, some)
            for fold, scorer in scorers.items():
                if len(held := np.flatnonzero(folds == fold)):
                    scores[places[held]] = scorer.score(encoded[held], Sites(table, some[held]))
        return scores[np.searchsorted(wanted, rows)]
