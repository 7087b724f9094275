"""Tries the rules of a step on the training data, with held-out scores, to see which help."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from logicgraph.engine.answers import GRAPH
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.graph.arrays import Mask, concatenate, mask_of
from logicgraph.graph.shard import Shard
from logicgraph.language.program import Program
from logicgraph.language.rules import Rule
from logicgraph.learning.counting import record
from logicgraph.learning.examples import Labels
from logicgraph.learning.model.records import RuleStatistics
from logicgraph.learning.training import TrainedStep
from logicgraph.rewriting.choose import (
    Decision,
    Occurrences,
    breaks_a_tree,
    by_rule,
    choose,
    choose_within,
)


class Trial:
    """The edits that the rules of a step make together, and which of them the gold has.

    An *offer* is an occurrence or, if its rule leaves a value open, an occurrence with one value.
    """

    def __init__(
        self, found: Sequence[Occurrences], labels: Labels, trained: TrainedStep, task: Program
    ) -> None:
        self._found, self._labels, self._task = found, labels, task
        self._shard = found[0].matches.shard
        self._has_precision, self._has_folds = trained.is_held_out, trained.has_folds
        self._decisions: dict[tuple[int, ...], Decision] = {}
        self._offers = offers = trained.scored
        self._scores = offers.scores
        # Rules are judged without the forbids, whose search is expensive and changes little.
        lenient = replace(task, forbids=[])
        self._choice = choose_within(
            self._shard, offers.occurrences, self._scores, lenient, Columnar
        )
        self._is_chosen = concatenate(self._choice.chosen)
        self._graphs = concatenate([found.matches[GRAPH] for found in offers.occurrences])
        self._is_right = offers.are_right(labels.wanted)

    def helps(self, sentences: Mask | None = None) -> dict[Rule, bool]:
        """For each rule, whether its edits (in some sentences) mend more than they spoil."""
        counted = (
            self._is_chosen if sentences is None else self._is_chosen & sentences[self._graphs]
        )
        mended = by_rule(counted & self._is_right, self._offers.occurrences)
        spoilt = by_rule(counted & self._is_harmful, self._offers.occurrences)
        return {
            occurrences.rule: bool(good.sum() > bad.sum())
            for occurrences, good, bad in zip(self._found, mended, spoilt, strict=True)
        }

    def sentences_of(self, rules: Collection[Rule]) -> Mask:
        """The sentences in which one of these rules wants to edit."""
        offers = zip(self._offers.occurrences, self._scores, strict=True)
        graphs = [
            found.matches[GRAPH][scores > 0] for found, scores in offers if found.rule in rules
        ]
        return mask_of(concatenate(graphs), self._shard.graph_count)

    @cached_property
    def _is_harmful(self) -> Mask:
        is_irrelevant = self._labels.irrelevant[self._offers.rows]
        # A wrong edit spoils nothing if what it replaces was wrong as well.
        return ~self._is_right & ~is_irrelevant & ~self._replaces_an_error()

    def _replaces_an_error(self) -> Mask:
        """The offers that compete with leaving things as they are, where that is wrong."""
        right, wrong = 1.0, -1.0
        verdicts = np.where(self._is_right, right, wrong)
        best_of_leaving_alone = self._offers.rivals.bar(verdicts)
        return np.asarray(best_of_leaving_alone == wrong)

    def statistics(self, rules: Collection[Rule]) -> dict[str, RuleStatistics]:
        """How these rules fared without the others, by name."""
        offers, merge = self._offers.occurrences, self._labels.merge
        positive = by_rule(self._labels.wanted > 0, self._found)
        placed = by_rule(self._is_right, offers)
        rightly_idle = self._offers.rows[self._offers.rivals.idle & self._is_right]
        is_idle = by_rule(mask_of(rightly_idle, len(self._labels.wanted)), self._found)
        records = {}
        for place, n in enumerate(self._numbers(rules)):
            chosen = np.zeros(len(offers[n]), bool)
            if self._has_precision:
                chosen = self._decision(rules).chosen[place]
            found, applied = self._found[n], offers[n].rows(chosen)
            # To write what is there is no edit, though it is all that a keep rule does.
            changing = positive[n] & ~is_idle[n]
            examples = changing if changing.any() else positive[n]
            counts = record(merge, found, examples, applied, placed[n][chosen])
            if counts.count and not changing.any():  # it writes no value for later rules to mend
                counts = replace(counts, provisional=None)
            records[found.rule.name] = replace(counts, is_held_out=self._has_folds)
        return records

    def result(self, rules: Collection[Rule]) -> Shard:
        """The sentences after the edits of these rules alone, within the task's forbids."""
        return self._decision(rules).applied.shard

    def _numbers(self, rules: Collection[Rule]) -> tuple[int, ...]:
        return tuple(n for n, occurrences in enumerate(self._found) if occurrences.rule in rules)

    def _decision(self, rules: Collection[Rule]) -> Decision:
        kept = self._numbers(rules)
        if kept not in self._decisions:
            self._decisions[kept] = self._decide(kept)
        return self._decisions[kept]

    def _decide(self, kept: Sequence[int]) -> Decision:
        is_as_tried = len(kept) == len(self._found) and not self._task.forbids
        if is_as_tried and not breaks_a_tree(self._shard, self._choice.applied.shard, Columnar):
            return self._choice
        offers = [self._offers.occurrences[n] for n in kept]
        scores = [self._scores[n] for n in kept]
        return choose(self._shard, offers, scores, self._task, Columnar)
