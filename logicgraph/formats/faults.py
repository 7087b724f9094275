"""What the formats share in saying what they cannot hold."""

from collections.abc import Iterable, Iterator, Sequence

from logicgraph.errors import FileError
from logicgraph.graph.arrays import Ids, mask_of
from logicgraph.graph.shard import Fault, Shard


def at(shard: Shard, objects: Ids, cause: str) -> Fault:
    return Fault(cause, shard.graph[objects], (objects,))


def matching(shard: Shard, name: str, objects: Ids, pattern: str) -> Ids:
    """The objects in whose value the regular expression is found."""
    column = shard.column(name)
    matches = shard.symbols.decode(column.distinct).str.contains(pattern).to_numpy()
    return objects[mask_of(column.distinct[matches], len(shard.symbols))[column[objects]]]


def of_types(
    shard: Shard, format: str, node_types: Sequence[str], edge_types: Sequence[str]
) -> Iterator[Fault]:
    edges = shard.adjacency().edges
    for kind, objects, types in ("node", shard.nodes, node_types), ("edge", edges, edge_types):
        cause = f"the type of a {format} {kind} is one of {', '.join(types)}"
        yield at(shard, objects[~shard.has_type(objects, *types)], cause)


def refuse(shard: Shard, faults: Iterable[Fault], format: str) -> None:
    """Raise an error for the first fault, rather than write what would be read differently."""
    for fault in faults:
        if len(fault.graphs):
            sentence = shard.describe(int(fault.graphs.min()))
            raise FileError(f"cannot be written as {format}: {fault.cause}, in {sentence}")
