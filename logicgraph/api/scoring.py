"""Scoring a system against the gold, and against another system."""

from pathlib import Path

import numpy as np
import polars as pl

from logicgraph.api.corpus import Corpus, Paths, as_corpus
from logicgraph.api.rules import Rules, as_task
from logicgraph.compare import metrics
from logicgraph.compare.metrics import COUNTS, Score
from logicgraph.compare.significance import p_value
from logicgraph.errors import AnnotationWarning, warn
from logicgraph.learning.layers import is_from_text, respells

MEASURES = ("precision", "recall", "f1")


def evaluate(
    gold: Corpus | Paths, system: Corpus | Paths, task: Rules | str | Path
) -> dict[str, Score]:
    """Each of the task's metrics, with its `precision`, `recall` and `f1` in percent."""
    program = as_task(task)
    sides = as_corpus(gold).shards, as_corpus(system).shards
    scores = metrics.evaluate(*sides, program.metrics, respells(program), is_from_text(program))
    _warn_of_empty_gold(sum(score.gold for score in scores.values()))
    return scores


def _warn_of_empty_gold(count: int) -> None:
    if not count:
        warn(AnnotationWarning("the gold has nothing that the task's metrics count"))


def score_table(
    gold: Corpus | Paths,
    system: Corpus | Paths,
    task: Rules | str | Path,
    *,
    by_label: bool = False,
    against: Corpus | Paths | None = None,
    trials: int = 10_000,
    seed: int = 0,
) -> pl.DataFrame:
    """A row for each metric and, `by_label`, after it one for each label, the most frequent first.

    `against` another system, each row also has `other_f1`, and the `p` of the difference.
    """
    if trials < 1:
        raise ValueError("trials must be at least 1")
    if seed < 0:
        raise ValueError("seed must be at least 0")
    program, gold = as_task(task), as_corpus(gold)
    named, ways = program.metrics, (respells(program), is_from_text(program))
    systems = map(as_corpus, [system] if against is None else [system, against])
    counts = pl.concat(
        metrics.by_sentence(gold.shards, corpus.shards, named, by_label, *ways).with_columns(
            side=side
        )
        for side, corpus in enumerate(systems)
    )
    _warn_of_empty_gold(int(counts["gold"].sum()))
    groups = counts.partition_by("metric", "label", as_dict=True)
    names = list(dict.fromkeys(metric.name for metric in named))
    rows = []
    for (name, label), group in ({(name, None): counts.clear() for name in names} | groups).items():
        first, second = _by_side(group)
        score, other = (Score(*side.sum(axis=0).tolist()) for side in (first, second))
        row = {"metric": name, "label": label}
        row |= {key: getattr(score, key) for key in (*MEASURES, *COUNTS)}
        if against is not None:
            p = p_value(first[:, :2], second[:, :2], score.gold, trials, seed)
            row |= {"other_f1": other.f1, "p": p}
        rows.append(row)
    table = pl.DataFrame(rows, schema_overrides={"label": pl.String})
    order = pl.col("metric").cast(pl.Enum(names)), pl.col("label").is_not_null(), -pl.col("gold")
    return table.sort(*order, "label")


def _by_side(counts: pl.DataFrame) -> np.ndarray:
    """For each of two systems and each sentence, the counts."""
    sentences, places = np.unique(counts["sentence"].to_numpy(), return_inverse=True)
    table = np.zeros((2, len(sentences), len(COUNTS)), int)
    np.add.at(table, (counts["side"].to_numpy(), places), counts.select(COUNTS).to_numpy())
    return table
