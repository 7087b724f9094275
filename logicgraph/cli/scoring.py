"""The command `eval`."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from logicgraph.cli.console import progress, say
from logicgraph.cli.learning import AsJson, Gold, Task

if TYPE_CHECKING:
    import polars as pl

ByLabel = Annotated[bool, typer.Option("--by-label", help="Score each label too.")]


def evaluate(
    gold: Gold,
    system: Annotated[
        str, typer.Argument(metavar="SYSTEM", help="The same sentences, as predicted.")
    ],
    task: Task,
    by_label: ByLabel = False,
    against: Annotated[
        str | None,
        typer.Option(metavar="OTHER", help="Test whether another system differs by chance."),
    ] = None,
    trials: Annotated[int, typer.Option(min=1, help="Of that test.")] = 10_000,
    seed: Annotated[int, typer.Option(min=0, help="Of that test.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Score a system's output against the gold, in percent."""
    from logicgraph.api.corpus import read
    from logicgraph.api.scoring import score_table

    with progress("scoring") as status:
        table = score_table(
            read(gold, stream=against is None),
            status.read(system),
            task,
            by_label=by_label,
            against=None if against is None else status.read(against),
            trials=trials,
            seed=seed,
        )
    show(table, by_label, as_json)


def show(table: "pl.DataFrame", by_label: bool, as_json: bool) -> None:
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
