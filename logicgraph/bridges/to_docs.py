"""To spaCy's Docs."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from textwrap import shorten
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np
import polars as pl

from logicgraph.api.corpus import Corpus, Paths, as_corpus
from logicgraph.api.parts import item_count, item_numbers
from logicgraph.bridges import extra
from logicgraph.bridges.extensions import STORE, Layers, add_groups, add_spacy_extensions, store
from logicgraph.bridges.layers import layers_of
from logicgraph.bridges.multiword import Multiword, multiwords
from logicgraph.bridges.spacing import spaces_after
from logicgraph.errors import ConversionWarning, CorpusError, Place
from logicgraph.formats import crossings, entities
from logicgraph.formats.conllu.fields import NOTHING, RESERVED
from logicgraph.formats.entity_tags import SPANS
from logicgraph.formats.faults import having
from logicgraph.graph.arrays import Ids, mask_of, scatter
from logicgraph.graph.scope import Scope
from logicgraph.graph.shard import Shard
from logicgraph.report import Report

OTHER_TEXT = (
    "sentences whose words cannot spell their text, so that their Doc has another:"
    " {count}, the first at {first}"
)
CROSSING = (
    'edges between sentences, which only the scope "document" puts into a Doc:'
    " {count}, the first at {first}"
)


class SentenceData(NamedTuple):
    """All that the Doc of a graph is made of, as plain data."""

    arguments: dict[str, list[Any]]
    """Those of `Doc`."""
    miscs: list[dict[str, str]]
    edges: list[list[tuple[int, str | None, str | None]]]
    words: list[tuple[int, str] | None]
    """For a word of a multiword token that is spelt otherwise: its place there, and its form."""
    is_faithful: bool
    """Whether the Doc will have the sentence's text."""
    place: Place


class Contents(NamedTuple):
    """All that a Doc is made of."""

    sentences: list[SentenceData]
    layers: Layers


def to_spacy(corpus: Corpus | Paths, vocab: Any = None) -> list[Any]:
    """A Doc for each sentence or, in the scope `document`, for each document.

    `vocab` is that of the pipeline or matcher that will get them.
    """
    vocab = extra("spacy").vocab.Vocab() if vocab is None else vocab
    corpus, docs, report = as_corpus(corpus), [], Report()
    scope = corpus.pipeline.origin.scope
    for shard in corpus.shards:
        if scope == Scope.SENTENCE and len(ends := having(shard, crossings.TYPE, shard.objects)):
            place = shard.layout.place(int(shard.graph[ends].min()))
            report.warn(CROSSING, place, len(ends), ConversionWarning)
        numbers = item_numbers(shard, scope)
        for sentences, layers in contents_of(shard, numbers, item_count(scope, shard)):
            if sentences:
                sentences[-1].arguments["spaces"][-1] = False
            docs.append(doc_of(sentences, vocab, report))
            if len(sentences) > 1:
                set_entities(docs[-1], docs[-1])
            store(docs[-1], layers)
    groups = sorted({name for doc in docs for name in doc.spans} - {STORE})
    for doc in docs:
        add_groups(doc, groups)
    report.issue_warnings()
    return docs


def contents_of(shard: Shard, docs: Ids, count: int) -> list[Contents]:
    """Those of so many Docs, given the Doc of each graph."""
    shard = entities.all_tagged(crossings.unfolded(shard))
    contents = [Contents([], layers) for layers in layers_of(shard, docs, count)]
    for doc, sentence in zip(docs.tolist(), _sentences_of(shard, docs), strict=True):
        if sentence.miscs:  # it has words
            contents[doc].sentences.append(sentence)
    return contents


def doc_of(sentences: Sequence[SentenceData], vocab: Any, report: Report) -> Any:
    add_spacy_extensions()
    make, parts = extra("spacy").tokens.Doc, [_doc_of(s, vocab, report) for s in sentences]
    if len(parts) == 1:
        return parts[0]
    return make.from_docs(parts, ensure_whitespace=False) if parts else make(vocab)


def _doc_of(sentence: SentenceData, vocab: Any, report: Report) -> Any:
    if not sentence.is_faithful:
        report.warn(OTHER_TEXT, sentence.place, category=ConversionWarning)
    try:
        doc = extra("spacy").tokens.Doc(vocab, **sentence.arguments)
    except ValueError as error:
        text = shorten(" ".join(sentence.arguments["words"]), 100, placeholder="…")
        raise CorpusError(f'spaCy refuses the sentence "{text}": {error}', sentence.place) from None
    for token, misc, incoming in zip(doc, sentence.miscs, sentence.edges, strict=True):
        token._.misc, token._.edges = misc, incoming
    for place, word in enumerate(sentence.words):
        if word:
            doc[place]._.word, doc[place].norm_ = word, word[1].lower()
    return doc


def _sentences_of(shard: Shard, docs: Ids) -> Iterator[SentenceData]:
    """A sentence for each graph of the shard."""
    bounds = np.searchsorted(shard.graph[shard.words], np.arange(shard.graph_count + 1)).tolist()
    columns, miscs, edges = _columns(shard), _items(shard, "misc."), _other_edges(shard, docs)
    tokens = list(multiwords(shard))
    words = _share_out(tokens, columns["words"])
    spaces = spaces_after(shard, columns["words"], tokens).tolist()
    too_short = {token.rows[0] for token in tokens if token.shares is None}
    texts = shard.comment("text").to_list()
    for graph in range(shard.graph_count):
        rows = slice(*bounds[graph : graph + 2])
        given = {name: values[rows] for name, values in columns.items() if any(values[rows])}
        if "deps" in given:
            given["heads"] = columns["heads"][rows]
        else:
            given.pop("heads", None)
            given["sent_starts"] = [n == 0 for n in range(rows.stop - rows.start)]
        if "ents" in given:
            given["ents"] = list(_iob_tags(given["ents"]))
        given["spaces"] = spaces[rows]
        is_faithful = too_short.isdisjoint(range(rows.start, rows.stop)) and _give_text(
            columns["words"][rows], spaces[rows], texts[graph]
        )
        place = shard.layout.place(graph)
        yield SentenceData(given, miscs[rows], edges[rows], words[rows], is_faithful, place)


def _share_out(tokens: Sequence[Multiword], texts: list[str]) -> list[tuple[int, str] | None]:
    """Put the shares of multiword tokens in the `texts` of all words. Gives their `words`."""
    words: list[tuple[int, str] | None] = [None] * len(texts)
    for token in tokens:
        if token.shares and token.shares != token.forms:
            rows = slice(token.rows.start, token.rows.stop)
            texts[rows], words[rows] = token.shares, enumerate(token.forms)
    return words


def _give_text(words: Sequence[str], spaces: Sequence[bool], text: str | None) -> bool:
    """Whether the words give the text, if there is one. All white space counts as one space."""
    joined = "".join(word + " " * space for word, space in zip(words, spaces, strict=True))
    return text is None or joined.split() == text.split()


def set_entities(doc: Any, made: Any) -> None:
    """Give a Doc the entities that the tags of `made` say.

    An entity keeps its identifiers as long as it keeps its label and one of its words.
    """
    # The tags are read anew, since an entity may cross the end of a sentence.
    tags = list(_iob_tags([token._.misc.get("NE", "") for token in made]))
    training = extra("spacy").training
    found = training.tags_to_entities(training.iob_to_biluo(tags))
    new = [(first, last + 1, label) for label, first, last in found]
    if new == [(entity.start, entity.end, entity.label_) for entity in doc.ents]:
        return
    entities = []
    for start, end, label in new:
        kept = next((token for token in doc[start:end] if token.ent_type_ == label), None)
        names = {"kb_id": kept.ent_kb_id, "span_id": kept.ent_id} if kept else {}
        entities.append(extra("spacy").tokens.Span(doc, start, end, label, **names))
    doc.ents = entities


def _iob_tags(tags: list[str]) -> Iterator[str]:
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
        if name == SPANS:  # they are in `doc.spans`
            continue
        if name.startswith(prefix) if prefix else "." not in name and name not in RESERVED:
            rows = np.flatnonzero(shard.column(name)[shard.words])
            for row, value in zip(rows, shard.strings(name, shard.words[rows]), strict=True):
                items[row][name.removeprefix(prefix)] = value
    return items


def _other_edges(shard: Shard, docs: Ids) -> list[list[tuple[int, str | None, str | None]]]:
    """For each word, the edges from words that are not of the tree: (offset, label, type)."""
    is_word, edges = mask_of(shard.words, shard.size), shard.adjacency().edges
    edges = edges[is_word[shard.source[edges]] & is_word[shard.target[edges]]]
    edges = edges[~shard.has_type(edges, "dep", crossings.LOOP)]
    edges = edges[docs[shard.graph[shard.source[edges]]] == docs[shard.graph[edges]]]
    row = scatter(shard.words, np.arange(len(shard.words)), shard.size)
    sources, targets = row[shard.source[edges]], row[shard.target[edges]]
    found: list[list[tuple[int, str | None, str | None]]] = [[] for _ in shard.words]
    names = shard.strings("label", edges), shard.strings("type", edges)
    for target, offset, label, kind in zip(
        targets, (sources - targets).tolist(), *names, strict=True
    ):
        found[target].append((offset, label, kind))
    return found
