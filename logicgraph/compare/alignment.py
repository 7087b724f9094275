"""Aligns two analyses of the same sentences (Jijkoun 3.5.3).

Aligned objects have the same type, aligned words the same form, aligned edges aligned ends, and no
order is reversed. Words come first, then phrases by their words, then other layers by their links.
"""

import numpy as np

from logicgraph.compare.layers import SYNTAX, align_layers
from logicgraph.compare.merge import Merge
from logicgraph.compare.phrases import align_trees
from logicgraph.compare.sequences import Gain, Keyed, best_in_order, pair_up
from logicgraph.graph.arrays import Ids, Mask, mask_of, repeat_numbers, scatter
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import combine


def align(left: Shard, right: Shard) -> Merge:
    right = combine([right], left.symbols)
    right_of = np.zeros(left.size, np.int32)
    trees = _with_phrases(left) & _with_phrases(right)
    _align_words(left, right, trees, right_of)
    if trees.any():
        align_trees(left, right, trees, right_of)
    _align_wordless(left, right, right_of)
    align_layers(left, right, right_of)
    _align_edges(left, right, right_of)
    return Merge(left, right, right_of)


def differ_in_words(left: Shard, right: Shard) -> Mask:
    """For each pair of graphs, of shards with one symbol table."""
    counts = [np.bincount(s.graph[s.words], minlength=s.graph_count) for s in (left, right)]
    differ: Mask = counts[0] != counts[1]
    ours, theirs = (s.words[~differ[s.graph[s.words]]] for s in (left, right))
    differ[left.graph[ours[left.column("form")[ours] != right.column("form")[theirs]]]] = True
    return differ


def _with_phrases(shard: Shard) -> Mask:
    phrases = shard.nodes[shard.has_type(shard.nodes, "phrase")]
    return mask_of(shard.graph[phrases], shard.graph_count)


def _align_words(left: Shard, right: Shard, trees: Mask, right_of: Ids) -> None:
    """With the roots and, except between phrase trees, the empty nodes."""

    def by_position(shard: Shard) -> Keyed:
        nodes = shard.nodes
        is_empty = shard.has_type(nodes, "empty") & ~trees[shard.graph[nodes]]
        nodes = nodes[shard.has_type(nodes, "word", "root") | is_empty]
        keys = [shard.graph[nodes], shard.order.position(nodes), shard.column("type")[nodes]]
        return Keyed(nodes, keys)

    # Positions say it all, unless the words differ or several wordless nodes share a gap.
    sides = by_position(left), by_position(right)
    right_of[sides[0].objects] = pair_up(*sides)
    unsure = differ_in_words(left, right)
    for _, (graphs, positions, _) in sides:
        unsure[graphs[repeat_numbers([graphs, positions]) > 1]] = True
    if unsure.any():
        ours, theirs = (nodes[unsure[keys[0]]] for nodes, keys in sides)
        right_of[ours] = 0
        by_graph = Keyed(ours, [left.graph[ours]]), Keyed(theirs, [right.graph[theirs]])
        found, partners = best_in_order(left, *by_graph, node_gain(left, ours, right, theirs))
        right_of[found] = partners


def _align_wordless(left: Shard, right: Shard, right_of: Ids) -> None:
    """Where no word anchors the other layers, their nodes go by type and form, in order."""
    has_words = mask_of(left.graph[left.words], left.graph_count)
    has_words[right.graph[right.words]] = True

    def by_name(shard: Shard) -> Keyed:
        nodes = shard.nodes[~has_words[shard.graph[shard.nodes]]]
        nodes = nodes[~shard.has_type(nodes, *SYNTAX)]
        names = (shard.column(name)[nodes] for name in ("type", "form"))
        return Keyed(nodes, [shard.graph[nodes], *names])

    if not has_words.all():
        ours = by_name(left)
        right_of[ours.objects] = pair_up(ours, by_name(right))


def node_gain(left: Shard, ours: Ids, right: Shard, theirs: Ids) -> Gain:
    """For pairs of the given nodes. One word outweighs all else."""
    letters = _letters_so_far(left, ours), _letters_so_far(right, theirs)
    sizes = np.bincount(left.graph[ours], minlength=1).astype(np.int32)
    word = left.symbols.find("word")

    def gain(one: Ids, other: Ids) -> Ids:
        def same(name: str) -> Mask:
            return np.equal(left.column(name)[one], right.column(name)[other])

        # Of a word that occurs twice, the one at the same letter of the sentence is meant.
        in_place = letters[0][one] == letters[1][other]
        of_words = same("form") * (2 * sizes[left.graph[one]] + in_place)
        of_others = np.int32(1) + (same("form") & same("label"))
        return same("type") * np.where(left.column("type")[one] == word, of_words, of_others)

    return gain


def _letters_so_far(shard: Shard, nodes: Ids) -> Ids:
    letters = shard.strings("form", nodes).str.count_matches(r"\S").fill_null(0).to_numpy()
    totals = np.concatenate([[0], np.cumsum(letters * shard.has_type(nodes, "word"), dtype=int)])
    graphs = shard.graph[nodes]
    return scatter(nodes, totals[1:] - totals[np.searchsorted(graphs, graphs)], shard.size)


def _align_edges(left: Shard, right: Shard, right_of: Ids) -> None:
    """Edges with the same label first, and then the others that have the same ends and type."""
    ours, theirs = left.adjacency().edges, right.adjacency().edges
    for names in ("type", "label"), ("type",):
        our_ends = right_of[left.target[ours]], right_of[left.source[ours]]
        their_ends = right.target[theirs], right.source[theirs]
        right_of[ours] = pair_up(
            Keyed(ours, [*our_ends, *(left.column(name)[ours] for name in names)]),
            Keyed(theirs, [*their_ends, *(right.column(name)[theirs] for name in names)]),
        )
        ours, theirs = ours[right_of[ours] == 0], theirs[~mask_of(right_of, right.size)[theirs]]
