"""The commands that write a corpus anew: `rewrite`, `convert` and `index`."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Annotated

import typer

import logicgraph as lg
from logicgraph.cli.console import running, say
from logicgraph.cli.options import Cluster, Corpora, EngineName, Force, OutputPath, refuse_cluster
from logicgraph.errors import RewriteError
from logicgraph.formats import FORMATS
from logicgraph.report import Tally

TO = typer.Option(metavar="FORMAT", help=f"One of {', '.join(FORMATS)}.")


def rewrite(
    rules: Annotated[str, typer.Argument(metavar="RULES", help="A rule file.")],
    corpora: Corpora,
    output: OutputPath = "-",
    diff: Annotated[
        bool, typer.Option("--diff", help="Print the changes. Only -o then writes the corpus.")
    ] = False,
    keep_going: Annotated[
        bool,
        typer.Option(
            "--keep-going", help="Leave a sentence as it was if its result is illegal, and say so."
        ),
    ] = False,
    engine: EngineName = None,
    to: Annotated[str | None, TO] = None,
    cluster: Cluster = None,
    force: Force = False,
) -> None:
    """Apply a rule file to a corpus.

    If OUT is a folder or ends in /, each file is written there under its own name.
    """
    from logicgraph.api.results import palette_for

    loaded = lg.load_rules(rules)
    _check_cluster(cluster, to)
    coloured = diff and palette_for("-").coloured
    with (
        running("rewriting", force) as run,
        run.output.open("-", coloured=coloured) if diff else nullcontext() as changes,
    ):
        rewritten = run.read(*corpora, cluster=cluster).rewrite(
            loaded,
            engine,
            to=to,
            keep_going=keep_going,
            on_diff=(lambda text: changes.write(text.encode())) if changes else None,
            coloured=coloured,
        )
        if diff and output == "-":
            len(rewritten)  # makes the pass
        else:
            rewritten.write(output, to)
    _say_tallies(rewritten.tallies, rules)
    if rewritten.refusals:
        _say_refusals(rewritten.refusals)
        raise typer.Exit(1)


def _check_cluster(cluster: str | None, format: str | None) -> None:
    from logicgraph.formats.rendering import Renderer

    if cluster is not None and Renderer(format).is_sequential:
        refuse_cluster(cluster, f"--to {format}")


def _say_tallies(tallies: dict[str, Tally], rules: str) -> None:
    if not tallies:
        say(f"warning: {rules} holds no rule to run")
    busy = {name: tally for name, tally in tallies.items() if tally != Tally()}
    if tallies and not busy:
        say("no rule applied")
    for name, tally in busy.items():
        dropped = f", {tally.dropped:,} dropped in a conflict" if tally.dropped else ""
        skipped = f", {tally.skipped:,} skipped for an absent value" if tally.skipped else ""
        say(f"{name}: {tally.applied:,} applied{dropped}{skipped}")


def _say_refusals(refusals: Sequence[RewriteError]) -> None:
    """Each reason once, with all the sentences that it holds for."""
    by_reason: dict[str, list[str]] = {}
    for refusal in refusals:
        reason = str(RewriteError(refusal.cause, refusal.place))
        by_reason.setdefault(reason, []).append(refusal.hint.replace("\n", ", "))
    for reason, sentences in by_reason.items():
        say("\n".join([reason, *sentences]))
    say(f"sentences left as they were: {len(refusals):,}")


def convert(
    corpora: Corpora,
    to: Annotated[str, TO],
    output: OutputPath = "-",
    force: Force = False,
) -> None:
    """Write a corpus in another format.

    If OUT is a folder or ends in /, each file is written there under its own name, with the
    suffix of the format.
    """
    with running("converting", force) as run:
        run.read(*corpora).write(output, to)


def index(
    corpora: Corpora,
    output: Annotated[
        str, typer.Option("-o", "--output", metavar="INDEX", help="The file to write: NAME.lgi.")
    ],
    cluster: Cluster = None,
    force: Force = False,
) -> None:
    """Make a copy of a corpus that opens at once. An INDEX is a CORPUS for every command."""
    with running("indexing", force) as run:
        lg.index(corpora, output, cluster=cluster, force=force, on_progress=run.count)
