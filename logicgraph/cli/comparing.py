"""The `diff` command."""

from typing import Annotated

import typer

import logicgraph as lg
from logicgraph.cli.console import running, say
from logicgraph.cli.options import CORPUS_HELP, Force, OutputPath, ResultFormat, split_commas
from logicgraph.errors import FileError

REMARKS = {
    "retokenised": "with different words, aligned as far as they can be",
    "searched": "searched for the best alignment that the schema allows",
    "fallbacks": "left unaligned, because the search found no alignment",
}


def diff(
    left: Annotated[str, typer.Argument(metavar="A", help=CORPUS_HELP)],
    right: Annotated[str, typer.Argument(metavar="B", help="The same sentences, analysed anew.")],
    schema: Annotated[
        str | None, typer.Option(metavar="FILE", help="Forbids that each alignment must satisfy.")
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="LAYER", help="Compare only this: dep, upos, 'misc.*'. Repeatable."),
    ] = None,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="LAYER", help="Do not compare this. Repeatable.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Show the first N merges only.")
    ] = None,
    top: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help="List N mismatches: 20 in text, else all."),
    ] = None,
    format: Annotated[
        ResultFormat, typer.Option(help="tsv and json hold the mismatches.")
    ] = ResultFormat.text,
    output: OutputPath = "-",
    force: Force = False,
) -> None:
    """Show how two analyses of the same sentences differ, and the most frequent mismatches."""
    if left == right == "-":
        raise FileError("only one of the corpora can be standard input")
    with running("comparing", force) as run:
        sides = run.read(left), run.read(right)
        comparison = lg.diff(*sides, schema, only=split_commas(only), ignore=split_commas(ignore))
        counts = comparison.write(output, format, limit=limit, top=top)
    say("{differing:,} of {sentences:,} sentences differ".format_map(counts))
    for name, remark in REMARKS.items():
        if counts[name]:
            say(f"{counts[name]:,} {remark}")
