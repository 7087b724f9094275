"""The commands for answer set programming: `compile` and `solve`."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from logicgraph.cli.console import Corpora, Format, Output, progress, protect_inputs

if TYPE_CHECKING:
    import polars as pl

app = typer.Typer()


@app.command("compile")
def compile_rules(
    rules: Annotated[str, typer.Argument(metavar="RULES", help="A rule file.")],
    pattern: Annotated[
        str | None,
        typer.Option("--pattern", metavar="PATTERN", help="Show only its matches, as match(…)."),
    ] = None,
    output: Output = "-",
) -> None:
    """Print the ASP that a rule file compiles to.

    It reads the facts of `convert --to asp`.
    """
    from logicgraph.api.asp import to_asp
    from logicgraph.files import writing

    protect_inputs(output, [], rules)
    text = to_asp(rules, pattern)
    with writing(output) as stream:
        stream.write(text.encode())


@app.command()
def solve(
    program: Annotated[str, typer.Argument(metavar="PROGRAM", help="A clingo program (.lp).")],
    corpora: Corpora,
    format: Annotated[Format, typer.Option(help="How results are written.")] = Format.text,
    output: Output = "-",
) -> None:
    """Run a clingo program on each sentence, and print its best model."""
    from logicgraph.api.asp import AspRun
    from logicgraph.cli.output import whole
    from logicgraph.view.text.tables import SERIALISERS

    run = AspRun(program)
    protect_inputs(output, corpora, program)
    with whole(output) as stream, progress("solving") as status:
        tables = run.tables(status.read(*corpora).shards)
        stream.writelines(SERIALISERS.get(format, _lines)(tables))


def _lines(tables: "Iterable[pl.DataFrame]") -> Iterator[bytes]:
    for table in tables:
        for sent_id, atom, file, line in table.iter_rows():
            text = f"{sent_id or f'{file}:{line}'}\t{atom or '% no model'}"
            yield "".join(c if c.isprintable() or c == "\t" else "\ufffd" for c in text).encode()
            yield b"\n"
