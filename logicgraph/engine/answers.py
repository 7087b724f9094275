"""What an engine returns."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Protocol, TypeAlias

import numpy as np

from logicgraph.engine.values import Values
from logicgraph.graph.arrays import Ids, Mask, pack
from logicgraph.graph.shard import EDGE, Shard
from logicgraph.language.core import Query, Sort, Variable

GRAPH = "#"
"""The variable that every binding has for the graph that it is in."""
SORTED_AT_ONCE, ROWS_AT_ONCE = 2_000_000, 100_000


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

    def rows(self, rows: Ids | Mask | slice) -> "Answers":
        """The answers in some rows."""
        columns = {name: self[name][rows] for name in (GRAPH, *self.query.outputs)}
        return Answers(self.shard, self.query, columns, len(columns[GRAPH]))

    def in_order(self) -> "Answers":
        """The answers sorted by graph, and then by where each variable stands in it.

        An edge stands where its ends do. Values break ties, in alphabetical order.
        """
        return self.rows(np.argsort(pack(list(self._keys())), kind="stable"))

    def first(self, count: int) -> "Answers":
        """The first answers in order. Most others are ruled out by their leading keys, unsorted."""
        answers = self
        for width in 1, 2:
            if len(answers) > count > 0:
                keys = pack(list(islice(answers._keys(), width)))
                answers = answers.rows(keys <= np.partition(keys, count - 1)[count - 1])
        return answers.in_order().rows(slice(count))

    def batches(self) -> Iterator["Answers"]:
        """The answers in order, some at a time. Only a few graphs are sorted at once."""
        runs = np.cumsum(np.bincount(self[GRAPH])) // SORTED_AT_ONCE
        for run in np.unique(runs):
            part = (self.rows((runs == run)[self[GRAPH]]) if runs[-1] else self).in_order()
            for start in range(0, len(part), ROWS_AT_ONCE):
                yield part.rows(slice(start, start + ROWS_AT_ONCE))

    def _keys(self) -> Iterator[Ids]:
        """What the answers are sorted by."""
        shard, ties = self.shard, []
        yield self[GRAPH]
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
            yield from (np.maximum(shard.order.rank(end) - first, 0) for end in ends)
        yield from ties


class Solver(Protocol):
    """An engine at work on one shard."""

    def answers(self, query: Query) -> Answers: ...

    def leading_answers(self, query: Query, enough: int) -> Answers:
        """The answers in some first graphs: those that have `enough`, or all."""
        return self.answers(query)


Engine: TypeAlias = Callable[[Shard], Solver]
