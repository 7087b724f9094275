"""The scorer `tree`."""

import subprocess
import sys

import pytest

import logicgraph as lg
from logicgraph.learning.scorers import tree
from tests.support.paths import EXAMPLES


def labelling(options):
    return lg.parse_rules(f"""
        input {{ rule blur: E: _ -[nsubj|obj|obl, type=dep]-> _ => E.label = "dep".
                 rule clear: E: _ -[type=enhanced]-> _ => delete E. }}
        rule name trained: E: V -[dep]-> N => E.label = ?.
        classifier name: tree[{options}].
        metric labels(N, E.label) :- E: _ -[nsubj|obj|obl]-> N.
    """)


@pytest.mark.parametrize("options", ["part=whole", "part=path", "part=path, linear=1, cost=3"])
def test_any_trained_rule_can_use_it(options, tmp_path):
    task, dev = labelling(options), lg.read(EXAMPLES / "dev.conllu")
    model = lg.learn(EXAMPLES / "train.conllu", task)
    model.save(tmp_path / "model")
    assert lg.evaluate(dev, model.apply(dev), task)["labels"].f1 > 65
    assert lg.load_model(tmp_path / "model").apply(dev).to_text() == model.apply(dev).to_text()
    assert model.inspect()


def test_it_is_applied_without_scikit_learn(tmp_path):
    lg.learn(EXAMPLES / "train.conllu", labelling("linear=1")).save(tmp_path / "model")
    code = "import sys, logicgraph as lg; lg.load_model(sys.argv[1]).apply(sys.argv[2])"
    code += "; print('sklearn' in sys.modules)"
    command = [sys.executable, "-c", code, tmp_path / "model", EXAMPLES / "dev.conllu"]
    assert subprocess.run(command, capture_output=True, text=True).stdout == "False\n"


def test_too_many_examples_get_a_message_with_a_way_out(monkeypatch):
    monkeypatch.setattr(tree, "MOST_EXAMPLES", 40)
    with pytest.raises(lg.LimitError, match=r"up to 40 examples(.|\n)*examples=40"):
        lg.learn(EXAMPLES / "train.conllu", labelling("part=path"))
    assert lg.learn(EXAMPLES / "train.conllu", labelling("part=path, examples=40")).inspect()


@pytest.mark.parametrize("option", ["part=half", "decay=2", "decay=0", "linear=x"])
def test_bad_options_are_errors(option):
    with pytest.raises(lg.RuleError, match="cannot be"):
        lg.learn(EXAMPLES / "train.conllu", labelling(option))
