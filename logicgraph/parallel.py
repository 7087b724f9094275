"""Maps a function over items in order, on threads or wherever else it can be sent."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Protocol, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Awaited = TypeVar("Awaited", covariant=True)

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
THREADS = min(CORES, 4)
"""Each thread holds an item's worth of memory, and more would wait for the lock."""


class Pending(Protocol[Awaited]):
    def result(self) -> Awaited: ...


def in_order(
    submit: Callable[[Item], Pending[Result]], items: Iterable[Item], ahead: Callable[[], int]
) -> Iterator[Result]:
    """The result of each item, which is submitted a few items ahead of the consumer.

    Errors too come in the order of the items.
    """
    pending: deque[Pending[Result]] = deque()
    rest = iter(items)
    while True:
        try:
            pending.append(submit(next(rest)))
        except Exception as end:
            while pending:
                yield pending.popleft().result()
            if isinstance(end, StopIteration):
                return
            raise
        while len(pending) >= ahead():
            yield pending.popleft().result()


def map_ahead(
    work: Callable[[Item], Result], items: Iterable[Item], ahead: int = THREADS
) -> Iterator[Result]:
    """The result of the work on each item, in order, computed on threads.

    Threads pay off for work that Polars, NumPy or clingo does outside Python's lock.
    """
    _keep_freed_memory()
    pool = ThreadPoolExecutor(THREADS)
    try:
        yield from in_order(lambda item: pool.submit(work, item), items, lambda: ahead)
    finally:
        pool.shutdown(cancel_futures=True)


@cache
def _keep_freed_memory() -> None:
    """Lets each item use the memory of the one before, since fresh pages are slow to come by.

    glibc gives free memory back to the system when it has twice the largest block that was ever
    freed, counting those up to 32 MB. This block is never touched, and so costs nothing.
    """
    bytes(31 * 2**20)
