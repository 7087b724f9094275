"""Adds tests to a mined pattern, so that its constraint is spared the hopeless occurrences."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from logicgraph.compare.merge import Merge
from logicgraph.engine.answers import GRAPH
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.graph.arrays import Ids, Mask, mask_of
from logicgraph.graph.shard import Shard
from logicgraph.language.core import Variable
from logicgraph.learning import examples
from logicgraph.learning.mining.notation import compile_sketch
from logicgraph.learning.mining.patterns import label_families
from logicgraph.learning.mining.sketches import (
    ANY_LABEL,
    Conditions,
    HasValue,
    LabelTest,
    PatternEdge,
    PatternNode,
    Sketch,
)
from logicgraph.learning.mining.walking import MOST_TAGS, visible_attributes
from logicgraph.rewriting.choose import Occurrences
from logicgraph.rewriting.proposals import readable

MOST_VALUES = 12
"""The most values that a test lists."""
COST, LARGE = 4e-4, 200_000
"""What it costs to judge an occurrence, where to miss a right one costs 1, in a corpus of `LARGE`
nodes or more. A smaller one can afford more."""
LEAST_SPARED = 1000
"""The fewest occurrences that a test must rule out. It must also rule out a quarter of them."""
LEAST_WORD_COUNT = 5
"""A list of words is closed only if each is this frequent."""


class Tightened(NamedTuple):
    """A pattern with its tests."""

    pattern: Conditions
    without_fold: Mapping[int, tuple[Conditions, Ids]]
    """For each fold in which the tests of the other folds would miss occurrences: the pattern with
    those tests too, and the sentences of what it misses."""


@dataclass(frozen=True, eq=False)
class _Testable:
    """An attribute of a node of the pattern, or the label of an edge that the pattern left open."""

    variable: Variable
    name: str
    values: Ids
    """The symbol at each occurrence. For an edge, that of one label stands for its whole family."""
    edge: PatternEdge | None = None


class _Test(NamedTuple):
    testable: _Testable
    symbols: Ids
    """Those that pass."""
    misses: int
    """The right occurrences that it will miss in new data, which are about as many as the values
    seen once (Good 1953)."""


class Tightener:
    """Tightens rules by their occurrences in the left graph of a merge."""

    def __init__(self, merge: Merge) -> None:
        self._merge, self._shard = merge, merge.left
        self._solver = Columnar(merge.left)
        self._attributes = [name for name in visible_attributes(merge.left) if name != "type"]
        self._families = label_families(merge.left)
        self._family_symbols = self._one_symbol_per_family(merge.left)

    def tightened(self, sketch: Sketch, fold_count: int = 0) -> Tightened:
        """Greedily, each test lists the values that one attribute has where the rule is right."""
        if sketch.is_keep_rule or self._shard.size <= LEAST_SPARED:
            return Tightened(sketch.pattern, {})
        rule = compile_sketch(sketch)
        found = Occurrences(rule, self._solver.answers(rule.pattern))
        if len(found) <= LEAST_SPARED:
            return Tightened(sketch.pattern, {})
        found = found.rows(readable(rule, found.matches))
        is_right = examples.labels(self._merge, found, exact=False)[0] > 0
        testables = list(self._testables(sketch.pattern, found))
        tests, passing = self._tests(testables, is_right)
        graphs, without_fold = found.matches[GRAPH], {}
        for fold in range(fold_count):
            narrower, still_passing = self._tests(
                testables, is_right & (graphs % fold_count != fold)
            )
            lost = graphs[passing[~mask_of(still_passing, len(found))[passing]]]
            if len(lost := lost[lost % fold_count == fold]):
                without_fold[fold] = self._with_tests(sketch.pattern, tests | narrower), lost
        return Tightened(self._with_tests(sketch.pattern, tests), without_fold)

    def _tests(
        self, testables: Sequence[_Testable], is_right: Mask
    ) -> tuple[dict[_Testable, Ids], Ids]:
        """The values that each test lets pass, and the occurrences that pass them all."""
        tests, rows = {}, np.arange(len(is_right))
        options = list(self._options(testables, is_right)) if is_right.any() else []
        while len(rows) > LEAST_SPARED and (best := self._best_test(options, rows)):
            option, rows = best
            tests[option.testable] = option.symbols
        return tests, rows

    def _testables(self, pattern: Conditions, found: Occurrences) -> Iterator[_Testable]:
        edges = {edge.variable: edge for edge in pattern if isinstance(edge, PatternEdge)}
        for variable in found.rule.pattern.objects:
            objects = found.matches[variable]
            if edge := edges.get(variable):
                if ANY_LABEL in edge.labels:
                    families = self._family_symbols[self._shard.column("label")[objects]]
                    yield _Testable(variable, "label", families, edge)
            elif not variable.startswith("_"):  # an edge without a name cannot be referred to
                for name in self._attributes:
                    yield _Testable(variable, name, self._shard.column(name)[objects])

    def _options(self, testables: Sequence[_Testable], is_right: Mask) -> Iterator[_Test]:
        """The tests that all right occurrences pass, where those have a few values."""
        right = np.flatnonzero(is_right)
        for testable in testables:
            seen, counts = np.unique(testable.values[right], return_counts=True)
            is_lexical = len(self._shard.column(testable.name).distinct) > MOST_TAGS
            is_closed = not is_lexical or counts.min() >= LEAST_WORD_COUNT
            is_always_present = seen[0] > 0
            if len(seen) <= MOST_VALUES and is_always_present and is_closed:
                yield _Test(testable, seen, int((counts == 1).sum()))

    def _best_test(self, options: Sequence[_Test], rows: Ids) -> tuple[_Test, Ids] | None:
        """What is best tested next, and the rows that then remain.

        A test gains the cost of the occurrences that it rules out, and loses those that it misses.
        """
        shard = self._shard
        cost = COST * min(len(shard.nodes) / LARGE, 1)
        best, best_gain = None, 0.0
        for test in options:
            passes = mask_of(test.symbols, len(shard.symbols))[test.testable.values[rows]]
            spared = len(rows) - np.count_nonzero(passes)
            gain = cost * spared - test.misses
            if gain > best_gain and spared > max(LEAST_SPARED, len(rows) / 4):
                best, best_gain = (test, rows[passes]), gain
        return best

    def _with_tests(self, pattern: Conditions, tests: Mapping[_Testable, Ids]) -> Conditions:
        for testable, symbols in tests.items():
            pattern = self._with_test(pattern, testable, symbols)
        return pattern

    def _with_test(self, pattern: Conditions, testable: _Testable, symbols: Ids) -> Conditions:
        values = tuple(sorted(self._shard.symbols.strings(symbols)))
        if testable.edge is None:
            test = HasValue(testable.name, values)
            return (*pattern, PatternNode(testable.variable, tests=(test,)))
        labels = tuple(self._families.get(label, label) for label in values)
        tested = replace(testable.edge, labels=labels)
        return tuple(tested if condition == testable.edge else condition for condition in pattern)

    def _one_symbol_per_family(self, shard: Shard) -> Ids:
        """For the symbol of each label, that of the first label of its family."""
        symbols = shard.column("label").distinct
        representatives = np.zeros(len(shard.symbols), np.int32)
        first: dict[LabelTest, int] = {}
        for symbol, label in zip(symbols.tolist(), shard.symbols.strings(symbols), strict=True):
            representatives[symbol] = first.setdefault(self._families.get(label, label), symbol)
        return representatives
