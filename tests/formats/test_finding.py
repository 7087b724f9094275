"""Which files a folder stands for."""

from pathlib import Path

import pytest

import logicgraph as lg
from logicgraph.errors import JoinWarning
from logicgraph.formats.finding import corpus_files

pytestmark = pytest.mark.filterwarnings("error")
CONLL_2009 = "1 Go go go VB VB _ _ 0 0 ROOT ROOT Y go.01 _\n\n".replace(" ", "\t")


def names(folder):
    return [Path(path).name for path in corpus_files([str(folder)])]


def test_the_suffixes_of_ontonotes_are_found(save, tmp_path):
    expected = ["a.v4_auto_conll", "b.v9_gold_conll", "c.auto_skel", "d.v9_gold_parse_conll"]
    for name in expected:
        save(name, "")
    assert names(tmp_path) == expected


def test_a_document_counts_once(save, tmp_path):
    for name in "a.v4_auto_conll", "a.v4_gold_conll", "a.v4_gold_skel":
        save(name, "")
    with pytest.warns(JoinWarning, match="further versions of a document are left out: 2"):
        assert names(tmp_path) == ["a.v4_gold_conll"]


def test_columns_in_a_text_file_are_read_or_told_of(save, tmp_path):
    save("train.txt", CONLL_2009)
    save("README.txt", "1 corpus")
    assert len(lg.read(tmp_path).query("P[type=predicate]")) == 1
    save("a.mrg", "(S (VB Go))")
    with pytest.warns(JoinWarning, match=r"left out: 1, the first being .*train\.txt"):
        assert names(tmp_path) == ["a.mrg"]


def test_a_stand_off_text_raises_no_alarm(save, tmp_path):
    save("a.txt", CONLL_2009)
    save("a.ann", "")
    assert names(tmp_path) == ["a.ann"]
