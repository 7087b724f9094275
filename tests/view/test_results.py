"""What results say of a match: the ids of its nodes, its numbers, and its sentence."""

import json

import polars as pl
import pytest

import logicgraph as lg
from logicgraph.view.text import tables
from tests.support.queries import chain

GRAPH = {
    "nodes": [{"id": 7, "form": "a"}, {"id": 0, "form": "b"}, {"id": "x", "form": "c"}],
    "edges": [{"source": 7, "target": 0}, {"source": 0, "target": "x"}],
}
RULES = """
steps(A, 0) :- A[], not _ -> A.
steps(B, N + 1) :- A -> B, steps(A, N).
half(A, N / 2) :- steps(A, N).
mixed(A, N) :- steps(A, N).
mixed(A, A.form) :- A[].
code("007"). code(8).
size(1). size(12).
"""


def test_json_lines_ids_in_tables_proofs_and_pictures(run, save):
    plain = {"nodes": [{"id": 0}, {"id": 1}], "edges": [{"source": 0, "target": 1}]}
    path = save("in.jsonl", f"{json.dumps(plain)}\n{json.dumps(GRAPH)}\n")
    matches = lg.read(path).query("E: A -> B")
    assert matches.to_polars()["E.id"].to_list() == ["0->1", "7->0", "0->x"]
    assert [match["B"].id for match in matches] == ["1", "0", "x"]
    assert "b/0 -> c/x" in run("why", "A[form=b] -> B", path).out
    assert "7 a\n└─ 0 b\n   └─ x c\n" in run("draw", path).out


def test_json_lines_ids_in_an_index(run, save):
    path = save("in.jsonl", json.dumps(GRAPH))
    run("index", path, "-o", index := path.with_suffix(".lgi"))
    assert lg.read(index).query("A[]").to_polars()["A.id"].to_list() == ["7", "0", "x"]


def test_an_added_node_has_the_id_that_it_is_written_with():
    rules = lg.parse_rules("rule r: A[form=b] => add N[form=new] after A.")
    corpus = lg.parse(json.dumps(GRAPH), "jsonl").rewrite(rules)
    written = [str(node["id"]) for node in json.loads(corpus.to_text())["nodes"]]
    assert [match["A"].id for match in corpus.query("A[]")] == written == ["7", "0", "8", "x"]


@pytest.mark.parametrize(
    ("pattern", "dtype"),
    [
        ("A -> B, N = distance(A, B)", pl.Int64),
        ("A -> B, M = distance(A, B), N = M * 2", pl.Int64),
        ("A[], N = count { A ->> _ }", pl.Int64),
        ("A[], N = max(position(B) / 2) { A ->> B }", pl.Float64),
        ("A[], optional { A -> B, N = length(B.form) }", pl.Int64),
        ("attr(A, form, N), optional { N = position(A) }", pl.String),
        ("A[], { N = position(A) } or { N = A.form }", pl.String),
        ("A[], { N = position(A) } or { N = 0.5 }", pl.Float64),
        ("steps(A, N)", pl.Int64),
        ("half(A, N)", pl.Float64),
        ("mixed(A, N)", pl.String),
        ("A[], code(N)", pl.String),
        ("A[], size(N)", pl.Int64),
    ],
)
def test_the_type_of_a_column_follows_from_the_rules(pattern, dtype):
    corpus, rules = lg.parse(chain(12)), lg.parse_rules(RULES)
    matches = corpus.query(pattern, rules)
    for found in matches, matches.head(0):
        assert found.to_polars()["N"].dtype == found.group_by("N")["N"].dtype == dtype
    values = [match["N"] for match in matches]
    assert matches.to_polars()["N"].equals(pl.Series(values, dtype=pl.String).cast(dtype))


def test_numbers_are_compared_and_written_as_numbers(run, save):
    path = save("a.conllu", chain(12))
    assert lg.read(path).query("H ->> X").to_polars("distance(H, X)")["distance(H, X)"].max() == 11
    query = "query", "A[], N = position(A) / 2", path, "--group-by", "N", "--limit", 2, "--format"
    assert [row["N"] for row in json.loads(run(*query, "json").out)] == [0.5, 1]
    assert run(*query, "tsv").out == "N\tcount\n0.5\t1\n1\t1\n"
    assert run(*query, "text").out == "count  N\n    1  0.5\n    1  1\n"


def test_a_whole_number_that_does_not_fit_is_refused():
    matches = lg.parse(chain(1)).query("A[], N = position(A) * 10000000000 * 10000000000")
    with pytest.raises(lg.LimitError, match="too large for a column"):
        matches.to_polars()


@pytest.mark.parametrize(
    ("pattern", "texts"),
    [
        ("W[type=word, form=hoot|bark]", ["Owls hoot", "Dogs bark"]),
        ("E[type=event]", ["Dogs bark"]),
        ("A[type=word, form=hoot], B[type=word, form=bark]", ["Owls hoot Dogs bark"]),
        ("E: _ -[type=relation]-> _", ["Owls hoot Dogs bark"]),
    ],
)
def test_the_text_of_a_match_in_a_document(save, pattern, texts):
    save("d/a.txt", "Owls hoot\nCats purr\nDogs bark\n")
    save("d/a.ptb", "(S (N Owls) (V hoot))\n(S (N Cats) (V purr))\n(S (N Dogs) (V bark))\n")
    lines = "T1\tAnimal 0 4\tOwls\nT2\tCry 25 29\tbark\nE1\tCry:T2\nR1\tHears Arg1:T1 Arg2:T2\n"
    matches = lg.read(save("d/a.ann", lines).parent).query(pattern)
    assert matches.to_polars()["text"].to_list() == [match.text for match in matches] == texts


@pytest.mark.parametrize("format", tables.SERIALISERS)
def test_a_table_is_written_in_bounded_chunks(format, monkeypatch):
    table = lg.parse(chain(30)).query("A << B").to_polars()
    whole = b"".join(tables.SERIALISERS[format]([table]))
    monkeypatch.setattr(tables, "BYTES_AT_ONCE", 1000)
    chunks = list(tables.SERIALISERS[format]([table]))
    assert b"".join(chunks) == whole
    assert max(map(len, chunks)) < 3000 < len(whole)
