"""One reader and writer per format."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from logicgraph.errors import FileError, did_you_mean
from logicgraph.formats import asp, files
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
    "asp": Format((".lp",), asp.read, lambda shard: asp.Writer()(shard)),
}
SUFFIXES = {suffix: name for name, format in FORMATS.items() for suffix in format.suffixes}
READABLE = [suffix for suffix, name in SUFFIXES.items() if name != "asp"]
DEFAULT_FORMAT = "conllu"


def format_named(name: str) -> Format:
    if name not in FORMATS:
        cause = f"unknown format {name}; the formats are {', '.join(FORMATS)}"
        raise FileError(cause, hint=did_you_mean(name, FORMATS))
    return FORMATS[name]


def encoder(name: str | None, path: str | Path = "") -> Callable[[Shard], bytes]:
    """What writes the shards of one output, in a named format or else as they were read."""
    if name == "asp":
        return asp.Writer()
    if name == "conllu" or (not name and files.format_suffix(path) == ".conllu"):
        return writer.write_conllu
    return format_named(name or DEFAULT_FORMAT).write


def corpus_files(corpora: Iterable[str]) -> list[str]:
    return [file for corpus in corpora for file in files.expand(corpus, READABLE)]


def read_file(path: str) -> Iterator[Shard]:
    format = FORMATS[SUFFIXES.get(files.format_suffix(path), DEFAULT_FORMAT)]
    with files.reading(path) as stream:
        yield from format.read(stream, "<stdin>" if path == files.STANDARD_STREAM else path)
