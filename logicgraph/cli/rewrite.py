"""The commands that write a corpus anew: `rewrite`, `convert` and `index`."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from typing import Annotated

import typer

import logicgraph as lg
from logicgraph.cli.console import running, say
from logicgraph.cli.options import (
    Cluster,
    Corpora,
    EngineName,
    Force,
    OutputPath,
    ScopeName,
    refuse_cluster,
)
from logicgraph.errors import RefusalWarning, RewriteError
from logicgraph.formats import FORMATS
from logicgraph.graph.scope import Scope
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
    scope: ScopeName = Scope.SENTENCE,
    engine: EngineName = None,
    to: Annotated[str | None, TO] = None,
    cluster: Cluster = None,
    force: Force = False,
) -> None:
    """Apply a rule file to a corpus.

    If OUT is a folder or ends in /, each file is written there under its own name.
    """
    from logicgraph.api.results import palette_for

    _check_rule_file(rules, corpora)
    loaded = lg.load_rules(rules)
    _check_cluster(cluster, to)
    coloured = diff and palette_for("-").coloured
    with (
        running("rewriting", force) as run,
        run.output.open("-", coloured=coloured) if diff else nullcontext() as changes,
    ):
        warnings.simplefilter("ignore", RefusalWarning)  # the summary lists them all
        rewritten = run.read(*corpora, cluster=cluster, scope=scope).rewrite(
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
    summary = _summary(rewritten.tallies)
    if rewritten.refusals:
        say("\n".join([*summary, *_refused(rewritten.refusals)]))
        raise typer.Exit(1)
    nothing = "no rule applied" if rewritten.tallies else f"warning: {rules} holds no rule to run"
    say("\n".join(summary) or nothing)


def _check_rule_file(rules: str, corpora: Sequence[str]) -> None:
    if rules.endswith(".grs"):
        hint = f"`logicgraph translate {rules}` makes a rule file of it"
        raise lg.RuleError(f"{rules}: this is a grammar of Grew", hint=hint)
    if not rules.endswith(".lg") and any(corpus.endswith(".lg") for corpus in corpora):
        raise lg.RuleError(f"{rules}: the rule file comes first, and then the corpus")


def _check_cluster(cluster: str | None, format: str | None) -> None:
    from logicgraph.formats.rendering import Renderer

    if cluster is not None and Renderer(format).is_sequential:
        refuse_cluster(cluster, f"--to {format}")


def _summary(tallies: dict[str, Tally]) -> list[str]:
    """A line for each rule that had a match."""
    lines = []
    for name, tally in tallies.items():
        dropped = f", {tally.dropped:,} dropped in a conflict" if tally.dropped else ""
        skipped = f", {tally.skipped:,} skipped for an absent value" if tally.skipped else ""
        if tally != Tally():
            lines.append(f"{name}: {tally.applied:,} applied{dropped}{skipped}")
    return lines


def _refused(refusals: Sequence[RewriteError]) -> Iterator[str]:
    """Each reason once, with a line for each sentence that it holds for."""
    by_reason: dict[str, list[str]] = {}
    for refusal in refusals:
        reason = str(RewriteError(refusal.cause, refusal.place))
        by_reason.setdefault(reason, []).append(refusal.hint.replace("\n", ", "))
    for reason, sentences in by_reason.items():
        yield from (reason, *sentences)
    yield f"sentences left as they were: {len(refusals):,}"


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
