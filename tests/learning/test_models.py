"""Model folders, editing them, and looking inside: through the commands where there is one."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import logicgraph as lg
from logicgraph.formats.conllu import lines
from logicgraph.learning.model.evidence import Evidence, evidence
from logicgraph.view.text.models import in_words
from tests.support.learning import applied, corpus, enhanced, files_of, stripped
from tests.support.paths import EXAMPLES, TESTS

TRAIN, DEV = EXAMPLES / "train.conllu", EXAMPLES / "dev.conllu"
GOLD = DEV.read_text(encoding="utf-8")
PROGRAM = [sys.executable, "-m", "logicgraph"]
RULE = re.compile(r"rule (\w+) trained[^=]*?:\n.*\n *=> .*\n")


@pytest.fixture(scope="module")
def model():
    return lg.learn(lg.read(TRAIN), "ud-enhance")


@pytest.fixture(autouse=True)
def beside_the_model(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.save("m")


def edit(name, change):
    file = Path("m", name)
    file.write_text(change(file.read_text(encoding="utf-8")), encoding="utf-8")


def output(folder="m", text=GOLD):
    return applied(lg.load_model(folder), text)


def test_a_loaded_model_does_what_it_did_and_is_saved_as_it_was(model):
    assert output() == applied(model, GOLD)
    lg.load_model("m").save("again")
    assert files_of("again") == files_of("m")


def test_a_model_needs_nothing_outside_its_folder(save):
    save("own/words.tsv", "and\n")
    save("own/base.lg", 'import "tasks/ud-enhance.lg".\nlexicon joiner(L) from "words.tsv".')
    task = save("own/t.lg", 'import "base.lg".\nfeature joins(X) :- X[], joiner(X.lemma).')
    model = lg.learn(lg.parse(corpus(enhanced, 40)), task)
    model.save("first")
    shutil.rmtree("own")
    Path("first").rename("moved")
    assert output("moved") == applied(model, GOLD)
    assert not any(bytes(Path.cwd()) in content for content in files_of("moved").values())


def test_the_same_data_and_seed_give_the_same_bytes():
    command = [*PROGRAM, "learn", TRAIN, "--task", "ud-enhance", "-o"]
    for number in "12":
        names = "POLARS_MAX_THREADS", "OMP_NUM_THREADS", "PYTHONHASHSEED"
        environment = os.environ | dict.fromkeys(names, number) | {"TZ": f"UTC+{number}"}
        subprocess.run([*command, number], env=environment, check=True, capture_output=True)
    assert files_of("1") == files_of("2") == files_of("m")


def test_applying_imports_no_scikit_learn():
    command = [sys.executable, "-X", "importtime", *PROGRAM[1:], "apply", "m", DEV]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert result.stdout == output()
    assert "numpy" in result.stderr
    assert "sklearn" not in result.stderr


@pytest.mark.parametrize("folder", ["format-1", "format-2"])
def test_a_stored_model_still_opens(folder):
    """Never regenerate one after a release: it stands for the models that people have."""
    model = lg.load_model(TESTS / "models" / folder)
    gold = corpus(enhanced, 30, seed=1)
    assert applied(model, stripped(gold)) == gold
    assert any(rule.features_for for rule in model.inspect())


# Editing rules.lg


def test_deleting_a_rule_removes_exactly_its_effect():
    lg.learn(lg.parse(corpus(enhanced, 40)), "ud-enhance").save("m")
    gold = corpus(enhanced, 20, seed=1)
    assert output(text=gold) == gold
    edit("rules.lg", lambda text: RULE.sub(lambda r: "" if "-[case" in r[0] else r[0], text))
    assert output(text=gold) == re.sub(r":obl:\w+", ":obl", gold) != gold


@pytest.mark.parametrize("change", [lambda _: "", lambda text: RULE.sub("", text)])
def test_without_rules_the_tree_is_copied(change, run):
    edit("rules.lg", change)
    copied = re.sub(r"(?m)^(\d+\t(?:[^\t]*\t){5}(\d+)\t([^\t]*)\t)[^\t]*", r"\1\2:\3", GOLD)
    assert output() == copied != GOLD
    assert run("inspect", "m").out == "the model has no trained rules\n"


def test_a_written_rule_can_be_added_and_is_saved_with_its_imports(save):
    before = output()
    save(
        "m/mine.lg", "article(E) :- scored_here(E), E.label = det.\nscored_here(E) :- edge(E,_,_)."
    )
    addition = 'import "mine.lg".\nrule mine: article(E), scored(E, _, _) => E.label = "art".'
    edit("rules.lg", lambda text: text + addition)
    lg.load_model("m").save("again")
    assert output("again") == before.replace(":det\t", ":art\t") != before
    written = lg.load_model("again").edits(lg.read(DEV)).filter(rule="mine")
    assert written["score"].null_count() == len(written) == before.count(":det\t")


@pytest.mark.parametrize(
    ("addition", "told"),
    [
        ("rule a: X[] => X.upos = .", r"rules.lg:\d+:\d+: "),
        ("rule a: scord(E, _, _) => delete E.", "did you mean scored"),
        ("rule a trained: X[] => unset X.upos.", r"rules.lg:\d+:6: .*no weights named a"),
        ('import "task.lg".', r"rules.lg:\d+:8: .*imported already"),
    ],
)
def test_a_mistake_in_the_rules_is_shown(run, addition, told):
    edit("rules.lg", lambda text: text + addition)
    status, out, err = run("apply", "m", DEV)
    assert (status, out) == (1, "")
    assert re.search(told, err)
    assert addition in err


# Damage


@pytest.mark.parametrize("name", ["manifest.json", "features.json", "weights.npz", "task.lg"])
@pytest.mark.parametrize("length", [0, 100])
def test_a_file_that_is_cut_short(name, length):
    Path("m", name).write_bytes(files_of("m")[name][:length])
    with pytest.raises(lg.ModelError, match=f"damaged: {name}"):
        lg.load_model("m")


def test_a_file_that_is_missing():
    for name, content in files_of("m").items():
        Path("m", name).unlink()
        with pytest.raises(lg.ModelError, match=name):
            lg.load_model("m")
        Path("m", name).write_bytes(content)


@pytest.mark.parametrize("key", ["format", "sha256", "scorers", "rules"])
@pytest.mark.parametrize("value", [None, "x", {"a": "b"}, [1]])
def test_a_manifest_with_nonsense(key, value):
    edit("manifest.json", lambda text: json.dumps(json.loads(text) | {key: value}))
    with pytest.raises(lg.ModelError, match="damaged"):
        lg.load_model("m")


def test_a_task_without_a_checksum_still_needs_a_metric():
    manifest = json.loads(files_of("m")["manifest.json"])
    del manifest["sha256"]["task.lg"]
    edit("manifest.json", lambda _: json.dumps(manifest))
    edit("task.lg", lambda _: "")
    with pytest.raises(lg.RuleError, match="needs a metric"):
        lg.load_model("m")


def test_a_trained_rule_is_not_repeated():
    edit("rules.lg", lambda text: text.replace("choose {", "repeat {"))
    with pytest.raises(lg.RuleError, match="cannot stand in repeat"):
        lg.load_model("m")


def test_a_file_in_place_of_the_model(run):
    assert "did you mean m?" in run("apply", "m/rules.lg", DEV).err
    assert "the model comes before the corpus" in run("apply", DEV, "m").err


def test_a_model_is_saved_in_the_working_directory(model, monkeypatch):
    monkeypatch.chdir("m")
    model.save(".")
    assert lg.load_model(".").text == model.text


def test_a_newer_model(run):
    Path("m/manifest.json").write_text('{"format": 99}')
    assert run("inspect", "m") == (
        1,
        "",
        "m: format 99 is newer than this program reads\nupgrade logicgraph\n",
    )


def test_saving_replaces_a_model_and_nothing_else(model, run, save):
    model.save("m")
    save("m/notes.txt", "mine")
    before = files_of("m")
    for folder, told in ("m", "notes.txt"), ("m/notes.txt", "a file"), ("no/m", "does not exist"):
        status, _, err = run("learn", TRAIN, "--task", "ud-enhance", "-o", folder)
        assert status == 1
        assert told in err
        assert "held-out" not in err
    assert files_of("m") == before


# Arguments


def test_paths_do_for_corpora_and_rules_for_a_task(model):
    task, dev = lg.load_rules("tasks/ud-enhance.lg"), lg.read(DEV)
    lg.learn(str(TRAIN), task).save("again")
    assert files_of("again") == files_of("m")
    assert model.apply(str(DEV), input=DEV).to_text() == output()
    assert model.edits([DEV]).equals(model.edits(dev))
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


def test_a_corpus_with_phead_is_converted_first(run, save):
    save("a.conllx", "1\tHush\t_\t_\t_\t_\t0\troot\t0\troot\n\n")
    assert "convert --to conllu" in run("apply", "m", "a.conllx").err
    assert run("convert", "a.conllx", "--to", "conllu", "-o", "a.conllu").status == 0
    assert run("apply", "m", "a.conllu").status == 0


# Commands


def test_learn_takes_a_preset_a_classifier_and_dev_data(run):
    options = "--preset", "thesis", "--classifier", "memory", "--dev", DEV
    status, out, err = run("learn", TRAIN, "--task", "ud-enhance", *options, "-o", "m")
    assert (status, out) == (0, "")
    assert "round 1: " in err
    manifest = json.loads(files_of("m")["manifest.json"])
    assert "memory" in manifest["scorers"].values()
    assert not manifest["share"]


def test_apply_takes_the_parses_from_the_input(run, save):
    text = save("text.conllu", re.sub(r"(?m)^(\d+\t[^\t]*).*", r"\1" + "\t_" * 8, GOLD))
    assert run("apply", "m", text, "--input", DEV) == (0, output(), "")
    status, _, err = run("apply", "m", text, "--input", TRAIN, "-o", "out", "--record", "edits")
    assert status == 1
    assert "do not pair up" in err
    assert sorted(map(str, Path().iterdir())) == ["m", "text.conllu"]


def test_the_record_tells_each_edit_however_the_corpus_is_cut(model, run, monkeypatch):
    edits = model.edits(lg.read(DEV))
    monkeypatch.setattr(lines, "SHARD_BYTES", 1000)
    assert run("apply", "m", DEV, "--record", "edits.tsv") == (0, output(), "")
    with Path("edits.tsv").open(encoding="utf-8") as file:
        header, *rows = csv.reader(file, delimiter="\t")
    assert header == ["sentence", "words", "rule", "score", "confidence", "edit"]
    assert [(s, w, r, float(a), float(b), e) for s, w, r, a, b, e in rows] == edits.rows()
    assert {
        ("dev-1", "(slept/3 -[obl]-> table/6).label = obl:under"),
        ("dev-7", "add laughed/4 -[nsubj, type=enhanced]-> Ivo/3"),
        ("dev-11", "delete (built/4 -[nsubj]-> who/3)"),
    } <= set(edits.select("sentence", "edit").rows())
    expected = ((1 + edits["score"]) / 2).clip(0, 1)
    assert (edits["confidence"] - expected).abs().max() < 0.001


def test_the_record_words_every_kind_of_action():
    rule = """rule all: V[form=slept] -[nsubj]-> S[form=painter|cat|dog], optional { V -[x]-> Y }
        => unset S.Number, add N[form=now] after V, add V -[advmod]-> N, delete Y,
           move outgoing [det] of S to V."""
    edit("rules.lg", lambda _: rule)
    text = "1\tcat\t_\t_\t_\t_\t2\tnsubj\t_\t_\n2\tslept\t_\t_\t_\t_\t0\troot\t_\t_\n\n"
    assert lg.load_model("m").edits(lg.parse(text)).rows() == [
        (
            *("<text>:1", "V=slept/2 S=cat/1", "all", None, None),
            "unset cat/1.Number, add N[type=word, form=now] after slept/2,"
            " add slept/2 -[advmod]-> N, move edges of cat/1 to slept/2",
        )
    ]


@pytest.mark.parametrize("confidence", [0.5, 0.85, 1])
def test_no_edit_is_made_below_the_confidence(model, run, confidence):
    everything, sure = (model.edits(lg.read(DEV), confidence=c) for c in (0, confidence))
    assert sure["confidence"].min() >= confidence
    assert (len(sure) < len(everything)) == (everything["confidence"].min() < confidence)
    expected = applied(model, GOLD, confidence=confidence)
    assert run("apply", "m", DEV, "--confidence", confidence).out == expected
    assert (expected == output()) == sure.equals(everything)


@pytest.mark.parametrize(
    ("options", "told"),
    [
        (["--confidence", "90"], "between 0 and 1"),
        (["--confidence", "nan"], "between 0 and 1"),
        (["--record", "m", "-o", "out"], "this is a folder"),
        (["--record", "-"], "two outputs"),
        (["--record", "in.conllu"], "would replace the corpus"),
        (["--record", "out", "-o", "./out"], "two outputs"),
        (["--record", "no/edits.tsv", "-o", "out"], "cannot be written"),
    ],
)
def test_bad_options_of_apply(run, save, options, told):
    source = save("in.conllu", GOLD)
    status, out, err = run("apply", "m", "in.conllu", *options)
    assert (status, out) == (1, "")
    assert told in err
    assert sorted(map(str, Path().iterdir())) == ["in.conllu", "m"]
    assert source.read_text(encoding="utf-8") == GOLD


def test_inspect(model, run):
    rules = model.inspect(features=2)
    assert [rule.name for rule in rules] == RULE.findall(model.text)
    assert all(f"% count {rule.count}, for example: {rule.example}" in model.text for rule in rules)
    assert max(len(rule.features_for) for rule in rules) == 2
    for rule in rules:
        assert all(w > 0 for _, w in rule.features_for)
        assert all(w < 0 for _, w in rule.features_against)
    assert run("inspect", "m", "--features", 2).out == "\n\n".join(map(str, rules)) + "\n"
    as_json = json.loads(run("inspect", "m", "--json").out)
    assert [rule["precision"] for rule in as_json] == [rule.precision for rule in rules]


def test_a_renamed_rule_is_listed_without_a_record():
    edit(
        "rules.lg", lambda text: re.sub(r"rule \w+ trained by", "rule x trained by", text, count=1)
    )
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
    assert sum(some.weight for some in found) == pytest.approx(score, abs=0.001)


def test_every_feature_has_words(model):
    for constraint in model.stored.scorers.values():
        for role, names in constraint.vocabulary.names.items():
            words = [in_words(Evidence(role, name, 0), []) for name in names if name != "always"]
            assert [w for w in words if w.startswith(f"{role}: ")] == []
