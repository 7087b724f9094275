"""Queries without a corpus."""

import random

import networkx
import polars as pl
import pytest

import logicgraph as lg
from logicgraph.engine.registry import NAMES

ROADS = """
road(ayr, bath, 2). road(bath, cork, 10.5). road(cork, bath, 1).
way(A, B) :- road(A, B, _).
way(A, C) :- way(A, B), road(B, C, _).
word(W) :- X[], W = X.form.
"""


@pytest.fixture
def roads(tmp_path):
    (path := tmp_path / "roads.lg").write_text(ROADS)
    return path


@pytest.mark.parametrize("engine", NAMES)
def test_a_table_has_only_the_variables(roads, engine):
    found = lg.query(
        "way(ayr, B), not road(ayr, B, _), N = sum(K) { road(_, B, K) }", roads, engine
    )
    assert found.to_polars("upper(B)").to_dicts() == [{"B": "cork", "N": 10.5, "upper(B)": "CORK"}]


def test_matches_can_be_counted_grouped_and_drawn_from(roads):
    found = lg.query("way(A, B)", roads)
    assert len(found) == 6 and dict(next(iter(found))) == {"A": "ayr", "B": "bath"}
    assert found.group_by("B").rows() == [("bath", 3), ("cork", 3)]
    assert found.head(2).to_polars().shape == found.sample(2).to_polars().shape == (2, 2)


def test_choices_need_no_corpus():
    rules = lg.parse_rules(
        "maybe take(N) :- size(N). maximize N: take(N).", facts={"size": [-1, 2]}
    )
    assert lg.query("take(N)", rules).to_polars().rows() == [(2,)]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [("X[]", "1:1: the pattern looks"), ("word(W)", "5:1: this clause looks")],
)
def test_a_pattern_that_needs_a_corpus_is_refused(roads, pattern, message):
    with pytest.raises(lg.CorpusError, match=message):
        lg.query(pattern, roads)


def test_there_are_no_sentences_to_write(roads, tmp_path):
    with pytest.raises(lg.CorpusError, match="has no sentences"):
        lg.query("way(A, B)", roads).write(tmp_path / "out.conllu")


def test_a_proof_names_the_facts_of_a_frame():
    rules = lg.parse_rules("old(P) :- age(P, N), N > 70.", facts={"age": {"ada": 71, "bo": 3}})
    (proof,) = lg.why(None, "old(P)", rules)
    assert str(proof).splitlines()[:2] == ["match: P=ada", "└─ old(ada)  (<rules>:1)"]
    assert "age(ada, 71)  (<facts>:1)" in str(proof)


def test_a_proof_shows_the_cells_that_were_not_asked_about():
    rules = lg.parse_rules("known(P) :- age(P, _).", facts={"age": {"ada": 71, "bo": None}})
    ada, bo = map(str, lg.why(None, "known(P)", rules))
    assert "age(ada, 71)" in ada and 'age(bo, "<null>")' in bo


@pytest.mark.parametrize("seed", range(3))
def test_reachability_in_a_random_frame(seed):
    chance = random.Random(seed)
    edges = [(chance.randrange(15), chance.randrange(15), 1) for _ in range(25)]
    text = "path(A, B) :- edge(A, B, _). path(A, C) :- path(A, B), edge(B, C, _)."
    rules = lg.parse_rules(text, facts={"edge": pl.DataFrame(edges, orient="row")})
    closure = networkx.transitive_closure(networkx.DiGraph([edge[:2] for edge in edges]))
    assert sorted(lg.query("path(A, B)", rules).to_polars().rows()) == sorted(closure.edges)


@pytest.mark.parametrize(
    ("pattern", "options", "printed"),
    [
        ("road(A, bath, N)", [], "A     N\nayr   2\ncork  1\n"),
        ("road(A, bath, N)", ["--format", "csv", "--limit", 1], "A,N\nayr,2\n"),
        ("way(ayr, cork)", [], "true\n"),
        ("way(cork, ayr)", [], "false\n"),
    ],
)
def test_the_command_needs_no_corpus(run, roads, pattern, options, printed):
    assert tuple(run("query", pattern, "--rules", roads, *options))[:2] == (0, printed)
