"""The latent SVM, and the classifiers `latent` and `polynomial`."""

import random
import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.model_selection import cross_val_score
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import parametrize_with_checks

import logicgraph as lg
from logicgraph.errors import LimitError, RuleError
from logicgraph.learning.scorers import polynomial
from logicgraph.learning.scorers.latent_bags import Bags, Choice
from logicgraph.learning.scorers.latent_svm import LatentSVC
from tests.support.corpora import conllu
from tests.support.learning import corpus, f1


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@parametrize_with_checks([LatentSVC()])
def test_it_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


def test_with_bags_of_one_row_it_is_a_linear_svm():
    rng = np.random.default_rng(0)
    rows, labels = rng.normal(size=(60, 4)), rng.integers(3, size=60)
    theirs = LinearSVC(dual=True, C=0.1, random_state=0).fit(rows, labels)
    for bags in rows, rows[:, None], [csr_array(row[None]) for row in rows]:
        ours = LatentSVC(C=0.1, random_state=0).fit(bags, labels)
        assert ours.decision_function(bags) == pytest.approx(
            theirs.decision_function(rows), abs=1e-3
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
        choices.append(Choice(rng.integers(-1, 3, count), np.cumsum(sizes) - sizes, options))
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


TASK = """
    input { rule clear: E: _ -[type=enhanced]-> _ => delete E. }
    rule role trained: V -[obl]-> N => add V -[%s, type=enhanced]-> N.
    metric roles(H, D, E.label) :- E: H -[type=enhanced]-> D.
"""


def clause(rng, role):
    """A noun with three adjectives, on which its role depends."""
    words = rng.choices("abcd", k=3)
    rows = [f"{n} {word} _ ADJ _ _ 4 amod _" for n, word in enumerate(words, 1)]
    deps = f"5:{role(words)}" if role(words) else "_"
    return conllu("\n".join([*rows, f"4 n _ NOUN _ _ 5 obl {deps}", "5 v _ VERB _ _ 0 root _"]))


def score(task, role, tmp_path):
    """Of the model as it is saved."""
    task = lg.parse_rules(task)
    lg.learn(lg.parse(corpus(clause, 200, role=role)), task).save(tmp_path / "m")
    return f1(lg.load_model(tmp_path / "m"), lg.parse(corpus(clause, 50, 1, role=role)), task)


def apply_imports_scikit_learn(tmp_path):
    text = clause(random.Random(0), lambda _: None)
    code = f"""import sys, logicgraph as lg
lg.load_model({str(tmp_path / "m")!r}).apply(lg.parse({text!r})).to_text()
print("sklearn" in sys.modules)"""
    return subprocess.check_output([sys.executable, "-c", code], text=True).strip() != "False"


@pytest.mark.parametrize("label", ["x", "?"])
def test_a_hidden_node_is_found_without_the_gold(label, tmp_path):
    task = (TASK % label) + (
        "feature word(V, N, Hidden, Hidden.form) :- V -> N -> Hidden. "
        "classifier role: latent[sees=declared, cost=1, rounds=%d]."
    )

    def role(words):
        return "x" if "a" in words else None

    assert score(task % 0, role, tmp_path) < 90
    assert score(task % 4, role, tmp_path) == 100
    assert label == "x" or not apply_imports_scikit_learn(tmp_path)


def test_a_latent_feature_must_share_a_node(tmp_path):
    task = TASK % "x" + "feature f(X, Y, Z) :- X -> Y -> Z. classifier role: latent[rounds=1]."
    with pytest.raises(RuleError, match="feature f shares no node"):
        score(task, lambda words: "x" * ("a" in words), tmp_path)


PLACES = "feature word(N, position(W), W.form) :- N -[amod]-> W. "


@pytest.mark.parametrize(("label", "other"), [("x", None), ("?", "y")])
def test_the_kernel_learns_what_no_linear_classifier_can(label, other, tmp_path):
    task = (TASK % label) + PLACES + "classifier role: %s[sees=declared]."

    def role(words):
        return "x" if (words[0] < "c") == (words[1] < "c") else other

    assert score(task % "linear", role, tmp_path) < 80
    assert score(task % "polynomial", role, tmp_path) == 100
    assert label == "x" or not apply_imports_scikit_learn(tmp_path)


def test_the_kernel_is_exact(monkeypatch):
    """It gives the scores of a linear SVM over all products of two features."""
    monkeypatch.setattr(polynomial, "BLOCK", 16)
    rng = np.random.default_rng(0)
    rows, labels = (rng.random((50, 6)) < 0.5).astype(float), rng.random(50) < 0.5
    scorer = polynomial.Polynomial()
    scorer.options = {"degree": 2, "cost": 1, "passes": 60}
    scores = scorer.fit(csr_array(rows), labels).score(csr_array(rows))
    ones = np.c_[rows, np.ones(50)]
    pairs = np.einsum("ij,ik->ijk", ones, ones).reshape(50, -1) / ones.sum(axis=1).mean()
    svm = LinearSVC(C=1, fit_intercept=False, tol=1e-8).fit(pairs, labels)
    assert scores == pytest.approx(svm.decision_function(pairs), abs=1e-3)


def test_the_kernel_refuses_too_many_examples(monkeypatch, tmp_path):
    monkeypatch.setattr(polynomial, "MOST_EXAMPLES", 150)
    task = (TASK % "x") + PLACES + "classifier role: polynomial[folds=0%s]."

    def role(words):
        return "x" * (words[0] == "a")

    with pytest.raises(LimitError, match=r"(?s)not 200.*examples=150"):
        score(task % "", role, tmp_path)
    assert score(task % ", examples=150", role, tmp_path) > 90
