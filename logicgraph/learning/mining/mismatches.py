"""What differs in a merge, and may be learned (Jijkoun 5.4)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from logicgraph.compare.merge import Merge
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.graph.arrays import Ids, Mask, concatenate, factorize, mask_of, pack, repeat_numbers
from logicgraph.graph.shard import Shard
from logicgraph.language.core import Query
from logicgraph.language.rules import Declarations, Learnable
from logicgraph.learning.layers import in_view
from logicgraph.learning.mining.patterns import ANY_LABEL, Pattern, subtype_tests, word
from logicgraph.learning.mining.walking import Walker, visible_attributes

Objects = Literal["nodes", "edges"]
SUBGRAPHS_PER_KIND = 300
CHANGES_PER_KIND = 60
"""Mining needs only frequencies, so of the mismatches that look alike a sample is enough."""
MOST_OPEN_EDGES = 4
MOST_TAGS, LEAST_USES = 200, 8
"""An attribute is a tag if it has no more values than this, each used so often on average."""


@dataclass(frozen=True)
class Subgraph:
    """Objects that only one side has, and that come or go in one move."""

    nodes: tuple[int, ...]
    edges: tuple[int, ...]
    border: tuple[int, ...]
    """The common nodes that the edges touch."""


class Mismatches:
    """Each comes with a weight: the number of mismatches that it was sampled from."""

    def __init__(self, merge: Merge, task: Declarations, random: np.random.Generator) -> None:
        self.merge, self._task, self._random = merge, task, random
        self._counts: dict[tuple[str | None, str], Ids] = {}

    @cached_property
    def left(self) -> Walker:
        return Walker(in_view(self.merge.left, self._task))

    @cached_property
    def right(self) -> Walker:
        return Walker(self.merge.right)

    def changed_attributes(self) -> Iterator[tuple[int, str, float]]:
        """Common objects, on the left, with the name of an attribute that differs."""
        merge, left, learnables = self.merge, self.merge.left, self._task.learnables
        named = [name for learnable in learnables for name in learnable.attributes]
        visible = visible_attributes(left, merge.right)
        for name in sorted({*visible, *named} - {"type"}):
            queries = [l.query for l in learnables if name in (l.attributes or visible)]  # noqa: E741
            objects = merge.differing(name)
            objects = objects[_members(left, queries)[objects]] if len(objects) else objects
            values = left.column(name)[objects], merge.right.column(name)[merge.right_of[objects]]
            for item, weight in self._sample(objects, values, CHANGES_PER_KIND):
                yield item, name, weight

    def right_subgraphs(self, of: Objects | None = None) -> Iterator[tuple[Subgraph, float]]:
        alone = self._learnable(self.merge.right, self.merge.right_only, self.merge.left_of)
        return self._subgraphs(self.right, alone, alone, of)

    def left_subgraphs(self, of: Objects | None = None) -> Iterator[tuple[Subgraph, float]]:
        return self._subgraphs(self.left, self._left_alone, self._removable, of)

    def is_tag(self, item: int, name: str) -> bool:
        """Whether right nodes of this type take the attribute's values from a small, closed set."""
        counts = self._value_counts(self.right.value(item, "type"), name)
        return bool(1 < len(counts) <= min(MOST_TAGS, counts.sum() / LEAST_USES))

    def value_count(self, item: int, name: str) -> int:
        return len(self._value_counts(self.right.value(item, "type"), name))

    def _value_counts(self, node_type: str | None, name: str) -> Ids:
        shard, key = self.merge.right, (node_type, name)
        if key not in self._counts:
            values = shard.column(name)[shard.nodes[shard.has_type(shard.nodes, node_type or "")]]
            self._counts[key] = np.unique(values[values > 0], return_counts=True)[1]
        return self._counts[key]

    def label_options(self, pattern: Pattern) -> dict[int, list[str | None]]:
        """For each labelled edge, its label with any subtype and, in a small pattern, any label."""
        options: dict[int, list[str | None]] = {}
        for edge in pattern.edges:
            if (label := self.left.value(edge, "label")) is not None:
                options[edge] = [self._subtypes.get(label) or word(label)]
                options[edge] += [ANY_LABEL] if len(pattern.edges) <= MOST_OPEN_EDGES else []
        return options

    @cached_property
    def _subtypes(self) -> dict[str, str]:
        return subtype_tests(self.merge.left)

    def required_tests(self, item: int, name: str | None) -> list[str]:
        """What keeps a rule that edits this left object within the task's `learn` statements."""
        for learnable, members in self._learnables:
            if members[item] and (not learnable.attributes or name in learnable.attributes):
                items = learnable.query.syntax.parts[1].parts
                named = (test for test in items if test.kind != "values")
                return [t.written for t in named if t.parts[0].text not in ("type", "label")]
        return []

    @cached_property
    def _learnables(self) -> list[tuple[Learnable, Mask]]:
        return [(some, _members(self.merge.left, [some.query])) for some in self._task.learnables]

    def removable(self, objects: Sequence[int]) -> list[int]:
        return [item for item in objects if self._removable[item]]

    @cached_property
    def _left_alone(self) -> Mask:
        return self._learnable(self.merge.left, self.merge.left_only, self.merge.right_of)

    def replaces(self, ends: Sequence[int], edge_type: str | None) -> bool:
        """Whether a new edge between these left nodes would take the place of an old one."""
        edges = (edge for node in ends for edge in self.left.edges_at(node))
        return any(self._replaced[e] and self.left.value(e, "type") == edge_type for e in edges)

    @cached_property
    def _replaced(self) -> Mask:
        """A member of an `exactly one` group is not removed, but replaced by what is added."""
        return _members(self.merge.left, [g.query for g in self._task.groups if g.exactly])

    @cached_property
    def _removable(self) -> Mask:
        return self._left_alone & ~self._replaced

    def _learnable(self, shard: Shard, alone: Ids, partner: Ids) -> Mask:
        free = [learnable.query for learnable in self._task.learnables if not learnable.attributes]
        learnable = mask_of(alone, shard.size) & _members(shard, free)
        learnable |= learnable[shard.target] & shard.has_type(np.arange(shard.size), "child")
        usable = learnable | (partner > 0)
        learnable &= (shard.source == 0) | (usable[shard.source] & usable[shard.target])
        return learnable

    def _subgraphs(
        self, side: Walker, learnable: Mask, wanted: Mask, of: Objects | None
    ) -> Iterator[tuple[Subgraph, float]]:
        shard, seeds = side.shard, np.flatnonzero(wanted)
        # An edge at a node of one side alone comes with that node.
        seeds = seeds[~learnable[shard.source[seeds]] & ~learnable[shard.target[seeds]]]
        seeds = seeds[~learnable[shard.parents[seeds]]]
        seeds = seeds[(shard.source[seeds] > 0) == (of == "edges")] if of else seeds
        kinds = [shard.column(name)[seeds] for name in ("type", "label")]
        if shard.has_phrases:
            last_leaves = shard.nodes[shard.order.last(seeds)] * (shard.source[seeds] == 0)
            kinds += [shard.column("label")[end[seeds]] for end in (shard.parents, shard.target)]
            kinds += [shard.column("form")[last_leaves + shard.source[seeds]]]
        for seed, weight in self._sample(seeds, kinds, SUBGRAPHS_PER_KIND):
            subgraph = grow(side, seed, learnable)
            yield subgraph, weight / (1 if side.parent(seed) else max(len(subgraph.nodes), 1))

    def _sample(self, objects: Ids, kinds: Sequence[Ids], most: int) -> Iterator[tuple[int, float]]:
        shuffled = self._random.permutation(len(objects))
        kind = factorize(pack(kinds))[1]
        taken = np.sort(shuffled[repeat_numbers([kind[shuffled]]) < most])
        weights = np.maximum(np.bincount(kind) / most, 1)[kind[taken]]
        return zip(objects[taken].tolist(), weights.tolist(), strict=True)


def grow(side: Walker, seed: int, alone: Mask) -> Subgraph:
    """The smallest subgraph with the seed in which each one-sided node has all its edges.

    A node of a phrase tree brings only its place in the tree, and its other edges come later.
    """
    if side.is_edge(seed):
        return Subgraph((), (seed,), tuple(dict.fromkeys([side.source[seed], side.target[seed]])))
    reached, edges = [seed], set[int]()
    for node in reached:
        for edge in side.edges_at(node) if alone[node] else []:
            if alone[edge] and (not side.parent(node) or side.value(edge, "type") == "child"):
                edges.add(edge)
                reached += {side.across(edge, node)} - set(reached)
    rank = dict(zip(reached, side.shard.order.rank(np.array(reached)).tolist(), strict=True))
    reached.sort(key=rank.__getitem__)
    return Subgraph(
        tuple(node for node in reached if alone[node]),
        tuple(sorted(edges, key=lambda edge: (rank[side.target[edge]], rank[side.source[edge]]))),
        tuple(node for node in reached if not alone[node]),
    )


def support(left: Walker, border: Sequence[int], preferred: str | None) -> list[int] | None:
    """The edges of a small connected subgraph that holds the border, if there is one."""
    nodes, edges = list(border[:1]), list[int]()
    for goal in border[1:]:
        path = left.path(nodes, goal, preferred)
        if path is None:
            return None
        edges += path
        nodes += [end for edge in path for end in (left.source[edge], left.target[edge])]
    return edges


def _members(shard: Shard, queries: Sequence[Query]) -> Mask:
    solver = Columnar(shard)
    return mask_of(concatenate([solver.answers(q)[q.outputs[0]] for q in queries]), shard.size)
