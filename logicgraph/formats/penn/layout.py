"""What a file of trees holds beside the facts."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import ClassVar

import numpy as np
import polars as pl

from logicgraph.errors import Place
from logicgraph.files import stem
from logicgraph.formats.base import (
    FileLayout,
    Remains,
)
from logicgraph.formats.faults import matching
from logicgraph.formats.penn import faults, gaps, historical
from logicgraph.formats.penn.documents import unread
from logicgraph.formats.penn.indices import Indices
from logicgraph.formats.pieces import Text, count_lines
from logicgraph.graph.arrays import Ids, Mask, repeat_numbers, run_starts
from logicgraph.graph.regrouping import Regrouping, SentenceEdit
from logicgraph.graph.shard import Fault, Shard


@dataclass(frozen=True)
class PennLayout(FileLayout):
    """The documents that were read, where each tree is in them, and how it was indexed."""

    format: ClassVar[str] = "penn"

    documents: Sequence[Text] = field(repr=False)
    starts: Ids
    """Where each tree begins, in the documents laid end to end."""
    indices: Indices
    """The numbers that the nodes of `original` were read with."""
    original: Shard = field(repr=False)
    has_metadata: Mask
    """For each tree, whether `ID` and `CODE` are no words in its file."""
    is_historical: Mask
    """For each tree, whether its file also writes empty elements without `-NONE-`."""
    style: Mapping[str, str] = field(default_factory=dict)
    """How to write indices if the documents show no way of their own."""
    is_file_by_file: bool = False
    """Whether a file is to follow no example of the other files in the shard."""

    @property
    def as_read(self) -> "PennLayout":
        """The layout before any tree was split or discarded."""
        return self

    @cached_property
    def document(self) -> Ids:
        """For each tree, the place of its document in `documents`."""
        return np.searchsorted(self._offsets, self.starts, side="right") - 1

    @cached_property
    def numbers(self) -> Ids:
        """The number of each tree in its file, from 1."""
        firsts = np.array([document.tree for document in self.documents], int)
        numbers: Ids = firsts[self.document] + repeat_numbers([self.document])
        return numbers

    @cached_property
    def texts(self) -> pl.Series:
        """Each tree with the space after it, and the first of a document with that before it."""
        is_first = repeat_numbers([self.document]) == 0
        starts = np.where(is_first, self._offsets[self.document], self.starts)
        ends = np.minimum(
            np.append(starts[1:], self._offsets[-1]), self._offsets[self.document + 1]
        )
        data = b"".join(document.data for document in self.documents)
        spans = zip(starts.tolist(), ends.tolist(), strict=False)
        return pl.Series([data[start:end] for start, end in spans], dtype=pl.Binary).cast(pl.String)

    @cached_property
    def _offsets(self) -> Ids:
        return np.cumsum([0, *(len(document.data) for document in self.documents)])

    @cached_property
    def _lines(self) -> Ids:
        """The line of each tree."""
        lines = []
        for number, document in enumerate(self.documents):
            starts = self.starts[self.document == number] - self._offsets[number]
            pieces = (document.data[start:end] for start, end in pairwise([0, *starts.tolist()]))
            lines.append(document.line + np.cumsum(list(map(count_lines, pieces)), dtype=int))
        return np.concatenate(lines)

    def joined_trees(self) -> Mask:
        """For each tree, whether `original` has the nodes of several that were read in it."""
        nodes, count = self.original.nodes, len(self.starts)
        if self.as_read is self:
            return np.zeros(count, bool)
        firsts = nodes[run_starts(self.as_read.original.graph.take(nodes))]
        return np.bincount(self.original.graph.take(firsts), minlength=count) > 1

    def place(self, graph: int) -> Place:
        return Place(self.documents[self.document[graph]].path, int(self._lines[graph]))

    def sources(self, shard: Shard) -> Sequence[str]:
        return [self.documents[number].path for number in self.document.tolist()]

    def meta(self, shard: Shard) -> Mapping[str, pl.Series]:
        names = pl.Series([Path(stem(d.path)).name for d in self.documents], dtype=pl.String)
        meta = {
            "document": names.gather(self.document),
            "tree": pl.Series(self.numbers).cast(pl.String),
        }
        if self.has_metadata.any():
            leaves = shard.nodes[shard.has_type(shard.nodes, "metadata")]
            ids = matching(shard, "xpos", leaves, f"^{historical.ID_TAG}$")
            if len(ids):
                nothing = pl.repeat(None, shard.graph_count, dtype=pl.String, eager=True)
                meta["sent_id"] = nothing.scatter(shard.graph[ids], shard.strings("form", ids))
        return meta

    def extras(self, shard: Shard) -> Mapping[str, int]:
        return Counter(noun for document in self.documents for noun in unread(document.data))

    def faults(self, shard: Shard) -> Iterator[Fault]:
        yield from faults.of_the_rest(shard)
        yield from faults.of_trees(shard)
        yield from faults.of_notation(shard, self.has_metadata, self.is_historical)

    def refusal(self, edit: SentenceEdit) -> str:
        return super().refusal(edit) if edit is SentenceEdit.COMMENT else ""

    def regrouped(self, regrouping: Regrouping) -> "PennLayout":
        sources = regrouping.sources
        return _RegroupedLayout(
            self.documents,
            self.starts[sources],
            self.indices,
            regrouping.original(self.original),
            self.has_metadata[sources],
            self.is_historical[sources],
            self.style,
            read=self.as_read,
            is_part=regrouping.shard.is_part,
        )


@dataclass(frozen=True, kw_only=True)
class _RegroupedLayout(PennLayout):
    """The layout after splits and discards. Each tree has the start of the one it comes from."""

    read: PennLayout = field(repr=False)
    is_part: bool
    """Whether the trees that are left out take what stands around them along."""

    @property
    def as_read(self) -> PennLayout:
        return self.read

    @cached_property
    def _trees(self) -> Ids:
        """For each tree, the one that was read."""
        return np.searchsorted(self.read.starts, self.starts)

    @cached_property
    def numbers(self) -> Ids:
        return self.read.numbers.take(self._trees)

    @cached_property
    def _lines(self) -> Ids:
        return self.read._lines.take(self._trees)

    @cached_property
    def texts(self) -> pl.Series:
        return self._texts_and_remains[0]

    def remains(self) -> Sequence[Remains]:
        return self._texts_and_remains[1]

    @cached_property
    def _texts_and_remains(self) -> tuple[pl.Series, list[Remains]]:
        old = np.unique(self._trees) if self.is_part else np.arange(len(self.read.starts))
        paths = [self.documents[number].path for number in self.read.document[old].tolist()]
        return gaps.regrouped(self.read.texts[old], paths, np.searchsorted(old, self._trees))


@dataclass(frozen=True)
class LayoutOverTrees(FileLayout):
    """The layout of a format that adds a layer to files of trees."""

    trees: PennLayout

    def place(self, graph: int) -> Place:
        return self.trees.place(graph)

    def sources(self, shard: Shard) -> Sequence[str]:
        return self.trees.sources(shard)

    def meta(self, shard: Shard) -> Mapping[str, pl.Series]:
        return self.trees.meta(shard)

    def extras(self, shard: Shard) -> Mapping[str, int]:
        return self.trees.extras(shard)
