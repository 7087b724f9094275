"""The `feature`s of a task as tests. In the learned file, each that is tested is a predicate."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from typing import NamedTuple

import numpy as np
import polars as pl

from logicgraph.engine.columnar.solver import Columnar
from logicgraph.graph.arrays import Ids, concatenate, factorize, pack, ranges
from logicgraph.graph.shard import Shard
from logicgraph.language.builtins import AGGREGATES, FUNCTIONS, PREDICATES
from logicgraph.language.core import Predicate, Query, Sort, Variable
from logicgraph.language.printing import constant
from logicgraph.language.program import Program
from logicgraph.language.strata import stratify
from logicgraph.learning.layers import types_in
from logicgraph.learning.plain.drafts import LEAST_EXAMPLES
from logicgraph.learning.plain.questions import CLUE_COST, Answers, Columns, Question, Test
from logicgraph.learning.plain.scene import Scene
from logicgraph.learning.plain.scratch import scratch_layers

SEPARATOR = "\x1f"
"""Joins the values of a feature that has several, so that they are one symbol."""
OBJECT_BITS = 32


class _Rows(NamedTuple):
    """Where a feature holds: its one or two objects as a number, in order, and its values."""

    owners: Ids
    values: Ids


class TaskFeatures:
    """The features of one or two objects, as they were at the latest `look_at`.

    That is once a round, as for classifiers. A rule is run before it is kept, so a feature that
    has changed since can cost a good rule, but cannot let a bad one in.
    """

    def __init__(self, task: Program) -> None:
        clauses: dict[tuple[str, tuple[Sort, ...]], list[Query]] = defaultdict(list)
        scratch = scratch_layers(task)
        for feature in task.features:
            query = feature.query
            if len(query.objects) <= 2 and scratch.isdisjoint(types_in(query)):
                clauses[feature.name, query.sorts].append(query)
        taken = {*(name for name, _ in task.predicates), *FUNCTIONS, *PREDICATES, *AGGREGATES}
        self._predicates = []
        for (name, sorts), queries in clauses.items():
            while name in taken:
                name += "_feature"
            taken.add(name)
            self._predicates.append(Predicate(name, sorts, queries[0].syntax, clauses=queries))
        stratify(self._predicates)
        self.rows: dict[Predicate, _Rows] = {}

    def look_at(self, shard: Shard) -> None:
        solver = Columnar(shard)
        self.rows = {predicate: _rows(predicate, solver) for predicate in self._predicates}

    def questions(self, objects: Collection[Variable], at: Columns) -> Iterator["Feature"]:
        """The features that hold at some of the occurrences of a pattern."""
        for predicate, rows in self.rows.items():
            for variables in permutations(objects, predicate.sorts.count(Sort.OBJECT)):
                if _places(rows, [at[name] for name in variables])[1].any():
                    yield Feature(predicate, variables, self)


def _rows(predicate: Predicate, solver: Columnar) -> _Rows:
    """The rows of a feature, but for values that are too rare to learn from."""
    symbols, count = solver.shard.symbols, predicate.sorts.count(Sort.OBJECT)
    answers = [solver.answers(clause) for clause in predicate.clauses]
    found = [
        [of_clause[name] for name in clause.outputs]
        for clause, of_clause in zip(predicate.clauses, answers, strict=True)
    ]
    columns = [concatenate(parts) for parts in zip(*found, strict=True)]
    owners, values = _owners(columns[:count]), columns[count:]
    if not (values and len(owners)):
        return _Rows(np.unique(owners), np.ones(len(owners), np.int32))
    kinds = factorize(pack(values))[1]
    _, firsts, counts = np.unique(kinds, return_index=True, return_counts=True)
    is_frequent, joined = counts >= LEAST_EXAMPLES, np.zeros(len(counts), np.int32)
    texts = (pl.lit(symbols.decode(column[firsts[is_frequent]])) for column in values)
    joined[is_frequent] = symbols.encode(
        pl.select(pl.concat_str(texts, separator=SEPARATOR)).to_series()
    )
    kept = np.flatnonzero(joined[kinds])
    kept = kept[np.argsort(owners[kept], kind="stable")]
    return _Rows(owners[kept], joined[kinds[kept]])


def _owners(objects: Sequence[Ids]) -> Ids:
    """One number for each object, or pair of objects."""
    first = objects[0].astype(np.int64)
    return first if len(objects) == 1 else first << OBJECT_BITS | objects[1]


def _places(rows: _Rows, objects: Sequence[Ids]) -> tuple[Ids, Ids]:
    """For each object or pair, where its rows start, and how many they are."""
    owners = _owners(objects)
    starts = np.searchsorted(rows.owners, owners)
    return starts, np.searchsorted(rows.owners, owners, "right") - starts


@dataclass(frozen=True)
class Feature(Question):
    """The values of a feature of the task at one or two objects of the pattern."""

    predicate: Predicate
    variables: tuple[Variable, ...]
    features: TaskFeatures = field(compare=False)
    most_values = 4

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.predicate.name if Sort.VALUE in self.predicate.sorts else ""

    def answers(self, scene: Scene, at: Columns) -> Answers:
        rows = self.features.rows[self.predicate]
        occurrences, places = ranges(*_places(rows, [at[name] for name in self.variables]))
        return Answers.of(rows.values[places], occurrences)

    def value_cost(self, scene: Scene) -> float:
        return CLUE_COST

    def calls(self, scene: Scene, test: Test) -> list[str]:
        """A call of the predicate for each value of the test."""
        texts = sorted(scene.shard.symbols.strings(np.array(test.values))) if self.name else []
        values = [[*map(constant, text.split(SEPARATOR))] for text in texts] or [[]]
        return [f"{self.predicate.name}({', '.join([*self.variables, *v])})" for v in values]

    def text(self, scene: Scene, test: Test, spare: Variable) -> str:
        calls = self.calls(scene, test)
        return calls[0] if len(calls) == 1 else " or ".join(f"{{ {call} }}" for call in calls)
