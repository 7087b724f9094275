"""One reader and writer per format."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import BinaryIO

from logicgraph.errors import FileError, did_you_mean
from logicgraph.formats import files
from logicgraph.formats.conllu import reader, writer
from logicgraph.graph.shard import Shard


@dataclass(frozen=True)
class Format:
    suffixes: tuple[str, ...]
    read: Callable[[BinaryIO, str], Iterator[Shard]]
    write: Callable[[Shard], bytes]


FORMATS = {
    "conllu": Format((".conllu", ".conllup"), reader.read, writer.write),
    "conllx": Format((".conllx", ".conll"), reader.read, writer.write_conllx),
}
SUFFIXES = {suffix: name for name, format in FORMATS.items() for suffix in format.suffixes}
DEFAULT_FORMAT = "conllu"


def format_named(name: str) -> Format:
    if name not in FORMATS:
        cause = f"unknown format {name}; the formats are {', '.join(FORMATS)}"
        raise FileError(cause, hint=did_you_mean(name, FORMATS))
    return FORMATS[name]


def corpus_files(corpora: Iterable[str]) -> list[str]:
    return [file for corpus in corpora for file in files.expand(corpus, SUFFIXES)]


def read_file(path: str) -> Iterator[Shard]:
    format = FORMATS[SUFFIXES.get(files.format_suffix(path), DEFAULT_FORMAT)]
    with files.reading(path) as stream:
        yield from format.read(stream, "<stdin>" if path == files.STANDARD_STREAM else path)
