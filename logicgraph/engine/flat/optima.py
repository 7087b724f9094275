"""Gives a flat engine the rows of each recursion through `min` or `max`.

Such a recursion forgets rows as it goes, which flat clauses cannot say. So the columnar engine
computes it beforehand, as clingo computes the `maybe`s for the columnar engine.
"""

from collections.abc import Iterable
from typing import NamedTuple

from logicgraph.engine.columnar.solver import Columnar
from logicgraph.graph.arrays import Ids
from logicgraph.graph.shard import Shard
from logicgraph.language.core import Body, ChoiceProblem, Predicate, Tables
from logicgraph.language.strata import dependencies


class Solved(NamedTuple):
    in_graphs: dict[Predicate, list[Ids]]
    """For a predicate that looks at graphs, the graph of each row and a column per argument."""
    facts: dict[Predicate, list[tuple[str, ...]]]
    """The rows of the others, as a rule file states them."""


def optimising(body: Body) -> list[Predicate]:
    """The predicates of all recursions through `min` or `max` on which a body depends."""
    called = dependencies(body, within_graph=True)
    return [predicate for predicate in called if any(p.optimum for p in predicate.stratum)]


def solved(
    shard: Shard,
    predicates: Iterable[Predicate],
    search: ChoiceProblem | None,
    tables: Tables | None,
) -> Solved:
    found, solver = Solved({}, {}), None
    for predicate in predicates:
        solver = solver or Columnar(shard, search, tables)
        graphs, *columns = solver.relation(predicate)
        if predicate.in_graph:
            found.in_graphs[predicate] = [graphs, *columns]
        else:
            rows = zip(graphs, *map(shard.symbols.strings, columns), strict=True)
            found.facts[predicate] = sorted(row[1:] for row in rows)
    return found
