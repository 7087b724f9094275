"""The tables of `all` in a rewrite. A rule sees the corpus as the steps before it have left it.

No such corpus is kept: the pass that makes a table runs those steps on each shard. A table serves
until a rule may have changed it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from logicgraph.api.corpus_wide import gather
from logicgraph.api.scopes import holds_lock
from logicgraph.engine.answers import Engine
from logicgraph.engine.informed import WithTables
from logicgraph.errors import RewriteError
from logicgraph.formats import layers
from logicgraph.formats.rendering import converted
from logicgraph.graph import sentences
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
from logicgraph.rewriting.steps import StepRunner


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
        start = _Progress(program, WithTables(engine), format, keep_going, done=0)
        informed.queries = _Passes(shards, engine, start).run()

    return prepared(shards, prepare), informed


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
    """Gives a shard as it is when so many of the program's steps are `done`."""

    program: Program
    engine: WithTables
    format: str | None
    keep_going: bool
    done: int
    is_result: bool = False
    """Whether DEPS has followed too."""

    def __call__(self, shard: Shard) -> Shard:
        return self.edited(self.start(shard))

    def start(self, shard: Shard) -> Shard:
        shard = converted(shard, self.format) if self.format else shard
        return layers.unfolded(shard, types_used(self.program))

    def edited(self, start: Shard) -> Shard:
        frozen = np.zeros(start.graph_count, bool) if self.keep_going else None
        while True:
            runner = StepRunner(self.program, self.engine, frozen=frozen)
            try:
                edited = runner.run(self.program.steps[: self.done], start)
            except RewriteError as error:
                if frozen is None or frozen[list(error.graphs)].all():
                    raise
                frozen[list(error.graphs)] = True
            else:
                return enhanced.followed(start, edited) if self.is_result else edited


class _Passes:
    """Makes the tables for one step after another."""

    def __init__(self, shards: Pipeline[Shard], engine: Engine, start: _Progress) -> None:
        self._shards, self._engine, self._start = shards, engine, start
        self._steps = start.program.steps
        self._queries: dict[Query, Query | None] = {}

    def run(self) -> dict[Query, Query | None]:
        """Each pattern and each forbid that has an `all`, with its tables."""
        forbids = [forbid for forbid in self._start.program.forbids if gathered(forbid.query)]
        of_forbids = [table for forbid in forbids for table in gathered(forbid.query)]
        at_start = tables = self._gather(0, [*of_forbids, *self._lasting(0)]) if forbids else {}
        for place, step in enumerate(self._steps):
            if not tables.keys() >= set(_tables_in([step])):
                tables = self._gather(place, list(self._lasting(place)), tables)
            editors = rules_in([step])
            for query in (rule.pattern for rule in editors if gathered(rule.pattern)):
                self._queries[query] = replace(query, tables=tables)
            tables = {p: table for p, table in tables.items() if not disturbing(editors, p)}
        editors = rules_in(self._steps)
        moved = [f for f in forbids if any(disturbing(editors, p) for p in gathered(f.query))]
        if moved:
            self._check(moved, at_start)
        for forbid in forbids:
            informed = None if forbid in moved else replace(forbid.query, tables=at_start)
            self._queries[forbid.query] = informed
        return self._queries

    def _lasting(self, place: int) -> Iterator[Predicate]:
        """The tables that the steps from this one on need, and that can be made before it."""
        for later, step in enumerate(self._steps[place:], place):
            for table in _tables_in([step]):
                if not disturbing(rules_in(self._steps[place:later]), table):
                    yield table

    def _progress(self, done: int) -> _Progress:
        return replace(self._start, engine=WithTables(self._engine, dict(self._queries)), done=done)

    def _gather(self, done: int, wanted: list[Predicate], known: Tables | None = None) -> Tables:
        return gather(self._shards, self._engine, wanted, self._progress(done), True, known)

    def _check(self, forbids: list[Named], at_start: Tables) -> None:
        """Refuse a result that breaks a forbid whose tables are not those of the input."""
        result = replace(self._progress(len(self._steps)), is_result=True)
        wanted = [table for forbid in forbids for table in gathered(forbid.query)]
        at_end = gather(self._shards, self._engine, wanted, result, True)
        work = partial(_refuse_breaches, self._engine, result, forbids, at_start, at_end)
        stage = Stage(work, needs_text=True, holds_lock=holds_lock(self._engine))
        run_quietly(self._shards.then(stage), lambda _: None)


def _refuse_breaches(
    engine: Engine,
    result: _Progress,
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

    start = result.start(shard)
    edited = result.edited(start)
    for forbid in forbids:
        for fault in new_faults(faults(forbid, edited, at_end), faults(forbid, start, at_start)):
            hint = f"in {start.describe(int(fault.graphs.min()))}"
            place = forbid.query.syntax.parts[0].place
            raise RewriteError(f"the result breaks forbid {forbid.name}", place, hint)
