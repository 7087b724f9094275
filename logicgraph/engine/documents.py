"""Any engine, at work on the documents of a shard of sentences."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from logicgraph.engine.answers import GRAPH, Answers, Engine, Solver
from logicgraph.formats.documents import by_document
from logicgraph.graph.documents import documents_in
from logicgraph.graph.shard import Shard
from logicgraph.language.core import Query


@dataclass(frozen=True)
class InDocuments:
    """An `Engine` whose matches may cross sentences. Each counts for the first that it is in."""

    engine: Engine

    def __call__(self, shard: Shard) -> Solver:
        return _DocumentSolver(self.engine, shard)


def is_for_sentences(query: Query) -> bool:
    """Whether a rule or a forbid is the library's. Those count roots, and look for a last word."""
    return query.syntax.source.shipped


class _DocumentSolver:
    def __init__(self, engine: Engine, shard: Shard) -> None:
        self._shard, self._whole = shard, by_document(shard)
        self._in_sentences, self._in_documents = engine(shard), engine(self._whole)

    def answers(self, query: Query) -> Answers:
        return self._found(query, lambda solver: solver.answers(query))

    def leading_answers(self, query: Query, enough: int) -> Answers:
        return self._found(query, lambda solver: solver.leading_answers(query, enough))

    def _found(self, query: Query, find: Callable[[Solver], Answers]) -> Answers:
        if is_for_sentences(query):
            return find(self._in_sentences)
        return in_sentences(find(self._in_documents), self._shard)


def in_sentences(answers: Answers, shard: Shard) -> Answers:
    """Answers in documents, as answers in their sentences: each in the first that it touches.

    One without nodes or edges is in the first sentence of its document.
    """
    whole, none = answers.shard, shard.graph_count
    first = np.full(len(answers), none, np.int32)
    for objects in (answers[name] for name in answers.query.objects):
        for column in objects, shard.source.take(objects):  # an edge is also where it starts
            first = np.minimum(first, np.where(column > 0, shard.graph.take(column), none))
    first = np.where(first < none, first, np.searchsorted(documents_in(whole), answers[GRAPH]))
    columns = {name: answers[name] for name in answers.query.outputs}
    return Answers(shard, answers.query, {GRAPH: first, **columns}, len(answers))
