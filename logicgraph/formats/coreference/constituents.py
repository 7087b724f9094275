"""An edge from each mention to the node that stands for it in the parse, as in brat."""

import numpy as np
import polars as pl

from logicgraph.formats.coreference import nodes
from logicgraph.formats.standoff.constituents import lowest_nodes
from logicgraph.graph.arrays import Ids, find_rows, repeat_numbers, scatter
from logicgraph.graph.build import Builder
from logicgraph.graph.shard import Shard
from logicgraph.graph.spans import members_of


def unfolded(shard: Shard) -> Shard:
    """The shard with its mentions, and their edges of the type `constituent`."""
    shard = nodes.unfolded(shard)
    mentions = nodes.mention_nodes(shard)
    mentions = mentions[shard.adjacency(("constituent",)).outgoing.degree(mentions) == 0]
    if not len(mentions):
        return shard
    targets = (_phrases if shard.has_phrases else _heads)(shard, mentions)
    builder = Builder(shard)
    builder.add_edges(mentions[targets > 0], targets[targets > 0], type="constituent")
    return builder.shard()


def _heads(shard: Shard, mentions: Ids) -> Ids:
    """The word that the field `head` names, or else the last whose head is outside the mention."""
    rows, words = members_of(shard, mentions)
    numbers = shard.strings("head", mentions).cast(pl.Int64, strict=False).fill_null(0).to_numpy()
    is_named = repeat_numbers([rows]) + 1 == numbers[rows]
    is_highest = find_rows([rows, shard.heads[words]], [rows, words]) < 0
    order = np.lexsort([shard.has_type(words, "word"), is_highest, is_named])
    return scatter(rows[order], words[order], len(mentions))  # the last one written stays


def _phrases(shard: Shard, mentions: Ids) -> Ids:
    """The lowest node above all the words of each mention."""
    rows, words = members_of(shard, mentions)
    is_word = shard.has_type(words, "word")
    rows, positions = rows[is_word], shard.order.running_position(words[is_word])
    firsts = scatter(rows[::-1], positions[::-1], len(mentions))
    lasts, spanning = scatter(rows, positions, len(mentions)), np.unique(rows)
    return scatter(
        spanning, lowest_nodes(shard, firsts[spanning] - 1, lasts[spanning]), len(mentions)
    )
