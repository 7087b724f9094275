"""To spaCy's Docs."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any
from urllib.parse import unquote

import numpy as np
import polars as pl

from logicgraph.api.corpus import Corpus, Paths, as_corpus
from logicgraph.bridges import extra
from logicgraph.errors import CorpusError
from logicgraph.formats.conllu.fields import NOTHING, RESERVED
from logicgraph.graph.arrays import mask_of, scatter
from logicgraph.graph.shard import Shard


def to_spacy(corpus: Corpus | Paths, vocab: Any = None) -> list[Any]:
    """A Doc for each sentence. `vocab` is that of the pipeline or matcher that will get them."""
    vocab = extra("spacy").vocab.Vocab() if vocab is None else vocab
    return [doc for shard in as_corpus(corpus).shards for doc in docs_of(shard, vocab)]


def add_extensions() -> None:
    """Give spaCy's tokens `._.misc` and `._.edges`, for what they have no field for."""
    for name in "misc", "edges":
        extra("spacy").tokens.Token.set_extension(name, default=None, force=True)


def docs_of(shard: Shard, vocab: Any) -> Iterator[Any]:
    """A Doc for each graph of the shard."""
    add_extensions()
    words, make = shard.words, extra("spacy").tokens.Doc
    bounds = np.searchsorted(shard.graph[words], np.arange(shard.graph_count + 1)).tolist()
    columns, miscs, edges = _columns(shard), _items(shard, "misc."), _other_edges(shard)
    for graph in range(shard.graph_count):
        rows = slice(*bounds[graph : graph + 2])
        given = {name: values[rows] for name, values in columns.items() if any(values[rows])}
        if "deps" in given:
            given["heads"] = columns["heads"][rows]
        else:
            given.pop("heads", None)
            given["sent_starts"] = [n == 0 for n in range(rows.stop - rows.start)]
        if "ents" in given:
            given["ents"] = list(_entity_tags(given["ents"]))
        try:
            doc = make(vocab, **given | {"spaces": columns["spaces"][rows]})
        except ValueError as error:
            raise CorpusError(f"spaCy refuses the {shard.describe(graph)}: {error}") from None
        for token, misc, incoming in zip(doc, miscs[rows], edges[rows], strict=True):
            token._.misc, token._.edges = misc, incoming
        yield doc


def _entity_tags(tags: list[str]) -> Iterator[str]:
    """The tags as spaCy needs them. An entity that has lost its first word begins anew."""
    for before, tag in pairwise(["", *tags]):
        if tag.startswith("I-") and before[1:] != tag[1:]:
            yield "B" + tag[1:]
        else:
            yield tag or "O"


def _columns(shard: Shard) -> dict[str, list[Any]]:
    """The arguments of `Doc`, for all words."""
    words, edges = shard.words, shard.adjacency(("dep",)).edges
    edge = scatter(shard.target[edges], edges, shard.size)[words]
    heads = shard.source[edge]
    is_top = ~mask_of(words, shard.size)[heads]
    labels = shard.strings("label", edge).scatter(np.flatnonzero(is_top & (edge > 0)), "ROOT")
    labels = labels.zip_with(labels.is_not_null() | pl.Series(edge == 0), pl.Series(["dep"]))

    def strings(name: str) -> list[str]:
        return shard.strings(name, words).fill_null("").to_list()

    features = _items(shard, "")
    return {
        "words": [
            unquote(text) or form or NOTHING
            for text, form in zip(strings("misc.Text"), strings("form"), strict=True)
        ],
        "spaces": [value != "No" for value in strings("misc.SpaceAfter")],
        "lemmas": strings("lemma"),
        "pos": strings("upos"),
        "tags": strings("xpos"),
        "morphs": ["|".join(map("=".join, items.items())) for items in features],
        "heads": (shard.order.position(np.where(is_top, words, heads)) - 1).tolist(),
        "deps": labels.to_list(),
        "ents": strings("misc.NE"),
    }


def _items(shard: Shard, prefix: str) -> list[dict[str, str]]:
    """For each word its MISC items or, without a prefix, its features."""
    items: list[dict[str, str]] = [{} for _ in shard.words]
    for name in sorted(shard.attributes):
        if name.startswith(prefix) if prefix else "." not in name and name not in RESERVED:
            rows = np.flatnonzero(shard.column(name)[shard.words])
            for row, value in zip(rows, shard.strings(name, shard.words[rows]), strict=True):
                items[row][name.removeprefix(prefix)] = value
    return items


def _other_edges(shard: Shard) -> list[list[tuple[int, str | None, str | None]]]:
    """For each word, the edges from words that are not of the tree: (offset, label, type)."""
    is_word, edges = mask_of(shard.words, shard.size), shard.adjacency().edges
    edges = edges[is_word[shard.source[edges]] & is_word[shard.target[edges]]]
    edges = edges[~shard.has_type(edges, "dep")]
    row = scatter(shard.words, np.arange(len(shard.words)), shard.size)
    sources, targets = row[shard.source[edges]], row[shard.target[edges]]
    found: list[list[tuple[int, str | None, str | None]]] = [[] for _ in shard.words]
    names = shard.strings("label", edges), shard.strings("type", edges)
    for target, offset, label, kind in zip(
        targets, (sources - targets).tolist(), *names, strict=True
    ):
        found[target].append((offset, label, kind))
    return found
