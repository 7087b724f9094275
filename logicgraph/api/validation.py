"""Cross-validation: each document is judged by a model that was learned from the others."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from logicgraph.api.corpus import Corpus, Paths, as_corpus
from logicgraph.api.learning import learn
from logicgraph.api.rules import Rules, as_task
from logicgraph.api.warnings import AnnotationWarning, warn
from logicgraph.errors import ModelError
from logicgraph.graph.arrays import Ids, concatenate, run_starts
from logicgraph.graph.column import Column, column_values
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import select


def cross_validate(
    gold: Corpus | Paths,
    task: Rules | str | Path,
    *,
    folds: int = 5,
    input: Corpus | Paths | None = None,
    preset: str = "default",
    classifier: Any = None,
    seed: int = 0,
    on_fold: Callable[[int], None] = lambda _: None,
) -> Corpus:
    """The whole corpus as `Model.apply` gives it, each fold from a model that has not seen it.

    The folds depend only on the corpus and the seed, so two systems can be compared.
    `on_fold` is told the number of each fold, from 1, as it begins. The rest is as for `learn`.
    """
    gold, task = Corpus(tuple(as_corpus(gold).shards)), Rules(as_task(task))
    source = None if input is None else Corpus(tuple(as_corpus(input).shards))
    fold_of, outputs = _folds(_documents(gold), folds, seed), []
    for fold in range(folds):
        on_fold(fold + 1)
        seen = fold_of != fold
        given = None if source is None else _some(source, seen)
        model = learn(
            _some(gold, seen), task, input=given, preset=preset, classifier=classifier, seed=seed
        )
        # To all the corpus, since only whole shards keep the layout of their files.
        outputs.append(model.apply(gold, input=source))
    versions = zip(*(output.shards for output in outputs), strict=True)
    return Corpus(map(_spliced, versions, _by_shard(outputs[0], fold_of)))


def _documents(corpus: Corpus) -> Ids:
    """For each sentence, the number of its document."""
    names, marked = [], []
    for shard in corpus.shards:
        paths = pl.Series([shard.layout.place(graph).path for graph in range(shard.graph_count)])
        if "document" in shard.meta:
            paths += shard.meta["document"].forward_fill().fill_null("")
        names += paths.to_list()
        marked.append(np.zeros(shard.graph_count, bool))
        for name in shard.meta.keys() & {"newdoc", "newdoc id"}:
            marked[-1] |= shard.meta[name].is_not_null().to_numpy()
    return np.cumsum(run_starts(np.array(names)) | concatenate(marked)) - 1


def _folds(documents: Ids, folds: int, seed: int) -> Ids:
    if folds < 2 or seed < 0:
        raise ModelError("cross-validation takes 2 folds or more, and a seed of 0 or more")
    count = int(documents.max(initial=-1)) + 1
    if count == 1 and len(documents) >= folds:
        doubt = "the corpus marks no documents, so each fold is a run of sentences"
        warn([f"{doubt}, and scores may be too good"], AnnotationWarning)
        return np.arange(len(documents)) * folds // len(documents)
    if count < folds:
        cause = f"{folds} folds need as many documents, and the corpus has {count}"
        raise ModelError(cause, hint="a document is a file, or begins at a comment `# newdoc`")
    return (np.random.default_rng(seed).permutation(count) % folds)[documents]


def _by_shard(corpus: Corpus, column: Ids) -> list[Ids]:
    return np.split(column, np.cumsum([shard.graph_count for shard in corpus.shards])[:-1])


def _some(corpus: Corpus, wanted: Ids) -> Corpus:
    parts = zip(corpus.shards, _by_shard(corpus, wanted), strict=True)
    return Corpus(select(shard, np.flatnonzero(some)) for shard, some in parts if some.any())


def _spliced(versions: Sequence[Shard], version_of: Ids) -> Shard:
    """One shard from several edited versions of it, with each graph from the version named."""
    first = versions[0]
    # The objects that were read keep their numbers, by which the layout knows them.
    common = min(version.size for version in versions)
    agreed = np.all([version.graph[:common] == first.graph[:common] for version in versions], 0)
    common = size = int(np.append(agreed, False).argmin())
    parts = []
    for number, version in enumerate(versions):
        own = np.flatnonzero(version_of[version.graph] == number)
        added, renumbered = own[own >= common], np.arange(version.size)
        renumbered[added] = size + np.arange(len(added))
        parts.append((version, own, renumbered))
        size += len(added)

    def gathered(values: Callable[[Shard, Ids], Ids], like: Ids) -> Ids:
        column = np.zeros(size, like.dtype)
        for version, own, renumbered in parts:
            column[renumbered[own]] = values(version, renumbered)[own]
        return column

    def attribute(name: str) -> Column:
        def values(version: Shard, _: Ids) -> Ids:
            found = version.column(name)[np.arange(version.size)]
            return first.symbols.adopt(found, version.symbols)

        return Column(column_values(np.arange(size), gathered(values, first.source)))

    graph = gathered(lambda version, _: version.graph, first.graph)
    nodes = concatenate(
        [new[v.nodes[version_of[v.graph[v.nodes]] == n]] for n, (v, _, new) in enumerate(parts)]
    )
    return replace(
        first,
        kind=gathered(lambda version, _: version.kind, first.kind),
        graph=graph,
        source=gathered(lambda version, new: new[version.source], first.source),
        target=gathered(lambda version, new: new[version.target], first.target),
        nodes=nodes[np.argsort(graph[nodes], kind="stable")].astype(np.int32),
        attributes={name: attribute(name) for version in versions for name in version.attributes},
        adjacencies={},
    )
