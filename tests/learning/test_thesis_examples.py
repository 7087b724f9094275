"""The worked examples of Jijkoun 2006: the rule of section 3.2, and Figures 5.2 to 5.5."""

import numpy as np
import pytest

from logicgraph.compare.merge import Merge
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.graph.build import NO_LAYOUT
from logicgraph.graph.column import Column
from logicgraph.graph.shard import EDGE, NODE, Shard
from logicgraph.graph.symbols import Symbols
from logicgraph.learning.encoding.features import Features
from logicgraph.learning.encoding.table import OccurrenceTable
from logicgraph.learning.mining.candidates import Extractor
from logicgraph.learning.mining.mismatches import Mismatches
from logicgraph.learning.mining.notation import format_sides
from logicgraph.learning.mining.subgraphs import support
from logicgraph.rewriting.rewriter import Rewriter
from logicgraph.rewriting.steps import find_occurrences
from tests.support.corpora import conllu, facts, program, read_shard


def graph(symbols, nodes, edges):
    """Nodes by their labels, and edges as `(source, target, label)` or with a type after that."""
    padding = [0] * (1 + len(nodes))
    sources, targets = (np.array(padding + [1 + nodes.index(e[n]) for e in edges]) for n in (0, 1))
    values = {
        "label": [*nodes, *(edge[2] for edge in edges)],
        "type": ["phrase"] * len(nodes) + [(*edge, "link")[3] for edge in edges],
    }
    columns = {name: Column(symbols.add_all([None, *values[name], None])) for name in values}
    kinds = np.array([0] + [NODE] * len(nodes) + [EDGE] * len(edges), np.int8)
    ids = np.arange(1, len(nodes) + 1)
    graphs = np.zeros(len(kinds), int)
    return Shard(symbols, 1, kinds, graphs, sources, targets, ids, columns, NO_LAYOUT)


def run(rules, shard):
    compiled = program(rules)
    return Rewriter(compiled).run(compiled.steps, shard)


def edges_of(shard):
    ((nodes, edges),) = facts(shard)
    return {(nodes[a]["label"], nodes[b]["label"], label) for a, b, _, label in edges}


def test_the_rule_that_marks_intransitive_verbs():
    """In the thesis, edges lead from the dependent to its head."""
    rule = """rule intr: A -["S|NP", type=link]-> B, not _ -["VP|NP", type=link]-> B
        => add C[intr, type=mark], add C -[subj, type=link]-> A, add C -[verb, type=link]-> B."""
    edges = [("we", "think", "S|NP"), ("it", "think", "VP|NP"), ("owls", "hunt", "S|NP")]
    before = graph(Symbols(), ["we", "think", "it", "owls", "hunt"], edges)
    added = {("intr", "owls", "subj"), ("intr", "hunt", "verb")}
    assert edges_of(run(rule, before)) == {*edges, *added}


# Figure 5.2. It leaves the edges from n to s unaligned, so here they differ in type.
F = [("m", "k", "c"), ("s", "k", None), ("m", "s", None), ("k", "n", "f"), ("n", "s", "e")]
G = [("m", "k", "d"), ("s", "k", None), ("m", "s", None), ("n", "s", "g", "other")]
AT_P = [("m", "p", None), ("p", "s", None), ("p", "n", None)]


@pytest.fixture
def mismatches():
    symbols = Symbols()
    left, right = graph(symbols, "ksmn", F), graph(symbols, "ksmnp", G + AT_P)
    merge = Merge(left, right, np.array([0, 1, 2, 3, 4, 6, 7, 8, 0, 0]))
    return Mismatches(merge, program("learn [type=*]."), np.random.default_rng(0))


def named(side, objects):
    """Nodes by their labels, and edges by those of their ends."""
    ends = ([side.source[o], side.target[o]] if side.is_edge(o) else [o] for o in objects)
    return {"".join(side.value(end, "label") for end in some) for some in ends}


def parts(side, subgraphs):
    found = (
        tuple(named(side, part) for part in (s.nodes, s.edges, s.border)) for s, _ in subgraphs
    )
    return sorted(found, key=lambda part: sorted(part[1]))


def test_the_merge(mismatches):
    merge = mismatches.merge
    assert named(mismatches.left, merge.common) == {*"ksmn", "mk", "sk", "ms"}
    assert named(mismatches.left, merge.left_only) == {"kn", "ns"}
    assert named(mismatches.right, merge.right_only) == {"p", "ns", "mp", "ps", "pn"}
    assert named(mismatches.left, merge.differing("label")) == {"mk"}


def test_right_subgraphs_and_their_supports(mismatches):
    subgraphs = list(mismatches.right_subgraphs())
    assert parts(mismatches.right, subgraphs) == [
        ({"p"}, {"mp", "ps", "pn"}, {*"msn"}),
        (set(), {"ns"}, {*"ns"}),
    ]
    borders = (mismatches.merge.left_of[list(s.border)].tolist() for s, _ in subgraphs)
    supports = [named(mismatches.left, support(mismatches.left, b, None)) for b in borders]
    assert sorted(supports, key=len) == [{"ns"}, {"ms", "ns"}]


def test_left_subgraphs(mismatches):
    assert parts(mismatches.left, mismatches.left_subgraphs()) == [
        (set(), {"kn"}, {*"kn"}),
        (set(), {"ns"}, {*"ns"}),
    ]


@pytest.mark.parametrize(
    ("kind", "effects"),
    [
        (Extractor.changes, [([F[0]], [G[0]])]),
        (Extractor.structure, [([F[4]], AT_P), ([F[4]], [G[3][:3]]), ([F[3]], []), ([F[4]], [])]),
    ],
    ids=["5.4.1", "Figure 5.4 and 5.4.3"],
)
def test_the_rules_remove_and_add_what_those_of_the_thesis_do(mismatches, kind, effects):
    found = []
    for candidates in kind(Extractor(mismatches, generalise=False)):
        (sketch,) = candidates.sketches
        after = edges_of(
            run("rule r: {} => {}.".format(*format_sides(sketch)), mismatches.merge.left)
        )
        found.append((set(F) - after, after - set(F)))
    assert found == [(set(removed), set(added)) for removed, added in effects]


def features_of(shard, pattern):
    (rule,) = program(f"rule r trained: {pattern} => delete X.").steps[0].rules
    table = OccurrenceTable(
        [find_occurrences(rule, Columnar(shard))[0]], Features(shard, program("")), share=False
    )
    assert table.count == 1
    return {
        slot: set(block.names.decode(block.matrix[rows].indices))
        for slot, (block, rows) in table.slots.items()
    }


def test_the_features_of_an_occurrence():
    """Figure 5.5. P is described twice, since both nodes lead to it."""
    edges = [("N", "K", "A"), ("K", "P", "B"), ("M", "P", "C", "T"), ("M", "K", "D")]
    features = features_of(graph(Symbols(), "NPKM", edges), "Y -[D, type=link]-> X")
    assert features["X"] >= {"label=K", "<-link A", "<-link A label=N"}
    assert features["X"] >= {"->link B", "->link B label=P"}
    assert features["Y"] >= {"label=M", "->T C", "->T C label=P"}
    assert "label=D" in features["Y->X"]


def test_the_neighbourhood_ends_one_step_away():
    rows = (f"{n + 1} {form} {form} _ _ _ {n} dep" for n, form in enumerate(["a", "b", "c", "far"]))
    features = set.union(*features_of(read_shard(conllu("\n".join(rows))), "X[form=b]").values())
    assert {name.split("lemma=")[1] for name in features if "lemma=" in name} == {*"abc"}
