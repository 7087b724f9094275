"""How a rule fared in training."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from logicgraph.language.core import Edge
from logicgraph.language.quoting import word
from logicgraph.language.rules import Rule

VALUES_IN_A_COMMENT = 8
NO_VALUE = ""
"""Stands among the values of an attribute for its absence."""


@dataclass(frozen=True)
class Provisional:
    """How a rule fared by the place of what it adds, which is all that its constraint judges."""

    count: int
    correct: int
    values: Mapping[str, Mapping[str, int]]
    """For each attribute that may be wrong, the values that the gold has there, with counts."""


@dataclass(frozen=True)
class RuleStatistics:
    """How often the gold has the very edit that a rule shows, and a place where it does.

    Occurrences that make the same edit count once.
    """

    count: int
    """The rule's edits in the training data that are right."""
    applied: int
    """The edits that the rule made with a constraint that had not seen the sentence."""
    correct: int
    """Those of them that were right."""
    example: str
    nodes: tuple[str, ...] = ()
    outline: str = ""
    """With `nodes`, it tells a rule that was renamed. Formats 1 and 2 kept neither."""
    occurrences: int | None = None
    """Of the pattern. None in an older record, which has none of the fields below, and whose
    counts are of occurrences, whatever the values of what a mined rule adds."""
    values: Mapping[str, int] = field(default_factory=dict)
    """The right edits of an open rule, by value, the most frequent first."""
    provisional: Provisional | None = None
    is_held_out: bool = True
    """If not, `applied` is of a constraint that was fitted to those very sentences."""

    @property
    def is_ever_right(self) -> bool:
        """Whether the constraint had a positive example."""
        return bool(self.count or self.provisional)

    @property
    def remark(self) -> str:
        """The comment on the rule in a model's rule file, without its first `%`."""
        return "\n% ".join([*self._notes(), self.headline])

    @property
    def headline(self) -> str:
        """The line of the comment that stands next to the rule."""
        return f"count {self.count}" + f", for example: {self.example}" * bool(self.example)

    def _notes(self) -> Iterator[str]:
        if self.values:
            yield f"? is {listed(self.values, VALUES_IN_A_COMMENT)}"
        for name, values in self.provisional.values.items() if self.provisional else ():
            yield f"provisional {name}: the gold has {listed(values, VALUES_IN_A_COMMENT)}"


def listed(values: Mapping[str, int], most: int) -> str:
    """The first values with their counts, and the sum of the others.

    >>> listed({"obj": 7, "": 4, "iobj": 2, "obl": 1}, most=2)
    'obj 7, (none) 4, and 3 with other values'
    """
    items = [f"{word(value) if value else '(none)'} {count}" for value, count in values.items()]
    if len(items) > most + 1:
        items[most:] = [f"and {sum(list(values.values())[most:])} with other values"]
    return ", ".join(items)


def nodes_of(rule: Rule) -> tuple[str, ...]:
    """The variables that features belong to. An edge is known by its ends, and not by its name."""
    edges = {atom.edge for atom in rule.pattern.body if isinstance(atom, Edge)}
    return tuple(name for name in rule.pattern.objects if name not in edges)


def outline_of(rule: Rule) -> str:
    """A digest of a rule's text that no renaming of the rule or of its objects changes."""
    numbers = {name: str(number) for number, name in enumerate(rule.pattern.objects)}
    tokens = re.findall(r"\w+|\S", rule.syntax.written.partition(":")[2])
    text = " ".join(numbers.get(token, token) for token in tokens)
    return hashlib.sha256(text.encode()).hexdigest()[:16]
