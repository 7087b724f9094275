"""Explains a value by values near it: `obl:on` is the old label, a colon and a child's lemma."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from logicgraph.language.core import Apply, Constant, Expression, Get
from logicgraph.learning.mining.patterns import PatternBuilder

FARTHEST = 2
"""The most edges from the pattern to a value that is read."""
MOST_TEMPLATES = 40
MOST_PIECES = 12
PIECE = re.compile(r"[^:@_|=+-]+|.", re.DOTALL)
"""A value is cut into separators and what lies between them."""
READ_LETTERS = "CFGIJKL"


@dataclass(frozen=True)
class Reading:
    """An attribute of an object, which `path` leads to from the pattern."""

    path: tuple[int, ...]
    item: int
    name: str
    lowered: bool


@dataclass(frozen=True)
class Template:
    """A way to write a value that reads at least one attribute, such as `"obl:{C.lemma}"`."""

    builder: PatternBuilder
    """The objects of the pattern, extended by the paths to what is read."""
    parts: tuple[Reading | str, ...]

    @property
    def value(self) -> Expression:
        return concatenation(
            self._field(part) if isinstance(part, Reading) else part for part in self.parts
        )

    @property
    def edges_read(self) -> list[int]:
        """The edges that are read, whose labels the pattern should therefore leave open."""
        items = [part.item for part in self.parts if isinstance(part, Reading)]
        return [item for item in items if item in self.builder.edges]

    @property
    def is_copy(self) -> bool:
        """Whether it is one field amid plain text, in which nothing else looks like a field."""
        return sum(isinstance(part, Reading) or "{" in part for part in self.parts) == 1

    def _field(self, reading: Reading) -> Get | Apply:
        attribute = Get(self.builder.variables[reading.item], reading.name)
        return Apply("lower", (attribute,)) if reading.lowered else attribute


def concatenation(parts: Iterable[str | Get | Apply]) -> Expression:
    """A quoted string of literal text and fields. Adjacent texts become one.

    >>> concatenation(["obl", ":", Get("C", "lemma")]).arguments
    (Constant(text='obl:'), Get(object='C', name='lemma'))
    """
    pieces: list[Expression] = []
    for part in parts:
        if not isinstance(part, str):
            pieces.append(part)
        elif pieces and isinstance(last := pieces[-1], Constant):
            pieces[-1] = Constant(last.text + part)
        else:
            pieces.append(Constant(part))
    return Apply("concat", tuple(pieces))


def templates(builder: PatternBuilder, name: str, value: str, farthest: int) -> Iterator[Template]:
    """The templates that give this value of an attribute, from what is near the pattern."""
    pieces = PIECE.findall(value)
    if len(pieces) > MOST_PIECES:
        return
    stretches = {
        "".join(pieces[start:end]) for end in range(len(pieces) + 1) for start in range(end)
    }
    wanted = {stretch for stretch in stretches if any(map(str.isalnum, stretch))}
    readings = _readings(builder, wanted, name == "label", farthest)
    for parts in islice(_segmentations(pieces, readings), MOST_TEMPLATES):
        if paths := [part.path for part in parts if isinstance(part, Reading)]:
            edges = [edge for path in paths for edge in path]
            yield Template(builder.extended(edges, READ_LETTERS), parts)


def _readings(
    builder: PatternBuilder, wanted: Collection[str], is_label: bool, farthest: int
) -> dict[str, list[Reading]]:
    """For each wanted string, the nearest places where it can be read."""
    readings: dict[str, list[Reading]] = {}
    for paths in _rings(builder, farthest):
        nearer = set(readings)
        for item, path in paths.items():
            for name, text in builder.left.attributes(item).items():
                if text not in wanted and text.lower() not in wanted:
                    continue
                # A form is capitalised wherever it starts a sentence, so a label takes it lowered.
                lowered = text not in wanted or (name == "form" and is_label and text.islower())
                read = text.lower() if lowered else text
                if read in wanted and read not in nearer:
                    readings.setdefault(read, []).append(Reading(path, item, name, lowered))
    return readings


def _rings(builder: PatternBuilder, farthest: int) -> Iterator[dict[int, tuple[int, ...]]]:
    """The objects at each distance from the pattern, from 0 on, with the paths to them."""
    left = builder.left
    ring: dict[int, tuple[int, ...]] = dict.fromkeys(builder.variables, ())
    reached = set(ring)
    yield ring
    for _ in range(farthest):
        nodes = [(item, path) for item, path in ring.items() if not left.is_edge(item)]
        ring = {}
        for node, path in nodes:
            for edge in left.edges_at(node):
                for item in edge, left.across(edge, node):
                    if item not in reached:
                        reached.add(item)
                        ring[item] = (*path, edge)
        yield ring


def _segmentations(
    pieces: Sequence[str], readings: Mapping[str, Sequence[Reading]]
) -> Iterator[tuple[Reading | str, ...]]:
    """The ways to cover the pieces. Long readings come first, and literal text last."""
    if not pieces:
        yield ()
        return
    for end in range(len(pieces), 0, -1):
        for reading in readings.get("".join(pieces[:end]), ()):
            yield from ((reading, *rest) for rest in _segmentations(pieces[end:], readings))
    yield from ((pieces[0], *rest) for rest in _segmentations(pieces[1:], readings))
