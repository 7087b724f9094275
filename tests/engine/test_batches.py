"""Wide searches, and long lists of results, give in batches what they give at once."""

import random

import numpy as np
import pytest

import logicgraph as lg
from logicgraph.engine import answers, limits
from logicgraph.engine.columnar import bindings, solver, steps
from logicgraph.view.text import violations
from tests.support.queries import chain

PATTERNS = [
    "A[], B[], C[]",
    "A[], B[], _[] << B",
    "A[], N = count { A << B, B << _ }",
    "A[], { A << B } or { B ->> A }, optional { B << C }",
]


def sentence(heads, label="dep"):
    rows = (f"{n}\tw\t_\tX\t_\t_\t{head}\t{label}\t_\t_\n" for n, head in enumerate(heads, 1))
    return "".join(rows) + "\n"


def small_batches(monkeypatch):
    monkeypatch.setattr(bindings, "BATCH_ROWS", 20)
    monkeypatch.setattr(answers, "SORTED_AT_ONCE", 50)
    monkeypatch.setattr(answers, "ROWS_AT_ONCE", 40)
    monkeypatch.setattr(violations, "ROWS_AT_ONCE", 40)
    monkeypatch.setattr(violations, "WORDS_AT_ONCE", 200)


@pytest.mark.parametrize("pattern", PATTERNS)
def test_the_first_matches_are_the_same(pattern, run, save, monkeypatch):
    path = save("a.conllu", "".join(map(chain, [2, 7, 1, 5, 6])))
    whole = run("query", pattern, path, "--format", "tsv").out.splitlines()
    small_batches(monkeypatch)
    for limit in 1, 9, 215, 10_000:
        found = run("query", pattern, path, "--format", "tsv", "--limit", limit)
        assert found.out.splitlines() == whole[: limit + 1]


@pytest.mark.parametrize("format", ["text", "tsv", "json"])
def test_the_violations_are_the_same(format, run, save, monkeypatch):
    rules = save("a.lg", "forbid a: A << B. forbid b: A[], B[], C[].")
    command = "check", rules, save("a.conllu", chain(5) + chain(2) + chain(6)), "--format", format
    whole = run(*command)
    small_batches(monkeypatch)
    assert run(*command) == whole


@pytest.mark.parametrize("engine", ["columnar", "clingo"])
def test_a_limit_ends_a_search_whose_whole_answer_is_too_large(engine, run, save, monkeypatch):
    small_batches(monkeypatch)
    monkeypatch.setattr(limits, "MAX_CELLS", 1000)
    query = "query", "A[], B[], C[]", save("a.conllu", chain(5) * 40), "--count"
    query += "--engine", engine
    assert "too large" in run(*query).err
    assert run(*query, "--limit", 3).out == "3\n"


def test_one_sentence_with_too_many_matches_is_refused_at_its_first_parts(monkeypatch):
    monkeypatch.setattr(bindings, "BATCH_ROWS", 10_000)
    monkeypatch.setattr(solver, "FORECAST_ROWS", 10_000)
    with pytest.raises(lg.LimitError, match="too large: at this rate"):
        lg.parse(chain(1000)).query("A[], B[], C[]")


@pytest.mark.parametrize("seed", range(10))
def test_jumps_find_the_ancestors_that_steps_do(seed):
    size, draw = 90, random.Random(seed)
    heads = [0, *(n - 1 if draw.random() < 0.96 else draw.randrange(size) for n in range(1, size))]
    expected = np.zeros((size, size), bool)
    for lower in range(size):
        node = lower
        while (node := heads[node]) and not expected[node, lower]:
            expected[node, lower] = True
    uppers, lowers = np.indices((size, size)).reshape(2, -1)
    assert (steps._is_above(uppers, lowers, np.array(heads)) == expected.ravel()).all()


@pytest.mark.parametrize(
    ("heads", "cycles"),
    [([0] + [1] * 9999, 0), (range(10_000), 0), ([10_000, *range(1, 10_000)], 10_000)],
    ids=["flat", "deep", "cyclic"],
)
def test_checking_a_sentence_of_ten_thousand_words(heads, cycles):
    counts = lg.check(lg.parse(sentence(heads)), "ud/checks.lg").counts()
    assert (counts["cycle"], counts["nonprojective_punct"]) == (cycles, 0)


def test_all_paths_in_a_cycle_of_700_words():
    assert len(lg.parse(sentence([700, *range(1, 700)])).query("A ->> B")) == 700 * 699


def test_long_paths_in_a_graph_that_is_no_tree_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PATH_WORK", 10_000)
    with pytest.raises(lg.LimitError, match="the paths of ->> are too long"):
        lg.parse(sentence([100, *range(1, 100)])).query("A ->> B")


@pytest.mark.parametrize("format", ["text", "tsv"])
def test_forbids_of_different_shapes_are_listed_together(format, run, save):
    rules = save("a.lg", "forbid a: A[]. forbid b: { A -> _ } or { _ -> A }. forbid c: not _[X=y].")
    found = run("check", rules, save("a.conllu", chain(2)), "--format", format)
    assert len(found.out.splitlines()) == 5 + (format == "tsv")
