"""The attributes that follow from the facts: a label's parts, comments, all FEATS, and the like.

An attribute that the shard has under one of these names hides the derived one.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from typing import cast

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.formats.conllu.fields import RESERVED, TEN_COLUMNS, Columns, item_of
from logicgraph.formats.documents import SENTENCE, meta_column, sentence_column
from logicgraph.graph.arrays import Ids, factorize, pack, scatter
from logicgraph.graph.column import EMPTY, Column, column_values
from logicgraph.graph.parts import LABEL_PARTS, part_of
from logicgraph.graph.shard import Shard
from logicgraph.graph.symbols import compose
from logicgraph.language.core import FIELDS, META, TEXT_AFTER, is_derived

WITH_ITEMS = ("word", "empty", "token")
"""The nodes that have FEATS and MISC."""


def column_of(shard: Shard, name: str) -> Column:
    """The values of an attribute, be it stated or derived, in any spelling of its name."""
    shard = shard.sentences or shard  # what a node has of its sentence, it has in a document too
    if name == SENTENCE:
        if name not in shard.indexes:
            shard.indexes[name] = Column(sentence_column(shard))
        return cast(Column, shard.indexes[name])
    if name.isascii() and ((stated := shard.column(name)) is not EMPTY or not is_derived(name)):
        return stated
    # A part is kept with the labels, and so outlives edits of anything else.
    labels = shard.column("label") if name in LABEL_PARTS else None
    if labels is EMPTY:
        return EMPTY
    store = labels.indexes if labels else shard.indexes
    if name not in store:
        store[name] = Column(_derived(shard, name))
    column: Column = store[name]
    return column


def comment_of(shard: Shard, name: str) -> Ids:
    """The value of a comment in each graph, in any spelling of its name."""
    columns = (meta_column(shard, spelled) for spelled in spellings(name, shard.meta))
    return _first_present(map(shard.symbols.encode, columns))


def spellings(name: str, known: Iterable[str]) -> list[str]:
    """The known names that are canonically equivalent to a name, or else that name."""
    if name.isascii():
        return [name]
    return [other for other in known if compose(other) == compose(name)] or [name]


def derives(shard: Shard, name: str) -> bool:
    return is_derived(name) and name not in shard.attributes


def is_item(shard: Shard, name: str, field: str) -> bool:
    """Whether an attribute of a word is an item of `feats` or `misc`, whichever is the field."""
    columns = getattr((shard.sentences or shard).layout, "columns", None)
    if not isinstance(columns, Columns):
        # Other formats have attributes of their own, such as `start`, and none with a capital.
        if name[:1].islower() and not name.startswith(("feats.", "misc.")):
            return False
        columns = TEN_COLUMNS
    return name not in RESERVED and columns.field_of(name) == field.upper()


def items_of(shard: Shard, objects: Ids, field: str) -> dict[str, Ids]:
    """The values of each item of `feats` or `misc` that one of the objects has."""
    objects = objects * shard.has_type(objects, *WITH_ITEMS)
    names = (name for name in shard.attributes if is_item(shard, name, field))
    items = ((name, shard.column(name)[objects]) for name in names)
    return {name: values for name, values in items if values.any()}


def _derived(shard: Shard, name: str) -> Ids:
    symbols = shard.symbols
    if name in LABEL_PARTS:
        labels = shard.column("label")
        parts = part_of(symbols, labels.distinct, name)
        return scatter(labels.distinct, parts, len(labels.counts)).take(labels.values)
    if name in FIELDS:
        return column_values(shard.nodes, _cells(shard, name))
    if name == TEXT_AFTER:
        from logicgraph.formats.tokens.spelling import gaps_after

        tokens, gaps = gaps_after(shard)
        return column_values(tokens, symbols.encode(gaps))
    objects = np.arange(1, shard.size)
    if derives(shard, name):
        values = comment_of(shard, name.removeprefix(META)).take(shard.graph[1:])
    else:
        values = _first_present(shard.column(n)[objects] for n in spellings(name, shard.attributes))
    return column_values(objects, values)


def _first_present(columns: Iterable[Ids]) -> Ids:
    return reduce(lambda values, others: np.where(values > 0, values, others), columns)


def _cells(shard: Shard, field: str) -> Ids:
    """For each node, its items as in CoNLL-U, in alphabetical order: `Case=Nom|Number=Sing`."""
    items = items_of(shard, shard.nodes, field)
    if not items:
        return np.zeros_like(shard.nodes)
    distinct, kinds = factorize(pack(list(items.values())))
    examples = scatter(kinds, np.arange(len(kinds)), len(distinct))
    texts = [
        (f"{item_of(name)[1]}=" + shard.symbols.decode(items[name][examples])).str.strip_suffix("=")
        for name in sorted(items, key=lambda name: item_of(name)[1].lower())
    ]
    cells = pl.select(pl.concat_str(map(pl.lit, texts), separator="|", ignore_nulls=True))
    return shard.symbols.encode(cells.to_series().replace("", None)).take(kinds)
