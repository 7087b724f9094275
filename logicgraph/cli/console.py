"""What all commands share: arguments, messages, progress, and how a run ends."""

import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from logicgraph.api.warnings import SpellingWarning
from logicgraph.errors import FileError, LogicGraphError

if TYPE_CHECKING:
    from rich.status import Status

    from logicgraph.api.corpus import Corpus
    from logicgraph.api.jobs import Workers

CORPUS_HELP = "A file, a folder, a glob, an index, or - for standard input."
Corpora = Annotated[list[str], typer.Argument(metavar="CORPUS...", help=CORPUS_HELP)]
Output = Annotated[
    str,
    typer.Option(
        "-o",
        "--output",
        metavar="OUT",
        show_default=False,
        help="Write here, not to standard output.",
    ),
]
"""Its default is `-`."""
EngineName = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="columnar (the default), clingo or pydatalog."),
]
Cluster = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Work on the Dask cluster of this scheduler."),
]


class Format(StrEnum):
    text = "text"
    tsv = "tsv"
    json = "json"


def protect_inputs(output: str, corpora: list[str], program: str | None) -> None:
    """Refuse to write results over the corpus or the program that they come from."""
    from logicgraph.files import at_home
    from logicgraph.formats import corpus_files

    if output != "-":
        inputs = dict.fromkeys(corpus_files(corpora), "corpus")
        for file, what in (inputs | ({program: "rules"} if program else {})).items():
            if at_home(file).resolve() == at_home(output).resolve():
                raise FileError(f"{output}: the results would replace the {what}")


def refuse_cluster(cluster: str | None, option: str) -> None:
    if cluster is not None:
        raise typer.BadParameter(f"{option} runs only on this machine", param_hint="--cluster")


def say(message: object) -> None:
    """A plain line on standard error."""
    print(message, file=sys.stderr)


@contextmanager
def guarded() -> Iterator[None]:
    """Turns errors and warnings into messages. Typer sees to Ctrl-C and to broken pipes."""
    previous = signal.signal(signal.SIGTERM, _unwind)
    try:
        with warnings.catch_warnings(action="always", category=SpellingWarning):
            warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
            yield
    except (LogicGraphError, OSError) as error:
        say(error)
        sys.exit(1)
    except MemoryError:
        say("there is not enough memory for this")
        sys.exit(1)
    finally:
        signal.signal(signal.SIGTERM, previous)


def _unwind(number: int, _frame: object) -> NoReturn:
    """Exit by an exception, so that drafts are removed on the way out."""
    sys.exit(128 + number)


class Progress:
    """A line on the terminal that says how far the work is."""

    def __init__(self, activity: str, status: "Status | None") -> None:
        self._activity, self._status, self._sentences = activity, status, 0

    def show(self, text: str) -> None:
        if self._status:
            from rich.text import Text

            self._status.update(Text(text))

    def workers(self, cluster: str | None = None) -> "Workers":
        """They have all cores, and the sentences that they finish are counted."""
        from logicgraph.api.jobs import Workers

        return Workers(processes=True, cluster=cluster, on_progress=self._count)

    def read(self, *corpora: str, cluster: str | None = None) -> "Corpus":
        """CORPUS arguments as a streamed corpus."""
        from logicgraph.api.corpus import Corpus, files_of, scan

        return Corpus(scan(files_of(*corpora), self.workers(cluster)))

    def _count(self, sentences: int, path: str) -> None:
        self._sentences += sentences
        self.show(f"{self._activity}: {self._sentences:,} sentences, {path}")


@contextmanager
def progress(activity: str, shown: bool = True) -> Iterator[Progress]:
    """Shows nothing unless standard error is a terminal, and leaves nothing behind."""
    if shown and sys.stderr.isatty():
        from rich.console import Console

        with Console(stderr=True).status(activity) as status:
            yield Progress(activity, status)
    else:
        yield Progress(activity, None)


def coloured(output: str) -> bool:
    """Whether results go to a terminal that wants colour."""
    from rich.console import Console

    console = Console()
    return output == "-" and console.color_system is not None and not console.no_color
