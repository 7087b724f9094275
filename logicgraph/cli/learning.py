"""The commands that make, use and show models: `learn`, `apply` and `inspect`."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from logicgraph.cli.console import (
    CORPUS_HELP,
    Cluster,
    Corpora,
    Output,
    progress,
    refuse_cluster,
    say,
)
from logicgraph.errors import FileError

if TYPE_CHECKING:
    import polars as pl

    from logicgraph.learning.loop import Round

Gold = Annotated[str, typer.Argument(metavar="GOLD", help=CORPUS_HELP)]
ModelFolder = Annotated[str, typer.Argument(metavar="MODEL", help="A folder that `learn` wrote.")]
Task = Annotated[
    str, typer.Option("--task", metavar="TASK", help="A task file, or the name of a shipped task.")
]
Golds = Annotated[list[str], typer.Argument(metavar="GOLD...", help=CORPUS_HELP)]
Source = Annotated[
    str | None,
    typer.Option(
        "--input", metavar="CORPUS", help="The same sentences as the model will get them."
    ),
]
Preset = Annotated[
    str,
    typer.Option(metavar="NAME", help="default; quick, for one round; or thesis, Jijkoun's own."),
]
Classifier = Annotated[
    str | None, typer.Option(metavar="NAME", help="linear (the default) or memory.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def learn(
    gold: Golds,
    task: Task,
    output: Annotated[
        str, typer.Option("-o", "--output", metavar="MODEL", help="The folder to write.")
    ],
    source: Source = None,
    dev: Annotated[
        str | None,
        typer.Option(
            metavar="GOLD", help="Judge the rounds on this, not on held-out training data."
        ),
    ] = None,
    dev_input: Annotated[
        str | None, typer.Option(metavar="CORPUS", help="What --input is, for --dev.")
    ] = None,
    preset: Preset = "default",
    classifier: Classifier = None,
    seed: Annotated[int, typer.Option(min=0, help="Of the samples that the learner draws.")] = 0,
) -> None:
    """Learn rules with trained constraints from pairs of graphs."""
    from logicgraph.api import learning
    from logicgraph.learning.model.folder import check_destination
    from logicgraph.learning.model.stored import RULES

    check_destination(output)
    with progress("reading") as status:

        def report(round: "Round") -> None:
            say(_round(round))
            status.show(f"learning: round {round.number + 1}")

        given, held_out, given_held_out = (
            None if path is None else status.read(path) for path in (source, dev, dev_input)
        )
        model = learning.learn(
            status.read(*gold),
            task,
            input=given,
            dev=held_out,
            dev_input=given_held_out,
            preset=preset,
            classifier=classifier,
            seed=seed,
            on_round=report,
        )
    model.save(output)
    count = len(model.stored.trained_rules)
    say(f"{count} trained rule{'s' * (count != 1)}; see {Path(output, RULES)}")


def _round(round: "Round") -> str:
    scores = round.summary
    if not round.number:
        return f"start: held-out {scores}" if scores else "start: nothing is held out to score"
    verdict = "" if round.kept else " (no gain: left out)"
    return f"round {round.number}: {round.rule_count} rules, held-out {scores}{verdict}"


def apply(
    model: ModelFolder,
    corpora: Corpora,
    output: Output = "-",
    source: Annotated[
        str | None,
        typer.Option(
            "--input", metavar="CORPUS", help="The parses of the sentences; these are rewritten."
        ),
    ] = None,
    confidence: Annotated[
        float,
        typer.Option(metavar="P", help="Make only edits that are at least this likely, 0 to 1."),
    ] = 0,
    record: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Write each edit with its rule and score, as TSV."),
    ] = None,
    cluster: Cluster = None,
) -> None:
    """Apply a learned model to a corpus.

    If OUT is a folder or ends in /, each file is written there under its own name.
    """
    from logicgraph.api.corpus import read
    from logicgraph.api.models import Remarks, load_model
    from logicgraph.cli.output import write_files, write_whole

    if record is not None:
        _check_record(record, [output, *corpora, *filter(None, [source])])
    loaded = load_model(model)
    protect_annotations(output, corpora, source)
    with _recording(record) as on_edits:
        if source is None:
            job = loaded.job(confidence, recorded=on_edits is not None)
            take = partial(Remarks.tell, on_edits=on_edits)
            write_files("applying", corpora, output, job, take, cluster=cluster)
        else:
            refuse_cluster(cluster, "--input")
            parses = read(source, stream=True)
            applied = partial(loaded.apply, input=parses, confidence=confidence, on_edits=on_edits)
            write_whole("applying", corpora, output, applied)


def protect_annotations(output: str, corpora: list[str], source: str | None) -> None:
    """Keep predictions apart from the folder of annotations that they are made for."""
    from logicgraph.files import at_home
    from logicgraph.formats import corpus_files, format_by_suffix

    target = at_home(output).resolve()
    for names in corpora, [source] if source else []:
        files = [Path(f).resolve() for f in corpus_files(names) if format_by_suffix(f).is_folder]
        top, given = os.path.commonpath([file.parent for file in files] or [Path()]), set(files)
        for file in files:
            if (target / file.relative_to(top)).resolve() in given:
                cause = f"{output}: the predictions would replace the annotations in {file.name}"
                raise FileError(cause, hint="name another folder")
        for name in names:
            if files and at_home(name).resolve() in target.parents:
                say(f"warning: {output} lies in {name}, and will be read as part of that corpus")


def _check_record(record: str, others: list[str]) -> None:
    """It is written last, when it would be too late to refuse."""
    if Path(record).expanduser().is_dir():
        raise FileError(f"{record}: the record is a file, and this is a folder")
    # Standard input and standard output are both `-`, but only the output is in the way.
    for other in others[:1] if record == "-" else others:
        if Path(record).expanduser().resolve() == Path(other).expanduser().resolve():
            raise FileError(f"{record}: the record would be written over a corpus")


@contextmanager
def _recording(file: str | None) -> Iterator["Callable[[pl.DataFrame], object] | None"]:
    from logicgraph.cli.output import whole
    from logicgraph.view.text.edits import EditLog
    from logicgraph.view.text.tables import to_tsv

    if file is None:
        yield None
        return
    with whole(file) as stream:
        stream.writelines(to_tsv([EditLog().take()]))
        yield lambda edits: stream.writelines(islice(to_tsv([edits]), 1, None))


def inspect(
    model: ModelFolder,
    features: Annotated[
        int, typer.Option(min=0, metavar="N", help="Features to show for and against each rule.")
    ] = 3,
    as_json: AsJson = False,
) -> None:
    """List a model's rules with count, precision, an example and the strongest features."""
    import polars as pl

    from logicgraph.api.models import load_model
    from logicgraph.cli.output import whole
    from logicgraph.view.text.terminal import printable, to_bytes

    rules = load_model(model).inspect(features)
    if as_json:
        print(json.dumps(list(map(asdict, rules))))
        return
    lines = "\n\n".join(map(str, rules)) or "the model has no trained rules"
    with whole("-") as stream:
        stream.write(to_bytes(printable(pl.Series(lines.split("\n")))))
