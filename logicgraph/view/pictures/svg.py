"""Figures as SVG.

Words stand in a row. Above it is the tree, of phrases or of arcs. Below it are bars for what covers
several words, and then the arcs of all other edges. Nothing is scaled, so text keeps its size.
"""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate
from unicodedata import bidirectional

from rich.cells import cell_len

from logicgraph.view.pictures.figures import (
    ADDED,
    ANCHORS,
    KEPT,
    MARKED,
    MINOR,
    REMOVED,
    Figure,
    Item,
    Text,
)

LINE, ARC, STOREY, GAP, LONGEST = 17, 21, 36, 14, 60
INK = {KEPT: "#1f2937", MINOR: "#667085", REMOVED: "#c01c28", ADDED: "#0a7d33", MARKED: "#b45309"}
LAYERS = {"dep": "#475467", "child": "#475467", "enhanced": "#1d63d1"}
OTHER_LAYER, HIGHLIGHT = "#7e3fbf", "#fff0b3"
FACES = {REMOVED: ' text-decoration="line-through"'} | dict.fromkeys(
    (ADDED, MARKED), ' font-weight="bold"'
)
NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
Span = tuple[int, int]
"""The first and last column."""


def escaped(text: str) -> str:
    return html.escape(NOT_XML.sub("\ufffd", text))


def picture(figure: Figure) -> str:
    drawing = _Drawing(figure)
    return _document(drawing.width, drawing.bottom - drawing.top, drawing.placed(0))


def sheet(figures: Iterable[Figure]) -> str:
    """One below the other, with their titles and notes."""
    parts, width, y = [], 1.0, 0.0
    for figure in figures:
        drawing = _Drawing(figure)
        for text in figure.title, *figure.notes:
            y, width = y + LINE, max(width, _width(text, 12) + GAP)
            parts.append(f'<text x="7" y="{y:g}" font-size="12">{escaped(text)}</text>')
        parts.append(drawing.placed(y))
        y, width = y + drawing.bottom - drawing.top + GAP, max(width, drawing.width)
    return _document(width, y, "".join(parts))


def _document(width: float, height: float, body: str) -> str:
    size = f'width="{width:.0f}" height="{height:.0f}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width:.0f} {height:.0f}" '
        f'font-family="Helvetica, Arial, sans-serif"><rect {size} fill="#fff"/>{body}</svg>\n'
    )


@lru_cache(maxsize=4096)
def _width(text: str, size: int) -> float:
    """An estimate, for the reader's font is not known."""
    return size * (0.55 * cell_len(text) + 0.2 * sum(c.isupper() + (c in "mwMW") for c in text))


def _level(taken: list[tuple[float, float, int]], left: float, right: float) -> int:
    """The lowest that is beyond all that the stretch overlaps."""
    level = max((other + 1 for a, b, other in taken if a < right and left < b), default=0)
    taken.append((left, right, level))
    return level


class _Drawing:
    """The row of words begins at y = 0."""

    def __init__(self, figure: Figure) -> None:
        self.figure, (self.nodes, edges) = figure, figure.parts()
        self.lines: list[str] = []
        self.labels: list[str] = []
        branches = [
            e for e in edges if e.type == "child" and self.nodes[e.ends[0]].type == "phrase"
        ]
        anchors = [e for e in edges if e.type in ANCHORS and self.nodes[e.ends[0]].type != "word"]
        unseen = {id(e) for e in branches} | {id(e) for e in anchors if not e.names}
        arcs = [e for e in edges if id(e) not in unseen]
        self.texts = {id(item): self._texts(item) for item in [*self.nodes.values(), *arcs]}
        self._find_spans([edge.ends for edge in [*branches, *anchors]])
        self._set_columns(arcs)
        self.top = -GAP / 2
        self.bottom: float = LINE * max(
            (len(self.texts[id(self.nodes[k])]) for k in self.row), default=1
        )
        words = {key: self._word(key) for key in self.row}
        above = {key: (x, -3.0) for key, x in words.items()}
        self._tree(branches, above)
        upper = (
            [] if branches else [e for e in arcs if e.type == "dep" and set(e.ends) <= set(words)]
        )
        self._arcs([(e, above[e.ends[0]], above[e.ends[1]]) for e in upper], -1)
        raised = set(map(id, upper))
        self._lower_half([e for e in arcs if id(e) not in raised], anchors, words)
        self.bottom += GAP / 2

    def placed(self, y: float) -> str:
        lines, labels = "".join(self.lines), "".join(self.labels)
        return (
            f'<g transform="translate(0 {y - self.top:g})" text-anchor="middle">'
            f'<g fill="none" stroke-linejoin="round">{lines}</g>{labels}</g>'
        )

    def _texts(self, item: Item) -> list[Text]:
        texts = self.figure.texts(item)
        return [(t if len(t) <= LONGEST else t[: LONGEST - 1] + "…", style) for t, style in texts]

    def _find_spans(self, covers: list[tuple[int, ...]]) -> None:
        """Nodes that cover no others make the row."""
        covering = {source for source, _ in covers}
        self.row = [key for key in self.nodes if key not in covering]
        self.spans = {key: (column, column) for column, key in enumerate(self.row)}
        while True:
            known = dict(self.spans)
            for source, target in reversed(covers):
                if target in self.spans:
                    columns = *self.spans[target], *self.spans.get(source, ())
                    self.spans[source] = min(columns), max(columns)
            if self.spans == known:
                break
        for key in (key for key in self.nodes if key not in self.spans):  # they cover each other
            self.spans[key] = len(self.row), len(self.row)
            self.row.append(key)

    def _set_columns(self, arcs: list[Item]) -> None:
        """Each is wide enough for its word, and for the labels over and under it."""
        texts = [self.texts[id(self.nodes[key])] for key in self.row]
        widths = [
            GAP + max((_width(t, 14 if not n else 11) for n, (t, _) in enumerate(lines)), default=0)
            for lines in texts
        ]
        needs = [(self.spans[key], node) for key, node in self.nodes.items() if key not in self.row]
        for arc in arcs:
            first, last = sorted(sum(self.spans[end]) // 2 for end in arc.ends)
            needs.append(((first, last), arc))
        for (first, last), item in sorted(needs, key=lambda need: need[0][1] - need[0][0]):
            room, count = sum(widths[first : last + 1]), last - first + 1
            if item.ends and count > 1:  # an arc runs from middle to middle
                room, count = room - (widths[first] + widths[last]) / 2 - GAP, count - 1
            if (lack := self._length(item) + GAP - room) > 0:
                widths[first : last + 1] = [w + lack / count for w in widths[first : last + 1]]
        self.width, self.borders = sum(widths) + GAP, list(accumulate(widths, initial=GAP / 2))
        ways = [bidirectional(c) for lines in texts for text, _ in lines[:1] for c in text[:1]]
        if ways.count("R") + ways.count("AL") >= max(ways.count("L"), 1):
            self.borders = [self.width - x for x in self.borders]

    def _length(self, item: Item) -> float:
        return _width(" ".join(text for text, _ in self.texts[id(item)]), 11 if item.ends else 12)

    def _extent(self, span: Span) -> list[float]:
        return sorted([self.borders[span[0]], self.borders[span[1] + 1]])

    def _word(self, key: int) -> float:
        node, (left, right) = self.nodes[key], self._extent(self.spans[key])
        x, texts = (left + right) / 2, self.texts[id(node)]
        ink = INK[MINOR if node.type in ("root", "empty") else KEPT]
        lines = [_text([t], x, n * LINE, 11 if n else 14, ink) for n, t in enumerate(texts)]
        self._box(node, x, 0, right - left - 6, LINE * len(texts), "".join(lines))
        return x

    def _label(self, item: Item, x: float, y: float, ink: str) -> None:
        if self.texts[id(item)]:
            text = _text(self.texts[id(item)], x, y, 11 if item.ends else 12, ink)
            self._box(item, x, y + 1, self._length(item) + 4, LINE - 2, text)

    def _box(self, item: Item, x: float, y: float, width: float, height: float, text: str) -> None:
        tip = escaped("\n".join(map("=".join, item.attributes.items())))
        kind = "changed" if item.before != item.after else "marked" * item.stands_out
        self.labels.append(
            f'<g class="{kind}"><title>{tip}</title>'
            f'<rect x="{x - width / 2:.0f}" y="{y:g}" width="{width:.0f}" height="{height}" rx="4" '
            f'fill="{"#fff" if item.names is None else HIGHLIGHT}"/>{text}</g>'
        )

    def _path(self, item: Item, path: str, ink: str) -> None:
        dashes = ' stroke-dasharray="4 3"' * (item.state == REMOVED)
        weight = 2 if item.stands_out else 1
        self.lines.append(f'<path d="{path}" stroke="{ink}" stroke-width="{weight}"{dashes}/>')

    def _tree(self, branches: list[Item], tops: dict[int, tuple[float, float]]) -> None:
        children, taken = defaultdict(list), list[tuple[float, float, int]]()
        for edge in branches:
            children[edge.ends[0]].append(edge)
        for key in (key for key in reversed(self.nodes) if key in children and key not in tops):
            below = [(edge, *tops[edge.ends[1]]) for edge in children[key] if edge.ends[1] in tops]
            xs = [x for _, x, _ in below] or self._extent(self.spans[key])
            x, y = (
                (min(xs) + max(xs)) / 2,
                -STOREY * (1 + _level(taken, *self._extent(self.spans[key]))) - 3,
            )
            for edge, end, top in below:
                self._path(edge, f"M{x:.0f} {y + LINE}L{end:.0f} {y + STOREY}V{top:g}", _ink(edge))
            self._label(self.nodes[key], x, y, INK[KEPT])
            tops[key], self.top = (x, y), min(self.top, y - GAP / 2)

    def _lower_half(self, arcs: list[Item], anchors: list[Item], words: dict[int, float]) -> None:
        """An arc to a phrase, or to a stretch of words, ends at a bar under those words."""
        columns = [self.spans[key][0] for key in self.row if self.nodes[key].type == "word"]
        bars: dict[int | Span, Span] = {e.ends[0]: self.spans[e.ends[0]] for e in anchors}
        ends = []
        for edge in arcs:
            start, end = (edge.attributes.get(name, "") for name in ("start", "end"))
            stretch = (
                columns[int(start) : int(end)] if start.isdecimal() and end.isdecimal() else []
            )
            target: int | Span = edge.ends[1]
            bars |= {key: self.spans[key] for key in edge.ends[: 1 if stretch else 2]}
            if stretch:
                target = stretch[0], stretch[-1]
                bars[target] = target
            ends.append((edge, edge.ends[0], target))
        base, taken = self.bottom + 3, list[tuple[float, float, int]]()
        spots: dict[int | Span, tuple[float, float]] = {k: (x, base) for k, x in words.items()}
        for key in sorted(
            (k for k in bars if k not in words), key=lambda k: bars[k][1] - bars[k][0]
        ):
            left, right = self._extent(bars[key])
            x, y = (left + right) / 2, base + 4 + ARC * _level(taken, left + 1, right - 1)
            node = self.nodes[key] if isinstance(key, int) else None
            ink = _ink(node) if node else OTHER_LAYER
            self._path(node or Item({}, {}), f"M{left + 4:.0f} {y - 4}v4H{right - 4:.0f}v-4", ink)
            if node and node.type != "phrase":
                self._label(node, x, y + 1, ink)
                y += LINE
            spots[key], self.bottom = (x, y + 1), max(self.bottom, y)
        self._arcs([(edge, spots[source], spots[target]) for edge, source, target in ends], 1)

    def _arcs(
        self, arcs: Sequence[tuple[Item, Sequence[float], Sequence[float]]], way: int
    ) -> None:
        """Upward or downward. Those that meet at a node stand side by side, and do not cross."""
        meeting, ports, taken = defaultdict(list), {}, list[tuple[float, float, int]]()
        for number, (_, (a, _), (b, _)) in enumerate(arcs):
            meeting[a].append((b > a, -b, number if b < a else -number, 0))
            meeting[b].append((a > b, -a, number if a < b else -number, 1))
        for x, others in meeting.items():
            for place, (*_, number, side) in enumerate(sorted(others)):
                step = min(6, 28 / len(others))
                ports[abs(number), side] = x + step * (place - (len(others) - 1) / 2)
        base = self.bottom if way > 0 else 0
        for number in sorted(range(len(arcs)), key=lambda n: abs(ports[n, 0] - ports[n, 1])):
            (edge, (_, start), (_, end)), a, b = arcs[number], ports[number, 0], ports[number, 1]
            x, reach = (a + b) / 2, max(abs(a - b), self._length(edge)) / 2
            y = base + way * ARC * (1 + _level(taken, x - reach, x + reach))
            turn, ink = max(-7, min(7, (b - a) / 2)), _ink(edge)
            path = (
                f"M{a:.0f} {start:g}V{y - way * 7:g}q0 {way * 7} {turn:.0f} {way * 7}"
                f"H{b - turn:.0f}Q{b:.0f} {y:g} {b:.0f} {y - way * 7:g}V{end + way * 5:g}"
            )
            self._path(edge, path, ink)
            self.lines.append(f'<path d="M{b:.0f} {end:g}l3 {way * 7}h-6z" fill="{ink}"/>')
            self._label(edge, x, y - LINE / 2, ink)
            self.top, self.bottom = min(self.top, y - GAP), max(self.bottom, y + GAP / 2)


def _ink(item: Item) -> str:
    if item.state != KEPT:
        return INK[item.state]
    return LAYERS.get(item.type, OTHER_LAYER) if item.names is None else INK[MARKED]


def _text(texts: list[Text], x: float, y: float, size: int, ink: str) -> str:
    spans = " ".join(
        f'<tspan fill="{ink if style == KEPT else INK[style]}"{FACES.get(style, "")}>'
        f"{escaped(text)}</tspan>"
        for text, style in texts
    )
    # Without it, a mark at the end of an Arabic word would stand at the word's beginning.
    way = ' direction="rtl"' * (bidirectional(texts[0][0][:1] or " ") in ("R", "AL"))
    return f'<text x="{x:.0f}" y="{y + 12.5:g}" font-size="{size}"{way}>{spans}</text>'
