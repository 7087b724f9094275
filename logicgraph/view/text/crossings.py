"""An edge between sentences in words, for a picture or a diff that shows only one of its ends."""

import numpy as np

from logicgraph.formats import crossings
from logicgraph.graph.arrays import Ids
from logicgraph.graph.shard import Shard
from logicgraph.view.names import Names

UNSEEN = "a node in another sentence"


def described(shard: Shard, loops: Ids) -> list[str]:
    """For each loop that a file has for such an edge, a text like `Foxes -[same]-> they in s2`."""
    starts, ends = (side.tolist() for side in crossings.pairs(shard))
    partners = dict(zip(starts + ends, ends + starts, strict=True))
    return [_edge(shard, loop, partners.get(loop, 0)) for loop in loops.tolist()]


def _edge(shard: Shard, loop: int, partner: int) -> str:
    names, both = Names(shard), np.array([loop, partner])
    nodes = shard.source[both]
    here, there = names.captions(nodes, brief=True).fill_null(shard.strings("type", nodes))
    there = f"{there} in {names.sentences(shard.graph[both[1:]])[0]}" if partner else UNSEEN
    types = shard.strings(crossings.TYPE, both)
    label, other = shard.strings("label", both).fill_null(types)
    is_target = types[0] is not None
    return f"{there} -[{label}]-> {here}" if is_target else f"{here} -[{other or ''}]-> {there}"
