"""Mentions as tables, between their two forms: the brackets in cells, and nodes with edges."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from logicgraph.formats.renumbering import Line
from logicgraph.graph.arrays import Ids, repeat_numbers, run_starts, scatter

LINK_CELLS = {"bridge": "misc.Bridge", "split_antecedent": "misc.SplitAnte"}
"""For each type of link, the attribute that holds it on the first word of its mention."""
KEYS = ("mention", "graph", "declaration")
"""The columns of `Mentions.fields` that are no field."""


@dataclass(frozen=True)
class Mentions:
    """Some mentions, each known by a number in the column `mention` of all three tables."""

    fields: pl.DataFrame
    """A row for each: its `graph`, the `declaration` that holds there, and each field."""
    members: pl.DataFrame
    """A row for each `node` of each. Those of a mention are together, and in order."""
    links: pl.DataFrame
    """The `type` of each link, the chain of its `antecedent`, and its `relation` if it has one."""

    @classmethod
    def together(cls, several: Sequence[Self]) -> Self:
        return cls(
            pl.concat([mentions.fields for mentions in several], how="diagonal"),
            pl.concat([mentions.members for mentions in several]),
            pl.concat([mentions.links for mentions in several]),
        )

    @property
    def names(self) -> list[str]:
        """The attributes of the fields."""
        return [name for name in self.fields.columns if name not in KEYS]

    def pairs(self) -> tuple[Ids, Ids]:
        """The mention and the node of each member."""
        return self.members["mention"].to_numpy(), self.members["node"].to_numpy()

    def only(self, numbers: pl.Series) -> Self:
        is_kept = pl.col("mention").is_in(numbers.implode())
        return type(self)(*(t.filter(is_kept) for t in (self.fields, self.members, self.links)))

    def with_members(self, mentions: Ids, nodes: Ids) -> Self:
        """The mentions with other members. One that has none is gone, and so are its links."""
        members = numbers_table(mention=mentions, node=nodes)
        return replace(self, members=members).only(members["mention"].unique())

    def stretches(self, line: Line) -> pl.DataFrame:
        """The places of the `first` and the `last` of each run of members, and which part it is."""
        owners, firsts, lasts = line.runs(*self.pairs())
        part, parts = repeat_numbers([owners]) + 1, np.bincount(owners)[owners]
        return numbers_table(mention=owners, first=firsts, last=lasts, part=part, parts=parts)

    def sizes(self) -> pl.DataFrame:
        """For each mention, the number of its members as `size`."""
        return self.members.group_by("mention").len("size")

    def first_nodes(self, numbers: pl.Series) -> Ids:
        mentions, nodes = self.pairs()
        is_first = run_starts(mentions)
        size = int(mentions.max(initial=0)) + 1
        return scatter(mentions[is_first], nodes[is_first], size).take(numbers.to_numpy())


def numbers_table(**columns: Ids) -> pl.DataFrame:
    """Columns of numbers as a table. They all get one type, so that any two can be joined."""
    return pl.DataFrame({name: column.astype(np.int64) for name, column in columns.items()})
