"""Features in words, and which of them only repeat another."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple, TypeAlias

from logicgraph.learning.encoding.names import gist

Weighted: TypeAlias = list[tuple[str, float]]
"""Features in words, each with its weight."""


class Worded(NamedTuple):
    """A feature in words."""

    words: str
    weight: float
    fingerprint: float
    """Equal for the features that the examples do not tell apart."""
    is_declared: bool


def with_their_firsts(strongest_first: Iterable[Worded]) -> Iterator[tuple[Worded, Worded]]:
    """Each feature beside the first that says the same, which may be itself.

    Among equally strong ones, the task's own feature comes first, and then the shortest.
    """
    firsts: dict[str | float, Worded] = {}
    for _, equals in groupby(strongest_first, lambda feature: feature.weight):
        for feature in sorted(equals, key=lambda f: (not f.is_declared, len(f.words), f.words)):
            keys = feature.fingerprint, gist(feature.words)
            first = next((firsts[key] for key in keys if key in firsts), feature)
            for key in keys:
                firsts.setdefault(key, first)
            yield feature, first


def feature_lines(speaking_for: Weighted, speaking_against: Weighted) -> Iterator[str]:
    for title, features in ("for", speaking_for), ("against", speaking_against):
        yield from (f"  {title:7}  {weight:+.2f}  {words}" for words, weight in features)
