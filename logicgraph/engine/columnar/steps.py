"""One step per kind of graph atom. What is bound is followed by gathers; the rest is scanned."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from logicgraph.engine import selections
from logicgraph.engine.answers import GRAPH
from logicgraph.engine.columnar.bindings import Bindings, stack
from logicgraph.engine.columnar.lookups import Lookup
from logicgraph.engine.columnar.planner import Arrow
from logicgraph.engine.columnar.searches import look_up
from logicgraph.engine.derived import column_of, comment_of
from logicgraph.engine.limits import check_paths
from logicgraph.engine.values import Values
from logicgraph.errors import RuleError
from logicgraph.graph.adjacency import Adjacency, Incidence
from logicgraph.graph.arrays import Ids, Mask, factorize, find_rows, kept, mask_of, scatter
from logicgraph.graph.shard import GONE, NODE, Shard
from logicgraph.graph.symbols import compose
from logicgraph.language import core
from logicgraph.language.core import Constant, Term, Variable

SHALLOW = 32
"""Few trees are deeper than this."""
MANY_BELOW = 100
"""With so many rows to each source of a path, it is cheaper to walk down than up."""


class Steps:
    """Joins a table of bindings with one atom that reads the graphs of a shard."""

    def __init__(self, shard: Shard) -> None:
        self.shard = shard
        self.every_graph = Bindings(
            shard.graph_count, {GRAPH: lambda: np.arange(shard.graph_count)}
        )
        """The table that a query starts from, with a row per graph. A scan of it is no join."""

    def run(self, atom: core.Atom, table: Bindings) -> Bindings:
        return STEPS[type(atom)](self, table, atom)

    def join(self, table: Bindings, terms: Sequence[Term], columns: Sequence[Ids]) -> Bindings:
        """Join with a relation, of which constants and repeated variables select some rows."""
        relation = Bindings(len(columns[0]), {str(n): column for n, column in enumerate(columns)})
        for place, term in enumerate(terms):
            relation = self._unify(relation, term, relation[str(place)])
        names = [term for term in dict.fromkeys(terms) if isinstance(term, Variable)]
        if table is self.every_graph and GRAPH in names:
            return relation.only(names)
        if not names:
            return table.where(np.full(table.count, relation.count > 0))
        return table.join(names, [relation[name] for name in names])

    def _unify(self, table: Bindings, term: Term, values: Ids) -> Bindings:
        if isinstance(term, Constant):
            return table.where(values == self.shard.symbols.find(compose(term.text)))
        return table.bind(term, values)

    def _scan(self, table: Bindings, name: Variable, objects: Ids) -> Bindings:
        """Bind a new variable to each of the objects that are in the row's graph."""
        graphs = partial(self.shard.graph.take, objects)
        if table is self.every_graph:
            return Bindings(len(objects), {name: objects, GRAPH: graphs})
        return table.join([GRAPH, name], [graphs(), objects])

    def _node(self, table: Bindings, node: Variable) -> Bindings:
        if node in table.names:
            return table.where(self.shard.kind.take(table[node]) == NODE)
        return self._scan(table, node, self.shard.nodes)

    def _alive(self, objects: Ids) -> Ids:
        return kept(objects, self.shard.kind.take(objects) != GONE)

    def _has(self, table: Bindings, atom: core.Has) -> Bindings:
        passed = selections.selection(self.shard, atom.name, atom.test)
        if atom.object in table.names:
            return table.where(passed.holds(table[atom.object]))
        return self._scan(table, atom.object, self._alive(passed.objects))

    def _distinct(self, table: Bindings, atom: core.Distinct) -> Bindings:
        first = table[atom.first]
        same = first == table[atom.second]
        return table.where(~same | (first == 0)) if np.count_nonzero(same) else table

    def _attributes(self, table: Bindings, atom: core.Attr | core.Meta) -> Bindings:
        if isinstance(atom.name, Constant):
            return self._attribute(table, atom, atom.name.text)
        names = table.names | core.variables(atom)
        known = self.shard.attributes if isinstance(atom, core.Attr) else self.shard.meta
        distinct = dict.fromkeys(map(compose, known))
        return stack((self._attribute(table, atom, name) for name in ["", *distinct]), names)

    def _attribute(self, table: Bindings, atom: core.Attr | core.Meta, name: str) -> Bindings:
        """The join with `attr` or `meta`, for one name."""
        shard = self.shard
        if isinstance(atom.name, Variable):
            symbol = shard.symbols.add(compose(name))
            table = table.bind(atom.name, np.full(table.count, symbol, np.int32))
        if isinstance(atom, core.Meta):
            table = self._node(table, atom.object)
            sentences = shard.sentences or shard
            values = comment_of(sentences, name)[sentences.graph.take(table[atom.object])]
        elif atom.object in table:
            values = column_of(shard, name)[table[atom.object]]
        else:
            objects = self._alive(np.flatnonzero(column_of(shard, name).values))
            values = shard.symbols.composed(column_of(shard, name)[objects])
            found = [shard.graph[objects], objects, values]
            return self.join(table, [GRAPH, atom.object, atom.value], found)
        values = shard.symbols.composed(values)
        return self._unify(table.where(values > 0), atom.value, values[values > 0])

    def _arrow(self, table: Bindings, atom: Arrow) -> Bindings:
        """Follow edges from an end that is bound, or else scan them."""
        shard, bound = self.shard, table.names
        adjacency = selections.adjacency(shard, atom.types, atom.tests)
        followed = None
        if atom.edge in bound:
            table = table.where(adjacency.contains.take(table[atom.edge]))
        elif atom.target in bound or atom.source in bound:
            inward = atom.target in bound
            followed = atom.target if inward else atom.source
            table, edges = table.follow(
                followed, adjacency.incoming if inward else adjacency.outgoing
            )
            table = table.bind(atom.edge, edges)
        elif table is self.every_graph:
            table = self._scan(table, atom.edge, adjacency.edges)
            return table.bind(atom.source, adjacency.sources).bind(atom.target, adjacency.targets)
        else:
            table = self._scan(table, atom.edge, adjacency.edges)
        for name, ends in (atom.source, shard.source), (atom.target, shard.target):
            if name != followed or atom.source == atom.target:
                table = table.bind_later(name, partial(_gather, ends, table, atom.edge))
        return table

    def _reach(self, table: Bindings, atom: core.Reach) -> Bindings:
        """Walk up from the target if that is bound, and else down from the source."""
        shard = self.shard
        adjacency = selections.adjacency(shard, atom.types, atom.tests, atom.absent)
        upward = atom.target in table
        start, end = (atom.target, atom.source) if upward else (atom.source, atom.target)
        incidence = adjacency.incoming if upward else adjacency.outgoing
        if upward and end in table and incidence.at_most_one:
            heads = scatter(adjacency.targets, adjacency.sources, shard.size)
            return table.where(_is_above(table[end], table[start], heads))
        if upward and end in table and len(np.unique(table[end])) * MANY_BELOW < table.count:
            return table.where(_is_below_few(table, atom, adjacency, shard))
        found, total = [], 0
        for rows, nodes in _walk(
            table[start], incidence, shard.source if upward else shard.target, adjacency.is_forest
        ):
            if end in table:
                arrived = table[end].take(rows) == nodes
                rows, nodes = rows[arrived], nodes[arrived]
            found.append((rows, nodes))
            table.allow(total := total + len(rows))
        rows, nodes = map(np.concatenate, zip(*found, strict=True))
        return table.take(rows).bind(end, nodes)

    def _precedes(self, table: Bindings, atom: core.Precedes) -> Bindings:
        order, first, second = self.shard.order, atom.first, atom.second
        table = self._node(table, second if second in table else first)
        if first in table and second in table:
            table = self._node(table, first)
            return table.where(order.precedes(table[first], table[second], atom.adjacent))
        if first in table:
            table, places = table.expand(*order.following(table[first], atom.adjacent))
            return table.bind(second, order.by_start.take(places))
        table, places = table.expand(*order.preceding(table[second], atom.adjacent))
        return table.bind(first, order.by_end.take(places))

    def _compare(self, table: Bindings, atom: core.Compare) -> Bindings:
        values = Values(self.shard, table, table.count)
        for side, other in (atom.left, atom.right), (atom.right, atom.left):
            if isinstance(side, Variable) and side not in table:
                found = values.composed(other)
                return table.bind(side, found).where(found > 0)
        return table.where(values.compare(atom.operator, atom.left, atom.right))

    def _not_negative(self, table: Bindings, atom: core.NotNegative) -> Bindings:
        factors = Values(self.shard, table, table.count).numbers(atom.left)
        for factor in factors[factors < 0][:1]:
            cause = f"a recursion through min or max is not monotonic with the factor {factor:g}"
            raise RuleError(cause, atom.syntax.parts[0].place, "no factor may be negative")
        return table


STEPS: dict[type, Callable[[Steps, Bindings, Any], Bindings]] = {
    core.Node: lambda steps, table, atom: steps._node(table, atom.node),
    Lookup: lambda steps, table, atom: look_up(steps.shard, table, atom),
    core.Has: Steps._has,
    Arrow: Steps._arrow,
    core.Attr: Steps._attributes,
    core.Meta: Steps._attributes,
    core.Reach: Steps._reach,
    core.Precedes: Steps._precedes,
    core.Distinct: Steps._distinct,
    core.Compare: Steps._compare,
    core.NotNegative: Steps._not_negative,
}


def _gather(column: Ids, table: Bindings, name: Variable) -> Ids:
    return column.take(table[name])


def _is_below_few(table: Bindings, atom: core.Reach, adjacency: Adjacency, shard: Shard) -> Mask:
    """For each row, whether its source reaches its target, by one walk down from each source."""
    sources, places = factorize(table[atom.source])
    found, total = [], 0
    for step in _walk(sources, adjacency.outgoing, shard.target, is_forest=False):
        found.append(step)
        table.allow(total := total + len(step[0]))
    reached = [np.concatenate(column) for column in zip(*found, strict=True)]
    return find_rows([places, table[atom.target]], reached) >= 0


def _is_above(uppers: Ids, lowers: Ids, heads: Ids) -> Mask:
    """For each pair, whether following `heads` from the lower node leads to the upper one.

    >>> _is_above(np.array([1, 3, 4]), np.array([3, 1, 4]), np.array([0, 0, 1, 2, 4])).tolist()
    [True, False, True]
    """
    found, rows = np.zeros(len(lowers), bool), np.arange(len(lowers))
    for _ in range(SHALLOW):
        lowers = heads.take(lowers)
        arrived = (lowers == uppers) & (lowers > 0)
        found[rows[arrived]] = True
        going = np.flatnonzero(~arrived & (lowers > 0))
        rows, lowers, uppers = rows.take(going), lowers.take(going), uppers.take(going)
        if not len(rows):
            return found
    found[rows] = _is_far_above(uppers, lowers, heads)
    return found


def _is_far_above(uppers: Ids, lowers: Ids, heads: Ids) -> Mask:
    """Like `_is_above`, by jumps that double. Each path ends in a cycle, if only that of 0."""
    jumps, least = [heads], np.arange(len(heads))
    for _ in range(len(heads).bit_length()):
        least = np.minimum(least, least.take(jumps[-1]))
        jumps.append(jumps[-1].take(jumps[-1]))
    in_cycle, cycle = mask_of(jumps[-1], len(heads)), least.take(jumps[-1])
    depths = (~in_cycle).astype(np.int32)
    for jump in jumps:
        depths = depths + depths.take(jump)
    same_cycle, rise = cycle.take(uppers) == cycle.take(lowers), depths[lowers] - depths[uppers]
    for power in range(int(rise.max(initial=0)).bit_length()):
        lowers = np.where(rise >> power & 1, jumps[power].take(lowers), lowers)
    on_path = (rise > 0) & (lowers == uppers)
    is_above: Mask = np.where(in_cycle.take(uppers), same_cycle & (uppers > 0), on_path)
    return is_above


def _walk(
    starts: Ids, incidence: Incidence, ends: Ids, is_forest: bool
) -> Iterator[tuple[Ids, Ids]]:
    """Breadth first from each start: its row and the nodes reached, each pair once."""
    rows, nodes = np.arange(len(starts)), starts
    seen = np.zeros(0, np.int64)  # sorted, with the row in the upper half of each number
    for steps in count():
        check_paths(steps, len(seen))
        owners, edges = incidence.follow(nodes)
        rows, nodes = rows.take(owners), ends.take(edges)
        if not is_forest:
            pairs, firsts = np.unique(rows.astype(np.int64) << 32 | nodes, return_index=True)
            places = seen.searchsorted(pairs)
            is_new = places == seen.searchsorted(pairs, "right")
            new = np.sort(firsts[is_new])
            rows, nodes = rows[new], nodes[new]
            seen = np.insert(seen, places[is_new], pairs[is_new])
            if steps % SHALLOW == 0:  # now and then, forget the rows that are finished
                seen = seen[mask_of(rows, len(starts))[seen >> 32]]
        yield rows, nodes
        if not len(rows):
            return
