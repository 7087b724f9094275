"""What PENMAN cannot hold."""

from collections.abc import Callable, Iterator

import numpy as np

from logicgraph.formats import records
from logicgraph.formats.amr.trees import can_be_inverted, is_label, is_role
from logicgraph.formats.faults import at, having, in_graphs
from logicgraph.graph.arrays import Ids, Mask, mask_of, run_starts
from logicgraph.graph.shard import Fault, Shard


def check(shard: Shard) -> Iterator[Fault]:
    words, edges, tops = shard.words, records.held_edges(shard), records.tops(shard)
    yield in_graphs(~mask_of(shard.graph[words], shard.graph_count), "an AMR has no nodes")
    yield records.wrong_tops(shard)
    is_first = run_starts(shard.graph[tops])
    yield at(shard, tops[~is_first], "an AMR has two tops")
    is_topless = ~mask_of(shard.graph[tops], shard.graph_count)
    if records.layout_in(shard, "amr"):  # of another graph, the first node is taken
        cause = f"an AMR has no top; give one node {records.TOP}={records.YES}"
        yield in_graphs(is_topless & mask_of(shard.graph[words], shard.graph_count), cause)
    firsts = words[run_starts(shard.graph[words])]
    starts = np.append(tops[is_first], firsts[is_topless[shard.graph[firsts]]])
    cause = "an AMR is disconnected: no edges link a node to the top"
    yield at(shard, words[~_reached(shard, starts, edges)[words]], cause)

    is_legible = _labels_that(shard, edges, is_label)
    cause = 'in amr, a label has no space, none of "()/:~ and no -of (reverse the edge for that)'
    yield at(shard, edges[~is_legible], cause)
    for name in shard.attributes:
        if not is_role(records.role_name(name)):
            yield at(shard, having(shard, name, words), f'in amr, no role can be named "{name}"')
    for name in shard.meta:
        is_wrong = shard.meta[name].str.contains(r"[\r\n]|(?:^|\s)::\S").fill_null(False)
        yield in_graphs(is_wrong.to_numpy(), f"in amr, the comment {name} has no line break or ::")


def _reached(shard: Shard, starts: Ids, edges: Ids) -> Mask:
    """The nodes that a tree from the starts can hold. The number 0 stands for a node above all."""
    from scipy.sparse import csr_array  # a query starts sooner without it
    from scipy.sparse.csgraph import breadth_first_order

    back = edges[_labels_that(shard, edges, can_be_inverted)]
    sources = np.concatenate([0 * starts, shard.source[edges], shard.target[back]])
    targets = np.concatenate([starts, shard.target[edges], shard.source[back]])
    links = csr_array((np.ones(len(sources)), (sources, targets)), (shard.size, shard.size))
    return mask_of(breadth_first_order(links, 0, return_predecessors=False), shard.size)


def _labels_that(shard: Shard, edges: Ids, test: Callable[[str], bool]) -> Mask:
    """For each edge, whether its label passes the test. An absent one is the role `:`."""
    labels, places = np.unique(shard.column("label")[edges], return_inverse=True)
    return np.array([test(shard.symbols[label] or "") for label in labels], bool)[places]
