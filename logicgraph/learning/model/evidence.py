"""What speaks for and against a rule, by the weights of its constraint."""

from typing import NamedTuple

import numpy as np

from logicgraph.language.rules import Rule
from logicgraph.learning.encoding.table import CONTEXT_KINDS, RULE, kind_of_context
from logicgraph.learning.model.constraints import Constraint


class Evidence(NamedTuple):
    """A feature, by its slot and its stored name, and how much it speaks for a rule."""

    slot: str
    feature: str
    weight: float


def evidence(rule: Rule, constraint: Constraint) -> list[Evidence]:
    """The features that were seen with the rule, from most for to most against.

    A feature's weight is the sum over the contexts of an occurrence. These vary with the labels
    matched and with word order; of each kind, that in which the feature weighs most counts.
    """
    vocabulary, weights = constraint.vocabulary, constraint.scorer.evidence()
    if weights is None:
        return []
    if weights.ndim > 1:  # what speaks for writing any value at all
        may_do_nothing = constraint.values[0] is None
        weights = -weights[:, 0] if may_do_nothing else weights.max(axis=1)
    names = [(slot, name) for slot, names in vocabulary.names.items() for name in names]
    by_kind = {kind: np.zeros(len(names)) for kind in CONTEXT_KINDS}
    for number, context in enumerate(vocabulary.contexts):
        if kind := kind_of_context(context, rule):
            columns = slice(*vocabulary.starts[number : number + 2])
            features, here = vocabulary.features[columns], weights[columns]
            so_far = by_kind[kind][features]
            by_kind[kind][features] = np.where(abs(here) > abs(so_far), here, so_far)
    total = np.sum(list(by_kind.values()), axis=0)
    seen = np.flatnonzero(by_kind[RULE] if by_kind[RULE].any() else total)
    seen = seen[np.argsort(-total[seen], kind="stable")]
    return [Evidence(*names[number], float(total[number])) for number in seen.tolist()]
