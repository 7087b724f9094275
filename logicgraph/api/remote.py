"""Work in other processes: those of this machine, or the workers of a Dask cluster.

Both get the work and each item as pickles, and so need none of our files.
"""

import gc
import logging
import os
import pickle
import signal
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future, ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache, lru_cache
from importlib.metadata import version
from multiprocessing import active_children, get_context, parent_process
from pathlib import Path
from typing import Any, TypeVar

from logicgraph.errors import ClusterError, LogicGraphError
from logicgraph.parallel import CORES, in_order

Item = TypeVar("Item")
Result = TypeVar("Result")

CONNECT_SECONDS = 3
DASK_SETTINGS = {"distributed.admin.large-graph-warning-threshold": "1 GB"}
_loaded = threading.local()


def on_processes(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """A process for each core. They are spawned, as a fork would hang in Polars' threads."""
    others = set(active_children())
    with tempfile.NamedTemporaryFile() as file:  # a model is too large to go with each item
        file.write(_pack(work))
        file.flush()
        pool = ProcessPoolExecutor(CORES, get_context("spawn"), _start, (gc.get_threshold(),))

        def submit(item: Item) -> Future[bytes]:
            return pool.submit(_run_file, file.name, pickle.dumps(item))

        try:
            with _one_thread_each():
                for _ in range(CORES):
                    pool.submit(int)  # each of these starts a process
            yield from map(pickle.loads, in_order(submit, items, lambda: CORES + 2))
        except BrokenExecutor:
            cause = "a worker process was killed"
            raise LogicGraphError(cause, hint="is there too little memory?") from None
        finally:
            for child in set(active_children()) - others:  # what they still work on is not wanted
                child.kill()
            pool.shutdown(cancel_futures=True)


@contextmanager
def _one_thread_each() -> Iterator[None]:
    """Libraries read these as they are imported, before any code of ours runs in the process."""
    before = dict(os.environ)
    os.environ.update(POLARS_MAX_THREADS="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    mask = signal.signal(signal.SIGINT, signal.SIG_IGN)  # inherited: Ctrl-C is for the parent
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, mask)
        os.environ.clear()
        os.environ.update(before)


def _start(thresholds: tuple[int, int, int]) -> None:
    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    gc.set_threshold(*thresholds)
    threading.Thread(target=end_with_parent, daemon=True).start()


def on_cluster(
    address: str, work: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """The scheduler holds each item until its result is back, and so outlives any worker."""
    with _connected(address) as client:
        packed = client.submit(bytes, _pack(work), pure=False)

        @lru_cache(maxsize=1)
        def threads(_second: int) -> int:
            return sum(client.nthreads().values())

        def submit(item: Item) -> Any:
            return client.submit(_run, packed, pickle.dumps(item), pure=False)

        if not threads(0):
            warnings.warn(f"{address} has no workers yet: waiting for some", RuntimeWarning, 1)
        results = in_order(submit, items, lambda: 2 * threads(int(time.monotonic())) + 2)
        yield from map(pickle.loads, results)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        import dask.config
        from distributed import Client, KilledWorker
        from distributed.client import ClosedClientError
        from distributed.comm.core import CommClosedError
    except ImportError:
        hint = "install it with: pip install 'logicgraph[cluster]'"
        raise ClusterError("a cluster needs Dask, which is not installed", hint=hint) from None
    for name in "distributed", "distributed.client":
        logging.getLogger(name).setLevel(logging.CRITICAL)  # they log what is then raised
    with dask.config.set(DASK_SETTINGS):
        try:
            options = {"timeout": CONNECT_SECONDS, "set_as_default": False}
            client = Client(address, **options)  # type: ignore[no-untyped-call]
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            cause = f"{address}: no Dask scheduler can be reached: {error}"
            raise ClusterError(cause, hint="an address is like tcp://HOST:8786") from None
        try:
            with client:
                yield client
        except KilledWorker:
            cause = f"{address}: one piece of the corpus has killed several workers"
            raise ClusterError(cause, hint="do they have too little memory?") from None
        except (CancelledError, CommClosedError, ClosedClientError):
            raise ClusterError(f"{address}: the connection to the scheduler is lost") from None


def _pack(work: object) -> bytes:
    return pickle.dumps((version("logicgraph"), pickle.dumps(work)))


def _run_file(path: str, item: bytes) -> bytes:
    return _run(_contents(path), item)


@cache
def _contents(path: str) -> bytes:
    return Path(path).read_bytes()


def _run(packed: bytes, item: bytes) -> bytes:
    """Each thread keeps a copy of the work of its own, as a model caches what it has seen."""
    if getattr(_loaded, "packed", None) != packed:
        theirs, work = pickle.loads(packed)
        if theirs != (ours := version("logicgraph")):
            raise ClusterError(f"this is logicgraph {theirs}, but a worker has {ours}")
        _loaded.work, _loaded.packed = pickle.loads(work), packed
    return pickle.dumps(_loaded.work(pickle.loads(item)))
