"""Shards from columns of objects, and from single ones."""

import random

import numpy as np
import polars as pl
import pytest

from logicgraph.graph.build import Builder, RowBuilder, blank
from tests.support.corpora import conllu, facts, read_shard

TWO = conllu("1 Birds _ _ _ _ 2 nsubj\n2 sing _ _ _ _ 0 root\n\n1 Hush _ _ _ _ 0 root")


def test_values_are_one_string_or_strings_or_symbols():
    builder = Builder(blank(1))
    symbols = builder.symbols.add_all(["x", None])
    numbers = pl.Series([None, 7])
    builder.add_nodes(np.array([0, 0]), type="word", form=["a", None], tag=symbols, rank=numbers)
    ((nodes, _),) = facts(builder.shard())
    assert nodes == [{"type": "word", "form": "a", "tag": "x"}, {"type": "word", "rank": "7"}]


def test_a_series_of_nulls_makes_no_attribute():
    builder = Builder(blank(1))
    builder.add_nodes(np.array([0]), type="word", form=pl.Series([None], dtype=pl.String))
    assert list(builder.shard().attributes) == ["type"]


def test_an_attribute_may_be_named_as_a_parameter_is():
    builder = Builder(blank(1))
    builder.add_nodes(np.array([0]), graphs="g", kinds="k", self="s")
    assert facts(builder.shard())[0][0] == [{"graphs": "g", "kinds": "k", "self": "s"}]


def test_new_nodes_stand_at_the_ends_of_their_graphs():
    before = read_shard(TWO)
    builder = Builder(before)
    added = builder.add_nodes(np.array([1, 0, 0]), type="word", form=["!", "well", "."])
    (edge,) = builder.add_edges(before.words[[2]], added[[0]], type="dep")
    after = builder.shard()
    assert (after.text(0), after.text(1)) == ("Birds sing well .", "Hush !")
    assert (after.graph[edge], after.heads[added[0]]) == (1, before.words[2])
    assert after.layout is before.layout


def test_the_first_shard_stays_as_it_was_and_shares_its_other_columns():
    before = read_shard(TWO)
    expected = facts(before)
    builder = Builder(before)
    builder.write("form", before.words[:1], "Bees")
    after = builder.shard()
    assert (after.text(0), facts(before)) == ("Bees sing", expected)
    assert after.column("label") is before.column("label")


@pytest.mark.parametrize("seed", range(10))
def test_rows_in_any_order_give_the_graphs_that_they_describe(seed):
    rng = random.Random(seed)
    rows, expected = RowBuilder(blank(3)), [([], set()) for _ in range(3)]
    numbers = [[] for _ in expected]
    for _ in range(rng.randrange(40)):
        graph, value = rng.randrange(3), rng.choice("abc")
        nodes, edges = expected[graph]
        if nodes and rng.random() < 0.5:
            ends = rng.choices(range(len(nodes)), k=2)
            rows.add_edge(*(numbers[graph][end] for end in ends), {"type": "dep", "label": value})
            edges.add((*ends, "dep", value))
        else:
            nodes.append({"type": "word", rng.choice(["form", "tag"]): value})
            numbers[graph].append(rows.add_node(graph, nodes[-1]))
    assert facts(rows.shard()) == expected
