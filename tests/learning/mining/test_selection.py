"""Which candidates become the rules of a step."""

from dataclasses import replace

from logicgraph.language.core import Constant
from logicgraph.learning.mining.selection import covering, most_frequent
from logicgraph.learning.mining.sketches import (
    ANY_LABEL,
    BLANK,
    Candidates,
    Effect,
    NewEdge,
    PatternEdge,
    Sketch,
)
from logicgraph.learning.settings import Settings
from tests.support.corpora import conllu, read_shard
from tests.support.mining import texts

LEFT = read_shard(conllu("1 owls owl NOUN _ _ 2 nsubj\n2 hoot hoot VERB _ _ 0 root"))


def turning(label, new_label=BLANK):
    action = NewEdge("D", "H", (("label", new_label),))
    return Sketch((PatternEdge("H", "D", (label,)),), (action,), Effect("add dep edges"))


def mismatch(label, wanted, weight=1):
    return Candidates([turning(label), turning(ANY_LABEL)], weight, [[Constant(wanted)]])


def test_a_general_rule_keeps_out_those_that_it_covers():
    mismatches = [mismatch("a", "x"), mismatch("a", "x"), mismatch("b", "y", weight=3)]
    chosen = [selected.sketch for selected in covering(mismatches, (), LEFT, Settings())]
    assert texts(chosen) == ["H -[*]-> D => add D -[y]-> H"]
    assert covering(mismatches, chosen, LEFT, Settings()) == []


def test_a_rule_must_mend_two_mismatches_and_a_narrow_one_twelve():
    def chosen_count(sketch, count):
        candidates = Candidates([sketch, sketch], 1)
        return len(covering([candidates] * count, (), LEFT, Settings()))

    wide = turning("a", Constant("x"))
    narrow = replace(wide, is_narrow=True)
    assert [chosen_count(wide, count) for count in (1, 2)] == [0, 1]
    assert [chosen_count(narrow, count) for count in (11, 12)] == [0, 1]


def test_the_shorter_of_two_equal_rules_is_taken():
    long, short = (turning(label, Constant("x")) for label in ("long", "a"))
    [selected] = covering([Candidates([long, short], 1)] * 2, (), LEFT, Settings())
    assert selected.sketch == short


def test_a_fold_has_no_say_in_whether_it_gets_a_rule_or_with_what_value():
    def by_fold(*wanted):
        mismatches = [replace(mismatch("a", value), graph=graph) for graph, value in wanted]
        [selected] = covering(mismatches, (), LEFT, Settings())
        sketches = (selected.without(fold, 3) for fold in range(3))
        return [sketch and sketch.actions[0].attributes[0][1].text for sketch in sketches]

    assert by_fold((0, "x"), (1, "x")) == [None, None, "x"]
    assert by_fold((0, "x"), (3, "x"), (6, "x"), (1, "y"), (2, "y")) == ["y", "x", "x"]


def test_the_thesis_takes_the_most_frequent_new_patterns():
    weights = {("a", "x"): 1, ("a", "y"): 2, ("b", "x"): 2.5, ("c", "x"): 9, ("d", "x"): 1}
    mismatches = [
        Candidates([turning(label, Constant(new))], weight)
        for (label, new), weight in weights.items()
    ]
    settings = Settings(most_patterns=2, most_right_sides=1)
    assert texts(most_frequent(mismatches, [turning("c")], settings)) == [
        "H -[a]-> D => add D -[y]-> H",
        "H -[b]-> D => add D -[x]-> H",
    ]
