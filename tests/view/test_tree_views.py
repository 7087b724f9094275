"""How phrases are shown."""

import json
import shutil
import subprocess

import numpy as np
import pytest

import logicgraph as lg
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.rewriting.choose import Occurrences
from logicgraph.view.text.edits import EditLog

TREE = (
    "(S (NP-1 (DT The) (JJ old) (JJ grey) (NN barn) (NN owl)) (VP (VBN seen) (NP (-NONE- *-1))))\n"
)
INDENTED = "\n( (S (NP (NNS bats))\n     (, ,)\n     (VP (VBP fly))\n     (, ,)\n     (. .)))\n\n"


@pytest.fixture
def trees(save, monkeypatch):
    monkeypatch.chdir(save("a.mrg", TREE).parent)
    return "a.mrg"


def test_a_phrase_is_marked_around_its_words(run, trees):
    out = run("query", "A[VP] -> B[NP], C[form=owl]", trees).out
    assert out == "a.mrg:1  The old grey barn [C owl] [A:VP seen [B:NP *]]\n"


def test_a_table_gives_label_words_and_span(run, trees):
    rows = json.loads(run("query", "A[NP]", trees, "--format", "json").out)
    cells = [(row["A"], row["A.id"]) for row in rows]
    assert cells == [("(NP The old grey barn owl)", "1-5"), ("(NP *)", "6.1-6.1")]


def test_a_match_knows_the_words_of_a_phrase():
    (match,) = lg.parse(TREE, "penn").query("A[S] -> B[VP]")
    assert repr(match["A"]) == "<Node 1-6.1 (S The old … owl seen)>"
    assert [word.form for word in match["B"].words] == ["seen"]


def test_every_node_has_an_id_of_its_own():
    corpus = lg.parse("(S (-NONE- *) (VP (VP (VP (VB go)))))", "penn")
    ids = [match["A"].id for match in corpus.query("A[type=*]")]
    assert ids == ["0.1-1", "0.1", "1-1", "1-1#2", "1-1#3", "1"]


def test_a_proof_names_phrases(run, trees):
    out = run("why", "A[VP] -> W[type=word]", trees).out
    assert "match: A=(VP seen)/6-6.1, W=seen/6" in out


def test_a_proof_gives_the_ends_of_a_long_path(run, save):
    deep = save("deep.mrg", "(S " + "(VP (VB go) " * 5000 + "(NN x)" + ")" * 5001)
    out = run("why", "A[S] ->> B[xpos=NN]", deep).out
    assert "… 4,961 more edges" in out
    assert out.count(" -> ") == 40
    assert out.rstrip().endswith("-> x/5001")


def test_a_proof_says_where_a_node_has_moved(run, save, trees):
    rules = save("r.lg", "rule r: A[VP] -> B[NP] => move B first in A.")
    assert "=> move (NP *)/6.1-6.1 first in (VP seen)/6-6.1" in run("why", rules, trees).out


@pytest.mark.parametrize(
    ("action", "logged"),
    [
        ("excise B", "excise (NP *)/6.1-6.1"),
        ("move B before W", "move (NP *)/6.1-6.1 before seen/6"),
        ("wrap W to B in N[X]", "wrap seen/6 to (NP *)/6.1-6.1 in N[type=phrase, X]"),
    ],
)
def test_the_edit_log_names_phrases(action, logged):
    (rule,) = lg.parse_rules(f"rule r: W[form=seen] < B[NP] => {action}.").program.steps
    (shard,) = lg.parse(TREE, "penn").shards
    log = EditLog()
    log.add(Occurrences(rule, Columnar(shard).answers(rule.pattern)), np.ones(1))
    assert log.take()["edit"].to_list() == [logged]


def test_the_diff_of_other_formats_lists_facts(run, save, trees):
    rules = save("r.lg", 'rule r: A[VP] => A.label = "X".')
    out = run("rewrite", rules, trees, "--diff", "--to", "asp").out
    assert "\n-6-6.1\tlabel=VP\ttype=phrase\n+6-6.1\tlabel=X\ttype=phrase\n" in out


def test_violations_come_file_by_file(run, save, trees):
    save("b.mrg", TREE)
    save("a.mrg", "\n" + TREE)
    out = run("check", save("f.lg", "forbid f: A[VP]."), "a.mrg", "b.mrg").out
    assert [line[:7] for line in out.splitlines()] == ["a.mrg:2", "b.mrg:1"]


def test_a_merge_is_indented_by_phrase(run, save, trees):
    out = run("diff", save("b.mrg", "(S (NP (NN tea)))"), save("c.mrg", "(S (NX (NN tea)))")).out
    assert out.splitlines()[1:4] == [
        "    1-1  S",
        "~ 1-1#2    NP     phrase=[-NP-]{+NX+}",
        "      1      tea",
    ]


@pytest.mark.skipif(not shutil.which("patch"), reason="there is no patch")
def test_the_diff_of_a_rewrite_patches_each_file(run, save, trees):
    paths = [save("a.mrg", TREE * 2), save("b.mrg", INDENTED * 3), save("c.mrg", INDENTED)]
    rule = "rule r: S[S] -> V[VP] => add N[form=too, xpos=RB] after V, add S -[type=child]-> N."
    rules, names = save("r.lg", rule), [path.name for path in paths]
    expected, diff = (run("rewrite", rules, *names, *more).out for more in ([], ["--diff"]))
    assert diff.count("\n+     (RB too)") == 4
    assert "\n-     " not in diff
    subprocess.run(["patch", "-p0", "--fuzz=0"], input=diff.encode(), check=True)
    assert "".join(path.read_text() for path in paths) == expected


def test_an_entity_is_marked_at_its_words_and_only_its_sentence_is_shown(run, save):
    save("d.txt", "Owls hoot. Barn owls hunt mice. Bats fly.\n")
    annotations = save("d.ann", "T1\tBird 11 20\tBarn owls\n")
    assert run("query", "A[type=entity]", annotations).out == "d  [A:Bird Barn owls] hunt mice .\n"


TWO_LINES = "(S (NP-SBJ (PRP we))\n   (VP (VBD left)))\n"
POINTERS = "a.mrg 0 1 gold leave leave.01 ----- 0:1-ARG0 1:0-rel\n"


@pytest.mark.parametrize("stems", [["a"], ["z"], ["a", "z"], ["one/a", "two/a"], ["a", "m", "z"]])
def test_trees_with_and_without_pointers_are_written_together(run, save, tmp_path, stems):
    names = {f"{stem}.prop": POINTERS for stem in stems} | {
        f"{s}.mrg": TWO_LINES for s in (*stems, "m")
    }
    for name, text in names.items():
        save(f"in/{name}", text)
    folder, file = tmp_path / "out", tmp_path / "all.mrg"
    for output in f"{folder}/", file:
        assert run("rewrite", "penn/bare.lg", tmp_path / "in", "-o", output).status == 0
    bare = {name: text.replace("-SBJ", "") for name, text in names.items()}
    assert {str(f.relative_to(folder)): f.read_text() for f in folder.rglob("*.*")} == bare
    assert file.read_text() == bare["m.mrg"] * len({*stems, "m"})
    assert run("rewrite", "penn/bare.lg", tmp_path / "in", "--to", "penn").out == file.read_text()
    assert run("convert", tmp_path / "in", "--to", "penn").out == TWO_LINES * len({*stems, "m"})
