"""Walks two corpora side by side."""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

import numpy as np

from logicgraph.compare.alignment import differ_in_words
from logicgraph.errors import CorpusError
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import Part, assemble

LEAST_SIMILARITY = 0.5
"""Of the letters of two sentences that count as one sentence, split into words in two ways."""


def paired(lefts: Iterable[Shard], rights: Iterable[Shard]) -> Iterator[tuple[Shard, Shard]]:
    """Shards with the same sentences and one symbol table, however the corpora are cut up."""
    others = (Part(shard, np.arange(shard.graph_count)) for shard in rights)
    rest, done = next(others, None), 0
    for left in lefts:
        parts, missing = [], left.graph_count
        while missing and rest:
            parts.append(Part(rest.shard, rest.graphs[:missing]))
            unused, missing = rest.graphs[missing:], missing - len(parts[-1].graphs)
            rest = Part(rest.shard, unused) if len(unused) else next(others, None)
        count = left.graph_count - missing
        if count:
            right = assemble(parts, left.symbols)
            _check(
                assemble([Part(left, np.arange(count))], left.symbols) if missing else left,
                right,
                done,
            )
        if missing:
            raise _unpaired(done + count, left, count)
        yield left, right
        done += count
    if rest:
        raise _unpaired(done, rest.shard, int(rest.graphs[0]))


def _check(left: Shard, right: Shard, done: int) -> None:
    for graph in np.flatnonzero(differ_in_words(left, right)).tolist():
        ours, theirs = ("".join(s.text(graph).lower().split())[:2000] for s in (left, right))
        if ours != theirs and SequenceMatcher(None, ours, theirs, False).ratio() < LEAST_SIMILARITY:
            raise CorpusError(
                f"the corpora do not pair up: their sentences number {done + graph + 1} differ",
                hint=f"    {left.describe(graph)}\n    {right.describe(graph)}",
            )


def _unpaired(count: int, longer: Shard, graph: int) -> CorpusError:
    return CorpusError(
        f"the corpora do not pair up: one ends after {count} sentences",
        hint=f"the other goes on with the {longer.describe(graph)}",
    )
