"""Two aligned analyses of the same sentences, seen as one graph (Jijkoun 3.5.2)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logicgraph.graph.arrays import Ids, scatter
from logicgraph.graph.shard import Shard


@dataclass(frozen=True, eq=False)
class Merge:
    """Two shards and their alignment. They share a symbol table, and graphs pair up by number."""

    left: Shard
    right: Shard
    right_of: Ids
    """The right object that each left object is aligned with, or 0."""

    @cached_property
    def left_of(self) -> Ids:
        """The left object that each right object is aligned with, or 0."""
        return scatter(self.right_of[self.common], self.common, self.right.size)

    @cached_property
    def common(self) -> Ids:
        """The left objects that are aligned."""
        return np.flatnonzero(self.right_of)

    @cached_property
    def left_only(self) -> Ids:
        return self.left.objects[np.flatnonzero(self.right_of[self.left.objects] == 0)]

    @cached_property
    def right_only(self) -> Ids:
        return self.right.objects[np.flatnonzero(self.left_of[self.right.objects] == 0)]

    def differing(self, name: str) -> Ids:
        """The common objects whose attribute is not the same on both sides."""
        left, right = self.left.column(name), self.right.column(name)
        return self.common[np.flatnonzero(left[self.common] != right[self.right_of[self.common]])]
