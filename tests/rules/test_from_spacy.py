"""The shipped converter from spaCy's English labels to UD."""

import logicgraph as lg
from tests.support.corpora import conllu

CONVERTER = "ud/from-spacy.lg"


def test_content_words_become_heads():
    parse = conllu("""
        1 She she PRON PRP _ 2 nsubj
        2 is be AUX VBZ _ 0 root
        3 a a DET DT _ 4 det
        4 friend friend NOUN NN _ 2 attr
        5 of of ADP IN _ 4 prep
        6 cats cat NOUN NNS _ 5 pobj
        7 and and CCONJ CC _ 6 cc
        8 dogs dog NOUN NNS _ 6 conj""")
    rows = lg.parse(parse).rewrite(CONVERTER).to_text().strip().split("\n")
    assert [":".join(row.split("\t")[6:8]) for row in rows] == [
        *("4:nsubj", "4:cop", "4:det", "0:root"),
        *("6:case", "4:nmod", "8:cc", "6:conj"),
    ]


def test_its_score_on_real_parses(shared_data):
    converted = lg.read(shared_data / "spacy-ewt/dev.conllu").rewrite(CONVERTER)
    assert lg.evaluate(shared_data / "ud-ewt/dev.conllu", converted, "convert")["las"].f1 > 80
