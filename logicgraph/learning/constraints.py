"""Trains the constraints of rules (Jijkoun 5.6.2), and scores occurrences with them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from logicgraph.graph.arrays import Floats, Ids, Mask, concatenate, mask_of, repeat_numbers
from logicgraph.language.rules import Named
from logicgraph.learning.features import Features
from logicgraph.learning.scorers import Linear, Scorer, Unanimous
from logicgraph.learning.settings import Settings
from logicgraph.learning.table import Table
from logicgraph.learning.vocabulary import Encoder, Vocabulary
from logicgraph.rewriting.choose import Occurrences

BATCH_ROWS = 10_000
FIRST_SAMPLE = 600
"""Examples per rule and label."""
MARGIN = 1.0


@dataclass(frozen=True)
class Constraint:
    vocabulary: Vocabulary
    scorer: Scorer

    def scores(self, table: Table, rows: Ids) -> Floats:
        encoder = Encoder(self.vocabulary, table)
        batches = np.split(rows, range(BATCH_ROWS, len(rows), BATCH_ROWS))
        return concatenate([self.scorer.score(encoder.encode(batch)) for batch in batches])

    def trimmed(self) -> "Constraint":
        """Without the columns that have no weight."""
        if not isinstance(self.scorer, Linear):
            return self
        columns = np.flatnonzero(self.scorer.weights)
        return Constraint(self.vocabulary.only(columns), Linear(self.scorer.weights[columns]))


@dataclass(frozen=True)
class Constraints:
    """By the name of the scorer that rules are `trained by`."""

    scorers: Mapping[str, Constraint]
    features: Sequence[Named]
    share: bool

    def scores(self, occurrences: Sequence[Occurrences]) -> list[Floats]:
        table = Table(
            occurrences, Features(occurrences[0].matches.shard, self.features), self.share
        )
        scores = np.zeros(table.count, np.float32)
        for name, rows in rows_by_scorer(occurrences, table):
            scores[rows] = self.scorers[name].scores(table, rows)
        return np.split(scores, table.bounds[1:-1])


def rows_by_scorer(occurrences: Sequence[Occurrences], table: Table) -> Iterator[tuple[str, Ids]]:
    names = np.array([some.rule.scorer for some in occurrences])
    for name in dict.fromkeys(names.tolist()):
        rows = np.flatnonzero(np.repeat(names == name, np.diff(table.bounds)))
        if len(rows):
            yield name, rows


def train(
    table: Table, rows: Ids, labels: Mask, moot: Mask, folds: Ids, settings: Settings
) -> tuple[Constraint, Floats]:
    """A constraint for some rows, and their scores from scorers that did not see their fold.

    Most occurrences are plain cases. A first fit on a sample finds those that are not, and only
    those join the sample: the others would be no support vectors anyway.
    """
    labels, moot, folds = labels[rows], moot[rows], folds[rows]
    rule = np.searchsorted(table.bounds, rows, side="right")
    shuffled = np.random.default_rng(settings.seed).permutation(np.flatnonzero(~moot))
    sample = mask_of(
        shuffled[repeat_numbers([rule[shuffled], labels[shuffled]]) < FIRST_SAMPLE], len(rows)
    )
    sample[0] |= not sample.any()

    def fit() -> tuple[Constraint, csr_array]:
        vocabulary = Vocabulary.of(table, rows[sample], settings.least_feature_count)
        encoded = Encoder(vocabulary, table).encode(rows[sample])
        return Constraint(vocabulary, _fit(encoded, labels[sample], settings)), encoded

    constraint, encoded = fit()
    scores = np.zeros(len(rows), np.float32)
    if not sample.all():
        scores[~sample] = constraint.trimmed().scores(table, rows[~sample])
        hard = ~sample & ~moot & (np.where(labels, scores, -scores) < MARGIN)
        if hard.any():
            sample |= hard
            constraint, encoded = fit()
    if not settings.folds:
        scores[sample] = constraint.scorer.score(encoded)
    places, labels, folds = np.flatnonzero(sample), labels[sample], folds[sample]
    for fold in np.unique(folds) if settings.folds else []:
        held = folds == fold
        scorer = _fit(encoded[~held], labels[~held], settings)
        scores[places[held]] = scorer.score(encoded[held])
    return constraint.trimmed(), scores


def _fit(encoded: csr_array, labels: Mask, settings: Settings) -> Scorer:
    undisputed = labels.all() or not labels.any() or not encoded.shape[1]
    return (Unanimous() if undisputed else settings.scorer()).fit(encoded, labels)
