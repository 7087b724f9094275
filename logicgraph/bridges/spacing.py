"""Which words have a space after them."""

import numpy as np
import polars as pl

from logicgraph.formats.conllu.fields import NOTHING, split
from logicgraph.formats.losses import conllu_layout
from logicgraph.graph.arrays import Mask, scatter
from logicgraph.graph.shard import Shard


def spaces_after(shard: Shard) -> Mask:
    """For each word, by `SpaceAfter`, by multiword tokens and, failing those, by the `text`."""
    spaces = shard.strings("misc.SpaceAfter", shard.words).ne_missing("No").to_numpy(writable=True)
    has_tokens = _join_tokens(shard, spaces)
    if "text" in shard.meta and (spaces.all() or not has_tokens):
        _follow_text(shard, spaces)
    return spaces


def _join_tokens(shard: Shard, spaces: Mask) -> bool:
    """Close the gaps in multiword tokens, and say whether the shard's format knows of any.

    Words that do not spell their token, like "de le" for "du", stay apart.
    """
    layout = conllu_layout(shard)
    if layout is None:
        return False
    tokens, members = layout.multiword.members(layout.original)
    lines = split(layout.multiword.lines).collect()[tokens]
    rows = scatter(shard.words, np.arange(1, len(shard.words) + 1), shard.size)[members] - 1
    table = lines.with_columns(token=tokens, row=rows, form=shard.strings("form", members))
    is_last = pl.col("row") == pl.col("row").max().over("token")
    is_glued = pl.col("MISC").fill_null(NOTHING).str.split("|").list.contains("SpaceAfter=No")
    is_spelt = pl.col("form").str.join("").over("token") == pl.col("FORM")
    glued = table.filter(pl.col("row") >= 0).filter(
        pl.when(is_last).then(is_glued).otherwise(is_spelt)
    )
    spaces[glued["row"].to_numpy()] = False
    return True


def _follow_text(shard: Shard, spaces: Mask) -> None:
    """Close the gaps that a sentence's text does not have, if its words spell that text."""
    forms = shard.strings("form", shard.words).fill_null("").str.replace_all(r"\s", "")
    length = pl.col("form").str.len_chars().cum_sum().over("graph")
    words = pl.DataFrame({"graph": shard.graph[shard.words], "form": forms})
    tokens = pl.DataFrame({"form": shard.meta["text"].str.extract_all(r"\S+")})
    tokens = tokens.with_row_index("graph").cast({"graph": words["graph"].dtype}).explode("form")
    spellings = [
        side.group_by("graph").agg(pl.col("form").str.join("")) for side in (words, tokens)
    ]
    glued = (
        words.with_row_index("row")
        .with_columns(end=length)
        .join(spellings[0].join(spellings[1], ["graph", "form"]), "graph", "semi")
        .join(tokens.with_columns(end=length), ["graph", "end"], "anti")
    )
    spaces[glued["row"].to_numpy()] = False
