"""Nodes in Python."""

import warnings
from pathlib import Path

import pytest

import logicgraph as lg

OWLS = (
    "1\tTom\tTom\tPROPN\t_\t_\t3\tnmod\t_\tEntity=(e1-animal-3(e2-person-1)|SpaceAfter=No\n"
    "2\t's\t's\tPART\t_\t_\t1\tcase\t_\t_\n"
    "3\towls\towl\tNOUN\t_\tNumber=Plur\t4\tnsubj\t_\tEntity=e1)\n"
    "4\thunt\thunt\tVERB\t_\t_\t0\troot\t_\t_\n"
    "4.1\tmice\tmouse\tNOUN\t_\t_\t_\t_\t4:obj\tEntity=(e3-animal-1)\n\n"
)


@pytest.mark.parametrize("scope", ["sentence", "document"])
def test_a_mention_has_a_text_and_words(scope: str) -> None:
    mentions = lg.parse(OWLS, scope=scope).query("M[type=entity]")
    words = ([word.form for word in match["M"].words] for match in mentions)
    assert dict(zip(mentions.to_polars()["M"], words, strict=True)) == {
        "Tom's owls": ["Tom", "'s", "owls"],
        "Tom": ["Tom"],
        "mice": [],
    }


@pytest.mark.parametrize("stream", [False, True])
def test_a_name_that_the_corpus_lacks_warns(tmp_path: Path, stream: bool) -> None:
    (tmp_path / "a.conllu").write_text(OWLS)
    (tmp_path / "b.jsonl").write_text(lg.parse(OWLS.replace("Number", "Case")).to_text("jsonl"))
    corpus = lg.read(tmp_path / "a.conllu", tmp_path / "b.jsonl", stream=stream)
    for word in corpus[0].words[3], next(iter(corpus.query("V[upos=VERB]")))["V"]:
        for name, meant in ("deprel", "edge.label"), ("parent", "head"), ("lema", "lemma"):
            with pytest.warns(lg.SpellingWarning, match=f"{name} .* did you mean {meant}"):
                assert getattr(word, name) is None
        with warnings.catch_warnings(action="error"):
            assert (word.Number, word.Case, word.xpos, word.feats, word["lema"]) == (None,) * 5


def test_an_attribute_that_rules_add_is_known() -> None:
    corpus = lg.parse(OWLS)
    with pytest.warns(lg.SpellingWarning, match="Mood occurs nowhere"):
        assert corpus[0].words[0].Mood is None
    marked = corpus.rewrite(lg.parse_rules('rule m: V[upos=VERB] => V.Mood = "Ind".'))
    with warnings.catch_warnings(action="error"):
        assert [word.Mood for word in marked[0]] == [None, None, None, "Ind"]


def test_a_subtree_is_in_order_and_ends_in_a_cycle():
    (phrase,) = lg.parse("(S (NP (DT the) (NN goat)) (VB ate))").query("P[NP]")
    assert [node["form"] or node.label for node in phrase["P"].subtree] == ["NP", "the", "goat"]
    (match,) = lg.parse("source,target\nz,a\na,b\nb,c\nc,a\n").query("X[form=b]")
    assert [node.form for node in match["X"].subtree] == ["a", "b", "c"]
