"""The words of a corpus as a table, with the columns that contexts are made of."""

from functools import cached_property

import numpy as np
import polars as pl

from logicgraph.auditing.parts import COLUMNS
from logicgraph.graph.arrays import Ids, Mask, distinct_rows, factorize, over_subtrees, scatter
from logicgraph.graph.parts import part_of
from logicgraph.graph.shard import Shard

FORM = pl.col("form")
LOWER = FORM.str.to_lowercase()
SPELLINGS = {
    "word": LOWER,
    "shape": FORM.str.replace_all(r"\p{Lu}+", "A")
    .str.replace_all(r"[\p{L}\p{M}--A]+", "a")
    .str.replace_all(r"\p{N}+", "0")
    .str.head(4),
    "prefix": LOWER.str.head(2),
    **{f"suffix{length}": LOWER.str.tail(length) for length in (1, 2, 3, 4)},
}
"""The columns that follow from the form. The `shape` of `Mar-12` is `Aa-0`."""


class Words:
    """Words, numbered from 1 through all sentences. Word 0 is none, and stands for the root too.

    A column holds a code for each word, and 0 for an absent value. Codes follow the alphabet, so
    they are the same on every run, which symbols are not.
    """

    def __init__(self, shard: Shard, node_ids: pl.Series) -> None:
        """`node_ids` has the id of each node, indexed by object."""
        self.shard = shard
        self.nodes = np.append([0], shard.words)
        self.ids = node_ids.gather(self.nodes)
        self.all = np.arange(len(self.nodes))
        self.sentence = np.append([-1], shard.graph[shard.words])
        self._columns: dict[str, Ids] = {}

        edges = shard.adjacency(("dep",)).edges
        self._edges = scatter(shard.target[edges], edges, shard.size)[self.nodes]
        self.is_attached: Mask = self._edges > 0
        self.head = scatter(self.nodes, self.all, shard.size)[shard.source[self._edges]]

    def __getitem__(self, name: str) -> Ids:
        if name not in self._columns:
            self._columns[name] = self._column(name)
        return self._columns[name]

    def strings(self, name: str, words: Ids) -> pl.Series:
        """The values of an attribute as the corpus spells them."""
        return self.shard.symbols.decode(self._symbols(name)[words])

    @cached_property
    def features(self) -> list[str]:
        """The attributes that are morphological features."""
        return [name for name in self.shard.attributes if name not in COLUMNS]

    def feature(self, name: str) -> Ids:
        """The column of a feature. It is not kept, as there may be very many."""
        return self._codes(self._symbols(name))

    @cached_property
    def steps(self) -> dict[str, Ids]:
        """The ways from a word to another.

        `first` and `last` are its outermost dependents. `before` and `after` flank its subtree.
        """
        size, attached = len(self.all), np.flatnonzero(self.head)
        follows = np.append(False, self.sentence[1:] == self.sentence[:-1])
        previous, next = (self.all - 1) * follows, (self.all + 1) * np.append(follows[1:], False)
        by_head = attached[np.argsort(self.head[attached], kind="stable")]
        is_sister = self.head[by_head[1:]] == self.head[by_head[:-1]]
        earlier, later = by_head[:-1][is_sister], by_head[1:][is_sister]
        left, right = scatter(later, earlier, size), scatter(earlier, later, size)
        firsts, lasts = attached[left[attached] == 0], attached[right[attached] == 0]
        return {
            "previous": previous,
            "next": next,
            "before": previous[self.spans[0]],
            "after": next[self.spans[1]],
            "left_sister": left,
            "right_sister": right,
            "first": scatter(self.head[firsts], firsts, size),
            "last": scatter(self.head[lasts], lasts, size),
        }

    @cached_property
    def spans(self) -> tuple[Ids, Ids]:
        """The first and the last word of each word's subtree."""
        start, end = (over_subtrees(self.head, self.all, end) for end in (np.minimum, np.maximum))
        return start, end

    def _column(self, name: str) -> Ids:
        match name:
            case "tag":
                return self["upos"] if self["upos"].any() else self["xpos"]
            case "lexeme":
                return self["lemma"] if self["lemma"].any() else self["word"]
            case "relation":
                return self._codes(
                    part_of(self.shard.symbols, self._symbols("label"), "label.base")
                )
            case "dependents":
                return factorize(self._labels_below)[1]
            case "sisters":
                others = self._labels_below[self.head] - self._label_keys
                return factorize(others * (self.head > 0))[1]
            case _ if name in SPELLINGS:
                forms = self.strings("form", distinct_rows([self["form"]])).str.normalize("NFC")
                codes = SPELLINGS[name].rank("dense").fill_null(0)
                return forms.to_frame("form").select(codes).to_series().to_numpy()[self["form"]]
        return self._codes(self._symbols(name))

    def _codes(self, symbols: Ids) -> Ids:
        return self.shard.symbols.alphabetical(self.shard.symbols.composed(symbols))

    def _symbols(self, name: str) -> Ids:
        """A word's `label` is that of its edge, or in a phrase tree that of its phrase."""
        if name != "label":
            return self.shard.column(name)[self.nodes]
        above = np.where(self.is_attached, self._edges, self.shard.parents[self.nodes])
        return self.shard.column(name)[above]

    @cached_property
    def _label_keys(self) -> Ids:
        """A random number for each word's label, so that a sum stands for a bag of labels."""
        labels = self["label"]
        return np.random.default_rng(0).integers(1, 2**40, int(labels.max()) + 1)[labels]

    @cached_property
    def _labels_below(self) -> Ids:
        """For each word, the bag of the labels of its dependents."""
        sums = np.zeros(len(self.all), np.int64)
        attached = np.flatnonzero(self.head)
        np.add.at(sums, self.head[attached], self._label_keys[attached])
        return sums
