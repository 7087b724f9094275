"""Which words have a space after them."""

from collections.abc import Sequence

import polars as pl

from logicgraph.bridges.multiword import Multiword
from logicgraph.graph.arrays import Mask
from logicgraph.graph.shard import Shard


def spaces_after(shard: Shard, texts: Sequence[str], tokens: Sequence[Multiword]) -> Mask:
    """For each word, by `SpaceAfter` or, if no word has that, by the sentence's `text`."""
    spaces = shard.strings("misc.SpaceAfter", shard.words).ne_missing("No").to_numpy(writable=True)
    if spaces.all() and "text" in shard.meta:
        _follow_text(shard, texts, spaces)
    for token in tokens:
        spaces[token.rows[:-1]] = token.shares is None
        spaces[token.rows[-1]] &= token.has_space_after
    return spaces


def _follow_text(shard: Shard, texts: Sequence[str], spaces: Mask) -> None:
    """Close the gaps that a sentence's text does not have, if its words spell that text."""
    forms = pl.Series(texts, dtype=pl.String).str.replace_all(r"\s", "")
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
