import random
import subprocess
import sys

import numpy as np
import pytest

import logicgraph as lg
from logicgraph.learning.encoding.kernel_trees import trees_of
from logicgraph.learning.scorers import kernel_matrix, kernels
from tests.support.corpora import conllu
from tests.support.kernels import as_forest, plain_matrix, read_trees
from tests.support.paths import EXAMPLES


def random_tree(rng, depth):
    """Leaves and phrases share their few labels, so that much is alike."""
    width = rng.choice([0, 1, 1, 2, 2, 3]) if depth else 0
    return (rng.choice("AB"), *(random_tree(rng, depth - 1) for _ in range(width)))


@pytest.mark.parametrize("seed", range(12))
def test_the_matrix_equals_the_recursive_definition(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(kernel_matrix, "NODES_PER_BLOCK", rng.choice([15, 100, 10_000]))
    left, right = ([random_tree(rng, 5) for _ in range(rng.randint(1, 20))] for _ in "lr")
    ours, theirs, decay = as_forest(left), as_forest(right), rng.choice([0.1, 0.4, 1.0])
    square = plain_matrix(left, left, decay)
    assert np.allclose(
        kernel_matrix.kernel_matrix(ours, theirs, decay), plain_matrix(left, right, decay)
    )
    assert np.allclose(kernel_matrix.kernel_matrix(ours, ours, decay), square)
    assert np.allclose(
        kernel_matrix.norms(ours, decay) ** 2, square.diagonal() + (square.diagonal() == 0)
    )


def test_without_decay_it_counts_the_common_fragments():
    # (D a), (N cat), and the NP with each of its two children expanded or not.
    forest = as_forest(read_trees("(NP (D a) (N cat)) (NP (D a) (N dog))"))
    assert kernel_matrix.kernel_matrix(forest, forest, 1.0).tolist() == [[6, 3], [3, 6]]


def test_a_very_wide_phrase_does_not_overflow():
    forest = as_forest([("S", *[("NP", *[("N", ("a",))] * 1200)] * 5)])
    assert np.isfinite(kernel_matrix.kernel_matrix(forest, forest, 1.0)).all()


def shape(forest):
    """The tree without its labels."""

    def of(node):
        return "(" + "".join(map(of, np.flatnonzero(forest.parents == node))) + ")"

    return of(-1)[1:-1]


def tree_at(text, format, whole, **forms):
    (shard,) = lg.parse(text, format).shards
    words = shard.strings("form", shard.words).to_numpy()
    return trees_of(
        shard, {name: shard.words[words == form] for name, form in forms.items()}, whole
    )


PHRASES = "(S (NP (N a)) (VP (V b) (NP (D c) (N d))) (P e))"
DEPENDENCIES = conllu(
    "1 a _ N _ _ 2 subj\n2 b _ V _ _ 0 root\n3 c _ D _ _ 4 det\n4 d _ N _ _ 2 obj"
)


@pytest.mark.parametrize(
    ("text", "format", "whole", "wanted"),
    [
        (PHRASES, "penn", True, PHRASES),
        (PHRASES, "penn", False, "(VP (V b) (NP (N d)))"),
        (DEPENDENCIES, "conllu", True, "(root (subj (N a)) (V b) (obj (det (D c)) (N d)))"),
        (DEPENDENCIES, "conllu", False, "(root (V b) (obj (N d)))"),
    ],
)
def test_the_tree_of_an_occurrence(text, format, whole, wanted):
    found, wanted = tree_at(text, format, whole, X="b", Y="d"), as_forest(read_trees(wanted))
    assert shape(found) == shape(wanted)
    assert len(np.setdiff1d(found.labels, wanted.labels)) == 2  # the marked nodes


def test_the_names_of_the_nodes_tell_occurrences_apart():
    one, other = (tree_at(PHRASES, "penn", True, X=x, Y=y) for x, y in ("bd", "db"))
    assert (one.labels != other.labels).sum() == 2


def labelling(options):
    return lg.parse_rules(f"""
        input {{ rule blur: E: _ -[nsubj|obj|obl, type=dep]-> _ => E.label = "dep".
                 rule clear: E: _ -[type=enhanced]-> _ => delete E. }}
        rule name trained: E: V -[dep]-> N => E.label = ?.
        classifier name: tree[{options}].
        metric labels(N, E.label) :- E: _ -[nsubj|obj|obl]-> N.
    """)


@pytest.mark.parametrize("options", ["part=whole", "part=path", "part=path, linear=1, cost=3"])
def test_any_trained_rule_can_use_it(options, tmp_path):
    task, dev = labelling(options), lg.read(EXAMPLES / "dev.conllu")
    model = lg.learn(EXAMPLES / "train.conllu", task)
    model.save(tmp_path / "model")
    assert lg.evaluate(dev, model.apply(dev), task)["labels"].f1 > 65
    assert lg.load_model(tmp_path / "model").apply(dev).to_text() == model.apply(dev).to_text()
    assert model.inspect()


def test_it_is_applied_without_scikit_learn(tmp_path):
    lg.learn(EXAMPLES / "train.conllu", labelling("linear=1")).save(tmp_path / "model")
    code = "import sys, logicgraph as lg; lg.load_model(sys.argv[1]).apply(sys.argv[2])"
    code += "; print('sklearn' in sys.modules)"
    command = [sys.executable, "-c", code, tmp_path / "model", EXAMPLES / "dev.conllu"]
    assert subprocess.run(command, capture_output=True, text=True).stdout == "False\n"


def test_too_many_examples_get_a_message_with_a_way_out(monkeypatch):
    monkeypatch.setattr(kernels, "MOST_EXAMPLES", 40)
    with pytest.raises(lg.LimitError, match=r"up to 40 examples(.|\n)*examples=40"):
        lg.learn(EXAMPLES / "train.conllu", labelling("part=path"))
    assert lg.learn(EXAMPLES / "train.conllu", labelling("part=path, examples=40")).inspect()


@pytest.mark.parametrize("option", ["part=half", "decay=2", "decay=0", "linear=x"])
def test_bad_options_are_errors(option):
    with pytest.raises(lg.RuleError, match="cannot be"):
        lg.learn(EXAMPLES / "train.conllu", labelling(option))
