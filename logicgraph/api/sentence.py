"""One sentence of a corpus."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from logicgraph.api.drawing import Drawable
from logicgraph.api.match import Edge, Node
from logicgraph.api.matches import Matches
from logicgraph.api.parts import item_numbers, keep_items
from logicgraph.api.rules import Pattern, Rules, as_pattern
from logicgraph.engine.documents import with_crossings
from logicgraph.engine.registry import engine_named
from logicgraph.errors import Place, SpellingWarning
from logicgraph.files import Input
from logicgraph.formats.documents import by_document, document_numbers, meta_column
from logicgraph.graph.arrays import Ids, mask_of, scatter
from logicgraph.graph.regrouping import table_of
from logicgraph.graph.scope import Scope
from logicgraph.graph.shard import Shard
from logicgraph.pipeline import Pipeline
from logicgraph.pipeline.origin import Origin
from logicgraph.view.names import Names, join_words

if TYPE_CHECKING:
    from logicgraph.view.pictures.figures import Figure


class Sentence(Drawable):
    """A graph of a corpus. In stand-off files, and in the scope `document`, that is a document."""

    def __init__(self, shard: Shard, number: int, origin: Origin) -> None:
        self.shard, self.number, self.origin = shard, number, origin
        self._graphs = _Graphs.of(shard, origin.scope)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sentence) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __repr__(self) -> str:
        text = self.text if len(self.text) <= 60 else self.text[:59] + "…"
        return f"<{self.origin.scope.title()} {self._name or self.place}: {text}>"

    def __iter__(self) -> Iterator[Node]:
        return iter(self.words)

    def __len__(self) -> int:
        return len(self._graphs.words[self.number])

    def __bool__(self) -> bool:
        return True  # a graph need not have words

    @property
    def text(self) -> str:
        """What its comment `text` gives, or else its words."""
        return self._graphs.texts[self.number] or ""

    @property
    def sent_id(self) -> str | None:
        return self._graphs.sent_ids[self.number]

    @property
    def document(self) -> str:
        """The name of its document, as `X.meta.document` has it."""
        return self._graphs.documents[self.number]

    @property
    def meta(self) -> dict[str, str]:
        """Its comments, or the `document` and number of the `tree`."""
        return dict(self._graphs.comments[self.number])

    @property
    def place(self) -> Place:
        """Where it begins in its file."""
        return self._graphs.shard.layout.place(self.number)

    @property
    def words(self) -> list[Node]:
        return self._nodes(self._graphs.words[self.number])

    @property
    def nodes(self) -> list[Node]:
        """Its words and all other nodes, in the order in which they are written."""
        return self._nodes(self._graphs.nodes[self.number])

    @property
    def edges(self) -> list[Edge]:
        """Those of every type, in the order of their targets."""
        names = self._graphs.names
        return [Edge(names, edge) for edge in self._graphs.edges[self.number].tolist()]

    @property
    def root(self) -> Node | None:
        """The node above the top word, the highest phrase, or the top of a semantic graph."""
        root = self._graphs.roots[self.number]
        return Node(self._graphs.names, root) if root else None

    def query(
        self,
        pattern: str | Pattern,
        rules: Rules | str | Path | None = None,
        engine: str | None = None,
    ) -> Matches:
        """The matches in this sentence alone."""
        # A sentence is too small a sample to call a value misspelt.
        with warnings.catch_warnings(action="ignore", category=SpellingWarning):
            return Matches.find(as_pattern(pattern, rules), self._alone(), engine_named(engine))

    def to_text(self, format: str | None = None) -> str:
        """The sentence as it was written, or in another format."""
        from logicgraph.api.writing import to_bytes

        return to_bytes(self._alone(), format).decode()

    def inputs(self) -> Iterator[Input]:
        return self.origin.inputs()

    def _alone(self) -> Pipeline[Shard]:
        shard = keep_items(self.shard, np.array([self.number]), self.origin.scope)
        return Pipeline.of([shard], replace(self.origin, is_part=True))

    @property
    def _name(self) -> str | None:
        return self.document if self.origin.scope == Scope.DOCUMENT else self.sent_id

    @property
    def _identity(self) -> tuple[int, bytes]:
        """A part of a corpus shares the attributes of the whole, and its numbers of objects."""
        return id(self.shard.attributes), self._graphs.nodes[self.number].tobytes()

    def _nodes(self, numbers: Ids) -> list[Node]:
        names = self._graphs.names
        return [Node(names, node) for node in numbers.tolist()]

    def _figures(self) -> "Iterator[list[Figure]]":
        from logicgraph.view.pictures.figures import of_graph

        graphs = np.flatnonzero(item_numbers(self.shard, self.origin.scope) == self.number)
        return self._by_sentence(of_graph(self.shard, graph) for graph in graphs.tolist())


class _Graphs:
    """What the sentences of a shard have, by graph. Each list is made for all of them at once."""

    def __init__(self, shard: Shard, scope: Scope) -> None:
        # A copy, since a shard that held itself would have to wait for the garbage collector.
        self.shard = self._sentences = replace(shard)
        if scope == Scope.DOCUMENT:
            self._sentences = with_crossings(self._sentences)
            self.shard = by_document(self._sentences)
        self.names = Names(self._sentences)

    @classmethod
    def of(cls, shard: Shard, scope: Scope) -> "_Graphs":
        if (key := (__name__, scope)) not in shard.indexes:
            shard.indexes[key] = cls(shard, scope)
        graphs: _Graphs = shard.indexes[key]
        return graphs

    @cached_property
    def texts(self) -> list[str | None]:
        if self.shard is self._sentences:
            return self.names.texts.to_list()
        owners = document_numbers(self._sentences)
        return join_words(self.names.texts, owners, self.shard.graph_count).to_list()

    @cached_property
    def sent_ids(self) -> list[str | None]:
        return self.shard.comment("sent_id").to_list()

    @cached_property
    def documents(self) -> list[str]:
        return meta_column(self.shard, "document").to_list()

    @cached_property
    def comments(self) -> list[dict[str, str]]:
        comments: list[dict[str, str]] = [{} for _ in range(self.shard.graph_count)]
        for graph, name, value in table_of(self.shard.meta).iter_rows():
            comments[graph][name] = value
        return comments

    @cached_property
    def words(self) -> list[Ids]:
        return self._by_graph(self.shard.words)

    @cached_property
    def nodes(self) -> list[Ids]:
        return self._by_graph(self.shard.nodes)

    @cached_property
    def edges(self) -> list[Ids]:
        edges = self.shard.adjacency()
        return self._by_graph(
            edges.edges[np.argsort(self.shard.order.rank(edges.targets), kind="stable")]
        )

    @cached_property
    def roots(self) -> list[int]:
        """For each graph its first node of the best kind that it has, or else 0."""
        shard, nodes = self.shard, self.shard.nodes
        is_highest = (mask_of(shard.heads, shard.size) & (shard.heads == 0))[nodes]
        is_marked = shard.column("top")[nodes] == shard.symbols.find("yes")
        kinds = shard.has_type(nodes, "root"), is_marked, is_highest
        tops = np.concatenate([nodes[kind] for kind in kinds])[::-1]  # the last one written stays
        roots: list[int] = scatter(shard.graph[tops], tops, shard.graph_count).tolist()
        return roots

    def _by_graph(self, objects: Ids) -> list[Ids]:
        bounds = np.searchsorted(self.shard.graph[objects], np.arange(self.shard.graph_count + 1))
        return [objects[start:stop] for start, stop in pairwise(bounds.tolist())]
