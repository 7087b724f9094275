"""What a step did to a shard."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logicgraph.engine.answers import GRAPH
from logicgraph.graph.applying import Applied
from logicgraph.graph.arrays import Ids, Mask, mask_of
from logicgraph.graph.narrowing import Narrowing
from logicgraph.graph.shard import Shard
from logicgraph.language.rules import Rule
from logicgraph.rewriting.choose import Occurrences


@dataclass(frozen=True)
class Change:
    """What one rule, or one `choose`, did to a shard."""

    applied: Applied
    occurrences: list[Occurrences]
    """The occurrences that were applied."""
    narrowings: tuple[Narrowing, ...] = ()
    """If a loop worked on a part of the shard, the way back from that, innermost first."""

    @cached_property
    def after(self) -> Shard:
        """The whole shard after the change. It is put together only if it is asked for."""
        shard = self.applied.shard
        for narrowing in self.narrowings:
            shard = narrowing.widened(shard)
        return shard

    @cached_property
    def graphs(self) -> Ids:
        shard = self.applied.shard
        return np.flatnonzero(mask_of(shard.graph.take(self.applied.changed), shard.graph_count))

    def rules_at(self, graph: int) -> list[Rule]:
        """The rules that were applied in a graph, or in the one that they split it from."""
        if graph not in self.graphs:
            return []
        if len(self.occurrences) == 1:
            return [self.occurrences[0].rule]
        return [of_rule.rule for of_rule in self.occurrences if graph in of_rule.matches[GRAPH]]

    def added_to(self, changed: Mask) -> Mask:
        """The graphs that had changed before, and those that have now."""
        changed = padded(changed, self.applied.shard, True)
        changed[self.graphs] = True
        return changed


def result_of(changes: Iterable[Change], shard: Shard) -> tuple[Shard, Mask]:
    """The shard after the last of its changes, and the graphs that they have changed."""
    changed, change = np.zeros(shard.graph_count, bool), None
    for change in changes:
        changed = change.added_to(changed)
    return change.after if change else shard, changed


def rule_names(rules: Sequence[Rule]) -> str:
    names = list(dict.fromkeys(rule.name for rule in rules))
    return ("rules " if len(names) > 1 else "rule ") + ", ".join(names)


def padded(graphs: Mask, shard: Shard, value: bool) -> Mask:
    """A copy of a mask, with this value for the graphs that have been split off since."""
    return np.concatenate([graphs, np.full(shard.graph_count - len(graphs), value)])
