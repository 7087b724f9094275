"""The commands `draw` and `serve`."""

from typing import Annotated

import typer

import logicgraph as lg
from logicgraph.cli.console import running, say
from logicgraph.cli.options import (
    Corpora,
    Force,
    OutputPath,
    RuleFile,
    ScopeName,
    split_commas,
)
from logicgraph.graph.scope import Scope


def draw(
    subjects: Annotated[
        list[str], typer.Argument(metavar="CORPUS...", help="Or one rule file, or one model.")
    ],
    pattern: Annotated[str | None, typer.Option(help="Draw its matches.")] = None,
    rules: RuleFile = None,
    scope: ScopeName = Scope.SENTENCE,
    against: Annotated[
        str | None, typer.Option(metavar="CORPUS", help="Draw the merges with this analysis.")
    ] = None,
    show: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Write out this attribute. Repeatable.")
    ] = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="Draw the first N.")] = 10,
    svg: Annotated[bool, typer.Option("--svg", help="Write SVG, as for OUT.svg.")] = False,
    latex: Annotated[
        bool,
        typer.Option("--latex", help="Write tikz-dependency or forest, as for OUT.tex."),
    ] = False,
    output: OutputPath = "-",
    force: Force = False,
) -> None:
    """Draw sentences, matches, merges or rules, as trees of text, as SVG or as LaTeX."""
    from logicgraph.api.results import palette_for
    from logicgraph.files import at_home, format_suffix
    from logicgraph.learning.model.folder import MANIFEST
    from logicgraph.learning.model.stored import RULES

    first, suffix = subjects[0], format_suffix(output)
    is_model = all((at_home(first) / name).is_file() for name in (MANIFEST, RULES))
    if (is_model or first.endswith(".lg")) and (pattern or against or subjects[1:]):
        raise typer.BadParameter("a rule file or a model is drawn alone")
    if (pattern and against) or (rules and not pattern):
        raise typer.BadParameter("--rules goes with --pattern, and --against without it")
    if suffix in (".png", ".pdf", ".jpg"):
        raise typer.BadParameter("pictures are SVG, LaTeX or text", param_hint="--output")
    svg, latex = svg or suffix == ".svg", latex or suffix == ".tex"
    if svg and latex:
        raise typer.BadParameter("pictures are either SVG or LaTeX")
    with running("drawing", force) as run:
        subject: lg.Model | lg.Rules | lg.Comparison | lg.Matches | lg.Corpus
        if is_model or first.endswith(".lg"):
            subject = lg.load_model(first) if is_model else lg.load_rules(first)
        elif against:
            subject = lg.diff(run.read(*subjects), run.read(against))
        else:
            corpus = run.read(*subjects, scope=scope)
            subject = corpus if pattern is None else corpus.query(pattern, rules)
        pictures = lg.draw(subject, limit, split_commas(show))
        run.output.protect(subject)
        if svg or latex:
            run.output.write(output, pictures.to_svg() if svg else pictures.to_latex())
        else:
            coloured = palette_for(output).coloured
            run.output.write(output, pictures.to_text(coloured), coloured=coloured)
    if pictures.has_more:
        say(f"these are the first {limit:,}; --limit draws more")
    elif not pictures.figures:
        say("nothing to draw")


def serve(
    corpora: Corpora,
    rules: RuleFile = None,
    scope: ScopeName = Scope.SENTENCE,
    model: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="A model whose rules to browse.")
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8765,
    host: Annotated[
        str, typer.Option(help="Another address lets other machines read the corpus.")
    ] = "127.0.0.1",
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", min=0.1, max=86400, help="Stop a query after this.")
    ] = 30,
    force: Force = False,
) -> None:
    """Search a corpus and try out rules in a web browser."""
    from logicgraph.workbench.server import Server

    with Server(corpora, rules, model, (host, port), timeout, force, scope) as server:
        if not server.is_local:
            say("warning: whoever can reach this address can read the corpus")
        print(f"The workbench is at {server.url} (Ctrl-C stops it)", flush=True)
        server.serve_forever()
