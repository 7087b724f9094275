"""One action as a rule has it, in the log of a model's edits, and in the explanation of an edit."""

import numpy as np
import pytest

import logicgraph as lg
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.language.printing import Printer
from logicgraph.rewriting.choose import Occurrences
from logicgraph.view.pictures.rules import of_rule
from logicgraph.view.text.edits import EditLog
from tests.support.corpora import conllu, program, read_shard

SENTENCE = conllu(
    """1 owls owl NOUN _ _ 2 nsubj
    2 hoot hoot VERB _ _ 0 root
    3 now now ADV _ _ 2 advmod"""
)
PATTERN = "E: V -[nsubj]-> S, V -[advmod]-> A"
SUBJECT = "(hoot/2 -[nsubj]-> owls/1)"


def rule_with(action, pattern=PATTERN):
    return program(f"rule r: {pattern} => {action}.").steps[0]


def logged(rule):
    log = EditLog()
    log.add(Occurrences(rule, Columnar(read_shard(SENTENCE)).answers(rule.pattern)), np.ones(1))
    return log.take()["edit"].item()


@pytest.mark.parametrize(
    "text",
    [
        'S.upos = "PROPN"',
        'S."a b" = lower(V.form)',
        'E.label = "{E.label}:{S.lemma}"',
        "unset S.lemma",
        "delete E",
        "prune A",
        "excise A",
        "add A -> S",
        'add A -["{E.label}", type=enhanced]-> S',
        'add N[type=word, form="!"]',
        'add N[type=empty, form="{{{S.form}"] before S',
        "add N[type=phrase, label=NP] first in V",
        "wrap S to A in N[type=phrase, label=NP]",
        "move A last in S",
        "move edges of V to S",
        "copy A after S",
        "attach A to S",
        "reverse E",
        "E.label.subtype = pass",
        "S.feats = A.feats",
        "copy misc of A to S",
        'add "Rel" to S.PronType',
        "remove A.Case from S.Case",
        'try S.Case = default(A.Case, "Nom")',
        'S.meta.genre = "News"',
        "split before A",
        "discard V",
    ],
)
def test_a_printed_action_is_the_one_that_was_written(text):
    (action,) = rule_with(text).actions
    assert Printer().action(action) == text


@pytest.mark.parametrize(
    ("action", "in_log", "in_explanation"),
    [
        ('S.upos = "PROPN"', "owls/1.upos = PROPN", 'owls/1.upos = "PROPN"'),
        ("E.label = S.lemma", f"{SUBJECT}.label = owl", f"{SUBJECT}.label = owl"),
        ("unset S.lemma", "unset owls/1.lemma", "unset owls/1.lemma"),
        ("delete E", f"delete {SUBJECT}", f"delete {SUBJECT}"),
        ("add A -> S", "add now/3 -[]-> owls/1", "add now/3 -> owls/1"),
        (
            'add A -["a b", type=enhanced]-> S',
            "add now/3 -[a b, type=enhanced]-> owls/1",
            'add now/3 -["a b", type=enhanced]-> owls/1',
        ),
        (
            'add N[form="!"]',
            "add N[type=word, form=!]",
            'add !/new[form="!", type=word] after now/3',
        ),
        ("move A before S", "move now/3 before owls/1", "move now/3 after root/0"),
        (
            "move outgoing [advmod] of V to S",
            "move edges of hoot/2 to owls/1",
            "move (hoot/2 -[advmod]-> now/3) to (owls/1 -[advmod]-> now/3)",
        ),
    ],
)
def test_the_log_shows_the_action_and_an_explanation_its_result(action, in_log, in_explanation):
    assert logged(rule_with(action)) == in_log
    rules = lg.parse_rules(f"rule r: {PATTERN} => {action}.")
    (explanation,) = lg.why_edited(lg.parse(SENTENCE), rules)
    assert explanation.edits == (in_explanation,)


def test_a_node_that_goes_before_all_others_is_first():
    rules = lg.parse_rules("rule r: A[NP], B[VP] => move B before A.")
    (explanation,) = lg.why_edited(lg.parse("(S (NP (NN tea)) (VP (VB is)))", "penn"), rules)
    assert "move (VP is)/2-2 first in (S is tea)/1-2" in explanation.edits


def test_the_log_leaves_out_an_action_on_what_is_unbound():
    rule = rule_with("C.a = b, S.a = C.form, S.b = c", "S[upos=NOUN], optional { S -> C }")
    assert logged(rule) == "owls/1.b = c"


def test_a_picture_quotes_the_actions_that_it_cannot_draw():
    _, right = of_rule(rule_with("delete E, move outgoing [advmod] of V to S"))
    assert right.notes == ["move outgoing [advmod] of V to S"]


@pytest.mark.parametrize(
    ("action", "edits"),
    [
        ("E.label.subtype = pass", [f'{SUBJECT}.label = "nsubj:pass"']),
        ('add "Rel" to S.PronType', ['owls/1.PronType = "Rel"']),
        ("attach S to A", [f"move {SUBJECT} to (now/3 -[nsubj]-> owls/1)"]),
        ("S.lemma = a, V.meta.genre = news", ["owls/1.lemma = a", "hoot/2.meta.genre = news"]),
        ("split before A", ["split before now/3"]),
        ("discard A, V.lemma = hoot", ["discard now/3"]),
    ],
)
def test_an_explanation_says_what_came_of_an_action(action, edits):
    rules = lg.parse_rules(f"rule r: {PATTERN} => {action}.")
    (explanation,) = lg.why_edited(lg.parse(SENTENCE), rules)
    assert list(explanation.edits) == edits


def test_a_proof_shows_derived_values():
    (explanation,) = lg.why(lg.parse(SENTENCE), "V -[label.base=nsubj]-> S[lemma has owl]")
    assert "[label.base=nsubj]" in str(explanation)
    assert "owls/1[lemma=owl]" in str(explanation)


@pytest.mark.parametrize(
    ("action", "arrows"),
    [
        ("attach A to S", {"R root V", "V nsubj S", "S advmod A"}),
        ("reverse E", {"R root S", "S nsubj V", "V advmod A"}),
        ("reverse E, E.label = x, attach A to S", {"R root S", "S x V", "S advmod A"}),
        ("E.label.deep = x", {"R root V", "V nsubj S", "V advmod A"}),
    ],
)
def test_a_picture_shows_the_new_ends_of_edges(action, arrows):
    def drawn(side):
        nodes, edges = side.parts()
        names = {key: node.attributes["#node"] for key, node in nodes.items()}
        return {f"{names[e.ends[0]]} {e.attributes['label']} {names[e.ends[1]]}" for e in edges}

    left, right = of_rule(rule_with(action, f"R -[root]-> V, {PATTERN}"))
    assert drawn(left) == {"R root V", "V nsubj S", "V advmod A"}
    assert drawn(right) == arrows
    assert right.notes
    assert "<svg" in lg.draw(lg.parse_rules(f"rule r: {PATTERN} => {action}.")).to_svg()


def test_the_log_shows_what_was_tried_only_where_it_was_done():
    rule = rule_with("try S.a = V.Case, try S.b = V.lemma, S.feats = V.feats, attach A to S")
    done = "try owls/1.b = hoot, owls/1.feats = hoot/2.feats, attach now/3 to owls/1"
    assert logged(rule) == done
