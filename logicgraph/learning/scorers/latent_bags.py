"""Bags of rows, held as a product of independent choices instead of being listed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, vstack

from logicgraph.graph.arrays import Floats, Ids, Mask


@dataclass(frozen=True)
class BagChoice:
    """A choice that the bags above make: each takes a row from a bag in its group of `options`."""

    groups: Ids
    """For each bag above, its group, or -1 if it has nothing to choose."""
    starts: Ids
    """The first option of each group. No group is empty."""
    options: "Bags"

    @classmethod
    def stacked(cls, parts: Sequence["BagChoice"]) -> "BagChoice":
        groups, starts, group_count, option_count = [], [], 0, 0
        for part in parts:
            groups.append(np.where(part.groups < 0, -1, part.groups + group_count))
            starts.append(part.starts + option_count)
            group_count += len(part.starts)
            option_count += len(part.options)
        options = Bags.stacked([part.options for part in parts])
        return cls(np.concatenate(groups), np.concatenate(starts), options)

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

    @classmethod
    def stacked(cls, parts: Sequence["Bags"]) -> "Bags":
        """The bags of several parts that have the same kinds of choice, end to end."""
        choices = map(BagChoice.stacked, zip(*(part.choices for part in parts), strict=True))
        return cls(vstack([part.rows for part in parts], "csr"), list(choices))

    def __len__(self) -> int:
        return int(self.rows.shape[0])

    def scores(self, weights: Floats, search: Mask | None = None) -> Floats:
        """The score of each bag's best row, under a vector or under each column of a matrix.

        If `search` marks some columns, the others give the score of the first row.
        """
        scores = np.asarray(self.rows @ weights)
        for choice in self.choices:
            below = choice.options.scores(weights, search)
            if search is None:
                best = np.maximum.reduceat(below, choice.starts)
            else:
                best = below[choice.starts]
                best[:, search] = np.maximum.reduceat(below[:, search], choice.starts)
            scores += _with_zero(best)[choice.groups]
        return scores

    def best(self, weights: Floats) -> csr_array:
        """The best row of each bag. Of equals it is the first, so zeros give the first of all."""
        return self.rows_at(np.arange(len(self)), self.search(weights)[1])

    def search(self, weights: Floats) -> tuple[Floats, "Picks"]:
        """The score of each bag's best row, and the options that make it up."""
        scores, picks = np.asarray(self.rows @ weights), Picks()
        for choice in self.choices:
            below, further = choice.options.search(weights)
            best = np.maximum.reduceat(below, choice.starts)
            winners = np.flatnonzero(below == best[choice.owners])
            picks.append((winners[np.searchsorted(winners, choice.starts)], further))
            scores += _with_zero(best)[choice.groups]
        return scores, picks

    def rows_at(self, bags: Ids, picks: "Picks") -> csr_array:
        """The rows that some bags have with these picks."""
        rows = self.rows[bags]
        for choice, (winners, further) in zip(self.choices, picks, strict=True):
            groups = choice.groups[bags]
            taken = choice.options.rows_at(winners[groups[groups >= 0]], further)
            bounds = taken.indptr[np.append([0], np.cumsum(groups >= 0))]
            rows = rows + csr_array((taken.data, taken.indices, bounds), rows.shape)
        return rows


class Picks(list[tuple[Ids, "Picks"]]):
    """For each choice, the best option of every group, and the picks within the options."""


def _with_zero(scores: Floats) -> Floats:
    """The scores and a last one of 0, which the group -1 picks."""
    return np.concatenate([scores, np.zeros((1, *scores.shape[1:]), scores.dtype)])
