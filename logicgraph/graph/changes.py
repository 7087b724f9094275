"""What is different in a later version of a shard.

Objects keep their numbers through edits, so two versions are compared column by column. An edit
replaces only the columns that it writes to, and those that both versions share are not even read.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logicgraph.graph.arrays import NO_IDS, Ids, Mask, find_rows, mask_of
from logicgraph.graph.shard import GONE, Shard


@dataclass(frozen=True)
class Changes:
    """Compares a shard with what edits have made of it. Masks are over the objects of `after`.

    >>> from logicgraph.graph.build import Builder, blank
    >>> builder = Builder(blank(2))
    >>> words = builder.add_nodes(np.array([0, 0, 1]), type="word", form=["a", "b", "c"])
    >>> builder = Builder(before := builder.shard())
    >>> builder.write("form", words[1:], ["B", "c"])
    >>> changes = Changes(before, builder.shard())
    >>> changes.attributes, np.flatnonzero(changes.objects()).tolist(), changes.graphs().tolist()
    (['form'], [2], [True, False])
    """

    before: Shard
    after: Shard

    @property
    def is_untouched(self) -> bool:
        """Whether no edit has replaced a column. If one has, there may still be no difference."""
        before, after = self.before, self.after
        return (
            after.kind is before.kind
            and after.source is before.source
            and after.target is before.target
            and after.nodes is before.nodes
            and after.attributes is before.attributes
            and after.graph is before.graph
            and after.comments is before.comments
        )

    @cached_property
    def attributes(self) -> list[str]:
        """The names of the attributes that edits have written to."""
        if self.after.attributes is self.before.attributes:
            return []
        columns = self.after.attributes.items()
        return [name for name, column in columns if column is not self.before.column(name)]

    def values_differ(self, name: str, objects: Ids) -> Mask:
        """For each of `objects`, whether its value of the attribute is not as it was."""
        old, new = self.before.column(name), self.after.column(name)
        return np.zeros(len(objects), bool) if new is old else new[objects] != old[objects]

    def added_or_deleted(self) -> Mask:
        differs: Mask = self.after.kind != GONE
        differs[: self.before.size] = self.after.kind[: self.before.size] != self.before.kind
        return differs

    def reattached(self) -> Mask:
        """The old edges that have another source or target."""
        before, after = self.before, self.after
        differs = np.zeros(after.size, bool)
        for old, new in (before.source, after.source), (before.target, after.target):
            if new is not old:
                differs[: before.size] |= new[: before.size] != old
        return differs

    def objects(self, names: Iterable[str] | None = None) -> Mask:
        """The objects that came, went, were reattached, or differ in one of these attributes.

        Without names, every attribute counts.
        """
        differs, old = self.added_or_deleted() | self.reattached(), np.arange(self.before.size)
        for name in self.attributes if names is None else names:
            differs[: len(old)] |= self.values_differ(name, old)
        differs[: len(old)] &= self.before.kind != GONE
        return differs

    def displaced_nodes(self) -> Ids:
        """The nodes that have another place among those that both versions have."""
        return self._displaced(self.before.nodes, self.after.nodes)

    def displaced_words(self) -> Ids:
        """The words that have another place among those that are words in both versions."""
        return self._displaced(self.before.words, self.after.words)

    def _displaced(self, old: Ids, new: Ids) -> Ids:
        if new is old:
            return NO_IDS
        size = self.after.size
        old, new = old[mask_of(new, size)[old]], new[mask_of(old, size)[new]]
        if self.after.graph_count > self.before.graph_count:  # later parts stand at the end
            old = old.take(np.argsort(self.after.graph.take(old), kind="stable"))
        displaced: Ids = new[new != old]
        return displaced

    def graphs(self, names: Iterable[str] | None = None) -> Mask:
        """The graphs that have one of `objects(names)`, or whose nodes are in another order.

        Without names, `sentences()` count too.
        """
        differs = self.graphs_of(self.objects(names)) | self.graphs_of(self.displaced_nodes())
        return differs | (self.sentences() if names is None else self.split())

    def sentences(self) -> Mask:
        """The graphs that were split or discarded, or whose comments were edited.

        An edit that was refused counts as well, since its result holds the refusal.
        """
        before, after = self.before, self.after
        differs = self.split()
        for name, values in after.comments.items():
            if values is not before.comments.get(name):
                differs |= self.comments_differ(name)
        for refusal in after.refusals[len(before.refusals) :]:
            differs[refusal.graphs] = True
        if after.grouping and after.grouping is not before.grouping:
            was_discarded = before.grouping.is_discarded if before.grouping else False
            old = slice(before.graph_count)
            differs[old] |= after.grouping.is_discarded[old] != was_discarded
        return differs

    def comments_differ(self, name: str) -> Mask:
        """For each graph, whether its value of the comment is not as it was."""
        added = max(0, self.after.graph_count - self.before.graph_count)
        old = self.before.comment(name).extend_constant(None, added)
        return old.ne_missing(self.after.comment(name)).to_numpy()

    def split(self) -> Mask:
        """The graphs that are a part of what was one graph."""
        before, after = self.before, self.after
        is_part = np.arange(after.graph_count) >= before.graph_count
        if after.graph is not before.graph:
            old, new = before.graph.take(before.nodes), after.graph.take(before.nodes)
            moved = np.flatnonzero(old != new)
            is_part[old.take(moved)] = is_part[new.take(moved)] = True
        return is_part

    def graphs_of(self, objects: Ids | Mask) -> Mask:
        """For each graph, whether it has, or had, one of these objects."""
        return mask_of(self.after.graph[objects], self.after.graph_count)

    def incoming_differ(self, types: tuple[str, ...], with_labels: bool = True) -> Mask:
        """The nodes whose incoming edges of these types are not the same, whatever their numbers.

        Two edges are the same if they have one source and, `with_labels`, one label.
        """
        size = self.after.size
        old, new = (_edge_rows(shard, types, with_labels) for shard in (self.before, self.after))
        if len(new[0]) == len(old[0]):
            # Rows that stand unchanged in the same place need no search, and most do.
            unequal = np.any([a != b for a, b in zip(new, old, strict=True)], axis=0)
            is_suspect = mask_of(np.concatenate([new[0][unequal], old[0][unequal]]), size)
            old, new = ([column[is_suspect[rows[0]]] for column in rows] for rows in (old, new))
        gained, lost = new[0][find_rows(new, old) < 0], old[0][find_rows(old, new) < 0]
        return mask_of(np.concatenate([gained, lost]), size)


def _edge_rows(shard: Shard, types: tuple[str, ...], with_labels: bool) -> list[Ids]:
    """The columns of targets, of sources, and maybe of labels."""
    adjacency = shard.adjacency(types)
    ends = [adjacency.targets, adjacency.sources]
    return [*ends, shard.column("label")[adjacency.edges]] if with_labels else ends
