"""What speaks for and against a rule, by the weights of its constraint."""

from typing import NamedTuple

import numpy as np

from logicgraph.graph.arrays import Floats
from logicgraph.language.core import Edge
from logicgraph.language.rules import Rule
from logicgraph.learning.model.constraints import Constraint
from logicgraph.learning.scorers.estimators import Affine
from logicgraph.learning.scorers.linear import Linear, Scorer
from logicgraph.learning.scorers.memory import Memory


class Evidence(NamedTuple):
    role: str
    feature: str
    weight: float


def evidence(rule: Rule, constraint: Constraint) -> list[Evidence]:
    """The features that were seen with the rule, from most for to most against.

    A feature's weight is the sum over the contexts of an occurrence. These vary with the labels
    matched and with word order; of each kind, that in which the feature weighs most counts.
    """
    vocabulary, weights = constraint.vocabulary, _weights(constraint.scorer)
    if weights is None:
        return []
    if weights.ndim > 1:  # what speaks for writing any value at all
        nothing = constraint.values[0] is None
        weights = -weights[:, 0] if nothing else weights.max(axis=1)
    names = [(role, name) for role, names in vocabulary.names.items() for name in names]
    edges = [f"{e.source}->{e.target}" for e in rule.pattern.body if isinstance(e, Edge)]
    by_kind = {kind: np.zeros(len(names)) for kind in ("all", "shape", "rule")}
    for number, context in enumerate(vocabulary.contexts):
        columns = slice(*vocabulary.starts[number : number + 2])
        features, some = vocabulary.features[columns], weights[columns]
        kind, *details = context.split()
        shape = [detail for detail in details if "->" in detail]
        if kind == "all" or (shape == edges if kind == "shape" else details[0] == rule.name):
            known = by_kind[kind][features]
            by_kind[kind][features] = np.where(abs(some) > abs(known), some, known)
    total, own = np.sum(list(by_kind.values()), axis=0), by_kind["rule"]
    seen = np.flatnonzero(own if own.any() else total)
    seen = seen[np.argsort(-total[seen], kind="stable")]
    return [Evidence(*names[number], float(total[number])) for number in seen.tolist()]


def _weights(scorer: Scorer) -> Floats | None:
    if isinstance(scorer, Memory):
        return scorer.evidence()
    return scorer.weights if isinstance(scorer, Linear | Affine) else None
