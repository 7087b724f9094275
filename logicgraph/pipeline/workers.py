"""Chooses who does some work: this thread, several, a process for each core, or a cluster."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import TypeVar

from logicgraph import parallel

Item = TypeVar("Item")
Result = TypeVar("Result")

WORTH_PROCESSES = {"locked": 4 * 2**20, "unlocked": 128 * 2**20}
"""The bytes of input from which processes earn their start, for work that holds the lock or not."""


@dataclass(frozen=True)
class Workers:
    """Who may help, and who is told of the progress."""

    processes: bool = True
    cluster: str | None = None
    """The address of a Dask scheduler."""
    on_progress: Callable[[int, str], object] | None = None

    def tell_progress(self, sentences: int, path: str) -> None:
        if self.on_progress:
            self.on_progress(sentences, path)

    def map(
        self,
        work: Callable[[Item], Result],
        items: Iterable[Item],
        size: Callable[[Item], int],
        holds_lock: bool = False,
    ) -> Iterator[Result]:
        """The results in the order of the items. `size` gives an item's bytes to parse."""
        if self.cluster is not None:
            from logicgraph.pipeline.remote import on_cluster

            return on_cluster(self.cluster, work, items)
        rest, threads = iter(items), 1 if holds_lock else parallel.THREADS
        if not self.processes or threads >= parallel.CORES:
            return _here(work, rest, holds_lock)
        enough = WORTH_PROCESSES["locked" if holds_lock else "unlocked"]
        first = _leading(rest, size, enough)
        if not holds_lock:  # threads lose little on the first items, and a limit may need no more
            return chain(_here(work, first, holds_lock), _on_processes(work, rest))
        seen = [*first, *islice(rest, 1)]
        if len(seen) > 1 and sum(map(size, seen)) >= enough:
            return _on_processes(work, chain(iter(seen), rest))
        return _here(work, chain(iter(seen), rest), holds_lock)


def _here(
    work: Callable[[Item], Result], items: Iterator[Item], holds_lock: bool
) -> Iterator[Result]:
    return map(work, items) if holds_lock else parallel.map_ahead(work, items, parallel.THREADS + 1)


def _on_processes(work: Callable[[Item], Result], items: Iterator[Item]) -> Iterator[Result]:
    """The results from processes, of which none is started if no item is left."""
    for first in items:
        from multiprocessing import current_process

        from logicgraph.pipeline.remote import on_processes

        # The worker of someone else's pool may have no children, and has only its share of cores.
        mapper = map if current_process().daemon else on_processes
        yield from mapper(work, chain([first], items))


def _leading(items: Iterator[Item], size: Callable[[Item], int], enough: int) -> Iterator[Item]:
    """The first items, up to the one with which they have `enough` bytes."""
    for item in items:
        yield item
        if (enough := enough - size(item)) <= 0:
            return
