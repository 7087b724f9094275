"""Finds, in each graph, the first match of a rule that changes it."""

import numpy as np

from logicgraph.engine.answers import GRAPH
from logicgraph.graph import edits
from logicgraph.graph.applying import Applied, apply
from logicgraph.graph.arrays import Mask, concatenate, mask_of, run_starts
from logicgraph.graph.edits import Batch
from logicgraph.language import rules
from logicgraph.rewriting.choose import Occurrences
from logicgraph.rewriting.conflicts import with_additions
from logicgraph.rewriting.proposals import propose
from logicgraph.rewriting.trees import rooted

REFUSABLE = (rules.AddNode, rules.MoveNode, rules.CopyNode, rules.Reverse)
"""The actions that may raise an error at a match, which must not happen before its turn."""


def apply_firsts(found: Occurrences) -> tuple[Occurrences, Applied]:
    """The first occurrence that changes each graph, and their result.

    The first of each graph are tried together. Where one changes nothing, the next is tried.
    """
    shard = found.matches.shard
    refusable = REFUSABLE if rooted(shard).all() else (*REFUSABLE, rules.Attach)
    can_sift = not any(isinstance(action, refusable) for action in found.rule.actions)
    while len(found):
        graphs = found.matches[GRAPH]
        is_first = run_starts(graphs)
        applied = apply(batch_of(firsts := found.rows(is_first)))
        acting = [applied.shard.graph[applied.changed], *(f.graphs for f in applied.impossible)]
        is_settled = mask_of(concatenate(acting), applied.shard.graph_count).take(graphs)
        if is_settled.all():
            return firsts, applied
        found = found.rows(is_settled == is_first)
        if can_sift and len(found):
            found, can_sift = found.rows(~idle(batch_of(found))), False
    return found, Applied.nothing(shard)


def batch_of(occurrences: Occurrences) -> Batch:
    """A bundle of edits for each of the occurrences."""
    batch = Batch(occurrences.matches.shard)
    propose(batch, occurrences.rule, occurrences.matches)
    return batch


def idle(batch: Batch) -> Mask:
    """The bundles that only write values, and add or attach edges, as they are already."""
    shard, busy = batch.shard, []
    numbers = with_additions(batch).numbers if batch.added_count else np.arange(shard.size)
    for edit in batch.edits:
        objects = numbers[edit.objects]
        differs = np.ones(len(objects), bool)
        match edit:
            case edits.Amend():
                old = shard.column(edit.name)[objects]
                differs = edit.amended(shard.symbols, old) != old
            case edits.Write():
                differs = shard.column(edit.name)[objects] != edit.values
            case edits.AddEdges():
                differs = objects >= shard.size
            case edits.MoveEdges():
                differs = shard.source.take(objects, mode="clip") != edit.sources
                differs |= shard.target.take(objects, mode="clip") != edit.targets
        busy.append(edit.bundles[differs])
    return ~mask_of(concatenate(busy), batch.bundle_count)
