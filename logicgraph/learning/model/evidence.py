"""What speaks for and against a rule, or one of its occurrences, by the weights of a constraint."""

from typing import NamedTuple

import numpy as np

from logicgraph.language.rules import Rule
from logicgraph.learning.encoding.table import CONTEXT_KINDS, RULE, OccurrenceTable, kind_of_context
from logicgraph.learning.encoding.vocabulary import Encoder
from logicgraph.learning.model.constraints import Constraint


class Evidence(NamedTuple):
    """A feature, by its slot and its stored name, and how much it speaks for a rule."""

    slot: str
    feature: str
    weight: float
    fingerprint: float
    """Equal for the features that the examples do not tell apart."""


def evidence(rule: Rule, constraint: Constraint) -> list[Evidence]:
    """The features that were seen with the rule, from most for to most against.

    A feature's weight is the sum over the contexts of an occurrence. These vary with the labels
    matched and with word order; of each kind, that in which the feature weighs most counts.
    """
    vocabulary, weights = constraint.vocabulary, constraint.scorer.evidence()
    if weights is None or (of_columns := constraint.scorer.fingerprints()) is None:
        return []
    if weights.ndim > 1:  # what speaks for writing any value at all
        may_do_nothing = constraint.values[0] is None
        weights = -weights[:, 0] if may_do_nothing else weights.max(axis=1)
    names = vocabulary.slots_and_names
    by_kind = {kind: np.zeros(len(names)) for kind in CONTEXT_KINDS}
    fingerprints = {kind: np.zeros(len(names)) for kind in CONTEXT_KINDS}
    for number, context in enumerate(vocabulary.contexts):
        if kind := kind_of_context(context, rule):
            columns = slice(*vocabulary.starts[number : number + 2])
            features, here = vocabulary.features[columns], weights[columns]
            so_far = by_kind[kind][features]
            by_kind[kind][features] = np.where(abs(here) > abs(so_far), here, so_far)
            # An irrational factor for each context, so that sums agree only if their terms do.
            fingerprints[kind][features] += of_columns[columns] * np.sqrt(number + np.pi)
    total = np.sum(list(by_kind.values()), axis=0)
    # A rule's own contexts were fitted to its occurrences alone, and so tell what coincides there.
    has_rule_context = by_kind[RULE].any()
    fingerprint = (
        fingerprints[RULE] if has_rule_context else np.sum(list(fingerprints.values()), axis=0)
    )
    seen = np.flatnonzero(by_kind[RULE] if has_rule_context else total)
    seen = seen[np.argsort(-total[seen], kind="stable")]
    return [Evidence(*names[n], float(total[n]), float(fingerprint[n])) for n in seen.tolist()]


def evidence_at(
    table: OccurrenceTable, row: int, constraint: Constraint, value: str | None
) -> list[Evidence]:
    """The features of one occurrence, each with what it adds to the score in all its contexts.

    For an open rule, that is half of what it adds to the lead of `value` over doing nothing.
    """
    vocabulary = constraint.vocabulary
    encoded = Encoder(vocabulary, table).encode_all(np.array([row]))
    columns = encoded.indices
    weights = constraint.scorer.evidence_of(columns)
    if weights is None:
        return []
    if weights.ndim > 1:
        nothing = weights[:, 0] if constraint.values[0] is None else 0
        weights = (weights[:, constraint.values.index(value)] - nothing) / 2
    features, places = np.unique(vocabulary.features[columns], return_inverse=True)
    sums = zip(features.tolist(), np.bincount(places, weights * encoded.data).tolist(), strict=True)
    names = vocabulary.slots_and_names
    return [Evidence(names[n][0], names[n][1], weight, fingerprint=weight) for n, weight in sums]
