"""The phrase trees among the facts of a shard, whatever else it holds."""

from functools import cached_property

import numpy as np

from logicgraph.formats.penn.historical import looks_empty
from logicgraph.formats.penn.indices import Links, Skeleton
from logicgraph.formats.penn.notation import LINK_TYPES, NODE_TYPES
from logicgraph.graph.arrays import Ids, Mask, depths, scatter
from logicgraph.graph.shard import Shard


class PhraseForest:
    """Phrases and leaves as they are written, in rows from 1. Row 0 is no node."""

    def __init__(
        self, shard: Shard, graphs: Mask | None = None, is_historical: Mask | None = None
    ) -> None:
        self.shard = shard
        self.is_historical = (
            np.zeros(shard.graph_count, bool) if is_historical is None else is_historical
        )
        """For each graph, whether it is written as in the Penn historical corpora."""
        nodes = shard.nodes[shard.has_type(shard.nodes, *NODE_TYPES)]
        if graphs is not None:
            nodes = nodes[graphs.take(shard.graph.take(nodes))]
        self.nodes = np.insert(nodes, 0, 0)
        self.rows = scatter(self.nodes, np.arange(len(self.nodes)), shard.size)
        self.trees = shard.graph.take(self.nodes)
        self.is_phrase, self.is_word, self.is_empty = (
            shard.has_type(self.nodes, name) for name in ("phrase", "word", "empty")
        )

    def ends(self, type: str) -> tuple[Ids, Ids]:
        """The rows of the sources and targets of the edges of a type."""
        edges = self.shard.adjacency((type,)).edges
        return self.rows.take(self.shard.source[edges]), self.rows.take(self.shard.target[edges])

    @cached_property
    def parents(self) -> Ids:
        sources, targets = self.ends("child")
        return scatter(targets, sources * (targets > 0), len(self.nodes))

    @cached_property
    def may_lack_empty_tag(self) -> Mask:
        """The empty leaves that a historical file shows to be so without `-NONE-`."""
        labels = self.shard.column("label")[self.nodes[self.parents]]
        forms = self.shard.column("form")[self.nodes]
        return self.is_empty & (labels > 0) & looks_empty(self.shard.symbols, labels, forms)

    @cached_property
    def links(self) -> Links:
        ends = map(self.ends, LINK_TYPES)
        return Links(*(scatter(a, b * (a > 0), len(self.nodes)) for a, b in ends))

    @cached_property
    def skeleton(self) -> Skeleton:
        return Skeleton.of(self.trees, self.parents, self.is_empty, self.is_historical)

    @cached_property
    def depths(self) -> Ids:
        return depths(self.parents)
