"""The command line. Commands import what they need when they run, so that it starts quickly."""

import atexit
import gc
import sys
from collections.abc import Iterable
from pkgutil import resolve_name
from typing import Annotated

import typer

from logicgraph.cli.console import guarded

COMMANDS = {
    "query": "query:query",
    "rewrite": "rewrite:rewrite",
    "learn": "learning:learn",
    "apply": "learning:apply",
    "inspect": "learning:inspect",
    "eval": "scoring:evaluate",
    "cross-validate": "scoring:cross_validate",
    "convert": "rewrite:convert",
    "index": "rewrite:index",
    "parse": "parsing:parse",
    "translate": "translate:translate",
    "audit": "auditing:audit",
    "check": "checking:check",
    "why": "checking:why",
    "diff": "comparing:diff",
    "draw": "workbench:draw",
    "serve": "workbench:serve",
    "compile": "asp:compile_rules",
    "solve": "asp:solve",
}
"""The module in this package and the function of each command, in the order of the help."""


def _application(commands: Iterable[str]) -> typer.Typer:
    app = typer.Typer(
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # patterns are full of brackets
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in commands:
        app.command(name)(resolve_name(f"{__name__}.{COMMANDS[name]}"))
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"logicgraph {version('logicgraph')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Query, rewrite and learn on linguistic graphs, with logic rules."""


def main(arguments: list[str] | None = None) -> None:
    """Only the command that is named is set up. Help and a misspelt name need them all."""
    first = (sys.argv[1:] if arguments is None else arguments)[:1]
    with guarded():
        _application(COMMANDS.keys() & first or COMMANDS)(arguments, prog_name="logicgraph")


def run() -> None:
    """The whole process. Collecting garbage among the libraries' objects is much of a short run."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    main()
