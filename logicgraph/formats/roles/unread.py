"""The columns that are kept but are no facts: chunks, clauses, speakers and senses."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

import polars as pl

from logicgraph.formats.roles.schemes import CONLL_2012, Scheme

SENSE, SPEAKER = 8, 9
"""Columns of CoNLL-2012."""


def counts(scheme: Scheme, cells: pl.Series) -> dict[str, int]:
    """How much these columns hold, by noun. `cells` has a list for each word."""
    if scheme == CONLL_2012:
        senses, speakers = (int((cells.list.get(n) != "-").sum()) for n in (SENSE, SPEAKER))
        return {"word sense": senses, "speaker of words": speakers}
    columns = (cells.list.get(column) for column in bracket_columns(scheme))
    opened = sum(int(column.str.count_matches("(", literal=True).sum()) for column in columns)
    return {"chunk or clause": opened}


def bracket_columns(scheme: Scheme) -> list[int]:
    """The columns that may hold stretches of words."""
    if scheme.numbered:
        return []
    read = (scheme.word, scheme.tag, scheme.parse, scheme.lemma, scheme.sense, scheme.entity)
    return [column for column in range(scheme.roles) if column not in read]


def following(cells: Sequence[str], places: Sequence[int], count: int) -> list[str]:
    """A sentence's brackets after its words went to new `places` among `count`, or to -1.

    A stretch whose words have moved apart comes in pieces, so that no two can cross.

    >>> following(["(NP*", "*", "*)"], [0, 1, -1], 2)
    ['(NP*', '*)']
    >>> following(["(NP*", "*)", "(VP*", "*)"], [0, 2, 1, 3], 4)
    ['(NP*)', '(VP*)', '(NP*)', '(VP*)']
    """
    openings, closings = [""] * count, [""] * count
    # Old words are neighbours if only new ones stand between them.
    ranks = {place: rank for rank, place in enumerate(sorted(places))}
    for label, first, last in _stretches(cells):  # the inner come first
        left = sorted(place for place in places[first : last + 1] if place >= 0)
        for _, run in groupby(enumerate(left), lambda pair: ranks[pair[1]] - pair[0]):
            piece = [place for _, place in run]
            openings[piece[0]] = f"({label}{openings[piece[0]]}"
            closings[piece[-1]] += ")"
    return [f"{opening}*{closing}" for opening, closing in zip(openings, closings, strict=True)]


def _stretches(cells: Sequence[str]) -> Iterator[tuple[str, int, int]]:
    """The label, the first word and the last."""
    opened: list[tuple[str, int]] = []
    for word, cell in enumerate(cells):
        for opens, label, closes in re.findall(r"(\(?)([^()*]*)(\)?)", cell):
            if opens:
                opened.append((label, word))
            if closes and opened:
                yield *opened.pop(), word
