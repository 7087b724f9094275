"""From brackets to facts."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from logicgraph.files import File
from logicgraph.formats.penn import historical, notation
from logicgraph.formats.penn.brackets import parents_by_depth, scan
from logicgraph.formats.penn.documents import documents_of, pieces_of
from logicgraph.formats.penn.historical import Dialect, dialect_of
from logicgraph.formats.penn.indices import Indices, Skeleton, resolve, strays
from logicgraph.formats.penn.layout import PennLayout
from logicgraph.formats.penn.notation import EMPTY_TAG, LINK_TYPES, NODE_TYPES, STRAY, map_strings
from logicgraph.formats.pieces import Piece, Text
from logicgraph.graph.arrays import Ids, scatter
from logicgraph.graph.build import Builder, blank
from logicgraph.graph.shard import Shard
from logicgraph.graph.symbols import ABSENT, Symbols
from logicgraph.report import Report


def cut(files: Iterable[File]) -> Iterator[Piece]:
    """The first stretch of a file settles the dialect of all. A piece has one for each text."""
    pending = deque[int]()

    def documents() -> Iterator[Text]:
        for file in files:
            dialect = None
            for document in documents_of(file):
                dialect = dialect_of(document) if dialect is None else dialect
                pending.append(dialect.value)
                yield document

    for piece in pieces_of(documents()):
        dialects = [pending.popleft() for _ in piece.texts]
        yield replace(piece, settings={"dialects": dialects}) if any(dialects) else piece


def parse(piece: Piece, _: Report) -> Shard:
    plain = [Dialect.PLAIN] * len(piece.texts)
    return read_trees(piece.texts, piece.settings.get("dialects", plain))


def read_trees(documents: Sequence[Text], dialects: Sequence[int] | None = None) -> Shard:
    """One shard with a graph for each tree of the documents, in order.

    Its nodes are numbered from 1 in preorder, and its edges come after them. Any text of brackets
    can be read: `read_trees([document(text)])`. The layout knows which document each tree is from,
    and `writer.trees` gives the texts back. Without `dialects`, each document shows its own.
    """
    brackets = scan(documents)
    ends = np.cumsum([len(document.data) for document in documents])
    of_documents = np.array(dialects or list(map(dialect_of, documents)), np.int8)
    of_trees = of_documents[np.searchsorted(ends, brackets.starts, side="right")]
    has_metadata, is_historical = of_trees != Dialect.PLAIN, of_trees == Dialect.HISTORICAL
    if is_historical.any():
        brackets = historical.with_empty_tags(brackets, is_historical)
    symbols = brackets.symbols
    # Row 0 is no node, so that these columns are indexed by node.
    labels, forms, trees, parents = (
        np.insert(column, 0, 0)
        for column in (
            brackets.labels,
            brackets.forms,
            brackets.trees,
            parents_by_depth(brackets.depths),
        )
    )
    is_empty = (labels == symbols.find(EMPTY_TAG)) & (forms != ABSENT) & (labels != ABSENT)
    phrases, leaves = np.flatnonzero(forms == ABSENT)[1:], np.flatnonzero(forms)
    empties = np.flatnonzero(is_empty)

    indices = _indices(symbols, labels, forms, phrases, empties)
    links = resolve(Skeleton.of(trees, parents, is_empty, is_historical), indices)
    stray = strays(indices, links)
    stray.label[leaves] = 0  # some tag sets have tags that merely look indexed
    # Indices have become edges, and are taken out of the strings.
    linked = leaves[indices.label[leaves] > 0]
    linked = linked[np.isin(linked, np.concatenate(links))]
    labels[linked] = map_strings(symbols, labels[linked], notation.without_final_index)
    labels[phrases] = map_strings(symbols, labels[phrases], notation.without_indices)
    forms[empties] = map_strings(symbols, forms[empties], notation.without_final_index)
    labels = map_strings(symbols, labels, notation.unescape_tags)

    is_leaf = forms != ABSENT
    types = is_leaf[1:].view(np.int8) + is_empty[1:]
    types[historical.is_metadata(brackets, has_metadata)] = NODE_TYPES.index("metadata")
    builder = Builder(blank(len(brackets.starts), symbols))
    builder.add_nodes(
        brackets.trees,
        type=symbols.add_all(NODE_TYPES).take(types),
        label=(labels * ~is_leaf)[1:],
        xpos=(labels * is_leaf)[1:],
        form=map_strings(symbols, forms[1:], notation.unescape),
    )
    _write_strays(builder, stray)
    children = np.flatnonzero(parents)
    builder.add_edges(parents[children], children, type="child")
    for type, targets in zip(LINK_TYPES, links, strict=True):
        sources = np.flatnonzero(targets)
        builder.add_edges(sources, targets[sources], type=type)
    original = builder.shard()
    layout = PennLayout(documents, brackets.starts, indices, original, has_metadata, is_historical)
    return replace(original, layout=layout)


def _indices(symbols: Symbols, labels: Ids, forms: Ids, phrases: Ids, empties: Ids) -> Indices:
    """The numbers in the labels of phrases, the tags of words, and the forms of empty leaves."""

    def found(nodes: Ids, strings: Ids, pattern: str) -> Ids:
        return scatter(nodes, notation.numbers(symbols, strings[nodes], pattern), len(strings))

    on_words = found(np.flatnonzero(forms), labels, notation.FINAL_INDEX)
    return Indices(
        found(phrases, labels, notation.INDEX) + on_words,
        found(phrases, labels, notation.GAP),
        found(empties, forms, notation.FINAL_INDEX),
    )


def _write_strays(builder: Builder, stray: Indices) -> None:
    nodes = np.flatnonzero(stray.label | stray.gap | stray.leaf)
    index, gap = (stray.label + stray.leaf)[nodes], stray.gap[nodes]
    suffixes = notation.suffix("-", index) + notation.suffix("=", gap)
    builder.write(STRAY, nodes, suffixes.to_list())
