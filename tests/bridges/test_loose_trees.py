"""Trees that are written loosely reach NLTK with all their words."""

import pytest

import logicgraph as lg

pytest.importorskip("nltk")


def test_bracketed_and_escaped_words():
    corpus = lg.parse("(S (NN (rain)))\n(S (X :\\)))", "penn")
    assert [tree.leaves() for tree in lg.to_nltk(corpus)] == [["rain"], [":\\)"]]
