"""The option `miss`, which gives each label a cost or tunes it."""

import pytest

import logicgraph as lg
from logicgraph.errors import RuleError, SpellingWarning
from tests.support.corpora import conllu

TASK = """
    input { rule clear: X[Case=*] => unset X.Case. }
    rule case trained: X[upos=NOUN] => X.Case = %s.
    feature form(X, X.form) :- X[].
    metric cases(X, X.Case) :- X[Case=*].
    classifier case: %s[sees=declared, folds=0, cost=1, passes=50, miss="%s"].
"""
KINDS = ["linear", "polynomial"]


def nouns(*words):
    sentences = (conllu(f"1 {form} _ NOUN _ Case={case} 0 root _") for form, case in words)
    return lg.parse("".join(sentences))


# Each comes in ten sentences in a row, so the held-out ones have the same shares.
SEEN = [("a", "Acc")] * 2 + [("a", "Nom")] * 3 + [("b", "Dat"), ("c", "Nom")]
TRAIN = nouns(*(word for word in SEEN for _ in range(10)))


def case_of_a(value, kind, miss):
    model = lg.learn(TRAIN, lg.parse_rules(TASK % (value, kind, miss)))
    (match,) = model.apply(nouns(("a", "Dat"))).query("X[upos=NOUN]")
    return match["X"].Case


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("value", "miss", "case"),
    [
        ('"Acc"', "1", None),
        ('"Acc"', "4", "Acc"),
        ('"Acc"', "1 4 0.5", "Acc"),
        ("?", "1", "Nom"),
        ("?", "Acc=4", "Acc"),
        ("?", "4 Acc=1", "Nom"),
        ("?", "1 4 Nom=1", "Acc"),
    ],
)
def test_a_label_that_is_dear_to_miss_is_given_in_doubt(kind, value, miss, case):
    assert case_of_a(value, kind, miss) == case


def test_a_cost_for_an_unknown_label_is_a_likely_typo():
    with pytest.warns(SpellingWarning, match="cost to Accc.*did you mean Acc"):
        assert case_of_a("?", "linear", "Accc=4") == "Nom"


def test_the_typo_is_told_once_for_all_folds():
    task = lg.parse_rules(TASK.replace("folds=0", "folds=3") % ("?", "linear", "Accc=4"))
    with pytest.warns(SpellingWarning) as given:
        lg.learn(TRAIN, task)
    assert len(given) == 1


@pytest.mark.parametrize("miss", ["", "0", "Acc", "Acc=", "=2", "1,2", "nan"])
def test_costs_are_numbers_above_zero(miss):
    with pytest.raises(RuleError, match=r'(?s)miss cannot be.*miss="1 2 4"'):
        case_of_a("?", "linear", miss)


def test_a_kind_that_would_ignore_the_costs_refuses_them():
    with pytest.raises(RuleError, match="latent has no option miss"):
        case_of_a("?", "latent", "4")
