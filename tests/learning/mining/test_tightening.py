"""The tests that a pattern gets where most of its occurrences are hopeless."""

from dataclasses import replace

import pytest

from logicgraph.language.core import Constant
from logicgraph.language.rules import Set
from logicgraph.learning.mining.sketches import ANY_LABEL, Effect, PatternEdge, Sketch
from logicgraph.learning.mining.tightening import Tightener
from tests.support.mining import merge_of, texts

ACTION = Set("D", "xpos", Constant("new"))


def tightened(label, right_words, other_word, other_count=1200, fold=None):
    """The rule that sets `xpos`, which is right at some `(upos, label)` and not at another."""

    def corpus(xpos):
        words = [(*word, xpos) for word in right_words * 2] + [(*other_word, "_")] * other_count
        rows = [f"2 w w {upos} {tag} _ 1 {deprel}" for upos, deprel, tag in words]
        return [f"1 v v VERB _ _ 0 root\n{row}" for row in rows]

    merge = merge_of(corpus("_"), corpus("new"))
    sketch = Sketch((PatternEdge("H", "D", (label,), variable="E1"),), (ACTION,), Effect(ACTION))
    pattern, without_fold = Tightener(merge).tightened(sketch, fold_count=2)
    pattern = without_fold[fold][0] if fold in without_fold else pattern
    (text,) = texts([replace(sketch, pattern=pattern)])
    return text.removesuffix(" => D.xpos = new")


def test_an_open_label_becomes_the_families_at_which_the_rule_is_right():
    right_words = [("X", "obl:in"), ("X", "obl"), ("X", 'E1"')]
    assert tightened(ANY_LABEL, right_words, ("X", "obj")) == r'H -["E1\""|obl:*]-> D'


@pytest.mark.parametrize(("label", "written"), [("obj", "obj"), ("-[*", '"-[*"')])
def test_a_node_gets_the_values_at_which_the_rule_is_right(label, written):
    right_words = [("NOUN", label), ("ADJ", label)]
    assert tightened(label, right_words, ("X", label)) == f"H -[{written}]-> D, D[upos=ADJ|NOUN]"


def test_a_test_that_spares_few_occurrences_is_not_added():
    assert tightened("obj", [("NOUN", "obj")], ("X", "obj"), other_count=1000) == "H -[obj]-> D"


@pytest.mark.parametrize(("fold", "tags"), [(0, "NOUN"), (1, "ADJ")])
def test_a_fold_gets_only_the_values_that_the_others_have(fold, tags):
    right_words = [("ADJ", "obj"), ("NOUN", "obj")]
    assert tightened("obj", right_words, ("X", "obj"), fold=fold) == f"H -[obj]-> D, D[upos={tags}]"
