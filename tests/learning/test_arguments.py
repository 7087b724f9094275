"""What `learn` takes, in Python and as a command."""

import json

import pytest

import logicgraph as lg
from tests.support.learning import files_of
from tests.support.models import DEV, TRAIN, output
from tests.support.paths import EXAMPLES

pytestmark = pytest.mark.usefixtures("beside_the_model")


def test_paths_do_for_corpora_and_rules_for_a_task(example_model):
    task, dev = lg.load_rules("tasks/ud-enhance.lg"), lg.read(DEV)
    lg.learn(str(TRAIN), task).save("again")
    assert files_of("again") == files_of("m")
    assert example_model.apply(str(DEV), input=DEV).to_text() == output()
    assert example_model.edits([DEV]).equals(example_model.edits(dev))
    assert lg.evaluate(DEV, DEV, task)["elas"].f1 == 100
    assert lg.score_table(DEV, DEV, task, against=DEV)["p"].to_list() == [1, 1]
    assert lg.diff(DEV, [DEV]).counts["sentences"] == len(dev)
    assert not lg.check(DEV, "ud/checks.lg")
    assert lg.why(DEV, "X[]")
    assert lg.why_edited(DEV, EXAMPLES / "agent.lg")
    assert str(lg.explain(DEV, "X[]")) == str(lg.explain(dev, "X[]"))
    assert len(lg.read([DEV, DEV], DEV)) == 3 * len(dev)


def test_a_negative_seed():
    with pytest.raises(lg.ModelError, match="a seed is 0 or more"):
        lg.learn(TRAIN, "ud-enhance", seed=-1)
    with pytest.raises(ValueError, match="seed must be"):
        lg.score_table(DEV, DEV, "ud-enhance", seed=-1)


@pytest.mark.parametrize(
    ("learnable", "meant"), [("Numbr of [type=word]", "Number"), ("Number of [type=wrd]", "word")]
)
def test_a_slip_in_what_is_to_be_learned(run, save, learnable, meant):
    task = f"""input {{ rule hide: X[Number=*] => unset X.Number. }}
        learn {learnable}.
        metric number(X, X.Number) :- X[Number=*]."""
    status, _, err = run("learn", DEV, "--task", save("t.lg", task), "-o", "new")
    assert status == 1
    assert f"did you mean {meant}?" in err


def test_learn_takes_a_preset_a_classifier_and_dev_data(run):
    options = "--preset", "thesis", "--classifier", "memory", "--dev", DEV
    status, out, err = run("learn", TRAIN, "--task", "ud-enhance", *options, "-o", "m")
    assert (status, out) == (0, "")
    assert "round 1: " in err
    manifest = json.loads(files_of("m")["manifest.json"])
    assert "memory" in manifest["scorers"].values()
    assert not manifest["share"]


def test_what_a_model_gives_is_not_written_over_what_it_was_learned_from(save):
    train = save("train.conllu", DEV.read_bytes())
    task = save("t.lg", 'import "tasks/ud-enhance.lg".')
    result = lg.learn(train, task, preset="quick").apply(DEV)
    for file, told in (train, "corpus"), (task, "task"):
        with pytest.raises(lg.FileError, match=f"would replace the {told}"):
            result.write(file, "conllu")
