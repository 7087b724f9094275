"""NetworkX, both ways."""

import random

import networkx as nx
import numpy as np
import pytest

import logicgraph as lg
from tests.support.graphs import edges, rows
from tests.support.paths import EXAMPLES


def rewritten(graph, rule):
    (result,) = lg.to_networkx(lg.from_networkx(graph).rewrite(lg.parse_rules(f"rule r: {rule}.")))
    return result


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_a_random_graph_comes_back_and_has_the_same_paths(kind):
    rng, graph = random.Random(0), kind(name="g", year=2001)
    keys = [1, "1", (0, 1), 2.5, "dog", frozenset("a"), 7]
    values = [3, 0.1, "007", True, None, [1], {2}, np.float32(2)]
    graph.add_nodes_from((key, {"n": n, 5: rng.choice(values)}) for n, key in enumerate(keys))
    for _ in range(9):
        graph.add_edge(
            rng.choice(keys), rng.choice(keys), key=rng.choice("xy"), w=rng.choice(values)
        )
    corpus = lg.from_networkx(graph)
    (back,) = lg.to_networkx(corpus)
    assert type(back) is kind and nx.utils.graphs_equal(back, graph)
    number = graph.nodes(data="n")
    reached = {(str(number[a]), str(number[b])) for a in graph for b in nx.descendants(graph, a)}
    assert set(rows(corpus, "A ->> B", "A.n", "B.n")) == reached


def test_edits_keep_keys_and_kinds_of_value():
    graph = nx.DiGraph([((0, 0), 1, {"weight": 2, "code": "07", "seen": False})])
    rule = """E: A -> B
        => E.weight = E.weight / 4, E.code = 8, E.seen = true, A.depth = 0, add B -> N[form=c]"""
    result = rewritten(graph, rule)
    assert list(result.nodes(data=True)) == [((0, 0), {"depth": 0}), (1, {}), ("c", {})]
    assert list(result.edges(data=True)) == [
        ((0, 0), 1, {"weight": 0.5, "code": "8", "seen": True}),
        (1, "c", {}),
    ]
    assert type(rewritten(graph, "A -> B => add A -[x]-> B")) is nx.MultiDiGraph


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("E: _[form=1] -> _[form=0] => delete E", [(1, 2, {})]),
        ("E: _[form=0] -> _[form=1] => delete E", [(1, 2, {})]),
        ("E: _[form=1] -> _[form=0] => E.w = 1", [(0, 1, {"w": 1}), (1, 2, {})]),
        ("A -> B -> C => add A -> C", [(0, 1, {}), (0, 2, {}), (1, 2, {})]),
    ],
)
def test_an_undirected_edge_is_edited_from_either_end(rule, expected):
    result = rewritten(nx.path_graph(3), rule)
    assert (type(result), list(result.edges(data=True))) == (nx.Graph, expected)


def test_nodes_are_compared_by_their_keys():
    left, right = nx.DiGraph([(1, 2), (2, 3)]), nx.DiGraph([(2, 3), (1, 2)])
    right.nodes[2]["form"] = "two"
    mismatches = lg.diff(lg.from_networkx(left), lg.from_networkx(right)).mismatches()
    assert mismatches.select("change", "left", "right").rows() == [("changed", "2", "two")]


def test_a_type_hides_nothing_from_plain_patterns():
    graph = nx.DiGraph([(1, 2, {"type": "road"})])
    graph.nodes[1]["type"] = "town"
    result = rewritten(graph, 'E: A["data.type"=town] -> B => E."data.type" = rail')
    assert list(result.edges(data=True)) == [(1, 2, {"type": "rail"})]
    assert list(result.nodes(data=True)) == [(1, {"type": "town"}), (2, {})]


def test_a_match_shows_only_its_nodes(tmp_path):
    matches = lg.from_networkx(nx.path_graph(700, nx.DiGraph)).query("A[form=5] -> B")
    matches.write(tmp_path / "out.txt")
    assert (tmp_path / "out.txt").read_text() == "<networkx>:1  [A 5] [B 6]\n"
    assert next(iter(matches)).text == ""
    assert "4 of 700 nodes" in str(lg.draw(matches))


def test_files_become_graphs_and_graphs_files():
    (animals,) = lg.to_networkx(EXAMPLES / "graphs" / "animals.csv")
    assert nx.shortest_path_length(animals, "tail", "animal", weight="sure") == 2.8
    wants, *_ = lg.to_networkx(EXAMPLES / "graphs" / "dev.amr")
    assert (wants.nodes["g"], wants.edges["s", "g"]) == ({"form": "goat"}, {"label": "ARG0"})
    assert edges(lg.parse(lg.from_networkx(animals).to_text("csv"))) == edges(
        lg.from_networkx(animals)
    )
    treebank = lg.read(EXAMPLES / "dev.conllu")
    assert edges(lg.from_networkx(lg.to_networkx(treebank))) == edges(treebank)


@pytest.mark.parametrize("start", ["a", "b"])
def test_an_undirected_edge_is_the_same_when_it_is_turned_round(start):
    rules = lg.parse_rules(f"rule r: E: _[form={start}] -> _ => reverse E.")
    (graph,) = lg.to_networkx(lg.from_networkx(nx.Graph([("a", "b", {"km": 2})])).rewrite(rules))
    assert list(graph.edges(data=True)) == [("a", "b", {"km": 2})]
