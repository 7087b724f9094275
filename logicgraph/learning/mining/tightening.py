"""Adds tests to a mined pattern, so that its constraint is spared the hopeless occurrences."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from logicgraph.graph.arrays import Ids, Mask, mask_of
from logicgraph.graph.shard import Shard
from logicgraph.learning.mining.mismatches import MOST_TAGS
from logicgraph.learning.mining.patterns import ANY_LABEL, EDGE_NAME, Sketch, word
from logicgraph.rewriting.choose import Occurrences

MOST_VALUES = 12
COST, LARGE = 4e-4, 200_000
"""Of judging an occurrence, where to miss a right one costs 1, in a corpus of so many nodes or
more. A smaller one can afford more."""
LEAST_SPARED = 1000
LEAST_WORD_COUNT = 5
"""A list of words is closed only if each is frequent."""


def tightened(
    sketch: Sketch, found: Occurrences, right: Mask, columns: Mapping[str, Ids]
) -> Sketch:
    """Greedily, each test lists the values that one attribute has where the rule is right.

    What a test will miss in new data is about the number of values that were seen once (Good 1953).
    """
    shard, matches = found.matches.shard, found.matches
    choices = {
        (variable, name): column.take(matches[variable], mode="clip")
        for variable, name, column in _testable(sketch, found, columns)
    }
    lexical = {name for name in columns if name and len(shard.column(name).distinct) > MOST_TAGS}
    rows, conditions = np.arange(len(found)), list(sketch.conditions)
    while len(rows) > LEAST_SPARED and right.any():
        best, best_gain = None, 0.0
        for key, values in choices.items():
            seen, counts = np.unique(values[right], return_counts=True)
            is_safe = key[1] not in lexical or counts.min() >= LEAST_WORD_COUNT
            if len(seen) <= MOST_VALUES and seen[0] and is_safe:
                passing = rows[mask_of(seen, len(shard.symbols))[values[rows]]]
                spared = len(rows) - len(passing)
                gain = COST * min(len(shard.nodes) / LARGE, 1) * spared - (counts == 1).sum()
                if gain > best_gain and spared > max(LEAST_SPARED, len(rows) / 4):
                    best, best_gain = (key, seen, passing), gain
        if not best:
            break
        (variable, name), seen, rows = best
        texts = sorted(shard.symbols.decode(seen))
        if name == "label" and EDGE_NAME.fullmatch(variable):
            test = "|".join(texts)
            conditions = [
                c.replace(f"-[{ANY_LABEL}", f"-[{test}") if c.startswith(f"{variable}:") else c
                for c in conditions
            ]
        else:
            conditions.append(f"{variable}[{word(name)}={'|'.join(map(word, texts))}]")
    return replace(sketch, conditions=tuple(conditions))


def _testable(
    sketch: Sketch, found: Occurrences, columns: Mapping[str, Ids]
) -> Iterator[tuple[str, str, Ids]]:
    for variable in found.rule.pattern.objects:
        if not EDGE_NAME.fullmatch(variable):
            yield from ((variable, name, c) for name, c in columns.items() if name)
        elif any(c.startswith(f"{variable}:") and f"-[{ANY_LABEL}" in c for c in sketch.conditions):
            yield variable, "label", columns[""]


def testable_columns(shard: Shard, names: list[str], families: Mapping[str, str]) -> dict[str, Ids]:
    """The nodes' attributes, and under `""` the test that takes each edge's label."""
    label, symbols = shard.column("label"), shard.symbols
    tests = np.zeros(len(symbols), np.int32)
    tests[label.distinct] = symbols.add_all(
        families.get(text) or word(text) for text in symbols.decode(label.distinct)
    )
    return {name: shard.column(name).values for name in names if name != "type"} | {
        "": tests[label.values]
    }
