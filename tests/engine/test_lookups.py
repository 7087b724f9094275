"""Joins in a long graph: the same answers as by trying all pairs, from far fewer rows."""

import random

import pytest

import logicgraph as lg
from logicgraph.engine.columnar import planner

PATTERNS = [
    "A[], B[], A.form = B.form",
    "A[xpos=N], B[], upper(A.form) = upper(B.form), A << B",
    "A[], F = A.form, B[xpos=N], attr(B, form, F)",
    "A[xpos=N], B[], distance(A, B) <= 2",
    "A[], B[], A << B, distance(B, A) = 3",
    "A[], B[xpos=V], B.sentence - A.sentence = 1",
    "A[xpos=V], B[xpos=V], abs(B.sentence - A.sentence) < 2",
    "A[NP], B[], B.sentence > A.sentence, A.sentence + 1 >= B.sentence",
    "A[xpos=N], B[xpos=N], B.form - A.form > 0.5",
    "A[], not { B[] << A, B.form = A.form }",
    "A[], not { B[NP] << A }",
    "A[xpos=N], C[xpos=N], A < C, not { B[], A << B, B.form = A.form }",
    "A[xpos=V], _[NP] << A",
    "A[xpos=V], N = count { B[NP] << A }",
    "A[NP] << B[NP], not { A << C[NP], C << B }",
    "A[] << B[xpos=V], not { A << C[NP], C << B }",
    "A[] << B[], A.form = B.form, not { A << C[], C << B, C.form = B.form }",
    "D -> A[] << B[xpos=V], not { A << C[], C << B }",
    "E: A -> _, F: B -> _, A.label = B.label, B.sentence = A.sentence + 1",
    "A[xpos=V], optional { B[xpos=N], A << B, distance(A, B) < 3 }",
]


def tree(rng, depth=0):
    if depth and (depth > 2 or rng.random() < 0.6):
        return f"({rng.choice('NV')} {rng.choice(['1', '2', '2.5', 'a', 'A', 'é', 'é'])})"
    children = " ".join(tree(rng, depth + 1) for _ in range(rng.randint(1, 3)))
    return f"({rng.choice(['NP', 'VP'])} {children})"


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_lookup_loses_no_answer(pattern, monkeypatch):
    rng = random.Random(pattern)
    corpus = lg.parse("\n".join(tree(rng) for _ in range(12)), "penn", scope="document")
    found = []
    for long in 0, 10**9:
        monkeypatch.setattr(planner, "LONG", long)
        planner.planner_of.cache_clear()
        assert ("look up" in str(lg.explain(corpus, pattern))) == (long == 0)
        found.append(corpus.query(pattern).to_polars())
    planner.planner_of.cache_clear()
    assert len(found[0])
    assert found[0].equals(found[1])


@pytest.mark.parametrize(
    ("pattern", "count"),
    [
        ("A[], B[], A.form = B.form", 2000),
        ("A[] << B[], distance(A, B) < 3", 3997),
        ("A[] << B[], B.sentence <= A.sentence + 1", 1000 + 4 * 999),
        ("A[], not { B[] << A }", 1),
        ("A[] << B[], not { A << C[], C << B }", 1999),
    ],
)
def test_no_step_makes_far_more_rows_than_there_are_words(pattern, count):
    line = "{}\tw{}" + "\t_" * 8 + "\n"
    text = "".join(line.format(1, n) + line.format(2, 999 - n) + "\n" for n in range(1000))
    steps, most = [lg.explain(lg.parse(text, scope="document"), pattern)], 0
    assert steps[0].rows_out == count
    while steps:
        step = steps.pop()
        steps, most = [*steps, *step.parts], max(most, step.rows_out)
    assert most <= 5 * 2000
