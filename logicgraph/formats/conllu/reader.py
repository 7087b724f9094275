"""From checked lines to facts."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from logicgraph.files import format_suffix
from logicgraph.formats.cells import Cells
from logicgraph.formats.conllu.attributes import Attributes, Fields
from logicgraph.formats.conllu.fields import ESCAPED_BAR, NOTHING
from logicgraph.formats.conllu.layout import ConlluLayout, MultiwordTokens
from logicgraph.formats.conllu.lines import NO_ID, Lines, Tokens, cut, parse_ids, scan
from logicgraph.graph.arrays import Ids, Mask, ending_in, find_rows, mask_of, ranges, scatter
from logicgraph.graph.column import Column
from logicgraph.graph.shard import EDGE, GONE, NODE, Shard
from logicgraph.graph.slicing import Excerpt
from logicgraph.graph.symbols import ABSENT, Symbols

__all__ = ["cut", "parse"]


class Edges(NamedTuple):
    sources: Ids
    targets: Ids
    types: Ids
    labels: Ids


def parse(data: bytes, path: str, first_line: int) -> Shard | None:
    """The sentences in what `cut` gave, if there are any."""
    scanned = scan(data, path, first_line)
    return _shard(*scanned) if scanned else None


def _shard(comments: Lines, tokens: Tokens) -> Shard:
    facts, lines = _Facts(tokens), tokens.lines
    symbols, node_count = facts.symbols, len(facts.roots) + len(facts.rows)
    heads, deps = facts.heads(), facts.deps()
    graph = np.cumsum(mask_of(facts.roots[1:], node_count + 1), dtype=np.int32)
    node_types = np.full(node_count + 1, symbols.add("word"), np.int32)
    node_types[facts.nodes[facts.fields.empty_rows]] = symbols.add("empty")
    node_types[facts.roots], node_types[0] = symbols.add("root"), ABSENT
    nothing = np.zeros(node_count + 1, np.int32)
    counts = [1, node_count, len(heads.types) + len(deps.types)]
    original = Shard(
        symbols,
        len(facts.roots),
        np.repeat(np.array([GONE, NODE, EDGE], np.int8), counts),
        _column(graph, graph.take(heads.targets), graph.take(deps.targets)),
        _column(nothing, heads.sources, deps.sources),
        _column(nothing, heads.targets, deps.targets),
        np.arange(1, node_count + 1, dtype=np.int32),
        Attributes(
            facts.fields,
            type=Column(_column(node_types, heads.types, deps.types, nothing[:1])),
            label=Column(_column(nothing, heads.labels, deps.labels, nothing[:1])),
        ),
        Excerpt(()),  # with the layout below it would make a cycle, which is freed late
    )

    spans = np.flatnonzero(tokens.last > 0)
    sentences = lines.sentences[spans]
    first, last = (facts.word(sentences, ends[spans]) for ends in (tokens.number, tokens.last))
    spelled = pl.Series([lines.source[row] for row in spans.tolist()], dtype=pl.String)
    graphs = np.arange(len(facts.roots), dtype=np.int32)
    starts = lines.numbers.take(np.searchsorted(lines.sentences, graphs))
    starts -= np.bincount(comments.sentences, minlength=len(graphs))
    node_lines = lines.source.gather(scatter(facts.nodes, facts.rows, node_count + 1))
    multiword = MultiwordTokens(spelled, first, last)
    return replace(original, layout=ConlluLayout(comments, starts, node_lines, multiword, original))


def _column(*parts: Ids) -> Ids:
    return np.concatenate(parts, dtype=np.int32)


def _label(relation: str) -> str | None:
    label = relation.removeprefix(":")
    return None if label in ("", NOTHING) else label.replace(ESCAPED_BAR, "|")


class _Facts:
    """Numbers the nodes as they are written, each sentence's root first, and reads the edges."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens, self.symbols = tokens, Symbols()
        self.rows = np.flatnonzero(tokens.last == 0)
        self._sentences = tokens.lines.sentences.take(self.rows).astype(np.intp)
        self.nodes = np.arange(2, len(self.rows) + 2) + self._sentences
        graphs = np.arange(self._sentences[-1] + 1)
        self.roots = np.searchsorted(self._sentences, graphs) + graphs + 1
        empties = np.flatnonzero(tokens.decimal.take(self.rows) > 0)
        self.fields = Fields(self.symbols, tokens.table[self.rows], self.nodes, empties)
        self._heads = np.delete(np.arange(self.nodes[-1] + 1), np.append(self.nodes[empties], 0))
        self._first_head = ending_in(np.searchsorted(self._heads, self.roots), len(self._heads))

    def word(self, sentences: Ids, numbers: Ids) -> Ids:
        """The node of each numbered word, the root for 0, and 0 if there is no such word."""
        places = self._first_head.take(sentences) + numbers
        exists = (numbers >= 0) & (places < self._first_head[1:].take(sentences))
        found: Ids = self._heads.take(places, mode="clip") * exists
        return found

    def _refuse(self, owners: Ids, wrong: Mask, cause: str, field: str) -> None:
        rows = self.rows.take(owners[wrong])
        self.tokens.lines.refuse(mask_of(rows, len(self.tokens.number)), cause, field)

    def heads(self) -> Edges:
        number, decimal, last = parse_ids(self.fields.table.field("HEAD"))
        number[(decimal > 0) | (last > 0)] = -1
        owners = np.flatnonzero(number != NO_ID)
        sources = self.word(self._sentences.take(owners), number.take(owners))
        self._refuse(owners, sources == 0, 'HEAD "{}" is no word of this sentence', "HEAD")
        types = np.full(len(owners), self.symbols.add("dep"), np.int32)
        labels = self.fields.values("DEPREL").take(owners)
        return Edges(sources, self.nodes.take(owners), types, labels)

    def deps(self) -> Edges:
        texts, kinds = self.fields.table.field("DEPS").kinds()
        items, listed_in = Cells.of_items((text.strip(" ") for text in texts), "|")
        heads, relations = items.partition(":")
        number, decimal, last = parse_ids(heads)
        widths = relations.ends - relations.starts
        is_item = (number != NO_ID) | (widths > 0)
        needs_label = format_suffix(self.tokens.lines.path) == ".conllu"
        number[(last > 0) | (widths == 1) | ((widths == 0) & needs_label)] = -1
        types = self.symbols.add_all(["enhanced", "projective"]).take(widths == 0)
        spelled, label_kinds = relations.kinds()
        labels = self.symbols.add_all(map(_label, spelled)).take(label_kinds)

        counts = np.bincount(listed_in[is_item], minlength=len(texts))
        owners, item = ranges((np.cumsum(counts) - counts).take(kinds), counts.take(kinds))
        item = np.flatnonzero(is_item).take(item)
        sentences, numbers = self._sentences.take(owners), number.take(item)
        self._refuse(owners, numbers < 0, 'DEPS "{}" is not like 2:obj|4.1:nsubj', "DEPS")
        sources = self.word(sentences, numbers)
        to_empty, empties = np.flatnonzero(decimal.take(item) > 0), self.fields.empty_rows
        ids = (part.take(self.rows[empties]) for part in (self.tokens.number, self.tokens.decimal))
        found = find_rows(
            [sentences[to_empty], numbers[to_empty], decimal[item[to_empty]]],
            [self._sentences[empties], *ids],
        )
        sources[to_empty] = ending_in(self.nodes[empties], 0)[found]
        self._refuse(owners, sources == 0, 'DEPS "{}" names no node of this sentence', "DEPS")
        return Edges(sources, self.nodes.take(owners), types.take(item), labels.take(item))
