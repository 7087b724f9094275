"""Walks two corpora side by side."""

from collections.abc import Iterable, Iterator, Set
from difflib import SequenceMatcher

import numpy as np

from logicgraph.compare.alignment import differ_in_words
from logicgraph.errors import CorpusError
from logicgraph.formats.layers import unfolded
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import Part, assemble, select

MOST_LETTERS = 2000
"""Only so many letters of a sentence are compared."""
LEAST_SIMILARITY = 0.5
"""How alike the letters of two sentences must be for them to count as the same sentence."""


def paired(
    lefts: Iterable[Shard],
    rights: Iterable[Shard],
    respelled: bool = False,
    types: Set[str] = frozenset(),
) -> Iterator[tuple[Shard, Shard]]:
    """Shards with the same sentences and one symbol table, however the corpora are cut up.

    They have the tokens and the mentions as nodes, if those are among the `types`.
    """
    lefts, rights = ((unfolded(shard, types) for shard in side) for side in (lefts, rights))
    others = (Part(shard, np.arange(shard.graph_count)) for shard in rights if shard.graph_count)
    rest, check = next(others, None), _PairingCheck(respelled)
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


def _letters(shard: Shard, graph: int) -> str:
    return "".join(shard.text(graph).lower().split())[:MOST_LETTERS]


class _PairingCheck:
    """Notices when two corpora stop having the same sentences.

    They often part before that is plain, as where one cuts a sentence in two. So an error blames
    the first of the pairs in a row whose letters differ.
    """

    def __init__(self, respelled: bool) -> None:
        self._respelled, self._seen = respelled, 0
        self._differing = range(0)
        """The numbers of the latest pairs in a row whose letters differ."""
        self._first_differing = ""

    def see(self, left: Shard, right: Shard) -> None:
        """Check the next pairs of sentences."""
        for graph in np.flatnonzero(differ_in_words(left, right, self._respelled)).tolist():
            left_text, right_text = _letters(left, graph), _letters(right, graph)
            if left_text == right_text:
                continue
            number = self._seen + graph
            if not self._differs_up_to(number):
                self._differing = range(number, number)
                self._first_differing = f"    {left.describe(graph)}\n    {right.describe(graph)}"
            self._differing = range(self._differing.start, number + 1)
            if SequenceMatcher(None, left_text, right_text, False).ratio() < LEAST_SIMILARITY:
                raise self._parted()
        self._seen += left.graph_count

    def ended(self, longer: Shard, graph: int) -> CorpusError:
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
