"""Weighs the votes of the contexts, and finds the strongest rival of each annotation."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from logicgraph.auditing.candidates import Candidates
from logicgraph.graph.arrays import Floats, Ids, run_starts
from logicgraph.learning.encoding.vocabulary import batches
from logicgraph.learning.scorers.linear import solve

MOST_EXAMPLES = 50_000
FEW_EXAMPLES = 50
"""With so many examples, the fitted weights count as much as equal ones."""
TOTAL_COST, MOST_COST, PASSES = 2_500, 0.3, 20
"""The examples share the cost of errors, so that many of them need no more passes than few."""
LOG_ODDS = 4
"""What a margin of 1 is worth."""


class Contest(NamedTuple):
    """For each word with a choice, the rows of its annotation and of the strongest rival."""

    given: Ids
    rival: Ids
    lead: Floats
    """The log odds of the rival against the annotation."""


def contest(candidates: Candidates) -> Contest:
    """Each half of the words is scored by weights from the other, so no error excuses itself."""
    votes, owners = candidates.votes, np.cumsum(run_starts(candidates.words)) - 1
    given, rivals = np.flatnonzero(candidates.is_given), np.flatnonzero(~candidates.is_given)
    folds = np.random.default_rng(0).integers(2, size=len(given))[owners]

    # An annotation that nothing proposed would teach that a lack of votes wins.
    examples = rivals[candidates.is_proposed[given[owners[rivals]]]]
    scores = np.zeros(len(owners))
    for fold in 0, 1:
        losers, scored = examples[folds[examples] != fold], np.flatnonzero(folds == fold)
        losers = losers[:: len(losers) // MOST_EXAMPLES + 1]
        weights = _fitted(_encoded(votes[given[owners[losers]]]) - _encoded(votes[losers]))
        for rows in (scored[batch] for batch in batches(len(scored))):
            scores[rows] = LOG_ODDS * (_encoded(votes[rows]) * weights).sum(axis=1)

    rivals = rivals[np.lexsort((-scores[rivals], owners[rivals]))]
    strongest = rivals[run_starts(owners[rivals])]
    return Contest(given, strongest, scores[strongest] - scores[given])


def _encoded(votes: Ids) -> Floats:
    """Three numbers of about one size for each context: the votes for, against, and the share."""
    pro, contra = votes[..., 0].astype(np.float32), votes[..., 1].astype(np.float32)
    return np.hstack([np.log1p(pro) / 4, np.log1p(contra) / 4, pro / (pro + contra + 1)])


def _fitted(differences: Floats) -> Floats:
    """Weights under which these differences, of an annotation and a rival, are above 0."""
    count, contexts = len(differences), differences.shape[1] // 3
    equal = np.repeat([1, -1, 1], contexts) / contexts
    if count < 2:
        return np.asarray(equal)
    # A classifier needs both labels, so every other example is turned round.
    labels = np.arange(count) % 2 == 0
    rows = csr_array(differences * np.where(labels, 1.0, -1.0)[:, None])
    fitted = solve(rows, labels, min(TOTAL_COST / count, MOST_COST), PASSES)[0].astype(np.float32)
    return np.asarray((count * fitted + FEW_EXAMPLES * equal) / (count + FEW_EXAMPLES))
