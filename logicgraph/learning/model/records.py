"""How a rule fared in training."""

from dataclasses import dataclass

import numpy as np

from logicgraph.engine.answers import GRAPH
from logicgraph.graph.arrays import Mask
from logicgraph.graph.shard import NODE
from logicgraph.rewriting.choose import Occurrences

EXAMPLE_MARGIN = 3
"""Words shown on either side of the occurrence."""
EXAMPLES_TRIED = 20


@dataclass(frozen=True)
class RuleStatistics:
    """The counts that `inspect` shows for a rule, and a place where the rule is right."""

    count: int
    """The occurrences in the training data at which the rule is right."""
    applied: int
    """How often the rule was applied by a constraint that had not seen the sentence."""
    correct: int
    """How often that was right."""
    example: str

    @property
    def precision(self) -> float:
        return 100 * self.correct / max(self.applied, 1)


def record(occurrences: Occurrences, right: Mask, applied: Mask, correct: Mask) -> RuleStatistics:
    shown = correct if correct.any() else right
    example = _example(occurrences.rows(shown)) if shown.any() else ""
    return RuleStatistics(int(right.sum()), int(applied.sum()), int(correct.sum()), example)


def _example(occurrences: Occurrences) -> str:
    """The words around the most compact of the first occurrences, those matched as `[H word]`."""
    matches = occurrences.matches.rows(np.arange(min(len(occurrences), EXAMPLES_TRIED)))
    shard = matches.shard
    objects = occurrences.rule.pattern.objects
    ranks = {
        n: shard.order.rank(matches[n]) for n in objects if (shard.kind[matches[n]] == NODE).all()
    }
    if not ranks:
        return shard.text(int(matches[GRAPH][0]))
    widths = np.ptp(list(ranks.values()), axis=0)
    row = int(widths.argmin())
    names = {int(rank[row]): name for name, rank in ranks.items()}
    start, stop = shard.order.bounds[matches[GRAPH][row] :][:2]
    shown = range(
        max(start, min(names) - EXAMPLE_MARGIN), min(stop, max(names) + EXAMPLE_MARGIN + 1)
    )
    forms = shard.strings("form", shard.nodes[shown]).fill_null("")
    words = [
        f"[{names[n]} {form}]" if n in names else form for n, form in zip(shown, forms, strict=True)
    ]
    return " ".join(" ".join(words).split())
