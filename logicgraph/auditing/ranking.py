"""Ranks the words by how much speaks against their annotation, in all fields together."""

from collections.abc import Collection, Mapping

import numpy as np
import polars as pl

from logicgraph.auditing.examples import examples_for
from logicgraph.auditing.questions import Question, questions
from logicgraph.auditing.weighing import Contest, contest
from logicgraph.auditing.words import Words
from logicgraph.graph.arrays import Floats

TRUST = {"upos": 1.2, "usage": 0.6, "function": 0.6, "xpos": 0.7, "subtype": 0.7}
"""What a lead is worth in the questions of each kind, where that is not 1."""
CEILING, SATURATION = 3, 8
"""The most that one question can score, and the lead at which it has three quarters of that."""
CORROBORATION = {
    "upos": (1, -6),
    "relation": (1, -6),
    "usage": (0.3, -3),
    "function": (0.3, -3),
    "xpos": (0.2, -3),
    "feats": (0.2, -3),
    "head": (0.2, -3),
}
"""For each kind of question: the weight of its lead in the joint score, and the least it counts."""
MOST_LEAD = 9
LEAST_SCORE = 0.9
"""A suspect has more, and so a confidence above one half."""

SYNTACTIC = ("relation", "function", "head")
USUAL_MISSES, LEAST_MISSES, FEW_WORDS = 0.02, 0.002, 200
"""The share of a label's words that lose to a rival: the usual, and the least that is believed.
So many words count as much as the share in the whole corpus."""
DIFFICULTY = 1.5
"""What a lead loses for each factor of e by which that share is above the usual."""
CROSSING = 2
"""What a lead gains if the annotated edge crosses another, of which the votes say nothing."""


def suspects(words: Words, fields: Collection[str]) -> pl.DataFrame:
    """A row for each suspect `word`, the likeliest error first, with its most suspect
    field. `also` has the suggestions for its other fields."""
    leads: dict[str, Floats] = {}
    tables = []
    for question in questions(words):
        result = contest(question.candidates)
        subjects, lead = question.candidates.words[result.given], _adjusted(words, question, result)
        of_kind = leads.setdefault(question.kind, np.full(len(words.all), -np.inf))
        of_kind[subjects] = np.maximum(of_kind[subjects], lead)
        if question.field in fields and (result.lead > 0).any():
            tables.append(_suspects_of(words, question, result, lead))
    if not tables:
        return pl.DataFrame()

    by_lead = pl.concat(tables).sort("lead", descending=True, maintain_order=True)
    others = pl.format("{} {}", "field", pl.col("suggested").fill_null("_")).slice(1)
    table = (
        by_lead.unique(["word", "field"], keep="first", maintain_order=True)
        .group_by("word", maintain_order=True)
        .agg(pl.all().first(), also=others.str.join(", "))
        .with_columns(pl.col("also").replace("", None))
    )
    alone = CEILING * np.tanh(table["lead"].to_numpy() / SATURATION)
    scores = np.maximum(alone, _joint(leads)[table["word"].to_numpy()])
    return (
        table.with_columns(score=scores)
        .filter(pl.col("score") > LEAST_SCORE)
        .with_columns(confidence=pl.col("score") / (pl.col("score") + LEAST_SCORE))
        .sort(-pl.col("score"), "word")
        .drop("lead", "score")
    )


def _adjusted(words: Words, question: Question, result: Contest) -> Floats:
    """The leads, less what is to be expected. Much of syntax is right though it is unusual, and
    more so under some labels: to lose says less where many of the label's words lose."""
    if question.kind not in SYNTACTIC:
        return result.lead
    candidates, lead = question.candidates, result.lead
    classes = words["label" if question.kind == "head" else "relation"]
    if question.kind == "head":
        lead = lead + CROSSING * ~candidates.is_proposed[result.given]
    labels = classes[candidates.words[result.given]]
    sizes = np.bincount(classes[np.unique(candidates.cases.words)], minlength=1)
    losses = np.bincount(labels, lead > 0, len(sizes))
    overall = (losses.sum() + 1) / (sizes.sum() + 1)
    misses = np.maximum((losses + FEW_WORDS * overall) / (sizes + FEW_WORDS), LEAST_MISSES)
    return np.asarray(lead - DIFFICULTY * np.log(misses[labels] / USUAL_MISSES))


def _suspects_of(words: Words, question: Question, result: Contest, lead: Floats) -> pl.DataFrame:
    """The words at which a rival wins, with the suggestion and its examples."""
    candidates, wins = question.candidates, result.lead > 0
    rivals = result.rival[wins]
    table = examples_for(words, candidates, rivals, question.field)
    rows, models = table["row"].to_numpy(), table["examples"].list.first().to_numpy()
    subjects, values = candidates.words[rows], candidates.values[rows]
    return table.drop("row").with_columns(
        word=subjects,
        value=values.astype(np.int64),
        field=pl.lit(question.field),
        suggested=pl.Series(question.suggest(subjects, values, models), dtype=pl.String),
        lead=TRUST.get(question.kind, 1) * lead[wins][np.searchsorted(rivals, rows)],
    )


def _joint(leads: Mapping[str, Floats]) -> Floats:
    """A rare construction is odd in one way. An error tends to be odd in several, and above all in
    both its tag and its relation. An annotation that wins by far speaks for the others."""
    total = np.zeros(len(next(iter(leads.values()))))
    for kind, (weight, least) in CORROBORATION.items():
        total += weight * np.clip(leads.get(kind, least), least, MOST_LEAD)
    return total
