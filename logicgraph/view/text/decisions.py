"""Why a model made an edit: the rule's match, its rivals, and the features that decided."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice

import polars as pl

from logicgraph.learning.encoding.names import RULE_SLOT, WRITES, in_words, is_declared
from logicgraph.learning.model.contests import Contest
from logicgraph.learning.model.evidence import Evidence
from logicgraph.learning.model.scoreboard import confidence_of
from logicgraph.learning.model.stored import StoredModel
from logicgraph.learning.scorers.latent_structures import worded
from logicgraph.rewriting.choose import Occurrences
from logicgraph.view.names import Names
from logicgraph.view.text.features import Weighted, Worded, feature_lines, with_their_firsts
from logicgraph.view.text.proofs import Explainer, Explanation
from logicgraph.view.text.structures import Hidden, structure, structure_lines
from logicgraph.view.text.terminal import printable
from logicgraph.view.text.wording import Wording

MOST_RIVALS = 3
"""Of those that would change something."""
PROVISIONAL = "the score is for the place alone, and a later rule may change this"
DECIMALS = 6
"""To which two weights must agree to be the same."""


@dataclass(frozen=True)
class Rival:
    """What could have been done in the place of an edit. Without edits, it is to change nothing."""

    rule: str
    score: float
    edits: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.score:+.2f}  {self.rule}: {', '.join(self.edits) or 'no change'}"


@dataclass(frozen=True, kw_only=True)
class ScoredExplanation(Explanation):
    """The explanation of an edit by a trained rule."""

    rule: str
    score: float
    confidence: float
    provisional: tuple[str, ...]
    """The attributes of what the rule adds that the score does not vouch for."""
    rivals: list[Rival]
    """The best first."""
    features_for: Weighted
    features_against: Weighted
    """What each adds to the lead over the best rival, or over no change if that is better."""
    hidden: list[Hidden] = field(default_factory=list)
    """The structure that the classifier `latent` chose."""

    def __str__(self) -> str:
        why_at_all = "; it makes better edits legal" if self.score <= 0 else ""
        lines = [f"  score    {self.score:+.2f}  confidence {self.confidence:.2f}{why_at_all}"]
        lines += [f"  provisional {name}: {PROVISIONAL}" for name in self.provisional]
        lines += [f"  rival    {rival}" for rival in self.rivals]
        lines += structure_lines(self.hidden)
        lines += feature_lines(self.features_for, self.features_against)
        return "\n".join([super().__str__(), *printable(pl.Series(lines))])


class Decisions:
    """Explains what one trained rule has done in a shard of one graph."""

    def __init__(
        self, applied: Occurrences, contest: Contest, model: StoredModel, most_features: int
    ) -> None:
        self._applied, self._contest = applied, contest
        self._most_features = most_features
        self._declared = {feature.name for feature in model.program.features}
        record = model.records.get(applied.rule.name)
        self._provisional = (*record.provisional.values,) if record and record.provisional else ()
        shard = applied.matches.shard
        self._explainer, self._wording = Explainer(shard), Wording(shard, Names(shard))
        self._in_words = cache(self._wording.of)

    def __iter__(self) -> Iterator[ScoredExplanation]:
        contest, rule = self._contest, self._applied.rule
        for row, offer in enumerate(contest.offers(self._applied).tolist()):
            if not (match := self._explainer.edit(rule, self._applied.matches, row)):
                continue
            edits, rivals = self._edits(offer), contest.rivals(offer)
            runner_up = rivals[0] if rivals and contest.scores[rivals[0]] > 0 else None
            features = list(self._features(offer, runner_up))
            yield ScoredExplanation(
                match.sentence,
                match.text,
                match.proof,
                edits,
                rule=rule.name,
                score=float(contest.scores[offer]),
                confidence=float(confidence_of(contest.scores[offer])),
                provisional=self._provisional,
                rivals=self._rivals(rivals, edits),
                features_for=self._strongest([f for f in features if f.weight > 0]),
                features_against=self._strongest([f for f in features if f.weight < 0]),
                hidden=structure(worded(contest.structure(offer), self._in_words)),
            )

    def _edits(self, offer: int) -> tuple[str, ...]:
        return tuple(self._wording.edits(self._contest.result(offer)))

    def _rivals(self, offers: list[int], made: tuple[str, ...]) -> list[Rival]:
        """The best few that differ in what they do, and the best that changes nothing."""
        contest = self._contest

        def rival(offer: int, edits: tuple[str, ...]) -> Rival:
            return Rival(contest.rule(offer).name, float(contest.scores[offer]), edits)

        changes: dict[tuple[str, ...], Rival] = {}
        for offer in (offer for offer in offers if not contest.is_idle[offer]):
            if len(changes) == MOST_RIVALS:
                break
            edits = self._edits(offer)
            # Rivals for one head all remove the old edge, which tells nothing.
            own = tuple(edit for edit in edits if edit not in made)
            changes.setdefault(edits, rival(offer, own or edits))
        idle = islice((rival(offer, ()) for offer in offers if contest.is_idle[offer]), 1)
        return sorted([*idle, *changes.values()], key=lambda rival: -rival.score)

    def _features(self, offer: int, runner_up: int | None) -> Iterator[Worded]:
        """What each fact of the sentence adds to the offer's score, less that of the runner-up."""
        weights = defaultdict[tuple[str, bool], float](float)
        signs = {offer: 1} if runner_up is None else {offer: 1, runner_up: -1}
        for scored, sign in signs.items():
            for owner, found in self._contest.evidence(scored):
                words = self._feature_in_words(owner, found)
                weights[words, is_declared(found.feature, self._declared)] += sign * found.weight
        for (words, is_own), weight in weights.items():
            rounded = round(weight, DECIMALS)
            yield Worded(words, rounded, fingerprint=rounded, is_declared=is_own)

    def _feature_in_words(self, offer: int, found: Evidence) -> str:
        slot, name = found.slot, found.feature
        if found.is_latent:  # its variables are bound in the hidden structure
            return in_words(slot, name, self._declared)
        if slot == RULE_SLOT and self._contest.is_idle[offer] and (kept := WRITES.fields(name)):
            return f"the old value is {kept['value']}"
        return in_words(slot, name, self._declared, partial(self._object, offer))

    def _object(self, offer: int, slot: str) -> str:
        if slot == RULE_SLOT:
            return self._contest.rule(offer).name
        return self._in_words(self._contest.bound(offer, slot))

    def _strongest(self, features: list[Worded]) -> Weighted:
        """Of features with one sign. Each takes in the weights of those that only repeat it."""
        sums: dict[str, float] = defaultdict(float)
        for feature, first in with_their_firsts(sorted(features, key=lambda f: -abs(f.weight))):
            sums[first.words] += feature.weight
        return sorted(sums.items(), key=lambda item: -abs(item[1]))[: self._most_features]
