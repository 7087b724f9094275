"""Trains the constraints of the rules of a step (Jijkoun 5.6.2)."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from logicgraph.graph.arrays import Floats, Ids, Mask, repeat_numbers
from logicgraph.language.rules import OPEN, Declarations
from logicgraph.learning.encoding.table import OccurrenceTable, Sites
from logicgraph.learning.encoding.vocabulary import (
    NO_FEATURES,
    Encoder,
    Vocabulary,
    as_numbers,
    batches,
)
from logicgraph.learning.examples import Labels
from logicgraph.learning.heap import release_free_memory
from logicgraph.learning.model.constraints import Constraint
from logicgraph.learning.model.scoreboard import Scoreboard, Scored
from logicgraph.learning.pieces import Pieces
from logicgraph.learning.scorers.base import FittedScorer, Unanimous
from logicgraph.learning.scorers.linear import Linear
from logicgraph.learning.scorers.misses import settled, warn_of_unknown_labels
from logicgraph.learning.scorers.recipes import Recipe, recipe_for
from logicgraph.learning.settings import Settings
from logicgraph.rewriting.choose import Occurrences

FEW_FOLDS, MANY_NODES = 3, 20_000
"""With much data, a fit to two thirds of it is nearly as good as one to all."""
FIRST_SAMPLE = 20_000
FIRST_SAMPLE_PER_RULE_AND_LABEL = 600
MOST_EXAMPLES = 250_000
"""Bounds the memory of a fit."""
MOST_HARD_ENTRIES, PROBE = 10_000_000, 3_000
"""With more entries in its hard rows, by a probe of so many, a scorer is fitted in pieces."""
PIECE_ENTRIES, MOST_COLUMNS = 10_000_000, 4_000_000
"""Bound the memory of a fit in pieces."""
MOST_WEIGHTS = 1_500_000
"""Of a linear scorer. The smallest go."""
MARGIN = 0.9
"""An example is hard if the fit to the first sample is less sure than this of its label."""
CERTAIN = 1.5
"""An example that the fit to the first sample scores this far from 0 is not scored again."""


class TrainedStep(NamedTuple):
    """The constraints of a step's rules, and the scores of their occurrences."""

    constraints: dict[str, Constraint]
    scored: Scored
    is_held_out: bool
    """Whether the scores come from fits that have not seen the sentence, or need not."""
    without_fold: list[dict[str, Constraint]]
    """For each fold, the constraints that were fitted to the others. All scorers have these folds,
    or else there are none."""
    has_folds: bool = True
    """Whether all the scorers were cross-validated."""


def train(
    found: Sequence[Occurrences],
    labels: Labels,
    task: Declarations,
    settings: Settings,
    needs_scores: bool,
) -> TrainedStep:
    """Fit each scorer of some competing rules. One that has folds gives scores in any case."""
    release_free_memory()
    declared = settings.recipes(task)
    recipes = {str(matched.rule.scorer): recipe_for(matched.rule, declared) for matched in found}
    board = Scoreboard(found, task, settings.share)
    if not any(map(_is_expensive, recipes.values())):  # those may ask for more features
        board.table.features.forget()
    release_free_memory()
    for slot in board.table.slots.values():
        _ = slot.block.matrix, slot.block.quantities  # built now, and not by two threads at once
    release_free_memory()
    is_open = {occurrences.rule.scorer: OPEN in occurrences.rule.blanks for occurrences in found}
    trainings = {
        name: _Training(board.table, labels, rows, is_open[name], recipes[name], settings)
        for name, rows in board.rows_by_scorer()
    }
    results = _run_all(list(trainings.values()), needs_scores)
    release_free_memory()
    constraints = {}
    for (name, training), (constraint, scores) in zip(trainings.items(), results, strict=True):
        constraints[name] = constraint
        board.enter(name, training.rows, scores, constraint.values)
    all_have_folds = all(training.fold_count for training in trainings.values())
    counts = {training.fold_count for training in trainings.values()}
    without_fold = [
        {name: t.without_fold.get(fold, constraints[name]) for name, t in trainings.items()}
        for fold in range(counts.pop() if len(counts) == 1 else 0)
    ]
    is_held_out = all_have_folds or not settings.folds
    return TrainedStep(constraints, board.result(), is_held_out, without_fold, all_have_folds)


def fold_count(recipe: Recipe, settings: Settings, node_count: int) -> int:
    """The folds in which a scorer is cross-validated on a corpus of that size, or 0."""
    if recipe.folds is not None:
        return recipe.folds
    if _is_expensive(recipe):
        return 0
    return min(settings.folds, FEW_FOLDS) if node_count > MANY_NODES else settings.folds


def _is_expensive(recipe: Recipe) -> bool:
    return recipe.kind is not None and recipe.kind.IS_EXPENSIVE


class _Training:
    """The training of one scorer, on its rows of a table."""

    def __init__(
        self,
        table: OccurrenceTable,
        labels: Labels,
        rows: Ids,
        is_open: bool,
        recipe: Recipe,
        settings: Settings,
    ) -> None:
        self.table, self.rows, self.recipe, self.settings = table, rows, recipe, settings
        self.kind = recipe.kind or Linear
        self.least_count = settings.least_feature_count if recipe.least is None else recipe.least
        self.fold_count = fold_count(recipe, settings, len(table.shard.nodes))
        self.without_fold: dict[int, Constraint] = {}
        """What `run` has fitted to all folds but one, for the folds that needed it."""
        self._wanted, self._irrelevant = labels.wanted, labels.irrelevant[rows]
        self._usable = np.flatnonzero(~self._irrelevant | self._irrelevant.all())
        """Places in `rows`. If all are irrelevant, they still teach that the rule is wrong."""
        self._values: Ids | None = None
        """For an open rule, the values that the gold has, in alphabetical order."""
        if is_open:
            values = np.unique(labels.wanted[rows[self._usable]])
            self._values = values[np.argsort(table.shard.symbols.alphabetical(values))]
        numbers = [] if self._values is None else self._values.tolist()
        self.texts = [table.shard.symbols[value] for value in numbers]
        warn_of_unknown_labels(recipe.options, self.texts)

    def labels(self, rows: Ids) -> Mask:
        """The labels of some rows of the table, as a scorer takes them."""
        wanted = self._wanted[rows]
        return wanted > 0 if self._values is None else wanted[:, None] == self._values

    def zero_scores(self, count: int) -> Floats:
        return np.zeros(count if self._values is None else (count, len(self._values)), np.float32)

    def run(self, needs_scores: bool) -> tuple[Constraint, Floats]:
        """The constraint, and the rows' scores from scorers that were not fitted to them.

        Most occurrences are plain cases. A first fit on a sample finds those that are not, and only
        those join the sample: the others would be no support vectors anyway.
        """
        table, rows = self.table, self.rows
        if not len(rows):
            return Constraint(NO_FEATURES, Unanimous(np.full(1, -1.0))), np.zeros(0)
        random = np.random.default_rng(self.settings.seed)
        sample = self._first_sample(random)
        rest = np.setdiff1d(np.arange(len(rows)), sample)
        scores = self.zero_scores(len(rows))
        fit = _Fit(self, rows[sample])
        if self._is_too_hard(fit, rest):
            piece_size = int(PIECE_ENTRIES / fit.entries_per_row) + 1
            del fit
            return self._run_in_pieces(piece_size, random)
        if len(rest) and not _is_expensive(self.recipe):
            scores[rest] = fit.constraint().scores(table, rows[rest])
            hard = rest[self._are_hard(rest, scores[rest])]
            if len(hard):
                # Not the hardest, if there are too many: those are mostly the noise.
                most = MOST_EXAMPLES if self.recipe.examples is None else self.recipe.examples
                sample = np.sort(random.permutation(np.append(sample, hard))[:most])
                del fit  # frees its matrix before the next is built
                fit = _Fit(self, rows[sample])
        if needs_scores or self.fold_count:
            # Which rows are scored again must not depend on their labels, or scores would flatter.
            uncertain = _least_per_row(np.abs(scores)) < CERTAIN
            scores[uncertain] = fit.held_out_scores(rows[uncertain])
        constraint, texts = fit.constraint(), self.texts
        self.without_fold = {n: replace(c, values=texts) for n, c in fit.without_fold.items()}
        del fit
        release_free_memory()
        return Constraint(constraint.vocabulary.with_names(table), constraint.scorer, texts), scores

    def _are_hard(self, places: Ids, scores: Floats) -> Mask:
        margins = np.where(self.labels(self.rows[places]), scores, -scores)
        return (_least_per_row(margins) < MARGIN) & ~self._irrelevant[places]

    def _is_too_hard(self, fit: "_Fit", rest: Ids) -> bool:
        """Whether the hard cases, by a probe of them, are better not held in one matrix.

        A task that has options for its classifier has chosen them for a single fit.
        """
        recipe, entries = self.recipe, len(rest) * fit.entries_per_row
        is_default = self.kind is Linear and not recipe.options and recipe.examples is None
        if entries <= MOST_HARD_ENTRIES or not (
            is_default and self.fold_count and self._values is None
        ):
            return False
        probe = rest[:: len(rest) // PROBE + 1]
        hard = self._are_hard(probe, fit.constraint().scores(self.table, self.rows[probe]))
        return bool(hard.mean() * entries > MOST_HARD_ENTRIES)

    def _run_in_pieces(self, size: int, random: np.random.Generator) -> tuple[Constraint, Floats]:
        """As `run`, from all the rows, of which so many are encoded at a time."""
        table, rows = self.table, self.rows
        counted = np.sort(random.permutation(rows[self._usable])[:MOST_EXAMPLES])
        vocabulary = Vocabulary.of(table, counted, self.least_count, MOST_COLUMNS)
        release_free_memory()
        encoder, folds = Encoder(vocabulary, table), table.graphs[rows] % self.fold_count
        pieces = Pieces(encoder, rows, self.labels(rows), ~self._irrelevant, folds, size, random)
        scorers = pieces.fit_folds(self.fold_count, len(vocabulary.features))
        self.without_fold = {n: Constraint(vocabulary, s) for n, s in enumerate(scorers)}
        scorer, scores = pieces.fit_all(scorers)
        constraint = _pruned(vocabulary, scorer)
        return replace(constraint, vocabulary=constraint.vocabulary.with_names(table)), scores

    def _first_sample(self, random: np.random.Generator) -> Ids:
        """Places in `rows`. Each rule and label gives an example in turn, so the rare are in."""
        usable = random.permutation(self._usable)
        if _is_expensive(self.recipe):
            return np.sort(usable[: self.recipe.examples])
        rules = np.searchsorted(self.table.bounds, self.rows[usable], side="right")
        turns = repeat_numbers([rules, self._wanted[self.rows[usable]]])
        size = min(FIRST_SAMPLE, int((turns < FIRST_SAMPLE_PER_RULE_AND_LABEL).sum()))
        return np.sort(usable[np.argsort(turns, kind="stable")[:size]])


def _least_per_row(scores: Floats) -> Floats:
    return np.asarray(scores if scores.ndim == 1 else scores.min(axis=1))


def _pruned(vocabulary: Vocabulary, scorer: FittedScorer) -> Constraint:
    """A linear scorer keeps only its largest weights, and the features that have one."""
    if not isinstance(scorer, Linear):
        return Constraint(vocabulary, scorer)
    sizes = np.abs(scorer.weights[scorer.weights != 0])
    sizes.sort()
    largest_dropped = sizes[:-MOST_WEIGHTS].max(initial=0)
    is_kept = (scorer.weights > largest_dropped) | (scorer.weights < -largest_dropped)
    columns = np.flatnonzero(is_kept.reshape(len(is_kept), -1).any(axis=1))
    weights = scorer.weights[columns] * is_kept[columns]
    return Constraint(vocabulary.only(columns), Linear(weights, scorer.bias))


def _run_all(trainings: Sequence[_Training], needs_scores: bool) -> list[tuple[Constraint, Floats]]:
    """Linear scorers go two at a time: one is encoded while the solver works on the other."""
    if len(trainings) == 1 or any(training.kind is not Linear for training in trainings):
        return [training.run(needs_scores) for training in trainings]
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(lambda training: training.run(needs_scores), trainings))


class _Fit:
    """A vocabulary and a scorer, fitted to a sample of a training's rows."""

    def __init__(self, training: _Training, rows: Ids) -> None:
        self._training, self._table, self._rows = training, training.table, rows
        self._vocabulary = Vocabulary.of(self._table, rows, training.least_count)
        self._encoder = Encoder(self._vocabulary, self._table)
        self._encoded = self._encoder.encode_all(rows)
        self.entries_per_row = self._encoded.nnz / len(rows)
        self._scorer = self._fit(self._encoded, rows)
        self.without_fold: dict[int, Constraint] = {}

    def _fit(self, encoded: csr_array, rows: Ids) -> FittedScorer:
        training = self._training
        labels = training.labels(rows)
        if (labels == labels[:1]).all() or not encoded.shape[1]:
            return Unanimous.of(labels)
        examples = as_numbers(encoded), labels, Sites(self._table, rows)
        options = settled(training.kind, *examples, training.recipe.options, training.texts)
        return training.kind.fit(*examples, options)

    def constraint(self) -> Constraint:
        return _pruned(self._vocabulary, self._scorer)

    def held_out_scores(self, rows: Ids) -> Floats:
        """Each row is scored by a fit to the other folds. Without folds, by the fit itself."""
        scorers = {
            fold: self._fit_without(fold) if self._training.fold_count else self._scorer
            for fold in np.unique(self._folds(rows)).tolist()
        }
        self.without_fold = {n: _pruned(self._vocabulary, s) for n, s in scorers.items()}
        # The rows of the sample are encoded already.
        of_sample = (
            (self._rows[part], as_numbers(self._encoded[part])) for part in batches(len(self._rows))
        )
        of_others = self._encoder.encode(np.setdiff1d(rows, self._rows))
        all_rows = np.union1d(rows, self._rows)
        scores = self._training.zero_scores(len(all_rows))
        for batch, encoded in chain(of_sample, of_others):
            folds, places = self._folds(batch), np.searchsorted(all_rows, batch)
            for fold, scorer in scorers.items():
                if len(held := np.flatnonzero(folds == fold)):
                    sites = Sites(self._table, batch[held])
                    scores[places[held]] = scorer.score(encoded[held], sites)
        return scores[np.searchsorted(all_rows, rows)]

    def _folds(self, rows: Ids) -> Ids:
        """The fold of each row, which is that of its sentence."""
        return self._table.graphs[rows] % max(self._training.fold_count, 1)

    def _fit_without(self, fold: int) -> FittedScorer:
        others = self._folds(self._rows) != fold
        return self._fit(self._encoded[others], self._rows[others])
