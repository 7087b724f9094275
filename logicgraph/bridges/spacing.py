"""Which words have a space after them."""

import numpy as np
import polars as pl

from logicgraph.formats.conllu.fields import NOTHING
from logicgraph.formats.conllu.remainder import TOKENS, remainder_of
from logicgraph.graph.arrays import Mask, ranges, scatter
from logicgraph.graph.shard import Shard


def spaces_after(shard: Shard) -> Mask:
    """For each word, by `SpaceAfter` or, if no word has that, by the `text`."""
    spaces = shard.strings("misc.SpaceAfter", shard.words).ne_missing("No").to_numpy(writable=True)
    if spaces.all() and "text" in shard.meta:
        _follow_text(shard, spaces)
    _join_tokens(shard, spaces)
    return spaces


def _join_tokens(shard: Shard, spaces: Mask) -> None:
    """Close the gaps in each multiword token that its words spell, unlike "de le" for "du"."""
    cells = remainder_of(shard).tokens
    if cells.is_empty():
        return
    row_of = scatter(shard.words, np.arange(len(shard.words)), shard.size)
    first, last = (row_of[cells[end].to_numpy()] for end in TOKENS)
    tokens, rows = ranges(first, last - first + 1)
    absent = {name: pl.lit(NOTHING) for name in ("FORM", "MISC") if name not in cells}
    forms = shard.strings("form", shard.words[rows])
    members = cells[tokens].with_columns(token=tokens, form=forms, **absent)
    is_glued = pl.col("MISC").fill_null(NOTHING).str.split("|").list.contains("SpaceAfter=No")
    is_spelt = pl.col("form").str.join("").over("token").eq_missing(pl.col("FORM"))
    glued = pl.when(pl.Series(rows == last[tokens])).then(is_glued).otherwise(is_spelt)
    spaces[rows[members.select(glued).to_series().to_numpy()]] = False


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
