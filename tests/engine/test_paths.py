"""Paths in long graphs."""

import random

import pytest

import logicgraph as lg
from logicgraph.engine.columnar import bindings, steps
from tests.support.corpora import conllu, random_corpus

UNREACHED = "W[], not _[type=root] -[type=enhanced]->> W"


@pytest.mark.parametrize("last", ["1999:x", "1998:x|1999:x"], ids=["tree", "no tree"])
def test_a_long_chain_is_searched_from_its_root(last, monkeypatch):
    """From each word upwards there would be two million pairs."""
    sizes, allow = [], bindings.Bindings.allow
    monkeypatch.setattr(bindings.Bindings, "allow", lambda *a: sizes.append(a[1]) or allow(*a))
    lines = [f"{n} w _ _ _ _ _ _ {n - 1}:x" for n in range(1, 2000)]
    text = conllu("\n".join([*lines, f"2000 w _ _ _ _ _ _ {last}", "2001 apart"]))
    assert [match["W"].form for match in lg.parse(text).query(UNREACHED)] == ["apart"]
    assert max(sizes) < 10_000


@pytest.mark.parametrize("seed", range(5))
def test_walking_down_finds_the_pairs_that_walking_up_does(seed, monkeypatch):
    corpus = lg.parse(random_corpus(random.Random(seed), 20))
    pattern = "A[], B[], not A -[type=enhanced]->> B"
    upwards = len(corpus.query(pattern))
    monkeypatch.setattr(steps, "MANY_BELOW", 0)
    assert len(corpus.query(pattern)) == upwards < len(corpus.query("A[], B[]"))
