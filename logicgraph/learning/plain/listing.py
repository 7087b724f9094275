"""The list of plain rules, beside the sentences as it has left them."""

from collections.abc import Collection, Iterator, Sequence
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
from logicgraph.learning.plain.drafts import Draft, compiled
from logicgraph.learning.plain.evidence import Precision, Run
from logicgraph.learning.plain.features import Feature
from logicgraph.learning.plain.gains import Judge
from logicgraph.learning.plain.naming import name_of
from logicgraph.learning.plain.questions import Test, Value
from logicgraph.learning.plain.repairs import repairs_after, unrepaired_forbids
from logicgraph.learning.plain.scene import Scene
from logicgraph.learning.plain.writing import in_block, rule_text, sides_of
from logicgraph.rewriting.legality import new_faults, violations
from logicgraph.rewriting.steps import StepRunner

WORDS = ("form", "lemma")
LEAST_SENTENCES_FOR_A_WORD = 8
"""A rule that makes up a word must be right in so many sentences."""
SMALL_SAMPLE = 500
"""In so few sentences, one counterexample may call for other tests. All rules are learned anew."""
LEAST_RIGHT_MOVES = 1 / 3
"""A rule that moves words may gain though it is nearly always wrong, but it would mislead."""


@dataclass(frozen=True)
class PlainRule:
    """A draft with its tests."""

    draft: Draft
    tests: tuple[Test, ...]
    conditions: tuple[str, ...]
    """The pattern and the tests, as they are written."""
    actions: str
    precision: Precision
    name: str = "unnamed"
    comment: str = ""

    @classmethod
    def of(
        cls, draft: Draft, tests: Sequence[Test], scene: Scene, precision: Precision
    ) -> "PlainRule":
        return cls(draft, tuple(tests), *sides_of(draft, tests, scene), precision)

    @property
    def origin(self) -> Rule | None:
        """The trained rule of the task that it stands for, if it was not mined."""
        return self.draft.origin

    @property
    def sides(self) -> tuple[tuple[str, ...], str]:
        return self.conditions, self.actions

    @property
    def text(self) -> str:
        text = rule_text(self.name, self.conditions, self.actions, self.comment)
        return in_block(self.draft.block, text) if self.draft.block else text

    @cached_property
    def step(self) -> Step:
        questions = (test.question for test in self.tests)
        features = [question.predicate for question in questions if isinstance(question, Feature)]
        return compiled(self.text, [*self.draft.calls, *features]).steps[0]

    def merged_with(self, other: "PlainRule", scene: Scene) -> "PlainRule | None":
        """One rule for two that differ at most in the values which one test allows."""
        if replace(self.draft, focus=other.draft.focus) != other.draft:
            return None
        extra_tests = [test for test in self.tests if test not in other.tests]
        tests = list(self.tests)
        match extra_tests, [test for test in other.tests if test not in self.tests]:
            case [first], [second] if replace(first, values=second.values) == second:
                join = set.intersection if first.is_negated else set.union
                values = tuple(sorted(join({*first.values}, {*second.values})))
                tests[tests.index(first)] = replace(first, values=values)
            case [], []:
                pass
            case _:
                return None
        tests = [test for test in tests if test.values]
        return PlainRule.of(self.draft, tests, scene, self.precision.pooled(other.precision))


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

    def __init__(
        self,
        task: Program,
        goal: Shard,
        held_out_goal: Shard | None,
        earlier: Sequence[PlainRule] = (),
    ) -> None:
        """The `earlier` rules were learned from a part of the sentences, and tried on the rest."""
        self.rules: list[PlainRule] = []
        self._task, self._goal, self._held_out_goal = task, goal, held_out_goal
        self._earlier = list(earlier) if goal.graph_count > SMALL_SAMPLE else []
        self._precisions = {
            rule.sides: rule.precision
            for rule in reversed(earlier)
            if rule.precision.edits and not (self._earlier or rule.precision.is_cross_validated)
        }
        """For a rule that is learned anew, and comes out as it did without the held-out part."""
        self._counted, self._respells = attributes_counted(task), respells(task)
        task_rules = rules_in([*task.inputs, *task.steps, *task.outputs])
        self._task_names = {rule.name for rule in task_rules if not rule.scorer}

    def start(self, training: Shard, held_out: Shard | None) -> None:
        """Go on from these sentences. The rules so far are settled."""
        self._start, self._settled = (training, held_out), len(self.rules)
        self.training = self._judge(training)
        self.held_out = None if held_out is None else self._held_out_judge(held_out)

    def resume(self, origins: Collection[Rule | None]) -> None:
        """Take over the earlier rules that have one of these origins, and are still legal."""
        for rule in (rule for rule in self._earlier if rule.origin in origins):
            run = evidence.run(rule.step, self.training, self._judge)
            if run.count and not self._breaks_a_forbid([rule], run.after):
                self._append(rule, run)
        self._earlier = [rule for rule in self._earlier if rule.origin not in origins]

    def results(self) -> tuple[Shard, Shard | None]:
        """The training and the held-out sentences, after the rules and their repairs."""
        learned = rules_in(rule.step for rule in self.rules[self._settled :])
        steps = repairs_after(learned, self._task)
        runner = StepRunner(self._task)
        held_out = runner.run(steps, self.held_out.merge.left) if self.held_out else None
        return runner.run(steps, self.training.merge.left), held_out

    def add(self, rule: PlainRule, least_gain: float) -> bool:
        """Add a rule if it gains enough: to a like one if that is as good, or else at the end."""
        run = evidence.run(rule.step, self.training, self._judge)
        if not self._helps(rule, run, least_gain) or self._breaks_a_forbid([rule], run.after):
            return False
        for rules in self._merges(rule):
            result = StepRunner(self._task).run([rule.step for rule in rules], self._start[0])
            after = self._judge(result)
            is_as_good = after.error_count <= run.after.error_count
            if is_as_good and not self._breaks_a_forbid(rules, after):
                del self.rules[self._settled :]
                self.start(*self._start)
                self._extend(rules)
                return True
        self._append(rule, run)
        return True

    def _helps(self, rule: PlainRule, run: Run, least_gain: float) -> bool:
        if isinstance(rule.draft.rule.actions[0], Attach | Reverse):
            gain = run.after.trees.score - self.training.trees.score
            return gain >= least_gain and run.right >= LEAST_RIGHT_MOVES * run.count
        is_guess = _makes_up_a_word(rule) and not self._goal.has_phrases
        least_sentences = LEAST_SENTENCES_FOR_A_WORD if is_guess else 1
        return run.gain >= least_gain and run.right_sentences >= least_sentences

    def _breaks_a_forbid(self, rules: Sequence[PlainRule], result: Judge) -> bool:
        """Whether the result of these rules breaks one that no repair will see to."""
        forbids = unrepaired_forbids(rules_in(rule.step for rule in rules), self._task)
        after = violations(result.merge.left, forbids, Columnar)
        return any(new_faults(after, violations(self.training.merge.left, forbids, Columnar)))

    def _merges(self, new: PlainRule) -> Iterator[list[PlainRule]]:
        """The unsettled rules, with the new one and a like one as one, in the place of either."""
        rules = self.rules[self._settled :]
        for place, old in enumerate(rules):
            if merged := old.merged_with(new, Scene(self.training.merge.left)):
                before, after = rules[:place], rules[place + 1 :]
                yield [*before, merged, *after]
                if after:
                    yield [*before, *after, merged]

    def _extend(self, rules: Sequence[PlainRule]) -> None:
        """Append those of the rules that do something, and count anew what that is."""
        for rule in rules:
            if (run := evidence.run(rule.step, self.training, self._judge)).count:
                self._append(rule, run)

    def _append(self, rule: PlainRule, run: Run) -> None:
        held_out, precision = None, rule.precision
        # A rule that stands twice has other matches the second time.
        if all(earlier.sides != rule.sides for earlier in self.rules):
            precision = self._precisions.get(rule.sides, precision)
        if self.held_out:
            held_out = evidence.run(rule.step, self.held_out, self._held_out_judge)
            self.held_out = held_out.after
            if held_out.count or not precision.is_cross_validated:
                precision = Precision(held_out.right, held_out.count)
        taken = self._task_names | {earlier.name for earlier in self.rules}
        name = name_of(rule.draft, rule.tests, run.passes[0][0], taken)
        comment = evidence.comment(run, held_out, precision)
        self.rules.append(replace(rule, precision=precision, name=name, comment=comment))
        self.training = run.after

    def _judge(self, shard: Shard) -> Judge:
        return self._judge_by(self._goal, shard)

    def _held_out_judge(self, shard: Shard) -> Judge:
        assert self._held_out_goal
        return self._judge_by(self._held_out_goal, shard)

    def _judge_by(self, goal: Shard, shard: Shard) -> Judge:
        can_mend = bool(self._task.learnables)
        return Judge(align(shard, goal, self._respells), self._counted, can_mend)
