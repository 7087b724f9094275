"""What the run of every command has: messages, progress, one transaction, and its end."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import logicgraph as lg
from logicgraph.errors import LogicGraphError, SpellingWarning, harmless
from logicgraph.output.interruptions import unwinding

if TYPE_CHECKING:
    from rich.status import Status

    from logicgraph.output.transaction import Transaction


def say(message: object) -> None:
    """A plain line on standard error."""
    print(harmless(str(message)), file=sys.stderr)


@contextmanager
def guarded(status: int = 1) -> Iterator[None]:
    """Turns warnings into messages, and errors into messages and that exit status.

    Typer sees to Ctrl-C and to broken pipes.
    """
    try:
        with unwinding(), warnings.catch_warnings(action="always", category=SpellingWarning):
            warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
            yield
    except BrokenPipeError:
        raise
    except (LogicGraphError, OSError) as error:
        say(error)
        sys.exit(status)
    except MemoryError:
        say("there is not enough memory for this")
        sys.exit(status)


class Run:
    """Reads the corpora of a command, shows how far it is, and holds what it writes."""

    def __init__(self, activity: str, output: "Transaction", status: "Status | None") -> None:
        self.output = output
        self._activity, self._status, self._sentences = activity, status, 0

    def read(
        self,
        *corpora: str,
        cluster: str | None = None,
        stream: bool = True,
        scope: str = "sentence",
    ) -> "lg.Corpus":
        """CORPUS arguments as a corpus, which no output of the run may destroy."""
        force = self.output.force
        corpus = lg.read(
            corpora,
            stream=stream,
            cluster=cluster,
            force=force,
            on_progress=self.count,
            scope=scope,
        )
        self.output.protect(corpus)
        return corpus

    def read_if_named(self, corpus: str | None) -> "lg.Corpus | None":
        return None if corpus is None else self.read(corpus)

    def count(self, sentences: int, path: str) -> None:
        self._sentences += sentences
        self.show(f"{self._activity}: {self._sentences:,} sentences, {path}")

    def show(self, text: str) -> None:
        if self._status:
            from rich.text import Text

            self._status.update(Text(harmless(text)))


@contextmanager
def running(activity: str, force: bool = False, shown: bool = True) -> Iterator[Run]:
    """A run whose outputs appear when it ends. Progress is shown only on a terminal, till then."""
    with lg.transaction(force=force) as output:
        if shown and sys.stderr.isatty():
            from rich.console import Console

            with Console(stderr=True).status(activity) as status:
                yield Run(activity, output, status)
        else:
            yield Run(activity, output, None)
