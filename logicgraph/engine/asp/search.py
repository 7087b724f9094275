"""Settles the `maybe`s of a program: one best model per graph."""

from collections.abc import Iterator

import numpy as np

from logicgraph.engine.answers import GRAPH
from logicgraph.engine.asp import running
from logicgraph.engine.asp.text import Writer, rule
from logicgraph.engine.flat.numbering import Numbering
from logicgraph.engine.flat.scalars import Scalars
from logicgraph.engine.flat.solver import facts_for, joined
from logicgraph.engine.flat.translation import Flat
from logicgraph.errors import LimitError, RuleError
from logicgraph.graph.arrays import Ids
from logicgraph.graph.shard import Shard
from logicgraph.language.core import ChoiceProblem, Constant, Predicate


def best_models(shard: Shard, search: ChoiceProblem) -> dict[Predicate, list[Ids]]:
    """The rows of each `maybe`, and of the predicates that are computed together with one."""
    flat, constants = Flat(), Scalars()
    writer = Writer(constants.number)
    rules = [*conditions(search, flat, writer), *writer.program(flat)]
    shown = {p: flat.predicates[p] for choice in search.choices for p in choice.stratum}
    program = "\n".join([*rules, *(f"#show {r.name}/{r.arity}." for r in shown.values())])
    parts: dict[Predicate, list[list[Ids]]] = {predicate: [] for predicate in shown}
    facts, graphs = facts_for(flat, shard, {}), np.arange(shard.graph_count)
    for batch in Numbering(shard).batches(facts, graphs, 1, constants):
        outcome = running.run(program, batch, writer.recursions, running.MOST_CONFLICTS)
        if not outcome.certain or outcome.model is None:
            place = search.choices[0].syntax.parts[0].place
            where = f"in {shard.describe(int(batch.graphs[0]))}"
            if outcome.certain:
                raise RuleError("no choice meets the bounds and the forbids", place, where)
            raise LimitError(running.gave_up(), place, where)
        for predicate, relation in shown.items():
            parts[predicate].append(batch.decode(outcome.rows(relation.name), predicate.sorts))
    return {p: joined(parts[p], relation.arity) for p, relation in shown.items()}


def conditions(search: ChoiceProblem, flat: Flat, writer: Writer) -> Iterator[str]:
    """The constraints and objectives. What they read is added to the flat program."""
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
        yield f":~ {match}, W' = {amount}. [{'-' * objective.maximize}W',{match}]"
