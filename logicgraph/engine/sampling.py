"""Which of a corpus's matches are wanted: the first ones, a sample, or some of those in turn.

Each match has its *number* in corpus order, and a sample gives each number a random *lot*. The
matches with the lowest lots are drawn, and so a draw depends on nothing but the seed and the order.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from hashlib import blake2b
from operator import index
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from logicgraph.engine.answers import GRAPH, Answers
from logicgraph.errors import LimitError
from logicgraph.graph.arrays import Ids, concatenate, mask_of, ranges

Item = TypeVar("Item")
Made = TypeVar("Made")

SLACK = 1.25
"""A draw holds so many times the rows of its sample before it drops those that have lost."""
LOTS_AT_ONCE = 2**18


class Sample(NamedTuple):
    size: int
    salt: int

    def lots(self, numbers: Ids) -> NDArray[np.uint64]:
        """The numbers of SplitMix64 at these places. No two are equal."""
        lots: NDArray[np.uint64]
        lots = numbers.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(self.salt)
        lots = (lots ^ lots >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
        lots = (lots ^ lots >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
        lots ^= lots >> np.uint64(31)
        return lots

    def drawn(self, numbers: Ids) -> Ids:
        """Those of some ascending numbers that have the lowest lots."""
        if len(numbers) <= self.size:
            return numbers
        lots = self.lots(numbers)
        return numbers.compress(lots < np.partition(lots, self.size)[self.size])


@dataclass(frozen=True)
class Choice:
    """The calls of `head` and `sample` on some matches."""

    first: int | None = None
    """How many matches of the corpus come into question."""
    sample: Sample | None = None
    then: tuple[int | Sample, ...] = ()
    """The heads and samples that are taken of the sample."""

    def head(self, count: int | None) -> "Choice":
        if count is None:
            return self
        count = max(index(count), 0)
        if self.sample:
            return replace(self, then=(*self.then, count))
        return Choice(count if self.first is None else min(count, self.first))

    def sampled(self, size: int, seed: int) -> "Choice":
        if (size := index(size)) < 0:
            raise LimitError(f"the size of a sample cannot be negative, and {size} is")
        # A sample of a sample has other lots, even with the same seed.
        turn = len(self.then) + 1 if self.sample else 0
        salt = blake2b(f"{index(seed)} {turn}".encode(), digest_size=8).digest()
        sample = Sample(size, int.from_bytes(salt))
        if self.sample:
            return replace(self, then=(*self.then, sample))
        return replace(self, sample=sample)

    @property
    def most(self) -> int | None:
        """How many matches are chosen if the corpus has enough, or None for all."""
        if not self.sample:
            return self.first
        steps = (step for step in (self.first, self.sample, *self.then) if step is not None)
        return min(step.size if isinstance(step, Sample) else step for step in steps)

    def taken(
        self,
        items: Iterable[Item],
        count: Callable[[Item], int],
        view: Callable[[Item, Ids], Made],
        thin: Callable[[Made, Ids], Made],
    ) -> Iterator[Made]:
        """A view of each item's chosen matches. Items are read once, and no further than needed.

        `view` gets the places, among an item's matches, of those that may yet be chosen. Only what
        it makes is kept, and `thin` leaves some rows of that when later matches have lower lots.
        """
        held: list[tuple[Ids, Made]] = []  # each view, after the numbers of its matches
        drawn, held_rows = np.zeros(0, int), 0
        for item, numbers in self._numbered(items, count):
            if not self.sample:
                yield view(item, numbers - numbers[0])
                continue
            drawn = self.sample.drawn(np.concatenate([drawn, numbers]))
            if len(candidates := drawn[drawn >= numbers[0]]):
                held.append((candidates, view(item, candidates - numbers[0])))
            if (held_rows := held_rows + len(candidates)) > SLACK * len(drawn):
                held, held_rows = list(_thinned(held, drawn, thin)), len(drawn)
        for step in self.then:
            rows = np.arange(len(drawn))
            drawn = drawn[step.drawn(rows) if isinstance(step, Sample) else rows[:step]]
        yield from (made for _, made in _thinned(held, drawn, thin))

    def among(self, total: int) -> Ids:
        """The numbers of the chosen matches, if there are so many in all."""
        blocks = (np.arange(n, min(n + LOTS_AT_ONCE, total)) for n in range(0, total, LOTS_AT_ONCE))
        at: Callable[[Ids, Ids], Ids] = np.take
        return concatenate(list(self.taken(blocks, len, at, at)))

    def _numbered(
        self, items: Iterable[Item], count: Callable[[Item], int]
    ) -> Iterator[tuple[Item, Ids]]:
        """Each item that has matches in question, with their numbers."""
        start = 0
        for item in items if self.most != 0 else ():
            stop = start + count(item)
            stop = stop if self.first is None else min(stop, self.first)
            if stop > start:
                yield item, np.arange(start, stop)
            if (start := stop) == self.first:
                return


def _thinned(
    held: Iterable[tuple[Ids, Made]], drawn: Ids, thin: Callable[[Made, Ids], Made]
) -> Iterator[tuple[Ids, Made]]:
    """What is left of some views when only the drawn matches count."""
    for numbers, made in held:
        start, stop = np.searchsorted(drawn, [numbers[0], numbers[-1] + 1])
        if len(left := drawn[start:stop].copy()):
            yield left, thin(made, np.searchsorted(numbers, left))


def picked(answers: Answers, places: Ids) -> Answers:
    """The answers at some ascending places of their order. Only their graphs are sorted."""
    if places[-1] == len(places) - 1:
        return answers.first(len(places))
    counts = np.bincount(answers[GRAPH])
    ends = np.cumsum(counts)
    graphs = np.unique(np.searchsorted(ends, places, side="right"))
    near = answers.rows(mask_of(graphs, len(counts))[answers[GRAPH]]).in_order()
    _, their_places = ranges(ends[graphs] - counts[graphs], counts[graphs])
    return near.rows(np.searchsorted(their_places, places))
