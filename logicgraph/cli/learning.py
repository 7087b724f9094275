"""The commands that make, use and show models: `learn`, `apply` and `inspect`."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import logicgraph as lg
from logicgraph.cli.console import Run, running, say
from logicgraph.cli.options import (
    AsJson,
    ClassifierName,
    Cluster,
    Corpora,
    Force,
    Golds,
    Lines,
    ModelFolder,
    OutputPath,
    Parses,
    Preset,
    TaskName,
    refuse_cluster,
)
from logicgraph.cli.rewrite import TO
from logicgraph.formats import format_named

if TYPE_CHECKING:
    import polars as pl

    from logicgraph.learning.loop import Round


def learn(
    gold: Golds,
    task: TaskName,
    output: Annotated[
        str,
        typer.Option(
            "-o",
            "--output",
            metavar="MODEL",
            help="The folder to write; for plain rules, the file.",
        ),
    ],
    source: Parses = None,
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
    classifier: ClassifierName = None,
    seed: Annotated[int, typer.Option(min=0, help="Of the samples that the learner draws.")] = 0,
    force: Force = False,
) -> None:
    """Learn rules with trained constraints from pairs of graphs."""
    from logicgraph.api.learning import PlainRules, check_rule_file
    from logicgraph.api.models import check_model_folder
    from logicgraph.learning.model.stored import RULES

    check_output = check_rule_file if preset == "plain" else check_model_folder
    check_output(output, force=force)  # now, and not only after the long work
    with running("reading", force) as run:

        def tell(round: "Round") -> None:
            say(_round(round))
            run.show(f"learning: round {round.number + 1}")

        model: lg.Model | PlainRules = lg.learn(
            run.read(*gold),
            task,
            input=run.read_if_named(source),
            dev=run.read_if_named(dev),
            dev_input=run.read_if_named(dev_input),
            preset=preset,
            classifier=classifier,
            seed=seed,
            on_round=tell,
        )
        model.save(output)
    if isinstance(model, PlainRules):
        say(f"{model.count} plain rule{'s' * (model.count != 1)}; see {output}")
        return
    count = len(model.stored.trained_rules)
    say(f"{count} trained rule{'s' * (count != 1)}; see {Path(output, RULES)}")


def _round(round: "Round") -> str:
    scores = round.summary
    if not round.number:
        return f"start: held-out {scores}" if scores else "start: nothing is held out to score"
    verdict = "" if round.kept else " (no gain: left out)"
    rules = "1 rule" if round.rule_count == 1 else f"{round.rule_count} rules"
    return f"round {round.number}: {rules}, held-out {scores}{verdict}"


def apply(
    model: ModelFolder,
    corpora: Corpora,
    output: OutputPath = "-",
    source: Annotated[
        str | None,
        typer.Option(
            "--input", metavar="CORPUS", help="The parses of the sentences; these are rewritten."
        ),
    ] = None,
    to: Annotated[str | None, TO] = None,
    spacy: Annotated[
        str | None,
        typer.Option(metavar="PIPELINE", help="The corpus is raw text: parse it as `parse` does."),
    ] = None,
    lines: Lines = False,
    confidence: Annotated[
        float,
        typer.Option(metavar="P", help="Make only edits that are at least this likely, 0 to 1."),
    ] = 0,
    record: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Write each edit with its rule and score, as TSV."),
    ] = None,
    cluster: Cluster = None,
    force: Force = False,
) -> None:
    """Apply a learned model to a corpus.

    If OUT is a folder or ends in /, each file is written there under its own name.
    """
    from logicgraph.api.writing import names_folder

    loaded = lg.load_model(model)
    if source is not None:
        refuse_cluster(cluster, "--input")
    if spacy is not None:
        refuse_cluster(cluster, "--spacy")
    if spacy is not None and source is not None:
        raise typer.BadParameter("the parses come from --spacy already", param_hint="--input")
    if lines and spacy is None:
        raise typer.BadParameter("it goes with --spacy", param_hint="--lines")
    format = to and format_named(to).name
    with running("applying", force) as run:
        if spacy is None:
            corpus = run.read(*corpora, cluster=cluster)
        else:
            corpus = lg.parse_files(*corpora, pipeline=spacy, lines=lines)
            run.output.protect(corpus)
        parses = run.read_if_named(source)
        run.output.protect(loaded)
        if names_folder(output):
            run.output.make_folder(output)  # the record may go there too
        with _recording(run, record) as on_edits:
            applied = loaded.apply(corpus, input=parses, confidence=confidence, on_edits=on_edits)
            applied.write(output, format)


@contextmanager
def _recording(run: Run, file: str | None) -> Iterator["Callable[[pl.DataFrame], object] | None"]:
    """What writes the edits of each shard to the file, as rows under one header."""
    from logicgraph.view.text.edits import EditLog
    from logicgraph.view.text.tables import to_tsv

    if file is None:
        yield None
        return
    with run.output.open(file) as stream:
        stream.writelines(to_tsv([EditLog().take()]))
        yield lambda edits: stream.writelines(islice(to_tsv([edits], as_in_rules=False), 1, None))


def inspect(
    model: ModelFolder,
    features: Annotated[
        int, typer.Option(min=0, metavar="N", help="Features to show for and against each rule.")
    ] = 3,
    as_json: AsJson = False,
) -> None:
    """List a model's rules with count, precision, an example and the strongest features."""
    import polars as pl

    from logicgraph.view.text.rule_sizes import statistics_lines
    from logicgraph.view.text.terminal import printable, to_bytes

    loaded = lg.load_model(model)
    rules = loaded.inspect(features)
    if as_json:
        print(json.dumps(list(map(asdict, rules))))
        return
    lines = "the model has no trained rules"
    if rules:
        lines = "\n\n".join([*map(str, rules), "\n".join(statistics_lines(loaded.statistics()))])
    with lg.transaction() as output:
        output.write("-", to_bytes(printable(pl.Series(lines.split("\n")))))
