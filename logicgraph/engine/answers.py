"""What an engine returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol, TypeAlias

import numpy as np

from logicgraph.engine.values import Values
from logicgraph.graph.arrays import Ids, Mask, pack
from logicgraph.graph.shard import EDGE, Shard
from logicgraph.language.core import Query, Sort, Variable

GRAPH = "#"
"""The variable that every binding has for the graph that it is in."""


@dataclass(frozen=True)
class Answers:
    """The distinct bindings of a query's outputs in a shard. 0 is an unbound variable."""

    shard: Shard
    query: Query
    columns: Mapping[Variable, Ids]
    count: int

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, variable: Variable) -> Ids:
        return self.columns[variable]

    @property
    def values(self) -> Values:
        """What evaluates expressions for each answer."""
        return Values(self.shard, self.columns, self.count)

    def table(self) -> list[Ids]:
        """The columns of the graph and of the outputs."""
        return [self[name] for name in (GRAPH, *self.query.outputs)]

    def rows(self, rows: Ids | Mask) -> "Answers":
        """The answers in some rows."""
        columns = {name: self[name][rows] for name in (GRAPH, *self.query.outputs)}
        return Answers(self.shard, self.query, columns, len(columns[GRAPH]))

    def in_order(self) -> "Answers":
        """The answers sorted by graph, and then by where each variable stands in it.

        An edge stands where its ends do. Values break ties, in alphabetical order.
        """
        shard, keys, ties = self.shard, [self[GRAPH]], []
        for name, sort in zip(self.query.outputs, self.query.sorts, strict=True):
            ids = self[name]
            if sort == Sort.VALUE:
                ties.append(shard.symbols.alphabetical(ids))
                continue
            is_edge = shard.kind[ids] == EDGE
            ends = [ids]
            if is_edge.any():
                ends = [np.where(is_edge, end[ids], ids) for end in (shard.source, shard.target)]
                ties.append(ids)
            first = shard.order.bounds[self[GRAPH]]
            keys += [np.maximum(shard.order.rank(end) - first, 0) for end in ends]
        return self.rows(np.argsort(pack([*keys, *ties]), kind="stable"))


class Solver(Protocol):
    """An engine at work on one shard."""

    def answers(self, query: Query) -> Answers: ...


Engine: TypeAlias = Callable[[Shard], Solver]
