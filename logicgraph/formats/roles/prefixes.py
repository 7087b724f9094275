"""The `R-` and `C-` of roles, which pointers do not write, and a reader takes from the tree."""

import polars as pl

from logicgraph.formats.roles import layer
from logicgraph.graph.shard import Shard

CHANGED = "label of roles (an R- or C- comes or goes, as pointers cannot write them)"
PLACE = ["sentence", "start_of_target", "start"]


def count_changed(shard: Shard, again: Shard) -> int:
    """How many roles have lost, gained or changed a prefix when they are read `again`."""
    before, after = _prefixes(shard), _prefixes(again)
    changed = before.join(after, [*PLACE, "prefix"], "anti")
    return len(changed.filter(pl.col("prefix") != "")) + len(
        changed.filter(prefix="").join(after, PLACE, "semi")
    )


def _prefixes(shard: Shard) -> pl.DataFrame:
    roles = layer.edge_table(shard, ("role",))
    roles = roles.join(layer.predicate_table(shard), "predicate", suffix="_of_target")
    # A sentence goes by the words up to its end, as one without words may not have been written.
    sentences = layer.word_counts(shard).cumsum()[roles["graph"].to_numpy()]
    prefix = pl.col("label").str.extract(r"^((?:[CR]-)+)").fill_null("")
    return roles.with_columns(sentence=sentences, prefix=prefix).select(*PLACE, "prefix")
