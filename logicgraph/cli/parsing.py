"""The command that makes a corpus of raw text: `parse`."""

from typing import Annotated

import typer

from logicgraph.cli.console import Output, progress


def parse(
    texts: Annotated[
        list[str],
        typer.Argument(metavar="TEXT...", help="A text file, a folder of .txt files, a glob or -."),
    ],
    spacy: Annotated[
        str,
        typer.Option(metavar="PIPELINE", help="A spaCy pipeline or its folder: en_core_web_sm."),
    ],
    output: Output = "-",
    lines: Annotated[
        bool, typer.Option("--lines", help="End a paragraph at every line end.")
    ] = False,
) -> None:
    """Parse raw text with spaCy, and write CoNLL-U. An empty line ends a paragraph."""
    from logicgraph import files
    from logicgraph.api import writing as formats
    from logicgraph.bridges.from_docs import parsed, shards_of
    from logicgraph.cli.output import whole
    from logicgraph.errors import FileError

    paths = [path for text in texts for path in files.expand(text, [".txt"])]
    if output != "-" and files.at_home(output).resolve() in (
        files.at_home(p).resolve() for p in paths
    ):
        raise FileError(f"{output}: the results would replace the text")
    contents = (files.File(path).text() for path in paths)
    parts = (line for text in contents for line in text.splitlines()) if lines else contents
    with progress("parsing"), whole(output) as stream:
        stream.writelines(formats.Output(shards_of(parsed(parts, spacy)), None, output).chunks())
