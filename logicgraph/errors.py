"""Errors, each with its place, and warnings, which do not stop the work."""

import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from inspect import currentframe
from itertools import takewhile
from traceback import walk_stack

EXCERPT_WIDTH = 160
OR_FORCE = "or give --force (force=True in Python)"
"""The end of the hint of any refusal that can be overridden."""
CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\udc80-\udc9f]")


def harmless(text: str) -> str:
    """The text without the control characters that could command a terminal.

    >>> harmless("a\\x1b[2J\\tb")
    'a\ufffd[2J\\tb'
    """
    return CONTROL_CHARACTER.sub("\ufffd", text)


@dataclass(frozen=True)
class Place:
    """A line of a file, and optionally the stretch of it that is meant. Both count from 1."""

    path: str
    line: int
    text: str = ""
    column: int = 0
    width: int = 1

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" + (f":{self.column}" if self.column else "")

    def excerpt(self) -> list[str]:
        """The line, cut to a readable length, with carets under the stretch."""
        start = max(0, self.column - EXCERPT_WIDTH // 2) if len(self.text) > EXCERPT_WIDTH else 0
        shown = self.text[start : start + EXCERPT_WIDTH].rstrip()
        lines = ["".join(c if c.isprintable() or c == "\t" else "\ufffd" for c in shown)]
        if self.column:
            indent = "".join(c if c == "\t" else " " for c in shown[: self.column - 1 - start])
            lines.append(indent + "^" * max(1, min(self.width, len(shown) - len(indent))))
        return [f"    {line}" for line in lines] if shown else []


class LogicGraphError(Exception):
    """The base of every error that the user can mend."""

    def __init__(self, cause: str, place: Place | None = None, hint: str = "") -> None:
        super().__init__(cause, place, hint)
        self.cause, self.place, self.hint = cause, place, hint

    def __str__(self) -> str:
        lines = [self.cause]
        if self.place:
            lines = [f"{self.place}: {self.cause}", *self.place.excerpt()]
        return harmless("\n".join([*lines, self.hint] if self.hint else lines))


class FileError(LogicGraphError):
    """A file cannot be found, read or written."""


class CorpusError(LogicGraphError):
    """A corpus breaks its format, or does not pair up with another."""


class RuleError(LogicGraphError):
    """A pattern, rule file or task file is not well formed."""


class RewriteError(LogicGraphError):
    """Rules gave an illegal result, or would never end.

    If the trouble is with particular graphs, `graphs` has all that are known to share it, by their
    numbers in the shard that the rules were given. The message names the first.
    """

    def __init__(
        self, cause: str, place: Place | None = None, hint: str = "", graphs: Iterable[int] = ()
    ) -> None:
        super().__init__(cause, place, hint)
        self.graphs = sorted({int(graph) for graph in graphs})


class LimitError(LogicGraphError):
    """The work is past a stated limit of size."""


class ModelError(LogicGraphError):
    """A model cannot be learned, saved or loaded."""


class ClusterError(LogicGraphError):
    """A cluster cannot be reached, or cannot do the work."""


class JoinWarning(UserWarning):
    """Annotations do not fit their text or their parse, and are adjusted or left out."""


class SpellingWarning(UserWarning):
    """A pattern or rule asks for an attribute or value that occurs nowhere in the corpus."""


class AnnotationWarning(UserWarning):
    """Sentences lack annotation that a task needs, or lose some that no rule names."""


class ConversionWarning(UserWarning):
    """The format that is written has no place for some of the annotation."""


class RefusalWarning(UserWarning):
    """A rewrite that keeps going has left some sentences as they were."""


class StaleIndexWarning(UserWarning):
    """An index is read, though it no longer holds what its files do."""


def warn(*messages: Warning) -> None:
    """Give warnings. They blame the user's line, however deep in the package a lazy pass ends."""
    for message in messages:
        callers = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(currentframe()))
        depth = len(list(takewhile(lambda module: module.startswith("logicgraph."), callers)))
        warnings.warn(type(message)(harmless(str(message))), stacklevel=depth + 1)


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known word that `word` is most likely a slip for."""
    by_lower_case = {candidate.lower(): candidate for candidate in sorted(known)}
    close = get_close_matches(word.lower(), by_lower_case, n=1)
    return by_lower_case[close[0]] if close else None


def did_you_mean(word: str, known: Iterable[str]) -> str:
    suggestion = nearest(word, known)
    return f"did you mean {suggestion}?" if suggestion else ""
