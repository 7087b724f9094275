"""Hands the facts of a shard to an engine as small integers, a few graphs at a time.

Numbers start anew in each graph and each batch. So the same few atoms come up again and again, and
clingo, which never frees one, stops growing. Nor do they depend on the numbers of symbols, which
differ from run to run.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from logicgraph.engine.flat.scalars import Scalars
from logicgraph.engine.flat.tables import Rows
from logicgraph.graph.arrays import Ids, distinct_rows, repeat_numbers, scatter
from logicgraph.graph.shard import EDGE, Shard
from logicgraph.language.core import Sort

Row = tuple[int, ...]


class Numbering:
    """Small numbers for the objects of a shard.

    In each graph, nodes count from 1 as they are written, each followed by its incoming edges.
    """

    def __init__(self, shard: Shard) -> None:
        objects = shard.objects
        is_edge = shard.kind[objects] == EDGE
        ranks = shard.order.rank(np.where(is_edge, shard.target[objects], objects))
        self.shard, self._objects = shard, objects[np.lexsort([is_edge, ranks])]
        graphs = shard.graph[self._objects]
        self._numbers = scatter(self._objects, repeat_numbers([graphs]) + 1, shard.size)
        self._firsts = np.searchsorted(graphs, np.arange(shard.graph_count))

    def batches(
        self, facts: Mapping[str, Rows], graphs: Ids, size: int, constants: Scalars
    ) -> Iterator["NumberedGraphs"]:
        """The facts of some graphs, given in ascending order, `size` graphs at a time.

        The first comes alone, as a recursion without end is soonest seen in one graph.
        """
        ordered = {name: self._ordered(rows, graphs) for name, rows in facts.items()}
        for start, stop in pairwise(sorted({0, *range(1, len(graphs), size), len(graphs)})):
            batch = NumberedGraphs(self, graphs[start:stop], {}, constants.copy(stop - start))
            for name, rows in ordered.items():
                cut = slice(*np.searchsorted(rows.graphs, [start, stop]))
                columns = [(rows.graphs[cut] - start + 1).tolist()]
                for column, sort in zip(rows.columns, rows.sorts, strict=True):
                    cells = column[cut].tolist()
                    if sort == Sort.VALUE:
                        cells = [batch.scalars.number(self.shard.symbols[cell]) for cell in cells]
                    columns.append(cells)
                batch.facts[name] = list(zip(*columns, strict=True))
            yield batch

    def _ordered(self, rows: Rows, graphs: Ids) -> Rows:
        """The distinct rows of some graphs, renumbered, in an order that is the same in any run."""
        kept = np.flatnonzero(np.isin(rows.graphs, graphs))
        places = np.searchsorted(graphs, rows.graphs[kept])
        keys, columns = [places], []
        for column, sort in zip(rows.columns, rows.sorts, strict=True):
            cells = self._numbers[column[kept]] if sort == Sort.OBJECT else column[kept]
            columns.append(cells)
            if sort == Sort.VALUE:
                keys.append(self.shard.symbols.alphabetical(cells))
            else:
                keys.append(cells - cells.min(initial=0))
        order = distinct_rows(keys)
        return Rows(places[order], tuple(column[order] for column in columns), rows.sorts)

    def objects(self, graphs: Ids, numbers: Ids) -> Ids:
        """The objects that have these numbers in these graphs. 0 stays 0."""
        return np.where(numbers, self._objects[self._firsts[graphs] + numbers - 1], 0)


@dataclass(frozen=True)
class NumberedGraphs:
    """A few graphs as an engine gets them: per relation, rows of integers.

    The graphs count from 1, and `scalars` has the numbers of the values.
    """

    numbering: Numbering
    graphs: Ids
    facts: dict[str, list[Row]]
    scalars: Scalars

    def decode(self, rows: Sequence[Row], sorts: Sequence[Sort]) -> list[Ids]:
        """An engine's rows as columns of the shard's graphs, objects and symbols."""
        slots, *columns = np.array(rows, np.int32).reshape(-1, 1 + len(sorts)).T
        graphs, symbols = self.graphs[slots - 1], self.numbering.shard.symbols
        decoded = [graphs]
        for column, sort in zip(columns, sorts, strict=True):
            if sort == Sort.OBJECT:
                decoded.append(self.numbering.objects(graphs, column))
            else:
                decoded.append(symbols.add_all(map(self.scalars.text, column.tolist())))
        return decoded
