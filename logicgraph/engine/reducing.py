"""What an aggregate makes of its matches, on whole columns."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.engine.values import MAX_VALUE_BYTES, Values
from logicgraph.errors import LimitError
from logicgraph.graph.arrays import Ids, scatter
from logicgraph.graph.shard import EDGE, Shard
from logicgraph.language.core import Aggregate, Variable

REDUCERS = {"min": np.fmin, "max": np.fmax}


def reduced(
    atom: Aggregate, shard: Shard, matches: Mapping[Variable, Ids], groups: Ids, count: int
) -> Ids:
    """The result for each of so many groups, or 0. `groups` has the group of each match."""
    values = Values(shard, matches, len(groups))
    if atom.function == "concat":
        texts = values.composed(atom.value)
        order = joining_order(shard, groups, [matches[name] for name in atom.order], texts)
        return _joined(shard, groups.take(order), texts.take(order), atom.separator, count)
    numbers = values.numbers(atom.value)
    if atom.function in REDUCERS:
        results = np.full(count, np.nan)
        REDUCERS[atom.function].at(results, groups, numbers)
    else:
        results = np.bincount(groups, np.nan_to_num(numbers), count)
    return shard.symbols.from_numbers(results)


def joining_order(shard: Shard, groups: Ids, objects: Sequence[Ids], texts: Ids) -> Ids:
    """The rows that have a text: by group, by the place of each object, and then by the text."""
    keys = [groups, *_places(shard, objects), shard.symbols.alphabetical(texts)]
    order = np.lexsort(keys[::-1])
    return order[texts.take(order) > 0]


def _places(shard: Shard, objects: Sequence[Ids]) -> Iterator[Ids]:
    """Keys that sort objects as they are written. An edge follows its target."""
    for column in objects:
        is_edge = shard.kind.take(column) == EDGE
        nodes = np.where(is_edge, shard.target.take(column), column)
        yield np.where(column > 0, shard.order.rank(nodes), -1)
        yield column * is_edge


def _joined(shard: Shard, groups: Ids, texts: Ids, separator: str, count: int) -> Ids:
    """The texts of each group as one, which is empty if it has none."""
    symbols = shard.symbols
    strings = symbols.decode(texts)
    gap = len(separator.encode())
    sizes = np.bincount(groups, strings.str.len_bytes().to_numpy() + gap) - gap
    if sizes.max(initial=0) > MAX_VALUE_BYTES:
        raise LimitError(f"a computed value is longer than {MAX_VALUE_BYTES:,} bytes")
    frame = pl.DataFrame({"group": groups, "text": strings})
    frame = frame.group_by("group").agg(pl.col("text").str.join(separator))
    joined = scatter(frame["group"].to_numpy(), symbols.encode(frame["text"]), count)
    return symbols.composed(np.where(joined > 0, joined, symbols.add("")))
