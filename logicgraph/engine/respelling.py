"""Spells a function's result as its argument was, where the function has seen composed text."""

from difflib import SequenceMatcher
from unicodedata import combining, is_normalized, normalize

from logicgraph.graph.symbols import compose


def spelled_like(text: str | None, model: str) -> str | None:
    """Text that was made from the composed form of `model`, with each letter as it is there.

    A letter that the model lacks is decomposed if all the model is.

    >>> ascii(spelled_like("\\xe9t\\xe9!", "\\xe9te\\u0301"))
    "'\\\\xe9te\\\\u0301!'"
    """
    if text is None:
        return None
    spellings, new = _letters(model), _letters(text)
    old = list(map(compose, spellings))
    known = dict(zip(old, spellings, strict=True))
    is_decomposed = is_normalized("NFD", model)
    result = [known.get(x) or (normalize("NFD", x) if is_decomposed else x) for x in new]
    if len(known) < len(set(spellings)):  # a letter has two spellings, so its place must decide
        for start, place, length in SequenceMatcher(None, old, new).get_matching_blocks():
            result[place : place + length] = spellings[start : start + length]
    return "".join(result)


def _letters(text: str) -> list[str]:
    """The shortest pieces of a text that can each be composed alone: letters with their marks."""
    letters: list[str] = []
    for character in text:
        if letters and not character.isascii() and _joins(letters[-1], character):
            letters[-1] += character
        else:
            letters.append(character)
    return letters


def _joins(letter: str, character: str) -> bool:
    is_mark = combining(normalize("NFD", character)[0]) > 0
    return is_mark or compose(letter + character) != compose(letter) + compose(character)
