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
    CorporaOrNone,
    EngineName,
    Force,
    OutputPath,
    ResultFormat,
    RuleFile,
    ScopeName,
    refuse_cluster,
    require_corpus,
)
from logicgraph.errors import did_you_mean
from logicgraph.formats import FORMATS
from logicgraph.graph.scope import Scope

PUNCTUATION = re.compile(r'"(?:\\.|[^"\\])*"|(?<=[,=|\[])\s*/(?:\\.|[^/\\])+/|[\[\](){},]')
"""Brackets and commas, and the strings and regular expressions in which they do not count."""


def query(
    pattern: Annotated[
        str, typer.Argument(metavar="PATTERN", help="Such as 'V[upos=VERB] -[obj]-> O'.")
    ],
    corpora: CorporaOrNone = None,
    rules: RuleFile = None,
    count: Annotated[bool, typer.Option("--count", help="Print the number of matches.")] = False,
    group_by: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY",
            help="Count per V.lemma, 'V << O', file or document. Repeat it, or use commas.",
        ),
    ] = None,
    shares: Annotated[
        bool, typer.Option("--shares", help="Add each row's share of all matches.")
    ] = False,
    shares_within: Annotated[
        str | None, typer.Option(metavar="KEY", help="Add each row's share within this key.")
    ] = None,
    association: Annotated[
        str | None,
        typer.Option(
            metavar="MEASURE",
            help="Measure how two keys go together, and sort by log_likelihood, pmi or log_dice.",
        ),
    ] = None,
    two_way: Annotated[
        bool, typer.Option("--two-way", help="Make a column of each value of the second key.")
    ] = False,
    chart: Annotated[
        str | None, typer.Option(metavar="OUT", help="Also draw the table: .svg, .png or .pdf.")
    ] = None,
    concordance: Annotated[
        bool, typer.Option("--concordance", help="Align each match as a keyword in its context.")
    ] = False,
    keyword: Annotated[
        str | None, typer.Option(metavar="V", help="A concordance of this node, not the first.")
    ] = None,
    sort: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY", help="A concordance sorted by left, keyword, right or a key."),
    ] = None,
    context: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help="A concordance with N sentences before and after."),
    ] = None,
    width: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help="A concordance with N columns on either side."),
    ] = None,
    sample: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Draw N matches evenly from all.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="S", help="The seed of --sample; 0 by default.")
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="text, tsv, csv or json; or that of a corpus, for the sentences that match."
            " By default the suffix of OUT decides.",
        ),
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help="Stop after N matches, or N rows of --group-by."),
    ] = None,
    scope: ScopeName = Scope.SENTENCE,
    engine: EngineName = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Print the plan, with row counts, not the matches.")
    ] = False,
    output: OutputPath = "-",
    cluster: Cluster = None,
    force: Force = False,
) -> None:
    """Find the matches of a pattern."""
    require_corpus(corpora, rules)
    compiled = lg.parse_pattern(pattern, rules)  # its mistakes are told before Polars is loaded
    keys = _split(group_by)
    of_table = _given(
        shares=shares,
        shares_within=shares_within,
        association=association,
        two_way=two_way,
        chart=chart,
    )
    of_lines = _given(
        concordance=concordance, keyword=keyword, sort=sort, context=context, width=width
    )
    _check_format(format, count and not keys)
    _refuse(of_table, "it needs --group-by", not keys)
    _refuse(_given(seed=seed), "it needs --sample", sample is None)
    _refuse(_given(shares=shares), "it takes no --shares-within", shares_within is not None)
    _refuse(of_lines, "a concordance takes no --count or --group-by", count or bool(keys))
    if explain:
        others = of_lines + _given(group_by=group_by, limit=limit, sample=sample)
        cause = "it takes no --group-by, --limit, --format or other --engine"
        cause += ", and no --sample or --concordance"
        is_plain = format in (None, "text") and engine in (None, "columnar")
        _refuse(["--explain"], cause, bool(others) or not is_plain)
        refuse_cluster(cluster, "--explain")
    is_listing = not (explain or count or keys)
    # Matches that scroll by on the terminal are their own sign of progress.
    is_at_once = sample is None and not of_lines and format in (None, *ResultFormat)
    scrolls = is_listing and is_at_once and output == "-" and sys.stdout.isatty()
    with running("searching", force, shown=not scrolls) as run:
        corpus = run.read(*corpora, cluster=cluster, scope=scope) if corpora else None
        matches = (lg.query if corpus is None else corpus.query)(compiled, engine=engine)
        matches = matches if sample is None else matches.sample(sample, seed or 0)
        run.output.protect(matches)
        if explain or (count and not keys):
            run.output.check(output)
            answer = lg.explain(corpus, compiled) if explain else matches.count(limit)
            run.output.write(output, f"{answer}\n")
            return
        if of_lines:
            lines = matches.concordance(
                keyword=keyword, sort=_split(sort), context=context or 0, width=width
            )
            written = lines.write(output, format, limit=limit)
        else:
            written = matches.write(
                output,
                format,
                group_by=keys,
                shares=shares if shares_within is None else shares_within.strip(),
                association=False if association is None else association,
                two_way=two_way,
                chart=chart,
                limit=limit,
            )
        if is_listing and format not in ("tsv", "csv", "json") and not written:
            say("no matches")


def _given(**options: object) -> list[str]:
    """The names of those of some options that are given."""
    names = (name for name, value in options.items() if value is not None and value is not False)
    return ["--" + name.replace("_", "-") for name in names]


def _refuse(options: list[str], cause: str, is_wrong: bool) -> None:
    if options and is_wrong:
        raise typer.BadParameter(cause, param_hint=options[0])


def _check_format(format: str | None, is_counted: bool) -> None:
    if format not in (None, *ResultFormat):
        known = dict.fromkeys([*ResultFormat, *FORMATS, "svg", "png", "pdf"])
        cause = f"{format} is not one of {', '.join(known)}. {did_you_mean(str(format), known)}"
        _refuse(["--format"], cause.strip(), format not in known)
        _refuse(["--format"], f"--count prints a number, which is no {format}", is_counted)


def _split(options: list[str] | None) -> list[str]:
    """The keys of an option that may be repeated, cut at the commas outside every bracket."""
    keys = []
    for option in options or ():
        cuts, depth = [-1], 0
        for token in PUNCTUATION.finditer(option):
            depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
            if token[0] == "," and not depth:
                cuts.append(token.start())
        keys += [option[a + 1 : b].strip() for a, b in pairwise([*cuts, len(option)])]
    return keys
