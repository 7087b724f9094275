"""The fact store: some graphs of a corpus, as columns."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import Any, NamedTuple, Protocol, cast

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.errors import Place
from logicgraph.graph.adjacency import Adjacency
from logicgraph.graph.arrays import NO_IDS, Ids, Mask, kept, scatter
from logicgraph.graph.column import EMPTY, Column
from logicgraph.graph.order import Order
from logicgraph.graph.symbols import UNKNOWN, Symbols, nulls

GONE, NODE, EDGE = 0, 1, 2
TREE_TYPES = ("child", "dep")
"""The edges that a plain arrow follows. A node should have one of them coming in."""
TREE_NODES = ("phrase", "word", "empty")
"""The nodes that a phrase tree is made of. Others belong to other layers."""


class Fault(NamedTuple):
    """Something that no result may contain, with the graph of each instance of it."""

    cause: str
    graphs: Ids
    witnesses: tuple[Ids, ...]
    """What tells one instance from another in the same graph."""


class Layout(Protocol):
    """What a file holds beside the facts. Each format has its own."""

    @property
    def format(self) -> str:
        """The name of the format that the shard is written in, unless another is asked for."""

    def place(self, graph: int) -> Place:
        """Where the graph begins in its file."""

    def meta(self, shard: Shard) -> Mapping[str, pl.Series]:
        """Per name, a string or null for each graph."""

    def faults(self, shard: Shard) -> Iterator[Fault]:
        """What the format cannot hold."""


@dataclass(frozen=True, eq=False)
class Grouping:
    """What splits and discards have done to the graphs since they were last in written order."""

    origins: Ids
    """For each graph, the one that it was split from, or else itself."""
    sequence: Ids
    """The graphs in the order in which they are to be written."""
    is_discarded: Mask
    stems: pl.Series
    """For each graph whose id is that of a whole sentence and a letter, the id of the whole."""


@dataclass(frozen=True, eq=False)
class Shard:
    """Graphs as immutable columns, indexed by object.

    Nodes and edges share one numbering from 1. Numbers are stable: a deleted object keeps its
    number as `GONE`, and an added one gets the next. They say nothing of position.
    """

    symbols: Symbols
    graph_count: int
    kind: Ids
    """For each object: `NODE`, `EDGE` or `GONE`."""
    graph: Ids
    source: Ids
    target: Ids
    """For each edge, the nodes at its ends. A node has 0 in both columns."""
    nodes: Ids
    """The nodes, graph by graph, in the order in which they are written."""
    attributes: Mapping[str, Column]
    layout: Layout
    adjacencies: dict[tuple[str, ...], Adjacency] = field(default_factory=dict, repr=False)
    comments: Mapping[str, pl.Series] = field(default_factory=dict)
    """The columns of `meta` that edits have written to. They overrule those of the layout."""
    context: Mapping[str, str] = field(default_factory=dict)
    """If the shard continues a `file`, or is empty: its path, and the comments still in force."""
    omitted: Mapping[str, pl.Series] | None = None
    """If it keeps only some graphs: the lasting comments of the others, at the next kept one."""
    skipped: Ids | None = None
    """If so: for each graph, its number in its whole document less that among the kept graphs."""
    known: frozenset[str] | None = field(default=None, repr=False)
    """If its corpus is in memory: the names of the attributes in all of that."""
    grouping: Grouping | None = None
    struck: tuple[Ids, ...] = ()
    """The edges that edits have deleted by name. Any other that is gone went with a node."""
    refusals: tuple[Fault, ...] = ()
    """The edits of sentences that could not be made; see `sentences`."""
    sentences: Shard | None = field(default=None, repr=False)
    """If the graphs are documents: the same objects, with a graph for each sentence."""

    @property
    def size(self) -> int:
        """One more than the highest object number."""
        return len(self.kind)

    @property
    def is_part(self) -> bool:
        """Whether its graphs were picked from those of a file; see `formats.keeping`."""
        return self.omitted is not None

    @property
    def sequence(self) -> Ids:
        """The graphs in the order in which they are written."""
        return self.grouping.sequence if self.grouping else np.arange(self.graph_count)

    def column(self, name: str) -> Column:
        """The values of an attribute. All are absent if no object has it."""
        return self.attributes.get(name, EMPTY)

    def strings(self, name: str, objects: Ids) -> pl.Series:
        """The value of an attribute for each of the objects, or null."""
        return self.symbols.decode(self.column(name)[objects])

    def has_type(self, objects: Ids, *types: str) -> Mask:
        """For each of the objects, whether its `type` is one of these."""
        values = self.column("type")[objects]
        found = np.zeros(len(objects), bool)
        for name in types:
            found |= values == self.symbols.find(name)
        return found

    @cached_property
    def indexes(self) -> dict[Hashable, Any]:
        """Where an engine keeps what it has worked out from the facts. No edit hands it on."""
        return {}

    def forget(self) -> None:
        """Free the indexes, which can outweigh the facts. Each is built again if it is needed."""
        self.adjacencies.clear()
        for column in self.attributes.values():
            column.indexes.clear()
        for name in "indexes", "objects", "order", "heads":
            vars(self).pop(name, None)

    @cached_property
    def objects(self) -> Ids:
        """The nodes and edges that have not been deleted."""
        return np.flatnonzero(self.kind != GONE)

    @cached_property
    def words(self) -> Ids:
        """The nodes of type `word`, in order."""
        return kept(self.nodes, self.has_type(self.nodes, "word"))

    @cached_property
    def order(self) -> Order:
        is_word = self.has_type(self.nodes, "word")
        graphs = self.graph.take(self.nodes)
        anchors = self._links("entity", "mention"), self._links("event", "trigger")
        parents = self._parents
        return Order(self.nodes, is_word, graphs, self.graph_count, parents, self.members, anchors)

    @cached_property
    def members(self) -> tuple[Ids, Ids]:
        """Each node that is a multiword token, beside each node that a `member` edge gives it."""
        return self._links("token", "member")

    def _links(self, node_type: str, edge_type: str) -> tuple[Ids, Ids]:
        """The sources and the targets of the edges of one type from the nodes of one type."""
        if UNKNOWN in (self.symbols.find(edge_type), self.symbols.find(node_type)):
            return NO_IDS, NO_IDS
        edges = self.adjacency((edge_type,))
        is_wanted = self.has_type(edges.sources, node_type)
        return edges.sources[is_wanted], edges.targets[is_wanted]

    @property
    def has_phrases(self) -> bool:
        return self._parents() is not None

    @property
    def parents(self) -> Ids:
        """For each object, the phrase that it is a child of, or 0."""
        parents = self._parents()
        return np.zeros(self.size, np.int32) if parents is None else parents

    @cached_property
    def heads(self) -> Ids:
        """For each object, the node above it in a tree of either kind, or 0."""
        edges = self.adjacency(TREE_TYPES).edges
        return scatter(self.target.take(edges), self.source.take(edges), self.size)

    @cached_property
    def _parents(self) -> Callable[[], Ids | None]:
        # It holds no reference to the shard, which is then freed without the collector.
        columns = self.kind, self.source, self.target
        return cache(partial(_parents, self.symbols, self.column("type"), *columns))

    def adjacency(self, types: tuple[str, ...] = ()) -> Adjacency:
        """The edges of the given types, or all edges."""
        if types not in self.adjacencies:
            edges = np.flatnonzero(self.kind == EDGE)
            if types:
                edges = kept(edges, self.has_type(edges, *types))
            self.adjacencies[types] = Adjacency(edges, self.source, self.target)
        return self.adjacencies[types]

    @cached_property
    def meta(self) -> Mapping[str, pl.Series]:
        """What is known of each graph, such as its comments: per name, a string or null."""
        read = self.layout.meta(self)
        # A `ChainMap` reads no column before it is asked for, and this one is never written to.
        return ChainMap(dict(self.comments), cast(Any, read)) if self.comments else read

    def comment(self, name: str) -> pl.Series:
        """The value of a comment for each graph, or null."""
        return self.meta[name] if name in self.meta else nulls(self.graph_count)

    def text(self, graph: int) -> str:
        """The forms of a graph's words, with a space between each two."""
        nodes = self.nodes[self.order.bounds[graph] : self.order.bounds[graph + 1]]
        return " ".join(self.strings("form", nodes[self.has_type(nodes, "word")]).fill_null("_"))

    def describe(self, graph: int) -> str:
        """The sentence, as messages name it."""
        if self.sentences:
            return f"the document that begins at {self.layout.place(graph)}"
        name = self.meta["sent_id"][graph] if "sent_id" in self.meta else None
        text = self.text(graph)
        text = text if len(text) <= 100 else text[:99] + "…"
        return f'sentence {name + " " if name else ""}at {self.layout.place(graph)}: "{text}"'


def _parents(symbols: Symbols, types: Column, kind: Ids, source: Ids, target: Ids) -> Ids | None:
    """For each object, the phrase that it is a child of. None if the shard has no phrases."""
    phrase = symbols.find("phrase")
    if phrase == UNKNOWN or not kind.take(np.flatnonzero(types.values == phrase)).any():
        return None
    edges = np.flatnonzero(types.values == symbols.find("child"))
    edges = edges[(kind.take(edges) == EDGE) & (types[source.take(edges)] == phrase)]
    return scatter(target.take(edges), source.take(edges), len(kind))
