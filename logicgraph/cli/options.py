"""The arguments and options that several commands take."""

from enum import StrEnum
from typing import Annotated

import typer

from logicgraph.graph.scope import Scope
from logicgraph.learning.scorers.registry import scorer_names

CORPUS_HELP = "A file, a folder, a glob, an index, or - for standard input."
Corpora = Annotated[list[str], typer.Argument(metavar="CORPUS...", help=CORPUS_HELP)]
CorporaOrNone = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[CORPUS]...", help=f"{CORPUS_HELP} With none, the facts of --rules alone."
    ),
]
OutputPath = Annotated[
    str,
    typer.Option(
        "-o",
        "--output",
        metavar="OUT",
        show_default=False,
        help="Write here, not to standard output.",
    ),
]
EngineName = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="columnar (the default), clingo or pydatalog."),
]
ScopeName = Annotated[
    Scope,
    typer.Option("--scope", help="In a document, a match may cross sentences."),
]
Cluster = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Work on the Dask cluster of this scheduler."),
]
Force = Annotated[
    bool,
    typer.Option("--force", help="Overwrite a protected file; read an index that is out of date."),
]
RuleFile = Annotated[
    str | None, typer.Option(metavar="FILE", help="A rule file whose predicates patterns may call.")
]
ByLabel = Annotated[bool, typer.Option("--by-label", help="Score each label too.")]
Gold = Annotated[str, typer.Argument(metavar="GOLD", help=CORPUS_HELP)]
ModelFolder = Annotated[str, typer.Argument(metavar="MODEL", help="A folder that `learn` wrote.")]
TaskName = Annotated[
    str, typer.Option("--task", metavar="TASK", help="A task file, or the name of a shipped task.")
]
Golds = Annotated[list[str], typer.Argument(metavar="GOLD...", help=CORPUS_HELP)]
Parses = Annotated[
    str | None,
    typer.Option(
        "--input", metavar="CORPUS", help="The same sentences as the model will get them."
    ),
]
Preset = Annotated[
    str,
    typer.Option(
        metavar="NAME",
        help="default; quick, for one round; plain, for a rule file without weights; or thesis.",
    ),
]
ClassifierName = Annotated[
    str | None,
    typer.Option(metavar="NAME", help=f"One of {', '.join(scorer_names())}; the first by default."),
]
Lines = Annotated[bool, typer.Option("--lines", help="End a paragraph at every line end.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


class ResultFormat(StrEnum):
    text = "text"
    tsv = "tsv"
    csv = "csv"
    json = "json"


def require_corpus(corpora: list[str] | None, rules: str | None) -> None:
    if not corpora and rules is None:
        raise typer.BadParameter(
            "it is missing; only facts in --rules need none", param_hint="CORPUS"
        )


def refuse_cluster(cluster: str | None, option: str) -> None:
    if cluster is not None:
        raise typer.BadParameter(f"{option} runs only on this machine", param_hint="--cluster")


def split_commas(options: list[str] | None) -> list[str]:
    """The names given by an option that may be repeated, or list several with commas."""
    return [name.strip() for option in options or () for name in option.split(",")]
