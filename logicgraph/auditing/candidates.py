"""The annotations that a word might have, each with the votes of the rest of the corpus."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from logicgraph.auditing.contexts import HEAD, Contexts
from logicgraph.auditing.words import Words
from logicgraph.graph.arrays import (
    Ids,
    Mask,
    concatenate,
    factorize,
    mask_of,
    pack,
    ranges,
    repeat_numbers,
)

Restriction: TypeAlias = Callable[[Ids, Ids], Mask]
"""Tells for some words, each beside a value, whether it could have that value at all."""

MOST_PROPOSED, LEAST_SHARE = 3, 0.02
"""A context proposes its commonest values, if each has this share of it."""
MOST_STEPS = 5
"""How many words on the way up from either side of a subtree may be its head."""
DISTANCES = np.array([-9, -5, -3, -2, -1, 0, 1, 2, 3, 4, 6, 10])
"""Where each class of signed distances begins."""


class Context(NamedTuple):
    columns: Sequence[str]
    """Without those in which all cases agree, as they do in one that the corpus lacks."""
    keys: Ids
    """For each case, a number that it has in common with those that share the context."""


class Cases(NamedTuple):
    """What is counted: a word with its value or, for heads, two words that are linked or not."""

    words: Ids
    outcomes: Ids
    contexts: Sequence[Context]


@dataclass(frozen=True)
class Candidates:
    """A row for each word with each value that it might have, the given one among them.

    The rows of a word are together. A word with only one possible value has none.
    """

    cases: Cases
    case: Ids
    outcome: Ids
    """Each row says that a case has an outcome."""
    values: Ids
    is_given: Mask
    is_proposed: Mask
    """Whether the row would be there if the word were annotated otherwise."""
    votes: Ids
    """For each row and context, how many other words' cases have the outcome, and how many not."""

    @property
    def words(self) -> Ids:
        return self.cases.words[self.case]


def of_values(
    words: Words,
    subjects: Ids,
    columns: Mapping[str, Ids],
    seen_in: Contexts,
    is_possible: Restriction | None = None,
) -> Candidates:
    """The candidates of the words `subjects` for the column `value`, which is among `columns`."""
    given, heads = columns["value"][subjects], words.head[subjects]
    contexts = _contexts(seen_in.all, words, subjects, heads, columns, _placing(subjects, heads))
    ones = np.ones(len(given), np.int32)
    tallies = [csr_array((ones, (keys, given))) for _, keys in contexts]

    proposals = (
        _common(contexts[n].keys, tallies[n], given) for n in range(len(seen_in.proposing))
    )
    owners, values = map(concatenate, zip(*proposals, strict=True))
    if is_possible:
        possible = is_possible(subjects[owners], values)
        owners, values = owners[possible], values[possible]
    owners, values, is_proposed = _with_given(owners, values, given)

    is_given = values == given[owners]
    votes = np.zeros((len(owners), len(contexts), 2), np.int32)
    for number, (_, keys) in enumerate(contexts if len(owners) else ()):
        alike = tallies[number][keys[owners], values] - is_given
        votes[:, number, 0] = alike
        votes[:, number, 1] = np.bincount(keys)[keys[owners]] - 1 - alike
    cases = Cases(subjects, given, contexts)
    return Candidates(cases, owners, values, values, is_given, is_proposed, votes)


def of_heads(words: Words) -> Candidates:
    """The candidates for the head of each word that is not the top of its sentence."""
    subjects = np.flatnonzero(words.head)
    owners, heads = map(concatenate, zip(*_within_reach(words, subjects), strict=True))
    owners, heads, is_proposed = _with_given(owners, heads, words.head[subjects])
    dependents = subjects[owners]
    is_given = heads == words.head[dependents]

    contexts = _contexts(HEAD, words, dependents, heads, {}, _of_pairs(words, dependents, heads))
    votes = np.zeros((len(heads), len(contexts), 2), np.int32)
    for number, (_, keys) in enumerate(contexts):
        # The rows of a word that share a context are left out together, or they would vote for it.
        word_keys = factorize(pack([owners, keys]))[1]
        for side, counted in enumerate((is_given, ~is_given)):
            everywhere, here = np.bincount(keys, counted), np.bincount(word_keys, counted)
            votes[:, number, side] = everywhere[keys] - here[word_keys]
    cases, rows = Cases(dependents, is_given, contexts), np.arange(len(heads))
    return Candidates(cases, rows, np.ones_like(is_given), heads, is_given, is_proposed, votes)


def _within_reach(words: Words, subjects: Ids) -> Iterator[tuple[Ids, Ids]]:
    """The words on the way up from either side of each subtree, for as long as they stay there."""
    for step, direction, ends in zip(("before", "after"), (-1, 1), words.spans, strict=True):
        owners, heads = np.arange(len(subjects)), words.steps[step][subjects]
        for _ in range(MOST_STEPS):
            is_beyond = (heads > 0) & ((heads - ends[subjects[owners]]) * direction > 0)
            owners, heads = owners[is_beyond], heads[is_beyond]
            yield owners, heads
            heads = words.head[heads]


def _placing(dependents: Ids, heads: Ids) -> dict[str, Ids]:
    offsets = (heads - dependents) * (heads > 0)
    return {"side": np.sign(offsets) + 1, "distance": np.searchsorted(DISTANCES, offsets, "right")}


def _of_pairs(words: Words, dependents: Ids, heads: Ids) -> dict[str, Ids]:
    """The columns that say how a word stands to a candidate for its head."""
    start, end = (ends[dependents] for ends in words.spans)
    edges = pack([np.append(heads, words.head), words["label"][np.append(dependents, words.all)]])
    asked, present = np.split(factorize(edges)[1], [len(heads)])
    namesakes = np.bincount(present, minlength=len(edges))[asked]
    above = words.head[heads]
    return _placing(dependents, heads) | {
        "gap": _placing(np.clip(heads, start, end), heads)["distance"],
        "namesakes": np.minimum(namesakes - (heads == words.head[dependents]), 2),
        "branching": (above > 0) * (1 + ((above < heads) == (dependents < heads))),
    }


def _contexts(
    names: Sequence[str],
    words: Words,
    subjects: Ids,
    heads: Ids,
    of_words: Mapping[str, Ids],
    of_subjects: Mapping[str, Ids],
) -> list[Context]:
    """The contexts of the subjects, if they had these heads. The mappings have further columns."""

    def column(name: str) -> Ids:
        if name in of_subjects:
            return of_subjects[name]
        *path, last = name.split(".")
        reached = subjects
        for step in path:
            reached = heads if step == "head" else words.steps[step][reached]
        return (of_words[last] if last in of_words else words[last])[reached]

    def context(names: list[str]) -> Context:
        columns = {name: column(name) for name in names}
        telling = {name: cells for name, cells in columns.items() if (cells != cells[:1]).any()}
        keys = factorize(pack([np.zeros_like(subjects), *telling.values()]))[1]
        return Context(list(telling), keys.astype(np.int32))

    return [context(name.split()) for name in names]


def _common(keys: Ids, tally: csr_array, given: Ids) -> tuple[Ids, Ids]:
    """Each case, beside each value that is common among the other cases of its context."""
    cells = tally.tocoo()
    order = np.lexsort((-cells.data, cells.row))
    commonest = order[repeat_numbers([cells.row[order]]) < MOST_PROPOSED]
    lengths = np.bincount(cells.row[commonest])
    owners, places = ranges((np.cumsum(lengths) - lengths)[keys], lengths[keys])
    values, counts = cells.col[commonest][places], cells.data[commonest][places]
    others = counts - (values == given[owners])
    is_common = others > LEAST_SHARE * (np.bincount(keys)[keys[owners]] - 1)
    return owners[is_common], values[is_common]


def _with_given(owners: Ids, values: Ids, given: Ids) -> tuple[Ids, Ids, Mask]:
    """The distinct pairs among the proposals and the given values, and which are proposals.

    Owners that have no choice are left out.
    """
    width = int(max(values.max(initial=0), given.max(initial=0))) + 1
    pairs = np.append(owners, np.arange(len(given))) * width + np.append(values, given)
    distinct, places = factorize(pairs)
    is_proposed = mask_of(places[: len(owners)], len(distinct))
    owners, values = np.divmod(distinct, width)
    has_choice = np.bincount(owners)[owners] > 1
    return owners[has_choice], values[has_choice], is_proposed[has_choice]
