"""A corpus as facts in pyDatalog's database."""

from collections import defaultdict
from collections.abc import Collection, Iterable

import numpy as np

from logicgraph.api.match import Edge, Node
from logicgraph.engine.flat.tables import (
    AttributeTable,
    CommentTable,
    EdgeTable,
    FactTable,
    rows_of,
)
from logicgraph.engine.pydatalog import replace_rows
from logicgraph.graph.shard import EDGE, Shard
from logicgraph.language.core import Sort
from logicgraph.view.names import Names

ARITIES = {"node": 1, "edge": 3, "attr": 3, "sentence": 2, "position": 2, "comment": 3}
ALL: list[str | None] = [None]


def load(shards: Iterable[Shard], attributes: Collection[str]) -> None:
    """The facts take the place of those of an earlier corpus. The user's clauses stay."""
    facts: dict[str, list[tuple[object, ...]]] = defaultdict(list)
    first = 1
    for shard in shards:
        for name, rows in _facts(shard, attributes, first).items():
            facts[name] += rows
        first += shard.graph_count
    for name, arity in ARITIES.items():
        replace_rows(name, arity, facts[name])


def _facts(
    shard: Shard, attributes: Collection[str], first: int
) -> dict[str, Iterable[tuple[object, ...]]]:
    names, objects = Names(shard), np.empty(shard.size, object)
    for number in shard.objects.tolist():
        objects[number] = (Edge if shard.kind[number] == EDGE else Node)(names, number)

    def rows(table: FactTable, skipped: int = 1) -> list[tuple[object, ...]]:
        graphs, columns, sorts = rows_of(shard, table)
        cells = [
            objects[column] if sort == Sort.OBJECT else shard.symbols.decode(column)
            for column, sort in zip(columns, sorts, strict=True)
        ]
        return list(zip(*[(graphs + first).tolist(), *cells][skipped:], strict=True))

    nodes = objects[shard.nodes]
    return {
        "node": zip(nodes),
        "edge": rows(EdgeTable(())),
        "attr": [row for name in [*attributes] or ALL for row in rows(AttributeTable(name))],
        "sentence": zip(nodes, (shard.graph[shard.nodes] + first).tolist(), strict=True),
        "position": zip(nodes, shard.order.position(shard.nodes).tolist(), strict=True),
        "comment": rows(CommentTable(None), skipped=0),
    }
