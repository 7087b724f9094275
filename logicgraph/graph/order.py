"""Word order, computed from positions."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from logicgraph.graph.arrays import NO_IDS, Ids, Mask, over_subtrees, scatter


class Order:
    """Where each node stands.

    A node's *rank* is its place in `nodes`, which lists the nodes graph by graph, as they are
    written. A phrase reaches to its last descendant. A multiword token, an entity or an event
    reaches from its first member to its last, wherever it is written. Only words have a width, so
    the nodes that start where A ends are those after that end, up to and including the next word.
    Every order relation is therefore a range of `by_start` or of `by_end`.

    In `(NP the dog) barks`, let the phrase be node 1, and the words 2, 3 and 4:

    >>> nodes, parents = np.array([1, 2, 3, 4]), np.array([0, 0, 1, 1, 0])
    >>> order = Order(nodes, nodes > 1, np.zeros(4, int), 1, lambda: parents)
    >>> order.rank(nodes).tolist(), order.last(nodes).tolist()
    ([0, 1, 2, 3], [2, 1, 2, 3])
    >>> order.start(nodes).tolist(), order.end(nodes).tolist()
    ([0, 0, 1, 2], [2, 1, 2, 3])
    >>> (first,), (count,) = order.preceding(np.array([4]), adjacent=True)
    >>> order.by_end[first : first + count].tolist()  # the phrase and `dog` end before `barks`
    [1, 3]
    """

    def __init__(
        self,
        nodes: Ids,
        is_word: Mask,
        graphs: Ids,
        graph_count: int,
        parents: Callable[[], Ids | None],
        members: tuple[Ids, Ids] = (NO_IDS, NO_IDS),
        anchors: Sequence[tuple[Ids, Ids]] = (),
    ) -> None:
        """`parents` gives the phrase above each object, or None if there are no phrases.

        `members` pairs each multiword token with each of its words. `anchors` does so for the nodes
        that are written apart from what they span: first for entities, and then for events.
        """
        self._members, self._anchors = members, anchors
        self.nodes, self._is_word, self._graphs, self._parents = nodes, is_word, graphs, parents
        self._rank = scatter(nodes, np.arange(len(nodes)), int(nodes.max(initial=0)) + 1)
        self.bounds = np.searchsorted(graphs, np.arange(graph_count + 1))
        """The nodes of graph g have the ranks from `bounds[g]` up to `bounds[g + 1]`."""

    def rank(self, nodes: Ids) -> Ids:
        return self._rank.take(nodes, mode="clip")

    def last(self, nodes: Ids) -> Ids:
        """The rank of the last node that is written within a phrase or a token, or of the node."""
        return self._last.take(nodes, mode="clip")

    def leftmost(self, nodes: Ids) -> Ids:
        """The rank at which a node begins: that of its first member, if it has any."""
        return self._leftmost.take(nodes, mode="clip")

    def rightmost(self, nodes: Ids) -> Ids:
        """The rank at which a node ends: that of its last member or descendant, if it has any."""
        return self._rightmost.take(nodes, mode="clip")

    def start(self, nodes: Ids) -> Ids:
        """The number of words before a node in its sentence."""
        return self._words_up_to(self.leftmost(nodes), 0)

    def end(self, nodes: Ids) -> Ids:
        """The number of words before a node and in it."""
        return self._words_up_to(self.rightmost(nodes), 1)

    def position(self, nodes: Ids) -> Ids:
        """The number of a word, or of a node's first member; else that of the word before it."""
        return self._words_up_to(self.leftmost(nodes), 1)

    def written_position(self, nodes: Ids) -> Ids:
        """Like `position`, but an entity or an event is where it is written."""
        return self._words_up_to(self._first.take(nodes, mode="clip"), 1)

    def distance(self, first: Ids, second: Ids) -> Ids:
        """The difference of two positions, counted on from one sentence to the next."""
        return np.asarray(np.abs(self.running_position(first) - self.running_position(second)))

    def running_position(self, nodes: Ids) -> Ids:
        """Like `position`, but counted through all the graphs of the shard."""
        return self._words_before.take(self.leftmost(nodes) + 1, mode="clip")

    def precedes(self, first: Ids, second: Ids, adjacent: bool) -> Mask:
        """For each pair, whether `first` ends before `second`; if `adjacent`, right before it."""
        ranks, others = self.rightmost(first), self.leftmost(second)
        ordered: Mask = (ranks < others) & (first > 0)
        if adjacent:
            ordered &= self._words_before.take(ranks + 1) == self._words_before.take(others)
        return ordered

    def following(self, nodes: Ids, adjacent: bool) -> tuple[Ids, Ids]:
        """The first place in `by_start` and the number of the nodes that follow each node."""
        ranks = self.rightmost(nodes)
        starts = ranks + 1
        stops = self._adjacent_stops.take(ranks) if adjacent else self._stops(ranks)
        if self._leftmost is not self._rank:
            starts, stops = self._begun_before.take(starts), self._begun_before.take(stops)
        return starts, (stops - starts) * (nodes > 0)

    def preceding(self, nodes: Ids, adjacent: bool) -> tuple[Ids, Ids]:
        """The first place in `by_end` and the number of the nodes that precede each node."""
        stops = self.leftmost(nodes)
        starts = self.bounds.take(self._graphs.take(stops))
        if adjacent:
            starts = np.maximum(starts, self._word_ranks.take(self._words_before.take(stops)))
        if self._rightmost is not self._rank:
            starts, stops = self._ended_before.take(starts), self._ended_before.take(stops)
        return starts, stops - starts

    @cached_property
    def by_start(self) -> Ids:
        """The nodes in the order in which they begin."""
        return self._sorted_by(self._leftmost)

    @cached_property
    def by_end(self) -> Ids:
        """The nodes in the order in which they end."""
        return self._sorted_by(self._rightmost)

    def _sorted_by(self, ranks: Ids) -> Ids:
        if ranks is self._rank:
            return self.nodes
        return self.nodes.take(np.argsort(ranks.take(self.nodes), kind="stable"))

    def _stops(self, ranks: Ids) -> Ids:
        """The first rank of the next graph."""
        return self.bounds.take(self._graphs.take(ranks) + 1)

    @cached_property
    def _adjacent_stops(self) -> Ids:
        """For each rank, the one after the next word, or where the graph ends."""
        after_word = self._word_ranks.take(self._words_before[1:] + 1) + 1
        stops: Ids = np.minimum(after_word, self._stops(np.arange(len(self.nodes))))
        return stops.astype(np.int32)

    def _words_up_to(self, ranks: Ids, beyond: int) -> Ids:
        """The number of words in the graph before each rank, or with `beyond=1` up to it."""
        if not len(self.nodes):  # all are deleted, but may still be asked about
            return np.zeros_like(ranks)
        before = self._words_before
        return before.take(ranks + beyond) - before.take(self.bounds.take(self._graphs.take(ranks)))

    # Each of the next four is `_rank` itself if no node spans others, which callers test for.

    @cached_property
    def _first(self) -> Ids:
        return _outermost(self._rank, [self._members], np.minimum)

    @cached_property
    def _last(self) -> Ids:
        parents, last = self._parents(), _outermost(self._rank, [self._members], np.maximum)
        return last if parents is None else over_subtrees(parents[: len(last)], last, np.maximum)

    @cached_property
    def _leftmost(self) -> Ids:
        return _outermost(self._first, self._anchors, np.minimum)

    @cached_property
    def _rightmost(self) -> Ids:
        return _outermost(self._last, self._anchors, np.maximum)

    @cached_property
    def _begun_before(self) -> Ids:
        """For each rank, the number of nodes that begin before it."""
        return np.cumsum(np.bincount(self.leftmost(self.nodes) + 1, minlength=len(self.nodes) + 1))

    @cached_property
    def _ended_before(self) -> Ids:
        """For each rank, the number of nodes that end before it."""
        return np.cumsum(np.bincount(self.rightmost(self.nodes) + 1, minlength=len(self.nodes) + 1))

    @cached_property
    def _words_before(self) -> Ids:
        """For each rank, the number of words before it in the whole shard."""
        return np.concatenate([[0], np.cumsum(self._is_word)]).astype(np.int32)

    @cached_property
    def _word_ranks(self) -> Ids:
        """The rank of the nth word, counting from 1, with a stop at either end."""
        ranks = np.concatenate([[0], np.flatnonzero(self._is_word), [len(self.nodes)]])
        return ranks.astype(np.int32)


def _outermost(ranks: Ids, layers: Sequence[tuple[Ids, Ids]], extreme: np.ufunc) -> Ids:
    """The ranks, where each owner has the extreme of those of its members, layer after layer.

    >>> _outermost(np.array([0, 1, 2, 3]), [(np.array([3, 3]), np.array([2, 1]))], np.minimum)
    array([0, 1, 2, 1])
    """
    for owners, members in layers:
        if len(owners):
            of_members, ranks = ranks.take(members, mode="clip"), ranks.copy()
            ranks[owners] = of_members
            extreme.at(ranks, owners, of_members)
    return ranks
