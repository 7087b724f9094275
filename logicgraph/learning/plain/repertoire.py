"""The tests that a plain rule can have.

A *question* is asked of every occurrence, such as "what is the lemma of D's `case`?". It has any
number of answers there, each a key (`case`) and a value (`de`). A *test* holds where the question
has one of some values for one key or, if it is negated, where it has none.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, permutations
from typing import NamedTuple, Protocol

import numpy as np

from logicgraph.graph.arrays import Ids, Mask, mask_of, scatter
from logicgraph.graph.shard import EDGE, TREE_TYPES, Shard
from logicgraph.language import core
from logicgraph.language.core import Variable
from logicgraph.language.quoting import attribute, word
from logicgraph.learning.mining.patterns import label_families
from logicgraph.learning.mining.sketches import DEPENDENT
from logicgraph.learning.mining.walking import MOST_TAGS, visible_attributes

OF_WORDS = ("upos", "xpos", "lemma", "form")
OTHER = "\0"
"""Stands in the text of a test for a variable of its own."""
FAMILY = "label family"
"""An attribute by which `obl` and `obl:in` are one value, `obl:*`."""
MOST_SISTERS = 64
"""A node with more dependents is not asked where each stands, which would take quadratic time."""

Columns = Mapping[Variable, Ids]


class Answers(NamedTuple):
    """The answers to a question, each beside the row of its occurrence. Key 0 is no key."""

    rows: Ids
    keys: Ids
    values: Ids


def _present(rows: Ids, values: Ids, keys: Ids | None = None) -> Answers:
    has = values > 0
    return Answers(
        rows[has], np.zeros(has.sum(), np.int32) if keys is None else keys[has], values[has]
    )


def _yes(holds: Mask) -> Answers:
    return _present(np.arange(len(holds)), holds.astype(np.int32))


class Scene:
    """The sentences as questions see them."""

    def __init__(self, shard: Shard, layers: Collection[str] = ()) -> None:
        """Of the edges outside the tree, questions are asked only about those of the `layers`."""
        self.shard, self._layers = shard, {*layers, *TREE_TYPES}

    @cached_property
    def attributes(self) -> list[str]:
        return [name for name in visible_attributes(self.shard) if name != "type"]

    @cached_property
    def edge_types(self) -> list[str]:
        types = self.shard.column("type")[self.shard.adjacency().edges]
        present = self.shard.symbols.strings(np.flatnonzero(np.bincount(types)))
        return sorted(self._layers.intersection(present))

    def is_open(self, name: str) -> bool:
        """Whether an attribute has words for values, which say less about new text than tags do."""
        if name in ("label", FAMILY, ""):
            return False
        return name in ("lemma", "form") or len(self.shard.column(name).distinct) > MOST_TAGS

    def values(self, name: str, objects: Ids) -> Ids:
        if name == FAMILY:
            return self._families[0].take(self.shard.column("label")[objects])
        return self.shard.column(name)[objects]

    def spelled(self, name: str, symbols: Sequence[int]) -> list[str]:
        """Values as they are written in brackets."""
        families = self._families[1] if name == FAMILY else {}
        return sorted(families.get(s) or word(self.shard.symbols[s] or "") for s in symbols)

    @cached_property
    def _families(self) -> tuple[Ids, dict[int, str]]:
        """For each label the symbol that stands for its family, and how each family is written."""
        symbols = self.shard.symbols
        standing, firsts = np.arange(len(symbols), dtype=np.int32), dict[str, int]()
        for label, family in label_families(self.shard).items():
            if (symbol := symbols.find(label)) > 0:
                standing[symbol] = firsts.setdefault(
                    f"{word(family.stem)}{family.separator}*", symbol
                )
        return standing, {symbol: text for text, symbol in firsts.items()}

    def across(self, nodes: Ids, edge_type: str, outgoing: bool) -> tuple[Ids, Ids, Ids]:
        """Every edge at every node: the place of its node, the edge, and its other end."""
        adjacency = self.shard.adjacency((edge_type,))
        incidence = adjacency.outgoing if outgoing else adjacency.incoming
        rows, edges = incidence.follow(np.where(incidence.degree(nodes) > MOST_SISTERS, 0, nodes))
        return rows, edges, (self.shard.target if outgoing else self.shard.source)[edges]

    @cached_property
    def neighbours(self) -> tuple[Ids, Ids]:
        """For each node, the word before it and the word after it, or 0."""
        shard, nodes = self.shard, self.shard.nodes
        graphs, words = shard.graph[nodes], np.append(shard.words, [0])
        firsts = np.searchsorted(shard.graph[shard.words], graphs)
        before, after = (
            words[firsts + shard.order.start(nodes) - 1],
            words[firsts + shard.order.end(nodes)],
        )
        return (
            scatter(nodes, np.where(shard.graph[before] == graphs, before, 0), shard.size),
            scatter(nodes, np.where(shard.graph[after] == graphs, after, 0), shard.size),
        )


class Question(Protocol):
    @property
    def name(self) -> str:
        """The attribute whose values are the answers, or "" if the answer is yes or no."""

    def answers(self, scene: Scene, at: Columns) -> Answers: ...

    def text(self, key: str, values: str) -> str:
        """The condition that it has one of the values, which are joined by `|`."""


def item(name: str, values: str) -> str:
    """A test as it stands in brackets."""
    return values if name in ("label", FAMILY) else f"{word(name)}={values}"


def _arrow(edge_type: str, label: str) -> str:
    items = [label] * bool(label) + [f"type={word(edge_type)}"] * (edge_type not in TREE_TYPES)
    return f"-[{', '.join(items)}]->" if items else "->"


@dataclass(frozen=True)
class Value:
    """An attribute of a node or an edge of the pattern."""

    variable: Variable
    name: str

    def answers(self, scene: Scene, at: Columns) -> Answers:
        objects = at[self.variable]
        return _present(np.arange(len(objects)), scene.values(self.name, objects))

    def text(self, key: str, values: str) -> str:
        return f"{self.variable}[{item(self.name, values)}]"


@dataclass(frozen=True)
class Presence:
    """Whether a node has an attribute."""

    variable: Variable
    attribute: str
    name = ""

    def answers(self, scene: Scene, at: Columns) -> Answers:
        return _yes(scene.values(self.attribute, at[self.variable]) > 0)

    def text(self, key: str, values: str) -> str:
        return f"{self.variable}[{word(self.attribute)}=*]"


@dataclass(frozen=True)
class Edges:
    """The labels of the edges at a node. If `other` is given, of those that end there."""

    variable: Variable
    edge_type: str
    outgoing: bool
    name: str = "label"
    other: Variable = "_"

    def answers(self, scene: Scene, at: Columns) -> Answers:
        rows, edges, ends = scene.across(at[self.variable], self.edge_type, self.outgoing)
        values = scene.values(self.name, edges) if self.name else np.ones(len(rows), np.int32)
        return _present(
            rows, values if self.other == "_" else values * (ends == at[self.other][rows])
        )

    def text(self, key: str, values: str) -> str:
        ends = (self.variable, self.other) if self.outgoing else (self.other, self.variable)
        return f" {_arrow(self.edge_type, values)} ".join(ends)


@dataclass(frozen=True)
class Across:
    """An attribute of the nodes across the edges at a node. Any key is the edge's label."""

    variable: Variable
    edge_type: str
    outgoing: bool
    name: str
    is_keyed: bool

    def answers(self, scene: Scene, at: Columns) -> Answers:
        rows, edges, ends = scene.across(at[self.variable], self.edge_type, self.outgoing)
        keys = scene.values("label", edges) if self.is_keyed else None
        return _present(rows, scene.values(self.name, ends), keys)

    def text(self, key: str, values: str) -> str:
        ends = self.variable, f"_[{item(self.name, values)}]"
        return f" {_arrow(self.edge_type, key)} ".join(ends if self.outgoing else ends[::-1])


@dataclass(frozen=True)
class Placed:
    """The labels of a node's further children that stand after one node, before one, or both."""

    variable: Variable
    edge_type: str
    after: Variable | None
    before: Variable | None
    name: str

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
        return _present(rows, fits * (scene.values("label", labelled) if self.name else 1))

    def text(self, key: str, values: str) -> str:
        child = (
            f"-> {OTHER}[{values}]"
            if values and self.edge_type == "child"
            else f"{_arrow(self.edge_type, values)} {OTHER}"
        )
        order = " << ".join(filter(None, [self.after, OTHER, self.before]))
        return f"{self.variable} {child}, {order}"


@dataclass(frozen=True)
class Beside:
    """An attribute of the word before or after a node."""

    variable: Variable
    is_after: bool
    name: str

    def answers(self, scene: Scene, at: Columns) -> Answers:
        words = scene.neighbours[self.is_after][at[self.variable]]
        return _present(
            np.arange(len(words)), scene.values(self.name, words) if self.name else words.clip(0, 1)
        )

    def text(self, key: str, values: str) -> str:
        pair = self.variable, f"_[{item(self.name, values) if self.name else 'type=word'}]"
        return " < ".join(pair if self.is_after else pair[::-1])


@dataclass(frozen=True)
class Precedes:
    """Whether one node comes before another, or right before it."""

    first: Variable
    second: Variable
    is_adjacent: bool
    name = ""

    def answers(self, scene: Scene, at: Columns) -> Answers:
        return _yes(scene.shard.order.precedes(at[self.first], at[self.second], self.is_adjacent))

    def text(self, key: str, values: str) -> str:
        return f"{self.first} {'<' if self.is_adjacent else '<<'} {self.second}"


@dataclass(frozen=True)
class Agrees:
    """Whether two nodes have the same value."""

    first: Variable
    second: Variable
    attribute: str
    name = ""

    def answers(self, scene: Scene, at: Columns) -> Answers:
        first, second = (
            scene.values(self.attribute, at[node]) for node in (self.first, self.second)
        )
        return _yes((first == second) & (first > 0))

    def text(self, key: str, values: str) -> str:
        return f"{attribute(self.first, self.attribute)} = {attribute(self.second, self.attribute)}"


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


def questions(scene: Scene, pattern: core.Query, at: Columns) -> Iterator[Question]:
    """What can be asked about the occurrences of a pattern. The plainest come first."""
    shard = scene.shard
    bound = [name for name, objects in at.items() if objects.all()]
    edges = [name for name in bound if (shard.kind[at[name]] == EDGE).all()]
    # Of two tests that are as good, that on the edited word is less likely to be an accident.
    nodes = sorted((name for name in bound if name not in edges), key=lambda n: n != DEPENDENT)
    for variable in edges + nodes:
        for name in sorted(scene.attributes, key=_plainness):
            if (has := scene.values(name, at[variable]) > 0).any():
                yield Value(variable, name)
                yield from [Value(variable, FAMILY)] * (name == "label")
                yield from [Presence(variable, name)] * (not has.all())
    for first, second in permutations(nodes, 2):
        yield from (Precedes(first, second, is_adjacent) for is_adjacent in (False, True))
    trees = [name for name in scene.edge_types if name in TREE_TYPES]
    of_words = [name for name in OF_WORDS if name in scene.attributes]
    if "lemma" in of_words and "form" in of_words:
        of_words.remove("form")
    for node in nodes:
        for edge_type in trees:
            yield from _in_tree(scene, node, edge_type, of_words)
            yield from _places(node, edge_type, pattern, nodes)
        for name in [*of_words, ""]:
            yield from (Beside(node, is_after, name) for is_after in (False, True))
    for first, second in combinations(nodes, 2):
        yield from (Agrees(first, second, name) for name in ("label", *of_words))
    for edge_type in (name for name in scene.edge_types if name not in TREE_TYPES):
        for node in nodes:
            for name in "label", FAMILY, "":
                yield from (Edges(node, edge_type, outgoing, name) for outgoing in (True, False))
        for first, second in permutations(nodes, 2):
            yield from (Edges(first, edge_type, True, name, second) for name in ("", "label"))


def _plainness(name: str) -> int:
    first = ("label", "upos", "lemma")
    return first.index(name) if name in first else len(first) + (name in OF_WORDS)


def _in_tree(
    scene: Scene, node: Variable, edge_type: str, of_words: list[str]
) -> Iterator[Question]:
    for outgoing in True, False:
        if edge_type == "dep":
            yield from (Edges(node, edge_type, outgoing, name) for name in ("label", FAMILY))
            yield from (Across(node, edge_type, outgoing, name, True) for name in of_words)
        names = scene.attributes if outgoing or edge_type == "child" else of_words
        yield from (Across(node, edge_type, outgoing, name, False) for name in names)
    yield Edges(node, edge_type, True, "")


def _places(
    node: Variable, edge_type: str, pattern: core.Query, nodes: list[Variable]
) -> Iterator[Placed]:
    """Where a node's other children stand, by the node and by the children that the pattern has."""
    edges = (atom for atom in pattern.body if isinstance(atom, core.Edge))
    children = [edge.target for edge in edges if edge.source == node and edge.target in nodes]
    marks = [None, *dict.fromkeys([node] * (edge_type == "dep") + children)]
    for after, before in permutations(marks, 2):
        yield from (Placed(node, edge_type, after, before, name) for name in ("", "label"))
