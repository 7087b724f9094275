"""What a scorer is: a classifier over encoded occurrences, which can be saved as plain arrays.

`rows` has a row for each occurrence, and a column for each feature, with 1 where it is present.
A quantity has its distance from the mean there, in the units of its vocabulary.
Labels and scores have an entry for each occurrence. For a rule that leaves a value open they have
a row for each occurrence and a column for each value, of which one is right.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from logicgraph.graph.arrays import Floats, Ids, Mask
from logicgraph.learning.encoding.table import Sites

Arrays: TypeAlias = Mapping[str, NDArray[Any]]
OptionReaders: TypeAlias = Mapping[str, Callable[[str], object]]
"""For the name of each option, a function that reads its text or raises `ValueError`."""
Options: TypeAlias = Mapping[str, Any]
"""The options that were given, each as its reader returned it."""


class FittedScorer(Protocol):
    """What a model holds for a constraint. It is usually a dataclass whose fields are arrays."""

    def score(self, rows: csr_array, sites: Sites) -> Floats:
        """Above 0 where the label is likely. A probability p is the score 2p - 1."""

    def arrays(self) -> Arrays:
        """What is saved. The class, called with these as keywords, gives the scorer again."""
        return {name: array for name, array in vars(self).items() if array is not None}

    def evidence(self) -> Floats | None:
        """For `inspect`: how much each feature speaks for the label, if that can be told."""
        return None

    def evidence_of(self, columns: Ids) -> Floats | None:
        """For `why`: the same, of some features only."""
        weights = self.evidence()
        return None if weights is None else weights[columns]

    def fingerprints(self) -> Floats | None:
        """A number for each feature, equal for those that the examples do not tell apart.

        Unless a scorer knows better, these are the features that have the very same weights.
        """
        weights = self.evidence()
        if weights is None or weights.ndim == 1:
            return weights
        return np.asarray((weights * np.random.default_rng(0).random(weights.shape[1])).sum(axis=1))


class Scorer(FittedScorer, Protocol):
    """A kind of classifier that can be trained."""

    OPTIONS: ClassVar[OptionReaders] = {}
    """What a `classifier` statement may set, beside the options that all kinds have."""
    IS_EXPENSIVE: ClassVar[bool] = False
    """An expensive scorer is fitted once, to all examples, and not to samples and folds."""
    WEIGHS_MISSES: ClassVar[bool] = False
    """Whether it takes the option `miss`, which `fit` gets as a cost for each column of labels."""

    @classmethod
    def fit(cls, rows: csr_array, labels: Mask, sites: Sites, options: Options) -> FittedScorer:
        """Learn from examples, not all of which have the same label."""


@dataclass
class Unanimous(FittedScorer):
    """Stands in where all the examples have one label. The more there are, the surer it is."""

    verdict: Floats

    @classmethod
    def of(cls, labels: Mask) -> Self:
        """
        >>> Unanimous.of(np.array([True] * 6)).verdict.tolist()
        [0.75]
        """
        lead = 2 * labels.sum(axis=0, keepdims=True) - len(labels)
        return cls((lead / (len(labels) + 2)).astype(np.float32))

    def score(self, rows: csr_array, sites: Sites) -> Floats:
        return np.repeat(self.verdict, rows.shape[0], axis=0)


def sizes_of(rows: csr_array) -> Floats | None:
    """The entries, for a scorer that stores examples. None if all are 1, as without quantities."""
    return None if (rows.data == 1).all() else rows.data.astype(np.float32)


def whole(text: str) -> int:
    """Reads an option that is a whole number above 0."""
    if not positive(text).is_integer():
        raise ValueError
    return int(float(text))


def positive(text: str) -> float:
    """Reads an option that is a number above 0."""
    if not 0 < float(text) < np.inf:
        raise ValueError
    return float(text)
