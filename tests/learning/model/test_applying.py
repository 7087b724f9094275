"""Applying a model, and the record of its edits."""

import csv
import re
import subprocess
import sys
from pathlib import Path

import pytest

import logicgraph as lg
from logicgraph.formats.conllu import lines
from tests.support.commands import PROGRAM
from tests.support.learning import applied
from tests.support.models import DEV, GOLD, TRAIN, edit, output

pytestmark = pytest.mark.usefixtures("beside_the_model")


def test_applying_imports_no_scikit_learn():
    command = [sys.executable, "-X", "importtime", *PROGRAM[1:], "apply", "m", DEV]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert result.stdout == output()
    assert "numpy" in result.stderr
    assert "sklearn" not in result.stderr


def test_a_corpus_with_phead_is_converted_first(run, save):
    save("a.conllx", "1\tHush\t_\t_\t_\t_\t0\troot\t0\troot\n\n")
    assert "convert --to conllu" in run("apply", "m", "a.conllx").err
    assert run("convert", "a.conllx", "--to", "conllu", "-o", "a.conllu").status == 0
    assert run("apply", "m", "a.conllu").status == 0


def test_apply_takes_the_parses_from_the_input(run, save):
    text = save("text.conllu", re.sub(r"(?m)^(\d+\t[^\t]*).*", r"\1" + "\t_" * 8, GOLD))
    assert run("apply", "m", text, "--input", DEV) == (0, output(), "")
    status, _, err = run("apply", "m", text, "--input", TRAIN, "-o", "out", "--record", "edits")
    assert status == 1
    assert "do not pair up" in err
    assert sorted(map(str, Path().iterdir())) == ["m", "text.conllu"]


def test_the_record_tells_each_edit_however_the_corpus_is_cut(example_model, run, monkeypatch):
    edits = example_model.edits(lg.read(DEV))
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


@pytest.mark.filterwarnings("ignore:no word of the corpus has")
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
def test_no_edit_is_made_below_the_confidence(example_model, run, confidence):
    everything, sure = (example_model.edits(lg.read(DEV), confidence=c) for c in (0, confidence))
    assert sure["confidence"].min() >= confidence
    assert (len(sure) < len(everything)) == (everything["confidence"].min() < confidence)
    expected = applied(example_model, GOLD, confidence=confidence)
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
