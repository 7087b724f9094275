"""How a model decides in one step: what an edit competed with, and on what evidence."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from logicgraph.engine.columnar.solver import Columnar
from logicgraph.graph.applying import Applied, apply
from logicgraph.graph.arrays import Floats, Ids, concatenate, find_rows, mask_of
from logicgraph.graph.edits import Batch
from logicgraph.language.rules import OPEN, Rule
from logicgraph.learning.encoding.table import OccurrenceTable
from logicgraph.learning.model.constraints import Constraint, Constraints
from logicgraph.learning.model.evidence import Evidence, evidence_at, structure_at
from logicgraph.learning.scorers.latent_structures import Part
from logicgraph.rewriting.choose import Occurrences
from logicgraph.rewriting.competition import compete
from logicgraph.rewriting.conflicts import Claims, contested
from logicgraph.rewriting.proposals import propose


class Contest:
    """The scored *offers* of one step, numbered end to end through its rules.

    An offer is an occurrence or, if its rule leaves a value open, an occurrence with one value.
    """

    def __init__(self, found: Sequence[Occurrences], constraints: Constraints) -> None:
        board = constraints.scoreboard(found)
        self._constraints, self._table, self.scored = constraints, board.table, board.result()
        self._bounds = np.cumsum([0, *map(len, self.scored.occurrences)])
        self.is_idle = self.scored.rivals.idle
        """The offers that change nothing, such as those of a keep rule."""
        self.scores_by_rule = self.scored.scores
        self.scores = np.where(self.is_idle, 0, concatenate(self.scores_by_rule))
        """Measured against leaving things as they are."""

    def offers(self, applied: Occurrences) -> Ids:
        """The numbers of some occurrences of one rule."""
        n = [found.rule for found in self.scored.occurrences].index(applied.rule)
        rows = find_rows(applied.matches.table(), self.scored.occurrences[n].matches.table())
        return np.asarray(self._bounds[n] + rows)

    def rule(self, offer: int) -> Rule:
        return self._place(offer)[0].rule

    def bound(self, offer: int, slot: str) -> int:
        """The node or edge that an offer has in a slot."""
        return int(self._table.objects[slot][self.scored.rows[offer]])

    def result(self, offer: int) -> Applied:
        """What an offer would do on its own, with the removal of what it replaces."""
        batch, _ = self._competition
        return apply(batch.only(mask_of(np.array([offer]), batch.bundle_count)))

    def rivals(self, offer: int) -> list[int]:
        """The offers that cannot be taken along with this one, the best first."""
        _, (offers, keys, values) = self._competition
        claims = np.flatnonzero(offers == offer)
        clashes = [offers[(keys == keys[n]) & (values != values[n])] for n in claims]
        other_values = np.flatnonzero(self.scored.rows == self.scored.rows[offer])
        rivals = np.setdiff1d(concatenate([other_values, *clashes]), offer)
        return list(map(int, rivals[np.lexsort([-self.scored.raw[rivals], -self.scores[rivals]])]))

    def evidence(self, offer: int) -> Iterator[tuple[int, Evidence]]:
        """The features behind an offer's score, each beside the offer that has it.

        The score is half the lead over the best idle rival, if there is one, so the features of
        that one count against it.
        """
        idle = [rival for rival in self.rivals(offer) if self.is_idle[rival]]
        shares = {offer: 0.5, idle[0]: -0.5} if idle else {offer: 1.0}
        for owner, share in shares.items():
            for found in evidence_at(*self._as_scored(owner)):
                yield owner, found._replace(weight=share * found.weight)

    def structure(self, offer: int) -> list[Part]:
        """The hidden structure by which an offer was scored, if any."""
        return structure_at(*self._as_scored(offer))

    def _as_scored(self, offer: int) -> tuple[OccurrenceTable, int, Constraint, str | None]:
        """The table and row of an offer, the constraint that scored it, and its value."""
        found, row = self._place(offer)
        is_open = OPEN in found.rule.blanks
        value = found.matches.shard.symbols[found.matches[OPEN][row]] if is_open else None
        constraint = self._constraints.scorers[str(found.rule.scorer)]
        return self._table, int(self.scored.rows[offer]), constraint, value

    def _place(self, offer: int) -> tuple[Occurrences, int]:
        n = int(np.searchsorted(self._bounds, offer, side="right")) - 1
        return self.scored.occurrences[n], offer - int(self._bounds[n])

    @cached_property
    def _competition(self) -> tuple[Batch, Claims]:
        """A bundle for each offer, and those of their claims that meet a different one."""
        batch, exact = Batch(self.scored.occurrences[0].matches.shard), []
        for found in filter(len, self.scored.occurrences):
            exact += [batch.bundle_count + np.arange(len(found))] if found.is_exact else []
            propose(batch, found.rule, found.matches)
        groups = self._constraints.task.groups
        return batch, contested(compete(batch, groups, Columnar, concatenate(exact)))


class Referee:
    """The `Scoring` of some constraints, which keeps the contest of the latest step."""

    latest: Contest

    def __init__(self, constraints: Constraints) -> None:
        self._constraints = constraints

    def score(self, found: Sequence[Occurrences]) -> tuple[Sequence[Occurrences], list[Floats]]:
        self.latest = Contest(found, self._constraints)
        return self.latest.scored.occurrences, self.latest.scores_by_rule
