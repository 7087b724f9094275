"""The words of mentions after a rewrite, and the fields that count those words."""

from dataclasses import replace

import numpy as np
import polars as pl

from logicgraph.formats.coreference.declarations import CHAIN
from logicgraph.formats.coreference.mentions import Mentions, numbers_table
from logicgraph.formats.renumbering import Line
from logicgraph.graph.arrays import Ids, depths, distinct_rows, repeat_numbers
from logicgraph.graph.shard import Shard

COUNTING = ("head", "minspan")
"""The fields that name members of their mention, counted from 1: `2`, or `1,2`."""


def named_members(mentions: Mentions, field: str) -> pl.DataFrame:
    """The `mention`, `number` and `node` of all that a field names. A wrong number has no node."""
    values = pl.col(field) if field in mentions.fields else pl.lit(None, pl.String)
    numbers = values.str.replace_all("%2C", ",").str.split(",").alias("number")
    table = mentions.fields.select("mention", numbers).drop_nulls().explode("number")
    table = table.with_columns(pl.col("number").cast(pl.Int64, strict=False))
    return table.join(_numbered(mentions), ["mention", "number"], "left", maintain_order="left")


def _numbered(mentions: Mentions) -> pl.DataFrame:
    return mentions.members.hstack(numbers_table(number=repeat_numbers(mentions.pairs()[:1]) + 1))


def in_one_sentence(new: Mentions, old: Mentions, shard: Shard) -> Mentions:
    """A mention that a split has cut keeps the part with its head, or else the largest."""
    owners, nodes = new.pairs()
    table = numbers_table(mention=owners, node=nodes, graph=shard.graph[nodes])
    if table.select("mention", "graph").n_unique() == len(new.fields):
        return new
    heads = pl.concat(named_members(old, field) for field in COUNTING)
    heads = heads.unique("mention", keep="first").select("mention", "node", is_head=True)
    table = table.join(heads, ["mention", "node"], "left", maintain_order="left")
    parts = table.group_by("mention", "graph", maintain_order=True)
    best = parts.agg(pl.col("is_head").any(), pl.len()).sort(
        "is_head", "len", descending=True, maintain_order=True
    )
    best = best.unique("mention", keep="first")
    kept = table.join(best, ["mention", "graph"], "semi", maintain_order="left")
    return new.with_members(kept["mention"].to_numpy(), kept["node"].to_numpy())


def with_gaps_closed(new: Mentions, old: Mentions, before: Shard, after: Shard) -> Mentions:
    """A word that is added inside a mention belongs to it, as an empty node does in a new one."""
    line = Line(after)
    is_added = line.nodes >= before.size
    owners, nodes = line.closed(*new.pairs(), is_added)
    is_made = ~np.isin(owners, old.fields["mention"].to_numpy())
    is_empty = after.has_type(line.nodes, "empty")
    made = line.closed(owners[is_made], nodes[is_made], is_added | is_empty)
    return new.with_members(*line.in_order(np.append(owners, made[0]), np.append(nodes, made[1])))


def spans(mentions: Mentions) -> pl.DataFrame:
    """For each `mention`, its `span`: a text that is the same where the members are."""
    members = pl.col("node").sort().cast(pl.String).str.join(" ")
    return mentions.members.group_by("mention").agg(span=members)


def twins(new: Mentions, old: Mentions, reshaped: Ids) -> pl.DataFrame:
    """Each `mention` that has come to have the span of another, which has lost fewer words.

    One that rules have made or `reshaped` on purpose `is_wanted`, unless the other has its chain.
    """
    table = spans(new).filter(pl.col("span").is_duplicated())
    was = old.only(table["mention"])
    table = table.join(new.fields.select("mention", CHAIN), "mention")
    table = table.join(spans(was).join(was.sizes(), "mention"), "mention", "left", suffix=" before")
    table = table.with_columns(is_reshaped=pl.col("mention").is_in(reshaped.tolist()))
    table = table.sort("is_reshaped", "size", "mention", nulls_last=True)

    def of_first(name: str) -> pl.Expr:
        return pl.col(name).first().over("span")

    were_twins = (pl.col("span before") == of_first("span before")).fill_null(False)
    is_wanted = pl.col("is_reshaped") & (pl.col(CHAIN) != of_first(CHAIN))
    table = table.with_columns(is_wanted=is_wanted)
    return table.filter(~pl.col("span").is_first_distinct(), ~were_twins)


def recounted(new: Mentions, old: Mentions, shard: Shard, heirs: Ids) -> Mentions:
    """`head` and `minspan` name the words that they did, unless a rule has set them.

    If those are gone, and as the head of a new mention, they name its highest word.
    """
    fields = new.fields
    for field in (field for field in COUNTING if field in fields):
        was = named_members(old, field).drop_nulls()
        was = was.with_columns(node=heirs[was["node"].to_numpy()].astype(np.int64))
        now = was.join(_numbered(new), ["mention", "node"], "left", suffix=" now")
        counted = now.group_by("mention").agg(
            counted=pl.col("number now").drop_nulls().sort().cast(pl.String).str.join(","),
            is_stale=pl.col("number now").ne_missing(pl.col("number")).any(),
        )
        earlier = old.fields.select("mention", earlier=old.fields.get_column(field, default=None))
        table = fields.select("mention", value=field)
        for other in counted, earlier.with_columns(pl.col("earlier").cast(pl.String), is_old=True):
            table = table.join(other, "mention", "left", maintain_order="left")
        is_stale = (pl.col("is_stale") & (pl.col("value") == pl.col("earlier"))).fill_null(False)
        value = pl.when(is_stale).then("counted").otherwise("value")
        if field == "head":
            is_lacking = pl.col("is_old").is_null() | pl.col("earlier").is_not_null()
            value = value.fill_null(pl.when(is_lacking).then(pl.lit("")))
        values = table.select(value).to_series().alias(field)
        if len(rows := (values == "").arg_true()):
            values.scatter(rows, _highest(new, table["mention"].gather(rows), shard))
        fields = fields.with_columns(values)
    return replace(new, fields=fields)


def _highest(mentions: Mentions, numbers: pl.Series, shard: Shard) -> pl.Series:
    """For each of these mentions, the number of its first word of those nearest to the root."""
    members = _numbered(mentions.only(numbers))
    owners, nodes = members["mention"].to_numpy(), members["node"].to_numpy()
    order = np.lexsort([depths(shard.heads)[nodes], shard.has_type(nodes, "empty")])
    best = members[order[distinct_rows([owners[order]])]]
    return numbers.replace_strict(best["mention"], best["number"].cast(pl.String))
