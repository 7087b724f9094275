"""Figures as SVG.

Words stand in a row. Above it is the tree, of phrases or of arcs. Below it are bars for what covers
several words, and then the arcs of all other edges. A graph without word order stands in layers.
Nothing is scaled, so text keeps its size.
"""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from unicodedata import bidirectional

from rich.cells import cell_len

from logicgraph.view.pictures.figures import (
    ADDED,
    KEPT,
    MARKED,
    MINOR,
    REMOVED,
    Figure,
    Item,
    Text,
)
from logicgraph.view.pictures.layering import Layering
from logicgraph.view.pictures.row import Levels, Row, Span, Spot

LINE, ARC, STOREY = 17, 21, 36
"""The heights in pixels of a line of text, of a level of arcs, and of a level of phrases."""
GAP = 14
LONGEST = 60
"""A text of more characters is cut short."""
INK = {KEPT: "#1f2937", MINOR: "#667085", REMOVED: "#c01c28", ADDED: "#0a7d33", MARKED: "#b45309"}
LAYERS = {"dep": "#475467", "child": "#475467", "enhanced": "#1d63d1"}
OTHER_LAYER, HIGHLIGHT = "#7e3fbf", "#fff0b3"
BOLD = ' font-weight="bold"'
FACES = {REMOVED: ' text-decoration="line-through"', ADDED: BOLD, MARKED: BOLD}
NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
Point = tuple[float, float]


def escaped(text: str) -> str:
    """Text as XML can hold it."""
    return html.escape(NOT_XML.sub("\ufffd", text))


def picture(figure: Figure) -> str:
    """The SVG document of one figure, without its title."""
    drawing = _drawing(figure)
    return _document(drawing.width, drawing.bottom - drawing.top, drawing.placed(0))


def sheet(figures: Iterable[Figure]) -> str:
    """The SVG document of several figures, one below the other, with their titles and notes."""
    parts, width, y = [], 1.0, 0.0
    for figure in figures:
        drawing = _drawing(figure)
        for text in figure.title, *figure.notes:
            y, width = y + LINE, max(width, _width(text, 12) + GAP)
            parts.append(f'<text x="7" y="{y:g}" font-size="12">{escaped(text)}</text>')
        parts.append(drawing.placed(y))
        y, width = y + drawing.bottom - drawing.top + GAP, max(width, drawing.width)
    return _document(width, y, "".join(parts))


def _drawing(figure: Figure) -> "_Drawing":
    return _AlongWords(figure) if figure.has_word_order else _InLayers(figure)


def _document(width: float, height: float, body: str) -> str:
    size = f'width="{width:.0f}" height="{height:.0f}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width:.0f} {height:.0f}" '
        f'font-family="Helvetica, Arial, sans-serif"><rect {size} fill="#fff"/>{body}</svg>\n'
    )


@lru_cache(maxsize=4096)
def _width(text: str, size: int) -> float:
    """The width of a text in pixels. It is an estimate, for the reader's font is not known."""
    return size * (0.55 * cell_len(text) + 0.2 * sum(c.isupper() + (c in "mwMW") for c in text))


def _word_size(line: int) -> int:
    """The font size for a line of a word: the form is larger than what stands below it."""
    return 11 if line else 14


def _word_width(lines: list[Text]) -> float:
    widths = (_width(text, _word_size(line)) for line, (text, _) in enumerate(lines))
    return max(widths, default=0)


class _Drawing:
    """A figure, laid out as `lines` and `labels` of SVG between `top` and `bottom`."""

    def __init__(self, figure: Figure, items: Iterable[Item]) -> None:
        self.figure = figure
        self.texts = {id(item): self._texts(item) for item in items}
        self.lines: list[str] = []
        self.labels: list[str] = []
        self.width, self.top, self.bottom = 0.0, -GAP / 2, 0.0

    def placed(self, y: float) -> str:
        """The drawing as an SVG group whose top is at `y`."""
        lines, labels = "".join(self.lines), "".join(self.labels)
        return (
            f'<g transform="translate(0 {y - self.top:g})" text-anchor="middle">'
            f'<g fill="none" stroke-linejoin="round">{lines}</g>{labels}</g>'
        )

    def _texts(self, item: Item) -> list[Text]:
        texts = self.figure.texts(item)
        return [(t if len(t) <= LONGEST else t[: LONGEST - 1] + "…", style) for t, style in texts]

    def _length(self, item: Item) -> float:
        """The width of an item's label."""
        return _width(" ".join(text for text, _ in self.texts[id(item)]), 11 if item.ends else 12)

    def _label(self, item: Item, x: float, y: float, ink: str) -> None:
        if self.texts[id(item)]:
            text = _text(self.texts[id(item)], x, y, 11 if item.ends else 12, ink)
            self._box(item, x, y + 1, self._length(item) + 4, LINE - 2, text)

    def _box(
        self,
        item: Item,
        x: float,
        y: float,
        width: float,
        height: float,
        text: str,
        border: str = "",
    ) -> None:
        """Draw a label on its background, with all the item's attributes as a tooltip."""
        tip = escaped("\n".join(map("=".join, item.attributes.items())))
        kind = "changed" if item.before != item.after else "marked" if item.stands_out else ""
        stroke = f' stroke="{border}"' if border else ""
        self.labels.append(
            f'<g class="{kind}"><title>{tip}</title>'
            f'<rect x="{x - width / 2:.0f}" y="{y:g}" width="{width:.0f}" height="{height}" rx="4" '
            f'fill="{"#fff" if item.names is None else HIGHLIGHT}"{stroke}/>{text}</g>'
        )

    def _path(self, item: Item, path: str, ink: str) -> None:
        dashes = ' stroke-dasharray="4 3"' if item.state == REMOVED else ""
        weight = 2 if item.stands_out else 1
        self.lines.append(f'<path d="{path}" stroke="{ink}" stroke-width="{weight}"{dashes}/>')


class _InLayers(_Drawing):
    """A graph without word order: each node is a box, and edges point down where they can."""

    def __init__(self, figure: Figure) -> None:
        nodes, edges = figure.parts()
        super().__init__(figure, [*nodes.values(), *edges])
        numbers = {key: number for number, key in enumerate(nodes)}
        texts = [self.texts[id(node)] for node in nodes.values()]
        self.layering = layering = Layering(
            [2 * GAP + _word_width(lines) for lines in texts],
            [(numbers[edge.ends[0]], numbers[edge.ends[1]]) for edge in edges],
            [GAP + self._length(edge) for edge in edges],
        )
        self.heights = [LINE * max(len(lines), 1) + 4 for lines in texts]
        self.heights += [LINE] * (len(layering.layer) - len(texts))
        tallest = [max(map(self.heights.__getitem__, row), default=0) for row in layering.rows]
        self.tops = list(accumulate((height + ARC for height in tallest), initial=0))
        self.tallest = tallest
        self.width = GAP + max(
            (x + layering.widths[n] / 2 for n, x in layering.x.items()), default=0
        )
        self.bottom = self.tops[-1] - ARC + GAP / 2
        for spot, node in enumerate(nodes.values()):
            self._node(node, spot)
        ports = self._ports()
        for number, (edge, chain) in enumerate(zip(edges, layering.chains, strict=True)):
            self._edge(edge, chain, ports[number, 0], ports[number, -1])

    def _middle(self, spot: int) -> float:
        return self.layering.x[spot] + GAP / 2

    def _node(self, node: Item, spot: int) -> None:
        x, y = self._middle(spot), self.tops[self.layering.layer[spot]]
        width, height = self.layering.widths[spot] - GAP, self.heights[spot]
        lines = "".join(
            _text([text], x, y + 2 + n * LINE, _word_size(n), INK[KEPT])
            for n, text in enumerate(self.texts[id(node)])
        )
        self._box(
            node, x, y, width, height, lines, INK[MINOR if node.state == KEPT else node.state]
        )

    def _ports(self) -> dict[tuple[int, int], float]:
        """The x at which each edge meets its first and its last spot, spread along their sides."""
        layering, sides = self.layering, defaultdict(list)
        for number, chain in enumerate(layering.chains):
            for end, beside in (0, 1), (-1, -2):
                is_below = layering.layer[chain[beside]] > layering.layer[chain[end]]
                sides[chain[end], is_below].append((layering.x[chain[beside]], number, end))
        ports = {}
        for (spot, _), meeting in sides.items():
            step = min(12, (layering.widths[spot] - GAP - 4) / len(meeting))
            for place, (_, number, end) in enumerate(sorted(meeting)):
                ports[number, end] = self._middle(spot) + step * (place - (len(meeting) - 1) / 2)
        return ports

    def _edge(self, edge: Item, chain: list[int], start: float, end: float) -> None:
        """An edge runs straight through each layer, and bends only between two."""
        layers, ink = [self.layering.layer[spot] for spot in chain], _ink(edge)
        xs = [start, *map(self._middle, chain[1:-1]), end]

        def side(place: int, towards: int) -> tuple[float, float]:
            """The y of a spot's side that faces another, and of that side of its layer."""
            top = self.tops[layers[place]]
            if layers[towards] < layers[place]:
                return top, top
            return top + self.heights[chain[place]], top + self.tallest[layers[place]]

        path = f"M{start:.0f} {side(0, 1)[0]:g}"
        for here, there in pairwise(range(len(chain))):
            (_, leaving), (tip, arriving) = side(here, there), side(there, here)
            way = 1 if layers[there] > layers[here] else -1
            arriving -= 6 * way * (there == len(chain) - 1 and tip == arriving)
            bend = (leaving + arriving) / 2
            path += f"V{leaving:g}C{xs[here]:.0f} {bend:g} {xs[there]:.0f} {bend:g} "
            path += f"{xs[there]:.0f} {arriving:g}"
        self._path(edge, f"{path}V{tip - 5 * way:g}", ink)
        self.lines.append(f'<path d="M{end:.0f} {tip:g}l3 {-7 * way}h-6z" fill="{ink}"/>')
        self._label(edge, xs[1], self.tops[layers[1]], ink)


class _AlongWords(_Drawing):
    """A sentence. Its row of words begins at y = 0, and `borders` has the x between the columns."""

    def __init__(self, figure: Figure) -> None:
        self.row = row = Row(figure)
        super().__init__(figure, [*row.nodes.values(), *row.arcs])
        self.nodes, self.spans = row.nodes, row.spans
        self._set_columns(row.arcs)
        line_counts = [len(self.texts[id(self.nodes[key])]) for key in row.keys]
        self.bottom = LINE * max(line_counts, default=1)

        words = {key: self._word(key) for key in row.keys}
        above = {key: (x, -3.0) for key, x in words.items()}
        self._tree(row.branches, above)
        self._arcs([(edge, above[edge.ends[0]], above[edge.ends[1]]) for edge in row.upper], way=-1)
        spots = self._bars(words)
        self._arcs([(edge, spots[start], spots[end]) for edge, start, end in row.lower], way=1)
        self.bottom += GAP / 2

    def _set_columns(self, arcs: list[Item]) -> None:
        """Set `borders`, so that each column has room for its word and the labels near it."""
        texts = [self.texts[id(self.nodes[key])] for key in self.row.keys]
        widths = [GAP + _word_width(lines) for lines in texts]
        needs = [
            (self.spans[key], node) for key, node in self.nodes.items() if key not in self.row.keys
        ]
        for arc in arcs:
            first, last = sorted(sum(self.spans[end]) // 2 for end in arc.ends)
            needs.append(((first, last), arc))
        # Widen the columns under each label that lacks room, the shortest spans first.
        for (first, last), item in sorted(needs, key=lambda need: need[0][1] - need[0][0]):
            room, count = sum(widths[first : last + 1]), last - first + 1
            if item.ends and count > 1:  # an arc runs from middle to middle
                room, count = room - (widths[first] + widths[last]) / 2 - GAP, count - 1
            if (lack := self._length(item) + GAP - room) > 0:
                widths[first : last + 1] = [w + lack / count for w in widths[first : last + 1]]
        self.width, self.borders = sum(widths) + GAP, list(accumulate(widths, initial=GAP / 2))
        # The row runs from the right if at least half of its words do.
        ways = [_direction(lines) for lines in texts if lines]
        if ways.count("R") + ways.count("AL") >= max(ways.count("L"), 1):
            self.borders = [self.width - x for x in self.borders]

    def _extent(self, span: Span) -> list[float]:
        """The left and the right x of some columns."""
        return sorted([self.borders[span[0]], self.borders[span[1] + 1]])

    def _word(self, key: int) -> float:
        """Draw a node of the row, and return the x of its middle."""
        node, (left, right) = self.nodes[key], self._extent(self.spans[key])
        x, texts = (left + right) / 2, self.texts[id(node)]
        ink = INK[MINOR if node.type in ("root", "empty") else KEPT]
        lines = [_text([text], x, n * LINE, _word_size(n), ink) for n, text in enumerate(texts)]
        self._box(node, x, 0, right - left - 6, LINE * len(texts), "".join(lines))
        return x

    def _tree(self, branches: list[Item], tops: dict[int, Point]) -> None:
        """Draw the phrases from the bottom up. `tops` has the top of each node that is drawn."""
        children, levels = defaultdict(list), Levels()
        for edge in branches:
            children[edge.ends[0]].append(edge)
        for key in (key for key in reversed(self.nodes) if key in children and key not in tops):
            below = [(edge, *tops[edge.ends[1]]) for edge in children[key] if edge.ends[1] in tops]
            xs = [x for _, x, _ in below] or self._extent(self.spans[key])
            x = (min(xs) + max(xs)) / 2
            y = -STOREY * (1 + levels.take(*self._extent(self.spans[key]))) - 3
            for edge, end, top in below:
                self._path(edge, f"M{x:.0f} {y + LINE}L{end:.0f} {y + STOREY}V{top:g}", _ink(edge))
            self._label(self.nodes[key], x, y, INK[KEPT])
            tops[key], self.top = (x, y), min(self.top, y - GAP / 2)

    def _bars(self, words: dict[int, float]) -> dict[Spot, Point]:
        """Draw a bar for each node or stretch that is no word, and return where arcs meet each."""
        base, levels = self.bottom + 3, Levels()
        spots: dict[Spot, Point] = {key: (x, base) for key, x in words.items()}
        for bar in self.row.bars:
            left, right = self._extent(self.row.span(bar))
            x, y = (left + right) / 2, base + 4 + ARC * levels.take(left + 1, right - 1)
            node = self.nodes[bar] if isinstance(bar, int) else None
            ink = _ink(node) if node else OTHER_LAYER
            self._path(node or Item({}, {}), f"M{left + 4:.0f} {y - 4}v4H{right - 4:.0f}v-4", ink)
            if named := self.row.named_by(bar):
                self._label(named, x, y + 1, ink)
                y += LINE
            spots[bar], self.bottom = (x, y + 1), max(self.bottom, y)
        return spots

    def _arcs(self, arcs: Sequence[tuple[Item, Point, Point]], way: int) -> None:
        """Draw edges as arcs between two points: upward if `way` is -1, and downward if it is 1."""
        ports, levels = _ports([(source[0], target[0]) for _, source, target in arcs]), Levels()
        base = self.bottom if way > 0 else 0
        shortest_first = sorted(range(len(arcs)), key=lambda n: abs(ports[n][0] - ports[n][1]))
        for number in shortest_first:
            edge, (_, start_y), (_, end_y) = arcs[number]
            start_x, end_x = ports[number]
            x, reach = (start_x + end_x) / 2, max(abs(start_x - end_x), self._length(edge)) / 2
            y = base + way * ARC * (1 + levels.take(x - reach, x + reach))
            turn, ink = max(-7, min(7, (end_x - start_x) / 2)), _ink(edge)
            path = (
                f"M{start_x:.0f} {start_y:g}V{y - way * 7:g}q0 {way * 7} {turn:.0f} {way * 7}"
                f"H{end_x - turn:.0f}Q{end_x:.0f} {y:g} {end_x:.0f} {y - way * 7:g}"
                f"V{end_y + way * 5:g}"
            )
            self._path(edge, path, ink)
            tip = f"M{end_x:.0f} {end_y:g}l3 {way * 7}h-6z"
            self.lines.append(f'<path d="{tip}" fill="{ink}"/>')
            self._label(edge, x, y - LINE / 2, ink)
            self.top, self.bottom = min(self.top, y - GAP), max(self.bottom, y + GAP / 2)


def _ports(arcs: Sequence[tuple[float, float]]) -> list[list[float]]:
    """The x of both ends of each arc, spread out where several meet, so that they do not cross.

    >>> _ports([(0, 100), (0, 50)])
    [[-3.0, 100.0], [3.0, 50.0]]
    """
    meeting = defaultdict(list)
    for number, ends in enumerate(arcs):
        for side, (here, there) in enumerate([ends, ends[::-1]]):
            # Arcs that go left stand left, and on either side the shortest stands outermost.
            order = there > here, -there, number if there < here else -number
            meeting[here].append((order, side, number))
    ports = [[0.0, 0.0] for _ in arcs]
    for x, arriving in meeting.items():
        step = min(6, 28 / len(arriving))
        for place, (_, side, number) in enumerate(sorted(arriving)):
            ports[number][side] = x + step * (place - (len(arriving) - 1) / 2)
    return ports


def _ink(item: Item) -> str:
    """The colour of an item: by its state in a merge, else by being matched, else by layer."""
    if item.state != KEPT:
        return INK[item.state]
    return LAYERS.get(item.type, OTHER_LAYER) if item.names is None else INK[MARKED]


def _direction(texts: list[Text]) -> str:
    """The Unicode class of the first letter: `L` runs from the left, `R` and `AL` the other way."""
    first, _ = texts[0]
    return bidirectional(first[:1] or " ")


def _text(texts: list[Text], x: float, y: float, size: int, ink: str) -> str:
    spans = " ".join(
        f'<tspan fill="{ink if style == KEPT else INK[style]}"{FACES.get(style, "")}>'
        f"{escaped(text)}</tspan>"
        for text, style in texts
    )
    # Without it, a mark at the end of an Arabic word would stand at the word's beginning.
    way = ' direction="rtl"' if _direction(texts) in ("R", "AL") else ""
    return f'<text x="{x:.0f}" y="{y + 12.5:g}" font-size="{size}"{way}>{spans}</text>'
