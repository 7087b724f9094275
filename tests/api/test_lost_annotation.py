"""What a rule takes along, or a program needs, is told."""

import warnings

import pytest

import logicgraph as lg
from tests.support.paths import EXAMPLES

ROLES = EXAMPLES / "roles/dev.gold_conll"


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
