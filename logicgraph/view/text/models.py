"""The trained rules of a model, and the features behind them, in words."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

from logicgraph.learning.model.evidence import Evidence, evidence
from logicgraph.learning.model.stored import StoredModel

_EDGE = r"(\S+) (\S*)"
OF_RULE = {r"writes (.*)": "the rule writes {0}"}
OF_ONE = {
    rf"->{_EDGE} (left|right)ward": "{x} has the {0} edge {1} to the {2}",
    rf"<-{_EDGE} (left|right)ward": "{x} has the {0} edge {1} from the {2}",
    rf"->{_EDGE} (.+=.*)": "{x} has the {0} edge {1} to a node with {2}",
    rf"<-{_EDGE} (.+=.*)": "{x} has the {0} edge {1} from a node with {2}",
    rf"->{_EDGE}": "{x} has the outgoing {0} edge {1}",
    rf"<-{_EDGE}": "{x} has the incoming {0} edge {1}",
    r"previous (.*)": "the word before {x} has {0}",
    r"next (.*)": "the word after {x} has {0}",
    r"(first|last) (.+=.*)": "the {0} word of {x} has {1}",
    r"(left|right) sister (.*)": "the {0} sister of {x} has {1}",
    r"no (left|right) sister": "{x} has no {0} sister",
    r"([^=]+=.*)": "{x} has {0}",
}
OF_TWO = {
    r"(left|right)ward": "{y} is {0} of {x}",
    r"(left|right)ward by (.*)": "{y} is {0} of {x}, at distance {1}",
    rf"->{_EDGE}": "{x} has the {0} edge {1} to {y}",
    rf"<-{_EDGE}": "{y} has the {0} edge {1} to {x}",
    rf"between first {_EDGE}": "{x} has the {0} edge {1} to a word between it and {y}",
    rf"between second {_EDGE}": "{y} has the {0} edge {1} to a word between it and {x}",
    rf"between outside {_EDGE}": "the {0} edge {1} enters the stretch between {x} and {y}",
    rf"beyond first {_EDGE}": "{x} has the {0} edge {1} to a word beyond {y}",
    rf"beyond second {_EDGE}": "{y} has the {0} edge {1} to a word beyond {x}",
    r"way turns at (.*)": "the lowest phrase over {x} and {y} is {0}",
    r"way from first passes (\S+) (.)": "the way up from {x} to {y} passes {0} {1} or more times",
    r"way from second passes (\S+) (.)": "the way up from {y} to {x} passes {0} {1} or more times",
    r"way (\S+) : (.*?)[ _]*: (.*?)[ _]*": "{x} and {y} hang from {0} by [{1}] and [{2}]",
    r"same (.*)": "{x} and {y} have the same {0}",
    r"([^=]+)=(.*) and ([^=]+=.+)": "{x} has {0}={1} and {y} has {2}",
    r"([^=]+)=(.*) and (.*)": "{x} has {0}={1} and {y} has {0}={2}",
}
"""From the names that the learner gives features to words. The first that fits counts."""


@dataclass(frozen=True)
class RuleSummary:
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

    def strongest(found: list[Evidence], sign: int) -> list[tuple[str, float]]:
        telling = (e for e in found[::sign] if e.weight * sign > 0 and e.feature != "always")
        return [(in_words(e, declared), e.weight) for e in islice(telling, most_features)]

    for rule in model.trained_rules:
        found, record = (
            evidence(rule, model.scorers[str(rule.scorer)]),
            model.records.get(rule.name),
        )
        yield RuleSummary(
            rule.name,
            rule.syntax.written,
            record.count if record else None,
            record.precision if record and record.applied else None,
            record.example if record else None,
            strongest(found, 1),
            strongest(found, -1),
        )


def in_words(evidence: Evidence, declared: Collection[str]) -> str:
    role, feature, _ = evidence
    owners = role.split(" and ")
    name, *values = feature.removeprefix("inverse ").split("=", 1)
    if name in declared:
        owners = owners[::-1] if feature.startswith("inverse ") else owners
        return f"{name}({', '.join([*owners, *values])})"
    wordings = OF_RULE if role == "rule" else OF_TWO if len(owners) == 2 else OF_ONE
    for pattern, words in wordings.items():
        if found := re.fullmatch(pattern, feature, re.DOTALL):
            return words.format(*found.groups(), x=owners[0], y=owners[-1])
    return f"{role}: {feature}"
