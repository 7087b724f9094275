"""Aligns two analyses of the same sentences (Jijkoun 3.5.3).

Aligned objects have the same type, aligned words the same form, aligned edges aligned ends, and no
order is reversed. Words come first, then phrases by their words, then other layers by their links.
Where words have no order, as in AMR, their `triples` align them, whatever their forms.
"""

import numpy as np

from logicgraph.compare.layers import SYNTAX, align_layers
from logicgraph.compare.merge import Merge
from logicgraph.compare.phrases import align_trees
from logicgraph.compare.sequences import Gain, KeyedObjects, best_in_order, pair_up
from logicgraph.formats import EDGE_LISTS, UNORDERED
from logicgraph.formats.node_ids import given_ids, has_named_nodes
from logicgraph.graph.arrays import Ids, Mask, mask_of, repeat_numbers, scatter
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import combine


def align(left: Shard, right: Shard, respelled: bool = False) -> Merge:
    """The standard alignment of two shards whose graphs pair up by number.

    If words may have been `respelled`, those of different forms are aligned too.
    """
    right = combine([right], left.symbols)
    right_of = np.zeros(left.size, np.int32)
    trees = _with_phrases(left) & _with_phrases(right)
    formats = {left.layout.format, right.layout.format}
    if formats & UNORDERED and formats.isdisjoint(EDGE_LISTS):
        from logicgraph.compare.triples import align_by_triples  # treebanks start sooner

        align_by_triples(left, right, right_of)
    elif are_unordered(left, right):
        _align_namesakes(left, right, right_of)
    else:
        _align_words(left, right, trees, respelled, right_of)
    if trees.any():
        align_trees(left, right, trees, right_of)
    _align_wordless(left, right, right_of)
    align_layers(left, right, right_of)
    _align_edges(left, right, right_of)
    return Merge(left, right, right_of)


def are_unordered(left: Shard, right: Shard) -> bool:
    """Whether the nodes of either side are in no order, and so are not the words of a sentence."""
    return any(side.layout.format in UNORDERED or has_named_nodes(side) for side in (left, right))


def differ_in_words(left: Shard, right: Shard, respelled: bool = False) -> Mask:
    """For each pair of graphs, whether their words differ: if `respelled`, in their number.

    The shards share a symbol table. Graphs without word order differ if their texts do.
    """
    if are_unordered(left, right):
        return (left.comment("text") != right.comment("text")).fill_null(False).to_numpy()
    left_counts, right_counts = (
        np.bincount(side.graph[side.words], minlength=side.graph_count) for side in (left, right)
    )
    differ: Mask = left_counts != right_counts
    if respelled:
        return differ
    # The words of the graphs that are equally long line up one to one.
    left_words = left.words[~differ[left.graph[left.words]]]
    right_words = right.words[~differ[right.graph[right.words]]]
    other_form = left.column("form")[left_words] != right.column("form")[right_words]
    differ[left.graph[left_words[other_form]]] = True
    return differ


def _with_phrases(shard: Shard) -> Mask:
    """For each graph, whether it has a phrase."""
    phrases = shard.nodes[shard.has_type(shard.nodes, "phrase")]
    return mask_of(shard.graph[phrases], shard.graph_count)


def _align_words(left: Shard, right: Shard, trees: Mask, respelled: bool, right_of: Ids) -> None:
    """Align the words, the roots and, except between phrase trees, the empty nodes."""

    def by_position(shard: Shard) -> KeyedObjects:
        nodes = shard.nodes
        is_empty = shard.has_type(nodes, "empty") & ~trees[shard.graph[nodes]]
        nodes = nodes[shard.has_type(nodes, "word", "root") | is_empty]
        keys = [shard.graph[nodes], shard.order.position(nodes), shard.column("type")[nodes]]
        return KeyedObjects(nodes, keys)

    # Positions say it all, unless the words differ or several wordless nodes share a gap.
    sides = by_position(left), by_position(right)
    right_of[sides[0].objects] = pair_up(*sides)
    unsure = differ_in_words(left, right, respelled)
    for _, (graphs, positions, _) in sides:
        unsure[graphs[repeat_numbers([graphs, positions]) > 1]] = True
    if unsure.any():
        lefts, rights = (nodes[unsure[keys[0]]] for nodes, keys in sides)
        right_of[lefts] = 0
        by_graph = (
            KeyedObjects(lefts, [left.graph[lefts]]),
            KeyedObjects(rights, [right.graph[rights]]),
        )
        gain = node_gain(left, lefts, right, rights)
        if respelled:
            gain = _with_respelled(gain, left, right)
        found, partners = best_in_order(left, *by_graph, gain)
        right_of[found] = partners


def _align_namesakes(left: Shard, right: Shard, right_of: Ids) -> None:
    """Align the words of one name: their key if both sides are from NetworkX, else their form."""
    have_keys = all(has_named_nodes(s) and s.layout.format not in EDGE_LISTS for s in (left, right))

    def by_name(shard: Shard) -> KeyedObjects:
        words, ids = shard.words, given_ids(shard) if have_keys else None
        forms = shard.column("form")[words]
        names = forms if ids is None else shard.symbols.encode(ids.gather(words))
        return KeyedObjects(words, [shard.graph[words], shard.symbols.composed(names)])

    right_of[left.words] = pair_up(by_name(left), by_name(right))


def _align_wordless(left: Shard, right: Shard, right_of: Ids) -> None:
    """Align the nodes of other layers by type and form, in graphs that have no words at all."""
    has_words = mask_of(left.graph[left.words], left.graph_count)
    has_words[right.graph[right.words]] = True

    def by_name(shard: Shard) -> KeyedObjects:
        nodes = shard.nodes[~has_words[shard.graph[shard.nodes]]]
        nodes = nodes[~shard.has_type(nodes, *SYNTAX)]
        names = (shard.column(name)[nodes] for name in ("type", "form"))
        return KeyedObjects(nodes, [shard.graph[nodes], *names])

    if not has_words.all():
        left_nodes = by_name(left)
        right_of[left_nodes.objects] = pair_up(left_nodes, by_name(right))


def node_gain(left: Shard, left_nodes: Ids, right: Shard, right_nodes: Ids) -> Gain:
    """What it is worth to align two of the given nodes. One word outweighs all else."""
    letters = _letters_so_far(left, left_nodes), _letters_so_far(right, right_nodes)
    sizes = np.bincount(left.graph[left_nodes], minlength=1).astype(np.int32)
    word = left.symbols.find("word")

    def gain(lefts: Ids, rights: Ids) -> Ids:
        def same(name: str) -> Mask:
            return np.equal(left.column(name)[lefts], right.column(name)[rights])

        # Of a word that occurs twice, the one at the same letter of the sentence is meant.
        in_place = letters[0][lefts] == letters[1][rights]
        of_words = same("form") * (2 * sizes[left.graph[lefts]] + in_place)
        of_others = np.int32(1) + (same("form") & same("label"))
        return same("type") * np.where(left.column("type")[lefts] == word, of_words, of_others)

    return gain


def _with_respelled(gain: Gain, left: Shard, right: Shard) -> Gain:
    """A gain by which any two words are a pair, and the better the more they have in common."""
    traits = list(zip(_spelling(left), _spelling(right), strict=True))
    names = left.attributes.keys() & right.attributes.keys()
    traits += [
        (left.column(n)[np.arange(left.size)], right.column(n)[np.arange(right.size)])
        for n in names
    ]

    def widened(lefts: Ids, rights: Ids) -> Ids:
        alike = np.sum([(a[lefts] == b[rights]) & (a[lefts] > 0) for a, b in traits], 0)
        are_words = (traits[0][0][lefts] > 0) & (traits[0][1][rights] > 0)
        return np.asarray(gain(lefts, rights) + are_words * alike, np.int32)

    return widened


def _spelling(shard: Shard) -> list[Ids]:
    """Indexed by word, what a respelling may leave alone: letters but for case, ends, length."""
    forms = shard.strings("form", shard.words).fill_null("_").str.to_lowercase()
    traits = forms, forms.str.head(1), forms.str.tail(1), forms.str.len_chars().cast(str)
    return [scatter(shard.words, shard.symbols.encode(trait), shard.size) for trait in traits]


def _letters_so_far(shard: Shard, nodes: Ids) -> Ids:
    """Indexed by node, the number of letters in its sentence up to the node's end."""
    letters = shard.strings("form", nodes).str.count_matches(r"\S").fill_null(0).to_numpy()
    totals = np.concatenate([[0], np.cumsum(letters * shard.has_type(nodes, "word"), dtype=int)])
    graphs = shard.graph[nodes]
    return scatter(nodes, totals[1:] - totals[np.searchsorted(graphs, graphs)], shard.size)


def _align_edges(left: Shard, right: Shard, right_of: Ids) -> None:
    """Align edges of one type whose ends are aligned: first those with the same label."""
    left_edges, right_edges = left.adjacency().edges, right.adjacency().edges
    for names in ("type", "label"), ("type",):
        left_keys = [right_of[left.target[left_edges]], right_of[left.source[left_edges]]]
        left_keys += [left.column(name)[left_edges] for name in names]
        right_keys = [right.target[right_edges], right.source[right_edges]]
        right_keys += [right.column(name)[right_edges] for name in names]
        right_of[left_edges] = pair_up(
            KeyedObjects(left_edges, left_keys), KeyedObjects(right_edges, right_keys)
        )
        left_edges = left_edges[right_of[left_edges] == 0]
        right_edges = right_edges[~mask_of(right_of, right.size)[right_edges]]
