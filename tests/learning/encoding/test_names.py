"""A feature's name is read back as it was written."""

import random
from string import Formatter

import pytest

from logicgraph.learning.encoding import names
from logicgraph.learning.encoding.names import in_words

VALUES = {
    "attribute": ["upos", "dep label", "Number[psor]"],
    "value": ["NOUN", "a=b", "New York", "{x}", "a\nb"],
    "other": ["VERB", "x=y"],
    "edge": ["dep obl:in", "child "],
    "direction": ["leftward", "rightward"],
    "side": ["left", "right"],
    "end": ["first", "last"],
    "phrase": ["S", "NP-SBJ"],
    "times": ["1", "4"],
    "steps": ["NP PP _ _", "_ _ _ _"],
    "other_steps": ["VP _ _ _", "_ _ _ _"],
}


@pytest.mark.parametrize("kinds", [names.OF_ONE, names.OF_TWO], ids=["one", "two"])
def test_no_kind_claims_the_names_of_another(kinds):
    rng = random.Random(0)
    for kind in kinds * 20:
        fields = [field for _, field, _, _ in Formatter().parse(kind.template) if field]
        name = "".join(kind.parts(**{field: rng.choice(VALUES[field]) for field in fields}))
        assert next(other for other in kinds if other.fields(name) is not None) == kind, name


@pytest.mark.parametrize(
    ("slot", "name", "words"),
    [
        ("rule", "writes obl:in", "the rule writes obl:in"),
        ("D", "<-dep obl leftward", "D has the dep edge obl from the left"),
        ("D", "->dep case lemma=in", "D has the dep edge case to a node with lemma=in"),
        ("P", "left sister label=NP", "the left sister of P has label=NP"),
        ("H and D", "upos=VERB and NOUN", "H has upos=VERB and D has upos=NOUN"),
        ("H and D", "form=a and x=y", "H has form=a and D has form=x=y"),
        ("H and D", "way S : NP PP _ : _ _ _", "H and D hang from S by [NP PP] and []"),
        ("D", "of a later version", "D: of a later version"),
    ],
)
def test_a_feature_in_words(slot, name, words):
    assert in_words(slot, name) == words
