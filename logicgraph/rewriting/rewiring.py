"""From the actions that give edges other ends, `move edges`, `attach` and `reverse`, to edits."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from logicgraph.engine import selections
from logicgraph.engine.derived import column_of
from logicgraph.graph import edits
from logicgraph.graph.adjacency import Adjacency, Incidence
from logicgraph.graph.arrays import Ids, Mask, concatenate, find_rows
from logicgraph.graph.edits import Batch, merged
from logicgraph.graph.shard import EDGE, TREE_TYPES, Shard
from logicgraph.language import rules


class Links(NamedTuple):
    """Edges as the earlier actions of a match have left them, each beside the row of its match."""

    rows: Ids
    edges: Ids
    sources: Ids
    targets: Ids
    types: Ids

    def where(self, keep: Mask | Ids) -> "Links":
        return Links(*(column[keep] for column in self))


class Rewiring:
    """Gives edges other ends, for all the matches of a rule. An object that is 0 is left out.

    `attach` and `reverse` see what the earlier actions of their match have done to edges.
    """

    def __init__(self, batch: Batch, bundles: Ids, sample: Mask | None) -> None:
        self._batch, self._shard, self._bundles = batch, batch.shard, bundles
        self._sample = sample
        """If given, the only edges that `move edges` and `taking` see."""
        self._start = len(batch.edits)
        """Where the edits of this rule begin."""

    def move(self, action: rules.Move, old: Ids, new: Ids, exceptions: Sequence[Ids]) -> edits.Edit:
        """The edit that moves edges to a new node. One between the two stays, or it would loop."""
        shard, wanted = self._shard, action.edges
        adjacency = self._sampled(selections.adjacency(shard, (), wanted.tests, wanted.absent))
        sides = (adjacency.outgoing, action.outgoing), (adjacency.incoming, action.incoming)
        found = [incidence.follow(old) for incidence, moves in sides if moves]
        rows, edges = (concatenate(column) for column in zip(*found, strict=True))
        sources, targets, old, new = shard.source[edges], shard.target[edges], old[rows], new[rows]
        moves = (sources != new) & (targets != new)
        if "type" not in dict(wanted.tests):
            moves &= ~(_is_membership(shard, edges) & (targets == old))
        for left in exceptions:
            moves &= (edges != left[rows]) & (
                np.where(sources == old, targets, sources) != left[rows]
            )
        return edits.MoveEdges(
            self._bundles[rows],
            edges,
            np.where((sources == old) & action.outgoing, new, sources),
            np.where((targets == old) & action.incoming, new, targets),
            shard.column("type")[edges],
            shard.column("label")[edges],
        ).rows(moves)

    def attach(self, objects: Ids, heads: Ids) -> Mask:
        """Let edges, or the tree edges into nodes, start at the heads. It marks headless nodes."""
        named = self.links(objects)
        nodes = objects.copy()
        nodes[named.rows] = 0
        if not nodes.any():  # the tree's edges need not be indexed
            self._redirect(named._replace(sources=heads[named.rows]))
            return nodes > 0
        incoming = self._into(nodes)
        for links in named, incoming:
            self._redirect(links._replace(sources=heads[links.rows]))
        nodes[incoming.rows] = 0
        return nodes > 0

    def head_counts(self, nodes: Ids) -> Ids:
        """For each match, how many edges `attach` would move for its node."""
        return np.bincount(self._into(nodes).rows, minlength=len(nodes))

    def reverse(
        self, links: Links, taking: rules.EdgeFilter | None, left: Sequence[Ids], in_tree: Mask
    ) -> None:
        """Turn edges round. Of the other edges at a head, only those of the same type follow.

        The edge from above follows only in the matches that are `in_tree`, and only in syntax.
        """
        heads, dependents, types = (self._per_match(links, column) for column in links[2:])

        shard, adjacency = self._shard, self._shard.adjacency()

        def others(nodes: Ids, end: str, incidence: Incidence) -> Links:
            found = self._at(nodes, end, incidence)
            dependent = dependents[found.rows]
            is_between = (found.sources == dependent) | (found.targets == dependent)
            return found.where((found.types == types[found.rows]) & ~is_between)

        above = others(heads * in_tree, "targets", adjacency.incoming)
        is_syntax = np.isin(above.types, shard.symbols.find_all((*TREE_TYPES, "enhanced")))
        above = above.where(is_syntax)
        if taking:
            # The tests come first: a head may have many dependents, and as many matches.
            seen = self._sampled(adjacency)
            edges = seen.edges[_passes(shard, taking, seen.edges, seen.targets)]
            below = others(heads, "sources", Incidence(edges, shard.source[edges]))
            goes = _passes(shard, taking, below.edges, below.targets)
            for objects in left:
                goes &= (below.edges != objects[below.rows]) & (
                    below.targets != objects[below.rows]
                )
            self._redirect(below._replace(sources=dependents[below.rows]).where(goes))
        self._redirect(above._replace(targets=dependents[above.rows]))
        self._redirect(links._replace(sources=links.targets, targets=links.sources))

    def links(self, objects: Ids) -> Links:
        """Those of the objects, one for each match, that are edges."""
        shard, edited = self._shard, self._edited()
        is_edge = (shard.kind.take(objects, mode="clip") == EDGE) & (objects < shard.size)
        rows = np.flatnonzero(is_edge)
        return self._current(rows, objects[rows], edited, edited.edges == objects[edited.rows])

    def _into(self, nodes: Ids) -> Links:
        """The edges into the nodes that a plain arrow follows."""
        incoming = self._at(nodes, "targets", self._shard.adjacency(TREE_TYPES).incoming)
        return incoming.where(np.isin(incoming.types, self._shard.symbols.find_all(TREE_TYPES)))

    def _sampled(self, adjacency: Adjacency) -> Adjacency:
        if self._sample is None:
            return adjacency
        edges = adjacency.edges[self._sample[adjacency.edges]]
        return Adjacency(edges, self._shard.source, self._shard.target)

    def _at(self, nodes: Ids, end: str, incidence: Incidence) -> Links:
        """The edges whose `sources` or `targets` are the nodes. `incidence` has the old ones."""
        edited = self._edited()
        arrived = getattr(edited, end) == nodes[edited.rows]
        links = self._current(*incidence.follow(nodes), edited, arrived)
        deletes = [edit for edit in self._earlier() if isinstance(edit, edits.Delete)]
        deleted = [merged(deletes, "bundles"), merged(deletes, "objects")]
        return links.where(find_rows([self._bundles[links.rows], links.edges], deleted) < 0)

    def _current(self, rows: Ids, edges: Ids, edited: Links, wanted: Mask) -> Links:
        """The edges that their matches have not edited, and the wanted ones of those edited."""
        shard = self._shard
        old = Links(
            rows, edges, shard.source[edges], shard.target[edges], shard.column("type")[edges]
        )
        old = old.where(find_rows([rows, edges], [edited.rows, edited.edges]) < 0)
        return Links(*map(np.concatenate, zip(old, edited.where(wanted), strict=True)))

    def _earlier(self) -> list[edits.Edit]:
        return self._batch.edits[self._start :]

    def _edited(self) -> Links:
        """The edges that earlier actions have added or moved."""
        connections = [edit for edit in self._earlier() if isinstance(edit, edits.Connect)]
        names = "bundles", "objects", "sources", "targets", "types"
        bundles, *columns = (merged(connections, name) for name in names)
        return Links(bundles - self._bundles[:1].sum(), *columns)

    def _redirect(self, links: Links) -> None:
        """Give edges these ends: in the edit that has added or moved them, or else in a new one."""
        bundles, is_new = self._bundles[links.rows], np.ones(len(links.rows), bool)
        for place, edit in enumerate(self._earlier(), self._start):
            if isinstance(edit, edits.Connect) and len(bundles):
                found = find_rows([edit.bundles, edit.objects], [bundles, links.edges])
                is_new[found[found >= 0]] = False
                sources = np.where(found < 0, edit.sources, links.sources[found])
                targets = np.where(found < 0, edit.targets, links.targets[found])
                self._batch.edits[place] = replace(edit, sources=sources, targets=targets)
        labels = self._shard.column("label")[links.edges]
        self._batch.edits.append(edits.MoveEdges(bundles, *links[1:], labels).rows(is_new))

    def _per_match(self, links: Links, column: Ids) -> Ids:
        spread = np.zeros(len(self._bundles), column.dtype)
        spread[links.rows] = column
        return spread


def _passes(shard: Shard, wanted: rules.EdgeFilter, edges: Ids, dependents: Ids) -> Mask:
    """Where the tests hold: those of label and type on the edges, the rest on their dependents."""

    def tested(name: str) -> Ids:
        return edges if name.partition(".")[0] in ("label", "type") else dependents

    passes = np.ones(len(edges), bool)
    for name, test in wanted.tests:
        passes &= selections.selection(shard, name, test).holds(tested(name))
    for name in wanted.absent:
        passes &= column_of(shard, name)[tested(name)] == 0
    return passes


def _is_membership(shard: Shard, edges: Ids) -> Mask:
    """The edges that say what token or bracket a word stands in, which its place decides."""
    has_brackets = shard.layout.format not in ("standoff", "jsonl")
    return shard.has_type(edges, "member", *["mention"] * has_brackets)
