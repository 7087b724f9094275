"""The columnar engine against a naive evaluator that tries every binding.

A random pattern is made twice over: as text for the engine, and as functions for the evaluator.
"""

import random

import pytest

from logicgraph.engine.answers import GRAPH
from logicgraph.engine.columnar import bindings
from logicgraph.engine.columnar.solver import Columnar
from tests.support.corpora import facts, random_corpus, read_shard
from tests.support.reference import (
    PREDICATES,
    Graph,
    Patterns,
    named,
    solve,
)


def engine_matches(shard, solver, text):
    answers = solver.answers(PREDICATES.query(text))
    starts = shard.order.bounds[answers[GRAPH]]
    places = {name: shard.order.rank(answers[name]) - starts for name in answers.query.outputs}
    return sorted(
        (graph, sorted((name, int(p[row])) for name, p in places.items() if answers[name][row]))
        for row, graph in enumerate(answers[GRAPH].tolist())
    )


@pytest.mark.parametrize("seed", range(15))
def test_the_engine_agrees_with_the_naive_evaluator(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(bindings, "BATCH_ROWS", [3, 1000][seed % 2])
    shard = read_shard(random_corpus(rng, rng.choice([1, 4, 4])))
    graphs, solver, patterns = [Graph(*g) for g in facts(shard)], Columnar(shard), Patterns(rng)
    for _ in range(25):
        body = patterns.body([], 2, [patterns.fresh() for _ in range(rng.randint(1, 2))])
        found = {
            (number, frozenset(named(binding).items()))
            for number, graph in enumerate(graphs)
            for binding in solve(body, graph, {})
        }
        expected = sorted((number, sorted(binding)) for number, binding in found)
        for text in body.text(rng), body.text(rng):
            assert engine_matches(shard, solver, text) == expected, text
