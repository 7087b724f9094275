"""The spans, nodes and edges of graphs beyond their words and trees, as plain data and back."""

from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any

import numpy as np
import polars as pl

from logicgraph.bridges.extensions import End, Layers, Stretch
from logicgraph.formats import crossings, entities, entity_tags
from logicgraph.formats.conllu.fields import EDGE_TYPES, NODE_TYPES
from logicgraph.formats.documents import document_numbers
from logicgraph.formats.parsed import with_layout_for_layers
from logicgraph.formats.roles.layer import layer_nodes, without
from logicgraph.formats.standoff import faults as standoff
from logicgraph.graph.arrays import Ids, find_rows, mask_of, repeat_numbers, scatter
from logicgraph.graph.build import RowBuilder
from logicgraph.graph.shard import Shard

ANCHORS = ("mention", "trigger", "target", "cotarget")
"""The edges that say which words a node stands for."""


def layers_of(shard: Shard, docs: Ids, count: int) -> list[Layers]:
    """Those of each of `count` Docs, given the Doc of each graph. Entities must have their tags."""
    found = [Layers({}, [], []) for _ in range(count)]
    doc_of, words = docs[shard.graph] if len(docs) else shard.graph, shard.words
    tokens = scatter(words, repeat_numbers([doc_of[words]]), shard.size)
    for doc, group, stretch in _grouped(shard, doc_of, tokens):
        found[doc].groups.setdefault(group, []).append(stretch)

    shard = entities.without_plain(shard)
    nodes, ends = _held_nodes(shard), dict[int, End]()
    extents, attributes = tokens[_extents(shard, nodes)], _attributes(shard, nodes)
    for row in np.argsort(extents[:, 0], kind="stable").tolist():
        held, (first, last) = found[doc_of[nodes[row]]].nodes, extents[row].tolist()
        ends[int(nodes[row])] = ["node", len(held)]
        held.append({"first": first, "last": last, "attributes": attributes[row]})

    edges = shard.adjacency().edges
    edges = edges[~shard.has_type(edges, *EDGE_TYPES, "child", crossings.LOOP)]
    sources, targets = shard.source[edges].tolist(), shard.target[edges].tolist()
    ends |= _ends_in_trees(shard, np.union1d(shard.source[edges], shard.target[edges]), tokens)
    for source, target, values in zip(sources, targets, _attributes(shard, edges), strict=True):
        if source in ends and target in ends and doc_of[source] == doc_of[target]:
            edge = {"source": ends[source], "target": ends[target], "attributes": values}
            found[doc_of[target]].edges.append(edge)
    for layers in found:
        layers.edges.sort(key=itemgetter("source"))
    return found


def _held_nodes(shard: Shard) -> Ids:
    """The nodes that become spans. Predicates over phrases do not, as their roles would be lost."""
    unheld = [*NODE_TYPES, "phrase", *["predicate"] * shard.has_phrases]
    nodes = shard.nodes[~shard.has_type(shard.nodes, *unheld)]
    return nodes[mask_of(shard.graph[shard.words], shard.graph_count)[shard.graph[nodes]]]


def _grouped(shard: Shard, doc_of: Ids, tokens: Ids) -> Iterator[tuple[int, str, Stretch]]:
    """The Doc, the group and the stretch of each span. It may have a piece in each sentence."""
    if entity_tags.SPANS not in shard.attributes:
        return
    members = entity_tags.read(shard).drop_nulls("group").explode("words")
    words = members["words"].to_numpy()
    members = members.with_columns(doc=doc_of[words], token=tokens[words])
    spans = members.group_by("doc", "group", "number", "label", maintain_order=True)
    table = spans.agg(first=pl.col("token").min(), last=pl.col("token").max())
    for doc, group, _, label, first, last in table.sort("number", maintain_order=True).iter_rows():
        yield doc, group, (first, last + 1, label or "")


def _attributes(shard: Shard, objects: Ids) -> list[dict[str, str]]:
    found: list[dict[str, str]] = [{} for _ in objects]
    for name in sorted(shard.attributes) if len(objects) else ():
        values = shard.column(name)[objects]
        rows = np.flatnonzero(values)
        for row, value in zip(rows.tolist(), shard.symbols.strings(values[rows]), strict=True):
            found[row][name] = value
    return found


def _extents(shard: Shard, nodes: Ids) -> Ids:
    """The first and the last word of each node: by its anchors, its other edges or its sentence."""
    if not len(nodes):
        return np.zeros((0, 2), int)
    words, none = shard.words, len(shard.words)
    firsts, lasts = np.full(shard.size, none), np.full(shard.size, -1)
    firsts[words] = lasts[words] = np.arange(len(words))
    for edges in shard.adjacency(ANCHORS), shard.adjacency():
        is_inside = shard.graph[edges.sources] == shard.graph[edges.targets]
        # Each round places the nodes that lead to placed ones: an entity, and then its event.
        while (
            usable := is_inside & (lasts[edges.sources] < 0) & (lasts[edges.targets] >= 0)
        ).any():
            sources, targets = edges.sources[usable], edges.targets[usable]
            np.minimum.at(firsts, sources, firsts[targets])
            np.maximum.at(lasts, sources, lasts[targets])
    loose = nodes[lasts[nodes] < 0]
    firsts[loose] = np.searchsorted(shard.graph[words], shard.graph[loose])
    lasts[loose] = np.searchsorted(shard.graph[words], shard.graph[loose], side="right") - 1
    return words.take(np.stack([firsts[nodes], lasts[nodes]], axis=1))


def _ends_in_trees(shard: Shard, nodes: Ids, tokens: Ids) -> dict[int, End]:
    """Those of the nodes that are words or roots. A root goes by the first word after it."""
    words, roots = (nodes[shard.has_type(nodes, kind)] for kind in ("word", "root"))
    roots = roots[np.isin(shard.graph[roots], shard.graph[shard.words])]
    firsts = shard.words[np.searchsorted(shard.graph[shard.words], shard.graph[roots])]
    ends: dict[int, End] = {word: ["word", int(tokens[word])] for word in words.tolist()}
    return ends | {int(r): ["root", int(tokens[w])] for r, w in zip(roots, firsts, strict=True)}


def with_layers(shard: Shard, docs: Sequence[tuple[int, Layers]]) -> Shard:
    """The sentences of some Docs with their nodes and edges. Each is given with its length."""
    if not any(layers.nodes or layers.edges for _, layers in docs):
        return shard
    builder, start = RowBuilder(shard), 0
    roots = shard.nodes[shard.order.bounds[:-1]]
    for length, layers in docs:
        words, start = shard.words[start : start + length], start + length
        graphs = shard.graph[words]
        nodes = [
            builder.add_node(graphs[node["first"]], node["attributes"]) for node in layers.nodes
        ]
        numbers: dict[str, Any] = {"node": nodes, "word": words, "root": roots[graphs]}
        for edge in layers.edges:
            source, target = (numbers[kind][n] for kind, n in (edge["source"], edge["target"]))
            builder.add_edge(source, target, edge["attributes"])
    return with_layout_for_layers(crossings.folded(shard, builder.shard(), document_numbers(shard)))


def with_annotations(shard: Shard, documents: Shard) -> Shard:
    """Sentences with the annotations of the stand-off documents that were made of them.

    An entity takes the place of any that they have with its label and its ends.
    """
    shard = entities.unfolded(shard)
    nodes, old = layer_nodes(documents, standoff.NODES), layer_nodes(shard, ("entity",))
    copies = scatter(documents.words, shard.words, documents.size)
    ends, labels = copies[_extents(documents, nodes)], documents.strings("label", nodes)
    keys = [*_extents(shard, old).T, shard.column("label")[old]]
    is_replaced = find_rows(keys, [*ends.T, shard.symbols.encode(labels)]) >= 0
    builder = RowBuilder(without(shard, old[is_replaced]))
    graphs = shard.graph[ends[:, 0]]
    for node, graph, values in zip(nodes, graphs, _attributes(documents, nodes), strict=True):
        copies[node] = builder.add_node(graph, values)
    edges = documents.adjacency((*standoff.EDGES, *standoff.LINKS)).edges
    for edge, values in zip(edges, _attributes(documents, edges), strict=True):
        builder.add_edge(copies[documents.source[edge]], copies[documents.target[edge]], values)
    annotated = crossings.folded(shard, builder.shard(), document_numbers(shard))
    return entities.followed(shard, annotated)
