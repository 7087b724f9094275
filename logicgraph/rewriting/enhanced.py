"""Carries changes of the basic tree into the enhanced graph, and keeps that graph whole.

Which enhanced edges repeat a basic one, and what becomes of their labels, is said by the rules in
`ud/deps.lg`. They run on a copy of the changed sentences that also shows the tree as it was.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np

from logicgraph.engine.columnar.solver import Columnar
from logicgraph.formats.conllu.layout import ConlluLayout
from logicgraph.formats.faults import at, in_graphs
from logicgraph.graph.arrays import Ids, Mask, mask_of, scatter
from logicgraph.graph.build import Builder
from logicgraph.graph.changes import Changes
from logicgraph.graph.sentences import origins
from logicgraph.graph.shard import EDGE, GONE, NODE, Fault, Shard
from logicgraph.graph.slicing import Part, assemble
from logicgraph.language.program import Program, compile_program, load_program
from logicgraph.language.sources import LIBRARY
from logicgraph.language.syntax import Source
from logicgraph.rewriting.steps import StepRunner

RULES = "ud/deps.lg"
BASIC, ENHANCED = ("dep",), ("enhanced",)
UNSPECIFIED = "dep"
"""The label of an edge that is there only so that the root reaches an empty node."""


def followed(before: Shard, after: Shard) -> Shard:
    """`after`, with the changes of its trees in DEPS, at every node whose DEPS no rule has set."""
    if not _may_concern_deps(before, after):
        return after
    changes = Changes(before, after)
    # A deleted node matters only to the nodes that hung from it.
    is_affected, graph = changes.incoming_differ(BASIC), before.adjacency(ENHANCED)
    is_affected[graph.targets[after.kind[graph.sources] == GONE]] = True
    is_affected[before.size :] = True
    is_changed = changes.graphs_of(is_affected & (after.kind == NODE))
    is_changed &= changes.graphs_of(graph.targets) & ~_without_deps(before, after)
    if not is_changed.any():
        return after
    is_edited = _edited(before, after)
    # Where the rules have written the DEPS of every node, nothing is left to follow.
    unedited = after.nodes[~is_edited[after.nodes] & ~after.has_type(after.nodes, "root")]
    is_changed &= mask_of(after.graph[unedited], after.graph_count)
    if not is_changed.any():
        return after
    result = _with_copies_updated(before, after, is_changed, is_edited)
    return _reconnected(result, _to_be_reached(before, after, is_changed) & ~is_edited)


def faults(before: Shard, after: Shard, frozen: Mask | None) -> Iterator[Fault]:
    """What the rules have broken in enhanced graphs that were whole. `after` has been followed.

    The rules were kept from the `frozen` graphs of `before`.
    """
    if not _may_concern_deps(before, after):
        yield from _half_begun(before, after, frozen)
        return
    changes, graph = Changes(before, after), after.adjacency(ENHANCED)
    is_touched = changes.objects(["type"])
    loops = graph.edges[(graph.sources == graph.targets) & is_touched[graph.edges]]
    yield at(after, after.target[loops], "a node is its own head in DEPS")
    # DEPS may be taken from all sentences, but not from some.
    keeping = origins(after)[after.graph[graph.edges]]
    keeping = keeping if frozen is None else keeping[~frozen[keeping]]
    is_changed = changes.graphs_of(is_touched) & (len(keeping) > 0)
    is_cut_off = _to_be_reached(before, after, is_changed) & ~_reached(after, is_changed)
    yield at(after, np.flatnonzero(is_cut_off), "the root no longer reaches a node through DEPS")


def _half_begun(before: Shard, after: Shard, frozen: Mask | None) -> Iterator[Fault]:
    """A UD treebank without DEPS may get them for all its nodes, but not for some.

    Only UD's sentences must have an id and a text. In other files, DEPS may hold any few edges.
    """
    added = np.arange(before.size, after.size)
    added = added[(after.kind[added] != GONE) & after.has_type(added, "enhanced", "empty")]
    if not (len(added) and isinstance(after.layout, ConlluLayout) and after.layout.is_treebank):
        return
    is_ud = (
        before.comment("sent_id").is_not_null() & before.comment("text").is_not_null()
    ).to_numpy()
    is_ud = (is_ud if frozen is None else is_ud & ~frozen)[origins(after)]
    nodes = after.nodes[
        after.has_type(after.nodes, "word", "empty") & is_ud[after.graph[after.nodes]]
    ]
    cut_off = nodes[~_reached(after, is_ud)[nodes]]
    is_begun = mask_of(after.graph[added], after.graph_count) & is_ud
    cause = "the treebank had no DEPS, and only some {} have them: copy the tree into DEPS first"
    yield at(after, cut_off[is_begun[after.graph[cut_off]]], cause.format("words"))
    yield in_graphs(is_begun & (len(cut_off) > 0), cause.format("sentences"))


def _may_concern_deps(before: Shard, after: Shard) -> bool:
    """A quick test, which most rewrites of words alone, and all of other formats, fail."""
    has_same_edges = (
        after.kind is before.kind
        and after.source is before.source
        and after.target is before.target
        and all(after.column(name) is before.column(name) for name in ("type", "label"))
    )
    return not has_same_edges and len(before.adjacency(ENHANCED).edges) > 0


def _removed_edges(before: Shard, after: Shard) -> Ids:
    """The enhanced edges that were deleted for their own sake, and not with a node."""
    edges = before.adjacency(ENHANCED).edges
    edges = edges[after.kind[edges] == GONE]
    sources, targets = after.source[edges], after.target[edges]
    has_ends = (after.kind[sources] == NODE) & (after.kind[targets] == NODE)
    removed: Ids = edges[has_ends & (after.graph[sources] == after.graph[targets])]
    return removed


def _without_deps(before: Shard, after: Shard) -> Mask:
    """The graphs from which the rules have taken the whole enhanced graph."""
    changes = Changes(before, after)
    has_some = changes.graphs_of(after.adjacency(ENHANCED).edges)
    return changes.graphs_of(after.target[_removed_edges(before, after)]) & ~has_some


def _edited(before: Shard, after: Shard) -> Mask:
    """The nodes into which the rules have added, deleted or relabelled an enhanced edge."""
    edges = after.adjacency(ENHANCED).edges
    is_set = (edges >= before.size) | Changes(before, after).values_differ("label", edges)
    edited = np.concatenate([edges[is_set], _removed_edges(before, after)])
    return mask_of(after.target[edited], after.size)


@cache
def _program() -> Program:
    return compile_program(Source("<deps>", "run follow_tree."), load_program(LIBRARY / RULES))


def _with_copies_updated(before: Shard, after: Shard, is_changed: Mask, is_edited: Mask) -> Shard:
    """Run the rules on the changed graphs, and take their edits at the nodes not yet edited."""
    part = Part(_with_past(before, after, is_changed), np.flatnonzero(is_changed))
    excerpt, numbers = assemble([part], after.symbols), np.append([0], part.objects())
    # Most rules change nothing, and the next can then use the predicates that they have computed.
    engine = lru_cache(maxsize=1)(Columnar)
    result = StepRunner(_program(), engine).run(_program().steps, excerpt)

    kind = after.kind.copy()
    deleted = numbers[np.flatnonzero(result.kind[: excerpt.size] != excerpt.kind)]
    deleted = deleted[deleted < after.size]
    kind[deleted[~is_edited[after.target[deleted]]]] = GONE
    added = excerpt.size + np.flatnonzero(result.kind[excerpt.size :] == EDGE)
    sources, targets = numbers[result.source[added]], numbers[result.target[added]]
    is_taken = (kind[sources] == NODE) & (kind[targets] == NODE) & ~is_edited[targets]
    labels = result.column("label")[added[is_taken]]
    return _with_edges(replace(after, kind=kind), sources[is_taken], targets[is_taken], labels)


def _with_past(before: Shard, after: Shard, is_changed: Mask) -> Shard:
    """`after`, in whose changed graphs the old tree and the deleted nodes are in view again."""

    def in_one_changed_graph(shard: Shard, edges: Ids) -> Ids:
        sources, targets = after.graph[shard.source[edges]], after.graph[shard.target[edges]]
        inside: Ids = edges[is_changed[targets] & (sources == targets)]
        return inside

    gone = before.nodes[after.kind[before.nodes] == GONE]
    gone = gone[is_changed[after.graph[gone]]]
    lost = in_one_changed_graph(after, before.adjacency(ENHANCED).edges)
    lost = lost[mask_of(gone, after.size)[after.source[lost]]]
    lost = lost[after.kind[after.target[lost]] == NODE]
    kind = after.kind.copy()
    kind[gone], kind[lost] = NODE, EDGE
    nodes = np.concatenate([after.nodes, gone])
    nodes = nodes[np.argsort(after.graph[nodes], kind="stable")]

    builder = Builder(replace(after, kind=kind, nodes=nodes, adjacencies={}))
    builder.write("type", gone, "deleted")
    edges = in_one_changed_graph(before, before.adjacency(BASIC).edges)
    ends, labels = (before.source[edges], before.target[edges]), before.column("label")[edges]
    builder.add_edges(*ends, type="remembered", label=labels)
    return builder.shard()


def _with_edges(shard: Shard, sources: Ids, targets: Ids, labels: Ids | str) -> Shard:
    builder = Builder(shard)
    builder.add_edges(sources, targets, type="enhanced", label=labels)
    return builder.shard()


def _reached(shard: Shard, in_graphs: Mask) -> Mask:
    """The nodes of some graphs to which a path of enhanced edges leads from the root."""
    nodes = shard.nodes[in_graphs[shard.graph[shard.nodes]]]
    front, outgoing = nodes[shard.has_type(nodes, "root")], shard.adjacency(ENHANCED).outgoing
    is_reached = mask_of(front, shard.size)
    while len(front):
        targets = shard.target[outgoing.follow(front)[1]]
        front = np.unique(targets[~is_reached[targets]])
        is_reached[front] = True
    return is_reached


def _to_be_reached(before: Shard, after: Shard, in_graphs: Mask) -> Mask:
    """The words and empty nodes of those among some graphs whose enhanced graph was whole."""
    nodes = after.nodes[in_graphs[after.graph[after.nodes]]]
    nodes = nodes[after.has_type(nodes, "word", "empty")]
    old = before.nodes[in_graphs[after.graph[before.nodes]]]
    old = old[before.has_type(old, "word", "empty")]
    was_reached = _reached(before, mask_of(before.graph[old], before.graph_count))
    was_broken = mask_of(after.graph[old[~was_reached[old]]], after.graph_count)
    return mask_of(nodes[~was_broken[after.graph[nodes]]], after.size)


def _reconnected(shard: Shard, is_wanted: Mask) -> Shard:
    """The shard with further enhanced edges, which let the root reach the wanted nodes.

    A word gets a copy of its basic edge. An empty node has none, and hangs from the top word.
    """
    cut_off = np.flatnonzero(is_wanted)
    while True:
        is_reached = _reached(shard, mask_of(shard.graph[cut_off], shard.graph_count))
        cut_off = cut_off[~is_reached[cut_off]]
        # Most that are cut off only hang below one that has lost all its edges.
        is_loose = shard.adjacency(ENHANCED).incoming.degree(cut_off) == 0
        edges = shard.adjacency(BASIC).incoming.only_edge(cut_off)
        heads = np.where(edges > 0, shard.source[edges], _top_words(shard)[shard.graph[cut_off]])
        can_hang = (heads > 0) & (heads != cut_off)
        is_next = can_hang & is_loose if (can_hang & is_loose).any() else is_reached[heads]
        if not is_next.any():
            return shard
        labels = np.where(edges > 0, shard.column("label")[edges], shard.symbols.add(UNSPECIFIED))
        shard = _with_edges(shard, heads[is_next], cut_off[is_next], labels[is_next])


def _top_words(shard: Shard) -> Ids:
    """For each graph, the word that depends on the root, or 0."""
    tree = shard.adjacency(BASIC)
    tops = tree.targets[shard.has_type(tree.sources, "root")]
    return scatter(shard.graph[tops], tops, shard.graph_count)
