"""No two sentences of a corpus may come to have one `sent_id`, though they are in different shards.

Each shard gives a row of hashes for each sentence, and the rows are compared when the pass ends.
"""

from collections.abc import Iterable, Sequence

import polars as pl

from logicgraph.errors import RewriteError
from logicgraph.graph.arrays import scatter
from logicgraph.graph.part_ids import ID
from logicgraph.graph.shard import Shard
from logicgraph.language.rules import Join, Rule, Set, Split


def giving_ids(rules: Iterable[Rule]) -> list[Rule]:
    """The rules that can give a sentence another id."""

    def gives_id(action: object) -> bool:
        return isinstance(action, Split | Join) or (
            isinstance(action, Set) and action.name == f"meta.{ID}"
        )

    return [rule for rule in rules if any(map(gives_id, rule.actions))]


def id_table(before: Shard, after: Shard) -> pl.DataFrame:
    """For each sentence with an id, the hashes of its `new` and `old` one, and a changed `id`."""
    nodes = after.nodes[after.nodes < before.size][::-1]  # of joined sentences, the first counts
    origins = scatter(after.graph[nodes], before.graph[nodes], after.graph_count)
    table = pl.DataFrame({"new": after.comment(ID), "old": before.comment(ID).gather(origins)})
    new, old = pl.col("new"), pl.col("old")
    return table.drop_nulls("new").select(
        new.hash(),
        pl.when(old.is_not_null()).then(old.hash()),
        id=pl.when(new.ne_missing(old)).then(new),
    )


def refuse_repeated(tables: Sequence[pl.DataFrame], rules: Sequence[Rule]) -> None:
    """Raise an error for an id that the rules have given, and that another sentence has too.

    Sentences that shared their id before may share the new one.
    """
    if not tables:
        return
    old = pl.col("old")
    were_distinct = (old.n_unique() > 1) | old.is_null().any()
    shared = pl.concat(tables).filter(pl.col("new").is_duplicated())
    repeated = shared.filter(were_distinct.over("new"))["id"].drop_nulls()
    if len(repeated):
        cause = f'after rule {rules[0].name}, two sentences have the sent_id "{repeated[0]}"'
        raise RewriteError(cause, rules[0].syntax.parts[0].place)
