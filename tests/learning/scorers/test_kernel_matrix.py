"""The subset-tree kernel, against its recursive definition."""

import random

import numpy as np
import pytest

from logicgraph.learning.scorers import kernel_matrix
from tests.support.kernels import as_forest, plain_matrix, read_trees


def random_tree(rng, depth):
    """Leaves and phrases share their few labels, so that much is alike."""
    width = rng.choice([0, 1, 1, 2, 2, 3]) if depth else 0
    return (rng.choice("AB"), *(random_tree(rng, depth - 1) for _ in range(width)))


@pytest.mark.parametrize("seed", range(6))
def test_the_matrix_equals_the_recursive_definition(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(kernel_matrix, "NODES_PER_BLOCK", rng.choice([15, 100, 10_000]))
    left, right = ([random_tree(rng, 5) for _ in range(rng.randint(1, 20))] for _ in "lr")
    packed_left, packed_right, decay = (
        as_forest(left),
        as_forest(right),
        rng.choice([0.1, 0.4, 1.0]),
    )
    square = plain_matrix(left, left, decay)
    assert np.allclose(
        kernel_matrix.kernel_matrix(packed_left, packed_right, decay),
        plain_matrix(left, right, decay),
    )
    assert np.allclose(kernel_matrix.kernel_matrix(packed_left, packed_left, decay), square)
    assert np.allclose(
        kernel_matrix.norms(packed_left, decay) ** 2, square.diagonal() + (square.diagonal() == 0)
    )


def test_without_decay_it_counts_the_common_fragments():
    # (D a), (N cat), and the NP with each of its two children expanded or not.
    forest = as_forest(read_trees("(NP (D a) (N cat)) (NP (D a) (N dog))"))
    assert kernel_matrix.kernel_matrix(forest, forest, 1.0).tolist() == [[6, 3], [3, 6]]


def test_a_very_wide_phrase_does_not_overflow():
    forest = as_forest([("S", *[("NP", *[("N", ("a",))] * 1200)] * 5)])
    assert np.isfinite(kernel_matrix.kernel_matrix(forest, forest, 1.0)).all()
