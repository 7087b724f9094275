"""The layout of a parser's analyses in memory: CoNLL-U, to which rules may add any other layer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Self

from logicgraph.errors import Place
from logicgraph.formats.base import Bequest, Converted, layout_as_read
from logicgraph.formats.conllu.faults import NO_WORDS
from logicgraph.formats.conllu.fields import EDGE_TYPES, NODE_TYPES
from logicgraph.formats.conllu.layout import ConlluLayout
from logicgraph.formats.faults import at
from logicgraph.graph.shard import Fault, Shard


@dataclass(frozen=True)
class ParsedLayout(ConlluLayout):
    """The lines that were made of spaCy's Docs."""

    may_lose_words: bool = False
    """Whether the sentences only go back into their Docs, which can do without any."""
    places: dict[int, Place] = field(default_factory=dict, repr=False)
    """By the line where a sentence begins here, its place in a text file, if it is from one."""

    @classmethod
    def of(cls, layout: ConlluLayout, places: Sequence[Place], may_lose_words: bool) -> Self:
        read = {field.name: getattr(layout, field.name) for field in fields(layout)}
        by_line = dict(zip(layout.starts.tolist(), places, strict=False))
        return replace(
            cls(**read), is_treebank=False, may_lose_words=may_lose_words, places=by_line
        )

    def place(self, graph: int) -> Place:
        return self.places.get(self.starts.item(graph)) or super().place(graph)

    def sources(self, shard: Shard) -> Sequence[str]:
        return [self.place(graph).path for graph in range(shard.graph_count)]

    def bequest(self) -> Bequest | None:
        bequest, last = super().bequest(), next(reversed(self.places.values()), None)
        return bequest._replace(source=last.path) if bequest and last else bequest

    def faults(self, shard: Shard) -> Iterator[Fault]:
        return filter(self.minds, super().faults(shard))

    def minds(self, fault: Fault) -> bool:
        return not (self.may_lose_words and fault.cause == NO_WORDS)


class _WithLayers(Converted):
    """The same graphs with objects that CoNLL-U lacks. A conversion to it leaves those out."""

    def faults(self, shard: Shard) -> Iterator[Fault]:
        read = layout_as_read(shard)
        assert isinstance(read, ParsedLayout)
        yield from filter(read.minds, super().faults(shard))
        of_trees = shard.objects[shard.has_type(shard.objects, "phrase", "child")]
        yield at(shard, of_trees, "a Doc holds no phrases; wrap the words in an entity")
        edges = shard.adjacency(("crossing",)).edges
        is_syntax = shard.strings("crossing.type", edges).is_in(EDGE_TYPES).fill_null(False)
        yield at(shard, edges[is_syntax.to_numpy()], "a dependency leads to another sentence")


def is_parsed(shard: Shard) -> bool:
    return isinstance(layout_as_read(shard), ParsedLayout)


def has_layers(shard: Shard) -> bool:
    """Whether a parser's analyses have objects that their CoNLL-U does not show."""
    return isinstance(shard.layout, _WithLayers)


def with_layout_for_layers(shard: Shard) -> Shard:
    """A parser's analyses, with a layout that holds what has been added to them."""
    layout = shard.layout
    if not is_parsed(shard) or layout.format != "conllu" or has_layers(shard):
        return shard
    if shard.has_type(shard.objects, *NODE_TYPES, *EDGE_TYPES).all():
        return shard
    return replace(shard, layout=_WithLayers(layout, "conllu"))
