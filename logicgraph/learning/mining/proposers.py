"""Where the rules of a step come from: mined from a merge, or written in the task file."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import count
from typing import Protocol, get_args

import numpy as np

from logicgraph.compare.merge import Merge
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.graph.slicing import select
from logicgraph.language.program import Program, compile_program
from logicgraph.language.rules import Choose, Rule, rules_in
from logicgraph.language.syntax import Source
from logicgraph.learning import examples
from logicgraph.learning.mining.candidates import Extractor
from logicgraph.learning.mining.mismatches import Mismatches, Objects
from logicgraph.learning.mining.patterns import Candidates, Sketch, subtype_tests
from logicgraph.learning.mining.selection import covering, most_frequent
from logicgraph.learning.mining.tightening import LEAST_SPARED, testable_columns, tightened
from logicgraph.learning.mining.walking import visible_attributes
from logicgraph.learning.settings import Settings
from logicgraph.rewriting.choose import Occurrences
from logicgraph.rewriting.proposals import readable

COUNTING_SAMPLE = 1500
"""Sentences on which the number of a pattern's occurrences is estimated."""
Kind = Callable[[Extractor], Iterator[Candidates]]


class Proposer(Protocol):
    @property
    def exact(self) -> bool:
        """Whether what a rule adds must be right in every attribute, or only in shape."""

    def propose(self, merge: Merge) -> Sequence[Rule]: ...

    def keep(self, helps: Mapping[Rule, bool]) -> Collection[Rule]:
        """Is told which of its rules helped on held-out data, and says which stay."""


@dataclass(frozen=True)
class Written:
    step: Choose
    exact: bool = True

    def propose(self, merge: Merge) -> Sequence[Rule]:
        return self.step.rules

    def keep(self, helps: Mapping[Rule, bool]) -> Collection[Rule]:
        return helps.keys()


class Mined:
    """Proposes rules of some kinds, round after round."""

    def __init__(
        self, kinds: Sequence[Kind], task: Program, settings: Settings, numbers: Iterator[int]
    ) -> None:
        self.exact = not settings.generalise
        self._kinds, self._task, self._settings, self._numbers = kinds, task, settings, numbers
        self._random = np.random.default_rng(settings.seed)
        self._proposed: dict[Rule, Sketch] = {}
        self._useless: set[Sketch] = set()

    def propose(self, merge: Merge) -> Sequence[Rule]:
        settings = self._settings
        extractor = Extractor(Mismatches(merge, self._task, self._random), settings.generalise)
        candidates = [some for kind in self._kinds for some in kind(extractor)]
        if settings.generalise:
            counter, size = _occurrence_counter(merge), len(merge.left.nodes)
            sketches = covering(candidates, self._useless, counter, size, settings)
            sketches += dict.fromkeys(s.no_change for s in sketches if s.no_change)
            tight = self._tightened(sketches, merge)
        else:
            sketches = most_frequent(candidates, self._proposed.values(), settings)
            tight = sketches
        effects = Counter(sketch.effect for sketch in sketches)
        scorers: dict[str, str] = {}
        texts = []
        for sketch in tight:
            number, (left, right) = next(self._numbers), sketch.text()
            scorer = scorers.setdefault(sketch.effect, f"shared_{number}")
            by = f" by {scorer}" if settings.share and effects[sketch.effect] > 1 else ""
            texts.append(f"rule {_verb(sketch)}_{number} trained{by}:\n    {left}\n => {right}.\n")
        rules = rules_in(compile_program(Source("<learned>", "".join(texts))).steps)
        self._proposed |= zip(rules, sketches, strict=True)
        return rules

    def _tightened(self, sketches: Sequence[Sketch], merge: Merge) -> list[Sketch]:
        shard, tight = merge.left, list(sketches)
        solver = Columnar(shard)
        columns = testable_columns(shard, visible_attributes(shard), subtype_tests(shard))
        for number, sketch in enumerate(sketches):
            if not sketch.is_idle and merge.left.size > LEAST_SPARED:
                text = "rule loose trained: {} => {}.".format(*sketch.text(all_names=True))
                (rule,) = rules_in(compile_program(Source("<learned>", text)).steps)
                found = Occurrences(rule, solver.answers(rule.pattern))
                if len(found) > LEAST_SPARED:
                    found = found.rows(readable(rule, found.matches))
                    right = examples.labels(merge, found, self.exact)[0] > 0
                    tight[number] = tightened(sketch, found, right, columns)
        return tight

    def keep(self, helps: Mapping[Rule, bool]) -> Collection[Rule]:
        if not self._settings.generalise:
            return helps.keys()
        sketches = {rule: self._proposed[rule] for rule in helps}
        self._useless |= {sketches[rule] for rule in helps if not helps[rule]}
        rivals = {sketches[rule].no_change for rule in helps if helps[rule]}
        return {rule for rule in helps if helps[rule] or sketches[rule] in rivals}


def miners(task: Program, settings: Settings, has_phrases: bool) -> list[Proposer]:
    """One for each step of a round."""
    taken = [re.search(r"[0-9]*$", rule.name) for rule in rules_in(task.steps)]
    numbers = count(1 + max((int(found[0] or 0) for found in taken if found), default=0))
    steps: list[list[Kind]] = [[Extractor.structure], [Extractor.changes]]
    if has_phrases:  # A tree's new nodes come without their other edges, which depend on labels.
        nodes, edges = (partial(Extractor.structure, of=of) for of in get_args(Objects))
        steps = [[nodes], [Extractor.changes], [edges]]
    if not settings.generalise:
        steps = [[Extractor.structure, Extractor.changes]]
    return [Mined(kinds, task, settings, numbers) for kinds in steps]


def _verb(sketch: Sketch) -> str:
    if sketch.is_idle:
        return "keep"
    first = sketch.actions[0].split()[0]
    return first if first in ("add", "delete", "unset") else "set"


def _occurrence_counter(merge: Merge) -> Callable[[Sketch], float]:
    stride = -(-merge.left.graph_count // COUNTING_SAMPLE)
    solver = Columnar(select(merge.left, np.arange(0, merge.left.graph_count, stride)))

    @cache
    def occurrences(conditions: tuple[str, ...]) -> float:
        return stride * len(solver.answers(Program().query(", ".join(conditions))))

    return lambda sketch: occurrences(sketch.conditions)
