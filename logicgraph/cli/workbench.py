"""The commands `draw` and `serve`."""

from typing import Annotated

import typer

from logicgraph.cli.console import Corpora, Output, coloured, protect_inputs, say

app = typer.Typer()

RuleFile = Annotated[
    str | None, typer.Option(metavar="FILE", help="A rule file whose predicates patterns may call.")
]


@app.command()
def draw(
    subjects: Annotated[
        list[str], typer.Argument(metavar="CORPUS...", help="Or one rule file, or one model.")
    ],
    pattern: Annotated[str | None, typer.Option(help="Draw its matches.")] = None,
    rules: RuleFile = None,
    against: Annotated[
        str | None, typer.Option(metavar="CORPUS", help="Draw the merges with this analysis.")
    ] = None,
    show: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Write out this attribute. Repeatable.")
    ] = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="Draw the first N.")] = 10,
    svg: Annotated[bool, typer.Option("--svg", help="Write SVG, as for OUT.svg.")] = False,
    output: Output = "-",
) -> None:
    """Draw sentences, matches, merges or rules, as trees of text or as SVG."""
    from logicgraph import Pictures, diff, draw, load_model, load_rules, read
    from logicgraph.files import at_home, format_suffix, writing
    from logicgraph.learning.model.folder import MANIFEST
    from logicgraph.learning.model.stored import RULES

    first, suffix = subjects[0], format_suffix(output)
    is_model = all((at_home(first) / name).is_file() for name in (MANIFEST, RULES))
    of_rules = is_model or first.endswith(".lg")
    if of_rules and (pattern or against or subjects[1:]):
        raise typer.BadParameter("a rule file or a model is drawn alone")
    if (pattern and against) or (rules and not pattern):
        raise typer.BadParameter("--rules goes with --pattern, and --against without it")
    if suffix in (".png", ".pdf", ".jpg"):
        raise typer.BadParameter("pictures are written as SVG or as text", param_hint="--output")
    corpora = [] if of_rules else [*subjects, *([against] if against else [])]
    protect_inputs(output, corpora, first if of_rules else rules)

    def pictures(names: list[str]) -> Pictures:
        if of_rules:
            return draw(load_model(first) if is_model else load_rules(first), limit, names)
        corpus = read(subjects, stream=True)
        if against:
            return draw(diff(corpus, read(against, stream=True)), limit, names)
        return draw(corpus if pattern is None else corpus.query(pattern, rules), limit, names)

    found = pictures([name.strip() for option in show or () for name in option.split(",")])
    text = found.to_svg() if svg or suffix == ".svg" else found.to_text(coloured(output))
    with writing(output) as stream:
        stream.write(text.encode(errors="replace"))
    if found.has_more:
        say(f"these are the first {limit:,}; --limit draws more")
    elif not found.figures:
        say("nothing to draw")


@app.command()
def serve(
    corpora: Corpora,
    rules: RuleFile = None,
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
) -> None:
    """Search a corpus and try out rules in a web browser."""
    from logicgraph.workbench.server import Server

    with Server(corpora, rules, model, (host, port), timeout) as server:
        if not server.is_local:
            say("warning: whoever can reach this address can read the corpus")
        print(f"The workbench is at {server.url} (Ctrl-C stops it)", flush=True)
        server.serve_forever()
