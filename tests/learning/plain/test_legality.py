"""A learned file keeps to the task's groups and forbids on text that it has never seen."""

import pytest

import logicgraph as lg
from logicgraph.errors import RewriteError
from logicgraph.learning.plain import listing
from tests.learning.plain.support import comments, plain
from tests.support.corpora import conllu

ENHANCING = """
    about enhanced.
    input { rule clear: E: _ -[type=enhanced]-> _ => delete E. }
    rule agent trained: V -[nsubj]-> S => add V -[agent, type=enhanced]-> S.
    metric agents(V, S) :- V -[type=enhanced]-> S.
"""


def clause(verb, *labels, deps="_"):
    rows = [f"{n} n _ NOUN _ _ 1 {label} {deps}" for n, label in enumerate(labels, 2)]
    return conllu("\n".join([f"1 {verb} _ VERB _ _ 0 root", *rows]))


@pytest.mark.parametrize("engine", ["columnar", "clingo", "pydatalog"])
@pytest.mark.parametrize(
    "constraint",
    [
        "at most one E per V: E: V -[type=enhanced]-> S.",
        "forbid two: V -[type=enhanced]-> A, V -[type=enhanced]-> B.",
        "forbid two: E: V -[type=enhanced]-> A, F: V -[type=enhanced]-> B, E.label = F.label.",
    ],
)
def test_an_edge_too_many_is_taken_away(constraint, engine):
    gold = "".join(clause(f"v{n}", "nsubj", deps="1:agent") for n in range(4))
    rules = plain(gold, lg.parse_rules(ENHANCING + constraint))
    result = lg.parse(clause("v", "nsubj", "nsubj", "nsubj")).rewrite(rules, engine=engine)
    assert [row.split("\t")[8] for row in result.to_text().split("\n")[1:4]] == [
        *("1:agent", "_", "_")
    ]


def test_what_no_repair_can_see_to_is_refused():
    task = lg.parse_rules("""
        learn label of [type=dep].
        forbid two_objects: V -[obj]-> A, V -[obj]-> B.
        metric las(D, E.label) :- E: _ -[type=dep]-> D.""")
    gold, source = ("".join(clause(f"v{n}", x) for n in range(5)) for x in ("obj", "dobj"))
    with pytest.raises(RewriteError, match="breaks forbid two_objects"):
        plain(gold, task, source).apply(lg.parse(clause("v", "dobj", "dobj")))


def test_an_edge_that_is_there_is_neither_learned_nor_counted_again():
    task = ENHANCING.replace("delete E. }", "delete E. run first. }")
    first = "rules first { rule a: V[form=old] -> S => add V -[agent, type=enhanced]-> S. }"
    gold = "".join(clause(verb, "nsubj", deps="1:agent") for verb in ["old"] * 5 + list("abcd"))
    assert comments(plain(gold, lg.parse_rules(first + task)))["agent"][:2] == ["4", "4"]


def test_two_edges_with_the_same_ends_are_rivals_too():
    topic = "rule topic: V[form=v] -> S => add V -[topic, type=enhanced]-> S."
    group = "at most one E per V: E: V -[type=enhanced]-> S."
    task = lg.parse_rules(ENHANCING.replace("rule agent", f"{topic} rule agent") + group)
    gold = "".join(clause(f"v{n}", "nsubj", deps="1:agent") for n in range(4))
    assert "\t1:topic\t" in plain(gold, task).apply(lg.parse(clause("v", "nsubj"))).to_text()


def test_a_rule_that_breaks_a_forbid_in_a_held_out_sentence_is_not_taken_over(monkeypatch):
    monkeypatch.setattr(listing, "SMALL_SAMPLE", 5)
    task = lg.parse_rules("""
        learn label of [type=dep].
        forbid two_objects: V -[obj]-> A, V -[obj]-> B.
        metric las(D, E.label) :- E: _ -[type=dep]-> D.""")
    gold, source = [clause("v", "obj", "nsubj")] * 20, [clause("v", "dobj", "subj")] * 20
    gold[1], source[1] = clause("v", "iobj", "obj"), clause("v", "dobj", "dobj")
    rules = plain("".join(gold), task, "".join(source))
    assert rules.apply(lg.parse("".join(source))).to_text().count("\tnsubj\t") == 19
