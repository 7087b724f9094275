"""What speaks for and against a rule, by the weights of its constraint."""

from typing import NamedTuple

import numpy as np

from logicgraph.graph.arrays import Floats
from logicgraph.language.core import Edge
from logicgraph.language.rules import Rule
from logicgraph.learning.constraints import Constraint
from logicgraph.learning.estimators import Affine
from logicgraph.learning.memory import Memory
from logicgraph.learning.scorers import Linear, Scorer


class Evidence(NamedTuple):
    role: str
    feature: str
    weight: float


def evidence(rule: Rule, constraint: Constraint) -> list[Evidence]:
    """The features that were seen with the rule, from most for to most against.

    A feature's weight is the sum over the contexts of an occurrence. The rule's own context varies
    with the labels that it matched; the one in which the feature weighs most is taken.
    """
    vocabulary, weights = constraint.vocabulary, _weights(constraint.scorer)
    if weights is None:
        return []
    names = [(role, name) for role, names in vocabulary.names.items() for name in names]
    edges = [f"{e.source}->{e.target}" for e in rule.pattern.body if isinstance(e, Edge)]
    shared, own = np.zeros(len(names)), np.zeros(len(names))
    for number, context in enumerate(vocabulary.contexts):
        columns = slice(*vocabulary.starts[number : number + 2])
        features, some = vocabulary.features[columns], weights[columns]
        kind, *details = context.split()
        if kind == "all" or (kind == "shape" and details == edges):
            shared[features] += some
        elif kind == "rule" and details[0] == rule.name:
            own[features] = np.where(abs(some) > abs(own[features]), some, own[features])
    total, seen = shared + own, np.flatnonzero(own if own.any() else shared)
    seen = seen[np.argsort(-total[seen], kind="stable")]
    return [Evidence(*names[number], float(total[number])) for number in seen.tolist()]


def _weights(scorer: Scorer) -> Floats | None:
    if isinstance(scorer, Memory):
        return scorer.evidence()
    return scorer.weights if isinstance(scorer, Linear | Affine) else None
