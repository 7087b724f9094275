"""Gathers the scores of one step, and fills the blanks of its rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from logicgraph.graph.arrays import NO_IDS, Floats, Ids, Mask, concatenate
from logicgraph.language.core import Sort
from logicgraph.language.rules import CONFIDENCE, OPEN, Declarations
from logicgraph.learning.encoding.features import Features
from logicgraph.learning.encoding.table import Table
from logicgraph.learning.scorers.classifiers import DEFAULT, recipes
from logicgraph.rewriting.choose import Occurrences, by_rule
from logicgraph.rewriting.rivals import Rivals

MOST_VALUES = 3
"""That one occurrence of an open rule offers to `choose`."""
LEAST_LEAD = -0.5
"""A value that scores less is not offered."""


class Scoreboard:
    def __init__(self, found: Sequence[Occurrences], task: Declarations, share: bool) -> None:
        self._found, self._task = found, task
        declared = recipes(task.classifiers)
        self.recipes = {
            name: declared.get(name, declared[DEFAULT])
            for name in dict.fromkeys(str(some.rule.scorer) for some in found)
        }
        sees_all = any(recipe.sees_all for recipe in self.recipes.values())
        self.table = Table(found, Features(found[0].matches.shard, task, sees_all), share)
        self._is_plain = np.repeat([not s.rule.blanks for s in found], np.diff(self.table.bounds))
        plain = [some if not some.rule.blanks else some.rows(NO_IDS) for some in found]
        self._rivals = Rivals(plain, task.groups)
        self._scores = np.zeros(self.table.count, np.float32)
        self._open: list[tuple[Ids, Ids, Floats]] = []

    def rows_by_scorer(self) -> Iterator[tuple[str, Ids]]:
        wanted = ~self._is_plain
        wanted[self._is_plain] = ~self._rivals.needless()
        for name in self.recipes:
            bounds = self.table.bounds
            own = (n for n, some in enumerate(self._found) if some.rule.scorer == name)
            rows = concatenate([np.arange(bounds[n], bounds[n + 1]) for n in own])
            yield name, rows[wanted[rows]]

    def enter(self, name: str, rows: Ids, scores: Floats, texts: Sequence[str | None]) -> None:
        """The scores of an open rule have a column for each of `texts`."""
        if not len(rows):
            return
        threshold = self.recipes[name].threshold
        if scores.ndim == 1:
            self._scores[rows] = scores - threshold
            return
        values = self.table.shard.symbols.add_all(texts)
        if values[0]:  # The gold always had a value, so the best one is written.
            nothing = np.minimum(scores.max(axis=1, keepdims=True) - 0.1, -1)
        else:
            nothing, scores, values = scores[:, :1], scores[:, 1:], values[1:]
        best = np.argsort(-scores, axis=1, kind="stable")[:, :MOST_VALUES]
        leads = (np.take_along_axis(scores, best, axis=1) - nothing) / 2 - threshold
        at, places = np.nonzero(leads > LEAST_LEAD)
        self._open.append((rows[at], values[best[at, places]], leads[at, places]))

    def result(self) -> "Scored":
        if not any(some.rule.blanks for some in self._found):
            return Scored(self._found, self._rivals, self._scores, np.arange(self.table.count))
        is_closed = [OPEN not in some.rule.blanks for some in self._found]
        closed = np.flatnonzero(np.repeat(is_closed, np.diff(self.table.bounds)))
        parts = [(closed, np.zeros_like(closed), self._scores[closed]), *self._open]
        rows, values, scores = map(concatenate, zip(*parts, strict=True))
        order = np.argsort(rows, kind="stable")
        rows, values, scores = rows[order], values[order], scores[order]
        filled = []
        for some, (start, stop) in zip(self._found, pairwise(self.table.bounds), strict=True):
            own = slice(*np.searchsorted(rows, [start, stop]))
            raw = scores[own] + self.recipes[str(some.rule.scorer)].threshold
            filled.append(_filled(some.rows(rows[own] - start), values[own], raw))
        return Scored(filled, Rivals(filled, self._task.groups), scores, rows)


@dataclass(frozen=True)
class Scored:
    """An occurrence of an open rule is here once for each value that it offers."""

    occurrences: Sequence[Occurrences]
    rivals: Rivals
    raw: Floats
    rows: Ids
    """Of the table."""

    @property
    def scores(self) -> list[Floats]:
        return by_rule(self.rivals.relative(self.raw), self.occurrences)

    def are_right(self, wanted: Ids) -> Mask:
        """`wanted` has, for each row of the table, 0 if the rule is wrong and else its value."""
        offered = [
            some.matches[OPEN] if OPEN in some.rule.blanks else np.ones(len(some), int)
            for some in self.occurrences
        ]
        return np.asarray(concatenate(offered) == wanted[self.rows])


def confidence_of(scores: Floats) -> Floats:
    """The probability of being right: the squared hinge loss is least where the score is 2p - 1."""
    return np.clip((1 + scores) / 2, 0, 1)


def _filled(some: Occurrences, values: Ids, scores: Floats) -> Occurrences:
    matches, blanks = some.matches, some.rule.blanks
    columns = {**matches.columns, OPEN: values}
    if CONFIDENCE in blanks:
        rounded = confidence_of(scores.astype(float)).round(3)
        columns[CONFIDENCE] = matches.shard.symbols.from_numbers(rounded)
    sorts = matches.query.sorts + (Sort.VALUE,) * len(blanks)
    query = replace(matches.query, outputs=matches.query.outputs + blanks, sorts=sorts)
    return Occurrences(some.rule, replace(matches, query=query, columns=columns))
