"""Orders the atoms of a body by the rows that each would leave, whatever their written order.

A plan depends on a shard only through a few rounded counts. So the shards of a corpus, and the
rounds of a recursion, mostly share one, and no plan depends on what was asked before.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, log2
from typing import NamedTuple

import numpy as np

from logicgraph.engine.columnar.lookups import Lookup, lookups
from logicgraph.engine.selections import Tests, remembered, selection
from logicgraph.graph.arrays import run_starts
from logicgraph.graph.shard import Shard
from logicgraph.language import core
from logicgraph.language.core import Atom, Body, Call, Has, Predicate, Variable
from logicgraph.language.externals import callees_in

# Rows out per row in, where the shard's counts do not tell.
LOOKUP, COMPARISON, NEGATION, AGGREGATE = 0.2, 0.6, 0.9, 0.95
CHILDREN, ANCESTORS, DESCENDANTS = 1.5, 3.0, 8.0
USUAL_LENGTH = 200
"""In a longer graph, paths are taken to be longer in proportion, as they are in a chain."""
LONG = 100
"""In a graph with more nodes, one is looked up by its values and its place; see `lookups`."""
SAME_VALUE, WINDOW = 0.02, 20
"""The share of the nodes that have a given value, and how many stand between two limits."""
UNCONNECTED = 4.0
"""A scan is joined to the table by graph alone, which costs more than following an edge."""
FUNCTION = 3.5
"""A caller's function may be slow, or fail on other values: it waits for all but scans."""
LAST = 1e18
MAX_BODIES, MAX_PLANS = 4096, 64
FINE, COARSE, FEW_NODES = 0.5, 2.0, 150
"""Counts are rounded up to so many doublings. A sentence or two need no plan of their own."""


@dataclass(frozen=True)
class Arrow(core.Edge):
    """An edge with the tests on it: only edges that pass are followed."""

    tests: Tests = ()


class PlannedAtom(NamedTuple):
    """One step of a plan."""

    atom: Atom
    growth: float
    """About how many rows it makes of one."""


class Planner:
    """Plans one body, for a table in which some variables are bound."""

    def __init__(self, body: Body, bound: frozenset[Variable]) -> None:
        self.atoms, self._bound = _with_arrows(body), bound
        self.arrows = [atom for atom in self.atoms if isinstance(atom, Arrow)]
        self._counted = list(dict.fromkeys(_counted(body, bound)))
        self.sized = [atom.predicate for atom in self._counted if isinstance(atom, Call)]
        """The predicates whose sizes a plan depends on."""
        self._plans: dict[Hashable, list[PlannedAtom]] = {}

    def plan(
        self,
        shard: Shard,
        relation_size: Callable[[Predicate], int],
        wanted: frozenset[Variable] | None = None,
    ) -> list[PlannedAtom]:
        """The atoms in the order in which to run them: always the one that leaves fewest rows.

        For a variable that is not `wanted`, some of its values may stand for all.
        """
        nodes, graphs = max(len(shard.nodes), 1), max(_occupied(shard), 1)
        counts = [
            selection(shard, atom.name, atom.test).count
            if isinstance(atom, Has)
            else relation_size(atom.predicate) * (1 if atom.predicate.in_graph else graphs)
            for atom in self._counted
        ]
        step = FINE if nodes > FEW_NODES else COARSE
        key = (_rounded(nodes / graphs, step), *[_rounded(n / nodes, step) for n in counts])
        return remembered(
            self._plans, (wanted, key), MAX_PLANS, lambda: self._ordered(wanted, *key)
        )

    def _ordered(
        self, wanted: frozenset[Variable] | None, length: float, *shares: float
    ) -> list[PlannedAtom]:
        """The plan for graphs of this length, given the share of each counted atom."""
        costs = _Costs(length, dict(zip(self._counted, shares, strict=True)))
        waiting, bound, plan = list(self.atoms), self._bound, list[PlannedAtom]()
        while waiting:
            ready = [
                PlannedAtom(a, costs.growth(a, bound)) for a in waiting if core.is_ready(a, bound)
            ]
            if length > LONG:
                ready += (
                    PlannedAtom(a, costs.growth(a, bound)) for a in lookups(waiting, bound, wanted)
                )
            best, growth = min(ready, key=lambda step: step.growth)
            # No step both scans and expands, so a table that grows too wide can always be split.
            if isinstance(best, core.Reach | core.Precedes) and not core.variables(best) & bound:
                best = core.Node(best.target if isinstance(best, core.Reach) else best.first)
            elif not isinstance(best, Lookup):
                waiting.remove(best)
            plan.append(PlannedAtom(best, growth))
            bound |= core.variables(best)
        return plan


planner_of = lru_cache(MAX_BODIES)(Planner)


def _occupied(shard: Shard) -> int:
    """The number of graphs that have nodes. A loop leaves those empty that it is done with."""
    if "occupied" not in shard.indexes:
        shard.indexes["occupied"] = np.count_nonzero(run_starts(shard.graph.take(shard.nodes)))
    count: int = shard.indexes["occupied"]
    return count


def _rounded(number: float, step: float) -> float:
    return 2 ** (ceil(log2(number) / step) * step) if number else 0.0


def _with_arrows(body: Body) -> Body:
    """The body with each edge and the tests on it as one `Arrow`."""
    tests: dict[Variable, Tests] = {atom.edge: () for atom in body if isinstance(atom, core.Edge)}
    others = []
    for atom in body:
        if isinstance(atom, Has) and atom.object in tests:
            tests[atom.object] += ((atom.name, atom.test),)
        else:
            others.append(atom)
    return tuple(
        Arrow(a.edge, a.source, a.target, a.types, tests[a.edge]) if isinstance(a, core.Edge) else a
        for a in others
    )


def _counted(body: Body, bound: frozenset[Variable]) -> Iterator[Has | Call]:
    """The atoms whose growth depends on the shard."""
    for atom in body:
        if isinstance(atom, Has) or (isinstance(atom, Call) and core.variables(atom) - bound):
            yield atom
        elif isinstance(atom, core.Or):
            for branch in atom.bodies:
                yield from _counted(branch, bound)


class _Costs(NamedTuple):
    """Estimates how many rows an atom makes of one, from the counts of a shard."""

    length: float
    """Nodes per graph."""
    shares: Mapping[Has | Call, float]
    """The objects that pass a test, or the rows of a predicate, per node."""

    def growth(self, atom: Atom, bound: frozenset[Variable]) -> float:
        match atom:
            case core.Compare() | core.Not() | core.Aggregate() if callees_in((atom,)):
                return FUNCTION
            case Lookup():
                return self._lookup(atom)
            case core.Node(node):
                return NEGATION if node in bound else self._scan(1)
            case Has(owner):
                share = self.shares[atom]
                return min(share, 0.99) if owner in bound else self._scan(share)
            case core.Attr(owner) | core.Meta(owner):
                return NEGATION if owner in bound else self._scan(1)
            case Arrow(edge, source, target):
                share = min([1.0, *(self.shares[Has(edge, *test)] for test in atom.tests)])
                if edge in bound or {source, target} <= bound:
                    return LOOKUP * share
                if source in bound or target in bound:
                    # One node may have many edges of a rare kind, so every filter goes first.
                    return share if target in bound else 1 + CHILDREN * share
                # It binds both ends at once, and its count takes in edges of other types.
                return self._scan(share / 2 if atom.tests else share)
            case core.Reach(source, target):
                if target in bound and source in bound:
                    return NEGATION
                deeper = max(1.0, self.length / USUAL_LENGTH)
                if target in bound or source in bound:
                    return deeper * (ANCESTORS if target in bound else DESCENDANTS)
                return self._scan(deeper * ANCESTORS)
            case core.Precedes(first, second, adjacent):
                reach = 1.0 if adjacent else self.length
                if first in bound and second in bound:
                    return LOOKUP if adjacent else COMPARISON
                return reach if first in bound or second in bound else self._scan(reach)
            case core.Compare():
                return COMPARISON
            case core.Distinct():
                return 0.98
            case Call():
                return self._call(atom, bound)
            case core.Or(bodies):
                return sum(self._first_growth(_with_arrows(body), bound) for body in bodies)
            case core.Optional():
                return LAST
        return NEGATION if isinstance(atom, core.Not) else AGGREGATE

    def _lookup(self, lookup: Lookup) -> float:
        share = min([1.0, *(self.shares[Has(lookup.node, *test)] for test in lookup.tests)])
        sides = {window.is_upper for window in lookup.windows}
        near = min(self.length, WINDOW) if len(sides) == 2 else self.length / (1 + len(sides))
        return 1 + min(share * near * (SAME_VALUE if lookup.keys else 1), lookup.enough or LAST)

    def _scan(self, share: float) -> float:
        return UNCONNECTED * (1 + share * self.length)

    def _call(self, call: Call, bound: frozenset[Variable]) -> float:
        if core.variables(call) <= bound:
            return COMPARISON
        if not core.variables(call) & bound:
            return self._scan(self.shares[call])
        return max(self.shares[call], LOOKUP) if call.predicate.in_graph else 1.0

    def _first_growth(self, body: Body, bound: frozenset[Variable]) -> float:
        ready = [atom for atom in body if core.is_ready(atom, bound)]
        binding = [atom for atom in ready if not core.variables(atom) <= bound] or ready
        return min((self.growth(atom, bound) for atom in binding), default=1.0)
