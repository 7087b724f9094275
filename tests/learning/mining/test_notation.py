"""From a sketch to rule text, and back to a rule."""

import random

import pytest

from logicgraph.language import core
from logicgraph.language.core import Constant, Get, ValueTest
from logicgraph.language.rules import OPEN, Remove, Set
from logicgraph.learning.mining.notation import compile_sketch, format_pattern, format_rule, length
from logicgraph.learning.mining.sketches import (
    ANY_LABEL,
    BLANK,
    AnyNode,
    ComesBefore,
    Dominates,
    Effect,
    Family,
    HasValue,
    Lacks,
    Negation,
    NewEdge,
    NewNode,
    PatternEdge,
    PatternNode,
    Sketch,
    TaskTest,
)
from logicgraph.learning.mining.templates import concatenation

ENHANCED = HasValue("type", ("enhanced",))


@pytest.mark.parametrize(
    ("condition", "text"),
    [
        (PatternNode("X"), "X[]"),
        (PatternNode("X", ("NP",), (Lacks("tags"), TaskTest("n = /a/"))), "X[NP, !tags, n = /a/]"),
        (PatternNode("X", tests=(HasValue("a b", ("c", "$")),)), 'X["a b"=c|"$"]'),
        (PatternEdge("H", "D"), "H -> D"),
        (PatternEdge("H", "D", (ANY_LABEL,), (ENHANCED,), "E1"), "E1: H -[*, type=enhanced]-> D"),
        (PatternEdge("H", "D", (Family("obl", ":"), "cc", "*")), 'H -["*"|cc|obl:*]-> D'),
        (AnyNode("H"), "node(H)"),
        (Negation((Dominates("H", "D"),)), "not H ->> D"),
        (Negation((PatternEdge("P", "Z"), ComesBefore("Q", "Z"))), "not { P -> Z, Q << Z }"),
    ],
)
def test_conditions(condition, text):
    assert format_pattern([condition]) == text


def test_an_edge_is_named_only_if_the_right_side_names_it():
    pattern = (
        PatternEdge("H", "D", ("obl",), variable="E1"),
        PatternEdge("D", "C", ("case",), variable="E10"),
    )
    sketch = Sketch(pattern, (Remove("E10"), Set("D", "upos", OPEN)), Effect("remove"))
    assert format_rule(sketch, "delete_1", "shared_1") == (
        "rule delete_1 trained by shared_1:\n"
        "    H -[obl]-> D, E10: D -[case]-> C\n"
        " => delete E10, D.upos = ?.\n"
    )
    assert compile_sketch(sketch).pattern.objects == ["E1", "H", "D", "E10", "C"]


def test_the_length_that_breaks_ties_is_fixed():
    """Models stay the same from release to release only if it does."""
    pattern = (PatternEdge("H", "D", ("it's",), variable="E1"),)
    addition = Sketch(pattern, (NewEdge("D", "H", (("label", BLANK),)),), Effect("add dep edges"))
    action = Set("D", "upos", OPEN)
    assert length(addition) == 75
    assert length(Sketch(pattern, (action,), Effect(action, pattern))) == 98


@pytest.mark.parametrize("seed", range(20))
def test_any_string_stays_a_string(seed):
    rng = random.Random(seed)
    pieces = [*"\"\\{}|,]*?%.' \n\té", "E1", "H", "{D.form}", "->>", "-[*", "obl:*", "not"]
    label, value, form, prefix = ("".join(rng.choices(pieces, k=rng.randint(1, 3))) for _ in "1234")
    pattern = (
        PatternEdge("H", "D", (label,), variable="E1"),
        PatternNode("D", tests=(HasValue("lemma", (value,)),)),
    )
    actions = (
        NewNode("N", (("form", Constant(form)),), "before", "D"),
        Set("E1", "label", concatenation([prefix, Get("D", "lemma")])),
    )
    rule = compile_sketch(Sketch(pattern, actions, Effect("add nodes")))

    assert core.Has("E1", "label", ValueTest((label,))) in rule.pattern.body
    assert core.Has("D", "lemma", ValueTest((value,))) in rule.pattern.body
    assert rule.actions[0].attributes["form"] == Constant(form)
    *literals, field = rule.actions[1].value.arguments
    assert ("".join(literal.text for literal in literals), field) == (prefix, Get("D", "lemma"))
