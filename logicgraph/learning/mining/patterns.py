"""From the objects around one mismatch to the patterns that have an occurrence there."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, count, product

from logicgraph.graph.shard import TREE_TYPES, Shard
from logicgraph.language.core import Variable
from logicgraph.learning.mining.sketches import (
    ANY_LABEL,
    DEPENDENT,
    HEAD,
    AttributeTest,
    Condition,
    Conditions,
    Effect,
    Family,
    HasValue,
    LabelTest,
    MinedAction,
    PatternEdge,
    PatternNode,
    Sketch,
)
from logicgraph.learning.mining.walking import Walker

SUBTYPED = re.compile(r"([^:@-]+)([:@-]).+")
MOST_OPEN_EDGES = 4
"""A pattern with more edges than this tests the label of each."""
SHARED_CONDITIONS = 10_000
BORDER_LETTERS, INTERIOR_LETTERS, SUPPORT_LETTERS = "PQRSTU", "NM", "ABCFGIJKL"
FIRST_EDGE = "E1"
"""The edges of a pattern are numbered in the order in which they join it."""

LabelOptions = Mapping[int, Sequence[LabelTest | None]]
"""For some edges, the tests to choose from. None is no test of the label."""
NodeOptions = Mapping[int, Sequence[Condition | None]]
"""For some nodes, the conditions to choose from. None is no condition on the node."""


class PatternBuilder:
    """Holds connected objects of the left graph, each with a variable, and describes them."""

    def __init__(
        self, left: Walker, variables: Mapping[int, Variable], edges: Iterable[int] = ()
    ) -> None:
        self.left = left
        self.variables = dict(variables)
        self.edges: list[int] = []
        self.tests: dict[int, tuple[AttributeTest, ...]] = {}
        """The tests of some objects, beside those of type and label."""
        self._add_edges(edges, SUPPORT_LETTERS)

    def extended(self, edges: Iterable[int], letters: str) -> "PatternBuilder":
        """A copy with more edges, whose new ends are named with the letters."""
        builder = PatternBuilder(self.left, self.variables)
        builder.edges, builder.tests = list(self.edges), dict(self.tests)
        builder._add_edges(edges, letters)
        return builder

    def _add_edges(self, edges: Iterable[int], letters: str) -> None:
        for edge in edges:
            if edge not in self.edges:
                self.edges.append(edge)
                self.variables[edge] = f"E{len(self.edges)}"
                for end in self.left.source[edge], self.left.target[edge]:
                    if end not in self.variables:
                        self.variables[end] = fresh_variable(letters, self.variables.values())

    @property
    def nodes(self) -> list[int]:
        return [item for item in self.variables if item not in self.edges]

    def patterns(
        self, labels: LabelOptions | None = None, nodes: NodeOptions | None = None
    ) -> Iterator[Conditions]:
        """A pattern for each choice among the options, except that with every label open.

        An object without options is tested for the label and the type that it has.
        """
        labels, nodes = labels or {}, nodes or {}
        edge_options = [self._edge_options(edge, labels.get(edge)) for edge in self.edges]
        node_options = [nodes.get(node) or [self.node(node)] for node in self.nodes]
        for edges in product(*edge_options):
            if not edges or not all(ANY_LABEL in edge.labels for edge in edges):
                for conditions in product(*node_options):
                    yield (*edges, *filter(None, conditions))

    def sketches(
        self,
        actions: tuple[MinedAction, ...],
        effect: Effect,
        labels: LabelOptions | None = None,
        keep_rule: Sketch | None = None,
    ) -> list[Sketch]:
        """A rule with these actions for each of the patterns."""
        return [Sketch(pattern, actions, effect, keep_rule) for pattern in self.patterns(labels)]

    def wider_labels(self, families: Mapping[str, Family]) -> LabelOptions:
        """For each labelled edge, its label with any subtype and, in a small pattern, any label."""
        options: dict[int, list[LabelTest]] = {}
        for edge in self.edges:
            if (label := self.left.label(edge)) is not None:
                options[edge] = [families.get(label, label)]
                if len(self.edges) <= MOST_OPEN_EDGES:
                    options[edge].append(ANY_LABEL)
        return options

    def narrower_nodes(self, node: int) -> list[PatternNode]:
        """The node's condition with one more test, for each attribute that it has."""
        return [
            self._node(node, HasValue(name, (value,)))
            for name, value in self.left.attributes(node).items()
            if name != "label"
        ]

    def node(self, node: int) -> PatternNode | None:
        """The condition on a node. A word needs none if an edge of the pattern binds it."""
        condition = self._node(node)
        is_alone = len(self.variables) == 1
        return condition if condition.labels or condition.tests or is_alone else None

    def _node(self, node: int, *more: AttributeTest) -> PatternNode:
        left, tests = self.left, (*self.tests.get(node, ()), *more)
        return _pattern_node(self.variables[node], left.label(node), left.type(node), tests)

    def _edge_options(
        self, edge: int, labels: Sequence[LabelTest | None] | None
    ) -> list[PatternEdge]:
        left, variables = self.left, self.variables
        source, target = variables[left.source[edge]], variables[left.target[edge]]
        edge_type, tests = left.type(edge), self.tests.get(edge, ())
        return [
            _pattern_edge(variables[edge], source, target, label, edge_type, tests)
            for label in labels or [left.label(edge)]
        ]


# The same few conditions recur at most mismatches. Sharing them makes sketches quick to compare.
@lru_cache(SHARED_CONDITIONS)
def _pattern_node(
    variable: Variable, label: str | None, node_type: str, tests: tuple[AttributeTest, ...]
) -> PatternNode:
    if node_type != "word":
        tests = (has_type(node_type), *tests)
    return PatternNode(variable, () if label is None else (label,), tests)


@lru_cache(SHARED_CONDITIONS)
def _pattern_edge(
    variable: Variable,
    source: Variable,
    target: Variable,
    label: LabelTest | None,
    edge_type: str,
    tests: tuple[AttributeTest, ...],
) -> PatternEdge:
    if needs_type(edge_type, is_labelled=label is not None):
        tests = (has_type(edge_type), *tests)
    return PatternEdge(source, target, () if label is None else (label,), tests, variable)


def has_type(name: str) -> HasValue:
    return HasValue("type", (name,))


def needs_type(edge_type: str, is_labelled: bool) -> bool:
    """Whether a rule states an edge's type. That of a labelled edge of the tree goes unsaid."""
    return edge_type not in TREE_TYPES or not is_labelled


def any_edge(edge_type: str) -> PatternEdge:
    """The pattern of a lone edge of this type, whatever its label."""
    return PatternEdge(HEAD, DEPENDENT, tests=(has_type(edge_type),), variable=FIRST_EDGE)


def label_families(shard: Shard) -> dict[str, Family]:
    """The family of each label that has a subtype, as `obl:in` does, and of each stem of one."""
    labels = sorted(shard.symbols.decode(shard.column("label").distinct))
    subtyped = {
        label: Family(*parts.groups()) for label in labels if (parts := SUBTYPED.fullmatch(label))
    }
    # A stem may occur with several separators. By itself, it joins its largest family.
    stems: dict[str, Family] = {}
    for family, _ in Counter(subtyped.values()).most_common():
        stems.setdefault(family.stem, family)
    return stems | subtyped


def variables_for(interior: Sequence[int], border: Sequence[int]) -> dict[int, Variable]:
    """Names the nodes of a subgraph.

    >>> variables_for([], [7, 4]), variables_for([9], [7, 4])
    ({7: 'H', 4: 'D'}, {7: 'P', 4: 'Q', 9: 'N'})
    """
    variables: dict[int, Variable] = {}
    border_letters = BORDER_LETTERS if interior else HEAD + DEPENDENT
    for node in border:
        variables[node] = fresh_variable(border_letters, variables.values())
    for node in interior:
        variables[node] = fresh_variable(INTERIOR_LETTERS, variables.values())
    return variables


def fresh_variable(letters: str, taken: Iterable[Variable]) -> Variable:
    """The first letter that is free or, if none is, the first letter with a number.

    >>> fresh_variable("NM", ["N"]), fresh_variable("NM", ["N", "M"])
    ('M', 'N2')
    """
    taken = set(taken)
    numbered = (f"{letters[0]}{number}" for number in count(2))
    return next(name for name in chain(letters, numbered) if name not in taken)
