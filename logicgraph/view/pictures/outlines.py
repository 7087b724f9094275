"""Figures as trees of text, with a line for each node."""

from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from logicgraph.graph.shard import TREE_TYPES
from logicgraph.view.pictures.figures import ADDED, MARKED, MINOR, REMOVED, Figure, Item, Text
from logicgraph.view.text.terminal import Palette, printable

MARKS = {REMOVED: "[-{}-]", ADDED: "{{+{}+}}", MARKED: "[{}]"}
COLOURS = {REMOVED: "red", ADDED: "green", MARKED: "marked", MINOR: "dim"}


def outline(figure: Figure, palette: Palette) -> str:
    """An edge that is no part of the tree follows its source, as in `ARG0 → NP 1-2`."""
    lines = [[(text, MINOR)] for text in (figure.title, *figure.notes)]
    return "".join(_painted(line, palette) + "\n" for line in [*lines, *_lines(figure)])


def _painted(line: list[Text], palette: Palette) -> str:
    texts = printable(pl.Series([text for text, _ in line], dtype=pl.String))
    return " ".join(
        palette.paint_one(MARKS.get(style, "{}").format(text), COLOURS.get(style))
        for text, (_, style) in zip(texts, line, strict=True)
    )


def _lines(figure: Figure) -> Iterator[list[Text]]:
    nodes, edges = figure.parts()
    words = [key for key, node in nodes.items() if node.type == "word"]
    spans = {key: (number, number) for number, key in enumerate(words, 1)}
    numbers = {key: [(str(number), MINOR)] for key, (number, _) in spans.items()}
    # Of a merge, the tree is that of the right side.
    branches = sorted((e for e in edges if e.type in TREE_TYPES), key=lambda e: e.state != REMOVED)
    incoming = {edge.ends[1]: edge for edge in branches}
    children, others = defaultdict[int, list[int]](list), defaultdict[int, list[Text]](list)
    for key in (key for key in nodes if key in incoming):
        children[incoming[key].ends[0]].append(key)
    for key in (key for key in reversed(nodes) if nodes[key].type == "phrase"):
        if ends := [end for child in children[key] for end in spans.get(child, ())]:
            spans[key] = min(ends), max(ends)
    for edge in (edge for edge in edges if edge is not incoming.get(edge.ends[1])):
        source, target = edge.ends
        others[source] += [("", ""), *_arrow(figure, edge), *figure.texts(nodes[target])[:1]]
        if target in spans:
            others[source].append(("-".join(map(str, dict.fromkeys(spans[target]))), MINOR))
    # The nodes of a cycle have no top, so each node is a start of last resort.
    stack = [(key, "", "") for key in sorted(nodes, key=lambda key: key in incoming)][::-1]
    seen = set()
    while stack:
        key, lead, indent = stack.pop()
        if key not in seen:
            seen.add(key)
            line = [(lead, MINOR)] if lead else []
            if key in incoming and (
                figure.texts(edge := incoming[key]) or edge.before != edge.after
            ):
                line += figure.texts(edge) or [("→", edge.state)]
            yield [*line, *numbers.get(key, ()), *figure.texts(nodes[key]), *others[key]]
            for place, child in enumerate(reversed(children[key])):
                stack.append(
                    (
                        child,
                        indent + ("├─" if place else "└─"),
                        indent + ("│  " if place else "   "),
                    )
                )


def _arrow(figure: Figure, edge: Item) -> list[Text]:
    return [*figure.texts(edge), ("→", edge.state if not figure.texts(edge) else "")]
