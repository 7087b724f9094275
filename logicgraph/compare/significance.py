"""Whether two systems differ by more than chance: approximate randomisation (Liu 3.4.5)."""

import numpy as np

from logicgraph.graph.arrays import Floats, Ids

MOST_SWAPS = 2_000_000
"""So many random swaps are held in memory at a time."""


def p_value(first: Ids, second: Ids, gold: int, trials: int, seed: int) -> float:
    """How often F1 differs as much, either way, if the systems swap sentences at random.

    Each system has a row per sentence: its correct tuples, and all its tuples.

    >>> perfect, useless = np.array([[5, 5]] * 30), np.array([[0, 5]] * 30)
    >>> p_value(perfect, useless, gold=150, trials=99, seed=0)
    0.01
    >>> p_value(perfect, perfect, gold=150, trials=99, seed=0)
    1.0
    """
    # To swap a sentence adds its move to the first system's totals, and takes it from the second's.
    totals, moves = (first.sum(axis=0), second.sum(axis=0)), second - first
    moves = moves[moves.any(axis=1)]

    def f1(counts: Ids) -> Floats:
        correct, found = counts[..., 0], counts[..., 1]
        return np.asarray(2 * correct / np.maximum(found + gold, 1))

    def difference(moved: Ids) -> Floats:
        return np.asarray(abs(f1(totals[0] + moved) - f1(totals[1] - moved)))

    observed = difference(np.zeros(2, int)) - 1e-12  # a tie counts, however it is rounded
    random, step, extreme = np.random.default_rng(seed), MOST_SWAPS // (len(moves) + 1) + 1, 0
    for start in range(0, trials, step):
        swaps = random.integers(2, size=(min(step, trials - start), len(moves)), dtype=bool)
        extreme += int((difference(swaps @ moves) >= observed).sum())
    return (extreme + 1) / (trials + 1)
