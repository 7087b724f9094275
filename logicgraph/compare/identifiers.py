"""Pairs the sentences of two corpora by their `sent_id`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from logicgraph.compare.alignment import differ_in_words
from logicgraph.compare.positions import Stretch, are_alike, letters
from logicgraph.errors import Place
from logicgraph.graph.arrays import Ids, Mask, concatenate, mask_of
from logicgraph.graph.shard import Fault, Shard
from logicgraph.graph.slicing import Part, assemble, select
from logicgraph.graph.symbols import Symbols


def whole(shard: Shard) -> Part:
    return Part(shard, np.arange(shard.graph_count))


def ids_of(parts: Sequence[Part]) -> pl.Series:
    """The `sent_id` of each sentence, or null."""
    ids = (part.shard.comment("sent_id").gather(part.graphs) for part in parts)
    return pl.concat([pl.Series(dtype=pl.String), *ids])


class Namesakes(NamedTuple):
    """The sentences of a left shard that have a namesake on the right, and those namesakes."""

    left: Shard
    right: Shard
    numbers: Ids
    """The place of each right sentence in its corpus."""
    changed: Ids
    """The pairs whose words differ."""

    def unlike(self) -> Mask:
        """The pairs that are not even versions of one sentence."""
        graphs = [
            graph
            for graph in self.changed.tolist()
            if not are_alike(letters(self.left, graph), letters(self.right, graph))
        ]
        return mask_of(np.array(graphs, int), len(self.numbers))

    def where(self, wanted: Mask) -> "Namesakes":
        if wanted.all():
            return self
        graphs = np.flatnonzero(wanted)
        changed = np.flatnonzero(mask_of(self.changed, len(wanted))[wanted])
        left, right = select(self.left, graphs), select(self.right, graphs)
        return Namesakes(left, right, self.numbers[graphs], changed)


class IdJoin:
    """Some stretches, joined by ids that are unique on each side. The first is at `start`."""

    def __init__(self, stretches: Sequence[Stretch], start: int) -> None:
        self._start, self._respelled = start, stretches[0].respelled
        self._lefts = [whole(stretch.left) for stretch in stretches]
        self._rights = [part for stretch in stretches for part in stretch.right_parts]
        right_ids = ids_of(self._rights)
        places = pl.int_range(len(right_ids), eager=True)
        self._partners = (
            ids_of(self._lefts).replace_strict(right_ids, places, default=-1).to_numpy()
        )
        """For each left sentence, the place of its namesake among the right ones, or -1."""
        self._right_count = len(right_ids)

    @property
    def left_only(self) -> list[Part]:
        return _chosen(self._lefts, self._partners < 0)

    @property
    def right_only(self) -> list[Part]:
        taken = mask_of(self._partners[self._partners >= 0], self._right_count)
        return _chosen(self._rights, ~taken)

    def rights_but(self, numbers: Ids) -> Iterator[tuple[Shard, Ids]]:
        """The right sentences that are not at these places of their corpus, with their places."""
        is_wanted = ~mask_of(numbers - self._start, self._right_count)
        parts = _chosen(self._rights, is_wanted)
        places = _cut(self._start + np.flatnonzero(is_wanted), parts)
        return zip((select(part.shard, part.graphs) for part in parts), places, strict=True)

    def namesakes(self) -> Iterator[Namesakes]:
        """The pairs, in the order of the left corpus."""
        for part, partners in zip(self._lefts, _cut(self._partners, self._lefts), strict=True):
            if len(graphs := np.flatnonzero(partners >= 0)):
                left = select(part.shard, graphs)
                right = self._gathered(partners[graphs], left.symbols)
                changed = np.flatnonzero(differ_in_words(left, right, self._respelled))
                yield Namesakes(left, right, self._start + partners[graphs], changed)

    def _gathered(self, places: Ids, symbols: Symbols) -> Shard:
        """The right sentences at these places, in that order."""
        shard = assemble(_chosen(self._rights, mask_of(places, self._right_count)), symbols)
        new_numbers = np.argsort(places).astype(shard.graph.dtype)
        graph = np.append(shard.graph[:1], new_numbers[shard.graph[1:]])
        nodes = shard.nodes[np.argsort(graph[shard.nodes], kind="stable")]
        layout = _Reordered(shard, np.argsort(new_numbers))
        return replace(shard, graph=graph, nodes=nodes, layout=layout, adjacencies={})


def _cut(column: Ids, parts: Sequence[Part]) -> list[Ids]:
    """A column over the sentences of all the parts, cut into one for each."""
    return np.split(column, np.cumsum([len(part.graphs) for part in parts], dtype=int))[:-1]


def _chosen(parts: Sequence[Part], wanted: Mask) -> list[Part]:
    masks = zip(parts, _cut(wanted, parts), strict=True)
    return [Part(part.shard, part.graphs[mask]) for part, mask in masks if mask.any()]


@dataclass(frozen=True)
class _Reordered:
    """The layout of a shard that has the graphs of another in a new order."""

    original: Shard
    old_numbers: Ids

    @property
    def format(self) -> str:
        return self.original.layout.format

    def place(self, graph: int) -> Place:
        return self.original.layout.place(int(self.old_numbers[graph]))

    def meta(self, shard: Shard) -> Mapping[str, pl.Series]:
        return {name: cells.gather(self.old_numbers) for name, cells in self.original.meta.items()}

    def faults(self, shard: Shard) -> Iterator[Fault]:
        return iter(())


class IdCheck:
    """Follows the ids of one corpus, to tell whether each sentence has its own."""

    def __init__(self) -> None:
        self._hashes: list[Ids] = []
        self._is_complete = True

    def see(self, ids: pl.Series) -> None:
        self._is_complete &= not ids.has_nulls()
        if self._is_complete:
            self._hashes.append(ids.hash().to_numpy())

    @property
    def are_unique(self) -> bool:
        hashes = concatenate(self._hashes)
        return self._is_complete and len(np.unique(hashes)) == len(hashes)
