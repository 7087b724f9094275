"""New shards from the graphs of others, which keep the facts and `meta`, but not the layout."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.errors import Place
from logicgraph.graph.arrays import Ids, mask_of, scatter
from logicgraph.graph.build import Builder, blank
from logicgraph.graph.column import Column
from logicgraph.graph.documents import as_documents, documents_in
from logicgraph.graph.shard import Fault, Shard
from logicgraph.graph.symbols import Symbols


@dataclass(frozen=True)
class Part:
    """Some graphs of a shard, in ascending order."""

    shard: Shard
    graphs: Ids

    def objects(self) -> Ids:
        """The nodes and edges of the graphs, in the order in which `assemble` numbers them."""
        chosen = mask_of(self.graphs, self.shard.graph_count)
        return self.shard.objects[chosen.take(self.shard.graph.take(self.shard.objects))]


@dataclass(frozen=True)
class Excerpt:
    """The layout of an assembled shard: it knows where each graph came from."""

    parts: Sequence[Part]

    @property
    def format(self) -> str:
        return self.parts[0].shard.layout.format

    def place(self, graph: int) -> Place:
        for part in self.parts:
            if graph < len(part.graphs):
                return part.shard.layout.place(int(part.graphs[graph]))
            graph -= len(part.graphs)
        raise IndexError(graph)

    def meta(self, shard: Shard) -> Mapping[str, pl.Series]:
        frames = [
            pl.DataFrame({"": np.arange(part.shard.graph_count), **part.shard.meta})[part.graphs]
            for part in self.parts
        ]
        return pl.concat(frames, how="diagonal").drop("").to_dict()

    def faults(self, shard: Shard) -> Iterator[Fault]:
        return iter(())


def select(shard: Shard, graphs: Ids) -> Shard:
    """A shard of these graphs, which are in ascending order."""
    if not shard.sentences:
        return assemble([Part(shard, graphs)], shard.symbols)
    inside = np.flatnonzero(mask_of(graphs, shard.graph_count).take(documents_in(shard)))
    documents = np.searchsorted(graphs, documents_in(shard).take(inside))
    whole = as_documents(select(shard.sentences, inside), documents)
    # Parts that were split off stand at the end of their document.
    return replace(whole, nodes=whole.nodes[np.argsort(whole.graph[whole.nodes], kind="stable")])


def combine(shards: Sequence[Shard], symbols: Symbols) -> Shard:
    """One shard that has all the graphs of these shards, and this symbol table."""
    if len(shards) == 1 and shards[0].symbols is symbols:
        return shards[0]
    return assemble([Part(shard, np.arange(shard.graph_count)) for shard in shards], symbols)


def assemble(parts: Sequence[Part], symbols: Symbols) -> Shard:
    """One shard of the graphs of all the parts. An attribute is copied when it is first read."""
    kept = [part.objects() for part in parts]
    builder = Builder(blank(sum(len(part.graphs) for part in parts), symbols))
    nodes, first_graph = [], 0
    for part, objects in zip(parts, kept, strict=True):
        shard = part.shard
        number = scatter(objects, builder.size + np.arange(len(objects)), shard.size)
        graphs = first_graph + np.searchsorted(part.graphs, shard.graph[objects])
        sources, targets = number[shard.source[objects]], number[shard.target[objects]]
        builder.add_objects(shard.kind[objects], graphs, sources, targets)
        nodes.append(number[shard.nodes][number[shard.nodes] > 0])
        first_graph += len(part.graphs)

    def values(name: str) -> Ids:
        pieces = [
            symbols.adopt(part.shard.column(name)[objects], part.shard.symbols)
            for part, objects in zip(parts, kept, strict=True)
        ]
        absent = np.zeros(1, np.int32)
        return np.concatenate([absent, *pieces, absent])

    names = sorted({name for part in parts for name in part.shard.attributes})
    attributes = {name: Column(partial(values, name)) for name in names}
    return replace(builder.shard(Excerpt(parts), np.concatenate(nodes)), attributes=attributes)
