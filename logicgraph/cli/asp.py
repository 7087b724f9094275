"""The commands for answer set programming: `compile` and `solve`."""

from typing import Annotated

import typer

import logicgraph as lg
from logicgraph.cli.console import running
from logicgraph.cli.options import Corpora, Force, OutputPath, ResultFormat


def compile_rules(
    rules: Annotated[str, typer.Argument(metavar="RULES", help="A rule file.")],
    pattern: Annotated[
        str | None,
        typer.Option("--pattern", metavar="PATTERN", help="Show only its matches, as match(…)."),
    ] = None,
    output: OutputPath = "-",
    force: Force = False,
) -> None:
    """Print the ASP that a rule file compiles to.

    It reads the facts of `convert --to asp`.
    """
    loaded = lg.load_rules(rules)
    with lg.transaction(loaded, force=force) as files:
        files.write(output, lg.to_asp(loaded, pattern))


def solve(
    program: Annotated[str, typer.Argument(metavar="PROGRAM", help="A clingo program (.lp).")],
    corpora: Corpora,
    format: Annotated[
        ResultFormat, typer.Option(help="How results are written.")
    ] = ResultFormat.text,
    output: OutputPath = "-",
    force: Force = False,
) -> None:
    """Run a clingo program on each sentence, and print its best model."""
    with running("solving", force) as run:
        run.read(*corpora).solve(program).write(output, format)
