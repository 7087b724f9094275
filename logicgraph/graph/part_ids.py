"""The ids of the parts of a split sentence. Each function gives graphs, and an id for each."""

from collections.abc import Iterator
from itertools import count, product
from string import ascii_lowercase

import numpy as np
import polars as pl

from logicgraph.graph.arrays import Ids
from logicgraph.graph.shard import Shard

ID, PARALLEL_ID = "sent_id", "parallel_id"


def lettered(shard: Shard, split_graphs: Ids) -> tuple[Ids, pl.Series]:
    """All parts of these graphs' sentences get `a`, `b`, … in order, but no id that is taken."""
    assert shard.grouping
    origins, stems = shard.grouping.origins, shard.grouping.stems
    is_part = np.isin(origins, origins.take(split_graphs)) & stems.is_not_null().to_numpy()
    graphs = shard.sequence[is_part.take(shard.sequence)]
    return graphs, with_letters(stems.gather(graphs), set(shard.comment(ID).filter(~is_part)))


def with_letters(stems: pl.Series, taken: set[str]) -> pl.Series:
    """Each stem with the next letters that make an id which is not taken.

    >>> with_letters(pl.Series(["s", "s", "t"]), {"sb"}).to_list()
    ['sa', 'sc', 'ta']
    """
    ids, taken = list[str](), taken.copy()
    candidates = {stem: _candidates(stem) for stem in stems}
    for stem in stems:
        ids.append(next(name for name in candidates[stem] if name not in taken))
        taken.add(ids[-1])
    return pl.Series(ids, dtype=pl.String)


def _candidates(stem: str) -> Iterator[str]:
    """The stem with `a` to `z`, then `aa`, `ab` and so on."""
    for length in count(1):
        yield from (stem + "".join(letters) for letters in product(ascii_lowercase, repeat=length))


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
