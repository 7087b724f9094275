"""What a constraint sees of a phrase tree beyond edges: sisters, and the path between two nodes."""

from typing import NamedTuple

import numpy as np

from logicgraph.graph.arrays import Ids, depths, repeat_numbers, run_starts
from logicgraph.graph.shard import Shard
from logicgraph.learning.encoding import names
from logicgraph.learning.encoding.blocks import FeatureBlock, NamePart

LONGEST_PATH = 24
NAMED_STEPS = 6
"""Of each side of a path, in the feature that holds the whole of it."""
MOST_TIMES = 4


class _Climb(NamedTuple):
    """The phrases that one node of each pair passes on its way up, the lower ones first."""

    pairs: Ids
    labels: Ids


def add_path(block: FeatureBlock, shard: Shard, rows: Ids, first: Ids, second: Ids) -> None:
    """The phrases on the way up from each of two nodes to the lowest one that holds both."""
    parents, symbols = shard.parents, shard.symbols
    far = (parents[first] != second) & (parents[second] != first)
    far &= (parents[first] > 0) & (parents[second] > 0)
    rows = rows[far]
    top, climbs = _climb(shard, parents[first[far]], parents[second[far]])
    block.add(rows, names.PATH_TOP.parts(value=top))
    for kind, climb in zip((names.PATH_FROM_FIRST, names.PATH_FROM_SECOND), climbs, strict=True):
        times = symbols.from_numbers(np.minimum(repeat_numbers(climb) + 1, MOST_TIMES))
        block.add(rows[climb.pairs], kind.parts(phrase=climb.labels, times=times))
    steps, other_steps = (_steps(climb, len(rows), symbols.add("_")) for climb in climbs)
    block.add(rows, names.PATH.parts(phrase=top, steps=steps, other_steps=other_steps))


def _climb(shard: Shard, first: Ids, second: Ids) -> tuple[Ids, list[_Climb]]:
    """The label of the phrase where each two meet, or 0, and what either side passes below it.

    In each step the deeper of the two goes to its parent; at the same depth, both do.
    """
    parents, labels, depth = shard.parents, shard.column("label"), depths(shard.parents)
    ends = first.copy(), second.copy()
    passed: tuple[list[_Climb], list[_Climb]] = [], []
    apart = np.arange(len(first))
    for _ in range(LONGEST_PATH):
        apart = apart[ends[0][apart] != ends[1][apart]]
        lead = depth[ends[0][apart]] - depth[ends[1][apart]]
        for side, climbing in enumerate([apart[lead >= 0], apart[lead <= 0]]):
            passed[side].append(_Climb(climbing, labels[ends[side][climbing]]))
            ends[side][climbing] = parents[ends[side][climbing]]
    top = labels[ends[0]] * (ends[0] == ends[1])
    return top, [_Climb(*map(np.concatenate, zip(*steps, strict=True))) for steps in passed]


def _steps(climb: _Climb, pair_count: int, padding: int) -> list[NamePart]:
    """A column of labels for each step, with spaces between. A run of one label is one step.

    >>> climb = _Climb(pairs=np.array([0, 1, 0, 0]), labels=np.array([7, 9, 7, 8]))
    >>> _steps(climb, 2, padding=1)[:5]
    [array([7, 9]), ' ', array([8, 1]), ' ', array([1, 1])]
    """
    order = np.argsort(climb.pairs, kind="stable")
    pairs, labels = climb.pairs[order], climb.labels[order]
    is_new = run_starts(pairs) | run_starts(labels)
    pairs, labels = pairs[is_new], labels[is_new]
    places = repeat_numbers([pairs])
    columns = np.full((NAMED_STEPS, pair_count), padding)
    named = places < NAMED_STEPS
    columns[places[named], pairs[named]] = labels[named]
    parts: list[NamePart] = [columns[0]]
    for column in columns[1:]:
        parts += [" ", column]
    return parts
