"""How a format says what it cannot hold.

A check yields a `Fault` for each thing that could be wrong, with the objects for which it is.
Most have none. A rewrite is refused for a fault that it brings about, and a conversion for any.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np

from logicgraph.errors import FileError
from logicgraph.graph.arrays import Ids, Mask, mask_of
from logicgraph.graph.shard import Fault, Shard


def at(shard: Shard, objects: Ids, cause: str) -> Fault:
    """The fault that these nodes or edges have."""
    return Fault(cause, shard.graph[objects], (objects,))


def in_graphs(is_wrong: Mask, cause: str) -> Fault:
    """The fault that some graphs have as a whole."""
    return Fault(cause, np.flatnonzero(is_wrong), ())


def lacking(shard: Shard, name: str, objects: Ids) -> Ids:
    """Those of the objects that have no value of the attribute."""
    return objects.compress(shard.column(name)[objects] == 0)


def having(shard: Shard, name: str, objects: Ids) -> Ids:
    """Those of the objects that have a value of the attribute."""
    return objects.compress(shard.column(name)[objects] > 0)


def matching(shard: Shard, name: str, objects: Ids, pattern: str) -> Ids:
    """Those of the objects in whose value the regular expression is found."""
    return objects[_is_found(shard, name, objects, pattern)]


def lacking_or_matching(shard: Shard, name: str, objects: Ids, pattern: str) -> Ids:
    return np.append(lacking(shard, name, objects), matching(shard, name, objects, pattern))


def fits(shard: Shard, name: str, objects: Ids, shape: str) -> Mask:
    """For each object, whether it has a value that the regular expression matches as a whole."""
    return _is_found(shard, name, objects, f"^(?:{shape})$")


def unlike(shard: Shard, name: str, objects: Ids, shape: str) -> Ids:
    """Those of the objects that have a value, but one that does not fit."""
    objects = having(shard, name, objects)
    return objects[~fits(shard, name, objects, shape)]


def _is_found(shard: Shard, name: str, objects: Ids, pattern: str) -> Mask:
    """The pattern is tried once on each distinct value."""
    column = shard.column(name)
    matches = shard.symbols.decode(column.distinct).str.contains(pattern).to_numpy()
    return mask_of(column.distinct[matches], len(shard.symbols)).take(column[objects])


def of_types(
    shard: Shard, format: str, node_types: Sequence[str], edge_types: Sequence[str]
) -> Iterator[Fault]:
    """The nodes and the edges that are of none of these types."""
    edges = shard.adjacency().edges
    for kind, objects, types in ("node", shard.nodes, node_types), ("edge", edges, edge_types):
        cause = f"the type of a {format} {kind} is one of {', '.join(types)}"
        yield at(shard, objects[~shard.has_type(objects, *types)], cause)


def unheld(shard: Shard, objects: Ids, held: Collection[str], format: str) -> Iterator[Fault]:
    """Those of the objects that have an attribute other than the ones that are `held`."""
    for name in shard.attributes:
        if name not in held:
            yield at(shard, having(shard, name, objects), f"{format} has no place for this {name}")


def refuse(shard: Shard, faults: Iterable[Fault], format: str) -> None:
    """Raise an error for the first fault, rather than write what would be read differently."""
    for fault in faults:
        if len(fault.graphs):
            sentence = shard.describe(int(fault.graphs.min()))
            raise FileError(f"cannot be written as {format}: {fault.cause}, in {sentence}")
