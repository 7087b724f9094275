"""Any engine, with the tables that passes over the corpus have made for some queries."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from logicgraph.engine.answers import GRAPH, Answers, Engine, Solver
from logicgraph.graph.arrays import NO_IDS
from logicgraph.graph.shard import Shard
from logicgraph.language.core import Query


@dataclass(eq=False)
class WithTables:
    """An `Engine` that runs, for each of some queries, the same with its `tables`."""

    engine: Engine
    queries: Mapping[Query, Query | None] = field(default_factory=dict)
    """None for a `forbid` that has been checked on the whole corpus, and is to find nothing."""

    def __call__(self, shard: Shard) -> Solver:
        return _Solver(shard, self.engine(shard), self.queries)


@dataclass(frozen=True)
class _Solver:
    shard: Shard
    solver: Solver
    queries: Mapping[Query, Query | None]

    def answers(self, query: Query) -> Answers:
        if informed := self.queries.get(query, query):
            return self.solver.answers(informed)
        return Answers(self.shard, query, dict.fromkeys([GRAPH, *query.outputs], NO_IDS), 0)

    def leading_answers(self, query: Query, enough: int) -> Answers:
        return self.solver.leading_answers(self.queries.get(query) or query, enough)
