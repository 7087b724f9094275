"""The component's work on facts. It takes and gives plain data, so that any process can do it."""

import pickle
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

import logicgraph as lg
from logicgraph.bridges.from_docs import read_sentences
from logicgraph.bridges.to_docs import Sentence, sentences_of
from logicgraph.formats.conllu.faults import NO_WORDS
from logicgraph.formats.conllu.layout import ConlluLayout
from logicgraph.graph.arrays import scatter
from logicgraph.graph.shard import Fault, Shard


class Annotated(NamedTuple):
    """A sentence as the rules have left it."""

    sentence: Sentence
    origins: list[int]
    """For each word, its place in the sentence before, from 0, or -1 if it is new."""


class _DocLayout(ConlluLayout):
    """A Doc holds what CoNLL-U does, but may also lose a whole sentence."""

    def faults(self, shard: Shard) -> Iterator[Fault]:
        return (fault for fault in super().faults(shard) if fault.cause != NO_WORDS)


def _of_docs(shard: Shard) -> Shard:
    parts = (getattr(shard.layout, field.name) for field in fields(ConlluLayout))
    return replace(shard, layout=_DocLayout(*parts))


def load(rules: str | None, model: str | None) -> bytes:
    """The rules or the model, pickled, so that every process applies what was loaded now."""
    return pickle.dumps(lg.load_model(model) if model else lg.load_rules(str(rules)))


@lru_cache(8)
def _unpickled(program: bytes) -> Any:
    return pickle.loads(program)


def annotate(program: bytes, sentences: Sequence[str]) -> list[Annotated]:
    """What the result of `load` makes of each of some sentences in CoNLL-U."""
    before, applied = lg.Corpus(map(_of_docs, read_sentences(sentences))), _unpickled(program)
    # A batch is too small a sample to call a value misspelt.
    with warnings.catch_warnings(action="ignore", category=lg.SpellingWarning):
        after = applied.apply(before) if isinstance(applied, lg.Model) else before.rewrite(applied)
    annotated: list[Annotated] = []
    for old, new in zip(before.shards, after.shards, strict=True):
        positions = scatter(old.words, old.order.position(old.words), new.size)
        starts = np.searchsorted(new.graph[new.words], np.arange(1, new.graph_count))
        origins = np.split(positions[new.words] - 1, starts)
        annotated += map(Annotated, sentences_of(new), (places.tolist() for places in origins))
    return annotated
