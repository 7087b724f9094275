"""From checked lines to facts."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.files import format_suffix
from logicgraph.formats.cells import Cells
from logicgraph.formats.conllu.attributes import Fields, LazyAttributes
from logicgraph.formats.conllu.deps import read_deps
from logicgraph.formats.conllu.fields import TEN_COLUMNS, Columns
from logicgraph.formats.conllu.layout import ConlluLayout
from logicgraph.formats.conllu.lines import NO_ID, Tokens, parse_ids, scan
from logicgraph.formats.conllu.tokens import MultiwordTokens
from logicgraph.formats.lines import NumberedLines
from logicgraph.formats.pieces import Piece
from logicgraph.graph.arrays import Ids, Mask, ending_in, find_rows, mask_of, run_starts, scatter
from logicgraph.graph.build import Builder, blank
from logicgraph.graph.shard import Shard
from logicgraph.graph.symbols import Symbols
from logicgraph.report import Report


def parse(piece: Piece, _: Report) -> Shard | None:
    declared = piece.settings.get("columns")
    shard = parse_columns(piece, Columns(tuple(declared), True) if declared else TEN_COLUMNS)
    if shard and piece.settings.get("ends_paragraph"):
        assert isinstance(shard.layout, ConlluLayout)
        return replace(shard, layout=replace(shard.layout, ends_paragraph=True))
    return shard


def parse_columns(piece: Piece, columns: Columns) -> Shard | None:
    (text,) = piece.texts
    scanned = scan(text.data, text.path, text.line, columns)
    if not scanned:
        return None
    comments, tokens = scanned
    reader = _TokenReader(tokens)
    original = reader.shard()
    starts = _first_lines(comments, tokens.lines, original.graph_count)
    layout = ConlluLayout(
        comments, starts, reader.node_lines(), reader.multiword(), original, columns
    )
    return replace(original, layout=layout)


def _first_lines(comments: NumberedLines, tokens: NumberedLines, count: int) -> Ids:
    """The line number of each sentence: that of its first token, less its comments."""
    starts: Ids = tokens.numbers.take(np.flatnonzero(run_starts(tokens.sentences)))
    starts -= np.bincount(comments.sentences, minlength=count)
    return starts


class _TokenReader:
    """Numbers the nodes as they are written, each sentence's root first, and reads the edges."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens, self.symbols = tokens, Symbols()
        self.rows = np.flatnonzero(tokens.last == 0)
        """The tokens that are nodes: all but the multiword tokens."""
        self._sentences = tokens.lines.sentences.take(self.rows).astype(np.intp)
        self.nodes = np.arange(2, len(self.rows) + 2) + self._sentences
        """The number of each: one more for each root before it."""
        self.roots = self.nodes.take(np.flatnonzero(run_starts(self._sentences))) - 1
        self._node_count = len(self.roots) + len(self.rows)
        empties = np.flatnonzero(tokens.decimal.take(self.rows) > 0)
        self.fields = Fields(self.symbols, tokens.table[self.rows], self.nodes, empties)
        # Roots and words are what a whole number in HEAD or DEPS can name.
        self._heads = np.delete(np.arange(self.nodes[-1] + 1), np.append(self.nodes[empties], [0]))
        places_of_roots = self.roots - 1 - np.searchsorted(self.nodes[empties], self.roots)
        self._first_head = ending_in(places_of_roots, len(self._heads))

    def shard(self) -> Shard:
        builder = Builder(blank(len(self.roots), self.symbols))
        graphs = np.cumsum(mask_of(self.roots[1:] - 1, self._node_count), dtype=np.int32)
        builder.add_nodes(graphs, type="word")
        builder.write("type", self.nodes[self.fields.empty_rows], "empty")
        builder.write("type", self.roots, "root")
        self._add_heads(builder)
        self._add_deps(builder)
        shard = builder.shard()
        return replace(shard, attributes=LazyAttributes(self.fields, **shard.attributes))

    def node_lines(self) -> pl.Series | Cells:
        """The line of each word and empty node, indexed by node."""
        return self.tokens.lines.source.gather(scatter(self.nodes, self.rows, self._node_count + 1))

    def multiword(self) -> MultiwordTokens:
        tokens, rows = self.tokens, np.flatnonzero(self.tokens.last > 0)
        sentences = tokens.lines.sentences[rows]
        first, last = (self.word(sentences, ends[rows]) for ends in (tokens.number, tokens.last))
        return MultiwordTokens(tokens.lines.source.gather(rows), first, last, tokens.table.columns)

    def word(self, sentences: Ids, numbers: Ids) -> Ids:
        """The node of each numbered word, the root for 0, and 0 if there is no such word."""
        places = self._first_head.take(sentences) + numbers
        exists = (numbers >= 0) & (places < self._first_head[1:].take(sentences))
        found: Ids = self._heads.take(places, mode="clip") * exists
        return found

    def _empty_node(self, sentences: Ids, numbers: Ids, decimals: Ids) -> Ids:
        """The node of each ID like 4.1, and 0 if there is none."""
        tokens, empties = self.tokens, self.fields.empty_rows
        ids = (part.take(self.rows[empties]) for part in (tokens.number, tokens.decimal))
        found = find_rows([sentences, numbers, decimals], [self._sentences[empties], *ids])
        return ending_in(self.nodes[empties], 0).take(found)

    def _refuse(self, owners: Ids, wrong: Mask, cause: str, field: str) -> None:
        rows = self.rows.take(owners[wrong])
        self.tokens.lines.refuse(mask_of(rows, len(self.tokens.number)), cause, field)

    def _add_heads(self, builder: Builder) -> None:
        number, decimal, last = parse_ids(self.fields.table.field("HEAD"))
        number[(decimal > 0) | (last > 0)] = -1
        owners = np.flatnonzero(number != NO_ID)
        sources = self.word(self._sentences.take(owners), number.take(owners))
        self._refuse(owners, sources == 0, 'HEAD "{}" is no word of this sentence', "HEAD")
        labels = self.fields.values("DEPREL").take(owners)
        builder.add_edges(sources, self.nodes.take(owners), type="dep", label=labels)

    def _add_deps(self, builder: Builder) -> None:
        needs_label = format_suffix(self.tokens.lines.path) == ".conllu"
        items, owners, listed = read_deps(self.fields.table.field("DEPS"), needs_label)
        sentences, numbers = self._sentences.take(owners), items.number.take(listed)
        self._refuse(owners, numbers < 0, 'DEPS "{}" is not like 2:obj|4.1:nsubj', "DEPS")
        sources = self.word(sentences, numbers)
        if len(to_empty := (items.decimal > 0).take(listed).nonzero()[0]):
            decimals = items.decimal.take(listed.take(to_empty))
            sources[to_empty] = self._empty_node(sentences[to_empty], numbers[to_empty], decimals)
        self._refuse(owners, sources == 0, 'DEPS "{}" names no node of this sentence', "DEPS")
        types = self.symbols.add_all(["enhanced", "projective"]).take(items.is_bare)
        labels, targets = items.labels(self.symbols).take(listed), self.nodes.take(owners)
        builder.add_edges(sources, targets, type=types.take(listed), label=labels)
