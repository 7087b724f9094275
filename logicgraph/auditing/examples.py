"""Finds words that are like a suspect, and are annotated as its rival would have it."""

import numpy as np
import polars as pl

from logicgraph.auditing.candidates import Candidates, Context
from logicgraph.auditing.words import Words
from logicgraph.graph.arrays import Ids, equal_ranges, mask_of, ranges

MOST_EXAMPLES, MOST_SOUGHT = 3, 8
LIKENESS = {"word": 0.5, "form": 0.5, "lexeme": 0.4, "distance": 0.25}
"""How much a column makes two cases look alike to a reader. Any other adds 0.05."""


def examples_for(words: Words, candidates: Candidates, rows: Ids, field: str) -> pl.DataFrame:
    """For each `row` that has votes: its most telling `context`, the number of other `cases` there,
    how many of them `support` it, and some of those as `examples`, each from another sentence."""
    contexts, votes = candidates.cases.contexts, candidates.votes[rows]
    support, cases = votes[..., 0], votes.sum(axis=2)
    best = (support / (cases + 1) * list(map(_likeness, contexts))).argmax(axis=1)
    tables = []
    for number in np.unique(best):
        chosen = np.flatnonzero((best == number) & (support[:, number] > 0))
        owners, supporters = _supporters(words, candidates, contexts[number], rows[chosen])
        columns = {
            "row": rows[chosen][owners],
            "support": support[chosen, number][owners],
            "cases": cases[chosen, number][owners],
            "examples": supporters,
            "sentence": words.sentence[supporters],
        }
        name = " ".join(contexts[number].columns).replace("value", field)
        tables.append(pl.DataFrame(columns).cast(pl.Int64).with_columns(context=pl.lit(name)))
    return (
        pl.concat(tables)
        .unique(["row", "sentence"], keep="first", maintain_order=True)
        .group_by("row", "context", "support", "cases", maintain_order=True)
        .agg(pl.col("examples").head(MOST_EXAMPLES))
    )


def _likeness(context: Context) -> float:
    return 1 + sum(LIKENESS.get(column, 0.05) for column in context.columns)


def _supporters(
    words: Words, candidates: Candidates, context: Context, rows: Ids
) -> tuple[Ids, Ids]:
    """The place of each row, beside a few other words that vote for it in the context.

    Those that are spelled like the row's own word come first.
    """
    cases, row_cases, keys = candidates.cases, candidates.case[rows], context.keys
    near = np.flatnonzero(mask_of(keys[row_cases], len(keys))[keys])
    wanted = [keys[row_cases], candidates.outcome[rows], words["word"][cases.words[row_cases]]]
    offered = [keys[near], cases.outcomes[near], words["word"][cases.words[near]]]
    found = []
    for width in 3, 2:
        order, starts, lengths = equal_ranges(wanted[:width], offered[:width])
        owners, places = ranges(starts, np.minimum(lengths, MOST_SOUGHT))
        found.append([owners, cases.words[near[order[places]]]])
    owners, supporters = np.hstack(found)
    is_other = supporters != cases.words[row_cases[owners]]
    return owners[is_other], supporters[is_other]
