"""The tree edits in graphs that are no trees."""

import random

import pytest

import logicgraph as lg
from tests.support.graphs import edges, random_amr, rewritten, rows


def edge_list(pairs):
    return "from,to,label\n" + "".join(f"{pair[0]},{pair[1]},r\n" for pair in pairs.split())


@pytest.mark.parametrize(
    ("before", "rule", "after"),
    [
        ("ab bc cd", "E: _[form=b] -> _ => reverse E", "ab cb cd"),
        ("ab bc ca cb ab", "E: _ -> _ => reverse E", "ba cb ac bc ba"),
        ("ab bc bd", "E: _ -> _[form=c] => reverse E taking [form=d]", "ab cb cd"),
        ("ac ax xc xd de", "X[form=x] => prune X", "ac"),
        ("ab ax xc cd dc dx", "X[form=x] => prune X", "ab"),
        ("ax xb bc ca xd", "X[form=x] => prune X", "bc ca"),
        ("ab ax ay xc yc", "X[form=x|y] => prune X", "ab"),
        ("ax bx xc", "X[form=x] => excise X", "ac bc"),
        ("ax bx xy yx yc ya bc", "X[form=x|y] => excise X", "ac ba bc"),
        ("ab ac", "X[form=c], H[form=b] => attach X to H", "ab bc"),
    ],
)
@pytest.mark.parametrize("format", ["csv", "jsonl", "mrp"])
def test_only_what_is_meant_changes(before, rule, after, format):
    corpus = lg.parse(lg.parse(edge_list(before), "csv").to_text(format), format)
    result = corpus.rewrite(lg.parse_rules(f"rule r: {rule}."))
    assert sorted(a + b for a, _, b in edges(result)) == sorted(after.split())
    assert {form for (form,) in rows(result, "X[]", "X.form")} == set(after) - {" "}


def test_excise_gives_each_head_the_attributes_of_the_edge():
    text = "from,to,label,km\na,x,p,1\nb,x,q,2\nx,c,r,3\n"
    assert rewritten(text, "rule r: X[form=x] => excise X.", "csv") == (
        "from,to,label,km\na,c,r,3\nb,c,r,3\n"
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("(s / see :ARG0 (i / i) :time (x / x :ARG1 i :ARG2 (y / y)))", "(s / see :ARG0 (i / i))"),
        ("(s / see :time (x / x :ARG1 (i / i)) :ARG0 i)", "(s / see :ARG0 (i / i))"),
        ("(s / see :time (x / x :ARG1-of (k / know :ARG0 (i / i))))", "(s / see)"),
        ("(b / boy :ARG0-of (x / x :ARG1 (y / y)))", "(b / boy)"),
    ],
)
def test_prune_in_amr(before, after):
    assert rewritten(before, "rule r: X[form=x] => prune X.", "amr").strip() == after


def test_an_edit_conflicts_only_with_the_pruning_that_would_undo_it():
    rule = "rule r: A[form=a] -> X[form=x] -> B[form=c] => prune X, B.form = d."
    assert rewritten(edge_list("ax ac xc"), rule, "csv") == edge_list("ad")
    rule = "rule r: A -> X[form=x|y] => prune X, add N[form=n], add A -[r]-> N."
    assert rewritten(edge_list("ax xb by"), rule, "csv") == edge_list("an")


def test_a_node_with_several_heads_is_attached_by_its_edge():
    with pytest.raises(lg.RewriteError, match="attach X, which has several heads"):
        rewritten(edge_list("ax bx ah"), "rule r: X[form=x], H[form=h] => attach X to H.", "csv")


def test_last_in_a_node_is_after_all_that_it_reaches():
    rule = lg.parse_rules("rule r: H[form=a] => add N[form=n] last in H.")
    result = lg.parse(edge_list("ab bc dc"), "csv").rewrite(rule)
    assert rows(result, "X[] < _[form=n]", "X.form") == [("c",)]


def test_reverse_turns_the_matched_edges_of_any_amr():
    rng = random.Random(1)
    corpus = lg.parse("".join(random_amr(rng) for _ in range(60)), "amr")
    rule = "rule r: E: _ -[mod]-> _ => reverse E, E.label = turned."
    turned = [(b, "turned", a) if role == "mod" else (a, role, b) for a, role, b in edges(corpus)]
    assert set(edges(corpus.rewrite(lg.parse_rules(rule)))) == set(turned)


def test_excise_links_the_neighbours_in_an_undirected_graph():
    path = lg.from_networkx(pytest.importorskip("networkx").path_graph(3))
    (result,) = lg.to_networkx(path.rewrite(lg.parse_rules("rule r: X[form=1] => excise X.")))
    assert list(result.edges) == [(0, 2)]
