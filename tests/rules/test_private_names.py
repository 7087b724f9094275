"""The helpers of a shipped file do not hide the predicates that a user has imported before it."""

import pytest

import logicgraph as lg


@pytest.mark.parametrize(
    ("file", "call"),
    [
        ("penn/context.lg", "subject(X, X)"),
        ("penn/bare.lg", "strippable(X)"),
        ("relations/context.lg", "earliest(X)"),
    ],
)
def test_a_user_s_predicate_stays(save, file, call):
    save("mine.lg", f"{call} :- X[form=Hush].")
    rules = save("rules.lg", f'import "mine.lg". import "{file}".')
    found = lg.parse("(S (UH Hush) (RB now))", "penn").query(call, lg.load_rules(rules))
    assert len(found) == 1
