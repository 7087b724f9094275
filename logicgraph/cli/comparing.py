"""The `diff` command."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated

import typer

from logicgraph.cli.console import (
    CORPUS_HELP,
    Format,
    Output,
    coloured,
    progress,
    protect_inputs,
    say,
)
from logicgraph.errors import FileError

if TYPE_CHECKING:
    import polars as pl

app = typer.Typer()

REMARKS = {
    "retokenised": "with different words, aligned as far as they can be",
    "searched": "searched for the best alignment that the schema allows",
    "fallbacks": "left unaligned, because the search found no alignment",
}


@app.command()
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
    format: Annotated[Format, typer.Option(help="tsv and json hold the mismatches.")] = Format.text,
    output: Output = "-",
) -> None:
    """Show how two analyses of the same sentences differ, and the most frequent mismatches."""
    from logicgraph.api import comparing
    from logicgraph.api.corpus import read
    from logicgraph.cli.output import whole
    from logicgraph.view.text.terminal import Palette

    if left == right == "-":
        raise FileError("only one of the corpora can be standard input")
    protect_inputs(output, [left, right], schema)
    summary, palette = comparing.Summary(), Palette(coloured(output))
    with whole(output) as stream, progress("comparing") as status:
        ours, theirs = status.read(left), read(right, stream=True)
        comparison = comparing.diff(ours, theirs, schema, only=_split(only), ignore=_split(ignore))
        for part in comparison.parts:
            if format == Format.text:
                room = None if limit is None else max(limit - summary.counts["differing"], 0)
                stream.write(part.text(room, palette))
            summary.see(part)
        stream.write(_mismatches(summary.mismatches(), top, format, output))
    _report(summary.counts)


def _split(options: list[str] | None) -> list[str]:
    return [layer.strip() for option in options or () for layer in option.split(",")]


def _mismatches(table: "pl.DataFrame", top: int | None, format: Format, output: str) -> bytes:
    from logicgraph.view.text.tables import SERIALISERS
    from logicgraph.view.text.terminal import Palette, frequencies

    if format in SERIALISERS:
        return b"".join(SERIALISERS[format]([table[:top]]))
    table = table[: 20 if top is None else top]
    return frequencies(table, Palette(coloured(output))) if len(table) else b""


def _report(counts: Mapping[str, int]) -> None:
    say("{differing:,} of {sentences:,} sentences differ".format_map(counts))
    for name, remark in REMARKS.items():
        if counts[name]:
            say(f"{counts[name]:,} {remark}")
