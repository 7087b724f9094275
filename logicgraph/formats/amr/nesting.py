"""Makes a tree of a graph again: each node is written out under one edge, and elsewhere named.

What the old tree had keeps its variable, its place, its quotes and its alignment.
"""

import re
from collections import defaultdict
from heapq import heappop, heappush
from itertools import takewhile
from typing import NamedTuple

from logicgraph.errors import FileError
from logicgraph.formats.amr.alignments import with_mark
from logicgraph.formats.amr.text import SYMBOL, quoted, unquoted, without_alignment
from logicgraph.formats.amr.trees import (
    INVERSE,
    Branch,
    Parts,
    can_be_inverted,
    form_of,
    meaning,
    new_variables,
)
from logicgraph.formats.records import TOP, Graph, role_name

BARE_CONSTANT = re.compile(r"[-+]|[-+]?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
MODES = ("imperative", "interrogative", "expressive")
NEW = 10**9
"""The rank of a branch that its node did not have."""


class Item(NamedTuple):
    """A branch to be written."""

    rank: int
    """Its place among all the branches of the old text."""
    role: str
    value: str
    """A constant or, if there is a `node`, the alignment of its variable."""
    node: int = 0
    is_definition: bool = False
    was_here: bool = False
    """Whether the old text had the node written out in this place too."""


class Tree:
    """The branches of each node of a graph, given the parts of its old tree, if it had one."""

    def __init__(self, graph: Graph, old: Parts) -> None:
        self._graph, self.place = graph, graph.place
        first_node, first_edge = graph.record[2:] if graph.record else (0, 0)
        self._old_nodes = {name: node for node, name in enumerate(old.concepts, first_node)}
        self._old_concepts = dict(enumerate(old.concepts.values(), first_node))
        self._old_edges = dict(enumerate(old.edges(), first_edge))
        self._old_constants = {(self._old_nodes[b.parent], name): b for name, b in old.constants()}
        self.variables = self._variables(old)
        self.top = max(graph.nodes, key=lambda node: TOP in graph.nodes[node])
        self.keeps_top = self.top == first_node
        self._edges = defaultdict[int, list[Item]](list)
        uppers = self._spanning_tree()
        for edge in graph.edges:
            upper = uppers.get(edge) or self._best_upper(edge)
            self._edges[upper].append(self._edge(edge, upper, edge in uppers))
        # Where a node is now written out in the place of a mention, its concept takes the mark.
        branches = (item for items in self._edges.values() for item in items)
        self._marks = {item.node: item.value for item in branches if item.is_definition}

    def concept(self, node: int) -> str | None:
        text, form = self._old_concepts.get(node), self._graph.nodes[node].get("form")
        if form is None:
            return None
        if text is None or form != form_of(text):
            is_symbol = re.fullmatch(f"(?!#){SYMBOL}+", form)
            text = (form if is_symbol else quoted(form)) + without_alignment(text or "")[1]
        return with_mark(text, self._marks.get(node, ""))

    def items(self, node: int) -> list[Item]:
        """A node's branches in their old order. New constants come before the first edge."""
        names = sorted(self._graph.nodes[node].keys() - {"form", TOP}, key=_naturally)
        constants = [self._constant(node, name) for name in names]
        new = [item for item in constants if item.rank == NEW]
        others = [item for item in constants if item.rank != NEW] + self._edges[node]
        others.sort(key=lambda item: item.rank)
        leading = list(takewhile(lambda item: not item.node, others))
        return [*leading, *new, *others[len(leading) :]]

    def _variables(self, old: Parts) -> dict[int, str]:
        ids, nodes = self._graph.ids, self._graph.nodes
        if not self._graph.record:  # the ids of another format may be anything
            ids = {node: name for node, name in ids.items() if re.fullmatch("[a-z][0-9]*", name)}
        concepts = {node: nodes[node].get("form", "") for node in nodes if node not in ids}
        names = new_variables(concepts.values(), old.atoms() | {*ids.values()})
        return ids | dict(zip(concepts, names, strict=True))

    def _best_upper(self, edge: int) -> int:
        """The end of an edge under which it is best written: where it was, or else its source."""
        (source, target, facts), old = self._graph.edges[edge], self._old_edges.get(edge)
        if not old or not can_be_inverted(facts.get("label", "")):
            return source
        if (parent := self._old_nodes[old.parent]) in (source, target):
            return parent
        return target if meaning(old.role)[1] else source

    def _defined(self, edge: int) -> int:
        """The node that the old text had written out under an edge, or 0."""
        old = self._old_edges.get(edge)
        return self._old_nodes[old.value] if old and old.is_definition else 0

    def _spanning_tree(self) -> dict[int, int]:
        """For each edge under which a node is written out, its upper end.

        The tree grows from the top by the cheapest edge: one that defined its lower end, then one
        from its best end, and then one from the other.
        """
        offers = defaultdict[int, list[tuple[int, int, int, int]]](list)
        for edge, (source, target, facts) in self._graph.edges.items():
            ways = (source, target), (target, source)
            for upper, lower in ways[: 1 + can_be_inverted(facts.get("label", ""))]:
                cost = 2 if upper != self._best_upper(edge) else int(lower != self._defined(edge))
                offers[upper].append((cost, edge, upper, lower))
        reached, heap, uppers = {self.top}, sorted(offers[self.top]), {}
        while heap:
            _, edge, upper, lower = heappop(heap)
            if lower not in reached:
                reached.add(lower)
                uppers[edge] = upper
                for offer in offers[lower]:
                    heappush(heap, offer)
        if len(reached) < len(self._graph.nodes):
            raise FileError("cannot be written as amr: this graph is disconnected", self.place)
        return uppers

    def _edge(self, edge: int, upper: int, is_definition: bool) -> Item:
        (source, target, facts), old = self._graph.edges[edge], self._old_edges.get(edge)
        label, lower = facts.get("label", ""), target if upper == source else source
        role = label if upper == source else label + INVERSE
        if not old:
            return Item(NEW, role, "", lower, is_definition)
        old_label, was_inverted = meaning(old.role)
        if label == old_label and (source == target or was_inverted == (upper != source)):
            role = old.role
        rank = old.rank if self._old_nodes[old.parent] == upper else NEW
        alignment = old.value_alignment if self._old_nodes[old.value] == lower else ""
        was_here = rank != NEW and self._defined(edge) == lower
        return Item(rank, role + old.role_alignment, alignment, lower, is_definition, was_here)

    def _constant(self, node: int, name: str) -> Item:
        old, role = self._old_constants.get((node, name)), role_name(name)
        value = _literal(self._graph.nodes[node][name], role, old)
        if not old:
            return Item(NEW, role, value)
        return Item(old.rank, role + old.role_alignment, value + old.value_alignment)


def _literal(value: str, role: str, old: Branch | None) -> str:
    """A constant as it was written or else, as AMR has it, in quotes unless a number or a sign."""
    if old and unquoted(old.value) == value:
        return old.value
    was_text = bool(old and old.value.startswith('"')) and value not in ("+", "-")
    is_bare = BARE_CONSTANT.fullmatch(value) or (role == "mode" and value in MODES)
    return value if is_bare and not was_text else quoted(value)


def _naturally(name: str) -> list[str]:
    """The key by which `op2` comes before `op10`."""
    return [part.zfill(9) if part.isdecimal() else part for part in re.split("([0-9]+)", name)]
