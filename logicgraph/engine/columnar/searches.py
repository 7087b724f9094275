"""Runs a `Lookup`: its candidates are sorted, so that those of each row are a range."""

from typing import NamedTuple

import numpy as np

from logicgraph.engine.answers import GRAPH
from logicgraph.engine.columnar.bindings import Bindings
from logicgraph.engine.columnar.lookups import Barrier, Lookup, Place, Window
from logicgraph.engine.selections import passing
from logicgraph.engine.values import Values
from logicgraph.graph.arrays import Floats, Ids, equal_ranges, run_starts
from logicgraph.graph.shard import NODE, Shard
from logicgraph.language.core import Expression

SLACK = 1e-9
"""A window is wider by this share, since computed numbers are rounded."""


class Ranges(NamedTuple):
    """Candidates, and the range of them that belongs to each row of a table."""

    candidates: Ids
    starts: Ids
    stops: Ids
    is_exact: bool
    """Whether all of them are within the windows."""


def look_up(shard: Shard, table: Bindings, lookup: Lookup) -> Bindings:
    """Each row once for each of its candidates."""
    candidates, starts, stops, is_exact = _ranges(shard, table, lookup)
    lengths = (stops - starts).clip(0, lookup.enough if is_exact else None)
    table, places = table.expand(starts, lengths)
    return table.bind(lookup.node, candidates.take(places))


def _ranges(shard: Shard, table: Bindings, lookup: Lookup) -> Ranges:
    candidates = _candidates(shard, lookup)
    found = Bindings(len(candidates), {lookup.node: candidates})
    keys = [Values(shard, found, found.count).composed(value) for value, _ in lookup.keys]
    measures = [_number(shard, found, window.measure) for window in lookup.windows]
    rows = np.flatnonzero(np.all([candidates, *keys, *map(np.isfinite, measures)], axis=0))
    if not len(rows):
        nowhere = np.zeros(table.count, int)
        return Ranges(candidates, nowhere, nowhere, True)
    keys = [key.take(rows) for key in (shard.graph.take(candidates), *keys)]
    values = Values(shard, table, table.count)
    probes = [table[GRAPH], *(values.composed(value) for _, value in lookup.keys)]
    order, starts, lengths = equal_ranges(probes, keys)
    groups = np.cumsum(np.any([run_starts(key.take(order)) for key in keys], axis=0))
    rows, stops, is_exact = rows.take(order), starts + lengths, True
    group_of_row = groups.take(starts, mode="clip")
    for window, measure in zip(lookup.windows, measures, strict=True):
        distinct, steps = np.unique(measure.take(rows), return_inverse=True)
        # A group and a measure become one number, which mostly ascends through the candidates.
        steps, base = steps + groups * len(distinct), group_of_row * len(distinct)
        is_exact &= bool((steps[1:] >= steps[:-1]).all())
        edges = base + np.searchsorted(distinct, _limits(shard, table, window))
        if window.is_upper:  # all after the last that is low enough are too high
            lowest_ahead = np.minimum.accumulate(steps[::-1])[::-1]
            stops = np.minimum(stops, np.searchsorted(lowest_ahead, edges))
        else:
            starts = np.maximum(starts, np.searchsorted(np.maximum.accumulate(steps), edges))
    return Ranges(candidates.take(rows), starts, stops, is_exact)


def _candidates(shard: Shard, lookup: Lookup) -> Ids:
    """The objects that pass the tests, in the order in which they begin, or else end."""
    objects, order = passing(shard, shard.objects, lookup.tests), shard.order
    by_end = all(window.is_upper for window in lookup.windows)
    nodes = np.where(shard.kind.take(objects) == NODE, objects, shard.target.take(objects))
    ranks = order.rightmost(nodes) if by_end else order.leftmost(nodes)
    return objects.take(np.argsort(ranks, kind="stable"))


def _limits(shard: Shard, table: Bindings, window: Window) -> Floats:
    terms = [sign * _number(shard, table, number) for sign, number in window.limit]
    slack = SLACK * np.minimum(1 + np.sum(np.abs(terms), axis=0), np.finfo(float).max)
    limits: Floats = np.sum(terms, axis=0) + (slack if window.is_upper else -slack)
    return limits


def _number(shard: Shard, table: Bindings, number: Expression | Place | Barrier) -> Floats:
    """A number for each row, or NaN."""
    if isinstance(number, Barrier):
        return _barrier(shard, table, number)
    if not isinstance(number, Place):
        return Values(shard, table, table.count).numbers(number)
    nodes = table[number.node]
    return np.where(shard.kind.take(nodes) == NODE, number.scale(shard.order, nodes), np.nan)


def _barrier(shard: Shard, table: Bindings, barrier: Barrier) -> Floats:
    """The far end of the nearest few nodes that may not stand between, of which one surely does."""
    candidates, starts, stops, is_exact = _ranges(shard, table, barrier.between)
    count, order = barrier.between.enough or 1, shard.order
    beyond = float(len(shard.nodes) if barrier.is_upper else -1)
    if not (is_exact and len(candidates)):
        return np.full(table.count, beyond)
    firsts = starts if barrier.is_upper else stops - count
    nearest = candidates.take(firsts[:, None] + np.arange(count), mode="clip")
    ends = order.rightmost(nearest).max(1) if barrier.is_upper else order.leftmost(nearest).min(1)
    return np.where(stops - starts >= count, ends, beyond)
