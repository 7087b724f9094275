"""What the formats of semantic graphs share: each graph is a *record*, a stretch of its file.

A record whose graph is unchanged is written back as it stands. A format says only how one record
is written anew, from a `Graph` of plain Python objects.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from logicgraph.errors import CorpusError, Place
from logicgraph.formats import TEXT_NAMES, jsonl_comments
from logicgraph.formats.base import PlainLayout, Remains, layout_as_read
from logicgraph.formats.faults import at, having, in_graphs, refuse, unlike
from logicgraph.formats.json_values import Attributes
from logicgraph.formats.node_ids import given_ids
from logicgraph.formats.pieces import BYTE_ORDER_MARK, Text
from logicgraph.graph.arrays import Ids, Mask, mask_of
from logicgraph.graph.changes import Changes
from logicgraph.graph.regrouping import Regrouping, SentenceEdit
from logicgraph.graph.shard import TREE_TYPES, Fault, Shard

TOP, YES = "top", "yes"
"""The attribute of a graph's top nodes, and its value."""

BUILT_IN = ("type", "form", "label", "feats", "misc", "sentence", TOP)
ESCAPE = "constant."


def attribute_names(names: Iterable[str], reserved: Sequence[str] = ()) -> list[str]:
    """The attributes that stand for a node's constant roles or properties, which may repeat.

    >>> attribute_names(["mod", "type", "mod", "a.b"])
    ['mod', 'constant.type', 'mod:2', 'constant.a.b']
    """
    seen, attributes = Counter[str](), []
    for name in names:
        seen[name] += 1
        is_taken = name in BUILT_IN or name in reserved or not re.fullmatch("[^.:]+", name)
        number = f":{seen[name]}" if seen[name] > 1 or re.search(r":[0-9]+$", name) else ""
        attributes.append(ESCAPE * is_taken + name + number)
    return attributes


def role_name(attribute: str) -> str:
    """The role or property that one of `attribute_names` stands for."""
    return re.sub(r":[0-9]+$", "", attribute.removeprefix(ESCAPE))


class Synonyms(NamedTuple):
    """For `sent_id` and `text`, which results show, the names that a format has for them."""

    names: Mapping[str, str]

    def added(self, meta: Attributes) -> Attributes:
        return meta | {ours: meta[theirs] for ours, theirs in self.names.items() if theirs in meta}

    def folded(self, meta: Mapping[str, str], read: Mapping[str, str]) -> Attributes:
        """The comments under the format's names. Of two synonyms, the edited one counts."""
        folded = dict[str, str | None]()
        for name, value in meta.items():
            is_repeat = not read and name in TEXT_NAMES.values() and value == meta.get("text")
            folded.setdefault(self.names.get("text" if is_repeat else name, name), value)
        for ours, theirs in self.names.items():
            if ours in read and theirs not in read:  # the file uses our name
                folded |= {ours: meta.get(ours), theirs: meta.get(theirs)}
            else:
                is_edited = meta.get(theirs) != read.get(theirs)
                folded[theirs] = meta.get(theirs if is_edited else ours)
        return {name: value for name, value in folded.items() if value is not None}


class Record(NamedTuple):
    """A graph as it was read."""

    text: str
    """With the comments before it, and the empty lines after it."""
    meta: Mapping[str, str]
    first_node: int
    first_edge: int
    """Its nodes, and its edges, are numbered on from these in the order of the text."""

    @property
    def line_end(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"


@dataclass(frozen=True, kw_only=True)
class RecordLayout(PlainLayout):
    """The records of a stretch of one file."""

    path: str
    preamble: str
    """What has to stand before the first record that is written."""
    records: Sequence[Record]
    ids: pl.Series | None = None
    """Indexed by node: what the file calls it."""
    original: Shard = field(repr=False)

    def node_ids(self) -> pl.Series | None:
        return self.ids

    def refusal(self, edit: SentenceEdit) -> str:
        return "" if edit is SentenceEdit.COMMENT else super().refusal(edit)

    def regrouped(self, regrouping: Regrouping) -> Self:
        sources = regrouping.sources.tolist()
        metas = jsonl_comments.edited(self.comments, regrouping.shard)
        return replace(
            self,
            places=[self.places[graph] for graph in sources],
            comments=[metas[graph] for graph in sources],
            records=[self.records[graph] for graph in sources],
            original=regrouping.original(self.original),
        )

    def remains(self) -> Sequence[Remains]:
        return () if self.records else [Remains(0, self.path, self.preamble)]


def text_of(file: Text) -> str:
    """The text of a stretch. With the line ends of old Macs, it would all be one comment."""
    text = file.decoded()
    if found := re.search(r"\r(?![\r\n]|\Z)", text):
        place = Place(file.path, file.line + text.count("\n", 0, found.start()))
        raise CorpusError("a line ends in a bare carriage return", place, "save it with LF or CRLF")
    return text


def layout_in(shard: Shard, format: str) -> RecordLayout | None:
    """The shard's layout, if it was read in this format."""
    layout = layout_as_read(shard)
    return layout if isinstance(layout, RecordLayout) and layout.format == format else None


class Edge(NamedTuple):
    source: int
    target: int
    attributes: Attributes


class Graph(NamedTuple):
    """The words of a graph and the edges between them, each by its number in the shard."""

    nodes: dict[int, Attributes]
    """Without `type`, and with `top` also where a root node stands for that."""
    edges: dict[int, Edge]
    ids: dict[int, str]
    """What the file calls the nodes that it had."""
    meta: Attributes
    record: Record | None
    """None if it was read in another format."""
    place: Place
    has_new_facts: bool
    """False if only its comments have changed."""


def held_edges(shard: Shard) -> Ids:
    """The edges that these formats write: those that a plain arrow follows from word to word."""
    edges = shard.adjacency(TREE_TYPES)
    is_word = mask_of(shard.words, shard.size)
    return edges.edges[is_word[edges.sources] & is_word[edges.targets]]


def tops(shard: Shard) -> Ids:
    """The words that are marked as a top, or that hang from a root node."""
    tree = shard.adjacency(("dep",))
    is_top = mask_of(tree.targets[shard.has_type(tree.sources, "root")], shard.size)
    is_top[having(shard, TOP, shard.words)] = True
    return shard.words[is_top[shard.words]]


def wrong_tops(shard: Shard) -> Fault:
    return at(shard, unlike(shard, TOP, shard.words, YES), f"the only value of {TOP} is {YES}")


def having_comment(shard: Shard, name: str, cause: str) -> Fault:
    return in_graphs(shard.comment(name).is_not_null().to_numpy(), cause)


def joined(
    shard: Shard,
    format: str,
    texts: Callable[[Shard], list[str]],
    check: Callable[[Shard], Iterator[Fault]],
    preamble: str = "",
) -> bytes:
    """The bytes of a shard. That of another format must pass the check, and gets the preamble."""
    if not (layout := layout_in(shard, format)):
        refuse(shard, check(shard), format)
    return "".join([layout.preamble if layout else preamble, *texts(shard)]).encode()


def written(shard: Shard, format: str, anew: Callable[[Graph], str]) -> list[str]:
    """The text of each graph: its record if nothing has changed, and else what `anew` gives."""
    layout = layout_in(shard, format)
    if layout is None:
        every = np.ones(shard.graph_count, bool)
        return list(map(anew, _graphs(shard, every, every, None).values()))
    texts = [record.text for record in layout.records]
    metas = zip(jsonl_comments.edited(layout.comments, shard), layout.records, strict=True)
    has_new_meta = np.array([meta != record.meta for meta, record in metas], bool)
    changes = Changes(layout.original, shard)
    has_new_facts = changes.graphs(changes.attributes)
    for number, graph in _graphs(
        shard, has_new_meta | has_new_facts, has_new_facts, layout
    ).items():
        texts[number] = anew(graph)
    return texts


def _graphs(
    shard: Shard, is_wanted: Mask, has_new_facts: Mask, layout: RecordLayout | None
) -> dict[int, Graph]:
    if not is_wanted.any():
        return {}
    words, edges = (o[is_wanted[shard.graph[o]]] for o in (shard.words, held_edges(shard)))
    facts = attributes_of(shard, np.append(words, edges))
    for top in filter(facts.__contains__, tops(shard).tolist()):
        facts[top][TOP] = YES
    meta = {name: column.to_list() for name, column in shard.meta.items()}
    graphs = {}
    for number in np.flatnonzero(is_wanted).tolist():
        comments = {name: row[number] for name, row in meta.items() if row[number] is not None}
        record = layout.records[number] if layout else None
        place = shard.layout.place(number)
        graphs[number] = Graph({}, {}, {}, comments, record, place, bool(has_new_facts[number]))
    for node, number in zip(words.tolist(), shard.graph[words].tolist(), strict=True):
        graphs[number].nodes[node] = facts[node]
    for node, name in _ids(shard, words, layout):
        graphs[shard.graph[node]].ids[node] = name
    columns = edges, shard.graph[edges], shard.source[edges], shard.target[edges]
    for edge, number, source, target in zip(*(column.tolist() for column in columns), strict=True):
        graphs[number].edges[edge] = Edge(source, target, facts[edge])
    return graphs


def _ids(shard: Shard, nodes: Ids, layout: RecordLayout | None) -> Iterator[tuple[int, str]]:
    ids = layout.ids if layout else given_ids(shard)
    if ids is not None:
        nodes = nodes[nodes < len(ids)]
        pairs = zip(nodes.tolist(), ids.gather(nodes), strict=True)
        yield from ((node, name) for node, name in pairs if name is not None)


def attributes_of(shard: Shard, objects: Ids) -> dict[int, Attributes]:
    """The attributes of each of the objects, other than `type`."""
    facts: dict[int, Attributes] = {number: {} for number in objects.tolist()}
    for name in (name for name in shard.attributes if name != "type"):
        owners = having(shard, name, objects)
        for number, value in zip(owners.tolist(), shard.strings(name, owners), strict=True):
            facts[number][name] = value
    return facts


class Joiner:
    """The `Fitter` of such a format: a record begins a line, after so many line ends."""

    def __init__(self, line_ends: int) -> None:
        self._line_ends, self._end = line_ends, b""

    def __call__(self, data: bytes, source: str) -> bytes:
        if self._end and data:
            space = self._end[len(self._end.rstrip()) :]
            lacking = max(0, self._line_ends - space.count(b"\n"))
            data = b"\n" * lacking + data.removeprefix(BYTE_ORDER_MARK.encode())
        self._end = data[-80:] or self._end
        return data
