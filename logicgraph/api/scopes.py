"""Settles whether the graphs of a run are sentences or documents."""

from logicgraph.api.rules import Rules
from logicgraph.engine.answers import Engine
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.engine.documents import InDocuments
from logicgraph.engine.informed import WithTables
from logicgraph.graph.scope import Scope
from logicgraph.graph.shard import Shard
from logicgraph.pipeline import Pipeline


def in_documents(shards: Pipeline[Shard], rules: Rules | None) -> bool:
    """Whether the corpus was read in the scope `document`, or the rules ask for it."""
    return shards.origin.scope == Scope.DOCUMENT or bool(rules and rules.program.in_documents)


def scoped(
    shards: Pipeline[Shard], engine: Engine, rules: Rules | None
) -> tuple[Pipeline[Shard], Engine]:
    """The shards to search, and the engine that finds the matches in their scope."""
    if not in_documents(shards, rules):
        return shards, engine
    return shards.by_document(), InDocuments(engine)


def holds_lock(engine: Engine) -> bool:
    """Whether an engine does most of its work in Python, so that threads gain nothing."""
    while isinstance(engine, InDocuments | WithTables):
        engine = engine.engine
    return engine is not Columnar
