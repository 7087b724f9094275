"""Edges between the sentences of a document, and how JSON Lines holds them.

A line has only its own nodes. So such an edge is *folded* into two loops of the type `crossing`,
one at each end, which share a key. The loop at the target has the attributes of the edge.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from logicgraph.formats.coreference.mentions import LINK_CELLS
from logicgraph.formats.coreference.nodes import mention_nodes
from logicgraph.formats.documents import CROSSING_TYPE, document_numbers
from logicgraph.formats.faults import at
from logicgraph.formats.parsed import is_parsed
from logicgraph.graph.arrays import NO_IDS, Ids, find_rows, mask_of, repeat_numbers
from logicgraph.graph.build import Builder
from logicgraph.graph.shard import EDGE, GONE, Fault, Shard
from logicgraph.graph.spans import SPAN_EDGES

LOOP, KEY, TYPE = "crossing", "crossing.key", CROSSING_TYPE
"""The type of the loops, and their attributes. A key is used once in a document."""


def unfolded(shard: Shard) -> Shard:
    """The shard with an edge in the place of each pair of loops."""
    if KEY not in shard.attributes:
        return shard
    if unfolded not in shard.indexes:
        starts, ends = pairs(shard)
        kind, source = shard.kind.copy(), shard.source.copy()
        kind[starts], source[ends] = GONE, shard.source.take(starts)
        builder = Builder(replace(shard, kind=kind, source=source))
        builder.write("type", ends, shard.column(TYPE)[ends])
        for name in KEY, TYPE:
            builder.write(name, ends, np.zeros_like(ends))
        shard.indexes[unfolded] = builder.shard()
    result: Shard = shard.indexes[unfolded]
    return result


def pairs(shard: Shard) -> tuple[Ids, Ids]:
    """The loop at the source of each edge, and that at its target. One that is alone is none."""
    if KEY not in shard.attributes:
        return NO_IDS, NO_IDS
    loops, documents = shard.adjacency((LOOP,)).edges, document_numbers(shard)
    starts, ends = loops[shard.column(TYPE)[loops] == 0], loops[shard.column(TYPE)[loops] > 0]
    keys = ([documents[shard.graph[side]], shard.column(KEY)[side]] for side in (ends, starts))
    rows = find_rows(*keys)
    return starts.take(rows[rows >= 0]), ends[rows >= 0]


def _crossing(shard: Shard) -> Ids:
    """The edges between sentences. A link between mentions is none: it names a chain."""
    every = shard.adjacency()
    edges: Ids = every.edges[shard.graph.take(every.sources) != shard.graph.take(every.targets)]
    if not len(edges):
        return edges
    is_mention = mask_of(mention_nodes(shard), shard.size)
    is_link = is_mention.take(shard.source.take(edges)) & shard.has_type(edges, *LINK_CELLS)
    return edges.compress(~is_link)


def faults(shard: Shard) -> Iterator[Fault]:
    """The edges between sentences that the format cannot hold, by their type and label."""
    edges, format = _crossing(shard), shard.layout.format
    is_member = shard.has_type(edges, *SPAN_EDGES)
    yield at(shard, edges[is_member], "a token or a mention has words in two sentences")
    if format == "jsonl" or (format == "conllu" and is_parsed(shard)):
        return
    edges = edges[~is_member]
    names = shard.strings("label", edges).fill_null(shard.strings("type", edges))
    for name in names.unique(maintain_order=True):
        cause = (
            f"an edge {name} leads from one sentence to another, which {format} cannot hold:"
            " join the sentences, or write JSON Lines with --to jsonl"
        )
        yield at(shard, edges[(names == name).to_numpy()], cause)


def folded(read: Shard, shard: Shard, documents: Ids) -> Shard:
    """An edited shard with loops for its edges between sentences.

    An edge that `read` had as loops keeps its key. `documents` has that of each graph of `shard`.
    """
    if not len(edges := _crossing(shard)):
        return shard
    sources, targets = shard.source.take(edges), shard.target.take(edges)
    starts, ends = pairs(read)
    rows = find_rows([edges, sources], [ends, read.source.take(starts)])
    keys, is_new = read.column(KEY)[edges], rows < 0
    keys[is_new] = _new_keys(read, documents, documents.take(shard.graph.take(edges[is_new])))
    kind, source = shard.kind.copy(), shard.source.copy()
    kind[starts.take(rows[~is_new])], source[edges] = EDGE, targets
    builder = Builder(replace(shard, kind=kind, source=source))
    builder.write(TYPE, edges, shard.column("type")[edges])
    builder.write("type", edges, LOOP)
    builder.write(KEY, edges, keys)
    builder.add_edges(sources[is_new], sources[is_new], type=LOOP, **{KEY: keys[is_new]})
    return builder.shard()


def _new_keys(read: Shard, documents: Ids, wanted: Ids) -> Ids:
    """A key for each of the `wanted` documents: the next numbers after those that it has."""
    loops, highest = read.adjacency((LOOP,)).edges, np.zeros(int(documents.max()) + 1)
    numbers = read.symbols.to_numbers(read.column(KEY)[loops])
    np.fmax.at(highest, documents.take(read.graph.take(loops)), numbers)
    return read.symbols.from_numbers(highest.take(wanted) + repeat_numbers([wanted]) + 1)
