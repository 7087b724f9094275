"""What lies above and below a node in a graph that is no tree."""

from collections import defaultdict

import numpy as np

from logicgraph.graph.adjacency import Incidence
from logicgraph.graph.arrays import Ids, Mask, mask_of
from logicgraph.graph.shard import TREE_TYPES, Shard


def cut_off(shard: Shard, pruned: Mask, stays_connected: bool) -> Mask:
    """The pruned nodes, and those that can only be reached through them.

    Paths start at the tops, and at the nodes without a head. A cycle that has no top and that
    nothing leads into is a start as a whole. If the graph `stays_connected`, the nodes that are
    left without any link to a top are cut off too.
    """
    edges = shard.adjacency(TREE_TYPES)
    sources, targets = edges.sources, edges.targets
    is_top = shard.column("top")[np.arange(shard.size)] == shard.symbols.find("yes")
    cycles = _components(sources, targets, shard.size, "strong")
    entered = targets[cycles[sources] != cycles[targets]]
    is_start = is_top | ~mask_of(np.append(cycles[entered], cycles[is_top]), shard.size)[cycles]

    is_open = ~pruned[targets]
    starts = np.flatnonzero(is_start & ~pruned)
    gone = ~_reached(sources[is_open], targets[is_open], starts, shard.size)
    if stays_connected:
        is_left = ~gone[sources] & ~gone[targets]
        before = _linked(sources, targets, is_top)
        gone |= before & ~_linked(sources[is_left], targets[is_left], is_top & ~gone)
    return gone


def _components(sources: Ids, targets: Ids, size: int, connection: str) -> Ids:
    from scipy.sparse import csgraph, csr_array  # a query starts sooner without

    matrix = csr_array((np.ones(len(sources)), (sources, targets)), (size, size))
    numbers: Ids = csgraph.connected_components(matrix, connection=connection)[1]
    return numbers


def _linked(sources: Ids, targets: Ids, wanted: Mask) -> Mask:
    """The nodes from which edges of either direction lead to a wanted one."""
    parts = _components(sources, targets, len(wanted), "weak")
    return mask_of(parts[wanted], len(wanted))[parts]


def _reached(sources: Ids, targets: Ids, starts: Ids, size: int) -> Mask:
    from scipy.sparse import csgraph, csr_array

    # One search, from the number 0, which is no node's and gets an edge to each start.
    ends = np.append(sources, 0 * starts), np.append(targets, starts)
    matrix = csr_array((np.ones(len(ends[0])), ends), (size, size))
    return mask_of(csgraph.breadth_first_order(matrix, 0, return_predecessors=False), size)


def bypasses(shard: Shard, excised: Mask) -> tuple[Ids, Ids]:
    """Each edge that leaves the excised nodes, beside each head that leads to it through them.

    A pair that would make a loop is left out.
    """
    every = shard.adjacency(TREE_TYPES)
    entering = every.edges[excised[every.targets]]
    below, waiting = defaultdict(list), []
    for head, node in np.column_stack([shard.source[entering], shard.target[entering]]).tolist():
        if excised[head]:
            below[head].append(node)
        else:
            waiting.append((head, node))
    pairs = set[tuple[int, int]]()
    while waiting:
        if (pair := waiting.pop()) not in pairs:
            pairs.add(pair)
            waiting += [(pair[0], node) for node in below[pair[1]]]
    heads, nodes = np.array(sorted(pairs), np.int32).reshape(-1, 2).T
    leaving = every.edges[~excised[every.targets]]
    rows, edges = Incidence(leaving, shard.source[leaving]).follow(nodes)
    is_loop = heads[rows] == shard.target[edges]
    return edges[~is_loop], heads[rows][~is_loop]


def over_descendants(shard: Shard, values: Ids, pick: np.ufunc) -> Ids:
    """For each node, the least or the greatest of its value and those of all that it reaches."""
    incoming, values, nodes = shard.adjacency(TREE_TYPES).incoming, values.copy(), shard.nodes
    while len(nodes):
        rows, edges = incoming.follow(nodes)
        heads = shard.source[edges]
        before = values[heads]
        pick.at(values, heads, values[nodes[rows]])
        nodes = np.unique(heads[values[heads] != before])
    return values
