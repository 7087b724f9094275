"""Evaluates bodies step by step, and predicates to their fixpoint."""

from collections.abc import Iterator, Sequence

import numpy as np

from logicgraph.engine.answers import GRAPH, Answers
from logicgraph.engine.columnar.bindings import Bindings, TooWide, stack
from logicgraph.engine.columnar.fixpoint import Relation, fixpoint
from logicgraph.engine.columnar.planner import Arrow, PlannedAtom, planner_of
from logicgraph.engine.columnar.steps import Steps
from logicgraph.engine.limits import check_size, check_work
from logicgraph.engine.selections import adjacency
from logicgraph.engine.values import Values
from logicgraph.graph.arrays import Ids, mask_of
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import select
from logicgraph.language import core
from logicgraph.language.core import Atom, Body, Call, ChoiceProblem, Predicate, Query, Variables
from logicgraph.language.strata import called

ROW = "#row"
"""Inside a nested atom, the row of the outer table that a binding extends."""
SAMPLE_STRIDES = (512, 128, 32, 8)
REDUCERS = {"min": np.fmin, "max": np.fmax}


class Columnar:
    """Answers queries on one shard, and remembers the predicates that it has computed.

    It leaves the `maybe`s to clingo.
    """

    def __init__(self, shard: Shard) -> None:
        self.shard = shard
        self._search: ChoiceProblem | None = None
        self.relations: dict[Predicate, Relation] = {}
        self._steps, self._work = Steps(shard), 0

    def answers(self, query: Query) -> Answers:
        if query.search and query.search.choices and query.search is not self._search:
            self._search = query.search
            self.relations.clear()
        wanted, self._work = frozenset([GRAPH, *query.outputs]), 0
        table = self.solve(query.body, self._steps.every_graph, wanted)
        if table.names - wanted and not self._determined(query.body, wanted) >= table.names:
            table = table.distinct(wanted)
        return Answers(self.shard, query, table, table.count)

    def relation(self, predicate: Predicate) -> Relation:
        """The rows of a predicate, which is computed when it is first asked for."""
        # What a stratum calls comes first, by a loop, since a chain of predicates may be long.
        waiting = [predicate]
        while predicate not in self.relations:
            stratum = waiting[-1].stratum
            if search := next((p.search for p in stratum if p.search), None):
                from logicgraph.engine.asp.solver import best_models  # it loads clingo

                self.relations |= best_models(self.shard, self._search or search)
                waiting.pop()
                continue
            below = (other for p in stratum for c in p.clauses for other in called(c.body))
            missing = next((p for p in below if p not in self.relations and p not in stratum), None)
            if missing:
                waiting.append(missing)
            else:
                fixpoint(
                    waiting.pop().stratum, self.shard, self.relations, self._derive, self._probe
                )
        return self.relations[predicate]

    def _probe(self, predicate: Predicate, graphs: Ids) -> None:
        """Compute a predicate on a few graphs alone, where an endless recursion shows sooner."""
        alone = Columnar(select(self.shard, graphs))
        alone._search = self._search
        alone.relation(predicate)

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
        return self._run(self._plan(body, table), table, wanted)

    def _plan(self, body: Body, table: Bindings) -> list[PlannedAtom]:
        return planner_of(body, table.names).plan(self.shard, lambda p: len(self.relation(p)[0]))

    def _run(
        self, plan: Sequence[PlannedAtom], table: Bindings, wanted: Variables, is_part: bool = False
    ) -> Bindings:
        """Take the steps of a plan. A table that would grow too wide is run in parts."""
        for place, (atom, growth) in enumerate(plan):
            if not table.count:
                return table.only(wanted)
            # Before a large table grows, drop the variables that nothing will read again.
            if growth > 1 and table.count > self.shard.size:
                later = (core.variables(step.atom) for step in plan[place:])
                live = wanted.union([GRAPH], *later) & table.names
                table = table.distinct(live) if live != table.names else table
            if is_part:
                self._work += table.count
                check_work(self._work)
            try:
                table = self._step(atom, table)
            except TooWide:
                if not is_part:
                    self._foresee_size(plan[place:], table, wanted)
                return stack(self._in_parts(plan[place:], table, wanted), wanted).distinct(wanted)
        return table

    def _in_parts(
        self, plan: Sequence[PlannedAtom], table: Bindings, wanted: Variables
    ) -> Iterator[Bindings]:
        for rows in np.array_split(np.arange(table.count), min(table.count, 4)):
            yield self._run(plan, table.take(rows), wanted, is_part=True).distinct(wanted)

    def _foresee_size(
        self, plan: Sequence[PlannedAtom], table: Bindings, wanted: Variables
    ) -> None:
        """Refuse early an answer that samples of the graphs show to be too large.

        The graph with the most rows in a sample may be an outlier, and does not count.
        """
        trial, names = Columnar(self.shard), wanted | {GRAPH}
        trial.relations, trial._search = self.relations, self._search
        for stride in SAMPLE_STRIDES:
            sample = table.where(table[GRAPH] % stride == stride - 1)
            graphs = trial._run(plan, sample, names, is_part=True).distinct(names)[GRAPH]
            check_size(len(graphs) - np.bincount(graphs).max(initial=0), len(wanted), 1 / stride)

    def _step(self, atom: Atom, table: Bindings) -> Bindings:
        """The table joined with one atom."""
        if isinstance(atom, Call):
            graphs, *columns = self.relation(atom.predicate)
            # A bound object says which graph it is, and a shorter key makes a faster join.
            places = zip(atom.arguments, atom.predicate.sorts, columns, strict=True)
            placed = any(
                sort == core.Sort.OBJECT and argument in table and column.all()
                for argument, sort, column in places
            )
            if atom.predicate.in_graph and not placed:
                return self._steps.join(table, [GRAPH, *atom.arguments], [graphs, *columns])
            if not columns:
                return table.where(np.full(table.count, len(graphs) > 0))
            return self._steps.join(table, atom.arguments, columns)
        if not isinstance(atom, core.Nested):
            return self._steps.run(atom, table)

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

    def _aggregate(
        self, atom: core.Aggregate, table: Bindings, inner: Bindings, row: str
    ) -> Bindings:
        """The table with the aggregate's result. `inner` is where its body starts from."""
        wanted = core.variables_in(atom.value) | {row, *atom.over}
        found = self.solve(atom.bodies[0], inner, wanted).distinct(wanted)
        numbers = Values(self.shard, found, found.count).numbers(atom.value)
        if atom.function in REDUCERS:
            results = np.full(table.count, np.nan)
            REDUCERS[atom.function].at(results, found[row], numbers)
        else:
            results = np.bincount(found[row], np.nan_to_num(numbers), table.count)
        (name,) = atom.gives
        symbols = self.shard.symbols.from_numbers(results)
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
