"""Warnings from plain messages."""

from collections.abc import Iterable

from logicgraph import errors
from logicgraph.errors import AnnotationWarning as AnnotationWarning
from logicgraph.errors import SpellingWarning as SpellingWarning


def warn(messages: Iterable[object], category: type[Warning] = SpellingWarning) -> None:
    errors.warn(*(category(str(message)) for message in messages))
