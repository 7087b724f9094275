"""From brackets to facts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from logicgraph.files import File
from logicgraph.formats.penn import spelling
from logicgraph.formats.penn.brackets import parents_by_depth, scan
from logicgraph.formats.penn.documents import Document, pack
from logicgraph.formats.penn.indices import Indices, Skeleton, resolve, strays
from logicgraph.formats.penn.layout import PennLayout
from logicgraph.formats.penn.spelling import EMPTY_TAG, LINK_TYPES, NODE_TYPES, STRAY, respell
from logicgraph.formats.pieces import Piece, Text
from logicgraph.graph.arrays import Ids, ending_in, scatter
from logicgraph.graph.column import Column, column_values
from logicgraph.graph.shard import EDGE, GONE, NODE, Shard
from logicgraph.graph.slicing import Excerpt
from logicgraph.graph.symbols import ABSENT, Symbols
from logicgraph.report import Report


def cut(files: Iterable[File]) -> Iterator[Piece]:
    for documents in pack(files):
        yield Piece(
            "penn", [Text(some.path, some.data, some.line, some.tree) for some in documents]
        )


def shard_of(piece: Piece, _: Report) -> Shard:
    return parse([Document(*text) for text in piece.texts])


def parse(documents: Sequence[Document]) -> Shard:
    """One shard with a graph for each tree of the documents, in order.

    Its nodes are numbered from 1 in preorder, and its edges come after them. Any text of brackets
    is a document: `parse([Document.of(path, text)])`. The layout knows which document each tree is
    from, and `writer.trees` gives the texts back.
    """
    brackets = scan(documents)
    symbols, count = brackets.symbols, len(brackets.labels)
    labels, forms, trees, parents = (
        np.insert(column, 0, 0)
        for column in (
            brackets.labels,
            brackets.forms,
            brackets.trees,
            parents_by_depth(brackets.depths),
        )
    )
    is_empty = (labels == symbols.find(EMPTY_TAG)) & (forms != ABSENT)
    phrases, leaves = np.flatnonzero(forms == ABSENT)[1:], np.flatnonzero(forms)
    empties = np.flatnonzero(is_empty)

    indices = _indices(symbols, labels, forms, phrases, empties)
    links = resolve(Skeleton(trees, parents, is_empty), indices)
    stray = strays(indices, links)
    stray.label[leaves] = 0  # some tag sets have tags that merely look indexed
    linked = leaves[indices.label[leaves] > 0]
    linked = linked[np.isin(linked, np.concatenate(links))]
    labels[linked] = respell(symbols, labels[linked], spelling.without_final_index)
    labels[phrases] = respell(symbols, labels[phrases], spelling.without_indices)
    forms[empties] = respell(symbols, forms[empties], spelling.without_final_index)
    labels = respell(symbols, labels, spelling.unescape_tags)

    children, pointers = np.flatnonzero(parents), [np.flatnonzero(column) for column in links]
    sources = np.concatenate([parents[children], *pointers])
    targets = np.concatenate([children, *map(np.take, links, pointers)])
    node_types = symbols.add_all(NODE_TYPES).take(
        (forms[1:] != ABSENT).view(np.int8) + is_empty[1:]
    )
    edge_types = symbols.add_all(["child", *LINK_TYPES]).repeat(
        [len(children), *map(len, pointers)]
    )
    attributes = {
        "type": Column(
            np.concatenate([[ABSENT], node_types, edge_types, [ABSENT]], dtype=np.int32)
        ),
        "label": Column(ending_in(labels * (forms == ABSENT), ABSENT)),
        "xpos": Column(ending_in(labels * (forms != ABSENT), ABSENT)),
        "form": Column(ending_in(respell(symbols, forms, spelling.unescape), ABSENT)),
        STRAY: _stray_column(symbols, stray),
    }
    no_ends = np.zeros(count + 1, np.int32)
    original = Shard(
        symbols,
        len(brackets.starts),
        np.repeat(np.array([GONE, NODE, EDGE], np.int8), [1, count, len(sources)]),
        np.concatenate([trees, trees.take(targets)]),
        np.concatenate([no_ends, sources], dtype=np.int32),
        np.concatenate([no_ends, targets], dtype=np.int32),
        np.arange(1, count + 1, dtype=np.int32),
        attributes,
        Excerpt(()),  # with the layout below it would make a cycle, which is freed late
    )
    return replace(original, layout=PennLayout(documents, brackets.starts, indices, original))


def _indices(symbols: Symbols, labels: Ids, forms: Ids, phrases: Ids, empties: Ids) -> Indices:
    def found(nodes: Ids, strings: Ids, pattern: str) -> Ids:
        return scatter(nodes, spelling.numbers(symbols, strings[nodes], pattern), len(strings))

    on_words = found(np.flatnonzero(forms), labels, spelling.FINAL_INDEX)
    return Indices(
        found(phrases, labels, spelling.INDEX) + on_words,
        found(phrases, labels, spelling.GAP),
        found(empties, forms, spelling.FINAL_INDEX),
    )


def _stray_column(symbols: Symbols, stray: Indices) -> Column:
    nodes = np.flatnonzero(stray.label | stray.gap | stray.leaf)
    index, gap = (stray.label + stray.leaf)[nodes], stray.gap[nodes]
    suffixes = spelling.suffix("-", index) + spelling.suffix("=", gap)
    return Column(column_values(nodes, symbols.add_all(suffixes)))
