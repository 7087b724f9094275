"""Classifiers that are given to `learn`, above all those of scikit-learn."""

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
from logicgraph.learning.scorers import estimators
from logicgraph.learning.scorers.estimators import Estimator
from tests.support.learning import applied, corpus, enhanced, f1

TRAIN, TEST = corpus(enhanced, 50), corpus(enhanced, 30, seed=1)


def examples(seed, count=40):
    random = np.random.default_rng(seed)
    rows = random.random((count, 8)) < [0, 1, *random.uniform(0.2, 0.8, 6)]
    return rows.astype(int), rows[:, 2] ^ (random.random(count) < 0.2)


@pytest.mark.parametrize(
    "classifier",
    [LogisticRegression(), RidgeClassifier(), SVC(kernel="linear"), LinearDiscriminantAnalysis()],
    ids=repr,
)
def test_plain_weights_score_as_the_linear_classifier_does(classifier, monkeypatch):
    monkeypatch.setattr(estimators, "MOST_DENSE_COLUMNS", 4)
    rows, labels = examples(0)
    rows = csr_array(rows)
    fitted = Estimator.of(classifier, rows, labels)
    plain = fitted.as_affine(rows.shape[1])
    assert plain.score(rows, None) == pytest.approx(fitted.score(rows, None), abs=1e-5)


@pytest.mark.parametrize("classifier", ["memory", LogisticRegression(fit_intercept=False)], ids=str)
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
