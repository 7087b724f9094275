"""Picks, among scored bundles of edits, the best set that the task allows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from logicgraph.engine.answers import GRAPH, Answers, Engine
from logicgraph.graph import edits
from logicgraph.graph.arrays import (
    Floats,
    Ids,
    Mask,
    concatenate,
    factorize,
    join_rows,
    mask_of,
    pack,
)
from logicgraph.graph.edits import Applied, Batch, apply, merged
from logicgraph.graph.shard import Shard
from logicgraph.language.rules import Declarations, Group, Rule
from logicgraph.rewriting.conflicts import Claims, claims_of, winners
from logicgraph.rewriting.legality import new_faults, violations
from logicgraph.rewriting.proposals import propose


@dataclass(frozen=True)
class Occurrences:
    rule: Rule
    matches: Answers

    def __len__(self) -> int:
        return len(self.matches)

    def rows(self, rows: Ids | Mask) -> "Occurrences":
        return Occurrences(self.rule, self.matches.rows(rows))


class Constraints(Protocol):
    """The trained constraints of some rules."""

    def scores(self, occurrences: Sequence[Occurrences]) -> list[Floats]:
        """A score for each occurrence, all in one shard. Leaving it alone scores 0."""


@dataclass(frozen=True)
class Choice:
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
) -> Choice:
    """A new member of a group takes the place of the old one, which stays if none beats it."""
    all_scores = concatenate(scores)
    proposed = np.flatnonzero(all_scores > 0)
    batch, graphs = Batch(shard), []
    for some, their_scores in zip(occurrences, scores, strict=True):
        matches = some.matches.rows(their_scores > 0)
        propose(batch, some.rule, matches)
        graphs.append(matches[GRAPH])

    claims = [*_compete(batch, task.groups, engine), *claims_of(batch)]
    won = winners(claims, np.argsort(-all_scores[proposed], kind="stable"))
    applied = apply(batch.only(won))
    after, before = (
        violations(version, task.forbids, engine) for version in (applied.shard, shard)
    )
    broken = mask_of(concatenate([f.graphs for f in new_faults(after, before)]), shard.graph_count)
    if broken.any():
        won &= ~broken[concatenate(graphs)]
        applied = apply(batch.only(won))
    chosen = mask_of(proposed[won], len(all_scores))
    bounds = np.cumsum([len(some) for some in occurrences], dtype=int)
    return Choice(applied, np.split(chosen, bounds)[:-1], int(broken.sum()))


def _compete(batch: Batch, groups: Sequence[Group], engine: Engine) -> Iterator[Claims]:
    """Claim the key of each added member, and extend its bundle to delete the old member."""
    size, additions = batch.shard.size, [*batch.of(edits.AddNodes), *batch.of(edits.AddEdges)]
    if not additions or not groups:
        return
    describing = [write.rows(write.objects >= size) for write in batch.of(edits.Write)]
    everything = apply(replace(batch, edits=[*additions, *describing]))
    bundles, added = merged(additions, "bundles"), everything.numbers[merged(additions, "objects")]
    solver = engine(everything.shard)
    for group in groups:
        graphs, members, *key_columns = solver.answers(group.query).table()
        keys = factorize(pack([graphs, *key_columns]))[1]
        owners, rows = join_rows([added], [members])
        yield Claims(bundles[owners], keys[rows], members[rows])
        old = np.flatnonzero(members < size)
        claims, places = join_rows([keys[rows]], [keys[old]])
        eviction = edits.Delete(bundles[owners[claims]], members[old[places]])
        batch.edits.append(eviction.rows(eviction.objects != members[rows[claims]]))
