"""From documents to facts. A document is one graph: its parses, and then its annotations."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from logicgraph.formats import format_by_suffix
from logicgraph.formats.base import sources_of
from logicgraph.formats.pieces import Piece
from logicgraph.formats.standoff import annotations
from logicgraph.formats.standoff.annotations import (
    ATTRIBUTE,
    ATTRIBUTE_PREFIX,
    ENTITY,
    EQUIVALENCE,
    EVENT,
    RELATION,
    Annotation,
    equivalence_name,
)
from logicgraph.formats.standoff.constituents import constituents
from logicgraph.formats.standoff.documents import Document, documents
from logicgraph.formats.standoff.layout import StandoffLayout
from logicgraph.formats.standoff.offsets import word_at
from logicgraph.graph.arrays import Ids, concatenate, repeat_numbers, scatter
from logicgraph.graph.build import NO_LAYOUT, RowBuilder, blank
from logicgraph.graph.column import Column, column_values
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import combine
from logicgraph.graph.symbols import Symbols
from logicgraph.report import Report

UNPARSED = (
    "documents that have no parse beside them, and so only words: {count}, the first being {first}"
)
UNJOINED = (
    "entities whose words are not in the parse, and so in no sentence: {count},"
    " the first being {first}"
)


def parse(piece: Piece, report: Report) -> Shard:
    return shard_of(documents(piece), report)


def shard_of(batch: Sequence[Document], report: Report) -> Shard:
    """The facts of some documents, whose parses are of one kind."""
    for document in batch:
        if document.annotations and not document.parse_suffix:
            report.warn(UNPARSED, document.name)
    shard = _parses(batch)
    words, owners = shard.words, _words_of_characters(shard, batch)
    sentences, mentions = shard.column("sentence")[words], {}
    for document, owner in zip(batch, owners, strict=True):
        for entity in (line for line in document.annotations if line.kind == ENTITY):
            found = np.unique(concatenate([owner[a:b] for a, b in annotations.spans(entity.value)]))
            if len(found := found[found >= 0]):
                mentions[entity] = found
            else:
                report.warn(UNJOINED, entity.place)
    # An entity that the parser has cut in two belongs to the second sentence.
    starts = [found[sentences[found] == sentences[found[-1]]][0] for found in mentions.values()]
    ends = [found[-1] + 1 for found in mentions.values()]
    shard, nodes = constituents(shard, np.array(starts, int), np.array(ends, int))

    reader = _AnnotationReader(shard)
    objects = [reader.add_document(graph, document) for graph, document in enumerate(batch)]
    for (entity, found), node in zip(mentions.items(), nodes.tolist(), strict=True):
        reader.link(objects[shard.graph[node]][entity.id], node, words[found].tolist())
    original = reader.builder.shard()
    layout = StandoffLayout(batch, objects, *_word_offsets(shard, owners), original)
    return replace(original, layout=layout)


def _parses(batch: Sequence[Document]) -> Shard:
    """A graph for each document. Each node has the number of its `sentence`."""
    files, symbols = [document.parse() for document in batch], Symbols()
    shards = list(format_by_suffix(files[0].name).read(files))
    if not shards:
        return blank(len(batch))
    shard, numbers = combine(shards, symbols), {file.path: n for n, file in enumerate(files)}
    paths = (path for parsed in shards for path in sources_of(parsed))
    graphs = np.array([numbers[path] for path in paths], np.int32)
    sentences = symbols.from_numbers(repeat_numbers([graphs]) + 1.0)[shard.graph[shard.nodes]]
    attributes = {**shard.attributes, "sentence": Column(column_values(shard.nodes, sentences))}
    return replace(
        shard,
        graph_count=len(batch),
        graph=graphs[shard.graph],
        attributes=attributes,
        layout=NO_LAYOUT,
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
    """For each word, its first character in the text, and the one after its last."""
    offsets = concatenate([np.flatnonzero(owner >= 0) for owner in owners])
    words = shard.words[concatenate([owner[owner >= 0] for owner in owners])]
    starts = scatter(words[::-1], offsets[::-1], shard.size + 1)
    return starts, scatter(words, offsets + 1, shard.size + 1)


class _AnnotationReader:
    """Adds the nodes and edges of annotations, which are few beside those of the parses."""

    def __init__(self, parses: Shard) -> None:
        self._parses, self.builder = parses, RowBuilder(parses)

    def add_document(self, graph: int, document: Document) -> dict[str, int]:
        """Add the annotations, and return the entities, events and relations by id."""
        builder, objects, of_kind = self.builder, {}, defaultdict(list)
        for annotation in document.annotations:
            of_kind[annotation.kind].append(annotation)
        # In the order of the text, so that two analyses are aligned whatever their ids.
        for entity in sorted(of_kind[ENTITY], key=lambda e: (annotations.spans(e.value), e.label)):
            form = annotations.quoted(document.text, entity.value)
            values = _values("entity", entity) | {"offsets": entity.value, "form": form}
            objects[entity.id] = builder.add_node(graph, values)
        for event in of_kind[EVENT]:
            objects[event.id] = builder.add_node(graph, _values("event", event))
        for event in of_kind[EVENT]:
            for role, name in event.references:
                values = {"type": "argument", "label": role} if role else {"type": "trigger"}
                builder.add_edge(objects[event.id], objects[name], values)
        for relation in of_kind[RELATION]:
            (role, source), (other_role, target) = relation.references
            values = _values("relation", relation) | {"roles": f"{role} {other_role}"}
            objects[relation.id] = builder.add_edge(objects[source], objects[target], values)
        for attribute in of_kind[ATTRIBUTE]:
            owner = objects[attribute.references[0][1]]
            builder.values[ATTRIBUTE_PREFIX + attribute.label].setdefault(owner, attribute.value)
        self._add_equivalences(of_kind[EQUIVALENCE], objects)
        return objects

    def link(self, entity: int, constituent: int, words: Sequence[int]) -> None:
        """Join an entity to the parse."""
        sentence = self._parses.column("sentence").values[words[-1]]
        self.builder.values["sentence"][entity] = self._parses.symbols[sentence]
        self.builder.add_edge(entity, constituent, {"type": "constituent"})
        for word in words:
            self.builder.add_edge(entity, word, {"type": "mention"})

    def _add_equivalences(self, lines: Sequence[Annotation], objects: Mapping[str, int]) -> None:
        """Lines that share a member make one class, which is named after its first member."""
        for line in lines:
            values = self.builder.values[equivalence_name(line.label)]
            members = {objects[name] for _, name in line.references}
            joined = {values[member] for member in members if member in values}
            members |= {other for other in objects.values() if values.get(other) in joined}
            values.update(dict.fromkeys(members, self.builder.values["id"][min(members)]))


def _values(type: str, annotation: Annotation) -> dict[str, str]:
    return {"type": type, "label": annotation.label, "id": annotation.id}
