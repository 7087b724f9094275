"""How the graphs of a shard become others by splits and discards, as a layout needs to know it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from typing import Protocol, runtime_checkable

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.errors import Place
from logicgraph.graph.arrays import Ids, Mask, join_rows, kept, repeat_numbers
from logicgraph.graph.schema import LazySchema
from logicgraph.graph.shard import GONE, Fault, Layout, Shard
from logicgraph.graph.symbols import nulls

TABLE = LazySchema({"graph": "Int32", "name": "String", "value": "String"})
"""That of a table of comments."""
OF_FILE = r"^global\."
OF_DOCUMENT = r"^(?:newdoc(?:$|[\s_])|meta::)"
OF_PARAGRAPH = r"^newpar(?:$|[\s_])"
"""The names of the comments that a sentence has because it is the first of something larger."""
OF_WHOLE = r"(?i)^text.|.text$|transl|^gloss|^(?:english|en|eng|parallel_id|comment|note)$"
"""The names of those that render or identify a whole sentence, and would be false of each part."""


class SentenceEdit(Enum):
    """The edits that concern a sentence as a whole."""

    COMMENT = "commented on"
    SPLIT = "split"
    JOIN = "joined to another"
    DISCARD = "discarded"


@dataclass(frozen=True)
class Regrouping:
    """The graphs of a shard in a new numbering.

    A graph that is the source of several is split, and one that is the source of none is left out.
    """

    shard: Shard
    """With the old numbering."""
    sources: Ids
    """For each new graph, the old one that it comes from."""

    @cached_property
    def is_later_part(self) -> Mask:
        """For each new graph, whether an earlier one has the same source."""
        return repeat_numbers([self.sources]) > 0

    @cached_property
    def numbers(self) -> Ids:
        """For each old graph its new number, or that of its first part, or else -1."""
        numbers = np.full(self.shard.graph_count, -1, np.int32)
        firsts = np.flatnonzero(~self.is_later_part)
        numbers[self.sources[firsts]] = firsts
        return numbers

    @cached_property
    def heirs(self) -> Ids:
        """For each old graph, the first new one from its place on, or else the new count."""
        sequence, count = self.shard.sequence, len(self.sources)
        numbers = np.where(self.numbers < 0, count, self.numbers)
        heirs = numbers.copy()
        heirs[sequence] = np.minimum.accumulate(numbers[sequence][::-1])[::-1]
        return np.where(self.numbers < 0, heirs, numbers)

    def layout(self) -> Layout:
        """The shard's layout, for the new graphs."""
        old = self.shard.layout
        return old.regrouped(self) if isinstance(old, Regroups) else Regrouped(self)

    def renumbered(self) -> Shard:
        """The shard in the new numbering, but with its old layout."""
        shard, numbers = self.shard, self.numbers
        if shard.grouping:  # the deleted objects of a discarded part count for one that is left
            origins = shard.grouping.origins
            numbers = np.where(numbers < 0, self._first(origins, numbers).take(origins), numbers)
        result = self._numbered(shard, numbers)
        order = np.argsort(result.graph.take(result.nodes), kind="stable")
        return replace(result, nodes=result.nodes.take(order))

    def original(self, original: Shard) -> Shard:
        """The shard as it was read, for a layout to compare with: it never had what is left out.

        A sentence that is split stays whole, under the number of its first part that is left.
        """
        shard = self.shard
        nodes = kept(original.nodes, shard.kind.take(original.nodes) != GONE)
        firsts = self._first(original.graph.take(nodes), self.numbers.take(shard.graph.take(nodes)))
        return self._numbered(original, np.where(firsts < 0, self.numbers, firsts))

    def omitted(self) -> Mapping[str, pl.Series] | None:
        """`Shard.omitted` for the new graphs."""
        if not (old := self.shard.omitted):
            return old
        count = len(self.sources)
        return ByName(self.comments(table_of(old)).filter(pl.col("graph") < count), count)

    def skipped(self) -> Ids | None:
        """`Shard.skipped` for the new graphs."""
        return None if self.shard.skipped is None else self.shard.skipped.take(self.sources)

    def _first(self, old: Ids, new: Ids) -> Ids:
        """For each old graph, the lowest of the new numbers that are paired with it, or -1."""
        count = len(self.sources)
        lowest = np.full(self.shard.graph_count, count, np.int32)
        np.minimum.at(lowest, old[new >= 0], new[new >= 0])
        return np.where(lowest < count, lowest, -1)

    def _numbered(self, shard: Shard, numbers: Ids) -> Shard:
        graph = numbers.take(shard.graph)
        return replace(
            shard,
            graph_count=len(self.sources),
            kind=np.where(graph < 0, np.int8(GONE), shard.kind),
            graph=graph.clip(0),
            nodes=kept(shard.nodes, graph.take(shard.nodes) >= 0),
            adjacencies={},
        )

    def comments(self, table: pl.DataFrame, files: Ids | None = None) -> pl.DataFrame:
        """The rows of a table of comments, by `graph`, `name` and `value`, for the new graphs.

        What a discarded graph opened goes to its heir, unless `files`, which has a number for each
        old graph, sets the two apart. The graph after the last stands for the next shard, in both
        numberings.
        """
        graphs, name = table["graph"].to_numpy(), pl.col("name")
        new, rows = join_rows([self.sources], [graphs])
        opens = name.str.contains(f"{OF_FILE}|{OF_DOCUMENT}|{OF_PARAGRAPH}")
        stays_first = opens | name.str.contains(OF_WHOLE) | (pl.col("value") == "")
        copies = table[rows].with_columns(origin="graph", graph=pl.Series(new, dtype=pl.Int32))
        copies = copies.filter(~(stays_first & pl.Series(self.is_later_part[new])))
        is_passed = np.append(self.numbers < 0, True)[graphs]
        if not is_passed.any():
            return copies.drop("origin")
        heirs = np.append(self.heirs, [len(self.sources)])[graphs]
        sequence = self.shard.sequence
        if files is not None:
            files = np.append(files, files[sequence[-1]])
            is_passed &= files[graphs] == files[np.append(self.sources, [len(sequence)])[heirs]]
        passed = table.with_columns(origin="graph", graph=pl.Series(heirs, dtype=pl.Int32))
        both = pl.concat([passed.filter(opens & is_passed), copies])
        ranks = np.append(np.argsort(sequence), [len(sequence)])
        both = both.with_columns(origin=ranks[both["origin"].to_numpy()])
        return without_superseded(both.sort("graph", "origin", maintain_order=True))


def without_superseded(comments: pl.DataFrame) -> pl.DataFrame:
    """The comments that each `graph` has from several `origin`s, less those of what is empty.

    A document is empty if another begins in the same graph, and a paragraph if either does.
    """
    name, origin = pl.col("name"), pl.col("origin")

    def is_before(pattern: str) -> pl.Expr:
        return origin < origin.filter(name.str.contains(pattern)).max().over("graph").fill_null(-1)

    is_superseded = (
        (origin < origin.max().over("graph", "name"))
        | (name.str.contains(OF_DOCUMENT) & is_before(r"^newdoc(?:$|\s)"))
        | (name.str.contains(OF_PARAGRAPH) & is_before(r"^new(?:doc|par)(?:$|\s)"))
    )
    return comments.filter(~is_superseded).drop("origin")


@runtime_checkable
class Regroups(Protocol):
    """A layout that has a say in the edits of its sentences."""

    def refusal(self, edit: SentenceEdit) -> str:
        """Why the format cannot take this kind of edit, or "" if it can."""

    def regrouped(self, regrouping: Regrouping) -> Layout:
        """The layout of the new graphs, with the comments as edits have left them."""


@dataclass(frozen=True)
class Regrouped:
    """The layout of regrouped graphs that keep their places and their `meta`, and no more."""

    regrouping: Regrouping

    @property
    def format(self) -> str:
        return self.regrouping.shard.layout.format

    def place(self, graph: int) -> Place:
        return self.regrouping.shard.layout.place(int(self.regrouping.sources[graph]))

    def meta(self, shard: Shard) -> Mapping[str, pl.Series]:
        return self._meta

    def faults(self, shard: Shard) -> Iterator[Fault]:
        return iter(())

    @cached_property
    def _meta(self) -> Mapping[str, pl.Series]:
        count = len(self.regrouping.sources)
        table = self.regrouping.comments(table_of(self.regrouping.shard.meta))
        return ByName(table.filter(pl.col("graph") < count), count)


def table_of(meta: Mapping[str, pl.Series]) -> pl.DataFrame:
    """The `graph`, `name` and `value` of each comment, graph by graph."""
    tables = [pl.DataFrame(schema=TABLE)]
    for name, values in meta.items():
        graphs = values.is_not_null().arg_true()
        rows = pl.select(graph=graphs, name=pl.lit(name), value=values.drop_nulls())
        tables.append(rows.cast(TABLE))
    return pl.concat(tables).sort("graph", maintain_order=True)


class ByName(Mapping[str, "pl.Series"]):
    """A table of comments as `meta`. Free text makes a name of each, so columns come on request."""

    def __init__(self, table: pl.DataFrame, graph_count: int) -> None:
        self._table, self._graph_count = table.filter(pl.col("name") != ""), graph_count
        self._names = dict.fromkeys(self._table["name"].unique(maintain_order=True))
        self._columns: dict[str, pl.Series] = {}

    def __getitem__(self, name: str) -> pl.Series:
        if name not in self._names:
            raise KeyError(name)
        if name not in self._columns:
            # Unlike a filter, gathering copies no string: the parts of a sentence share its text.
            rows = np.flatnonzero((self._table["name"] == name).to_numpy())
            graphs, none = self._table["graph"].to_numpy().take(rows), len(self._table)
            firsts = np.full(self._graph_count, none)
            np.minimum.at(firsts, graphs, rows)
            self._columns[name] = pl.concat([self._table["value"], nulls(1)]).gather(firsts)
        return self._columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
