"""CoNLL-U and CoNLL-X."""

from collections.abc import Iterable, Iterator

from logicgraph.formats.conllu import reader
from logicgraph.formats.conllu.conversion import check
from logicgraph.formats.conllu.writer import write, write_conllu, write_conllx
from logicgraph.formats.files import File
from logicgraph.graph.shard import Shard

__all__ = ["check", "read", "write", "write_conllu", "write_conllx"]


def read(files: Iterable[File]) -> Iterator[Shard]:
    for file in files:
        with file.open() as stream:
            yield from reader.read(stream, file.path)
