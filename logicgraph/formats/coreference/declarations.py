"""The comment `# global.Entity = eid-etype-head`, which names the fields of an opening bracket."""

import numpy as np
import polars as pl

from logicgraph.formats.documents import DOCUMENT_ID, in_force, meta_column, openings
from logicgraph.graph.arrays import Ids, run_starts
from logicgraph.graph.sentences import origins, with_meta
from logicgraph.graph.shard import Shard

COMMENT = "global.Entity"
DEFAULT = "eid-etype-head-other"
CHAIN = "entity"
"""The attribute that names the chain of a mention."""
RENAMED = {"eid": CHAIN, "GRP": CHAIN, "entity": "etype", "MIN": "minspan"}
"""The fields whose attributes have another name. All but the first are of older corpora."""
RESERVED = ("type", "label", "mention", "graph", "declaration")


def attributes(declaration: str) -> list[str]:
    """The attribute of each field. The first names the chain, if no other is said to.

    >>> attributes("eid-etype-head"), attributes("entity-GRP-type")
    (['entity', 'etype', 'head'], ['etype', 'entity', 'field.type'])
    """
    names = [RENAMED.get(field, field) for field in declaration.split("-")]
    if CHAIN not in names:
        names[0] = CHAIN
    is_taken = (name in RESERVED or name in names[:place] for place, name in enumerate(names))
    return [f"field.{name}" if taken else name for name, taken in zip(names, is_taken, strict=True)]


def declared(shard: Shard) -> pl.Series:
    """The declaration that holds in each graph."""
    return in_force(shard, COMMENT).fill_null(DEFAULT).alias("declaration")


def with_default(shard: Shard, graphs: Ids) -> Shard:
    """The shard with the `DEFAULT` at the top of each file where one of the graphs has none."""
    files = np.cumsum(run_starts(shard.symbols.encode(meta_column(shard, "file"))))
    lacking = origins(shard)[graphs[in_force(shard, COMMENT).is_null().to_numpy()[graphs]]]
    firsts = np.searchsorted(files, np.unique(files[lacking]))
    return with_meta(shard, COMMENT, firsts, pl.Series([DEFAULT] * len(firsts)))


def documents(shard: Shard) -> Ids:
    """For each graph, the number of the document within which a name means one chain."""
    begins = openings(shard, DOCUMENT_ID).is_not_null().to_numpy(writable=True)
    for name in "file", "document", "part":
        begins |= run_starts(shard.symbols.encode(meta_column(shard, name)))
    return np.cumsum(begins)


def split(table: pl.DataFrame) -> pl.DataFrame:
    """The table with a column for each field in the place of `text`, as its `declaration` says.

    >>> split(pl.DataFrame({"declaration": "eid-etype-head", "text": ["e1--2"]})).row(0)
    ('eid-etype-head', 'e1', None, '2')
    """
    parts = [table.clear().rename({"text": CHAIN})]
    for (declaration,), part in table.with_row_index("a row").group_by("declaration"):
        names = attributes(declaration)
        fields = part["text"].str.splitn("-", len(names)).struct.rename_fields(names)
        parts.append(part.drop("text").hstack(fields.struct.unnest().select(_unless_empty(names))))
    joined = pl.concat(parts, how="diagonal")
    return joined.sort("a row").drop("a row") if len(table) else joined


def _unless_empty(names: list[str]) -> list[pl.Expr]:
    return [pl.when(pl.col(name) != "").then(name) for name in names]


def joined(table: pl.DataFrame) -> pl.Series:
    """The text of each opening bracket: the reverse of `split`."""
    text = pl.lit(None, pl.String)
    for declaration in table["declaration"].unique():
        fields = (
            pl.col(name).fill_null("") if name in table else pl.lit("")
            for name in attributes(declaration)
        )
        is_meant = pl.col("declaration") == declaration
        text = pl.when(is_meant).then(pl.concat_str(fields, separator="-")).otherwise(text)
    return table.with_columns(text.str.strip_chars_end("-").alias("a text"))["a text"]
