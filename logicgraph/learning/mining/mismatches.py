"""Samples what differs between the two graphs of a merge, and may be learned (Jijkoun 5.4)."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from logicgraph.compare.merge import Merge
from logicgraph.graph.arrays import Ids, Mask, factorize, mask_of, pack, repeat_numbers
from logicgraph.graph.shard import Shard
from logicgraph.language.rules import Declarations
from logicgraph.learning.layers import in_view
from logicgraph.learning.mining.patterns import label_families
from logicgraph.learning.mining.permissions import Permissions
from logicgraph.learning.mining.sketches import Family
from logicgraph.learning.mining.subgraphs import Subgraph, grow, support, tops
from logicgraph.learning.mining.walking import Walker

SubgraphKind = Literal["nodes", "edges"]
"""Subgraphs with nodes in their interior, or lone edges."""
SUBGRAPHS_PER_KIND = 300
CHANGES_PER_KIND = 60
"""Mining needs only frequencies, so of the mismatches that look alike a sample is enough."""


class Mismatches:
    """The mismatches of a merge, each with a weight: the number that it was sampled from."""

    def __init__(self, merge: Merge, task: Declarations, random: np.random.Generator) -> None:
        self.merge, self._task, self._random = merge, task, random
        self.permissions = Permissions(merge, task)

    @cached_property
    def left(self) -> Walker:
        return Walker(in_view(self.merge.left, self._task))

    @cached_property
    def right(self) -> Walker:
        return Walker(self.merge.right)

    @cached_property
    def families(self) -> dict[str, Family]:
        """The families of the left graph's labels."""
        return label_families(self.merge.left)

    @cached_property
    def _differing(self) -> dict[str, Ids]:
        """For each attribute, the left objects at which it differs and may be changed."""
        differing = {name: self.merge.differing(name) for name in self.permissions.attributes}
        return {
            name: objects[self.permissions.changeable(name)[objects]]
            for name, objects in differing.items()
            if len(objects)
        }

    @cached_property
    def _changed(self) -> dict[str, Mask]:
        size = self.merge.left.size
        return {name: mask_of(objects, size) for name, objects in self._differing.items()}

    def changed_attributes(self) -> Iterator[tuple[int, str, float]]:
        """Common objects, on the left, with the name of an attribute that differs."""
        merge = self.merge
        for name, objects in self._differing.items():
            old = merge.left.column(name)[objects]
            new = merge.right.column(name)[merge.right_of[objects]]
            for item, weight in sample(objects, [old, new], CHANGES_PER_KIND, self._random):
                yield item, name, weight

    def new_values(self, item: int) -> dict[str, str | None]:
        """Of a left object, the gold's value of each attribute that differs and may be changed."""
        partner = int(self.merge.right_of[item])
        names = [name for name, is_changed in self._changed.items() if is_changed[item]]
        return {name: self.right.value(partner, name) for name in names}

    def right_subgraphs(
        self, of: SubgraphKind | None = None, with_links: bool = False
    ) -> Iterator[tuple[Subgraph, float]]:
        """What the left graph lacks."""
        addable = self.permissions.addable
        return self._subgraphs(self.right, addable, addable, of, with_links)

    def left_subgraphs(self, of: SubgraphKind | None = None) -> Iterator[tuple[Subgraph, float]]:
        """What the left graph has too much."""
        return self._subgraphs(self.left, self.permissions.surplus, self.permissions.removable, of)

    def support_of(self, border: Sequence[int], preferred_type: str | None) -> list[int] | None:
        """The left edges that connect the border of a right-subgraph, if any do."""
        return support(self.left, self.merge.left_of[list(border)].tolist(), preferred_type)

    def _subgraphs(
        self,
        side: Walker,
        one_sided: Mask,
        is_seed: Mask,
        of: SubgraphKind | None,
        with_links: bool = False,
    ) -> Iterator[tuple[Subgraph, float]]:
        shard, seeds = side.shard, np.flatnonzero(is_seed)
        # An edge at a one-sided node comes with that node, and so does a node below one.
        seeds = seeds[~one_sided[shard.source[seeds]] & ~one_sided[shard.target[seeds]]]
        seeds = seeds[~one_sided[shard.parents[seeds]]]
        if of:
            is_edge = shard.source[seeds] > 0
            seeds = seeds[is_edge if of == "edges" else ~is_edge]
        for seed, weight in sample(seeds, _looks(shard, seeds), SUBGRAPHS_PER_KIND, self._random):
            subgraph = grow(side, seed, one_sided, with_links)
            # Each of its tops is a seed of a subgraph.
            yield subgraph, weight / max(len(tops(side, subgraph)), 1)


def _looks(shard: Shard, seeds: Ids) -> list[Ids]:
    """The columns in which the seeds of like subgraphs agree."""
    types, labels = shard.column("type"), shard.column("label")
    looks = [types[seeds], labels[seeds]]
    if shard.has_phrases:
        # The form, as `*T*`, is that of an edge's source, or of the last leaf below a node.
        sources, last_leaves = shard.source[seeds], shard.nodes[shard.order.last(seeds)]
        forms = shard.column("form")[np.where(sources > 0, sources, last_leaves)]
        looks += [labels[shard.parents[seeds]], labels[shard.target[seeds]], forms]
    return looks


def sample(
    objects: Ids, looks: Sequence[Ids], most: int, random: np.random.Generator
) -> Iterator[tuple[int, float]]:
    """At most `most` of the objects that agree in all columns, each with the number it stands for.

    >>> objects, labels = np.array([10, 11, 12, 13, 14]), np.array([1, 1, 1, 1, 2])
    >>> [weight for _, weight in sample(objects, [labels], 2, np.random.default_rng(0))]
    [2.0, 2.0, 1.0]
    """
    shuffled = random.permutation(len(objects))
    kinds = factorize(pack(looks))[1]
    taken = np.sort(shuffled[repeat_numbers([kinds[shuffled]]) < most])
    weights = np.maximum(np.bincount(kinds) / most, 1)[kinds[taken]]
    return zip(objects[taken].tolist(), weights.tolist(), strict=True)
