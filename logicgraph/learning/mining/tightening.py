"""Adds tests to a mined pattern, so that its constraint is spared the hopeless occurrences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from logicgraph.compare.merge import Merge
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


@dataclass(frozen=True)
class _Testable:
    """An attribute of a node of the pattern, or the label of an edge that the pattern left open."""

    variable: Variable
    name: str
    values: Ids
    """The symbol at each occurrence. For an edge, that of one label stands for its whole family."""
    edge: PatternEdge | None = None


class Tightener:
    """Tightens rules by their occurrences in the left graph of a merge."""

    def __init__(self, merge: Merge) -> None:
        self._merge, self._shard = merge, merge.left
        self._solver = Columnar(merge.left)
        self._attributes = [name for name in visible_attributes(merge.left) if name != "type"]
        self._families = label_families(merge.left)
        self._family_symbols = self._one_symbol_per_family(merge.left)

    def tightened(self, sketch: Sketch) -> Sketch:
        """Greedily, each test lists the values that one attribute has where the rule is right."""
        if sketch.is_keep_rule or self._shard.size <= LEAST_SPARED:
            return sketch
        rule = compile_sketch(sketch)
        found = Occurrences(rule, self._solver.answers(rule.pattern))
        if len(found) <= LEAST_SPARED:
            return sketch
        found = found.rows(readable(rule, found.matches))
        is_right = examples.labels(self._merge, found, exact=False)[0] > 0
        testables = list(self._testables(sketch.pattern, found))
        pattern, rows = sketch.pattern, np.arange(len(found))
        while len(rows) > LEAST_SPARED and is_right.any():
            if not (best := self._best_test(testables, is_right, rows)):
                break
            testable, symbols, rows = best
            pattern = self._with_test(pattern, testable, symbols)
        return replace(sketch, pattern=pattern)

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

    def _best_test(
        self, testables: Sequence[_Testable], is_right: Mask, rows: Ids
    ) -> tuple[_Testable, Ids, Ids] | None:
        """What is best tested next, the values that pass, and the rows that then remain.

        A test gains the cost of the occurrences that it rules out. It loses the right ones that it
        will miss in new data, which are about as many as the values seen once (Good 1953).
        """
        shard = self._shard
        cost = COST * min(len(shard.nodes) / LARGE, 1)
        best, best_gain = None, 0.0
        for testable in testables:
            seen, counts = np.unique(testable.values[is_right], return_counts=True)
            is_lexical = len(shard.column(testable.name).distinct) > MOST_TAGS
            is_closed = not is_lexical or counts.min() >= LEAST_WORD_COUNT
            is_always_present = seen[0] > 0
            if len(seen) <= MOST_VALUES and is_always_present and is_closed:
                passing = rows[mask_of(seen, len(shard.symbols))[testable.values[rows]]]
                spared = len(rows) - len(passing)
                gain = cost * spared - (counts == 1).sum()
                if gain > best_gain and spared > max(LEAST_SPARED, len(rows) / 4):
                    best, best_gain = (testable, seen, passing), gain
        return best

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
