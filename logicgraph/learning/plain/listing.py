"""The list of plain rules, beside the sentences as it has left them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from logicgraph.compare.alignment import align
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.graph.shard import Shard
from logicgraph.language.core import variables_in
from logicgraph.language.program import Program
from logicgraph.language.rules import AddNode, Attach, Reverse, Rule, Set, Step, rules_in
from logicgraph.learning.layers import attributes_counted, respells
from logicgraph.learning.plain import evidence
from logicgraph.learning.plain.drafts import Draft
from logicgraph.learning.plain.evidence import Evidence, Run
from logicgraph.learning.plain.gains import Judge
from logicgraph.learning.plain.naming import name_of
from logicgraph.learning.plain.repertoire import Scene, Test, Value
from logicgraph.learning.plain.writing import conditions_of, rule_text
from logicgraph.rewriting.legality import new_faults, violations
from logicgraph.rewriting.steps import StepRunner

WORDS = ("form", "lemma")
LEAST_SENTENCES_FOR_A_WORD = 8
"""A rule that makes up a word must be right in so many sentences."""


@dataclass(frozen=True)
class PlainRule:
    """A draft with its tests."""

    draft: Draft
    tests: tuple[Test, ...]
    conditions: tuple[str, ...]
    """The pattern and the tests, as they are written."""
    name: str = ""
    comment: str = ""

    @classmethod
    def of(cls, draft: Draft, tests: Sequence[Test], scene: Scene) -> "PlainRule":
        return cls(draft, tuple(tests), tuple(conditions_of(draft, tests, scene)))

    @property
    def origin(self) -> Rule | None:
        """The trained rule of the task that it stands for, if it was not mined."""
        return self.draft.origin

    @property
    def text(self) -> str:
        return rule_text(self.name or "unnamed", self.draft, self.conditions, self.comment)

    @cached_property
    def step(self) -> Step:
        return self.draft.compiled(self.text).steps[0]

    def merged_with(self, other: "PlainRule", scene: Scene) -> "PlainRule | None":
        """One rule for two that differ at most in the values which one test allows."""
        if replace(self.draft, focus=other.draft.focus) != other.draft:
            return None
        own = [test for test in self.tests if test not in other.tests]
        match own, [test for test in other.tests if test not in self.tests]:
            case [], []:
                return PlainRule.of(self.draft, self.tests, scene)
            case [first], [second] if replace(first, values=second.values) == second:
                join = set.intersection if first.is_negated else set.union
                both = replace(first, values=(*sorted(join({*first.values}, {*second.values})),))
                tests = [both if test == first else test for test in self.tests]
                return PlainRule.of(self.draft, [test for test in tests if test.values], scene)
        return None


def _makes_up_a_word(rule: PlainRule) -> bool:
    """Whether it writes a fixed form or lemma, other than in the place of one that it tests."""
    for action in rule.draft.rule.actions:
        values = action.attributes if isinstance(action, AddNode) else {}
        if isinstance(action, Set) and action.value is not None:
            tested = [test.question for test in rule.tests if not test.is_negated]
            if not any(Value(action.object, name) in tested for name in WORDS):
                values = {action.name: action.value}
        if any(name in values and not variables_in(values[name]) for name in WORDS):
            return True
    return False


class RuleList:
    """Each rule is run as it is written, so its comment tells what `rewrite` will do."""

    def __init__(self, task: Program, goal: Shard, held_out_goal: Shard | None) -> None:
        self.rules: list[PlainRule] = []
        self._task, self._goal, self._held_out_goal = task, goal, held_out_goal
        self._counted, self._respells = attributes_counted(task), respells(task)
        own = rules_in([*task.inputs, *task.steps, *task.outputs])
        self._task_names = {rule.name for rule in own if not rule.scorer}

    def start(self, training: Shard, held_out: Shard | None) -> None:
        """Go on from these sentences. The rules so far are settled."""
        self._start, self._settled = (training, held_out), len(self.rules)
        self.training = self._judge(training)
        self.held_out = None if held_out is None else self._held_out_judge(held_out)

    def add(self, rule: PlainRule, least_gain: float) -> bool:
        """Add a rule if it gains enough: to a like one if that is as good, or else at the end."""
        run = evidence.run(rule.step, self.training, self._judge)
        if not self._helps(rule, run, least_gain):
            return False
        for rules in self._merges(rule):
            result = StepRunner(self._task).run([rule.step for rule in rules], self._start[0])
            if self._judge(result).error_count <= run.after.error_count:
                self._replay(rules)
                return True
        self._append(rule, run)
        return True

    def _helps(self, rule: PlainRule, run: Run, least_gain: float) -> bool:
        moves_words = isinstance(rule.draft.rule.actions[0], Attach | Reverse)
        gain = run.after.trees.total - self.training.trees.total if moves_words else run.gain
        if gain < least_gain or not run.right:
            return False
        is_guess = _makes_up_a_word(rule) and not self._goal.has_phrases
        if is_guess and run.right_sentences < LEAST_SENTENCES_FOR_A_WORD:
            return False
        after, before = (
            violations(judge.merge.left, self._task.forbids, Columnar)
            for judge in (run.after, self.training)
        )
        return not any(new_faults(after, before))

    def _merges(self, new: PlainRule) -> Iterator[list[PlainRule]]:
        """The unsettled rules, with the new one and a like one as one, in the place of either."""
        rules, scene = self.rules[self._settled :], Scene(self.training.merge.left)
        for place, old in enumerate(rules):
            if merged := old.merged_with(new, scene):
                before, after = rules[:place], rules[place + 1 :]
                yield [*before, merged, *after]
                yield [*before, *after, merged]

    def _replay(self, rules: Sequence[PlainRule]) -> None:
        """Put these in the place of the unsettled rules, and count anew what each does."""
        del self.rules[self._settled :]
        self.start(*self._start)
        for rule in rules:
            if (run := evidence.run(rule.step, self.training, self._judge)).count:
                self._append(rule, run)

    def _append(self, rule: PlainRule, run: Run) -> None:
        held_out = None
        if self.held_out:
            held_out = evidence.run(rule.step, self.held_out, self._held_out_judge)
            self.held_out = held_out.after
        taken = self._task_names | {earlier.name for earlier in self.rules}
        name = name_of(rule.draft, rule.tests, run.passes[0][0], taken)
        self.rules.append(replace(rule, name=name, comment=Evidence.of(run, held_out).comment))
        self.training = run.after

    def _judge(self, shard: Shard) -> Judge:
        return self._judge_by(self._goal, shard)

    def _held_out_judge(self, shard: Shard) -> Judge:
        assert self._held_out_goal
        return self._judge_by(self._held_out_goal, shard)

    def _judge_by(self, goal: Shard, shard: Shard) -> Judge:
        can_mend = bool(self._task.learnables)
        return Judge(align(shard, goal, self._respells), self._counted, can_mend)
