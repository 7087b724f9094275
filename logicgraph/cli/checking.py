"""The commands `check` and `why`."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

import logicgraph as lg
from logicgraph.cli.console import guarded, running, say
from logicgraph.cli.options import (
    Cluster,
    Corpora,
    CorporaOrNone,
    Force,
    OutputPath,
    ResultFormat,
    RuleFile,
    ScopeName,
    require_corpus,
)
from logicgraph.graph.scope import Scope

VIOLATED, FAILED = 1, 2


def check(
    rules: Annotated[str, typer.Argument(metavar="RULES", help="A rule file with forbids.")],
    corpora: Corpora,
    skip: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Leave a forbid out. Repeat it.")
    ] = None,
    format: Annotated[
        ResultFormat, typer.Option(help="How violations are written.")
    ] = ResultFormat.text,
    scope: ScopeName = Scope.SENTENCE,
    output: OutputPath = "-",
    cluster: Cluster = None,
    force: Force = False,
) -> None:
    """Report every violation of a rule file's forbids.

    The exit status is 0 without violations, 1 with some, and 2 if the check could not be done.
    """
    with guarded(FAILED), running("checking", force, shown=output != "-") as run:
        violations = lg.check(run.read(*corpora, cluster=cluster, scope=scope), rules, skip or ())
        counts = violations.write(output, format)
    broken = {name: count for name, count in counts.items() if count}
    for name, count in broken.items():
        say(f"{name}: {count:,}")
    say(f"violations: {sum(broken.values()):,}; forbids broken: {len(broken)} of {len(counts)}")
    raise typer.Exit(VIOLATED if broken else 0)


def why(
    subject: Annotated[
        str,
        typer.Argument(
            metavar="PATTERN|RULES|MODEL",
            help="A pattern, a rule file, or a model's folder.",
        ),
    ],
    corpora: CorporaOrNone = None,
    rules: RuleFile = None,
    rule: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only the edits of this rule.")
    ] = None,
    sentence: Annotated[
        str | None, typer.Option(metavar="ID", help="Only this sentence: a sent_id, or FILE:LINE.")
    ] = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="Stop after N proofs.")] = 5,
    features: Annotated[
        int, typer.Option(min=0, metavar="N", help="Features for and against a model's edit.")
    ] = 3,
    source: Annotated[
        str | None,
        typer.Option("--input", metavar="CORPUS", help="For a model, the parses, as in apply."),
    ] = None,
    scope: ScopeName = Scope.SENTENCE,
    force: Force = False,
) -> None:
    """Prove the matches of a pattern, or show what is behind each edit of rules or a model."""
    require_corpus(corpora, rules)
    is_rule_file = subject.endswith(".lg") or (not rules and _names(Path.is_file, subject))
    # A mere name is no pattern, and most likely a mistyped folder.
    is_name = not (is_rule_file or rules) and re.fullmatch(r"[\w./\\~-]+", subject) is not None
    is_model = is_name or _names(Path.is_dir, subject)
    of_edits = is_rule_file or is_model
    if of_edits and rules:
        raise typer.BadParameter("it goes with a pattern", param_hint="--rules")
    if rule and not of_edits:
        raise typer.BadParameter("it goes with a rule file; is --rules meant?", param_hint="--rule")
    if source and not is_model:
        raise typer.BadParameter("it goes with a model", param_hint="--input")
    with running("proving", force) as run:
        corpus, one_more = run.read(*corpora, scope=scope) if corpora else None, limit + 1
        if of_edits and corpus is not None:
            editor = lg.load_model(subject) if is_model else subject
            found = lg.why_edited(
                corpus,
                editor,
                rule=rule,
                sentence=sentence,
                limit=one_more,
                features=features,
                input=run.read_if_named(source),
            )
        else:
            found = lg.why(corpus, subject, rules, sentence=sentence, limit=one_more)
        run.output.write("-", "\n".join(f"{explanation}\n" for explanation in found[:limit]))
    if not found:
        say("no edits" if of_edits else "no matches")
    elif len(found) > limit:
        narrower = " or --rule" * (of_edits and not rule) if sentence else " or --sentence"
        say(f"there are more: use --limit{narrower}")


def _names(is_of_kind: Callable[[Path], bool], subject: str) -> bool:
    try:
        return bool(subject) and is_of_kind(Path(subject))
    except OSError:  # a pattern may be too long for a name
        return False
