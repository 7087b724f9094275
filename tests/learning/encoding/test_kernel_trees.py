"""An occurrence as a tree."""

import numpy as np
import pytest

import logicgraph as lg
from logicgraph.learning.encoding.kernel_trees import trees_of
from tests.support.corpora import conllu
from tests.support.kernels import as_forest, read_trees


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
