"""Comparing and learning on graphs that are no trees."""

import random
from itertools import permutations

import penman
import pytest
from penman.models.amr import model

import logicgraph as lg
from tests.support.graphs import random_amr
from tests.support.paths import EXAMPLES

GRAPHS = EXAMPLES / "graphs"


def counts(gold, system, task, metric):
    score = lg.evaluate(lg.parse(gold), lg.parse(system), task)[metric]
    return score.correct, score.system, score.gold


def triples(text):
    graph = penman.decode(text, model=model)
    found = {(b, ":domain", a) if role == ":mod" else (a, role, b) for a, role, b in graph.triples}
    return sorted(graph.variables()), found | {(graph.top, "top", "yes")}


def most_in_common(left, right):
    """By trying every alignment."""
    (names, held), (others, wanted) = sorted(map(triples, (left, right)), key=lambda t: len(t[0]))
    mappings = (
        dict(zip(names, chosen, strict=True)) for chosen in permutations(others, len(names))
    )
    return max(len({(m[a], role, m.get(b, b)) for a, role, b in held} & wanted) for m in mappings)


def test_smatch_is_that_of_the_best_alignment():
    rng = random.Random(0)
    gold, system = ([random_amr(rng, 5, "abc") for _ in range(15)] for _ in range(2))
    sizes = (sum(len(triples(text)[1]) for text in side) for side in (system, gold))
    best = sum(map(most_in_common, gold, system))
    assert counts("".join(gold), "".join(system), "amr", "smatch") == (best, *sizes)


def test_an_alignment_that_may_not_be_the_best_is_told(monkeypatch):
    monkeypatch.setattr("logicgraph.compare.triples.MOST_LINKS", 1)
    rng = random.Random(0)
    gold, system = ("".join(random_amr(rng, 5, "abc") for _ in range(9)) for _ in range(2))
    with pytest.warns(lg.JoinWarning, match="<text>:[0-9]+: .* may be too low"):
        counts(gold, system, "amr", "smatch")


def test_variables_and_nesting_make_no_difference():
    left = "(a / and :op1 (b / go :ARG0 (c / i)) :op2 (d / go :ARG0 c :polarity -))"
    right = "(x / and :op2 (a / go :polarity - :ARG0 (b / i :ARG0-of (c / go))) :op1 c)"
    assert lg.diff(lg.parse(left), lg.parse(right)).counts["differing"] == 0
    mismatches = lg.diff(lg.parse(left), lg.parse(right.replace("/ i", "/ we"))).mismatches()
    assert mismatches.select("change", "left", "right").rows() == [("changed", "i", "we")]


def test_a_node_with_another_concept_and_role_keeps_its_partner():
    left, right = lg.parse("(s / say :ARG0 (i / i))"), lg.parse("(s / say :by (m / me))")
    assert lg.diff(left, right).mismatches()["change"].to_list() == ["changed", "changed"]


def test_graphs_of_other_sentences_do_not_pair_up():
    left, right = (lg.parse(f"# ::snt {text}\n(a / b)") for text in ("Go home .", "It is raining"))
    with pytest.raises(lg.CorpusError, match="do not pair up"):
        lg.evaluate(left, right, "amr")


def test_edge_lists_align_by_name():
    left, right = lg.parse("from,to\na,b\nb,c\n"), lg.parse("from,to\nb,c\nx,b\na,b\n")
    assert sorted(lg.diff(left, right).mismatches()["layer"]) == ["dep", "word"]
    assert [line[:1] for line in lg.diff(left, right).to_text().splitlines()[1:3]] == ["~", "+"]
    assert " c" not in lg.diff(left, right).to_text()


def test_the_labelled_score_counts_tops():
    gold = (GRAPHS / "dev.sdp").read_text()
    system = gold.replace("BV", "det").replace("VBD\t+", "VBD\t-")
    assert counts(gold, system, "sdp", "labelled") == (7, 8, 9)
    assert counts(gold, system, "sdp", "unlabelled") == (8, 8, 9)


CHANGES = {
    "amr": """rule reify: E: X -[mod]-> M
              => delete E, add N[form=have-mod], add N -[ARG1]-> X, add N -[ARG2]-> M.
              rule relabel: E: _ -[ARG0]-> _ => E.label = agent.""",
    "sdp": """rule turn: E: A -[BV]-> B => delete E, add B -[det]-> A.
              rule relabel: E: _ -[ARG1]-> _ => E.label = first.""",
}


@pytest.mark.parametrize(
    ("task", "preset"), [("amr", "default"), ("amr", "plain"), ("sdp", "default")]
)
def test_a_change_is_learned_back(task, preset):
    corpus = lg.parse((GRAPHS / f"dev.{task}").read_text() * 10)
    gold = lg.parse(corpus.rewrite(lg.parse_rules(CHANGES[task])).to_text())
    learned = lg.learn(gold, task, input=corpus, preset=preset)
    result = corpus.rewrite(learned) if preset == "plain" else learned.apply(corpus)
    assert lg.diff(gold, lg.parse(result.to_text())).counts["differing"] == 0
