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
from logicgraph.graph.symbols import Symbols
from logicgraph.language.builtins import AGGREGATES, FUNCTIONS, PREDICATES
from logicgraph.language.core import Predicate, Query, Sort, Variable
from logicgraph.language.printing import constant, quoted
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
QUANTILES = 20
"""The most bounds that are tried for a number."""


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
        self.bounds: dict[Predicate, _Rows] = {}
        """For a feature whose one value is a number: some bounds that this does not pass."""

    def look_at(self, shard: Shard) -> None:
        solver = Columnar(shard)
        self.bounds.clear()
        for predicate in self._predicates:
            owners, values = _table(predicate, solver)
            self.rows[predicate] = _joined(owners, values, shard.symbols)
            if len(values) == 1 and (bounds := _bounds(owners, values[0], shard.symbols)):
                self.bounds[predicate] = bounds

    def questions(self, objects: Collection[Variable], at: Columns) -> Iterator["Feature"]:
        """The features that hold at some of the occurrences of a pattern."""
        for kind, tables in (AtMost, self.bounds), (Feature, self.rows):
            for predicate, rows in tables.items():
                for variables in permutations(objects, predicate.sorts.count(Sort.OBJECT)):
                    if _places(rows, [at[name] for name in variables])[1].any():
                        yield kind(predicate, variables, self)


def _table(predicate: Predicate, solver: Columnar) -> tuple[Ids, list[Ids]]:
    """Where a feature holds: the owners, in order, and a column for each of its values."""
    answers = ((clause, solver.answers(clause)) for clause in predicate.clauses)
    found = [[of_clause[name] for name in clause.outputs] for clause, of_clause in answers]
    columns = [concatenate(parts) for parts in zip(*found, strict=True)]
    count = predicate.sorts.count(Sort.OBJECT)
    order = np.argsort(owners := _owners(columns[:count]), kind="stable")
    return owners[order], [column[order] for column in columns[count:]]


def _joined(owners: Ids, values: Sequence[Ids], symbols: Symbols) -> _Rows:
    """The values of each row as one symbol, but for those that are too rare to learn from."""
    if not (values and len(owners)):
        return _Rows(owners, np.ones(len(owners), np.int32))
    kinds = factorize(pack(values))[1]
    _, firsts, counts = np.unique(kinds, return_index=True, return_counts=True)
    is_frequent, joined = counts >= LEAST_EXAMPLES, np.zeros(len(counts), np.int32)
    texts = (pl.lit(symbols.decode(column[firsts[is_frequent]])) for column in values)
    strings = pl.select(pl.concat_str(texts, separator=SEPARATOR)).to_series()
    joined[is_frequent] = symbols.encode(strings)
    kept = np.flatnonzero(joined[kinds])
    return _Rows(owners[kept], joined[kinds[kept]])


def _bounds(owners: Ids, values: Ids, symbols: Symbols) -> _Rows | None:
    """If the values are numbers, a row for each of some quantiles that one does not pass."""
    numbers = symbols.to_numbers(values)
    if not len(numbers) or np.isnan(numbers).any():
        return None
    if len(bounds := np.unique(numbers)) > QUANTILES:
        bounds = np.unique(np.quantile(numbers, np.linspace(0, 1, QUANTILES), method="lower"))
    rows, places = np.nonzero(numbers[:, None] <= bounds)
    return _Rows(owners[rows], symbols.from_numbers(bounds)[places])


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

    @property
    def rows(self) -> _Rows:
        return self.features.rows[self.predicate]

    def answers(self, scene: Scene, at: Columns) -> Answers:
        occurrences, places = ranges(*_places(self.rows, [at[name] for name in self.variables]))
        return Answers.of(self.rows.values[places], occurrences)

    def value_cost(self, scene: Scene) -> float:
        return CLUE_COST

    def _written(self, value: str) -> str:
        """What looks like a number is quoted, unless all the feature's values are numbers."""
        is_text = self.predicate not in self.features.bounds
        return quoted(value) if is_text and not value[:1].isalpha() else constant(value)

    def calls(self, scene: Scene, test: Test) -> list[str]:
        """A call of the predicate for each value of the test."""
        texts = sorted(scene.shard.symbols.strings(np.array(test.values))) if self.name else []
        values = [[*map(self._written, text.split(SEPARATOR))] for text in texts] or [[]]
        return [f"{self.predicate.name}({', '.join([*self.variables, *v])})" for v in values]

    def text(self, scene: Scene, test: Test, spare: Variable) -> str:
        calls = self.calls(scene, test)
        return calls[0] if len(calls) == 1 else " or ".join(f"{{ {call} }}" for call in calls)


@dataclass(frozen=True)
class AtMost(Feature):
    """The bounds that the number of a feature does not pass."""

    most_values = 1
    spare_letters = "NMKL"

    @property
    def rows(self) -> _Rows:
        return self.features.bounds[self.predicate]

    def text(self, scene: Scene, test: Test, spare: Variable) -> str:
        bound = max(scene.shard.symbols.strings(np.array(test.values)), key=float)
        call = f"{self.predicate.name}({', '.join(self.variables)}, {spare})"
        return f"{call}, {spare} <= {constant(bound)}"
