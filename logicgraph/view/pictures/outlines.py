"""Figures as trees of text, with a line for each node."""

from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from logicgraph.formats.records import TOP
from logicgraph.graph.shard import TREE_TYPES
from logicgraph.view.pictures.figures import ADDED, MARKED, MINOR, REMOVED, Figure, Item, Text
from logicgraph.view.text.terminal import Palette, printable

MARKS = {REMOVED: "[-{}-]", ADDED: "{{+{}+}}", MARKED: "[{}]"}
COLOURS = {REMOVED: "red", ADDED: "green", MARKED: "marked", MINOR: "dim"}


def outline(figure: Figure, palette: Palette) -> str:
    """A figure as text. An edge outside the tree follows its source, as in `ARG0 → NP 1-2`."""
    lines = [[(text, MINOR)] for text in (figure.title, *figure.notes)]
    return "".join(_painted(line, palette) + "\n" for line in [*lines, *_lines(figure)])


def _painted(line: list[Text], palette: Palette) -> str:
    texts = printable(pl.Series([text for text, _ in line], dtype=pl.String))
    return " ".join(
        palette.paint_one(MARKS.get(style, "{}").format(text), COLOURS.get(style))
        for text, (_, style) in zip(texts, line, strict=True)
    )


def _lines(figure: Figure) -> Iterator[list[Text]]:
    """A line for each node, depth first."""
    nodes, edges = figure.parts()
    # Of a merge, the tree is that of the right side: a removed edge counts only if it is alone.
    branches = [edge for edge in edges if edge.type in TREE_TYPES]
    branches.sort(key=lambda edge: edge.state != REMOVED)
    incoming = {edge.ends[1]: edge for edge in branches}
    if not figure.has_word_order or any(TOP in node.attributes for node in nodes.values()):
        incoming = _forest(nodes, branches)
    children = defaultdict[int, list[int]](list)
    for key in nodes:
        if key in incoming:
            children[incoming[key].ends[0]].append(key)
    members = defaultdict[int, list[int]](list)
    for edge in edges:
        if edge.type == "member" and nodes[edge.ends[0]].type == "token":
            members[edge.ends[0]].append(edge.ends[1])
    spans = _spans(nodes, children | members)

    other_edges = defaultdict[int, list[Text]](list)
    for edge in edges:
        source, target = edge.ends
        is_in_range = source in members and edge.type == "member" and not edge.stands_out
        if edge is not incoming.get(target) and not is_in_range:
            other_edges[source] += _pointer(figure, edge, nodes[target], spans.get(target))

    # The nodes of a cycle have no top, so each node is a start of last resort.
    tops_first = sorted(nodes, key=lambda key: (key in incoming, TOP not in nodes[key].attributes))
    stack, seen = [(key, "", "") for key in reversed(tops_first)], set()
    while stack:
        key, lead, indent = stack.pop()
        if key in seen:
            continue
        seen.add(key)
        line = [(lead, MINOR)] if lead else []
        if key in incoming:
            line += _branch(figure, incoming[key])
        if (given := nodes[key].id) is not None:
            line += _id(figure, nodes[key], given)
        elif key in spans and nodes[key].type != "phrase":
            line.append((_range(*spans[key]), MINOR))
        yield [*line, *figure.texts(nodes[key]), *other_edges[key]]
        for place, child in enumerate(reversed(children[key])):
            fork, below = ("├─", "│  ") if place else ("└─", "   ")
            stack.append((child, indent + fork, indent + below))


def _forest(nodes: dict[int, Item], branches: list[Item]) -> dict[int, Item]:
    """For each node of any graph, the edge by which it is first reached, if any.

    The search goes breadth first: from the tops, the nodes without a head, and then any others.
    """
    outgoing, targets = defaultdict[int, list[Item]](list), {edge.ends[1] for edge in branches}
    for edge in sorted(branches, key=lambda edge: edge.state == REMOVED):
        outgoing[edge.ends[0]].append(edge)
    reached, incoming = set(), {}
    for start in sorted(nodes, key=lambda key: (TOP not in nodes[key].attributes, key in targets)):
        queue = [] if start in reached else [start]
        reached.add(start)
        for edge in (edge for key in queue for edge in outgoing[key]):
            if (target := edge.ends[1]) not in reached:
                reached.add(target)
                incoming[target] = edge
                queue.append(target)
    return incoming


def _spans(nodes: dict[int, Item], children: dict[int, list[int]]) -> dict[int, tuple[int, int]]:
    """The numbers of the first and the last word of each word, phrase and multiword token."""
    words = [key for key, node in nodes.items() if node.type == "word"]
    spans = {key: (number, number) for number, key in enumerate(words, 1)}
    for key in reversed(nodes):
        ends = [end for child in children.get(key, ()) for end in spans.get(child, ())]
        if ends and nodes[key].type in ("phrase", "token"):
            spans[key] = min(ends), max(ends)
    return spans


def _id(figure: Figure, node: Item, given: str) -> list[Text]:
    """The id that a file gives a node, unless that is its caption already."""
    return [] if given in dict(figure.texts(node)[:1]) and not given.isdigit() else [(given, MINOR)]


def _branch(figure: Figure, edge: Item) -> list[Text]:
    """What stands for an edge of the tree. One without a label is shown only if it has changed."""
    texts = figure.texts(edge)
    return [("→", edge.state)] if not texts and edge.before != edge.after else texts


def _pointer(figure: Figure, edge: Item, target: Item, span: tuple[int, int] | None) -> list[Text]:
    """What stands for an edge outside the tree, such as `ARG0 → NP 1-2`."""
    label = figure.texts(edge)
    texts = [("", ""), *label, ("→", "" if label else edge.state), *figure.texts(target)[:1]]
    if target.id is not None:
        texts += _id(figure, target, target.id)
    elif span:
        texts.append((_range(*span), MINOR))
    return texts


def _range(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}-{last}"
