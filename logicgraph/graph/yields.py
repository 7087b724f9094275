"""The words that an object stands for, as runs of neighbours."""

from typing import NamedTuple

import numpy as np

from logicgraph.graph.arrays import Ids, distinct_rows, over_subtrees, run_starts, scatter
from logicgraph.graph.shard import NODE, TREE_TYPES, Shard

WORD_EDGES = ("member", "mention", "target", "cotarget")
"""The edges that lead to the words of a token, an entity or a predicate."""


class Runs(NamedTuple):
    """Stretches of words that objects stand for. Those of one object stand together, in order."""

    rows: Ids
    """The place of the object among those that were asked about."""
    first: Ids
    last: Ids
    """Places in `shard.words`."""


def triggers(shard: Shard, objects: Ids) -> Ids:
    """The objects, with its trigger in place of each event."""
    rows, edges = shard.adjacency(("trigger",)).outgoing.follow(objects)
    objects = objects.copy()
    objects[rows] = shard.target.take(edges)
    return objects


def runs_of(shard: Shard, objects: Ids, needs_gaps: bool = True) -> Runs:
    """The words of subtrees, phrases, tokens, entities, predicates and roles.

    Unless it `needs_gaps`, a subtree may be one run from its first word to its last.
    """
    numbers = scatter(shard.words, np.arange(len(shard.words)) + 1, shard.size)
    is_node = shard.kind.take(objects) == NODE
    rows, edges = shard.adjacency(WORD_EDGES).outgoing.follow(
        objects * ~shard.has_type(objects, "word", "phrase")
    )
    parts = [
        _runs(rows, numbers.take(shard.target.take(edges))),
        *_of_subtrees(shard, objects * is_node, numbers, needs_gaps),
        *_of_roles(shard, objects * shard.has_type(objects, "role") * ~is_node),
    ]
    rows, first, last = map(np.concatenate, zip(*parts, strict=True))
    order = np.lexsort([first, rows])
    return Runs(rows[order], first[order], last[order])


def _runs(rows: Ids, numbers: Ids) -> Runs:
    """The runs among pairs of a row and a word's number, which is its place plus 1, or 0.

    >>> _runs(np.array([0, 0, 0, 1]), np.array([5, 1, 2, 0]))
    Runs(rows=array([0, 0]), first=array([0, 4]), last=array([1, 4]))
    """
    order = distinct_rows([rows, numbers])
    order = order[numbers.take(order) > 0]
    rows, places = rows.take(order), numbers.take(order) - 1
    begins = run_starts(rows) | run_starts(places - np.arange(len(places)))
    return Runs(rows[begins], places[begins], places[np.roll(begins, -1)])


def _of_subtrees(shard: Shard, nodes: Ids, numbers: Ids, needs_gaps: bool) -> list[Runs]:
    """In a forest, only a subtree with a gap has to be walked."""
    if not shard.adjacency(TREE_TYPES).is_forest:
        return [_walked(shard, nodes, numbers)]
    if __name__ not in shard.indexes:
        shard.indexes[__name__] = (
            over_subtrees(shard.heads, np.where(numbers, numbers, shard.size), np.minimum),
            over_subtrees(shard.heads, numbers, np.maximum),
            over_subtrees(shard.heads, np.sign(numbers), np.add),
        )
    least, most, count = (column.take(nodes) for column in shard.indexes[__name__])
    is_whole = most - least + 1 == count if needs_gaps else count > 0
    whole = Runs(np.flatnonzero(is_whole), least[is_whole] - 1, most[is_whole] - 1)
    return [whole, _walked(shard, nodes * ~is_whole, numbers)]


def _walked(shard: Shard, nodes: Ids, numbers: Ids) -> Runs:
    """The words that plain arrows lead to from each node, and the node itself."""
    tree, rows = shard.adjacency(TREE_TYPES), np.flatnonzero(nodes)
    may_return, nodes = not tree.is_forest, nodes.take(rows)
    found = [rows * shard.size + nodes]  # a key for each pair of a row and a node
    seen: set[int] = set()
    while len(found[-1]):
        rows, nodes = np.divmod(found[-1], shard.size)
        owners, edges = tree.outgoing.follow(nodes)
        keys = rows.take(owners) * shard.size + shard.target.take(edges)
        if may_return:
            seen.update(found[-1].tolist())
            keys = np.fromiter(set(keys.tolist()) - seen, keys.dtype)
        found.append(keys)
    rows, nodes = np.divmod(np.concatenate(found), shard.size)
    return _runs(rows, numbers.take(nodes))


def _of_roles(shard: Shard, roles: Ids) -> list[Runs]:
    """A role has its words from `start` to `end` or, without these, those that its node spans."""
    if not len(rows := np.flatnonzero(roles)):
        return []
    roles, sentences = roles.take(rows), shard.sentences or shard
    nodes, order = shard.target.take(roles), sentences.order
    starts, ends = (shard.symbols.to_numbers(shard.column(n)[roles]) for n in ("start", "end"))
    starts = np.where(np.isnan(starts), order.start(nodes), starts)
    ends = np.where(np.isnan(ends), order.end(nodes), ends)
    graphs, of_words = sentences.graph.take(nodes), sentences.graph.take(sentences.words)
    before, stops = (np.searchsorted(of_words, graphs, side) for side in ("left", "right"))
    first, stop = ((before + place).clip(before, stops).astype(int) for place in (starts, ends))
    has_words = first < stop
    return [Runs(rows[has_words], first[has_words], stop[has_words] - 1)]
