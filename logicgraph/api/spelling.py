"""Tells an attribute that a node or an edge happens to lack from one that nothing has."""

from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches
from functools import lru_cache

from logicgraph.engine.derived import spellings
from logicgraph.errors import SpellingWarning, nearest, warn
from logicgraph.explaining.typos import NEAR_A_COLUMN, TAGS
from logicgraph.formats.documents import SENTENCE
from logicgraph.graph.shard import Shard
from logicgraph.language.core import is_derived

ELSEWHERE = {
    "deprel": "edge.label",
    "dep_": "edge.label",
    "deps": "incoming",
    "parent": "head",
    "text": "form, or words",
    "pos": "upos",
    "pos_": "upos",
    "tag_": "xpos",
    "ord": "id",
    "subtree": "children",
    "descendants": "children",
}
"""The members that a word has in other tools, and what it has here instead."""


def with_known_names(shards: Iterable[Shard]) -> list[Shard]:
    """The shards of a corpus in memory, each of which knows the attributes of all."""
    held = list(shards)
    names = frozenset[str]().union(*(s.attributes for s in held), *(s.known or () for s in held))
    return [shard if shard.known == names else replace(shard, known=names) for shard in held]


def check_name(shard: Shard, name: str) -> None:
    """Warn if the corpus is sure to have no such attribute."""
    if name in shard.attributes or name == SENTENCE or is_derived(name):
        return
    if message := _complaint(name, shard.known):
        warn(SpellingWarning(message))


@lru_cache(maxsize=256)
def _complaint(name: str, known: frozenset[str] | None) -> str | None:
    near = ELSEWHERE.get(name)
    if known is None:  # other shards may have any name, so only the usual slips count
        slips = get_close_matches(name, TAGS, n=1, cutoff=NEAR_A_COLUMN) if name.islower() else []
        if name in TAGS or not (near := near or next(iter(slips), None)):
            return None
        return f"the attribute {name} occurs nowhere in this piece; did you mean {near}?"
    if spellings(name, known)[0] in known:
        return None
    near = near or (f'["misc.{name}"]' if f"misc.{name}" in known else nearest(name, known))
    hint = f"; did you mean {near}?" if near else ""
    return f"the attribute {name} occurs nowhere in the corpus{hint}"
