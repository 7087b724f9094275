"""The tests that a plain rule can have.

A *question* is asked of every occurrence, such as "what is the lemma of D's `case`?". It has any
number of answers there, each a key (`case`) and a value (`de`). A *test* holds where the question
has one of some values for one key or, if it is negated, where it has none.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from logicgraph.graph.arrays import Ids, Mask, mask_of
from logicgraph.graph.shard import TREE_TYPES
from logicgraph.language.core import Variable
from logicgraph.language.quoting import attribute, word
from logicgraph.learning.plain.scene import FAMILY, Scene

MOST_VALUES = 12
"""The most values that a test lists."""
TAG_COST, WORD_COST, CLUE_COST = 0.3, 0.7, 1.2
"""What each value in a test must gain, where a mended error gains 1. A clue is some letters, or a
value of a feature of the task. There are so many of these that one may well fit by accident."""

Columns = Mapping[Variable, Ids]


class Answers(NamedTuple):
    """The answers to a question, each beside the row of its occurrence. Key 0 is no key."""

    rows: Ids
    keys: Ids
    values: Ids

    @classmethod
    def of(cls, values: Ids, rows: Ids | None = None, keys: Ids | None = None) -> "Answers":
        """The values that are present. Without `rows`, each occurrence has one place."""
        has = np.flatnonzero(values)
        keys = np.zeros(len(has), np.int32) if keys is None else keys[has]
        return cls(has if rows is None else rows[has], keys, values[has])

    @classmethod
    def yes(cls, holds: Mask) -> "Answers":
        return cls.of(holds.astype(np.int32))


class Question(ABC):
    """Something that is asked of each occurrence of a pattern."""

    most_values: ClassVar[int] = MOST_VALUES
    spare_letters: ClassVar[str] = ""
    """If its test has a variable of its own, and so may match twice: the names for that."""
    name: str
    """What the values of the answers are, mostly an attribute. It is "" if they only say yes."""

    @abstractmethod
    def answers(self, scene: Scene, at: Columns) -> Answers: ...

    @abstractmethod
    def text(self, scene: Scene, test: "Test", spare: Variable) -> str:
        """The test without its negation. `spare` is a variable that the rule does not have yet."""

    def value_cost(self, scene: Scene) -> float:
        return WORD_COST if scene.holds_words(self.name) else TAG_COST

    def values(self, scene: Scene, test: "Test") -> str:
        """The values of a test, as they stand in brackets."""
        return scene.written(self.name, test.values) if self.name else ""


@dataclass(frozen=True)
class Test:
    """A question has, for a key, one of some values. Key and values are symbols."""

    question: Question
    key: int
    values: tuple[int, ...]
    is_negated: bool = False

    def holds(self, answers: Answers, count: int) -> Mask:
        """Where it holds among so many occurrences, given the answers to its question."""
        found = (answers.keys == self.key) & np.isin(answers.values, self.values)
        return np.asarray(mask_of(answers.rows[found], count) != self.is_negated)


def item(name: str, values: str) -> str:
    """A test as it stands in brackets."""
    return values if name in ("label", FAMILY) else f"{word(name)}={values}"


def _arrow(edge_type: str, labels: str) -> str:
    items = [labels] if labels else []
    if edge_type not in TREE_TYPES:
        items.append(f"type={word(edge_type)}")
    return f"-[{', '.join(items)}]->" if items else "->"


@dataclass(frozen=True)
class ObjectQuestion(Question):
    """A question about one node or edge of the pattern, whose test can stand in its brackets."""

    variable: Variable

    @property
    def attribute(self) -> str:
        """The attribute that the test reads."""
        return "label" if self.name == FAMILY else self.name

    def text(self, scene: Scene, test: Test, spare: Variable) -> str:
        return f"{self.variable}[{item(self.attribute, self.values(scene, test))}]"


@dataclass(frozen=True)
class Value(ObjectQuestion):
    """The value of an attribute."""

    name: str

    def answers(self, scene: Scene, at: Columns) -> Answers:
        return Answers.of(scene.values(self.name, at[self.variable]))


@dataclass(frozen=True)
class Presence(ObjectQuestion):
    """Whether a node has an attribute."""

    wanted: str
    name = ""

    @property
    def attribute(self) -> str:
        return self.wanted

    def answers(self, scene: Scene, at: Columns) -> Answers:
        return Answers.yes(scene.values(self.wanted, at[self.variable]) > 0)

    def values(self, scene: Scene, test: Test) -> str:
        return "*"


@dataclass(frozen=True)
class Affix(ObjectQuestion):
    """The last or the first few letters of a longer word."""

    length: int
    is_suffix: bool
    name = "form"
    most_values = 6

    def _regex(self, letters: str) -> str:
        return f".{letters}$" if self.is_suffix else f"^{letters}."

    def answers(self, scene: Scene, at: Columns) -> Answers:
        regex = self._regex(rf"([\p{{L}}\p{{M}}]{{{self.length}}})")
        return Answers.of(scene.letters(regex, at[self.variable]))

    def values(self, scene: Scene, test: Test) -> str:
        affixes = "|".join(sorted(scene.shard.symbols.strings(np.array(test.values))))
        return f"/{self._regex(f'({affixes})' if len(test.values) > 1 else affixes)}/"

    def value_cost(self, scene: Scene) -> float:
        return CLUE_COST


@dataclass(frozen=True)
class Shape(ObjectQuestion):
    """Whether a word is written in some way, as with a capital."""

    title: str
    regex: str
    name = ""

    @property
    def attribute(self) -> str:
        return "form"

    def answers(self, scene: Scene, at: Columns) -> Answers:
        return Answers.yes(scene.letters(f"({self.regex})", at[self.variable]) > 0)

    def values(self, scene: Scene, test: Test) -> str:
        return f"/{self.regex}/"

    def value_cost(self, scene: Scene) -> float:
        return WORD_COST


@dataclass(frozen=True)
class Edges(Question):
    """The labels of the edges at a node. If `other` is given, of those that end there."""

    variable: Variable
    edge_type: str
    outgoing: bool
    name: str
    other: Variable = "_"

    def answers(self, scene: Scene, at: Columns) -> Answers:
        rows, edges, ends = scene.across(at[self.variable], self.edge_type, self.outgoing)
        values = scene.values(self.name, edges) if self.name else np.ones(len(rows), np.int32)
        if self.other != "_":
            values = np.where(ends == at[self.other][rows], values, 0)
        return Answers.of(values, rows)

    def text(self, scene: Scene, test: Test, spare: Variable) -> str:
        ends = (self.variable, self.other) if self.outgoing else (self.other, self.variable)
        return f" {_arrow(self.edge_type, self.values(scene, test))} ".join(ends)


@dataclass(frozen=True)
class Across(Question):
    """An attribute of the nodes across the edges at a node. Any key is the edge's label."""

    variable: Variable
    edge_type: str
    outgoing: bool
    name: str
    is_keyed: bool

    def answers(self, scene: Scene, at: Columns) -> Answers:
        rows, edges, ends = scene.across(at[self.variable], self.edge_type, self.outgoing)
        values = scene.values(self.name, ends)
        if not self.is_keyed:
            return Answers.of(values, rows)
        labels = scene.values("label", edges)
        return Answers.of(np.where(labels > 0, values, 0), rows, labels)

    def text(self, scene: Scene, test: Test, spare: Variable) -> str:
        ends = self.variable, f"_[{item(self.name, self.values(scene, test))}]"
        label = scene.written("label", [test.key]) if self.is_keyed else ""
        return f" {_arrow(self.edge_type, label)} ".join(ends if self.outgoing else ends[::-1])


@dataclass(frozen=True)
class FurtherChild(Question):
    """The labels of a node's further children that stand after one node, before one, or both."""

    variable: Variable
    edge_type: str
    after: Variable | None
    before: Variable | None
    name: str
    spare_letters = "XYZW"

    def answers(self, scene: Scene, at: Columns) -> Answers:
        rows, edges, children = scene.across(at[self.variable], self.edge_type, True)
        fits, order = np.ones(len(rows), bool), scene.shard.order
        if self.after:
            fits &= order.precedes(at[self.after][rows], children, False)
        if self.before:
            fits &= order.precedes(children, at[self.before][rows], False)
        for named in at.values():  # two names are two nodes
            fits &= children != named[rows]
        labelled = children if self.edge_type == "child" else edges
        return Answers.of(fits * (scene.values("label", labelled) if self.name else 1), rows)

    def text(self, scene: Scene, test: Test, spare: Variable) -> str:
        labels = self.values(scene, test)
        child = f"{_arrow(self.edge_type, labels)} {spare}"
        if labels and self.edge_type == "child":
            child = f"-> {spare}[{labels}]"
        order = " << ".join(filter(None, [self.after, spare, self.before]))
        return f"{self.variable} {child}, {order}"


@dataclass(frozen=True)
class Beside(Question):
    """An attribute of the word before or after a node."""

    variable: Variable
    is_after: bool
    name: str

    def answers(self, scene: Scene, at: Columns) -> Answers:
        words = scene.neighbours[self.is_after][at[self.variable]]
        return Answers.of(scene.values(self.name, words)) if self.name else Answers.yes(words > 0)

    def text(self, scene: Scene, test: Test, spare: Variable) -> str:
        wanted = item(self.name, self.values(scene, test)) if self.name else "type=word"
        pair = self.variable, f"_[{wanted}]"
        return " < ".join(pair if self.is_after else pair[::-1])


@dataclass(frozen=True)
class Precedes(Question):
    """Whether one node comes before another, or right before it."""

    first: Variable
    second: Variable
    is_adjacent: bool
    name = ""

    def answers(self, scene: Scene, at: Columns) -> Answers:
        order = scene.shard.order
        return Answers.yes(order.precedes(at[self.first], at[self.second], self.is_adjacent))

    def text(self, scene: Scene, test: Test, spare: Variable) -> str:
        return f"{self.first} {'<' if self.is_adjacent else '<<'} {self.second}"


@dataclass(frozen=True)
class Agrees(Question):
    """Whether two attributes have the same value. Each is a variable and a name."""

    first: tuple[Variable, str]
    second: tuple[Variable, str]
    name = ""

    def answers(self, scene: Scene, at: Columns) -> Answers:
        first, second = (scene.values(name, at[node]) for node, name in (self.first, self.second))
        return Answers.yes((first == second) & (first > 0))

    def text(self, scene: Scene, test: Test, spare: Variable) -> str:
        return f"{attribute(*self.first)} = {attribute(*self.second)}"
