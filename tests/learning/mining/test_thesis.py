"""The rules of the preset `thesis` are mismatches as they stand (Jijkoun 5.4)."""

import re

import pytest

import logicgraph as lg

PASSIVE = "( (S (NP-SBJ-1 (NN owl)) (VP (VBD was) (VP (VBN seen) (NP (-NONE- *-1))))) )\n"
RELATIVE = (
    "( (NP (NP (NN owl)) (SBAR (WHNP-1 (-NONE- 0))"
    " (S (NP-SBJ (PRP we)) (VP (VBD fed) (NP (-NONE- *T*-1)))))) )\n"
)


@pytest.fixture(scope="module")
def model():
    return lg.learn(lg.parse((PASSIVE + RELATIVE) * 15, "penn"), "ptb-restore", preset="thesis")


def right_sides(model):
    return re.findall(r"=> (.*)", model.text)


def test_a_trace_comes_with_its_antecedent_and_the_support_gets_its_tags(model):
    rules = [actions for actions in right_sides(model) if 'form="*"' in actions]
    assert rules
    assert all("type=antecedent" in actions and '.tags = "SBJ"' in actions for actions in rules)


def test_an_antecedent_that_is_empty_too_comes_in_the_same_rule(model):
    rules = [actions for actions in right_sides(model) if 'form="*T*"' in actions]
    assert rules
    assert all("form=0" in actions and "type=antecedent" in actions for actions in rules)


def test_one_round_restores_it_all(model):
    gold = lg.parse(PASSIVE + RELATIVE, "penn")
    assert model.text.count("% Round") == 1
    assert model.apply(gold).to_text() == gold.to_text()


def test_one_rule_changes_all_that_differs_on_an_object():
    line = "1\towls\t_\t{}\t{}\t_\t0\troot\t_\t_\n\n"
    gold, given = (lg.parse(line.format(*tags) * 20) for tags in [("NOUN", "NNS"), ("X", "FW")])
    task = lg.parse_rules("learn upos|xpos of [type=word]. metric m(W, W.upos, W.xpos) :- W[].")
    model = lg.learn(gold, task, input=given, preset="thesis")
    assert right_sides(model) == ['X.upos = "NOUN", X.xpos = "NNS".']


def test_of_the_declared_features_only_the_users_are_seen(tmp_path):
    task = lg.parse_rules('import "tasks/ptb-restore.lg". feature mine(X, X.label) :- X[].')
    trees = lg.parse((PASSIVE + RELATIVE + PASSIVE.replace("-SBJ", "")) * 25, "penn")
    lg.learn(trees, task, preset="thesis").save(tmp_path)
    names = (tmp_path / "features.json").read_text()
    seen = {f.name for f in task.program.features if f'"{f.name}=' in names}
    assert seen == {"mine"}


@pytest.mark.parametrize("preset", ["thesis", "default"])
def test_a_phrase_is_not_deleted_from_over_its_children(preset):
    task = lg.parse_rules(
        "learn [type=phrase], [type=empty]. metric m(start(P), end(P), P.label) :- P[type=phrase]."
    )
    clause = "( (S (NP (PRP we)) (VP (VBD ran){})) )\n".format
    given, gold = (lg.parse(clause(more) * 20, "penn") for more in (" (NP (-NONE- *))", ""))
    model = lg.learn(gold, task, input=given, preset=preset)
    assert model.apply(given).to_text() == gold.to_text()
    larger = lg.parse(clause(" (NP (-NONE- *) (NN home))"), "penn")
    assert model.apply(larger).to_text() == larger.to_text()


def test_a_phrase_that_has_lost_its_children_is_deleted():
    task = lg.parse_rules(
        """input { rule empty: E[type=empty] => delete E. }
        learn [type=phrase]. metric m(start(P), end(P), P.label) :- P[type=phrase]."""
    )
    clause = "( (S (NP (PRP we)) (VP (VBD ran){})) )\n".format
    given, gold = (lg.parse(clause(more) * 20, "penn") for more in (" (NP (-NONE- *))", ""))
    assert lg.learn(gold, task, input=given).apply(given).to_text() == gold.to_text()


def test_a_support_does_not_cut_a_node_from_the_tree():
    task = lg.parse_rules(
        """learn [type=antecedent], [type=empty].
        metric m(E, A) :- E -[type=antecedent]-> A."""
    )
    clause = (
        "( (S (NP-1 (PRP we)) (VP (VBD tried) (S (NP{}) (VP (TO to) (VP (VB be)"
        " (VP (VBN seen) (NP (-NONE- *-{})))))))) )\n"
    ).format
    given = lg.parse(clause("-2 (DT all) (-NONE- *-1)", 2) * 20, "penn")
    gold = lg.parse(clause(" (DT all)", 1) * 20, "penn")
    model = lg.learn(gold, task, input=given, preset="thesis")
    assert not re.search(r"(E\d): \w+ -\[type=child\].*\n.*delete \1", model.text)
    assert lg.evaluate(gold, model.apply(given), task)["m"].f1 == 100
