"""Places the nodes of any graph in layers, so that edges point down (Sugiyama and others 1981).

Every second layer is for nodes, and those between are for the labels of edges. An edge is a chain
of *spots*, one in each layer that it passes, which take up room as nodes do.
"""

from bisect import bisect, insort
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from statistics import fmean

SWEEPS, MOST_WORK = 8, 20_000
"""The spots are sorted so often, unless the sweeps times the spots would be more than that."""
BARE = 10.0
"""The width of a spot without a label."""


class Layering:
    """Spots are numbered from 0, the nodes first. `chains` has those of each edge, source first."""

    def __init__(
        self, widths: Sequence[float], edges: Sequence[tuple[int, int]], labels: Sequence[float]
    ) -> None:
        """`widths` has that of each node, and `labels` that of the label of each edge."""
        self.widths = list(widths)
        self.layer = [2 * depth for depth in _depths(len(widths), edges)]
        self.chains = [self._chain(*ends, width) for ends, width in zip(edges, labels, strict=True)]
        self._above, self._below = (
            defaultdict[int, list[int]](list),
            defaultdict[int, list[int]](list),
        )
        for first, second in (pair for chain in self.chains for pair in pairwise(chain)):
            upper, lower = sorted((first, second), key=self.layer.__getitem__)
            self._below[upper].append(lower)
            self._above[lower].append(upper)
        self._sweeps = min(SWEEPS, MOST_WORK // max(len(self.layer), 1))
        self.rows = self._ordered()
        self.x = self._placed()

    def _chain(self, source: int, target: int, label: float) -> list[int]:
        """Add the spots of an edge. The label is at the one after the source."""
        start, end = self.layer[source], self.layer[target]
        way = 1 if start <= end else -1
        layers = range(start + way, end, way) or [start + 1]  # a loop hangs below its node
        spots = range(len(self.layer), len(self.layer) + len(layers))
        self.layer += layers
        self.widths += [max(label, BARE), *[BARE] * (len(layers) - 1)]
        return [source, *spots, target]

    def _ordered(self) -> list[list[int]]:
        """The spots of each layer from the left: depth first, then sorted by their neighbours."""
        rows: list[list[int]] = [[] for _ in range(max(self.layer, default=0) + 1)]
        stack, seen = list(reversed(range(len(self.layer)))), set()
        while stack:
            if (spot := stack.pop()) not in seen:
                seen.add(spot)
                rows[self.layer[spot]].append(spot)
                stack += reversed(self._below[spot] + self._above[spot])
        orders = [[list(row) for row in rows]]
        for sweep in range(self._sweeps):
            places: dict[int, float] = {}
            neighbours = self._below if sweep % 2 else self._above
            for row in rows[:: -1 if sweep % 2 else 1]:
                linked = [spot for spot in row if neighbours[spot]]
                moved = iter(sorted(linked, key=lambda s: fmean(places[n] for n in neighbours[s])))
                row[:] = [next(moved) if neighbours[spot] else spot for spot in row]
                places |= {spot: place for place, spot in enumerate(row)}
            orders.append([list(row) for row in rows])
        return min(orders, key=self._crossings) if self._sweeps else rows

    def _crossings(self, rows: list[list[int]]) -> int:
        places, count = {spot: place for row in rows for place, spot in enumerate(row)}, 0
        for row in rows:
            ends: list[int] = []
            for end in (
                end for spot in row for end in sorted(map(places.__getitem__, self._below[spot]))
            ):
                count += len(ends) - bisect(ends, end)
                insort(ends, end)
        return count

    def _placed(self) -> dict[int, float]:
        """The x of each spot's middle. Each is drawn towards its neighbours, again and again."""
        x: dict[int, float] = defaultdict(float)
        for sweep in range(4 * self._sweeps + 1):
            for row in self.rows[:: -1 if sweep % 2 else 1]:
                wishes = [fmean(x[n] for n in self._above[s] + self._below[s] or [s]) for s in row]
                x |= zip(row, _apart(wishes, [self.widths[spot] for spot in row]), strict=True)
        left = min((x[spot] - self.widths[spot] / 2 for spot in x), default=0)
        return {spot: middle - left for spot, middle in x.items()}


def _depths(count: int, edges: Sequence[tuple[int, int]]) -> list[int]:
    """The depth of each node, by the longest path to it, without the edges that close a cycle."""
    children = defaultdict[int, list[int]](list)
    for source, target in edges:
        children[source].append(target)
    order = _top_down(count, children)
    ranks, depths = {node: rank for rank, node in enumerate(order)}, [0] * count
    below = {node: [c for c in children[node] if ranks[c] > ranks[node]] for node in order}
    for node in order:
        for child in below[node]:
            depths[child] = max(depths[child], depths[node] + 1)
    lower = {child for nodes in below.values() for child in nodes}
    for node in reversed(order):  # a node without a head comes down to its children
        if below[node] and node not in lower:
            depths[node] = min(depths[child] for child in below[node]) - 1
    return depths


def _top_down(count: int, children: Mapping[int, list[int]]) -> list[int]:
    """The nodes in the reverse of the order in which a depth-first search is done with them."""
    done, seen = [], set()
    stack = [(-1, iter(range(count)))]
    while stack:
        _, rest = stack[-1]
        if (child := next((child for child in rest if child not in seen), None)) is None:
            done.append(stack.pop()[0])
        else:
            seen.add(child)
            stack.append((child, iter(children[child])))
    return done[-2::-1]


def _apart(wishes: Sequence[float], widths: Sequence[float]) -> list[float]:
    """The places nearest to the wishes at which things of these widths, in order, do not overlap.

    Neighbours that push against each other become one block, which stands at their mean wish.

    >>> _apart([0, 0, 50], [10, 10, 10])
    [-5.0, 5.0, 50.0]
    """
    offsets = [end - width / 2 for end, width in zip(accumulate(widths), widths, strict=True)]
    blocks: list[tuple[float, int]] = []
    for wish, offset in zip(wishes, offsets, strict=True):
        total, size = wish - offset, 1
        while blocks and blocks[-1][0] / blocks[-1][1] > total / size:
            earlier, earlier_size = blocks.pop()
            total, size = total + earlier, size + earlier_size
        blocks.append((total, size))
    shifts = (total / size for total, size in blocks for _ in range(size))
    return [shift + offset for shift, offset in zip(shifts, offsets, strict=True)]
