"""The graphs of NetworkX. Their keys and values are kept beside the facts, to be given back."""

import json
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, count
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from logicgraph.api.corpus import Corpus, Paths, as_corpus
from logicgraph.bridges import extra
from logicgraph.errors import Place
from logicgraph.formats.base import PlainLayout, layout_as_read
from logicgraph.formats.json_values import Attributes, like
from logicgraph.formats.jsonl_comments import edited
from logicgraph.formats.node_ids import NamedNodes
from logicgraph.formats.records import attributes_of
from logicgraph.graph.arrangement import in_preorder
from logicgraph.graph.build import RowBuilder, blank
from logicgraph.graph.regrouping import Regrouping, SentenceEdit
from logicgraph.graph.shard import Shard
from logicgraph.view.names import Names

Data = Mapping[Any, Any]
NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
ESCAPED_TYPE = "data.type"
"""The `type` of a network's node or edge. Under that name, `X[]` and `->` would pass it over."""
FORMLESS = ("root", "phrase")
TEXTS = ("form", "lemma", "label", "xpos", "sent_id", "text", "id")
"""The attributes whose values stay strings though they look like numbers."""


class Given(NamedTuple):
    """A node or an edge as NetworkX had it."""

    key: Hashable
    """That of a node, or of an edge in a multigraph."""
    data: Data
    facts: Attributes
    twin: int = 0
    """The edge the other way, of an undirected one."""


@dataclass(frozen=True, kw_only=True)
class NetworkLayout(PlainLayout):
    """What the facts do not say of some graphs. They are written as JSON Lines."""

    blanks: Sequence[Any]
    """For each graph, one of its class with its attributes, and without nodes."""
    given: Mapping[int, Given]
    ids: pl.Series

    def node_ids(self) -> pl.Series:
        return self.ids

    def refusal(self, edit: SentenceEdit) -> str:
        return ""

    def regrouped(self, regrouping: Regrouping) -> "NetworkLayout":
        sources, metas = regrouping.sources.tolist(), edited(self.comments, regrouping.shard)
        return replace(
            self,
            places=[self.places[graph] for graph in sources],
            comments=[metas[graph] for graph in sources],
            blanks=[self.blanks[graph] for graph in sources],
        )


class NamedNetworkLayout(NetworkLayout, NamedNodes):
    """That of graphs that are no sentences."""


def from_networkx(graphs: Any) -> Corpus:
    """The corpus of a NetworkX graph, or of several. An undirected edge is an edge each way."""
    networkx = extra("networkx")
    graphs = [graphs] if isinstance(graphs, networkx.Graph) else list(graphs)
    builder, given, ids, blanks = RowBuilder(blank(len(graphs))), {}, {}, []
    for graph in graphs:
        if not isinstance(graph, networkx.Graph):
            raise TypeError(f"{graph!r} is no NetworkX graph")
    are_sentences = any(map(_is_sentence, graphs))
    names = {} if are_sentences else {"type": ESCAPED_TYPE}
    for number, graph in enumerate(graphs):
        nodes = {}
        for key, values in graph.nodes(data=True):
            data = _renamed(values, names)
            facts = _usual(key, str(data.get("type"))) | _texts(data)
            nodes[key] = node = builder.add_node(number, facts)
            given[node], ids[node] = Given(key, data, facts), _text(key)
        for source, target, key, values in _edges(graph):
            data = _renamed(values, names)
            facts, ends = {"type": "dep"} | _texts(data), (nodes[source], nodes[target])
            edge = builder.add_edge(*ends, facts)
            is_both_ways = not graph.is_directed() and ends[0] != ends[1]
            twin = builder.add_edge(ends[1], ends[0], facts) if is_both_ways else 0
            given[edge] = Given(key, data, facts, twin)
        blanks.append(type(graph)())
        blanks[-1].graph.update(graph.graph)
    layout = (NetworkLayout if are_sentences else NamedNetworkLayout)(
        "jsonl",
        [Place("<networkx>", number) for number in range(1, len(graphs) + 1)],
        None,
        [_texts(graph.graph) for graph in graphs],
        blanks=blanks,
        given=given,
        ids=pl.Series(map(ids.get, range(builder.size)), dtype=pl.String),
    )
    shard = builder.shard(layout)
    return Corpus([in_preorder(shard) if shard.has_phrases else shard] if graphs else [])


def _is_sentence(graph: Any) -> bool:
    """Whether its types are those of annotated text, as `to_networkx` gives them."""
    nodes = (data for _, data in graph.nodes(data=True))
    return any(str(data.get("type")) in FORMLESS or "offsets" in data for data in nodes)


def _renamed(data: Data, names: Mapping[str, str]) -> dict[Any, Any]:
    return {names.get(name, name): value for name, value in data.items()}


def _usual(key: Hashable, type: str) -> Attributes:
    """What a node has without saying so. Its key is its form, unless it can have none."""
    return {"type": "word"} | ({} if type in FORMLESS else {"form": _text(key)})


def _edges(graph: Any) -> Iterable[tuple[Hashable, Hashable, Hashable, Data]]:
    if graph.is_multigraph():
        return list(graph.edges(keys=True, data=True))
    return [(source, target, None, data) for source, target, data in graph.edges(data=True)]


def _texts(data: Data) -> Attributes:
    return {str(name): _text(value) for name, value in data.items() if value is not None}


def _text(value: Any) -> str:
    """A value as in JSON Lines, or else as Python prints it."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, bool | list | dict):
        with suppress(TypeError, ValueError):
            return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def to_networkx(corpus: Corpus | Paths) -> list[Any]:
    """A NetworkX graph for each graph of the corpus: of the class that it had, or a `DiGraph`.

    One with two edges between the same ends is a multigraph.
    """
    networkx = extra("networkx")
    return [graph for shard in as_corpus(corpus).shards for graph in _graphs(shard, networkx)]


def _graphs(shard: Shard, networkx: Any) -> Iterator[Any]:
    layout = layout_as_read(shard)
    given = layout.given if isinstance(layout, NetworkLayout) else {}
    facts = attributes_of(shard, shard.objects)
    for number, kind in zip(facts, shard.strings("type", shard.objects), strict=True):
        facts[number]["type"] = kind
    names = Names(shard).node_ids.to_list()
    deleted = {edge for edges in shard.struck for edge in edges.tolist()}
    edges = shard.adjacency().edges
    edges = edges[np.argsort(shard.graph[edges], kind="stable")]
    bounds = np.searchsorted(shard.graph[edges], np.arange(shard.graph_count + 1))
    for number in range(shard.graph_count):
        old = layout.blanks[number] if isinstance(layout, NetworkLayout) else networkx.DiGraph()
        nodes = shard.nodes[slice(*shard.order.bounds[number : number + 2])].tolist()
        keys = _keys(nodes, given, names, facts, bool(given))
        links = [
            (keys[int(shard.source[edge])], keys[int(shard.target[edge])], edge)
            for edge in edges[slice(*bounds[number : number + 2])].tolist()
        ]
        links = links if old.is_directed() else _folded(links, given, facts, deleted)
        graph = _blank_for(links, old, networkx)
        meta = {name: values[number] for name, values in shard.meta.items()}
        graph.graph.update(_data(meta, Given(None, old.graph, _texts(old.graph)), {}))
        for node, key in keys.items():
            usual = _usual(key, facts[node]["type"]) if given else {"type": "word"}
            graph.add_nodes_from([(key, _data(facts[node], given.get(node), usual))])
        for source, target, edge in links:
            _add_edge(graph, source, target, facts[edge], given.get(edge))
        yield graph


def _add_edge(
    graph: Any, source: Hashable, target: Hashable, facts: Attributes, given: Given | None
) -> None:
    data = _data(facts, given, {"type": "dep"})
    if not graph.is_multigraph():
        graph.add_edges_from([(source, target, data)])
        return
    key = given.key if given and not graph.has_edge(source, target, given.key) else None
    graph.add_edges_from([(source, target, key, data)])


def _keys(
    nodes: list[int],
    given: Mapping[int, Given],
    names: Sequence[str],
    facts: Mapping[int, Attributes],
    goes_by_form: bool,
) -> dict[int, Hashable]:
    """The key that each node had. Another has its id or, among keys, its form, if that is free."""
    keys = {node: given[node].key for node in nodes if node in given}
    taken = set(keys.values())
    for node in (node for node in nodes if node not in given):
        name = facts[node].get("form", names[node]) if goes_by_form else names[node]
        others = (f"{name}#{number}" for number in count(2))
        keys[node] = next(key for key in chain([name], others) if key not in taken)
        taken.add(keys[node])
    return {node: keys[node] for node in nodes}


Link = tuple[Hashable, Hashable, int]
"""The keys of an edge's ends, and its number."""


def _folded(
    links: list[Link], given: Mapping[int, Given], facts: dict[int, Attributes], deleted: set[int]
) -> list[Link]:
    """The undirected edges. An edit of either way counts, and new edges each way are one.

    A way that is gone, and was not `deleted`, has been turned round and merged with the other.
    """
    twins = {item.twin for item in map(given.get, (edge - 1 for *_, edge in links)) if item}
    folded, unanswered = [], Counter[Hashable]()
    for source, target, edge in links:
        if edge in given:
            if (twin := given[edge].twin or edge) in deleted:
                continue
            was, other = given[edge].facts, facts.get(twin, facts[edge])
            changes = {
                name: other.get(name) for name in was | other if was.get(name) != other.get(name)
            }
            facts[edge] = {
                name: value for name, value in (facts[edge] | changes).items() if value is not None
            }
        elif edge in twins and (edge - 1 in facts or edge - 1 in deleted):
            continue
        elif unanswered[target, source, (values := frozenset(facts[edge].items()))]:
            unanswered[target, source, values] -= 1
            continue
        else:
            unanswered[source, target, values] += 1
        folded.append((source, target, edge))
    return folded


def _blank_for(links: Sequence[Link], old: Any, networkx: Any) -> Any:
    """An empty graph of the old one's class, unless only a multigraph can hold the edges."""
    ends = {link[:2] if old.is_directed() else frozenset(link[:2]) for link in links}
    if old.is_multigraph() or len(ends) == len(links):
        return type(old)()
    return networkx.MultiDiGraph() if old.is_directed() else networkx.MultiGraph()


def _data(facts: Mapping[str, str | None], given: Given | None, usual: Data) -> dict[Any, Any]:
    """The attributes for NetworkX, less the `usual`. What is unchanged is as it was given."""
    old, was = (given.data, given.facts) if given else ({}, {})
    data = {
        name: value for name, value in old.items() if facts.get(str(name)) == was.get(str(name))
    }
    names = {str(name): name for name in old}
    for name, text in facts.items():
        if (
            text is not None
            and text != was.get(name)
            and (name in names or text != usual.get(name))
        ):
            data[names.get(name, name)] = _value(name, text, old.get(names.get(name)))
    return _renamed(data, {ESCAPED_TYPE: "type"})


def _value(name: str, text: str, old: Any) -> Any:
    """A new value: of the old one's kind, and else a number if it looks like one."""
    is_number = isinstance(old, Real) or (old is None and name not in TEXTS)
    return json.loads(text) if is_number and NUMBER.fullmatch(text) else like(old, text)
