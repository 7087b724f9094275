"""The `query` command."""

import re
import sys
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated

import typer

from logicgraph.cli.checking import print_plan
from logicgraph.cli.console import (
    Cluster,
    Corpora,
    EngineName,
    Format,
    Output,
    coloured,
    progress,
    protect_inputs,
    refuse_cluster,
    say,
)

if TYPE_CHECKING:
    from logicgraph.api.matches import Matches

PUNCTUATION = re.compile(r'"(?:\\.|[^"\\])*"|\\.|[(),]')
"""Brackets and commas, and the strings and escapes in which they do not count."""


def query(
    pattern: Annotated[
        str, typer.Argument(metavar="PATTERN", help="Such as 'V[upos=VERB] -[obj]-> O'.")
    ],
    corpora: Corpora,
    rules: Annotated[
        str | None, typer.Option(metavar="FILE", help="A rule file whose predicates it may call.")
    ] = None,
    count: Annotated[bool, typer.Option("--count", help="Print the number of matches.")] = False,
    group_by: Annotated[
        list[str] | None,
        typer.Option(metavar="V.lemma", help="Count per value. Repeat it, or use commas."),
    ] = None,
    format: Annotated[Format, typer.Option(help="How results are written.")] = Format.text,
    limit: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help="Stop after N matches, or N rows of --group-by."),
    ] = None,
    engine: EngineName = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Print the plan, with row counts, not the matches.")
    ] = False,
    output: Output = "-",
    cluster: Cluster = None,
) -> None:
    """Find the matches of a pattern."""
    from logicgraph.api.rules import parse_pattern

    compiled = parse_pattern(pattern, rules)  # its mistakes are told before Polars is loaded
    from logicgraph.api import listings
    from logicgraph.files import writing

    protect_inputs(output, corpora, rules)
    if explain:
        if (
            group_by
            or limit is not None
            or format != Format.text
            or engine not in (None, "columnar")
        ):
            cause = "it takes no --group-by, --limit, --format or other --engine"
            raise typer.BadParameter(cause, param_hint="--explain")
        refuse_cluster(cluster, "--explain")
        print_plan(compiled, corpora, output)
        return
    # Matches that scroll by on the terminal are their own sign of progress.
    scrolls = not (count or group_by) and output == "-" and sys.stdout.isatty()
    with writing(output) as stream:
        with progress("searching", shown=not scrolls) as status:
            matches = status.read(*corpora, cluster=cluster).query(compiled, engine=engine)
            if group_by:
                summary = _frequencies(matches, group_by, limit, format, output)
            elif count:
                summary = b"%d\n" % listings.count(matches, limit)
            else:
                summary = b""
                stream.writelines(_listing(matches, limit, format, output))
        stream.write(summary)


def _listing(matches: "Matches", limit: int | None, format: Format, output: str) -> Iterator[bytes]:
    from logicgraph.api import listings
    from logicgraph.view.text.tables import SERIALISERS
    from logicgraph.view.text.terminal import Palette

    if format in SERIALISERS:
        yield from SERIALISERS[format](listings.tables(matches, limit))
        return
    lines = b""
    for lines in listings.lines(matches, limit, Palette(coloured(output))):
        yield lines
    if not lines:
        say("no matches")


def _frequencies(
    matches: "Matches", options: list[str], limit: int | None, format: Format, output: str
) -> bytes:
    from logicgraph.view.text.tables import SERIALISERS
    from logicgraph.view.text.terminal import Palette, frequencies

    table = matches.group_by(*(key for option in options for key in _split(option)))[:limit]
    if format in SERIALISERS:
        return b"".join(SERIALISERS[format]([table]))
    return frequencies(table, Palette(coloured(output)))


def _split(expressions: str) -> list[str]:
    """At the commas that stand outside every call and string."""
    cuts, depth = [-1], 0
    for token in PUNCTUATION.finditer(expressions):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if token[0] == "," and not depth:
            cuts.append(token.start())
    return [expressions[a + 1 : b].strip() for a, b in pairwise([*cuts, len(expressions)])]
