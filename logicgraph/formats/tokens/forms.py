"""The form of a multiword token whose words have changed."""

import numpy as np
import polars as pl

from logicgraph.formats.conllu.fields import NOTHING
from logicgraph.graph.arrays import Ids, find_rows
from logicgraph.graph.shard import Shard


def spellings(shard: Shard, members: list[Ids], others: list[Ids], rows: Ids) -> pl.DataFrame:
    """For some tokens, the forms of their `members` end to end, as `whole`.

    Both `members` and `others` are the rows of tokens, beside their words in two versions.
    The members that are not among the `others` make up `prefix` and `suffix`. If some stand
    between the rest, or there is no rest, the token `is_mixed`.
    """
    is_wanted = np.isin(members[0], rows)
    owners, words = (column[is_wanted] for column in members)
    forms, is_common = shard.strings("form", words), find_rows([owners, words], others) >= 0
    table = pl.DataFrame({"row": owners, "form": forms.fill_null(NOTHING), "common": is_common})
    form, common = pl.col("form"), pl.col("common")
    is_early, is_late = common.cum_sum() == 0, common.cum_sum(reverse=True) == 0
    return table.group_by("row", maintain_order=True).agg(
        whole=form.str.join(""),
        prefix=form.filter(is_early).str.join(""),
        suffix=form.filter(is_late).str.join(""),
        is_mixed=(~common & ~is_early & ~is_late).any() | ~common.any(),
    )


def fitted_forms(
    old: pl.Series, was: pl.DataFrame, now: pl.DataFrame, has_new: pl.Series
) -> pl.Series:
    """The forms of tokens whose words have changed, given the `spellings` of both versions.

    A form that was its words end to end stays so. Any other, like `du`, says more than its words
    do, and changes only by the old words that have left or joined it.
    """
    form, prefix, suffix = pl.lit(old), pl.lit(was["prefix"]), pl.lit(was["suffix"])
    core = form.str.strip_prefix(prefix).str.strip_suffix(suffix)
    is_cut = (prefix + core + suffix == form) & (core != "") & ~(was["is_mixed"] | now["is_mixed"])
    return pl.select(
        pl.when(old == was["whole"])
        .then(now["whole"])
        .when(has_new | (was["whole"] == now["whole"]))
        .then(form)
        .when(is_cut)
        .then(pl.lit(now["prefix"]) + core + pl.lit(now["suffix"]))
        .otherwise(now["whole"])
    ).to_series()
