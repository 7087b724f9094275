"""The memory-based classifier, and those of scikit-learn."""

import math
from collections import Counter

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import logicgraph as lg
from logicgraph.learning.scorers import estimators, memory
from logicgraph.learning.scorers.estimators import Estimator
from logicgraph.learning.scorers.memory import Memory, gain_ratios
from tests.support.learning import applied, corpus, enhanced, f1

TRAIN, TEST = corpus(enhanced, 50), corpus(enhanced, 30, seed=1)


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
    fitted = Memory().fit(csr_array(rows * 0.5), labels)
    for row, score in zip(unseen, Memory(**fitted.arrays()).score(csr_array(unseen)), strict=True):
        distances = (rows != row) @ fitted.weights
        votes = (distances <= sorted(distances)[memory.NEIGHBOURS - 1]) / (1 + distances)
        assert score == pytest.approx(votes @ np.where(labels, 1, -1) / votes.sum(), abs=1e-6)


@pytest.mark.parametrize(
    "classifier",
    [LogisticRegression(), RidgeClassifier(), SVC(kernel="linear"), LinearDiscriminantAnalysis()],
    ids=repr,
)
def test_plain_weights_score_as_the_linear_classifier_does(classifier, monkeypatch):
    monkeypatch.setattr(estimators, "MOST_DENSE_COLUMNS", 4)
    rows, labels = examples(0)
    fitted = Estimator(classifier, 0).fit(csr_array(rows), labels)
    plain, fitted.linear = fitted.linear, None
    assert plain.score(csr_array(rows)) == pytest.approx(fitted.score(csr_array(rows)), abs=1e-5)


@pytest.mark.parametrize("classifier", ["memory", LogisticRegression(C=10)], ids=str)
def test_a_classifier_that_can_be_saved(classifier, tmp_path):
    model = lg.learn(lg.parse(TRAIN), "ud-enhance", classifier=classifier)
    model.save(tmp_path / "m")
    loaded = lg.load_model(tmp_path / "m")
    assert applied(loaded, TEST) == TEST
    assert loaded.edits(lg.parse(TEST)).equals(model.edits(lg.parse(TEST)))
    assert any(rule.features_for and rule.features_against for rule in loaded.inspect())


class OnlyPredicts(ClassifierMixin, BaseEstimator):
    def fit(self, rows, labels):
        self.tree_ = DecisionTreeClassifier(random_state=0).fit(rows, labels)
        return self

    def predict(self, rows):
        return self.tree_.predict(rows)


@pytest.mark.parametrize(
    "classifier",
    [
        DecisionTreeClassifier(),
        GaussianNB(),
        KNeighborsClassifier(),
        make_pipeline(Normalizer(), SVC(C=10)),
        OnlyPredicts(),
    ],
    ids=lambda classifier: type(classifier).__name__,
)
def test_any_other_classifier_works_but_is_not_saved(classifier, tmp_path):
    before = dict(vars(classifier))
    model = lg.learn(lg.parse(TRAIN), "ud-enhance", classifier=classifier)
    assert f1(model, lg.parse(TEST)) > 97
    assert vars(classifier) == before
    assert all(rule.count for rule in model.inspect())
    with pytest.raises(lg.ModelError, match=f"{type(classifier).__name__} cannot be saved"):
        model.save(tmp_path / "m")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"classifier": "memroy"}, "did you mean memory"),
        ({"preset": "theses"}, "did you mean thesis"),
        ({"classifier": LinearRegression()}, "not an instance of a scikit-learn classifier"),
        ({"classifier": SVC}, "not an instance of a scikit-learn classifier"),
    ],
)
def test_what_is_no_classifier_or_preset(options, told):
    with pytest.raises(lg.ModelError, match=told):
        lg.learn(lg.parse(TRAIN), "ud-enhance", **options)
