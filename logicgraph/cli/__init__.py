"""The command line. Commands import what they need when they run, so that it starts quickly."""

import atexit
import gc
from typing import Annotated

import typer

from logicgraph.cli import (
    asp,
    auditing,
    checking,
    comparing,
    learning,
    parsing,
    query,
    rewrite,
    scoring,
    translate,
    workbench,
)
from logicgraph.cli.console import guarded

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # patterns are full of brackets
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(query.query)
app.command()(rewrite.rewrite)
app.command()(learning.learn)
app.command()(learning.apply)
app.command()(learning.inspect)
app.command("eval")(scoring.evaluate)
app.command()(scoring.cross_validate)
app.command()(rewrite.convert)
app.command()(rewrite.index)
app.command()(parsing.parse)
app.command()(translate.translate)
app.command()(auditing.audit)
for more in checking, comparing, workbench, asp:
    app.add_typer(more.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"logicgraph {version('logicgraph')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Query, rewrite and learn on linguistic graphs, with logic rules."""


def main(arguments: list[str] | None = None) -> None:
    with guarded():
        app(arguments, prog_name="logicgraph")


def run() -> None:
    """The whole process. Collecting garbage among the libraries' objects is much of a short run."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    main()
