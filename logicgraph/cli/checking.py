"""The commands `check` and `why`, and the plan that `query --explain` prints."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from logicgraph.cli.console import (
    Cluster,
    Corpora,
    Format,
    Output,
    coloured,
    progress,
    protect_inputs,
    say,
)
from logicgraph.errors import LogicGraphError

if TYPE_CHECKING:
    from logicgraph.api.rules import Pattern

VIOLATED, FAILED = 1, 2

app = typer.Typer()


@app.command()
def check(
    rules: Annotated[str, typer.Argument(metavar="RULES", help="A rule file with forbids.")],
    corpora: Corpora,
    skip: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Leave a forbid out. Repeat it.")
    ] = None,
    format: Annotated[Format, typer.Option(help="How violations are written.")] = Format.text,
    output: Output = "-",
    cluster: Cluster = None,
) -> None:
    """Report every violation of a rule file's forbids.

    The exit status is 0 without violations, 1 with some, and 2 if the check could not be done.
    """
    from logicgraph.api import checking
    from logicgraph.files import writing
    from logicgraph.view.text.tables import SERIALISERS
    from logicgraph.view.text.terminal import Palette
    from logicgraph.view.text.violations import listing

    with _errors_apart_from_violations():
        protect_inputs(output, corpora, rules)
        with writing(output) as stream, progress("checking", shown=output != "-") as status:
            violations = checking.check(status.read(*corpora, cluster=cluster), rules, skip or ())
            counts = dict.fromkeys(violations.names, 0)
            if format in SERIALISERS:
                stream.writelines(SERIALISERS[format](violations.tables(counts)))
            else:
                lines = partial(listing, palette=Palette(coloured(output)))
                stream.writelines(violations.shown(lines, counts))
    broken = {name: count for name, count in counts.items() if count}
    for name, count in broken.items():
        say(f"{name}: {count:,}")
    say(f"violations: {sum(broken.values()):,}; forbids broken: {len(broken)} of {len(counts)}")
    raise typer.Exit(VIOLATED if broken else 0)


@contextmanager
def _errors_apart_from_violations() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except (LogicGraphError, OSError, MemoryError) as error:
        say(str(error) or "there is not enough memory for this")
        raise typer.Exit(FAILED) from None


@app.command()
def why(
    subject: Annotated[
        str,
        typer.Argument(metavar="PATTERN|RULES", help="A pattern, or a rule file that ends in .lg."),
    ],
    corpora: Corpora,
    rules: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="A rule file whose predicates the pattern may call."),
    ] = None,
    rule: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only the edits of this rule.")
    ] = None,
    sentence: Annotated[
        str | None, typer.Option(metavar="ID", help="Only this sentence: a sent_id, or FILE:LINE.")
    ] = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="Stop after N proofs.")] = 5,
) -> None:
    """Prove the matches of a pattern, or show the rule and match behind each edit."""
    from logicgraph.api import checking
    from logicgraph.files import writing

    of_edits = subject.endswith(".lg")
    if of_edits and rules:
        raise typer.BadParameter("it goes with a pattern", param_hint="--rules")
    if rule and not of_edits:
        raise typer.BadParameter("it goes with a rule file; is --rules meant?", param_hint="--rule")
    with progress("proving") as status:
        corpus, more = status.read(*corpora), limit + 1
        if of_edits:
            found = checking.why_edited(corpus, subject, rule=rule, sentence=sentence, limit=more)
        else:
            found = checking.why(corpus, subject, rules, sentence=sentence, limit=more)
    with writing("-") as stream:
        stream.write("\n".join(f"{explanation}\n" for explanation in found[:limit]).encode())
    if not found:
        say("no edits" if of_edits else "no matches")
    elif len(found) > limit:
        say("there are more: use --limit or --sentence")


def print_plan(pattern: "Pattern", corpora: list[str], output: str = "-") -> None:
    """Run a query, and write its steps with their row counts."""
    from logicgraph.api.checking import explain
    from logicgraph.files import writing

    with progress("searching") as status:
        plan = explain(status.read(*corpora), pattern)
    with writing(output) as stream:
        stream.write(f"{plan}\n".encode(errors="replace"))
