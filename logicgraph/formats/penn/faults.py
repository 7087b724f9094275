"""What brackets cannot hold."""

from collections.abc import Iterator

import numpy as np

from logicgraph.formats.faults import (
    at,
    fits,
    having,
    in_graphs,
    lacking,
    matching,
    of_types,
    unlike,
)
from logicgraph.formats.penn import historical, notation
from logicgraph.formats.penn.brackets import parents_by_depth
from logicgraph.formats.penn.forest import PhraseForest
from logicgraph.formats.penn.notation import EMPTY_TAG, LINK_TYPES, NODE_TYPES, STRAY
from logicgraph.graph.arrays import Mask, mask_of
from logicgraph.graph.shard import EDGE, Fault, Shard

EDGE_TYPES = ("child", *LINK_TYPES)
HOLDERS = {
    "label": ("phrase",),
    "form": ("word", "empty", "metadata"),
    "xpos": ("word", "empty", "metadata"),
    STRAY: ("phrase", "empty"),
}
"""The types of node that have a place for each attribute."""


def of_trees(shard: Shard) -> Iterator[Fault]:
    """What is wrong with the phrases and leaves, whatever else the shard holds."""
    forest = PhraseForest(shard)
    yield from _of_shape(shard, forest)
    yield from _of_links(shard, forest)
    yield from _of_values(shard, forest)


def _of_shape(shard: Shard, forest: PhraseForest) -> Iterator[Fault]:
    nodes, tree = forest.nodes, shard.adjacency(("child",))
    sources, targets = forest.ends("child")
    parents = shard.source[tree.edges]
    yield at(shard, nodes[tree.incoming.degree(nodes) > 1], "a node has two parents")
    yield at(shard, tree.on_cycles, "the phrases form a cycle")
    yield at(shard, parents[(sources > 0) & ~forest.is_phrase[sources]], "a leaf has children")
    childless = forest.is_phrase & ~mask_of(sources[targets > 0], len(nodes))
    yield at(shard, nodes[childless], "a phrase has no children")
    if not len(tree.on_cycles):
        misplaced = np.flatnonzero(parents_by_depth(forest.depths[1:]) != forest.parents[1:]) + 1
        cause = "phrases cross, or a node inside a phrase has no parent"
        yield in_graphs(mask_of(forest.trees[misplaced], shard.graph_count), cause)


def _of_links(shard: Shard, forest: PhraseForest) -> Iterator[Fault]:
    labelled = forest.is_phrase & (shard.column("label")[forest.nodes] > 0)
    starts = ((forest.is_empty, "an empty leaf"), (labelled, "a phrase"))
    for type, (may_start, start) in zip(LINK_TYPES, starts, strict=True):
        links, (sources, targets) = shard.adjacency((type,)), forest.ends(type)
        wrong = ~may_start[sources] | ~(labelled | forest.is_word)[targets] | (sources == targets)
        cause = f"an edge of type {type} must lead from {start} to some other phrase or word"
        yield at(shard, links.edges[wrong], cause)
        several = forest.nodes[links.outgoing.degree(forest.nodes) > 1]
        yield at(shard, several, f"a node has two edges of type {type}")


def _of_values(shard: Shard, forest: PhraseForest) -> Iterator[Fault]:
    phrases, words, empties = (
        forest.nodes[chosen] for chosen in (forest.is_phrase, forest.is_word, forest.is_empty)
    )
    yield at(shard, lacking(shard, "form", words), "a word has no form")
    for name, nodes in (("label", phrases), ("form", forest.nodes), ("xpos", words)):
        spaced = matching(shard, name, nodes, r"^$|[ \t\n\r\f\v]")
        yield at(shard, spaced, f"a value of {name} is empty, or holds a space or a line break")
    for name, nodes, pattern in (
        ("label", phrases, f"{notation.INDEX}|{notation.GAP}"),
        ("form", empties, notation.FINAL_INDEX),
    ):
        cause = f"a {name} holds an index: add an edge of type antecedent or gapping instead"
        yield at(shard, matching(shard, name, nodes, pattern), cause)
    cause = f"a word has the xpos {EMPTY_TAG}: give it the type empty"
    yield at(shard, matching(shard, "xpos", words, f"^{EMPTY_TAG}$"), cause)


def of_notation(shard: Shard, has_metadata: Mask, is_historical: Mask) -> Iterator[Fault]:
    """The leaves that their file would give another type."""
    tags = f"{historical.ID_TAG}|{historical.CODE_TAG}"
    leaves = shard.nodes[shard.has_type(shard.nodes, "metadata")]
    is_held = fits(shard, "xpos", leaves, tags) & (shard.column("form")[leaves] > 0)
    cause = "metadata is an ID or a CODE with a form, in a historical file"
    yield at(shard, leaves[~(is_held & has_metadata[shard.graph[leaves]])], cause)
    if has_metadata.any():
        words = shard.words[has_metadata[shard.graph[shard.words]]]
        cause = "in a historical file, a leaf with this xpos is no word"
        yield at(shard, matching(shard, "xpos", words, f"^({tags})$"), cause)
    if is_historical.any():
        forest = PhraseForest(shard, is_historical)
        nodes = forest.nodes
        xpos, forms = (shard.column(name)[nodes] for name in ("xpos", "form"))
        wrong = forest.is_word & historical.looks_empty(shard.symbols, xpos, forms)
        yield at(shard, nodes[wrong], "in a historical file, a leaf with this form is no word")
        cause = "in a historical file, an empty leaf is 0 or begins with *"
        wrong = forest.is_empty & ~forest.may_lack_empty_tag
        yield at(shard, nodes[wrong], f"{cause}, in a phrase other than CD, NUM or SYM")


def of_the_rest(shard: Shard) -> Iterator[Fault]:
    """What a file of nothing but trees would lose, or would have to make up."""
    nodes = shard.nodes
    bare = ~mask_of(shard.graph[nodes], shard.graph_count)
    yield in_graphs(bare, "nothing is left of the tree")
    yield from of_types(shard, "Penn", NODE_TYPES, EDGE_TYPES)
    for name in shard.attributes:
        if name != "type":
            objects = having(shard, name, shard.objects)
            held = shard.has_type(objects, *HOLDERS.get(name, ())) & (shard.kind[objects] != EDGE)
            yield at(shard, objects[~held], f"brackets have no place for this {name}")

    phrases, empties = (nodes[shard.has_type(nodes, type)] for type in ("phrase", "empty"))
    yield at(shard, lacking(shard, "label", phrases), "a phrase has no label")
    yield at(shard, lacking(shard, "xpos", shard.words), "a word has no xpos")
    yield at(shard, lacking(shard, "form", empties), "a leaf of type empty has no form")
    tags = shard.column("xpos")[empties]
    mistagged = empties[(tags > 0) & (tags != shard.symbols.find(EMPTY_TAG))]
    yield at(shard, mistagged, f"the xpos of an empty leaf is {EMPTY_TAG}")
    malformed = unlike(shard, STRAY, nodes, notation.STRAY_VALUE)
    yield at(shard, malformed, f"a {STRAY} is like -1, =2 or -1=2")
