"""The tables of `all` in a rewrite. A rule sees the corpus as the steps before it have left it.

No such corpus is kept: the pass that makes a table runs those steps on each shard. A table serves
until a rule may have changed it.

With `keep_going`, a sentence whose result is illegal must count as it was. Which those are is known
only after a trial of the whole rewrite, so the tables are made anew until two trials agree.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from logicgraph.api.corpus_wide import gather
from logicgraph.api.scopes import holds_lock
from logicgraph.engine.answers import Engine
from logicgraph.engine.informed import WithTables
from logicgraph.errors import RewriteError
from logicgraph.formats import crossings, joins, layers
from logicgraph.formats.rendering import converted
from logicgraph.graph import sentences
from logicgraph.graph.arrays import Ids, Mask, mask_of
from logicgraph.graph.documents import documents_in
from logicgraph.graph.shard import Fault, Shard
from logicgraph.language.core import Predicate, Query, Sort, Tables
from logicgraph.language.program import Program
from logicgraph.language.rules import Named, Step, rules_in
from logicgraph.language.strata import gathered
from logicgraph.language.types import types_used
from logicgraph.pipeline import Pipeline
from logicgraph.pipeline.passes import prepared, run_quietly
from logicgraph.pipeline.stage import Stage
from logicgraph.report import Report
from logicgraph.rewriting import enhanced
from logicgraph.rewriting.disturbance import disturbing, turns
from logicgraph.rewriting.legality import new_faults
from logicgraph.rewriting.rewriter import Rewriter

Made = TypeVar("Made")

MOST_TRIALS = 4


def with_tables_of_rules(
    shards: Pipeline[Shard],
    engine: Engine,
    program: Program,
    format: str | None = None,
    keep_going: bool = False,
) -> tuple[Pipeline[Shard], Engine]:
    """Like `with_tables`, for the rules and the forbids of a rewrite."""
    if not any(_tables_in(program.steps)) and not any(gathered(f.query) for f in program.forbids):
        return shards, engine
    _refuse_moving_targets(program.steps)
    informed = WithTables(engine)

    def prepare(shards: Pipeline[Shard]) -> None:
        shards = shards.view(partial(_converted, format)) if format else shards
        start = _Progress(program, WithTables(engine), keep_going)
        informed.queries = _Passes(shards, engine, start).run()

    return prepared(shards, prepare), informed


def _converted(format: str, shard: Shard) -> Shard:
    return converted(shard, format)


def _tables_in(steps: Sequence[Step]) -> Iterator[Predicate]:
    return (table for rule in rules_in(steps) for table in gathered(rule.pattern))


def _refuse_moving_targets(steps: Sequence[Step]) -> None:
    """Refuse an `all` whose table may change within a block, or between two runs of its rule."""
    first_places: dict[Query, int] = {}
    for place, step in enumerate(steps):
        for rule, after in turns([step]):
            for table in gathered(rule.pattern):
                since = rules_in(steps[first_places.setdefault(rule.pattern, place) : place])
                if editor := disturbing([*since, *after], table):
                    raise table.syntax.error(
                        f"rule {rule.name} cannot use this all: in its block, or before it runs "
                        f"again, rule {editor.name} may change what the all reads",
                        "write the value into an attribute first, by a rule outside any block",
                    )


@dataclass(frozen=True)
class _Progress:
    """A rewrite of which so many steps are `done`."""

    program: Program
    engine: WithTables
    keep_going: bool
    done: int = 0
    trial: WithTables | None = None
    """The sentences that a whole rewrite with this engine leaves as they were are not edited."""

    def start(self, shard: Shard) -> Shard:
        return layers.unfolded(shard, types_used(self.program))

    def refused(self, shard: Shard) -> Mask:
        """The sentences that the trial leaves as they were."""
        refusals: list[RewriteError] = []
        if self.trial:
            refusals = Rewriter(self.program, self.trial).rewrite_where_legal(shard)[1]
        graphs = np.array([graph for refusal in refusals for graph in refusal.graphs], int)
        return mask_of(graphs, shard.graph_count)

    def edited(self, shard: Shard) -> Shard:
        """The graphs that the steps have made: sentences, or documents."""
        start = self.start(shard)
        frozen = self.refused(shard) if self.keep_going and self.done else None
        while True:
            rewriter = Rewriter(self.program, self.engine, frozen=frozen)
            try:
                return rewriter.run(self.program.steps[: self.done], rewriter.graphs_of(start))
            except RewriteError as error:
                if frozen is None or frozen[list(error.graphs)].all():
                    raise
                frozen[list(error.graphs)] = True

    def result(self, shard: Shard) -> tuple[Shard, Ids]:
        """The edited sentences with their DEPS, and the `heirs` of those that were read."""
        start, edited = self.start(shard), self.edited(shard)
        if edited.sentences:
            edited = crossings.folded(start, edited.sentences, documents_in(edited))
        before, after, heirs, _ = joins.rebased(start, edited)
        return enhanced.followed(before, after), heirs


class _Passes:
    """Makes the tables for one step after another."""

    def __init__(self, shards: Pipeline[Shard], engine: Engine, start: _Progress) -> None:
        self._shards, self._engine, self._start = shards, engine, start
        self._steps = start.program.steps
        self._queries: dict[Query, Query | None] = {}

    def run(self) -> dict[Query, Query | None]:
        """Each pattern and each forbid that has an `all`, with its tables."""
        forbids = [forbid for forbid in self._start.program.forbids if gathered(forbid.query)]
        editors = rules_in(self._steps)
        moved = [f for f in forbids if any(disturbing(editors, p) for p in gathered(f.query))]
        at_start = self._gather(0, [*_tables_of(forbids), *self._lasting(0)]) if forbids else {}
        for forbid in forbids:
            informed = None if forbid in moved else replace(forbid.query, tables=at_start)
            self._queries[forbid.query] = informed
        self._inform_rules(at_start)
        if self._start.keep_going:
            self._allow_for_refusals(at_start)
        if moved:
            self._check(moved, at_start)
        return self._queries

    def _inform_rules(self, tables: Tables) -> None:
        """Give each rule its tables, beginning with those of the input."""
        for place, step in enumerate(self._steps):
            if not tables.keys() >= set(_tables_in([step])):
                tables = self._gather(place, list(self._lasting(place)), tables)
            editors = rules_in([step])
            for query in (rule.pattern for rule in editors if gathered(rule.pattern)):
                self._queries[query] = replace(query, tables=tables)
            tables = {p: table for p, table in tables.items() if not disturbing(editors, p)}

    def _allow_for_refusals(self, at_start: Tables) -> None:
        """Make the later tables anew, without the edits of sentences that stay as they were."""
        later = [
            table
            for place, step in enumerate(self._steps)
            for table in _tables_in([step])
            if disturbing(rules_in(self._steps[:place]), table)
        ]
        assumed: list[tuple[int, int]] = []
        for _ in range(MOST_TRIALS):
            self._start = replace(self._start, trial=self._informed())
            if not later or assumed == (assumed := self._refused()):
                return
            self._inform_rules(at_start)
        raise later[0].syntax.error(
            "whether a sentence is left as it was keeps changing with what this all finds",
            "put the rules before it in a rewrite of their own",
        )

    def _refused(self) -> list[tuple[int, int]]:
        """The shard and the number of each sentence that the trial leaves as it was."""
        found: list[Ids] = []
        self._pass(partial(_refused_in, self._start), found.append)
        return [(shard, graph) for shard, graphs in enumerate(found) for graph in graphs.tolist()]

    def _lasting(self, place: int) -> Iterator[Predicate]:
        """The tables that the steps from this one on need, and that can be made before it."""
        for later, step in enumerate(self._steps[place:], place):
            for table in _tables_in([step]):
                if not disturbing(rules_in(self._steps[place:later]), table):
                    yield table

    def _informed(self) -> WithTables:
        return WithTables(self._engine, dict(self._queries))

    def _progress(self, done: int) -> _Progress:
        return replace(self._start, engine=self._informed(), done=done)

    def _gather(self, done: int, wanted: list[Predicate], known: Tables | None = None) -> Tables:
        return gather(self._shards, self._engine, wanted, self._progress(done).edited, True, known)

    def _pass(self, work: Callable[[Shard, Report], Made], take: Callable[[Made], object]) -> None:
        stage = Stage(work, needs_text=True, holds_lock=holds_lock(self._engine))
        run_quietly(self._shards.then(stage), take)

    def _check(self, forbids: list[Named], at_start: Tables) -> None:
        """Refuse a result that breaks a forbid whose tables are not those of the input."""
        whole = self._progress(len(self._steps))
        sight = partial(_result_of, whole)
        at_end = gather(self._shards, self._engine, _tables_of(forbids), sight, True)
        work = partial(_refuse_breaches, self._engine, whole, forbids, at_start, at_end)
        self._pass(work, lambda _: None)


def _tables_of(forbids: list[Named]) -> list[Predicate]:
    return [table for forbid in forbids for table in gathered(forbid.query)]


def _refused_in(progress: _Progress, shard: Shard, _: Report) -> Ids:
    return np.flatnonzero(progress.refused(shard))


def _result_of(progress: _Progress, shard: Shard) -> Shard:
    return progress.result(shard)[0]


def _refuse_breaches(
    engine: Engine,
    progress: _Progress,
    forbids: list[Named],
    at_start: Tables,
    at_end: Tables,
    shard: Shard,
    _: Report,
) -> None:
    """Raise an error for a new match of a forbid. One with the same objects as before is old."""

    def faults(forbid: Named, state: Shard, tables: Tables) -> Iterator[Fault]:
        graphs, *columns = engine(state).answers(replace(forbid.query, tables=tables)).table()
        typed = zip(columns, forbid.query.sorts, strict=True)
        objects = tuple(column for column, sort in typed if sort == Sort.OBJECT)
        fault = sentences.undiscarded(state, Fault(forbid.name, graphs, objects))
        yield fault._replace(graphs=sentences.origins(state).take(fault.graphs))

    start = progress.start(shard)
    result, heirs = progress.result(shard)
    for forbid in forbids:
        old = (f._replace(graphs=heirs.take(f.graphs)) for f in faults(forbid, start, at_start))
        for fault in new_faults(faults(forbid, result, at_end), old):
            hint = f"in {start.describe(int(fault.graphs.min()))}"
            place = forbid.query.syntax.parts[0].place
            raise RewriteError(f"the result breaks forbid {forbid.name}", place, hint)
