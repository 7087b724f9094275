"""Any attributed graph, one a line, in the node-link form of JSON. It holds all facts."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from logicgraph.errors import CorpusError, Place
from logicgraph.files import File
from logicgraph.formats import jsonl_remainder
from logicgraph.formats.base import (
    FileCodec,
    PlainLayout,
)
from logicgraph.formats.conllu.remainder import Remainder, remainder_of
from logicgraph.formats.jsonl_remainder import KEY, Carried, with_comments
from logicgraph.formats.pieces import Piece, between_lines, packed, stretches
from logicgraph.graph.arrangement import in_preorder
from logicgraph.graph.arrays import scatter
from logicgraph.graph.build import RowBuilder, blank
from logicgraph.graph.changes import Changes
from logicgraph.graph.shard import EDGE, NODE, Shard
from logicgraph.report import Report

SHARD_BYTES = 8 * 2**20
STRUCTURE = {NODE: ("id",), EDGE: ("source", "target")}
"""The keys that are no attributes. An attribute of such a name has `ESCAPE` in front."""
ESCAPE = "attr."

Record = dict[str, Any]
Attributes = dict[str, str]
dumps = partial(json.dumps, ensure_ascii=False)


class Graph(NamedTuple):
    """A line, checked. `ends` has the places in `nodes` of each edge's source and target."""

    record: Record
    nodes: list[Record]
    edges: list[Record]
    ends: list[tuple[int, int]]


@dataclass(frozen=True, kw_only=True)
class JsonLayout(PlainLayout):
    """The lines that were read: each of `places` has its text."""

    firsts: Sequence[int]
    """The objects of a line are numbered on from its first: its nodes, and then its edges."""
    attribute_names: Sequence[Sequence[str]]
    """For each line, in the order in which it has them."""
    carried: Mapping[int, Carried]
    """By graph, for the lines that were converted from a CoNLL file."""
    original: Shard = field(repr=False)

    def remainder(self, shard: Shard) -> Remainder:
        if not self.carried:
            return Remainder()
        return jsonl_remainder.read(Changes(self.original, shard), self.carried, self.comments)

    def excerpt(self, shard: Shard, run: range) -> Shard:
        excerpt = super().excerpt(shard, run)
        names = dict.fromkeys(chain(*self.attribute_names[run.start : run.stop], shard.attributes))
        return replace(excerpt, attributes={name: excerpt.column(name) for name in names})


def cut(files: Iterable[File]) -> Iterator[Piece]:
    texts = (text for file in files for text in stretches(file, between_lines, SHARD_BYTES))
    return packed("jsonl", ([text] for text in texts), SHARD_BYTES)


def parse(piece: Piece, _: Report) -> Shard:
    lines = [line for text in piece.texts for line in text.lines() if line.text]
    builder = RowBuilder(blank(len(lines)))
    firsts, comments, names, carried = [], [], [], {}
    for number, graph in enumerate(map(_graph, lines)):
        nodes = [_attributes(node, NODE) for node in graph.nodes]
        edges = [_attributes(edge, EDGE) for edge in graph.edges]
        firsts.append(first := builder.size)
        comments.append(_as_strings(graph.record.get("graph", {})))
        names.append(list(dict.fromkeys(chain(*nodes, *edges))))
        if KEY in graph.record:
            ids = {node.get("id", place): first + place for place, node in enumerate(graph.nodes)}
            carried[number] = jsonl_remainder.checked(graph.record[KEY], ids, lines[number])
        for node in nodes:
            builder.add_node(number, node)
        for edge, (source, target) in zip(edges, graph.ends, strict=True):
            builder.add_edge(first + source, first + target, edge)
    shard = builder.shard()
    shard = in_preorder(shard) if shard.has_phrases else shard
    layout = JsonLayout(
        "jsonl",
        lines,
        None,
        comments,
        firsts=firsts,
        attribute_names=names,
        carried=carried,
        original=shard,
    )
    return replace(shard, layout=layout)


def _graph(line: Place) -> Graph:
    record = _decoded(line)
    if not isinstance(record, dict) or "nodes" not in record:
        raise CorpusError('a graph is an object with "nodes", and maybe "edges"', line)
    if not isinstance(record.get("graph", {}), dict):
        raise CorpusError('"graph" must be an object', line)
    nodes, edges = (_records(record, key, line) for key in ("nodes", _edges_key(record)))
    places: dict[str | int, int] = {}
    for place, node in enumerate(nodes):
        name = node.get("id", place)
        if not isinstance(name, str | int):
            raise CorpusError(f"the id {dumps(name)} is neither text nor a whole number", line)
        if places.setdefault(name, place) != place:
            raise CorpusError(f"two nodes have the id {dumps(name)}", line)

    def end(edge: Record, key: str) -> int:
        if not isinstance(edge.get(key), str | int) or edge[key] not in places:
            raise CorpusError(f'the "{key}" of the edge {dumps(edge)} is the id of no node', line)
        return places[edge[key]]

    return Graph(record, nodes, edges, [(end(e, "source"), end(e, "target")) for e in edges])


def _decoded(line: Place) -> Any:
    try:
        record = json.loads(line.text)
        if "\\u" in line.text:
            dumps(record).encode()  # an escape may stand for half a character
    except json.JSONDecodeError as error:
        cause, hint = f"this is not JSON: {error.msg}", "each graph must be on one line"
        raise CorpusError(cause, replace(line, column=error.colno), hint) from None
    except (ValueError, RecursionError) as error:
        raise CorpusError(f"this JSON cannot be read: {error}", line) from None
    return record


def _edges_key(record: Record) -> str:
    """The key of the list of edges. D3 and older versions of NetworkX say `links`."""
    return "links" if "links" in record and "edges" not in record else "edges"


def _records(record: Record, key: str, line: Place) -> list[Record]:
    items = record.get(key, [])
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise CorpusError(f'"{key}" must be a list of objects', line)
    return items


def _as_strings(record: Record) -> Attributes:
    """The values that are not null. What is no string becomes its JSON."""
    return {k: v if isinstance(v, str) else dumps(v) for k, v in record.items() if v is not None}


def _attributes(record: Record, kind: int) -> Attributes:
    """The attributes of a node or an edge.

    Without a type, a node is a word and an edge a dependency, which plain patterns see.
    """
    defaults = {"type": "word" if kind == NODE else "dep"} | _name(record, kind)
    values = _as_strings(defaults | record).items()
    return {key.removeprefix(ESCAPE): value for key, value in values if key not in STRUCTURE[kind]}


def _name(record: Record, kind: int) -> Record:
    """The default form of a node: its id, if that is text."""
    return {"form": record["id"]} if kind == NODE and isinstance(record.get("id"), str) else {}


def write(shard: Shard) -> bytes:
    return "".join(f"{line}\n" for line in _lines(shard)).encode()


def write_apart(shard: Shard, runs: Sequence[range]) -> Iterator[bytes]:
    lines = [f"{line}\n" for line in _lines(shard)]
    return ("".join(lines[run.start : run.stop]).encode() for run in runs)


def _lines(shard: Shard) -> Iterator[str]:
    facts: list[Attributes] = [{} for _ in range(shard.size)]
    for name in sorted(shard.attributes, key=lambda name: (name != "type", name)):
        objects = shard.objects[shard.column(name)[shard.objects] > 0]
        for number, value in zip(objects.tolist(), shard.strings(name, objects), strict=True):
            facts[number][name] = value
    edges = np.flatnonzero(shard.kind == EDGE)
    edges = edges[np.argsort(shard.graph[edges], kind="stable")]
    bounds = np.searchsorted(shard.graph[edges], np.arange(shard.graph_count + 1))
    for graph, (old, keys) in enumerate(_outlines(shard)):
        nodes = shard.nodes[slice(*shard.order.bounds[graph : graph + 2])]
        graph_edges = edges[slice(*bounds[graph : graph + 2])]
        yield _line(shard, graph, old, keys, nodes.tolist(), graph_edges.tolist(), facts)


def _outlines(shard: Shard) -> Iterator[tuple[Graph, Record]]:
    """Each graph as it was read in this format, and the keys that its line is to have."""
    layout, remainder = shard.layout, remainder_of(shard)
    comments = jsonl_remainder.comments_of(remainder)
    if isinstance(layout, JsonLayout):
        for graph, old in enumerate(map(_graph, layout.places)):
            keys = old.record
            yield old, with_comments(keys, comments[graph]) if graph in comments else keys
        return
    places = shard.order.rank(shard.nodes) - shard.order.bounds[shard.graph[shard.nodes]]
    carried = jsonl_remainder.records(shard, remainder, scatter(shard.nodes, places, shard.size))
    for graph in range(shard.graph_count):
        if graph in comments:
            keys = with_comments({"graph": {}, KEY: carried[graph]}, comments[graph])
        else:
            keys = {"graph": _as_strings({name: meta[graph] for name, meta in shard.meta.items()})}
        yield Graph({}, [], [], []), keys


def _line(
    shard: Shard,
    graph: int,
    old: Graph,
    keys: Record,
    nodes: list[int],
    edges: list[int],
    facts: list[Attributes],
) -> str:
    """The line of a graph with these `keys`. What was read keeps its ids and kinds of value."""
    layout, text, first = shard.layout, "", 0
    if isinstance(layout, JsonLayout):
        text, first = layout.places[graph].text, layout.firsts[graph]
    records = dict(enumerate(old.nodes + old.edges, first))
    ids = {first + place: node.get("id", place) for place, node in enumerate(old.nodes)}
    free = 1 + max((name for name in ids.values() if isinstance(name, int)), default=-1)
    ids |= {node: name for name, node in enumerate((n for n in nodes if n not in ids), free)}
    in_place = nodes == list(range(first, first + len(old.nodes)))

    def record(number: int, kind: int, structure: Record) -> Record:
        """The JSON object of a node or an edge."""
        was = records.get(number)
        if was is not None and _attributes(was, kind) == facts[number]:
            return was if kind == NODE and in_place else was | structure
        was, made = was or {}, structure | dict.fromkeys(["type", *_name(structure, kind)])
        old_values = _as_strings(was)
        for name, value in facts[number].items():
            key = ESCAPE + name if name in STRUCTURE[kind] or name.startswith(ESCAPE) else name
            made[key] = was[key] if old_values.get(key) == value else value
        return made

    new = keys | {"nodes": [record(node, NODE, {"id": ids[node]}) for node in nodes]}
    if edges or old.edges:
        new[_edges_key(new)] = [
            record(edge, EDGE, {"source": ids[source], "target": ids[target]})
            for edge, source, target in zip(
                edges, shard.source[edges].tolist(), shard.target[edges].tolist(), strict=True
            )
        ]
    return text if new == old.record else dumps(new)


CODEC = FileCodec(cut=cut, parse=parse, write=write, write_apart=write_apart)
