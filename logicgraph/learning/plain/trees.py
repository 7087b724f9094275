"""What another head or label of a word in a dependency tree would gain."""

from functools import cached_property

import numpy as np

from logicgraph.compare.merge import Merge
from logicgraph.graph.arrays import Floats, Ids, scatter
from logicgraph.graph.shard import Shard


class Trees:
    """The head and the label of each word, as they are and as the gold has them."""

    def __init__(self, merge: Merge) -> None:
        self.shard = merge.left
        self.heads, self.labels = merge.left.heads, _labels(merge.left)
        self.gold_heads = merge.left_of[merge.right.heads[merge.right_of]]
        self.gold_labels = _labels(merge.right)[merge.right_of]

    def gain(self, words: Ids, heads: Ids, labels: Ids) -> Floats:
        """What it gains to give words these heads and labels."""
        return self._scores(words, heads, labels) - self._scores_now[words]

    @property
    def score(self) -> float:
        """That of all the words, as they are."""
        return float(self._scores_now[self.shard.words].sum())

    def _scores(self, words: Ids, heads: Ids, labels: Ids) -> Floats:
        """½ for a right head or a right label, and 1 more for both."""
        head, label = heads == self.gold_heads[words], labels == self.gold_labels[words]
        return np.asarray((head | label) / 2 + (head & label))

    @cached_property
    def _scores_now(self) -> Floats:
        return self._scores(np.arange(self.shard.size), self.heads, self.labels)


def _labels(shard: Shard) -> Ids:
    """For each object, the label of the tree's edge into it."""
    tree = shard.adjacency(("dep",))
    return scatter(tree.targets, shard.column("label")[tree.edges], shard.size)
