"""The ten columns, and the attributes that they stand for."""

import polars as pl

from logicgraph.graph.arrays import Ids, repeat_numbers
from logicgraph.graph.shard import Shard

FIELDS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
PLAIN_ATTRIBUTES = ("form", "lemma", "upos", "xpos")
RESERVED = (*PLAIN_ATTRIBUTES, "type", "label")
"""A FEATS item with one of these names is the attribute `feats.NAME`."""
NOTHING = "_"
ESCAPED_BAR = r"\p"
"""A `|` within a label in DEPS, escaped as UD escapes one within SpacesAfter."""

NODE_TYPES = ("root", "word", "empty")
EDGE_TYPES = ("dep", "enhanced", "projective")
"""`projective` is the PHEAD of CoNLL-X, which stands where CoNLL-U has DEPS."""


def split(lines: pl.Series) -> pl.LazyFrame:
    """The ten columns of each line, and the `rest`."""
    cells = pl.first().str.splitn("\t", len(FIELDS) + 1).struct.rename_fields([*FIELDS, "rest"])
    return lines.to_frame("line").lazy().select(cells).unnest("line")


def attribute_name(field: str, item: str) -> str:
    """The attribute that stands for an item of FEATS or MISC."""
    if field == "MISC":
        return f"misc.{item}"
    return f"feats.{item}" if item in RESERVED or item.startswith(("misc.", "feats.")) else item


def item_of(attribute: str) -> tuple[str, str]:
    """The field and the item in it that hold an attribute which has no column of its own."""
    if attribute.startswith("misc."):
        return "MISC", attribute.removeprefix("misc.")
    return "FEATS", attribute.removeprefix("feats.")


def id_numbers(shard: Shard) -> tuple[Ids, Ids]:
    """For each of `shard.nodes`, the number before the dot of its ID, and that after it or 0."""
    words = shard.order.position(shard.nodes)
    return words, repeat_numbers([shard.graph[shard.nodes], words])


def ids(shard: Shard) -> pl.Series:
    """The ID of each of `shard.nodes`."""
    frame = pl.DataFrame(id_numbers(shard), schema=["word", "empty"], orient="col")
    decimal = pl.when(pl.col("empty") > 0).then("empty")
    return frame.select(
        pl.concat_str("word", decimal, separator=".", ignore_nulls=True)
    ).to_series()
