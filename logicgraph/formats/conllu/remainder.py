"""What a CoNLL file holds beside the facts, in a form that another format can carry."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Protocol, runtime_checkable

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.formats.base import Converted, layout_as_read
from logicgraph.formats.conllu import comments
from logicgraph.formats.conllu.comments import COMMENTS
from logicgraph.formats.conllu.fields import TEN_COLUMNS, Columns
from logicgraph.graph.arrays import Ids, scatter
from logicgraph.graph.regrouping import Regrouped, Regrouping
from logicgraph.graph.schema import LazySchema
from logicgraph.graph.shard import GONE, Layout, Shard
from logicgraph.graph.slicing import Excerpt

TOKENS = LazySchema({"first node": "Int32", "last node": "Int32"})
CELLS = LazySchema({"node": "Int32"} | dict.fromkeys(["FEATS", "DEPREL", "DEPS", "MISC"], "String"))


def _no_rows(schema: LazySchema) -> pl.DataFrame:
    return pl.DataFrame(schema=schema)


@dataclass(frozen=True)
class Remainder:
    """Comments as they were written, multiword tokens, and cells that facts do not settle."""

    columns: Columns = TEN_COLUMNS
    comments: pl.DataFrame = field(default_factory=partial(_no_rows, COMMENTS))
    tokens: pl.DataFrame = field(default_factory=partial(_no_rows, TOKENS))
    """The first and the last node of each multiword token, and its cells by column."""
    find_cells: Callable[[], pl.DataFrame] = partial(_no_rows, CELLS)  # noqa: RUF009
    """Finding the `cells` takes longer than all the rest, and they are seldom needed."""
    sentences: Ids = field(default_factory=partial(np.zeros, 0, np.int32))
    """The graphs whose comments are all in `comments`, also if they have none."""

    @cached_property
    def cells(self) -> pl.DataFrame:
        """Items in an order of their own, and a DEPREL without a HEAD. The facts overrule them."""
        return self.find_cells()


@runtime_checkable
class HasRemainder(Protocol):
    """The layout of a format that is, or can carry, a CoNLL file."""

    def remainder(self, shard: Shard) -> Remainder: ...


@dataclass(frozen=True)
class Retokenized(Converted):
    """A layout with other multiword tokens than its original, which has no place to note them."""

    tokens: pl.DataFrame


def remainder_of(shard: Shard) -> Remainder:
    """What the shard's files held beside its facts, whatever it has been converted to since."""
    if Remainder not in shard.indexes:  # each excerpt of the shard asks again
        shard.indexes[Remainder] = _with_latest_tokens(_as_read(shard), shard.layout)
    remainder: Remainder = shard.indexes[Remainder]
    return remainder


def _as_read(shard: Shard) -> Remainder:
    layout = layout_as_read(shard)
    if isinstance(layout, Excerpt):
        return _with_comments(_of_excerpt(layout), shard)
    if isinstance(layout, Regrouped):
        return _with_comments(_regrouped(layout.regrouping, shard), shard)
    return layout.remainder(shard) if isinstance(layout, HasRemainder) else Remainder()


def _with_comments(remainder: Remainder, shard: Shard) -> Remainder:
    """The remainder with the comments that edits have set, for a layout that is no file's."""
    lines = comments.edited(remainder.comments, shard.comments).select(COMMENTS.names())
    return replace(remainder, comments=lines.filter(pl.col("graph").is_in(remainder.sentences)))


def _regrouped(regrouping: Regrouping, shard: Shard) -> Remainder:
    """That of the graphs before they were split or discarded, less the nodes that are gone."""
    old = remainder_of(regrouping.shard)
    numbers = np.where(shard.kind == GONE, -1, np.arange(shard.size))
    return Remainder(
        old.columns,
        comments.regrouped(old.comments, (), regrouping)[0].select(COMMENTS.names()),
        _renumbered(old.tokens, TOKENS.names(), numbers),
        partial(_renumbered_cells, old, numbers),
        np.flatnonzero(np.isin(regrouping.sources, old.sentences)),
    )


def _with_latest_tokens(remainder: Remainder, layout: Layout) -> Remainder:
    if isinstance(layout, Retokenized):
        return replace(remainder, tokens=layout.tokens)
    if isinstance(layout, Converted):
        return _with_latest_tokens(remainder, layout.original)
    return remainder


def _of_excerpt(excerpt: Excerpt) -> Remainder:
    """That of the parts, with the numbers that their graphs and nodes have in the whole."""
    parts, first_graph, first_object = list[Remainder](), 0, 1
    for part in excerpt.parts:
        remainder, objects = remainder_of(part.shard), part.objects()
        numbers = scatter(objects, np.arange(len(objects)) + first_object, part.shard.size)
        graphs = np.full(part.shard.graph_count, -1)
        graphs[part.graphs] = np.arange(len(part.graphs)) + first_graph
        numbers[numbers == 0] = -1
        sentences = graphs[remainder.sentences]
        parts.append(
            Remainder(
                remainder.columns,
                _renumbered(remainder.comments, ["graph"], graphs),
                _renumbered(remainder.tokens, TOKENS.names(), numbers),
                partial(_renumbered_cells, remainder, numbers),
                sentences[sentences >= 0],
            )
        )
        first_graph, first_object = first_graph + len(part.graphs), first_object + len(objects)
    return Remainder(
        united([part.columns for part in parts]),
        pl.concat(part.comments for part in parts),
        pl.concat((part.tokens for part in parts), how="diagonal"),
        lambda: pl.concat(part.cells for part in parts),
        np.concatenate([part.sentences for part in parts]),
    )


def _renumbered_cells(remainder: Remainder, numbers: Ids) -> pl.DataFrame:
    return _renumbered(remainder.cells, ["node"], numbers)


def _renumbered(table: pl.DataFrame, names: Sequence[str], numbers: Ids) -> pl.DataFrame:
    """The rows whose numbers are still in use, with the new ones."""
    new = (pl.Series(name, numbers[table[name].to_numpy()], pl.Int32) for name in names)
    return table.with_columns(new).filter(pl.col(names[0]) >= 0)


def united(several: Sequence[Columns]) -> Columns:
    """The columns that any of them has."""
    names = dict.fromkeys(name for columns in several for name in columns.names)
    return Columns(tuple(names), any(c.is_declared for c in several)) if names else TEN_COLUMNS
