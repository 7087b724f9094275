"""Empty nodes, carried over to trees with other brackets."""

import random

import pytest

from logicgraph.compare.alignment import align
from logicgraph.compare.projecting import projected
from logicgraph.graph.arrays import NO_IDS, depths, mask_of
from tests.support.trees import brackets, random_tree, tree_shard

TRACE = "(NP (-NONE- *))"


def without_words(shard, nodes):
    nodes = nodes[shard.source[nodes] == 0]
    return mask_of(nodes[shard.order.start(nodes) == shard.order.end(nodes)], shard.size)


def carried_over(parse, gold):
    merge = align(tree_shard(parse), tree_shard(gold))
    missing = without_words(merge.right, merge.right_only)
    return projected(merge, missing, without_words(merge.left, merge.left_only)).right


def nodes_of(shard):
    """In order, each node's label or form, its span and its depth."""
    names = shard.strings("label", shard.nodes).fill_null(shard.strings("form", shard.nodes))
    starts, ends = shard.order.start(shard.nodes), shard.order.end(shard.nodes)
    levels = depths(shard.parents)[shard.nodes]
    return list(zip(names, starts.tolist(), ends.tolist(), levels.tolist(), strict=True))


@pytest.mark.parametrize(
    ("parse", "gold", "expected"),
    [
        pytest.param(
            "(VP (V began) (VP (V working)))",
            f"(VP (V began) (S {TRACE} (VP (V working))))",
            f"(VP (V began) {TRACE} (VP (V working)))",
            id="the parent is missing",
        ),
        pytest.param(
            "(S (N it) (ADJP (V set)) (PP (P on)))",
            f"(S (N it) (VP (V set) {TRACE} (PP (P on))))",
            f"(S (N it) (ADJP (V set) {TRACE}) (PP (P on)))",
            id="the parent has another category",
        ),
        pytest.param(
            f"(VP (V of) (S {TRACE} (VP (V reading))))",
            "(VP (V of) (NP (N reading)))",
            "(VP (V of) (S (VP (V reading))))",
            id="the gold has neither the clause nor its trace",
        ),
    ],
)
def test_a_trace_keeps_its_gap(parse, gold, expected):
    assert nodes_of(carried_over(parse, gold)) == nodes_of(tree_shard(expected))


def test_where_phrases_may_be_added_the_gold_stays():
    merge = align(tree_shard("(S (N a) (V b))"), tree_shard(f"(S (N a) (VP (V b) {TRACE}))"))
    missing, surplus = mask_of(merge.right_only, merge.right.size), mask_of(NO_IDS, merge.left.size)
    assert projected(merge, missing, surplus) is merge


@pytest.mark.parametrize("seed", range(3))
def test_any_parse_keeps_its_brackets_and_gets_all_empty_nodes(seed):
    rng = random.Random(seed)
    sentences = [rng.choices("abc", k=rng.randint(1, 5)) for _ in range(60)]
    parses, golds = (
        "\n".join(brackets(random_tree(rng, words, empty)) for words in sentences)
        for empty in (0, 0.3)
    )
    result = nodes_of(carried_over(parses, golds))
    wordless = [node[:3] for node in nodes_of(tree_shard(golds)) if node[1] == node[2]]
    assert [node for node in result if node[1] < node[2]] == nodes_of(tree_shard(parses))
    assert sorted(node[:3] for node in result if node[1] == node[2]) == sorted(wordless) != []
