"""Precision and recall over the tuples that a task's metrics derive."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from logicgraph.compare.alignment import align
from logicgraph.compare.grafting import on_syntax_of
from logicgraph.compare.merge import Merge
from logicgraph.compare.pairing import Pairing
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.engine.derived import column_of
from logicgraph.graph.arrays import Ids, Mask, ending_in, equal_ranges, find_rows, scatter
from logicgraph.graph.column import Column
from logicgraph.graph.shard import Shard
from logicgraph.graph.symbols import Symbols
from logicgraph.language.core import FIELDS, Query, Sort
from logicgraph.language.program import quantifier
from logicgraph.language.rules import Named
from logicgraph.language.types import types_asked

COUNTS = ("correct", "system", "gold")
SENTENCE_COUNTS = {
    "metric": pl.String,
    "label": pl.String,
    **dict.fromkeys(["sentence", *COUNTS], pl.Int64),
}


@dataclass(frozen=True)
class Score:
    """How many tuples the system has, the gold has, and both have. The measures are in percent.

    >>> score = Score(correct=3, system=4, gold=6)
    >>> score.precision, score.recall, score.f1
    (75.0, 50.0, 60.0)
    """

    correct: int = 0
    system: int = 0
    gold: int = 0

    def __add__(self, other: "Score") -> "Score":
        return Score(
            self.correct + other.correct, self.system + other.system, self.gold + other.gold
        )

    @property
    def precision(self) -> float:
        return 100 * self.correct / max(self.system, 1)

    @property
    def recall(self) -> float:
        return 100 * self.correct / max(self.gold, 1)

    @property
    def f1(self) -> float:
        return 200 * self.correct / max(self.system + self.gold, 1)


@dataclass(frozen=True)
class Tuples:
    """What a metric derives on the left of a merge, the system, and on the right, the gold."""

    system: list[Ids]
    gold: list[Ids]
    correct: Mask
    """For each system tuple, whether the gold has it too."""

    @property
    def score(self) -> Score:
        return Score(int(self.correct.sum()), len(self.correct), len(self.gold[0]))

    def without_system(self) -> "Tuples":
        return Tuples([column[:0] for column in self.system], self.gold, self.correct[:0])


def _solvers(merge: Merge) -> list[Columnar]:
    """A solver for each side, in which `X.system.name` and `X.gold.name` follow the alignment."""
    left, right, solvers = merge.left, merge.right, []
    for shard, as_left, as_right in (left, None, merge.right_of), (right, merge.left_of, None):
        attributes = _with_fields(shard)
        for prefix, side, objects in ("system", left, as_left), ("gold", right, as_right):
            for name, column in {**_with_fields(side), **_spans(side), **_layers(side)}.items():
                if objects is not None:
                    column = Column(partial(_seen_through, column, objects))
                attributes[f"{prefix}.{name}"] = column
        solvers.append(Columnar(replace(shard, attributes=attributes)))
    return solvers


def _with_fields(shard: Shard) -> dict[str, Column]:
    """The attributes, with `feats` and `misc`. Derived later, they would take in `gold.name`."""

    def cells(name: str) -> Ids:
        return column_of(shard, name).values

    return {name: Column(partial(cells, name)) for name in FIELDS} | dict(shard.attributes)


def _spans(shard: Shard) -> dict[str, Column]:
    """`start` and `end` as attributes, since `start(X)` and `end(X)` cannot see the other side.

    An object that has an attribute of that name, as a role may, keeps it.
    """

    def offsets(name: str) -> Ids:
        numbers = getattr(shard.order, name)(shard.nodes).astype(float)
        spans = scatter(shard.nodes, shard.symbols.from_numbers(numbers), shard.size + 1)
        stated = shard.column(name)[np.arange(len(spans))]
        return np.where(stated, stated, spans)

    return {name: Column(partial(offsets, name)) for name in ("start", "end")}


def _layers(shard: Shard) -> dict[str, Column]:
    """`layers` lists the types in a node's sentence, and so tells whether that was annotated."""

    def lists() -> Ids:
        objects = shard.objects
        types = pl.DataFrame(
            {"graph": shard.graph[objects], "type": shard.strings("type", objects)}
        )
        listed = types.unique().group_by("graph").agg(pl.col("type").sort().str.join(","))
        symbols = shard.symbols.encode(listed["type"])
        of_graph = scatter(listed["graph"].to_numpy(), symbols, shard.graph_count)
        return scatter(shard.nodes, of_graph[shard.graph[shard.nodes]], shard.size + 1)

    return {"layers": Column(lists)}


def _seen_through(column: Column, partners: Ids) -> Ids:
    """The values of a column of one side, indexed by the objects of the other."""
    return ending_in(column[partners], 0)


def tuples(merge: Merge, metric: Query, solvers: Sequence[Columnar] = ()) -> Tuples:
    """The tuples of one metric. Several metrics can share the `solvers` of a merge."""
    system, gold = (solver.answers(metric).table() for solver in solvers or _solvers(merge))
    as_gold = [
        merge.right_of[column] if sort == Sort.OBJECT else column
        for column, sort in zip(system, (None, *metric.sorts), strict=True)
    ]
    correct = np.asarray(find_rows(as_gold, gold) >= 0)
    how = quantifier(metric.syntax.parts[0].parts[-1])
    if not how:
        return Tuples(system, gold, correct)
    # Tuples that differ only in their last member are one item, which its first tuple stands for.
    items, gold_items = (find_rows(side[:-1], side[:-1]) for side in (system, gold))
    sizes = np.bincount(items, minlength=len(items))
    hits = np.bincount(items, weights=correct, minlength=len(items))
    gold_sizes = equal_ranges(as_gold[:-1], gold[:-1])[2]
    correct = hits > 0 if how == "any" else (hits == sizes) & (hits == gold_sizes)
    rows, gold_rows = np.unique(items), np.unique(gold_items)
    return Tuples(
        [column[rows] for column in system[:-1]],
        [column[gold_rows] for column in gold[:-1]],
        correct[rows],
    )


def scores(merge: Merge, metrics: Sequence[Named]) -> dict[str, Score]:
    """The score of each metric in a merge. Several metrics of one name count together."""
    total = dict.fromkeys((metric.name for metric in metrics), Score())
    solvers = _solvers(merge)
    for metric in metrics:
        total[metric.name] += tuples(merge, metric.query, solvers).score
    return total


def _derived(
    system: Iterable[Shard],
    gold: Iterable[Shard],
    metrics: Sequence[Named],
    respelled: bool,
    grafted: bool,
) -> Iterator[tuple[Named, Tuples, Symbols, Ids]]:
    """The tuples of each metric, shard by shard, with the places of the sentences in the gold.

    Gold sentences that the system lacks count too, or it could gain by dropping the hard ones.
    If `grafted`, only the system's predicates and roles count, and are moved to the gold's words.
    """

    def derive(left: Shard, right: Shard) -> Iterator[tuple[Named, Tuples]]:
        merge = align(left, right, respelled)
        solvers = _solvers(merge)
        return ((metric, tuples(merge, metric.query, solvers)) for metric in metrics)

    types = types_asked(metric.query for metric in metrics)
    pairing = Pairing(respelled, types, ("the system", "the gold"), fate="count as missed")
    for left, right, numbers in pairing.of(system, gold):
        for metric, found in derive(on_syntax_of(left, right) if grafted else left, right):
            yield metric, found, left.symbols, numbers
    for right, numbers in pairing.unpaired_rights:
        for metric, found in derive(right, right):
            yield metric, found.without_system(), right.symbols, numbers


def evaluate(
    gold: Iterable[Shard],
    system: Iterable[Shard],
    metrics: Sequence[Named],
    respelled: bool = False,
    grafted: bool = False,
) -> dict[str, Score]:
    """The score of each metric over two whole corpora."""
    total = dict.fromkeys((metric.name for metric in metrics), Score())
    for metric, found, _, _ in _derived(system, gold, metrics, respelled, grafted):
        total[metric.name] += found.score
    return total


def _label_sorts(metric: Query) -> tuple[Sort, ...]:
    """The sorts of the outputs whose values label a tuple: those before any `start` or `end`."""
    for place, argument in enumerate(metric.syntax.parts[0].parts[1:]):
        if argument.kind == "call" and argument.parts[0].text in ("start", "end"):
            return metric.sorts[:place]
    return metric.sorts


def by_sentence(
    gold: Iterable[Shard],
    system: Iterable[Shard],
    metrics: Sequence[Named],
    by_label: bool,
    respelled: bool = False,
    grafted: bool = False,
) -> pl.DataFrame:
    """The counts of each metric in each sentence, in the columns of `SENTENCE_COUNTS`.

    Sentences have their numbers in the gold. The totals have a null label.
    With `by_label`, there are rows for each label too.
    """
    tables = [pl.DataFrame(schema=SENTENCE_COUNTS)]
    for metric, found, symbols, numbers in _derived(system, gold, metrics, respelled, grafted):
        graphs, *columns = map(np.concatenate, zip(found.system, found.gold, strict=True))
        is_system = np.arange(len(graphs)) < len(found.correct)
        values = [
            pl.lit(symbols.decode(column).fill_null("_"))
            for column, sort in zip(columns, _label_sorts(metric.query), strict=False)
            if sort == Sort.VALUE
        ]
        labels = [pl.concat_str(values, separator=" ")] if by_label and values else []
        rows = pl.DataFrame(
            {
                "sentence": numbers[graphs],
                "correct": np.pad(found.correct, (0, len(found.gold[0]))),
                "system": is_system,
                "gold": ~is_system,
            }
        )
        for label in pl.lit(None, pl.String), *labels:
            keyed = rows.select(pl.lit(metric.name).alias("metric"), label.alias("label"), "*")
            summed = keyed.group_by("metric", "label", "sentence").sum()
            tables.append(summed.cast(tables[0].schema))
    return pl.concat(tables)
