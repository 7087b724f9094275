"""The commands `eval` and `cross-validate`."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

import logicgraph as lg
from logicgraph.cli.console import running, say
from logicgraph.cli.options import (
    AsJson,
    ByLabel,
    ClassifierName,
    Force,
    Gold,
    Golds,
    Parses,
    Preset,
    TaskName,
)
from logicgraph.errors import FileError

if TYPE_CHECKING:
    import polars as pl


def evaluate(
    gold: Gold,
    system: Annotated[
        str, typer.Argument(metavar="SYSTEM", help="The same sentences, as predicted.")
    ],
    task: TaskName,
    by_label: ByLabel = False,
    against: Annotated[
        str | None,
        typer.Option(metavar="OTHER", help="Test whether another system differs by chance."),
    ] = None,
    trials: Annotated[int, typer.Option(min=1, help="Of that test.")] = 10_000,
    seed: Annotated[int, typer.Option(min=0, help="Of that test.")] = 0,
    as_json: AsJson = False,
    force: Force = False,
) -> None:
    """Score a system's output against the gold, in percent."""
    with running("scoring", force) as run:
        table = lg.score_table(
            run.read(gold, stream=against is None),
            run.read(system),
            task,
            by_label=by_label,
            against=run.read_if_named(against),
            trials=trials,
            seed=seed,
        )
    _show(table, by_label, as_json)


def cross_validate(
    gold: Golds,
    task: TaskName,
    folds: Annotated[int, typer.Option(min=2, metavar="K", help="How many models to learn.")] = 5,
    output: Annotated[
        str | None,
        typer.Option("-o", "--output", metavar="OUT", help="Write the held-out output here."),
    ] = None,
    source: Parses = None,
    preset: Preset = "default",
    classifier: ClassifierName = None,
    seed: Annotated[int, typer.Option(min=0, help="Of the folds and of the learner.")] = 0,
    by_label: ByLabel = False,
    as_json: AsJson = False,
    force: Force = False,
) -> None:
    """Score a task on documents that were held out, fold by fold."""
    from logicgraph.api.writing import check_predictions

    if output == "-":
        raise FileError("the scores go to standard output, so the held-out output needs a name")
    loaded = lg.load_task(task)
    with running("reading", force) as run:
        corpus, parses = run.read(*gold, stream=False), run.read_if_named(source)
        run.output.protect(loaded)
        for given in corpus, parses:
            if output is not None and given is not None:
                check_predictions(run.output, output, given.pipeline.origin)
        held_out = lg.cross_validate(
            corpus,
            loaded,
            folds=folds,
            input=parses,
            preset=preset,
            classifier=classifier,
            seed=seed,
            on_fold=lambda number: run.show(f"learning: fold {number} of {folds}"),
        )
        table = lg.score_table(corpus, held_out, loaded, by_label=by_label)
    _show(table, by_label, as_json)  # first, so that the scores outlive a failure to write
    if output is not None:
        held_out.write(output, force=force)


def _show(table: "pl.DataFrame", by_label: bool, as_json: bool) -> None:
    """Print a `score_table`. A score of 0 would not tell how much a system has not even tried."""
    from logicgraph.compare.metrics import COUNTS

    for row in table.filter(table["label"].is_null(), system=0).iter_rows(named=True):
        if row["gold"]:
            say(f"{row['metric']}: the gold has {row['gold']:,}, and the system none")
    table = table if by_label else table.drop("label", *COUNTS)
    print(json.dumps(_nested(table)) if as_json else _aligned(table))


def _nested(table: "pl.DataFrame") -> dict[str, Any]:
    scores: dict[str, Any] = {}
    for row in table.iter_rows(named=True):
        name, label = row.pop("metric"), row.pop("label", None)
        if label is None:
            scores[name] = row | ({"labels": {}} if "label" in table else {})
        else:
            scores[name]["labels"][label] = row
    return scores


def _aligned(table: "pl.DataFrame") -> str:
    from logicgraph.view.text.terminal import printable

    columns = []
    for column in table:
        if column.dtype.is_numeric():
            style = "d" if column.dtype.is_integer() else ".4f" if column.name == "p" else ".2f"
            columns.append([f"{column.name:>10}", *(f"{cell:10{style}}" for cell in column)])
        else:
            cells = [column.name, *printable(column.fill_null("(all)"))]
            width = max(map(len, cells))
            columns.append([cell.ljust(width) for cell in cells])
    return "\n".join(map(" ".join, zip(*columns, strict=True)))
