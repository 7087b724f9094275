"""A mined rule as data."""

import pytest

from logicgraph.language.core import Apply, Constant, Get
from logicgraph.language.rules import Remove
from logicgraph.learning.mining.sketches import (
    BLANK,
    Dominates,
    Effect,
    Negation,
    NewEdge,
    NewNode,
    PatternEdge,
    Sketch,
)
from tests.support.mining import texts

VALUES = [
    Constant("{A.form}"),
    Get("D", "lemma"),
    Get("E4", "label"),
    Apply("lower", (Get("A", "form"),)),
]


@pytest.mark.parametrize(
    ("condition", "readable"),
    [
        (Dominates("A", "H"), VALUES[:2]),
        (Negation((Dominates("H", "D"),)), VALUES[:2]),
        (PatternEdge("A", "H", ("->>",)), VALUES),
    ],
)
def test_only_the_ends_of_an_open_path_can_be_read(condition, readable):
    sketch = Sketch((condition, PatternEdge("A", "D", ("nsubj",))), (), Effect("add"))
    assert list(filter(sketch.can_read, VALUES)) == readable


def test_blanks_are_filled_from_left_to_right():
    node = NewNode("N", (("type", Constant("empty")), ("form", BLANK)), "after", "P")
    actions = node, Remove("Q"), NewEdge("P", "N", (("label", BLANK),))
    sketch = Sketch((PatternEdge("P", "Q"),), actions, Effect("add nodes"))
    assert texts([sketch.filled([Constant("\\1"), Get("Q", "lemma")])]) == [
        r'P -> Q => add N[type=empty, form="\\1"] after P, delete Q, add P -["{Q.lemma}"]-> N'
    ]
