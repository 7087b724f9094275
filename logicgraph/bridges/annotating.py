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
    """A sentence, or a part of one that was split, as the rules have left it."""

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


def annotate(program: bytes, sentences: Sequence[str]) -> list[list[Annotated]]:
    """What the result of `load` makes of each sentence in CoNLL-U: one, several or none."""
    applied, annotated = _unpickled(program), []
    for old in map(_of_docs, read_sentences(sentences)):
        before, parts = lg.Corpus([old]), [list[Annotated]() for _ in range(old.graph_count)]
        # A batch is too small a sample to call a value misspelt.
        with warnings.catch_warnings(action="ignore", category=lg.SpellingWarning):
            is_model = isinstance(applied, lg.Model)
            after = applied.apply(before) if is_model else before.rewrite(applied)
        for new in after.shards:
            for graph, part in _parts(old, new):
                parts[graph].append(part)
        annotated += parts
    return annotated


def _parts(old: Shard, new: Shard) -> Iterator[tuple[int, Annotated]]:
    """Each sentence of a rewritten shard, beside the number of that from which it comes."""
    kept, sources = new.nodes[new.nodes < old.size], np.zeros(new.graph_count, int)
    sources[new.graph[kept]] = old.graph[kept]
    # A part that has only new nodes comes from the same sentence as the one before it.
    sources = np.maximum.accumulate(sources)
    positions = scatter(old.words, old.order.position(old.words), new.size)
    bounds = np.searchsorted(new.graph[new.words], np.arange(new.graph_count + 1))
    origins = (positions[new.words] - 1).tolist()
    for graph, sentence in enumerate(sentences_of(new)):
        yield int(sources[graph]), Annotated(sentence, origins[bounds[graph] : bounds[graph + 1]])
