"""A shard of sentences, seen with a graph for each document.

Files are read, edited and written sentence by sentence in either scope. Only the search for
matches, and what keeps track of where rules have yet to run, sees documents. The two shards have
the same objects under the same numbers, so a match in the one is a match in the other.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from logicgraph.errors import Place
from logicgraph.graph.arrays import Ids
from logicgraph.graph.sentences import origins
from logicgraph.graph.shard import Fault, Shard


@dataclass(frozen=True, eq=False)
class DocumentLayout:
    """The layout of documents. Each has the place and the comments of its first sentence."""

    sentences: Shard
    documents: Ids
    """The document of each sentence, in ascending order. Parts that are split off do not count."""

    @property
    def format(self) -> str:
        return self.sentences.layout.format

    @cached_property
    def firsts(self) -> Ids:
        """The first sentence of each document."""
        return np.unique(self.documents, return_index=True)[1]

    def place(self, graph: int) -> Place:
        return self.sentences.layout.place(int(self.firsts[graph]))

    def meta(self, shard: Shard) -> Mapping[str, pl.Series]:
        return _OfFirsts(self.sentences.meta, self.firsts)

    def faults(self, shard: Shard) -> Iterator[Fault]:
        return iter(())


@dataclass(frozen=True, eq=False)
class _OfFirsts(Mapping[str, pl.Series]):
    columns: Mapping[str, pl.Series]
    firsts: Ids

    def __getitem__(self, name: str) -> pl.Series:
        return self.columns[name].gather(self.firsts)

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self.columns)


def as_documents(shard: Shard, documents: Ids) -> Shard:
    """The shard with a graph for each document, given that of each sentence.

    >>> from logicgraph.graph.build import Builder, blank
    >>> builder = Builder(blank(3))
    >>> _ = builder.add_nodes(np.array([0, 1, 2]), type="word", form=["Hush", "Listen", "Owls"])
    >>> whole = as_documents(builder.shard(), np.array([0, 0, 1]))
    >>> whole.text(0), whole.text(1), whole.sentences.text(1)
    ('Hush Listen', 'Owls', 'Listen')
    """
    nodes = shard.nodes
    if shard.grouping:  # the parts that are split off stand at the end
        places = np.argsort(shard.sequence).take(shard.graph.take(nodes))
        nodes = nodes.take(np.argsort(places, kind="stable"))
    return replace(
        shard,
        graph_count=int(documents.max(initial=-1)) + 1,
        graph=documents.take(origins(shard).take(shard.graph)).astype(np.int32),
        nodes=nodes,
        layout=DocumentLayout(shard, documents),
        comments={},
        omitted=None,
        grouping=None,
        refusals=(),
        sentences=shard,
    )


def documents_in(whole: Shard) -> Ids:
    """What `as_documents` was told: the document of each sentence."""
    assert isinstance(whole.layout, DocumentLayout)
    return whole.layout.documents
