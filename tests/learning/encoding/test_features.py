"""What a constraint sees."""

import weakref

import pytest

import logicgraph as lg
from logicgraph.language.rules import Declarations
from logicgraph.learning.encoding.features import Features
from tests.support.corpora import conllu
from tests.support.learning import METRIC, RELABEL, UNDO, corpus, f1, marked
from tests.support.trees import tree_shard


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


def features_of_pairs(shard, count=1):
    """Between the first and last of the three words of each sentence."""
    words = shard.words.reshape(count, 3)
    block = Features(shard, Declarations()).of_pairs(words[:, 0], words[:, 2])
    return sorted(block.names_of(block.keys[block.matrix[[0]].indices]))


def test_a_path_is_the_same_in_a_sentence_alone_as_among_others():
    text = "(S (NP (N a)) (VP (V b) (NP (N c))))\n"
    alone = features_of_pairs(tree_shard(text))
    assert alone == features_of_pairs(tree_shard(text * 2), count=2)
    assert "way S : NP _ _ _ _ _ : NP VP _ _ _ _" in alone


def test_what_is_forgotten_is_computed_again():
    shard = tree_shard("(S (NP (N a)) (VP (V b) (NP (N c))))")
    before, order = features_of_pairs(shard), weakref.ref(shard.order)
    Features(shard, Declarations()).forget()
    assert order() is None
    assert not shard.adjacencies
    assert features_of_pairs(shard) == before
