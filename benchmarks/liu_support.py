"""Liu's analysis (2009, 3.4.7): how many of a category's features lie in support vectors."""

import re
from importlib.resources import files
from pathlib import Path

import numpy as np

import logicgraph as lg
from logicgraph.compare.grafting import grafts
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.graph.shard import Shard
from logicgraph.learning.encoding.table import OccurrenceTable, Sites
from logicgraph.learning.encoding.vocabulary import Encoder, Vocabulary
from logicgraph.learning.model.scoreboard import Scoreboard
from logicgraph.rewriting.rewriter import Rewriter
from logicgraph.rewriting.steps import find_occurrences

CATEGORIES = {
    "P": "ltag/features/predicate.lg",
    "A": "ltag/features/argument.lg",
    "S": "ltag/features/subcategorization.lg",
    "R": "ltag/features/relation.lg",
    "I": "ltag/features/intermediate.lg",
}
COLUMNS = ("standard", "P", "A", "S", "R", *(f"I-{number}" for number in range(1, 7)))


def support_shares(folder: Path, gold: lg.Corpus, parses: lg.Corpus) -> dict[str, dict[str, float]]:
    """For each label of a model's one rule, and each category, the share in support vectors.

    Those are the training examples that lie within the margin, or on its wrong side.
    """
    model = lg.load_model(folder).stored
    (rule,), (constraint,) = model.program.trained_rules, model.constraints.scorers.values()
    members = _members(constraint.vocabulary)
    counts, within = [], []
    for graft in grafts(gold.shards, parses.shards):
        parsed = graft.parsed()
        shard = Rewriter(model.program).run(model.program.inputs, parsed)
        table = Scoreboard([find_occurrences(rule, Columnar(shard))[0]], model.program, True).table
        roles = _roles(parsed, table)[:, None]
        is_right = roles == np.array(constraint.values) if constraint.values else roles != ""
        for rows, encoded in Encoder(constraint.vocabulary, table).encode(np.arange(table.count)):
            scores = constraint.scorer.score(encoded, Sites(table, rows)).reshape(len(rows), -1)
            within.append(np.where(is_right[rows], scores, -scores) < 1)
            counts.append(encoded @ members)
    totals = np.vstack(counts)
    shares = np.vstack(within).T @ totals / totals.sum(axis=0).clip(1)
    labels = constraint.values or ["identification"]
    return {
        label: dict(zip(COLUMNS, row, strict=True))
        for label, row in zip(labels, shares, strict=True)
    }


def _roles(parsed: Shard, table: OccurrenceTable) -> np.ndarray:
    """The gold label of each candidate, or an empty string."""
    edges = parsed.adjacency(("role",)).edges
    edges = edges[parsed.column("start")[edges] == 0]
    pairs = zip(parsed.source[edges], parsed.target[edges], strict=True)
    labels = dict(zip(pairs, parsed.strings("label", edges), strict=True))
    candidates = zip(table.objects["P"], table.objects["A"], strict=True)
    return np.array([labels.get(pair, "") for pair in candidates])


def _members(vocabulary: Vocabulary) -> np.ndarray:
    """For each column of the vocabulary, which of COLUMNS it belongs to."""
    letters = {
        name: letter
        for letter, file in CATEGORIES.items()
        for name in re.findall(
            r"(?m)^feature (\w+)", (files("logicgraph.rules") / file).read_text("utf-8")
        )
    }

    def category(feature: str) -> str:
        name, *values = feature.removeprefix("inverse ").split("=")
        return f"I-{values[0]}" if letters.get(name) == "I" else letters.get(name, "standard")

    categories = np.array([category(name) for _, name in vocabulary.slots_and_names])
    return categories[vocabulary.features, None] == np.array(COLUMNS)
