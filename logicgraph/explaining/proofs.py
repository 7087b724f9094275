"""Finds the reasons for an answer, one inference at a time."""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from logicgraph.engine.answers import GRAPH
from logicgraph.engine.columnar.bindings import Bindings
from logicgraph.engine.columnar.fixpoint import Relation, rows_of
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.engine.derived import column_of
from logicgraph.engine.selections import passing
from logicgraph.graph.arrays import Mask, find_rows
from logicgraph.graph.shard import Shard
from logicgraph.language import core
from logicgraph.language.core import Atom, Body, Predicate, Query, Variable
from logicgraph.language.strata import called

Binding: TypeAlias = Mapping[Variable, int]
Fact: TypeAlias = tuple[Predicate, tuple[int, ...]]


@dataclass(frozen=True)
class Premise:
    """An atom that holds under a binding."""

    atom: Atom
    binding: Binding
    objects: frozenset[Variable]
    """The variables that are nodes or edges."""


class Prover(Columnar):
    """Finds the premises of a match or a derived fact, in a shard of one graph.

    There a relation only grows at its end, round by round, so its length before each round tells
    what was known then. A fact is proved from what was known before the round that found it. That
    makes every proof well-founded, and as shallow as its recursion allows.
    """

    def __init__(self, shard: Shard) -> None:
        super().__init__(shard)
        self._lengths: dict[Predicate, list[int]] = defaultdict(list)

    def _derive(self, predicate: Predicate, clause: Query) -> Relation:
        for member in predicate.stratum:
            self._lengths[member].append(len(self.relations[member][0]))
        return super()._derive(predicate, clause)

    def of_match(self, query: Query, values: Sequence[int]) -> list[Premise] | None:
        """What makes these values of the outputs an answer, if they are one."""
        binding = dict(zip(query.outputs, values, strict=True))
        if [binding[name] for name in query.outputs] != list(values):
            return None
        self._take_tables(query)
        objects = core.objects_in(query.body, frozenset(query.objects))
        return self._premises(query.body, binding, (), objects)

    def of_fact(self, fact: Fact) -> tuple[Query | None, list[Premise]]:
        """The clause that derives a true fact, and its premises. A stated fact has none."""
        predicate, values = fact
        if predicate.table is not None:
            return None, []
        if predicate.search:
            return self._of_candidate(fact)
        row = find_rows([np.array([value]) for value in (0, *values)], self.relation(predicate))[0]
        if predicate in self._turns:
            return self._of_best(fact, int(self._turns[predicate][row]))
        moment = bisect_right(self._lengths[predicate], row) - 1
        if moment < 0:
            return None, []
        return self._from_rows(
            fact, {p: slice(self._lengths[p][moment]) for p in predicate.stratum}
        )

    def _of_best(self, fact: Fact, turn: int) -> tuple[Query | None, list[Premise]]:
        """The same for a recursion through `min` or `max`, where only the best rows are left.

        The row that a fact came from is gone only if the fact does not depend on its cost.
        """
        stratum = fact[0].stratum
        found = self._from_rows(fact, {member: self._turns[member] < turn for member in stratum})
        if found[0] or not turn:
            return found
        return self._from_rows(fact, {member: self._turns[member] != turn for member in stratum})

    def _from_rows(
        self, fact: Fact, known: Mapping[Predicate, Mask | slice]
    ) -> tuple[Query | None, list[Premise]]:
        """The first clause that derives the fact from some rows of its stratum, if one does."""
        predicate, values = fact
        complete = {member: self.relations[member] for member in known}
        self.relations |= {member: rows_of(complete[member], known[member]) for member in known}
        attempts = ((clause, self.of_match(clause, values)) for clause in predicate.clauses)
        proofs = ((clause, premises) for clause, premises in attempts if premises is not None)
        found = next(proofs, None)
        self.relations |= complete
        return found or (None, [])

    def _of_candidate(self, fact: Fact) -> tuple[Query | None, list[Premise]]:
        """The clause and the premises that make a chosen fact a candidate of its `maybe`.

        clingo tells no rounds, so a recursive clause might lean on the fact, and is not used.
        """
        predicate, values = fact
        for clause in predicate.clauses:
            if set(called(clause.body)).isdisjoint(predicate.stratum):
                premises = self.of_match(clause, values)
                if premises is not None:
                    return clause, premises
        return None, []

    def path(self, atom: core.Reach, binding: Binding) -> list[int]:
        """The edges of a shortest way from the atom's source to its target."""
        shard, goal = self.shard, binding[atom.target]
        edges = passing(shard, shard.adjacency(atom.types).edges, atom.tests)
        for name in atom.absent:
            edges = edges[column_of(shard, name)[edges] == 0]
        leaving = defaultdict(list)
        for edge in edges.tolist():
            leaving[int(shard.source[edge])].append(edge)
        start, arrival = binding[atom.source], dict[int, int]()
        waiting = deque([start])
        while goal not in arrival:
            for edge in leaving[waiting.popleft()]:
                if (end := int(shard.target[edge])) not in arrival:
                    arrival[end] = edge
                    waiting.append(end)
        way = [arrival[goal]]
        while (node := int(shard.source[way[-1]])) != start:
            way.append(arrival[node])
        return way[::-1]

    def _premises(
        self, body: Body, binding: Binding, needs: Collection[Variable], objects: frozenset[str]
    ) -> list[Premise] | None:
        """The premises of the first solution that agrees with the binding, if there is one.

        An `or` or an `optional` is replaced by the premises of the branch that holds.
        """
        solution = self._solution(body, binding, needs, objects)
        if solution is None:
            return None
        premises = []
        for atom in (atom for atom in body if not isinstance(atom, core.NotNegative)):
            shared = {name: solution[name] for name in core.variables(atom)}
            bodies = atom.bodies if isinstance(atom, core.Or | core.Optional) else ()
            needed = atom.needs if isinstance(atom, core.Nested) else ()
            attempts = (self._premises(inner, shared, needed, objects) for inner in bodies)
            itself = [Premise(atom, shared, objects)]
            premises += next((found for found in attempts if found is not None), itself)
        return premises

    def _solution(
        self, body: Body, binding: Binding, needs: Collection[Variable], objects: frozenset[str]
    ) -> Binding | None:
        """The first way to satisfy the body that agrees with the binding, if there is one."""
        # Given a value in advance, a name that the body may leave unbound would always keep it.
        given = _always_bound(body).union(needs).intersection(binding)
        start = {GRAPH: 0} | {name: binding[name] for name in given}
        names = sorted(frozenset(binding).union(*map(core.variables, body)))
        wanted = frozenset([GRAPH, *names])
        table = Bindings(1, {name: np.array([value]) for name, value in start.items()})
        table = self.solve(body, table, wanted).only(wanted)
        for name, value in binding.items():
            table = table.where(table[name] == value)
        if not table.count:
            return None
        keys = [
            table[name] if name in objects else self.shard.symbols.alphabetical(table[name])
            for name in reversed(names)
        ]
        first = np.lexsort(keys)[0] if keys else 0
        return {name: int(table[name][first]) for name in names}


def _always_bound(body: Body) -> frozenset[Variable]:
    names = frozenset[Variable]()
    for atom in body:
        if isinstance(atom, core.Or):
            names |= frozenset.intersection(*map(_always_bound, atom.bodies))
        elif isinstance(atom, core.Compare):
            names |= atom.assignable
        elif not isinstance(atom, core.Nested | core.Distinct):
            names |= core.variables(atom)
    return names
