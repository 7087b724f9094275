"""The three kinds of candidate rule (Jijkoun 5.4): change an attribute, add, and remove."""

from collections.abc import Iterator
from dataclasses import dataclass

from logicgraph.learning.mining.additions import additions, linked_additions
from logicgraph.learning.mining.changes import changes
from logicgraph.learning.mining.mismatches import Mismatches, SubgraphKind
from logicgraph.learning.mining.removals import removals
from logicgraph.learning.mining.sketches import Candidates


@dataclass(frozen=True)
class Extractor:
    """Extracts the candidates of each mismatch, in the groups that the steps of a round take."""

    mismatches: Mismatches
    generalise: bool
    """Whether to make more general rules too. Otherwise a rule is a mismatch as it stands."""

    def changes(self) -> Iterator[Candidates]:
        return changes(self.mismatches, self.generalise)

    def linked_nodes(self) -> Iterator[Candidates]:
        """Additions to a phrase tree that bring a link, such as a trace with its antecedent."""
        return linked_additions(self.mismatches)

    def structure(self, of: SubgraphKind | None = None) -> Iterator[Candidates]:
        """Additions and removals: of subgraphs with nodes, of lone edges, or of both."""
        yield from additions(self.mismatches, self.generalise, of)
        yield from removals(self.mismatches, self.generalise, of)
