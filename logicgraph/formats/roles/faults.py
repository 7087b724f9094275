"""What no format of roles can hold."""

from collections.abc import Iterator

import numpy as np

from logicgraph.formats.faults import at, lacking_or_matching, matching
from logicgraph.formats.roles.layer import (
    ARGUMENT_EDGES,
    NODE_TYPES,
    WORD_EDGES,
    edge_table,
    layer_edges,
    layer_nodes,
    word_counts,
)
from logicgraph.graph.shard import Fault, Shard

NO_CELL = r"^$|[ \t\r\n]"
NO_LABEL = r"^$|[\s()*]"


def reserved(shard: Shard, pattern: str) -> Fault:
    """Roles that would be read back as something else, such as the predicate's own words."""
    roles = matching(shard, "label", shard.adjacency(("role",)).edges, pattern)
    return at(shard, roles, "this format gives the label of a role another meaning")


def of_layer(shard: Shard) -> Iterator[Fault]:
    """What is wrong with predicates, entities and their edges, over whatever syntax."""
    edges, nodes = layer_edges(shard), layer_nodes(shard)
    known = (*WORD_EDGES, *ARGUMENT_EDGES)
    cause = f"an edge at a {' or '.join(NODE_TYPES)} has one of the types {', '.join(known)}"
    yield at(shard, edges[~shard.has_type(edges, *known)], cause)

    roles = shard.adjacency(("role",)).edges
    stray = roles[~shard.has_type(shard.source[roles], "predicate")]
    yield at(shard, stray, "a role starts at a node that is no predicate")
    yield at(shard, lacking_or_matching(shard, "label", roles, "^$"), "a role has no label")
    crowded = shard.adjacency(("target",)).outgoing.degree(nodes) > 1
    yield at(shard, nodes[crowded], "a predicate has two targets")
    links = shard.adjacency(WORD_EDGES).edges
    wordless = links[~shard.has_type(shard.target[links], "word")]
    yield at(shard, wordless, f"an edge of type {', '.join(WORD_EDGES)} leads to no word")

    table = edge_table(shard, ("role",))
    starts, ends = table["start"].to_numpy(), table["end"].to_numpy()
    fits = (starts >= 0) & (starts < ends) & (ends <= word_counts(shard)[shard.graph[roles]])
    for name in "start", "end":
        fits &= ~np.isin(roles, matching(shard, name, roles, r"^$|[^0-9]"))
    yield at(shard, roles[~fits], "a role covers no stretch of its sentence's words")
