"""Any attributed graph, one a line, in the node-link form of JSON. It holds all facts."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count
from typing import NamedTuple

import numpy as np
import polars as pl

from logicgraph.errors import CorpusError, Place
from logicgraph.files import File
from logicgraph.formats import jsonl_comments, jsonl_remainder
from logicgraph.formats.base import (
    Bequest,
    FileCodec,
    PlainLayout,
)
from logicgraph.formats.conllu import comments
from logicgraph.formats.conllu.remainder import Remainder, remainder_of
from logicgraph.formats.json_values import (
    Attributes,
    Record,
    as_strings,
    decoded,
    dumps,
    like,
    listed,
)
from logicgraph.formats.jsonl_remainder import KEY, Carried, with_comments
from logicgraph.formats.pieces import Piece, between_lines, packed, stretches
from logicgraph.graph.arrangement import in_preorder
from logicgraph.graph.arrays import mask_of, run_starts
from logicgraph.graph.build import RowBuilder, blank
from logicgraph.graph.changes import Changes
from logicgraph.graph.regrouping import Regrouping, SentenceEdit
from logicgraph.graph.shard import EDGE, NODE, Fault, Shard
from logicgraph.report import Report

SHARD_BYTES = 8 * 2**20
STRUCTURE = {NODE: ("id",), EDGE: ("source", "target")}
"""The keys that are no attributes. An attribute of such a name has `ESCAPE` in front."""
ESCAPE = "attr."
KNOWN_KEYS = {"nodes", "edges", "links", "graph", KEY, "directed", "multigraph"}
"""The keys of a line that hold facts, or only say what kind of graph NetworkX is to make."""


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
    last_path: str
    tokens: pl.DataFrame | None = None
    """The multiword tokens as in `Remainder`, once rules have edited those that lines carried."""
    handed_on: Sequence[str] = ()
    """The comment lines that discarded graphs have left for the next piece of the last file."""

    def remainder(self, shard: Shard) -> Remainder:
        read = jsonl_remainder.read(shard, self.carried, self.comments)
        lines = comments.edited(read.comments, shard.comments)
        lines = lines.filter(pl.col("graph").is_in(read.sentences)).select("graph", "line")
        if self.tokens is None:
            return replace(read, comments=lines)
        is_left = shard.kind[self.tokens["first node"].to_numpy()] == NODE
        return replace(read, comments=lines, tokens=self.tokens.filter(is_left))

    def extras(self, shard: Shard) -> Mapping[str, int]:
        further = (json.loads(place.text).keys() - KNOWN_KEYS for place in self.places)
        return {"further key of a line": sum(map(len, further))}

    def faults(self, shard: Shard) -> Iterator[Fault]:
        yield from super().faults(shard)
        is_carried = mask_of(np.fromiter(self.carried, int), shard.graph_count)
        for cause, graphs, _ in comments.faults(shard) if self.carried else ():
            yield Fault(cause, graphs[is_carried[graphs]], ())

    def refusal(self, edit: SentenceEdit) -> str:
        return ""

    def regrouped(self, regrouping: Regrouping) -> "JsonLayout":
        shard, sources = regrouping.shard, regrouping.sources.tolist()
        files = np.cumsum(run_starts(np.array(self.sources(shard))))
        metas, handed_on = jsonl_comments.regrouped(
            self.comments, self.handed_on, regrouping, files
        )
        lines, _ = comments.regrouped(self.remainder(shard).comments, (), regrouping, files)
        lines_of = dict(lines.group_by("graph").agg("line").iter_rows())
        carried = {
            graph: old._replace(record=old.record | {"comments": lines_of.get(graph, [])})
            for graph, old in enumerate(map(self.carried.get, sources))
            if old
        }
        return replace(
            self,
            places=[self.places[graph] for graph in sources],
            comments=metas,
            firsts=[self.firsts[graph] for graph in sources],
            attribute_names=[self.attribute_names[graph] for graph in sources],
            carried=carried,
            original=regrouping.original(self.original),
            handed_on=handed_on,
        )

    def bequest(self) -> Bequest | None:
        return Bequest(self.last_path, self.handed_on) if self.handed_on else None

    def excerpt(self, shard: Shard, run: range) -> Shard:
        excerpt = super().excerpt(shard, run)
        names = dict.fromkeys(chain(*self.attribute_names[run.start : run.stop], shard.attributes))
        return replace(excerpt, attributes={name: excerpt.column(name) for name in names})


def cut(files: Iterable[File]) -> Iterator[Piece]:
    last = jsonl_comments.last_document
    texts = (text for file in files for text in stretches(file, between_lines, SHARD_BYTES, last))
    return packed("jsonl", ([text] for text in texts), SHARD_BYTES)


def parse(piece: Piece, _: Report) -> Shard:
    lines = [line for text in piece.texts for line in text.lines() if line.text]
    builder = RowBuilder(blank(len(lines)))
    firsts, metas, names, carried = [], [], [], {}
    for number, graph in enumerate(map(_graph, lines)):
        nodes = [_attributes(node, NODE) for node in graph.nodes]
        edges = [_attributes(edge, EDGE) for edge in graph.edges]
        firsts.append(first := builder.size)
        metas.append(as_strings(graph.record.get("graph", {})))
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
        metas,
        firsts=firsts,
        attribute_names=names,
        carried=carried,
        original=shard,
        last_path=piece.texts[-1].path,
    )
    return replace(shard, layout=layout)


def _graph(line: Place) -> Graph:
    record = decoded(line)
    if not isinstance(record, dict) or "nodes" not in record:
        raise CorpusError('a graph is an object with "nodes", and maybe "edges"', line)
    if not isinstance(record.get("graph", {}), dict):
        raise CorpusError('"graph" must be an object', line)
    nodes, edges = (listed(record, key, line) for key in ("nodes", _edges_key(record)))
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


def _edges_key(record: Record) -> str:
    """The key of the list of edges. D3 and older versions of NetworkX say `links`."""
    return "links" if "links" in record and "edges" not in record else "edges"


def _attributes(record: Record, kind: int) -> Attributes:
    """The attributes of a node or an edge.

    Without a type, a node is a word and an edge a dependency, which plain patterns see.
    """
    defaults = {"type": "word" if kind == NODE else "dep"} | _name(record, kind)
    values = as_strings(defaults | record).items()
    return {key.removeprefix(ESCAPE): value for key, value in values if key not in STRUCTURE[kind]}


def _name(record: Record, kind: int) -> Record:
    """The default form of a node: its id, if that is text."""
    return {"form": record["id"]} if kind == NODE and isinstance(record.get("id"), str) else {}


def write(shard: Shard) -> bytes:
    return "".join(texts(shard)).encode()


def texts(shard: Shard) -> list[str]:
    return [f"{line}\n" for line in _lines(shard)]


def write_apart(shard: Shard, runs: Sequence[range]) -> Iterator[bytes]:
    lines = texts(shard)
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
    is_untouched = isinstance(layout := shard.layout, JsonLayout) and (
        Changes(layout.original, shard).is_untouched and layout.tokens is None
    )
    rows = None if is_untouched else jsonl_remainder.rows_by_graph(shard, remainder_of(shard))
    for graph, (old, keys) in enumerate(_outlines(shard)):
        nodes = shard.nodes[slice(*shard.order.bounds[graph : graph + 2])]
        graph_edges = edges[slice(*bounds[graph : graph + 2])]
        ids = _ids(shard, graph, old, nodes.tolist())
        keys = keys if rows is None else jsonl_remainder.with_rows(keys, rows.get(graph, {}), ids)
        yield _line(shard, graph, old, keys, ids, graph_edges.tolist(), facts)


def _ids(shard: Shard, graph: int, old: Graph, nodes: list[int]) -> dict[int, str | int]:
    """The id of each of a graph's nodes, in their order. A new node has the next free number."""
    first = shard.layout.firsts[graph] if isinstance(shard.layout, JsonLayout) else 0
    read = {first + place: node.get("id", place) for place, node in enumerate(old.nodes)}
    free = count(1 + max((name for name in read.values() if isinstance(name, int)), default=-1))
    return {node: read[node] if node in read else next(free) for node in nodes}


def _outlines(shard: Shard) -> Iterator[tuple[Graph, Record]]:
    """Each graph as it was read in this format, and the keys that its line is to have."""
    layout, remainder = shard.layout, remainder_of(shard)
    lines = jsonl_remainder.comments_of(remainder)
    if isinstance(layout, JsonLayout):
        metas = jsonl_comments.edited(layout.comments, shard)
        for graph, old in enumerate(map(_graph, layout.places)):
            keys = jsonl_comments.with_meta(old.record, metas[graph])
            yield old, with_comments(keys, lines[graph]) if graph in lines else keys
        return
    columns = jsonl_remainder.of_columns(remainder.columns)
    for graph in range(shard.graph_count):
        if graph in lines:
            keys = with_comments({"graph": {}, KEY: columns}, lines[graph])
        else:
            keys = {"graph": as_strings({name: meta[graph] for name, meta in shard.meta.items()})}
        yield Graph({}, [], [], []), keys


def _line(
    shard: Shard,
    graph: int,
    old: Graph,
    keys: Record,
    ids: Mapping[int, str | int],
    edges: list[int],
    facts: list[Attributes],
) -> str:
    """The line of a graph with these `keys`. What was read keeps its ids and kinds of value."""
    layout, text, first = shard.layout, "", 0
    if isinstance(layout, JsonLayout):
        text, first = layout.places[graph].text, layout.firsts[graph]
    records = dict(enumerate(old.nodes + old.edges, first))
    in_place = list(ids) == list(range(first, first + len(old.nodes)))

    def record(number: int, kind: int, structure: Record) -> Record:
        """The JSON object of a node or an edge."""
        was = records.get(number)
        if was is not None and _attributes(was, kind) == facts[number]:
            return was if kind == NODE and in_place else was | structure
        was, made = was or {}, structure | dict.fromkeys(["type", *_name(structure, kind)])
        old_values = as_strings(was)
        for name, value in facts[number].items():
            key = ESCAPE + name if name in STRUCTURE[kind] or name.startswith(ESCAPE) else name
            made[key] = was[key] if old_values.get(key) == value else like(was.get(key), value)
        return made

    new = keys | {"nodes": [record(node, NODE, {"id": name}) for node, name in ids.items()]}
    if edges or old.edges:
        new[_edges_key(new)] = [
            record(edge, EDGE, {"source": ids[source], "target": ids[target]})
            for edge, source, target in zip(
                edges, shard.source[edges].tolist(), shard.target[edges].tolist(), strict=True
            )
        ]
    return text if new == old.record else dumps(new)


CODEC = FileCodec(
    cut=cut,
    parse=parse,
    write=write,
    texts=texts,
    write_apart=write_apart,
    last_comment=jsonl_comments.last_comment,
    inherit=jsonl_comments.inherit,
)
