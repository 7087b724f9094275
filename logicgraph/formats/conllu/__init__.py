"""CoNLL-U and CoNLL-X."""

from collections.abc import Iterable, Iterator

from logicgraph.files import File
from logicgraph.formats.base import FileCodec
from logicgraph.formats.conllu import reader
from logicgraph.formats.conllu.conversion import check
from logicgraph.formats.conllu.writer import write, write_conllu, write_conllx
from logicgraph.formats.pieces import Piece, Text, shards_of
from logicgraph.graph.shard import Shard
from logicgraph.report import Report

__all__ = ["check", "cut", "read", "shard_of", "write", "write_conllu", "write_conllx"]


def read(files: Iterable[File]) -> Iterator[Shard]:
    return shards_of(cut(files))


def cut(files: Iterable[File]) -> Iterator[Piece]:
    for file in files:
        with file.open() as stream:
            for data, line in reader.cut(stream, file.path):
                yield Piece("conllu", [Text(file.path, data, line)])


def shard_of(piece: Piece, _: Report) -> Shard | None:
    (text,) = piece.texts
    return reader.parse(text.data, text.path, text.line)


CODEC = FileCodec(
    cut=cut,
    parse=shard_of,
    check=check,
    write=write,
    dialects={"conllu": write_conllu, "conllx": write_conllx},
)
