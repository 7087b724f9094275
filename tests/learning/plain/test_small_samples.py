"""Plain rules from a few corrections: all are learned from, and the precision stays honest."""

import pytest

import logicgraph as lg
from logicgraph.errors import ModelError
from tests.learning.plain.support import comments, plain
from tests.support.corpora import conllu


def corpus(labels):
    rows = "1 v{0} _ VERB _ _ 0 root\n2 n{0} _ NOUN _ _ 1 {1}"
    return "".join(conllu(rows.format(number, label)) for number, label in enumerate(labels))


def test_cases_that_were_held_out_are_learned_from():
    """The 2nd and the 12th sentence are held out."""
    old, new = ("".join(label if n in (1, 11, 12) else "x" for n in range(20)) for label in "ab")
    rules = plain(corpus(new), "revise", corpus(old))
    assert comments(rules)["relabel_a_as_b"][:3] == ["3", "3", "100.0% (3 of 3, cross-validated)"]


def test_a_rule_keeps_the_precision_that_it_had_before_all_was_learned_from():
    rules = plain(corpus("bc" + "b" * 18), "revise", corpus("a" * 20))
    assert comments(rules)["relabel_a_as_b"][:3] == ["20", "19", "50.0% (1 of 2)"]


def test_cases_at_regular_intervals_are_not_all_in_one_fold():
    rules = plain(corpus("bxxx" * 4), "revise", corpus("axxx" * 4))
    assert list(comments(rules)) == ["relabel_a_as_b"]


def test_one_case_is_too_little_data_and_no_perfect_input():
    with pytest.raises(ModelError, match="no rule improves on the input"):
        plain(corpus("bxxxx"), "revise", corpus("axxxx"))


def test_a_trained_rule_of_the_task_learns_from_all_sentences():
    task = lg.parse_rules("""
        about dep.
        rule label trained: E: _ -[a|c]-> _ => E.label = ?.
        metric las(D, E.label) :- E: _ -[type=dep]-> D.""")
    assert list(comments(plain(corpus("bbx"), task, corpus("aax")))) == ["label_b"]


def test_a_counterexample_that_was_held_out_changes_the_tests():
    def cases(label):
        rows = "1 v{} _ VERB _ _ 0 root\n2 {} _ X _ _ 1 {}"
        others = "3 le _ X _ _ 1 a\n4 ba _ X _ _ 1 a"
        return "".join(
            conllu(rows.format(n, "de", label) + (f"\n{others}" if n == 1 else ""))
            for n in range(6)
        )

    rules = plain(cases("b"), "revise", cases("a"))
    assert rules.apply(lg.parse(cases("a"))).to_text() == cases("b")
    assert rules.count == 1


def test_cross_validation_counts_edits_and_not_matches():
    """Each verb matches twice. The held-out sentence has no match."""
    task = lg.parse_rules("""
        about dep.
        rule mark trained: V -[a]-> S => V.xpos = "T".
        metric tags(W, W.xpos) :- W[].""")

    def clauses(xpos):
        rows = "1 v{} _ VERB {} _ 0 root\n2 n _ X _ _ 1 a\n3 m _ X _ _ 1 a"
        return "".join(corpus("x") if n == 1 else conllu(rows.format(n, xpos)) for n in range(6))

    rules = plain(clauses("T"), task, clauses("_"))
    assert comments(rules)["mark"][:3] == ["5", "5", "100.0% (5 of 5, cross-validated)"]


def test_cross_validation_counts_a_wrong_edit_that_gains_and_loses_nothing():
    """The last word gets its right head, but loses its right label."""

    def clauses(head, labels):
        rows = "1 v{0} _ VERB _ _ 0 root\n2 n{0} _ NOUN _ _ 1 obj\n3 w{0} _ X _ _ {1} {2}"
        cases = (conllu(rows.format(n, head, label)) for n, label in enumerate(labels))
        return next(cases) + corpus("x") + "".join(cases)

    (comment,) = comments(plain(clauses(1, "bbbbbba"), "revise", clauses(2, "a" * 7))).values()
    assert comment[:3] == ["7", "6", "85.7% (6 of 7, cross-validated)"]
