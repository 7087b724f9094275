"""Figures as LaTeX: phrase trees for the package `forest`, and all else for `tikz-dependency`."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from logicgraph.view.pictures.figures import ADDED, MARKED, MINOR, REMOVED, Figure, Item, Text
from logicgraph.view.pictures.row import Levels, Row, Span, Spot

STEP = 3
"""The height of a level of arcs or bars, in ex."""
EVEN_LINES = "text height=1.6ex, text depth=0.4ex"
ESCAPES = str.maketrans(
    {character: "\\" + character for character in "#$%_{}"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",  # after \& or \\, it would begin an option
        "&": r"\symbol{38}",  # tikz-dependency parts its columns by \&
        '"': r"\texttt{\symbol{34}}",
    }
)
CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=[!?])(?=`)|(?<=,)(?=,)")
FACES = {
    MINOR: r"{\footnotesize %s}",
    REMOVED: r"\textcolor{red}{{[}-%s-]}",
    ADDED: r"\textcolor{green!50!black}{\textbf{%s}}",
    MARKED: r"\textcolor{orange!80!black}{\textbf{%s}}",
}


def escaped(text: str) -> str:
    r"""Text that LaTeX prints as it is.

    >>> print(escaped("50% of $x_1 -- {a}"))
    50\% of \$x\_1 -{}- \{a\}
    """
    return LIGATURE.sub("{}", CONTROL.sub(" ", text).translate(ESCAPES))


def picture(figure: Figure) -> str:
    """One environment, after comments with the figure's title and the package that it needs."""
    row = Row(figure)
    drawing = _Forest(figure, row) if row.branches else _Dependency(figure, row)
    comments = [figure.title, *figure.notes, rf"needs \usepackage{{{drawing.PACKAGE}}}"]
    lines = [*(f"% {CONTROL.sub(' ', comment)}" for comment in comments), *drawing.lines()]
    return "".join(line + "\n" for line in lines)


class _Drawing(ABC):
    """What both packages have in common: the texts, and plain TikZ below the words."""

    def __init__(self, figure: Figure, row: Row) -> None:
        self.figure, self.row = figure, row

    def texts(self, item: Item) -> list[str]:
        return [_styled(text, item) for text in self.figure.texts(item)]

    def label(self, item: Item) -> str:
        return " ".join(self.texts(item))

    @abstractmethod
    def word(self, column: int) -> str:
        """The name of the lowest TikZ node in a column of the row."""

    def form(self, column: int) -> str:
        """That of the node with the word itself."""
        return self.word(column)

    def name(self, spot: Spot) -> str:
        is_bar = spot in self.row.bars
        return f"bar{self.row.bars.index(spot)}" if is_bar else self.word(self.row.span(spot)[0])

    def lower_half(self) -> Iterator[str]:
        """The bars, and below them the arcs. A depth is measured from the foot of the words."""
        levels, floor = Levels(), 0
        for bar in self.row.bars:
            first, last = self.row.span(bar)
            level = levels.take(first, last + 1)
            floor = max(floor, level + 1)
            yield self._bar(bar, 1 + STEP * level)
        spans = [_between(*map(self.row.span, ends)) for _, *ends in self.row.lower]
        for (edge, source, target), level in zip(self.row.lower, _stacked(spans), strict=True):
            yield self.lower_arc(edge, source, target, STEP * (floor + level + 1))

    def _bar(self, bar: Spot, depth: int) -> str:
        first, last = map(self.form, self.row.span(bar))
        node = self.row.named_by(bar)
        label = rf"node[below, font=\footnotesize, inner sep=1pt] ({self.name(bar)})"
        return (
            rf"\draw ({first}.west |- {self._below(depth)}) -- {label}"
            rf" {{{self.label(node) if node else ''}}} ({last}.east |- {self._below(depth)});"
        )

    def lower_arc(self, edge: Item, source: Spot, target: Spot, depth: int) -> str:
        start, end, turn = self.name(source), self.name(target), self._below(depth)
        label = rf"node[fill=white, font=\scriptsize, inner sep=1pt] {{{self.label(edge)}}}"
        # An arc leaves a little off the middle, so that it hides no arrowhead.
        return (
            rf"\draw[->, {_stroke(edge)}rounded corners] ([xshift=3pt]{start}.south)"
            rf" -- ([xshift=3pt]{start} |- {turn}) -- {label} ({end} |- {turn}) -- ({end}.south);"
        )

    def _below(self, depth: int) -> str:
        return f"{{$(foot) - (0, {depth}ex)$}}"

    def foot(self) -> Iterator[str]:
        if self.row.bars or (self.row.lower and self.row.branches):
            yield r"\coordinate (foot) at (current bounding box.south);"


class _Dependency(_Drawing):
    PACKAGE = "tikz-dependency"

    def __init__(self, figure: Figure, row: Row) -> None:
        super().__init__(figure, row)
        # The package has an arrow for the root, which needs a column only for other arcs.
        ends = {end for _, *ends in row.lower for end in ends} | {e.ends[1] for e in row.upper}
        keys = [key for key in row.keys if row.nodes[key].type != "root" or key in ends]
        self.cells = [self.texts(row.nodes[key]) for key in keys]
        self.numbers = {row.spans[key][0]: number for number, key in enumerate(keys, 1)}
        """For each column of the row that is drawn, the package's number of it."""
        self.height = max(map(len, self.cells), default=0)

    def lines(self) -> Iterator[str]:
        if not self.height:
            return
        yield r"\begin{dependency}"
        yield rf"  \begin{{deptext}}[column sep=1em, nodes in empty cells, nodes={{{EVEN_LINES}}}]"
        for line in range(self.height):
            cells = [cell[line] if line < len(cell) else "" for cell in self.cells]
            gaps = self._gaps() if line == 0 else {}
            text = "".join(rf"{cell} \&{gaps.get(n, '')} " for n, cell in enumerate(cells[:-1], 1))
            yield rf"    {text}{cells[-1]} \\"
        yield r"  \end{deptext}"
        for command in *self.foot(), *self._upper_half(), *self.lower_half():
            yield "  " + command
        yield r"\end{dependency}"

    def word(self, column: int) -> str:
        return rf"\wordref{{{self.height}}}{{{self.numbers[column]}}}"

    def form(self, column: int) -> str:
        return rf"\wordref{{1}}{{{self.numbers[column]}}}"

    def _number(self, spot: Spot) -> int | None:
        return self.numbers.get(self.row.span(spot)[0])

    def _gaps(self) -> dict[int, str]:
        """The room to add after a column, where the label of an arc to the next word lacks it."""
        lacks = defaultdict[int, float](float)
        for edge in self.row.arcs:
            left, right = sorted(self._number(end) or 0 for end in edge.ends)
            if left and right == left + 1:
                words = (self._width(self.row.nodes[end], max) for end in edge.ends)
                lacks[left] = max(lacks[left], 0.8 * self._width(edge, sum) - sum(words) / 2)
        return {column: f"[{lack:.0f}ex]" for column, lack in lacks.items() if lack > 0.5}

    def _width(self, item: Item, combine: Callable[[list[int]], int]) -> int:
        """In characters, each of which is about an ex wide."""
        return combine([len(text) + 1 for text, _ in self.figure.texts(item)] or [0])

    def _upper_half(self) -> Iterator[str]:
        arcs = [edge for edge in self.row.upper if self._number(edge.ends[0])]
        levels = _stacked([_between(*map(self.row.span, edge.ends)) for edge in arcs])
        for edge in self.row.upper:
            if not self._number(edge.ends[0]):
                options = f"{_stroke(edge)}edge height={STEP * (max(levels, default=0) + 3)}ex"
                yield rf"\deproot[{options}]{{{self._number(edge.ends[1])}}}{{{self.label(edge)}}}"
        for edge, level in zip(arcs, levels, strict=True):
            yield self._depedge(edge, "", STEP * (level + 1))

    def lower_arc(self, edge: Item, source: Spot, target: Spot, depth: int) -> str:
        if source in self.row.bars or target in self.row.bars:
            return super().lower_arc(edge, source, target, depth)
        return self._depedge(edge, "edge below, ", depth)

    def _depedge(self, edge: Item, side: str, height: int) -> str:
        source, target = map(self._number, edge.ends)
        bare = "" if self.label(edge) else "hide label, "
        options = f"{side}{bare}{_stroke(edge)}edge height={height}ex"
        return rf"\depedge[{options}]{{{source}}}{{{target}}}{{{self.label(edge)}}}"


class _Forest(_Drawing):
    PACKAGE = "forest"

    def lines(self) -> Iterator[str]:
        children = defaultdict[int, list[int]](list)
        parents = {edge.ends[1]: edge.ends[0] for edge in self.row.branches}
        for key in sorted(self.row.nodes, key=lambda key: self.row.spans[key][0]):
            if key in self.row.keys or self.row.nodes[key].type == "phrase":
                children[parents.get(key, 0)].append(key)
        yield r"\begin{forest}"
        yield f"  for tree={{parent anchor=south, child anchor=north, {EVEN_LINES}}}"
        # The brackets hold one tree, so several hang from a node that is not drawn.
        stack = [(key, 1) for key in children[0]] if len(children[0]) == 1 else [(0, 1)]
        while stack:
            key, depth = stack.pop()
            stack += [(child, depth + 1) for child in reversed(children[key])]
            next_depth = stack[-1][1] if stack else 1
            yield "  " * depth + self._opening(key) + "]" * (depth - next_depth + 1)
        for command in *self.foot(), *self.lower_half():
            yield "  " + command
        yield r"\end{forest}"

    def word(self, column: int) -> str:
        return f"word{column}"

    def _opening(self, key: int) -> str:
        """A node, without its closing bracket. What is said of a word stands above its form."""
        if not key:
            return "[, phantom"
        if key not in self.row.keys:
            return f"[{{{self.label(self.row.nodes[key])}}}"
        form, *others = self.texts(self.row.nodes[key]) or [""]
        leaf = f"[{{{form}}}, tier=word, name={self.word(self.row.spans[key][0])}"
        return f"[{{{' '.join(others)}}} {leaf}]" if others else leaf


def _styled(text: Text, item: Item) -> str:
    words, style = text
    latex = FACES.get(style, "%s") % escaped(words)
    return rf"\textbf{{{latex}}}" if item.names is not None and style != MARKED else latex


def _stroke(edge: Item) -> str:
    """The options for the line of an edge, each with a comma after it."""
    return "dashed, " if edge.state == REMOVED else "very thick, " if edge.stands_out else ""


def _between(source: Span, target: Span) -> tuple[float, float]:
    """From the middle of one end of an arc to that of the other."""
    left, right = sorted([sum(source) / 2, sum(target) / 2])
    return left, max(right, left + 0.5)


def _stacked(spans: Sequence[tuple[float, float]]) -> list[int]:
    """The level of each arc. The shortest are nearest to the words."""
    levels = Levels()
    shortest_first = sorted(range(len(spans)), key=lambda n: spans[n][1] - spans[n][0])
    taken = {number: levels.take(*spans[number]) for number in shortest_first}
    return [taken[number] for number in range(len(spans))]
