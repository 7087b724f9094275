"""Sequences that are either kept, or computed anew on each pass."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

Item = TypeVar("Item")


@dataclass(frozen=True)
class Stream(Generic[Item]):
    start: Callable[[], Iterator[Item]]

    def __iter__(self) -> Iterator[Item]:
        return self.start()


def derive(source: Iterable[object], start: Callable[[], Iterator[Item]]) -> Iterable[Item]:
    """What `start` yields: streamed if its source is, and else computed now."""
    return Stream(start) if isinstance(source, Stream) else tuple(start())
