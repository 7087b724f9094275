"""An occurrence as a tree: the parse around its nodes, which are marked with their names.

A word is its tag above its form. In a dependency tree, its label stands above that tag and above
its dependents, so that both kinds of parse become phrase trees.
"""

from collections.abc import Mapping

import numpy as np
import polars as pl

from logicgraph.graph.arrays import (
    Ids,
    concatenate,
    distinct_rows,
    equal_ranges,
    factorize,
    find_rows,
    join_rows,
    scatter,
)
from logicgraph.graph.shard import NODE, TREE_TYPES, Shard
from logicgraph.learning.scorers.kernel_matrix import PackedTrees, label_hashes

IN_TREES = ("phrase", "word", "empty")
FUNCTION, CATEGORY, FORM = range(3)
Members = tuple[Ids, Ids]
"""Occurrences, and beside each a node."""


def trees_of(shard: Shard, objects: Mapping[str, Ids], whole: bool) -> PackedTrees:
    """The `whole` parse for each occurrence, or the paths between its nodes and their phrases."""
    count, parse = len(next(iter(objects.values()), ())), _Parse(shard)
    named, names = concatenate([*objects.values()]), np.repeat([*objects], count)
    found = np.flatnonzero(parse.stand_ins[named] * (shard.kind[named] == NODE))
    ends = found % max(count, 1), parse.stand_ins[named[found]]
    rows, nodes = parse.whole(ends) if whole else parse.paths(ends)
    in_order = distinct_rows([rows, shard.order.rank(nodes)])
    rows, nodes = rows[in_order], nodes[in_order]

    # Each node of the parse becomes up to three in a chain: its function, category and form.
    is_leaf = ~shard.has_type(nodes, "phrase")
    has_function = is_leaf & (shard.parents[nodes] == 0)
    present = np.stack([has_function, np.ones_like(is_leaf), is_leaf], axis=1)
    places = np.cumsum(present).reshape(present.shape) - 1
    highest = np.where(has_function, places[:, FUNCTION], places[:, CATEGORY])
    above = np.append(highest, [-1])[find_rows([rows, parse.parents[nodes]], [rows, nodes])]
    parents = np.stack([above, np.where(has_function, highest, above), places[:, CATEGORY]], axis=1)

    labels = parse.labels(nodes)
    # A mark is the variable's name and, if the marked node stands in for another, that one's label.
    is_itself = pl.Series(named[found] == ends[1])
    stood_for = shard.strings("label", named[found]).fill_null("").set(is_itself, "")
    marks = pl.Series(names[found], dtype=pl.String) + " " + stood_for
    np.add.at(labels[:, CATEGORY], find_rows(ends, [rows, nodes]), _hashes(marks))
    sizes = np.bincount(rows, present.sum(axis=1), count).astype(int)
    return PackedTrees(labels[present], parents[present], sizes)


class _Parse:
    """The trees of a shard, of either kind, and the parts of them that occurrences cover."""

    def __init__(self, shard: Shard) -> None:
        self._shard, adjacency = shard, shard.adjacency(TREE_TYPES)
        in_tree = shard.has_type(np.arange(shard.size), *IN_TREES)
        sources, targets = shard.source[adjacency.edges], shard.target[adjacency.edges]
        self._edges = scatter(targets, adjacency.edges, shard.size)
        self.parents = scatter(targets, sources * in_tree[sources], shard.size)
        self.parents[adjacency.on_cycles] = 0

        links = shard.adjacency().edges[::-1]
        links = links[~in_tree[shard.source[links]] & in_tree[shard.target[links]]]
        self.stand_ins = scatter(shard.source[links], shard.target[links], shard.size)
        """For an entity or a predicate, the node of a tree that its first edge leads to."""
        self.stand_ins[in_tree] = np.flatnonzero(in_tree)

    def whole(self, ends: Members) -> Members:
        """All nodes of the trees that the ends are in."""
        rows, nodes = self._upward(ends)
        tops = np.flatnonzero(self.parents[nodes] == 0)
        tops = tops[distinct_rows([rows[tops], nodes[tops]])]
        return self._downward((rows[tops], nodes[tops]), self.parents)

    def paths(self, ends: Members) -> Members:
        """The nodes from the ends up to the lowest one above all, and those inside the ends."""
        rows, nodes = self._upward(ends)
        common = equal_ranges([rows, nodes], [rows, nodes])[2] == np.bincount(ends[0])[rows]
        needless = find_rows([rows, nodes], [rows[common], self.parents[nodes[common]]]) >= 0
        inner_rows, inner = self._downward(ends, self._shard.parents)
        return np.append(rows[~needless], inner_rows), np.append(nodes[~needless], inner)

    def labels(self, nodes: Ids) -> Ids:
        """The function, the category and the form of each node."""
        shard, (distinct, places) = self._shard, factorize(nodes)
        categories = (shard.strings(name, distinct) for name in ("xpos", "upos", "label"))
        tags = pl.select(pl.coalesce(*categories)).to_series()
        is_phrase = pl.Series(shard.has_type(distinct, "phrase"))
        columns = (
            shard.strings("label", self._edges[distinct]),
            shard.strings("category", distinct).zip_with(is_phrase, tags).fill_null(tags),
            shard.strings("form", distinct).str.to_lowercase(),
        )
        return np.stack([_hashes(column) for column in columns], axis=1)[places]

    def _upward(self, members: Members) -> Members:
        levels = [members]
        while len(levels[-1][0]):
            rows, nodes = levels[-1][0], self.parents[levels[-1][1]]
            levels.append((rows[nodes > 0], nodes[nodes > 0]))
        return _together(levels)

    @staticmethod
    def _downward(members: Members, parents: Ids) -> Members:
        levels, children = [members], np.flatnonzero(parents)
        while len(levels[-1][0]):
            at, found = join_rows([levels[-1][1]], [parents[children]])
            levels.append((levels[-1][0][at], children[found]))
        return _together(levels)


def _together(levels: list[Members]) -> Members:
    rows, nodes = map(np.concatenate, zip(*levels, strict=True))
    return rows, nodes


def _hashes(strings: pl.Series) -> Ids:
    strings = strings.fill_null("")
    distinct = strings.unique().sort()
    return label_hashes(distinct.to_list()).take(distinct.search_sorted(strings).to_numpy())
