"""A figure arranged along its row of words: what stands above them, and what below."""

from typing import NamedTuple, TypeAlias

from logicgraph.view.pictures.figures import ANCHORS, Figure, Item

Span: TypeAlias = tuple[int, int]
"""The first and last column."""
Spot: TypeAlias = int | Span
"""Where an arc ends: at the node with this key, or at a stretch of words."""


class Arc(NamedTuple):
    edge: Item
    source: Spot
    target: Spot


class Levels:
    """Stacks stretches of the x axis, each one level beyond all earlier ones that it overlaps.

    >>> levels = Levels()
    >>> levels.take(0, 10), levels.take(10, 20), levels.take(5, 15)
    (0, 0, 1)
    """

    def __init__(self) -> None:
        self._taken: list[tuple[float, float, int]] = []

    def take(self, left: float, right: float) -> int:
        overlapped = [level for start, end, level in self._taken if start < right and left < end]
        level = max(overlapped, default=-1) + 1
        self._taken.append((left, right, level))
        return level


class Row:
    """The nodes that cover no others stand in a row, one in each column. `keys` has them.

    Above is the tree: the `branches` of phrases, or else the `upper` arcs of dependencies. Below
    are `bars` for what covers words, the shortest first, and the `lower` arcs of all other edges.
    """

    def __init__(self, figure: Figure) -> None:
        self.nodes, edges = figure.parts()
        self.branches, anchors, self.arcs = self._sorted(edges)
        self.keys, self.spans = self._placed([edge.ends for edge in [*self.branches, *anchors]])
        in_row = set(self.keys)
        self.upper: list[Item] = []
        self.lower: list[Arc] = []
        for edge in self.arcs:
            source, target = edge.ends
            if not self.branches and edge.type == "dep" and {source, target} <= in_row:
                self.upper.append(edge)
            else:
                self.lower.append(Arc(edge, source, self._stretch(edge) or target))
        spots: list[Spot] = [edge.ends[0] for edge in anchors]
        spots += [spot for arc in self.lower for spot in (arc.source, arc.target)]
        self.bars = [spot for spot in dict.fromkeys(spots) if spot not in in_row]
        self.bars.sort(key=lambda bar: self.span(bar)[1] - self.span(bar)[0])

    def span(self, spot: Spot) -> Span:
        return self.spans[spot] if isinstance(spot, int) else spot

    def named_by(self, bar: Spot) -> Item | None:
        """The node whose label stands at a bar. A phrase has its label in the tree."""
        node = self.nodes[bar] if isinstance(bar, int) else None
        return node if node and node.type != "phrase" else None

    def _sorted(self, edges: list[Item]) -> tuple[list[Item], list[Item], list[Item]]:
        """The branches of the phrase tree, the anchors that bars stand for, and the arcs."""
        branches, anchors, arcs = [], [], []
        for edge in edges:
            source = self.nodes[edge.ends[0]]
            if edge.type == "child" and source.type == "phrase":
                branches.append(edge)
            elif edge.type in ANCHORS and source.type != "word":
                anchors.append(edge)
                if edge.names:  # its variable has to be written somewhere
                    arcs.append(edge)
            else:
                arcs.append(edge)
        return branches, anchors, arcs

    def _placed(self, covers: list[tuple[int, ...]]) -> tuple[list[int], dict[int, Span]]:
        """The nodes that cover no others, and the columns of all."""
        covering = {source for source, _ in covers}
        keys = [key for key in self.nodes if key not in covering]
        spans = {key: (column, column) for column, key in enumerate(keys)}
        while True:
            known = dict(spans)
            for source, target in reversed(covers):
                if target in spans:
                    columns = *spans[target], *spans.get(source, ())
                    spans[source] = min(columns), max(columns)
            if spans == known:
                break
        for key in [key for key in self.nodes if key not in spans]:  # they cover each other
            spans[key] = len(keys), len(keys)
            keys.append(key)
        return keys, spans

    def _stretch(self, edge: Item) -> Span | None:
        """The columns of the words from an edge's `start` to its `end`, if it has those."""
        start, end = (edge.attributes.get(name, "") for name in ("start", "end"))
        if not (start.isdecimal() and end.isdecimal()):
            return None
        columns = [n for n, key in enumerate(self.keys) if self.nodes[key].type == "word"]
        covered = columns[int(start) : int(end)]
        return (covered[0], covered[-1]) if covered else None
