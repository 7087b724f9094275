"""The command `translate`."""

from typing import Annotated

import typer

import logicgraph as lg
from logicgraph.cli.options import Force, OutputPath


def translate(
    grew: Annotated[
        str,
        typer.Argument(
            metavar="GRAMMAR",
            help="A grammar or a request of Grew's: a file, - for standard input, or the text.",
        ),
    ],
    strategy: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="main by default; also an expression, such as Onf(r)."),
    ] = None,
    config: Annotated[
        str, typer.Option(metavar="NAME", help="Grew's ud, sud, sequoia or basic.")
    ] = "ud",
    enhanced: Annotated[
        bool | None,
        typer.Option(
            "--enhanced/--no-enhanced",
            show_default=False,
            help="Whether to match DEPS and empty nodes, as Grew does. By default, under ud.",
        ),
    ] = None,
    output: OutputPath = "-",
    force: Force = False,
) -> None:
    """Turn a Grew grammar into a rule file, or a request into a pattern."""
    translation = lg.translate(grew, strategy=strategy, config=config, enhanced=enhanced)
    translation.write(output, force=force)
