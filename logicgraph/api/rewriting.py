"""A rule file as a stage of a pipeline."""

from collections.abc import Callable, Mapping
from functools import partial

from logicgraph.api.rules import Rules
from logicgraph.engine.answers import Engine
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.errors import AnnotationWarning
from logicgraph.explaining.typos import TypoCheck
from logicgraph.formats import layers
from logicgraph.formats.rendering import converted
from logicgraph.graph.shard import GONE, Shard
from logicgraph.graph.symbols import UNKNOWN
from logicgraph.pipeline.stage import Stage
from logicgraph.report import Report, Tally
from logicgraph.rewriting.rewriter import Rewriter
from logicgraph.view.text.diff import Diff, changes
from logicgraph.view.text.terminal import Palette

LOST_ROLES = "roles that went with a deleted phrase or word: {count}, the first at {first}"


def rewriting(
    rules: Rules,
    engine: Engine,
    format: str | None,
    on_tallies: Callable[[Mapping[str, Tally]], object],
    on_diff: Callable[[str], object] | None,
    coloured: bool,
) -> Stage[Shard, Shard]:
    """The arguments are those of `Corpus.rewrite`. `on_tallies` is called after each pass."""
    palette = Palette(coloured)

    def new_report() -> Report:
        by_name, diff = rules.by_name(), Diff(palette)
        return Report(
            tallies={name: Tally() for name in by_name},
            checks=[TypoCheck(rules=by_name.values())],
            on_detail=on_diff and (lambda changed: on_diff(diff.of(changed).decode())),
        )

    return Stage(
        partial(_rewritten, rules, engine, format, palette if on_diff else None),
        new_report,
        on_end=lambda report: on_tallies(report.tallies),
        needs_text=True,
        holds_lock=engine is not Columnar,
        gives_shard=True,
    )


def _rewritten(
    rules: Rules,
    engine: Engine,
    format: str | None,
    diff_palette: Palette | None,
    before: Shard,
    report: Report,
) -> Shard:
    rewriter = Rewriter(rules.program, engine)
    report.see(layers.unfolded(before, rewriter.types))
    after = rewriter.rewrite(converted(before, format) if format else before)
    report.add_tallies({name: rewriter.tallies[rule] for name, rule in rules.by_name().items()})
    _count_lost_roles(before, after, report)
    if diff_palette and (changed := changes(before, after, diff_palette)):
        report.add_detail(changed)
    return after


def _count_lost_roles(before: Shard, after: Shard, report: Report) -> None:
    """A rule that deletes a phrase or a word has seldom the role in mind that goes with it."""
    if after.kind is before.kind or before.symbols.find("role") == UNKNOWN:
        return
    roles = before.adjacency(("role",)).edges
    keeps_predicate = after.kind[before.source[roles]] != GONE
    lost = roles[keeps_predicate & (after.kind[roles] == GONE)]
    if len(lost := lost[after.kind[before.target[lost]] == GONE]):
        first = before.layout.place(int(before.graph[lost].min()))
        report.warn(LOST_ROLES, first, len(lost), AnnotationWarning)
