"""Grew's requests find what they find in Grew."""

import pytest

import logicgraph as lg
from tests.support.corpora import cases, conllu
from tests.support.grew import translated

CASES = cases("grew_requests.txt")
CORPUS = conllu("""
    # sent_id = a
    # genre = news
    1 Kim Kim PROPN NNP Number=Sing 2 nsubj _ Case=Gen
    2 eats eat VERB _ Number=Sing|Person=3 0 root
    3 ripe ripe ADJ _ _ 4 amod _ Gloss=mature
    4 pears pear NOUN NNS Number=Plur|Number[psor]=Sing 2 obj

    # sent_id = b
    1 Sam Sam PROPN _ _ 2 nsubj 2:nsubj
    2 likes like VERB _ _ 0 root 0:root
    3 tea tea NOUN _ _ 2 obj 2:obj
    4 Jo Jo PROPN _ Gloss=she 2 conj 4.1:nsubj
    4.1 likes like VERB _ _ _ _ 2:conj
    5 milk milk NOUN _ _ 4 orphan 4.1:obj

    # sent_id = c
    # text = Il va au parc
    1 Il il PRON _ _ 5 expl _ wordform=il
    2 va aller VERB _ _ 0 root
    3-4 au
    3 à à ADP _ ExtPos=ADV 5 case
    4 le le DET _ _ 5 det
    5 parc parc NOUN _ _ 2 obl:arg@loc
""")


@pytest.mark.parametrize("title", CASES)
def test_request(title):
    request, expected = CASES[title]
    pattern = lg.parse_pattern(translated(request))
    nodes = sorted(name for name in pattern.variables if name[0] in "ABCDOVWXYZ")
    found = [
        " ".join(match[node].form or "ROOT" for node in nodes)
        for match in lg.parse(CORPUS).query(pattern)
    ]
    assert sorted(found) == sorted(map(str.strip, expected.split(";") if expected else []))


def test_an_enhanced_edge_beside_a_basic_one_makes_no_tree():
    corpus = lg.parse(conllu("1 a _ _ _ _ 0 root 0:root\n\n1 b _ _ _ _ 0 root"))
    matches = corpus.query(translated("pattern { X [form=a|b] } global { is_tree }"))
    assert [match["X"].form for match in matches] == ["b"]


@pytest.mark.parametrize(
    ("request_", "pattern"),
    [
        ("pattern { V [upos=VERB]; V -[1=obl]-> N }", "V[upos=VERB] -[obl:*]-> N"),
        ("pattern { V -[1=obl, 2=agent]-> N }", "V -[obl:agent]-> N"),
        ('pattern { X [form=re".*ing"] }', "X[form=/ing$/]"),
        ("pattern { X -[obj]-> Y; Y.lemma = it }", "X -[obj]-> Y[lemma=it]"),
        ("pattern { X [upos=A]; X [lemma=b] }", "X[upos=A, lemma=b]"),
        ("pattern { X [Gloss=a] }", "{ X[misc.Gloss=a] } or { X[Gloss=a] }"),
        ("pattern { X [SpaceAfter=No] }", "X[misc.SpaceAfter=No]"),
    ],
)
def test_notation(request_, pattern):
    assert lg.translate(request_, enhanced=False).text == pattern + "\n"
