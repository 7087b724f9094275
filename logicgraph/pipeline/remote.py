"""Work in other processes: those of this machine, or the workers of a Dask cluster.

Both get the work and each item as pickles, and so need none of our files.
"""

import gc
import logging
import os
import pickle
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future, ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache, lru_cache
from importlib.metadata import version
from multiprocessing import active_children
from pathlib import Path
from typing import Any, TypeVar

import cloudpickle
from loky.backend import get_context

from logicgraph.errors import ClusterError, LogicGraphError
from logicgraph.output.interruptions import ignoring_ctrl_c
from logicgraph.parallel import CORES, in_order

Item = TypeVar("Item")
Result = TypeVar("Result")

PROCESSES = min(CORES, 61) if os.name == "nt" else CORES  # Windows can wait for no more
CONNECT_SECONDS = 3
DASK_SETTINGS = {"distributed.admin.large-graph-warning-threshold": "1 GB"}
THREAD_VARIABLES = ("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")
_loaded = threading.local()


def on_processes(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """The results in order, from a process for each core.

    loky starts them. A fork would hang in Polars' threads, and Python's own way of spawning
    would run the user's script again in each.
    """
    others = set(active_children())
    with tempfile.TemporaryDirectory() as folder:
        packed = Path(folder, "work")  # a model is too large to go with each item
        packed.write_bytes(_pack(work))
        pool = ProcessPoolExecutor(
            PROCESSES, get_context("loky"), _start, (os.getpid(), gc.get_threshold())
        )

        def submit(item: Item) -> Future[bytes]:
            return pool.submit(_run_file, packed, pickle.dumps(item))

        try:
            with _one_thread_each(), ignoring_ctrl_c():  # inherited: Ctrl-C is for the parent
                for _ in range(PROCESSES):
                    pool.submit(int)  # each of these starts a process
            yield from map(pickle.loads, in_order(submit, items, lambda: PROCESSES + 2))
        except BrokenExecutor:
            cause = "a worker process was killed"
            raise LogicGraphError(cause, hint="is there too little memory?") from None
        finally:
            for child in set(active_children()) - others:  # what they still work on is not wanted
                child.terminate()
            pool.shutdown(cancel_futures=True)


@contextmanager
def _one_thread_each() -> Iterator[None]:
    """Libraries read these variables as they are imported, before any code of ours runs."""
    before = {name: os.environ[name] for name in THREAD_VARIABLES if name in os.environ}
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))
    try:
        yield
    finally:
        for name in THREAD_VARIABLES:
            del os.environ[name]
        os.environ.update(before)


def _start(parent: int, gc_thresholds: tuple[int, int, int]) -> None:
    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    gc.set_threshold(*gc_thresholds)
    if os.name == "posix":  # elsewhere a launcher may stand between a process and its parent
        threading.Thread(target=end_with_parent, daemon=True).start()


def on_cluster(
    address: str, work: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """The results in order. The scheduler holds each item till then, so any worker may die."""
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
        except (CancelledError, ClosedClientError, OSError):
            raise ClusterError(f"{address}: the connection to the scheduler is lost") from None


def _pack(work: object) -> bytes:
    # cloudpickle, since a model may hold a classifier that the user's script defines
    return pickle.dumps((version("logicgraph"), cloudpickle.dumps(work)))


def _run_file(path: Path, item: bytes) -> bytes:
    return _run(_contents(path), item)


@cache
def _contents(path: Path) -> bytes:
    return path.read_bytes()


def _run(packed: bytes, item: bytes) -> bytes:
    """Each thread keeps a copy of the work of its own, as a model caches what it has seen."""
    if getattr(_loaded, "packed", None) != packed:
        sent_by, work = pickle.loads(packed)
        if sent_by != (installed := version("logicgraph")):
            raise ClusterError(f"this is logicgraph {sent_by}, but a worker has {installed}")
        _loaded.work, _loaded.packed = pickle.loads(work), packed
    return pickle.dumps(_loaded.work(pickle.loads(item)))
