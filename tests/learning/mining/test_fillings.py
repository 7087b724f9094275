"""Which value a mined rule writes, where the mismatches that it would mend differ."""

import pytest

import logicgraph as lg
from logicgraph.language.core import Constant
from logicgraph.learning.mining.selection import covering
from logicgraph.learning.mining.sketches import (
    BLANK,
    Candidates,
    Effect,
    NewEdge,
    PatternEdge,
    Sketch,
)
from logicgraph.learning.settings import PRESETS
from tests.support.corpora import conllu


def turning(label):
    action = NewEdge("D", "H", (("label", BLANK),))
    return Sketch((PatternEdge("H", "D", (label,)),), (action,), Effect("add dep edges"))


@pytest.mark.parametrize(("preset", "label"), [("default", "punct"), ("plain", "mod")])
def test_a_trained_rule_writes_its_usual_label_and_a_plain_one_that_of_what_is_left(preset, label):
    first, second = turning("a"), turning("b")
    cases = [([first], "punct")] * 4 + [([first, second], "punct")] * 5 + [([second], "mod")] * 3
    mismatches = [Candidates(sketches, 1, [[Constant(gold)]]) for sketches, gold in cases]
    (shard,) = lg.parse(conllu("1 a _ X _ _ 0 root")).shards
    _, selected = covering(mismatches, (), shard, PRESETS[preset])
    assert selected.sketch == selected.without(1, 2) == second.filled([Constant(label)])
