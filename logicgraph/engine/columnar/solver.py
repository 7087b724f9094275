"""Evaluates bodies step by step, and predicates to their fixpoint."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

import numpy as np

from logicgraph.engine.answers import GRAPH, Answers
from logicgraph.engine.columnar.bindings import Bindings, TooWide, stack
from logicgraph.engine.columnar.fixpoint import Relation, fixpoint
from logicgraph.engine.columnar.optima import best_fixpoint
from logicgraph.engine.columnar.planner import Arrow, PlannedAtom, planner_of
from logicgraph.engine.columnar.steps import Steps
from logicgraph.engine.limits import check_comparisons, check_size, check_work
from logicgraph.engine.reducing import reduced
from logicgraph.engine.selections import adjacency, selection
from logicgraph.engine.values import Values
from logicgraph.graph.arrays import NO_IDS, Ids, factorize, mask_of, pack, run_starts, scatter
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import select
from logicgraph.language import core
from logicgraph.language.core import Atom, Body, Call, ChoiceProblem, Predicate, Query, Variables
from logicgraph.language.relations import PredicateTable
from logicgraph.language.strata import called

Plan: TypeAlias = Sequence[PlannedAtom]

ROW = "#row"
"""Inside a nested atom, the row of the outer table that a binding extends."""
SAMPLE_STRIDES = (512, 128, 32, 8)
FORECAST_ROWS = 2_000_000
"""So many answers in one graph tell how many it will have."""


class Columnar:
    """Answers queries on one shard, and remembers the predicates that it has computed.

    It leaves the `maybe`s to clingo.
    """

    def __init__(
        self, shard: Shard, search: ChoiceProblem | None = None, tables: core.Tables | None = None
    ) -> None:
        """`search` and `tables` serve until a query brings others."""
        self.shard, self._search, self._tables = shard, search, tables
        self.relations: dict[Predicate, Relation] = {}
        self._turns: dict[Predicate, Ids] = {}
        """In a recursion through `min` or `max`, when each row was found."""
        self._steps, self._work, self._is_in_part = Steps(shard), 0, False

    def answers(self, query: Query) -> Answers:
        wanted = self._begin(query)
        return self._answers(query, self.solve(query.body, self._steps.every_graph, wanted), wanted)

    def leading_answers(self, query: Query, enough: int) -> Answers:
        """Like `answers`, but a wide search stops after the graph with which it has `enough`."""
        wanted, start = self._begin(query), self._steps.every_graph
        rest, table = self._advance(self._plan(query.body, start, wanted), start, wanted)
        if rest:
            table = stack(_leading(self._in_parts(rest, table, wanted), enough), wanted)
        return self._answers(query, table, wanted)

    def _begin(self, query: Query) -> Variables:
        """Get ready for a query, and return the variables of its answers."""
        if query.search and query.search.choices and query.search is not self._search:
            self._search = query.search
            self.relations.clear()
        self._take_tables(query)
        self._work = 0
        return frozenset([GRAPH, *query.outputs])

    def _take_tables(self, query: Query) -> None:
        if query.tables is not None and query.tables is not self._tables:
            self._tables = query.tables
            self.relations.clear()

    def _answers(self, query: Query, table: Bindings, wanted: Variables) -> Answers:
        if table.names - wanted and not self._determined(query.body, wanted) >= table.names:
            table = table.distinct(wanted)
        return Answers(self.shard, query, table, table.count)

    def relation(self, predicate: Predicate) -> Relation:
        """The rows of a predicate, which is computed when it is first asked for."""
        if predicate not in self.relations and (stated := self._table(predicate)) is not None:
            columns = stated.rows(self.shard.symbols)
            self.relations[predicate] = [np.zeros_like(columns[0]), *columns]
        # What a stratum calls comes first, by a loop, since a chain of predicates may be long.
        waiting = [predicate]
        while predicate not in self.relations:
            stratum = waiting[-1].stratum
            if search := next((p.search for p in stratum if p.search), None):
                from logicgraph.engine.asp.solver import best_models  # it loads clingo

                self.relations |= best_models(self.shard, self._search or search, self._tables)
                waiting.pop()
                continue
            bodies = (clause.body for member in stratum for clause in member.clauses)
            start = self._steps.every_graph
            below = (p for body in bodies if not self._fails(body, start) for p in called(body))
            computed = (p for p in below if p not in stratum and self._table(p) is None)
            missing = next((p for p in computed if p not in self.relations), None)
            if missing:
                waiting.append(missing)
            elif any(member.optimum for member in stratum):
                members = waiting.pop().stratum
                self._turns |= best_fixpoint(members, self.shard, self.relations, self._derive)
            else:
                fixpoint(
                    waiting.pop().stratum, self.shard, self.relations, self._derive, self._probe
                )
        return self.relations[predicate]

    def _table(self, predicate: Predicate) -> PredicateTable | None:
        """The rows of a predicate that is not computed here, but given."""
        return core.table_of(predicate, self._tables)

    def _size(self, predicate: Predicate) -> int:
        stated = self._table(predicate)
        return len(self.relation(predicate)[0] if stated is None else stated)

    def _probe(self, predicate: Predicate, graphs: Ids) -> None:
        """Compute a predicate on a few graphs alone, where an endless recursion shows sooner."""
        Columnar(select(self.shard, graphs), self._search, self._tables).relation(predicate)

    def _derive(self, predicate: Predicate, clause: Query) -> Relation:
        """The rows that one clause gives, from the relations as they are now."""
        start = (
            self._steps.every_graph
            if predicate.in_graph
            else Bindings(1, {GRAPH: np.zeros(1, int)})
        )
        table = self.solve(clause.body, start, frozenset([GRAPH, *clause.outputs]))
        return [table[name] for name in (GRAPH, *clause.outputs)]

    def solve(self, body: Body, table: Bindings, wanted: Variables) -> Bindings:
        """Extend the table by the body. Only the variables that are `wanted` are sure to remain."""
        if self._spares_predicates(body, table):
            return table.take(NO_IDS).only(wanted)
        return self._run(self._plan(body, table, wanted), table, wanted)

    def _spares_predicates(self, body: Body, table: Bindings) -> bool:
        """Whether the body is seen to fail before all that it calls is computed for its plan."""
        for predicate in planner_of(body, table.names).sized:
            if predicate not in self.relations and self._table(predicate) is None:
                if self._fails(body, table):
                    return True
                self.relation(predicate)
        return False

    def _fails(self, body: Body, table: Bindings) -> bool:
        """Whether one atom alone rules out every row, by what is known already."""
        atoms = planner_of(body, table.names).atoms
        return not table.count or any(self._holds_nowhere(atom, table) for atom in atoms)

    def _holds_nowhere(self, atom: Atom, table: Bindings) -> bool:
        match atom:
            case Call(predicate):
                return predicate in self.relations and not len(self.relations[predicate][0])
            case Arrow():
                return not len(adjacency(self.shard, atom.types, atom.tests).edges)
            case core.Has(owner, name, test):
                passed = selection(self.shard, name, test)
                if owner in table:
                    return not passed.holds(table[owner]).any()
                return not passed.count
        return False

    def _plan(self, body: Body, table: Bindings, wanted: Variables) -> list[PlannedAtom]:
        return planner_of(body, table.names).plan(self.shard, self._size, wanted)

    def _run(self, plan: Plan, table: Bindings, wanted: Variables) -> Bindings:
        """Take the steps of a plan. A table that would grow too wide is run in parts."""
        rest, reached = self._advance(plan, table, wanted)
        if not rest:
            return reached
        if ROW in table and table.count > 1:
            raise TooWide  # the outer table is split, so that no nested atom gives too many rows
        if not self._is_in_part:
            self._foresee_size(rest, reached, wanted)
        return stack(self._in_parts(rest, reached, wanted), wanted)

    def _advance(self, plan: Plan, table: Bindings, wanted: Variables) -> tuple[Plan, Bindings]:
        """Take steps up to one that makes the table too wide. Those left, and the table so far."""
        for place, (atom, growth) in enumerate(plan):
            if not table.count:
                return (), table.only(wanted)
            if growth > 1 and table.count > self.shard.size:
                table = _live(table, plan[place:], wanted)
            if self._is_in_part:
                self._work += table.count
                check_work(self._work)
            try:
                table = self._step(atom, table)
            except TooWide:
                return plan[place:], table
        return (), table

    def _in_parts(
        self, plan: Plan, table: Bindings, wanted: Variables, share: float = 1.0
    ) -> Iterator[Bindings]:
        """The result of a plan whose first step is too wide, as tables that share no row.

        If `GRAPH` is wanted, they come in its order. The table is that `share` of its graph's rows.
        """
        table = _live(table, plan, wanted)
        if GRAPH in wanted and (runs := _by_graph(table[GRAPH])):
            for rows in runs:
                yield from self._part(plan, table.take(rows), wanted)
            return
        count, made = min(table.count, 4), 0
        samples = (table.take(np.arange(first, table.count, count)) for first in range(count))
        if table.names - wanted:
            parts = (part for sample in samples for part in self._part(plan, sample, wanted))
            yield stack(parts, wanted).distinct(wanted)
            return
        for done, sample in enumerate(samples, 1):
            for part in self._part(plan, sample, wanted, share / count):
                made += part.count
                yield part
            if made > FORECAST_ROWS:
                check_size(made, len(wanted), share * done / count)

    def _part(
        self, plan: Plan, table: Bindings, wanted: Variables, share: float = 1.0
    ) -> Iterable[Bindings]:
        was_in_part, self._is_in_part = self._is_in_part, True
        try:
            rest, table = self._advance(plan, table, wanted)
        finally:
            self._is_in_part = was_in_part
        if rest:
            return self._in_parts(rest, table, wanted, share)
        return [table.distinct(wanted) if table.names - wanted else table]

    def _foresee_size(self, plan: Plan, table: Bindings, wanted: Variables) -> None:
        """Refuse early an answer that samples of the graphs show to be too large.

        The graph with the most rows in a sample may be an outlier, and does not count.
        """
        trial, names = Columnar(self.shard, self._search, self._tables), wanted | {GRAPH}
        trial.relations = self.relations
        for stride in SAMPLE_STRIDES:
            sample = table.where(table[GRAPH] % stride == stride - 1)
            graphs = stack(trial._part(plan, sample, names), names)[GRAPH]
            check_size(len(graphs) - np.bincount(graphs).max(initial=0), len(wanted), 1 / stride)

    def _step(self, atom: Atom, table: Bindings) -> Bindings:
        """The table joined with one atom."""
        if isinstance(atom, Call):
            return self._call(atom, table)
        if not isinstance(atom, core.Nested):
            return self._steps.run(atom, table)
        if gathering := core.gathering_of(atom):
            return self._corpus_wide(atom, gathering, table)
        return self._nested(atom, table)

    def _corpus_wide(
        self, atom: core.Nested, gathering: core.Gathering, table: Bindings
    ) -> Bindings:
        """The table joined with an `all`, which runs for one row of each kind of its inputs."""
        values = Values(self.shard, table, table.count)
        inputs = [np.zeros(table.count, int), *map(values.of, gathering.inputs)]
        distinct, kinds = factorize(pack(inputs))
        if gathering.inputs and not gathering.has_key:
            predicate = next(called(atom.bodies[0]))
            check_comparisons(predicate, len(distinct), self._size(predicate))
        examples = table.take(scatter(kinds, np.arange(table.count), len(distinct)))
        found = self._nested(atom, examples.project([GRAPH, *atom.needs], ROW))
        rows = scatter(found[ROW], np.arange(found.count) + 1, len(distinct)).take(kinds) - 1
        table = table.where(rows >= 0)
        for name in atom.gives:
            table = table.bind(name, found[name].take(rows[rows >= 0]))
        return table

    def _nested(self, atom: core.Nested, table: Bindings) -> Bindings:
        new = sorted(atom.gives - table.names)
        if table is self._steps.every_graph:
            # Rows are graphs here, and the inner bodies keep the fast first scan.
            inner, row = table, GRAPH
        else:
            inner, row = table.project([GRAPH, *(core.variables(atom) & table.names)], ROW), ROW
        if isinstance(atom, core.Aggregate):
            return self._aggregate(atom, table, inner, row)
        wanted = frozenset([row, *new])
        results = [self.solve(body, inner, wanted) for body in atom.bodies]
        if not isinstance(atom, core.Or):
            unmatched = ~mask_of(results[0][row], table.count)
            if isinstance(atom, core.Not):
                return table.where(unmatched)
            results.append(inner.where(unmatched))
        found = stack(results, wanted).distinct(wanted)
        table = table.take(found[row])
        for name in new:
            table = table.bind(name, found[name])
        return table

    def _call(self, call: Call, table: Bindings) -> Bindings:
        """The table joined with a predicate. Of given rows, only those that may join are read."""
        if (stated := self._table(call.predicate)) is not None:
            values = Values(self.shard, table, table.count)
            keys = {
                place: values.composed(term)
                for place, term in enumerate(call.arguments)
                if isinstance(term, core.Constant) or term in table
            }
            if keys:
                rows = stated.rows(self.shard.symbols, keys)
                return self._steps.join(table, call.arguments, rows)
        graphs, *columns = self.relation(call.predicate)
        # A bound object says which graph it is, and a shorter key makes a faster join.
        places = zip(call.arguments, call.predicate.sorts, columns, strict=True)
        placed = any(
            sort == core.Sort.OBJECT and argument in table and column.all()
            for argument, sort, column in places
        )
        if call.predicate.in_graph and not placed:
            return self._steps.join(table, [GRAPH, *call.arguments], [graphs, *columns])
        if not columns:
            return table.where(np.full(table.count, len(graphs) > 0))
        return self._steps.join(table, call.arguments, columns)

    def _aggregate(
        self, atom: core.Aggregate, table: Bindings, inner: Bindings, row: str
    ) -> Bindings:
        """The table with the aggregate's result. `inner` is where its body starts from."""
        wanted = core.variables_in(atom.value) | {row, *atom.over}
        found = self.solve(atom.bodies[0], inner, wanted).distinct(wanted)
        (name,) = atom.gives
        symbols = reduced(atom, self.shard, found, found[row], table.count)
        return table.where(symbols > 0).bind(name, symbols[symbols > 0])

    def _determined(self, body: Body, known: Variables) -> Variables:
        """The variables that have one value per binding of the known ones."""
        waiting = planner_of(body, self._steps.every_graph.names).arrows
        while fixed := [arrow for arrow in waiting if self._is_fixed(arrow, known)]:
            known = known.union(*[(arrow.edge, arrow.source, arrow.target) for arrow in fixed])
            waiting = [arrow for arrow in waiting if arrow not in fixed]
        return known

    def _is_fixed(self, arrow: Arrow, known: Variables) -> bool:
        """Whether the known variables leave only one edge that the arrow can be."""
        return arrow.edge in known or (
            arrow.target in known
            and adjacency(self.shard, arrow.types, arrow.tests).incoming.at_most_one
        )


def _live(table: Bindings, plan: Plan, wanted: Variables) -> Bindings:
    """The table without the variables that nothing will read again."""
    live = wanted.union([GRAPH], *(core.variables(step.atom) for step in plan)) & table.names
    return table.distinct(live) if live != table.names else table


def _by_graph(graphs: Ids) -> list[Ids]:
    """The rows in about four parts, in order, that cut no graph. None if all are in one graph.

    >>> [rows.tolist() for rows in _by_graph(np.array([5, 2, 5, 5]))]
    [[1], [0, 2, 3]]
    """
    rows = np.argsort(graphs, kind="stable")
    starts = np.flatnonzero(run_starts(graphs.take(rows)))[1:]
    if not len(starts):
        return []
    nearest = np.searchsorted(starts, np.arange(1, 4) * len(rows) // 4)
    return np.split(rows, np.unique(starts.take(nearest, mode="clip")))


def _leading(parts: Iterator[Bindings], enough: int) -> Iterator[Bindings]:
    """The parts up to the end of the graph with which they have `enough` rows."""
    last = -1
    for part in parts:
        if enough <= 0 and part.count and part[GRAPH].min() > last:
            return
        yield part
        enough, last = enough - part.count, part[GRAPH].max(initial=last)
