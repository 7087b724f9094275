"""Alignment schemata (Jijkoun 3.5.1): `forbid`s over a pair of graphs and its alignment."""

from typing import NamedTuple

from logicgraph.compare.merge import Merge
from logicgraph.compare.pair_graph import PairGraphs
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.errors import RuleError
from logicgraph.explaining.typos import TypoCheck
from logicgraph.graph.applying import apply
from logicgraph.graph.arrays import Ids, concatenate, factorize
from logicgraph.language.program import compile_program, load_program
from logicgraph.language.sources import LIBRARY
from logicgraph.language.syntax import Source
from logicgraph.rewriting.legality import violations

STANDARD = LIBRARY / "alignment" / "standard.lg"


class Enforced(NamedTuple):
    """A merge that satisfies a schema, and for how many pairs of graphs that took a search."""

    merge: Merge
    searched: int
    fallbacks: int
    """The pairs that were searched, and left unaligned because nothing was found."""


class Schema:
    """A user's forbids. They hold beside the standard ones, which `align` never breaks."""

    def __init__(self, source: Source) -> None:
        standard = load_program(STANDARD)
        self.program = compile_program(source, standard)
        self.forbids = self.program.forbids
        self._user_forbids = [forbid for forbid in self.forbids if forbid not in standard.forbids]
        if not self._user_forbids:
            hint = "for example: forbid other_tag: align(X, Y), X.upos != Y.upos."
            raise RuleError(f"{source.path}: a schema needs a forbid", hint=hint)
        self.typo_check = TypoCheck(forbid.query for forbid in self._user_forbids)

    def enforce(self, proposal: Merge) -> Enforced:
        """The proposal or, for each pair in which it breaks the schema, the best alignment."""
        pairs = PairGraphs(proposal.left, proposal.right)
        self.typo_check.see(pairs.shard)
        broken = self._broken(pairs, proposal)
        if not len(broken):
            return Enforced(proposal, 0, 0)
        from logicgraph.compare.search import realign  # it loads clingo

        merge, fallbacks = realign(proposal, pairs, broken, self.forbids)
        return Enforced(merge, len(broken), fallbacks)

    def _broken(self, pairs: PairGraphs, merge: Merge) -> Ids:
        """The graphs whose alignment breaks one of the user's forbids."""
        aligned = apply(pairs.aligning(merge.common, merge.right_of[merge.common])).shard
        faults = violations(aligned, self._user_forbids, Columnar)
        return factorize(concatenate([fault.graphs for fault in faults]))[0]
