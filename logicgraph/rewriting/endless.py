"""Tells a `repeat` that cannot end from one that is still at work."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logicgraph.graph.arrays import Ids, Mask, kept, mask_of
from logicgraph.graph.documents import documents_in
from logicgraph.graph.sentences import origins
from logicgraph.graph.shard import EDGE, Shard
from logicgraph.language.rules import Once, Repeat, Rule, rules_in
from logicgraph.rewriting.change import Change

SPARE_PASSES = 1000
SPARE_NODES = 200
SPARE_LENGTHENINGS = 12
GROWTH = 10
PARTNERS = 100
"""A `once` may take a pass for each pair of a node and one of so many others."""
INTERVAL = 8
"""The facts are read after every so many passes, from the second time on."""
LONG_VALUE = 1000


class Verdict(NamedTuple):
    """Sentences that will not settle, and how that shows."""

    sentences: Ids
    sign: str


class RepeatWatch:
    """Looks at the shard after each pass of a `repeat`, for signs that it will not end.

    It counts by sentence: the parts of a graph that has been split share its limits.
    """

    def __init__(self, step: Repeat, shard: Shard) -> None:
        self._step, self._start, self.passes = step, shard, 0
        self._node_count = len(shard.nodes)
        self._states: set[int] = set()
        self._longest, self._lengthenings = np.zeros((2, shard.graph_count), int)
        self._latest: dict[Rule, Ids] = {}
        """For each rule and sentence, the last pass in which the one was applied in the other."""

    def note(self, change: Change) -> None:
        """Remember a change of the pass that is under way."""
        sentences = origins(change.applied.shard).take(change.graphs)
        for rule in (occurrences.rule for occurrences in change.occurrences):
            if rule not in self._latest:
                self._latest[rule] = np.zeros(self._start.graph_count, np.int32)
            self._latest[rule][sentences] = self.passes + 1

    def verdicts(self, shard: Shard, changing: Mask) -> list[Verdict]:
        """End a pass, in which these graphs have changed, and judge them."""
        self.passes += 1
        changing = mask_of(origins(shard)[changing], self._start.graph_count)
        signs = self._signs(shard, changing)
        verdicts = (Verdict(np.flatnonzero(shows & changing), sign) for shows, sign in signs)
        return [verdict for verdict in verdicts if len(verdict.sentences)]

    def past_limit(self, shard: Shard, changing: Mask, limit: str) -> Verdict:
        """The sentences that are likely to have driven a pass past a limit of the engine."""
        sentences = origins(shard)[changing]
        suspects = sentences[self._longest_values(shard, shard.objects)[sentences] > LONG_VALUE]
        return Verdict(suspects if len(suspects) else sentences[:1], limit)

    def rules_at(self, sentence: int) -> list[Rule]:
        """The rules that were applied in a sentence in the later half of its passes."""
        latest = {rule: passes[sentence] for rule, passes in self._latest.items()}
        since = max(latest.values()) // 2
        return [rule for rule in rules_in([self._step]) if latest.get(rule, 0) > since]

    def _signs(self, shard: Shard, changing: Mask) -> Iterator[tuple[Mask, str]]:
        """Each sign that is due to be looked for, with the sentences that show it."""
        is_due = self.passes % INTERVAL == 0 and self.passes > INTERVAL
        if is_due:
            objects = kept(shard.objects, changing.take(_sentences(shard, shard.objects)))
            yield self._have_returned(shard, objects, changing), "it comes back to where it was"
            yield self._keep_lengthening(shard, objects), "a value keeps growing"
        if is_due or len(shard.nodes) > self._node_count:
            yield self._have_grown(shard), "the graph keeps growing"
        self._node_count = len(shard.nodes)
        if self.passes > SPARE_PASSES:
            is_overdue = self._most_passes < self.passes
            yield is_overdue, f"it is still changing after {self.passes} passes"

    def _have_returned(self, shard: Shard, objects: Ids, changing: Mask) -> Mask:
        sentences = np.flatnonzero(changing)
        states = np.zeros(len(changing), np.uint64)
        np.add.at(states, _sentences(shard, objects), _object_hashes(shard, objects))
        owners = documents_in(shard) if shard.sentences else origins(shard)
        edited = (shard.sentences or shard).comments
        comments = ((name, shard.symbols.encode(texts)) for name, texts in edited.items())
        np.add.at(states, owners, _row_hashes(comments, len(owners)))
        current = (states.take(sentences) + _mixed(sentences)).tolist()
        is_known = np.array([state in self._states for state in current], bool)
        self._states.update(current)
        return mask_of(sentences[is_known], len(changing))

    def _keep_lengthening(self, shard: Shard, objects: Ids) -> Mask:
        """The sentences whose longest value has too often been longer than ever.

        A loop that gathers text from the graph lengthens a value about once per node. A counter
        hardly ever does, and one that strips letters never.
        """
        longest = self._longest_values(shard, objects)
        self._lengthenings += longest > self._longest
        self._longest = np.maximum(self._longest, longest)
        too_often: Mask = self._lengthenings > SPARE_LENGTHENINGS + self._nodes
        return too_often

    def _longest_values(self, shard: Shard, objects: Ids) -> Ids:
        """For each sentence, the bytes of the longest value of any of these objects."""
        columns = [column[objects] for column in shard.attributes.values()]
        strings = shard.symbols.decode(np.arange(len(shard.symbols)))
        lengths = strings.str.len_bytes().fill_null(0).to_numpy()
        longest = np.zeros(self._start.graph_count, lengths.dtype)
        np.maximum.at(longest, _sentences(shard, objects), lengths.take(columns).max(axis=0))
        return longest

    def _have_grown(self, shard: Shard) -> Mask:
        most_nodes = SPARE_NODES + GROWTH * self._nodes
        most_objects = self._objects + most_nodes + GROWTH * self._nodes**2
        grown: Mask = self._counts(shard, shard.nodes) > most_nodes
        grown |= self._counts(shard, shard.objects) > most_objects
        return grown

    @cached_property
    def _most_passes(self) -> Ids:
        """A pass of a `once` applies one match, so it may take many more."""
        rules = rules_in(step for step in self._step.steps if isinstance(step, Once))
        per_node = len(rules) + np.minimum(self._nodes, PARTNERS) if rules else 0
        most: Ids = SPARE_PASSES + (GROWTH + per_node) * self._nodes
        return most

    @cached_property
    def _nodes(self) -> Ids:
        return self._counts(self._start, self._start.nodes)

    @cached_property
    def _objects(self) -> Ids:
        return self._counts(self._start, self._start.objects)

    def _counts(self, shard: Shard, objects: Ids) -> Ids:
        return np.bincount(_sentences(shard, objects), minlength=self._start.graph_count)


def _sentences(shard: Shard, objects: Ids) -> Ids:
    return origins(shard).take(shard.graph.take(objects))


def _object_hashes(shard: Shard, objects: Ids) -> Ids:
    """A hash of the place and the values of each object, which does not depend on its number."""
    is_edge, order = shard.kind.take(objects) == EDGE, shard.order
    before_first = order.bounds.take(shard.graph.take(objects)) - 1
    columns = [(name, column[objects]) for name, column in shard.attributes.items()]
    for name, ends in ("#source", shard.source), ("#target", shard.target):
        nodes = np.where(is_edge, ends.take(objects), objects)
        columns.append((name, order.rank(nodes) - before_first))
    return _row_hashes(columns, len(objects))


def _row_hashes(columns: Iterable[tuple[str, Ids]], count: int) -> Ids:
    """A hash of each row of a table. An absent value counts as if its column were not there."""
    sums = np.zeros(count, np.uint64)
    for name, values in columns:
        sums += _mixed(values.astype(np.int64) * (hash(name) | 1))
    return _mixed(sums)


def _mixed(numbers: Ids) -> Ids:
    """The numbers with their bits stirred, as by SplitMix64. Only 0 gives 0."""
    bits = numbers.astype(np.uint64)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1):
        bits = (bits ^ bits >> np.uint64(shift)) * np.uint64(factor)
    return bits
