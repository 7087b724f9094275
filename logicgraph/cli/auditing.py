"""The command `audit`."""

from typing import Annotated

import typer

import logicgraph as lg
from logicgraph.cli.console import running, say
from logicgraph.cli.options import Corpora, Force, OutputPath, ResultFormat, split_commas

SHOWN = 20


def audit(
    corpora: Corpora,
    limit: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=0,
            help=f"Only the first N suspects. Text on standard output has {SHOWN} by default.",
        ),
    ] = None,
    field: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Only lemma, upos, xpos, feats, head or deprel. Repeat it."
        ),
    ] = None,
    format: Annotated[
        ResultFormat | None,
        typer.Option(help="How suspects are written. By default as OUT's suffix says, or as text."),
    ] = None,
    output: OutputPath = "-",
    force: Force = False,
) -> None:
    """Rank the annotations that are most unlike the rest of the corpus."""
    if limit is None and output == "-" and format in (None, ResultFormat.text):
        limit = SHOWN
    with running("auditing", force) as run:
        suspects = lg.audit(run.read(*corpora), limit, fields=split_commas(field))
        suspects.write(output, format)
    if len(suspects) < suspects.total:
        say(f"the first {len(suspects):,} of {suspects.total:,} suspects: use --limit for more")
    else:
        say(f"suspects: {suspects.total:,}")
