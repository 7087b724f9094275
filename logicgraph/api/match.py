"""One match, and the nodes and edges in it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from logicgraph.api.drawing import Drawable
from logicgraph.engine.answers import GRAPH, Answers
from logicgraph.engine.derived import column_of
from logicgraph.errors import Place
from logicgraph.graph.shard import EDGE
from logicgraph.language.core import Sort
from logicgraph.view.names import Names

if TYPE_CHECKING:
    from logicgraph.view.pictures.figures import Figure


@dataclass(frozen=True, repr=False)
class _Object:
    """`x.lemma` and `x["misc.Gloss"]` are attributes, and None where they are absent."""

    _names: Names
    _number: int

    __iter__ = None  # or Python would index it with 0, 1, … for ever

    def __getitem__(self, name: str) -> str | None:
        shard = self._names.shard
        return shard.symbols[column_of(shard, name)[np.array(self._number)].item()]

    def __getattr__(self, name: str) -> str | None:
        if name.startswith("_"):
            raise AttributeError(name)
        return self[name]

    @property
    def attributes(self) -> dict[str, str]:
        values = {name: self[name] for name in sorted(self._names.shard.attributes)}
        return {name: value for name, value in values.items() if value is not None}


class Node(_Object):
    @property
    def id(self) -> str:
        """`3` for a word, `3.1` for an empty node, `0` for the root, `1-3` for a phrase.

        A node of a JSON Lines file has the id that it has there.
        """
        return str(self._names.node_ids[self._number])

    @property
    def words(self) -> list["Node"]:
        """The words of a phrase. A word has itself, and any other node none."""
        shard, node = self._names.shard, np.array(self._number)
        nodes = shard.nodes[shard.order.rank(node) : shard.order.last(node) + 1]
        return [Node(self._names, word) for word in nodes[shard.has_type(nodes, "word")].tolist()]

    def __repr__(self) -> str:
        caption = self._names.captions(np.array([self._number]), brief=True)[0]
        return f"<Node {self.id} {caption or self['type']}>"


class Edge(_Object):
    @property
    def source(self) -> Node:
        return Node(self._names, int(self._names.shard.source[self._number]))

    @property
    def target(self) -> Node:
        return Node(self._names, int(self._names.shard.target[self._number]))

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
        """Where the sentence begins."""
        return self._answers.shard.layout.place(self._graph)

    @property
    def _graph(self) -> int:
        return int(self._answers[GRAPH][self._row])

    def _figures(self) -> "Iterator[list[Figure]]":
        from logicgraph.view.pictures.figures import of_match

        return self._by_sentence([of_match(self._answers, self._row)])
