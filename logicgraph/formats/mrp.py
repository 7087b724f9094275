"""The JSON lines of the shared tasks on Meaning Representation Parsing, for any framework."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count
from typing import Any

import polars as pl

from logicgraph.errors import CorpusError, Place
from logicgraph.files import File
from logicgraph.formats import TEXT_NAMES, UNORDERED, json_values, records
from logicgraph.formats.base import FileCodec, layout_as_read
from logicgraph.formats.faults import at, of_types, unlike
from logicgraph.formats.json_values import Attributes, as_strings, decoded, dumps, like, listed
from logicgraph.formats.pieces import BYTE_ORDER_MARK, Piece, between_lines, cut_apart
from logicgraph.formats.records import TOP, YES, Graph, Record, RecordLayout, Synonyms
from logicgraph.graph.build import RowBuilder, blank
from logicgraph.graph.shard import Fault, Shard
from logicgraph.report import Report

Json = json_values.Record
LISTS = ("tops", "nodes", "edges")
KNOWN_KEYS = {"id", "label", "anchors", "properties", "attributes", "values"}
KNOWN_KEYS |= {"source", "target", "normal"}
SYNONYMS = Synonyms({"sent_id": "id", "text": TEXT_NAMES["mrp"]})
NUMERIC = {"flavor": 0, "version": 1.0}
"""A sample value for each key of a line that MRP gives a number."""
ANCHORS = r"[0-9]+:[0-9]+(?:,[0-9]+:[0-9]+)*"


class MrpLayout(RecordLayout):
    def faults(self, shard: Shard) -> Iterator[Fault]:
        yield from super().faults(shard)
        yield from of_types(shard, "mrp", ["word"], ["dep"])

    def extras(self, shard: Shard) -> Mapping[str, int]:
        lines = (json.loads(record.text.strip()) for record in self.records)
        items = (item for line in lines for key in LISTS[1:] for item in line.get(key) or ())
        return {"further key of a node or an edge": sum(len(i.keys() - KNOWN_KEYS) for i in items)}


def cut(files: Iterable[File]) -> Iterator[Piece]:
    return cut_apart("mrp", files, between_lines)


def parse(piece: Piece, _: Report) -> Shard:
    (file,), text = piece.texts, records.text_of(piece.texts[0])
    preamble = text[: len(text) - len(text.lstrip(BYTE_ORDER_MARK + " \t\r\n"))]
    # Each line, with the empty ones after it.
    lines = re.findall(r"[^\n]+(?:\n[ \t\r]*(?=\n))*\n?(?:[ \t\r]*\Z)?", text[len(preamble) :])
    builder, number = RowBuilder(blank(len(lines))), file.line + preamble.count("\n")
    places, read, ids = [], [], list[str | None]([None])
    for graph, text in enumerate(lines):
        line, first = Place(file.path, number, text.strip()), builder.size
        record = decoded(line)
        names = _add_graph(builder, graph, record, line)
        meta = as_strings({key: value for key, value in record.items() if key not in LISTS})
        read.append(Record(text, SYNONYMS.added(meta), first, first + len(names)))
        ids += [*map(str, names), *[None] * (builder.size - first - len(names))]
        places.append(Place(file.path, number))
        number += text.count("\n")
    shard = builder.shard()
    layout = MrpLayout(
        "mrp",
        places,
        None,
        [record.meta for record in read],
        path=file.path,
        preamble=preamble,
        records=read,
        ids=pl.Series(ids, dtype=pl.String),
        original=shard,
    )
    return replace(shard, layout=layout)


def _add_graph(builder: RowBuilder, graph: int, record: Any, line: Place) -> list[int]:
    """Add the nodes and edges of a line, and return the ids of the nodes."""
    if not isinstance(record, dict) or not record.keys() & {"nodes", "input"}:
        raise CorpusError('a graph is an object with "nodes", or at least an "input"', line)
    numbers: dict[int, int] = {}
    for node in listed(record, "nodes", line):
        if type(name := node.get("id")) is not int:
            raise CorpusError(f'the node {dumps(node)} has no whole number as its "id"', line)
        if name in numbers:
            raise CorpusError(f"two nodes have the id {name}", line)
        numbers[name] = builder.add_node(graph, {"type": "word"} | _facts(node, "form", line))

    def node_named(name: Any, what: str) -> int:
        if type(name) is not int or name not in numbers:
            raise CorpusError(f"{what} is {dumps(name)}, which is the id of no node", line)
        return numbers[name]

    if not isinstance(tops := record.get("tops") or [], list):
        raise CorpusError('"tops" must be a list of ids', line)
    for top in tops:
        builder.values[TOP][node_named(top, "a top")] = YES
    for edge in listed(record, "edges", line):
        ends = [node_named(edge.get(end), f"an edge's {end}") for end in ("source", "target")]
        source, target = ends[::-1] if edge.get("normal") else ends
        builder.add_edge(source, target, {"type": "dep"} | _facts(edge, "label", line))
    return list(numbers)


def _facts(item: Json, caption: str, line: Place) -> Attributes:
    """The attributes of a node or an edge. Its label is the attribute `caption`."""
    names, values = item.get(_names_key(item)) or [], item.get("values") or []
    are_lists = isinstance(names, list) and isinstance(values, list)
    if not (are_lists and len(names) == len(values) and all(isinstance(n, str) for n in names)):
        raise CorpusError(f"{dumps(item)} does not have a list of names and one value each", line)
    facts = {caption: item.get("normal") or item.get("label")}
    facts |= dict(zip(records.attribute_names(names, ["anchors"]), values, strict=True))
    if anchors := listed(item, "anchors", line):
        facts["anchors"] = spans = ",".join(f"{a.get('from')}:{a.get('to')}" for a in anchors)
        if not re.fullmatch(ANCHORS, spans):
            raise CorpusError(f'an anchor of {dumps(item)} lacks its "from" or "to"', line)
    return as_strings(facts)


def _names_key(item: Json) -> str:
    """Since 2020, the properties of an edge are its attributes."""
    return "attributes" if "source" in item and "properties" not in item else "properties"


def check(shard: Shard) -> Iterator[Fault]:
    yield records.wrong_tops(shard)
    cause = "anchors are stretches of characters, like 0:6 or 0:6,9:12"
    yield at(shard, unlike(shard, "anchors", shard.objects, ANCHORS), cause)
    for name in LISTS:
        yield records.having_comment(shard, name, f"in mrp, no comment can be named {name}")


def write(shard: Shard) -> bytes:
    return records.joined(shard, "mrp", texts, check)


def texts(shard: Shard) -> list[str]:
    is_text = layout_as_read(shard).format not in {*UNORDERED, "jsonl"}
    return records.written(shard, "mrp", lambda g: _line(_anchored(g) if is_text else g))


def _anchored(graph: Graph) -> Graph:
    """A sentence whose words are anchored in its text or, failing that, in themselves."""
    forms = [facts.get("form", "") for facts in graph.nodes.values()]
    text = graph.meta.get("text", "")
    if "".join(text.split()) != "".join(forms):
        text = " ".join(forms)
    end = 0
    for form, facts in zip(forms, graph.nodes.values(), strict=True):
        if (start := text.find(form, end)) >= 0:
            facts["anchors"] = f"{start}:{(end := start + len(form))}"
    return graph._replace(meta=graph.meta | {"input": text})


def _line(graph: Graph) -> str:
    """The line of a graph. What it had keeps its id, its other keys and its kind of value."""
    read = graph.record or Record("{}\n", {}, 0, 0)
    old = json.loads(body := read.text.strip())
    items = dict(enumerate([*(old.get("nodes") or ()), *(old.get("edges") or ())], read.first_node))
    free = count(1 + max((node["id"] for node in old.get("nodes") or ()), default=-1))
    ids = {node: items[node]["id"] if node in items else next(free) for node in graph.nodes}
    nodes = [
        _item(items.get(node, {"id": ids[node]}), facts, "form", graph.place)
        for node, facts in graph.nodes.items()
    ]
    edges = []
    for number, (source, target, facts) in graph.edges.items():
        edge = items.get(number, {})
        if edge.get("normal") and edge["normal"] != facts.get("label"):
            edge = {key: value for key, value in edge.items() if key != "normal"}
        ends = (target, source) if edge.get("normal") else (source, target)
        edge = edge | {"source": ids[ends[0]], "target": ids[ends[1]]}
        edges.append(_item(edge, facts, "label", graph.place))
    tops = [ids[node] for node, facts in graph.nodes.items() if TOP in facts]
    tops = old["tops"] if set(tops) == set(old.get("tops") or [-1]) else tops

    meta, was = SYNONYMS.folded(graph.meta, read.meta), as_strings(old)
    new = {key: value for key, value in old.items() if key in meta or key in LISTS or value is None}
    new |= {
        key: like(old.get(key, NUMERIC.get(key)), text)
        for key, text in meta.items()
        if was.get(key) != text
    }
    lists = zip(LISTS, (tops, nodes, edges), strict=True)
    new |= {key: value for key, value in lists if value or old.get(key) or not old}
    is_compact = '":' in body and '": ' not in body[: body.index('":') + 3]
    line = json.dumps(
        new, ensure_ascii="\\u" in body, separators=(",", ":") if is_compact else None
    )
    return read.text.replace(body, line, 1)


def _item(old: Json, facts: Attributes, caption: str, place: Place) -> Json:
    """The object of a node or an edge, with these attributes."""
    facts = {name: value for name, value in facts.items() if (name, caption) != (TOP, "form")}
    if facts == (was := _facts(old, caption, place)):
        return old
    key, new = _names_key(old), dict[str, Any]()
    if facts.get(caption) != was.get(caption):
        new["label"] = facts.get(caption)
    read = records.attribute_names(old.get(key) or [], ["anchors"])
    values = dict(zip(read, old.get("values") or [], strict=True))
    kept = [name for name in read if name in facts or values[name] is None]  # null is no fact
    names = [n for n in dict.fromkeys([*kept, *facts]) if n not in (caption, "anchors")]
    new[key] = [records.role_name(name) for name in names] or None
    new["values"] = [
        values[n] if was.get(n) == facts.get(n) else like(values.get(n), facts[n]) for n in names
    ] or None
    if facts.get("anchors") != was.get("anchors"):
        spans = re.findall(r"(\d+):(\d+)", facts.get("anchors", ""))
        new["anchors"] = [{"from": int(start), "to": int(end)} for start, end in spans] or None
    return {key: value for key, value in (old | new).items() if value is not None or key not in new}


CODEC = FileCodec(
    cut=cut, parse=parse, check=check, write=write, texts=texts, fitter=lambda: records.Joiner(1)
)
