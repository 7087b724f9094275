"""Graphs in any order, as after a shuffle, which no layout of a file can hold.

A copy has their facts, for queries. It is edited and written by way of the shards that they are
from, which have their text.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from logicgraph.formats.base import Converted, layout_as_read
from logicgraph.formats.keeping import keep, picked_by
from logicgraph.graph.arrays import Ids, ranges, repeat_numbers, run_starts
from logicgraph.graph.regrouping import Regrouped
from logicgraph.graph.sentences import sources_in
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import Excerpt, Part, assemble
from logicgraph.graph.symbols import Symbols


class Picks(NamedTuple):
    """Graphs in any order, which may repeat."""

    shards: Sequence[Shard]
    owners: Ids
    """For each, the place of its shard in `shards`."""
    graphs: Ids
    """For each, its number there."""

    def parts(self) -> Iterator[tuple[Part, Ids]]:
        """As few parts as hold them all, each beside the places of its graphs among the picks."""
        repeats = repeat_numbers([self.owners, self.graphs])  # a part has a graph only once
        order = np.lexsort([self.graphs, self.owners, repeats])
        starts = np.flatnonzero(run_starts(self.owners[order]) | run_starts(repeats[order]))
        return map(self._part, np.split(order, starts[1:]))

    def runs(self, begins: Ids) -> list[Part]:
        """The picks in order, cut where they step back, change shards, or one of `begins` is."""
        starts = np.flatnonzero(run_starts(self.owners) | (np.diff(self.graphs, prepend=0) <= 0))
        cuts = np.union1d(starts, begins)[1:]
        return [self._part(rows)[0] for rows in np.split(np.arange(len(self.graphs)), cuts)]

    def _part(self, rows: Ids) -> tuple[Part, Ids]:
        return Part(self.shards[self.owners[rows[0]]], self.graphs[rows]), rows


class _Assembled(Excerpt):
    """The layout of a copy before its graphs are put in order."""


def copied(picks: Picks) -> Shard:
    """One shard with the facts of the picks, of which there must be one at least."""
    parts, places = zip(*picks.parts(), strict=True)
    assembled = replace(assemble(parts, Symbols()), layout=_Assembled(parts))
    return keep(assembled, np.argsort(np.concatenate(places)))


def is_copy(shard: Shard) -> bool:
    layout = layout_as_read(shard)
    while isinstance(layout, Regrouped):
        layout = layout_as_read(layout.regrouping.shard)
    return isinstance(layout, _Assembled)


def originals(shard: Shard) -> Picks | None:
    """Where the graphs of a copy are from. None if it is no copy, is empty, or has been edited."""
    if not (shard.graph_count and is_copy(shard)):
        return None
    picks = _traced(shard, np.arange(shard.graph_count))
    return None if any(map(is_copy, picks.shards)) else picks


def _traced(shard: Shard, graphs: Ids) -> Picks:
    """Where some graphs are from, back to the last shards that were read or edited."""
    if picking := picked_by(shard):
        return _traced(picking.shard, picking.sources[graphs])
    if not isinstance(shard.layout, _Assembled):
        return Picks([shard], np.zeros(len(graphs), int), graphs)
    places, owners, numbers = dict[Shard, int](), list[Ids](), list[Ids]()
    for part in shard.layout.parts:
        picks = _traced(part.shard, part.graphs)
        new_places = np.array([places.setdefault(owner, len(places)) for owner in picks.shards])
        owners.append(new_places[picks.owners])
        numbers.append(picks.graphs)
    return Picks(list(places), np.concatenate(owners)[graphs], np.concatenate(numbers)[graphs])


def edited(copy: Shard, edit: Callable[[Shard], Shard], by_originals: bool) -> Shard:
    """A copy of what an edit makes of the originals, which so keep their text and their checks.

    Without `by_originals`, it is the facts that are edited, and later written as a conversion.
    """
    if not (picks := originals(copy) if by_originals else None):
        return edit(replace(copy, layout=Converted(copy.layout, copy.layout.format)))
    results, places = list[Shard](), list[Ids]()
    for part, rows in picks.parts():
        results.append(edit(before := keep(part.shard, part.graphs)))
        places.append(rows[sources_in(before, results[-1])])
    counts = np.array([result.graph_count for result in results])
    if not counts.any():
        return results[0]
    owners, graphs = ranges(np.zeros_like(counts), counts)
    order = np.argsort(np.concatenate(places), kind="stable")
    return copied(Picks(results, owners[order], graphs[order]))
