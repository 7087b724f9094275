"""The passes over a corpus that make the tables of `all`, and the engine that then has them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import replace
from functools import partial
from typing import TypeAlias

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.api.scopes import holds_lock
from logicgraph.engine.answers import Answers, Engine
from logicgraph.engine.gathering import Total, part_of
from logicgraph.engine.informed import WithTables
from logicgraph.formats import layers
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import select
from logicgraph.language.core import Gathering, Predicate, Query, Tables
from logicgraph.language.corpus_wide import refuse_ambiguous_sum
from logicgraph.language.strata import gathered, looks_at_graph
from logicgraph.language.types import types_asked
from logicgraph.pipeline import Pipeline
from logicgraph.pipeline.passes import prepared, rereadable, run_quietly
from logicgraph.pipeline.stage import Stage
from logicgraph.report import Report

Sight: TypeAlias = Callable[[Shard], Shard]
"""Gives a shard as an `all` is to see it."""


def with_tables(
    shards: Pipeline[Shard], engine: Engine, queries: Sequence[Query]
) -> tuple[Pipeline[Shard], Engine]:
    """The shards to search, and an engine that has the tables of the queries in any pass over them.

    Without an `all`, both are as they were.
    """
    if not any(map(gathered, queries)):
        return shards, engine
    informed = WithTables(engine)
    return informing(shards, informed, queries), informed


def informing(
    shards: Pipeline[Shard], informed: WithTables, queries: Sequence[Query]
) -> Pipeline[Shard]:
    """The shards, such that the engine has the tables of the queries in any pass over them."""

    def prepare(shards: Pipeline[Shard]) -> None:
        tables = _tables_for(shards, informed.engine, queries)
        informed.queries = {query: replace(query, tables=tables) for query in queries}

    return prepared(shards, prepare)


def with_tables_now(
    shards: Pipeline[Shard], engine: Engine, query: Query
) -> tuple[Pipeline[Shard], Query]:
    """The shards to search, and the query with its tables, which are made at once."""
    if not gathered(query):
        return shards, query
    shards = rereadable(shards)
    return shards, replace(query, tables=_tables_for(shards, engine, [query]))


def _tables_for(shards: Pipeline[Shard], engine: Engine, queries: Sequence[Query]) -> Tables:
    wanted, types = [table for query in queries for table in gathered(query)], types_asked(queries)
    return gather(shards, engine, wanted, partial(_unfolded, types), layers.needs_text(types))


def gather(
    shards: Pipeline[Shard],
    engine: Engine,
    wanted: Iterable[Predicate],
    sight: Sight,
    needs_text: bool,
    known: Tables | None = None,
) -> Tables:
    """The `known` tables and the wanted ones. Those that need no other's share a pass."""
    tables, waiting = dict(known or {}), {}
    unseen = [table for table in wanted if table not in tables]
    while unseen:
        table = unseen.pop()
        assert table.gathering
        refuse_ambiguous_sum(table.gathering)
        waiting[table] = table.gathering
        unseen += (p for p in gathered(table.gathering.matches) if p not in {*tables, *waiting})
    while waiting:
        ready = {p: g for p, g in waiting.items() if tables.keys() >= set(gathered(g.matches))}
        asked = [(g, replace(g.matches, tables=tables)) for g in ready.values()]
        work = partial(_parts, engine, sight, asked)
        stage = Stage(work, needs_text=needs_text, holds_lock=holds_lock(engine))
        totals = [Total(gathering) for gathering in ready.values()]
        run_quietly(shards.then(stage), partial(_add, totals))
        tables = tables | {p: total.table() for p, total in zip(ready, totals, strict=True)}
        waiting = {p: gathering for p, gathering in waiting.items() if p not in ready}
    return tables


def _parts(
    engine: Engine, sight: Sight, asked: list[tuple[Gathering, Query]], shard: Shard, _: Report
) -> list[pl.DataFrame]:
    solver = engine(sight(shard))

    def matches(query: Query) -> Answers:
        if looks_at_graph(query.body):
            return solver.answers(query)
        first = select(shard, np.arange(min(shard.graph_count, 1)))  # any one graph will do
        return engine(first).answers(query)

    return [part_of(gathering, matches(query)) for gathering, query in asked]


def _add(totals: list[Total], parts: list[pl.DataFrame]) -> None:
    for total, part in zip(totals, parts, strict=True):
        total.add(part)


def _unfolded(types: Set[str], shard: Shard) -> Shard:
    return layers.unfolded(shard, types)
