"""A shard of sentences, seen with a graph for each document.

Files are read, edited and written sentence by sentence in either scope. Only the search for
matches, and what keeps track of where rules have yet to run, sees documents. The two shards have
the same objects under the same numbers, so a match in the one is a match in the other.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.errors import Place
from logicgraph.graph.arrays import Ids, distinct_rows, mask_of
from logicgraph.graph.sentences import origins
from logicgraph.graph.shard import Fault, Shard


@dataclass(frozen=True, eq=False)
class DocumentLayout:
    """The layout of documents. Each has the place and the comments of its first sentence."""

    sentences: Shard
    documents: Ids
    """The document of each sentence."""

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
class _OfFirsts(Mapping[str, "pl.Series"]):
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

    Parts that have been split off since are in the document of their sentence.

    >>> from logicgraph.graph.build import Builder, blank
    >>> builder = Builder(blank(3))
    >>> _ = builder.add_nodes(np.array([0, 1, 2]), type="word", form=["Hush", "Listen", "Owls"])
    >>> whole = as_documents(builder.shard(), np.array([0, 0, 1]))
    >>> whole.text(0), whole.text(1), whole.sentences.text(1)
    ('Hush Listen', 'Owls', 'Listen')
    """
    nodes = shard.nodes
    documents = np.append(documents, documents.take(origins(shard)[len(documents) :]))
    if shard.grouping:  # the parts that are split off stand at the end
        places = np.argsort(shard.sequence).take(shard.graph.take(nodes))
        nodes = nodes.take(np.argsort(places, kind="stable"))
    return replace(
        shard,
        graph_count=int(documents.max(initial=-1)) + 1,
        graph=documents.take(shard.graph).astype(np.int32),
        nodes=nodes,
        layout=DocumentLayout(shard, documents),
        comments={},
        omitted=None,
        skipped=None,
        grouping=None,
        refusals=(),
        sentences=shard,
    )


def documents_in(whole: Shard) -> Ids:
    """What `as_documents` was told: the document of each sentence."""
    assert isinstance(whole.layout, DocumentLayout)
    return whole.layout.documents


def first_sentences(whole: Shard) -> Ids:
    """The first sentence of each document."""
    assert isinstance(whole.layout, DocumentLayout)
    return whole.layout.firsts


def sentences_in(shard: Shard, graphs: Ids) -> Ids:
    """The sentences, as they were before any split, that some graphs of either scope stand for."""
    if not shard.sentences:
        return origins(shard).take(graphs)
    is_inside = mask_of(graphs, shard.graph_count).take(documents_in(shard))
    return np.unique(origins(shard.sentences)[is_inside])


def sentences_touched(shard: Shard, graphs: Ids, columns: Iterable[Ids]) -> tuple[Ids, Ids]:
    """Each row of some matches with each sentence that it is in, in order.

    `graphs` has the first sentence of each, and `columns` its objects. An edge is at both its ends.
    """
    rows, found = [np.arange(len(graphs))], [graphs]
    for column in columns:
        for objects in column, shard.source.take(column):
            rows.append(np.flatnonzero((objects > 0) & (shard.graph.take(objects) != graphs)))
            found.append(shard.graph.take(objects.take(rows[-1])))
    if not any(map(len, rows[1:])):
        return rows[0], graphs
    pairs = [np.concatenate(rows), np.concatenate(found)]
    order = distinct_rows(pairs)
    return pairs[0].take(order), pairs[1].take(order)
