"""The candidate rules of single mismatches: changes, additions and removals."""

import pytest

import logicgraph as lg
from logicgraph.compare.alignment import align
from logicgraph.language.printing import Printer
from logicgraph.learning.mining.additions import additions
from logicgraph.learning.mining.changes import changes
from logicgraph.learning.mining.removals import removals
from tests.support.mining import merge_of, mismatches_of, texts

SLEPT = """1 slept sleep VERB _ _ 0 root
2 On on ADP _ _ 3 case
3 hay hay NOUN _ _ 1 obl"""
SHARED = """1 owls owl NOUN _ _ 2 nsubj 2:nsubj
2 hoot hoot VERB _ _ 0 root 0:root
3 fly fly VERB _ _ 2 conj 2:conj"""


def only(extract, left, right, task, generalise=True):
    (candidates,) = extract(mismatches_of(merge_of([left], [right]), task), generalise)
    return candidates


def test_a_new_label_is_a_constant_or_is_read_nearby():
    candidates = only(changes, SLEPT, SLEPT.replace("obl", "obl:on"), "learn label of [type=dep].")
    assert texts(candidates.sketches[:3]) == [
        'E1: H -[obl]-> D => E1.label = "obl:on"',
        'E1: H -[obl]-> D, D -[case]-> C => E1.label = "{E1.label}:{lower(C.form)}"',
        'E1: H -[*]-> D, D -[case]-> C => E1.label = "{E1.label}:{lower(C.form)}"',
    ]
    assert 'E1: H -[obl]-> D, D -[case]-> C => E1.label = "obl:{C.lemma}"' in texts(
        candidates.sketches
    )
    keep_rules = {sketch.keep_rule for sketch in candidates.sketches}
    assert texts(keep_rules) == ["E1: H -[type=dep]-> D => E1.label = E1.label"]


@pytest.mark.parametrize(
    ("tests", "pattern"),
    [
        ("type=word", "X[upos=NOUN]"),
        ("upos=NOUN, !Case", "X[upos=NOUN, !Case]"),
        ("lemma = /^H/i, xpos!=a|b", None),
        ("lemma = /^H/i", "X[lemma = /^H/i, upos=NOUN]"),
    ],
)
def test_a_change_stays_within_the_learn_statement(tests, pattern):
    merge = merge_of([SLEPT], [SLEPT.replace("NOUN", "PROPN")])
    found = changes(mismatches_of(merge, f"learn upos of [{tests}]."), generalise=False)
    expected = [f'{pattern} => X.upos = "PROPN"'] if pattern else []
    assert [text for candidates in found for text in texts(candidates.sketches)] == expected


def test_a_new_edge_has_a_blank_for_its_label():
    right = SHARED.replace("2:nsubj", "2:nsubj|3:nsubj")
    candidates = only(additions, SHARED, right, "learn [type=enhanced].")
    right_side = "not H -[type=enhanced]-> D => add H -[____, type=enhanced]-> D"
    assert texts(candidates.sketches) == [
        f"A -[{first}, type=enhanced]-> H, A -[{second}, type=enhanced]-> D, {right_side}"
        for first, second in [("conj", "nsubj"), ("conj", "*"), ("*", "nsubj")]
    ]
    (values,) = candidates.fillings
    assert list(map(Printer().expression, values)) == ["nsubj", '"{E2.label}"']


def test_a_long_path_may_be_left_open():
    chain = "".join(f"\n{n} try try VERB _ _ {n - 1} xcomp {n - 1}:xcomp" for n in (3, 4, 5))
    left = SHARED.rpartition("\n")[0] + chain
    right = left.replace("2:nsubj", "2:nsubj|5:nsubj")
    candidates = only(additions, left, right, "learn [type=enhanced].")
    wide = [sketch for sketch in candidates.sketches if not sketch.is_narrow]
    assert texts(wide)[-1].startswith("A ->> H, A -[nsubj]-> D, not D ->> H, not H -[type=")


def test_a_node_of_a_phrase_tree_is_placed_by_its_sister():
    trees = "(S (VP (VBN seen)))", "(S (VP (VBN seen) (NP (-NONE- *))))"
    merge = align(*(next(iter(lg.parse(tree, "penn").shards)) for tree in trees))
    task = "learn [type=phrase], [type=empty]."
    (candidates,) = additions(mismatches_of(merge, task), generalise=False)
    assert texts(candidates.sketches) == [
        "P -[type=child]-> Q, P[VP, type=phrase] => add N[type=phrase, label=NP] after Q, "
        'add M[type=empty, form="*", xpos="-NONE-"] last in N'
    ]


def test_a_removal_deletes_the_interior():
    left = SHARED.replace("2:nsubj", "2:nsubj|3:nsubj:xsubj")
    task = "learn [type=enhanced]."
    assert texts(only(removals, left, SHARED, task).sketches) == [
        "E1: H -[nsubj:*, type=enhanced]-> D => delete E1"
    ]
    assert texts(only(removals, left, SHARED, task, generalise=False).sketches) == [
        "E1: H -[nsubj:xsubj, type=enhanced]-> D => delete E1"
    ]
