"""Pictures as tikz-dependency and forest."""

import random
import re

import pytest

import logicgraph as lg
from logicgraph.view.pictures.latex import escaped
from tests.support.corpora import conllu, random_corpus
from tests.support.paths import EXAMPLES

OTTERS = conllu("""
    1 Otters otter NOUN _ _ 2 nsubj 2:nsubj|4:nsubj
    2 swim swim VERB _ _ 0 root 0:root
    3 and and CCONJ _ _ 4 cc 4:cc
    4 dive dive VERB _ _ 2 conj 2:conj
""")
NAMED = "# global.Entity = eid-etype\n" + conllu("1 Otters _ NOUN _ _ 0 root _ Entity=(e1-animal)")
TRACE = "(S (NP-SBJ-1 (DT The) (NN net)) (VP (VBN torn) (NP (-NONE- *-1))))"
DEPEDGE = re.compile(r"\\depedge\[(edge below)?.*?\]\{(\d+)\}\{(\d+)\}\{(.*)\}")


def latex(subject):
    return lg.draw(subject, limit=None).to_latex()


def test_dependencies_stand_above_and_enhanced_ones_below():
    text = latex(lg.parse(OTTERS))
    assert r"Otters \& swim \& and \& dive \\" in text
    assert re.search(r"\\deproot\[.*\]\{2\}\{root\}", text)
    assert DEPEDGE.findall(text) == [
        ("", "2", "1", "nsubj"),
        ("", "4", "3", "cc"),
        ("", "2", "4", "conj"),
        ("edge below", "4", "1", "nsubj"),
    ]


@pytest.mark.parametrize("seed", range(4))
def test_each_dependency_is_drawn_once(seed):
    sentence = lg.parse(random_corpus(random.Random(seed), sentences=1))
    text = latex(sentence)
    forms = [None, *re.split(r" \\&\S* ", re.search(r"\n    (.*) \\\\", text)[1])]
    drawn = [
        (forms[int(head)], forms[int(word)], label)
        for below, head, word, label in DEPEDGE.findall(text)
        if not below and forms[int(head)] != "root"
    ]
    edges = sentence.query("E: H -> D").to_polars().select("H", "D", "E").rows()
    assert sorted(drawn) == sorted(tuple(map(escaped, edge)) for edge in edges)


def test_a_phrase_tree_is_a_forest_with_an_arrow_for_its_trace():
    text = latex(lg.parse(TRACE, "penn"))
    brackets = re.sub(r"\\footnotesize|, tier=word, name=\w+|[{}]", "", text)
    tree = "[S [NP-SBJ [ DT [The]] [ NN [net]]] [VP [ VBN [torn]] [NP [ -NONE- [*]]]]]"
    assert tree in " ".join(brackets.split())
    assert re.search(r"\(word0.west .* \(bar0\) .*\(word1.east", text)
    assert re.search(r"\\draw\[->.*word3.south.*\{antecedent\}.*bar0.south", text)


def test_a_role_ends_at_a_bar_under_its_words():
    text = lg.draw(lg.read(EXAMPLES / "roles" / "train.gold_conll"), 1).to_latex()
    assert re.search(r"\(word2.west .* \(bar0\) \{buy.01\}", text)
    bar = re.search(r"\(word4.west .* \((bar\d)\) .*\(word6.east", text)[1]
    assert re.search(rf"bar0.south.*\{{ARG2\}}.*{bar}.south", text)


@pytest.mark.parametrize(
    ("form", "written"),
    [
        ("R&D", r"R\symbol{38}D"),
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("5%", r"5\%"),
        ("[sic]", "{[}sic]"),
        ("^^M", r"\textasciicircum{}\textasciicircum{}M"),
    ],
)
def test_a_word_stays_text(form, written):
    assert rf"    {written} \\" in latex(lg.parse(f"1\t{form}\t_\t_\t_\t_\t0\troot\t_\t_\n\n"))
    assert f"[{{{written}}}, tier=word" in latex(lg.parse(f"(S (NN {form}))", "penn"))


def test_a_title_stays_in_its_comment():
    line = '{"graph": {"sent_id": "a\\n\\\\input{x}"}, "nodes": [{"id": "n"}], "edges": []}\n'
    assert latex(lg.parse(line, "jsonl")).startswith("% a \\input{x}\n")


def test_an_edge_without_a_label_has_no_empty_bubble():
    assert "hide label" in latex(lg.parse("source,target\na,b\n", "csv"))
    assert "hide label" not in latex(lg.parse(OTTERS))


def test_a_bar_is_as_wide_as_its_words_and_not_their_tags():
    text = latex(lg.parse(NAMED).query("E[type=entity]"))
    assert re.search(r"\\draw \(\\wordref\{1\}\{1\}.west .*\\wordref\{1\}\{1\}.east", text)


def test_the_suffix_chooses_latex(tmp_path):
    pictures = lg.draw(lg.parse(OTTERS))
    pictures.write(tmp_path / "otters.tex")
    assert (tmp_path / "otters.tex").read_text() == pictures.to_latex()
