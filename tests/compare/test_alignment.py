"""Alignments, the schemata that they satisfy, and the search for the best one."""

import random
import re
from dataclasses import replace

import numpy as np
import pytest

import logicgraph as lg
from logicgraph.api.comparing import diff
from logicgraph.compare import search
from logicgraph.compare.alignment import align
from logicgraph.compare.pair_graph import PairGraphs
from logicgraph.compare.schemata import Schema
from logicgraph.engine.asp import running
from logicgraph.graph.shard import NODE
from logicgraph.language.syntax import Source
from tests.support.alignment import STANDARD_FORBIDS, broken
from tests.support.corpora import conllu, random_sentence, read_shard

SAME_TAG = "forbid other_tag: align(X, Y), X.upos != Y.upos."
SCHEMATA = [
    SAME_TAG,
    "forbid other_label: align(E, F), E.label != F.label.",
    "forbid other_head: align(X, Y), H -> X, G -> Y, not align(H, G).",
    "forbid gap: align(X, Y), align(A, B), X < A, Y << B, not Y < B.",
    "forbid many: count { align(X, _), X.type = word } > 1.",
]


def random_pairs(seed, count=12, most_words=5):
    """Few forms, so that there is a choice. Every other pair has the same words."""
    rng, lefts, rights = random.Random(seed), [], []

    def sentence(forms):
        text = ""
        while len(re.findall(r"(?m)^\d+\t", text)) != len(forms):
            text = random_sentence(rng, "s", len(forms))
        return re.sub(r"(?m)^(\d+)\t[^\t]*", lambda id: f"{id[1]}\t{forms[int(id[1]) - 1]}", text)

    for number in range(count):
        left_forms, right_forms = (rng.choices("ab", k=rng.randint(1, most_words)) for _ in "lr")
        lefts.append(sentence(left_forms))
        rights.append(sentence(right_forms if number % 2 else left_forms))
    return align(read_shard("".join(lefts)), read_shard("".join(rights)))


def gains(merge, kind=None):
    """The gain of each pair of graphs, from all aligned objects or those of one kind."""
    totals = []
    for graph in range(merge.left.graph_count):
        lefts, rights, gain = search.candidates(merge.left, merge.right, graph)
        counted = merge.left.kind[lefts] == kind if kind else True
        totals.append(gain[counted & (merge.right_of[lefts] == rights)].sum())
    return np.array(totals)


def optimum(merge, forbids):
    everything = np.arange(merge.left.graph_count)
    best, fallbacks = search.realign(
        merge, PairGraphs(merge.left, merge.right), everything, forbids
    )
    assert not fallbacks
    return best


def schema(text):
    return Schema(Source("schema.lg", text))


@pytest.mark.parametrize("seed", range(5))
def test_the_proposal_is_legal_and_its_nodes_gain_as_much_as_any(seed):
    proposal = random_pairs(seed)
    best = optimum(proposal, STANDARD_FORBIDS)
    assert broken(proposal, STANDARD_FORBIDS) == broken(best, STANDARD_FORBIDS) == set()
    assert gains(proposal, NODE).tolist() == gains(best, NODE).tolist()
    assert (gains(proposal) <= gains(best)).all()


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("text", SCHEMATA)
def test_an_alignment_satisfies_its_schema(text, seed):
    proposal, user_schema = random_pairs(seed), schema(text)
    merge, searched, fallbacks = user_schema.enforce(proposal)
    assert broken(proposal, user_schema.forbids) and not broken(merge, user_schema.forbids)
    changed = np.unique(merge.left.graph[merge.right_of != proposal.right_of])
    assert (searched, fallbacks) == (len(changed), 0)
    best = optimum(proposal, user_schema.forbids)
    assert gains(merge)[changed].tolist() == gains(best)[changed].tolist()
    assert gains(merge, NODE).tolist() == gains(best, NODE).tolist()


@pytest.mark.parametrize("seed", range(3))
def test_the_search_finds_what_trying_everything_finds(seed):
    merge = random_pairs(seed, most_words=3)
    left, right, found = merge.left, merge.right, []
    for graph in range(left.graph_count):
        options = [
            (x, y, gain)
            for x, y, gain in zip(*search.candidates(left, right, graph), strict=True)
            if left.kind[x] == NODE and left.column("upos")[x] == right.column("upos")[y]
        ]
        chains = []  # in the order of the left nodes, so each extends earlier ones
        for option in options:
            chains += [
                [*chain, option] for chain in [[], *chains] if in_order(merge, chain, option)
            ]
        found.append(max(sum(gain for *_, gain in chain) for chain in chains))
    assert gains(optimum(merge, schema(SAME_TAG).forbids), NODE).tolist() == found


def in_order(merge, chain, option):
    orders = merge.left.order, merge.right.order
    return all(o.rank(link[n]) < o.rank(option[n]) for link in chain for n, o in enumerate(orders))


def test_each_standard_forbid_catches_its_fault():
    text = conllu("1 a _ _ _ _ 0 root\n2 a _ _ _ _ 1 x\n3 b _ _ _ _ 1 x\n3.1 b")
    merge = align(read_shard(text), read_shard(text))
    (_, one, two, three, empty), edge = merge.left.nodes, merge.left.adjacency().edges[1]

    def faults(*pairs):
        right_of = np.zeros_like(merge.right_of)
        for left, right in pairs:
            right_of[left] = merge.right_of[right]
        return broken(replace(merge, right_of=right_of), STANDARD_FORBIDS)

    assert faults() == faults((one, two), (three, three)) == set()
    assert faults((edge, edge), (one, one)) == {"loose_target"}
    assert faults((edge, edge), (two, two)) == {"loose_source"}
    assert faults((one, two), (two, one)) == {"reversed_order"}
    assert faults((one, three)) == {"other_word"}
    assert faults((three, empty)) == faults((edge, one)) == {"other_type"}


LEFT = conllu("1 can _ AUX _ _ 2 aux\n2 can _ VERB _ _ 0 root\n\n1 Hush _ INTJ _ _ 0 root")
RIGHT = conllu("1 can _ VERB _ _ 0 root\n2 can _ NOUN _ _ 1 obj\n\n1 Hush _ INTJ _ _ 0 root")


@pytest.fixture
def compare(save):
    return lambda text: diff(lg.parse(LEFT), lg.parse(RIGHT), save("schema.lg", text))


@pytest.mark.parametrize("name", [None, "pair", "order", "standard"])
def test_a_schema_works_with_or_without_imports(compare, name):
    comparison = compare((f'import "alignment/{name}.lg". ' if name else "") + SAME_TAG)
    assert comparison.to_text().split("\n")[1:4] == [
        "- 1/-  can  [-dep=2/1:aux-]",
        "  2/1  can  dep=0:root",
        "+ -/2  can  {+dep=2/1:obj+}",
    ]
    assert (comparison.counts["searched"], comparison.counts["fallbacks"]) == (1, 0)


def test_a_schema_may_demand_that_something_is_aligned(compare):
    comparison = compare("forbid lost: left(X), X[upos=VERB], not { align(X, Y), Y[upos=VERB] }.")
    assert "  2/1  can  dep=0:root" in comparison.to_text()


def assert_first_pair_is_unaligned(comparison):
    assert [comparison.counts[name] for name in ("differing", "searched", "fallbacks")] == [1, 1, 1]
    assert "".join(line[:1] for line in comparison.to_text().split("\n")) == "@---+++"


def test_a_pair_that_no_alignment_fits_is_left_unaligned_and_counted(compare):
    assert_first_pair_is_unaligned(
        compare(SAME_TAG + " forbid lost: right(Y), Y[], not align(_, Y).")
    )


@pytest.mark.parametrize(("module", "limit"), [(search, "MOST_NODES"), (running, "MOST_RULES")])
def test_a_pair_that_is_too_large_to_search_is_left_unaligned(compare, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 2)
    assert_first_pair_is_unaligned(compare(SAME_TAG))


def test_mistakes_in_a_schema_are_told(compare):
    with pytest.raises(lg.RuleError, match="a schema needs a forbid"):
        compare("same(X, Y) :- align(X, Y).")
    with pytest.raises(lg.RuleError, match=r"(?s)schema.lg:1:11.*did you mean align/2"):
        compare("forbid a: aling(X, Y).")
    with pytest.warns(lg.SpellingWarning, match="did you mean upos"):
        compare("forbid a: align(X, Y), X.upso != Y.upos.")
