"""The trained constraints of rules, which score their occurrences."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from logicgraph.graph.arrays import Floats, Ids, Mask, concatenate
from logicgraph.language.rules import Group, Named
from logicgraph.learning.features import Features
from logicgraph.learning.scorers import Scorer
from logicgraph.learning.table import Table
from logicgraph.learning.vocabulary import Encoder, Vocabulary
from logicgraph.rewriting.choose import Occurrences, by_rule
from logicgraph.rewriting.rivals import Rivals


@dataclass(frozen=True)
class Constraint:
    vocabulary: Vocabulary
    scorer: Scorer

    def scores(self, table: Table, rows: Ids) -> Floats:
        batches = Encoder(self.vocabulary, table).encode(rows)
        return concatenate([self.scorer.score(encoded) for _, encoded in batches])


@dataclass(frozen=True)
class Constraints:
    scorers: Mapping[str, Constraint]
    """By the name that rules are `trained by`."""
    features: Sequence[Named]
    share: bool
    groups: Sequence[Group]

    def scores(self, occurrences: Sequence[Occurrences]) -> list[Floats]:
        features = Features(occurrences[0].matches.shard, self.features)
        table, rivals = Table(occurrences, features, self.share), Rivals(occurrences, self.groups)
        scores = np.zeros(table.count, np.float32)
        for name, rows in rows_by_scorer(occurrences, ~rivals.needless()):
            scores[rows] = self.scorers[name].scores(table, rows)
        return by_rule(rivals.relative(scores), occurrences)


def rows_by_scorer(occurrences: Sequence[Occurrences], wanted: Mask) -> Iterator[tuple[str, Ids]]:
    names = np.array([some.rule.scorer for some in occurrences])
    for name in dict.fromkeys(names.tolist()):
        rows = np.flatnonzero(np.repeat(names == name, [len(s) for s in occurrences]) & wanted)
        if len(rows):
            yield name, rows
