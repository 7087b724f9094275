"""What a folder of stand-off files holds beside the facts."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from logicgraph.errors import Place
from logicgraph.formats.base import FileLayout
from logicgraph.formats.faults import (
    at,
)
from logicgraph.formats.standoff import faults
from logicgraph.formats.standoff.annotations import is_offsets, unread
from logicgraph.formats.standoff.documents import TEXT, Document
from logicgraph.graph.arrays import Ids
from logicgraph.graph.changes import Changes
from logicgraph.graph.regrouping import Regrouping, SentenceEdit
from logicgraph.graph.shard import Fault, Shard


@dataclass(frozen=True)
class StandoffLayout(FileLayout):
    """The documents that were read, and where their annotations and words are in the shard."""

    documents: Sequence[Document]
    objects: Sequence[Mapping[str, int]]
    """For each document, the node or edge of each id."""
    word_starts: Ids
    word_ends: Ids
    """In characters, by node. Both are 0 for a word that is not in the text."""
    original: Shard = field(repr=False)
    format = "standoff"

    def place(self, graph: int) -> Place:
        return Place(self.documents[graph].files[TEXT].path, 1)

    def meta(self, shard: Shard) -> Mapping[str, pl.Series]:
        names = pl.Series([document.name for document in self.documents], dtype=pl.String)
        return {"sent_id": names, "newdoc id": names}

    def extras(self, shard: Shard) -> Mapping[str, int]:
        return sum((unread(document.annotations) for document in self.documents), Counter[str]())

    def faults(self, shard: Shard) -> Iterator[Fault]:
        yield from faults.of_changes(Changes(self.original, shard))
        yield from faults.of_annotations(shard)
        entities = shard.objects[shard.has_type(shard.objects, "entity")]
        texts = (self.documents[graph].text for graph in shard.graph[entities])
        is_placed = np.fromiter(map(is_offsets, self.offsets(shard, entities), texts), bool)
        cause = "an entity needs offsets in the text, or mention edges to words"
        yield at(shard, entities[~is_placed], cause)

    def refusal(self, edit: SentenceEdit) -> str:
        if edit is SentenceEdit.COMMENT:
            return super().refusal(edit)
        return f"a stand-off document is one graph with one text, and cannot be {edit.value}"

    def regrouped(self, regrouping: Regrouping) -> "StandoffLayout":
        sources = regrouping.sources.tolist()
        return replace(
            self,
            documents=[self.documents[graph] for graph in sources],
            objects=[self.objects[graph] for graph in sources],
            original=regrouping.original(self.original),
        )

    def offsets(self, shard: Shard, entities: Ids) -> list[str]:
        """The `offsets` of each entity or, if it has none, from its first word to its last."""
        edges = shard.adjacency(("mention",)).edges
        edges = edges[self.word_ends.take(shard.target[edges], mode="clip") > 0]
        owners, words = shard.source[edges], shard.target[edges]
        starts, ends = np.full(shard.size, np.iinfo(np.int32).max), np.zeros(shard.size, int)
        np.minimum.at(starts, owners, self.word_starts[words])
        np.maximum.at(ends, owners, self.word_ends[words])
        given = zip(entities, shard.strings("offsets", entities), strict=True)
        return [offsets or f"{starts[entity]} {ends[entity]}" for entity, offsets in given]
