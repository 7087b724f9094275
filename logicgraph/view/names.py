"""What people call the sentences, nodes and edges of a shard."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.formats.node_ids import given_ids, has_named_nodes
from logicgraph.graph.arrays import (
    Ids,
    distinct_rows,
    ending_in,
    factorize,
    find_rows,
    join_rows,
    mask_of,
    pack,
    ranges,
    repeat_numbers,
    scatter,
)
from logicgraph.graph.documents import sentences_touched
from logicgraph.graph.shard import EDGE, Shard
from logicgraph.graph.symbols import nulls

ENDS = 2
"""The words at either end of a long phrase that a brief caption keeps."""


def join_words(words: pl.Series, rows: Ids, count: int) -> pl.Series:
    """For each of `count` rows, its words with spaces between them. Nulls are left out."""
    table = pl.DataFrame({"row": rows, "word": words})
    joined = table.group_by("row").agg(pl.col("word").str.join(" "))
    return nulls(count).scatter(joined["row"], joined["word"])


def sentence_names(places: pl.DataFrame, sent_ids: pl.Series) -> pl.Series:
    """Each `sent_id`, or else the `file` and `line`."""
    table = places.with_columns(sent_id=sent_ids)
    return table.select(pl.coalesce("sent_id", pl.format("{}:{}", "file", "line"))).to_series()


def unnamed_tokens(shard: Shard) -> Ids:
    """The multiword tokens that a file has as lines, and so gives no id of their own."""
    if not len(tokens := np.unique(shard.members[0])):
        return tokens
    from logicgraph.formats.tokens.layouts import conll_graphs  # other queries start sooner

    return tokens.compress(conll_graphs(shard)[shard.graph[tokens]])


def _numbered(names: pl.Series, sign: str, numbers: Ids) -> pl.Series:
    """Each name with the sign and its number, unless that is 0.

    >>> _numbered(pl.Series(["3", "3"]), ".", np.array([0, 1])).to_list()
    ['3', '3.1']
    """
    parts = pl.lit(names), pl.lit(pl.Series(numbers).replace(0, None))
    return pl.select(pl.concat_str(parts, separator=sign, ignore_nulls=True)).to_series()


def _decimal_ids(words: Ids, decimals: Ids) -> tuple[pl.Series, Ids]:
    """A null and the distinct ids, and the place of each id among those."""
    distinct, kinds = factorize(pack([words, decimals]))
    examples = scatter(kinds, np.arange(len(kinds)), len(distinct))
    ids = _numbered(pl.Series(words.take(examples)), ".", decimals.take(examples))
    return pl.concat([nulls(1), ids], rechunk=True), kinds + 1


@dataclass(frozen=True)
class Names:
    """The ids, captions, texts and places of a shard's sentences and objects, as columns."""

    shard: Shard

    @cached_property
    def sent_ids(self) -> pl.Series:
        """The `sent_id` of each graph, or null if it has none."""
        return self._comment("sent_id")

    @cached_property
    def texts(self) -> pl.Series:
        """The text of each graph: what its comment gives, else its tokens with their spacing."""
        shard, written = self.shard, self._comment("text")
        if not written.has_nulls() or has_named_nodes(shard):  # these have no text
            return written
        from logicgraph.formats.node_texts import graph_texts  # most queries start sooner

        return graph_texts(shard, np.arange(shard.graph_count))

    def texts_around(self, graphs: Ids, columns: Sequence[Ids]) -> pl.Series:
        """The text of each row's graph or, in a document, of the sentences of the row's objects."""
        documents, numbers, texts = self._sentences
        if len(documents):
            rows, sentences = self.sentences_of(columns)
            places = find_rows([graphs[rows], sentences], [documents, numbers])
        else:
            (rows, places), texts = sentences_touched(self.shard, graphs, columns), self.texts
            if len(rows) == len(graphs):
                return texts.gather(graphs)
        table = pl.DataFrame({"row": rows, "place": places}).filter(pl.col("place") >= 0)
        sets = table.sort("place").group_by("row").agg("place")
        # Rows with the same sentences share one string.
        shared = sets.group_by("place").agg("row").with_row_index("set")
        members = shared.select("set", "place").explode("place")
        joined = join_words(texts.gather(members["place"]), members["set"].to_numpy(), len(shared))
        owners = shared.select("set", "row").explode("row")
        is_document = mask_of(documents, self.shard.graph_count)
        choices = np.where(is_document[graphs], len(is_document), graphs)
        choices[owners["row"].to_numpy()] = len(is_document) + 1 + owners["set"].to_numpy()
        return pl.concat([self.texts, nulls(1), joined], rechunk=True).gather(choices)

    def sentences_of(self, columns: Sequence[Ids]) -> tuple[Ids, Ids]:
        """Each row, with each `sentence` of its document that one of its objects is in.

        An edge is where its ends are, an event at its trigger, and an entity at its words.
        """
        shard, none = self.shard, np.zeros(0, int)
        rows = np.concatenate([none, *(np.arange(len(column)) for column in columns)] * 3)
        objects = np.concatenate([none, *columns])
        nodes = np.concatenate([objects, shard.source[objects], shard.target[objects]])
        rows, nodes = rows[nodes > 0], nodes[nodes > 0]
        for anchor in "trigger", "mention":
            edges = shard.adjacency((anchor,))
            owners, places = join_rows([nodes], [edges.sources])
            rows, nodes = np.append(rows, rows[owners]), np.append(nodes, edges.targets[places])
        sentences = shard.column("sentence")[nodes]
        rows, sentences = rows[sentences > 0], sentences[sentences > 0]
        distinct = distinct_rows([rows, sentences])
        return rows[distinct], sentences[distinct]

    @cached_property
    def _sentences(self) -> tuple[Ids, Ids, pl.Series]:
        """The graph, `sentence` and words of each sentence of a document, in order."""
        shard, column = self.shard, self.shard.column("sentence")
        words = shard.words[column[shard.words] > 0]
        keys = [shard.graph[words], column[words]]
        if not len(words):
            return keys[0], keys[1], nulls(0)
        firsts = np.sort(distinct_rows(keys))
        graphs, numbers = (key[firsts] for key in keys)
        owners = find_rows(keys, [graphs, numbers])
        return graphs, numbers, join_words(shard.strings("form", words), owners, len(firsts))

    @cached_property
    def node_ids(self) -> pl.Series:
        """The id of each node, indexed by object: that in its file, else its position."""
        given = self._given_ids
        if given is None:
            return self._positions()
        if given.gather(self.shard.nodes).has_nulls():
            given = given.zip_with(given.is_not_null(), self._positions())
        tokens, order = unnamed_tokens(self.shard), self.shard.order
        if not len(tokens):
            return given
        first, last = (self.shard.nodes[r] for r in (order.rank(tokens) + 1, order.last(tokens)))
        return given.clone().scatter(tokens, given.gather(first) + "-" + given.gather(last))

    @cached_property
    def _given_ids(self) -> pl.Series | None:
        return given_ids(self.shard)

    def _ids_of_nodes(self, nodes: Ids) -> pl.Series:
        """Some of `node_ids`, for which the others need not be listed."""
        return self._positions(nodes) if self._given_ids is None else self.node_ids.gather(nodes)

    def _positions(self, objects: Ids | slice = slice(None)) -> pl.Series:
        ids, places = self._position_table
        return ids.gather(places[objects])

    @cached_property
    def _position_table(self) -> tuple[pl.Series, Ids]:
        """Some ids, and the place of each object's: `3` for a word, `3.1` for a node after it.

        A phrase or a multiword token goes by its first and last leaf, as in `1-3`. Further ones
        over the same leaves are `1-3#2` and so on, from the top down.
        """
        shard, order = self.shard, self.shard.order
        is_phrase = shard.has_type(shard.nodes, "phrase")
        is_phrase |= mask_of(shard.members[0], shard.size)[shard.nodes]
        others, phrases = shard.nodes[~is_phrase], shard.nodes[is_phrase]
        graphs, words = shard.graph[others], order.written_position(others)
        # Decimals count from 1 also before the first word of a graph that has no root node.
        rooted = mask_of(graphs[shard.has_type(others, "root")], shard.graph_count)
        decimals = repeat_numbers([graphs, words]) + ((words == 0) & ~rooted[graphs])
        ids, kinds = _decimal_ids(words, decimals)
        places = scatter(others, kinds, shard.size)
        if not len(phrases):
            return ids, places
        leaves = ending_in(others, 0)[np.searchsorted(order.rank(others), order.rank(phrases))]
        lasts = shard.nodes[order.last(phrases)]
        first, last = (ids.gather(places[ends]).fill_null("") for ends in (leaves, lasts))
        repeats = repeat_numbers([leaves, lasts])
        spans = _numbered(first + "-" + last, "#", repeats + (repeats > 0))
        places[phrases] = len(ids) + np.arange(len(phrases))
        return pl.concat([ids, spans], rechunk=True), places

    def captions(self, objects: Ids, brief: bool = False) -> pl.Series:
        """The form of a leaf, `(NP the dog)` for a phrase, else the label, or a mention's text."""
        shard, forms = self.shard, self.shard.column("form")[objects]
        captions = shard.symbols.decode(np.where(forms, forms, shard.column("label")[objects]))
        is_mention = captions.is_null().to_numpy()
        is_mention = is_mention | ((shard.column("entity")[objects] > 0) & (forms > 0))
        rows = np.flatnonzero(shard.has_type(objects, "entity") & is_mention)
        if len(rows):
            captions.scatter(rows, self._mentions(objects[rows], brief))
        rows = np.flatnonzero(shard.has_type(objects, "phrase"))
        if not len(rows):
            return captions
        phrases, places = factorize(objects[rows])
        words = self._words(phrases, brief).gather(places)
        parts = pl.concat_str(captions.gather(rows), words, separator=" ", ignore_nulls=True)
        return captions.scatter(rows, pl.select("(" + parts + ")").to_series())

    def cells(self, objects: Ids) -> pl.Series:
        """The captions for a table, in which a predicate has its words, or else its lemma."""
        shard, captions = self.shard, self.captions(objects)
        rows = np.flatnonzero(shard.has_type(objects, "predicate") & captions.is_null().to_numpy())
        if not len(rows):
            return captions
        from logicgraph.formats.node_texts import texts  # most queries start sooner

        words = texts(shard, objects[rows])
        return captions.scatter(rows, words.fill_null(shard.strings("lemma", objects[rows])))

    def _mentions(self, mentions: Ids, brief: bool) -> pl.Series:
        """The text of each mention or, if it has no words, the forms of its empty nodes."""
        from logicgraph.formats.node_texts import texts  # most queries start sooner

        shard = self.shard
        rows, edges = shard.adjacency(("mention",)).outgoing.follow(mentions)
        forms = shard.strings("form", shard.target[edges]).fill_null("_")
        found = texts(shard, mentions).fill_null(join_words(forms, rows, len(mentions)))
        long = rf"^((?:\S+ ){{{ENDS}}})\S+ .+((?: \S+){{{ENDS}}})$"
        return found.str.replace(long, "${1}…${2}") if brief else found

    def _words(self, phrases: Ids, brief: bool) -> pl.Series:
        """The words of each phrase as one string or, if it has none, its empty leaves."""
        shard, order = self.shard, self.shard.order
        rows, ranks = ranges(order.rank(phrases), order.last(phrases) - order.rank(phrases) + 1)
        nodes, lengths = shard.nodes[ranks], (order.end(phrases) - order.start(phrases))[rows]
        shown = np.where(lengths, shard.has_type(nodes, "word"), shard.has_type(nodes, "empty"))
        rows, lengths, words = rows[shown], lengths[shown], shard.strings("form", nodes[shown])
        if brief:
            places = repeat_numbers([rows])
            inner = (places >= ENDS) & (places < lengths - ENDS) & (lengths > 2 * ENDS + 1)
            words = words.scatter(np.flatnonzero(inner), None)
            words = words.scatter(np.flatnonzero(inner & (places == ENDS)), "…")
        return join_words(words, rows, len(phrases))

    def ids(self, objects: Ids) -> pl.Series:
        """The id of each object: `3` for a node, `2->3` for an edge."""
        shard, ids = self.shard, self._ids_of_nodes
        if not len(places := np.flatnonzero(shard.kind[objects] == EDGE)):
            return ids(objects)
        sources, targets = (ids(end[objects[places]]) for end in (shard.source, shard.target))
        return ids(objects).scatter(places, sources + "->" + targets)

    def places(self, graphs: Ids) -> pl.DataFrame:
        """The `file` and `line` at which each graph begins."""
        distinct, rows = factorize(graphs)
        places = [self.shard.layout.place(graph) for graph in distinct.tolist()]
        # A file's name need not be UTF-8, as a Polars string must.
        paths = [place.path.encode(errors="replace").decode() for place in places]
        columns = {"file": paths, "line": [place.line for place in places]}
        return pl.DataFrame(columns, {"file": pl.String, "line": pl.Int64})[rows]

    def sentences(self, graphs: Ids) -> pl.Series:
        """The `sent_id` of each graph, else its place."""
        return sentence_names(self.places(graphs), self.sent_ids.gather(graphs))

    def _comment(self, name: str) -> pl.Series:
        return self.shard.meta.get(name, nulls(self.shard.graph_count))
