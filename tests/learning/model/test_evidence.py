"""Looking inside a model."""

import json

import pytest

import logicgraph as lg
from logicgraph.learning.encoding.names import in_words
from logicgraph.learning.model.evidence import evidence
from tests.support.models import RULE, edit

pytestmark = pytest.mark.usefixtures("beside_the_model")


def test_inspect(example_model, run):
    rules = example_model.inspect(features=2)
    assert [rule.name for rule in rules] == RULE.findall(example_model.text)
    assert all(
        f"% count {rule.count}, for example: {rule.example}" in example_model.text for rule in rules
    )
    assert max(len(rule.features_for) for rule in rules) == 2
    for rule in rules:
        assert all(w > 0 for _, w in rule.features_for)
        assert all(w < 0 for _, w in rule.features_against)
    assert run("inspect", "m", "--features", 2).out == "\n\n".join(map(str, rules)) + "\n"
    as_json = json.loads(run("inspect", "m", "--json").out)
    assert [rule["precision"] for rule in as_json] == [rule.precision for rule in rules]


def test_an_added_rule_is_listed_without_a_record():
    edit("rules.lg", lambda text: text + "rule x trained by shared_1: H -> D => unset D.xpos.")
    (rule,) = (rule for rule in lg.load_model("m").inspect() if rule.name == "x")
    assert rule.count is None
    assert "count" not in str(rule)


def test_the_weights_of_an_occurrences_features_add_up_to_its_score(save):
    """Here the features of one occurrence are all that speak for the rule."""
    both = "".join(
        f"1\ta\t_\t_\t_\t_\t0\troot\t_\t_\n2\tb\t_\t_\t_\t{feats}\t1\t{label}\t_\t_\n\n"
        for feats, label in [("A=1", "x"), ("_", "y")] * 10
    )
    task = """input { rule undo: E: _ -[x]-> _ => E.label = "y". }
        rule mark trained: E: H -[y]-> D => E.label = "x".
        metric x(D) :- _ -[x]-> D."""
    model = lg.learn(lg.parse(both), save("t.lg", task))
    found = evidence(model.stored.trained_rules[0], model.stored.scorers["mark"])
    score = model.edits(lg.parse(both))["score"][0]
    assert sum(feature.weight for feature in found) == pytest.approx(score, abs=0.001)


def test_every_feature_has_words(example_model):
    for constraint in example_model.stored.scorers.values():
        for slot, names in constraint.vocabulary.names.items():
            words = [in_words(slot, name) for name in names if name != "always"]
            assert [w for w in words if w.startswith(f"{slot}: ")] == []
