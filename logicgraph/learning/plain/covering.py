"""Finds the best next rule for a list of plain rules, again and again."""

import heapq
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from typing import NamedTuple

import numpy as np

from logicgraph.engine.answers import GRAPH
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.formats import ANY_GRAPH
from logicgraph.graph.arrays import Mask
from logicgraph.language.program import Program
from logicgraph.language.rules import AddNode, Choose, Reverse
from logicgraph.learning.layers import in_view
from logicgraph.learning.mining.candidates import Extractor
from logicgraph.learning.mining.mismatches import Mismatches
from logicgraph.learning.mining.selection import covering
from logicgraph.learning.plain import drafts, moves
from logicgraph.learning.plain.drafts import Draft
from logicgraph.learning.plain.evidence import Precision, are_edits
from logicgraph.learning.plain.features import TaskFeatures
from logicgraph.learning.plain.gains import Verdicts
from logicgraph.learning.plain.growing import Grower
from logicgraph.learning.plain.listing import PlainRule, RuleList
from logicgraph.learning.plain.questions import Test, Value
from logicgraph.learning.plain.repertoire import questions
from logicgraph.learning.plain.scene import FAMILY, Scene
from logicgraph.learning.plain.scratch import layers_in_use
from logicgraph.learning.settings import Settings
from logicgraph.rewriting.choose import Occurrences
from logicgraph.rewriting.proposals import readable

LEAST_WORTH, LEAST_WORTH_PER_WORD = 1.0, 1 / 25_000
"""What a rule must gain beyond the cost of its tests, where a mended error gains 1."""
ROUND_SPAN = 4
"""A round ends where rules are worth this many times less than its best, and drafts are renewed."""
BEYOND_CHANCE = 30
"""Tests that are worth this much need no cross-validation."""
NEARLY_BEST = 0.7
"""A rule is taken if it is worth this share of what any other draft may be."""


class _Attempt(NamedTuple):
    """How a draft has fared when its tests were last grown."""

    mendable: float
    """What all its good occurrences would have gained."""
    worth: float


class Coverer:
    """Finds the next rules for a list."""

    def __init__(self, listed: RuleList, task: Program, settings: Settings) -> None:
        self._list, self._task, self._settings = listed, task, settings
        self._random, self._layers = np.random.default_rng(settings.seed), layers_in_use(task)
        self._features = TaskFeatures(task)
        self._attempts: dict[Draft, _Attempt] = {}

    def add_mined(self) -> None:
        """Add a round of rules for the errors that are left."""
        self._list.resume([None])
        bounds = dict(self._mined())
        if self._list.training.merge.left.layout.format in ANY_GRAPH:
            # What is removed is often the only sign of what takes its place, so it goes last.
            self._cover({d: bound for d, bound in bounds.items() if not d.removes}, span=np.inf)
            bounds = {draft: bound for draft, bound in bounds.items() if draft.removes}
        self._cover(bounds, ROUND_SPAN)

    def add_written(self, step: Choose) -> None:
        """Add rules that have the patterns and actions of some trained rules of the task."""
        self._list.resume(step.rules)
        merge = self._list.training.merge
        found = [draft for rule in step.rules for draft in drafts.written(rule, merge)]
        self._cover(dict.fromkeys(found, np.inf), span=np.inf)

    def _mined(self) -> Iterator[tuple[Draft, float]]:
        """Drafts, each with the most that it could be worth."""
        merge = self._list.training.merge
        mismatches = Mismatches(merge, self._task, self._random)
        extractor, permissions = Extractor(mismatches, generalise=True), mismatches.permissions
        keeps_tree = merge.left.layout.format not in ANY_GRAPH or permissions.replaceable.any()
        missing_edges = np.flatnonzero(permissions.addable & (merge.right.source > 0))
        is_of_tree = merge.right.has_type(missing_edges, "dep") & keeps_tree
        if is_of_tree.any():
            yield from moves.drafts(self._list.training.trees)
        kinds = [extractor.changes(), extractor.structure("nodes"), extractor.linked_nodes()]
        if not (is_of_tree.any() and is_of_tree.all()):
            kinds.append(extractor.structure("edges"))
        selections = (covering(list(kind), (), merge.left, self._settings) for kind in kinds)
        sketches = [selected.sketch for selection in selections for selected in selection]
        for draft in drafts.mined(sketches, merge, self._task, bool(keeps_tree)):
            yield draft, np.inf

    def _cover(self, bounds: Mapping[Draft, float], span: float) -> None:
        """Take rules, the best first. A draft is looked at only when it may be the best."""
        places = count()
        heap = [(-bound, next(places), draft) for draft, bound in bounds.items()]
        heapq.heapify(heap)
        self._features.look_at(self._list.training.merge.left)
        floor, seen, scene = self._least_worth, set[Draft](), self._scene()
        while heap and -heap[0][0] >= floor and len(self._list.rules) < self._settings.most_rules:
            draft = heapq.heappop(heap)[2]
            bar = max(floor, -heap[0][0] * NEARLY_BEST if heap else 0)
            found, verdicts = self._occurrences(draft)
            mendable = float(verdicts.gains.clip(0).sum())
            worth, rule = mendable, None
            if draft not in seen and (last := self._attempts.get(draft)):
                # Since an earlier round, it has become better by at most what more it can mend.
                worth = min(mendable, last.worth + max(mendable - last.mendable, 0))
            seen.add(draft)
            if worth >= bar:
                worth, rule = self._grown(draft, found, verdicts, scene, bar)
                self._attempts[draft] = _Attempt(mendable, worth)
            length = len(self._list.rules)
            if rule and self._list.add(rule, self._least_worth):
                del self._attempts[draft]
                scene = self._scene()
                # A round that only moves an old rule would look as if nothing were left to learn.
                if len(self._list.rules) > length:
                    floor = max(floor, worth / span)
            elif rule:
                self._attempts[draft] = _Attempt(mendable, 0)
                continue
            heapq.heappush(heap, (-worth, next(places), draft))

    @property
    def _least_worth(self) -> float:
        return max(LEAST_WORTH, LEAST_WORTH_PER_WORD * len(self._list.training.merge.left.words))

    def _scene(self) -> Scene:
        return Scene(in_view(self._list.training.merge.left, self._task), self._layers)

    def _occurrences(self, draft: Draft) -> tuple[Occurrences, Verdicts]:
        judge, rule = self._list.training, draft.rule
        matches = Columnar(judge.merge.left).answers(rule.pattern)
        found = Occurrences(rule, matches)
        if len(found):
            found = found.rows(readable(rule, matches))
        return found, judge.verdicts(found)

    def _grown(
        self, draft: Draft, found: Occurrences, verdicts: Verdicts, scene: Scene, bar: float
    ) -> tuple[float, PlainRule | None]:
        """What a draft is worth with its best tests and, if that reaches the bar, its rule."""
        rule, counts = draft.rule, verdicts.gains != 0
        gains = verdicts.gains[counts]
        at = {name: found.matches[name][counts] for name in rule.pattern.objects}
        grower = Grower(
            scene,
            at,
            gains,
            list(questions(scene, rule.pattern, at, self._features)),
            _focus_questions(draft),
            strictness=self._least_worth**0.5,
            adds_nodes=any(isinstance(action, AddNode) for action in rule.actions),
            random=self._random,
        )
        tests = grower.grow()
        worth = worth_of_tests = grower.worth(tests)
        if isinstance(turn := rule.actions[0], Reverse):
            edges = at[turn.object][grower.covered(tests) & (gains > 0)]
            draft, more = moves.with_dependents(draft, edges, self._list.training.trees, scene)
            worth += more
        if worth < bar:
            return worth, None

        precision = Precision()
        if worth_of_tests < BEYOND_CHANCE or not self._list.held_out:
            passes = _passing(found, grower.by_fold(found.matches[GRAPH][counts]), scene)
            if worth_of_tests < BEYOND_CHANCE and grower.gain(passes[counts]) <= 0:
                return 0, None
            is_right = verdicts.is_right[passes][are_edits(found.rows(passes))]
            precision = Precision(int(is_right.sum()), len(is_right), is_cross_validated=True)
        tests = grower.with_labels(tests, draft.unlabelled_edges)
        return worth, PlainRule.of(draft, tests, scene, precision)


def _passing(found: Occurrences, folds: Iterable[tuple[Mask, list[Test]]], scene: Scene) -> Mask:
    """The occurrences that pass the tests of their sentence's fold."""
    passes = np.zeros(len(found), bool)
    for sentences, tests in folds:
        rows = np.flatnonzero(sentences[found.matches[GRAPH]])
        for test in tests:
            at = {name: found.matches[name][rows] for name in found.rule.pattern.objects}
            rows = rows[test.holds(test.question.answers(scene, at), len(rows))]
        passes[rows] = True
    return passes


def _focus_questions(draft: Draft) -> list[Value]:
    """The ways to test the value that a draft changes."""
    if not draft.focus:
        return []
    variable, name, values = draft.focus
    # A family of labels would reach beyond the values to which a focus keeps the occurrences.
    return [Value(variable, name)] if values else [Value(variable, name), Value(variable, FAMILY)]
