"""The commands that make, use and score models: `learn`, `apply` and `eval`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from logicgraph.cli.console import CORPUS_HELP, Corpora, Output, progress, say

if TYPE_CHECKING:
    from logicgraph.learning.loop import Round

MEASURES = ("precision", "recall", "f1")

Gold = Annotated[str, typer.Argument(metavar="GOLD", help=CORPUS_HELP)]
ModelFolder = Annotated[str, typer.Argument(metavar="MODEL", help="A folder that `learn` wrote.")]
Task = Annotated[
    str, typer.Option("--task", metavar="TASK", help="A task file, or the name of a shipped task.")
]


def learn(
    gold: Gold,
    task: Task,
    output: Annotated[
        str, typer.Option("-o", "--output", metavar="MODEL", help="The folder to write.")
    ],
    source: Annotated[
        str | None,
        typer.Option(
            "--input", metavar="CORPUS", help="The same sentences as the model will get them."
        ),
    ] = None,
    dev: Annotated[
        str | None,
        typer.Option(
            metavar="GOLD", help="Judge the rounds on this, not on held-out training data."
        ),
    ] = None,
    dev_input: Annotated[
        str | None, typer.Option(metavar="CORPUS", help="What --input is, for --dev.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Of the samples that the learner draws.")] = 0,
) -> None:
    """Learn rules with trained constraints from pairs of graphs."""
    from logicgraph.api import models
    from logicgraph.tasks.folder import RULES, check_destination

    check_destination(output)
    with progress("reading") as status:

        def report(round: "Round") -> None:
            say(_round(round))
            status.show(f"learning: round {round.number + 1}")

        given, held_out, given_held_out = (
            None if path is None else status.read(path) for path in (source, dev, dev_input)
        )
        model = models.learn(
            status.read(gold),
            task,
            input=given,
            dev=held_out,
            dev_input=given_held_out,
            seed=seed,
            on_round=report,
        )
    model.save(output)
    say(f"{len(model.stored.trained_rules)} trained rules; read them in {Path(output, RULES)}")


def _round(round: "Round") -> str:
    scores = ", ".join(f"{name} {score.f1:.2f}" for name, score in round.scores.items())
    if not round.number:
        return f"start: held-out {scores}"
    verdict = "" if round.kept else " (no gain: left out)"
    return f"round {round.number}: {round.rule_count} rules, held-out {scores}{verdict}"


def apply(model: ModelFolder, corpora: Corpora, output: Output = "-") -> None:
    """Apply a learned model to a corpus.

    If OUT is a folder or ends in /, each file is written there under its own name.
    """
    from logicgraph.api.models import load_model
    from logicgraph.cli.output import write_files

    loaded = load_model(model)
    write_files("applying", corpora, output, lambda corpus: loaded.apply(corpus).encode())


def evaluate(
    gold: Gold,
    system: Annotated[
        str, typer.Argument(metavar="SYSTEM", help="The same sentences, as predicted.")
    ],
    task: Task,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Score a system's output against the gold, in percent."""
    from logicgraph.api import models
    from logicgraph.api.corpus import read

    with progress("scoring") as status:
        scores = models.evaluate(read(gold, stream=True), status.read(system), task)
    table = {name: {key: getattr(score, key) for key in MEASURES} for name, score in scores.items()}
    if as_json:
        print(json.dumps(table))
        return
    width = max(map(len, ["metric", *table]))
    print("metric".ljust(width), *(f"{key:>10}" for key in MEASURES))
    for name, measures in table.items():
        print(name.ljust(width), *(f"{value:10.2f}" for value in measures.values()))
