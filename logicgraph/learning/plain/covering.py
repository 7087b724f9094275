"""Lengthens a list of plain rules: the best next rule is found, tried and applied."""

import heapq
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from logicgraph.compare.alignment import align
from logicgraph.engine.answers import GRAPH
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.graph.shard import Shard
from logicgraph.language import rules
from logicgraph.language.program import Program
from logicgraph.language.rules import Choose, Step, rules_in
from logicgraph.learning.layers import attributes_counted, in_view, respells
from logicgraph.learning.mining.candidates import Extractor
from logicgraph.learning.mining.mismatches import Mismatches
from logicgraph.learning.mining.selection import covering
from logicgraph.learning.plain import drafts, evidence
from logicgraph.learning.plain.drafts import Draft
from logicgraph.learning.plain.evidence import Evidence, Run
from logicgraph.learning.plain.gains import Judge
from logicgraph.learning.plain.growing import Grower
from logicgraph.learning.plain.naming import name_of
from logicgraph.learning.plain.repertoire import Scene, Test, Value, questions
from logicgraph.learning.plain.scratch import layers_in_use
from logicgraph.learning.plain.writing import conditions_of, rule_text
from logicgraph.learning.settings import Settings
from logicgraph.rewriting.choose import Occurrences
from logicgraph.rewriting.legality import new_faults, violations
from logicgraph.rewriting.proposals import readable

LEAST_WORTH, LEAST_WORTH_PER_WORD = 1.0, 1 / 50_000
"""What a rule must gain beyond the cost of its tests, where a mended error gains 1."""
ROUND_SPAN = 4
"""A round ends where rules are worth this many times less than its best, and drafts are renewed."""
SURE = 30
"""Tests that are worth this much are no matter of chance."""
NEARLY = 0.7
"""A rule is taken if it is worth this share of what any other draft may be."""


@dataclass(frozen=True)
class PlainRule:
    """A learned rule, as it is run and as it is written."""

    step: Step
    text: str
    """With its comment."""
    test_count: int
    origin: rules.Rule | None
    """The trained rule of the task that it stands for, if it was not mined."""


class _Grown(NamedTuple):
    draft: Draft
    tests: list[Test]
    worth: float


class RuleList:
    """The plain rules so far, and the training and held-out sentences as those have left them."""

    def __init__(
        self, task: Program, settings: Settings, goal: Shard, held_out_goal: Shard | None
    ) -> None:
        self.rules: list[PlainRule] = []
        self._task, self._settings, self._goal, self._held_out_goal = (
            task,
            settings,
            goal,
            held_out_goal,
        )
        self._random = np.random.default_rng(settings.seed)
        self._counted, self._respells = attributes_counted(task), respells(task)
        self._layers = layers_in_use(task)
        self._least = max(LEAST_WORTH, LEAST_WORTH_PER_WORD * len(goal.words))
        self._names = {
            rule.name
            for rule in rules_in([*task.inputs, *task.steps, *task.outputs])
            if not rule.scorer
        }
        self._known: dict[Draft, tuple[float, float]] = {}
        """For each draft that was grown: all that it could mend then, and what it was worth."""

    def extend(
        self, training: Shard, held_out: Shard | None, written: Choose | None = None
    ) -> tuple[list[Step], Shard, Shard | None]:
        """The rules of a round, or those for a step of the task, and what they make of the data."""
        self._enter(self._judge(training))
        self._held_out = None if held_out is None else self._held_out_judge(held_out)
        start = len(self.rules)
        if written:
            found = [
                draft for rule in written.rules for draft in drafts.written(rule, self._now.merge)
            ]
            self._cover(dict.fromkeys(found, np.inf), span=np.inf)
        else:
            self._cover(dict(self._mined()), ROUND_SPAN)
        steps = [rule.step for rule in self.rules[start:]]
        return steps, self._now.merge.left, self._held_out.merge.left if self._held_out else None

    def _enter(self, judge: Judge) -> None:
        shard = judge.merge.left
        self._now, self._scene, self._solver = (
            judge,
            Scene(in_view(shard, self._task), self._layers),
            Columnar(shard),
        )

    def _judge(self, shard: Shard) -> Judge:
        return Judge(align(shard, self._goal, self._respells), self._counted)

    def _held_out_judge(self, shard: Shard) -> Judge:
        assert self._held_out_goal
        return Judge(align(shard, self._held_out_goal, self._respells), self._counted)

    def _mined(self) -> Iterator[tuple[Draft, float]]:
        """Drafts for the errors that are left, each with the most that it could be worth."""
        merge = self._now.merge
        mismatches = Mismatches(merge, self._task, self._random)
        extractor, addable = (
            Extractor(mismatches, generalise=True),
            np.flatnonzero(mismatches.permissions.addable),
        )
        is_dependency = merge.right.has_type(addable, "dep")
        moves_words = is_dependency.any() and (
            merge.left.layout.format != "jsonl" or bool(mismatches.permissions.replaceable.any())
        )
        kinds = [extractor.changes(), extractor.structure("nodes"), extractor.linked_nodes()]
        if moves_words:
            yield from self._now.trees.drafts()
        if (
            not moves_words
            or not merge.right.has_type(addable[merge.right.source[addable] > 0], "dep").all()
        ):
            kinds.append(extractor.structure("edges"))
        selected = [
            found
            for kind in kinds
            for found in covering(list(kind), (), merge.left, self._settings)
        ]
        sketches = [found.sketch for found in selected]
        for draft in drafts.mined(
            sketches,
            merge,
            self._task,
            keeps_tree=moves_words or merge.left.layout.format != "jsonl",
        ):
            yield draft, np.inf

    def _cover(self, bounds: Mapping[Draft, float], span: float) -> None:
        """Take rules, the best first. A draft is looked at only when it may be the best."""
        places = count()
        heap = [(-bound, next(places), draft) for draft, bound in bounds.items()]
        heapq.heapify(heap)
        floor, seen = self._least, set[Draft]()
        while heap and -heap[0][0] >= floor and len(self.rules) < self._settings.most_rules:
            draft = heapq.heappop(heap)[2]
            bar = max(floor, -heap[0][0] * NEARLY if heap else 0)
            hope, grown = self._grown(draft, bar, is_new=draft not in seen)
            seen.add(draft)
            if grown and grown.worth >= bar:
                if not self._take(grown):
                    self._known[draft] = self._known[draft][0], 0
                    continue
                del self._known[draft]
                floor = max(floor, grown.worth / span)
            heapq.heappush(heap, (-hope, next(places), draft))

    def _grown(self, draft: Draft, bar: float, is_new: bool) -> tuple[float, _Grown | None]:
        """What a draft may be worth and, if that can reach the bar, its tests."""
        rule = draft.rule
        matches = self._solver.answers(rule.pattern)
        found = Occurrences(
            rule, matches.rows(readable(rule, matches)) if len(matches) else matches
        )
        gains = self._now.verdicts(found).gains
        hope = mendable = float(gains.clip(0).sum())
        if is_new and draft in self._known:  # it can be better by as much as it has more to mend
            then, worth = self._known[draft]
            hope = min(mendable, worth + max(mendable - then, 0))
        if hope < bar:
            return hope, None
        found, gains = found.rows(gains != 0), gains[gains != 0]
        at = {name: found.matches[name] for name in rule.pattern.objects}
        adds_nodes = any(isinstance(action, rules.AddNode) for action in rule.actions)
        grower = Grower(self._scene, at, gains, self._random, adds_nodes)
        focus = Value(*draft.focus[:2]) if draft.focus else None
        asked = list(questions(self._scene, rule.pattern, at))
        tests = grower.grow(asked, focus)
        finished, worth = draft, grower.worth(tests)
        if isinstance(turn := rule.actions[0], rules.Reverse):
            edges = at[turn.object][grower.covered(tests) & (gains > 0)]
            finished, more = self._now.trees.with_dependents(draft, edges)
            worth += more
        is_doubtful = worth >= bar and grower.worth(tests) < SURE
        if is_doubtful and not grower.generalises(asked, focus, found.matches[GRAPH]):
            worth = 0
        self._known[draft] = mendable, worth
        return worth, _Grown(finished, tests, worth)

    def _take(self, grown: _Grown) -> bool:
        """Run the rule as it is written, and add it to the list if it does help."""
        draft, tests, _ = grown
        conditions = conditions_of(draft, tests, self._scene)
        (step,) = draft.compiled(rule_text("tried", draft, conditions)).steps
        run = evidence.run(step, self._now, self._judge)
        if not self._helps(run, draft):
            return False
        name = name_of(draft, tests, run.passes[0][0], self._names)
        (step,) = draft.compiled(rule_text(name, draft, conditions)).steps
        held_out = None
        if self._held_out:
            held_out = evidence.run(step, self._held_out, self._held_out_judge)
            self._held_out = held_out.after
        text = rule_text(name, draft, conditions, Evidence.of(run, held_out).comment)
        self.rules.append(PlainRule(step, text, len(tests), draft.origin))
        self._names.add(name)
        self._enter(run.after)
        return True

    def _helps(self, run: Run, draft: Draft) -> bool:
        moves_words = isinstance(draft.rule.actions[0], rules.Attach | rules.Reverse)
        gain = run.after.trees.total - self._now.trees.total if moves_words else run.gain
        if gain < self._least or not run.right:
            return False
        after, before = (
            violations(judge.merge.left, self._task.forbids, Columnar)
            for judge in (run.after, self._now)
        )
        return not any(new_faults(after, before))
