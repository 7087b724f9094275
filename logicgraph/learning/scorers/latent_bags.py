"""Bags of rows, held as a product of independent choices instead of being listed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from logicgraph.graph.arrays import Floats, Ids


@dataclass(frozen=True)
class BagChoice:
    """A choice that the bags above make: each takes a row from a bag in its group of `options`."""

    groups: Ids
    """For each bag above, its group, or -1 if it has nothing to choose."""
    starts: Ids
    """The first option of each group. No group is empty."""
    options: "Bags"

    @cached_property
    def owners(self) -> Ids:
        """The group of each option."""
        sizes = np.diff(self.starts, append=len(self.options))
        return np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)


@dataclass(frozen=True)
class Bags:
    """Sets of feature rows. A bag holds every sum of its own row and one row from each choice.

    So three choices among 20 rows make a bag of 8,000, whose best is found by scoring 60.

    >>> bags = Bags.listed(csr_array([[1.0, 0], [0, 1], [1, 1]]), sizes=np.array([2, 1]))
    >>> bags.scores(np.array([1.0, 3])).tolist()
    [3.0, 4.0]
    >>> bags.best(np.array([1.0, 3])).toarray().tolist()
    [[0.0, 1.0], [1.0, 1.0]]
    """

    rows: csr_array
    choices: Sequence[BagChoice] = ()

    @classmethod
    def listed(cls, rows: csr_array, sizes: Ids) -> "Bags":
        """Bags that list their rows: each has the next so many of them."""
        choice = BagChoice(np.arange(len(sizes)), np.cumsum(sizes) - sizes, cls(rows))
        return cls(csr_array((len(sizes), rows.shape[1])), [choice])

    def __len__(self) -> int:
        return int(self.rows.shape[0])

    def scores(self, weights: Floats) -> Floats:
        """The score of each bag's best row, under a vector or under each column of a matrix."""
        scores = np.asarray(self.rows @ weights)
        for choice in self.choices:
            best = np.maximum.reduceat(choice.options.scores(weights), choice.starts)
            scores += _with_zero(best)[choice.groups]
        return scores

    def best(self, weights: Floats) -> csr_array:
        """The best row of each bag. Of equals it is the first, so zeros give the first of all."""
        return self._rows_at(np.arange(len(self)), self._search(weights)[1])

    def _search(self, weights: Floats) -> tuple[Floats, "_Picks"]:
        scores, picks = np.asarray(self.rows @ weights), _Picks()
        for choice in self.choices:
            below, further = choice.options._search(weights)
            best = np.maximum.reduceat(below, choice.starts)
            winners = np.flatnonzero(below == best[choice.owners])
            picks.append((winners[np.searchsorted(winners, choice.starts)], further))
            scores += _with_zero(best)[choice.groups]
        return scores, picks

    def _rows_at(self, bags: Ids, picks: "_Picks") -> csr_array:
        rows = self.rows[bags]
        for choice, (winners, further) in zip(self.choices, picks, strict=True):
            groups = choice.groups[bags]
            taken = choice.options._rows_at(winners[groups[groups >= 0]], further)
            bounds = taken.indptr[np.append([0], np.cumsum(groups >= 0))]
            rows = rows + csr_array((taken.data, taken.indices, bounds), rows.shape)
        return rows


class _Picks(list[tuple[Ids, "_Picks"]]):
    """For each choice, the best option of every group, and the picks within the options."""


def _with_zero(scores: Floats) -> Floats:
    """The scores and a last one of 0, which the group -1 picks."""
    return np.concatenate([scores, np.zeros((1, *scores.shape[1:]), scores.dtype)])
