"""Runs one plain rule as `rewrite` does, and keeps count of where the gold agrees with it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from logicgraph.engine.answers import GRAPH
from logicgraph.graph.arrays import Mask, concatenate, repeat_numbers
from logicgraph.graph.shard import Shard
from logicgraph.language.rules import AddNode, Declarations, Repeat, Step, objects
from logicgraph.learning.plain.excerpts import excerpt
from logicgraph.learning.plain.gains import Judge, Verdicts, is_idle
from logicgraph.rewriting.choose import Occurrences
from logicgraph.rewriting.steps import StepRunner


@dataclass(frozen=True)
class Run:
    """What a rule has done to some sentences."""

    passes: list[tuple[Occurrences, Verdicts]]
    after: Judge

    @property
    def count(self) -> int:
        return sum(len(applied) for applied, _ in self.passes)

    @property
    def right(self) -> int:
        return sum(int(verdicts.is_right.sum()) for _, verdicts in self.passes)

    @property
    def gain(self) -> float:
        return sum(float(verdicts.gains.sum()) for _, verdicts in self.passes)

    @property
    def right_sentences(self) -> int:
        """In how many sentences the rule is right."""
        graphs = (edits.matches[GRAPH][verdicts.is_right] for edits, verdicts in self.passes)
        return len(np.unique(concatenate(list(graphs))))

    def example(self, is_right: bool) -> str | None:
        """An edit that is right, or one that is wrong."""
        for applied, verdicts in self.passes:
            wanted = verdicts.is_right == is_right
            # An edit that mends or spoils something says more than one that does neither.
            telling = wanted & ((verdicts.gains > 0) == is_right)
            if wanted.any():
                return excerpt(applied.rows(telling if telling.any() else wanted))
        return None


def run(step: Step, before: Judge, judge_of: Callable[[Shard], Judge]) -> Run:
    """Apply a rule, alone or in its block, and judge each pass by what it found."""
    passes, judge = [], before
    # The passes of a block are made here, since a loop of the runner renumbers the objects.
    inner = step.steps if isinstance(step, Repeat) else (step,)
    while changes := list(StepRunner(Declarations()).changes(inner, judge.merge.left)):
        (change,) = changes
        made = filter(len, (found.rows(are_edits(found)) for found in change.occurrences))
        passes += [(edits, judge.verdicts(edits)) for edits in made]
        judge = judge_of(change.after)
        if not isinstance(step, Repeat):
            break
    return Run(passes, judge)


def are_edits(applied: Occurrences) -> Mask:
    """The occurrences that change something, and of those that make one edit only the first."""
    actions, matches = applied.rule.actions, applied.matches
    if any(isinstance(action, AddNode) for action in actions):
        return np.ones(len(applied), bool)
    edited = {name for action in actions for name in objects(action)}
    columns = [matches[name] for name in applied.rule.pattern.objects if name in edited]
    changes = ~is_idle(applied)
    return np.asarray(changes & (repeat_numbers([changes, *columns]) == 0))


class Precision(NamedTuple):
    """How a rule has fared in sentences that had no part in choosing its tests."""

    right: int = 0
    edits: int = 0
    is_cross_validated: bool = False
    """Whether the tests were grown anew without each fold, and those were counted in it."""

    def pooled(self, other: "Precision") -> "Precision":
        is_cross_validated = self.is_cross_validated or other.is_cross_validated
        return Precision(self.right + other.right, self.edits + other.edits, is_cross_validated)

    def __str__(self) -> str:
        if not self.edits:
            return "unknown (no match)"
        how = ", cross-validated" if self.is_cross_validated else ""
        return f"{self.right / self.edits:.1%} ({self.right} of {self.edits}{how})"


def comment(training: Run, held_out: Run | None, precision: Precision) -> str:
    """What stands above a rule. The counterexample is from the training data if that has one."""
    wrong = training.example(is_right=False) or (held_out and held_out.example(is_right=False))
    return (
        f"% count {training.count} ({training.right} right), held-out precision {precision}\n"
        f"% example: {training.example(is_right=True) or 'none'}\n"
        f"% counterexample: {wrong or 'none'}\n"
    )
