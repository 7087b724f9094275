"""Sequences that are either kept, or computed anew on each pass."""

from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Stream(Generic[Item]):
    def __init__(self, start: Callable[[], Iterator[Item]]) -> None:
        self._start = start

    def __iter__(self) -> Iterator[Item]:
        return self._start()


def derive(source: Iterable[object], start: Callable[[], Iterator[Item]]) -> Iterable[Item]:
    """What `start` yields: streamed if its source is, and else computed now."""
    return Stream(start) if isinstance(source, Stream) else tuple(start())
