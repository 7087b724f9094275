"""Calls that clingo and pyDatalog make in batches."""

import pytest

import logicgraph as lg
from logicgraph.engine.flat import deferring

CHAIN = "".join(f"{n}\tw{n}\t_\tX\t_\t_\t{n - 1}\tdep\t_\t_\n" for n in range(1, 6)) + "\n"
DOWN = """down(X) :- X[form=w1].
    down(X) :- down(H), H -> X, length(text(X)) > 2."""

pytestmark = pytest.mark.parametrize("engine", ["clingo", "pydatalog"])


def test_only_the_texts_that_are_asked_for_are_made(engine):
    corpus = lg.parse(CHAIN * 2)
    found = corpus.query("T = text(X), X -> Y, not Y -> _", engine=engine)
    assert found.group_by("T").rows() == [("w4 w5", 2)]
    assert all(shard.symbols.find("w3 w4 w5") < 0 for shard in corpus.shards)


def test_an_aggregate_calls_a_function_only_on_its_matches(engine):
    rules = lg.parse_rules(functions={"worth": lambda words: [{"w5": 7}[word] for word in words]})
    pattern = "X[form=w4], N = sum(worth(Y.form)) { X -> Y, Y[form=w5] }"
    assert lg.parse(CHAIN).query(pattern, rules, engine).group_by("N").rows() == [(7, 1)]


def test_a_recursion_may_ask_for_texts_up_to_a_limit(engine, monkeypatch):
    corpus, rules = lg.parse(CHAIN), lg.parse_rules(DOWN)
    assert len(corpus.query("down(X)", rules, engine)) == 4
    monkeypatch.setattr(deferring, "MOST_RUNS", 3)
    with pytest.raises(lg.LimitError, match="calls the function text in more than 3 steps"):
        len(corpus.query("down(X)", rules, engine))
