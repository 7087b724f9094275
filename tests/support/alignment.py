"""The forbids that an alignment breaks."""

from logicgraph.compare.pair_graph import PairGraphs
from logicgraph.compare.schemata import STANDARD
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.graph.applying import apply
from logicgraph.language.program import load_program

STANDARD_FORBIDS = load_program(STANDARD).forbids


def broken(merge, forbids):
    """The names of the forbids that the merge breaks."""
    partners = merge.right_of[merge.common]
    assert len(set(partners)) == len(partners)
    pairs = PairGraphs(merge.left, merge.right)
    solver = Columnar(apply(pairs.aligning(merge.common, partners)).shard)
    return {forbid.name for forbid in forbids if len(solver.answers(forbid.query))}
