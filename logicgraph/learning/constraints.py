"""Trains the constraints of rules (Jijkoun 5.6.2), and scores occurrences with them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from logicgraph.graph.arrays import Floats, Ids, Mask, concatenate, mask_of, repeat_numbers
from logicgraph.language.rules import Group, Named
from logicgraph.learning.features import Features
from logicgraph.learning.scorers import Linear, Scorer, Unanimous
from logicgraph.learning.settings import Settings
from logicgraph.learning.table import Table
from logicgraph.learning.vocabulary import Encoder, Vocabulary
from logicgraph.rewriting.choose import Occurrences
from logicgraph.rewriting.rivals import Rivals

BATCH_ROWS = 10_000
FIRST_SAMPLE = 600
"""Examples per rule and label."""
MOST_HARD = 150_000
"""The examples that may join the first sample, which bounds the memory of a fit."""
MARGIN = 1.0
NEGLIGIBLE = 0.01
"""The share of a scorer's squared weights that is dropped: the smallest, which are most of them."""


@dataclass(frozen=True)
class Constraint:
    vocabulary: Vocabulary
    scorer: Scorer

    def scores(self, table: Table, rows: Ids) -> Floats:
        encoder = Encoder(self.vocabulary, table)
        batches = np.split(rows, range(BATCH_ROWS, len(rows), BATCH_ROWS))
        return concatenate([self.scorer.score(encoder.encode(batch)) for batch in batches])

    def trimmed(self) -> "Constraint":
        if not isinstance(self.scorer, Linear):
            return self
        squares = np.square(self.scorer.weights, dtype=float)
        rising = np.sort(squares)
        least = rising[np.searchsorted(np.cumsum(rising), NEGLIGIBLE * rising.sum())]
        columns = np.flatnonzero((squares >= least) & (squares > 0))
        return Constraint(self.vocabulary.only(columns), Linear(self.scorer.weights[columns]))


@dataclass(frozen=True)
class Constraints:
    """By the name of the scorer that rules are `trained by`."""

    scorers: Mapping[str, Constraint]
    features: Sequence[Named]
    share: bool
    groups: Sequence[Group] = ()

    def scores(self, occurrences: Sequence[Occurrences]) -> list[Floats]:
        table = Table(
            occurrences, Features(occurrences[0].matches.shard, self.features), self.share
        )
        rivals = Rivals(occurrences, self.groups)
        scores = np.zeros(table.count, np.float32)
        for name, rows in rows_by_scorer(occurrences, ~rivals.needless()):
            scores[rows] = self.scorers[name].scores(table, rows)
        return by_rule(rivals.relative(scores), occurrences)


def by_rule(rows: Ids, occurrences: Sequence[Occurrences]) -> list[Ids]:
    return np.split(rows, np.cumsum([len(some) for some in occurrences])[:-1])


def rows_by_scorer(occurrences: Sequence[Occurrences], wanted: Mask) -> Iterator[tuple[str, Ids]]:
    names = np.array([some.rule.scorer for some in occurrences])
    for name in dict.fromkeys(names.tolist()):
        rows = np.flatnonzero(np.repeat(names == name, [len(s) for s in occurrences]) & wanted)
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
        margins = np.where(labels, scores, -scores)
        hard = np.flatnonzero(~sample & ~moot & (margins < MARGIN))
        if len(hard):
            sample[hard[np.argsort(margins[hard], kind="stable")[:MOST_HARD]]] = True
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
