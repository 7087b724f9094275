"""Cuts a corpus into parts that fit in memory, each of which is audited by itself."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from logicgraph.engine.derived import column_of, is_item
from logicgraph.graph.arrays import Ids
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import Part, assemble
from logicgraph.graph.symbols import Symbols

PART_WORDS = 400_000
"""The last part may be half as large again, so that none is too small to judge by."""
COLUMNS = ("type", "form", "lemma", "upos", "xpos", "feats", "label")
"""The attributes of a part that are no features."""


def parts_of(shards: Iterable[Shard]) -> Iterator[Shard]:
    """The sentences in order, with only the attributes that an audit reads."""
    waiting: list[Part] = []
    for shard in shards:
        waiting.append(Part(_trimmed(shard), np.arange(shard.graph_count)))
        while sum(_sizes(part).sum() for part in waiting) > 1.5 * PART_WORDS:
            taken, waiting = _split(waiting)
            yield assemble(taken, Symbols())
    if waiting:
        yield assemble(waiting, Symbols())


def _trimmed(shard: Shard) -> Shard:
    """Only a shard's own layout knows which attributes are features, and a part has none."""
    features = [name for name in shard.attributes if is_item(shard, name, "feats")]
    columns = {name: column_of(shard, name) for name in (*COLUMNS, *features)}
    return replace(shard, attributes=columns)


def _sizes(part: Part) -> Ids:
    shard = part.shard
    return np.bincount(shard.graph[shard.words], minlength=shard.graph_count)[part.graphs]


def _split(parts: list[Part]) -> tuple[list[Part], list[Part]]:
    """The sentences that begin within the first `PART_WORDS` words, and the others."""
    taken, left, before = [], [], 0
    for part in parts:
        sizes = _sizes(part)
        is_early = before + np.cumsum(sizes) - sizes < PART_WORDS
        before += int(sizes.sum())
        if is_early.any():
            taken.append(Part(part.shard, part.graphs[is_early]))
        if not is_early.all():
            left.append(Part(part.shard, part.graphs[~is_early]))
    return taken, left
