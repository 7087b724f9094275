"""The columns that are kept but are no facts: coreference, chunks, clauses, speakers and senses."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import polars as pl

from logicgraph.formats.roles.schemes import CONLL_2012, Scheme

SENSE, SPEAKER, COREFERENCE = 8, 9, -1
"""Columns of CoNLL-2012."""


def counts(scheme: Scheme, cells: pl.Series) -> dict[str, int]:
    """How much these columns hold, by noun. `cells` has a list for each word."""
    opened = sum(
        int(cells.list.get(column).str.count_matches("(", literal=True).sum())
        for column in bracket_columns(scheme)
    )
    if scheme != CONLL_2012:
        return {"chunk or clause": opened}
    senses, speakers = (int((cells.list.get(column) != "-").sum()) for column in (SENSE, SPEAKER))
    return {"coreference mention": opened, "word sense": senses, "speaker of words": speakers}


def bracket_columns(scheme: Scheme) -> list[int]:
    """The columns that may hold stretches of words."""
    if scheme.numbered:
        return [COREFERENCE] * scheme.trailing
    read = (scheme.word, scheme.tag, scheme.parse, scheme.lemma, scheme.sense, scheme.entity)
    return [column for column in range(scheme.roles) if column not in read]


def following(cells: Sequence[str], places: Sequence[int], count: int) -> list[str]:
    """A sentence's brackets after its words went to new `places` among `count`, or to -1.

    >>> following(["(3", "(4)", "3)"], [-1, -1, 0], 2)
    ['(3)', '-']
    >>> following(["(NP*", "*", "*)"], [0, 1, -1], 2)
    ['(NP*', '*)']
    """
    is_starred = "*" in cells[0]
    before, after = [list[str]() for _ in range(count)], [list[str]() for _ in range(count)]
    for label, first, last in _stretches(cells, is_starred):  # the inner come first
        if left := [place for place in places[first : last + 1] if place >= 0]:
            is_whole = len(left) == 1 and not is_starred
            before[min(left)].insert(0, f"({label})" if is_whole else f"({label}")
            after[max(left)] += [] if is_whole else [")" if is_starred else f"{label})"]
    sides = zip(before, after, strict=True)
    if is_starred:
        return ["".join([*opening, "*", *closing]) for opening, closing in sides]
    return ["|".join(opening + closing) or "-" for opening, closing in sides]


def _stretches(cells: Sequence[str], is_starred: bool) -> Iterator[tuple[str, int, int]]:
    """The label, the first word and the last. Mentions of different chains may cross."""
    opened: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for word, cell in enumerate(cells):
        for opens, label, closes in re.findall(r"(\(?)([^()*|]*)(\)?)", cell):
            stack = opened["" if is_starred else label]
            if opens:
                stack.append((label, word))
            if closes and stack:
                yield *stack.pop(), word
