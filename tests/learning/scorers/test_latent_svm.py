"""The latent SVM as a scikit-learn classifier, and its bags."""

from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.model_selection import cross_val_score
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from logicgraph.learning.scorers.latent_bags import BagChoice, Bags
from logicgraph.learning.scorers.latent_svm import LatentSVC


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@parametrize_with_checks([LatentSVC()])
def test_it_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


def test_with_bags_of_one_row_it_is_a_linear_svm():
    rng = np.random.default_rng(0)
    rows, labels = rng.normal(size=(60, 4)), rng.integers(3, size=60)
    linear = LinearSVC(dual=True, C=0.1, random_state=0).fit(rows, labels)
    for bags in rows, rows[:, None], [csr_array(row[None]) for row in rows]:
        latent = LatentSVC(C=0.1, random_state=0).fit(bags, labels)
        assert latent.decision_function(bags) == pytest.approx(
            linear.decision_function(rows), abs=1e-3
        )


def test_it_finds_the_row_that_tells():
    rng = np.random.default_rng(0)
    labels = rng.choice(["a", "b", "c"], 150)
    bags = [rng.normal(0, 0.2, (rng.integers(2, 6), 5)) for _ in labels]
    for bag, label in zip(bags, labels, strict=True):
        bag[rng.integers(len(bag)), "abc".index(label)] += 2
    svm = LatentSVC(C=0.1, random_state=0)
    assert cross_val_score(svm, bags, labels, cv=3).mean() > 0.95
    assert svm.fit(bags, labels).n_iter_.min() > 1


@pytest.mark.parametrize(
    ("bags", "cause"),
    [
        ([np.ones((1, 2)), np.ones((0, 2))], "0 sample"),
        ([np.ones((1, 2)), np.ones((1, 3))], "dimensions"),
        ([np.ones((1, 2))], "inconsistent numbers"),
    ],
)
def test_bags_that_do_not_fit(bags, cause):
    with pytest.raises(ValueError, match=cause):
        LatentSVC().fit(bags, [0, 1])


def random_bags(rng, count, depth):
    choices = []
    for _ in range(2 if depth else 0):
        sizes = rng.integers(1, 4, 3)
        options = random_bags(rng, sizes.sum(), depth - 1)
        choices.append(BagChoice(rng.integers(-1, 3, count), np.cumsum(sizes) - sizes, options))
    return Bags(csr_array(rng.normal(size=(count, 5)) * (rng.random((count, 5)) < 0.5)), choices)


def listing(bags, bag):
    """Every row of one bag."""
    parts = [[bags.rows[[bag]].toarray()[0]]]
    for choice in bags.choices:
        options = np.flatnonzero(choice.owners == choice.groups[bag])
        parts += [[row for o in options for row in listing(choice.options, o)]] * bool(len(options))
    return [sum(rows) for rows in product(*parts)]


@pytest.mark.parametrize("seed", range(5))
def test_factorised_bags_agree_with_their_full_listing(seed):
    rng = np.random.default_rng(seed)
    bags, weights = random_bags(rng, 6, 2), rng.normal(size=(5, 2))
    rows = [np.array(listing(bags, bag)) for bag in range(6)]
    assert bags.scores(weights) == pytest.approx(np.array([(r @ weights).max(0) for r in rows]))
    best = [r[(r @ weights[:, 0]).argmax()] for r in rows]
    assert bags.best(weights[:, 0]).toarray() == pytest.approx(np.array(best))
    assert bags.best(np.zeros(5)).toarray() == pytest.approx(np.array([r[0] for r in rows]))
