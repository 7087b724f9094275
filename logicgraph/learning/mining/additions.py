"""Candidate rules that add a right-subgraph (Jijkoun 5.4.2)."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from logicgraph.language.core import Constant, Expression, Get, Variable
from logicgraph.language.rules import Remove
from logicgraph.learning.mining.changes import assignments
from logicgraph.learning.mining.mismatches import Mismatches, SubgraphKind
from logicgraph.learning.mining.patterns import (
    FIRST_EDGE,
    PatternBuilder,
    any_edge,
    has_type,
    needs_type,
    variables_for,
)
from logicgraph.learning.mining.placement import Anchoring, placements
from logicgraph.learning.mining.sketches import (
    BLANK,
    DEPENDENT,
    HEAD,
    AnyNode,
    Blank,
    Candidates,
    ComesBefore,
    Condition,
    Conditions,
    Dominates,
    Effect,
    MinedAction,
    Negation,
    NewAttributes,
    NewEdge,
    NewNode,
    PatternEdge,
    PatternNode,
    Sketch,
)
from logicgraph.learning.mining.subgraphs import Subgraph, hangs_from_tree
from logicgraph.learning.mining.templates import concatenation, templates
from logicgraph.learning.mining.walking import Walker

LONG_PATH = 4
"""From this many edges on, a dependency pattern may leave the length of its path open."""
ABOVE_AN_END: dict[int, list[Variable]] = {0: [], 1: ["A"], 2: ["B", "A"]}
"""The variables from above one end of an open path up to its top, by the number of edges."""


def additions(
    mismatches: Mismatches, generalise: bool, of: SubgraphKind | None = None
) -> Iterator[Candidates]:
    """The pattern is a support of the subgraph's border, and the actions add its interior.

    As it stands, a subgraph has its links. General rules leave those to a later step.
    """
    for subgraph, weight in mismatches.right_subgraphs(of, with_links=not generalise):
        yield from _candidates(mismatches, subgraph, weight, generalise)


def linked_additions(mismatches: Mismatches) -> Iterator[Candidates]:
    """The same for new nodes of a phrase tree, each with an edge to a node that is there."""
    right, left_of = mismatches.right, mismatches.merge.left_of
    for subgraph, weight in mismatches.right_subgraphs("nodes") if right.shard.has_phrases else ():
        for edge in (edge for node in subgraph.nodes for edge in right.edges_at(node)):
            is_link = edge not in subgraph.edges and mismatches.permissions.addable[edge]
            if is_link and left_of[right.target[edge]]:
                yield from _candidates(mismatches, subgraph, weight, True, [edge])


def _candidates(
    mismatches: Mismatches,
    subgraph: Subgraph,
    weight: float,
    generalise: bool,
    links: Sequence[int] = (),
) -> Iterator[Candidates]:
    sketches: list[Sketch] = []
    fillings: list[list[Expression]] = []
    for placement in placements(mismatches, subgraph):
        addition = _Addition(mismatches, subgraph, placement, generalise, links)
        if not sketches:  # all placements have the same blanks, so the first speaks for them
            fillings = addition.fillings
        sketches += addition.sketches()
    if sketches:
        yield Candidates(sketches, weight, fillings, subgraph.graph)


class _Addition:
    """One right-subgraph with one placement of its new nodes, and the rules that would add it."""

    def __init__(
        self,
        mismatches: Mismatches,
        subgraph: Subgraph,
        placement: Sequence[Anchoring],
        generalise: bool,
        links: Sequence[int],
    ) -> None:
        self._mismatches, self._subgraph, self._generalise = mismatches, subgraph, generalise
        self._left, self._right = mismatches.left, mismatches.right
        left_of = mismatches.merge.left_of

        # The pattern must bind the anchors too, so they count as part of the border.
        anchors = [anchor for _, anchor in placement if anchor not in subgraph.nodes]
        self._links, linked = links, [self._right.target[link] for link in links]
        border = list(dict.fromkeys([*subgraph.border, *anchors, *linked]))
        self._left_anchors = [int(left_of[anchor]) for anchor in anchors]
        self._edge_type = self._right.type(subgraph.edges[0]) if subgraph.edges else ""
        self._support = mismatches.support_of(border, self._edge_type or None)
        self._variables = variables_for(subgraph.nodes, border)
        left_variables = {int(left_of[node]): self._variables[node] for node in border}
        self._builder = PatternBuilder(self._left, left_variables, self._support or ())

        self.fillings: list[list[Expression]] = []
        """For each blank in the actions, the values that are right here."""
        self._actions = tuple(self._make_actions(placement))

    def sketches(self) -> list[Sketch]:
        subgraph = self._subgraph
        effect = Effect("add nodes" if subgraph.nodes else f"add {self._edge_type} edges")
        wide, narrow = self._support_patterns()
        keep_rule = None
        if self._generalise and not subgraph.nodes and len(subgraph.border) == 2:
            wide_open, narrow_open = self._open_path_patterns()
            is_new = Negation((PatternEdge(HEAD, DEPENDENT, tests=(has_type(self._edge_type),)),))
            wide = [(*pattern, is_new) for pattern in wide + wide_open]
            narrow = [(*pattern, is_new) for pattern in narrow + narrow_open]
            if self._replaces_an_edge():
                keep_rule = _keep_edge(self._edge_type, effect)
        return [
            Sketch(pattern, self._actions, effect, keep_rule, is_narrow=is_narrow)
            for patterns, is_narrow in ((wide, False), (narrow, True))
            for pattern in patterns
        ]

    def _support_patterns(self) -> tuple[list[Conditions], list[Conditions]]:
        """The wide and the narrow patterns that have each edge of the support."""
        builder = self._builder
        if self._support is None:
            return [], []
        if not self._generalise:
            return list(builder.patterns()), []
        labels = builder.wider_labels(self._mismatches.families)
        wide, narrow = list(builder.patterns(labels)), list[Conditions]()
        if self._left_anchors and self._right.parent(self._subgraph.nodes[0]):
            sister = self._left_anchors[0]
            wide += builder.patterns(labels, {sister: self._any_sister(sister)})
            narrow += builder.patterns(labels, {sister: builder.narrower_nodes(sister)})
        return wide, narrow

    def _any_sister(self, sister: int) -> list[Condition | None]:
        """Conditions for any node in the sister's place: none at all, or that it is the last."""
        variables, parent = self._builder.variables, self._left.parent(sister)
        if parent not in variables or self._left.children(parent)[-1] != sister:
            return [None]
        later_sister = PatternEdge(variables[parent], "Z"), ComesBefore(variables[sister], "Z")
        return [None, Negation(later_sister)]

    def _open_path_patterns(self) -> tuple[list[Conditions], list[Conditions]]:
        """The wide and the narrow patterns for a lone edge whose ends may be at any distance."""
        builder = self._builder
        head, dependent = builder.nodes[:2]
        ends = [condition for node in (head, dependent) if (condition := builder.node(node))]
        any_dependent = PatternNode(DEPENDENT, tests=(has_type(self._left.type(dependent)),))
        paths = list(_open_paths(self._left, head, dependent))
        wide = [(*ends, *path) for path in paths]
        narrow = [
            (narrow_head, any_dependent, *path)
            for path in paths
            for narrow_head in builder.narrower_nodes(head)
        ]
        return wide, narrow

    def _replaces_an_edge(self) -> bool:
        """Whether the new lone edge would take the place of an old one."""
        left, replaceable = self._left, self._mismatches.permissions.replaceable
        edges = (edge for end in self._builder.nodes[:2] for edge in left.edges_at(end))
        return any(replaceable[edge] and left.type(edge) == self._edge_type for edge in edges)

    def _make_actions(self, placement: Sequence[Anchoring]) -> Iterator[MinedAction]:
        subgraph, right, variables = self._subgraph, self._right, self._variables
        for node, (position, anchor) in zip(subgraph.nodes, placement, strict=True):
            yield NewNode(variables[node], self._node_attributes(node), position, variables[anchor])
        # In a phrase tree, placing the nodes gives them their edges.
        is_placed = hangs_from_tree(right, subgraph)
        edges = [edge for edge in subgraph.edges if not is_placed or right.type(edge) != "child"]
        for edge in (*edges, *self._links):
            source, target = variables[right.source[edge]], variables[right.target[edge]]
            yield NewEdge(source, target, self._edge_attributes(edge))
        if not self._generalise:
            yield from self._support_actions()

    def _support_actions(self) -> Iterator[MinedAction]:
        """As in the thesis, the support loses its left-only edges, and gets the gold's labels."""
        left, removable = self._left, self._mismatches.permissions.removable
        for item, variable in self._builder.variables.items():
            if not left.is_edge(item) or not removable[item]:
                yield from assignments(variable, self._mismatches.new_values(item))
            # A node that is to go keeps its place in the tree until then.
            elif left.type(item) != "child" or not removable[left.target[item]]:
                yield Remove(variable)

    def _node_attributes(self, node: int) -> NewAttributes:
        """A general rule leaves to later steps what varies, but for the label and the form."""
        right = self._right
        attributes: dict[str, Expression | Blank] = {"type": Constant(right.type(node))}
        for name, text in right.attributes(node).items():
            is_fixed = right.parent(node) and len(right.value_counts(node, name)) == 1
            if name in ("label", "form") or is_fixed or not self._generalise:
                attributes[name] = self._value(node, name, text)
        return tuple(attributes.items())

    def _edge_attributes(self, edge: int) -> NewAttributes:
        label, edge_type = self._right.label(edge), self._right.type(edge)
        value = None if label is None else self._value(edge, "label", label)
        return _label_and_type(value, edge_type)

    def _value(self, item: int, name: str, text: str) -> Expression | Blank:
        """The value to write: the text or, in a general rule, a blank for it and its copies."""
        if not self._generalise:
            return Constant(text)
        values: list[Expression] = [Constant(text)]
        if not self._right.is_tag(item, name):
            found = templates(self._builder, name, text, farthest=0)
            values += [template.value for template in found if template.is_copy]
        self.fillings.append(values)
        return BLANK


def _open_paths(left: Walker, head: int, dependent: int) -> Iterator[Conditions]:
    """Conditions on two nodes that say how they hang together in the tree, but not how far.

    The path goes up from each node to their lowest common ancestor. Where one half is short, its
    edges are given, and the other half is `->>`.
    """
    lines = left.line_of(head), left.line_of(dependent)
    shared = len(set(lines[0]) & set(lines[1]))
    head_half, dependent_half = (line[: len(line) - shared] for line in lines)
    is_long = len(head_half) + len(dependent_half) >= LONG_PATH
    if not shared or not (is_long or left.shard.has_phrases):
        return
    for near, near_half, far, far_half in (
        (HEAD, head_half, DEPENDENT, dependent_half),
        (DEPENDENT, dependent_half, HEAD, head_half),
    ):
        if len(near_half) in ABOVE_AN_END and far_half:
            upwards = [near, *ABOVE_AN_END[len(near_half)]]
            edges = [
                _tree_edge(left, node, upper, lower)
                for node, (lower, upper) in zip(near_half, pairwise(upwards), strict=True)
            ]
            is_lowest = [Negation((Dominates(upwards[-2], far),))] if edges else []
            yield Dominates(upwards[-1], far), *edges, *is_lowest
    if left.shard.has_phrases:
        apart = Negation((Dominates(HEAD, DEPENDENT),)), Negation((Dominates(DEPENDENT, HEAD),))
        yield AnyNode(HEAD), AnyNode(DEPENDENT), *apart


def _tree_edge(left: Walker, node: int, upper: Variable, lower: Variable) -> PatternEdge:
    """The condition on the edge that holds a node in the tree."""
    edge = left.tree_edge(node)
    if label := left.label(edge):
        return PatternEdge(upper, lower, labels=(label,))
    return PatternEdge(upper, lower, tests=(has_type(left.type(edge)),))


def _label_and_type(label: Expression | Blank | None, edge_type: str) -> NewAttributes:
    attributes: NewAttributes = () if label is None else (("label", label),)
    if needs_type(edge_type, is_labelled=label is not None):
        attributes += (("type", Constant(edge_type)),)
    return attributes


def _keep_edge(edge_type: str, effect: Effect) -> Sketch:
    """The keep rule that adds an edge where it already is.

    It shares the scorer of the rules that add such edges, and teaches it what good ones are.
    """
    same_label = concatenation([Get(FIRST_EDGE, "label")])
    action = NewEdge(HEAD, DEPENDENT, _label_and_type(same_label, edge_type))
    return Sketch((any_edge(edge_type),), (action,), effect, is_keep_rule=True)
