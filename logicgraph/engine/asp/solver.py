"""The clingo engine, and the search that settles a program's `maybe`s for any engine."""

from collections.abc import Callable, Iterator

import numpy as np

from logicgraph.engine.answers import GRAPH
from logicgraph.engine.asp import running
from logicgraph.engine.asp.text import AspWriter, rule
from logicgraph.engine.flat.clauses import Relation
from logicgraph.engine.flat.deferring import in_batches, is_provisional
from logicgraph.engine.flat.numbering import NumberedGraphs, Numbering, Row
from logicgraph.engine.flat.optima import optimising, solved
from logicgraph.engine.flat.scalars import Scalars
from logicgraph.engine.flat.solver import FlatSolver, Known, facts_for, stacked
from logicgraph.engine.flat.translation import FlatProgram
from logicgraph.errors import LimitError, RuleError
from logicgraph.graph.arrays import Ids
from logicgraph.graph.shard import Shard
from logicgraph.language.core import ChoiceProblem, Constant, Predicate, Query, Tables
from logicgraph.language.strata import choices


class Clingo(FlatSolver):
    """The engine that has clingo ground a flat program, for a few graphs at a time."""

    batch_size = 16

    def known(self, query: Query) -> Known:
        """The rows of the `maybe`s. Their model is found first, so no query can change it."""
        if query.search and choices(query.body):
            return best_models(self.shard, query.search, query.tables)
        return {}

    def prepare(
        self, flat: FlatProgram, answer: Relation, constants: Scalars
    ) -> Callable[[NumberedGraphs], list[Row]]:
        writer = AspWriter(constants.number)
        program = "\n".join([*writer.program(flat), f"#show {answer.name}/{answer.arity}."])

        def run(batch: NumberedGraphs) -> list[Row]:
            outcome = running.run(program, batch, writer.recursions, running.MOST_CONFLICTS)
            return outcome.rows(answer.name)

        return run


def best_models(
    shard: Shard, search: ChoiceProblem, tables: Tables | None
) -> dict[Predicate, list[Ids]]:
    """The rows of each `maybe` in the best model of each graph.

    The predicates that are computed together with a `maybe` are there too.
    """
    return in_batches(shard, lambda: _best_models(shard, search, tables))


def _best_models(
    shard: Shard, search: ChoiceProblem, tables: Tables | None
) -> dict[Predicate, list[Ids]]:
    unchosen = (p for p in optimising(search.body) if not any(choices(c.body) for c in p.clauses))
    best = solved(shard, unchosen, None, tables)
    flat = FlatProgram(best.in_graphs, shard.sentences is not None, tables, best.facts)
    constants = Scalars()
    writer = AspWriter(constants.number)
    rules = [*conditions(search, flat, writer), *writer.program(flat)]
    shown = {p: flat.predicates[p] for choice in search.choices for p in choice.stratum}
    program = "\n".join([*rules, *(f"#show {r.name}/{r.arity}." for r in shown.values())])
    parts: dict[Predicate, list[list[Ids]]] = {predicate: [] for predicate in shown}
    facts, graphs = facts_for(flat, shard, best.in_graphs), np.arange(shard.graph_count)
    for batch in Numbering(shard).batches(facts, graphs, 1, constants):
        outcome = running.run(program, batch, writer.recursions, running.MOST_CONFLICTS)
        if is_provisional():
            continue
        if not outcome.certain or outcome.model is None:
            place = search.choices[0].syntax.parts[0].place
            where = f"in {shard.describe(int(batch.graphs[0]))}"
            if outcome.certain:
                raise RuleError("no choice meets the bounds and the forbids", place, where)
            raise LimitError(running.gave_up(), place, where)
        for predicate, relation in shown.items():
            parts[predicate].append(batch.decode(outcome.rows(relation.name), predicate.sorts))
    return {p: stacked(parts[p], relation.arity) for p, relation in shown.items()}


def conditions(search: ChoiceProblem, flat: FlatProgram, writer: AspWriter) -> Iterator[str]:
    """The constraints and objectives as ASP. What they read is added to the flat program."""
    flat.require(search.choices)
    for query in search.constraints:
        relation = flat.query(query, f"forbid_{query.syntax.parts[0].text}")
        yield rule("", writer.atom(relation.name, [GRAPH, *query.outputs]))
    for objective in search.objectives:
        query, weight = objective.query, objective.weight
        match = writer.atom(flat.query(query, "objective").name, [GRAPH, *query.outputs])
        if isinstance(weight, Constant):
            amount = str(running.weights(weight.text)[0])
        else:
            amount = f"@weight({writer.term(weight)})"
        cost = "-W'" if objective.maximize else "W'"
        yield f":~ {match}, W' = {amount}. [{cost},{match}]"
