"""The commands that write a corpus anew: `rewrite`, `convert` and `index`."""

from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import TYPE_CHECKING, Annotated

import typer

from logicgraph.cli.console import (
    Cluster,
    Corpora,
    EngineName,
    Output,
    coloured,
    progress,
    protect_inputs,
    say,
)

if TYPE_CHECKING:
    from logicgraph.graph.shard import Shard
    from logicgraph.report import Tally
    from logicgraph.view.text.diff import FileChanges
    from logicgraph.view.text.terminal import Palette

    Note = tuple[dict[str, Tally], list[FileChanges]]

TO = typer.Option(
    metavar="FORMAT",
    help="conllu, conllx, penn, propbank, columns, up, framenet, spinal, standoff, jsonl or asp.",
)


def rewrite(
    rules: Annotated[str, typer.Argument(metavar="RULES", help="A rule file.")],
    corpora: Corpora,
    output: Output = "-",
    diff: Annotated[
        bool, typer.Option("--diff", help="Print the changes. Only -o then writes the corpus.")
    ] = False,
    engine: EngineName = None,
    to: Annotated[str | None, TO] = None,
    cluster: Cluster = None,
) -> None:
    """Apply a rule file to a corpus.

    If OUT is a folder or ends in /, each file is written there under its own name.
    """
    from logicgraph.api.jobs import Job, run
    from logicgraph.api.rewriting import Rewriting
    from logicgraph.api.rules import load_rules
    from logicgraph.cli.output import whole, write_files
    from logicgraph.view.text.diff import Diff
    from logicgraph.view.text.terminal import Palette

    protect_inputs(output, [], rules)  # a corpus may be rewritten in place
    loaded = load_rules(rules)
    rewriting = Rewriting(loaded, engine, to)
    palette = Palette(diff and coloured("-"))
    work = partial(_rewritten, rewriting.job.work, palette if diff else None)
    job, differences = (
        Job(work, rewriting.job.spellings, locked=rewriting.job.locked),
        Diff(palette),
    )

    def take(note: "Note") -> None:
        rewriting.count(note[0])
        changes.write(differences.of(note[1]))

    with whole("-") as changes:
        if diff and output == "-":
            with progress("rewriting") as status:
                shards = status.read(*corpora, cluster=cluster).shards
                for note in run(shards, job.then(itemgetter(1))):
                    take(note)
        else:
            write_files("rewriting", corpora, output, job, take, rewriting.format, cluster)
    _report(rewriting.tallies, rules)


def _rewritten(
    rewrite: "Callable[[Shard], tuple[Shard, dict[str, Tally]]]",
    palette: "Palette | None",
    before: "Shard",
) -> "tuple[Shard, Note]":
    from logicgraph.view.text.diff import changes

    after, tallies = rewrite(before)
    return after, (tallies, changes(before, after, palette) if palette else [])


def _report(tallies: "dict[str, Tally]", rules: str) -> None:
    if not tallies:
        say(f"warning: {rules} holds no rule to run")
    for name, tally in tallies.items():
        dropped = f", {tally.dropped:,} dropped in a conflict" if tally.dropped else ""
        skipped = f", {tally.skipped:,} skipped for an absent value" if tally.skipped else ""
        say(f"{name}: {tally.applied:,} applied{dropped}{skipped}")


def convert(
    corpora: Corpora,
    to: Annotated[str, TO],
    output: Output = "-",
) -> None:
    """Write a corpus in another format.

    If OUT is a folder or ends in /, each file is written there under its own name, with the
    suffix of the format.
    """
    from logicgraph.api.jobs import Job
    from logicgraph.cli.output import unchanged, write_files

    write_files("converting", corpora, output, Job(unchanged), format=to)


def index(
    corpora: Corpora,
    output: Annotated[
        str, typer.Option("-o", "--output", metavar="INDEX", help="The file to write: NAME.lgi.")
    ],
    cluster: Cluster = None,
) -> None:
    """Make a copy of a corpus that opens at once. An INDEX is a CORPUS for every command."""
    from logicgraph.api.corpus import files_of
    from logicgraph.api.indexing import write_index

    with progress("indexing") as status:
        write_index(files_of(corpora), output, status.workers(cluster))
