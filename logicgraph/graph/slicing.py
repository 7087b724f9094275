"""New shards from the graphs of others, to compute on. They have no file to be written back to."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from logicgraph.errors import Place
from logicgraph.graph.arrays import Ids, mask_of, scatter
from logicgraph.graph.column import Column
from logicgraph.graph.shard import Fault, Shard
from logicgraph.graph.symbols import Symbols


@dataclass(frozen=True)
class Part:
    """Some graphs of a shard, in ascending order."""

    shard: Shard
    graphs: Ids

    def objects(self) -> Ids:
        """In the order in which `assemble` numbers them."""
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
    return assemble([Part(shard, graphs)], shard.symbols)


def combine(shards: Sequence[Shard], symbols: Symbols) -> Shard:
    if len(shards) == 1 and shards[0].symbols is symbols:
        return shards[0]
    return assemble([Part(shard, np.arange(shard.graph_count)) for shard in shards], symbols)


def assemble(parts: Sequence[Part], symbols: Symbols) -> Shard:
    kept = [part.objects() for part in parts]
    none: Ids = np.zeros(1, np.int32)
    kind, graph, source, target, nodes = [none], [none], [none], [none], []
    size, graph_count = 1, 0
    for part, objects in zip(parts, kept, strict=True):
        shard = part.shard
        number = scatter(objects, size + np.arange(len(objects)), shard.size)
        kind.append(shard.kind[objects])
        graph.append(graph_count + np.searchsorted(part.graphs, shard.graph[objects]))
        source.append(number[shard.source[objects]])
        target.append(number[shard.target[objects]])
        nodes.append(number[shard.nodes][number[shard.nodes] > 0])
        size, graph_count = size + len(objects), graph_count + len(part.graphs)

    def values(name: str) -> Ids:
        pieces = [
            symbols.adopt(part.shard.column(name)[objects], part.shard.symbols)
            for part, objects in zip(parts, kept, strict=True)
        ]
        return np.concatenate([none, *pieces, none])

    names = sorted({name for part in parts for name in part.shard.attributes})
    return Shard(
        symbols,
        graph_count,
        np.concatenate(kind).astype(np.int8),
        np.concatenate(graph).astype(np.int32),
        np.concatenate(source),
        np.concatenate(target),
        np.concatenate(nodes),
        {name: Column(partial(values, name)) for name in names},
        Excerpt(parts),
    )
