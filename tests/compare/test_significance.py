"""Scores by label, and the comparison of two systems."""

import json
import re
from itertools import product

import numpy as np
import pytest

import logicgraph as lg
from logicgraph.compare import significance
from logicgraph.compare.significance import p_value
from logicgraph.formats.conllu import lines
from tests.support.corpora import conllu


def sentences(*labels):
    return "".join(conllu(f"1 a _ _ _ _ 0 root\n2 b _ _ _ _ 1 {label}") for label in labels)


GOLD = sentences(*["obj"] * 12, "obl", "obl")
GOOD = sentences(*["obj"] * 12, "obl", "[/x]")
BAD = sentences(*["obl"] * 14)


@pytest.fixture
def evaluated(run, save):
    def evaluated(*options):
        files = save("gold.conllu", GOLD), save("good.conllu", GOOD)
        status, out, err = run("eval", *files, "--task", "convert", *options)
        assert (status, err) == (0, "")
        return out

    return evaluated


def test_labels_come_after_their_metric_and_add_up_to_it():
    table = lg.score_table(lg.parse(GOLD), lg.parse(GOOD), "convert", by_label=True)
    assert table.select("metric", "label", "correct", "system", "gold").rows() == [
        ("las", None, 27, 28, 28),
        ("las", "root", 14, 14, 14),
        ("las", "obj", 12, 12, 12),
        ("las", "obl", 1, 1, 2),
        ("las", "[/x]", 0, 1, 0),
        ("uas", None, 28, 28, 28),
    ]


@pytest.mark.parametrize("texts", [(GOLD, GOOD), ("", "")], ids=["some", "empty"])
def test_the_table_agrees_with_evaluate(texts):
    table = lg.score_table(*map(lg.parse, texts), "convert")
    scores = lg.evaluate(*map(lg.parse, texts), "convert")
    assert table.select("metric", "f1").rows() == [(name, s.f1) for name, s in scores.items()]


def test_json(evaluated):
    plain = json.loads(evaluated("--json"))
    assert plain["uas"] == {"precision": 100, "recall": 100, "f1": 100}
    labelled = json.loads(evaluated("--json", "--by-label"))
    assert labelled["las"]["f1"] == plain["las"]["f1"]
    assert labelled["las"]["labels"]["obl"]["recall"] == 50
    assert labelled["uas"]["labels"] == {}


def test_the_printed_table(evaluated):
    assert evaluated().split("\n")[:2] == [
        "metric  precision     recall         f1",
        "las         96.43      96.43      96.43",
    ]
    assert re.search(r"\nlas +\[/x\] +0.00 +0.00 +0.00 +0 +1 +0\n", evaluated("--by-label"))


def test_against_another_system_however_the_corpora_are_cut(evaluated, save, monkeypatch):
    options = "--against", save("bad.conllu", BAD), "--json", "--by-label"
    scores = json.loads(evaluated(*options))
    assert scores["las"]["other_f1"] == pytest.approx(100 * 16 / 28)
    assert scores["las"]["p"] < 0.01
    assert scores["las"]["labels"]["obj"]["p"] < 0.01
    assert scores["uas"]["p"] == scores["las"]["labels"]["root"]["p"] == 1
    assert json.loads(evaluated(*options, "--seed", 1)) != scores
    monkeypatch.setattr(lines, "SHARD_BYTES", 100)
    assert json.loads(evaluated(*options)) == scores


def test_the_other_system_must_pair_up_too():
    with pytest.raises(lg.CorpusError, match="do not pair up"):
        lg.score_table(lg.parse(GOLD), lg.parse(GOOD), "convert", against=lg.parse(sentences("a")))


@pytest.mark.parametrize("seed", range(6))
def test_p_is_near_that_of_all_swaps(seed, monkeypatch):
    monkeypatch.setattr(significance, "MOST_SWAPS", 5000)
    counts = np.random.default_rng(seed).integers(4, size=(2, 8, 2)).cumsum(axis=2)

    def difference(swaps):
        sides = (counts[sides, range(8)].sum(axis=0) for sides in (swaps, 1 - swaps))
        first, second = (2 * correct / (system + 30) for correct, system in sides)
        return round(abs(first - second), 10)

    differences = [difference(np.array(swaps)) for swaps in product([0, 1], repeat=8)]
    exact = np.mean(np.array(differences) >= differences[0])
    assert p_value(*counts, 30, 10_000, seed) == pytest.approx(exact, abs=0.02)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_two_systems_are_scored_on_all_of_the_gold():
    sentences = [f"# sent_id = {form}\n1\t{form}\t_\t_\t_\t_\t0\troot\t_\t_\n\n" for form in "abc"]
    gold, part = lg.parse("".join(sentences)), lg.parse("".join(sentences[1:]))
    assert lg.score_table(gold, part, "convert", against=part)["gold"].to_list() == [3, 3]
    table = lg.score_table(gold, gold, "convert", against=part)
    assert table.select("f1", "other_f1").rows() == [(100, 80)] * 2
