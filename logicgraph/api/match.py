"""One match, and the nodes and edges in it."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from logicgraph.api.drawing import Drawable
from logicgraph.api.spelling import check_name
from logicgraph.engine.answers import GRAPH, Answers
from logicgraph.engine.derived import column_of
from logicgraph.errors import Place
from logicgraph.graph.shard import EDGE, TREE_NODES, TREE_TYPES, Shard
from logicgraph.graph.yields import WORD_EDGES
from logicgraph.language.core import Sort
from logicgraph.view.names import Names
from logicgraph.view.places import place

if TYPE_CHECKING:
    from logicgraph.view.pictures.figures import Figure


class _Object:
    """`x.lemma` and `x["misc.Gloss"]` are attributes, and None where they are absent.

    The first form warns of a name that the corpus does not have.
    """

    __slots__ = ("_names", "_number")
    __iter__ = None  # or Python would index it with 0, 1, … for ever

    def __init__(self, names: Names, number: int) -> None:
        self._names, self._number = names, number

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Object) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    @property
    def _identity(self) -> tuple[int, int]:
        """A part of a corpus shares the attributes of the whole, and its numbers of objects."""
        return id(self._names.shard.attributes), self._number

    def __getitem__(self, name: str) -> str | None:
        shard = self._names.shard
        values = column_of(shard, name).values
        return shard.symbols[values.item(self._number)] if self._number < len(values) else None

    def __getattr__(self, name: str) -> str | None:
        if name.startswith("_"):
            raise AttributeError(name)
        if (value := self[name]) is None:
            check_name(self._names.shard, name)
        return value

    @property
    def attributes(self) -> dict[str, str]:
        values = {name: self[name] for name in sorted(self._names.shard.attributes)}
        return {name: value for name, value in values.items() if value is not None}


class Node(_Object):
    """A word, a phrase or any other node. Its tree is what a plain arrow follows."""

    __slots__ = ()

    @property
    def head(self) -> "Node | str | None":
        """The node above it. One outside the tree, such as a mention, may have an attribute."""
        edge = self.edge
        return edge.source if edge else self["head"]

    @property
    def edge(self) -> "Edge | None":
        """The edge from its `head`."""
        edges = _edges_at(self._names.shard, self._number, TREE_TYPES, "target")
        return Edge(self._names, edges[0]) if edges else None

    @property
    def children(self) -> list["Node"]:
        """The nodes right below it, in order."""
        shard = self._names.shard
        edges = _edges_at(shard, self._number, TREE_TYPES, "source")
        return [Node(self._names, shard.target.item(edge)) for edge in edges]

    @property
    def subtree(self) -> list["Node"]:
        """Itself and all nodes below it, in order."""
        shard, found, waiting = self._names.shard, {self._number}, list[Node]([self])
        for node in waiting:
            new = {child._number: child for child in node.children if child._number not in found}
            found |= new.keys()
            waiting += new.values()
        nodes = np.array(list(found))
        return [Node(self._names, n) for n in nodes[np.argsort(shard.order.rank(nodes))].tolist()]

    @property
    def incoming(self) -> list["Edge"]:
        """The edges of every type that lead to it, in the order of their sources."""
        edges = _edges_at(self._names.shard, self._number, (), "target")
        return [Edge(self._names, edge) for edge in edges]

    @property
    def outgoing(self) -> list["Edge"]:
        """The edges of every type that lead from it, in the order of their targets."""
        edges = _edges_at(self._names.shard, self._number, (), "source")
        return [Edge(self._names, edge) for edge in edges]

    @property
    def id(self) -> str:
        """`3` for a word, `3.1` for an empty node, `0` for the root, `1-3` for a phrase.

        A node of a JSON Lines file has the id that it has there.
        """
        return str(self._names.node_ids[self._number])

    @property
    def words(self) -> list["Node"]:
        """The words of a phrase, a token, a mention or a predicate. A word has itself."""
        shard, node = self._names.shard, np.array(self._number)
        nodes = shard.nodes[shard.order.rank(node) : shard.order.last(node) + 1]
        if self["type"] not in TREE_NODES:
            edges = _edges_at(shard, self._number, WORD_EDGES, "source")
            nodes = shard.target[edges] if edges else nodes
        return [Node(self._names, word) for word in nodes[shard.has_type(nodes, "word")].tolist()]

    def __repr__(self) -> str:
        caption = self._names.captions(np.array([self._number]), brief=True)[0]
        return f"<Node {self.id} {caption or self['type']}>"


def _edges_at(shard: Shard, node: int, types: tuple[str, ...], end: str) -> list[int]:
    """The edges of some types whose "source" or "target" is the node, by their other ends."""
    if (key := (_edges_at, types, end)) not in shard.indexes:
        of_types = shard.adjacency(types)
        here, there = of_types.sources, of_types.targets
        if end == "target":
            here, there = there, here
        order = np.lexsort([shard.order.rank(there), here])
        bounds = np.searchsorted(here[order], np.arange(shard.size + 1)).astype(np.int32)
        shard.indexes[key] = of_types.edges[order], bounds
    edges, bounds = shard.indexes[key]
    found: list[int] = edges[bounds.item(node) : bounds.item(node + 1)].tolist()
    return found


class Edge(_Object):
    __slots__ = ()

    @property
    def source(self) -> Node:
        return Node(self._names, self._names.shard.source.item(self._number))

    @property
    def target(self) -> Node:
        return Node(self._names, self._names.shard.target.item(self._number))

    def __repr__(self) -> str:
        return f"<Edge {self.source.id} -[{self['label'] or ''}]-> {self.target.id}>"


class Match(Mapping[str, Any], Drawable):
    """Per variable a `Node`, an `Edge`, a string, or None if an optional part left it unbound."""

    def __init__(self, answers: Answers, row: int, names: Names) -> None:
        self._answers, self._row, self._names = answers, row, names

    def __getitem__(self, variable: str) -> Any:
        query, shard = self._answers.query, self._answers.shard
        sort = dict(zip(query.outputs, query.sorts, strict=True))[variable]
        number = int(self._answers[variable][self._row])
        if sort == Sort.VALUE:
            return shard.symbols[number]
        kind = Edge if shard.kind[number] == EDGE else Node
        return kind(self._names, number) if number else None

    def __iter__(self) -> Iterator[str]:
        return iter(self._answers.query.outputs)

    def __len__(self) -> int:
        return len(self._answers.query.outputs)

    def __repr__(self) -> str:
        return f"<Match in {self.sent_id or self.place}: {dict(self)}>"

    @property
    def sent_id(self) -> str | None:
        name: str | None = self._names.sent_ids[self._graph]
        return name

    @property
    def text(self) -> str:
        """The sentence or, in a document, the sentences that the match is in."""
        match = self._answers.rows(slice(self._row, self._row + 1))
        objects = [match[name] for name in match.query.objects]
        return self._names.texts_around(match[GRAPH], objects)[0] or ""

    @property
    def meta(self) -> dict[str, str]:
        """The comments of the sentence, or the `document` and number of the `tree`."""
        values = {name: column[self._graph] for name, column in self._answers.shard.meta.items()}
        return {name: value for name, value in values.items() if value is not None}

    @property
    def place(self) -> Place:
        """Where the sentence begins or, in an edge list, the row of the match."""
        return place(self._answers, self._row)

    @property
    def _graph(self) -> int:
        return int(self._answers[GRAPH][self._row])

    def _figures(self) -> "Iterator[list[Figure]]":
        from logicgraph.view.pictures.figures import of_match

        return self._by_sentence([of_match(self._answers, self._row)])
