"""What CoNLL-U parses only in part gives the values that parsing it all does."""

import numpy as np
import pytest

import logicgraph as lg
from tests.support.corpora import conllu

WORDS = conllu("""
    1 _ _ X _ _ 0 root 0:root
    1.1 _ be AUX _ _ _ _ 1:cop
    2 owls owl NOUN _ _ 1 dep 1:dep
""")


@pytest.mark.parametrize("name", ["form", "lemma", "xpos"])
def test_some_values_of_a_column_are_those_of_the_whole(name):
    (shard,) = lg.parse(WORDS * 2).shards
    column, objects = shard.column(name), np.arange(shard.size)[::-1]
    assert column.peek(objects).tolist() == column[objects].tolist()


@pytest.mark.parametrize("comment", ["# file = a", "#file=a", "#   file = a", "#\tfile = a"])
def test_a_comment_is_found_however_it_is_spaced(comment):
    corpus = lg.parse(f"# sent_id = 1\n{WORDS}{comment}\n{WORDS}")
    assert corpus.query("X[form=owls]").group_by("file").rows() == [("<text>", 1), ("a", 1)]
