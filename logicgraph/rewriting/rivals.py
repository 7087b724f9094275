"""Measures scores against leaving things as they are."""

from collections.abc import Sequence

import numpy as np

from logicgraph.engine.columnar.solver import Columnar
from logicgraph.graph import edits
from logicgraph.graph.arrays import Floats, Ids, Mask, concatenate, factorize, mask_of
from logicgraph.graph.edits import Batch
from logicgraph.language.rules import Group
from logicgraph.rewriting.choose import Occurrences
from logicgraph.rewriting.competition import compete
from logicgraph.rewriting.conflicts import with_additions
from logicgraph.rewriting.proposals import propose

HOPELESS = -0.7
"""A change that scores less is not made, however bad it is to leave things as they are."""


class Rivals:
    """The occurrences that change nothing, which are *idle*, and the changes that they oppose.

    To set a label to what it already is, is idle, and a rival of setting it to any other. All
    arrays are over the occurrences of all rules, end to end.
    """

    def __init__(self, occurrences: Sequence[Occurrences], groups: Sequence[Group]) -> None:
        batch = Batch(occurrences[0].matches.shard)
        for of_rule in occurrences:
            if len(of_rule):
                propose(batch, of_rule.rule, of_rule.matches)
        self.idle = _idle(batch)
        claims = compete(batch, groups, Columnar) if self.idle.any() else []
        self._claims: list[tuple[Ids, Ids]] = [(c.bundles, factorize(c.keys)[1]) for c in claims]

    def needless(self) -> Mask:
        """The idle occurrences that oppose no change, and so need no score."""
        needed = [
            bundles[mask_of(keys[~self.idle[bundles]], len(keys))[keys]]
            for bundles, keys in self._claims
        ]
        return self.idle & ~mask_of(concatenate(needed), len(self.idle))

    def bar(self, scores: Floats) -> Floats:
        """For each occurrence, the best score among its idle rivals, or minus infinity."""
        bar = np.full(len(scores), -np.inf)
        for bundles, keys in self._claims:
            best, idle = np.full(len(keys), -np.inf), self.idle[bundles]
            np.maximum.at(best, keys[idle], scores[bundles[idle]])
            np.maximum.at(bar, bundles, best[keys])
        return bar

    def relative(self, scores: Floats) -> Floats:
        """Half the lead of each change over its best idle rival, where it has one.

        That is on the scale of a score: a lone yes of s stands against a no of -s.
        """
        bar = self.bar(scores)
        lead = np.minimum((scores - bar) / 2, scores - HOPELESS)
        return np.where(self.idle, -np.inf, np.where(np.isinf(bar), scores, lead))


def _idle(batch: Batch) -> Mask:
    """For each bundle, whether it only writes values and adds edges that are there already."""
    shard, busy = batch.shard, []
    numbers = with_additions(batch).numbers
    for edit in batch.edits:
        objects = numbers[edit.objects]
        if isinstance(edit, edits.Write):
            busy.append(edit.bundles[shard.column(edit.name)[objects] != edit.values])
        elif isinstance(edit, edits.AddEdges):
            busy.append(edit.bundles[objects >= shard.size])
        else:
            busy.append(edit.bundles)
    return ~mask_of(concatenate(busy), batch.bundle_count)
