"""What is the same for every engine that runs flat clauses."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

import numpy as np

from logicgraph.engine.answers import GRAPH, Answers
from logicgraph.engine.flat.clauses import Relation
from logicgraph.engine.flat.deferring import in_batches
from logicgraph.engine.flat.excerpts import excerpts
from logicgraph.engine.flat.numbering import NumberedGraphs, Numbering, Row
from logicgraph.engine.flat.optima import optimising, solved
from logicgraph.engine.flat.scalars import Scalars
from logicgraph.engine.flat.tables import Rows, rows_of
from logicgraph.engine.flat.translation import FlatProgram
from logicgraph.engine.limits import check_size
from logicgraph.graph.arrays import Ids, concatenate
from logicgraph.graph.shard import Shard
from logicgraph.language.core import Predicate, Query

Known = Mapping[Predicate, list[Ids]]
"""Per predicate, the graph of each row and a column per argument."""
FACTS_PER_GRAPH = 30
"""A lexicon is fed anew with each batch, so a larger one gets larger batches."""


class FlatSolver(ABC):
    """Answers a query by translating it, and running the result on a few graphs at a time."""

    batch_size: int

    def __init__(self, shard: Shard) -> None:
        self.shard = shard

    @cached_property
    def _numbering(self) -> Numbering:
        return Numbering(self.shard)

    @abstractmethod
    def prepare(
        self, flat: FlatProgram, answer: Relation, constants: Scalars
    ) -> Callable[[NumberedGraphs], list[Row]]:
        """Number the program's constants, and return what finds the answer's rows in a batch."""

    def known(self, query: Query) -> Known:
        """The rows of the predicates that are found beforehand, and not by the flat program."""
        return {}

    def answers(self, query: Query) -> Answers:
        return in_batches(self.shard, lambda: self._answers(query, enough=None))

    def leading_answers(self, query: Query, enough: int) -> Answers:
        """Like `answers`, but it stops after the batch of graphs with which it has `enough`."""
        return in_batches(self.shard, lambda: self._answers(query, enough))

    def _answers(self, query: Query, enough: int | None) -> Answers:
        shard, constants = self.shard, Scalars()
        known = {**self.known(query), **excerpts(shard, query)}
        best = solved(shard, optimising(query.body), query.search, query.tables)
        known |= best.in_graphs
        flat = FlatProgram(known, shard.sentences is not None, query.tables, best.facts)
        run = self.prepare(flat, flat.query(query), constants)
        size = self.batch_size + sum(len(r.facts) for r in flat.relations()) // FACTS_PER_GRAPH
        facts, graphs = facts_for(flat, shard, known), np.arange(shard.graph_count)
        names, parts, count = (GRAPH, *query.outputs), [], 0
        for batch in self._numbering.batches(facts, graphs, size, constants):
            parts.append(batch.decode(run(batch), query.sorts))
            count += len(parts[-1][0])
            if enough is not None and count >= enough:
                break
            check_size(count, len(names), (batch.graphs[-1] + 1) / shard.graph_count)
        columns = dict(zip(names, stacked(parts, len(names)), strict=True))
        return Answers(shard, query, columns, count)


def facts_for(flat: FlatProgram, shard: Shard, known: Known) -> dict[str, Rows]:
    """The rows of each table that the program reads, by the name of its relation."""
    facts = {}
    for table, relation in flat.tables.items():
        if isinstance(table, Predicate):
            graphs, *columns = known[table]
            facts[relation.name] = Rows(graphs, tuple(columns), table.sorts)
        else:
            facts[relation.name] = rows_of(shard, table)
    return facts


def stacked(parts: Iterable[list[Ids]], width: int) -> list[Ids]:
    """Tables of `width` columns, one below the other."""
    return [concatenate([part[place] for part in parts]) for place in range(width)]
