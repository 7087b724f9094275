"""A rule file as a stage of a pipeline."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from logicgraph.api.rules import Rules
from logicgraph.api.scopes import holds_lock
from logicgraph.engine.answers import Engine
from logicgraph.errors import RefusalWarning
from logicgraph.explaining.typos import TypoCheck
from logicgraph.formats import layers
from logicgraph.formats.rendering import converted
from logicgraph.graph.shard import Shard
from logicgraph.language.rules import Repeat, rules_in
from logicgraph.pipeline.stage import Stage
from logicgraph.report import Report, Tally
from logicgraph.rewriting import sentence_ids
from logicgraph.rewriting.rewriter import Rewriter
from logicgraph.view.text.diff import Diff, FileChanges, changes
from logicgraph.view.text.terminal import Palette

REFUSED = "sentences left as they were: {count}, the first at {first}; see `refusals`"
MANY_LOOPING_RULES = 30
"""So many rules in loops take most of their time in Python, on the few sentences of late passes."""


@dataclass(frozen=True)
class Rewriting:
    """What `Corpus.rewrite` does to each shard. It may be sent to other processes."""

    rules: Rules
    engine: Engine
    format: str | None
    keep_going: bool
    diff_palette: Palette | None
    """None if no diff is wanted."""

    def __call__(self, before: Shard, report: Report) -> Shard:
        rewriter = Rewriter(self.rules.program, self.engine)
        report.see(layers.unfolded(before, rewriter.types))
        shard = converted(before, self.format) if self.format else before
        if self.keep_going:
            after, refusals = rewriter.rewrite_where_legal(shard)
            report.refusals += refusals
            if refusals:
                first = shard.layout.place(refusals[0].graphs[0])
                report.warn(REFUSED, first, len(refusals), RefusalWarning)
        else:
            after = rewriter.rewrite(shard)
        by_name = self.rules.by_name()
        report.add_tallies({name: rewriter.tallies[rule] for name, rule in by_name.items()})
        report.add_losses(rewriter.losses)
        if sentence_ids.giving_ids(by_name.values()):
            report.add_detail(sentence_ids.id_table(before, after))
        if self.diff_palette and (changed := changes(before, after, self.diff_palette)):
            report.add_detail(changed)
        return after

    def stage(
        self, on_diff: Callable[[str], object] | None, on_end: Callable[[Report], object]
    ) -> Stage[Shard, Shard]:
        """`on_diff` gets each stretch of the diff, and `on_end` the report of each pass."""

        by_name, id_tables = self.rules.by_name(), list[pl.DataFrame]()

        def new_report() -> Report:
            diff = Diff(self.diff_palette or Palette(False))
            id_tables.clear()

            def on_detail(detail: pl.DataFrame | list[FileChanges]) -> None:
                if isinstance(detail, pl.DataFrame):
                    id_tables.append(detail)
                elif on_diff:
                    on_diff(diff.of(detail).decode())

            return Report(
                tallies={name: Tally() for name in by_name},
                checks=[TypoCheck(rules=by_name.values())],
                on_detail=on_detail,
            )

        def finish(report: Report) -> None:
            sentence_ids.refuse_repeated(id_tables, sentence_ids.giving_ids(by_name.values()))
            on_end(report)

        loops = (step for step in self.rules.program.steps if isinstance(step, Repeat))
        is_locked = holds_lock(self.engine) or len(rules_in(loops)) >= MANY_LOOPING_RULES
        return Stage(
            self, new_report, finish, needs_text=True, holds_lock=is_locked, gives_shard=True
        )
