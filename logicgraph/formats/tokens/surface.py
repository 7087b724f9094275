"""The surface tokens of sentences: their multiword tokens, and the words that are in none."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from logicgraph.formats.conllu.fields import NOTHING
from logicgraph.formats.conllu.tokens import MultiwordTokens
from logicgraph.formats.tokens.layouts import tokens_of
from logicgraph.graph.arrays import Ids, Mask, factorize, mask_of, run_starts, scatter
from logicgraph.graph.shard import Shard


@dataclass(frozen=True)
class Surface:
    """Some whole sentences of a shard. Unless they say otherwise, columns have a row per token."""

    shard: Shard
    words: Ids
    """The words of the sentences, in order."""
    sentence_of_graph: Ids
    """The sentences count from 0. The parts of a split one have the same number."""

    @classmethod
    def of(cls, shard: Shard, graphs: Mask) -> "Surface":
        """Those of the graphs that have words, each as a sentence."""
        words = shard.words[graphs[shard.graph[shard.words]]]
        return cls(shard, words, np.cumsum(mask_of(shard.graph[words], shard.graph_count)) - 1)

    @cached_property
    def multiword(self) -> MultiwordTokens:
        return tokens_of(self.shard)

    @cached_property
    def multiword_rows(self) -> Ids:
        """For each of `words`, its row in `multiword`, or -1."""
        rows, members = self.multiword.members(self.shard)
        return scatter(members, rows + 1, self.shard.size)[self.words] - 1

    @cached_property
    def _begins_token(self) -> Mask:
        begins: Mask = (self.multiword_rows < 0) | run_starts(self.multiword_rows)
        return begins

    @cached_property
    def tokens(self) -> Ids:
        """For each of `words`, its token."""
        return np.cumsum(self._begins_token) - 1

    @cached_property
    def first(self) -> Ids:
        """The first word of each token."""
        return self.words[self._begins_token]

    @cached_property
    def last(self) -> Ids:
        return self.words[np.roll(self._begins_token, -1)]

    @cached_property
    def rows(self) -> Ids:
        """The row of each token in `multiword`, or -1 if it is a word."""
        return self.multiword_rows[self._begins_token]

    @cached_property
    def sentences(self) -> Ids:
        return self.sentence_of_graph[self.shard.graph[self.first]]

    @cached_property
    def is_first(self) -> Mask:
        """Whether the token begins its sentence."""
        return run_starts(self.sentences)

    @cached_property
    def is_last(self) -> Mask:
        return np.roll(self.is_first, -1)

    @cached_property
    def forms(self) -> pl.Series:
        return self.values("form").fill_null(NOTHING)

    def values(self, name: str) -> pl.Series:
        """Each token's value of an attribute."""
        values, places = self.shard.strings(name, self.first), np.flatnonzero(self.rows >= 0)
        if not len(places):
            return values
        return values.scatter(places, self.multiword.values(name).gather(self.rows[places]))

    def has(self, pattern: str) -> Mask:
        """Whether the pattern is found in each token's form. Each distinct form is tried once."""
        forms, kinds = self._distinct_forms
        return forms.str.contains(pattern).to_numpy().take(kinds)

    @cached_property
    def _distinct_forms(self) -> tuple[pl.Series, Ids]:
        # A multiword token is a kind of its own, after those of the symbols.
        symbols, count = self.shard.column("form")[self.first], len(self.shard.symbols)
        distinct, kinds = factorize(np.where(self.rows < 0, symbols, count + self.rows))
        return self.forms.gather(scatter(kinds, np.arange(len(kinds)), len(distinct))), kinds

    def in_sentence(self, is_so: Mask) -> Mask:
        """For each sentence, whether this holds for one of its tokens."""
        return np.bincount(self.sentences, is_so) > 0


def joined(pieces: pl.Series, groups: Ids) -> pl.Series:
    """The pieces of each run of equal `groups`, end to end."""
    table = pl.DataFrame({"group": groups, "piece": pieces})
    return table.group_by("group", maintain_order=True).agg(pl.col("piece").str.join(""))["piece"]
