"""Doubts that do not stop the work."""

import inspect
import warnings
from itertools import takewhile


class SpellingWarning(UserWarning):
    """A pattern or rule asks for an attribute or value that occurs nowhere in the corpus."""


def warn(doubts: list[str]) -> None:
    """Blames the user's line, however deep in the package a lazy pass ends."""
    for doubt in doubts:
        callers = [caller.frame.f_globals.get("__name__", "") for caller in inspect.stack(0)]
        depth = len(list(takewhile(lambda module: module.startswith("logicgraph."), callers)))
        warnings.warn(doubt, SpellingWarning, stacklevel=depth + 1)
