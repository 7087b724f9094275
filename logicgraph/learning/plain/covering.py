"""Finds the best next rule for a list of plain rules, again and again."""

import heapq
from collections.abc import Iterator, Mapping
from itertools import count

import numpy as np

from logicgraph.engine.answers import GRAPH
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.language import rules
from logicgraph.language.program import Program
from logicgraph.language.rules import Choose
from logicgraph.learning.layers import in_view
from logicgraph.learning.mining.candidates import Extractor
from logicgraph.learning.mining.mismatches import Mismatches
from logicgraph.learning.mining.selection import covering
from logicgraph.learning.plain import drafts
from logicgraph.learning.plain.drafts import Draft
from logicgraph.learning.plain.growing import Grower
from logicgraph.learning.plain.listing import PlainRule, RuleList
from logicgraph.learning.plain.repertoire import FAMILY, Scene, Value, questions
from logicgraph.learning.plain.scratch import layers_in_use
from logicgraph.learning.settings import Settings
from logicgraph.rewriting.choose import Occurrences
from logicgraph.rewriting.proposals import readable

LEAST_WORTH, LEAST_WORTH_PER_WORD = 1.0, 1 / 25_000
"""What a rule must gain beyond the cost of its tests, where a mended error gains 1."""
ROUND_SPAN = 4
"""A round ends where rules are worth this many times less than its best, and drafts are renewed."""
SURE = 30
"""Tests that are worth this much are no matter of chance."""
NEARLY = 0.7
"""A rule is taken if it is worth this share of what any other draft may be."""


def _focus_questions(draft: Draft) -> list[Value]:
    """A family of labels would reach beyond the values to which a focus keeps the occurrences."""
    if not draft.focus:
        return []
    variable, name, values = draft.focus
    return [Value(variable, name)] if values else [Value(variable, name), Value(variable, FAMILY)]


class Coverer:
    """Finds the next rules for a list."""

    def __init__(self, listed: RuleList, task: Program, settings: Settings) -> None:
        self._list, self._task, self._settings = listed, task, settings
        self._random, self._layers = np.random.default_rng(settings.seed), layers_in_use(task)
        self._known: dict[Draft, tuple[float, float]] = {}
        """For each draft that was grown: all that it could mend then, and what it was worth."""

    def add_mined(self) -> None:
        """Add a round of rules for the errors that are left."""
        self._cover(dict(self._mined()), ROUND_SPAN)

    def add_written(self, step: Choose) -> None:
        """Add rules that have the patterns and actions of some trained rules of the task."""
        merge = self._list.training.merge
        found = [draft for rule in step.rules for draft in drafts.written(rule, merge)]
        self._cover(dict.fromkeys(found, np.inf), span=np.inf)

    def _mined(self) -> Iterator[tuple[Draft, float]]:
        """Drafts, each with the most that it could be worth."""
        merge = self._list.training.merge
        mismatches = Mismatches(merge, self._task, self._random)
        extractor, permissions = Extractor(mismatches, generalise=True), mismatches.permissions
        keeps_tree = merge.left.layout.format != "jsonl" or bool(permissions.replaceable.any())
        missing = np.flatnonzero(permissions.addable & (merge.right.source > 0))
        is_of_tree = merge.right.has_type(missing, "dep") & keeps_tree
        if is_of_tree.any():
            yield from self._list.training.trees.drafts()
        kinds = [extractor.changes(), extractor.structure("nodes"), extractor.linked_nodes()]
        if not (is_of_tree.any() and is_of_tree.all()):
            kinds.append(extractor.structure("edges"))
        selections = (covering(list(kind), (), merge.left, self._settings) for kind in kinds)
        sketches = [selected.sketch for selection in selections for selected in selection]
        for draft in drafts.mined(sketches, merge, self._task, keeps_tree):
            yield draft, np.inf

    def _cover(self, bounds: Mapping[Draft, float], span: float) -> None:
        """Take rules, the best first. A draft is looked at only when it may be the best."""
        places = count()
        heap = [(-bound, next(places), draft) for draft, bound in bounds.items()]
        heapq.heapify(heap)
        words = self._list.training.merge.left.words
        floor = least = max(LEAST_WORTH, LEAST_WORTH_PER_WORD * len(words))
        seen, scene = set[Draft](), self._scene()
        while heap and -heap[0][0] >= floor and len(self._list.rules) < self._settings.most_rules:
            draft = heapq.heappop(heap)[2]
            bar = max(floor, -heap[0][0] * NEARLY if heap else 0)
            worth, rule = self._grown(draft, scene, bar, is_new=draft not in seen)
            seen.add(draft)
            if rule:
                if not self._list.add(rule, least):
                    self._known[draft] = self._known[draft][0], 0
                    continue
                del self._known[draft]
                floor, scene = max(floor, worth / span), self._scene()
            heapq.heappush(heap, (-worth, next(places), draft))

    def _scene(self) -> Scene:
        return Scene(in_view(self._list.training.merge.left, self._task), self._layers)

    def _grown(
        self, draft: Draft, scene: Scene, bar: float, is_new: bool
    ) -> tuple[float, PlainRule | None]:
        """What a draft may be worth and, if that reaches the bar, its rule."""
        judge, rule = self._list.training, draft.rule
        matches = Columnar(judge.merge.left).answers(rule.pattern)
        found = Occurrences(rule, matches)
        found = found.rows(readable(rule, matches)) if len(found) else found
        gains = judge.verdicts(found).gains
        hope = mendable = float(gains.clip(0).sum())
        if is_new and draft in self._known:  # it can be better by as much as it has more to mend
            then, worth = self._known[draft]
            hope = min(mendable, worth + max(mendable - then, 0))
        if hope < bar:
            return hope, None

        found, gains = found.rows(gains != 0), gains[gains != 0]
        at = {name: found.matches[name] for name in rule.pattern.objects}
        adds_nodes = any(isinstance(action, rules.AddNode) for action in rule.actions)
        grower = Grower(scene, at, gains, self._random, adds_nodes)
        focus = _focus_questions(draft)
        asked = list(questions(scene, rule.pattern, at))
        tests = grower.grow(asked, focus)
        finished, worth = draft, grower.worth(tests)
        if isinstance(turn := rule.actions[0], rules.Reverse):
            edges = at[turn.object][grower.covered(tests) & (gains > 0)]
            finished, more = judge.trees.with_dependents(draft, edges)
            worth += more
        is_doubtful = worth >= bar and grower.worth(tests) < SURE
        if is_doubtful and not grower.generalises(asked, focus, found.matches[GRAPH]):
            worth = 0
        self._known[draft] = mendable, worth
        return worth, PlainRule.of(finished, tests, scene) if worth >= bar else None
