"""Model folders: saving, loading, editing by hand, and damage."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import logicgraph as lg
from logicgraph.learning.model import folder
from tests.support.commands import PROGRAM
from tests.support.learning import applied, corpus, enhanced, files_of, stripped
from tests.support.models import DEV, GOLD, RULE, TRAIN, edit, output
from tests.support.paths import TESTS

pytestmark = pytest.mark.usefixtures("beside_the_model")


def test_a_loaded_model_does_what_it_did_and_is_saved_as_it_was(example_model):
    assert output() == applied(example_model, GOLD)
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


@pytest.mark.parametrize("name", ["format-1", "format-2", "format-3"])
def test_a_stored_model_still_opens(name):
    """Never regenerate one after a release: it stands for the models that people have."""
    model = lg.load_model(TESTS / "models" / name)
    gold = corpus(enhanced, 30, seed=1)
    assert applied(model, stripped(gold)) == gold
    assert any(rule.features_for for rule in model.inspect())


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


def test_a_rule_file_in_place_of_the_model(run, save):
    assert "is run with `rewrite`" in run("apply", save("plain.lg", "a."), DEV).err


def test_a_model_in_place_of_a_rule_file(run):
    assert "is run with `apply`" in run("rewrite", "m", DEV).err


def test_a_model_is_saved_in_the_working_directory(example_model, monkeypatch):
    monkeypatch.chdir("m")
    example_model.save(".")
    assert lg.load_model(".").text == example_model.text


def test_a_newer_model(run):
    Path("m/manifest.json").write_text('{"format": 99}')
    assert run("inspect", "m") == (
        1,
        "",
        "m: format 99 is newer than this program reads\nupgrade logicgraph\n",
    )


def test_saving_replaces_a_model_and_nothing_else(example_model, run, save):
    example_model.save("m")
    save("m/notes.txt", "mine")
    before = files_of("m")
    for path, told in ("m", "notes.txt"), ("m/notes.txt", "a file"), ("no/m", "does not exist"):
        status, _, err = run("learn", TRAIN, "--task", "ud-enhance", "-o", path)
        assert status == 1
        assert told in err
        assert "held-out" not in err
    assert files_of("m") == before


def names_in(path):
    return [file.name for file in folder.files_in(path)]


def add_an_import():
    Path("m/mine.lg").write_text("word(X) :- X[].")
    edit("rules.lg", lambda text: text + 'import "mine.lg".')


def test_the_files_of_a_model_are_those_saved_and_those_imported(example_model, save):
    assert folder.contents(example_model.stored) == files_of("m")
    saved = sorted(files_of("m"))
    save("m/notes.txt", "mine")
    assert names_in("m") == saved
    add_an_import()
    assert names_in("m") == sorted([*saved, "mine.lg"])
    assert names_in(".") == names_in("nowhere") == names_in("m/rules.lg") == []


def test_rules_as_they_were_learned_are_no_loss():
    assert folder.edits_lost("m", None) == folder.edits_lost("nowhere", None) == []


@pytest.mark.parametrize("addition", ["% a note", "rule half:"])
def test_an_edit_would_be_lost(example_model, addition):
    edit("rules.lg", lambda text: text + addition)
    for contents in None, folder.contents(example_model.stored):
        assert folder.edits_lost("m", contents) == ["rules.lg"]


def test_an_edited_model_stays_edited_and_can_be_saved_over_itself():
    add_an_import()
    assert sorted(folder.edits_lost("m", None)) == ["mine.lg", "rules.lg"]
    edited = lg.load_model("m")
    assert folder.edits_lost("m", folder.contents(edited.stored)) == []
    edited.save("copy")
    assert sorted(folder.edits_lost("copy", None)) == ["rules-1.lg", "rules.lg"]
    edit("mine.lg", lambda text: text + " % a later note")
    assert folder.edits_lost("m", folder.contents(edited.stored)) == ["mine.lg"]


@pytest.mark.parametrize(
    ("name", "lost"), [("format-1", ["rules.lg"]), ("format-2", ["rules.lg"]), ("format-3", [])]
)
def test_a_model_without_a_digest_may_have_been_edited(name, lost):
    path = TESTS / "models" / name
    loaded = lg.load_model(path)
    loaded.save("copy")
    assert folder.edits_lost(path, None) == folder.edits_lost("copy", None) == lost
    assert folder.edits_lost(path, folder.contents(loaded.stored)) == []


def test_a_model_with_windows_line_ends_is_the_same_model(example_model):
    before = output()
    for name, content in files_of("m").items():
        if name != "weights.npz":
            Path("m", name).write_bytes(b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n"))
    assert output() == before
    assert folder.edits_lost("m", None) == []
    example_model.save("m")


def test_a_tilde_that_names_no_user_is_part_of_the_name(example_model):
    with pytest.raises(lg.ModelError, match="no such folder"):
        lg.load_model("~no-such-user")
    example_model.save("~no-such-user")
    assert output("~no-such-user") == output()


@pytest.mark.parametrize("name", ["format-1", "format-2", "format-3"])
@pytest.mark.parametrize(
    ("old", "new", "told"),
    [(r"\bH\b", "Head", "rename them back"), (r"rule delete_2\b", "rule mine", "as mine")],
)
def test_a_renamed_rule_or_node_is_refused(name, old, new, told):
    shutil.rmtree("m")
    shutil.copytree(TESTS / "models" / name, "m")
    edit("rules.lg", lambda text: re.sub(old, new, text))
    with pytest.raises(lg.ModelError, match=told):
        lg.load_model("m")


def test_variables_that_change_places_are_refused():
    edit("rules.lg", lambda text: re.sub(r"\b[HD]\b", lambda v: "HD".replace(v[0], ""), text))
    with pytest.raises(lg.ModelError, match="rename them back"):
        lg.load_model("m")


def test_an_edge_may_be_renamed():
    before = output()
    edit("rules.lg", lambda text: text.replace("E1", "Edge"))
    assert output() == before


@pytest.mark.parametrize(
    "statement",
    [
        'lexicon own(W) from "../private.txt".',
        'lexicon own(W) from "{here}/private.txt".',
        'lexicon own(W) from "~/private.txt".',
        'lexicon own(W) from "link.txt".',
        'import "../private.txt".',
        'import "up/private.txt".',
        'import "inner.lg".',
    ],
)
def test_a_model_reads_nothing_outside_its_folder(run, save, statement, monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    save("private.txt", "hidden\twords\n")
    save("m/inner.lg", 'import "inner.lg". import "../private.txt".')
    Path("m/link.txt").symlink_to("../private.txt")
    Path("m/up").symlink_to("..")
    edit("rules.lg", lambda text: text + statement.format(here=Path.cwd()))
    status, out, err = run("apply", "m", DEV)
    assert (status, out) == (1, "")
    assert "outside the model's folder" in err
    assert "hidden" not in err


def test_no_file_of_a_model_is_a_link_to_the_outside():
    for name in files_of("m"):
        Path("m", name).rename(name)
        Path("m", name).symlink_to(f"../{name}")
        with pytest.raises(lg.ModelError, match=f"{name} leads out"):
            lg.load_model("m")
        Path(name).replace(f"m/{name}")


def test_a_model_may_import_the_library_and_be_reached_by_a_link():
    before = output()
    edit("rules.lg", lambda text: text + 'import "graph.lg".')
    Path("link").symlink_to("m")
    assert output("link") == before
