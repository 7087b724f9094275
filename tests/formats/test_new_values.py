"""The labels and values that a rule may not leave in CoNLL-U."""

import pytest

from logicgraph.errors import RewriteError
from tests.support.corpora import conllu, rewritten


def sentence(*labels):
    rows = (f"{number} w _ _ _ _ 1 {label}" for number, label in enumerate(labels, 2))
    return conllu("\n".join(["1 w _ _ _ _ 0 root", *rows]))


@pytest.mark.parametrize("label", ["obl:agent", "comp@x"])
def test_a_label_without_its_base_is_refused(label):
    with pytest.raises(RewriteError, match=r"(?s)a label has no base.*word 2"):
        rewritten("rule r: E: _[] -> _ => unset E.label.base.", sentence(label))


def test_such_a_label_may_be_given_where_the_sentence_has_one():
    rule = 'rule r: E: _ -[x]-> _ => E.label = "@SUBJ".'
    assert rewritten(rule, sentence("@OBJ", "x")) == sentence("@OBJ", "@SUBJ")
    with pytest.raises(RewriteError, match="no base"):
        rewritten(rule, sentence("@SUBJ") + sentence("x"))


@pytest.mark.parametrize(("name", "value"), [("form", "a "), ("lemma", " a"), ("misc.A", "a  b")])
def test_a_value_has_only_single_spaces_within_it(name, value):
    with pytest.raises(RewriteError, match=f"a value of {name} has space at an end, or twice"):
        rewritten(f'rule r: W[] => W.{name} = "{value}".', sentence())
    assert "a b" in rewritten(f'rule r: W[] => W.{name} = "a b".', sentence())


@pytest.mark.parametrize("name", ["W.upos", "W.xpos", "W.Case", "E.label"])
def test_a_tag_a_feature_and_a_label_hold_no_space(name):
    with pytest.raises(RewriteError, match=f"a value of {name[2:]} holds a space"):
        rewritten(f'rule r: E: _ -> W => {name} = "a b".', sentence("x"))


def test_a_feature_is_bare_only_beside_other_bare_ones():
    rule = 'rule r: W[] => W.Case = "".'
    with pytest.raises(RewriteError, match="use unset"):
        rewritten(rule, conllu("1 w _ _ _ Case=Nom"))
    assert rewritten(rule, conllu("1 w _ _ _ Masc")) == conllu("1 w _ _ _ Masc|Case")
