"""Picks the rules of a step from the candidates (Jijkoun 5.5)."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from logicgraph.learning.mining.patterns import BLANK, Candidates, Sketch
from logicgraph.learning.settings import Settings

LEAST_SUPPORT, LEAST_NARROW_SUPPORT = 2, 12
COST_PER_NODE, MOST_COST = 1e-8, 2.2e-3
"""What it costs to have to judge an occurrence, where mending a mismatch gains 1, for each node of
the data. A small corpus can afford rules that are seldom right."""
LEAST_SHARE = 1 / 10_000
"""Of all mismatches, that a rule must mend. Rarer rules wait for a round with fewer."""
MOST_OCCURRENCES = 5_000_000
"""Where the mismatches are many, the cost rises so that a step never has more than this."""


def most_frequent(
    candidates: Sequence[Candidates], used: Collection[Sketch], settings: Settings
) -> list[Sketch]:
    """The most frequent new left-hand sides, each with its most frequent right-hand sides."""
    old = {sketch.conditions for sketch in used}
    counts: dict[tuple[str, ...], dict[Sketch, float]] = defaultdict(lambda: defaultdict(float))
    for some in candidates:
        for sketch in some.sketches:
            if sketch.conditions not in old:
                counts[sketch.conditions][sketch] += some.weight
    patterns = sorted(counts.values(), key=lambda sides: -sum(sides.values()))
    return [
        sketch
        for sides in patterns[: settings.most_patterns]
        for sketch in sorted(sides, key=sides.__getitem__, reverse=True)[
            : settings.most_right_sides
        ]
    ]


def covering(
    candidates: Sequence[Candidates],
    useless: Collection[Sketch],
    occurrences: Callable[[Sketch], float],
    node_count: int,
    settings: Settings,
) -> list[Sketch]:
    """Greedily, the rule that mends most of what is left, less the cost of its occurrences.

    A mismatch has many candidates, from the constant to the most general. Counting it only for the
    first that is taken keeps the others out, so one template stands for a hundred constants.
    """
    total = sum(some.weight for some in candidates)
    cost = max(min(COST_PER_NODE * node_count, MOST_COST), total / MOST_OCCURRENCES)
    mends: dict[Sketch, list[int]] = defaultdict(list)
    for number, some in enumerate(candidates):
        for sketch in dict.fromkeys(some.sketches):
            mends[sketch].append(number)
    # Gains only fall, so a rule whose fresh gain still tops the heap is the best.
    heap = [
        (-sum(candidates[n].weight for n in numbers), len(str(sketch)), place, sketch)
        for place, (sketch, numbers) in enumerate(mends.items())
        if len(numbers) >= LEAST_SUPPORT
    ]
    heapq.heapify(heap)
    mended, chosen, patterns = set[int](), [], Counter[tuple[str, ...]]()
    while heap and len(patterns) < settings.most_patterns:
        bound, length, place, sketch = heapq.heappop(heap)
        numbers = [number for number in mends[sketch] if number not in mended]
        gain = sum(candidates[number].weight for number in numbers)
        least = LEAST_NARROW_SUPPORT if sketch.is_narrow else LEAST_SUPPORT
        if len(numbers) < least or patterns[sketch.conditions] >= settings.most_right_sides:
            continue
        if gain >= -bound:  # counting occurrences is dear, so it waits until it can matter
            gain -= cost * occurrences(sketch)
        if gain < -bound:
            if gain > total * LEAST_SHARE:
                heapq.heappush(heap, (-gain, length, place, sketch))
            continue
        rule = _filled(sketch, [candidates[number] for number in numbers])
        mended.update(numbers)
        if rule not in useless:
            chosen.append(rule)
            patterns[sketch.conditions] += 1
    return chosen


def _filled(sketch: Sketch, candidates: Sequence[Candidates]) -> Sketch:
    """Each blank gets the value that is right most often. A later step mends it elsewhere."""
    best = []
    for blank in range(len(candidates[0].fillings)):
        votes: dict[str, float] = defaultdict(float)
        for some in candidates:
            for value in filter(sketch.can_read, some.fillings[blank]):
                votes[value] += some.weight
        best.append(max(votes, key=votes.__getitem__))
    values = iter(best)
    actions = [re.sub(BLANK, lambda _: next(values), action) for action in sketch.actions]
    return replace(sketch, actions=tuple(actions))
