"""The plan of a `one by one`: which rule each graph has to try next, and at how many matches.

It gives what `once` would give in pass after pass, with far less work, in two ways. A rule that has
had no match in a graph is not tried there again until an edit feeds it. And a run of matches, none
of which bears on another or on an earlier rule, is applied in one batch.
"""

from collections.abc import Sequence

import numpy as np

from logicgraph.engine.answers import GRAPH
from logicgraph.graph.applying import Applied, apply
from logicgraph.graph.arrays import NO_IDS, Ids, Mask, concatenate, mask_of, run_starts, scatter
from logicgraph.graph.edits import Batch, merged
from logicgraph.graph.shard import EDGE, Shard
from logicgraph.language import rules
from logicgraph.language.core import is_derived
from logicgraph.language.rules import Rule
from logicgraph.rewriting.choose import Occurrences
from logicgraph.rewriting.firsts import apply_firsts, batch_of, idle
from logicgraph.rewriting.influence import Effects, Influence, is_local, stored_name

MANY_MATCHES = 16
"""So many matches in one graph are worth another trial, though one has been in vain."""


class Agenda:
    """Keeps track of a block of rules in the graphs of a shard. A rule is known by its place."""

    def __init__(self, block: tuple[Rule, ...], graph_count: int) -> None:
        self.rules = block
        self._influence, self._written = Influence(block), list(map(_written, block))
        self._may_undo = np.array(
            [[not (a and b and a.isdisjoint(b)) for b in self._written] for a in self._written]
        )
        """For each two rules, whether the one may change what the other writes."""
        self._pending = np.ones((len(block), graph_count), bool)
        """For each rule and graph: whether the rule may have a match that changes the graph."""
        self._has_matched = np.zeros_like(self._pending)
        """Whether it had any match when it was last tried, if only an idle or a skipped one."""
        self._skipped = [NO_IDS] * len(block)
        """For each rule, the graph of each match that it then skipped."""
        self._without_runs: set[int] = set()
        """The rules for which a trial of several matches has been in vain."""

    def due(self, place: int) -> Mask:
        """The graphs in which this rule is the first that may change something."""
        due: Mask = self._pending[place] & ~self._pending[:place].any(axis=0)
        return due

    def unfinished(self) -> Mask:
        """The graphs that some rule may still change."""
        return np.asarray(self._pending.any(axis=0))

    def note_matches(self, place: int, tried: Mask, found: Occurrences, skipped: Ids) -> int:
        """Note what a rule has found in some graphs. Returns how many more it skips than before."""
        self._pending[place] &= ~tried
        self._has_matched[place] &= ~tried
        self._has_matched[place, found.matches[GRAPH]] = self._has_matched[place, skipped] = True
        earlier = self._skipped[place]
        self._skipped[place] = concatenate([earlier[~tried.take(earlier)], skipped])
        return len(self._skipped[place]) - len(earlier)

    def apply(self, place: int, found: Occurrences) -> tuple[Occurrences, Applied]:
        """Apply those occurrences of a rule whose turn it is."""
        if not len(found):
            return found, Applied.nothing(found.matches.shard)
        if together := self._apply_runs(place, found):
            return together
        before, (firsts, applied) = found.matches.shard, apply_firsts(found)
        graphs = applied.shard.graph.take(applied.changed)
        if not is_local(before, applied):
            self._pending[:, graphs] = True
        elif len(graphs):
            _hand_on_order(before, applied.shard)
            self._wake(place, graphs, *self._influence.of(before, applied.shard, applied.changed))
        return firsts, applied

    def _apply_runs(self, place: int, found: Occurrences) -> tuple[Occurrences, Applied] | None:
        """Apply in each graph the occurrences up to the first that may bear on what comes after.

        They are tried all together, and tried again without those that turn out to come too late.
        None if there is no run, or if it cannot be told what each occurrence does.
        """
        shard, graphs = found.matches.shard, found.matches[GRAPH]
        enough = MANY_MATCHES if place in self._without_runs else 2
        if self._written[place] is None or np.bincount(graphs).max() < enough:
            return None
        batch = batch_of(found)
        is_busy = ~idle(batch)
        # An idle match of an earlier rule has its turn as soon as what it writes is undone.
        may_wake = self._has_matched[:place][self._may_undo[place, :place]].any(axis=0)
        is_last = is_busy & (may_wake.take(graphs) | _are_shared(_sites(found), shard.size))
        tried = is_busy & _up_to_first(is_last, graphs)
        if not tried.any():
            return found.rows(tried), Applied.nothing(shard)
        trial = batch.only(tried)
        applied = apply(trial)
        objects, owners = applied.changed, _owners(trial, applied)
        if not (is_local(shard, applied) and np.array_equal(mask_of(owners, len(found)), tried)):
            return None

        effects, kinds = self._influence.of(shard, applied.shard, objects)
        bears = effects.feeds[:, : place + 1].any(axis=1) | effects.bleeds_unseen[:, place]
        bears = bears.take(kinds)
        if (bleeds := effects.bleeds[:, place].take(kinds)).any():
            bears |= bleeds & _are_in_others(objects, owners, found, applied.shard.size)
        taken = tried & _up_to_first(mask_of(owners[bears], len(found)), graphs)
        is_kept = taken.take(owners)
        if run_starts(graphs[taken]).all() and not is_kept.all():
            self._without_runs.add(place)
        self._wake(place, graphs.take(owners[is_kept]), effects, kinds[is_kept])
        applied = applied if is_kept.all() else apply(batch.only(taken))
        _hand_on_order(shard, applied.shard)
        return found.rows(taken), applied

    def _wake(self, place: int, graphs: Ids, effects: Effects, kinds: Ids) -> None:
        """Make rules pending after a rule has changed some objects, given the graph of each."""
        disturbs = effects.bleeds | self._may_undo[place]
        for other in np.flatnonzero((effects.feeds | disturbs).any(axis=0)):
            has_matched = self._has_matched[other].take(graphs)
            wakes = (
                effects.feeds[:, other].take(kinds) | disturbs[:, other].take(kinds) & has_matched
            )
            self._pending[other, graphs[wakes]] = True


def _hand_on_order(before: Shard, after: Shard) -> None:
    """Spare the result of a local edit the working out of its word order, which is as it was."""
    vars(after).setdefault("order", before.order)
    if before.sentences and after.sentences:
        _hand_on_order(before.sentences, after.sentences)


def _written(rule: Rule) -> set[str] | None:
    """The attributes that a rule writes, where `label` stands for an edge's being there too.

    None unless the rule is *plain*: it works only on objects that its match shows, and to apply a
    match again with the same values is to change nothing.
    """
    names, kinds = set[str](), {type(action) for action in rule.actions}
    if {rules.AddEdge, rules.Attach} <= kinds:
        return None
    for action in rule.actions:
        if not set(rules.objects(action)) <= set(rule.pattern.outputs):
            return None
        match action:
            case rules.Set(_, name) if name != "type" and not is_derived(stored_name(name)):
                names.add(stored_name(name))
            case rules.AddEdge(attributes=attributes):
                names.update(["label", *attributes])
            case rules.Attach() | rules.Remove(how="delete"):
                names.add("label")
            case _:
                return None
    return names


def _sites(found: Occurrences) -> list[Ids]:
    """For each action of a plain rule, the node that it edits, or whose incoming edges it does."""
    shard, sites = found.matches.shard, []
    for action in found.rule.actions:
        name = action.target if isinstance(action, rules.AddEdge) else rules.objects(action)[0]
        objects = found.matches[name]
        sites.append(
            np.where(shard.kind.take(objects) == EDGE, shard.target.take(objects), objects)
        )
    return sites


def _are_shared(columns: Sequence[Ids], size: int) -> Mask:
    """The rows of a table of objects that have an object in common with another row."""
    first, last = _first_and_last_rows(columns, size)
    is_shared: Mask = np.any([(first != last).take(column) & (column > 0) for column in columns], 0)
    return is_shared


def _are_in_others(objects: Ids, owners: Ids, found: Occurrences, size: int) -> Mask:
    """For each object, whether an occurrence other than its owner shows it."""
    shown = [found.matches[name] for name in found.rule.pattern.objects]
    first, last = (rows.take(objects) for rows in _first_and_last_rows(shown, size))
    in_others: Mask = (last >= 0) & ((first != owners) | (last != owners))
    return in_others


def _first_and_last_rows(columns: Sequence[Ids], size: int) -> tuple[Ids, Ids]:
    """For each object, the first and the last row of a table that has it. The last may be -1."""
    objects, count = concatenate(columns), len(columns[0])
    rows = np.tile(np.arange(count, dtype=np.int32), len(columns))
    first, last = np.full(size, count, np.int32), np.full(size, -1, np.int32)
    np.minimum.at(first, objects, rows)
    np.maximum.at(last, objects, rows)
    return first, last


def _up_to_first(stops: Mask, graphs: Ids) -> Mask:
    """The rows of each graph up to and including the first of its `stops`.

    >>> stops = np.array([False, True, True, False])
    >>> _up_to_first(stops, graphs=np.array([3, 3, 3, 5])).tolist()
    [True, True, False, True]
    """
    earlier: Ids = np.cumsum(stops) - stops
    up_to: Mask = earlier == np.maximum.accumulate(earlier * run_starts(graphs))
    return up_to


def _owners(batch: Batch, applied: Applied) -> Ids:
    """The bundle that has changed each of the changed objects. No two name the same one."""
    named = applied.numbers.take(merged(batch.edits, "objects"))
    return scatter(named, merged(batch.edits, "bundles"), applied.shard.size).take(applied.changed)
