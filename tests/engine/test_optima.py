"""`min` and `max` in a recursion, against NetworkX."""

import json
import random
import re

import networkx as nx
import pytest

import logicgraph as lg
from logicgraph.api.asp import to_asp
from logicgraph.engine.registry import NAMES
from tests.support.corpora import conllu

SHORTEST = [
    "dist(0, 0). dist(B, min(D + W)) :- dist(A, D), road(A, B, W).",
    "dist(B, min(D)) :- { B = 0, D = 0 } or { road(A, B, W), dist(A, N), D = W + N }.",
    "dist(0, 0). dist(B, D) :- road(_, B, _), D = min(N + W) { dist(A, N), road(A, B, W) }.",
    """step(0, 0). step(B, N + W) :- dist(A, N), road(A, B, W).
       dist(B, D) :- step(B, _), D = min(N) { step(B, N) }.""",
    """pair(0, 0, 0). pair(A, B, W) :- road(A, B, W).
       pair(A, C, min(N + M)) :- pair(A, B, N), pair(B, C, M). dist(B, D) :- pair(0, B, D).""",
]


def random_graph(seed, acyclic=False):
    """Some weights are negative, but no cycle is."""
    rng, graph = random.Random(seed), nx.DiGraph()
    heights = [rng.randint(0, 6) for _ in range(8)]
    for a, b in [(0, 1), *((rng.randrange(8), rng.randrange(8)) for _ in range(20))]:
        if a < b or not acyclic:
            graph.add_edge(a, b, weight=rng.randint(0, 20) / 4 + heights[a] - heights[b])
    return graph


def roads(graph):
    return "".join(f'road({a}, {b}, "{weight}").' for a, b, weight in graph.edges(data="weight"))


def rows(rules, pattern="dist(B, D)", engine=None):
    matches = lg.parse("(S (X a))", "penn").query(pattern, lg.parse_rules(rules), engine)
    return sorted(
        tuple(float(match[name]) for name in matches.pattern.variables) for match in matches
    )


@pytest.mark.parametrize("rules", SHORTEST)
def test_shortest_paths(rules):
    graph = random_graph(rules)
    expected = nx.single_source_bellman_ford_path_length(graph, 0)
    assert rows(roads(graph) + rules) == sorted(expected.items())


def test_a_predicate_beside_the_best_one_has_all_its_rows():
    graph = random_graph(0)
    best = nx.single_source_bellman_ford_path_length(graph, 0)
    steps = {(b, best[a] + weight) for a, b, weight in graph.edges(data="weight") if a in best}
    assert rows(roads(graph) + SHORTEST[3], "step(B, N)") == sorted({(0, 0), *steps})


def test_all_pairs_of_nodes_in_each_graph():
    graphs = [random_graph(seed) for seed in range(2)]
    records = (
        {
            "nodes": [{"id": node, "form": str(node)} for node in graph],
            "edges": [
                {"source": a, "target": b, "type": "road", "km": weight}
                for a, b, weight in graph.edges(data="weight")
            ],
        }
        for graph in graphs
    )
    rules = lg.parse_rules("""
        step(A, A, 0) :- node(A).
        step(A, B, N + E.km) :- dist(A, C, N), edge(E, C, B).
        dist(A, B, D) :- node(A), node(B), D = min(N) { step(A, B, N) }.
    """)
    corpus = lg.parse("\n".join(map(json.dumps, records)), "jsonl")
    found = corpus.query("dist(A, B, D)", rules).to_polars().select("A", "B", "D").rows()
    assert sorted(found) == sorted(
        (str(a), str(b), length)
        for graph in graphs
        for a, lengths in nx.all_pairs_bellman_ford_path_length(graph)
        for b, length in lengths.items()
    )


def test_longest_paths_without_cycles():
    graph = random_graph(1, acyclic=True)
    negated = nx.single_source_bellman_ford_path_length(graph, 0, lambda a, b, e: -e["weight"])
    expected = sorted((node, -length) for node, length in negated.items())
    assert rows(roads(graph) + SHORTEST[0].replace("min", "max")) == expected


def test_likeliest_paths_and_a_limit():
    rules = """road(0, 1, 0.5). road(1, 2, 0.5). road(0, 2, 0.2). road(2, 0, 1). road(2, 3, 0.1).
        dist(0, 1). dist(B, max(P * W)) :- dist(A, P), road(A, B, W), P * W > 0.1."""
    assert rows(rules) == [(0, 1), (1, 0.5), (2, 0.25)]


def test_min_in_a_head_without_recursion_runs_on_every_engine():
    rules = "road(0, 1, 9). road(0, 2, 10). road(1, 2, 9). "
    rules += "dist(1, 7). dist(B, min(W)) :- road(_, B, W)."
    assert [rows(rules, engine=engine) for engine in NAMES] == [[(1, 7), (2, 9)]] * 3


def test_a_proof_follows_the_best_path():
    rules = lg.parse_rules(
        "road(0, 1, 1). road(1, 2, 0). road(2, 1, 0). road(0, 2, 5)." + SHORTEST[3]
    )
    (proof,) = lg.why(lg.parse("(S (X a))", "penn"), "dist(2, D)", rules)
    assert re.findall(r"road\(.*?\)", str(proof))[:2] == ["road(0, 1, 1)", "road(1, 2, 0)"]
    assert "road(2, 1, 0)" not in str(proof)


@pytest.mark.parametrize("rules", SHORTEST)
def test_a_negative_cycle_is_refused(rules):
    with pytest.raises(lg.RuleError, match="a negative cycle"):
        rows("road(0, 1, 1). road(1, 2, 1). road(2, 3, 1). road(3, 1, -2.5)." + rules)


@pytest.mark.parametrize(
    ("clause", "message"),
    [
        ("dist(B, max(D + 1)) :- dist(A, D), road(A, B, _).", "a cycle raises it for ever"),
        ("dist(B, min(W - D)) :- dist(A, D), road(A, B, W).", "use of D makes"),
        ("dist(B, min(abs(D))) :- dist(A, D), road(A, B, _).", "use of D makes"),
        ("dist(B, min(D)) :- dist(A, D), road(A, B, _), D > 1.", "use of D makes"),
        ("dist(B, min(D)) :- dist(A, D), road(A, B, D).", "use of D makes"),
        ("dist(B, min(1)) :- dist(A, 0), road(A, B, _).", "not monotonic"),
        ("dist(B, min(D)) :- dist(A, D), road(A, B, _), not D = 1.", "use of D makes"),
        ("dist(B, min(D * (0 - W))) :- dist(A, D), road(A, B, W).", "with the factor -1"),
        ("dist(D, min(D + 1)) :- dist(_, D).", "two arguments of dist/2"),
        ("dist(B, min(D)) :- road(_, B, _), D = max(N) { dist(_, N) }.", "mixes min and max"),
        ("dist(B, min(1)) :- road(A, B, _), not dist(A, _).", "unstratified negation"),
        ("dist(B, D) :- road(_, B, _), D = sum(N) { dist(_, N) }.", "unstratified negation"),
        ("dist(min(B), min(D)) :- road(_, B, D).", "one min or max"),
    ],
)
def test_what_has_no_best_value_is_refused(clause, message):
    with pytest.raises(lg.RuleError, match=message):
        rows(f"road(0, 1, 1). road(1, 0, 1). dist(0, 0). {clause}")


DEPTH = """depth(X, 0) :- _ -[root]-> X.
    depth(B, min(D + 1)) :- depth(A, D), { A -> B } or { B -> A }."""
CHAIN = conllu("1 a a X _ _ 0 root\n2 b b X _ _ 1 dep\n3 c c X _ _ 2 dep\n\n1 d d X _ _ 0 root")


@pytest.mark.parametrize("engine", ["clingo", "pydatalog"])
def test_the_flat_engines_have_them_too(engine):
    rules = roads(random_graph(2)) + SHORTEST[3] + "far(B) :- dist(B, D), not dist(B, 0)."
    for pattern in "step(B, N)", "far(B)":
        assert rows(rules, pattern, engine) == rows(rules, pattern) != []
    matches = lg.parse(CHAIN).query("depth(X, D)", lg.parse_rules(DEPTH), engine)
    assert matches.to_polars().select("X", "D").rows() == [("a", 0), ("b", 1), ("c", 2), ("d", 0)]


def test_a_choice_may_read_a_distance():
    rules = lg.parse_rules(
        DEPTH + "maybe key(X), exactly one :- X[]. maximize D: key(X), depth(X, D)."
    )
    assert lg.parse(CHAIN).query("key(X)", rules).to_polars()["X"].to_list() == ["c", "d"]


def test_such_a_recursion_is_not_compiled():
    with pytest.raises(lg.RuleError, match="recursive through min, which has no equivalent in ASP"):
        to_asp(lg.parse_rules(DEPTH))
