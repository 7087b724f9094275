"""Gathers the scores of one step, and fills the blanks of its rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from logicgraph.graph.arrays import NO_IDS, Floats, Ids, Mask, concatenate
from logicgraph.language.core import Sort
from logicgraph.language.rules import CONFIDENCE, OPEN, Declarations
from logicgraph.learning.encoding.features import Features
from logicgraph.learning.encoding.table import OccurrenceTable
from logicgraph.learning.scorers.recipes import recipe_for, recipes
from logicgraph.rewriting.choose import Occurrences, by_rule
from logicgraph.rewriting.rivals import Rivals

MOST_VALUES = 3
"""The most values that one occurrence of an open rule offers to `choose`."""
LEAST_LEAD = -0.5
"""A value that scores less is not offered."""
HOPELESS = -100
"""A value that scores less is not written, though it be the best."""


class Scoreboard:
    """Hands out the rows of a step's table to their scorers, and takes the scores back."""

    def __init__(
        self, found: Sequence[Occurrences], task: Declarations, share: bool, measures: bool = True
    ) -> None:
        # What a mined rule adds is mended by later steps, and an open value is a guess.
        exact = {rule for rule in task.trained_rules if not rule.blanks}
        self._found = [replace(matched, is_exact=matched.rule in exact) for matched in found]
        self._task = task
        rules = [occurrences.rule for occurrences in found]
        declared = recipes(task.classifiers, only_scoring=True)
        self.recipes = {str(rule.scorer): recipe_for(rule, declared) for rule in rules}
        sees_all = any(recipe.sees == "all" for recipe in self.recipes.values())
        features = Features(found[0].matches.shard, task, sees_all, measures)
        self.table = OccurrenceTable(found, features, share)
        self._is_plain = np.repeat([not rule.blanks for rule in rules], np.diff(self.table.bounds))
        """The rows whose edit is known before they are scored."""
        plain = [matched.rows(NO_IDS) if matched.rule.blanks else matched for matched in found]
        self._rivals = Rivals(plain, task.groups)
        self._scores = np.zeros(self.table.count, np.float32)
        self._open: list[tuple[Ids, Ids, Floats]] = []
        """What open rules offer: rows, values and scores."""

    def rows_by_scorer(self) -> Iterator[tuple[str, Ids]]:
        """The name of each scorer, and those of its rows that need a score."""
        wanted = ~self._is_plain
        wanted[self._is_plain] = ~self._rivals.needless()
        for name in self.recipes:
            bounds = self.table.bounds
            numbers = (n for n, matched in enumerate(self._found) if matched.rule.scorer == name)
            rows = concatenate([np.arange(bounds[n], bounds[n + 1]) for n in numbers])
            yield name, rows[wanted[rows]]

    def enter(self, name: str, rows: Ids, scores: Floats, texts: Sequence[str | None]) -> None:
        """Take the scores of some rows. An open rule's have a column for each of `texts`."""
        if not len(rows):
            return
        threshold = self.recipes[name].threshold
        if scores.ndim == 1:
            self._scores[rows] = scores - threshold
            return
        values = self.table.shard.symbols.add_all(texts)
        if values[0]:  # The gold always had a value, so the best one is written.
            nothing = np.clip(scores.max(axis=1, keepdims=True) - 0.1, HOPELESS, -1)
        else:
            nothing, scores, values = scores[:, :1], scores[:, 1:], values[1:]
        # A value's score is half its lead over doing nothing.
        best = _best_columns(scores, MOST_VALUES)
        leads = (np.take_along_axis(scores, best, axis=1) - nothing) / 2 - threshold
        at, places = np.nonzero(leads > LEAST_LEAD)
        self._open.append((rows[at], values[best[at, places]], leads[at, places]))

    def result(self) -> "Scored":
        """The occurrences with their scores, and with their blanks filled."""
        if not any(matched.rule.blanks for matched in self._found):
            return Scored(self._found, self._rivals, self._scores, np.arange(self.table.count))
        is_closed = [OPEN not in matched.rule.blanks for matched in self._found]
        closed = np.flatnonzero(np.repeat(is_closed, np.diff(self.table.bounds)))
        parts = [(closed, np.zeros_like(closed), self._scores[closed]), *self._open]
        rows, values, scores = map(concatenate, zip(*parts, strict=True))
        order = np.argsort(rows, kind="stable")
        rows, values, scores = rows[order], values[order], scores[order]
        filled = []
        for matched, (start, stop) in zip(self._found, pairwise(self.table.bounds), strict=True):
            of_rule = slice(*np.searchsorted(rows, [start, stop]))
            raw = scores[of_rule] + self.recipes[str(matched.rule.scorer)].threshold
            filled.append(_filled(matched.rows(rows[of_rule] - start), values[of_rule], raw))
        return Scored(filled, Rivals(filled, self._task.groups), scores, rows)


@dataclass(frozen=True)
class Scored:
    """The scored occurrences of a step. One of an open rule is here for each value it offers."""

    occurrences: Sequence[Occurrences]
    rivals: Rivals
    raw: Floats
    rows: Ids
    """The row of the table that each occurrence comes from."""

    @property
    def scores(self) -> list[Floats]:
        """For each rule, the scores measured against leaving things as they are."""
        return by_rule(self.rivals.relative(self.raw), self.occurrences)

    def are_right(self, wanted: Ids) -> Mask:
        """Which occurrences the gold agrees with, given `Labels.wanted` for the table's rows."""
        offered = [
            matched.matches[OPEN] if OPEN in matched.rule.blanks else np.ones(len(matched), int)
            for matched in self.occurrences
        ]
        return np.asarray(concatenate(offered) == wanted[self.rows])


def confidence_of(scores: Floats) -> Floats:
    """The probability of being right: the squared hinge loss is least where the score is 2p - 1.

    >>> confidence_of(np.array([-3.0, 0.0, 0.5])).tolist()
    [0.0, 0.5, 0.75]
    """
    return np.clip((1 + scores) / 2, 0, 1)


def _best_columns(scores: Floats, count: int) -> Ids:
    """Those of each row's highest scores, in order. To sort hundreds would take much longer.

    >>> _best_columns(np.array([[0.0, 2.0, 1.0, 2.0]]), 3).tolist()
    [[1, 3, 2]]
    """
    left, best = scores.copy(), np.zeros((len(scores), min(count, scores.shape[1])), int)
    for place in range(best.shape[1]):
        best[:, place] = left.argmax(axis=1)
        left[np.arange(len(left)), best[:, place]] = -np.inf
    return best


def _filled(matched: Occurrences, values: Ids, scores: Floats) -> Occurrences:
    """The occurrences with a column for each blank of their rule."""
    matches, blanks = matched.matches, matched.rule.blanks
    columns = {**matches.columns, OPEN: values}
    if CONFIDENCE in blanks:
        rounded = confidence_of(scores.astype(float)).round(3)
        columns[CONFIDENCE] = matches.shard.symbols.from_numbers(rounded)
    sorts = matches.query.sorts + (Sort.VALUE,) * len(blanks)
    query = replace(matches.query, outputs=matches.query.outputs + blanks, sorts=sorts)
    return replace(matched, matches=replace(matches, query=query, columns=columns))
