"""Trains the constraint of some rules (Jijkoun 5.6.2)."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from logicgraph.graph.arrays import Floats, Ids, Mask, repeat_numbers
from logicgraph.learning.constraints import Constraint
from logicgraph.learning.scorers import Linear, Scorer, Unanimous
from logicgraph.learning.settings import Settings
from logicgraph.learning.table import Table
from logicgraph.learning.vocabulary import Encoder, Vocabulary, as_numbers, batches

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
    """The rows of a table, each with its label and its fold."""

    table: Table
    labels: Mask
    moot: Mask
    folds: Ids


def train(examples: Examples, rows: Ids, settings: Settings) -> tuple[Constraint, Floats]:
    """A constraint for some rows, and their scores from scorers that were not fitted to them.

    Most occurrences are plain cases. A first fit on a sample finds those that are not, and only
    those join the sample: the others would be no support vectors anyway.
    """
    table, labels, random = examples.table, examples.labels, np.random.default_rng(settings.seed)
    usable = (
        random.permutation(rows[~examples.moot[rows]]) if not examples.moot[rows].all() else rows
    )
    turns = repeat_numbers([np.searchsorted(table.bounds, usable, side="right"), labels[usable]])
    in_turn = np.argsort(turns, kind="stable")
    size = min(FIRST_SAMPLE, int((turns < FIRST_SAMPLE_PER_RULE_AND_LABEL).sum()))
    sample, rest = np.sort(usable[in_turn[:size]]), np.setdiff1d(rows, usable[in_turn[:size]])

    scores = np.zeros(table.count, np.float32)
    fit = _Fit(examples, sample, settings)
    if len(rest):
        scores[rest] = fit.constraint().scores(table, rest)
        margins = np.where(labels[rest], scores[rest], -scores[rest])
        hard = rest[(margins < MARGIN) & ~examples.moot[rest]]
        if len(hard):
            # Not the hardest, if there are too many: those are mostly the noise.
            sample = np.sort(random.permutation(np.append(sample, hard))[:MOST_EXAMPLES])
            del fit
            fit = _Fit(examples, sample, settings)
    # Which rows are scored again must not depend on their labels, or the scores would flatter.
    doubtful = rows[np.abs(scores[rows]) < BEYOND_DOUBT]
    scores[doubtful] = fit.held_out_scores(doubtful)
    return fit.constraint(), scores[rows]


class _Fit:
    def __init__(self, examples: Examples, rows: Ids, settings: Settings) -> None:
        self._examples, self._rows, self._settings = examples, rows, settings
        self._vocabulary = Vocabulary.of(examples.table, rows, settings.least_feature_count)
        self._encoder = Encoder(self._vocabulary, examples.table)
        self._encoded = self._encoder.encode_all(rows)
        self._scorer = self._fit(self._encoded, examples.labels[rows])

    def _fit(self, encoded: csr_array, labels: Mask) -> Scorer:
        undisputed = labels.all() or not labels.any() or not encoded.shape[1]
        return (Unanimous() if undisputed else self._settings.scorer()).fit(
            as_numbers(encoded), labels
        )

    def constraint(self) -> Constraint:
        if not isinstance(self._scorer, Linear):
            return Constraint(self._vocabulary, self._scorer)
        sizes = np.abs(self._scorer.weights)
        columns = np.flatnonzero(sizes > np.sort(sizes)[:-MOST_WEIGHTS].max(initial=0))
        return Constraint(self._vocabulary.only(columns), Linear(self._scorer.weights[columns]))

    def held_out_scores(self, rows: Ids) -> Floats:
        """Each row is scored by a fit to the other folds. Without folds, by the fit itself."""
        labels, folds = self._examples.labels[self._rows], self._examples.folds
        scorers = dict.fromkeys(np.unique(folds[rows]).tolist(), self._scorer)
        for fold in scorers if self._settings.folds else ():
            others = folds[self._rows] != fold
            scorers[fold] = self._fit(self._encoded[others], labels[others])
        scores = np.zeros(len(folds), np.float32)
        fitted = (
            (self._rows[part], as_numbers(self._encoded[part])) for part in batches(len(self._rows))
        )
        for some, encoded in chain(fitted, self._encoder.encode(np.setdiff1d(rows, self._rows))):
            for fold, scorer in scorers.items():
                held = np.flatnonzero(folds[some] == fold)
                if len(held):
                    scores[some[held]] = scorer.score(encoded[held])
        return scores[rows]
