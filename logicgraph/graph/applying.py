"""Carries out a batch of edits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from logicgraph.graph import sentences
from logicgraph.graph.arrangement import Arrangement, Side, in_preorder
from logicgraph.graph.arrays import (
    NO_IDS,
    Ids,
    Mask,
    distinct_rows,
    ending_in,
    find_rows,
    mask_of,
    nearest,
    over_subtrees,
    repeat_numbers,
    scatter,
)
from logicgraph.graph.build import Builder
from logicgraph.graph.changes import Changes
from logicgraph.graph.documents import as_documents, documents_in
from logicgraph.graph.edits import (
    AddEdges,
    AddNodes,
    Amend,
    Batch,
    Clear,
    Connect,
    Delete,
    Discard,
    Edit,
    Excise,
    ExciseInGraph,
    Join,
    MoveEdges,
    MoveNodes,
    OfSentences,
    Placement,
    Prune,
    PruneInGraph,
    Span,
    Split,
    Wrap,
    Write,
    WriteComment,
    merged,
)
from logicgraph.graph.reaching import bypasses, cut_off
from logicgraph.graph.restating import noting_restated
from logicgraph.graph.shard import EDGE, GONE, TREE_TYPES, Fault, Shard
from logicgraph.graph.spans import with_tokens_in_place


@dataclass(frozen=True)
class Applied:
    """The result of a batch."""

    shard: Shard
    changed: Ids
    """The objects that are not as they were. Empty if and only if nothing changed."""
    numbers: Ids
    """The final number of every old and provisional object."""
    impossible: Sequence[Fault] = ()
    """The wraps and moves that the edits before them had made impossible."""
    within_sentences: "Applied | None" = None
    """The result before any comments, splits and discards, if these have changed something."""
    of_sentences: Sequence[OfSentences] = ()
    """Those of them that have, with final numbers."""

    @classmethod
    def nothing(cls, shard: Shard) -> "Applied":
        return cls(shard, NO_IDS, np.arange(shard.size))


def apply(batch: Batch) -> Applied:
    """Carry out a batch. Writing a value or adding an edge that is there is no change."""
    if not (by_sentence := batch.shard.sentences):
        return _apply(batch, NO_IDS)
    documents = documents_in(batch.shard)

    def in_documents(applied: Applied) -> Applied:
        is_same, earlier = applied.shard is by_sentence, applied.within_sentences
        whole = batch.shard if is_same else as_documents(applied.shard, documents)
        return replace(applied, shard=whole, within_sentences=earlier and in_documents(earlier))

    return in_documents(_apply(replace(batch, shard=by_sentence), documents))


def _apply(batch: Batch, documents: Ids) -> Applied:
    """The graphs are sentences. A join needs to know their `documents`."""
    old, writes = batch.shard, batch.of(Write)
    numbers = np.arange(old.size + batch.added_count)
    new_edges = mask_of(merged(batch.of(AddEdges), "objects"), len(numbers))
    shard = _add_nodes(old, batch.of(AddNodes), numbers)
    shard = _write(shard, [edit.rows(~new_edges[edit.objects]) for edit in writes], numbers)
    arrangement = _arrange(batch, shard, numbers)
    shard = _move_edges(shard, batch.of(MoveEdges), numbers)
    shard = _add_edges(shard, batch.of(AddEdges), numbers)
    shard = _write(shard, [edit.rows(new_edges[edit.objects]) for edit in writes], numbers)
    if arrangement:
        shard = _attach(replace(shard, nodes=arrangement.nodes), arrangement)
        for kind, (spans, members) in arrangement.spanned:
            types = np.full(len(spans), shard.symbols.add(kind))
            shard = _with_edges(shard, spans, members, types, 0 * types)
    complete, shard = shard, _remove(batch, shard, numbers)
    shard = _merge_equals(old, shard, merged(batch.of(MoveEdges), "objects"))
    shard = _merge_equals(old, shard, _relabelled_beside_others(old, shard, writes, numbers))
    if any(not isinstance(edit, Write | OfSentences) for edit in batch.edits):
        shard = with_tokens_in_place(in_preorder(shard) if shard.has_phrases else shard)
    changed = _changed(batch, shard, numbers)
    if len(changed) and writes:
        named = (edit for edit in writes if not isinstance(edit, Clear))
        written = [(edit.name, numbers[edit.objects]) for edit in named]
        shard = noting_restated(Changes(old, shard), written, changed)
    impossible = arrangement.impossible if arrangement else []
    applied = Applied(shard if len(changed) else old, changed, numbers, impossible)
    of_sentences = [replace(edit, objects=numbers[edit.objects]) for edit in batch.of(OfSentences)]
    if not of_sentences:
        return applied
    return _edit_sentences(applied, shard, of_sentences, complete.nodes, documents)


def _changed(batch: Batch, shard: Shard, numbers: Ids) -> Ids:
    """The changed objects. Of those deleted or displaced, only the ones an edit names count."""
    old, changes = batch.shard, Changes(batch.shard, shard)
    named = np.flatnonzero(mask_of(numbers[merged(batch.edits, "objects")], shard.size)[: old.size])
    differs, came_or_went = changes.reattached(), changes.added_or_deleted()
    differs[named] |= came_or_went[named]
    differs[old.size :] = came_or_went[old.size :]
    for name in {edit.name for edit in batch.of(Write)}:
        differs[named] |= changes.values_differ(name, named)
    if len(moved := numbers[merged(batch.of(MoveNodes), "objects")]):
        is_reordered = changes.graphs_of(changes.displaced_nodes())
        differs[moved[is_reordered[shard.graph[moved]] & (moved < old.size)]] = True
    return np.flatnonzero(differs)


def _edit_sentences(
    applied: Applied, shard: Shard, edits: list[OfSentences], order: Ids, documents: Ids
) -> Applied:
    """Discards come last, and the others in their order. `order` has deleted nodes too."""
    start, effective = shard, []
    for edit in sorted(edits, key=lambda edit: isinstance(edit, Discard)):
        before, objects = shard, _survivors(shard, edit.objects, order)
        if isinstance(edit, WriteComment):
            values = shard.symbols.decode(edit.values)
            shard = sentences.with_meta(shard, edit.name, shard.graph[objects], values)
        elif isinstance(edit, Split):
            shard = sentences.split(shard, objects)
        elif isinstance(edit, Join):
            split_off = sentences.origins(shard)[len(documents) :]
            of_parts = np.append(documents, documents.take(split_off))
            shard = sentences.join(shard, shard.graph[objects], of_parts)
        else:
            shard = sentences.discard(shard, shard.graph[objects])
        effective += [edit] if shard is not before else []
    changed = _in_edited_sentences(start, shard, merged(edits, "objects"))
    if not len(changed):
        return applied
    changed = np.union1d(applied.changed, changed)
    return Applied(shard, changed, applied.numbers, applied.impossible, applied, effective)


def _survivors(shard: Shard, objects: Ids, order: Ids) -> Ids:
    """The objects, with the next word of its graph for a deleted node, if there is one."""
    is_gone = shard.kind[objects] == GONE
    if not is_gone.any():
        return objects
    ranks = np.flatnonzero(mask_of(shard.words, shard.size)[order])
    rank = scatter(order, np.arange(len(order)), shard.size)[objects]
    following = ending_in(order[ranks], 0)[np.searchsorted(ranks, rank)]
    is_gone &= (following > 0) & (shard.graph[following] == shard.graph[objects])
    return np.where(is_gone & (shard.source[objects] == 0), following, objects)


def _in_edited_sentences(before: Shard, after: Shard, named: Ids) -> Ids:
    """An object of each sentence that was edited as a whole: the named ones, where it has any."""
    is_edited = Changes(before, after).sentences()
    named = named[is_edited[after.graph[named]]]
    is_edited = is_edited & ~mask_of(after.graph[named], after.graph_count)
    others = before.nodes[is_edited[after.graph[before.nodes]]]
    return np.concatenate([named, others[distinct_rows([after.graph[others]])]])


def _add_nodes(shard: Shard, edits: list[AddNodes], numbers: Ids) -> Shard:
    """The nodes get their numbers and graphs, but no places yet."""
    added = merged(edits, "objects")
    if not len(added):
        return shard
    numbers[added] = shard.size + np.arange(len(added))
    graph = np.pad(shard.graph, (0, len(added)))
    for edit in edits:  # an anchor may be a node of an earlier edit
        graph[numbers[edit.objects]] = graph[numbers[edit.anchors]]
    builder = Builder(shard)
    builder.add_nodes(graph[shard.size :])
    return builder.shard(nodes=shard.nodes)


def _arrange(batch: Batch, shard: Shard, numbers: Ids) -> Arrangement | None:
    """Carry out the edits that give nodes places, in their order."""
    placings = [edit for edit in batch.of(Placement) if len(edit.objects)]
    if not placings:
        return None
    connections = batch.of(Connect)
    sources, targets = (numbers[merged(connections, end)] for end in ("sources", "targets"))
    is_child = merged(connections, "types") == shard.symbols.find("child")
    is_child &= shard.has_type(sources, "phrase")
    given = scatter(targets[is_child], sources[is_child], shard.size)
    arrangement = Arrangement(shard, batch.shard.parents, given)
    for kind, group in groupby(placings, type):
        edits = list(group)
        # All additions are made at once. A move or a wrap must see the result of the one before.
        for together in [edits] if kind is AddNodes else [[edit] for edit in edits]:
            nodes, anchors = (numbers[merged(together, name)] for name in ("objects", "anchors"))
            turns = np.repeat(np.arange(len(together)), [len(edit.objects) for edit in together])
            sides = np.array([edit.side for edit in together], np.int8).take(turns)
            if kind is AddNodes:
                turns = np.where(sides == Side.END, merged(together, "bundles"), turns)
                arrangement.add(nodes, anchors, sides, turns)
            elif isinstance(span := together[0], Span):
                arrangement.span(nodes, anchors, numbers[span.lasts], span.type)
            elif kind is Wrap:
                arrangement.wrap(nodes, anchors, numbers[merged(together, "lasts")])
            else:
                arrangement.move(nodes, anchors, sides)
    return arrangement


def _attach(shard: Shard, arrangement: Arrangement) -> Shard:
    """The edges of phrase trees follow the nodes that have new parents."""
    children = np.flatnonzero(arrangement.adopted)
    if not len(children):
        return shard
    edges = _edges_into(shard, children)
    edges = edges[shard.has_type(edges, "child")]
    source = shard.source.copy()
    source[edges] = arrangement.parents[shard.target[edges]]
    shard = _delete(replace(shard, source=source, adjacencies={}), edges[source[edges] == 0])
    loose = ~mask_of(shard.target[edges], shard.size)[children] & (
        arrangement.parents[children] > 0
    )
    types = np.full(loose.sum(), shard.symbols.add("child"))
    return _with_edges(
        shard, arrangement.parents[children[loose]], children[loose], types, 0 * types
    )


def _edges_into(shard: Shard, nodes: Ids) -> Ids:
    return np.flatnonzero(mask_of(nodes, shard.size)[shard.target] & (shard.kind == EDGE))


def _move_edges(shard: Shard, edits: list[MoveEdges], numbers: Ids) -> Shard:
    if not edits:
        return shard
    source, target = shard.source.copy(), shard.target.copy()
    for edit in edits:
        # Each end is written only where it moves, so that two edits can move one end each.
        for ends, old, new in (
            (source, shard.source, edit.sources),
            (target, shard.target, edit.targets),
        ):
            moves = new != old[edit.objects]
            ends[edit.objects[moves]] = numbers[new[moves]]
    moved, graph = merged(edits, "objects"), shard.graph
    if (graph.take(target.take(moved)) != graph.take(moved)).any():  # into another sentence
        graph = graph.copy()
        graph[moved] = graph.take(target.take(moved))
    return replace(shard, graph=graph, source=source, target=target, adjacencies={})


def _relabelled_beside_others(old: Shard, shard: Shard, writes: list[Write], numbers: Ids) -> Ids:
    """The edges of the tree that have a new label, if any node has two heads for now."""
    edges = numbers.take(merged([write for write in writes if write.name == "label"], "objects"))
    if not len(edges) or (tree := shard.adjacency(TREE_TYPES)).incoming.at_most_one:
        return NO_IDS
    edges = edges.compress(shard.kind[edges] == EDGE)
    return edges.compress(tree.contains[edges] & Changes(old, shard).values_differ("label", edges))


def _merge_equals(old: Shard, shard: Shard, moved: Ids) -> Shard:
    """Delete each edited edge that is now equal to another, in its ends and all its attributes.

    Parallel edges that were equal all along, as a row that an edge list repeats, stay apart.
    """
    if not len(moved):
        return shard
    edges = _edges_into(shard, shard.target[moved])
    is_moved = mask_of(moved, shard.size)
    edges = edges[np.argsort(is_moved[edges], kind="stable")]  # one that has stayed is kept
    keys = [shard.target[edges], shard.source[edges], shard.column("type")[edges]]
    if len(distinct_rows(keys)) == len(edges):
        return shard
    keys += [shard.column(name)[edges] for name in shard.attributes]
    were = np.where(edges < old.size, edges, 0)
    old_keys = [old.source[were], old.target[were], *(c[were] for c in old.attributes.values())]
    keys.append(repeat_numbers(old_keys) * (were > 0))
    return _delete(shard, edges[(repeat_numbers(keys) > 0) & is_moved[edges]])


def _add_edges(shard: Shard, edits: list[AddEdges], numbers: Ids) -> Shard:
    """An edge that is there, or is asked for twice, gets the number of its equal."""
    provisional = merged(edits, "objects")
    if not len(provisional):
        return shard
    sources, targets = numbers[merged(edits, "sources")], numbers[merged(edits, "targets")]
    types, labels = merged(edits, "types"), merged(edits, "labels")
    wanted = [targets, sources, types, labels]

    edges = _edges_into(shard, targets)
    there = [shard.target[edges], shard.source[edges]]
    there += [shard.column("type")[edges], shard.column("label")[edges]]
    existing = ending_in(edges, 0)[find_rows(wanted, there)]
    first = find_rows(wanted, wanted)
    new = (existing == 0) & (first == np.arange(len(first)))
    existing[new] = shard.size + np.arange(new.sum())
    numbers[provisional] = existing[first]
    return _with_edges(shard, sources[new], targets[new], types[new], labels[new])


def _with_edges(shard: Shard, sources: Ids, targets: Ids, types: Ids, labels: Ids) -> Shard:
    builder = Builder(shard)
    builder.add_edges(sources, targets, type=types, label=labels)
    return builder.shard()


def _write(shard: Shard, edits: list[Write], numbers: Ids) -> Shard:
    for name in dict.fromkeys(edit.name for edit in edits if len(edit.objects)):
        same = [edit for edit in edits if edit.name == name]
        column = shard.column(name)
        for amends, group in groupby(same, lambda edit: isinstance(edit, Amend)):
            together = [replace(edit, objects=numbers[edit.objects]) for edit in group]
            if not amends:
                column = column.written(merged(together, "objects"), merged(together, "values"))
            for amend in (e.gathered(shard.symbols) for e in together if isinstance(e, Amend)):
                values = amend.amended(shard.symbols, column[amend.objects])
                column = column.written(amend.objects, values)
        adjacencies = {} if name == "type" else shard.adjacencies
        shard = replace(
            shard, attributes={**shard.attributes, name: column}, adjacencies=adjacencies
        )
    return shard


def _remove(batch: Batch, shard: Shard, numbers: Ids) -> Shard:
    """Carry out all kinds of `Delete`."""

    def objects(kind: type[Edit]) -> Ids:
        return numbers[merged(batch.of(kind), "objects")]

    # An old edge that is deleted and added again stays. A new one goes if a later action says so.
    doomed, is_new = objects(Delete), merged(batch.of(Delete), "objects") >= batch.shard.size
    doomed = doomed[is_new | ~mask_of(objects(AddEdges), shard.size)[doomed]]
    excised, pruned = objects(Excise), mask_of(objects(Prune), shard.size)
    if len(edges := doomed[shard.kind[doomed] == EDGE]):
        shard = replace(shard, struck=(*shard.struck, edges))
    bypassed, prunings = objects(ExciseInGraph), batch.of(PruneInGraph)
    if len(excised) or len(bypassed) or pruned.any() or prunings:
        shard = _delete(shard, edges)
    if pruned.any():
        parents, gone = shard.parents, mask_of(doomed, shard.size)
        gone |= nearest(shard.heads, pruned) > 0
        alive = over_subtrees(parents, ~gone & ~mask_of(parents, shard.size), np.maximum)
        doomed = np.flatnonzero(gone | (over_subtrees(parents, pruned, np.maximum) & ~alive))
    if prunings:
        doomed = np.union1d(doomed, np.flatnonzero(pruned_in_graphs(shard, prunings, numbers)))
    if len(bypassed):
        shard = _bypass_in_graphs(batch.shard, shard, bypassed)
    return _delete(_bypass(shard, excised) if len(excised) else shard, doomed)


def pruned_in_graphs(shard: Shard, prunings: Sequence[PruneInGraph], numbers: Ids) -> Mask:
    """The nodes that go if all these are carried out."""
    pruned = mask_of(numbers[merged(prunings, "objects")], shard.size)
    return cut_off(shard, pruned, prunings[0].stays_connected)


def _bypass_in_graphs(old: Shard, shard: Shard, nodes: Ids) -> Shard:
    """An edge that leaves the nodes moves to their first head, and is copied for each other."""
    edges, heads = bypasses(shard, mask_of(nodes, shard.size))
    # One with an opposite is only copied: the two may be an undirected edge, which goes as a whole.
    tree, source = shard.adjacency(TREE_TYPES), shard.source.copy()
    is_copy = find_rows([shard.target[edges], source[edges]], [tree.sources, tree.targets]) >= 0
    is_copy |= repeat_numbers([edges]) > 0
    source[edges[~is_copy]] = heads[~is_copy]
    builder = Builder(replace(shard, source=source, adjacencies={}))
    copies = builder.add_edges(heads[is_copy], shard.target[edges[is_copy]])
    for name, column in shard.attributes.items():
        builder.write(name, copies, column[edges[is_copy]])
    return _merge_equals(old, builder.shard(), np.append(edges[~is_copy], copies))


def _bypass(shard: Shard, nodes: Ids) -> Shard:
    """The children of the nodes hang from the lowest other node above them, if there is one."""
    edges, source = shard.adjacency(TREE_TYPES).edges, shard.source.copy()
    above = nearest(shard.heads, ~mask_of(nodes, shard.size))[source[edges]]
    source[edges[above > 0]] = above[above > 0]
    return replace(shard, source=source, adjacencies={})


def _delete(shard: Shard, objects: Ids) -> Shard:
    if not len(objects):
        return shard
    gone = mask_of(objects, shard.size)
    gone |= gone[shard.source] | gone[shard.target]
    kind = np.where(gone, np.int8(GONE), shard.kind)
    return replace(shard, kind=kind, nodes=shard.nodes[~gone[shard.nodes]], adjacencies={})
