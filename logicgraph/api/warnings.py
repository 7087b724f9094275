"""Doubts that do not stop the work."""

import warnings
from inspect import currentframe
from itertools import takewhile
from traceback import walk_stack


class SpellingWarning(UserWarning):
    """A pattern or rule asks for an attribute or value that occurs nowhere in the corpus."""


class AnnotationWarning(UserWarning):
    """Gold sentences lack what a task learns or scores."""


def warn(doubts: list[str], category: type[Warning] = SpellingWarning) -> None:
    """Blames the user's line, however deep in the package a lazy pass ends."""
    for doubt in doubts:
        callers = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(currentframe()))
        depth = len(list(takewhile(lambda module: module.startswith("logicgraph."), callers)))
        warnings.warn(doubt, category, stacklevel=depth + 1)
