"""The option `miss`: how many times more it costs to miss a label than to give it wrongly.

This is SVM-light's j, which Liu tunes for each label on 30% of the examples (2.4.1, 3.4.1).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from logicgraph.errors import SpellingWarning, did_you_mean, warn
from logicgraph.graph.arrays import Floats, Mask
from logicgraph.learning.encoding.table import Sites
from logicgraph.learning.scorers.base import Options, Scorer, positive

HELD_OUT = (2, 5, 8)
"""Of every ten sentences, these judge the costs."""


@dataclass(frozen=True)
class Misses:
    """The costs that a task gives to some labels, and those among which the others choose."""

    choices: tuple[float, ...]
    given: dict[str, float]

    @classmethod
    def read(cls, text: str) -> Self:
        """
        >>> Misses.read("2 4 ARG0=1")
        Misses(choices=(2.0, 4.0), given={'ARG0': 1.0})
        """
        items = [item.rpartition("=") for item in text.split()]
        if not items or any(equals and not label for label, equals, _ in items):
            raise ValueError
        choices = tuple(positive(cost) for label, _, cost in items if not label)
        return cls(choices or (1.0,), {label: positive(cost) for label, _, cost in items if label})


def settled(
    kind: type[Scorer],
    rows: csr_array,
    labels: Mask,
    sites: Sites,
    options: Options,
    values: Sequence[str | None],
) -> Options:
    """The options as `fit` takes them: `miss` has a cost for each column of the labels.

    `values` names the columns of an open rule. To miss None, which is no edit, always costs 1.
    """
    misses = options.get("miss")
    if not isinstance(misses, Misses):
        return options
    fixed: dict[str | None, float] = {None: 1.0, **misses.given}  # type: ignore[dict-item]
    tries = np.array(
        [[fixed.get(value, cost) for value in values] or cost for cost in misses.choices]
    )
    return {**options, "miss": _best(kind, rows, labels, sites, options, tries)}


def _best(
    kind: type[Scorer], rows: csr_array, labels: Mask, sites: Sites, options: Options, tries: Floats
) -> Floats:
    """For each label, the cost from that row of `tries` which gives it the best held-out F1."""
    is_held = np.isin(sites.table.graphs[sites.rows] % 10, HELD_OUT)
    held, rest = np.flatnonzero(is_held), np.flatnonzero(~is_held)
    if len(tries) == 1 or not len(held) or (labels[rest] == labels[rest[:1]]).all():
        return np.asarray(tries[0])
    gold, f1 = labels[held], []
    for costs in tries:
        scorer = kind.fit(rows[rest], labels[rest], sites.take(rest), {**options, "miss": costs})
        found = scorer.score(rows[held], sites.take(held)) > 0
        f1.append(2 * (found & gold).sum(axis=0) / (found.sum(axis=0) + gold.sum(axis=0)).clip(1))
    return np.asarray(np.take_along_axis(tries, np.argmax(f1, axis=0, keepdims=True), axis=0)[0])


def warn_of_unknown_labels(options: Options, values: Sequence[str | None]) -> None:
    misses, known = options.get("miss"), [value for value in values if value]
    for label in misses.given if isinstance(misses, Misses) else ():
        if label not in known:
            cause = f"miss gives a cost to {label}, which is no value that the rule learns"
            warn(SpellingWarning("; ".join(filter(None, [cause, did_you_mean(label, known)]))))
