"""The scorers `latent` and `polynomial`, on a task that a linear one cannot learn."""

import random
import subprocess
import sys

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.svm import LinearSVC

import logicgraph as lg
from logicgraph.errors import LimitError, RuleError
from logicgraph.learning.scorers import polynomial
from tests.support.corpora import conllu
from tests.support.learning import corpus, f1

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
    options = {"degree": 2, "cost": 1, "passes": 60}
    scorer = polynomial.Polynomial.fit(csr_array(rows), labels, None, options)
    scores = scorer.score(csr_array(rows), None)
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


def test_the_kernel_counts_more_shared_features_than_a_byte_holds(monkeypatch):
    monkeypatch.setattr(polynomial, "TILE", 2)
    rows = np.tri(5).repeat(100, axis=1)
    labels = np.array([True, False, True, False, True])
    scorer = polynomial.Polynomial.fit(csr_array(rows), labels, None, {"degree": 2})
    assert len(scorer.weights) == 5
    expected = ((1 + rows @ rows.T) / scorer.size) ** 2 @ scorer.weights
    assert scorer.score(csr_array(rows), None) == pytest.approx(expected, abs=1e-4)
