"""Trees that are written loosely reach NLTK with all their words."""

import pytest

import logicgraph as lg

pytest.importorskip("nltk")


def test_bracketed_and_escaped_words():
    corpora = (lg.parse(text, "penn") for text in ("(S (NN (rain)))", "(S (X :\\)))"))
    leaves = [tree.leaves() for corpus in corpora for tree in lg.to_nltk(corpus)]
    assert leaves == [["rain"], [":\\)"]]
