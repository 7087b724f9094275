"""What a rule takes along, or a program needs, is told."""

import re
import warnings

import pytest

import logicgraph as lg
from tests.support.corpora import conllu
from tests.support.paths import EXAMPLES

ROLES = EXAMPLES / "roles/dev.gold_conll"

GOAT = "# global.Entity = eid-etype\n" + conllu("""
    1 its _ _ _ _ 2 det _ Entity=(e1-animal(e2-place)|Discourse=joint:1->2:0:dm-so-3
    2 goat _ _ _ _ 3 nsubj _ CxnElt=3:Cleft.Focus|Entity=e1)
    3 ate _ _ _ _ 0 root _ Cxn=Cleft
    4 figs _ _ _ _ 3 obj _ Bridge=e2<e3|Entity=(e3-plant)|PDTB=Implicit:x:so:_:1-2:3-4
""")
STALE = "sentences from which on Discourse and PDTB have stale word numbers"


def losses(corpus, rule):
    """The count of each kind in the one warning, if there is any."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        corpus.rewrite(lg.parse_rules(f"rule r: {rule}.")).to_text()
    messages = [str(each.message) for each in caught if each.category is lg.AnnotationWarning]
    assert len(messages) <= 1
    return {
        kind: int(n) for kind, n in re.findall(r"\n  (.*): (\d+), the first", "".join(messages))
    }


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (
            "W[form=its] => delete W",
            {
                "mentions whose words are all gone": 1,
                "links that lost a mention or an antecedent": 1,
                STALE: 1,
            },
        ),
        (
            "W[form=goat] => excise W",
            {
                "mentions that came to have the words of another": 1,
                "items of CxnElt that lost a word": 1,
                STALE: 1,
            },
        ),
        (
            "W[form=figs] => delete W",
            {
                "mentions whose words are all gone": 1,
                "links that lost a mention or an antecedent": 1,
                "PDTB relations that went with their words": 1,
                STALE: 1,
            },
        ),
        ("W[form=ate] => split before W", {"items of CxnElt that lost a word": 1}),
        (
            "M[type=entity, entity=e2] => delete M",
            {"links that lost a mention or an antecedent": 1},
        ),
        ("M[type=entity, entity=e3] => delete M", {}),
        ("W[form=ate] => discard W", {STALE: 1}),
        ("W[form=ate] => W.form = eats", {}),
    ],
)
def test_one_warning_counts_each_kind_that_no_rule_names(rule, expected):
    assert losses(lg.parse(GOAT), rule) == expected


def test_the_counts_of_all_files_add_up(tmp_path):
    for name in "a", "b":
        (tmp_path / f"{name}.conllu").write_text(GOAT)
    found = losses(lg.read(tmp_path, stream=True), "W[form=figs] => delete W")
    assert set(found.values()) == {2}


def test_a_predicate_that_goes_with_its_word_is_counted_with_its_roles():
    roles = "1 owls owl NOUN _ _ 3 nsubj _ _ _ ARG0\n2 hoot hoot VERB _ _ 3 x _ _ hoot.01 V"
    corpus = lg.parse(conllu(f"{roles}\n3 do do VERB _ _ 0 root _ _ _ _"), "up")
    assert losses(corpus, "W[form=hoot] => delete W") == {
        "predicates whose words are all gone": 1,
        "roles that went with their predicate": 1,
    }


def test_an_expression_is_lost_with_its_last_word():
    text = "# global.columns = ID FORM PARSEME:MWE\n1\ta\t1:VID;2:VID\n2\tb\t1\n3\tc\t2\n\n"
    found = losses(lg.parse(text), "W[form=a|b] => delete W")
    assert found == {"multiword expressions whose words are all gone": 1}


def role_count(corpus):
    return len(corpus.query("E: _ -[type=role]-> _"))


def test_roles_that_go_with_their_words_are_counted():
    before = lg.read(ROLES)
    with pytest.warns(lg.AnnotationWarning, match="roles whose words are all gone") as caught:
        after = before.rewrite(
            lg.parse_rules("rule r: _ -[type=role]-> N[NP] -> _[xpos=PRP] => prune N.")
        )
    assert f": {role_count(before) - role_count(after)}, the first" in str(caught[0].message)


@pytest.mark.parametrize(
    "rule", ["E: _ -[type=role]-> _ => delete E", "P[type=predicate] => delete P"]
)
def test_roles_that_a_rule_means_to_delete_are_not(rule):
    with warnings.catch_warnings(action="error", category=lg.AnnotationWarning):
        lg.read(ROLES).rewrite(lg.parse_rules(f"rule r: {rule}."))


def test_a_program_that_plain_clingo_cannot_run_says_so():
    with pytest.warns(UserWarning, match="logicgraph solve"):
        lg.to_asp(lg.parse_rules("p(X) :- X[form=/^a/]."))
    with warnings.catch_warnings(action="error"):
        lg.to_asp(lg.parse_rules("p(X) :- X[form=a]."))
