"""The scorer `keyed` chooses among the values that a key allows."""

import numpy as np
import pytest

import logicgraph as lg
from logicgraph.learning.scorers.keyed import FORMERLY_BARRED, KeyedLinear

TASK = """
    about word.
    input { rule clear: X[] => unset X.xpos. }
    rule tag trained: X[] => X.xpos = ?.
    classifier tag: keyed[node=X, key="form lemma", sees=declared, least=1].
    feature class(X, X.upos) :- X[].
    metric tags(X, X.xpos) :- X[].
"""


def sentences(*words):
    """A sentence for each word, which is given as form, lemma, class and tag."""
    return lg.parse("".join("1\t{}\t{}\t{}\t{}\t_\t0\troot\t_\t_\n\n".format(*w) for w in words))


def tags(model, *words):
    tagged = model.apply(sentences(*((*word, "_") for word in words)))
    return [line.split("\t")[4] for line in tagged.to_text().splitlines() if "\t" in line]


@pytest.fixture(scope="module")
def model():
    words = ("saw", "see", "VERB", "VBD"), ("saw", "saw", "NOUN", "NN"), ("big", "big", "ADJ", "JJ")
    return lg.learn(sentences(*words), lg.parse_rules(TASK))


def test_features_choose_among_the_values_of_a_key(model):
    assert tags(model, ("saw", "x", "VERB"), ("saw", "x", "NOUN")) == ["VBD", "NN"]


def test_a_further_key_counts_only_where_the_first_was_not_seen(model):
    assert tags(model, ("bigger", "big", "VERB"), ("big", "see", "VERB")) == ["JJ", "JJ"]


def test_without_a_known_key_nothing_is_written(model):
    assert tags(model, ("see", "x", "VERB")) == ["_"]  # `see` was seen only as a lemma


def test_a_stored_scorer_keeps_the_score_with_which_it_barred_values(model):
    arrays = dict(model.stored.constraints.scorers["tag"].scorer.arrays())
    del arrays["barred"]
    assert KeyedLinear(**arrays).barred.tolist() == [FORMERLY_BARRED]


def test_no_word_gets_a_value_that_its_key_never_had():
    random = np.random.default_rng(0)
    forms = random.integers(40, size=300)
    classes, values = random.integers(3, size=(2, 300))
    words = [
        (f"w{n}", "x", f"C{c}", f"T{n + v}") for n, c, v in zip(forms, classes, values, strict=True)
    ]
    found = tags(lg.learn(sentences(*words), lg.parse_rules(TASK)), *(w[:3] for w in words))
    pairs = {(word[0], tag) for word, tag in zip(words, found, strict=True)}
    assert pairs <= {(form, tag) for form, _, _, tag in words}
