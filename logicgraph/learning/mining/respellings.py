"""Explains a value as a change to the spelling of another: `city` is `Cities` with `y` for `ies`.

Such a rule covers words that the training data does not have.
"""

import re
from collections.abc import Callable
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from logicgraph.graph.symbols import compose
from logicgraph.language.core import Apply, Constant, Expression, Get
from logicgraph.language.quoting import word
from logicgraph.learning.mining.sketches import AttributeTest, TaskTest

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
CASINGS = (
    # First, since a word in small letters gets a capital wherever it starts a sentence.
    Casing(str.lower, lambda value: Apply("lower", (value,))),
    AS_IT_IS,
    Casing(lambda text: text[:1].upper() + text[1:].lower(), _capitalised),
    Casing(str.upper, lambda value: Apply("upper", (value,))),
)


class Respelling(NamedTuple):
    """A change of case, and then other letters before and after a stem."""

    casing: Casing
    old_prefix: str
    old_suffix: str
    new_prefix: str
    new_suffix: str

    def of(self, source: Get) -> Expression:
        """The expression that respells an attribute."""
        value = self.casing.of_value(source)
        changes_start = self.old_prefix or self.new_prefix
        changes_end = self.old_suffix or self.new_suffix
        if not changes_start and not changes_end:
            return value
        start, end = f"^{_escaped(self.old_prefix)}", f"{_escaped(self.old_suffix)}$"
        prefix, suffix = (text.replace("$", "$$") for text in (self.new_prefix, self.new_suffix))
        if changes_start and changes_end:
            regex, new = f"{start}(.+){end}", f"{prefix}$1{suffix}"
        else:
            regex, new = (start, prefix) if changes_start else (end, suffix)
        return Apply("replace", (value, Constant(regex), Constant(new)))

    def tests(self, source: Get) -> tuple[AttributeTest, ...]:
        """That the attribute has the letters that are to go, and a stem beside them."""
        start = self.old_prefix and f"^{_escaped(self.old_prefix)}"
        end = self.old_suffix and f"{_escaped(self.old_suffix)}$"
        if not start and not end:
            return ()
        stem, flag = ".+" if start and end else ".", "" if self.casing is AS_IT_IS else "i"
        return (TaskTest(f"{word(source.name)}=/{start}{stem}{end}/{flag}"),)


@lru_cache(10_000)
def respelling(old: str, new: str) -> Respelling | None:
    """The change that keeps the longest stem, if the two have one.

    >>> respelling("Cities", "city")[1:], respelling("gesagt", "sagen")[1:]
    (('', 'ies', '', 'y'), ('ge', 't', '', 'en'))
    >>> respelling("went", "go")
    """
    if max(len(old), len(new)) > LONGEST or not (old + new).isprintable():
        return Respelling(AS_IT_IS, "", "", "", "") if old == new else None
    wanted, best, longest = _letters(new), None, 0
    for casing in CASINGS if old.lower() != old.upper() else [AS_IT_IS]:
        given = _letters(casing.of_text(old))
        start, new_start, size = SequenceMatcher(None, given, wanted, False).find_longest_match()
        # One letter is a stem only of a word that has no other, as in much of Chinese.
        is_stem = size >= min(LEAST_STEM, len(wanted)) and 2 * size >= min(len(given), len(wanted))
        if is_stem and size > longest:
            ends = (
                given[:start],
                given[start + size :],
                wanted[:new_start],
                wanted[new_start + size :],
            )
            best, longest = Respelling(casing, *map("".join, ends)), size
    return best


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
