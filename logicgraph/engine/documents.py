"""Any engine, at work on the documents of a shard."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logicgraph.engine.answers import GRAPH, Answers, Engine, Solver
from logicgraph.engine.informed import WithTables
from logicgraph.formats.documents import by_document
from logicgraph.graph.arrays import Ids
from logicgraph.graph.documents import documents_in, first_sentences, sentences_touched
from logicgraph.graph.shard import Shard
from logicgraph.language.core import Query


@dataclass(frozen=True)
class InDocuments:
    """An `Engine` whose matches may cross sentences.

    Its answers are in the graphs that it is given. If those are sentences, a match counts for the
    first that it is in.
    """

    engine: Engine

    def __call__(self, shard: Shard) -> Solver:
        return _DocumentSolver(self.engine, shard if shard.sentences else with_crossings(shard))


def is_in_documents(engine: Engine) -> bool:
    """Whether an engine has the scope of documents, with or without the tables of an `all`."""
    while isinstance(engine, WithTables):
        engine = engine.engine
    return isinstance(engine, InDocuments)


def with_crossings(shard: Shard) -> Shard:
    """The sentences with the edges between them that their file holds."""
    if "crossing.key" not in shard.attributes:
        return shard
    from logicgraph.formats.crossings import unfolded  # other queries start sooner without it

    return unfolded(shard)


def documents_of(shard: Shard) -> Shard:
    """The graphs that rules see in the scope of documents."""
    return by_document(with_crossings(shard))


def is_for_sentences(query: Query) -> bool:
    """Whether a rule or a forbid is the library's. Those count roots, and look for a last word."""
    return query.syntax.source.shipped


class _DocumentSolver:
    def __init__(self, engine: Engine, shard: Shard) -> None:
        self._engine, self._shard = engine, shard

    @cached_property
    def _of_sentences(self) -> Solver:
        return self._engine(self._shard.sentences or self._shard)

    @cached_property
    def _of_documents(self) -> Solver:
        return self._engine(self._shard if self._shard.sentences else by_document(self._shard))

    def answers(self, query: Query) -> Answers:
        return self._found(query, lambda solver: solver.answers(query))

    def leading_answers(self, query: Query, enough: int) -> Answers:
        return self._found(query, lambda solver: solver.leading_answers(query, enough))

    def _found(self, query: Query, find: Callable[[Solver], Answers]) -> Answers:
        shard = self._shard
        if not is_for_sentences(query):
            found = find(self._of_documents)
            return found if shard.sentences else _moved(found, shard, first_sentence(found))
        found = find(self._of_sentences)
        if not shard.sentences:
            return found
        return _moved(found, shard, documents_in(shard).take(found[GRAPH]))


def _moved(answers: Answers, shard: Shard, graphs: Ids) -> Answers:
    columns = {name: answers[name] for name in answers.query.outputs}
    return Answers(shard, answers.query, {GRAPH: graphs, **columns}, len(answers))


def every_sentence(answers: Answers) -> tuple[Ids, Ids]:
    """The row of each answer in a shard of sentences, with each sentence that it is in."""
    columns = (answers[name] for name in answers.query.objects)
    return sentences_touched(answers.shard, answers[GRAPH], columns)


def first_sentence(answers: Answers) -> Ids:
    """The first sentence of each answer. One without objects has the first of its document."""
    if not (shard := answers.shard.sentences):
        return answers[GRAPH]
    places, none = np.argsort(shard.sequence), shard.graph_count
    first = np.full(len(answers), none)
    for objects in (answers[name] for name in answers.query.objects):
        for column in objects, shard.source.take(objects):  # an edge is also where it starts
            first = np.minimum(first, np.where(column > 0, places[shard.graph.take(column)], none))
    otherwise = first_sentences(answers.shard).take(answers[GRAPH])
    return np.where(first < none, shard.sequence.take(first, mode="clip"), otherwise)
