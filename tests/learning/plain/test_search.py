"""Learning goes on while there are rules to find, and the rules stay cheap to match."""

import random
from itertools import product

import logicgraph as lg
from tests.learning.plain.support import comments, plain
from tests.support.corpora import conllu

TASK = """
    about word, dep.
    learn label of [type=dep], upos of [type=word].
    metric words(D, D.upos, E.label) :- E: _ -[type=dep]-> D.
"""


def test_a_round_that_only_moves_a_rule_is_not_the_last():
    """The rule for `a` feeds that for `X`, so the second round moves that. The last is small."""
    counts = {  # by the head's tag, and the dependent's old and new tag and label
        ("VERB", "X b", "ADJ b"): 80,
        ("NOUN", "X a", "ADJ b"): 18,
        ("NOUN", "ADJ a", "ADJ b"): 12,
        ("VERB", "X a", "X a"): 30,
        ("NOUN", "X e", "X e"): 30,
        ("VERB", "X e", "X e"): 30,
        ("VERB", "NUM c", "NUM d"): 4,
    }
    cases = [case for case, count in counts.items() for _ in range(count)]
    random.Random(0).shuffle(cases)

    def corpus(is_gold):
        rows = "1 {0} _ {1} _ _ 0 root\n2 {0} _ {2} _ _ 1 {3}"
        return "".join(
            conllu(rows.format(chr(code), head, *(new if is_gold else old).split()))
            for code, (head, old, new) in enumerate(cases, ord("一"))
        )

    rules = plain(corpus(True), lg.parse_rules(TASK), corpus(False))
    assert list(comments(rules)) == ["relabel_a_as_b", "change_upos_X_to_ADJ", "relabel_c_as_d"]


def test_two_tests_of_further_dependents_do_not_multiply_the_matches():
    """`a` becomes `b` where it has a `p` somewhere before it, and a `q` after it."""

    def sentence(labels, form="w"):
        rows = (f"{n} {form} _ X _ _ 1 {label}" for n, label in enumerate(labels, 2))
        return conllu("\n".join([f"1 {form} _ X _ _ 0 root", *rows]))

    def corpus(new):
        unchanged = ["pqxax", "xaxpq", "qxaxp", "pxaxx", "xxaxq"]
        cases = product(range(8), [f"px{new}xq", f"qpx{new}xqp", *unchanged])
        return "".join(sentence(labels, f"w{number}") for number, labels in cases)

    rules = plain(corpus("b"), lg.parse_rules(TASK), corpus("a"))
    old, new = (sentence("p" * 400 + label * 400 + "q" * 400) for label in "ab")
    assert rules.apply(lg.parse(old)).to_text() == new
