"""From facts to files. A line whose annotation is unchanged is written as it was read."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from itertools import count
from typing import Any

from logicgraph.errors import CorpusError
from logicgraph.formats.base import FolderFile
from logicgraph.formats.standoff import annotations
from logicgraph.formats.standoff.annotations import (
    ATTRIBUTE,
    ATTRIBUTE_PREFIX,
    EQUIV,
    EQUIV_LABEL,
    EQUIVALENCE,
    NOTE,
    Annotation,
    equivalence_name,
)
from logicgraph.formats.standoff.documents import ANNOTATIONS, Document
from logicgraph.formats.standoff.layout import StandoffLayout
from logicgraph.graph.arrays import Ids
from logicgraph.graph.shard import Shard

PLAIN_ROLES = "Arg1 Arg2"
LinesByFact = dict[Hashable, str]
"""By what each states: an object, an object and an attribute's name, or a name and a class."""


def write_files(shard: Shard) -> Iterator[FolderFile]:
    """The files of each document, with its text and its parses as they were read."""
    layout = shard.layout
    if not isinstance(layout, StandoffLayout):
        cause = (
            "stand-off files need a text, so only what was read from them can be written as them"
        )
        raise CorpusError(cause, layout.place(0))
    before, after = (_Statements(version, layout).lines for version in (layout.original, shard))
    for graph, document in enumerate(layout.documents):
        source, contents = layout.place(graph).path, dict(document.contents)
        if shard.kind is not layout.original.kind and ".ann" not in contents:
            contents.setdefault(".a2", "")  # so that "nothing found" replaces an earlier result
        if before[graph] != after[graph]:
            contents |= _edited(document, layout.objects[graph], before[graph], after[graph])
        for suffix, content in contents.items():
            file = document.files.get(suffix)
            ending = file.name[file.name.rindex(suffix) :] if file else suffix  # with a .gz
            yield FolderFile(source, document.name + ending, content.encode())
        for name, data in document.settings.items():
            yield FolderFile(source, name, data)


def _edited(
    document: Document, objects: Mapping[str, int], before: LinesByFact, after: LinesByFact
) -> dict[str, str]:
    """The annotation files. New lines go to the end of the .ann, or else of the .a2."""
    files = {
        file.path: annotations.lines_of(document.contents[suffix])
        for suffix, file in document.files.items()
        if suffix in ANNOTATIONS
    }
    has_returns = any(line.endswith("\r\n") for lines in files.values() for line in lines)
    end = "\r\n" if has_returns else "\n"
    pending = dict(after)
    for annotation in document.annotations:
        key = _key(annotation, objects, before)
        if annotation.kind == NOTE and key in after and _id(after[key]) == _id(before[key]):
            continue
        new = None if annotation.kind == NOTE else pending.pop(key, None)
        if before.get(key) != after.get(key):
            new = new and new.replace(ATTRIBUTE, annotation.id, annotation.kind == ATTRIBUTE)
            files[annotation.place.path][annotation.place.line - 1] = new + end if new else ""

    taken = {annotation.id for annotation in document.annotations}
    free = (name for number in count(1) if (name := f"{ATTRIBUTE}{number}") not in taken)
    added = [
        (next(free) + line[1:] if _id(line) == ATTRIBUTE else line) + end
        for line in pending.values()
    ]
    contents = {
        suffix: "".join(files[file.path])
        for suffix, file in document.files.items()
        if suffix in ANNOTATIONS
    }
    if added:
        suffix = ".ann" if ".ann" in contents else ".a2"
        old = contents.get(suffix, "")
        contents[suffix] = old + end * (old[-1:] not in "\r\n") + "".join(added)
    return contents


def _id(line: str) -> str:
    return line.partition("\t")[0]


def _key(annotation: Annotation, objects: Mapping[str, int], before: LinesByFact) -> Hashable:
    """What a line states. A note goes with the object that it is about."""
    about = objects[annotation.references[0][1]] if annotation.references else None
    if annotation.kind == ATTRIBUTE:
        return about, ATTRIBUTE_PREFIX + annotation.label
    if annotation.kind == EQUIVALENCE:
        name, member = equivalence_name(annotation.label), annotation.references[0][1]
        classes = (key for key in before if isinstance(key, tuple) and key[0] == name)
        return next((key for key in classes if member in before[key].split()[2:]), None)
    return about if annotation.kind == NOTE else objects[annotation.id]


class _Statements:
    """The lines that state the facts of each document, all written in the same way."""

    def __init__(self, shard: Shard, layout: StandoffLayout) -> None:
        self._shard, self._ids = shard, dict[int, str]()
        self.lines: list[LinesByFact] = [{} for _ in layout.documents]
        entities, events, relations = map(self._named, ("entity", "event", "relation"), "TER")
        for (entity, label), offsets in zip(
            self._rows(entities, "label"), layout.offsets(shard, entities), strict=True
        ):
            text = layout.documents[shard.graph[entity]].text
            parts = annotations.line_by_line(text, offsets)
            self._state(entity, f"{label} {parts}\t{annotations.quoted(text, parts)}")
        self._state_events(events)
        for relation, label, roles in self._rows(relations, "label", "roles"):
            ends = (self._ids[ends[relation]] for ends in (shard.source, shard.target))
            arguments = zip((roles or PLAIN_ROLES).split(), ends, strict=True)
            self._state(relation, " ".join([label, *map(":".join, arguments)]))
        for name in sorted(shard.attributes):
            if name.startswith(ATTRIBUTE_PREFIX):
                self._state_attribute(name)
            elif name.partition(".")[0] == EQUIV:
                self._state_classes(name)

    def _rows(self, objects: Ids, *names: str) -> list[tuple[Any, ...]]:
        columns = (self._shard.strings(name, objects) for name in names)
        return list(zip(objects.tolist(), *columns, strict=True))

    def _having(self, name: str) -> list[tuple[Any, ...]]:
        live = self._shard.objects
        return self._rows(live[self._shard.column(name)[live] > 0], name)

    def _named(self, kind: str, letter: str) -> Ids:
        """The objects of a type. One without an id gets the first that is free in its document."""
        shard = self._shard
        objects = shard.objects[shard.has_type(shard.objects, kind)]
        rows, graphs = self._rows(objects, "id"), shard.graph[objects].tolist()
        taken = {(graph, name) for graph, (_, name) in zip(graphs, rows, strict=True)}
        numbers: dict[int, Iterator[int]] = defaultdict(lambda: count(1))
        for graph, (subject, name) in zip(graphs, rows, strict=True):
            names = (f"{letter}{number}" for number in numbers[graph])
            self._ids[subject] = name or next(free for free in names if (graph, free) not in taken)
        return objects

    def _state(self, subject: int, body: str) -> None:
        self.lines[self._shard.graph[subject]][subject] = f"{self._ids[subject]}\t{body}"

    def _state_events(self, events: Ids) -> None:
        shard, parts = self._shard, defaultdict(list)
        for kind in "trigger", "argument":
            for edge, role in self._rows(shard.adjacency((kind,)).edges, "label"):
                role = f" {role}" if kind == "argument" else ""
                parts[shard.source[edge]].append(f"{role}:{self._ids[shard.target[edge]]}")
        for event, label in self._rows(events, "label"):
            self._state(event, label + "".join(parts[event]))

    def _state_attribute(self, name: str) -> None:
        for subject, value in self._having(name):
            line = (
                f"{ATTRIBUTE}\t{name.removeprefix(ATTRIBUTE_PREFIX)} {self._ids[subject]} {value}"
            )
            self.lines[self._shard.graph[subject]][subject, name] = line.rstrip()

    def _state_classes(self, name: str) -> None:
        classes = defaultdict(list)
        for subject, value in self._having(name):
            classes[self._shard.graph[subject], value].append(self._ids[subject])
        for (graph, value), members in classes.items():
            if len(members) > 1:
                label = name.partition(".")[2] or EQUIV_LABEL
                self.lines[graph][name, value] = f"{EQUIVALENCE}\t{label} {' '.join(members)}"
