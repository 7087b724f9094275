"""Lemmas as changes to the form, so that words can vote on those of other words."""

from collections.abc import Callable
from itertools import takewhile
from operator import eq
from typing import NamedTuple

import numpy as np

from logicgraph.auditing.words import Words
from logicgraph.graph.arrays import Ids, Mask, distinct_rows, find_rows
from logicgraph.graph.symbols import compose

CASINGS: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "capitalized": str.capitalize,
    "kept": str,
}


class Change(NamedTuple):
    """Changes the case of a form, and replaces its ending.

    >>> change = Change.between("Cities", "city")
    >>> change, change.apply("Ponies"), change.apply("dogs")
    (Change(casing='lower', old='ies', new='y'), 'pony', None)
    """

    casing: str
    old: str
    new: str

    @classmethod
    def between(cls, form: str, lemma: str) -> "Change":
        casing = next(name for name, recase in CASINGS.items() if recase(lemma) == lemma)
        form = CASINGS[casing](form)
        kept = sum(takewhile(bool, map(eq, form, lemma)))
        return cls(casing, form[kept:], lemma[kept:])

    def apply(self, form: str) -> str | None:
        """The lemma, if this is the change that leads to it. So no two changes give the same."""
        lemma = CASINGS[self.casing](form).removesuffix(self.old) + self.new
        return lemma if lemma and Change.between(form, lemma) == self else None


class Lemmas:
    """The change of each word that has a form and a lemma. Only distinct pairs are looked at."""

    def __init__(self, words: Words) -> None:
        self._words = words
        self.subjects = np.flatnonzero((words["form"] > 0) & (words["lemma"] > 0))
        pairs = [words[name][self.subjects] for name in ("form", "lemma")]
        firsts = distinct_rows(pairs)
        spelled = (self._composed(name, self.subjects[firsts]) for name in ("form", "lemma"))
        changes = list(map(Change.between, *spelled))
        self._changes = sorted(set(changes))
        numbers = {change: number for number, change in enumerate(self._changes)}
        self.column = np.zeros(len(words.all), np.int32)
        """For each word, the number of its change."""
        distinct = np.array([numbers[change] for change in changes], np.int32)
        self.column[self.subjects] = distinct[find_rows(pairs, [pair[firsts] for pair in pairs])]

    def results(self, subjects: Ids, changes: Ids) -> list[str | None]:
        """The lemma that each change gives its word."""
        pairs = zip(changes.tolist(), self._composed("form", subjects), strict=True)
        return [self._changes[change].apply(form) for change, form in pairs]

    def is_possible(self, subjects: Ids, changes: Ids) -> Mask:
        pairs = [self._words["form"][subjects], changes]
        firsts = distinct_rows(pairs)
        results = self.results(subjects[firsts], changes[firsts])
        fits = np.array([lemma is not None for lemma in results], bool)
        return fits[find_rows(pairs, [pair[firsts] for pair in pairs])]

    def _composed(self, name: str, subjects: Ids) -> list[str]:
        return list(map(compose, self._words.strings(name, subjects)))
