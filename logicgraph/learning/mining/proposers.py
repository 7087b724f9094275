"""Where the rules of a step come from: mined from a merge, or written in the task file."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Protocol

import numpy as np

from logicgraph.compare.merge import Merge
from logicgraph.language.program import Program
from logicgraph.language.rules import Choose, Remove, Rule, Set, rules_in
from logicgraph.learning.mining.candidates import Extractor
from logicgraph.learning.mining.mismatches import Mismatches
from logicgraph.learning.mining.notation import compile_rules, format_rule
from logicgraph.learning.mining.selection import covering, most_frequent
from logicgraph.learning.mining.sketches import Candidates, Effect, Sketch
from logicgraph.learning.mining.tightening import Tightener
from logicgraph.learning.settings import Settings

CandidateKind = Callable[[Extractor], Iterator[Candidates]]


class Proposer(Protocol):
    """Gives the learning loop the rules of one step, which the loop then trains and tries."""

    @property
    def exact(self) -> bool:
        """Whether what a rule adds must be right in every attribute, or only in shape."""

    def propose(self, merge: Merge) -> Sequence[Rule]: ...

    def keep(self, helps: Mapping[Rule, bool]) -> Collection[Rule]:
        """The proposed rules that stay, given whether each helped on held-out data."""

    def would_keep(self, helps: Mapping[Rule, bool]) -> Collection[Rule]:
        """What `keep` would give, with no effect on later proposals."""


@dataclass(frozen=True)
class Written:
    """Proposes the trained rules of one step of the task file, and keeps them all."""

    step: Choose
    exact: bool = True

    def propose(self, merge: Merge) -> Sequence[Rule]:
        return self.step.rules

    def keep(self, helps: Mapping[Rule, bool]) -> Collection[Rule]:
        return helps.keys()

    def would_keep(self, helps: Mapping[Rule, bool]) -> Collection[Rule]:
        return helps.keys()


class Mined:
    """Mines rules of some kinds, round after round, and remembers what it has tried."""

    def __init__(
        self,
        kinds: Sequence[CandidateKind],
        task: Program,
        settings: Settings,
        numbers: Iterator[int],
    ) -> None:
        self.exact = not settings.generalise
        self._kinds, self._task, self._settings, self._numbers = kinds, task, settings, numbers
        self._random = np.random.default_rng(settings.seed)
        self._proposed: dict[Rule, Sketch] = {}
        """The sketch of each rule as it was selected, which is how a later round would find it."""
        self._useless: set[Sketch] = set()

    def propose(self, merge: Merge) -> Sequence[Rule]:
        settings = self._settings
        extractor = Extractor(Mismatches(merge, self._task, self._random), settings.generalise)
        mismatches = [candidates for kind in self._kinds for candidates in kind(extractor)]
        if settings.generalise:
            selected = covering(mismatches, self._useless, merge.left, settings)
            selected += dict.fromkeys(sketch.keep_rule for sketch in selected if sketch.keep_rule)
            tightener = Tightener(merge)
            rules = self._named([tightener.tightened(sketch) for sketch in selected])
        else:
            selected = most_frequent(mismatches, self._proposed.values(), settings)
            rules = self._named(selected)
        self._proposed |= zip(rules, selected, strict=True)
        return rules

    def _named(self, sketches: Sequence[Sketch]) -> list[Rule]:
        """Numbered rules. Those with one effect share a scorer, which has the first's number."""
        rule_counts = Counter(sketch.effect for sketch in sketches)
        scorers: dict[Effect, str] = {}
        texts = []
        for sketch in sketches:
            number = next(self._numbers)
            if self._settings.share and rule_counts[sketch.effect] > 1:
                scorers.setdefault(sketch.effect, f"shared_{number}")
            name = f"{_verb(sketch)}_{number}"
            texts.append(format_rule(sketch, name, scorers.get(sketch.effect)))
        return compile_rules("".join(texts))

    def keep(self, helps: Mapping[Rule, bool]) -> Collection[Rule]:
        if self._settings.generalise:
            self._useless |= {self._proposed[rule] for rule in helps if not helps[rule]}
        return self.would_keep(helps)

    def would_keep(self, helps: Mapping[Rule, bool]) -> Collection[Rule]:
        if not self._settings.generalise:
            return helps.keys()
        sketches = {rule: self._proposed[rule] for rule in helps}
        # A keep rule mends nothing itself, and stays as long as one of its rivals does.
        keep_rules = {sketches[rule].keep_rule for rule in helps if helps[rule]}
        return {rule for rule in helps if helps[rule] or sketches[rule] in keep_rules}


def miners(task: Program, settings: Settings, has_phrases: bool) -> list[Proposer]:
    """A proposer for each step of a round."""
    steps: list[list[CandidateKind]]
    if not settings.generalise:
        steps = [[Extractor.structure, Extractor.changes]]
    elif has_phrases:  # A tree's new nodes come without their other edges, which depend on labels.
        nodes = partial(Extractor.structure, of="nodes")
        edges = partial(Extractor.structure, of="edges")
        steps = [[nodes], [Extractor.changes], [edges]]
    else:
        steps = [[Extractor.structure], [Extractor.changes]]
    numbers = count(_highest_number(task) + 1)
    return [Mined(kinds, task, settings, numbers) for kinds in steps]


def _highest_number(task: Program) -> int:
    """The highest number that ends the name of a written rule. Mined rules count on from it."""
    endings = [re.search(r"[0-9]+$", rule.name) for rule in rules_in(task.steps)]
    return max((int(ending[0]) for ending in endings if ending), default=0)


def _verb(sketch: Sketch) -> str:
    """The first part of a mined rule's name."""
    if sketch.is_keep_rule:
        return "keep"
    match sketch.actions[0]:
        case Set(value=None):
            return "unset"
        case Set():
            return "set"
        case Remove():
            return "delete"
    return "add"
