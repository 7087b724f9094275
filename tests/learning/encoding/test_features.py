"""What a constraint sees."""

import pytest

import logicgraph as lg
from tests.support.corpora import conllu
from tests.support.learning import METRIC, RELABEL, UNDO, corpus, f1, marked


def test_misc_is_no_feature():
    def sentence(rng):
        label = rng.choice(["obj", "obj", "iobj"])
        return conllu(f"1 a a V _ _ 0 root 0:root\n2 b b N _ _ 1 obj 1:{label} Is={label}")

    with pytest.raises(lg.ModelError, match="nothing was learned"):
        lg.learn(lg.parse(corpus(sentence, 90)), "ud-enhance")


@pytest.mark.parametrize(
    ("depends_on", "feature", "shown"),
    [
        ("one", "initial(X, V) :- X[], V = capture(X.form, /^./)", "initial(D, a)"),
        ("one", "with_a(X) :- X[form=/^a/]", "with_a(D)"),
        (
            "both",
            "alike(X, Y) :- X -> Y, capture(X.form, /^./) = capture(Y.form, /^./)",
            "alike(H, D)",
        ),
    ],
)
def test_a_declared_feature_decides(save, depends_on, feature, shown):
    train, test = (lg.parse(corpus(marked, 90, seed, depends_on=depends_on)) for seed in (0, 1))
    blind = save("blind.lg", UNDO + RELABEL + METRIC)
    assert f1(lg.learn(train, blind), test, blind) < 80
    model = lg.learn(train, save("task.lg", f"{UNDO}{RELABEL}{METRIC}feature {feature}."))
    assert f1(model, test, blind) == 100
    assert shown in dict(model.inspect()[0].features_for)
