"""Walks two corpora side by side."""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

import numpy as np

from logicgraph.compare.alignment import differ_in_words
from logicgraph.errors import CorpusError
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import Part, assemble, select

LEAST_SIMILARITY = 0.5
"""Of the letters of two sentences that count as one sentence, split into words in two ways."""


def paired(lefts: Iterable[Shard], rights: Iterable[Shard]) -> Iterator[tuple[Shard, Shard]]:
    """Shards with the same sentences and one symbol table, however the corpora are cut up."""
    others = (Part(shard, np.arange(shard.graph_count)) for shard in rights)
    rest, check = next(others, None), _Check()
    for left in lefts:
        parts, missing = [], left.graph_count
        while missing and rest:
            parts.append(Part(rest.shard, rest.graphs[:missing]))
            unused, missing = rest.graphs[missing:], missing - len(parts[-1].graphs)
            rest = Part(rest.shard, unused) if len(unused) else next(others, None)
        count = left.graph_count - missing
        if count:
            right = assemble(parts, left.symbols)
            check.see(select(left, np.arange(count)) if missing else left, right)
        if missing:
            raise check.ended(left, count)
        if count:
            yield left, right
    if rest:
        raise check.ended(rest.shard, int(rest.graphs[0]))


class _Check:
    """Corpora often part before that is plain, as where one cuts a sentence in two.

    So an error blames the first of the pairs in a row whose letters differ.
    """

    def __init__(self) -> None:
        self._seen = 0
        self._doubted = range(0)
        self._first_doubted = ""

    def see(self, left: Shard, right: Shard) -> None:
        for graph in np.flatnonzero(differ_in_words(left, right)).tolist():
            ours, theirs = ("".join(s.text(graph).lower().split())[:2000] for s in (left, right))
            if ours == theirs:
                continue
            number = self._seen + graph
            if not self._doubted_up_to(number):
                self._doubted = range(number, number)
                self._first_doubted = f"    {left.describe(graph)}\n    {right.describe(graph)}"
            self._doubted = range(self._doubted.start, number + 1)
            if SequenceMatcher(None, ours, theirs, False).ratio() < LEAST_SIMILARITY:
                raise self._parted()
        self._seen += left.graph_count

    def ended(self, longer: Shard, graph: int) -> CorpusError:
        if self._doubted_up_to(self._seen):
            return self._parted()
        return CorpusError(
            f"the corpora do not pair up: one ends after {self._seen} sentences",
            hint=f"the other goes on with the {longer.describe(graph)}",
        )

    def _doubted_up_to(self, number: int) -> bool:
        return number - 1 in self._doubted

    def _parted(self) -> CorpusError:
        return CorpusError(
            f"the corpora do not pair up: their sentences number {self._doubted.start + 1} differ",
            hint=self._first_doubted,
        )
