"""Settles the conflicts among the matches of a rule, and spares most edits of a crowded head.

If each of a head's n dependents is a match that moves the head's edges, there are n² edits. But
then either the matches all do the same, or a few of the edges are enough to show which lose.
"""

from itertools import dropwhile

import numpy as np

from logicgraph.engine.answers import GRAPH
from logicgraph.graph.arrays import Ids, Mask, find_rows, mask_of, repeat_numbers
from logicgraph.graph.edits import Batch, MoveEdges
from logicgraph.graph.shard import Shard
from logicgraph.language import rules
from logicgraph.language.core import variables_in
from logicgraph.rewriting.choose import Occurrences
from logicgraph.rewriting.conflicts import claims_of, claims_on_ends, winners
from logicgraph.rewriting.firsts import batch_of
from logicgraph.rewriting.proposals import propose

MANY_MATCHES = 200
"""With no more than so many in any graph, all matches contend."""
SAMPLE_SIZE = 8
ADDING_UP = (rules.AddNode, rules.CopyNode, rules.CopyItems)
"""The actions that may do more if two matches ask for the same than if one does."""


def winning(found: Occurrences) -> tuple[Occurrences, Batch]:
    """The occurrences that lose no conflict, and their edits."""
    if not _can_be_sampled(found.rule) or np.bincount(found.matches[GRAPH]).max() <= MANY_MATCHES:
        won, batch = _contest(found)
        return found.rows(won), batch
    alike = _first_alike(found)
    rows = np.unique(alike)
    rows = rows[_contending(found.rows(rows))]
    won, batch = _contest(found.rows(rows))
    return found.rows(mask_of(rows[won], len(found))[alike]), batch


def _contest(found: Occurrences) -> tuple[Mask, Batch]:
    """Which of the occurrences win, and the edits of those."""
    batch = batch_of(found)
    won = winners(list(claims_of(batch)), np.arange(len(found)))
    return won, batch.only(won)


def _first_alike(found: Occurrences) -> Ids:
    """For each occurrence, the first that makes the same edits, and so wins or loses with it."""
    names = set[str]()
    for action in found.rule.actions:
        if isinstance(action, ADDING_UP):
            return np.arange(len(found))
        exceptions = (rules.edge_filter(action) or rules.EdgeFilter()).exceptions
        names.update(rules.objects(action), exceptions, variables_in(*rules.expressions(action)))
    used = (name for name in found.rule.pattern.outputs if name in names)
    columns = [found.matches[name] for name in (GRAPH, *used)]
    return find_rows(columns, columns)


def _contending(found: Occurrences) -> Mask:
    """All the occurrences that win, and as few others as a sample of the edges leaves.

    The conflicts over the sample are real. So if the matches that win those have no other conflict
    among themselves, they are the winners of their graph.
    """
    shard, graphs = found.matches.shard, found.matches[GRAPH]
    batch, sample = Batch(shard), _sample(shard)
    propose(batch, found.rule, found.matches, sample)
    moves = [edit.rows(sample[edit.objects]) for edit in batch.of(MoveEdges)]
    is_ahead = winners(list(claims_on_ends(shard, moves)), np.arange(len(found)))
    won, _ = _contest(found.rows(is_ahead))
    is_undecided = mask_of(graphs[is_ahead][~won], shard.graph_count)
    contends: Mask = is_ahead | is_undecided[graphs]
    return contends


def _can_be_sampled(rule: rules.Rule) -> bool:
    """Whether a rule moves a node's edges, and then no `reverse` has to know where each went."""
    rest = list(dropwhile(lambda action: not rules.edge_filter(action), rule.actions))
    return bool(rest) and not any(isinstance(action, rules.Reverse) for action in rest[1:])


def _sample(shard: Shard) -> Mask:
    """The edges that are among the first of their type and label, at both their ends."""
    every = shard.adjacency()
    kinds = [shard.column(name)[every.edges] for name in ("type", "label")]
    places = np.maximum(*(repeat_numbers([end, *kinds]) for end in (every.sources, every.targets)))
    return mask_of(every.edges[places < SAMPLE_SIZE], shard.size)
