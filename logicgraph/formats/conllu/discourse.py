"""GUM's discourse relations, as in `Discourse=joint-list_m:50->47:1:dm-and-402`.

The item stands on the first word of its unit, which reaches to the next such item. Its signals,
and the items `PDTB`, count the words of a whole document, of which a rewrite may see only a part.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from logicgraph.formats.faults import at, having, in_graphs, matching
from logicgraph.formats.renumbering import gone_with_words, keeps_nodes
from logicgraph.formats.succession import successors
from logicgraph.graph.arrays import Ids, distinct_rows, ending_in, find_rows, mask_of
from logicgraph.graph.changes import Changes
from logicgraph.graph.sentences import origins
from logicgraph.graph.shard import Fault, Shard

UNIT, RELATION = "misc.Discourse", "misc.PDTB"
NUMBERED = r":[0-9]"
"""What tells these items from others of the same name."""


def followed(before: Shard, after: Shard) -> Shard:
    """`after` with the item of each unit on its first word, unless a rule has set the item."""
    if UNIT not in before.attributes or keeps_nodes(before, after):
        return after
    old, column = before.column(UNIT), after.column(UNIT)
    firsts = matching(before, UNIT, before.words, NUMBERED)
    units, words = _members(before, after, firsts)
    is_set = (column[words] != old[words]) & (words < before.size)
    is_left = ~mask_of(units[is_set], len(firsts))[units] & (column[firsts] == old[firsts])[units]
    units, words = units[is_left], words[is_left]
    values, leading = np.zeros_like(words), distinct_rows([units])
    values[leading] = old[firsts[units[leading]]]
    if not (differs := values != column[words]).any():
        return after
    column = column.written(words[differs], values[differs])
    return replace(after, attributes={**after.attributes, UNIT: column})


def _members(before: Shard, after: Shard, firsts: Ids) -> tuple[Ids, Ids]:
    """The number of a unit, and a word that it has in `after`, in the order in which they stand.

    Those are its old words, their successors, and the copies of the first.
    """
    unit_of = np.full(after.size, -1)
    latest = np.cumsum(mask_of(firsts, before.size)[before.words]) - 1
    is_inside = ending_in(before.graph[firsts], -1)[latest] == before.graph[before.words]
    unit_of[before.words[is_inside]] = latest[is_inside]
    olds, news = successors(before, after)
    unit_of[news] = np.where(news >= before.size, unit_of[olds], unit_of[news])
    copies = having(after, UNIT, after.words[after.words >= before.size])
    unit_of[copies] = find_rows(
        [origins(after)[after.graph[copies]], after.column(UNIT)[copies]],
        [before.graph[firsts], before.column(UNIT)[firsts]],
    )
    words = after.words[unit_of[after.words] >= 0]
    words = words[np.argsort(np.argsort(after.sequence)[after.graph[words]], kind="stable")]
    return unit_of[words], words


def losses(before: Shard, after: Shard, result: Shard) -> Iterator[Fault]:
    """The items that went with their words, and the sentences that have upset the count."""
    if keeps_nodes(before, after) or {UNIT, RELATION}.isdisjoint(before.attributes):
        return
    holders = []
    for name, noun in (UNIT, "discourse units"), (RELATION, "PDTB relations"):
        gone = matching(before, name, gone_with_words(before, result, name), NUMBERED)
        yield at(after, gone, f"{noun} that went with their words")
        holders.append(matching(before, name, before.words, NUMBERED))
    changes = Changes(before, after)
    words = np.setxor1d(before.words, after.words)
    upset = origins(after)[after.graph[np.append(words, changes.displaced_words())]]
    is_upset = mask_of(upset, before.graph_count)
    is_upset &= mask_of(before.graph[np.concatenate(holders)], before.graph_count)
    yield in_graphs(is_upset, "sentences from which on Discourse and PDTB have stale word numbers")
