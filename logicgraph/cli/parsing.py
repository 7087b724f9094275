"""The command that makes a corpus of raw text: `parse`."""

from typing import Annotated

import typer

import logicgraph as lg
from logicgraph.cli.console import running
from logicgraph.cli.options import (
    Force,
    Lines,
    OutputPath,
)


def parse(
    texts: Annotated[
        list[str],
        typer.Argument(metavar="TEXT...", help="A text file, a folder of .txt files, a glob or -."),
    ],
    spacy: Annotated[
        str,
        typer.Option(metavar="PIPELINE", help="A spaCy pipeline or its folder: en_core_web_sm."),
    ],
    output: OutputPath = "-",
    lines: Lines = False,
    force: Force = False,
) -> None:
    """Parse raw text with spaCy, and write CoNLL-U. An empty line ends a paragraph."""
    with running("parsing", force):
        lg.parse_files(*texts, pipeline=spacy, lines=lines).write(output)
