"""The alignment of phrase trees, and of the layers on top of them."""

import random

import numpy as np
import pytest

from logicgraph.compare.alignment import align
from logicgraph.rewriting.rewriter import Rewriter
from tests.support.alignment import STANDARD_FORBIDS, broken
from tests.support.corpora import conllu, program, read_shard
from tests.support.trees import brackets, deep_tree, random_tree, random_trees, tree_shard


def shown(shard, node):
    name = next(filter(None, (shard.symbols[shard.column(n)[node]] for n in ("label", "form"))))
    return f"{name}:{shard.order.start(node)}-{shard.order.end(node)}"


def partners(left, right):
    """For the left phrases and empty nodes in order, their partners."""
    merge = align(tree_shard(left), tree_shard(right))
    nodes = merge.left.nodes[~merge.left.has_type(merge.left.nodes, "word")]
    return " ".join(shown(merge.right, n) if n else "-" for n in merge.right_of[nodes])


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        ("(NP (NP (W a)))", "(NP-SBJ (NP (W a)))", "NP-SBJ:0-1 NP:0-1"),
        ("(NP (W a))", "(NP-SBJ (NP (W a)))", "NP:0-1"),
        ("(VP (W a))", "(S (NP (-NONE- *)) (VP-PRD (W a)))", "VP-PRD:0-1"),
        ("(S (VP (W a)))", "(VP (X (W a)))", "- VP:0-1"),
        ("(ADJP (W a))", "(ADVP (W a))", "ADVP:0-1"),
        (
            "(S (VP (W a) (NP (W b))) (PP (W c) (W d)))",
            "(S (VP (W a) (NP (NP (W b)) (PP-LOC (W c) (W d)))))",
            "S:0-4 VP:0-4 NP:1-2 PP-LOC:2-4",
        ),
        ("(S (NP (W a) (W b)) (W c))", "(S (W a) (VP (W b) (W c)))", "S:0-3 -"),
        (
            "(S (NP (W can) (W not)) (VP (W go)))",
            "(S (NP (W cannot)) (VP (W go)))",
            "S:0-2 NP:0-1 VP:1-2",
        ),
        (
            "(S (VP (W a)) (NP (-NONE- *)))",
            "(S (VP (W a) (NP-OBJ (-NONE- *))) (NP-SBJ (-NONE- *T*)))",
            "S:0-1 VP:0-1 NP-SBJ:1-1 *T*:1-1",
        ),
        (
            "(S (W a) (SBAR (S (-NONE- *T*))))",
            "(S (W a) (SBAR (-NONE- 0) (S (-NONE- *T*))))",
            "S:0-1 SBAR:1-1 S:1-1 *T*:1-1",
        ),
        ("(S (W a) (NP (-NONE- *)))", "(S (NP (-NONE- *)) (W a))", "S:0-1 - -"),
        ("(S (NP (-NONE- *)) (W a))", "(S (WHNP (-NONE- 0)) (W a))", "S:0-1 WHNP:0-0 0:0-0"),
        ("(S (NP (-NONE- *)) (VP (W a)))", "(S (VP (WHNP (-NONE- 0)) (W a)))", "S:0-1 - - VP:0-1"),
    ],
)
def test_phrases_align_by_yield(left, right, expected):
    assert partners(left, right) == expected


@pytest.mark.parametrize("seed", range(5))
def test_random_trees_align_legally_and_no_dominance_is_reversed(seed):
    rng, sides = random.Random(seed), ([], [])
    for number in range(40):
        words = rng.choices("ab", k=rng.randint(1, 6))
        for side in sides:
            side.append(brackets(random_tree(rng, words)))
            words = words if number % 4 else rng.choices("ab", k=rng.randint(1, 6))
    merge = align(*(tree_shard("\n".join(side)) for side in sides))
    upside_down = program("""import "alignment/pair.lg".
        forbid upside_down: align(A, X), align(B, Y), A ->> B, Y ->> X.""")
    assert broken(merge, [*STANDARD_FORBIDS, *upside_down.forbids]) == set()


@pytest.mark.parametrize("text", [random_trees(random.Random(0), 100), deep_tree(1500)])
def test_a_tree_aligns_with_itself(text):
    merge = align(tree_shard(text), tree_shard(text))
    assert np.array_equal(merge.right_of[merge.left.nodes], merge.right.nodes)
    assert not len(merge.left_only)


def test_a_tree_and_dependencies_share_their_words():
    tree = tree_shard("(S (NP (-NONE- *)) (VP (W a) (NP (W b))))")
    merge = align(tree, read_shard(conllu("1 a _ _ _ _ 0 root\n2 b _ _ _ _ 1 obj")))
    assert np.array_equal(merge.common, tree.words)


def layered(rules):
    actions = program(f"rule r: A[form=a], B[form=b], C[form=c] => {rules}.")
    return Rewriter(actions).run(actions.steps, tree_shard("(S (W a) (W b) (W c))"))


def partner_places(left, right):
    merge = align(layered(left), layered(right))
    found = merge.right_of[merge.left.nodes[4:]]
    return [int(merge.right.order.rank(node)) - 4 if node else None for node in found]


P, Q, R = (f"add {name}[type=predicate] -[type=target]-> " for name in "PQR")
E, F = (f"add {name}[type=entity] -[type=mention]-> " for name in "EF")


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        (f"{P}A, {Q}B", f"{P}B, {Q}A", [1, 0]),
        (f"{P}A", f"{P}B", [None]),
        (f"{P}A, add P -[x, type=role]-> C", f"{P}B, add P -[x, type=role]-> C, {Q}A", [1]),
        (f"{P}A, add P -[type=cotarget]-> B, P.roleset = one", f"{P}A, P.roleset = two", [0]),
        (f"{P}A, P.frame = x, {Q}A, Q.frame = y", f"{P}A, P.frame = y, {Q}A, Q.frame = x", [1, 0]),
        (f"{E}A, add E -[type=mention]-> B, {F}B", f"{E}B", [None, 0]),
        (f"{E}A, {F}B, {P}E, {Q}F", f"{E}B, {F}A, {P}E, {Q}F", [1, 0, 3, 2]),
        (f"{P}A, {Q}A, add Q -[x]-> B", f"{P}A, add P -[x]-> B, {Q}A, {R}A", [1, 0]),
        ("add N[type=note, n=1], add M[type=note, n=2]", "add N[type=note, n=2]", [None, 0]),
    ],
)
def test_other_layers_align_by_their_links(left, right, expected):
    assert partner_places(left, right) == expected
