"""Labels occurrences: a rule is right where its right-hand side holds in the gold."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from logicgraph.compare.merge import Merge
from logicgraph.engine.answers import GRAPH
from logicgraph.engine.columnar.bindings import Bindings
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.errors import RuleError
from logicgraph.formats import UNORDERED
from logicgraph.graph.arrays import Ids, Mask, concatenate, mask_of
from logicgraph.graph.shard import TREE_NODES, TREE_TYPES
from logicgraph.language import core, rules
from logicgraph.language.rules import OPEN
from logicgraph.rewriting.choose import Occurrences

ROW = "#occurrence"


class Labels(NamedTuple):
    """What the gold says of each of some occurrences."""

    wanted: Ids
    """0 where the rule is wrong. Else 1 or, for an open rule, the value that it should write."""
    irrelevant: Mask
    """Where the rule edits what should not be there at all. Such an occurrence is no example."""
    merge: Merge
    """The sentences and the gold that was asked."""


def labels_of_all(
    merge: Merge, found: Sequence[Occurrences], exact: bool, counted: Collection[str] | None = None
) -> Labels:
    """The labels of several rules' occurrences, end to end."""
    per_rule = [labels(merge, occurrences, exact, counted) for occurrences in found]
    wanted = concatenate([of_rule.wanted for of_rule in per_rule])
    return Labels(wanted, concatenate([of_rule.irrelevant for of_rule in per_rule]), merge)


def labels(
    merge: Merge, occurrences: Occurrences, exact: bool, counted: Collection[str] | None = None
) -> Labels:
    """Label a rule's occurrences. Unless `exact`, an addition needs only its place and type.

    If given, `counted` has the attributes that the task's score depends on.
    """
    oracle = _Oracle(merge, occurrences, exact)
    for action in occurrences.rule.actions:
        oracle.test(action if counted is None else _without_guesses(action, occurrences, counted))
    oracle.find_additions()
    return Labels(oracle.wanted * (oracle.right & ~oracle.irrelevant), oracle.irrelevant, merge)


def _without_guesses(
    action: rules.Action, found: Occurrences, counted: Collection[str]
) -> rules.Action:
    """A node of another layer is right in spite of a wrong guess that nothing counts.

    A guess is a value that is made from those of matched objects, as in `roleset="{W.lemma}.01"`.
    """
    if not isinstance(action, rules.AddNode) or has_place(action):
        return action
    objects = set(found.rule.pattern.objects)
    tested = {
        name: value
        for name, value in action.attributes.items()
        if name in counted or not set() < core.variables_in(value) <= objects
    }
    return replace(action, attributes=tested)


def has_place(action: rules.AddNode) -> bool:
    """Whether it matters where the node stands. One of another layer is known by its edges."""
    kind = action.attributes["type"]
    return not isinstance(kind, core.Constant) or kind.text in TREE_NODES


class _Oracle:
    """Tests the actions of a rule against the gold, which is the right side of a merge.

    Changes are tested at once. Additions become a body, which is matched in the gold.
    """

    def __init__(self, merge: Merge, occurrences: Occurrences, exact: bool) -> None:
        self._merge, self._exact = merge, exact
        self._is_unordered = merge.right.layout.format in UNORDERED
        self._rule, self._matches, count = occurrences.rule, occurrences.matches, len(occurrences)
        self.right, self.irrelevant = np.ones(count, bool), np.zeros(count, bool)
        self.wanted: Ids = np.ones(count, np.int32)
        self._known: dict[str, Ids] = {GRAPH: self._matches[GRAPH], ROW: np.arange(count)}
        if OPEN in self._rule.blanks and OPEN in self._matches.columns:  # the value is chosen
            self._known[OPEN] = self._matches[OPEN]
        self._body: list[core.Atom] = []
        self._nodes: dict[str, rules.AddNode] = {}
        self._parents: dict[str, str] = {}
        """The parents of the added nodes, where an action names one."""

    def test(self, action: rules.Action) -> None:
        merge, matches, known = self._merge, self._matches, self._known
        for name in set(rules.objects(action)) - self._nodes.keys():
            known[name] = merge.right_of[matches[name]]
            if not isinstance(action, rules.Remove):
                self.irrelevant |= (known[name] == 0) & (matches[name] > 0)
        match action:
            case rules.Set(owner, name, value) if owner in self._nodes:
                self._has(owner, {name: value} if value is not None else {})
            case rules.Set(owner, name, value) if value == OPEN:
                self.wanted = merge.right.column(name)[known[owner]]
                self.right &= self.wanted != merge.left.column(name)[matches[owner]]
            case rules.Set(owner, name, value):
                if not rules.reads(value, *self._rule.blanks):
                    written = 0 if value is None else matches.values.of(value)
                    self.right &= merge.right.column(name)[known[owner]] == written
            case rules.Remove(doomed):
                self.right &= known.get(doomed, 1) == 0
            case rules.AddNode(node, attributes, anchor, after, inside, None):
                self._nodes[node] = action
                self._body.append(core.Node(node))
                self._has(node, attributes)
                if not has_place(action) or self._is_unordered:
                    return
                if anchor and inside:
                    self._link(anchor, node, {"type": core.Constant("child")})
                elif anchor and not self._is_parent(anchor, node):
                    ends = (anchor, node) if after else (node, anchor)
                    self._body.append(core.Precedes(*ends, adjacent=not self._shares_gap(action)))
            case rules.AddEdge(source, target, attributes):
                self._link(source, target, attributes)
            case _:
                cause = "a trained rule cannot move, copy or wrap; write delete and add"
                raise RuleError(cause, self._rule.syntax.parts[0].place)

    def _shares_gap(self, action: rules.AddNode) -> bool:
        """Whether it adds a certain word, which other missing words may part from its anchor."""
        is_word = action.attributes["type"] == core.Constant("word")
        return self._exact and is_word and not self._is_unordered

    def _is_parent(self, anchor: str, node: str) -> bool:
        """`add N after P, add P -> N` puts N last in the phrase P."""
        edges = (action for action in self._rule.actions if isinstance(action, rules.AddEdge))
        if anchor in self._nodes:
            is_phrase = self._nodes[anchor].attributes["type"] == core.Constant("phrase")
        else:
            is_phrase = bool(self._merge.left.has_type(self._matches[anchor], "phrase").any())
        return is_phrase and any((edge.source, edge.target) == (anchor, node) for edge in edges)

    def _link(self, source: str, target: str, attributes: rules.Attributes) -> None:
        edge, kind = f"#edge{len(self._body)}", attributes.get("type")
        types = (kind.text,) if isinstance(kind, core.Constant) else () if kind else TREE_TYPES
        self._body.append(core.Edge(edge, source, target, types))
        self._has(edge, attributes)
        if "child" in types:
            self._parents[target] = source

    def _has(self, owner: str, attributes: rules.Attributes) -> None:
        for name, value in attributes.items():
            if value == OPEN:
                self._body.append(core.Attr(owner, core.Constant(name), OPEN))
            elif (self._exact or name == "type") and not rules.reads(value, *self._rule.blanks):
                holder = f"#{len(self._known)}"
                self._known[holder] = self._matches.values.of(value)
                self._body.append(core.Attr(owner, core.Constant(name), holder))

    def find_additions(self) -> None:
        if not self._body:
            return
        merge, count = self._merge, len(self.right)
        is_open = any(OPEN in core.variables(atom) for atom in self._body)
        wanted = frozenset([*self._known, *self._nodes, *[OPEN] * is_open])
        found = Columnar(merge.right).solve(
            tuple(self._body), Bindings(count, {**self._known}), wanted
        )
        for name, action in self._nodes.items():
            found = found.where(merge.left_of[found[name]] == 0)
            if action.anchor and has_place(action) and merge.right.has_phrases:
                found = found.where(self._is_in_place(action, found[name], found[action.anchor]))
            elif action.anchor and not action.inside and self._shares_gap(action):
                found = found.where(self._is_in_gap(found[name], found[action.anchor]))
        self.right &= mask_of(found[ROW], count)
        if is_open:  # of several values, the first in the alphabet
            order = np.argsort(merge.right.symbols.alphabetical(found[OPEN]))[::-1]
            self.wanted[found[ROW][order]] = found[OPEN][order]

    def _is_in_gap(self, words: Ids, anchors: Ids) -> Mask:
        """Whether only missing words stand between each word and its anchor."""
        shard = self._merge.right
        is_given = (self._merge.left_of[shard.nodes] > 0) & shard.has_type(shard.nodes, "word")
        given_so_far = np.append([0], np.cumsum(is_given))
        first, last = np.sort([shard.order.rank(words), shard.order.rank(anchors)], axis=0)
        return np.asarray(given_so_far[last] == given_so_far[first + 1])

    def _is_in_place(self, action: rules.AddNode, nodes: Ids, anchors: Ids) -> Mask:
        """Whether each node stands where the action would put it in a phrase tree.

        That is under the right parent, with all its children, and next to the anchor but for other
        nodes that are still missing.
        """
        shard = self._merge.right
        order, inside = shard.order, self._parents.get(action.node) == action.anchor
        if not inside:
            first, second = (anchors, nodes) if action.after else (nodes, anchors)
            after, before = order.last(first), order.rank(second)
        elif action.after or not action.inside:  # last in the anchor
            after, before = order.last(nodes), order.last(anchors) + 1
        else:  # first in the anchor
            after, before = order.rank(anchors), order.rank(nodes)
        # No node that the input has may stand between the two ranks.
        aligned_so_far = np.append([0], np.cumsum(self._merge.left_of[shard.nodes] > 0))
        fits = aligned_so_far[before] == aligned_so_far[after + 1]
        if action.node not in self._parents:
            fits &= shard.parents[nodes] == shard.parents[anchors]
        if size := list(self._parents.values()).count(action.node):
            fits &= shard.adjacency(("child",)).outgoing.degree(nodes) == size
        return np.asarray(fits | ~shard.has_type(nodes, *TREE_NODES))
