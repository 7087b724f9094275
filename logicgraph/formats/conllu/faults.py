"""What CoNLL-U cannot hold."""

import re
from collections.abc import Iterator

import numpy as np

from logicgraph.formats.conllu.fields import (
    EDGE_TYPES,
    ESCAPED_BAR,
    FIELDS,
    NODE_TYPES,
    PLAIN_ATTRIBUTES,
    Columns,
    item_of,
)
from logicgraph.formats.conllu.tokens import MultiwordTokens
from logicgraph.formats.faults import at, having, in_graphs, matching, of_types
from logicgraph.graph.arrays import Ids, mask_of, run_starts
from logicgraph.graph.changes import Changes
from logicgraph.graph.shard import EDGE, GONE, Fault, Shard

NO_WORDS = "the sentence has no words"
# Whoever sets one of these means the column, and would get a FEATS item of that name.
NOT_ATTRIBUTES = {
    "id": "IDs follow from the order of the words",
    "head": "delete the edge and add another",
    "deprel": "set the label of the edge, as in E.label",
    "deps": "add and delete edges of type enhanced",
    "feats": "set each item, as in X.Number",
    "misc": "set each item, as in X.misc.Gloss",
}


def of_structure(shard: Shard, original: Shard) -> Iterator[Fault]:
    """The nodes and edges that the columns ID, HEAD and DEPS cannot express."""
    words, edges = shard.words, shard.adjacency().edges
    tree = shard.adjacency(("dep",))
    heads = tree.incoming.degree(words)
    yield at(shard, words[heads > 1], "a word has two heads, and CoNLL-U holds only trees")
    yield at(shard, tree.on_cycles, "the dependencies form a cycle")
    # Taking all edges away unparses a corpus; taking those of one sentence, or a word, does not.
    parsed = mask_of(shard.graph[tree.edges], shard.graph_count)
    attached = original.adjacency(("dep",)).targets
    if not len(tree.edges):
        attached = attached[shard.kind[attached] == GONE]
    parsed[shard.graph[attached]] = True
    yield at(shard, words[(heads == 0) & parsed[shard.graph[words]]], "a word has no head")
    tops = _tops(shard)
    tops = tops[np.bincount(shard.graph[tops])[shard.graph[tops]] > 1]
    yield at(shard, np.setdiff1d(tops, _tops(original)), "the sentence has a second root")
    yield in_graphs(~mask_of(shard.graph[words], shard.graph_count), NO_WORDS)

    yield at(shard, _wrong_roots(shard, original), "the root node is added or removed")
    yield at(
        shard, edges[shard.has_type(shard.target.take(edges), "root")], "an edge enters the root"
    )
    ends = np.concatenate([tree.sources, tree.targets])
    yield at(shard, ends[shard.has_type(ends, "empty")], "an empty node has an edge of type dep")
    yield from of_types(shard, "CoNLL-U", NODE_TYPES, EDGE_TYPES)
    projective = shard.target[shard.adjacency(("projective",)).edges]
    if len(projective):
        crowded = shard.adjacency(("enhanced", "projective")).incoming.degree(projective) > 1
        cause = "PHEAD leaves no column for another head: run `convert --to conllu` first"
        yield at(shard, projective[crowded], cause)


def _wrong_roots(shard: Shard, original: Shard) -> Ids:
    """The nodes that are a root, or were, where a sentence does not begin with its only one."""
    is_root = shard.has_type(shard.nodes, "root")
    is_wrong = is_root != run_starts(shard.graph[shard.nodes])
    was_root = original.nodes[original.has_type(original.nodes, "root")]
    is_rootless = mask_of(shard.graph[shard.nodes[is_wrong & ~is_root]], shard.graph_count)
    lost = was_root[is_rootless[shard.graph[was_root]]]
    # The root of a later part of a split sentence is not in `original`.
    is_rootless[shard.graph[lost]] = False
    is_wrong &= is_root | is_rootless[shard.graph[shard.nodes]]
    return np.union1d(shard.nodes[is_wrong], lost)


def _tops(shard: Shard) -> Ids:
    """The words that hang from a root."""
    tree = shard.adjacency(("dep",))
    return tree.targets[shard.has_type(tree.sources, "root")]


def of_columns(shard: Shard, original: Shard, columns: Columns) -> Iterator[Fault]:
    """The facts that belong in one of the columns of CoNLL-U which the file lacks."""
    if set(FIELDS) <= set(columns.names):
        return
    edges = shard.adjacency(("dep",)).edges
    needed = [
        ("ID", shard.nodes[shard.has_type(shard.nodes, "empty")]),
        ("HEAD", edges),
        ("DEPREL", having(shard, "label", edges)),
        ("DEPS", shard.adjacency(("enhanced", "projective")).edges),
    ]
    names = (name for name in Changes(original, shard).attributes if name not in ("type", "label"))
    needed += [(columns.field_of(name), having(shard, name, shard.nodes)) for name in names]
    for field, objects in needed:
        if field not in columns.names:
            yield at(shard, objects, f"the file has no column {field}")


def of_attributes(shard: Shard, original: Shard, columns: Columns) -> Iterator[Fault]:
    """The values that no cell can hold, in the attributes that edits have written to."""
    for name in Changes(original, shard).attributes:
        if name == "type":
            continue
        objects = having(shard, name, shard.objects)
        if name in NOT_ATTRIBUTES and name not in original.attributes:
            yield at(shard, objects, f"{name} is not an attribute: {NOT_ATTRIBUTES[name]}")
        is_edge = shard.kind[objects] == EDGE
        misplaced = ~is_edge if name == "label" else is_edge | shard.has_type(objects, "root")
        yield at(shard, objects[misplaced], f"CoNLL-U has no column for this {name}")
        if name == "label":
            enhanced = objects[shard.has_type(objects, "enhanced")]
            cause = f"a label in DEPS holds {ESCAPED_BAR}, which would be read as |"
            yield at(shard, matching(shard, name, enhanced, re.escape(ESCAPED_BAR)), cause)
        if name in (*PLAIN_ATTRIBUTES, *columns.others, "label"):
            illegal, cause = r"^$|[\t\r\n]", "is empty, or holds a tab or a line break"
        else:
            illegal, cause = r"[|\t\r\n]", "holds a tab, a line break or |"
            if not re.fullmatch(r"[^=|\t\r\n]+", item_of(name)[1]):
                yield at(shard, objects, f'"{name}" cannot be the name of an item')
        yield at(shard, matching(shard, name, objects, illegal), f"a value of {name} {cause}")


def of_multiword(shard: Shard, tokens: MultiwordTokens) -> Fault:
    """The multiword tokens that no longer fit their words, and have not been made to follow."""
    is_word, first, last = mask_of(shard.words, shard.size), tokens.first, tokens.last
    sizes = shard.order.position(last) - shard.order.position(first) + 1
    fits = is_word[first] & is_word[last] & (shard.graph[first] == shard.graph[last])
    is_broken = (is_word[first] | is_word[last]) & ~(fits & (sizes == tokens.sizes))
    return at(shard, first[is_broken], "a word is added to or deleted from a multiword token")
