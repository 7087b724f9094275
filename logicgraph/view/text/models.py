"""The trained rules of a model, and the features behind them, in words."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from logicgraph.learning.encoding.names import ALWAYS, in_words
from logicgraph.learning.model.evidence import Evidence, evidence
from logicgraph.learning.model.stored import StoredModel


@dataclass(frozen=True)
class RuleSummary:
    """A trained rule as `inspect` shows it. A feature is given in words, with its weight."""

    name: str
    text: str
    count: int | None
    """The occurrences in the training data at which the rule is right. None if it was renamed."""
    precision: float | None
    """In percent, on held-out sentences. None if the rule was never applied to one."""
    example: str | None
    features_for: list[tuple[str, float]]
    features_against: list[tuple[str, float]]

    def __str__(self) -> str:
        lines = [re.sub(r"\n\s*", lambda _: "\n    ", self.text).replace("\n    =>", "\n =>")]
        if self.count is not None:
            precision = "unknown" if self.precision is None else f"{self.precision:.1f}%"
            lines.append(f"  count {self.count:,}, held-out precision {precision}")
            lines.append(f"  example  {self.example}")
        for title, features in ("for", self.features_for), ("against", self.features_against):
            lines += [f"  {title:7}  {weight:+.2f}  {words}" for words, weight in features]
        return "\n".join(lines)


def summaries(model: StoredModel, most_features: int) -> Iterator[RuleSummary]:
    declared = {feature.name for feature in model.program.features}
    for rule in model.trained_rules:
        found = evidence(rule, model.scorers[str(rule.scorer)])
        speaking_for = (feature for feature in found if feature.weight > 0)
        speaking_against = (feature for feature in reversed(found) if feature.weight < 0)
        record = model.records.get(rule.name)
        yield RuleSummary(
            rule.name,
            rule.syntax.written,
            record.count if record else None,
            record.precision if record and record.applied else None,
            record.example if record else None,
            _first(speaking_for, most_features, declared),
            _first(speaking_against, most_features, declared),
        )


def _first(
    features: Iterable[Evidence], count: int, declared: Collection[str]
) -> list[tuple[str, float]]:
    """So many of the features in words. The bias tells nothing of an occurrence."""
    telling = islice((found for found in features if found.feature != ALWAYS), count)
    return [(in_words(slot, name, declared), weight) for slot, name, weight in telling]
