"""From documents to facts. A document is one graph: its parses, and then its annotations."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from logicgraph.formats import format_by_suffix
from logicgraph.formats.pieces import Piece
from logicgraph.formats.standoff import annotations
from logicgraph.formats.standoff.annotations import (
    ATTRIBUTE,
    ENTITY,
    EQUIVALENCE,
    EVENT,
    RELATION,
    Annotation,
)
from logicgraph.formats.standoff.constituents import constituents
from logicgraph.formats.standoff.documents import Document, documents
from logicgraph.formats.standoff.layout import ATTRIBUTE_PREFIX, StandoffLayout, equivalence_name
from logicgraph.formats.standoff.offsets import word_at
from logicgraph.graph.arrays import NO_IDS, Ids, concatenate, repeat_numbers, scatter
from logicgraph.graph.column import Column, column_values
from logicgraph.graph.shard import EDGE, NODE, Shard
from logicgraph.graph.slicing import Excerpt, combine
from logicgraph.graph.symbols import Symbols
from logicgraph.report import Report

UNPARSED = (
    "documents that have no parse beside them, and so only words: {count}, the first being {first}"
)
UNJOINED = (
    "entities whose words are not in the parse, and so in no sentence: {count},"
    " the first being {first}"
)


def shard_of(piece: Piece, report: Report) -> Shard:
    batch = documents(piece)
    for document in batch:
        if document.annotations and not document.parse_suffix:
            report.warn(UNPARSED, document.name)
    shard = _parses(batch)
    words, owners = shard.words, _words_of_characters(shard, batch)
    sentences, mentions = shard.column("sentence")[words], {}
    for document, owner in zip(batch, owners, strict=True):
        for entity in (some for some in document.annotations if some.kind == ENTITY):
            found = np.unique(concatenate([owner[a:b] for a, b in annotations.spans(entity.value)]))
            if len(found := found[found >= 0]):
                mentions[entity] = found
            else:
                report.warn(UNJOINED, entity.place)
    # An entity that the parser has cut in two belongs to the second sentence.
    starts = [found[sentences[found] == sentences[found[-1]]][0] for found in mentions.values()]
    ends = [found[-1] + 1 for found in mentions.values()]
    shard, nodes = constituents(shard, np.array(starts, int), np.array(ends, int))

    facts = _Facts(shard)
    objects = [facts.add_document(graph, document) for graph, document in enumerate(batch)]
    for (entity, found), node in zip(mentions.items(), nodes.tolist(), strict=True):
        facts.link(objects[shard.graph[node]][entity.id], node, words[found].tolist())
    original = facts.shard()
    layout = StandoffLayout(batch, objects, *_word_offsets(shard, owners), original)
    return replace(original, layout=layout)


def _parses(batch: Sequence[Document]) -> Shard:
    """A graph for each document. Each node has the number of its `sentence`."""
    files, symbols = [document.parse() for document in batch], Symbols()
    shards = list(format_by_suffix(files[0].name).read(files))
    if not shards:
        none = np.zeros(1, np.int32)
        return Shard(symbols, len(batch), none, none, none, none, NO_IDS, {}, Excerpt(()))
    shard, numbers = combine(shards, symbols), {file.path: n for n, file in enumerate(files)}
    paths = (some.layout.place(graph).path for some in shards for graph in range(some.graph_count))
    graphs = np.array([numbers[path] for path in paths], np.int32)
    sentences = symbols.from_numbers(repeat_numbers([graphs]) + 1.0)[shard.graph[shard.nodes]]
    attributes = {**shard.attributes, "sentence": Column(column_values(shard.nodes, sentences))}
    return replace(
        shard,
        graph_count=len(batch),
        graph=graphs[shard.graph],
        attributes=attributes,
        layout=Excerpt(()),
    )


def _words_of_characters(shard: Shard, batch: Sequence[Document]) -> list[Ids]:
    """For each character of each document, a place in `shard.words`, or -1."""
    forms, owners = shard.strings("form", shard.words), []
    bounds = np.searchsorted(shard.graph[shard.words], np.arange(len(batch) + 1)).tolist()
    for document, start, stop in zip(batch, bounds, bounds[1:], strict=False):
        found = word_at(document.text, forms[start:stop])
        owners.append(np.where(found < 0, -1, found + start))
    return owners


def _word_offsets(shard: Shard, owners: Sequence[Ids]) -> tuple[Ids, Ids]:
    offsets = concatenate([np.flatnonzero(owner >= 0) for owner in owners])
    words = shard.words[concatenate([owner[owner >= 0] for owner in owners])]
    starts = scatter(words[::-1], offsets[::-1], shard.size + 1)
    return starts, scatter(words, offsets + 1, shard.size + 1)


class _Facts:
    """Collects the nodes and edges of annotations, which are few beside those of the parses."""

    def __init__(self, parses: Shard) -> None:
        self._parses = parses
        self._rows: list[tuple[int, int, int]] = []
        self._values: dict[str, dict[int, str | None]] = defaultdict(dict)

    def add_document(self, graph: int, document: Document) -> dict[str, int]:
        """Its entities, events and relations, by id."""
        objects, of_kind = {}, defaultdict(list)
        for some in document.annotations:
            of_kind[some.kind].append(some)
        # In the order of the text, so that two analyses are aligned whatever their ids.
        for some in sorted(of_kind[ENTITY], key=lambda e: (annotations.spans(e.value), e.label)):
            form = annotations.quoted(document.text, some.value)
            values = {"label": some.label, "id": some.id, "offsets": some.value, "form": form}
            objects[some.id] = self._add(graph, 0, 0, type="entity", **values)
        for some in of_kind[EVENT]:
            objects[some.id] = self._add(graph, 0, 0, type="event", label=some.label, id=some.id)
        for some in of_kind[EVENT]:
            for role, name in some.references:
                ends, kind = (objects[some.id], objects[name]), "argument" if role else "trigger"
                self._add(graph, *ends, type=kind, label=role or None)
        for some in of_kind[RELATION]:
            (role, source), (other_role, target) = some.references
            values = {"label": some.label, "id": some.id, "roles": f"{role} {other_role}"}
            ends = objects[source], objects[target]
            objects[some.id] = self._add(graph, *ends, type="relation", **values)
        for some in of_kind[ATTRIBUTE]:
            owner = objects[some.references[0][1]]
            self._values[ATTRIBUTE_PREFIX + some.label].setdefault(owner, some.value)
        self._add_equivalences(of_kind[EQUIVALENCE], objects)
        return objects

    def link(self, entity: int, constituent: int, words: Sequence[int]) -> None:
        parses, graph = self._parses, int(self._parses.graph[constituent])
        self._values["sentence"][entity] = parses.symbols[
            parses.column("sentence").values[words[-1]]
        ]
        self._add(graph, entity, constituent, type="constituent")
        for word in words:
            self._add(graph, entity, word, type="mention")

    def shard(self) -> Shard:
        old = self._parses
        graphs, sources, targets = np.array(self._rows, np.int32).reshape(-1, 3).T
        graph = np.append(old.graph, graphs)
        nodes = np.append(old.nodes, old.size + np.flatnonzero(sources == 0)).astype(np.int32)
        attributes = {
            name: old.column(name).written(np.array([*found]), old.symbols.add_all(found.values()))
            for name, found in self._values.items()
        }
        return replace(
            old,
            kind=np.append(old.kind, np.where(sources > 0, EDGE, NODE)).astype(np.int8),
            graph=graph,
            source=np.append(old.source, sources),
            target=np.append(old.target, targets),
            nodes=nodes[np.argsort(graph[nodes], kind="stable")],
            attributes={**old.attributes, **attributes},
            adjacencies={},
        )

    def _add(self, graph: int, source: int, target: int, /, **values: str | None) -> int:
        number = self._parses.size + len(self._rows)
        self._rows.append((graph, source, target))
        for name, value in values.items():
            self._values[name][number] = value
        return number

    def _add_equivalences(self, lines: Sequence[Annotation], objects: Mapping[str, int]) -> None:
        """Lines that share a member make one class, which is named after its first member."""
        for line in lines:
            values = self._values[equivalence_name(line.label)]
            members = {objects[name] for _, name in line.references}
            joined = {values[member] for member in members if member in values}
            members |= {some for some in objects.values() if values.get(some) in joined}
            values.update(dict.fromkeys(members, self._values["id"][min(members)]))
