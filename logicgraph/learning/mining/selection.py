"""Picks the rules of a step from the candidates (Jijkoun 5.5)."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cache
from math import ceil
from typing import NamedTuple

import numpy as np

from logicgraph.engine.columnar.solver import Columnar
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import select
from logicgraph.language.core import Expression
from logicgraph.learning.mining import notation
from logicgraph.learning.mining.sketches import Candidates, Conditions, Sketch
from logicgraph.learning.settings import Settings

LEAST_MENDED, LEAST_MENDED_IF_NARROW = 2, 12
"""The fewest sampled mismatches that a rule must mend."""
LEAST_SHARE = 1 / 10_000
"""The share of all mismatches that a rule must mend. Rarer rules wait for a round with fewer."""
COST_PER_NODE, MOST_COST = 1e-8, 2.2e-3
"""What it costs to have to judge an occurrence, where mending a mismatch gains 1, for each node of
the data. A small corpus can afford rules that are seldom right."""
MOST_OCCURRENCES = 5_000_000
"""Where the mismatches are many, the cost rises so that a step never has more than this."""
COUNTING_SAMPLE = 1500
"""The number of sentences on which a pattern's occurrences are counted."""


class Selected(NamedTuple):
    """A rule of a step, with the evidence for it."""

    sketch: Sketch
    """With its blanks filled."""
    candidate: Sketch
    mends: Sequence[Candidates]
    """The mismatches that no rule before it has mended."""
    voters: Sequence[Candidates]
    """The mismatches by which its blanks were filled."""
    price: float
    """The weight that these must exceed for the rule to be worth its occurrences."""

    def without(self, fold: int, fold_count: int) -> Sketch | None:
        """The rule as the other folds alone would select and fill it, if they would."""
        others = [mismatch for mismatch in self.mends if mismatch.graph % fold_count != fold]
        weight = sum(mismatch.weight for mismatch in others)
        if len(others) < _least_mended(self.sketch) or weight <= self.price * (1 - 1 / fold_count):
            return None
        voters = [mismatch for mismatch in self.voters if mismatch.graph % fold_count != fold]
        return self.candidate.filled(_best_fillings(self.candidate, voters))


def most_frequent(
    mismatches: Sequence[Candidates], used: Collection[Sketch], settings: Settings
) -> list[Sketch]:
    """The most frequent new left-hand sides, each with its most frequent right-hand sides."""
    used_patterns = {sketch.pattern for sketch in used}
    by_pattern: dict[Conditions, dict[Sketch, float]] = defaultdict(lambda: defaultdict(float))
    for candidates in mismatches:
        for sketch in candidates.sketches:
            if sketch.pattern not in used_patterns:
                by_pattern[sketch.pattern][sketch] += candidates.weight
    ranked = sorted(by_pattern.values(), key=lambda counts: -sum(counts.values()))
    chosen = []
    for counts in ranked[: settings.most_patterns]:
        chosen += sorted(counts, key=counts.__getitem__, reverse=True)[: settings.most_right_sides]
    return chosen


def covering(
    mismatches: Sequence[Candidates], useless: Collection[Sketch], left: Shard, settings: Settings
) -> list[Selected]:
    """Greedily, the rule that mends most of what is left, less the cost of its occurrences.

    A mismatch has many candidates, from the constant to the most general. Counting it only for the
    first that is taken keeps the others out, so one template stands for a hundred constants.
    """
    total = sum(candidates.weight for candidates in mismatches)
    cost = max(min(COST_PER_NODE * len(left.nodes), MOST_COST), total / MOST_OCCURRENCES)
    occurrence_count = _occurrence_counter(left)
    mends: dict[Sketch, list[int]] = defaultdict(list)
    for number, candidates in enumerate(mismatches):
        for sketch in candidates.sketches:
            numbers = mends[sketch]
            if number not in numbers[-1:]:  # a mismatch may give one sketch twice
                numbers.append(number)

    def weight_of(numbers: Sequence[int]) -> float:
        return sum(mismatches[number].weight for number in numbers)

    # The heap holds each rule's last known gain. Gains only fall, so a rule whose fresh gain
    # still tops the heap is the best. On a tie, the shorter rule comes first.
    heap = [
        (-weight_of(numbers), notation.length(sketch), place, sketch)
        for place, (sketch, numbers) in enumerate(mends.items())
        if len(numbers) >= LEAST_MENDED
    ]
    heapq.heapify(heap)
    chosen: list[Selected] = []
    mended, right_sides = set[int](), Counter[Conditions]()
    while heap and len(right_sides) < settings.most_patterns:
        priority, length, place, sketch = heapq.heappop(heap)
        numbers = [number for number in mends[sketch] if number not in mended]
        is_full = right_sides[sketch.pattern] >= settings.most_right_sides
        if is_full or len(numbers) < _least_mended(sketch):
            continue
        gain, last_gain = weight_of(numbers), -priority
        if gain >= last_gain:  # counting occurrences is expensive, so it waits until it can matter
            gain -= cost * occurrence_count(sketch.pattern)
        if gain < last_gain:
            if gain > total * LEAST_SHARE:
                heapq.heappush(heap, (-gain, length, place, sketch))
            continue
        evidence = [mismatches[number] for number in numbers]
        # Trained rules compete, so each also applies where another was selected to.
        voters = evidence if settings.plain else [mismatches[number] for number in mends[sketch]]
        filled = sketch.filled(_best_fillings(sketch, voters))
        mended.update(numbers)
        if filled not in useless:
            price = total * LEAST_SHARE + cost * occurrence_count(sketch.pattern)
            chosen.append(Selected(filled, sketch, evidence, voters, price))
            right_sides[sketch.pattern] += 1
    return chosen


def _least_mended(sketch: Sketch) -> int:
    return LEAST_MENDED_IF_NARROW if sketch.is_narrow else LEAST_MENDED


def _best_fillings(sketch: Sketch, mismatches: Sequence[Candidates]) -> list[Expression]:
    """For each blank, the value that is right most often. A later step mends it elsewhere."""
    best = []
    for blank in range(len(mismatches[0].fillings)):
        votes: dict[Expression, float] = defaultdict(float)
        for candidates in mismatches:
            for value in candidates.fillings[blank]:
                votes[value] += candidates.weight
        best.append(max(filter(sketch.can_read, votes), key=votes.__getitem__))
    return best


def _occurrence_counter(shard: Shard) -> Callable[[Conditions], int]:
    """A function that estimates how often a pattern occurs, from a sample of the sentences."""
    stride = ceil(shard.graph_count / COUNTING_SAMPLE)
    solver = Columnar(select(shard, np.arange(0, shard.graph_count, stride)))

    @cache
    def occurrence_count(pattern: Conditions) -> int:
        return stride * len(solver.answers(notation.compile_pattern(pattern)))

    return occurrence_count
