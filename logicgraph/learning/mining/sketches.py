"""A mined rule as immutable data. Only `notation` turns it into text.

Variables are named in a fixed way, so the same rule from two mismatches is equal, and is counted
together. To change a sketch, make a new one with `dataclasses.replace`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Literal, TypeAlias

from logicgraph.language.core import Expression, Variable, variables_in
from logicgraph.language.rules import Remove, Set

HEAD, DEPENDENT = "H", "D"
"""The ends of a lone edge have these names in every rule, so that rules can share weights."""


# Tests


@dataclass(frozen=True, slots=True)
class Family:
    """A label with any subtype: `obl:*` takes `obl` and `obl:in`."""

    stem: str
    separator: str


class Wildcard(Enum):
    ANY_LABEL = auto()


ANY_LABEL = Wildcard.ANY_LABEL
LabelTest: TypeAlias = str | Family | Wildcard


@dataclass(frozen=True, slots=True)
class HasValue:
    """`upos=NOUN|PROPN`: the attribute has one of the values."""

    name: str
    values: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Lacks:
    """`!tags`: the attribute is absent."""

    name: str


@dataclass(frozen=True, slots=True)
class TaskTest:
    """Any other test, taken from one of the task's `learn` statements as it is written there."""

    written: str


AttributeTest: TypeAlias = HasValue | Lacks | TaskTest


# Conditions


@dataclass(frozen=True, slots=True)
class PatternNode:
    """`X[NP, type=phrase]`. If there are `labels`, the node passes one of them."""

    variable: Variable
    labels: tuple[LabelTest, ...] = ()
    tests: tuple[AttributeTest, ...] = ()


@dataclass(frozen=True, slots=True)
class PatternEdge:
    """`E1: H -[obl:*, type=enhanced]-> D`. Without a test of its type, it is in the tree."""

    source: Variable
    target: Variable
    labels: tuple[LabelTest, ...] = ()
    tests: tuple[AttributeTest, ...] = ()
    variable: Variable | None = None


@dataclass(frozen=True, slots=True)
class AnyNode:
    """`node(X)`: a node of any type."""

    variable: Variable


@dataclass(frozen=True, slots=True)
class Dominates:
    """`A ->> B`: a path of any length leads down the tree."""

    upper: Variable
    lower: Variable


@dataclass(frozen=True, slots=True)
class ComesBefore:
    """`A << B`."""

    first: Variable
    second: Variable


@dataclass(frozen=True, slots=True)
class Negation:
    """`not { ... }`: the conditions do not all hold."""

    conditions: tuple["Condition", ...]


Condition: TypeAlias = PatternNode | PatternEdge | AnyNode | Dominates | ComesBefore | Negation
Conditions: TypeAlias = tuple[Condition, ...]
"""A pattern: the left-hand side of a rule."""


# Actions


class Blank(Enum):
    BLANK = auto()


BLANK = Blank.BLANK
"""A value that selection fills in. One that the constraint chooses, `?`, is `rules.OPEN`."""
NewAttributes: TypeAlias = tuple[tuple[str, Expression | Blank], ...]
Position: TypeAlias = Literal["before", "after", "last in"]


@dataclass(frozen=True, slots=True)
class NewNode:
    """`add N[type=empty] after P`."""

    variable: Variable
    attributes: NewAttributes
    position: Position
    anchor: Variable


@dataclass(frozen=True, slots=True)
class NewEdge:
    """`add H -[nsubj, type=enhanced]-> D`."""

    source: Variable
    target: Variable
    attributes: NewAttributes


MinedAction: TypeAlias = Set | Remove | NewNode | NewEdge


# Rules


@dataclass(frozen=True, slots=True)
class Effect:
    """What rules must have in common to share a scorer."""

    change: Set | str
    """The very action, or the name of a kind of change, such as `remove`."""
    pattern: Conditions = ()
    """If given, the rules must have this pattern too."""


@dataclass(frozen=True, slots=True)
class Sketch:
    """A mined rule, which has no name and no constraint yet."""

    pattern: Conditions
    actions: tuple[MinedAction, ...]
    effect: Effect
    keep_rule: "Sketch | None" = field(default=None, compare=False)
    """The rival that speaks for leaving things as they are, where this rule would replace them."""
    is_keep_rule: bool = False
    is_narrow: bool = field(default=False, compare=False)
    """Whether it tests a value that its mismatch happens to have, and so needs more evidence."""

    def can_read(self, value: Expression) -> bool:
        """Whether the pattern binds what a value reads. Of an open path it has only the ends."""
        if any(map(_has_open_path, self.pattern)):
            return variables_in(value) <= {HEAD, DEPENDENT}
        return True

    def filled(self, values: Sequence[Expression]) -> "Sketch":
        """The sketch with these values in its blanks, from left to right."""
        remaining = iter(values)
        return replace(self, actions=tuple(_filled(action, remaining) for action in self.actions))


@dataclass(frozen=True, slots=True)
class Candidates:
    """The rules that would each mend one mismatch."""

    sketches: Sequence[Sketch]
    weight: float
    """The number of like mismatches that this one was sampled from."""
    fillings: Sequence[Sequence[Expression]] = ()
    """For each blank in the actions, the values that would be right at this mismatch."""
    graph: int = 0
    """The sentence of the mismatch."""


def _has_open_path(condition: Condition) -> bool:
    if isinstance(condition, Negation):
        return any(map(_has_open_path, condition.conditions))
    return isinstance(condition, Dominates)


def _filled(action: MinedAction, values: Iterator[Expression]) -> MinedAction:
    if not isinstance(action, NewNode | NewEdge):
        return action
    attributes = [
        (name, next(values) if value is BLANK else value) for name, value in action.attributes
    ]
    return replace(action, attributes=tuple(attributes))
