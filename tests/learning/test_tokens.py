"""A task sees multiword tokens if any part of it names them."""

import pytest

import logicgraph as lg
from tests.support.corpora import conllu

WORDS = "1 de de ADP {} _ 2 case\n2 le le DET _ _ 0 root"
TOKEN = "1-2\tdu" + "\t_" * 8 + "\n"
GOLD = (TOKEN + conllu(WORDS.format("joined")) + conllu(WORDS.format("_"))) * 9
BARE = lg.parse_rules("rule r: T[type=token] => delete T.")


@pytest.mark.parametrize("input", [None, GOLD])
def test_a_feature_sees_tokens_in_training_and_in_applying(input):
    task = lg.parse_rules("""
        input { rule clear: X[] => unset X.xpos. }
        rule mark trained: X[upos=ADP] => X.xpos = joined.
        feature is_member(X) :- _ -[type=member]-> X.
        metric marked(X) :- X[xpos=joined].
    """)
    model = lg.learn(lg.parse(GOLD), task, input=input and lg.parse(input))
    assert model.apply(lg.parse(GOLD.replace("joined", "_"))).to_text() == GOLD


def test_a_metric_counts_tokens():
    task, gold = lg.parse_rules("metric t(T, T.form) :- T[type=token]."), lg.parse(GOLD)
    for system, correct in (gold, 9), (gold.rewrite(BARE), 0):
        score = lg.evaluate(gold, system, task)["t"]
        assert (score.correct, score.gold) == (correct, 9)
