"""Whether two systems differ by more than chance: approximate randomisation (Liu 3.4.5)."""

import numpy as np

from logicgraph.graph.arrays import Floats, Ids

MOST_SWAPS = 2_000_000
"""Held in memory at a time."""


def p_value(first: Ids, second: Ids, gold: int, trials: int, seed: int) -> float:
    """How often F1 differs as much, either way, if the systems swap sentences at random.

    Each system has a row per sentence: its correct tuples, and all its tuples.
    """
    totals, moves = (first.sum(axis=0), second.sum(axis=0)), second - first
    moves = moves[moves.any(axis=1)]

    def difference(moved: Ids) -> Floats:
        ours, theirs = totals[0] + moved, totals[1] - moved
        f1 = [2 * side[..., 0] / np.maximum(side[..., 1] + gold, 1) for side in (ours, theirs)]
        return np.asarray(abs(f1[0] - f1[1]))

    observed = difference(np.zeros(2, int)) - 1e-12  # a tie counts, however it is rounded
    random, step, extreme = np.random.default_rng(seed), MOST_SWAPS // (len(moves) + 1) + 1, 0
    for start in range(0, trials, step):
        swaps = random.integers(2, size=(min(step, trials - start), len(moves)), dtype=bool)
        extreme += int((difference(swaps @ moves) >= observed).sum())
    return (extreme + 1) / (trials + 1)
