"""Gives the parts of a cut sentence edges of their own: a root each, and no way to another part."""

from dataclasses import replace

import numpy as np

from logicgraph.graph.arrays import Ids, Mask, depths, distinct_rows, find_rows, mask_of, scatter
from logicgraph.graph.build import Builder
from logicgraph.graph.shard import EDGE, GONE, Shard

ROOT, PUNCTUATION = "root", "punct"


def rooted(shard: Shard, tops: Ids, wholes: Ids) -> Shard:
    """The shard without edges between the parts of a sentence.

    For each graph, `tops` has its root node or wrapper, or 0, and `wholes` what it is a part of.
    The highest word that has lost its head becomes the root, and the others hang on it.
    """
    edges, is_part = _Edges(shard, tops, wholes), np.bincount(wholes).take(wholes) > 1
    edges.move(edges.crossing("child"), tops)
    root_words = _root_words(shard, edges)
    _join_tree(edges, "dep", root_words)
    _join_tree(edges, "projective", root_words)
    enhanced = shard.adjacency(("enhanced",))
    ends = np.concatenate([enhanced.sources, enhanced.targets])
    has_enhanced = mask_of(shard.graph.take(ends), shard.graph_count)
    _join_enhanced(edges, root_words)
    return _reachable(edges.result(), root_words, tops * (has_enhanced & is_part))


class _Edges:
    """The sources and labels of a shard's edges, as they are moved. What still crosses goes."""

    def __init__(self, shard: Shard, tops: Ids, wholes: Ids) -> None:
        self.shard, self.tops, self.source = shard, tops, shard.source.copy()
        self._wholes = wholes
        self.labels = shard.column("label")[np.arange(shard.size)]

    def crossing(self, *types: str) -> Ids:
        """The edges that come from another part of their sentence."""
        edges, graph = self.shard.adjacency(types).edges, self.shard.graph
        inner, outer = graph.take(edges), graph.take(self.source.take(edges))
        return edges.compress((inner != outer) & (self._wholes[inner] == self._wholes[outer]))

    def move(self, edges: Ids, sources: Ids) -> None:
        """Start each edge at the node that `sources` has for its graph, if it has one."""
        sources = sources.take(self.shard.graph.take(edges))
        self.source[edges[sources > 0]] = sources[sources > 0]

    def make_roots(self, edges: Ids) -> None:
        """Hang the edges on their root nodes. Their label is in capitals if those of others are."""
        shard, tree = self.shard, self.shard.adjacency(("dep",))
        others = self.labels.take(tree.edges[shard.has_type(tree.sources, ROOT)])
        in_capitals = len(others) and (others == shard.symbols.find(ROOT.upper())).all()
        self.move(edges, self.tops)
        self.labels[edges] = shard.symbols.add(ROOT.upper() if in_capitals else ROOT)

    def _doubles(self) -> Ids:
        """The enhanced edges that were moved to where there is one like them."""
        shard, edges = self.shard, self.shard.adjacency(("enhanced",)).edges
        is_moved = self.source.take(edges) != shard.source.take(edges)
        moved, others = (
            [column.take(edges[rows]) for column in (self.source, shard.target, self.labels)]
            for rows in (is_moved, ~is_moved)
        )
        return edges.compress(is_moved).compress(find_rows(moved, others) >= 0)

    def result(self) -> Shard:
        shard = self.shard
        kind = shard.kind.copy()
        kind[self.crossing()] = kind[self._doubles()] = GONE
        builder = Builder(replace(shard, kind=kind, source=self.source))
        old = shard.column("label")[np.arange(shard.size)]
        # An edge without a label, as in a file without DEPREL, gets none.
        if len(relabelled := np.flatnonzero((self.labels != old) & (old > 0))):
            builder.write("label", relabelled, self.labels[relabelled])
        return builder.shard()


def _root_words(shard: Shard, edges: _Edges) -> Ids:
    """For each graph, the word that is to be its root: the highest, and of those the first."""
    tree = shard.adjacency(("dep",))
    loose = shard.target.take(edges.crossing("dep"))
    on_root = tree.targets[shard.has_type(tree.sources, ROOT)]
    headless = shard.words[tree.incoming.degree(shard.words) == 0]
    words = np.concatenate([loose, on_root, headless])
    # Punctuation is the root only of a part that has nothing else, or if it was the root before.
    is_punctuation = are_punctuation(shard, words) & ~mask_of(on_root, shard.size).take(words)
    keys = [shard.graph.take(words), is_punctuation, depths(shard.heads).take(words)]
    words = words[distinct_rows([*keys, shard.order.rank(words)])]
    words = words[distinct_rows([shard.graph.take(words)])]
    return scatter(shard.graph.take(words), words, shard.graph_count)


def are_punctuation(shard: Shard, words: Ids) -> Mask:
    labels = shard.column("label")[shard.adjacency(("dep",)).incoming.only_edge(words)]
    found: Mask = shard.column("upos")[words] == shard.symbols.find("PUNCT")
    found |= labels == shard.symbols.find(PUNCTUATION)
    return found


def _join_tree(edges: _Edges, type: str, root_words: Ids) -> None:
    shard, crossing = edges.shard, edges.crossing(type)
    is_root = shard.target.take(crossing) == root_words.take(shard.graph.take(crossing))
    was_root = shard.has_type(shard.source.take(crossing), ROOT)
    edges.move(crossing[was_root], edges.tops)
    edges.make_roots(crossing[is_root & ~was_root])
    edges.move(crossing[~is_root & ~was_root], root_words)


def _join_enhanced(edges: _Edges, root_words: Ids) -> None:
    """Edges that cross are moved where they stood for the tree's, or are all that a node has."""
    shard, crossing = edges.shard, edges.crossing("enhanced")
    every, targets = shard.adjacency(("enhanced",)), shard.target.take(crossing)
    was_root = shard.has_type(shard.source.take(crossing), ROOT)
    edges.move(crossing[was_root], edges.tops)

    is_left = ~mask_of(crossing[~was_root], shard.size).take(every.edges)
    is_headless = ~mask_of(every.targets[is_left], shard.size).take(targets)
    is_basic = shard.source.take(crossing) == shard.heads.take(targets)
    is_empty = shard.has_type(targets, "empty")
    rows = np.flatnonzero(~was_root & (is_basic | (is_headless & is_empty)))
    moving = crossing[rows[distinct_rows([targets[rows]])]]

    # Where an elided predicate governs the root word, it is the root of the enhanced graph.
    is_governing = every.targets == root_words.take(shard.graph.take(every.edges))
    is_governing &= is_left & shard.has_type(every.sources, "empty")
    elided = every.sources[is_governing & mask_of(shard.target[moving], shard.size)[every.sources]]
    roots = root_words.copy()
    roots[shard.graph.take(elided)] = elided
    is_root = shard.target.take(moving) == roots.take(shard.graph.take(moving))
    edges.make_roots(moving[is_root])
    edges.move(moving[~is_root], roots)


def _reachable(shard: Shard, root_words: Ids, tops: Ids) -> Shard:
    """The shard with an enhanced edge to each node that cannot be reached from one of `tops`.

    A word gets a copy of its edge in the tree, and an empty node hangs on the root word.
    """
    nodes = shard.nodes[(tops > 0).take(shard.graph.take(shard.nodes))]
    nodes = nodes[shard.has_type(nodes, "word", "empty")]
    outgoing, tree = shard.adjacency(("enhanced",)).outgoing, shard.adjacency(("dep",))
    into = tree.incoming.only_edge(np.arange(shard.size))
    heads = shard.source.take(into)
    empties = nodes[shard.has_type(nodes, "empty")]
    heads[empties] = root_words.take(shard.graph.take(empties))
    is_reached, front, joined = np.zeros(shard.size, bool), tops[tops > 0], []
    while len(front):
        is_reached[front] = True
        front = np.unique(shard.target.take(outgoing.follow(front)[1]))
        front = front[~is_reached.take(front)]
        if not len(front):  # one node in each graph, since it may lead to the others
            nodes = nodes[~is_reached.take(nodes)]
            front = nodes[is_reached.take(heads.take(nodes))]
            joined.append(front := front[distinct_rows([shard.graph.take(front)])])
    targets = np.concatenate([nodes[:0], *joined])
    if not len(targets):
        return shard
    labels = shard.column("label")[into.take(targets)]
    labels = np.where(shard.kind.take(into.take(targets)) == EDGE, labels, shard.symbols.add("dep"))
    builder = Builder(shard)
    builder.add_edges(heads.take(targets), targets, type="enhanced", label=labels)
    return builder.shard()
