"""What holds for a whole chain, and the links between chains, after a rewrite."""

from dataclasses import replace

import polars as pl

from logicgraph.formats.coreference.declarations import CHAIN
from logicgraph.formats.coreference.mentions import Mentions
from logicgraph.graph.arrays import Ids

SHARED = ("etype", "identity")
"""The fields that all mentions of a chain have in common."""
KEY = ["document", CHAIN]


def of(mentions: Mentions, documents: Ids, field: str | None = None) -> pl.DataFrame:
    """For each `mention`, the `KEY` of its chain, and the `value` of a field."""
    fields = mentions.fields
    value = pl.col(field) if field and field in fields else pl.lit(None, pl.String)
    document = pl.Series(documents[fields["graph"].to_numpy()])
    return fields.select("mention", CHAIN, document=document, value=value)


def compared(new: Mentions, old: Mentions, documents: Ids, field: str) -> pl.DataFrame:
    """The table `of` the new mentions, with whether each `has_joined` its chain, or `is_set`."""
    was = of(old, documents, field)
    table = of(new, documents, field).join(was, "mention", "left", maintain_order="left")
    return table.with_columns(
        has_joined=pl.col(CHAIN).ne_missing(pl.col(f"{CHAIN}_right")),
        is_set=pl.col("value").ne_missing(pl.col("value_right")),
    )


def with_shared_fields(new: Mentions, old: Mentions, documents: Ids) -> Mentions:
    """A mention that joins a chain takes its `SHARED` fields, unless a rule has given it others."""
    fields = new.fields
    for field in (field for field in SHARED if field in fields):
        table = compared(new, old, documents, field)
        settled = table.filter(~pl.col("has_joined")).unique(KEY, keep="first")
        settled = settled.select(*KEY, shared="value", exists=True)
        table = table.join(settled, KEY, "left", maintain_order="left")
        takes = pl.col("has_joined") & ~pl.col("is_set") & pl.col("exists")
        values = table.select(pl.when(takes).then("shared").otherwise("value").alias(field))
        fields = fields.with_columns(values.to_series())
    return replace(new, fields=fields)


def with_links_followed(new: Mentions, old: Mentions, documents: Ids) -> Mentions:
    """A link follows an antecedent whose chain is renamed, and goes if that has no mention left.

    So does a link within one chain, and the last of several split antecedents.
    """
    if new.links.is_empty():
        return new
    chains, item = of(new, documents), ["mention", "type", "antecedent"]
    links = new.links.join(chains, "mention", maintain_order="left")
    is_old = old.links.select(item).unique().with_columns(is_old=True)
    links = links.join(is_old, item, "left", maintain_order="left")
    fates = _fates(chains, of(old, documents))
    links = links.join(fates, ["document", "antecedent"], "left", maintain_order="left")
    follows = (pl.col("is_old") & pl.col("has_changed")).fill_null(False)
    links = links.with_columns(
        antecedent=pl.when(follows).then("successor").otherwise("antecedent")
    ).filter(pl.col("antecedent") != pl.col(CHAIN))

    is_split = pl.col("type") == "split_antecedent"
    had_several = old.links.filter(is_split).filter(pl.col("mention").is_duplicated())["mention"]
    is_alone = pl.col("antecedent").n_unique().over("mention", "type") == 1
    links = links.filter(~(is_split & is_alone & pl.col("mention").is_in(had_several.implode())))
    return replace(new, links=links.select(new.links.columns))


def lost_links(earlier: Mentions, later: Mentions) -> pl.Series:
    """The mention of each link that the later mentions have fewer."""
    nth = pl.int_range(pl.len()).over("mention").alias("nth")
    had, has = (mentions.links.select("mention", nth) for mentions in (earlier, later))
    had = had.join(earlier.members, "mention", "semi")
    return had.join(has, ["mention", "nth"], "anti")["mention"]


def _fates(new: pl.DataFrame, old: pl.DataFrame) -> pl.DataFrame:
    """Each old chain that `has_changed`, as an `antecedent`, with its `successor` if it has one."""
    table = old.join(new.select("mention", successor=CHAIN), "mention", "left").sort("mention")
    table = table.group_by(KEY).agg(
        pl.col("successor").drop_nulls().first(), stays=(pl.col("successor") == pl.col(CHAIN)).any()
    )
    # A chain whose mentions are all gone lives on if rules have given it others.
    revived = table.filter(pl.col("successor").is_null()).join(new, KEY, "semi")
    changed = table.filter(~pl.col("stays")).join(revived, KEY, "anti")
    return changed.select("document", "successor", antecedent=CHAIN, has_changed=True)
