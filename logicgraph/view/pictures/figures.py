"""What a picture shows. A sentence, a match, a merge and a rule all become a `Figure`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher

import numpy as np

from logicgraph.compare.merge import Merge
from logicgraph.engine.answers import Answers
from logicgraph.engine.documents import every_sentence, with_crossings
from logicgraph.errors import LimitError
from logicgraph.formats import UNORDERED, crossings
from logicgraph.formats.node_ids import given_ids, has_named_nodes
from logicgraph.formats.records import TOP
from logicgraph.graph.arrays import Ids, mask_of
from logicgraph.graph.shard import EDGE, NODE, TREE_TYPES, Shard
from logicgraph.language import core
from logicgraph.view.names import Names
from logicgraph.view.places import headings
from logicgraph.view.text.crossings import described

KEPT, REMOVED, ADDED, MARKED, MINOR = "kept", "removed", "added", "marked", "minor"
"""The styles of text. The first three are also the states of an item in a merge."""
MAX_NODES, MAX_EDGES = 600, 1500
HOPELESS = 20 * MAX_NODES
"""A graph of more nodes is refused before its figure is made."""
ANCHORS = ("target", "cotarget", "mention", "trigger", "member")
"""The edges that say which words a node of another layer covers."""
DETAILS = ("part", "constituent")
"""Edges that add nothing to the bars under the words."""
NODE_NAME, EDGE_NAME = "#node", "#edge"
"""The attributes that hold the variables of a rule."""
CAPTIONS = (NODE_NAME, "label", "roleset", "frame", "form", "lemma", "name", "id")
"""The first of these attributes that an item has is its caption."""
TAGS = (EDGE_NAME, "spine", "on", "upos", "xpos")
"""The first of these attributes that an item has is its tag, which follows the caption."""
UNTOLD = ("type", "anchors")
LARGE, NEIGHBOURS = 60, 20
"""Of a network with more nodes, a match is drawn with only so many neighbours."""
Text = tuple[str, str]
"""Some text, and its style."""


@dataclass
class Item:
    """A node or an edge, with its attributes on either side of a merge."""

    before: dict[str, str] | None
    after: dict[str, str] | None
    ends: tuple[int, ...] = ()
    """The keys of an edge's source and target. A node has none."""
    names: list[str] | None = None
    """The variables that it is bound to. None if it is no part of the match."""
    id: str | None = None
    """That of a node, if its file gives one."""

    def __post_init__(self) -> None:
        self.attributes = self.after or self.before or {}
        self.type = self.attributes.get("type", "")
        self.state = ADDED if self.before is None else REMOVED if self.after is None else KEPT

    @property
    def stands_out(self) -> bool:
        return self.names is not None or self.before != self.after


@dataclass
class Figure:
    """The nodes and edges of one picture, with all that is written on them, but no positions."""

    title: str
    items: dict[int, Item]
    """The nodes, in their order, and the edges. A key is mostly the number of the object."""
    notes: list[str] = field(default_factory=list)
    show: Sequence[str] = ()
    """Attributes to write out."""
    hidden: str = ""
    """`ADDED` or `REMOVED`, if only one side of a merge is shown."""
    has_word_order: bool = True

    def sides(self, left: str, right: str) -> list["Figure"]:
        """The two sides of a merge as figures of their own, under these names."""
        return [
            replace(
                self,
                title=f"{self.title}: {name}",
                items={key: item for key, item in self.items.items() if item.state != hidden},
                hidden=hidden,
            )
            for name, hidden in ((left, ADDED), (right, REMOVED))
        ]

    def words(self) -> list[tuple[str, bool]]:
        """Each word's form, and whether it is matched, or is in a phrase or entity that is."""
        marked = {key for key, item in self.items.items() if item.names is not None}
        covers = [item.ends for item in self.items.values() if item.type in ("child", *ANCHORS)]
        while inner := {ends[1] for ends in covers if ends and ends[0] in marked} - marked:
            marked |= inner
        words = [
            (item.attributes.get("form", "_"), key in marked)
            for key, item in self.items.items()
            if item.type == "word" and item.before
        ]
        return words[:MAX_NODES]

    def parts(self) -> tuple[dict[int, Item], list[Item]]:
        """The nodes and edges, without those that only repeat what others say."""
        nodes = {key: item for key, item in self.items.items() if not item.ends}
        edges = [item for item in self.items.values() if item.ends]
        if len(nodes) > MAX_NODES or len(edges) > MAX_EDGES:
            raise _too_large(self.title, len(nodes), len(edges))
        tree = {
            (edge.ends, side.get("label"))
            for edge in edges
            for side in (edge.before, edge.after)
            if side and edge.type in TREE_TYPES
        }

        def is_telling(edge: Item) -> bool:
            if edge.type == "enhanced":
                return edge.stands_out or (edge.ends, edge.attributes.get("label")) not in tree
            return edge.type not in DETAILS or edge.names is not None

        return nodes, list(filter(is_telling, edges))

    def texts(self, item: Item) -> list[Text]:
        """What is written on an item: caption, tag, what is asked for or changed, variables."""
        old, new = item.before or item.attributes, item.attributes
        both = old | new
        captions = (NODE_NAME, "form") if item.type in ("word", "empty") else CAPTIONS
        caption = next((name for name in captions if name in both), "")
        plain = [caption, next((name for name in TAGS if name in both), "")]
        changed = [name for name in both if old.get(name) != new.get(name)]
        texts = [] if caption or item.type in TREE_TYPES else [(item.type, item.state)]
        # Without words to read, the attributes are what a graph says.
        telling = [n for n in both if n == TOP or not (self.has_word_order or n in UNTOLD)]
        for name in dict.fromkeys([*plain, *telling, *self.show, *changed]):
            style = item.state if name == caption else MINOR
            sides = [(old, REMOVED), (new, ADDED)] if name in changed else [(new, style)]
            prefix = "" if name == caption or name in set(plain) - set(self.show) else f"{name}="
            for attributes, side_style in sides:
                if name in attributes and side_style != self.hidden:
                    texts.append((prefix + attributes[name], side_style))
        return [*texts, (",".join(item.names), MARKED)] if item.names else texts

    def sentences(self) -> Iterator["Figure"]:
        """A document's figure, cut into sentences. Any other figure stays whole.

        The sentences of a match make one figure. Without a match there is one for each sentence
        that has changed or, if none has, for each sentence.
        """
        where = {key: item.attributes.get("sentence") for key, item in self.items.items()}
        edges = {key: item for key, item in self.items.items() if item.ends}
        for edge in edges.values():
            if edge.type in ANCHORS:
                where[edge.ends[0]] = where[edge.ends[0]] or where[edge.ends[1]]
        if not any(where.values()):
            yield self
            return
        # The sentences that each item is in. An edge may be in two.
        places = {key: {where[k] for k in item.ends or [key]} for key, item in self.items.items()}
        matched = [places[key] for key, item in self.items.items() if item.names is not None]
        changed = {n for key, item in self.items.items() if item.stands_out for n in places[key]}
        numbers = [n for n in dict.fromkeys(where.values()) if n and (n in changed or not changed)]
        for group in [numbers] if matched else [[number] for number in numbers]:
            items = {k: item for k, item in self.items.items() if places[k] <= {None, *group}}
            leaving = [e for k, e in edges.items() if k not in items and e.ends[0] in items]
            title = f"{self.title}, sentence {' and '.join(group)}"
            notes = [*self.notes, *map(self._in_words, leaving)]
            yield replace(self, title=title, items=items, notes=notes)

    def _in_words(self, edge: Item) -> str:
        """A note for an edge that leads out of the sentences that are drawn."""
        source, target = (self.items[end].attributes for end in edge.ends)
        label = " ".join(text for text, _ in self.texts(edge))
        ends = (node.get("form") or node.get("label") for node in (source, target))
        return f" -[{label}]-> ".join(map(str, ends)) + f" in sentence {target.get('sentence')}"


def of_graph(shard: Shard, graph: int) -> Figure:
    """The figure of one graph, with the edges from other sentences that its file holds."""
    return of_graphs(with_crossings(shard), [graph])


def _as_stored(shard: Shard, graph: int) -> Figure:
    nodes = shard.nodes[shard.order.bounds[graph] : shard.order.bounds[graph + 1]]
    edges = np.flatnonzero(shard.graph == graph)
    edges = edges[shard.kind[edges] == EDGE]
    if len(nodes) > HOPELESS and (shard.layout.format in UNORDERED or has_named_nodes(shard)):
        raise _too_large(_title(shard, graph), len(nodes), len(edges))
    return _of_objects(shard, graph, np.concatenate([nodes, edges]))


def _around(shard: Shard, graph: int, matched: Ids) -> Figure:
    """The figure of some nodes and edges of a large graph, with their first neighbours."""
    edges = shard.adjacency()
    ends = np.concatenate([matched, shard.source[matched], shard.target[matched]])
    is_shown = mask_of(ends[shard.kind[ends] == NODE], shard.size)
    leaving = is_shown[edges.sources] != is_shown[edges.targets]
    for column in edges.sources, edges.targets:
        is_shown[column[leaving][:NEIGHBOURS]] = True
    inner = edges.edges[is_shown[edges.sources] & is_shown[edges.targets]]
    figure = _of_objects(shard, graph, np.append(np.flatnonzero(is_shown), inner))
    size = np.diff(shard.order.bounds)[graph]
    return replace(figure, notes=[f"{is_shown.sum():,} of {size:,} nodes"])


def _of_objects(shard: Shard, graph: int, objects: Ids) -> Figure:
    names = list(shard.attributes) or ["type"]
    table = np.stack([shard.column(name)[objects] for name in names])
    attributes: list[dict[str, str]] = [{} for _ in objects]
    columns, rows = np.nonzero(table)
    values = shard.symbols.strings(table[columns, rows])
    for column, row, value in zip(columns.tolist(), rows.tolist(), values, strict=True):
        attributes[row][names[column]] = value
    ends = zip(shard.source[objects].tolist(), shard.target[objects].tolist(), strict=True)
    given = given_ids(shard)
    ids = (
        [None] * len(objects) if given is None else Names(shard).node_ids.gather(objects).to_list()
    )
    items = (
        Item(values, values, (source, target) if source else (), id=id)
        for values, (source, target), id in zip(attributes, ends, ids, strict=True)
    )
    by_key = dict(zip(objects.tolist(), items, strict=True))
    is_ordered = _has_word_order(shard.layout.format, by_key.values())
    return Figure(_title(shard, graph), by_key, has_word_order=is_ordered)


def _title(shard: Shard, graph: int) -> str:
    name = shard.meta["sent_id"][graph] if "sent_id" in shard.meta else None
    return name or str(shard.layout.place(graph))


def _has_word_order(format: str, items: Iterable[Item]) -> bool:
    """JSON Lines hold both kinds. A sentence shows by its tree, its tags or its offsets."""
    if format != "jsonl":
        return format not in UNORDERED
    signs = {"upos", "xpos", "lemma", "offsets"}
    return any(item.type in ("root", "phrase") or signs & item.attributes.keys() for item in items)


def _too_large(title: str, nodes: int, edges: int) -> LimitError:
    cause = f"{title} is too large to draw: {nodes:,} nodes, {edges:,} edges"
    return LimitError(cause, hint=f"the limits are {MAX_NODES:,} and {MAX_EDGES:,}")


def of_graphs(shard: Shard, graphs: Sequence[int]) -> Figure:
    """One figure of some sentences. An edge that comes from another is told in a note."""
    figures = [_as_stored(shard, graph) for graph in graphs]
    items = {key: item for figure in figures for key, item in figure.items.items()}
    foreign = [key for key, item in items.items() if not all(end in items for end in item.ends)]
    notes = [_from_elsewhere(shard, items.pop(key)) for key in foreign]
    if len(graphs) > 1:  # each sentence counts its words from 1
        words = [key for key, item in items.items() if item.type in ("word", "empty")]
        for key, name in zip(words, Names(shard).node_ids.gather(words), strict=True):
            items[key].id = name
    title = " and ".join(figure.title for figure in figures)
    return replace(figures[0], title=title, items=items, notes=[*figures[0].notes, *notes])


def _from_elsewhere(shard: Shard, edge: Item) -> str:
    names, ends = Names(shard), np.array(edge.ends)
    source, target = names.captions(ends, brief=True).fill_null(shard.strings("type", ends))
    sentence = names.sentences(shard.graph[ends[:1]])[0]
    return f"{source} in {sentence} -[{edge.attributes.get('label', edge.type)}]-> {target}"


def of_match(answers: Answers, row: int) -> Figure:
    """The figure of the graphs in which one answer lies, with the answer's variables marked."""
    _, graphs = every_sentence(answers.rows(slice(row, row + 1)))
    shard, query, first = answers.shard, answers.query, int(graphs[0])
    bound = {name: int(answers[name][row]) for name in query.outputs if answers[name][row]}
    matched = [number for name, number in bound.items() if name in query.objects]
    is_large = np.diff(shard.order.bounds[first : first + 2])[0] > LARGE
    if matched and is_large and len(graphs) == 1 and has_named_nodes(shard):
        figure = _around(shard, first, np.array(matched))
    else:
        figure = of_graphs(shard, graphs.tolist())
    if has_named_nodes(shard) and len(graphs) == 1:
        figure.title = headings(answers.rows(slice(row, row + 1))).item()
    for name, number in bound.items():
        if name in query.objects:
            item = figure.items[number]
            item.names = item.names or []
            if not name.startswith("_"):
                item.names.append(name)
        else:
            figure.notes.append(f"{name} = {answers.shard.symbols[number]}")
    # Answers do not hold the edges that have no name, but their ends tell them.
    for arrow in query.body:
        if not isinstance(arrow, core.Edge) or arrow.edge in bound:
            continue
        ends = bound.get(arrow.source), bound.get(arrow.target)
        for item in figure.items.values():
            if item.ends == ends and item.type in (arrow.types or [item.type]):
                item.names = item.names or []
    return figure


def of_merge(merge: Merge, graph: int) -> Figure:
    """The figure of one pair of graphs in a merge."""
    left, right = _as_stored(merge.left, graph), _as_stored(merge.right, graph)
    old, new = _without_loops(left, merge.left), _without_loops(right, merge.right)
    figure = _merged(left, right, {key: int(merge.left_of[key]) or -key for key in right.items})
    return _with_changed_notes(figure, old, new)


def of_rewrite(before: Shard, after: Shard, graph: int, match: Figure | None = None) -> Figure:
    """The figure of a graph before and after edits, as a merge. `match` may mark the left side.

    Objects keep their numbers through edits. A node that has moved is removed and added.
    """
    left, right = match or _as_stored(before, graph), _as_stored(after, graph)
    notes = _without_loops(left, before), _without_loops(right, after)
    old, new = ([k for k, item in side.items.items() if not item.ends] for side in (left, right))
    runs = SequenceMatcher(None, old, new).get_matching_blocks()
    kept = {key for start, _, size in runs for key in old[start : start + size]}
    for key, item in right.items.items():
        has_same_ends = key in left.items and left.items[key].ends == item.ends
        if item.ends and has_same_ends and kept.issuperset(item.ends):
            kept.add(key)
    figure = _merged(left, right, {key: key if key in kept else -key for key in right.items})
    return _with_changed_notes(figure, *notes)


def _without_loops(figure: Figure, shard: Shard) -> list[str]:
    """Take out the loops that stand for edges between sentences, and tell those in words."""
    loops = [
        key for key, item in figure.items.items() if item.ends and crossings.KEY in item.attributes
    ]
    if not loops:
        return []
    for key in loops:
        del figure.items[key]
    return described(shard, np.array(loops))


def _with_changed_notes(figure: Figure, old: Sequence[str], new: Sequence[str]) -> Figure:
    notes = [note if note in new else f"{REMOVED}: {note}" for note in old]
    notes += [f"{ADDED}: {note}" for note in new if note not in old]
    return replace(figure, notes=[*figure.notes, *notes])


def _merged(left: Figure, right: Figure, keys: Mapping[int, int]) -> Figure:
    """Two figures as one. An added item stands before the next that both sides have.

    `keys` gives each item on the right the key of its partner, or else a new one.
    """
    items = {key: replace(item, after=None) for key, item in left.items.items()}
    ranks = {key: (rank, 0) for rank, key in enumerate(items)}
    following = len(items)
    for number, (right_key, item) in enumerate(reversed(right.items.items()), 1):
        if (key := keys[right_key]) in items:
            items[key] = replace(items[key], after=item.after)
            following = ranks[key][0]
        else:
            items[key] = Item(None, item.after, tuple(keys[end] for end in item.ends), id=item.id)
            ranks[key] = following, -number
    return replace(left, items={key: items[key] for key in sorted(items, key=ranks.__getitem__)})
