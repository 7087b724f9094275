"""The trained constraints of rules, which score their occurrences."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from logicgraph.graph.arrays import Floats, Ids, concatenate
from logicgraph.language.rules import Declarations
from logicgraph.learning.encoding.table import OccurrenceTable, Sites
from logicgraph.learning.encoding.vocabulary import Encoder, Vocabulary
from logicgraph.learning.model.scoreboard import Scoreboard
from logicgraph.learning.scorers.base import FittedScorer
from logicgraph.rewriting.choose import Occurrences


@dataclass(frozen=True)
class Constraint:
    """A fitted scorer, with the features that its columns stand for."""

    vocabulary: Vocabulary
    scorer: FittedScorer
    values: Sequence[str | None] = ()
    """What an open rule may write. None, if it is there, comes first and stands for no edit."""

    def scores(self, table: OccurrenceTable, rows: Ids) -> Floats:
        batches = Encoder(self.vocabulary, table).encode(rows)
        scores = [self.scorer.score(encoded, Sites(table, batch)) for batch, encoded in batches]
        return concatenate(scores)


@dataclass(frozen=True)
class Constraints:
    """All the constraints of a model: the `Scoring` that a rewriter asks."""

    scorers: Mapping[str, Constraint]
    """By the name that rules are `trained by`."""
    task: Declarations
    share: bool

    def score(self, found: Sequence[Occurrences]) -> tuple[Sequence[Occurrences], list[Floats]]:
        scored = self.scoreboard(found).result()
        return scored.occurrences, scored.scores

    def scoreboard(self, found: Sequence[Occurrences]) -> Scoreboard:
        """The board of a step, with all scores entered."""
        # A model without quantities may be from before there were any, and know 0.5 as a category.
        measures = any(constraint.vocabulary.measures for constraint in self.scorers.values())
        board = Scoreboard(found, self.task, self.share, measures)
        for name, rows in board.rows_by_scorer():
            constraint = self.scorers[name]
            board.enter(name, rows, constraint.scores(board.table, rows), constraint.values)
        return board
