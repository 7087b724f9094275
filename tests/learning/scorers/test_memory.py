"""The memory-based scorer."""

import math
from collections import Counter

import numpy as np
import pytest
from scipy.sparse import csr_array

from logicgraph.learning.scorers import memory
from logicgraph.learning.scorers.memory import Memory, gain_ratios


def examples(seed, count=40):
    random = np.random.default_rng(seed)
    rows = random.random((count, 8)) < [0, 1, *random.uniform(0.2, 0.8, 6)]
    return rows.astype(int), rows[:, 2] ^ (random.random(count) < 0.2)


def entropy(values):
    return -sum(n / len(values) * math.log2(n / len(values)) for n in Counter(values).values())


@pytest.mark.parametrize("seed", range(5))
def test_gain_ratios_are_as_defined(seed):
    rows, labels = examples(seed)
    for column, ratio in zip(rows.T, gain_ratios(csr_array(rows), labels), strict=True):
        rest = sum((column == v).mean() * entropy(labels[column == v]) for v in set(column))
        expected = (entropy(labels) - rest) / entropy(column) if entropy(column) else 0
        assert ratio == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_the_nearest_examples_vote_however_the_rows_are_batched(seed, monkeypatch):
    monkeypatch.setattr(memory, "MOST_DISTANCES", 10**seed)
    (rows, labels), (unseen, _) = examples(seed), examples(seed + 10)
    fitted = Memory.fit(csr_array(rows * 1.0), labels, None, {})
    for row, score in zip(
        unseen, Memory(**fitted.arrays()).score(csr_array(unseen), None), strict=True
    ):
        distances = (rows != row) @ fitted.weights
        votes = (distances <= sorted(distances)[memory.NEIGHBOURS - 1]) / (1 + distances)
        assert score == pytest.approx(votes @ np.where(labels, 1, -1) / votes.sum(), abs=1e-6)
