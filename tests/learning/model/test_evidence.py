"""Looking inside a model."""

import json

import pytest

import logicgraph as lg
from logicgraph.learning.encoding.names import in_words
from logicgraph.learning.model.evidence import evidence
from tests.support.corpora import conllu
from tests.support.models import RULE, edit
from tests.support.paths import TESTS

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
    assert run("inspect", "m", "--features", 2).out.split("\n\n")[:-1] == list(map(str, rules))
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


def test_the_statistics_of_rules(run):
    stored = TESTS / "models/format-3"
    assert run("inspect", stored).out.split("\n\n")[-1].splitlines() == [
        "nodes  patterns  rules  add_node  add_edge  delete  set_edge   keep",
        "    2         3      3         0         0       2         0      1",
        "    3         3      3         1         1       0         1      0",
        "  all         6      6         1         1       2         1      1",
    ]
    assert lg.load_model(stored).statistics()["rules"].to_list() == [3, 3]


def test_rules_with_one_left_hand_side_have_one_pattern():
    more = """
        rule a trained by shared_1: E: H -[x]-> _ => delete E.
        rule b trained by shared_1: H  -[x]-> _ => unset H.xpos.
    """
    before = lg.load_model("m").statistics().row(0, named=True)
    edit("rules.lg", lambda text: text + more)
    after = lg.load_model("m").statistics().row(0, named=True)
    gains = {name: after[name] - count for name, count in before.items() if after[name] != count}
    assert gains == {"patterns": 1, "rules": 2, "delete": 1, "set_node": 1}


@pytest.mark.parametrize("classifier", ["linear", "memory"])
def test_features_that_repeat_each_other_are_shown_once(classifier):
    """Tag, lemma and feature of the dependent go together, and its head's tag is a second cause."""
    rows = [("a A", "K=1", "P", "x"), ("b B", "_", "Q", "x"), ("b B", "_", "P", "y")] * 8
    gold = "".join(
        conllu(f"1 h h {tag} _ _ 0 root\n2 d {lemma_and_tag} _ {feats} 1 {label}")
        for lemma_and_tag, feats, tag, label in rows
    )
    task = lg.parse_rules("""input { rule undo: E: _ -[x]-> _ => E.label = "y". }
        rule mark trained: E: H -[y]-> D => E.label = "x".
        metric x(D) :- _ -[x]-> D.""")
    (rule,) = lg.learn(lg.parse(gold), task, classifier=classifier).inspect(features=20)
    assert sorted(dict(rule.features_for)) == ["D has K=1", "H has upos=Q"]


@pytest.mark.parametrize("name", ["format-1", "format-2", "format-3"])
def test_an_older_model_says_what_it_counted_and_no_more(name):
    rules = lg.load_model(TESTS / "models" / name).inspect()
    for rule in rules:
        assert rule.count
        assert (rule.occurrences, rule.is_held_out, rule.provisional) == (None, None, None)
        assert rule.counts_places == ("=> add" in rule.text) == ("by place alone" in str(rule))
