"""What is different in a later version of a shard."""

import random

import numpy as np
import pytest

from logicgraph.graph.applying import apply
from logicgraph.graph.arrangement import Side
from logicgraph.graph.build import Builder
from logicgraph.graph.changes import Changes
from logicgraph.graph.edits import Batch, Delete, MoveEdges, MoveNodes, Write
from tests.support.corpora import conllu, facts, random_corpus, read_shard

TEXT = conllu("""
    1 Small _ _ _ _ 2 amod
    2 birds _ _ _ _ 3 nsubj
    3 sing _ _ _ _ 0 root

    1 Hush _ _ _ _ 0 root
""")
SMALL, BIRDS, SING, HUSH, AMOD = 2, 3, 4, 6, 7


def one(number):
    return np.array([number])


def edited(shard, *edits):
    return apply(Batch(shard, list(edits), 1)).shard


def members(mask):
    return np.flatnonzero(mask).tolist()


@pytest.fixture
def shard():
    return read_shard(TEXT)


def test_a_shard_is_as_itself(shard):
    changes = Changes(shard, shard)
    assert changes.is_untouched
    assert (changes.attributes, members(changes.objects()), members(changes.graphs())) == ([],) * 3


def test_only_the_named_attributes_count(shard):
    write = Write(one(0), one(HUSH), "lemma", one(shard.symbols.add("hush")))
    changes = Changes(shard, edited(shard, write))
    assert (changes.attributes, members(changes.objects())) == (["lemma"], [HUSH])
    assert (members(changes.graphs(["lemma"])), members(changes.graphs(["form"]))) == ([1], [])


def test_a_deleted_word_takes_its_edge_along_and_displaces_no_other(shard):
    changes = Changes(shard, edited(shard, Delete(one(0), one(SMALL))))
    assert members(changes.added_or_deleted()) == [SMALL, AMOD]
    assert changes.displaced_words().tolist() == []


def test_a_moved_word_changes_its_graph_but_no_object(shard):
    changes = Changes(shard, edited(shard, MoveNodes(one(0), one(SMALL), one(BIRDS), Side.AFTER)))
    assert changes.displaced_words().tolist() == [BIRDS, SMALL]
    assert (members(changes.objects()), members(changes.graphs())) == ([], [0])


def test_a_reattached_edge(shard):
    move = MoveEdges(one(0), one(AMOD), one(SING), one(SMALL), one(0), one(0))
    changes = Changes(shard, edited(shard, move))
    assert members(changes.reattached()) == [AMOD]
    assert members(changes.incoming_differ(("dep",))) == [SMALL]


@pytest.mark.parametrize(("label", "expected"), [("amod", []), ("det", [SMALL])])
def test_incoming_edges_are_compared_by_what_they_say(shard, label, expected):
    builder = Builder(edited(shard, Delete(one(0), one(AMOD))))
    (new,) = builder.add_edges(one(BIRDS), one(SMALL), type="dep", label=label)
    changes = Changes(shard, builder.shard())
    assert members(changes.added_or_deleted()) == [AMOD, new]
    assert members(changes.incoming_differ(("dep",))) == expected
    assert members(changes.incoming_differ(("dep",), with_labels=False)) == []


@pytest.mark.parametrize("seed", range(10))
def test_the_changed_graphs_are_those_with_other_facts(seed):
    rng = random.Random(seed)
    builder = Builder(plain := read_shard(random_corpus(rng, 8)))
    builder.write("name", plain.nodes, list(map(str, plain.nodes)))  # no two nodes look alike
    before = after = builder.shard()
    for _ in range(4):
        word = one(rng.choice(after.words))
        other = one(rng.choice(after.words[after.graph[after.words] == after.graph[word]]))
        edits = [Delete(one(0), word), Write(one(0), word, "upos", one(after.symbols.add("V")))]
        edits += [MoveNodes(one(0), word, other, Side.AFTER)] * (word[0] != other[0]).item()
        after = edited(after, rng.choice(edits))
    expected = [old != new for old, new in zip(facts(before), facts(after), strict=True)]
    assert Changes(before, after).graphs().tolist() == expected
