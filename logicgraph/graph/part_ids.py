"""The ids of the parts of a split sentence. Each function gives graphs, and an id for each."""

from __future__ import annotations

from string import ascii_lowercase

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.graph.arrays import Ids
from logicgraph.graph.shard import Shard

ID, PARALLEL_ID = "sent_id", "parallel_id"


def lettered(shard: Shard, split_graphs: Ids) -> tuple[Ids, pl.Series]:
    """All parts of these graphs' sentences get `a`, `b`, … in order, but no id that is taken."""
    assert shard.grouping
    origins, stems = shard.grouping.origins, shard.grouping.stems
    is_part = np.isin(origins, origins.take(split_graphs)) & stems.is_not_null().to_numpy()
    graphs = shard.sequence[is_part.take(shard.sequence)]
    return graphs, with_letters(stems.gather(graphs), shard.comment(ID).filter(~is_part))


def with_letters(stems: pl.Series, taken: pl.Series) -> pl.Series:
    """Each stem with the next letters that make an id which is not taken.

    >>> with_letters(pl.Series(["s", "s", "t"]), pl.Series(["sb"])).to_list()
    ['sa', 'sc', 'ta']
    """
    parts = pl.DataFrame({"stem": stems}).with_columns(number=pl.int_range(pl.len()).over("stem"))
    while True:
        numbers = parts["number"].to_numpy()
        letters = pl.Series(map(_letters, range(numbers.max(initial=0) + 1)))
        ids = stems + letters.gather(numbers)
        is_taken = ids.is_in(taken.implode()) | ~ids.is_first_distinct()
        if not is_taken.any():
            return ids
        # A part whose id is taken moves on by one letter, and so do the later ones of its stem.
        moves_on = pl.col("is_taken").cum_max().over("stem")
        parts = parts.with_columns(is_taken=is_taken).with_columns(pl.col("number") + moves_on)


def _letters(number: int) -> str:
    """From 0: `a` to `z`, then `aa`, `ab` and so on."""
    rest, last = divmod(number, len(ascii_lowercase))
    return (_letters(rest - 1) if rest else "") + ascii_lowercase[last]


def parallel(shard: Shard, graphs: Ids) -> tuple[Ids, pl.Series]:
    """In a parallel treebank, the parts among these graphs add `part1`, `part2`, … to the id."""
    assert shard.grouping
    ids, origins = shard.comment(PARALLEL_ID).gather(graphs), shard.grouping.origins.take(graphs)
    table = pl.DataFrame({"graph": graphs, "origin": origins, "id": ids})
    # Only the first part has the id so far. One that is of a part already cannot be divided.
    whole, number = pl.col("id").first(), pl.int_range(1, pl.len() + 1)
    is_whole = whole.str.contains(r"^[^/]+/[^/]+(/alt[0-9]+)?$") & (pl.col("id").count() == 1)
    table = table.filter((is_whole & (pl.len() > 1)).over("origin"))
    table = table.with_columns(id=whole.over("origin"), number=number.over("origin"))
    prefix = pl.col("id").str.replace(r"^([^/]+/[^/]+)$", "${1}/")
    ids = table.select(pl.format("{}part{}", prefix, "number")).to_series()
    return table["graph"].to_numpy(), ids
