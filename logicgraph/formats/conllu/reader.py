"""From checked lines to facts."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import BinaryIO, NamedTuple

import numpy as np
import polars as pl

from logicgraph.formats.conllu.fields import ESCAPED_BAR, NOTHING, PLAIN_ATTRIBUTES, attribute_name
from logicgraph.formats.conllu.layout import ConlluLayout, MultiwordTokens
from logicgraph.formats.conllu.lines import (
    Lines,
    Tokens,
    parse_ids,
    read_lines,
    read_tokens,
    split_comments,
)
from logicgraph.formats.files import format_suffix
from logicgraph.graph.arrays import Ids, ending_in, factorize, find_rows, mask_of, ranges, scatter
from logicgraph.graph.column import Column, column_values
from logicgraph.graph.parallel import map_ahead
from logicgraph.graph.shard import EDGE, GONE, NODE, Shard
from logicgraph.graph.slicing import Excerpt
from logicgraph.graph.symbols import ABSENT


class Edges(NamedTuple):
    sources: Ids
    targets: Ids
    types: Ids
    labels: Ids


def read(stream: BinaryIO, path: str) -> Iterator[Shard]:
    return map_ahead(_shard, read_lines(stream, path))


def _shard(lines: Lines) -> Shard:
    comments, token_lines = split_comments(lines)
    facts = _Facts(read_tokens(token_lines))
    tokens, symbols, node_count = facts.tokens, facts.symbols, len(facts.roots) + len(facts.rows)
    sources, targets, types, labels = map(
        np.concatenate, zip(facts.heads(), facts.deps(), strict=True)
    )
    nodes = np.arange(1, node_count + 1, dtype=np.int32)
    edges = np.arange(len(sources)) + node_count + 1
    graph = np.cumsum(mask_of(facts.roots[1:], node_count + 1), dtype=np.int32)

    node_types = np.full(node_count + 1, symbols.add("word"), np.int32)
    node_types[facts.node[tokens.decimal > 0]] = symbols.add("empty")
    node_types[facts.roots], node_types[0] = symbols.add("root"), ABSENT
    attributes = {
        "type": Column(np.concatenate([node_types, types, [ABSENT]], dtype=np.int32)),
        "label": Column(column_values(edges, labels)),
        **{name: facts.plain(name) for name in PLAIN_ATTRIBUTES},
        **facts.items("FEATS"),
        **facts.items("MISC"),
    }

    spans = np.flatnonzero(tokens.last)
    sentences = token_lines.sentences[spans]
    first, last = (facts.word(sentences, ends[spans]) for ends in (tokens.number, tokens.last))
    multiword = MultiwordTokens(token_lines.text.gather(spans), first, last)
    node_rows = scatter(facts.node[facts.rows], facts.rows, node_count + 1)
    starts = lines.numbers[np.searchsorted(lines.sentences, np.arange(len(facts.roots)))]
    no_ends = np.zeros(node_count + 1, np.int32)
    original = Shard(
        symbols,
        len(facts.roots),
        np.repeat(np.array([GONE, NODE, EDGE], np.int8), [1, node_count, len(edges)]),
        np.concatenate([graph, graph[targets]]),
        np.concatenate([no_ends, sources], dtype=np.int32),
        np.concatenate([no_ends, targets], dtype=np.int32),
        nodes,
        attributes,
        Excerpt(()),  # with the layout below it would make a cycle, which is freed late
    )
    node_lines = token_lines.text.gather(node_rows)
    return replace(original, layout=ConlluLayout(comments, starts, node_lines, multiword, original))


class _Facts:
    """Numbers the nodes as they are written, each sentence's root first, and reads the fields."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens, self.symbols = tokens, tokens.symbols
        sentences, is_node = tokens.lines.sentences, tokens.last == 0
        self.rows = np.flatnonzero(is_node)
        self.node = (np.cumsum(is_node, dtype=np.int32) + sentences + 1) * is_node
        self._nodes = self.node[self.rows]
        counts = np.bincount(sentences[self.rows]) + 1
        self.roots = np.cumsum(counts) - counts + 1
        is_word = is_node & (tokens.decimal == 0)
        self._heads = np.flatnonzero(
            mask_of(np.concatenate([self.roots, self.node[is_word]]), int(counts.sum()) + 1)
        )
        self._first_head = ending_in(np.searchsorted(self._heads, self.roots), len(self._heads))

    def word(self, sentences: Ids, numbers: Ids) -> Ids:
        """The node of each numbered word, the root for 0, and 0 if there is no such word."""
        places = self._first_head[sentences] + numbers
        exists = (numbers >= 0) & (places < self._first_head[sentences + 1])
        return np.where(exists, self._heads.take(places, mode="clip"), 0)

    def _field(self, field: str) -> Ids:
        """The symbol in each node's line."""
        values = self.tokens.fields[field].take(self.rows)
        absent = values == self.symbols.find(NOTHING)
        if field == "FORM":
            absent &= self.tokens.decimal.take(self.rows) > 0
        values[absent] = ABSENT
        return values

    def _refuse(self, rows: Ids, cause: str, field: str) -> None:
        self.tokens.lines.refuse(mask_of(rows, len(self.node)), cause, field)

    def plain(self, name: str) -> Column:
        return Column(column_values(self._nodes, self._field(name.upper())))

    def _split(self, field: str) -> tuple[Ids, pl.DataFrame]:
        """The number of each node's value among the distinct ones, and the items of those."""
        distinct, kinds = factorize(self._field(field))
        values = pl.DataFrame({"item": self.symbols.decode(distinct)}).with_row_index("kind")
        items = values.drop_nulls().with_columns(pl.col("item").str.strip_chars(" ").str.split("|"))
        return kinds, items.explode("item").filter(pl.col("item") != NOTHING)

    def items(self, field: str) -> dict[str, Column]:
        kinds, items = self._split(field)
        parts = pl.col("item").str.splitn("=", 2).struct.rename_fields(["name", "value"])
        items = items.select("kind", parts.struct.unnest()).filter(pl.col("name") != "")
        items = items.unique(["kind", "name"], keep="first", maintain_order=True).fill_null("")
        nodes, symbols = self._nodes, self.symbols

        def values(table: pl.DataFrame) -> Ids:
            per_kind = scatter(table["kind"].to_numpy(), symbols.encode(table["value"]), len(kinds))
            return column_values(nodes, per_kind[kinds])

        return {
            attribute_name(field, str(name)): Column(partial(values, table))
            for (name,), table in items.partition_by("name", as_dict=True).items()
        }

    def heads(self) -> Edges:
        heads = self._field("HEAD")
        number, decimal, last = parse_ids(heads, self.symbols)
        number[(decimal > 0) | (last > 0)] = -1
        attached = np.flatnonzero(heads)
        rows = self.rows[attached]
        sources = self.word(self.tokens.lines.sentences[rows], number[attached])
        self._refuse(rows[sources == 0], 'HEAD "{}" is no word of this sentence', "HEAD")
        types = np.full(len(rows), self.symbols.add("dep"), np.int32)
        return Edges(sources, self.node[rows], types, self._field("DEPREL")[attached])

    def deps(self) -> Edges:
        kinds, items = self._split("DEPS")
        parts = items["item"].str.splitn(":", 2).struct.unnest()
        number, decimal, last = parse_ids(self.symbols.encode(parts[:, 0]), self.symbols)
        unlabelled = parts[:, 1].is_null().to_numpy()
        number[(last > 0) | (parts[:, 1] == "").fill_null(False).to_numpy()] = -1
        if format_suffix(self.tokens.lines.path) == ".conllu":
            number[unlabelled] = -1
        types = self.symbols.add_all(["enhanced", "projective"])[unlabelled.astype(int)]
        spelled = parts[:, 1].replace(NOTHING, None)
        labels = self.symbols.encode(spelled.str.replace_all(ESCAPED_BAR, "|", literal=True))

        counts = np.bincount(items["kind"].to_numpy(), minlength=len(kinds))
        owners, item = ranges((np.cumsum(counts) - counts)[kinds], counts[kinds])
        rows, sentences = self.rows[owners], self.tokens.lines.sentences
        self._refuse(rows[number[item] < 0], 'DEPS "{}" is not like 2:obj|4.1:nsubj', "DEPS")
        sources = self.word(sentences[rows], number[item])
        to_empty, empties = np.flatnonzero(decimal[item]), np.flatnonzero(self.tokens.decimal)
        found = find_rows(
            [sentences[rows[to_empty]], number[item[to_empty]], decimal[item[to_empty]]],
            [sentences[empties], self.tokens.number[empties], self.tokens.decimal[empties]],
        )
        sources[to_empty] = ending_in(self.node[empties], 0)[found]
        self._refuse(rows[sources == 0], 'DEPS "{}" names no node of this sentence', "DEPS")
        return Edges(sources, self.node[rows], types[item], labels[item])
