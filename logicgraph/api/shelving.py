"""Streamed shards that may be wanted later wait in a temporary file, as unparsed pieces."""

import os
import pickle
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import IO

from logicgraph.formats.pieces import Unread
from logicgraph.graph.shard import Shard
from logicgraph.pipeline import Pipeline
from logicgraph.pipeline.sources import Streamed
from logicgraph.report import Report


@dataclass(frozen=True)
class _Remembered:
    """A piece whose shard knows it. No edit hands that on."""

    piece: Unread

    @property
    def size(self) -> int:
        return self.piece.size

    def shard(self, report: Report) -> Shard | None:
        if shard := self.piece.shard(report):
            shard.indexes[_Remembered] = self.piece
        return shard


def shelvable(shards: Pipeline[Shard]) -> Pipeline[Shard]:
    """The same shards, of which those that come straight from files can be shelved."""
    if not isinstance(source := shards.source, Streamed):
        return shards

    def cut(needs_text: bool, by_document: bool) -> Iterator[Unread]:
        return map(_Remembered, source.cut(needs_text, by_document))

    return replace(shards, source=replace(source, cut=cut))


def shelved(shard: Shard, file: IO[bytes]) -> Callable[[], Shard]:
    """What gives the shard back. One that cannot be parsed again stays in memory."""
    if _Remembered not in shard.indexes:
        return lambda: shard
    offset = file.seek(0, os.SEEK_END)
    pickle.dump(shard.indexes[_Remembered], file)

    def parsed() -> Shard:
        file.seek(offset)
        again: Shard = pickle.load(file).shard(Report())
        return again

    return parsed
