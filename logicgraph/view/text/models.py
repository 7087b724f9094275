"""The trained rules of a model, and the features behind them, in words."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice

from logicgraph.language.rules import AddEdge, AddNode, Rule
from logicgraph.learning.encoding.names import ALWAYS, in_words, is_declared
from logicgraph.learning.model.constraints import Constraint
from logicgraph.learning.model.evidence import Evidence, evidence, latent_evidence
from logicgraph.learning.model.records import RuleStatistics, listed
from logicgraph.learning.model.stored import StoredModel
from logicgraph.learning.scorers.latent import Latent
from logicgraph.view.text.features import Weighted, Worded, feature_lines, with_their_firsts
from logicgraph.view.text.structures import Hidden, bindings, structure, structure_lines

MOST_VALUES = 40
"""In a line of text. The data has all."""


@dataclass(frozen=True)
class Placement:
    """How a rule with provisional values fares if only the place of what it adds is judged."""

    count: int
    precision: float | None
    values: Mapping[str, Mapping[str, int]]
    """For each provisional attribute, the values that the gold has there, with their counts."""


@dataclass(frozen=True)
class RuleSummary:
    """A trained rule as `inspect` shows it. What the model did not store is None, or empty."""

    name: str
    text: str
    count: int | None = None
    """The edits in the training data that are right as the rule shows them."""
    precision: float | None = None
    """Of such edits, in percent. None if the rule made none when it was tried."""
    example: str | None = None
    features_for: Weighted = field(default_factory=list)
    features_against: Weighted = field(default_factory=list)
    occurrences: int | None = None
    """Of the pattern in the training data."""
    applied: int | None = None
    """The edits of which `precision` is a share."""
    is_held_out: bool | None = None
    """Whether those were made in sentences that the constraint had not seen."""
    values: Mapping[str, int] = field(default_factory=dict)
    """The count of an open rule, by value."""
    provisional: Placement | None = None
    counts_places: bool = False
    """An older model has counted where the rule adds something, whatever values the gold has."""
    rounds: Mapping[str, int] = field(default_factory=dict)
    """Those that the classifier `latent` took: by value, or under "" if the rule has none open."""
    hidden: list[Hidden] = field(default_factory=list)
    """The structure that it chooses for the example."""

    def __str__(self) -> str:
        text = re.sub(r"\n\s*", lambda _: "\n    ", self.text).replace("\n    =>", "\n =>")
        features = feature_lines(self.features_for, self.features_against)
        return "\n".join([text, *self._record_lines(), *features])

    def _record_lines(self) -> Iterator[str]:
        if self.count is None:
            return
        caveat = ", by place alone: the gold may have other values" if self.counts_places else ""
        yield f"  {self._figures(self.count, self.precision)}{caveat}"
        if self.values:
            values = listed(self.values, MOST_VALUES)
            yield f"  values   {values}; of {self.occurrences:,} occurrences"
        if self.rounds:
            yield f"  rounds   {_rounds_in_words(self.rounds)}"
        if self.example:
            yield f"  example  {self.example}"
        yield from structure_lines(self.hidden)
        if placement := self.provisional:
            for name, counts in placement.values.items():
                yield f"  provisional {name}: the gold has {listed(counts, MOST_VALUES)}"
            yield f"  by place alone: {self._figures(placement.count, placement.precision)}"

    def _figures(self, count: int, precision: float | None) -> str:
        where = "training" if self.is_held_out is False and precision is not None else "held-out"
        percent = "unknown" if precision is None else f"{precision:.1f}%"
        return f"count {count:,}, {where} precision {percent}"


def summaries(model: StoredModel, most_features: int) -> Iterator[RuleSummary]:
    declared = {feature.name for feature in model.program.features}
    for rule in model.trained_rules:
        constraint = model.scorers[str(rule.scorer)]
        found = evidence(rule, constraint)
        # The bias tells nothing of an occurrence, nor does a feature that all the examples have.
        constant = {feature.fingerprint for feature in found if feature.feature == ALWAYS}
        found = [feature for feature in found if feature.fingerprint not in constant]
        summary = RuleSummary(rule.name, rule.syntax.written)
        for kind in found, latent_evidence(constraint, model.program.features):
            speaking_for = (feature for feature in kind if feature.weight > 0)
            speaking_against = (feature for feature in reversed(kind) if feature.weight < 0)
            summary.features_for.extend(_first(speaking_for, most_features, declared))
            summary.features_against.extend(_first(speaking_against, most_features, declared))
        if record := model.records.get(rule.name):
            # Without `share`, rules were mined as in the thesis, and judged by all their values.
            is_general = model.share and rule not in model.task.trained_rules
            counts_places = record.occurrences is None and is_general and _adds_values(rule)
            summary = replace(_with_record(summary, record), counts_places=counts_places)
        is_alone = sum(other.scorer == rule.scorer for other in model.trained_rules) == 1
        yield _with_search(summary, constraint, is_alone)


def _with_search(summary: RuleSummary, constraint: Constraint, is_alone: bool) -> RuleSummary:
    """With what a latent scorer tells. Unless it serves other rules too, its example is shown."""
    scorer = constraint.scorer
    if not isinstance(scorer, Latent) or scorer.rounds is None:
        return summary
    numbers = {value: number for number, value in enumerate(constraint.values)} or {"": 0}
    values = [value for value in summary.values or [""] if value in numbers]
    rounds = {value: scorer.rounds_taken(numbers[value]) for value in values}
    example = scorer.example(numbers[values[0]]) if is_alone and values else None
    if not example or not example.parts:
        return replace(summary, rounds=rounds)
    nodes = bindings({**example.nodes, **({"?": values[0]} if values[0] else {})})
    text = f"{example.sentence}  {nodes}"
    return replace(summary, rounds=rounds, example=text, hidden=structure(example.parts))


def _rounds_in_words(rounds: Mapping[str, int]) -> str:
    """
    >>> _rounds_in_words({"": 2}), _rounds_in_words({"obj": 0, "iobj": 3, "obl": 0})
    ('2', 'iobj 3, and 0 for the other values')
    """
    searched = [f"{value} {count}".strip() for value, count in rounds.items() if count]
    others = ["and 0 for the other values"] * (len(searched) < len(rounds))
    return ", ".join([*searched, *others]) if searched else "0"


def _with_record(summary: RuleSummary, record: RuleStatistics) -> RuleSummary:
    def percent(correct: int) -> float | None:
        return 100 * correct / record.applied if record.applied else None

    placement = None
    if placed := record.provisional:
        placement = Placement(placed.count, percent(placed.correct), placed.values)
    return replace(
        summary,
        count=record.count,
        precision=percent(record.correct),
        example=record.example,
        occurrences=record.occurrences,
        applied=record.applied,
        is_held_out=None if record.occurrences is None else record.is_held_out,
        values=record.values,
        provisional=placement,
    )


def _adds_values(rule: Rule) -> bool:
    additions = (action for action in rule.actions if isinstance(action, AddNode | AddEdge))
    return any(action.attributes.keys() - {"type"} for action in additions)


def _first(features: Iterable[Evidence], count: int, declared: Collection[str]) -> Weighted:
    """So many of the features in words, without those that only repeat an earlier one."""
    worded = (
        Worded(in_words(slot, name, declared), weight, fingerprint, is_declared(name, declared))
        for slot, name, weight, fingerprint, _ in features
    )
    firsts = (feature for feature, first in with_their_firsts(worded) if feature is first)
    return [(feature.words, feature.weight) for feature in islice(firsts, count)]
