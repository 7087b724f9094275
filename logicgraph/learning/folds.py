"""Cuts a corpus into folds for cross-validation, and joins what the models of the folds give."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from logicgraph.errors import AnnotationWarning, ModelError, warn
from logicgraph.graph.arrays import Ids, Mask, concatenate, run_starts
from logicgraph.graph.column import Column, column_values
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import select

NO_DOCUMENTS = (
    "the corpus marks no documents, so each fold is a run of sentences, and scores may be too good"
)


def assign_folds(shards: Sequence[Shard], folds: int, seed: int) -> Ids:
    """For each sentence, its fold. A document lies in one fold."""
    if folds < 2 or seed < 0:
        raise ModelError("cross-validation takes 2 folds or more, and a seed of 0 or more")
    documents = _documents(shards)
    count = int(documents.max(initial=-1)) + 1
    if count == 1 and len(documents) >= folds:
        warn(AnnotationWarning(NO_DOCUMENTS))
        return np.arange(len(documents)) * folds // len(documents)
    if count < folds:
        cause = f"{folds} folds need as many documents, and the corpus has {count}"
        raise ModelError(cause, hint="a document is a file, or begins at a comment `# newdoc`")
    return (np.random.default_rng(seed).permutation(count) % folds)[documents]


def _documents(shards: Sequence[Shard]) -> Ids:
    """For each sentence, the number of its document."""
    names, marked = [], []
    for shard in shards:
        paths = pl.Series([shard.layout.place(graph).path for graph in range(shard.graph_count)])
        if "document" in shard.meta:
            paths += shard.meta["document"].forward_fill().fill_null("")
        names += paths.to_list()
        marked.append(np.zeros(shard.graph_count, bool))
        for name in shard.meta.keys() & {"newdoc", "newdoc id"}:
            marked[-1] |= shard.meta[name].is_not_null().to_numpy()
    return np.cumsum(run_starts(np.array(names)) | concatenate(marked)) - 1


def sentences_where(shards: Sequence[Shard], wanted: Mask) -> list[Shard]:
    """The sentences of a corpus for which a mask over all of them holds."""
    masks = np.split(wanted, np.cumsum([shard.graph_count for shard in shards])[:-1])
    pairs = zip(shards, masks, strict=True)
    return [select(shard, np.flatnonzero(mask)) for shard, mask in pairs if mask.any()]


def joined(outputs: Sequence[Iterable[Shard]], fold_of: Ids) -> Iterator[Shard]:
    """One corpus from a version of it for each fold, with each sentence from that of its fold."""
    start = 0
    for versions in zip(*outputs, strict=True):
        stop = start + versions[0].graph_count
        yield _spliced(versions, fold_of[start:stop])
        start = stop


class _Share(NamedTuple):
    """What one version gives to a spliced shard."""

    version: Shard
    objects: Ids
    nodes: Ids
    """Those of the objects that are nodes, in their order."""
    renumbered: Ids
    """For each object of the version, its number in the spliced shard."""


def _shares(versions: Sequence[Shard], version_of: Ids) -> tuple[list[_Share], int]:
    """The share of each version, and the size of the spliced shard.

    The objects that were read keep their numbers, by which the layout knows them. Those that a
    version has added follow, version by version.
    """
    shortest = min(version.size for version in versions)
    graphs = np.array([version.graph[:shortest] for version in versions])
    disputed = np.flatnonzero((graphs != graphs[0]).any(axis=0))
    common = size = int(disputed[0]) if len(disputed) else shortest
    shares = []
    for number, version in enumerate(versions):
        is_taken = version_of[version.graph] == number
        objects = np.flatnonzero(is_taken)
        added, renumbered = objects[objects >= common], np.arange(version.size)
        renumbered[added] = size + np.arange(len(added))
        shares.append(_Share(version, objects, version.nodes[is_taken[version.nodes]], renumbered))
        size += len(added)
    return shares, size


def _spliced(versions: Sequence[Shard], version_of: Ids) -> Shard:
    """One shard from several edited versions of it, with each graph from the version named."""
    first, (shares, size) = versions[0], _shares(versions, version_of)

    def gathered(values_of: Callable[[_Share], Ids], like: Ids) -> Ids:
        column = np.zeros(size, like.dtype)
        for share in shares:
            column[share.renumbered[share.objects]] = values_of(share)[share.objects]
        return column

    def attribute(name: str) -> Column:
        def values_of(share: _Share) -> Ids:
            values = share.version.column(name)[np.arange(share.version.size)]
            return first.symbols.adopt(values, share.version.symbols)

        return Column(column_values(np.arange(size), gathered(values_of, first.source)))

    graph = gathered(lambda share: share.version.graph, first.graph)
    nodes = concatenate([share.renumbered[share.nodes] for share in shares])
    names = dict.fromkeys(name for version in versions for name in version.attributes)
    return replace(
        first,
        kind=gathered(lambda share: share.version.kind, first.kind),
        graph=graph,
        source=gathered(lambda share: share.renumbered[share.version.source], first.source),
        target=gathered(lambda share: share.renumbered[share.version.target], first.target),
        nodes=nodes[np.argsort(graph[nodes], kind="stable")].astype(np.int32),
        attributes={name: attribute(name) for name in names},
        adjacencies={},
    )
