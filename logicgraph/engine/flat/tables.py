"""The tables of facts that flat clauses read. An engine is fed only those that it needs."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple, TypeAlias

import numpy as np

from logicgraph.engine.derived import column_of, comment_of
from logicgraph.engine.selections import passing
from logicgraph.graph.arrays import Ids, concatenate
from logicgraph.graph.shard import Shard
from logicgraph.language.core import Predicate, Sort, ValueTest


class FixedTable(Enum):
    """The tables that take no parameter."""

    GRAPHS = auto()
    OBJECTS = auto()
    NODES = auto()
    SPANS = auto()
    """A node, the number of words before it, and its position."""
    POSITIONS = auto()
    """Like `SPANS`, but counted within the sentence where a graph is a document."""
    FIRSTS = auto()
    """A node and where it begins: at its first member, or else at itself."""
    LASTS = auto()
    """A node and where it ends: at its last member or descendant, or else at itself."""
    SHARD_NUMBERS = auto()
    """An object and its number in the shard, by which `text` and its offsets are asked for."""


@dataclass(frozen=True)
class EdgeTable:
    """The table of an edge, its source and its target, for edges of some types, or of any."""

    types: tuple[str, ...]


@dataclass(frozen=True)
class PassingTable:
    """The table of the objects whose attribute passes a test."""

    name: str
    test: ValueTest


@dataclass(frozen=True)
class AttributeTable:
    """The table of an object, a name and a value, for one attribute or, if None, for all."""

    name: str | None


@dataclass(frozen=True)
class CommentTable:
    """The table of a name and a value, for one comment of a graph or, if None, for all."""

    name: str | None
    by_node: bool = False
    """Each row begins with a node, as it must where a graph is a document."""


FactTable: TypeAlias = (
    FixedTable | EdgeTable | PassingTable | AttributeTable | CommentTable | Predicate
)
"""A predicate is a table if its rows were found beforehand."""


def name_of(table: FactTable) -> str:
    """What a table's relation is called, as `compile` prints it."""
    match table:
        case FixedTable():
            return table.name.lower()
        case EdgeTable():
            return "edges"
        case PassingTable():
            return "passing"
        case AttributeTable():
            return "attributes"
        case CommentTable():
            return "comments"
        case Predicate():
            return "predicate"


class Rows(NamedTuple):
    """The content of a table: the graph of each row, and its other columns."""

    graphs: Ids
    columns: tuple[Ids, ...] = ()
    sorts: tuple[Sort | None, ...] = ()
    """The sort of each column, or None for plain integers."""


def of_objects(shard: Shard, *columns: Ids) -> Rows:
    """Rows whose columns all hold objects."""
    return Rows(shard.graph[columns[0]], columns, (Sort.OBJECT,) * len(columns))


def rows_of(shard: Shard, table: FactTable) -> Rows:
    """The content of a table in a shard. The table is no predicate."""
    nodes = shard.nodes
    match table:
        case FixedTable.GRAPHS:
            return Rows(np.arange(shard.graph_count))
        case FixedTable.OBJECTS:
            return of_objects(shard, shard.objects)
        case FixedTable.NODES:
            return of_objects(shard, nodes)
        case FixedTable.SPANS | FixedTable.POSITIONS:
            order = (shard if table is FixedTable.SPANS else shard.sentences or shard).order
            starts, ends = order.start(nodes), order.position(nodes)
            return Rows(shard.graph[nodes], (nodes, starts, ends), (Sort.OBJECT, None, None))
        case FixedTable.FIRSTS:
            return of_objects(shard, nodes, nodes.take(shard.order.leftmost(nodes)))
        case FixedTable.LASTS:
            return of_objects(shard, nodes, nodes.take(shard.order.rightmost(nodes)))
        case FixedTable.SHARD_NUMBERS:
            return Rows(shard.graph[shard.objects], (shard.objects,) * 2, (Sort.OBJECT, None))
        case EdgeTable(types):
            edges = shard.adjacency(types).edges
            return of_objects(shard, edges, shard.source[edges], shard.target[edges])
        case PassingTable(name, test):
            return of_objects(shard, passing(shard, shard.objects, [(name, test)]))
        case AttributeTable(wanted):
            names = list(shard.attributes) if wanted is None else [wanted]
            places, *pair = _present(shard, {n: column_of(shard, n)[shard.objects] for n in names})
            objects = shard.objects[places]
            return Rows(shard.graph[objects], (objects, *pair), (Sort.OBJECT, *[Sort.VALUE] * 2))
    assert isinstance(table, CommentTable)
    names = list(shard.meta) if table.name is None else [table.name]
    if table.by_node:
        sentences = shard.sentences or shard
        comments = {name: comment_of(sentences, name)[sentences.graph[nodes]] for name in names}
        places, *pair = _present(shard, comments)
        owners = nodes[places]
        return Rows(shard.graph[owners], (owners, *pair), (Sort.OBJECT, *[Sort.VALUE] * 2))
    graphs, *pair = _present(shard, {name: comment_of(shard, name) for name in names})
    return Rows(graphs, tuple(pair), (Sort.VALUE, Sort.VALUE))


def _present(shard: Shard, columns: dict[str, Ids]) -> list[Ids]:
    """The place, the name and the value of each value in the columns."""
    places = [np.flatnonzero(column) for column in columns.values()]
    names = np.repeat(shard.symbols.add_all(columns), [len(present) for present in places])
    values = [column[column > 0] for column in columns.values()]
    return [concatenate(places), names, concatenate(values)]
