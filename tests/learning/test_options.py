"""How the options of a classifier are read, and which hold under `--classifier`."""

import pytest

import logicgraph as lg
from logicgraph.language.program import compile_program
from logicgraph.language.syntax import Source
from logicgraph.learning.scorers.recipes import recipes
from logicgraph.learning.settings import settings_of
from tests.support.learning import TRAIN

TASK = """
input {{ rule hide: X[upos=ADP] => X.upos = "NOUN". }}
rule find trained: X[upos=NOUN] => X.upos = "ADP".
classifier find: {}.
metric found(X) :- X[upos=ADP].
"""


def task_with(classifier):
    return compile_program(Source("t.lg", TASK.format(classifier)))


@pytest.mark.parametrize("option", ["least=0.5", "least=2.5", "examples=0.5", "passes=1.5"])
def test_a_count_is_whole(save, option):
    with pytest.raises(lg.RuleError, match="whole number"):
        lg.learn(lg.parse(TRAIN), save("t.lg", TASK.format(f"linear[{option}]")))
    stored = task_with(f"linear[{option}, threshold=0.5]")
    assert recipes(stored.classifiers, only_scoring=True)["find"].threshold == 0.5


def test_another_classifier_brings_its_own_options():
    task = task_with("polynomial[cost=9, folds=0, least=7, sees=declared]")
    same, other = (
        settings_of("default", k, 0).recipes(task)["find"] for k in ("polynomial", "linear")
    )
    assert (same.options, same.folds, same.least) == ({"cost": 9}, 0, 7)
    assert (other.options, other.folds, other.least, other.sees) == ({}, None, None, "declared")


def test_a_cheap_classifier_in_place_of_an_expensive_one_is_cross_validated(save):
    rounds, task = [], save("t.lg", TASK.format("polynomial[degree=2]"))
    lg.learn(lg.parse(TRAIN), task, classifier="linear", on_round=rounds.append)
    assert rounds[0].scores["found"].f1 == 100


def test_rules_that_add_nodes_may_have_a_classifier_of_their_own():
    task = lg.parse_rules("""
        input { rule drop: D[upos=ADP] => delete D. }
        rule preposition trained: N[upos=NOUN] => add N -[case]-> D[form=at, upos=ADP] before N.
        metric cases(N) :- N -[case]-> _.
        classifier default: linear[threshold=1, cost=0.001].
        classifier new_nodes: linear[threshold="-1", cost=0.001].
    """)
    corpus = lg.parse(TRAIN)
    result = lg.learn(corpus, task).apply(corpus)
    assert len(result.query("D[upos=ADP]")) == len(corpus.query("N[upos=NOUN]")) > 0
