"""Turns objects of the left graph into the text of a pattern."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, count, product

from logicgraph.graph.shard import TREE_TYPES, Shard
from logicgraph.language import quoting
from logicgraph.learning.mining.walking import Walker

ANY_LABEL = "*"
BLANK = "\0"
SUBTYPED = re.compile(r"([^:@-]+)([:@-]).+")
EDGE_NAME = re.compile(r"\bE[0-9]+\b")
READ_VARIABLE = re.compile(r"(?<!\{)\{(?:lower\()?([A-Z][0-9]*)\.")

word = cache(quoting.word)


@dataclass(frozen=True)
class Sketch:
    """A rule without a name or a constraint, as text. Equal text means an isomorphic rule."""

    conditions: tuple[str, ...]
    actions: tuple[str, ...]
    effect: str
    """What rules must have in common to share a scorer."""
    no_change: "Sketch | None" = field(default=None, compare=False, repr=False)
    """The rule that speaks for leaving things as they are, where this one would replace them."""
    is_idle: bool = False
    is_narrow: bool = field(default=False, compare=False)
    """It tests a value that the mismatch happens to have, so it needs more support."""

    def can_read(self, value: str) -> bool:
        """A pattern that leaves the path between H and D open has nothing else of it."""
        is_open = any("->>" in condition for condition in self.conditions)
        return not is_open or set(READ_VARIABLE.findall(value)) <= {"H", "D"}

    def text(self, all_names: bool = False) -> tuple[str, str]:
        """The two sides. An edge keeps its name only if an action needs it."""
        right = ", ".join(self.actions)
        if all_names:
            return ", ".join(self.conditions), right
        used = {f"{name}: " for name in EDGE_NAME.findall(right)}
        left = [
            re.sub(r"^E[0-9]+: ", lambda name: name[0] if name[0] in used else "", condition)
            for condition in self.conditions
        ]
        return ", ".join(left), right


@dataclass(frozen=True)
class Candidates:
    """The rules that would each mend one mismatch."""

    sketches: Sequence[Sketch]
    weight: float
    fillings: Sequence[Sequence[str]] = ()
    """For each `BLANK` in the actions, the values that would be right here."""


def subtype_tests(shard: Shard) -> dict[str, str]:
    """For each label of a family like `obl`, `obl:in`, the test that takes them all."""
    labels = sorted(shard.symbols.decode(shard.column("label").distinct))
    stems = {label: found.groups() for label in labels if (found := SUBTYPED.fullmatch(label))}
    plain = {stem: (stem, mark) for (stem, mark), _ in Counter(stems.values()).most_common()[::-1]}
    return {label: f"{word(stem)}{mark}*" for label, (stem, mark) in (plain | stems).items()}


def edge_tests(label: str | None, edge_type: str | None) -> str:
    tests = [] if label is None else [label]
    if edge_type not in TREE_TYPES or not tests:
        tests.append(f"type={word(edge_type or '')}")
    return ", ".join(tests)


class Pattern:
    """Some connected objects, each with a variable."""

    def __init__(self, left: Walker, names: Mapping[int, str], edges: Iterable[int] = ()) -> None:
        self.left, self.names, self.edges = left, dict(names), list[int]()
        self.tests: dict[int, list[str]] = {}
        """Beside type and label."""
        self.extend(edges, "ABCFGIJKL")

    def copy(self) -> "Pattern":
        pattern = Pattern(self.left, self.names)
        pattern.edges, pattern.tests = list(self.edges), self.tests
        return pattern

    def extend(self, edges: Iterable[int], letters: str) -> None:
        for edge in edges:
            if edge not in self.edges:
                self.edges.append(edge)
                self.names[edge] = f"E{len(self.edges)}"
                for end in self.left.source[edge], self.left.target[edge]:
                    if end not in self.names:
                        self.names[end] = fresh_name(letters, self.names.values())

    @property
    def nodes(self) -> list[int]:
        return [item for item in self.names if item not in self.edges]

    def label_test(self, item: int) -> str | None:
        label = self.left.value(item, "label")
        return None if label is None else word(label)

    def texts(
        self,
        labels: Mapping[int, Iterable[str | None]],
        nodes: Mapping[int, Iterable[str]] | None = None,
    ) -> Iterator[tuple[str, ...]]:
        """The conditions, for each choice among the given tests, but for all labels open."""
        options = [labels.get(edge) or [self.label_test(edge)] for edge in self.edges]
        tests = [(nodes or {}).get(node) or [self.node_text(node)] for node in self.nodes]
        for choice, of_nodes in product(product(*options), product(*tests)):
            if not choice or set(choice) != {ANY_LABEL}:
                yield (*map(self._edge, self.edges, choice), *filter(None, of_nodes))

    def narrower(self, node: int) -> list[str]:
        """The node's tests with one more attribute, for each that it has."""
        others = [item for item in self.left.attributes(node).items() if item[0] != "label"]
        return [self.node_text(node, f"{word(name)}={word(text)}") for name, text in others]

    def _edge(self, edge: int, label: str | None) -> str:
        left, names = self.left, self.names
        tests = ", ".join([edge_tests(label, left.value(edge, "type")), *self.tests.get(edge, ())])
        return f"{names[edge]}: {names[left.source[edge]]} -[{tests}]-> {names[left.target[edge]]}"

    def node_text(self, node: int, *more: str) -> str:
        node_type = self.left.value(node, "type") or ""
        tests = [] if node_type == "word" else [f"type={word(node_type)}"]
        tests = [*filter(None, [self.label_test(node)]), *tests, *self.tests.get(node, ())]
        tests += more
        is_alone = len(self.names) == 1
        return f"{self.names[node]}[{', '.join(tests)}]" if tests or is_alone else ""


def variables_for(new: Sequence[int], border: Sequence[int]) -> dict[int, str]:
    """The ends of a lone edge are H and D in every rule, so that their weights can be shared."""
    names: dict[int, str] = {}
    for node in border:
        names[node] = fresh_name("PQRSTU" if new else "HD", names.values())
    for node in new:
        names[node] = fresh_name("NM", names.values())
    return names


def fresh_name(letters: str, taken: Iterable[str]) -> str:
    taken = set(taken)
    return next(n for n in chain(letters, (f"{letters[0]}{n}" for n in count(2))) if n not in taken)
