"""Word order, computed from positions."""

from functools import cached_property

import numpy as np

from logicgraph.graph.arrays import Ids, Mask, scatter


class Order:
    """Where each node stands.

    A node's *rank* is its place in `nodes`, which lists the nodes graph by graph, as they are
    written. Only words have a width, so the nodes that start where A ends are those after A up to
    and including the next word. Every order relation is therefore a range of ranks.
    """

    def __init__(self, nodes: Ids, is_word: Mask, graphs: Ids, graph_count: int) -> None:
        self.nodes, self._is_word, self._graphs = nodes, is_word, graphs
        self._rank = scatter(nodes, np.arange(len(nodes)), int(nodes.max(initial=0)) + 1)
        self.bounds = np.searchsorted(graphs, np.arange(graph_count + 1))
        """The nodes of graph g have the ranks from `bounds[g]` up to `bounds[g + 1]`."""

    def rank(self, nodes: Ids) -> Ids:
        return self._rank.take(nodes, mode="clip")

    def position(self, nodes: Ids) -> Ids:
        """The number of a word in its sentence; for another node, that of the word before it."""
        ranks = self.rank(nodes)
        before = self._words_before
        return before.take(ranks + 1) - before.take(self.bounds.take(self._graphs.take(ranks)))

    def precedes(self, first: Ids, second: Ids, adjacent: bool) -> Mask:
        ranks, others = self.rank(first), self.rank(second)
        ordered: Mask = (ranks < others) & (first > 0)
        if adjacent:
            ordered &= self._words_before.take(ranks + 1) == self._words_before.take(others)
        return ordered

    def following(self, nodes: Ids, adjacent: bool) -> tuple[Ids, Ids]:
        """The first rank and the number of the nodes that follow each node."""
        starts = self.rank(nodes) + 1
        stops = self.bounds.take(self._graphs.take(starts - 1) + 1)
        if adjacent:
            stops = np.minimum(
                stops, self._word_ranks.take(self._words_before.take(starts) + 1) + 1
            )
        return starts, (stops - starts) * (nodes > 0)

    def preceding(self, nodes: Ids, adjacent: bool) -> tuple[Ids, Ids]:
        """The first rank and the number of the nodes that precede each node."""
        stops = self.rank(nodes)
        starts = self.bounds.take(self._graphs.take(stops))
        if adjacent:
            starts = np.maximum(starts, self._word_ranks.take(self._words_before.take(stops)))
        return starts, stops - starts

    @cached_property
    def _words_before(self) -> Ids:
        return np.concatenate([[0], np.cumsum(self._is_word)]).astype(np.int32)

    @cached_property
    def _word_ranks(self) -> Ids:
        """The rank of the nth word, counting from 1, with a stop at either end."""
        ranks = np.concatenate([[0], np.flatnonzero(self._is_word), [len(self.nodes)]])
        return ranks.astype(np.int32)
