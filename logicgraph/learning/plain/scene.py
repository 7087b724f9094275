"""The sentences as the tests of plain rules see them."""

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np
import polars as pl

from logicgraph.graph.arrays import Ids, ending_in, factorize, scatter
from logicgraph.graph.shard import TREE_TYPES, Shard
from logicgraph.language.quoting import word
from logicgraph.learning.mining.patterns import label_families
from logicgraph.learning.mining.walking import MOST_TAGS, visible_attributes

FAMILY = "label family"
"""An attribute by which `obl` and `obl:in` are one value, `obl:*`."""
MOST_EDGES = 64
"""The edges of a node that has more are not looked at, since that would take quadratic time."""


class Scene:
    """A shard, with what questions about it have in common."""

    def __init__(self, shard: Shard, layers: Collection[str] = ()) -> None:
        """Of the edges outside the tree, questions are asked only about those of the `layers`."""
        self.shard, self._layers = shard, {*layers, *TREE_TYPES}
        self._letters: dict[str, Ids] = {}

    @cached_property
    def attributes(self) -> list[str]:
        return [name for name in visible_attributes(self.shard) if name != "type"]

    @cached_property
    def edge_types(self) -> list[str]:
        types = self.shard.column("type")[self.shard.adjacency().edges]
        present = self.shard.symbols.strings(np.flatnonzero(np.bincount(types)))
        return sorted(self._layers.intersection(present))

    def holds_words(self, name: str) -> bool:
        """Whether an attribute has words for values, which say less about new text than tags do."""
        if name in ("label", FAMILY, ""):
            return False
        is_named_so = name.endswith(("lemma", "form"))
        return is_named_so or len(self.shard.column(name).distinct) > MOST_TAGS

    def values(self, name: str, objects: Ids) -> Ids:
        if name == FAMILY:
            return self._families[0].take(self.shard.column("label")[objects])
        return self.shard.column(name)[objects]

    def written(self, name: str, symbols: Sequence[int]) -> str:
        """Values of an attribute, as they stand in brackets."""
        families = self._families[1] if name == FAMILY else {}
        texts = (families.get(s) or word(self.shard.symbols[s] or "") for s in symbols)
        return "|".join(sorted(texts))

    @cached_property
    def _families(self) -> tuple[Ids, dict[int, str]]:
        """For each label the symbol that stands for its family, and how each family is written."""
        families, symbols = label_families(self.shard), self.shard.symbols
        standing, firsts = np.arange(len(symbols), dtype=np.int32), dict[str, int]()
        for label, family in families.items():
            if (symbol := symbols.find(label)) > 0:
                text = f"{word(family.stem)}{family.separator}*"
                standing[symbol] = firsts.setdefault(text, symbol)
        return standing, {symbol: text for text, symbol in firsts.items()}

    def letters(self, regex: str, nodes: Ids) -> Ids:
        """What the first group of a regular expression finds in the form of each node, or 0."""
        forms, places = self._forms
        if regex not in self._letters:
            self._letters[regex] = self.shard.symbols.encode(forms.str.extract(regex))
        return self._letters[regex].take(places.take(nodes))

    @cached_property
    def _forms(self) -> tuple[pl.Series, Ids]:
        """The distinct forms as a regular expression sees them, and each object's among them."""
        symbols = self.shard.symbols
        distinct, places = factorize(self.values("form", np.arange(self.shard.size)))
        return symbols.decode(symbols.composed(distinct)), places

    def across(self, nodes: Ids, edge_type: str, outgoing: bool) -> tuple[Ids, Ids, Ids]:
        """Every edge at every node: the place of its node, the edge, and its other end."""
        adjacency = self.shard.adjacency((edge_type,))
        incidence = adjacency.outgoing if outgoing else adjacency.incoming
        rows, edges = incidence.follow(np.where(incidence.degree(nodes) > MOST_EDGES, 0, nodes))
        return rows, edges, (self.shard.target if outgoing else self.shard.source)[edges]

    @cached_property
    def neighbours(self) -> tuple[Ids, Ids]:
        """For each node, the word before it and the word after it, or 0."""
        shard, nodes = self.shard, self.shard.nodes
        graphs, words = shard.graph[nodes], ending_in(shard.words, 0)
        firsts = np.searchsorted(shard.graph[shard.words], graphs)

        def word_at(positions: Ids) -> Ids:
            found = words[firsts + positions]
            return scatter(nodes, np.where(shard.graph[found] == graphs, found, 0), shard.size)

        return word_at(shard.order.start(nodes) - 1), word_at(shard.order.end(nodes))
