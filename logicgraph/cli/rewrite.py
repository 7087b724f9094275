"""The commands that write a corpus anew: `rewrite` and `convert`."""

from typing import TYPE_CHECKING, Annotated

import typer

from logicgraph.cli.console import Corpora, EngineName, Output, coloured, protect_inputs, say

if TYPE_CHECKING:
    from logicgraph.graph.shard import Shard
    from logicgraph.rewriting.rewriter import Tally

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
) -> None:
    """Apply a rule file to a corpus.

    If OUT is a folder or ends in /, each file is written there under its own name.
    """
    from logicgraph.api.corpus import read
    from logicgraph.api.rewriting import Rewriting
    from logicgraph.api.rules import load_rules
    from logicgraph.cli.output import whole, write_files
    from logicgraph.view.diff import Diff
    from logicgraph.view.terminal import Palette

    protect_inputs(output, [], rules)  # a corpus may be rewritten in place
    loaded = load_rules(rules)
    rewriting = Rewriting(loaded, engine, to)
    differences = Diff(Palette(diff and coloured("-")))

    def rewritten(before: "Shard") -> "Shard":
        after = rewriting(before)
        if diff:
            changes.write(differences.of(before, after))
        return after

    with whole("-") as changes:
        if diff and output == "-":
            len(read(corpora, stream=True).map(rewritten))  # makes the pass
        else:
            write_files(
                "rewriting", corpora, output, lambda corpus: corpus.map(rewritten), rewriting.format
            )
    _report(rewriting.finish(), rules)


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
    from logicgraph.cli.output import write_files

    write_files("converting", corpora, output, lambda corpus: corpus, to)
