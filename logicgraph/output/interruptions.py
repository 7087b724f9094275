"""Ctrl-C, SIGTERM and SIGHUP, made safe for a run that has drafts to remove or to put in place."""

import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import NoReturn

TERMINATIONS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def unwinding() -> AbstractContextManager[None]:
    """Signals that would end the process on the spot raise `SystemExit`, so that it cleans up."""
    fatal = [number for number in TERMINATIONS if signal.getsignal(number) == signal.SIG_DFL]
    return _handled(fatal, _exit)


def ignoring_ctrl_c() -> AbstractContextManager[None]:
    return _handled([signal.SIGINT], signal.SIG_IGN)


@contextmanager
def postponed() -> Iterator[list[int]]:
    """Signals take effect only after the block, which is given the list of those that have come."""
    arrived: list[int] = []
    # A signal that is ignored, as under nohup, stays ignored.
    heeded = [n for n in (signal.SIGINT, *TERMINATIONS) if signal.getsignal(n) != signal.SIG_IGN]
    try:
        with _handled(heeded, lambda number, _frame: arrived.append(number)):
            yield arrived
    finally:
        for number in dict.fromkeys(arrived):
            signal.raise_signal(number)


@contextmanager
def _handled(
    numbers: Iterable[int], handler: Callable[[int, object], object] | signal.Handlers
) -> Iterator[None]:
    """Python runs handlers in the main thread alone, and cannot put back one that C code set."""
    is_main = threading.current_thread() is threading.main_thread()
    before = {
        number: signal.signal(number, handler)
        for number in numbers
        if is_main and signal.getsignal(number) is not None
    }
    try:
        yield
    finally:
        for number, previous in before.items():
            signal.signal(number, previous)


def _exit(number: int, _frame: object) -> NoReturn:
    sys.exit(128 + number)
