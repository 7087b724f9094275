"""Counts the sentences of a part that are written under the `# newdoc` of another document."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from logicgraph.errors import AnnotationWarning, Place
from logicgraph.formats import Format
from logicgraph.formats.documents import (
    DOCUMENT,
    DOCUMENT_ID,
    NAMELESS_DOCUMENT,
    document_numbers,
    in_force,
    meta_column,
)
from logicgraph.formats.keeping import has_chains_in_document
from logicgraph.graph.arrays import run_starts
from logicgraph.graph.shard import Shard
from logicgraph.report import Report

MISPLACED = (
    "sentences that now stand under the `# newdoc` of another document: {count}, the first from"
    " {first}; to keep the documents, `discard` the other sentences with a rule"
)


class Stretch(NamedTuple):
    """Sentences of one document that follow each other in a shard."""

    place: Place
    file: str
    name: str | None
    """That of its `newdoc`, which may be left out or be empty."""
    has_newdoc: bool
    is_first: bool
    """Whether it begins its shard, and so may go on with the document of the shard before."""
    size: int
    """Its sentences, but for those that name their document themselves."""


def stretches_of(shard: Shard, format: Format) -> list[Stretch]:
    """Those of a shard, if it is written in a format whose comments mark documents."""
    if not (shard.graph_count and format.codec.inherit) or format.is_lossy_dialect:
        return []
    documents = document_numbers(shard)
    firsts = np.flatnonzero(run_starts(documents))
    sizes = np.add.reduceat(shard.comment(DOCUMENT).is_null().to_numpy().astype(int), firsts)
    marks = shard.comment(DOCUMENT_ID).fill_null(shard.comment(NAMELESS_DOCUMENT))
    has_newdoc = marks.is_not_null() | has_chains_in_document(shard)
    columns = meta_column(shard, "file"), in_force(shard, DOCUMENT_ID), has_newdoc
    rows = pl.DataFrame(dict(zip(("file", "name", "has_newdoc"), columns, strict=True)))[firsts]
    return [
        Stretch(shard.layout.place(first), file, name, has_newdoc, first == 0, size)
        for first, size, (file, name, has_newdoc) in zip(
            firsts.tolist(), sizes.tolist(), rows.iter_rows(), strict=True
        )
    ]


class Misplaced:
    """Follows the stretches as they are written: into one file or, `by_source`, each to its own."""

    def __init__(self, by_source: bool) -> None:
        self._by_source, self.report = by_source, Report()
        self._openers: dict[str, Stretch] = {}
        """For each output, the last stretch that has brought its `newdoc`."""

    def see(self, stretches: Iterable[Stretch]) -> None:
        for stretch in stretches:
            output = stretch.file if self._by_source else ""
            opener = self._openers.get(output)
            if stretch.has_newdoc:
                self._openers[output] = stretch
            elif opener and stretch.size and not _continues(opener, stretch):
                self.report.warn(MISPLACED, stretch.place, stretch.size, AnnotationWarning)


def _continues(opener: Stretch, stretch: Stretch) -> bool:
    """Whether both are of one document. Without a name, that is assumed where shards meet."""
    is_known = bool(stretch.name) or (stretch.is_first and stretch.file == opener.file)
    return is_known and stretch.name == opener.name
