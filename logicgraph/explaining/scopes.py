"""Notices a pattern that looks into another sentence, where each sentence is a graph of its own."""

from dataclasses import dataclass
from functools import lru_cache

from logicgraph.errors import SpellingWarning
from logicgraph.formats.documents import SENTENCE
from logicgraph.graph.shard import Shard
from logicgraph.language import core
from logicgraph.language.core import Compare, Get, Query


@dataclass
class ScopeCheck:
    """For a query that `compares_sentences`. Stand-off graphs are documents in either scope."""

    has_seen_sentences: bool = False

    def see(self, shard: Shard) -> None:
        self.has_seen_sentences |= shard.layout.format != "standoff"

    def fresh(self) -> "ScopeCheck":
        return ScopeCheck()

    def merge(self, other: "ScopeCheck") -> None:
        self.has_seen_sentences |= other.has_seen_sentences

    def warnings(self) -> list[Warning]:
        cause = "the pattern compares the sentences of two nodes, but a match is in one sentence"
        hint = 'give --scope document (scope="document" in Python)'
        return [SpellingWarning(f"{cause}; {hint}")] if self.has_seen_sentences else []


@lru_cache(maxsize=256)
def compares_sentences(query: Query) -> bool:
    """Whether it asks more of the `sentence` of two nodes than that they are the same."""
    for atom in (atom for atom in core.atoms(query.body) if isinstance(atom, Compare)):
        sides = atom.left, atom.right
        parts = (part for side in sides for part in core.subexpressions(side))
        nodes = {part.object for part in parts if isinstance(part, Get) and part.name == SENTENCE}
        is_equation = atom.operator == "=" and all(isinstance(side, Get) for side in sides)
        if len(nodes) > 1 and not is_equation:
            return True
    return False
