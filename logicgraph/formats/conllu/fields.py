"""The columns, and the attributes that they stand for."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import logicgraph.lazy_polars as pl
from logicgraph.graph.arrays import Ids, repeat_numbers
from logicgraph.graph.shard import Shard

FIELDS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
PLAIN_ATTRIBUTES = ("form", "lemma", "upos", "xpos")
RESERVED = (*PLAIN_ATTRIBUTES, "type", "label")
"""A FEATS item with one of these names is the attribute `feats.NAME`."""
NOTHING = "_"
REST = "the rest"
"""What follows the named columns. No column has a space in its name."""
ESCAPED_BAR = r"\p"
"""A `|` within a label in DEPS, escaped as UD escapes one within SpacesAfter."""

NODE_TYPES = ("root", "word", "empty")
EDGE_TYPES = ("dep", "enhanced", "projective")
"""`projective` is the PHEAD of CoNLL-X, which stands where CoNLL-U has DEPS."""


@dataclass(frozen=True)
class Columns:
    """The columns of a file: the ten of CoNLL-U, or any of them and others, in any order.

    >>> Columns(("ID", "FORM", "X:NE", "type")).others
    {'X:NE': 'X:NE', 'column.type': 'type'}
    """

    names: tuple[str, ...] = FIELDS
    is_declared: bool = False
    """Whether a header names them, as in CoNLL-U Plus. If not, more may follow in a line."""

    @cached_property
    def others(self) -> dict[str, str]:
        """The columns that are an attribute each, beyond those of CoNLL-U, by that attribute."""
        # Without HEAD there is no edge for DEPREL to label.
        known = set(FIELDS) - (set() if "HEAD" in self.names else {"DEPREL"})
        others = (name for name in self.names if name not in known)
        return {f"column.{name}" if name in RESERVED else name: name for name in others}

    @property
    def header(self) -> str:
        return "# global.columns = " + " ".join(self.names)

    def field_of(self, attribute: str) -> str:
        """The column that an attribute belongs in, whether or not the file has it."""
        if attribute in PLAIN_ATTRIBUTES:
            return attribute.upper()
        return self.others.get(attribute) or item_of(attribute)[0]

    def item_attribute(self, field: str, item: str) -> str:
        """The attribute of an item of FEATS or MISC, which yields its name to a column."""
        name = attribute_name(field, item)
        return f"feats.{item}" if name in self.others else name

    def are_tokens(self, lines: pl.Series) -> pl.Series:
        """Which lines are neither empty nor comments. Any column but ID may begin with `#`."""
        has_cells = lines.str.count_matches("\t") == len(self.names) - 1
        may_be_word = has_cells & (self.names[0] != "ID") & ~lines.str.contains(r"^#( |[^\t]* =)")
        return (lines != "") & (~lines.str.starts_with("#") | may_be_word)

    def split(self, lines: pl.Series) -> pl.DataFrame:
        """The cells of each line, and the `REST`. Those of CoNLL-U that it lacks are null."""
        cells = lines.str.splitn("\t", len(self.names) + 1).struct.unnest()
        cells.columns = [*self.names, REST]
        lacking = (name for name in FIELDS if name not in self.names)
        return cells.with_columns(pl.lit(None, pl.String).alias(name) for name in lacking)

    def join(self, cells: pl.DataFrame) -> pl.Series:
        """The lines that have these cells, and `_` for any other."""
        nothing = pl.repeat(NOTHING, len(cells), eager=True)
        names = [*self.names, *[REST] * (REST in cells)]
        cells = pl.DataFrame({name: cells.get_column(name, default=nothing) for name in names})
        *named, last = (pl.nth(place) for place in range(len(names)))
        filled = [cell.fill_null(NOTHING) for cell in named]
        filled.append(last if REST in cells else last.fill_null(NOTHING))
        return cells.select(pl.concat_str(filled, separator="\t", ignore_nulls=True)).to_series()


TEN_COLUMNS = Columns()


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
