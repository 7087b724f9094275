"""Where a Doc keeps the nodes and edges that spaCy has no field for, and the extensions to them.

They are plain data in the `attrs` of an empty span group, which every way of saving a Doc keeps.
Nothing here may use Polars, since it runs in spaCy's forked workers.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from logicgraph.bridges import extra

STORE = "logicgraph"
"""The name of that group."""
OF_ENTITIES = ("mention", "constituent")
"""The edges that only say where an entity is, as its span does."""
Stretch: TypeAlias = tuple[int, int, str]
"""The start, the end and the label of a span."""
End: TypeAlias = list[Any]
"""That of an edge: "node" and a place in `nodes`, or "word" or "root" and a token."""


class Layers(NamedTuple):
    """What a Doc has beyond its tokens and its `ents`."""

    groups: dict[str, list[Stretch]]
    nodes: list[dict[str, Any]]
    """Each has its `first` token, by which they are sorted, its `last`, and `attributes`."""
    edges: list[dict[str, Any]]
    """Each has a `source`, by which they are sorted, a `target` and `attributes`."""


class SpacyEdge(NamedTuple):
    """An edge between tokens or spans. The root node of a sentence is that sentence."""

    source: Any
    label: str | None
    type: str | None
    target: Any
    attributes: dict[str, str | int]
    """Any but the label and the type. The `start` and `end` of a role are numbers."""


def add_spacy_extensions() -> None:
    """Register the extensions of tokens, spans and Docs. One that is taken is left as it is."""
    tokens = extra("spacy").tokens
    for name in "misc", "edges", "word":
        if not tokens.Token.has_extension(name):
            tokens.Token.set_extension(name, default=None)
    for kind, name, getter in (
        (tokens.Doc, "edges", _edges_of_doc),
        (tokens.Span, "edges", _edges_of_span),
        (tokens.Span, "attributes", _attributes_of_span),
    ):
        if not kind.has_extension(name):
            kind.set_extension(name, getter=getter)


def stored(doc: Any) -> Layers:
    """The nodes and edges that `store` has put in a Doc, also if it was retokenized since."""
    if STORE not in doc.spans:
        return Layers({}, [], [])
    offsets = [token.idx for token in doc]
    return _renumbered(_by_offsets(doc), lambda offset: bisect_right(offsets, offset) - 1)


def given_spans(doc: Any) -> Iterator[tuple[str, int, Any]]:
    """The group, the place in it and the span of all in `doc.spans` that `store` has not made."""
    made = {node["id"] for node in _by_offsets(doc).nodes if "id" in node}
    for name, group in doc.spans.items():
        yield from ((name, n, span) for n, span in enumerate(group) if span.id_ not in made)


def forget(doc: Any) -> None:
    """Take out of a Doc all that `store` has put in."""
    if STORE not in doc.spans:
        return
    old = _by_offsets(doc)
    for name in {_group_of(node) for node in old.nodes if "id" in node} & set(doc.spans):
        doc.spans[name] = [span for group, _, span in given_spans(doc) if group == name]
        if not doc.spans[name]:
            del doc.spans[name]
    types = {edge["attributes"].get("type") for edge in old.edges}
    for token in doc:
        token._.edges = [edge for edge in token._.edges or () if edge[2] not in types]
    del doc.spans[STORE]


def store(doc: Any, layers: Layers) -> None:
    """Give a Doc the layers. A node that is no entity is a span in the group named by its type."""
    for name in dict.fromkeys([*doc.spans, *layers.groups]):
        _set_group(doc, name, layers.groups.get(name, []))
    if not (layers.nodes or layers.edges):
        return
    layers = _renumbered(layers, lambda token: doc[token].idx)
    for number, node in enumerate(layers.nodes, 1):
        if (name := _group_of(node)) != "entity":
            node["id"] = f"{name}-{number}"
    attrs = {"nodes": layers.nodes, "edges": layers.edges}
    doc.spans[STORE] = extra("spacy").tokens.SpanGroup(doc, name=STORE, attrs=attrs)
    for node in (node for node in layers.nodes if "id" in node):
        add_groups(doc, [_group_of(node)])
        doc.spans[_group_of(node)].append(_span(doc, node))


def add_groups(doc: Any, names: Iterable[str]) -> None:
    """Give a Doc an empty group of spans for each of the names that it lacks."""
    for name in names:
        if name not in doc.spans:
            doc.spans[name] = []


def _set_group(doc: Any, name: str, stretches: list[Stretch]) -> None:
    """A span that is still there stays as it is, with its score if it has one."""
    tokens, wanted = extra("spacy").tokens, Counter(stretches)
    old = doc.spans[name] if name in doc.spans else tokens.SpanGroup(doc, name=name)
    rows = []
    for row, span in enumerate(old):
        if wanted[stretch := _stretch(span)] > 0 or not len(span):
            wanted[stretch] -= 1
            rows.append(row)
    added = [tokens.Span(doc, *stretch) for stretch in wanted.elements()]
    if len(rows) == len(old) and not added:
        return
    attrs = dict(old.attrs)
    if (scores := attrs.get("scores")) is not None and len(scores) == len(old):
        attrs["scores"] = np.array([scores[row] for row in rows] + [np.nan] * len(added), "f")
    spans = [old[row] for row in rows] + added
    doc.spans[name] = tokens.SpanGroup(doc, name=old.name, attrs=attrs, spans=spans)


def _group_of(node: dict[str, Any]) -> str:
    return str(node["attributes"].get("type", "node"))


def _by_offsets(doc: Any) -> Layers:
    """The stored layers, which name a token by its first character."""
    attrs = doc.spans[STORE].attrs if STORE in doc.spans else {}
    return Layers({}, attrs.get("nodes", []), attrs.get("edges", []))


def _renumbered(layers: Layers, new: Callable[[int], int]) -> Layers:
    """The layers with other numbers for their tokens."""

    def end(kind: str, number: int) -> End:
        return [kind, number if kind == "node" else new(number)]

    nodes = [node | {side: new(node[side]) for side in ("first", "last")} for node in layers.nodes]
    edges = [e | {side: end(*e[side]) for side in ("source", "target")} for e in layers.edges]
    return Layers(layers.groups, nodes, edges)


def _token(doc: Any, offset: int) -> Any:
    return doc[bisect_right(range(len(doc)), offset, key=lambda place: doc[place].idx) - 1]


def _span(doc: Any, node: dict[str, Any]) -> Any:
    """The span of a stored node. That of an entity is equal to the one in `doc.ents`."""
    first, last, label = _token(doc, node["first"]), _token(doc, node["last"]), _label(node)
    names = {"span_id": node.get("id", "")}
    if "id" not in node and "group" not in node["attributes"] and first.ent_type_ == label:
        names = {"kb_id": first.ent_kb_id, "span_id": first.ent_id}
    return extra("spacy").tokens.Span(doc, first.i, last.i + 1, label, **names)


def _label(node: dict[str, Any]) -> str:
    return str(node["attributes"].get("label", ""))


def _nodes_of(span: Any) -> list[int]:
    """The places of the stored nodes that a span stands for."""
    nodes = _by_offsets(span.doc).nodes
    stop = bisect_left(nodes, span.end_char, key=itemgetter("first"))
    inside = range(bisect_left(nodes, span.start_char, key=itemgetter("first")), stop)
    return [place for place in inside if nodes[place].get("id") == span.id_] or [
        place
        for place in inside
        if "id" not in nodes[place] and _stretch(_span(span.doc, nodes[place])) == _stretch(span)
    ]


def _stretch(span: Any) -> Stretch:
    return span.start, span.end, span.label_


def _attributes_of_span(span: Any) -> dict[str, str]:
    nodes = _by_offsets(span.doc).nodes
    return {k: v for place in _nodes_of(span) for k, v in nodes[place]["attributes"].items()}


def _edges_of_span(span: Any) -> list[SpacyEdge]:
    edges, leaving = _by_offsets(span.doc).edges, []
    for place in _nodes_of(span):
        ends = (["node", place], ["node", place + 1])
        start, stop = (bisect_left(edges, end, key=lambda e: list(e["source"])) for end in ends)
        leaving += edges[start:stop]
    return _edges(span.doc, leaving)


def _edges_of_doc(doc: Any) -> list[SpacyEdge]:
    return _edges(doc, _by_offsets(doc).edges)


def _edges(doc: Any, edges: list[dict[str, Any]]) -> list[SpacyEdge]:
    nodes, found = _by_offsets(doc).nodes, []

    def end(kind: str, number: int) -> Any:
        if kind == "node":
            return _span(doc, nodes[number])
        if kind == "word":
            return _token(doc, number)
        return _token(doc, number).sent if doc.has_annotation("SENT_START") else doc[:]

    for edge in edges:
        others, (kind, number) = dict(edge["attributes"]), edge["source"]
        label, type = others.pop("label", None), others.pop("type", None)
        if type == "role":
            others |= {k: int(others[k]) for k in ("start", "end") if others.get(k, "").isdecimal()}
        if not (type in OF_ENTITIES and kind == "node" and "id" not in nodes[number]):
            found.append(SpacyEdge(end(kind, number), label, type, end(*edge["target"]), others))
    return found
