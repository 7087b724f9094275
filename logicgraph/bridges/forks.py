"""Lets a forked process use Polars, by way of a fresh one.

A fork copies the state of Polars' thread pool but not its threads, so the next query would wait
for ever. spaCy forks for `n_process`, and gives a component no say in that.
"""

import multiprocessing
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import IO, Any

# A worker may import this module only after its fork.
_has_dead_threads = "polars" in sys.modules and multiprocessing.parent_process() is not None


def _note_fork() -> None:
    global _has_dead_threads
    _has_dead_threads = "polars" in sys.modules
    _fresh.clear()  # it answers to the parent


_fresh: list["subprocess.Popen[bytes]"] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)


def safely(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function that uses Polars: here if that is safe, and else in the fresh process."""
    if not _has_dead_threads:
        return function(*arguments)
    if not _fresh:
        start = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as m; m.serve()"
        command = [sys.executable, "-c", start, *map(str, sys.path)]
        _fresh.append(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
    requests, replies = _fresh[0].stdin, _fresh[0].stdout
    assert requests and replies
    _send((function, arguments), requests)
    result, error = pickle.load(replies)
    if error:
        raise error
    return result


def serve() -> None:
    """Make the calls that come on standard input, until the process that sends them ends."""
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    while True:
        try:
            function, arguments = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        try:
            _send((function(*arguments), None), replies)
        except Exception as error:
            _send((None, error), replies)


def _send(message: object, stream: IO[bytes]) -> None:
    stream.write(pickle.dumps(message))
    stream.flush()
