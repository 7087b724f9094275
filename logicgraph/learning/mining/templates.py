"""Explains a value by values near it: `obl:on` is the old label, a colon and a child's lemma."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from logicgraph.language import quoting
from logicgraph.learning.mining.patterns import Pattern

FARTHEST = 2
"""Edges from the pattern to a value that is read."""
MOST_TEMPLATES = 40
MOST_PIECES = 12
PIECE = re.compile(r"[^:@_|=+-]+|.", re.DOTALL)


@dataclass(frozen=True)
class Reading:
    """An attribute of an object, which `path` leads to from the pattern."""

    path: tuple[int, ...]
    item: int
    name: str
    lowered: bool


@dataclass(frozen=True)
class Template:
    pattern: Pattern
    """Extended by the paths to what is read."""
    text: str
    labels_read: tuple[int, ...]
    """The edges whose label it copies, which the pattern should therefore leave open."""


def templates(pattern: Pattern, name: str, value: str, farthest: int) -> Iterator[Template]:
    """Ways to write the value of an attribute that read at least one attribute."""
    pieces = PIECE.findall(value)
    if len(pieces) > MOST_PIECES:
        return
    stretches = {"".join(pieces[a:b]) for b in range(len(pieces) + 1) for a in range(b)}
    readings = _readings(
        pattern, {s for s in stretches if any(map(str.isalnum, s))}, name == "label", farthest
    )
    for parts in islice(_spellings(pieces, readings), MOST_TEMPLATES):
        read = [part for part in parts if isinstance(part, Reading)]
        if not read:
            continue
        extended = pattern.copy()
        extended.extend((edge for reading in read for edge in reading.path), "CFGIJKL")
        text = "".join(
            _field(extended, part) if isinstance(part, Reading) else quoting.literal(part)
            for part in parts
        )
        edges = tuple(reading.item for reading in read if reading.item in extended.edges)
        yield Template(extended, quoting.template(text), edges)


def _field(pattern: Pattern, reading: Reading) -> str:
    attribute = quoting.attribute(pattern.names[reading.item], reading.name)
    return f"{{lower({attribute})}}" if reading.lowered else f"{{{attribute}}}"


def _readings(
    pattern: Pattern, wanted: set[str], is_label: bool, farthest: int
) -> dict[str, list[Reading]]:
    """For each wanted string, the nearest places where it can be read."""
    left, found = pattern.left, dict[str, list[Reading]]()
    reached: dict[int, tuple[int, ...]] = dict.fromkeys(pattern.names, ())
    frontier = list(reached)
    for distance in range(farthest + 1):
        nearer = set(found)
        for item in frontier:
            for name, text in left.attributes(item).items():
                if text not in wanted and text.lower() not in wanted:
                    continue
                # A form is capitalised wherever it starts a sentence, so a label takes it lowered.
                lowered = text not in wanted or (name == "form" and is_label and text.islower())
                spelling = text.lower() if lowered else text
                if spelling in wanted and spelling not in nearer:
                    found.setdefault(spelling, []).append(
                        Reading(reached[item], item, name, lowered)
                    )
        if distance < farthest:
            nodes, frontier = [item for item in frontier if not left.is_edge(item)], []
            for node in nodes:
                for edge in left.edges_at(node):
                    for item in edge, left.across(edge, node):
                        if item not in reached:
                            reached[item] = (*reached[node], edge)
                            frontier.append(item)
    return found


def _spellings(
    pieces: Sequence[str], readings: dict[str, list[Reading]]
) -> Iterator[tuple[Reading | str, ...]]:
    """Long readings come first, and literal text last."""
    if not pieces:
        yield ()
        return
    for end in range(len(pieces), 0, -1):
        for reading in readings.get("".join(pieces[:end]), ()):
            yield from ((reading, *rest) for rest in _spellings(pieces[end:], readings))
    yield from ((pieces[0], *rest) for rest in _spellings(pieces[1:], readings))
