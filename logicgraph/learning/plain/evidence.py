"""Runs one plain rule as `rewrite` does, and keeps count of where the gold agrees with it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from logicgraph.engine.answers import GRAPH
from logicgraph.engine.derived import column_of
from logicgraph.graph.arrays import Ids, concatenate, repeat_numbers
from logicgraph.graph.shard import NODE, Shard
from logicgraph.language.rules import AddNode, Declarations, Repeat, Set, Step, objects
from logicgraph.learning.plain.gains import Judge, Verdicts
from logicgraph.rewriting.choose import Occurrences
from logicgraph.rewriting.steps import StepRunner

MARGIN = 3
"""The words shown on either side of a node of an example."""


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
            telling = wanted & ((verdicts.gains > 0) == is_right)
            if wanted.any():
                return _shown(applied.rows(telling if telling.any() else wanted))
        return None


def run(step: Step, before: Judge, judge_of: Callable[[Shard], Judge]) -> Run:
    """Apply a rule, alone or in its block, and judge each pass by what it found."""
    passes, judge = [], before
    # The passes of a block are made here, since a loop of the runner renumbers the objects.
    inner = step.steps if isinstance(step, Repeat) else (step,)
    while changes := list(StepRunner(Declarations()).changes(inner, judge.merge.left)):
        (change,) = changes
        passes += [(edits, judge.verdicts(edits)) for edits in map(_edits, change.occurrences)]
        judge = judge_of(change.after)
        if not isinstance(step, Repeat):
            break
    return Run(passes, judge)


def _edits(applied: Occurrences) -> Occurrences:
    """The occurrences that change something, and of those that make one edit only the first."""
    actions, matches = applied.rule.actions, applied.matches
    if any(isinstance(action, AddNode) for action in actions):
        return applied
    edited = {name for action in actions for name in objects(action)}
    columns = [matches[name] for name in applied.rule.pattern.objects if name in edited]
    changes = np.zeros(len(applied), bool)
    for action in actions:
        if isinstance(action, Set) and action.object in applied.rule.pattern.objects:
            new = 0 if action.value is None else matches.values.of(action.value)
            changes |= new != column_of(matches.shard, action.name)[matches[action.object]]
        else:
            changes[:] = True
    return applied.rows(changes & (repeat_numbers([changes, *columns]) == 0))


class Evidence(NamedTuple):
    """How a rule has fared. The examples are from the training data where that has one."""

    applied: int
    right: int
    held_out: int
    held_out_right: int
    example: str | None
    counterexample: str | None

    @classmethod
    def of(cls, training: Run, held_out: Run | None) -> "Evidence":
        counts = (held_out.count, held_out.right) if held_out else (0, 0)
        wrong = training.example(False) or (held_out.example(False) if held_out else None)
        return cls(training.count, training.right, *counts, training.example(True), wrong)

    @property
    def comment(self) -> str:
        precision = "unknown (no match)"
        if self.held_out:
            percent = 100 * self.held_out_right / self.held_out
            precision = f"{percent:.1f}% ({self.held_out_right} of {self.held_out})"
        return (
            f"% count {self.applied} ({self.right} right), held-out precision {precision}\n"
            f"% example: {self.example or 'none'}\n"
            f"% counterexample: {self.counterexample or 'none'}\n"
        )


def _shown(applied: Occurrences) -> str:
    """The most compact of some occurrences, with its nodes as `[H word]`, and its sentence's id."""
    matches, shard = applied.matches, applied.matches.shard
    names = [
        name for name in applied.rule.pattern.objects if (shard.kind[matches[name]] == NODE).all()
    ]
    names = [name for name in names if not shard.has_type(matches[name], "root").all()]
    order, graphs = shard.order, matches[GRAPH]
    lengths = np.diff(order.bounds)[graphs]
    ends = [end(matches[name]) for name in names for end in (order.rank, order.last)] or [lengths]
    # A sentence of about ten words says enough, and is quick to read.
    row = int(np.argmin(np.ptp(ends, axis=0) + abs(lengths - 10) / 4))
    graph = int(graphs[row])
    text = " ".join(
        " ".join(
            _words(shard, graph, {name: matches[name][row : row + 1] for name in names})
        ).split()
    )
    sentence = shard.comment("sent_id")[graph]
    return text.replace(" \0", "]").replace("\0", "]") + (f"  ({sentence})" if sentence else "")


def _words(shard: Shard, graph: int, nodes: dict[str, Ids]) -> Iterator[str]:
    """The words near the nodes, with brackets. A closing one is still a null character."""
    start, stop = shard.order.bounds[graph : graph + 2].tolist()
    spans = [
        (int(shard.order.rank(n)[0]), int(shard.order.last(n)[0]), name)
        for name, n in nodes.items()
    ]
    forms = shard.strings("form", shard.nodes[start:stop]).fill_null("").to_list()
    places = np.cumsum([bool(form) for form in forms])
    marks = np.array([places[end - start] for span in spans for end in span[:2]] or [0])
    is_skipping = False
    for rank, form in enumerate(forms, start):
        yield from (f"[{name}" for first, _, name in spans if first == rank)
        if form:
            is_near = abs(marks - places[rank - start]).min() <= MARGIN
            yield form if is_near else "" if is_skipping else "…"
            is_skipping = not is_near
        yield from ("\0" for _, last, _ in spans if last == rank)
