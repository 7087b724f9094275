"""Pairs the sentences of two corpora by their place."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

import numpy as np

from logicgraph.compare.alignment import differ_in_words
from logicgraph.errors import CorpusError
from logicgraph.formats import UNORDERED
from logicgraph.graph.arrays import NO_IDS, Ids
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import Part, assemble, select

MOST_LETTERS = 2000
"""Only so many letters of a sentence are compared."""
LEAST_SIMILARITY = 0.5
"""How alike the letters of two sentences must be for them to count as the same sentence."""


@dataclass(frozen=True)
class Stretch:
    """The sentences that stand at the same places of both corpora. One side may end early."""

    left: Shard
    right_parts: list[Part]
    respelled: bool

    @cached_property
    def right(self) -> Shard:
        return assemble(self.right_parts or [Part(self.left, NO_IDS)], self.left.symbols)

    @property
    def pair_count(self) -> int:
        return min(self.left.graph_count, self.right.graph_count)

    @cached_property
    def changed(self) -> Ids:
        """The pairs whose words differ."""
        count = self.pair_count
        if not count:
            return NO_IDS
        left, right = (
            side if side.graph_count == count else select(side, np.arange(count))
            for side in (self.left, self.right)
        )
        return np.flatnonzero(differ_in_words(left, right, self.respelled))


def side_by_side(
    lefts: Iterable[Shard], rights: Iterable[Shard], respelled: bool
) -> Iterator[Stretch]:
    """A stretch for each left shard, and then one for each right shard that remains."""
    others = (Part(shard, np.arange(shard.graph_count)) for shard in rights if shard.graph_count)
    rest = next(others, None)
    for left in (shard for shard in lefts if shard.graph_count):
        parts, missing = [], left.graph_count
        while missing and rest:
            parts.append(Part(rest.shard, rest.graphs[:missing]))
            unused, missing = rest.graphs[missing:], missing - len(parts[-1].graphs)
            rest = Part(rest.shard, unused) if len(unused) else next(others, None)
        yield Stretch(left, parts, respelled)
    while rest:
        yield Stretch(select(rest.shard, NO_IDS), [rest], respelled)
        rest = next(others, None)


def letters(shard: Shard, graph: int) -> str:
    text = shard.comment("text")[graph] if shard.layout.format in UNORDERED else None
    return "".join((text or shard.text(graph)).lower().split())[:MOST_LETTERS]


def are_alike(text: str, other: str) -> bool:
    """Whether the `letters` of two sentences make them versions of one."""
    return text == other or SequenceMatcher(None, text, other, False).ratio() >= LEAST_SIMILARITY


class PositionCheck:
    """Notices when two corpora stop having the same sentences.

    They often part before that is plain, as where one cuts a sentence in two. So an error blames
    the first of the pairs in a row whose letters differ.
    """

    def __init__(self) -> None:
        self._seen = 0
        self._differing = range(0)
        """The numbers of the latest pairs in a row whose letters differ."""
        self._first_differing = ""

    def error_in(self, stretch: Stretch) -> CorpusError | None:
        """Why the next stretch does not pair up, if it does not."""
        left, right = stretch.left, stretch.right
        for graph in stretch.changed.tolist():
            left_text, right_text = letters(left, graph), letters(right, graph)
            if left_text == right_text:
                continue
            number = self._seen + graph
            if not self._differs_up_to(number):
                self._differing = range(number, number)
                self._first_differing = f"    {left.describe(graph)}\n    {right.describe(graph)}"
            self._differing = range(self._differing.start, number + 1)
            if not are_alike(left_text, right_text):
                return self._parted()
        self._seen += stretch.pair_count
        if left.graph_count == right.graph_count:
            return None
        return self._ended(max(left, right, key=lambda side: side.graph_count), stretch.pair_count)

    def _ended(self, longer: Shard, graph: int) -> CorpusError:
        """The error for a corpus that ends while the `longer` one goes on with `graph`."""
        if self._differs_up_to(self._seen):
            return self._parted()
        return CorpusError(
            f"the corpora do not pair up: one ends after {self._seen} sentences",
            hint=f"the other goes on with the {longer.describe(graph)}",
        )

    def _differs_up_to(self, number: int) -> bool:
        return number - 1 in self._differing

    def _parted(self) -> CorpusError:
        number = self._differing.start + 1
        return CorpusError(
            f"the corpora do not pair up: their sentences number {number} differ",
            hint=self._first_differing,
        )


def paired_by_position(
    lefts: Iterable[Shard], rights: Iterable[Shard]
) -> Iterator[tuple[Shard, Shard]]:
    """Shards with the same sentences, of corpora in which none may be missing or out of place."""
    check = PositionCheck()
    for stretch in side_by_side(lefts, rights, respelled=False):
        if error := check.error_in(stretch):
            raise error
        yield stretch.left, stretch.right
