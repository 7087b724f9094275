"""Where the rules of a step come from: mined from a merge, or written in the task file."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import NamedTuple, Protocol

import numpy as np

from logicgraph.compare.merge import Merge
from logicgraph.compare.projecting import projected
from logicgraph.graph.arrays import Ids
from logicgraph.language.program import Program
from logicgraph.language.rules import Choose, Remove, Rule, Set, rules_in
from logicgraph.learning.mining.candidates import Extractor
from logicgraph.learning.mining.mismatches import Mismatches
from logicgraph.learning.mining.notation import compile_rules, format_rule
from logicgraph.learning.mining.permissions import Permissions
from logicgraph.learning.mining.selection import Selected, covering, most_frequent
from logicgraph.learning.mining.sketches import Candidates, Effect, Sketch
from logicgraph.learning.mining.tightening import Tightened, Tightener
from logicgraph.learning.settings import Settings

CandidateKind = Callable[[Extractor], Iterator[Candidates]]


class Version(NamedTuple):
    """A rule as it would be without the sentences of one fold."""

    rule: Rule
    sentences: Ids | None = None
    """If it is another rule: those in which it can do something else, or None for all."""


class Proposer(Protocol):
    """Gives the learning loop the rules of one step, which the loop then trains and tries."""

    @property
    def exact(self) -> bool:
        """Whether what a rule adds must be right in every attribute, or only in shape."""

    def aim(self, merge: Merge) -> Merge:
        """The sentences beside what this step is to make of them, given them beside the gold."""

    def propose(self, merge: Merge, fold_count: int) -> Sequence[Rule]:
        """The rules to try. `fold_count` is that of the folds that `would_keep` is asked about."""

    def keep(self, helps: Mapping[Rule, bool]) -> Collection[Rule]:
        """The proposed rules that stay, given whether each helped on held-out data."""

    def would_keep(self, helps: Mapping[Rule, bool], fold: int) -> Mapping[Rule, Version]:
        """What `propose` and `keep` would give without a fold. Later proposals are not affected."""


@dataclass(frozen=True)
class Written:
    """Proposes the trained rules of one step of the task file, and keeps them all."""

    step: Choose
    exact: bool = True

    def aim(self, merge: Merge) -> Merge:
        return merge

    def propose(self, merge: Merge, fold_count: int) -> Sequence[Rule]:
        return self.step.rules

    def keep(self, helps: Mapping[Rule, bool]) -> Collection[Rule]:
        return helps.keys()

    def would_keep(self, helps: Mapping[Rule, bool], fold: int) -> Mapping[Rule, Version]:
        return {rule: Version(rule) for rule in helps}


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
        self._versions: dict[tuple[Rule, int], Version | None] = {}
        """For the latest rules, by fold. None where the other folds would not have mined one."""

    def aim(self, merge: Merge) -> Merge:
        return merge

    def propose(self, merge: Merge, fold_count: int) -> Sequence[Rule]:
        settings = self._settings
        extractor = Extractor(Mismatches(merge, self._task, self._random), settings.generalise)
        mismatches = [candidates for kind in self._kinds for candidates in kind(extractor)]
        if settings.generalise:
            return self._general_rules(mismatches, merge, fold_count)
        sketches = most_frequent(mismatches, self._proposed.values(), settings)
        rules = self._named(sketches)
        self._proposed |= zip(rules, sketches, strict=True)
        return rules

    def _general_rules(
        self, mismatches: Sequence[Candidates], merge: Merge, fold_count: int
    ) -> list[Rule]:
        """The rules that cover the mismatches, tightened, and then their keep rules."""
        selection = covering(mismatches, self._useless, merge.left, self._settings)
        sketches = [selected.sketch for selected in selection]
        sketches += dict.fromkeys(sketch.keep_rule for sketch in sketches if sketch.keep_rule)
        tightener = Tightener(merge)
        tight = [tightener.tightened(sketch, fold_count) for sketch in sketches]
        rules = self._named(
            [replace(sketch, pattern=t.pattern) for sketch, t in zip(sketches, tight, strict=True)]
        )
        self._proposed |= zip(rules, sketches, strict=True)
        self._versions = {
            (rule, fold): _version(rule, selected, tightened, fold, fold_count)
            for rule, selected, tightened in zip(rules, selection, tight, strict=False)
            for fold in range(fold_count)
        }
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
        return self._kept(helps)

    def would_keep(self, helps: Mapping[Rule, bool], fold: int) -> Mapping[Rule, Version]:
        versions = {rule: self._versions.get((rule, fold), Version(rule)) for rule in helps}
        mined = {rule: version for rule, version in versions.items() if version}
        kept = self._kept({rule: helps[rule] for rule in mined})
        return {rule: version for rule, version in mined.items() if rule in kept}

    def _kept(self, helps: Mapping[Rule, bool]) -> Collection[Rule]:
        if not self._settings.generalise:
            return helps.keys()
        sketches = {rule: self._proposed[rule] for rule in helps}
        # A keep rule mends nothing itself, and stays as long as one of its rivals does.
        keep_rules = {sketches[rule].keep_rule for rule in helps if helps[rule]}
        return {rule for rule in helps if helps[rule] or sketches[rule] in keep_rules}


class MinedNodes(Mined):
    """Mines the rules that add and remove the nodes of a phrase tree."""

    def aim(self, merge: Merge) -> Merge:
        """If only nodes without words may come and go, they are learned in the input's brackets."""
        permissions = Permissions(merge, self._task)
        return projected(merge, permissions.addable, permissions.surplus)


def _version(
    rule: Rule, selected: Selected, tightened: Tightened, fold: int, fold_count: int
) -> Version | None:
    """The rule as the other folds would mine it. It has the same name, and so the same weights."""
    sketch = selected.without(fold, fold_count)
    if sketch is None:
        return None
    pattern, sentences = tightened.without_fold.get(fold, (tightened.pattern, None))
    if sketch != selected.sketch:
        sentences = None
    elif sentences is None:
        return Version(rule)
    (other,) = compile_rules(format_rule(replace(sketch, pattern=pattern), rule.name, rule.scorer))
    return Version(other, sentences)


def miners(task: Program, settings: Settings, has_phrases: bool) -> list[Proposer]:
    """A proposer for each step of a round."""
    numbers = count(_highest_number(task) + 1)

    def step(*kinds: CandidateKind, miner: type[Mined] = Mined) -> Proposer:
        return miner(kinds, task, settings, numbers)

    if not settings.generalise:
        return [step(Extractor.structure, Extractor.changes)]
    if not has_phrases:
        return [step(Extractor.structure), step(Extractor.changes)]
    # A tree's new nodes come without their other edges, which depend on labels.
    nodes = partial(Extractor.structure, of="nodes")
    edges = partial(Extractor.structure, of="edges")
    return [step(nodes, miner=MinedNodes), step(Extractor.changes), step(edges)]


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
