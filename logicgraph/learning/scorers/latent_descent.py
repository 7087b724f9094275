"""Coordinate descent (Liu 4.3.3): fit weights to a row of each bag, choose the rows anew, repeat.

Unlike in Liu, a wrong bag keeps the rows that it has offered. With its latest alone the weights
swing: each round pushes one of its rows down, and lets the last come up again.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import csr_array, vstack

from logicgraph.graph.arrays import Floats, Ids, Mask
from logicgraph.learning.scorers.latent_bags import Bags, Picks

Solver: TypeAlias = Callable[[csr_array, Mask, Floats], tuple[Floats, float]]
"""The weights and bias of a linear SVM, from rows, their labels and their shares of the cost."""
FAR = 1.25
"""A wrong row with a wider margin is left out, until it comes near again."""
MOST_ROUNDS = 30
LEAST_GAIN = 0.005
"""The share of the held-out loss by which a round must improve on the one before."""


class Examples(NamedTuple):
    """Rows of bags. Those of one bag that lie inside the margin share its cost."""

    rows: csr_array
    bags: Ids
    shares: Floats


class Fit(NamedTuple):
    weights: Floats
    bias: float
    rounds: int
    """How often the rows had been chosen anew."""


class Round(NamedTuple):
    """A fit, what it was fitted to, and the score that it gives each bag.

    Round 0 knows only the first row of each bag, and so scores that. The others score the best.
    """

    fit: Fit
    examples: Examples
    scores: Floats


@dataclass(frozen=True)
class Descent:
    """Sets the `right` bags against the others."""

    bags: Bags
    solve: Solver
    tolerance: float
    """By how much a row must beat those that its bag has offered."""
    start: Picks | None = None
    """The rows of round 0, if not the first."""

    def fit(self, right: Mask, rounds: int) -> Fit:
        """After so many rounds, or when no bag has a better row."""
        for latest in islice(self.rounds(right), rounds + 1):
            fit = latest.fit
        return fit

    def fit_while_it_helps(self, right: Mask, held_out: Mask) -> Fit:
        """After the number of rounds that is best for the bags that are held out (Liu 4.5.4).

        Those then join the others for one last fit.
        """
        if not all(0 < right[part].sum() < part.sum() for part in (held_out, ~held_out)):
            return self.fit(right, rounds=0)
        best = best_round(self.rounds(right, held_out), right, held_out)
        return self._fitted(best.examples, right, best.fit.rounds)

    def rounds(self, right: Mask, held_out: Mask | None = None) -> Iterator[Round]:
        """The rounds from 0 on. Bags that are held out choose rows too, but no fit gets those."""
        examples = self._firsts
        for number in count():
            fit = self._fitted(examples, right, number, held_out)
            weights = fit.weights.astype(examples.rows.dtype)
            known = examples.rows @ weights + fit.bias
            if not number:
                yield Round(fit, examples, known)
            scores, picks = self.bags.search(weights)
            scores = scores + fit.bias
            if number:
                yield Round(fit, examples, scores)

            best_known = np.full(len(right), -np.inf, known.dtype)
            np.maximum.at(best_known, examples.bags, known)
            is_near = right | (scores > -FAR)
            is_better = is_near & (scores > best_known + self.tolerance)
            if not is_better.any():
                return
            stays = np.where(right[examples.bags], ~is_better[examples.bags], known > -FAR)
            if right[bags := np.append(examples.bags[stays], np.flatnonzero(is_better))].all():
                return
            rows = [examples.rows[stays], self.bags.rows_at(np.flatnonzero(is_better), picks)]
            inside = np.bincount(bags, np.append(known[stays], scores[is_better]) > -1)
            examples = Examples(vstack(rows, "csr"), bags, 1 / np.maximum(inside, 1)[bags])
            del rows, picks

    @cached_property
    def _firsts(self) -> Examples:
        bags, every = self.bags, np.arange(len(self.bags))
        picks = self.start or bags.search(np.zeros(bags.rows.shape[1], np.float32))[1]
        return Examples(bags.rows_at(every, picks), every, np.ones(len(bags)))

    def _fitted(
        self, examples: Examples, right: Mask, rounds: int, held_out: Mask | None = None
    ) -> Fit:
        rows, bags, shares = examples
        if held_out is not None:
            shares = shares * ~held_out[bags]  # liblinear drops the rows without a share
        indices = (part.astype(np.int32, copy=False) for part in (rows.indices, rows.indptr))
        rows = csr_array((rows.data, *indices), rows.shape)
        return Fit(*self.solve(rows, right[bags], shares), rounds)


def best_round(rounds: Iterator[Round], right: Mask, held_out: Mask) -> Round:
    """The round with the least loss on some bags. They are taken for as long as that falls.

    Round 1 is the first to search, and may well be worse than round 0.
    """
    best, least, before = None, np.inf, np.inf
    for latest in islice(rounds, MOST_ROUNDS + 1):
        if (now := loss(latest.scores[held_out], right[held_out])) < least:
            best, least = latest, now
        if latest.fit.rounds > 1 and now > before * (1 - LEAST_GAIN):
            break
        before = now
    assert best
    return best


def loss(scores: Floats, right: Mask) -> float:
    """The squared hinge loss. It moves with each example, as the accuracy of a rare label does not.

    >>> loss(np.array([2.0, 0.5, 1.0]), np.array([True, True, False]))
    4.25
    """
    return float((np.maximum(1 - np.where(right, scores, -scores), 0) ** 2).sum())
