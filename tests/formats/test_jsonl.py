"""Graphs as JSON Lines, which need not be sentences."""

import json
import random
from unittest.mock import patch

import pytest

import logicgraph as lg
from logicgraph.formats import jsonl
from tests.support.corpora import random_corpus
from tests.support.paths import EXAMPLES

FAMILY = {
    "directed": True,
    "graph": {"sent_id": "f1"},
    "nodes": [{"id": "Ada", "age": 61, "pets": ["cat"]}, {"id": "Bo", "age": 30.5, "alive": True}],
    "links": [{"source": "Ada", "target": "Bo", "label": "parent", "since": 1990}],
}


def parse(*graphs):
    return lg.parse("\n".join(map(json.dumps, graphs)), "jsonl")


def rewritten(graph, rules):
    return json.loads(parse(graph).rewrite(lg.parse_rules(rules)).to_text())


def all_facts(corpus):
    """Read through queries, and so without the writer."""
    patterns = "attr(X, Name, Value)", "edge(X, A, B)", "meta(X, Name, Value)"
    tables = (corpus.query(pattern).to_polars().drop("file", "line") for pattern in patterns)
    with patch("logicgraph.view.names.given_ids", return_value=None):  # both go by position
        return [sorted(table.rows(), key=str) for table in tables]


@pytest.mark.parametrize(
    "name", ["dev.conllu", "dev.mrg", "roles/dev.gold_conll", "roles/frames/dev.xml", "bio/dev"]
)
def test_any_corpus_comes_back_with_the_same_facts(name, tmp_path):
    corpus = lg.read(EXAMPLES / name)
    corpus.write(tmp_path / "graphs.jsonl.gz")
    assert all_facts(lg.read(tmp_path / "graphs.jsonl.gz")) == all_facts(corpus)


def test_random_sentences_come_back_through_several_shards(monkeypatch):
    monkeypatch.setattr(jsonl, "SHARD_BYTES", 2000)
    corpus = lg.parse(random_corpus(random.Random(0), 8))
    back = lg.parse(corpus.to_text("jsonl"), "jsonl")
    assert len(back.shards) > 1
    assert all_facts(back) == all_facts(corpus)


def test_trees_are_written_again_in_their_own_format():
    trees = lg.read(EXAMPLES / "dev.mrg")
    back = lg.parse(lg.parse(trees.to_text("jsonl"), "jsonl").to_text("penn"), "penn")
    assert all_facts(back)[1] == all_facts(trees)[1]


def test_plain_patterns_see_nodes_and_edges_without_a_type():
    (match,) = parse(FAMILY).query("A -[parent, since=1990]-> B[alive=true], A.age > B.age")
    assert (match.sent_id, match["A"].form, match["A"].pets) == ("f1", "Ada", '["cat"]')


def test_an_unchanged_line_is_kept_as_it_is():
    line = '{"nodes":[{"x":1e3},{ }],  "edges":[{"source":0,"target":1}]}\n{"nodes": []}\n'
    assert lg.parse(line, "jsonl").to_text() == line


def test_a_changed_line_keeps_its_ids_other_keys_and_kinds_of_value():
    rules = "rule r: A -> B => A.id = x, unset A.pets, add B -[parent]-> N[form=Cy]."
    graph = rewritten(FAMILY, rules)
    assert graph == FAMILY | {
        "nodes": [
            {"id": "Ada", "type": "word", "age": 61, "form": "Ada", "attr.id": "x"},
            FAMILY["nodes"][1],
            {"id": 0, "type": "word", "form": "Cy"},
        ],
        "links": [
            *FAMILY["links"],
            {"source": "Bo", "target": 0, "type": "dep", "label": "parent"},
        ],
    }
    assert len(parse(graph).query("A[id=x]")) == 1


@pytest.mark.parametrize(
    ("old", "value", "new"),
    [
        (61, "A.x + 1", 62),
        (61, "A.x / 2", 30.5),
        (True, "false", False),
        (61, "unknown", "unknown"),
        (61, '"007"', "007"),
        (0.5, '"NaN"', "NaN"),
        ("61", "A.x + 1", "62"),
    ],
)
def test_a_changed_value_keeps_its_kind_where_it_can(old, value, new):
    [node] = rewritten({"nodes": [{"x": old}]}, f"rule r: A[] => A.x = {value}.")["nodes"]
    assert (node["x"], type(node["x"])) == (new, type(new))


def test_edges_follow_nodes_that_had_no_id():
    graph = {"nodes": [{"n": 1}, {"n": 2}, {"n": 3}], "edges": [{"source": 1, "target": 2}]}
    result = parse(rewritten(graph, "rule r: X[n=1] => delete X."))
    assert len(result.query("A[n=2] -> B[n=3]")) == 1


@pytest.mark.parametrize("node_type", ["word", "phrase", "city"])
def test_cycles_loops_and_parallel_edges(node_type):
    ends = [(0, 1), (1, 2), (2, 0), (2, 2), (0, 1), (0, 2)]
    edges = [{"source": a, "target": b, "type": "child"} for a, b in ends]
    graph = {"nodes": [{"type": node_type}] * 3, "edges": edges}
    assert len(parse(graph).query("E: _ -> _")) == 6
    assert len(parse(graph).query("A ->> B")) == 6
    result = rewritten(graph, "rule r: A ->> B => add A -[type=reach]-> B.")
    assert len(result["edges"]) == 12


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"nodes": [', "not JSON"),
        ("[1]", 'an object with "nodes"'),
        ('{"nodes": [1]}', "a list of objects"),
        ('{"nodes": [], "graph": 1}', "must be an object"),
        ('{"nodes": [{"id": [1]}]}', "neither text nor"),
        ('{"nodes": [{"id": "a"}, {"id": "a"}]}', 'two nodes have the id "a"'),
        ('{"nodes": [{}], "edges": [{"source": 0, "target": "0"}]}', '"target" .* no node'),
        ('{"nodes": [{}], "edges": [{"target": 0}]}', '"source" .* no node'),
        ('{"nodes": [{"form": "\\ud800"}]}', "cannot be read"),
        pytest.param("[" * 100_000, "cannot be read", id="deep"),
    ],
)
def test_a_mistake_is_named_with_its_line(line, cause):
    with pytest.raises(lg.CorpusError, match=f"<text>:3.*{cause}"):
        lg.parse('{"nodes": []}\n\n' + line, "jsonl")


def test_a_file_without_a_suffix_is_known_by_its_beginning(run, save):
    assert run("query", "A -> B", save("family", json.dumps(FAMILY)), "--count").out == "1\n"


def town(rng, node_type):
    """Streets at random. Two in a row that are both wide make a bus line, and a stop at its end."""
    nodes = [{"id": f"n{n}", "size": rng.choice("SML")} | node_type for n in range(7)]
    pairs = rng.sample([(a, b) for a in range(7) for b in range(7) if a != b], 8)
    streets = [(a, b, rng.choice(["wide", "narrow"])) for a, b in pairs]
    wide = [(a, b) for a, b, label in streets if label == "wide"]
    buses = sorted({(a, d) for a, b in wide for c, d in wide if b == c and a != d})
    for _, end in buses:
        nodes[end]["stop"] = "yes"
    edges = [(*street, "street") for street in streets] + [(*bus, "line", "bus") for bus in buses]
    return {
        "nodes": nodes,
        "edges": [
            {"source": f"n{a}", "target": f"n{b}", "label": label, "type": kind}
            for a, b, label, kind in edges
        ],
    }


BUSES = """
input {
    rule no_lines: E: _ -[type=bus]-> _ => delete E.
    rule no_stops: node(X), X.stop = yes => unset X.stop.
}
learn [type=bus], stop of [size=*].
metric lines(A, B) :- A -[type=bus]-> B.
metric stops(X) :- node(X), X.stop = yes.
"""


@pytest.mark.parametrize("node_type", [{}, {"type": "place"}], ids=["words", "places"])
def test_rules_are_learned_from_graphs_that_are_not_sentences(node_type):
    rng, task = random.Random(1), lg.parse_rules(BUSES)
    train, test = (parse(*(town(rng, node_type) for _ in range(n))) for n in (60, 20))
    scores = lg.evaluate(test, lg.learn(train, task).apply(test), task)
    assert min(scores["lines"].f1, scores["stops"].f1) > 95, scores


@pytest.mark.parametrize("name", ["value", "variable", ""])
def test_metadata_of_any_name_becomes_a_comment(name):
    corpus = lg.parse(json.dumps({"graph": {name: "1"}, "nodes": [{"id": "a"}]}), "jsonl")
    assert corpus.to_text("conllu").startswith(f"# {name} = 1\n# text = a\n")
