"""The component's work on facts. It takes and gives plain data, so that any process can do it."""

import pickle
import warnings
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

import logicgraph as lg
from logicgraph.bridges.from_docs import Given, shards_of
from logicgraph.bridges.layers import with_annotations
from logicgraph.bridges.to_docs import Contents, contents_of
from logicgraph.formats.conllu.fields import NODE_TYPES
from logicgraph.formats.documents import document_numbers
from logicgraph.graph.arrays import repeat_numbers, scatter
from logicgraph.graph.scope import Scope
from logicgraph.graph.sentences import sources_in
from logicgraph.graph.shard import Shard
from logicgraph.language.core import Constant
from logicgraph.language.rules import AddNode
from logicgraph.learning.layers import layers_found
from logicgraph.pipeline import Pipeline
from logicgraph.pipeline.origin import Origin


class Annotated(NamedTuple):
    """A Doc as the rules have left it."""

    contents: Contents
    origins: list[int]
    """For each word, its place in the Doc before, or -1 if it is new."""


def load(rules: str | None, model: str | None) -> bytes:
    """The rules or the model, pickled, so that every process applies what was loaded now."""
    return pickle.dumps(lg.load_model(model) if model else lg.load_rules(str(rules)))


@lru_cache(8)
def _unpickled(program: bytes) -> Any:
    return pickle.loads(program)


def groups_added(program: bytes) -> list[str]:
    """The groups of spans that the rules of a result of `load` may fill with new nodes."""
    applied = _unpickled(program)
    if isinstance(applied, lg.Model):
        return sorted(layers_found(applied.stored.task) & {"predicate"})
    rules = applied.by_name().values()
    added = (action for rule in rules for action in rule.actions if isinstance(action, AddNode))
    types = (action.attributes.get("type") for action in added)
    names = {kind.text for kind in types if isinstance(kind, Constant)}
    return sorted(names - {*NODE_TYPES, "phrase", "token", "entity"})


def annotate(program: bytes, scope: Scope, docs: Sequence[Given]) -> list[Annotated]:
    """What the result of `load` makes of each Doc."""
    applied, annotated = _unpickled(program), list[Annotated]()
    for old in shards_of(docs, may_lose_words=True):
        before = lg.Corpus(Pipeline.of([old], Origin(scope=scope)))
        # A batch is too small a sample to call a value misspelt.
        with warnings.catch_warnings(action="ignore", category=lg.SpellingWarning):
            is_model = isinstance(applied, lg.Model)
            (new,) = (applied.apply(before) if is_model else before.rewrite(applied)).shards
        if new.layout.format == "standoff":
            new = with_annotations(old, new)
        annotated += _by_doc(old, new)
    return annotated


def _by_doc(old: Shard, new: Shard) -> Iterator[Annotated]:
    """The sentences of a rewritten shard go to the Docs of those from which they come."""
    old_docs = document_numbers(old)
    docs, count = old_docs[sources_in(old, new)], int(old_docs[-1]) + 1
    places = repeat_numbers([old_docs[old.graph[old.words]]])
    origins = scatter(old.words, places + 1, new.size)[new.words] - 1
    cuts = np.searchsorted(docs[new.graph[new.words]], np.arange(1, count))
    return map(
        Annotated, contents_of(new, docs, count), map(np.ndarray.tolist, np.split(origins, cuts))
    )
