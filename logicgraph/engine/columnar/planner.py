"""Orders the atoms of a body by the rows that each would leave, so the written order is moot."""

from collections.abc import Callable

from logicgraph.engine.values import accepted
from logicgraph.graph.shard import Shard
from logicgraph.language import core
from logicgraph.language.core import Atom, Body, Call, Variable

# Rows out per row in, where the shard's counts do not tell.
LOOKUP, COMPARISON, NEGATION, AGGREGATE = 0.2, 0.6, 0.9, 0.95
CHILDREN, ANCESTORS, DESCENDANTS = 2.5, 3.0, 8.0
UNCONNECTED = 4.0
"""A scan is joined to the table by graph alone, which costs more than following an edge."""
LAST = 1e18


class Planner:
    def __init__(self, shard: Shard, relation_size: Callable[[Call], int]) -> None:
        self._shard, self._relation_size = shard, relation_size
        self._graphs = max(shard.graph_count, 1)
        self._nodes = max(len(shard.nodes), 1)
        self._counts: dict[core.Has, int] = {}

    def plan(self, body: Body, bound: frozenset[Variable]) -> list[Atom]:
        waiting, plan = list(body), list[Atom]()
        while waiting:
            ready = [atom for atom in waiting if core.is_ready(atom, bound)]
            best = min(ready, key=lambda atom: self.growth(atom, bound))
            # No step both scans and expands, so a table that grows too wide can always be split.
            if isinstance(best, core.Reach | core.Precedes) and not core.variables(best) & bound:
                best = core.Node(best.target if isinstance(best, core.Reach) else best.first)
            else:
                waiting.remove(best)
            plan.append(best)
            bound |= core.variables(best)
        return plan

    def growth(self, atom: Atom, bound: frozenset[Variable]) -> float:
        """About how many rows the atom makes of one."""
        match atom:
            case core.Node(node):
                return NEGATION if node in bound else self._scan(self._nodes)
            case core.Has(owner):
                count = self._count(atom)
                return min(count / self._nodes, 0.99) if owner in bound else self._scan(count)
            case core.Attr(owner) | core.Meta(owner):
                return NEGATION if owner in bound else self._scan(self._nodes)
            case core.Edge(edge, source, target):
                if edge in bound or {source, target} <= bound:
                    return LOOKUP
                if source in bound or target in bound:
                    return 1.0 if target in bound else CHILDREN
                return self._scan(self._nodes)
            case core.Reach(source, target):
                if target in bound:
                    return NEGATION if source in bound else ANCESTORS
                return DESCENDANTS if source in bound else self._scan(self._nodes * ANCESTORS)
            case core.Precedes(first, second, adjacent):
                reach = 1.0 if adjacent else self._nodes / self._graphs
                if first in bound and second in bound:
                    return LOOKUP if adjacent else COMPARISON
                return (
                    reach if first in bound or second in bound else self._scan(self._nodes * reach)
                )
            case core.Compare():
                return COMPARISON
            case core.Distinct():
                return 0.98
            case Call():
                return self._call(atom, bound)
            case core.Or(bodies):
                return sum(self._first_growth(body, bound) for body in bodies)
            case core.Optional():
                return LAST
        return NEGATION if isinstance(atom, core.Not) else AGGREGATE

    def _scan(self, count: float) -> float:
        return UNCONNECTED * (1 + count / self._graphs)

    def _count(self, atom: core.Has) -> int:
        if atom not in self._counts:
            counts = self._shard.column(atom.name).counts
            symbols = accepted(self._shard, atom.name, atom.test)
            self._counts[atom] = int(counts[symbols[symbols < len(counts)]].sum())
        return self._counts[atom]

    def _call(self, call: Call, bound: frozenset[Variable]) -> float:
        if core.variables(call) <= bound:
            return COMPARISON
        size = self._relation_size(call)
        if not core.variables(call) & bound:
            return self._scan(size if call.predicate.in_graph else size * self._graphs)
        return max(size / self._nodes, LOOKUP) if call.predicate.in_graph else 1.0

    def _first_growth(self, body: Body, bound: frozenset[Variable]) -> float:
        ready = [atom for atom in body if core.is_ready(atom, bound)]
        binding = [atom for atom in ready if not core.variables(atom) <= bound] or ready
        return min((self.growth(atom, bound) for atom in binding), default=1.0)
