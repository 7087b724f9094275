"""The layout of a parser's analyses in memory: CoNLL-U, to which rules may add any other layer."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace

from logicgraph.formats.base import Converted, layout_as_read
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

    @classmethod
    def of(cls, layout: ConlluLayout, may_lose_words: bool) -> "ParsedLayout":
        read = {field.name: getattr(layout, field.name) for field in fields(layout)}
        return replace(cls(**read), is_treebank=False, may_lose_words=may_lose_words)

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


def with_layout_for_layers(shard: Shard) -> Shard:
    """A parser's analyses, with a layout that holds what has been added to them."""
    layout = shard.layout
    if not is_parsed(shard) or layout.format != "conllu" or isinstance(layout, _WithLayers):
        return shard
    if shard.has_type(shard.objects, *NODE_TYPES, *EDGE_TYPES).all():
        return shard
    return replace(shard, layout=_WithLayers(layout, "conllu"))
