"""Explains a value as a change to the spelling of another: `city` is `Cities` with `y` for `ies`.

Such a rule covers words that the training data does not have.
"""

import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from logicgraph.graph.symbols import compose
from logicgraph.language.core import Apply, Constant, Expression, Get
from logicgraph.language.quoting import word
from logicgraph.learning.mining.sketches import AttributeTest, TaskTest
from logicgraph.learning.mining.templates import concatenation

LEAST_STEM, LONGEST = 2, 60
"""In letters: what two values must have in common, and the longest that is looked into."""
SPECIAL = re.compile(r"[\\.+*?()|\[\]{}^$/]")


class Casing(NamedTuple):
    """A change of case, as Python makes it and as a rule does."""

    of_text: Callable[[str], str]
    of_value: Callable[[Expression], Expression]


def _capitalised(value: Expression) -> Expression:
    first, rest = (Apply("capture", (value, Constant(regex))) for regex in ("^.", "^.(.*)"))
    return Apply("concat", (Apply("upper", (first,)), Apply("lower", (rest,))))


AS_IT_IS = Casing(str, lambda value: value)
LOWERED = Casing(str.lower, lambda value: Apply("lower", (value,)))
CAPITALISED = Casing(lambda text: text[:1].upper() + text[1:].lower(), _capitalised)
RAISED = Casing(str.upper, lambda value: Apply("upper", (value,)))


class Respelling(NamedTuple):
    """A change of case, and then other letters before and after a stem."""

    casing: Casing
    old_prefix: str
    old_suffix: str
    new_prefix: str
    new_suffix: str
    mutation: tuple[str, str] | None = None
    """A letter whose last occurrence in the stem becomes another, as in an umlaut."""

    def of(self, source: Get) -> Expression:
        """The expression that respells an attribute."""
        value = self.casing.of_value(source)
        changes_start = self.old_prefix or self.new_prefix
        changes_end = self.old_suffix or self.new_suffix
        if not (changes_start or changes_end or self.mutation):
            return value
        start, end = f"^{_escaped(self.old_prefix)}", f"{_escaped(self.old_suffix)}$"
        prefix, suffix = (text.replace("$", "$$") for text in (self.new_prefix, self.new_suffix))
        if self.mutation:
            regex, new = self._mutating + end, f"{self.mutation[1]}$1{suffix}"
        elif changes_start and changes_end:
            regex, new = f"{start}(.+){end}", f"{prefix}$1{suffix}"
        else:
            regex, new = (start, prefix) if changes_start else (end, suffix)
        return Apply("replace", (value, Constant(regex), concatenation([new])))

    @property
    def _mutating(self) -> str:
        """A regular expression for the letter that mutates, and a group for the stem after it."""
        letter = compose(self.mutation[0]) if self.mutation else ""
        return letter and f"{letter}([^{letter}]+)"

    def tests(self, source: Get) -> tuple[AttributeTest, ...]:
        """That the attribute has the letters that are to go, and a stem beside them."""
        start = self.old_prefix and f"^{_escaped(self.old_prefix)}"
        end = self.old_suffix and f"{_escaped(self.old_suffix)}$"
        if self.mutation:
            stem, end = self._mutating, end or "$"
        elif start or end:
            stem = ".+" if start and end else "."
        else:
            return ()
        flag = "" if self.casing is AS_IT_IS else "i"
        return (TaskTest(f"{word(source.name)}=/{start}{stem}{end}/{flag}"),)


@lru_cache(10_000)
def respelling(old: str, new: str, is_form: bool = True) -> Respelling | None:
    """The change that keeps the longest stem, if the two have one.

    >>> respelling("Cities", "city")[1:5], respelling("gesagt", "sagen")[1:5]
    (('', 'ies', '', 'y'), ('ge', 't', '', 'en'))
    >>> respelling("Männer", "Mann")[1:], respelling("went", "go")
    (('', 'er', '', '', ('ä', 'a')), None)
    """
    if max(len(old), len(new)) > LONGEST or not (old + new).isprintable():
        return Respelling(AS_IT_IS, "", "", "", "") if old == new else None
    # On a tie a form is lowered, since any word gets a capital where it starts a sentence.
    has_case = old.lower() != old.upper()
    first = (LOWERED, AS_IT_IS) if is_form and has_case else (AS_IT_IS, LOWERED)
    wanted = _letters(new)
    found = [
        change
        for casing in (*first, CAPITALISED, RAISED)
        for change in _changes(casing, _letters(casing.of_text(old)), wanted)
    ]
    return max(found, key=lambda change: change[0])[1] if found else None


def _changes(
    casing: Casing, given: list[str], wanted: list[str]
) -> Iterator[tuple[int, Respelling]]:
    """The ways from some letters to others, each with the number of letters that it keeps."""
    # One letter is a stem only of a word that has no other, as in much of Chinese.
    least = max(min(LEAST_STEM, len(wanted)), min(len(given), len(wanted)) / 2)
    start, new_start, size = SequenceMatcher(None, given, wanted, False).find_longest_match()
    if size >= least:
        ends = given[:start], given[start + size :], wanted[:new_start], wanted[new_start + size :]
        old_prefix, old_suffix, new_prefix, new_suffix = map("".join, ends)
        yield size, Respelling(casing, old_prefix, old_suffix, new_prefix, new_suffix)

    place = _shared_start(given, wanted)
    end = place + 1 + _shared_start(given[place + 1 :], wanted[place + 1 :])
    if end > place + 1 and end - 1 >= least:
        old, new = given[place], wanted[place]
        is_mutation = compose(old + new).isalpha() and old.lower() != new.lower()
        if is_mutation and old not in given[place + 1 : end]:
            old_suffix, new_suffix = "".join(given[end:]), "".join(wanted[end:])
            yield end - 1, Respelling(casing, "", old_suffix, "", new_suffix, (old, new))


def _shared_start(letters: list[str], others: list[str]) -> int:
    """The number of letters with which both begin."""
    return len(list(takewhile(bool, map(str.__eq__, letters, others))))


def _letters(text: str) -> list[str]:
    """The characters, each with the accents that a regular expression sees as part of it."""
    letters: list[str] = []
    for character in text:
        if letters and len(compose(letters[-1] + character)) == 1:
            letters[-1] += character
        else:
            letters.append(character)
    return letters


def _escaped(text: str) -> str:
    return SPECIAL.sub(r"\\\g<0>", compose(text))
