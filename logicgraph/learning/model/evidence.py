"""What speaks for and against a rule, or one of its occurrences, by the weights of a constraint."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from logicgraph.graph.arrays import Floats
from logicgraph.language.rules import Named, Rule
from logicgraph.learning.encoding.latent_features import is_latent
from logicgraph.learning.encoding.table import (
    CONTEXT_KINDS,
    RULE,
    OccurrenceTable,
    Sites,
    kind_of_context,
)
from logicgraph.learning.encoding.vocabulary import Encoder
from logicgraph.learning.model.constraints import Constraint
from logicgraph.learning.scorers.latent import Latent
from logicgraph.learning.scorers.latent_structures import Part

MOST_VARIABLES = 3
"""A latent feature of more nodes is shown without them."""


class Evidence(NamedTuple):
    """A feature, by its slot and its stored name, and how much it speaks for a rule."""

    slot: str
    feature: str
    weight: float
    fingerprint: float
    """Equal for the features that the examples do not tell apart."""
    is_latent: bool = False
    """If so, `slot` is how its variables are shown."""


def evidence(rule: Rule, constraint: Constraint) -> list[Evidence]:
    """The features that were seen with the rule, from most for to most against.

    A feature's weight is the sum over the contexts of an occurrence. These vary with the labels
    matched and with word order; of each kind, that in which the feature weighs most counts.
    """
    vocabulary, weights = constraint.vocabulary, constraint.scorer.evidence()
    if weights is None or (of_columns := constraint.scorer.fingerprints()) is None:
        return []
    weights, names = _for_any_value(weights, constraint), vocabulary.slots_and_names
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


def latent_evidence(constraint: Constraint, declared: Sequence[Named]) -> list[Evidence]:
    """The features of hidden structures, from most for to most against."""
    if not isinstance(constraint.scorer, Latent):
        return []
    names, weights = constraint.scorer.latent_evidence()
    weighted = zip(names, _for_any_value(weights, constraint).tolist(), strict=True)
    return sorted(_latent(weighted, declared), key=lambda found: -found.weight)


def _for_any_value(weights: Floats, constraint: Constraint) -> Floats:
    """For an open rule, what speaks for writing any value at all."""
    if weights.ndim == 1:
        return weights
    return -weights[:, 0] if constraint.values[0] is None else np.asarray(weights.max(axis=1))


def _latent(weighted: Iterable[tuple[str, float]], declared: Sequence[Named]) -> list[Evidence]:
    variables = {feature.name: feature.query.objects for feature in declared if is_latent(feature)}
    slots = {name: ", ".join(v) for name, v in variables.items() if len(v) <= MOST_VARIABLES}
    return [
        Evidence(slots.get(name.partition("=")[0], "…"), name, weight, weight, is_latent=True)
        for name, weight in weighted
    ]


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
    found = [Evidence(names[n][0], names[n][1], weight, fingerprint=weight) for n, weight in sums]
    return found + _latent_at(Sites(table, np.array([row])), constraint, value)


def _latent_at(site: Sites, constraint: Constraint, value: str | None) -> list[Evidence]:
    """As `evidence_at`. The value and doing nothing each have a structure of their own."""
    scorer, values = constraint.scorer, constraint.values
    if not isinstance(scorer, Latent):
        return []
    shares = [(values.index(value), 0.5)] if values else [(0, 1.0)]
    shares += [(0, -0.5)] if values and values[0] is None else []
    weighted = (
        (name, share * weight)
        for number, share in shares
        for name, weight in scorer.structure(site, number)[1].items()
    )
    return _latent(weighted, site.table.features.declared)


def structure_at(
    table: OccurrenceTable, row: int, constraint: Constraint, value: str | None
) -> list[Part]:
    """The hidden structure by which one occurrence is scored, if its scorer takes one."""
    if not isinstance(constraint.scorer, Latent):
        return []
    number = constraint.values.index(value) if constraint.values else 0
    return constraint.scorer.structure(Sites(table, np.array([row])), number)[0]
