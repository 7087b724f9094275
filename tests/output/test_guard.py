"""No output destroys what the run has read, unless it is forced to."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import logicgraph as lg
from logicgraph.output import copies
from tests.support.commands import AGENT, DEV, PROGRAM, TRAIN, snapshot
from tests.support.paths import TESTS

FILES = {
    "main.lg": 'import "sub/part.lg".\nrule r: X[], pet(X.lemma) => X.misc.Pet = yes.\n',
    "sub/part.lg": 'lexicon pet(Lemma) from "pets.tsv".\nforbid two: V -[obj]-> A, V -[obj]-> B.\n',
    "sub/pets.tsv": "goat\n",
    "empty.conllu": "",
    "schema.lg": 'import "sub/part.lg".\nforbid other_tag: align(X, Y), X.upos != Y.upos.\n',
    "main.lp": '#include "sub/part.lp".\n',
    "sub/part.lp": "p.\n",
    "bio/dev/annotation.conf": "[entities]\n",
}
RULE_COMMANDS = [
    ["query", "X[]", DEV, "--rules", "main.lg"],
    ["query", "X[]", DEV, "--rules", "main.lg", "--count"],
    ["query", "X[]", DEV, "--rules", "main.lg", "--explain"],
    ["rewrite", "main.lg", DEV],
    ["check", "main.lg", DEV],
    ["compile", "main.lg"],
    ["draw", "main.lg"],
    ["draw", DEV, "--pattern", "X[]", "--rules", "main.lg"],
]
LOSSES = [
    *(
        ([*command, "-o", file], "replace the rules")
        for command in RULE_COMMANDS
        for file in ("./main.lg", "sub/part.lg", "sub/pets.tsv")
    ),
    (["diff", DEV, DEV, "--schema", "schema.lg", "-o", "sub/pets.tsv"], "replace the rules"),
    (["solve", "main.lp", DEV, "-o", "sub/part.lp"], "replace the rules"),
    (["apply", "model", DEV, "-o", "model/rules.lg"], "replace the model"),
    (["apply", "model", DEV, "-o", "out", "--record", "model/weights.npz"], "replace the model"),
    (["draw", "model", "-o", "model/manifest.json"], "replace the model"),
    (["query", "X[]", "bio/dev", "-o", "bio/dev/membranes.txt"], "replace the corpus"),
    (["query", "X[]", "bio", "--limit", 1, "-o", "bio/dev/membranes.ptb"], "replace the corpus"),
    (["draw", "bio/dev", "-o", "bio/dev/annotation.conf"], "replace the corpus"),
    (["convert", "bio/dev", "--to", "jsonl", "-o", "bio/dev/membranes.txt"], "replace the corpus"),
    (["query", "X[]", "all.lgi", "-o", "all.lgi"], "names an index"),
    (["query", "X[]", DEV, "-o", "all.lgi"], "names an index"),
    (["query", "X[lemma=goat]", "all.lgi", "-o", DEV], "replace the corpus"),
    (["convert", DEV, "--to", "penn", "-o", DEV], "replace the corpus"),
    (["convert", DEV, "--to", "conllx", "-o", DEV], "replace the corpus"),
    (["rewrite", AGENT, DEV, "--to", "jsonl", "-o", DEV], "replace the corpus"),
    (["rewrite", AGENT, DEV, TRAIN, "-o", DEV], "replace the corpus"),
    (["apply", "model", DEV, "-o", DEV], "replace the corpus"),
    (["apply", "model", DEV, "-o", "./"], "replace the corpus"),
    (["apply", "model", DEV, "--input", "parsed.conllu", "-o", "parsed.conllu"], "the corpus"),
    (["diff", DEV, "parsed.conllu", "-o", "parsed.conllu"], "replace the corpus"),
    (["query", "X[]", DEV, "-o", "link.txt"], "replace the corpus"),
    (["index", DEV, "-o", AGENT], "it is no index"),
    (["query", "X[]", DEV, "-o", TRAIN], "holds a corpus"),
    (["query", "X[]", DEV, "--count", "-o", TRAIN], "holds a corpus"),
    (["query", "X[]", DEV, "--format", "conllu", "-o", "en.test"], "holds a corpus"),
    (["query", "X[]", DEV, "-o", "graphs/animals.csv"], "holds a corpus"),
    (["rewrite", AGENT, "empty.conllu", "-o", AGENT], "replace the rules"),
    (["rewrite", AGENT, "en.train", "en.dev", "-o", "en.dev"], "replace the corpus"),
]


@pytest.fixture(autouse=True)
def project(among_examples_in_small_shards, save):
    for name, text in FILES.items():
        save(name, text)
    shutil.copytree(TESTS / "models/format-2", "model")
    for name in "parsed.conllu", "en.train", "en.dev":
        shutil.copy(DEV, name)
    shutil.copy(TRAIN, "en.test")
    Path("link.txt").symlink_to(DEV)
    lg.index(DEV, "all.lgi")


@pytest.mark.parametrize(("command", "reason"), LOSSES, ids=lambda value: str(value)[:70])
def test_a_loss_is_refused_unless_it_is_forced(command, reason, run):
    before = snapshot()
    status, out, err = run(*command)
    assert (bool(status), out, snapshot()) == (True, "", before)
    assert reason in err
    assert "--force" in err
    assert run(*command, "--force").status == 0
    assert snapshot() != before or command[0] == "apply"


@pytest.mark.parametrize(
    "write",
    [
        lambda **force: lg.read("all.lgi").rewrite(AGENT).write("all.lgi", **force),
        lambda **force: lg.read(DEV).rewrite("main.lg").write("sub/pets.tsv", **force),
        lambda **force: lg.read(DEV).map(lambda shard: shard).write(DEV, "jsonl", **force),
        lambda **force: lg.read(DEV, stream=True).query("X[]").head(1).write(DEV, **force),
        lambda **force: lg.check(DEV, "main.lg").write("sub/part.lg", **force),
        lambda **force: lg.diff(DEV, "parsed.conllu").write(DEV, **force),
        lambda **force: lg.load_model("model").apply(DEV).write("model/task.lg", **force),
        lambda **force: lg.load_model("model").apply(DEV).rewrite(AGENT).write(DEV, **force),
        lambda **force: lg.learn(TRAIN, "ud-enhance").apply(DEV).write(TRAIN, **force),
        lambda **force: lg.cross_validate(TRAIN, "ud-enhance", folds=2).write(TRAIN, **force),
    ],
)
@pytest.mark.filterwarnings("ignore::logicgraph.AnnotationWarning")
def test_the_api_has_the_same_guard(write):
    before = snapshot()
    with pytest.raises(lg.FileError, match="force=True"):
        write()
    assert snapshot() == before
    write(force=True)
    assert snapshot() != before


@pytest.mark.parametrize(
    "arguments",
    [
        [DEV, "-o", DEV],
        [DEV, "-o", "link.txt"],
        [DEV, "--to", "conllu", "-o", DEV],
        [DEV, TRAIN, "-o", "./"],
        ["all.lgi", "-o", DEV],
        ["all.lgi", "-o", "./"],
    ],
)
def test_a_corpus_is_rewritten_in_place_in_its_own_format(arguments, run):
    expected = run("rewrite", AGENT, DEV).out
    assert run("rewrite", AGENT, *arguments).status == 0
    assert Path(DEV).read_text() == expected


@pytest.mark.parametrize("folder", ["bio", "bio/dev", "roles/frames"])
def test_documents_of_several_files_are_rewritten_in_place(folder, run, save):
    save("none.lg", "")
    before = snapshot()
    assert run("rewrite", "none.lg", folder, "-o", folder).status == 0
    assert snapshot() == before


def test_a_change_since_the_reading_is_not_lost():
    rewritten = lg.read(DEV).rewrite(AGENT)
    Path(DEV).chmod(0o600)
    rewritten.write(DEV)
    rewritten.write(DEV)
    Path(DEV).write_text(edited := Path(DEV).read_text().replace("goat", "gnu"))
    with pytest.raises(lg.FileError, match="has changed since it was read"):
        rewritten.write(DEV)
    assert Path(DEV).read_text() == edited


def test_another_corpus_in_place_is_a_change_like_any_other():
    old = lg.read(DEV)
    lg.read(DEV).rewrite(AGENT).write(DEV)
    with pytest.raises(lg.FileError, match="has changed since it was read"):
        old.write(DEV)


def test_a_loaded_index_writes_only_the_files_that_it_held():
    corpus, before = lg.read("all.lgi"), Path(TRAIN).read_bytes()
    lg.index([DEV, TRAIN], "all.lgi")
    corpus.write("./")
    assert Path(TRAIN).read_bytes() == before


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_folder_with_a_link_and_a_bare_header_is_rewritten_in_place(link, run, save):
    header = save("c/header.mrg", "*x* Copyright *x*\n")
    link(save("c/b.mrg", "(S (NN owls))\n"), "c/a.mrg")
    save("r.lg", "rule r: X[form=owls] => X.form = bats.")
    assert run("rewrite", "r.lg", "c", "-o", "c/").status == 0
    assert {Path("c", name).read_text() for name in ("a.mrg", "b.mrg")} == {"(S (NN bats))\n"}
    assert header.read_text() == "*x* Copyright *x*\n"


def test_results_replace_earlier_results_whatever_their_name(run):
    command = "query", "X[]", DEV, "--format", "json", "-o", "found.jsonl"
    assert run(*command).status == run(*command).status == 0


def test_all_the_sentences_of_an_index_do_not_replace_its_source(run):
    assert "replace the corpus" in run("query", "X[]", "all.lgi", "-o", DEV).err


@pytest.mark.parametrize(
    ("corpus", "output"),
    [
        (TRAIN, "found.conllu.gz"),
        (TRAIN, "found.jsonl"),
        (TRAIN, "found/"),
        ("dev.mrg", "found.mrg"),
        ("roles/dev.gold_conll", "found.gold_conll"),
        ("roles/frames/dev.xml", "found.xml"),
        ("graphs/dev.amr", "found.amr"),
    ],
)
def test_sentences_replace_those_of_an_earlier_query(corpus, output, monkeypatch):
    monkeypatch.setattr(copies, "BYTES_AT_ONCE", 300)
    matches = lg.read(corpus, stream=True).query("node(X)")
    assert [matches.sample(3, seed).write(output) for seed in (1, 1, 2)] == [3, 3, 3]


@pytest.mark.parametrize(
    ("old", "new"), [("\tobj\t", "\tiobj\t"), ("# text", "# note = checked\n# text")]
)
@pytest.mark.parametrize(("output", "file"), [("a.conllu", "a.conllu"), ("a/", f"a/{DEV}")])
def test_sentences_do_not_replace_those_that_were_corrected(old, new, output, file):
    matches = lg.read(DEV).query("V -[obj]-> O")
    matches.write(output)
    Path(file).write_text(Path(file).read_text().replace(old, new, 1))
    before = snapshot()
    with pytest.raises(lg.FileError, match="holds a corpus"):
        matches.write(output)
    assert snapshot() == before


def test_sentences_from_a_pipe_replace_only_those_that_they_include(run, monkeypatch):
    statuses = []
    for limit in 2, 2, 9, 2:
        with Path(DEV).open() as piped:
            monkeypatch.setattr(sys, "stdin", piped)
            statuses.append(
                run("query", "V -[obj]-> O", "-", "--limit", limit, "-o", "a.conllu")[0]
            )
    assert statuses == [0, 0, 0, 1]


@pytest.mark.parametrize(
    ("corpus", "output", "warning"),
    [
        ("c", "c/out/", "c/out/x/a.conllu lies in c, and will be read as part of that corpus"),
        ("c/*/*.conllu", "c/", "c/x/a.conllu is left as it was, and c/a.conllu is a copy"),
        ("c", "c/", None),
        ("c/x/a.conllu", "./", None),
    ],
)
def test_copies_within_the_corpus_get_a_warning(corpus, output, warning, run, save):
    save("c/x/a.conllu", Path(DEV).read_text())
    status, _, err = run("rewrite", AGENT, corpus, "-o", output)
    assert status == 0
    assert warning in err if warning else "warning" not in err


def test_the_shell_cannot_add_the_output_to_an_input():
    before = snapshot()
    with Path(DEV).open("a") as corpus:
        command = [*PROGRAM, "query", "X[]", DEV]
        result = subprocess.run(command, stdout=corpus, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, snapshot()) == (1, before)
    assert "is redirected to this file" in result.stderr


def test_the_record_may_go_in_the_new_folder(run):
    assert run("apply", "model", DEV, "-o", "out/", "--record", "out/edits.tsv").status == 0
    assert {path.name for path in Path("out").iterdir()} == {DEV, "edits.tsv"}


def test_a_change_during_the_run_is_not_lost():
    def edit(*_):
        Path("new").write_text("edited")
        Path("new").replace(DEV)

    with pytest.raises(lg.FileError, match="has changed since it was read"):
        lg.read(DEV, stream=True, on_progress=edit).write(DEV)
    assert Path(DEV).read_text() == "edited"


def test_inputs_are_known_from_another_working_directory(monkeypatch):
    matches = lg.read(DEV).query("X[]", "main.lg")
    monkeypatch.chdir("sub")
    for name in f"../{DEV}", "pets.tsv":
        with pytest.raises(lg.FileError, match="would replace"):
            matches.write(name)
    assert matches.write(DEV) == len(matches)


@pytest.mark.parametrize(("command", "status"), [(["query", "X[]"], 1), (["rewrite", AGENT], 0)])
def test_standard_input_is_known_by_its_file(command, status):
    with Path(DEV).open() as corpus:
        result = subprocess.run([*PROGRAM, *command, "-", "-o", DEV], stdin=corpus, check=False)
    assert (result.returncode, len(lg.read(DEV))) == (status, 15)


def test_a_model_is_learned_anew_unless_its_rules_were_edited(run):
    learn, rules = ["learn", TRAIN, "--task", "ud-enhance", "-o", "new"], Path("new/rules.lg")
    assert run(*learn, "--preset", "quick").status == run(*learn).status == 0
    learned = rules.read_text()
    rules.write_text(learned + "% checked\n")
    before = snapshot()
    status, _, err = run(*learn)
    assert (status, snapshot()) == (1, before)
    assert err.startswith("new/rules.lg: ")
    assert "edits would be lost" in err
    with pytest.raises(lg.ModelError, match="edits would be lost"):
        lg.load_model("model").save("new")
    assert run(*learn, "--force").status == 0
    assert rules.read_text() == learned


def test_forcing_a_model_deletes_no_other_file(save):
    save("model/notes.txt", "mine")
    model = lg.load_model(TESTS / "models/format-1")
    with pytest.raises(lg.ModelError, match=r"notes\.txt, which is no part of a model"):
        model.save("model")
    model.save("model", force=True)
    model.save("fresh")
    assert set(os.listdir("model")) == {*os.listdir("fresh"), "notes.txt"}  # noqa: PTH208
