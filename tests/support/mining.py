"""Merges of small corpora, and the text of the candidates that they give."""

import numpy as np

from logicgraph.compare.alignment import align
from logicgraph.learning.mining.mismatches import Mismatches
from logicgraph.learning.mining.notation import format_sides
from tests.support.corpora import conllu, program, read_shard


def merge_of(left, right):
    """Of two lists of sentences in CoNLL-U, whose columns are separated by spaces."""
    return align(*(read_shard("".join(map(conllu, side))) for side in (left, right)))


def mismatches_of(merge, task):
    return Mismatches(merge, program(task), np.random.default_rng(0))


def texts(sketches):
    return [" => ".join(format_sides(sketch)) for sketch in sketches]
