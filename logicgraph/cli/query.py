"""The `query` command."""

import re
import sys
from itertools import pairwise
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
    ResultFormat,
    RuleFile,
    refuse_cluster,
)

PUNCTUATION = re.compile(r'"(?:\\.|[^"\\])*"|\\.|[(),]')
"""Brackets and commas, and the strings and escapes in which they do not count."""


def query(
    pattern: Annotated[
        str, typer.Argument(metavar="PATTERN", help="Such as 'V[upos=VERB] -[obj]-> O'.")
    ],
    corpora: Corpora,
    rules: RuleFile = None,
    count: Annotated[bool, typer.Option("--count", help="Print the number of matches.")] = False,
    group_by: Annotated[
        list[str] | None,
        typer.Option(metavar="V.lemma", help="Count per value. Repeat it, or use commas."),
    ] = None,
    format: Annotated[
        ResultFormat, typer.Option(help="How results are written.")
    ] = ResultFormat.text,
    limit: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help="Stop after N matches, or N rows of --group-by."),
    ] = None,
    engine: EngineName = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Print the plan, with row counts, not the matches.")
    ] = False,
    output: OutputPath = "-",
    cluster: Cluster = None,
    force: Force = False,
) -> None:
    """Find the matches of a pattern."""
    compiled = lg.parse_pattern(pattern, rules)  # its mistakes are told before Polars is loaded
    if explain:
        if group_by or limit is not None or format != "text" or engine not in (None, "columnar"):
            cause = "it takes no --group-by, --limit, --format or other --engine"
            raise typer.BadParameter(cause, param_hint="--explain")
        refuse_cluster(cluster, "--explain")
    keys = [key for option in group_by or () for key in _split(option)]
    is_listing = not (explain or count or keys)
    # Matches that scroll by on the terminal are their own sign of progress.
    scrolls = is_listing and output == "-" and sys.stdout.isatty()
    with running("searching", force, shown=not scrolls) as run:
        corpus = run.read(*corpora, cluster=cluster)
        matches = corpus.query(compiled, engine=engine)
        run.output.protect(matches)
        run.output.check(output)
        if explain:
            run.output.write(output, f"{lg.explain(corpus, compiled)}\n")
        elif count and not keys:
            run.output.write(output, f"{matches.count(limit)}\n")
        else:
            written = matches.write(output, format, group_by=keys, limit=limit)
            if is_listing and format == "text" and not written:
                say("no matches")


def _split(expressions: str) -> list[str]:
    """Some expressions, cut at the commas that stand outside every call and string."""
    cuts, depth = [-1], 0
    for token in PUNCTUATION.finditer(expressions):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if token[0] == "," and not depth:
            cuts.append(token.start())
    return [expressions[a + 1 : b].strip() for a, b in pairwise([*cuts, len(expressions)])]
