"""The process that holds the corpus. Ending it is the one sure way to stop a query."""

import json
import multiprocessing
import signal
import socket
import threading
import time
import warnings
from contextlib import suppress
from dataclasses import asdict
from multiprocessing.connection import Connection, wait
from typing import Any, NamedTuple

from logicgraph.errors import LimitError, LogicGraphError

GRACE = 1.0
"""Seconds for a query that nobody waits for any more, as loading the corpus again has a cost."""


class Reply(NamedTuple):
    status: int
    type: str
    body: bytes


def refusal(status: int, error: LogicGraphError) -> Reply:
    place = error.place and asdict(error.place)
    return _json(status, {"cause": error.cause, "hint": error.hint, "place": place})


def _json(status: int, content: object) -> Reply:
    return Reply(status, "application/json", json.dumps(content).encode())


class Worker:
    """A process that holds the corpus and answers one request at a time."""

    def __init__(
        self, files: tuple[list[str], str | None, str | None, bool, str], timeout: float
    ) -> None:
        self._files, self._timeout, self._lock = files, timeout, threading.Lock()
        self._start()
        try:
            self._await_corpus()
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()

    def ask(self, action: str, fields: dict[str, Any], client: socket.socket) -> Reply:
        """The reply to a request. If it takes too long, the process is ended and started anew."""
        with self._lock:
            try:
                self._await_corpus()
                # A client's socket has something to read only once the client has hung up.
                if wait([client], 0):
                    return refusal(408, LimitError("the query was withdrawn"))
                self._pipe.send((action, fields))
                end = time.monotonic() + self._timeout
                wait([self._pipe, client], self._timeout)
                if self._pipe.poll(max(0, min(GRACE, end - time.monotonic()))):
                    return Reply(*self._pipe.recv())
                error: LogicGraphError = LimitError(
                    f"the query was stopped after {self._timeout:g} seconds",
                    hint="narrow it, or start serve with a longer --timeout",
                )
            except (EOFError, OSError):
                error = LimitError("the query ended abruptly, perhaps for lack of memory")
            except LogicGraphError as unreadable:
                error = unreadable
            self.stop()
            self._start()
            return refusal(503, error)

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")  # Polars's threads do not survive a fork
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_work, args=(far_end, *self._files), daemon=True)
        self._process.start()
        far_end.close()
        self._is_loaded = False

    def _await_corpus(self) -> None:
        if not self._is_loaded and (error := self._pipe.recv()):
            raise error
        self._is_loaded = True


def _work(
    pipe: Connection,
    corpora: list[str],
    rules: str | None,
    model: str | None,
    force: bool,
    scope: str,
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server sees to it
    from logicgraph.workbench.requests import Request, Workbench

    try:
        workbench = Workbench(corpora, rules, model, force, scope)
    except LogicGraphError as error:
        pipe.send(error)
        return
    with suppress(EOFError, ConnectionError):
        pipe.send(None)
        while True:
            action, fields = pipe.recv()
            try:
                with warnings.catch_warnings(record=True, action="always") as caught:
                    answer = getattr(workbench, action)(Request(**fields))
            except LogicGraphError as error:
                pipe.send(refusal(400, error))
            else:
                if isinstance(answer, bytes):
                    pipe.send(Reply(200, "text/tab-separated-values; charset=utf-8", answer))
                else:
                    pipe.send(_json(200, answer | {"warnings": [str(w.message) for w in caught]}))
