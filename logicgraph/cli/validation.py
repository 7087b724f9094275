"""The command `cross-validate`."""

from typing import Annotated

import typer

from logicgraph.cli.console import progress, protect_inputs
from logicgraph.cli.learning import (
    AsJson,
    Classifier,
    Golds,
    Preset,
    Source,
    Task,
    protect_annotations,
)
from logicgraph.cli.scoring import ByLabel, show
from logicgraph.errors import FileError


def cross_validate(
    gold: Golds,
    task: Task,
    folds: Annotated[int, typer.Option(min=2, metavar="K", help="How many models to learn.")] = 5,
    output: Annotated[
        str | None,
        typer.Option("-o", "--output", metavar="OUT", help="Write the held-out output here."),
    ] = None,
    source: Source = None,
    preset: Preset = "default",
    classifier: Classifier = None,
    seed: Annotated[int, typer.Option(min=0, help="Of the folds and of the learner.")] = 0,
    by_label: ByLabel = False,
    as_json: AsJson = False,
) -> None:
    """Score a task on documents that were held out, fold by fold."""
    from logicgraph.api import validation
    from logicgraph.api.corpus import read
    from logicgraph.api.scoring import score_table

    if output == "-":
        raise FileError("the scores go to standard output, so the held-out output needs a name")
    if output is not None:
        protect_inputs(output, [*gold, *filter(None, [source])], task)
        protect_annotations(output, gold, source)
    with progress("reading") as status:
        corpus = read(gold)
        held_out = validation.cross_validate(
            corpus,
            task,
            folds=folds,
            input=source,
            preset=preset,
            classifier=classifier,
            seed=seed,
            on_fold=lambda number: status.show(f"learning: fold {number} of {folds}"),
        )
        table = score_table(corpus, held_out, task, by_label=by_label)
    show(table, by_label, as_json)
    if output is not None:
        held_out.write(output)
