"""What is asked about each word: one question for each thing that could be wrong by itself."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
import polars as pl

from logicgraph.auditing import contexts
from logicgraph.auditing.candidates import Candidates, of_heads, of_values
from logicgraph.auditing.lemmas import Lemmas
from logicgraph.auditing.words import Words
from logicgraph.formats.conllu.fields import item_of
from logicgraph.graph.arrays import Ids, distinct_rows, mask_of

FIELDS = ("lemma", "upos", "xpos", "feats", "head", "deprel")

Suggest: TypeAlias = Callable[[Ids, Ids, Ids], Sequence[str | None] | pl.Series]
"""Given some words, a value for each and a word that has it, tells what the field would hold."""


class Question(NamedTuple):
    kind: str
    """The field, except that a `deprel` is a `relation` and a `subtype`. `usage` is a second look
    at the `upos`, and `function` at the relation."""
    field: str
    candidates: Candidates
    suggest: Suggest


def annotated_fields(words: Words) -> list[str]:
    """The fields that some word has."""
    has = {name: words[name].any() for name in ("lemma", "upos", "xpos", "feats")}
    has |= {"head": words.head.any(), "deprel": words["label"][words.is_attached].any()}
    return [field for field in FIELDS if has[field]]


def questions(words: Words) -> Iterator[Question]:
    """The questions that the corpus has the annotation for. Each is computed when it is due."""
    for ask in _tags, _lemmas, _features, _labels, _heads:
        yield from ask(words)


def _tags(words: Words) -> Iterator[Question]:
    for kind, name, seen_in in (
        ("upos", "upos", contexts.UPOS),
        ("usage", "upos", contexts.USAGE),
        ("xpos", "xpos", contexts.XPOS),
    ):
        if len(subjects := np.flatnonzero(words[name])):
            candidates = of_values(words, subjects, {"value": words[name]}, seen_in)
            yield Question(kind, name, candidates, partial(_copied, words, name))


def _lemmas(words: Words) -> Iterator[Question]:
    lemmas = Lemmas(words)
    if len(lemmas.subjects):
        columns = {"value": lemmas.column}
        candidates = of_values(words, lemmas.subjects, columns, contexts.LEMMA, lemmas.is_possible)
        yield Question(
            "lemma",
            "lemma",
            candidates,
            lambda subjects, changes, _: lemmas.results(subjects, changes),
        )


def _features(words: Words) -> Iterator[Question]:
    """A feature is asked of the tags that ever have it, in the sentences that have any."""
    tags, bundles = words["tag"], words["feats"]
    is_annotated = np.isin(words.sentence, words.sentence[bundles > 0])
    examples = distinct_rows([bundles])
    cells = words.strings("feats", examples).to_list()
    for name in words.features:
        values = words.feature(name)
        if not values.any():
            continue
        has_it = mask_of(tags[values > 0], int(tags.max()) + 1)
        others = pl.Series([_with_item(cell, name, None) or "" for cell in cells]).rank("dense")
        columns = {"value": values, "other_feats": others.to_numpy()[bundles]}
        subjects = np.flatnonzero(has_it[tags] & is_annotated)
        candidates = of_values(words, subjects, columns, contexts.FEATURE)
        yield Question("feats", "feats", candidates, partial(_with_feature, words, name))


def _labels(words: Words) -> Iterator[Question]:
    labels, relations = words["label"], words["relation"]
    subjects = np.flatnonzero(words.is_attached & (labels > 0))
    if not len(subjects):
        return
    suggest = partial(_copied, words, "label")
    for kind, seen_in in ("relation", contexts.LABEL), ("function", contexts.FUNCTION):
        candidates = of_values(words, subjects, {"value": relations}, seen_in)
        yield Question(kind, "deprel", candidates, suggest)

    relation_of = relations[distinct_rows([labels])]
    has_subtypes = np.bincount(relation_of) > 1
    if len(subjects := subjects[has_subtypes[relations[subjects]]]):
        candidates = of_values(
            words,
            subjects,
            {"value": labels},
            contexts.LABEL,
            lambda subjects, values: relation_of[values] == relations[subjects],
        )
        yield Question("subtype", "deprel", candidates, suggest)


def _heads(words: Words) -> Iterator[Question]:
    if words.head.any():
        yield Question(
            "head",
            "head",
            of_heads(words),
            lambda _, heads, __: words.ids.gather(heads),
        )


def _copied(words: Words, name: str, subjects: Ids, values: Ids, models: Ids) -> pl.Series:
    return words.strings(name, models)


def _with_feature(
    words: Words, name: str, subjects: Ids, values: Ids, models: Ids
) -> list[str | None]:
    pairs = zip(words.strings("feats", subjects), words.strings(name, models), strict=True)
    return [_with_item(cell, name, value) for cell, value in pairs]


def _with_item(cell: str | None, attribute: str, value: str | None) -> str | None:
    """A cell of FEATS in which one item is set, or unset.

    >>> _with_item("Case=Nom|Person=3", "Number", "Sing"), _with_item("Case=Nom", "Case", None)
    ('Case=Nom|Number=Sing|Person=3', None)
    """
    name = item_of(attribute)[1]
    items = {item.partition("=")[0]: item for item in cell.split("|")} if cell else {}
    items.pop(name, None)
    if value is not None:
        items[name] = f"{name}={value}" if value else name
    return "|".join(items[name] for name in sorted(items, key=str.lower)) or None
