"""A new scorer needs its own module and one line in the table, and then works everywhere."""

import json
import subprocess
import sys
from types import ModuleType

import numpy as np
import pytest

import logicgraph as lg
from logicgraph.learning.scorers.registry import SCORERS, ScorerEntry, scorer_names
from tests.support.learning import corpus, enhanced, f1
from tests.support.manual import recipe

TRAIN, TEST = corpus(enhanced, 60), lg.parse(corpus(enhanced, 30, seed=1))
TASK = """
    input {
        rule clear: E: _ -[type=enhanced]-> _ => delete E.
        rule hide: X[upos=*] => unset X.upos.
    }
    rule tag trained: X[] => X.upos = %s.
    metric tags(X, X.upos) :- X[upos=%s].
"""
CLOSED, OPEN = TASK % ('"VERB"', "VERB"), TASK % ("?", "*")


@pytest.fixture(autouse=True)
def with_centroid(monkeypatch):
    """The scorer of design.md."""
    monkeypatch.setitem(sys.modules, "centroid", module := ModuleType("centroid"))
    exec(recipe("The scorer `centroid`"), vars(module))
    monkeypatch.setitem(SCORERS, "centroid", ScorerEntry("centroid:Centroid"))


def kinds_in(folder):
    return set(json.loads((folder / "manifest.json").read_bytes())["scorers"].values())


def test_a_new_scorer_is_an_option_of_the_command(run, save, tmp_path):
    options = "--task", "ud-enhance", "--classifier", "centroid", "-o", tmp_path / "m"
    assert run("learn", save("train.conllu", TRAIN), *options).status == 0
    assert kinds_in(tmp_path / "m") == {"centroid", "unanimous"}
    assert f1(lg.load_model(tmp_path / "m"), TEST) > 95


@pytest.mark.parametrize("task", [CLOSED, OPEN], ids=["yes or no", "open value"])
def test_a_new_scorer_is_named_by_a_task_and_saved(task, tmp_path):
    task = lg.parse_rules(task + "classifier tag: centroid[scale=0.5].")
    model = lg.learn(lg.parse(TRAIN), task)
    model.save(tmp_path / "m")
    loaded = lg.load_model(tmp_path / "m")
    assert type(loaded.stored.scorers["tag"].scorer).__name__ == "Centroid"
    assert loaded.edits(TEST).equals(model.edits(TEST))
    assert f1(loaded, TEST, task) > 85
    assert loaded.inspect()[0].features_for


def test_a_new_scorer_gets_its_options():
    def weights(scale):
        task = lg.parse_rules(f"{CLOSED} classifier tag: centroid[scale={scale}].")
        return lg.learn(lg.parse(TRAIN), task).stored.scorers["tag"].scorer.weights

    assert np.allclose(weights(3), 3 * weights(1))
    with pytest.raises(lg.RuleError, match="scale cannot be 0"):
        weights(0)


def test_a_model_whose_scorer_this_program_lacks(tmp_path, monkeypatch):
    lg.learn(lg.parse(TRAIN), lg.parse_rules(CLOSED), classifier="centroid").save(tmp_path / "m")
    monkeypatch.delitem(SCORERS, "centroid")
    with pytest.raises(lg.ModelError, match="classifier named centroid, which this program lacks"):
        lg.load_model(tmp_path / "m")


@pytest.mark.parametrize("name", [name for name in scorer_names() if name != "keyed"])
def test_each_scorer_without_required_options_can_replace_those_of_a_task(name, tmp_path):
    task = lg.parse_rules(CLOSED)
    lg.learn(lg.parse(TRAIN), task, classifier=name).save(tmp_path / "m")
    assert kinds_in(tmp_path / "m") == {name}
    assert f1(lg.load_model(tmp_path / "m"), TEST, task) > 90


def test_what_only_the_learner_makes_cannot_be_asked_for():
    with pytest.raises(lg.ModelError, match="no classifier named unanimous"):
        lg.learn(lg.parse(TRAIN), "ud-enhance", classifier="unanimous")


def test_the_names_are_listed_without_importing_numpy():
    code = """import sys
from logicgraph.learning.scorers.registry import scorer_names
print(scorer_names()[0], "numpy" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "linear False\n"
