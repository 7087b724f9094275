"""Picks, among scored bundles of edits, the best set that the task allows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Protocol

import numpy as np

from logicgraph.engine.answers import GRAPH, Answers, Engine
from logicgraph.formats import ANY_GRAPH
from logicgraph.graph.applying import Applied, apply
from logicgraph.graph.arrays import (
    Floats,
    Ids,
    Mask,
    concatenate,
    factorize,
    mask_of,
    pack,
    repeat_numbers,
)
from logicgraph.graph.edits import Batch
from logicgraph.graph.shard import Shard
from logicgraph.language.program import compile_program
from logicgraph.language.rules import OPEN, Declarations, Named, Rule
from logicgraph.language.syntax import Source
from logicgraph.rewriting.competition import compete
from logicgraph.rewriting.conflicts import Claims, winners, with_additions
from logicgraph.rewriting.legality import graphs_breaking, new_faults, violations
from logicgraph.rewriting.proposals import propose

RESERVES = 2
"""Per key, the occurrences that score below 0 and may still be needed to make a graph legal."""
TREE = """
forbid second_root: R[type=root] -[type=dep]-> A, R -[type=dep]-> B.
forbid cycle: X -[type=dep]->> X.
"""


@dataclass(frozen=True)
class Occurrences:
    """The matches of one rule. Each is an occurrence, and would become one bundle of edits."""

    rule: Rule
    matches: Answers
    is_exact: bool = False
    """Whether the score vouches for every value of a new node, and not only for its place."""

    def __len__(self) -> int:
        return len(self.matches)

    def rows(self, rows: Ids | Mask) -> "Occurrences":
        return replace(self, matches=self.matches.rows(rows))


def by_rule(rows: Ids, occurrences: Sequence[Occurrences]) -> list[Ids]:
    """Cut a column over all the occurrences, end to end, into one for each rule."""
    return np.split(rows, np.cumsum([len(of_rule) for of_rule in occurrences], dtype=int))[:-1]


class Scoring(Protocol):
    """The trained constraints of some rules."""

    def score(self, found: Sequence[Occurrences]) -> tuple[Sequence[Occurrences], list[Floats]]:
        """The occurrences with their blanks filled, and their scores. To do nothing scores 0."""


@dataclass(frozen=True)
class Decision:
    """What `choose` has decided, and the result of applying it."""

    applied: Applied
    chosen: list[Mask]
    """Per rule, the occurrences that were applied."""
    fallbacks: int
    """The graphs that were left as they were, because no legal choice was found."""


def choose(
    shard: Shard,
    occurrences: Sequence[Occurrences],
    scores: Sequence[Floats],
    task: Declarations,
    engine: Engine,
) -> Decision:
    """The best of each group or, in a graph where that is illegal, the best legal set.

    A new member of a group takes the place of the old one, which stays if none beats it.
    A CoNLL sentence gets no second root and no cycle, whether or not the task forbids them.
    """
    decision = choose_within(shard, occurrences, scores, task, engine)
    if breaks_a_tree(shard, decision.applied.shard, engine):
        strict = replace(task, forbids=[*task.forbids, *_tree_forbids()])
        return choose_within(shard, occurrences, scores, strict, engine)
    return decision


@cache
def _tree_forbids() -> list[Named]:
    return compile_program(Source("<tree>", TREE)).forbids


def breaks_a_tree(before: Shard, after: Shard, engine: Engine) -> bool:
    """Whether a sentence has got a second root or a cycle, in a format that holds only trees."""
    if after is before or after.layout.format in ANY_GRAPH:
        return False
    tree = after.adjacency(("dep",))
    tops = tree.sources[after.has_type(tree.sources, "root")]
    if len(np.unique(tops)) == len(tops) and not len(tree.on_cycles):
        return False
    found = (violations(version, _tree_forbids(), engine) for version in (after, before))
    return any(new_faults(*found))


def choose_within(
    shard: Shard,
    occurrences: Sequence[Occurrences],
    scores: Sequence[Floats],
    task: Declarations,
    engine: Engine,
) -> Decision:
    """As `choose`, where only the task says what is illegal."""
    candidates = _Candidates(shard, occurrences, concatenate(scores), task, engine)
    chosen, applied = candidates.greedy()
    given_up = broken = candidates.broken(applied)
    if broken.any():
        best, given_up = candidates.best_legal(broken)
        chosen = np.where(broken[candidates.graphs], best, chosen)
        applied = apply(candidates.bundle(chosen)[0])
        if (still := candidates.broken(applied)).any():
            given_up |= still
            chosen &= ~still[candidates.graphs]
            applied = apply(candidates.bundle(chosen)[0])
    return Decision(applied, by_rule(chosen, occurrences), int(given_up.sum()))


class _Candidates:
    """The occurrences of all rules, end to end."""

    def __init__(
        self,
        shard: Shard,
        occurrences: Sequence[Occurrences],
        scores: Floats,
        task: Declarations,
        engine: Engine,
    ) -> None:
        self._shard, self._occurrences, self._scores = shard, occurrences, scores
        self._task, self._engine, self._before = task, engine, engine(shard)
        self.graphs = concatenate([of_rule.matches[GRAPH] for of_rule in occurrences])

    def bundle(self, wanted: Mask) -> tuple[Batch, list[Claims]]:
        """A batch with a bundle for each wanted occurrence, and the claims of those bundles."""
        batch, alternatives, exact = Batch(self._shard), [], []
        for of_rule, rows in zip(
            self._occurrences, by_rule(wanted, self._occurrences), strict=True
        ):
            if rows.any():
                matches = of_rule.matches.rows(rows)
                bundles = batch.bundle_count + np.arange(len(matches))
                propose(batch, of_rule.rule, matches)
                exact += [bundles] if of_rule.is_exact else []
                if OPEN in of_rule.rule.blanks:  # an occurrence takes one of its values
                    keys = pack([matches[name] for name in (GRAPH, *of_rule.rule.pattern.outputs)])
                    alternatives.append(Claims(bundles, factorize(keys)[1], bundles))
        claims = compete(batch, self._task.groups, self._engine, concatenate(exact))
        return batch, [*alternatives, *claims]

    def greedy(self) -> tuple[Mask, Applied]:
        """The occurrences that score above 0 and win their conflicts, and their result."""
        wanted = self._scores > 0
        batch, claims = self.bundle(wanted)
        won = winners(claims, np.argsort(-self._scores[wanted], kind="stable"))
        return _narrowed(wanted, won), apply(batch.only(won))

    def broken(self, applied: Applied) -> Mask:
        """The graphs with a fault that they did not have before."""
        shard, task, graphs = self._shard, self._task, []
        if applied.shard is not shard:
            after, before = (
                violations(version, task.forbids, self._engine)
                for version in (applied.shard, shard)
            )
            graphs = [fault.graphs for fault in new_faults(after, before)]
            solver = self._engine(applied.shard)
            graphs += [graphs_breaking(group, solver, self._before) for group in task.groups]
        return mask_of(concatenate(graphs), shard.graph_count)

    def best_legal(self, graphs: Mask) -> tuple[Mask, Mask]:
        """The occurrences to apply in some graphs, and the graphs for which none were found."""
        from logicgraph.rewriting.repair import Repair  # it loads clingo

        wanted = self._promising(graphs[self.graphs])
        batch, claims = self.bundle(wanted)
        repair = Repair(batch, with_additions(batch), claims, self.graphs[wanted])
        taken, failed = repair.best(self._scores[wanted], self._task, self._before)
        return _narrowed(wanted, taken), mask_of(failed, len(graphs))

    def _promising(self, wanted: Mask) -> Mask:
        """The occurrences that score above 0, and the best few others of each key and graph."""
        scores, (_, claims) = self._scores[wanted], self.bundle(wanted)
        kept = scores > 0
        by_graph = np.arange(len(scores)), self.graphs[wanted]
        for bundles, keys in [by_graph, *((claim.bundles, claim.keys) for claim in claims)]:
            rows = np.flatnonzero((scores[bundles] <= 0) & np.isfinite(scores[bundles]))
            rows = rows[np.lexsort([bundles[rows], -scores[bundles[rows]]])]
            kept[bundles[rows[repeat_numbers([keys[rows]]) < RESERVES]]] = True
        return _narrowed(wanted, kept)


def _narrowed(wanted: Mask, kept: Mask) -> Mask:
    """`wanted`, of whose true entries only the `kept` ones stay true.

    >>> _narrowed(np.array([True, False, True]), kept=np.array([False, True])).tolist()
    [False, False, True]
    """
    return mask_of(np.flatnonzero(wanted)[kept], len(wanted))
